"""Making the arrays of a blended default scoring from a model's damped views.

In each view a word keeps its best supported contexts. All views together give a reduced space. Each word's
vectors are then divided by the root of its crowding, the mean cosine with its nearest among some frequent words,
so that a hub does not turn up on everyone's list.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from wordkin.building.names import Names
from wordkin.corpus.strings import buckets, from_list
from wordkin.counting.support import Kept, Support
from wordkin.counting.workers import Workers
from wordkin.io.arrays import GrowingArray, map_grown, release
from wordkin.measures.engine import search
from wordkin.measures.engine.dots import ByteDots, DotSum, SparseDots
from wordkin.measures.engine.engines import Scores, whole_numbers
from wordkin.model.model import Model, View, take_batch
from wordkin.model.reduction import sparse_times_dense, times_dense, transposed, truncated_svd
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads, one_blas_thread
from wordkin.settings import PRIMARY, Blend
from wordkin.sparse import Rows, batches, reciprocal, unit_rows

# The SVD is fitted to a corner of the matrix and then applied to every word, so its cost has a ceiling.
FITTED_WORDS, FITTED_CONTEXTS, FITTED_CELLS = 12_000, 30_000, 600
WORDS_PER_DIMENSION = 16  # with fewer, a reduction only restates its input
REFERENCE_WORDS, REFERENCES, NEAREST_SHARE = 7_000, 1_400, 1 / 140
WELL_SEEN = 20  # a rarer word resembles others by chance, so it counts as more crowded than it is
_BATCH_CELLS, _BATCH_WORDS = 750_000, 4_096


@dataclass(frozen=True, eq=False)
class Damped:
    """A damped view, and the rule that it was pruned by."""

    view: View
    support: Support


def fit_blend(
    model: Model, blend: Blend, damped: Mapping[str, Damped], seen: np.ndarray, names: Names, workers: Workers
) -> Model:
    """The model with all that its blend needs. `seen` is each word's frequency outside repeated passages."""
    room, shift = workers.room, blend.among(len(model.words)).shift
    crowds = _Crowds(model.words, seen, room.threads)
    arrays, neighbors = {}, None
    if len(model.words) >= 10 * WORDS_PER_DIMENSION:
        codes, scales = _reduce(blend, damped, workers)
        crowding, neighbors = crowds.measure(DotSum([ByteDots(codes, scales)]), codes)
        arrays = {"reduced": codes, "reduced-scale": scales * np.sqrt(blend.reduced_share / crowding)}
    arrays["names"] = names.given(neighbors).astype(np.float32)
    weights, counts = {}, {}
    for name, own in damped.items():
        support = replace(own.support, shift=shift, cells=blend.cells or FITTED_CELLS)
        found = support.kept(own.view.counts, room, np.int32 if model.frequencies.max() < 2**31 else np.int64)
        assert found.counts is not None
        weights[name], counts[name] = found.weights, found.counts
        crowding = crowds.measure(cosine_engine(found), found.weights.indices, found.weights.data)[0]
        arrays[f"{name}-scale"] = found.scales * np.sqrt(blend.shares[name] / crowding)
    return replace(
        model,
        blend=blend,
        arrays=arrays,
        weighted=weights,
        support={PRIMARY: counts[PRIMARY]},
        views={name: replace(damped[name].view, counts=counts[name]) for name in counts if name != PRIMARY},
    )


def cosine_engine(kept: Kept) -> Scores:
    return DotSum([SparseDots(kept.weights, kept.scales)])


class _Crowds:
    def __init__(self, words: Sequence[str], seen: np.ndarray, threads: int) -> None:
        frequent = from_list(words[:REFERENCE_WORDS])
        # By their spelling and not their rank, so that a little more text leaves nearly the same ones.
        n_samples = math.ceil(len(frequent) / REFERENCES)
        sample = buckets(frequent, n_samples)
        # Each space takes the next sample, so that their errors do not add up.
        self.samples = cycle([np.flatnonzero(sample == n).astype(np.int32) for n in range(n_samples)])
        self.reliability = np.clip(seen / WELL_SEEN, 1 / WELL_SEEN, 1) ** 0.4
        self.threads = threads

    def measure(self, cosines: Scores, *mapped: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's crowding, and its nearest references. `mapped` are the arrays that `cosines` reads."""
        references, means, nearest = next(self.samples), [], []
        k, n_words = max(round(len(references) * NEAREST_SHARE), 3), len(self.reliability)

        def nearest_from(start: int) -> tuple[np.ndarray, np.ndarray]:
            """On one thread, since the references are too few to be shared out evenly."""
            words = np.arange(start, min(start + _BATCH_WORDS, n_words), dtype=np.int32)
            return search.nearest(cosines, "similarity", words, references, k, 1)

        with stage("Weighing", n_words) as advance, one_blas_thread():
            for found, scores in in_threads(nearest_from, range(0, n_words, _BATCH_WORDS), self.threads):
                means.append(np.nansum(scores, axis=1) / k)
                nearest.append(found)
                for array in mapped:
                    release(array)
                advance(len(found))
        return np.maximum(np.concatenate(means), 0.01) / self.reliability, np.concatenate(nearest)


def _reduce(blend: Blend, damped: Mapping[str, Damped], workers: Workers) -> tuple[np.ndarray, np.ndarray]:
    """Every word's row of U, as `whole_numbers`."""
    room, threads = workers.room, workers.room.threads
    kept = {name: own.support.kept(own.view.counts, room).weights for name, own in damped.items()}
    cells = np.sum([rows.lengths for rows in kept.values()], axis=0)

    def features(words: slice) -> csr_array:
        """Every view's frequent contexts, side by side."""
        parts: list[csr_array] = []
        for name, rows in kept.items():
            own = take_batch(rows, words)
            frequent = replace(own, data=own.data.astype(np.float32)).to_scipy()[:, :FITTED_CONTEXTS]
            parts.append(unit_rows(frequent, np.float32) * np.float32(blend.reduced_from[name] ** 0.5))
        return hstack(parts, format="csr")

    n_words = min(len(cells), FITTED_WORDS)
    needed = 22 * int(cells[:n_words].sum()) + 5_000 * n_words
    workers.set_aside(needed, "The default scoring's arrays", "choose contexts, as with --window 2")
    costs = np.maximum(cells, blend.dimensions)  # a word's dense row takes room too
    fitted = Rows.from_scipy(
        vstack(list(in_threads(features, batches(costs[:n_words], _BATCH_CELLS), threads)))
    )
    workers.tidy()
    project = times_dense(_projection(fitted, blend.dimensions, threads))
    del fitted
    workers.tidy()

    def reduced(words: slice) -> tuple[np.ndarray, np.ndarray]:
        return whole_numbers(project(Rows.from_scipy(features(words))), np.int8)

    codes, scales = GrowingArray(room.folder, np.int8), []
    for own, scale in in_threads(reduced, batches(costs, _BATCH_CELLS), threads):
        codes.append(own.ravel())
        scales.append(scale)
    return map_grown(codes.finish()).reshape(len(cells), -1), np.concatenate(scales)


def _projection(fitted: Rows, dimensions: int, threads: int) -> np.ndarray:
    """V/S of the truncated SVD, which takes a word's features to its row of U."""
    dimensions = min(dimensions, len(fitted) // WORDS_PER_DIMENSION, fitted.n_columns)
    columns = transposed(fitted)
    found = truncated_svd(fitted, dimensions, threads=threads, rough=True, columns=columns)
    left = found.vectors * reciprocal(found.singular_values**2).astype(np.float32)
    return sparse_times_dense(columns, left, threads)
