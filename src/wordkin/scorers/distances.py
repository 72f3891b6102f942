"""True distances: the scorings from which a metric follows, and how."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from wordkin.errors import WordkinError, some_of
from wordkin.scorers.blend import Blended, Cosine
from wordkin.scorers.named import NamedMeasure
from wordkin.scorers.query import Query
from wordkin.scorers.rows import RowQuery

# From one word's scores with others, its score with itself, and theirs with themselves.
Metric = Callable[[np.ndarray, float, np.ndarray], np.ndarray]


def _chord(scores: np.ndarray, own: float, theirs: np.ndarray) -> np.ndarray:
    """A positive semi-definite score is a dot product. This is how far apart its vectors are at length 1."""
    return np.sqrt(np.maximum(2 - 2 * scores / np.sqrt(own * theirs), 0))


def _unchanged(scores: np.ndarray, own: float, theirs: np.ndarray) -> np.ndarray:
    return scores


_METRICS: dict[str, Metric] = {
    "cosine": _chord,
    "l1": _unchanged,
    "l2": _unchanged,
    "jaccard": lambda scores, own, theirs: 1 - scores,
    "jsd": lambda scores, own, theirs: np.sqrt(scores),
    "dif-avg": _unchanged,  # l1 between the p²/2
    "div": _unchanged,  # l1 between the log p'
}


def distances(query: Query, words: Sequence[str]) -> np.ndarray:
    """The square matrix of distances between resolved words."""
    metric, found = _metric(query), query.matrix(words)
    own = found.diagonal().copy()
    empty = np.isnan(own) if query.kind == "distance" else ~(own > 0)
    if empty.any():
        raise WordkinError(
            f"{query.name} has nothing to compare {some_of(list(compress(words, empty)))} by: "
            "no context with a weight, or another part of speech. Leave such words out."
        )
    if not np.isfinite(found).all():
        raise WordkinError(f"{query.name} is not finite for all of these words. Use l1 or jsd.")
    rows = np.array([query.scorer.index[word] for word in words])
    # Each pair is worked out once and mirrored, so that rounding cannot tell the two directions apart.
    for n in range(len(words)):
        later = np.maximum(metric(found[n, n:], own[n], own[n:]), 0)
        found[n, n:] = found[n:, n] = np.where(rows[n:] == rows[n], 0, later)
    return found


def _metric(query: Query) -> Metric:
    if not isinstance(query, RowQuery):
        raise WordkinError(
            f"{query.name} gives no true distance: that needs a model or vectors, and no wordnet. "
            "matrix() gives its scores."
        )
    # A blend is made of dot products by sums and by products with other such scores, so it is one itself.
    if isinstance(query.method, Blended | Cosine):
        return _chord
    if isinstance(query.method, NamedMeasure):
        choice = query.method.choice
        if choice.measure.name in _METRICS and not choice.shared_only and not choice.by_relation:
            return _METRICS[choice.measure.name]
    raise WordkinError(
        f"{query.name} is not a true distance. Use the default scoring or one of {', '.join(_METRICS)}, "
        "without shared_only or by_relation. matrix() gives the scores of any measure."
    )
