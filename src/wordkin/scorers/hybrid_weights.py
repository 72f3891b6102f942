"""The weights of a hybrid's parts: checking them, applying them, and fitting them to ratings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from wordkin.errors import WordkinError, check_integer
from wordkin.results import Table
from wordkin.runtime.jit import kernel

PARTS = ("corpus", "hierarchy", "definitions")

# A pair that one part finds close is, on average, about half as surprising to another. Were a missing part
# to count in full, the names and function words that a wordnet lacks would crowd every list of neighbours.
STAND_IN = 0.5

_STEPS = 20  # fitted weights are twentieths, and at least one, so that every part can still stand in
_LEAST_PER_FOLD = 5


def check_weights(weights: Iterable[float] | str | None) -> np.ndarray:
    if weights is None:
        return np.ones(len(PARTS))
    try:
        values = np.array(weights.split(",") if isinstance(weights, str) else list(weights), float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != (len(PARTS),) or not (values.min() >= 0 and 0 < values.max() < np.inf):
        raise WordkinError(
            f"weights must be three numbers of at least 0, such as 2,1,1, for the {', '.join(PARTS)}; "
            f"not {weights!r}."
        )
    return values / values.max()


def shares(bits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What each part's bits are multiplied by. A part with no score leaves half its share to the others."""
    present = ~np.isnan(bits) * (weights / weights.sum()).reshape(-1, *[1] * (bits.ndim - 1))
    total = present.sum(axis=0)
    return present * (1 + STAND_IN * (1 - total) / np.where(total > 0, total, 1))


def weighted_mean(bits: np.ndarray | Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The parts' bits, an array for each, times their `shares`. NaN where no part with a weight has a score."""
    lacking = np.arange(8) >> np.arange(3)[:, np.newaxis] & 1  # column n lacks the parts that are bits of n
    share, mean = shares(np.where(lacking, np.nan, 0), weights), np.empty(bits[0].shape)
    share[:, ~share.any(axis=0)] = np.nan
    _add_shares(*(part.ravel() for part in bits), share, mean.ravel())
    return mean


@kernel(nogil=True, _nrt=False)
def _add_shares(a: np.ndarray, b: np.ndarray, c: np.ndarray, share: np.ndarray, mean: np.ndarray) -> None:
    for i in range(len(mean)):
        n = np.uint64(np.isnan(a[i]) + 2 * np.isnan(b[i]) + 4 * np.isnan(c[i]))
        mean[i] = (
            (a[i] if share[0, n] > 0 else 0.0) * share[0, n]
            + (b[i] if share[1, n] > 0 else 0.0) * share[1, n]
            + (c[i] if share[2, n] > 0 else 0.0) * share[2, n]
        )


@dataclass(frozen=True)
class Fit:
    """`weights` were fitted to all the pairs. `figures` has Spearman's correlation for each part alone, for
    equal weights, and for fitted weights on pairs that the fit did not see."""

    weights: tuple[float, ...]
    figures: Table


def fit_weights(bits: np.ndarray, ratings: Iterable[float], folds: int) -> Fit:
    from wordkin.statistics import spearman  # loads SciPy, which scoring does not need

    def agreement(scores: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        return np.nan_to_num(spearman(scores, ratings))  # a constant agrees with nothing

    check_integer("folds", folds, 2, 100)
    rated = _checked_ratings(ratings, bits.shape[1])
    covered = ~np.isnan(bits).all(axis=0)
    bits, rated = bits[:, covered], rated[covered]
    if len(rated) < _LEAST_PER_FOLD * folds or np.ptp(rated) == 0:
        raise WordkinError(
            f"Fitting in {folds} folds needs {_LEAST_PER_FOLD * folds} scored pairs whose ratings differ, "
            f"and {len(rated)} pairs have a score. Give more pairs, or fewer folds."
        )
    grid = np.array([w for w in product(range(1, _STEPS), repeat=len(PARTS)) if sum(w) == _STEPS]) / _STEPS
    grid = grid[np.argsort(grid.var(axis=1), kind="stable")]  # of equally good weights, the most even
    scores = np.array([weighted_mean(bits, weights) for weights in grid])
    fold, held_out = np.random.default_rng(0).permutation(len(rated)) % folds, np.empty(len(rated))
    for n in range(folds):
        held_out[fold == n] = scores[agreement(scores[:, fold != n], rated[fold != n]).argmax(), fold == n]
    best = grid[agreement(scores, rated).argmax()]
    rows = dict(zip(PARTS, bits, strict=True))
    rows |= {"equal weights": weighted_mean(bits, check_weights(None)), "fitted, cross-validated": held_out}
    known = [~np.isnan(row) for row in rows.values()]
    figures = {
        "scoring": rows,
        "weight": [*best.tolist(), None, None],
        "covered": [int(has.sum()) for has in known],
        "spearman": [
            float(agreement(row[None, has], rated[has])[0]) if has.sum() > 1 else np.nan
            for row, has in zip(rows.values(), known, strict=True)
        ],
    }
    return Fit(tuple(best.tolist()), Table(figures))


def _checked_ratings(ratings: Iterable[float], count: int) -> np.ndarray:
    try:
        rated = np.array(list(ratings), float)
    except (TypeError, ValueError) as error:
        raise WordkinError(f"ratings must be numbers: {error}.") from error
    if rated.shape != (count,) or not np.isfinite(rated).all():
        raise WordkinError(f"ratings must be one finite number for each of the {count:,} pairs.")
    return rated
