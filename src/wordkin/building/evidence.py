"""Keeping what the ranker of relations needs of `counting.evidence`: a few short rows for each word.

Except for PAIRS, which holds counts, every row has a length of 255, so a dot product gives a cosine.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from wordkin.building.names import capitalised_share
from wordkin.corpus.strings import buckets, from_list
from wordkin.counting.accumulation import RowBlock
from wordkin.counting.countable import Countable
from wordkin.counting.damping import ONCE, UNDAMPED, WEIGHED
from wordkin.counting.evidence import EDGE, PatternRequest
from wordkin.counting.spills import Finish, count_cells
from wordkin.counting.support import MOST_COLUMNS, Support
from wordkin.counting.vocabulary import Selection, Tally
from wordkin.counting.workers import Workers
from wordkin.io.arrays import GrowingArray, map_grown
from wordkin.measures.engine.dots import ByteDots
from wordkin.model.model import Model, take_batch
from wordkin.patterns import (
    COMPANIONS,
    CONTRASTS,
    ENDINGS,
    FRAMES,
    LEFT,
    LEFT_CLASS,
    PAIRS,
    PATTERNS,
    RIGHT,
    RIGHT_CLASS,
    TRAITS,
)
from wordkin.runtime.jit import bare_kernel
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, batches, unit_rows

_KEPT_CELLS = {LEFT: 150, RIGHT: 150, FRAMES: 300, COMPANIONS: 100, CONTRASTS: 100}
_LISTING, _CONTRASTING = ("or", "and", "or-gloss", "listed"), ("or", "parallel")  # of PATTERNS
_CLASS_WORDS, _LETTERS = 100, 61
# Two words that are less alike are seldom on a shortlist, so their patterns are not kept.
_LEAST_COSINE, _LEAST_GLOSS_COSINE = 0.2, 0.05
_BATCH_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Evidence:
    countable: Countable
    forms: Tally
    targets: Selection
    cues: tuple[str, ...]
    workers: Workers

    def counted(self, name: str) -> Rows:
        """LEFT, RIGHT, FRAMES or PAIRS, whole."""
        request = PatternRequest(name, self.forms, self.targets, self.cues)
        cells = self.countable.patterns(request)
        return count_cells(cells, request.shape, Finish(), self.workers).mapped(request.shape[1])

    def added_to(self, model: Model, usage: np.ndarray, form_usage: np.ndarray) -> Model:
        """`usage` is that of the model's words, and `form_usage` that of the forms."""
        seen = usage[:, ONCE].clip(min=1)
        traits = {"capitalised": capitalised_share(usage), "spread": usage[:, WEIGHED] / UNDAMPED / seen}
        kept = {}
        kept[ENDINGS], inflected = self._endings(form_usage[:, ONCE])
        traits["uninflected"] = 1 - inflected / seen
        for name, classes, edge in (LEFT, LEFT_CLASS, "opening"), (RIGHT, RIGHT_CLASS, "closing"):
            counts = self.counted(name)
            totals, kept[name] = self._typical(name, counts)
            kept[classes], traits[edge], traits[f"open-{name}"] = self._classes(counts, totals)
        kept[FRAMES] = self._typical(FRAMES, self.counted(FRAMES))[1]
        pairs = self.counted(PAIRS)
        listed, kept[COMPANIONS] = self._typical(COMPANIONS, pairs, _partners_in(_LISTING, len(seen)))
        kept[CONTRASTS] = self._typical(CONTRASTS, pairs, _partners_in(_CONTRASTING, len(seen)))[1]
        traits["listed"] = listed / seen
        kept[PAIRS] = self._alike(pairs, model)
        table = np.transpose([traits[name] for name in TRAITS]).clip(0, 1)
        return replace(
            model, evidence=kept, arrays={**model.arrays, "traits": np.rint(255 * table).astype(np.uint8)}
        )

    def _each(self, counts: Rows, work: Callable[[csr_array, slice], csr_array]) -> Iterator[csr_array]:
        """`work` on one batch of rows after another."""

        def run(batch: slice) -> csr_array:
            return work(take_batch(counts, batch).to_scipy(), batch)

        return in_threads(run, batches(counts.lengths, _BATCH_CELLS), self.workers.room.threads)

    def _stacked(self, blocks: Iterable[csr_array], n_columns: int, dtype: type = np.uint8) -> Rows:
        folder = self.workers.room.folder
        indices = GrowingArray(folder, np.uint16 if n_columns <= MOST_COLUMNS else np.int32)
        data, ends = GrowingArray(folder, dtype), [np.zeros(1, np.int64)]
        for block in blocks:
            ends.append(block.indptr[1:].astype(np.int64) + indices.length)
            indices.append(block.indices)
            data.append(block.data)
        return Rows(np.concatenate(ends), map_grown(indices.finish()), map_grown(data.finish()), n_columns)

    def _typical(
        self, name: str, counts: Rows, read: Callable[[csr_array], csr_array] = lambda block: block
    ) -> tuple[np.ndarray, Rows]:
        """The columns' totals, and each word's best supported columns by PMI, hashed to two bytes."""
        n_columns = read(csr_array((0, counts.n_columns), dtype=np.int64)).shape[1]
        totals, words = np.zeros(n_columns), np.zeros(n_columns, np.int32)
        for block in self._each(counts, lambda block, _: read(block)):
            _add_columns(block.indices, block.data, totals, words)
        shares = np.power(totals, 0.75)
        shares /= shares.sum() or 1
        shares[words < 2] = np.inf  # what only one word has makes it like no other
        support = Support(shares, unit=1, shift=1, cells=_KEPT_CELLS[name])

        def best(block: csr_array, _: slice) -> csr_array:
            block = read(block)
            ends, values = block.indptr[1:].astype(np.int64), block.data.astype(complex)
            chosen, weights = support.best(RowBlock(ends, block.indices.astype(np.int32), values))
            cells = weights, chosen.columns % MOST_COLUMNS, np.append(0, chosen.ends)
            return _as_bytes(csr_array(cells, (block.shape[0], MOST_COLUMNS)))

        return totals, self._stacked(self._each(counts, best), MOST_COLUMNS)

    def _classes(self, counts: Rows, totals: np.ndarray) -> tuple[Rows, np.ndarray, np.ndarray]:
        """The roots of each word's shares of punctuation, of the commonest words, and of all others.

        Their cosine is Bhattacharyya's coefficient. The first and the last share are also given apart.
        """
        seen = np.flatnonzero(totals)
        seen = seen[seen != EDGE]
        common = np.append(EDGE, seen[np.argsort(-totals[seen], kind="stable")[:_CLASS_WORDS]])
        other = len(common)
        places = np.full(counts.n_columns, other, np.int32)
        places[common] = np.arange(other)
        shares = np.zeros((2, len(counts)))

        def roots(block: csr_array, batch: slice) -> csr_array:
            block = csr_array((block.data, places[block.indices], block.indptr), (block.shape[0], other + 1))
            block.sum_duplicates()
            shares[:, batch] = block[:, [0, other]].toarray().T / block.sum(axis=1).clip(min=1)
            return _as_bytes(block.sqrt())

        return self._stacked(self._each(counts, roots), MOST_COLUMNS), shares[0], shares[1]

    def _endings(self, seen: np.ndarray) -> tuple[Rows, np.ndarray]:
        """How each word's forms end, and how many of its occurrences are inflected."""
        rows, n_words = self.targets.of_words[:-1], len(self.targets)
        own = np.flatnonzero((rows < n_words) & (seen > 0))
        letters = 1 + buckets(pc.utf8_slice_codeunits(self.forms.words, -1), _LETTERS)
        headwords = self.forms.table.find(from_list(self.targets.names))
        letters[headwords[headwords >= 0]] = 0
        counts = csr_array((seen[own].astype(float), (rows[own], letters[own])), (n_words, _LETTERS + 1))
        return self._stacked([_as_bytes(counts.power(0.25))], MOST_COLUMNS), counts[:, 1:].sum(axis=1)

    def _alike(self, pairs: Rows, model: Model) -> Rows:
        codes = model.arrays["reduced"]
        squares = np.einsum("ij,ij->i", codes, codes, dtype=np.int32)
        cosines = ByteDots(codes, 1 / np.sqrt(squares.clip(min=1)))

        glosses = [place for place, name in enumerate(PATTERNS) if "bracket" in name]

        def keep(block: csr_array, batch: slice) -> csr_array:
            words = np.arange(batch.start, batch.stop, dtype=np.int32).repeat(np.diff(block.indptr))
            partners, patterns = np.divmod(block.indices.astype(np.int32), len(PATTERNS))
            least = np.where(np.isin(patterns, glosses), _LEAST_GLOSS_COSINE, _LEAST_COSINE)
            block.data *= (cosines.pairs(words, partners) >= least) & (words != partners)
            block.eliminate_zeros()
            return block

        return self._stacked(self._each(pairs, keep), pairs.n_columns, np.int64)


@bare_kernel
def _add_columns(columns: np.ndarray, counts: np.ndarray, totals: np.ndarray, cells: np.ndarray) -> None:
    for i in range(len(columns)):
        totals[columns[i]] += counts[i]
        cells[columns[i]] += 1


def _partners_in(patterns: Iterable[str], n_words: int) -> Callable[[csr_array], csr_array]:
    """From PAIRS to how often each word is in any of these patterns with each other."""
    wanted = np.isin(list(PATTERNS), list(patterns))

    def read(block: csr_array) -> csr_array:
        partners = block.indices // len(PATTERNS)
        own = np.flatnonzero(wanted.take(block.indices - partners * len(PATTERNS)))
        cells = block.data.take(own), partners.take(own), own.searchsorted(block.indptr)
        summed = csr_array(cells, (block.shape[0], n_words))
        summed.sum_duplicates()
        return summed

    return read


def _as_bytes(rows: csr_array) -> csr_array:
    rows.sum_duplicates()
    rows = unit_rows(rows)
    rows.data = np.rint(255 * rows.data).clip(min=1)
    return rows
