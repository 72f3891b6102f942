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


def standing(statistic: np.ndarray) -> np.ndarray:
    """How far each value lies above the word's others, so that a few bursty words do not hide all the rest."""
    spread = statistic.std(axis=1, keepdims=True)
    # The usual spread is added, or the least value would stand out in a word whose others are all 0.
    return (statistic - statistic.mean(axis=1, keepdims=True)) / (spread + spread.mean() + 1e-9)


def rate_standing(counts: csr_array, lengths: np.ndarray, first: np.ndarray) -> np.ndarray:
    """How far a word's rates on two sides lie apart, in standard errors that come from the documents.

    However often a word occurs in `n` documents, it reaches no more than about √n.
    """
    # A document counts by the root of its length, so that a few long ones do not make up all the scatter.
    lengths = np.sqrt(lengths)
    counts = counts.multiply(1 / lengths).tocsr()
    rates = counts.sum(axis=1)[:, np.newaxis] / lengths.sum()
    chosen = np.column_stack([first, np.ones(len(first), bool)])  # and all the documents
    tokens, squared_tokens = sums(csr_array([lengths, lengths**2]), chosen)
    excess = sums(counts, first) - rates * tokens[:-1]
    # Σ (count − rate · length)², multiplied out so that the documents without the word cost nothing.
    squares = sums(counts.power(2), chosen) + rates**2 * squared_tokens
    squares -= 2 * rates * sums(counts.multiply(lengths).tocsr(), chosen)
    own, whole, share = squares[:, :-1], squares[:, -1:], tokens[:-1] / tokens[-1]
    # By each side's own scatter, but no less than by that of both: a side without the word has none.
    variance = np.maximum((1 - share) ** 2 * own + share**2 * (whole - own), share * (1 - share) * whole)
    return abs(excess) / np.sqrt(variance.clip(1e-9))


def p_values(standings: np.ndarray) -> np.ndarray:
    """The share of deals in which any of the words stands out as far as this one truly does.

    Among thousands of words some always pass their own level of chance, and this allows for that.
    """
    if standings.shape[1] == 1:
        return np.full(len(standings), np.nan)
    farthest = np.sort(standings.max(axis=0, initial=-np.inf))
    return (len(farthest) - farthest.searchsorted(standings[:, 0] - 1e-9)) / len(farthest)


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
