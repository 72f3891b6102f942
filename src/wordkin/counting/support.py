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

from wordkin.counting.accumulation import RowBlock
from wordkin.counting.workers import Room
from wordkin.io.arrays import GrowingArray, map_grown, release
from wordkin.runtime.jit import kernel
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, batches, reciprocal, row_sums

MOST_COLUMNS = 2**16 - 2  # so that a column's number takes two bytes

_COUNT_POWER = 1.5
_FAINTEST = 0.15  # of damped counts: a context that was seen once, and far off, is an accident
_BATCH_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Kept:
    """The contexts that each word keeps."""

    weights: Rows  # shifted PMI, in a byte
    scales: np.ndarray  # what brings each row of weights to length 1
    counts: Rows  # of the same cells: how many of the word's occurrences have the context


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
        totals = row_sums(np.append(0, block.ends), block.values.real)
        weights = np.zeros(len(block.values), np.float32)
        _choose(*block, totals, self._shifted, self.unit, self.cells, float(self.least), weights)
        kept = np.flatnonzero(weights)
        return RowBlock(kept.searchsorted(block.ends), block.columns[kept], block.values[kept]), weights[kept]

    def pruned(self, block: RowBlock) -> RowBlock:
        """Each row's best cells, then a cell just outside the matrix for the rest. So rows keep their totals."""
        best = self.best(block)[0]
        totals, kept = (row_sums(np.append(0, rows.ends), rows.values.real) for rows in (block, best))
        return RowBlock(
            best.ends + np.arange(1, len(best.ends) + 1),
            np.insert(best.columns, best.ends, len(self.shares)),
            np.insert(best.values, best.ends, totals - kept),
        )

    def kept(self, view: Rows, room: Room) -> Kept:
        """The best cells of a damped view, which may be pruned already."""

        def weigh(batch: slice) -> tuple[RowBlock, np.ndarray, np.ndarray]:
            bounds = view.indptr[batch.start : batch.stop + 1]
            cells = slice(bounds[0], bounds[-1])
            best, pmi = self.best(
                RowBlock(bounds[1:] - bounds[0], view.indices[cells].copy(), view.data[cells].copy())
            )
            indptr = np.append(0, best.ends)
            lengths, largest = np.diff(indptr), np.ones(len(best.ends), np.float32)
            largest[lengths > 0] = np.maximum.reduceat(pmi, indptr[:-1][lengths > 0])
            codes = np.rint(pmi * np.repeat(255 / largest, lengths)).clip(min=1)
            return best, codes, reciprocal(np.sqrt(row_sums(indptr, np.square(codes, dtype=float))))

        files = [GrowingArray(room.folder, dtype) for dtype in (np.uint16, np.uint8, np.int64)]
        ends, scales = [np.zeros(1, np.int64)], [np.empty(0)]
        for best, codes, own in in_threads(weigh, batches(view.lengths, _BATCH_CELLS), room.threads):
            ends.append(best.ends + files[0].length)
            scales.append(own)
            for file, values in zip(files, (best.columns, codes, best.values.imag), strict=True):
                file.append(values)
            release(view.indices)
            release(view.data)
        indptr, (columns, weights, counts) = (
            np.concatenate(ends),
            (map_grown(file.finish()) for file in files),
        )
        n_columns = len(self.shares)
        return Kept(
            Rows(indptr, columns, weights, n_columns),
            np.concatenate(scales),
            Rows(indptr, columns, counts, n_columns),
        )


@kernel(nogil=True)
def _choose(
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
    shifted_shares: np.ndarray,
    unit: int,
    cells: int,
    least: float,
    weights: np.ndarray,
) -> None:
    """Fill in the `weights` of the chosen cells. Of cells that tie, the commoner contexts are chosen."""
    places, supports = np.empty(len(shifted_shares), np.int64), np.empty(len(shifted_shares))
    for row in range(len(ends)):
        n = 0
        for i in range(ends[row - 1] if row else 0, ends[row]):
            count = values[i].real
            if columns[i] == len(shifted_shares) or values[i].imag < least or count < _FAINTEST * unit:
                continue
            if count > totals[row] * shifted_shares[columns[i]]:
                weights[i] = np.log2(count / (totals[row] * shifted_shares[columns[i]]))
                places[n] = i
                n += 1
        if n <= cells:
            continue
        for j in range(n):
            supports[j] = weights[places[j]] * np.log1p(2 * values[places[j]].real / unit) ** _COUNT_POWER
        floor, ties = _nth_largest(supports[:n].copy(), cells), cells
        for j in range(n):
            ties -= supports[j] > floor
        for j in range(n):
            ties -= supports[j] == floor
            if supports[j] < floor or (supports[j] == floor and ties < 0):
                weights[places[j]] = 0


@kernel(nogil=True)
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
