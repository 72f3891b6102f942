"""How much of a difference is chance. Words come in bursts, so it is whole documents that are drawn.

A statistic has a row for each word and a column for each deal of the documents to the corpora. The first deal is
the true one.
"""

import numpy as np
from scipy.sparse import csr_array

DEALS = 99  # at random, so that the least p is 0.01
LEVEL = 0.05
_RESAMPLES = 400
_FEWEST_RESAMPLED = 3  # documents
_BATCH_VALUES = 1 << 23


def deals(owners: np.ndarray) -> np.ndarray:
    """The corpus that each document goes to in each deal. Every corpus keeps its number of documents."""
    dealt = np.tile(owners.astype(np.min_scalar_type(owners.max())), (1 + DEALS, 1))
    np.random.default_rng(0).permuted(dealt[1:], axis=1, out=dealt[1:])
    return np.ascontiguousarray(dealt.T)


def sums(by_document: csr_array, chosen: np.ndarray) -> np.ndarray:
    """Each row's sum over the documents that each deal has `chosen`."""
    step = max(_BATCH_VALUES // len(chosen), 1)
    parts = [by_document @ chosen[:, n : n + step].astype(float) for n in range(0, chosen.shape[1], step)]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def by_chance(statistic: np.ndarray) -> np.ndarray:
    """The value that each word passes by chance one time in twenty."""
    if statistic.shape[1] == 1:
        return np.full(len(statistic), np.nan)
    return np.sort(statistic[:, 1:], axis=1)[:, -round(LEVEL * (1 + DEALS))]


def p_values(statistic: np.ndarray) -> np.ndarray:
    """The share of deals in which any of the words stands out as far as this one truly does.

    Among thousands of words some always pass their own level of chance, and this allows for that. A word stands
    out from its own deals, in their standard deviations, so a few bursty words do not hide all the others.
    """
    if statistic.shape[1] == 1:
        return np.full(len(statistic), np.nan)
    spread = statistic.std(axis=1, keepdims=True)
    standing = (statistic - statistic.mean(axis=1, keepdims=True)) / np.where(spread > 1e-9, spread, np.inf)
    farthest = np.sort(standing.max(axis=0, initial=-np.inf))
    return (len(farthest) - farthest.searchsorted(standing[:, 0] - 1e-9)) / len(farthest)


class Bootstrap:
    """A corpus's documents drawn again with replacement, once for any number of words."""

    def __init__(self, lengths: np.ndarray) -> None:
        random, n = np.random.default_rng(0), len(lengths)
        self._times = np.empty((n, _RESAMPLES), np.uint8)  # that each document is drawn
        self._tokens = np.empty(_RESAMPLES)
        for resample in range(_RESAMPLES):
            self._times[:, resample] = times = np.bincount(random.integers(n, size=n), minlength=n)
            self._tokens[resample] = times @ lengths

    def interval(self, counts: np.ndarray) -> tuple[float, float]:
        """The middle 95% of a word's rate, from its count in each document."""
        used = np.flatnonzero(counts)
        if len(counts) < _FEWEST_RESAMPLED or not len(used):
            return np.nan, np.nan
        rates = np.einsum("d,dr->r", counts[used], self._times[used]) / self._tokens
        low, high = np.quantile(rates, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
        return low, high
