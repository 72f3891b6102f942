"""A few rows or columns of a view, weighted without weighing the whole matrix."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from wordkin.model.cells import totals
from wordkin.model.model import View
from wordkin.runtime.threads import in_threads

_SCANNED_CELLS = 1 << 18
_ROW_TOTALS: WeakKeyDictionary[View, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Association:
    """The positive part of `pmi-discounted`, after `shift` bits have been taken off the PMI."""

    view: View
    shift: float = 0.0

    def rows(self, rows: np.ndarray) -> csr_array:
        bounds = self.view.counts.indptr
        cells = [np.arange(bounds[row], bounds[row + 1]) for row in np.unique(rows)]
        return self._weighted(np.concatenate([np.empty(0, np.int64), *cells]))[rows]

    def columns(self, columns: np.ndarray) -> csr_array:
        """A matrix with every word's row, cut down to these columns."""
        indices, wanted = self.view.counts.indices, np.zeros(self.view.counts.n_columns, bool)
        wanted[columns] = True

        def find(start: int) -> np.ndarray:
            return start + np.flatnonzero(wanted.take(indices[start : start + _SCANNED_CELLS]))

        starts = range(0, len(indices), _SCANNED_CELLS)
        return self._weighted(np.concatenate([np.empty(0, np.int64), *in_threads(find, starts)]))[:, columns]

    def _weighted(self, cells: np.ndarray) -> csr_array:
        counts, sums = self.view.counts, totals(self.view)
        rows, columns = (
            np.repeat(np.arange(len(counts)), np.diff(cells.searchsorted(counts.indptr))),
            counts.indices[cells],
        )
        f, fw, fc = counts.data[cells], _row_totals(self.view)[rows], sums.columns[columns]
        least = np.minimum(fw, fc)
        weights = (np.log2(f * sums.grand / (fw * fc)) - self.shift) * f / (f + 1) * least / (least + 1)
        kept = weights > 1e-9
        return csr_array((weights[kept], (rows[kept], columns[kept])), (len(counts), counts.n_columns))


def _row_totals(view: View) -> np.ndarray:
    if view not in _ROW_TOTALS:
        counts = view.counts
        sums, filled = np.zeros(len(counts)), np.diff(counts.indptr) > 0
        sums[filled] = np.add.reduceat(counts.data, counts.indptr[:-1][filled])
        _ROW_TOTALS[view] = sums
    return _ROW_TOTALS[view]


def unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return csr_array(matrix.multiply(1 / np.where(lengths > 0, lengths, 1)[:, None]))
