"""Sparse rows: their three arrays, finding, summing and scaling their cells, and cutting work into batches."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Rows:
    """A sparse matrix as the three CSR arrays, which kernels read without SciPy.

    `indptr` is int64, and `indices` int32 and rising within each row. The arrays may be memory-mapped, and a stored
    matrix has its indices and counts in as few bytes as hold them. `row` and `to_scipy` widen those.
    """

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    n_columns: int

    @classmethod
    def from_scipy(cls, matrix: "csr_array") -> "Rows":
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.indptr.astype(np.int64), indices, matrix.data, matrix.shape[1])

    def to_scipy(self) -> "csr_array":
        from scipy.sparse import csr_array

        # With a narrow indptr, SciPy shares the indices and does not widen a copy.
        indptr = self.indptr.astype(np.int32) if len(self.data) < 2**31 else self.indptr
        return csr_array(
            (widened(self.data), self.indices.astype(np.int32, copy=False), indptr),
            shape=(len(self), self.n_columns),
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The cells in each row."""
        return np.diff(self.indptr)

    def row(self, i: int) -> tuple[np.ndarray, np.ndarray]:
        cells = slice(self.indptr[i], self.indptr[i + 1])
        return self.indices[cells].astype(np.int32, copy=False), widened(self.data[cells])


class LateRows(Rows):
    """Rows whose cells are fetched when they are first used, since many questions need only their lengths."""

    @classmethod
    def of(cls, indptr: np.ndarray, n_columns: int, fetch: Callable[[], Rows]) -> Rows:
        rows = object.__new__(cls)
        vars(rows).update(indptr=indptr, n_columns=n_columns, _fetch=fetch)
        return rows

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in ("indices", "data"):
            raise AttributeError(name)
        vars(self).update(vars(vars(self)["_fetch"]()))
        return vars(self)[name]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Rows, (self.indptr, self.indices, self.data, self.n_columns)


def widened(values: np.ndarray) -> np.ndarray:
    """Whole numbers as int64, in which their sums and products have room. Others stay as they are."""
    return values.astype(np.int64, copy=False) if values.dtype.kind in "iu" else values


def batches(costs: np.ndarray, budget: int) -> list[slice]:
    """Consecutive items that together cost no more than `budget`, or a single item that costs more."""
    ends, found, start = np.cumsum(costs), [], 0
    while start < len(costs):
        stop = max(int(ends.searchsorted(ends[start] - costs[start] + budget, "right")), start + 1)
        found.append(slice(start, stop))
        start = stop
    return found


def even_batches(costs: np.ndarray, count: int) -> list[slice]:
    """At most `count` batches of consecutive items, which differ in cost by about one item."""
    before = np.cumsum(costs) - costs
    cuts = before.searchsorted(np.linspace(0, np.sum(costs), count + 1)[:-1]).tolist()
    return [slice(*ends) for ends in pairwise(sorted({*cuts, len(costs)}))]


def expand_ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position from each start up to its end, and the number of the range that each is in."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (starts - (np.cumsum(lengths) - lengths))[owners], owners


def row_sums(indptr: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of each row's `values`, of which there is one for each cell."""
    sums, filled = np.zeros(len(indptr) - 1), np.diff(indptr) > 0
    sums[filled] = np.add.reduceat(values, indptr[:-1][filled], dtype=widened(values[:0]).dtype)
    return sums


def row_norms(matrix: "csr_array") -> np.ndarray:
    """The Euclidean length of each row."""
    return np.sqrt(row_sums(matrix.indptr, np.square(matrix.data, dtype=float)))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1/x, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values != 0)


def scaled_rows(matrix: "csr_array", factors: np.ndarray, dtype: type = np.float64) -> "csr_array":
    """Each row times its factor."""
    values = (matrix.data * np.repeat(factors, np.diff(matrix.indptr))).astype(dtype, copy=False)
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: "csr_array", dtype: type = np.float64) -> "csr_array":
    """Each row at length 1. An empty row stays empty."""
    return scaled_rows(matrix, reciprocal(row_norms(matrix)), dtype)
