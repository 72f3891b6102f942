"""Which tokens stand at the edges of a bracket: the OPENS and CLOSES bits of `Chunk.marks`."""

import numpy as np
import pyarrow as pa

from wordkin.corpus.chunk import CLOSES, OPENS
from wordkin.corpus.strings import StringTable, from_list

OPENING, CLOSING = "([\uff08", ")]\uff09"  # the last of each is the wide one of Chinese and Japanese


def marks_in_text(text: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For the tokens at these bytes. A bracket that is part of a token marks nothing."""
    data, marks = np.frombuffer(text, np.uint8), np.zeros(len(starts) + 2, np.uint8)
    for brackets, bit, shift in (OPENING, OPENS, 1), (CLOSING, CLOSES, 0):
        places = np.concatenate(
            [_places(data, bracket.encode()) for bracket in brackets if bracket.encode() in text]
            or [starts[:0]]
        )
        begun = starts.searchsorted(places, "right")
        marks[begun[begun == ends.searchsorted(places, "right")] + shift] |= bit
    return marks[1:-1]


def _places(data: np.ndarray, character: bytes) -> np.ndarray:
    places = np.flatnonzero(data == character[0])
    for n, byte in enumerate(character[1:], 1):
        places = places[data[places + n] == byte]
    return places


def marks_in_tokens(types: pa.Array, ids: np.ndarray) -> np.ndarray:
    """Where brackets are tokens themselves, as in a parse."""
    found = StringTable(from_list([*OPENING, *CLOSING])).find(types).take(ids)
    marks = np.zeros(len(ids), np.uint8)
    marks[1:][(found[:-1] >= 0) & (found[:-1] < len(OPENING))] |= OPENS
    marks[:-1][found[1:] >= len(OPENING)] |= CLOSES
    return marks
