"""Making the arrays of a blended default scoring, a batch of words at a time.

For each view: PPMI, shifted so that weak ties drop out, and scaled to unit length. For all views together: a
reduced space, in which the forms of a word are pooled. Then each word's vectors are divided by the root of its
crowding, the mean cosine with its nearest among some frequent words, so that a hub does not turn up on
everyone's list.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from wordkin.io.arrays import GrowingArray, map_grown
from wordkin.measures.engine import search
from wordkin.measures.engine.engines import Dense, Engine, Scores, whole_numbers
from wordkin.model.cells import take_view
from wordkin.model.model import Model
from wordkin.model.reduction import sparse_times_dense, truncated_svd
from wordkin.model.weightings import weigh
from wordkin.runtime.progress import stage
from wordkin.scorers.blend import DOT
from wordkin.settings import Blend
from wordkin.sparse import Rows, batches, reciprocal, scaled_rows, unit_rows

# The SVD is fitted to a corner of the matrix and then applied to every word, so its cost has a ceiling.
FITTED_WORDS, FITTED_CONTEXTS, FITTED_CELLS = 20_000, 30_000, 1_200
WORDS_PER_DIMENSION = 16  # with fewer, a reduction only restates its input
REFERENCE_WORDS, REFERENCES, NEAREST_SHARE = 7_000, 2_400, 1 / 140
WELL_SEEN = 20  # a rarer word resembles others by chance, so it counts as more crowded than it is
SHORTEST_STEM, LONGEST_ENDING, LEAST_COSINE = 3, 3, 0.2  # for two words to be forms of each other
_BATCH_CELLS, _BATCH_WORDS = 3_000_000, 8_000
_POOLED_WORDS = 4_000  # in one batch


def fit_blend(model: Model, blend: Blend, *, threads: int | None, scratch: Path) -> Model:
    """The model with the arrays that its blend needs. Those too large for memory are mapped from `scratch`."""
    fitting = _Fitting(model, blend.among(len(model.words)), threads)
    projection = fitting.fit_projection()
    references = fitting.references()
    outputs = {name: _GrowingRows(scratch, matrix.shape[1]) for name, matrix in references.items()}
    codes = np.empty((len(model.words), 0 if projection is None else projection.shape[1]), np.int8)
    with stage("Weighing", len(model.words)) as advance:
        for words, ppmi in fitting.ppmi_batches(len(model.words)):
            for name, output in outputs.items():
                rows = fitting.shifted(ppmi[name])
                engine = Engine(Rows.from_scipy(vstack([references[name], rows], format="csr")), DOT)
                crowding = fitting.crowding(engine, words)
                output.append(
                    scaled_rows(rows, np.sqrt(fitting.blend.shares[name] * reciprocal(crowding)), np.float32)
                )
            if projection is not None:
                reduced = sparse_times_dense(Rows.from_scipy(fitting.features(ppmi)), projection, threads)
                codes[words] = whole_numbers(reduced, np.int8)[0]
            advance(len(words))
    arrays = {} if projection is None else fitting.reduced_arrays(codes)
    return replace(
        model,
        blend=blend,
        weighted={name: output.finish() for name, output in outputs.items()},
        arrays=arrays,
    )


def memory_needed(model: Model, blend: Blend) -> int:
    """Bytes for the SVD or, if more, for a batch of words and all the reduced vectors."""
    cells = np.sum([np.diff(model.view(name).counts.indptr) for name in blend.shares], axis=0)
    fitted = cells[:FITTED_WORDS].clip(max=FITTED_CELLS)
    for_svd = 20 * int(fitted.sum()) + 5_000 * len(fitted)
    return max(for_svd, 50 * min(int(cells.sum()), _BATCH_CELLS) + 1000 * len(cells))


class _Fitting:
    def __init__(self, model: Model, blend: Blend, threads: int | None) -> None:
        self.model, self.blend, self.threads = model, blend, threads
        self.views = {name: model.view(name) for name in blend.shares}
        frequent = min(len(model.words), REFERENCE_WORDS)
        self.reference_step = math.ceil(frequent / REFERENCES)
        self.reference_rows = np.arange(0, frequent, self.reference_step, dtype=np.int32)

    def ppmi_batches(self, n_words: int, step: int = 1) -> Iterator[tuple[np.ndarray, dict[str, csr_array]]]:
        """Batches of the first words, with their PPMI in each view."""
        rows = np.arange(0, n_words, step)
        cells = sum(np.diff(view.counts.indptr)[rows] for view in self.views.values())
        for batch in batches(np.maximum(cells, _BATCH_CELLS // _BATCH_WORDS), _BATCH_CELLS):
            ppmi = {
                name: weigh(take_view(view, rows[batch]), "ppmi", cds=self.blend.cds, threads=self.threads)
                for name, view in self.views.items()
            }
            yield rows[batch], {name: weights.to_scipy() for name, weights in ppmi.items()}

    def shifted(self, ppmi: csr_array) -> csr_array:
        weights = ppmi.data - np.log2(self.blend.shift)
        return _unit(_kept(csr_array((weights, ppmi.indices, ppmi.indptr), ppmi.shape), weights > 0))

    def features(self, ppmi: dict[str, csr_array]) -> csr_array:
        """What the reduced space is made from: every view's frequent contexts, side by side."""
        shares = self.blend.reduced_from
        parts = [
            _unit(rows[:, :FITTED_CONTEXTS]) * np.float32(shares[name] ** 0.5) for name, rows in ppmi.items()
        ]
        return hstack(parts, format="csr")

    def references(self) -> dict[str, csr_array]:
        """In each view, the vectors of the frequent words that crowding is measured against."""
        found: dict[str, list[csr_array]] = {name: [] for name in self.views}
        for _, ppmi in self.ppmi_batches(self.reference_rows[-1] + 1, self.reference_step):
            for name, weights in ppmi.items():
                found[name].append(self.shifted(weights))
        return {name: vstack(parts, format="csr") for name, parts in found.items()}

    def crowding(self, engine: Scores, words: np.ndarray) -> np.ndarray:
        """`engine` has the references, then `words`. A word that is a reference is not its own neighbour."""
        n = len(self.reference_rows)
        places = np.minimum(np.searchsorted(self.reference_rows, words), n - 1)
        targets = np.where(self.reference_rows[places] == words, places, n + np.arange(len(words)))
        k, references = max(round(n * NEAREST_SHARE), 3), np.arange(n, dtype=np.int32)
        _, scores = search.nearest(
            engine, "similarity", targets.astype(np.int32), references, k, self.threads
        )
        reliability = np.minimum(self.model.frequencies[words] / WELL_SEEN, 1) ** 0.6
        return np.maximum(np.nansum(scores, axis=1) / k, 0.01) / reliability

    def fit_projection(self) -> np.ndarray | None:
        """V/S of the truncated SVD, which takes a word's features to its row of U."""
        n_words = min(len(self.model.words), FITTED_WORDS)
        if n_words < 10 * WORDS_PER_DIMENSION:
            return None
        parts = [
            _unit(_strongest(self.features(ppmi), FITTED_CELLS)) for _, ppmi in self.ppmi_batches(n_words)
        ]
        fitted = vstack(parts, format="csr")
        del parts
        dimensions = min(self.blend.dimensions, n_words // WORDS_PER_DIMENSION, fitted.shape[1])
        found = truncated_svd(Rows.from_scipy(fitted), dimensions, threads=self.threads)
        left = found.vectors * reciprocal(found.singular_values**2).astype(np.float32)
        return sparse_times_dense(Rows.from_scipy(fitted.T.tocsr()), left, self.threads)

    def reduced_arrays(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        codes, scales = pool_forms(self.model.words, self.model.frequencies, codes)
        crowding = np.empty(len(codes))
        for start in range(0, len(codes), _BATCH_WORDS):
            words = np.arange(start, min(start + _BATCH_WORDS, len(codes)))
            both = np.concatenate([self.reference_rows, words])
            crowding[words] = self.crowding(Dense(codes[both], scales[both]), words)
        return {"reduced": codes, "reduced-scale": scales * np.sqrt(self.blend.reduced_share / crowding)}


def pool_forms(
    words: Sequence[str], frequencies: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's vector plus those of its other forms, as `whole_numbers`. A rarer form counts for less.

    `boast` may be seen ten times, and `boasts`, `boasted` and `boasting` fifty. With no dictionary, two words
    count as forms of each other if they differ only in a short ending and their vectors are already alike,
    which rules out `boat`.
    """
    word_batches = [slice(start, start + _POOLED_WORDS) for start in range(0, len(words), _POOLED_WORDS)]
    scales = np.concatenate([whole_numbers(codes[batch], np.int8)[1] for batch in word_batches])
    cosine, (near, far) = Dense(codes, scales), _stems(words)
    near_words, far_words = near.T.tocsr(), far.T.tocsr()
    pooled, pooled_scales = np.empty_like(codes), np.empty_like(scales)
    for batch in word_batches:
        alike = (near[batch] @ far_words + far[batch] @ near_words).sorted_indices().tocoo()
        rows, others = alike.row.astype(np.int32), alike.col.astype(np.int32)
        own = rows + np.int32(batch.start)
        forms = (own != others) & (cosine.pairs(own, others, 1) > LEAST_COSINE)
        weights = (
            np.minimum(frequencies[others] / np.maximum(frequencies[own], 1), 1) ** 0.25 * scales[others]
        )
        needed, places = np.unique(others[forms], return_inverse=True)
        added = (
            csr_array((weights[forms], (rows[forms], places)), (alike.shape[0], len(needed))) @ codes[needed]
        )
        pooled[batch], pooled_scales[batch] = whole_numbers(
            codes[batch] * scales[batch, np.newaxis] + added, np.int8
        )
    return pooled, pooled_scales


def _stems(words: Sequence[str]) -> tuple[csr_array, csr_array]:
    """Words by stems: those left by taking at most one letter off, and by taking any short ending off."""
    lengths = np.array([0 if any(map(str.isdigit, word)) else len(word) for word in words])
    rows = [np.flatnonzero(lengths - cut >= SHORTEST_STEM) for cut in range(LONGEST_ENDING + 1)]
    # Hashes stand in for the stems, which as strings would take ten times the memory.
    stems = (hash(words[i][: -cut or None]) for cut, some in enumerate(rows) for i in some.tolist())
    distinct, columns = np.unique(np.fromiter(stems, np.int64), return_inverse=True)

    def table(cuts: int) -> csr_array:
        some = np.concatenate(rows[: cuts + 1])
        return csr_array(
            (np.ones(len(some), bool), (some, columns[: len(some)])), (len(words), len(distinct))
        )

    return table(1), table(LONGEST_ENDING)


def _unit(rows: csr_array) -> csr_array:
    return unit_rows(rows, np.float32)


def _kept(rows: csr_array, keep: np.ndarray) -> csr_array:
    kept = np.flatnonzero(keep)
    indptr = np.searchsorted(kept, rows.indptr).astype(rows.indptr.dtype)
    return csr_array((rows.data[kept], rows.indices[kept], indptr), rows.shape)


def _strongest(rows: csr_array, n: int) -> csr_array:
    """Each row's `n` largest cells, and any that tie with the least of them."""
    floors, lengths = np.zeros(rows.shape[0], rows.dtype), np.diff(rows.indptr)
    for i in np.flatnonzero(lengths > n):
        floors[i] = np.partition(rows.data[rows.indptr[i] : rows.indptr[i + 1]], -n)[-n]
    return _kept(rows, rows.data >= np.repeat(floors, lengths))


class _GrowingRows:
    def __init__(self, folder: Path, n_columns: int) -> None:
        self.indices, self.data = GrowingArray(folder, np.int32), GrowingArray(folder, np.float32)
        self.lengths, self.n_columns = [np.zeros(1, np.int64)], n_columns

    def append(self, rows: csr_array) -> None:
        self.indices.append(rows.indices)
        self.data.append(rows.data)
        self.lengths.append(np.diff(rows.indptr))

    def finish(self) -> Rows:
        indices, data = (map_grown(array.finish()) for array in (self.indices, self.data))
        return Rows(np.cumsum(np.concatenate(self.lengths)), indices, data, self.n_columns)
