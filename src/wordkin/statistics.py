"""Correlations, the bootstrap, and tests between things that were measured on the same items."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import nan
from typing import Self, TypeVar

import numpy as np
from scipy import stats

from wordkin.results import Table
from wordkin.runtime.jit import kernel

# A statistic takes a row of values for each item, and a row of item numbers for each sample of those items.
# It gives a figure for each sample.
Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]

RESAMPLES, SEED, ALPHA = 1000, 0, 0.05
FEWEST_TESTED = 10  # items; on fewer the bootstrap is far too sure of itself
_BATCH_VALUES = 1_000_000  # how many values are resampled at once


# Statistics


def mean(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """The mean of each item's first value."""
    return values[samples, 0].mean(axis=-1)


def rank_correlation(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Spearman's correlation between each item's two values."""
    return resampled_spearman(values[np.newaxis, :, 0], values[:, 1], times_drawn(samples))[0]


def estimate(statistic: Statistic, values: np.ndarray) -> float:
    """The statistic on the items as they are. It takes two items, or one for a mean."""
    if len(values) < (1 if statistic is mean else 2):
        return nan
    return float(statistic(values, np.arange(len(values))[np.newaxis])[0])


def pearson(scores: np.ndarray, ratings: np.ndarray) -> float:
    """NaN where either is constant or infinite."""
    with warnings.catch_warnings(action="ignore"):
        return float(stats.pearsonr(scores, ratings).statistic) if len(scores) > 1 else nan


def spearman(scores: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """The correlation of each row of scores with the ratings. NaN where either is constant."""
    return resampled_spearman(scores, ratings, np.ones((1, len(ratings))))[:, 0]


def resampled_spearman(scores: np.ndarray, ratings: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """`spearman` in every resample, with one sort for each row of scores. It gives a column for each resample.

    A row of `draws` says how often a resample has each item. An item's rank in that resample is then the number
    of draws that sort before it, plus half of those that tie with it.
    """
    counts = np.ascontiguousarray(draws.T, np.float64)
    ranks, half = np.empty_like(counts), counts.sum(axis=0) / 2

    def rank(values: np.ndarray) -> None:
        order = np.argsort(values, kind="stable")
        _centred_ranks(order, values[order].astype(np.float64), counts, half, ranks)

    rank(ratings)
    weighted, spread = counts * ranks, np.einsum("ij,ij,ij->j", counts, ranks, ranks)
    correlations = np.full((len(scores), len(draws)), nan)
    for row, values in zip(correlations, scores, strict=True):
        rank(values)
        scale = np.sqrt(spread * np.einsum("ij,ij,ij->j", counts, ranks, ranks))
        np.divide(np.einsum("ij,ij->j", weighted, ranks), scale, out=row, where=scale > 0)
    return correlations


@kernel(nogil=True)
def _centred_ranks(
    order: np.ndarray, ordered: np.ndarray, counts: np.ndarray, half: np.ndarray, ranks: np.ndarray
) -> None:
    """Fill `ranks`, items by resamples, less the middle rank. `ordered` is the values, sorted by `order`."""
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


# The bootstrap


def resamples(items: int, batch: int) -> Iterator[np.ndarray]:
    """The item numbers of all `RESAMPLES` resamples, a `batch` of rows at a time.

    Equally many items get the same resamples, whatever the batch, and that is what pairs them.
    """
    random = np.random.default_rng(SEED)
    for start in range(0, RESAMPLES, batch):
        yield random.integers(items, size=(min(batch, RESAMPLES - start), items))


def times_drawn(samples: np.ndarray) -> np.ndarray:
    """How often each resample has each item."""
    return np.array([np.bincount(sample, minlength=len(sample)) for sample in samples])


def resampled(statistic: Statistic, values: np.ndarray) -> np.ndarray:
    """The statistic in each resample. NaN for under four items."""
    if len(values) < 4:
        return np.full(RESAMPLES, nan)
    batches = resamples(len(values), max(_BATCH_VALUES // values.size, 1))
    with np.errstate(all="ignore"):  # a statistic may be undefined in some resamples
        return np.concatenate([statistic(values, samples) for samples in batches])


def interval(samples: np.ndarray) -> tuple[float, float]:
    """The middle 95% of the resamples in which the statistic is defined."""
    samples = samples[~np.isnan(samples)]
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2]).tolist() if len(samples) else (nan, nan)
    return low, high


# Paired tests


@dataclass(frozen=True)
class PairedTest:
    """Two things measured on the same `n` items. The interval is of their difference."""

    first: str
    second: str
    values: tuple[float, float]
    n: int
    interval: tuple[float, float] = (nan, nan)
    p: float = nan

    @classmethod
    def of_resamples(
        cls, first: str, second: str, values: Sequence[float], differences: np.ndarray, n: int
    ) -> Self:
        """The paired bootstrap, from the two values and their difference in each resample."""
        a, b = map(float, values)
        p = p_value(a - b, differences) if n >= FEWEST_TESTED else nan
        return cls(first, second, (a, b), n, interval(differences), p)

    @property
    def difference(self) -> float:
        return self.values[0] - self.values[1]

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


Test = TypeVar("Test", bound=PairedTest)


def paired_bootstrap(statistic: Statistic, values: Mapping[str, np.ndarray]) -> Table:
    """The difference between every two scorers, whose `values` are for the same items."""
    found = {name: estimate(statistic, own) for name, own in values.items()}
    samples = {name: resampled(statistic, own) for name, own in values.items()}
    tests = (
        PairedTest.of_resamples(a, b, (found[a], found[b]), samples[a] - samples[b], len(values[a]))
        for a, b in combinations(values, 2)
    )
    return _table(corrected(tests), with_intervals=True)


def friedman(values: Mapping[str, np.ndarray]) -> tuple[dict[str, float], Table]:
    """Friedman's test over three or more scorers' values for the same items, and a test of each two mean ranks."""
    table = np.column_stack(list(values.values()))
    n, k = table.shape
    with warnings.catch_warnings(action="ignore"):
        test = stats.friedmanchisquare(*table.T)
    rank = dict(zip(values, stats.rankdata(table, axis=1).mean(axis=0).tolist(), strict=True))
    error = np.sqrt(k * (k + 1) / (6 * n))
    pairs = (
        PairedTest(a, b, (rank[a], rank[b]), n, p=float(2 * stats.norm.sf(abs(rank[a] - rank[b]) / error)))
        for a, b in combinations(values, 2)
    )
    overall = {"chi_squared": float(test.statistic), "df": k - 1, "p": float(test.pvalue)}
    return overall, _table(corrected(pairs), with_intervals=False)


def p_value(difference: float, samples: np.ndarray) -> float:
    """Two-sided. The standard error reaches below 1/`RESAMPLES`, as Holm's correction needs; but where the
    resamples are skewed it claims too much, and the share of them on the wrong side of 0 decides."""
    samples = samples[~np.isnan(samples)]
    if len(samples) < 2 or np.isnan(difference):
        return nan
    if abs(difference) < 1e-12:
        return 1.0
    normal = stats.norm.sf(abs(difference) / max(samples.std(ddof=1), 1e-300))
    return float(min(2 * max(normal, np.mean(samples * difference < 0)), 1))


def corrected(tests: Iterable[Test]) -> list[Test]:
    """With Holm's correction for being tested together."""
    tests = list(tests)
    return [replace(test, p=p) for test, p in zip(tests, holm([test.p for test in tests]), strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction. An undefined p stays so, and does not count as a test."""
    p = np.array(p_values, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return p.tolist()


def _table(tests: Iterable[PairedTest], *, with_intervals: bool) -> Table:
    rows = []
    for test in tests:
        row = {"first": test.first, "second": test.second, "difference": test.difference}
        if with_intervals:
            row["low"], row["high"] = test.interval
        rows.append(row | {"p": test.p, "significant": test.significant})
    return Table.from_rows(rows)
