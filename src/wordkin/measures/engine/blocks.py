"""A block of candidates, laid out so that many words can be scored against it.

Each word of the block has a lane. The leading columns, which most of them have, are dense panels,
which the inner loop runs down in vectors. The others are an inverted index.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from wordkin.io.arrays import aligned
from wordkin.measures.engine.lanes import WIDTH
from wordkin.runtime.jit import bare_kernel


class CandidateBlock(NamedTuple):
    words: np.ndarray
    panels: np.ndarray  # [panel, column, value, lane]; a cell's values are its weight and its logarithms
    starts: np.ndarray  # where each column's postings start
    lanes: np.ndarray
    postings: np.ndarray  # [value, posting]


class Layout(NamedTuple):
    break_even: float  # the share of lanes that a column must fill for a panel to beat the index
    missing: float  # in the lanes that lack the column
    dtype: DTypeLike = float
    width: int = WIDTH  # of a panel


def make_block(
    rows: Any, logs: np.ndarray, n_columns: int, words: np.ndarray, layout: Layout
) -> CandidateBlock:
    break_even, missing, dtype, width = layout
    filled = np.zeros(n_columns, np.int64)
    _count_columns(rows, words, filled)
    n_panels = -(-len(words) // width)
    # A column is visited about as often as it is filled, so that weighs its gain.
    gains = np.cumsum(filled * (filled - break_even * n_panels * width))
    dense = int(gains.argmax()) + 1 if n_columns and gains.max() > 0 else 0
    panels = aligned((n_panels, dense, 1 + len(logs), width), dtype)
    panels.fill(missing)
    filled[:dense] = 0
    starts = np.concatenate([[0], np.cumsum(filled)])
    lanes, postings = np.empty(starts[-1], np.uint16), np.ones((1 + len(logs), starts[-1] + WIDTH), dtype)
    _fill(rows, logs, words, panels, starts.copy(), lanes, postings)
    return CandidateBlock(words, panels, starts, lanes, postings)


@bare_kernel
def _count_columns(rows: Any, words: np.ndarray, filled: np.ndarray) -> None:
    indptr, indices, _ = rows
    for word in words:
        for e in range(indptr[word], indptr[word + 1]):
            filled[indices[e]] += 1


@bare_kernel
def _fill(
    rows: Any,
    logs: np.ndarray,
    words: np.ndarray,
    panels: np.ndarray,
    ends: np.ndarray,
    lanes: np.ndarray,
    postings: np.ndarray,
) -> None:
    indptr, indices, data = rows
    _, dense, n_values, width = panels.shape
    for lane in range(len(words)):
        panel, place = divmod(lane, width)
        for e in range(indptr[words[lane]], indptr[words[lane] + 1]):
            column = indices[e]
            for v in range(n_values):
                value = logs[v - 1, e] if v else data[e]
                if column < dense:
                    panels[panel, column, v, place] = value
                else:
                    lanes[ends[column]], postings[v, ends[column]] = lane, value
            ends[column] += 1
