"""Numbering strings. The hash table is our own, since Arrow cannot keep one between calls."""

import secrets
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numba import uint64

from wordkin.io.arrays import read_only
from wordkin.runtime.jit import kernel

_SHORT = 7  # a string of up to this many bytes is its own key, and needs no comparing
# A multiplier that no text can know keeps crafted words from piling up in the table. No number depends on it.
_SPREAD = np.uint64(secrets.randbits(64) | 1)


def from_buffers(data: np.ndarray | bytes, offsets: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def to_buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 bytes, and the offsets that cut them into strings."""
    if strings.type != pa.large_string():
        strings = strings.cast(pa.large_string())
    _, offsets, data = strings.buffers()
    cuts = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return np.frombuffer(data or b"", np.uint8)[cuts[0] : cuts[-1]], cuts - cuts[0]


def to_flags(tested: pa.Array) -> np.ndarray:
    """What a test of strings has just returned. `to_numpy` would import pandas."""
    bits = np.frombuffer(tested.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, count=len(tested), bitorder="little").view(bool)


# These two avoid `pa.array`, which takes longer to import pandas than a small build takes in all.
def from_list(strings: Sequence[str]) -> pa.Array:
    encoded = [string.encode() for string in strings]
    return from_buffers(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def take(strings: pa.Array, places: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(places, np.int64))
    return strings.take(pa.Array.from_buffers(pa.int64(), len(places), [None, buffer]))


class StringTable:
    """Distinct strings, numbered in the order in which they were added. Many threads may `find` at once."""

    def __init__(self, strings: pa.Array | None = None, *, room: int = 1 << 10) -> None:
        self._allocate(room if strings is None else len(strings))
        if strings is not None:
            self.add(strings)

    def _allocate(self, room: int) -> None:
        slots = 2 << max(room, 1).bit_length()
        self._keys, self._numbers = np.zeros(slots, np.uint64), np.empty(slots, np.int32)
        self._data, self._offsets = np.empty(0, np.uint8), np.zeros(slots // 2 + 1, np.int64)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[type, tuple[pa.Array]]:
        return StringTable, (self.strings,)  # another process has another multiplier

    @property
    def strings(self) -> pa.Array:
        offsets = self._offsets[: self._size + 1]
        return from_buffers(self._data[: offsets[-1]], offsets)

    def find(self, strings: pa.Array) -> np.ndarray:
        """Each string's number, or -1."""
        data, offsets = to_buffers(strings)
        numbers = np.empty(len(strings), np.int32)
        self._look_up(data, offsets[:-1], offsets[1:], numbers, adding=False)
        return numbers

    def add(self, strings: pa.Array) -> np.ndarray:
        data, offsets = to_buffers(strings)
        return self.add_spans(data, offsets[:-1], offsets[1:])

    def add_spans(self, data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Number the strings `data[starts[i]:ends[i]]`, which must not overlap."""
        numbers, done = np.empty(len(starts), np.int32), 0
        while True:
            used = self._offsets[self._size]
            if used + len(data) > len(self._data):
                old, self._data = self._data, np.empty(2 * used + len(data), np.uint8)
                self._data[:used] = old[:used]
            done += self._look_up(data, starts[done:], ends[done:], numbers[done:], adding=True)
            if done == len(starts):
                return numbers
            held = self.strings
            self._allocate(len(held))
            self.add(held)

    def _look_up(
        self, data: np.ndarray, starts: np.ndarray, ends: np.ndarray, numbers: np.ndarray, *, adding: bool
    ) -> int:
        table = self._keys, self._numbers, self._data, self._offsets
        done, size = _look_up(read_only(data), starts, ends, numbers, adding, *table, self._size, _SPREAD)
        if adding:
            self._size = size
        return done


def string_keys(strings: pa.Array) -> np.ndarray:
    """A 64-bit hash of each string, the same in every process."""
    data, offsets = to_buffers(strings)
    keys = np.empty(len(strings), np.uint64)
    _fill_keys(read_only(data), offsets, keys)
    return keys * np.uint64(0x9E3779B97F4A7C15)


def buckets(strings: pa.Array, count: int) -> np.ndarray:
    """A bucket below `count` for each string."""
    return ((string_keys(strings) >> np.uint64(32)) % np.uint64(count)).astype(np.int32)


@kernel(nogil=True)
def _key(data: np.ndarray, start: int, end: int, multiplier: int) -> int:
    """Never 0, which marks a free slot. The top bit tells a hash from a short string."""
    key = uint64(1)
    if end - start <= _SHORT:
        for i in range(start, end):
            key = key << uint64(8) | uint64(data[uint64(i)])
        return key
    for i in range(start, end):
        key = ((key << uint64(23) | key >> uint64(41)) ^ uint64(data[uint64(i)])) * multiplier
    return key | uint64(1) << uint64(63)


@kernel(nogil=True)
def _fill_keys(data: np.ndarray, offsets: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(keys)):
        keys[i] = _key(data, offsets[i], offsets[i + 1], uint64(0xD6E8FEB86659FD93))


@kernel(nogil=True)
def _look_up(
    data: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    adding: bool,
    keys: np.ndarray,
    numbers: np.ndarray,
    pool: np.ndarray,
    offsets: np.ndarray,
    size: int,
    spread: int,
) -> tuple[int, int]:
    """Linear probing. Stops when the table is half full, and returns the strings done and the new size."""
    mask = uint64(len(keys) - 1)
    for i in range(len(starts)):
        start, length = starts[i], ends[i] - starts[i]
        key = _key(data, start, start + length, spread)
        slot = (key ^ key >> uint64(29)) * spread >> uint64(32) & mask
        number = -1
        while keys[slot] != 0:
            if keys[slot] == key:
                number = numbers[slot]
                if length <= _SHORT:
                    break
                held = offsets[number]
                if offsets[number + 1] - held == length:
                    j = 0
                    while j < length and pool[uint64(held + j)] == data[uint64(start + j)]:
                        j += 1
                    if j == length:
                        break
                number = -1
            slot = slot + uint64(1) & mask
        if number < 0 and adding:
            if size == len(offsets) - 1:
                return i, size
            for j in range(length):
                pool[offsets[size] + j] = data[start + j]
            offsets[size + 1] = offsets[size] + length
            keys[slot], numbers[slot], number = key, size, size
            size += 1
        found[i] = number
    return len(starts), size
