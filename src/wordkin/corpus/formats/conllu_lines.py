"""The lines of a CoNLL-U block, cut into fields, with no Python run for each line."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import uint64

from wordkin.corpus.strings import StringTable, take
from wordkin.errors import WordkinError
from wordkin.runtime.jit import kernel

_TAB, _NEWLINE = 9, 10
_NO_NUMBER = -1


class Lines:
    """`rows` are lines counted from the block's start. Fields lose the white space around them."""

    def __init__(self, data: bytes, name: str, first_line: int) -> None:
        self.name, self.first_line = name, first_line
        data = plain_line_ends(data)
        self.bytes = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
        # Field i runs from offsets[i] to the tab or line end before offsets[i + 1], and row r has the fields
        # from first[r] up to first[r + 1].
        offsets = np.empty(len(self.bytes) + 2, np.int32)
        first = np.empty(count_lines(self.bytes) + 2, np.int64)
        self.offsets, self.first = offsets[: _cut(self.bytes, offsets, first)], first[:-1]
        initials = self.bytes.take(self.offsets.take(self.first[:-1]))
        self.comment, self.blank = initials == ord("#"), initials == _NEWLINE
        for row in np.flatnonzero((initials == _TAB) | (initials == ord(" "))).tolist():
            self.blank[row] = not self.text(row).strip()

    def text(self, row: int) -> str:
        return (
            self.bytes[self.offsets[self.first[row]] : self.offsets[self.first[row + 1]]].tobytes().decode()
        )

    def widths(self) -> np.ndarray:
        return np.diff(self.first)

    def is_empty(self, rows: np.ndarray, column: int) -> np.ndarray:
        return self.bytes.take(self.offsets.take(self.first.take(rows) + column)) == _TAB

    def strings(self, rows: np.ndarray, column: int) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.bytes)]
        fields = pa.Array.from_buffers(pa.string(), len(self.offsets) - 1, buffers)
        return pc.ascii_trim_whitespace(take(fields, self.first.take(rows) + column))

    def encoded(self, rows: np.ndarray, column: int | np.ndarray) -> pa.DictionaryArray:
        fields = self.first.take(rows) + column
        starts, ends = (self.offsets[shift:].take(fields).astype(np.int64) - shift for shift in (0, 1))
        table = StringTable(room=len(rows) // 8)
        numbers = table.add_spans(self.bytes, starts, ends)
        distinct = pc.ascii_trim_whitespace(table.strings).cast(pa.string())
        return pa.DictionaryArray.from_arrays(numbers, distinct, safe=False)

    def interpreted(self, rows: np.ndarray, column: int, meaning: Callable[[str], int]) -> np.ndarray:
        """The meaning of each field, asked once for each distinct one."""
        encoded = self.encoded(rows, column)
        meanings = np.array([meaning(text) for text in encoded.dictionary.to_pylist()], np.int64)
        return meanings.take(encoded.indices.to_numpy())

    def numbers(self, rows: np.ndarray, column: int, meaning: Callable[[str], int]) -> np.ndarray:
        """Each field's whole number, or for any other field its meaning."""
        numbers = np.empty(len(rows), np.int64)
        _read_numbers(self.bytes, self.offsets, self.first.take(rows) + column, numbers)
        if len(others := np.flatnonzero(numbers == _NO_NUMBER)):
            numbers[others] = self.interpreted(rows[others], column, meaning)
        return numbers

    def refuse(self, rows: np.ndarray, wrong: np.ndarray, column: int, problem: str) -> None:
        """Raise for the first wrong row, if any, with its field in the place of `{}`."""
        if wrong.any():
            row = rows[wrong.argmax()]
            self.fail(row, problem.format(repr(self.text(row).split("\t")[column][:40])))

    def fail(self, row: int, problem: str) -> NoReturn:
        raise WordkinError(f"{self.name}, line {self.first_line + row}: {problem}")


def plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_lines(data: bytes | np.ndarray) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == _NEWLINE))


@kernel(nogil=True)
def _cut(data: np.ndarray, offsets: np.ndarray, first: np.ndarray) -> int:
    """Writes at every byte and moves on only at a separator, since a branch there is often mispredicted."""
    offsets[0], first[0] = 0, 0
    fields, rows = uint64(1), uint64(1)
    for i in range(len(data)):
        byte = data[i]
        offsets[fields], first[rows] = i + 1, fields
        fields += uint64((byte == _TAB) | (byte == _NEWLINE))
        rows += uint64(byte == _NEWLINE)
    return fields


@kernel(nogil=True)
def _read_numbers(data: np.ndarray, offsets: np.ndarray, fields: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(fields)):
        start, end = offsets[fields[i]], offsets[fields[i] + 1] - 1
        number, readable = 0, 0 < end - start < 10
        for at in range(start, end):
            digit = int(data[uint64(at)]) - 48
            number, readable = 10 * number + digit, readable & (digit >= 0) & (digit <= 9)
        numbers[i] = number if readable else _NO_NUMBER
