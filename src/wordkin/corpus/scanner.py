"""Finding the words in UTF-8 text, in one pass over its bytes."""

from functools import cache
from typing import Any

import numpy as np
import regex
from numba import uint64

from wordkin.corpus.chunk import CLAUSE, DOCUMENT, INSIDE, PARAGRAPH, SENTENCE
from wordkin.runtime.jit import kernel

# The classes of characters. Those up to DOCUMENT are the units that a character ends.
_LINK, _POINT, _COMMA, _JOINER, _SOFT_HYPHEN, _MARK, _ALONE, _KATAKANA, _LETTER, _DIGIT = range(5, 15)
_ENDS = (INSIDE, CLAUSE, SENTENCE, PARAGRAPH, DOCUMENT, CLAUSE, SENTENCE, CLAUSE, INSIDE, INSIDE, INSIDE)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Bopomofo}\p{Yi}\p{Tangut}\p{Javanese}\p{Balinese}\p{Line_Break=SA}"
# Where two patterns match, the later one holds.
_SPACES = ((r"[\s\x1c-\x1f\ufeff]", INSIDE), (r"[\t\v\u2029]", PARAGRAPH), (r"\n", DOCUMENT))
_WORDS = (
    (r"[\p{Sentence_Terminal}\u2026]", SENTENCE),
    (r"[\p{L}\p{N}]", _LETTER),
    (rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]", _ALONE),
    (r"[[\p{Katakana}&&\p{L}]\u30fc\uff70]", _KATAKANA),
    (r"\p{Nd}", _DIGIT),
    (r"[\p{M}\uff9e\uff9f]", _MARK),
    (r"['\u2018\u2019\u2010\u2011\-]", _LINK),
    (r"\.", _POINT),
    (r",", _COMMA),
    (r"[\u200c\u200d]", _JOINER),
    (r"\u00ad", _SOFT_HYPHEN),
)


@cache
def character_classes(tokenizer: str) -> np.ndarray:
    """The class of every code point, for `words` or `whitespace`."""
    in_use = np.r_[:0x40000, 0xE0000:0xE0200].astype("<u4")  # the other planes are empty or private
    characters = in_use.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(0x110000, CLAUSE if tokenizer == "words" else _LETTER, np.uint8)
    for pattern, kind in _SPACES + (_WORDS if tokenizer == "words" else ()):
        for run in regex.finditer(f"{pattern}+", characters, regex.V1):
            classes[in_use[run.start() : run.end()]] = kind
    return classes


def scan(text: bytes, tokenizer: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's start and end, and the units that end before each token and after the last.

    The text must be valid UTF-8.
    """
    starts, ends = np.empty(len(text), np.int64), np.empty(len(text), np.int64)  # most stays untouched
    breaks = np.empty(len(text) + 1, np.uint8)
    count = _scan(np.frombuffer(text, np.uint8), character_classes(tokenizer), starts, ends, breaks)
    return starts[:count], ends[:count], breaks[: count + 1].copy()


@kernel(nogil=True)
def _character(text: np.ndarray, at: Any, classes: np.ndarray) -> tuple[Any, Any]:
    """The class of the character at a place, and the place after it."""
    if at >= len(text):
        return INSIDE, at
    code = np.int64(text[uint64(at)])
    size: Any = 1
    if code >= 0x80:
        size = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> size
        for i in range(at + 1, at + size):
            code = code << 6 | text[uint64(i)] & 0x3F
    return np.int64(classes[uint64(code)]), at + size


@kernel(nogil=True)
def _scan(
    text: np.ndarray, classes: np.ndarray, starts: np.ndarray, ends: np.ndarray, breaks: np.ndarray
) -> int:
    count, at, ended = 0, 0, INSIDE
    while at < len(text):
        start = at
        last, at = _character(text, at, classes)
        if last < _ALONE:
            ended = max(ended, _ENDS[last])
            continue
        while True:
            kind, after = _character(text, at, classes)
            if min(kind, last) >= _LETTER or kind == last == _KATAKANA:
                last = kind
            elif kind < _LINK or kind >= _ALONE:
                break
            elif kind < _SOFT_HYPHEN:  # it is part of the word only if the word goes on after it
                following, further = _SOFT_HYPHEN, after
                while following == _SOFT_HYPHEN:
                    following, further = _character(text, further, classes)
                if kind == _POINT or kind == _COMMA:  # noqa: SIM109
                    inside = last == following == _DIGIT
                else:
                    inside = min(last, following) >= _LETTER or (kind == _JOINER and following == _MARK)
                if not inside:
                    break
            at = after
        starts[count], ends[count], breaks[count] = start, at, ended
        count, ended = count + 1, INSIDE
    breaks[count] = ended
    return count
