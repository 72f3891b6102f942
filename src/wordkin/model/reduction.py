"""Truncated singular value decomposition of a weighted matrix.

Block Lanczos on the Gram matrix of the shorter side. It keeps every block that it has made, where subspace
iteration keeps only the last, and so needs far fewer passes over the matrix for the same accuracy.

The result must not depend on the number of threads, and a threaded BLAS rounds differently with each. So BLAS
runs on one thread, and the work is cut into slices of a fixed size, whose sums are taken in order.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordkin.errors import WordkinError, check_integer, check_number
from wordkin.io.arrays import aligned, read_only
from wordkin.runtime.jit import bare_kernel
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads, one_blas_thread, thread_count
from wordkin.sparse import Rows, even_batches

MAX_DIMENSIONS = 2000

_BLOCK = 32  # dense columns in one pass: two cache lines for each sparse cell
_BATCHES_IN_THREAD = 6
_SLICE = 4096  # rows that one thread takes at a time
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
    matrix: Rows,
    dimensions: int,
    *,
    seed: int = 0,
    threads: int | None = None,
    rough: bool = False,
    columns: Rows | None = None,
) -> Decomposition:
    """The largest singular values and their left vectors. If `rough`, the last are less exact, in half the time.

    `columns` is the matrix `transposed`, from a caller that needs that too.
    """
    check_integer("dimensions", dimensions, 1, MAX_DIMENSIONS)
    check_integer("seed", seed, 0)
    shorter = min(len(matrix), matrix.n_columns)
    if dimensions > shorter:
        raise WordkinError(
            f"{len(matrix):,} words by {matrix.n_columns:,} contexts cannot give {dimensions:,} dimensions. "
            f"Set --dimensions to {shorter:,} or less."
        )
    rows = Rows(matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False), matrix.n_columns)
    if columns is None:
        columns = transposed(rows)
    wide = len(rows) < len(columns)
    short, long = (rows, columns) if wide else (columns, rows)
    with one_blas_thread():
        solver = _Solver(np.random.default_rng(seed), threads)
        directions = solver.leading_directions(short, long, dimensions, rough=rough)
        # One more pass sharpens left vectors, and gives equal rows equal vectors and empty rows zeros.
        if wide:
            directions = solver.principal_axes(solver.multiply(columns, directions)).vectors
        return solver.principal_axes(solver.multiply(rows, directions))


def transposed(matrix: Rows) -> Rows:
    return Rows.from_scipy(matrix.to_scipy().T.tocsr())


@dataclass(frozen=True)
class _Solver:
    random: np.random.Generator
    threads: int | None

    def leading_directions(self, short: Rows, long: Rows, count: int, *, rough: bool) -> np.ndarray:
        """The leading eigenvectors of `short · long`, where each is the other's transpose."""
        size = _BLOCK * max(16, 9 + 5 * count // (2 * _BLOCK))  # found by trial, on counts and on PPMI
        if rough:
            size = _BLOCK * max(8, 2 * count // _BLOCK)
        if len(short) <= size + _BLOCK:
            gram = short.to_scipy().astype(np.float64) @ long.to_scipy().astype(np.float64)
            return _leading_eigenvectors(gram.toarray(), count)
        basis = np.empty((len(short), size), np.float32)
        gram = np.zeros((size, size))  # of the matrix in that basis; only the upper triangle is filled
        block = self.random.standard_normal((len(short), _BLOCK), np.float32)
        # One step first gathers the largest direction in one vector, whose rounding then spoils no others.
        block = np.linalg.qr(self.multiply(short, self.multiply(long, block)))[0]
        with stage("Reducing", size) as advance:
            for start in range(0, size, _BLOCK):
                end = start + _BLOCK
                basis[:, start:end] = self.orthonormal(block, basis[:, :start]) if start else block
                block = self.multiply(short, self.multiply(long, basis[:, start:end]))
                # In exact arithmetic the last two blocks are all that the new one overlaps with.
                recent = slice(max(0, start - _BLOCK), end)
                gram[recent, start:end] = self.project_out(block, basis[:, recent])
                advance(_BLOCK)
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


def sparse_times_dense(sparse: Rows, dense: np.ndarray, threads: int | None) -> np.ndarray:
    """The product in float32, where the SVD spends most of its time.

    Each row is summed in order by one thread, so the result is the same with any number of them.
    """
    return _times_blocks(sparse, _blocks(dense), dense.shape[1], threads)


def times_dense(dense: np.ndarray) -> Callable[[Rows], np.ndarray]:
    """`sparse_times_dense` on the caller's thread, for many sparse matrices."""
    return partial(_times_blocks, blocks=list(_blocks(dense)), width=dense.shape[1], threads=1)


def _times_blocks(sparse: Rows, blocks: Iterable[np.ndarray], width: int, threads: int | None) -> np.ndarray:
    cells = [read_only(array) for array in (sparse.indptr, sparse.indices, sparse.data)]
    # Frequent words have far longer rows, so the batches hold equally many cells, not rows.
    batches = even_batches(sparse.lengths, _BATCHES_IN_THREAD * thread_count(threads))
    product = np.empty((len(sparse), width), np.float32)

    def fill(block: np.ndarray, start: int, rows: slice) -> None:
        sums, own = (
            np.empty((rows.stop - rows.start, _BLOCK), np.float32),
            product[rows, start : start + _BLOCK],
        )
        _multiply(*cells, block, sums, rows.start)
        own[:] = sums[:, : own.shape[1]]

    for n, block in enumerate(blocks):
        list(in_threads(partial(fill, block, n * _BLOCK), batches, threads))
    return product


def _blocks(dense: np.ndarray) -> Iterator[np.ndarray]:
    """_BLOCK columns at a time, filled up with zeros, in rows that begin on cache lines."""
    for start in range(0, dense.shape[1], _BLOCK):
        own, block = dense[:, start : start + _BLOCK], aligned((len(dense), _BLOCK), np.float32)
        block[:, : own.shape[1]], block[:, own.shape[1] :] = own, 0
        yield block


@bare_kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
    first: int,
) -> None:
    for row in range(len(sums)):
        start, end = indptr[first + row], indptr[first + row + 1]
        _sum_rows(indices[start:end], data[start:end], block, sums[row])


@intrinsic
def _sum_rows(_: Any, columns: Any, weights: Any, block: Any, out: Any) -> Any:
    """`out = weights @ block[columns]`, for contiguous arrays with rows of _BLOCK float32.

    As one LLVM vector the sum stays in registers. A plain loop stores it at each cell, at half the speed.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        columns, weights, block, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        row = ir.VectorType(ir.FloatType(), _BLOCK)
        zeros, first_lane = ir.Constant(row, None), ir.Constant(ir.VectorType(ir.IntType(32), _BLOCK), None)
        rows = builder.bitcast(block.data, row.as_pointer())
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, columns.nitems) as loop:
            column, weight = (builder.load(builder.gep(a.data, [loop.index])) for a in (columns, weights))
            spread = builder.insert_element(zeros, weight, ir.IntType(32)(0))
            spread = builder.shuffle_vector(spread, zeros, first_lane)
            term = builder.fmul(
                spread, builder.load(builder.gep(rows, [column]), align=4), flags=["contract"]
            )
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), builder.bitcast(out.data, row.as_pointer()), align=4)

    return types.void(columns, weights, block, out), generate
