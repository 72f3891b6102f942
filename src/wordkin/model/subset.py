"""Copies of some rows of a mapped model, made without keeping the rest in memory."""

from dataclasses import replace

import numpy as np

from wordkin.io.arrays import release
from wordkin.model.cells import share_totals
from wordkin.model.model import View
from wordkin.sparse import Rows

_PIECE = 1 << 18  # cells read between releases


def take(array: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
    """Some rows of a dense array; with None, the array itself."""
    if rows is None:
        return array
    taken = array[rows]
    release(array)
    return taken


def take_rows(matrix: Rows, rows: np.ndarray | None) -> Rows:
    """Some rows of a sparse matrix, given in rising order; with None, the matrix itself."""
    if rows is None:
        return matrix
    starts, lengths = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    indptr = np.concatenate([[0], np.cumsum(lengths)])
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], matrix.data.dtype)
    for piece in np.split(np.arange(len(rows)), 1 + np.flatnonzero(np.diff(starts // _PIECE))):
        if len(piece):
            into = slice(indptr[piece[0]], indptr[piece[-1] + 1])
            cells = np.arange(into.start, into.stop) + np.repeat(
                starts[piece] - indptr[piece], lengths[piece]
            )
            indices[into], data[into] = take(matrix.indices, cells), take(matrix.data, cells)
    return Rows(indptr, indices, data, matrix.n_columns)


def take_view(view: View, rows: np.ndarray | None) -> View:
    """Some words of a view. They keep the whole view's totals, and so their weights."""
    return view if rows is None else share_totals(view, replace(view, counts=take_rows(view.counts, rows)))
