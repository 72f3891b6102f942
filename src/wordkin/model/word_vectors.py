"""A dense vector for each word of a model: the one rule behind `Space.vectors` and the word2vec export."""

from typing import Any

import numpy as np

from wordkin.errors import WordkinError, check_integer
from wordkin.model.model import Model
from wordkin.model.weightings import weigh
from wordkin.sparse import reciprocal

DIMENSIONS = 300


def word_vectors(
    model: Model, dimensions: int | None = None, threads: int | None = None, **weighting: Any
) -> np.ndarray:
    """The model's own reduced space, or else its weighted rows, reduced if they are too long. As float32."""
    # Pooled vectors serve a blend, but alone they nearly merge `king` and `kingdom`.
    pooled = model.blend is not None and model.blend.pooled
    if "reduced" in model.arrays and not pooled and dimensions is None and not weighting:
        return _stored(model)
    from wordkin.model.reduction import MAX_DIMENSIONS, reduce_rows

    dimensions = DIMENSIONS if dimensions is None else dimensions
    check_integer("dimensions", dimensions, 1, MAX_DIMENSIONS)
    weighted = weigh(model.primary, weighting.pop("weighting", "ppmi"), threads=threads, **weighting)
    if weighted.n_columns <= dimensions:
        return weighted.to_scipy().astype(np.float32).toarray()
    if len(weighted) <= dimensions:  # nothing need be lost: these rows have the same cosines
        return reduce_rows(weighted, len(weighted), exponent=1, threads=threads)
    return reduce_rows(weighted, dimensions, exponent=0.5, threads=threads)


def _stored(model: Model) -> np.ndarray:
    if model.arrays["reduced"].ndim != 2:
        raise WordkinError("This model's reduced space is damaged. Build it again.")
    vectors = np.asarray(model.arrays["reduced"], np.float32)
    if model.blend is None:
        return vectors
    # A blend stores each row as small integers, of which only the direction counts.
    return vectors * reciprocal(lengths(vectors)).astype(np.float32)[:, np.newaxis]


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Of each row. `np.linalg.norm` would first square a copy of them all."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
