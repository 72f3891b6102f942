"""Which tokens stand at the edges of a bracket: the OPENS and CLOSES bits of `Chunk.marks`."""

import numpy as np
import pyarrow as pa

from wordkin.corpus.chunk import CLOSES, OPENS
from wordkin.corpus.strings import StringTable, eight_bytes, from_list
from wordkin.runtime.jit import bare_kernel

OPENING, CLOSING = "([\uff08", ")]\uff09"  # the last of each is the wide one of Chinese and Japanese
_CODES = np.array([int.from_bytes(bracket.encode(), "little") for bracket in OPENING + CLOSING], np.uint64)
_MASKS = np.array([256 ** len(bracket.encode()) - 1 for bracket in OPENING + CLOSING], np.uint64)
_N_OPENING = len(OPENING)


def marks_in_text(text: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For the tokens at these bytes. A bracket that is part of a token marks nothing."""
    marks = np.zeros(len(starts) + 2, np.uint8)
    _mark_gaps(np.frombuffer(text, np.uint8), starts, ends, marks)
    return marks[1:-1]


@bare_kernel
def _mark_gaps(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, marks: np.ndarray) -> None:
    """`marks` has a spare place at each end."""
    for gap in range(len(starts) + 1):
        for at in range(ends[gap - 1] if gap else 0, starts[gap] if gap < len(starts) else len(text)):
            if text[at] == ord(" "):
                continue
            here = eight_bytes(text, at)
            for n in range(len(_CODES)):
                if here & _MASKS[n] == _CODES[n]:
                    marks[gap + (n < _N_OPENING)] |= OPENS if n < _N_OPENING else CLOSES


def marks_in_tokens(types: pa.Array, ids: np.ndarray) -> np.ndarray:
    """Where brackets are tokens themselves, as in a parse."""
    found = StringTable(from_list([*OPENING, *CLOSING])).find(types).take(ids)
    marks = np.zeros(len(ids), np.uint8)
    marks[1:][(found[:-1] >= 0) & (found[:-1] < len(OPENING))] |= OPENS
    marks[:-1][found[1:] >= len(OPENING)] |= CLOSES
    return marks
