"""Spearman's correlation of hundreds of scorings in every bootstrap resample, with one sort for each.

A resample only says how often each item is drawn. An item's rank in it is then the number of draws that
sort before it, plus half of those that tie with it.
"""

import numpy as np

from wordkin.runtime.jit import kernel


def resampled_spearman(scores: np.ndarray, ratings: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Scorings by resamples, from scorings by items and resamples by items. A constant has 0."""
    counts = np.ascontiguousarray(draws.T, np.float64)
    ranks, half = np.empty_like(counts), counts.sum(axis=0) / 2

    def rank(values: np.ndarray) -> None:
        order = np.argsort(values, kind="stable")
        _centred_ranks(order, values[order].astype(np.float64), counts, half, ranks)

    rank(ratings)
    weighted, spread = counts * ranks, np.einsum("ij,ij,ij->j", counts, ranks, ranks)
    correlations = np.zeros((len(scores), len(draws)))
    for row, values in zip(correlations, scores, strict=True):
        rank(values)
        scale = np.sqrt(spread * np.einsum("ij,ij,ij->j", counts, ranks, ranks))
        np.divide(np.einsum("ij,ij->j", weighted, ranks), scale, out=row, where=scale > 0)
    return correlations


@kernel(nogil=True)
def _centred_ranks(
    order: np.ndarray, ordered: np.ndarray, counts: np.ndarray, half: np.ndarray, ranks: np.ndarray
) -> None:
    before, tied, start = -half, np.empty_like(half), 0
    while start < len(order):
        stop = start
        tied[:] = 0
        while stop == start or (stop < len(order) and ordered[stop] == ordered[start]):
            for b in range(len(half)):
                tied[b] += counts[order[stop], b]
            stop += 1
        for item in order[start:stop]:
            for b in range(len(half)):
                ranks[item, b] = before[b] + tied[b] / 2
        for b in range(len(half)):
            before[b] += tied[b]
        start = stop
