"""Numbering strings. The hash table is our own, since Arrow cannot keep one between calls."""

import secrets
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numba import uint64

from wordkin.io.arrays import read_only
from wordkin.runtime.jit import BARE, bare_kernel, kernel, prefetch

_SHORT = 11  # a string of up to this many bytes is its own key, and needs no comparing
_FIRST_BYTES = np.array([256**n - 1 for n in range(9)], np.uint64)
_AHEAD = 16  # strings between asking for a slot and reading it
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
    encoded = list(map(str.encode, strings))
    return from_buffers(b"".join(encoded), np.append(0, np.fromiter(map(len, encoded), np.int64).cumsum()))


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
        self._slots = np.zeros(2 * slots, np.uint64)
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
        table = self._slots, self._data, self._offsets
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


def prefixes(strings: pa.Array) -> np.ndarray:
    """Each string's first eight bytes, as numbers that sort as those do."""
    data, offsets = to_buffers(strings)
    firsts = np.empty(len(strings), np.uint64)
    _fill_prefixes(read_only(data), offsets, firsts)
    return firsts.byteswap()


def buckets(strings: pa.Array, count: int) -> np.ndarray:
    """A bucket below `count` for each string."""
    return ((string_keys(strings) >> np.uint64(32)) % np.uint64(count)).astype(np.int32)


@bare_kernel
def _fill_keys(data: np.ndarray, offsets: np.ndarray, keys: np.ndarray) -> None:
    """Models hold what comes of these keys, so they cannot change."""
    for n in range(len(keys)):
        start, end, key = offsets[n], offsets[n + 1], uint64(1)
        if end - start < 8:
            for i in range(start, end):
                key = key << uint64(8) | uint64(data[uint64(i)])
        else:
            for i in range(start, end):
                key = _mixed(key, uint64(data[uint64(i)]), uint64(0xD6E8FEB86659FD93))
            key |= uint64(1) << uint64(63)
        keys[n] = key


@bare_kernel
def _fill_prefixes(data: np.ndarray, offsets: np.ndarray, firsts: np.ndarray) -> None:
    for n in range(len(firsts)):
        firsts[n] = eight_bytes(data, offsets[n]) & _FIRST_BYTES[min(offsets[n + 1] - offsets[n], 8)]


@bare_kernel
def _mixed(key: int, more: int, multiplier: int) -> int:
    return ((key << uint64(23) | key >> uint64(41)) ^ more) * multiplier


@kernel(**BARE, forceinline=True)
def eight_bytes(data: np.ndarray, at: int) -> int:
    """As one number, with the first byte lowest, and zeros past the end."""
    word = uint64(0)
    if at + 8 <= len(data):
        for i in range(8):  # this compiles to one load
            word |= uint64(data[uint64(at + i)]) << uint64(8 * i)
    else:
        for i in range(len(data) - at):
            word |= uint64(data[at + i]) << uint64(8 * i)
    return word


@kernel(**BARE, forceinline=True)
def _key(data: np.ndarray, start: int, length: int, spread: int) -> tuple[int, int, int]:
    """Twelve bytes that stand for a string, as eight and four, and their hash. The four are never all 0."""
    head = eight_bytes(data, start) & _FIRST_BYTES[uint64(min(length, 8))]
    if length <= _SHORT:
        rest = eight_bytes(data, start + 8) & _FIRST_BYTES[uint64(max(length - 8, 0))]
        tail = rest << uint64(8) | uint64(length + 1)
    else:
        tail = uint64(0xFF)
        for i in range(start + 8, start + length):
            head = _mixed(head, uint64(data[uint64(i)]), spread)
    mixed = (head ^ head >> uint64(29)) * spread
    return head, tail, (mixed ^ mixed >> uint64(29) ^ tail) * spread >> uint64(32)


@bare_kernel
def _look_up(
    data: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    adding: bool,
    slots: np.ndarray,
    pool: np.ndarray,
    offsets: np.ndarray,
    size: int,
    spread: int,
) -> tuple[int, int]:
    """Linear probing. Stops when the table is half full, and returns the strings done and the new size.

    A slot is two numbers: a key's head, and then its tail above the string's number.
    """
    mask, half = uint64(len(slots) - 2), uint64(32)
    for i in range(len(starts)):
        coming = uint64(min(i + _AHEAD, len(starts) - 1))
        prefetch(slots, _key(data, starts[coming], ends[coming] - starts[coming], spread)[2] & mask)
        start, length = starts[i], ends[i] - starts[i]
        head, tail, slot = _key(data, start, length, spread)
        slot, number = slot & mask, -1
        while slots[slot + uint64(1)] != 0:
            held = slots[slot + uint64(1)]
            if slots[slot] == head and held >> half == tail:
                number = int(np.int64(np.uint32(held)))
                if length <= _SHORT:
                    break
                first = offsets[number]
                if offsets[number + 1] - first == length:
                    j = 0
                    while j < length and pool[uint64(first + j)] == data[uint64(start + j)]:
                        j += 1
                    if j == length:
                        break
                number = -1
            slot = slot + uint64(2) & mask
        if number < 0 and adding:
            if size == len(offsets) - 1:
                return i, size
            first = offsets[size]
            for j in range(length):
                pool[uint64(first + j)] = data[uint64(start + j)]
            offsets[size + 1] = first + length
            slots[slot], slots[slot + uint64(1)], number = head, tail << half | uint64(size), size
            size += 1
        found[i] = number
    return len(starts), size
