"""Second-order contexts: a word's row is the sum of its context words' rows (Schütze 1998)."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from wordkin.errors import WordkinError
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads
from wordkin.sparse import batches, row_sums

_CELL_BYTES = 12  # a count and its column
_BATCH_CELLS = 2**19


def second_order(
    first: csr_array,
    rows: csr_array,
    *,
    row_of_column: np.ndarray | None = None,
    memory: int,
    threads: int | None = None,
) -> csr_array:
    """`F · G`, where column `c` of `F` stands for row `row_of_column[c]` of `G`, or else for row `c`.

    The product is close to dense. One that would not fit in `memory` bytes is refused before it is allocated.
    """
    if row_of_column is not None:
        first = csr_array(
            (first.data, row_of_column[first.indices], first.indptr), (first.shape[0], rows.shape[0])
        )
    kind = _exact_type(first, rows)
    first, rows = first.astype(kind, copy=False), rows.astype(kind, copy=False)
    fewest, most = _cells_by_row(first, rows)
    # Weighting the product takes as much room again.
    room = memory // (2 * _CELL_BYTES)
    if fewest.sum() > room:
        raise _too_large(first, rows, int(fewest.sum()), memory)
    multiply = _multiplier(rows, dense=8 * rows.shape[0] * rows.shape[1] <= min(80 * rows.nnz, memory // 4))

    def products() -> Iterator[csr_array]:
        with stage("Second order", len(most)) as advance:
            for batch in in_threads(lambda rows: multiply(first[rows]), batches(most, _BATCH_CELLS), threads):
                advance(batch.shape[0])
                yield batch

    cells = int(most.sum())
    if cells > room:  # the bounds do not settle it, so count without keeping anything
        cells = 0
        for batch in products():
            cells += batch.nnz
            if cells > room:
                raise _too_large(first, rows, cells, memory)
    return _stacked(products(), (first.shape[0], rows.shape[1]), cells, kind)


def _exact_type(first: csr_array, rows: csr_array) -> type:
    """Integers, unless a taper made fractions or a row's total could overflow."""
    whole = first.dtype.kind in "iu" and rows.dtype.kind in "iu"
    totals = first @ rows.sum(axis=1, dtype=np.float64)
    return np.int64 if whole and totals.sum() < 2**62 else np.float64


def _cells_by_row(first: csr_array, rows: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Bounds on each row of the product: the longest of the rows that it sums, and all of them together."""
    lengths = np.diff(rows.indptr)[first.indices]
    filled = np.flatnonzero(np.diff(first.indptr))
    fewest = np.zeros(first.shape[0], np.int64)
    fewest[filled] = np.maximum.reduceat(lengths, first.indptr[filled])
    most = row_sums(first.indptr, lengths).astype(np.int64)
    return fewest, np.minimum(most, rows.shape[1])


def _multiplier(rows: csr_array, *, dense: bool) -> Callable[[csr_array], csr_array]:
    """Both ways add the same terms in the same order, so the choice changes only the speed."""
    if dense:
        table = rows.toarray()
        return lambda batch: _without_zeros(batch @ table)
    # Transposing twice sorts the columns in linear time.
    return lambda batch: (batch @ rows).tocsc().tocsr()


def _without_zeros(table: np.ndarray) -> csr_array:
    filled = table != 0
    columns = np.broadcast_to(np.arange(table.shape[1], dtype=np.int32), table.shape)
    ends = np.concatenate([[0], np.count_nonzero(filled, axis=1).cumsum()]).astype(np.int32)
    return csr_array((table[filled], columns[filled], ends), table.shape)


def _stacked(products: Iterator[csr_array], shape: tuple[int, int], capacity: int, kind: type) -> csr_array:
    index = np.int32 if capacity < 2**31 else np.int64
    data: np.ndarray = np.empty(capacity, kind)
    columns = np.empty(capacity, index)
    ends, used = [np.zeros(1, index)], 0
    for batch in products:
        data[used : used + batch.nnz], columns[used : used + batch.nnz] = batch.data, batch.indices
        ends.append(batch.indptr[1:].astype(index) + used)
        used += batch.nnz
    return csr_array((data[:used], columns[:used], np.concatenate(ends)), shape)


def _too_large(first: csr_array, rows: csr_array, cells: int, memory: int) -> WordkinError:
    words, contexts = first.shape[0], rows.shape[1]
    room = memory // (2 * _CELL_BYTES)
    fitting_contexts = _round_down(min(contexts, max(room // words, 100)))
    advice = [f"--max-contexts {fitting_contexts}"] if contexts > 100 else []
    if words * fitting_contexts > room or not advice:
        advice.append(f"--max-words {_round_down(max(room // min(contexts, 100), 1))}")
    return WordkinError(
        f"A second-order matrix of {words:,} words by {contexts:,} contexts needs at least "
        f"{2 * _CELL_BYTES * cells / 2**20:,.0f} MB, and there are {memory / 2**20:,.0f} MB for it. "
        f"It fits with {' '.join(advice)}."
    )


def _round_down(number: int) -> int:
    unit = 10 ** (len(str(number)) - 1)
    return number // unit * unit
