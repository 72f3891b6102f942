"""Truncated singular value decomposition of a weighted matrix.

Block Lanczos on the Gram matrix of the shorter side. It keeps every block that it has made, where subspace
iteration keeps only the last, and so needs far fewer passes over the matrix for the same accuracy.

The result must not depend on the number of threads, and a threaded BLAS rounds differently with each. So BLAS
runs on one thread, and the work is cut into slices of a fixed size, whose sums are taken in order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, check_integer, check_number
from wordkin.model.reduction_product import BLOCK, sparse_times_dense
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads, one_blas_thread
from wordkin.sparse import Rows

MAX_DIMENSIONS = 2000

_SLICE = 4096  # rows in one thread's piece of work
_NOISE = 1e-6  # a length below this share of the largest is float32 rounding


@dataclass(frozen=True, eq=False)
class Decomposition:
    """`U` and `S` of `A ≈ U S Vᵀ`. Dimensions beyond the matrix's rank are zero in both."""

    vectors: np.ndarray  # float32, a row for each row of the matrix
    singular_values: np.ndarray  # largest first


def reduce_rows(
    weighted: Rows, dimensions: int, *, exponent: float = 0.0, seed: int = 0, threads: int | None = None
) -> np.ndarray:
    """The rows of `U S^exponent`, as float32. Exponent 1 is latent semantic analysis, and 0 drops `S`."""
    check_number("exponent", exponent, 0, 2)
    found = truncated_svd(weighted, dimensions, seed=seed, threads=threads)
    return np.multiply(found.vectors, found.singular_values**exponent, out=found.vectors, dtype=np.float32)


def truncated_svd(
    matrix: Rows, dimensions: int, *, seed: int = 0, threads: int | None = None
) -> Decomposition:
    """The largest singular values and their left vectors."""
    check_integer("dimensions", dimensions, 1, MAX_DIMENSIONS)
    check_integer("seed", seed, 0)
    shorter = min(len(matrix), matrix.n_columns)
    if dimensions > shorter:
        raise WordkinError(
            f"{len(matrix):,} words by {matrix.n_columns:,} contexts cannot give {dimensions:,} dimensions. "
            f"Set --dimensions to {shorter:,} or less."
        )
    rows = Rows(matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False), matrix.n_columns)
    columns = Rows.from_scipy(rows.to_scipy().T.tocsr())
    wide = len(rows) < len(columns)
    short, long = (rows, columns) if wide else (columns, rows)
    with one_blas_thread():
        solver = _Solver(np.random.default_rng(seed), threads)
        directions = solver.leading_directions(short, long, dimensions)
        # One more pass sharpens left vectors, and gives equal rows equal vectors and empty rows zeros.
        if wide:
            directions = solver.principal_axes(solver.multiply(columns, directions)).vectors
        return solver.principal_axes(solver.multiply(rows, directions))


@dataclass(frozen=True)
class _Solver:
    random: np.random.Generator
    threads: int | None

    def leading_directions(self, short: Rows, long: Rows, count: int) -> np.ndarray:
        """The leading eigenvectors of `short · long`, where each is the other's transpose."""
        size = BLOCK * max(16, 9 + 5 * count // (2 * BLOCK))  # found by trial, on counts and on PPMI
        if len(short) <= size + BLOCK:
            gram = short.to_scipy().astype(np.float64) @ long.to_scipy().astype(np.float64)
            return _leading_eigenvectors(gram.toarray(), count)
        basis = np.empty((len(short), size), np.float32)
        gram = np.zeros((size, size))  # of the matrix in that basis; only the upper triangle is filled
        block = self.random.standard_normal((len(short), BLOCK), np.float32)
        # One step first gathers the largest direction in one vector, whose rounding then spoils no others.
        block = np.linalg.qr(self.multiply(short, self.multiply(long, block)))[0]
        with stage("Reducing", size) as advance:
            for start in range(0, size, BLOCK):
                end = start + BLOCK
                basis[:, start:end] = self.orthonormal(block, basis[:, :start]) if start else block
                block = self.multiply(short, self.multiply(long, basis[:, start:end]))
                # In exact arithmetic the last two blocks are all that the new one overlaps with.
                recent = slice(max(0, start - BLOCK), end)
                gram[recent, start:end] = self.project_out(block, basis[:, recent])
                advance(BLOCK)
        return self.combine(basis, _leading_eigenvectors(gram, count))

    def orthonormal(self, block: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Orthonormal columns that span what `block` adds to `basis`, filled up with random ones."""
        scale = 0.0
        while True:
            removed = self.project_out(block, basis)
            squares, axes = np.linalg.eigh(self.gram(block))
            lengths = np.sqrt(np.maximum(squares, 0))
            lost = lengths <= _NOISE * max(scale, lengths[-1])
            block = self.combine(block, axes / np.where(lost, np.inf, lengths))
            # Stretching a short remainder stretches its rounding errors too, which another round removes.
            if not lost.any() and lengths[0] > max(lengths[-1] / 30, np.linalg.norm(removed.astype(float))):
                return block
            block[:, lost] = self.random.standard_normal((len(block), lost.sum())) / np.sqrt(len(block))
            scale = 1.0

    def principal_axes(self, projected: np.ndarray) -> Decomposition:
        """`U` and `S` from `A V`, for a `V` that is right up to a rotation."""
        squares, axes = np.linalg.eigh(self.gram(projected))
        values = np.sqrt(np.maximum(squares[::-1], 0))
        values[values <= _NOISE * values[0]] = 0
        vectors = self.combine(projected, axes[:, ::-1] / np.where(values > 0, values, np.inf))
        vectors *= np.where(vectors.max(axis=0) < -vectors.min(axis=0), np.float32(-1), np.float32(1))
        return Decomposition(vectors, values)

    def multiply(self, sparse: Rows, dense: np.ndarray) -> np.ndarray:
        return sparse_times_dense(sparse, dense, self.threads)

    def project_out(self, block: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Remove from `block` what lies in `basis`, and return those coordinates."""
        overlap = sum(self.by_slice(lambda s: basis[s].T @ block[s], len(block)))
        self.by_slice(lambda s: np.subtract(block[s], basis[s] @ overlap, out=block[s]), len(block))
        return np.asarray(overlap)

    def gram(self, dense: np.ndarray) -> np.ndarray:
        def part(rows: slice) -> np.ndarray:
            precise = dense[rows].astype(np.float64)
            return precise.T @ precise

        return np.asarray(sum(self.by_slice(part, len(dense))))

    def combine(self, dense: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weights = weights.astype(np.float32)
        product = np.empty((len(dense), weights.shape[1]), np.float32)
        self.by_slice(lambda s: np.matmul(dense[s], weights, out=product[s]), len(dense))
        return product

    def by_slice(self, work: Callable[[slice], Any], length: int) -> list[Any]:
        return list(in_threads(work, [slice(i, i + _SLICE) for i in range(0, length, _SLICE)], self.threads))


def _leading_eigenvectors(upper: np.ndarray, count: int) -> np.ndarray:
    return np.linalg.eigh(upper, UPLO="U")[1][:, : -count - 1 : -1].astype(np.float32)
