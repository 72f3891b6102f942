"""Exact neighbours for a scoring that can give a row of scores for each word."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from wordkin.measures.engine.ranking import closest
from wordkin.results import Kind
from wordkin.runtime.progress import stage

CELLS_AT_ONCE = 1 << 21


def in_tie_order(terms: Sequence[str], place: Mapping[str, int]) -> list[str]:
    """Terms in the order of `place`, and any that it lacks after them."""
    return sorted(terms, key=lambda term: (place.get(term, len(place)), term))


def nearest_by_rows(
    words: Sequence[str],
    n_candidates: int,
    rows: Callable[[Sequence[str]], np.ndarray],
    itself: Callable[[str], Iterable[int]],
    k: int,
    kind: Kind,
) -> tuple[np.ndarray, np.ndarray]:
    """The positions and scores of each word's `k` nearest, with the word itself left out."""
    neighbors = np.full((len(words), min(k, n_candidates)), -1, np.int32)
    scores = np.full(neighbors.shape, np.nan)
    if not n_candidates:
        return neighbors, scores
    step = max(CELLS_AT_ONCE // n_candidates, 1)
    with stage("Finding neighbours", len(words)) as advance:
        for start in range(0, len(words), step):
            block = slice(start, start + step)
            found = rows(words[block])
            for row, word in zip(found, words[block], strict=True):
                row[list(itself(word))] = np.nan
            neighbors[block], scores[block] = closest(found, k, kind)
            advance(len(found))
    return neighbors, scores
