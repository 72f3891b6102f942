"""Choosing the contexts that a word is well supported in, from a damped view.

A cell of a damped view is two whole numbers, held as one complex number so that both are summed in one pass: the
damped count, scaled, and the number of the word's occurrences that have the context. Its support is

    max(PMI - log₂ shift, 0) × ln(1 + 2 × damped count)^1.5

so a tie must be both strong and seen often. P(c) comes from the context word's frequency, and not from a column's
total, so a row can be judged as soon as it has been counted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import uint64

from wordkin.counting.accumulation import RowBlock
from wordkin.counting.workers import Room
from wordkin.io.arrays import GrowingArray, map_grown, read_only, release
from wordkin.runtime.jit import BARE, bare_kernel, kernel
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, batches, reciprocal, row_sums

MOST_COLUMNS = 2**16 - 2  # so that a column's number takes two bytes

_FAINTEST = 0.15  # of damped counts: a context that was seen once, and far off, is an accident
_BATCH_CELLS = 1 << 18
_ROUGHNESS = 1.01  # a support is at most so many times its rough value, and never less than that
# Rough supports are counted in bins of about 3%: by the top bits of a float64, from 2^-16 up.
_BINS, _BIN_SHIFT, _FIRST_BIN = 1024, 47, (1023 - 16) << 5


@dataclass(frozen=True, eq=False)
class Kept:
    """The contexts that each word keeps."""

    weights: Rows  # shifted PMI, in a byte
    scales: np.ndarray  # what brings each row of weights to length 1
    counts: Rows | None = None  # of the same cells: how many of the word's occurrences have the context


@dataclass(frozen=True, eq=False)
class Support:
    shares: np.ndarray  # P(c) for each column
    unit: int  # the number that stands for a damped count of 1
    shift: float
    cells: int  # how many a row keeps
    least: float = 0  # the lowest whole count that is kept

    @cached_property
    def _shifted(self) -> np.ndarray:
        return self.shares if self.shift == 1 else self.shares * self.shift

    def best(self, block: RowBlock) -> tuple[RowBlock, np.ndarray]:
        """Each row's best supported cells, and their shifted PMI."""
        return self._chosen(block, with_rest=False)

    def pruned(self, block: RowBlock) -> RowBlock:
        """Each row's best cells, then a cell just outside the matrix for the rest. So rows keep their totals."""
        return self._chosen(block, with_rest=True)[0]

    def _chosen(self, block: RowBlock, *, with_rest: bool) -> tuple[RowBlock, np.ndarray]:
        lengths = np.diff(block.ends, prepend=0)
        room, longest = int(lengths.clip(max=self.cells).sum()) + len(lengths), lengths.max(initial=0)
        best = RowBlock(np.empty_like(block.ends), np.empty(room, np.int32), np.empty(room, complex))
        weights = np.empty(room, np.float32)
        rule = self._shifted, self.unit, self.cells, float(self.least), with_rest
        size = _choose(*map(read_only, block), *rule, longest, *best, weights)
        return RowBlock(best.ends, best.columns[:size], best.values[:size]), weights[:size]

    def kept(self, view: Rows, room: Room, count_type: type | None = None) -> Kept:
        """The best cells of a damped view, which may be pruned already. Only a `count_type` keeps their counts."""

        def weigh(batch: slice) -> tuple[RowBlock, np.ndarray, np.ndarray]:
            bounds = view.indptr[batch.start : batch.stop + 1]
            cells = slice(bounds[0], bounds[-1])
            best, pmi = self.best(RowBlock(bounds[1:] - bounds[0], view.indices[cells], view.data[cells]))
            indptr = np.append(0, best.ends)
            lengths, largest = np.diff(indptr), np.ones(len(best.ends), np.float32)
            largest[lengths > 0] = np.maximum.reduceat(pmi, indptr[:-1][lengths > 0])
            codes = np.rint(pmi * np.repeat(255 / largest, lengths)).clip(min=1)
            return best, codes, reciprocal(np.sqrt(row_sums(indptr, np.square(codes, dtype=float))))

        dtypes = (np.uint16, np.uint8, count_type) if count_type else (np.uint16, np.uint8)
        files = [GrowingArray(room.folder, dtype) for dtype in dtypes]
        ends, scales = [np.zeros(1, np.int64)], [np.empty(0)]
        for best, codes, own in in_threads(weigh, batches(view.lengths, _BATCH_CELLS), room.threads):
            ends.append(best.ends + files[0].length)
            scales.append(own)
            for file, values in zip(files, (best.columns, codes, best.values.imag), strict=False):
                file.append(values)
            release(view.indices)
            release(view.data)
        indptr, (columns, *arrays) = np.concatenate(ends), (map_grown(file.finish()) for file in files)
        weights, *counts = (Rows(indptr, columns, own, len(self.shares)) for own in arrays)
        return Kept(weights, np.concatenate(scales), *counts)


@kernel(nogil=True, error_model="numpy")
def _choose(
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    shifted_shares: np.ndarray,
    unit: int,
    cells: int,
    least: float,
    with_rest: bool,
    longest: int,
    best_ends: np.ndarray,
    best_columns: np.ndarray,
    best_values: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Fill in the last four arrays, and return how many cells they have. `with_rest` leaves the weights 0."""
    places, ratios, counts = np.empty(longest, np.int64), np.empty(longest), np.empty(longest)
    dropped, outside, size = np.empty(longest, np.bool_), len(shifted_shares), 0
    for row in range(len(ends)):
        start, total, n = ends[row - 1] if row else 0, 0.0, 0
        for i in range(start, ends[row]):
            total += values[uint64(i)].real
        for i in range(start, ends[row]):
            column, value = columns[uint64(i)], values[uint64(i)]
            expected = total * shifted_shares[uint64(min(column, outside - 1))]
            places[uint64(n)], ratios[uint64(n)], counts[uint64(n)] = i, value.real / expected, value.real
            seen = (column < outside) & (value.imag >= least) & (value.real >= _FAINTEST * unit)
            n += seen & (value.real > expected)  # so its ratio is over 1
        if n > cells:
            _drop_weakest(ratios[:n], counts[:n], unit, cells, dropped)
            kept = 0
            for j in range(n):
                places[uint64(kept)], ratios[uint64(kept)] = places[j], ratios[j]
                kept += not dropped[j]
            n = kept
        for j in range(n):
            best_columns[size], best_values[size] = columns[places[j]], values[places[j]]
            weights[size] = 0 if with_rest else np.log2(ratios[j])
            total -= best_values[size].real
            size += 1
        if with_rest:
            best_columns[size], best_values[size], weights[size] = outside, total, 0
            size += 1
        best_ends[row] = size
    return size


@kernel(nogil=True, error_model="numpy")
def _drop_weakest(ratios: np.ndarray, counts: np.ndarray, unit: int, cells: int, dropped: np.ndarray) -> None:
    """Mark all but the `cells` best supported. Of cells that tie, the commoner contexts stay.

    Logarithms are slow. So rough supports settle most cells, and only those near the cut are worked out.
    """
    rough = np.empty(len(ratios))
    for j in range(len(ratios)):
        seen = np.log(2) * _rough_log2(1 + 2 * counts[j] / unit)
        rough[j] = _rough_log2(ratios[j]) * seen * np.sqrt(seen)
    low, high = _around_nth_largest(rough, cells)
    near, n = np.empty(len(ratios), np.int64), 0
    for j in range(len(ratios)):
        dropped[j], sure = rough[j] * _ROUGHNESS < low, rough[j] > high * _ROUGHNESS
        near[uint64(n)] = j
        n += not (dropped[j] | sure)
        cells -= sure
    supports = np.empty(n)
    for j in range(n):
        supports[j] = np.float32(np.log2(ratios[near[j]])) * np.log1p(2 * counts[near[j]] / unit) ** 1.5
    floor, ties = _nth_largest(supports.copy(), cells), cells
    for j in range(n):
        ties -= supports[j] > floor
    for j in range(n):
        ties -= supports[j] == floor
        dropped[near[j]] = supports[j] < floor or (supports[j] == floor and ties < 0)


@kernel(**BARE, forceinline=True)
def _rough_log2(x: float) -> float:
    """For `x` from 1 up, at most 0.3% too low: the exponent, and two terms of the series for artanh."""
    bits = np.float64(x).view(np.int64)
    mantissa = np.int64(bits & (1 << 52) - 1 | 1023 << 52).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    return 0.999999 * ((bits >> 52) - 1023 + 2 / np.log(2) * z * (1 + z * z * (1 / 3)))


@kernel(nogil=True)
def _around_nth_largest(values: np.ndarray, n: int) -> tuple[float, float]:
    """The edges of the bin that holds it. No value may be negative."""
    sizes = np.zeros(_BINS, np.int32)
    for bits in values.view(np.int64):
        sizes[uint64(min(max((bits >> _BIN_SHIFT) - _FIRST_BIN, 0), _BINS - 1))] += 1
    own = _BINS
    while n > 0:
        own -= 1
        n -= sizes[own]
    low = np.int64(_FIRST_BIN + own << _BIN_SHIFT).view(np.float64)
    high = np.int64(_FIRST_BIN + own + 1 << _BIN_SHIFT).view(np.float64)
    return low if own else 0.0, high if own < _BINS - 1 else np.inf


@bare_kernel
def _nth_largest(values: np.ndarray, n: int) -> float:
    """Hoare's selection, which reorders `values`. Numba takes seconds to compile `np.partition`."""
    low, high, wanted = 0, len(values) - 1, n - 1
    while low < high:
        pivot, i, j = values[wanted], low, high
        while i <= j:
            while values[i] > pivot:
                i += 1
            while values[j] < pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        if j < wanted:
            low = i
        if wanted < i:
            high = j
    return values[wanted]
