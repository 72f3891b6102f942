"""Looking up the words of a NumPy array of strings, without making a Python string of each."""

from collections.abc import Sequence

import numpy as np

from wordkin.corpus.strings import StringTable, from_buffers
from wordkin.runtime.jit import bare_kernel
from wordkin.runtime.threads import in_threads

_AT_ONCE = 1 << 15  # words


class ArrayIndex:
    """Of distinct words."""

    def __init__(self, words: Sequence[str]) -> None:
        encoded = [word.encode(errors="surrogatepass") for word in words]
        self._table = StringTable(from_buffers(b"".join(encoded), np.cumsum([0, *map(len, encoded)])))

    def find(self, words: np.ndarray, threads: int) -> np.ndarray:
        """Each word's place, or -1."""
        native = np.ascontiguousarray(words, words.dtype.newbyteorder("="))
        letters = native.view(np.uint32).reshape(len(words), words.itemsize // 4)

        def find_some(start: int) -> np.ndarray:
            some = letters[start : start + _AT_ONCE]
            data, offsets = np.empty(some.nbytes, np.uint8), np.zeros(len(some) + 1, np.int64)
            _encode(some, data, offsets)
            return self._table.find(from_buffers(data, offsets))

        return np.concatenate(list(in_threads(find_some, range(0, max(len(words), 1), _AT_ONCE), threads)))


@bare_kernel
def _encode(letters: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    """As UTF-8. NumPy's own encoding, and Arrow's, take ten times as long as the look-up."""
    end = np.uint64(0)
    for n in range(len(letters)):
        word, length = letters[n], np.int32(0)
        for i in range(len(word)):
            length = max(length, np.int32(i + 1) if word[i] else np.int32(0))
        for i in range(length):
            letter = np.int64(word[i])
            if letter < 0x80:
                data[end] = letter
                end += np.uint64(1)
                continue
            more = 1 + (letter >= 0x800) + (letter >= 0x10000)
            for k in range(more + 1):
                mark = 0x80 if k else 0xFF80 >> more
                data[end] = mark | letter >> 6 * (more - k) & 0x3F
                end += np.uint64(1)
        offsets[n + 1] = end
