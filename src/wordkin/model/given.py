"""A model from counts that the user already has."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.model.model import Model, View
from wordkin.sparse import Rows

MIN_COUNT, MAX_COUNT = 1e-30, 2**62  # so that no product of totals underflows or overflows


def model_from_counts(
    matrix: Any, words: Iterable[str], contexts: Iterable[str], relations: Iterable[str] | None
) -> Model:
    counts = _counts(matrix)
    words = _labels("words", words, len(counts))
    contexts = _labels("contexts", contexts, counts.n_columns)
    relations = None if relations is None else _labels("relations", relations, counts.n_columns)
    columns = contexts if relations is None else list(zip(relations, contexts, strict=True))
    for name, labels in (("words", words), ("contexts", columns)):
        if len(set(labels)) < len(labels):
            twice = Counter(labels).most_common(1)[0][0]
            raise WordkinError(f"{name} has {twice!r} more than once. Add its counts together first.")
    totals = counts.to_scipy().sum(axis=1, dtype=np.float64)
    return Model(
        words, np.ceil(totals.clip(max=MAX_COUNT)).astype(np.int64), View(counts, contexts, relations)
    )


def _counts(matrix: Any) -> Rows:
    from scipy.sparse import csr_array, issparse

    try:
        given: Any = matrix if issparse(matrix) else np.asarray(matrix)
        if given.ndim != 2 or given.dtype.kind not in "biuf":
            raise ValueError(f"it has {given.ndim} dimensions and holds {given.dtype}")
        # Widened first, since adding duplicate entries could overflow a narrow type.
        wide = np.float64 if given.dtype.kind == "f" else np.int64
        if issparse(given) and given.format in ("coo", "csr", "csc"):
            given = given.copy()
            given.data = given.data.astype(wide, copy=False)
        counts = csr_array(given.astype(wide, copy=False))
        counts.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise WordkinError(f"matrix must be a two-dimensional array of counts, but {error}.") from error
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if len(bad := counts.data[~((counts.data >= MIN_COUNT) & (counts.data <= MAX_COUNT))]):
        raise WordkinError(f"Counts must be 0, or from 1e-30 to 2^62, but the matrix holds {bad[0]}.")
    if 0 in counts.shape:
        raise WordkinError("The matrix has no words or no contexts.")
    if (counts.data == np.rint(counts.data)).all():
        counts = counts.astype(np.int64, copy=False)
    return Rows.from_scipy(counts)


def _labels(name: str, labels: Iterable[str], expected: int) -> list[str]:
    if not isinstance(labels, Iterable):
        raise WordkinError(f"{name} must be a list of strings, not {labels!r}.")
    labels = list(labels)
    if len(labels) != expected:
        raise WordkinError(f"The matrix needs {expected:,} {name}, but {len(labels):,} were given.")
    for label in labels:
        if not isinstance(label, str):
            raise WordkinError(f"{name} must be strings, not {label!r}.")
    return [str(label) for label in labels]
