"""`Relations`: a model with its options fixed, which gives synonyms and entries and says why."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordkin.errors import WordkinError, check_integer, word_list
from wordkin.model.model import HOMOGRAPH
from wordkin.model.variants import Variant
from wordkin.relations.advice import Advisers, Reviewed, Sources
from wordkin.relations.reasons import decision_reason, reasons_for, variant_reason
from wordkin.relations.shortlists import JUDGED_AT_ONCE, Shortlists, best_of_lines, padded
from wordkin.relations.verdicts import NONE, Verdicts
from wordkin.results import ENTRY_COLUMNS, RELATIONS, Reasons, Table, Thesaurus
from wordkin.runtime.progress import note, stage
from wordkin.runtime.threads import in_threads, one_blas_thread
from wordkin.settings import MAX_K, EntryOptions

if TYPE_CHECKING:
    from wordkin.scorers.query import Query

_SEARCHED = 20_000  # head words at once
_VARIANT = RELATIONS.index("variant")


class Head(NamedTuple):
    """A phrase that has no row of its own borrows that of its abbreviation or its joined spelling."""

    text: str
    row: int


class Relations:
    """What `Space.relations` returns. The filters choose what is listed, and change no confidence."""

    def __init__(self, sources: Sources, query: "Query", options: EntryOptions) -> None:
        self.material, self.model = sources.material, sources.material.model
        self.query, self.options = query, options
        self.advisers = Advisers(sources, options, query.review, query.threads)

    @property
    def files(self) -> list[Path]:
        """Everything that it reads, which no output may replace."""
        return [*self.query.files, *self.advisers.files]

    def synonyms(self, words: Iterable[str] | None = None, k: int = 10) -> Thesaurus:
        """Each word's `k` likeliest synonyms. The scores are confidences."""
        check_integer("k", k, 1, MAX_K)
        heads, reviewed = self._heads(words), self.advisers.reviewed()
        found: list[list[tuple[int, float]]] = []
        for batch, verdicts in self._verdicts(heads, reviewed):
            others = verdicts.judged.pairs.lists.others
            confidences = np.where(self._allowed[others], verdicts.synonymy, 0)
            order = np.argsort(-confidences, axis=1, kind="stable")[:, :k]
            best = (np.take_along_axis(values, order, 1).tolist() for values in (others, confidences))
            for head, rows, own in zip(batch, *best, strict=True):
                listed = [*self._stand_in(head, reviewed), *zip(rows, own, strict=True)]
                found.append([pair for pair in listed if pair[1] > 0 and pair[1] >= self._least][:k])
        rows = padded([[row for row, _ in listed] for listed in found])
        scores = np.full(rows.shape, np.nan)
        scores[rows >= 0] = [confidence for listed in found for _, confidence in listed]
        texts = [head.text for head in heads]
        return Thesaurus(texts, self.model.words, rows, scores, "similarity", self._resolve)

    def entries(self, words: Iterable[str] | None = None, k: int = 10) -> Table:
        """Up to `k` neighbours of each relation: `word`, `neighbor`, `relation`, `rank`, `confidence`."""
        columns: dict[str, list[object]] = {name: [] for name in ENTRY_COLUMNS}
        for part in self.entries_in_parts(words, k):
            for name, values in part.columns.items():
                columns[name] += values
        return Table(columns)

    def entries_in_parts(self, words: Iterable[str] | None = None, k: int = 10) -> Iterator[Table]:
        """`entries`, for one batch of words after another."""
        check_integer("k", k, 1, MAX_K)
        heads, reviewed = self._heads(words), self.advisers.reviewed()
        return (self._entries(*both, k, reviewed) for both in self._verdicts(heads, reviewed))

    def explained_entry(self, word: str, k: int = 10) -> Table:
        """`entries([word], k)`, with the `reason` and `count` that `why` gives first for each neighbour."""
        check_integer("k", k, 1, MAX_K)
        head, reviewed = self._head(word), self.advisers.reviewed()
        [(heads, verdicts)] = self._verdicts([head], reviewed)
        entry = self._entries(heads, verdicts, k, reviewed)
        tables = (self._why(head, neighbor, reviewed, verdicts).table for neighbor in entry["neighbor"])
        chief = (next(iter(table), {}) for table in tables)
        return Table(entry.columns | Table.from_rows(chief, ("reason", "count")).columns)

    def why(self, word1: str, word2: str) -> Reasons:
        """What the second word is to the first, and the reasons."""
        return self._why(self._head(word1), word2, self.advisers.reviewed())

    def _why(self, head: Head, word: str, reviewed: Reviewed, verdicts: Verdicts | None = None) -> Reasons:
        """By a decision, or else as a variant, or else by the ranker. `verdicts` must have the word."""
        text = self._resolve(word) or self.query.require(word)
        # A variant may be written as an inflected form: `megawatts` for `mw`.
        variants = sorted(self.material.variants.of(head.text), key=lambda one: one.text != word)
        variant = next((one for one in variants if one.text == word or self._resolve(one.text) == text), None)
        accepted = self._accepts(head, variant, reviewed) if variant else reviewed.accepts(head.text, text)
        text = variant.text if variant else text
        if accepted is False:
            return Reasons(head.text, text, None, 0.0, decision_reason(False))
        if variant:
            reasons = decision_reason(True) if accepted else variant_reason(head.text, variant)
            return Reasons(head.text, text, "variant", self._confidence(head, variant, reviewed), reasons)
        row = self._head(word).row
        if row == head.row:
            raise WordkinError(f"{word!r} and {head.text!r} count as one word. Give two different words.")
        if verdicts is None:
            lists = self.material.nearest(np.array([head.row], np.int32), self.query.threads)
            verdicts = self._judge([head], lists, padded([[row]]), reviewed)
        place = verdicts.judged.pairs.lists.others[0].tolist().index(row)
        relation = None if verdicts.relations[0, place] == NONE else RELATIONS[verdicts.relations[0, place]]
        if row in reviewed.on(self.model.words[head.row], head.text):
            reasons = decision_reason(relation is not None)
        else:
            reasons = reasons_for(verdicts, place, relation or "related", reviewed.lesson)
        return Reasons(head.text, text, relation, float(verdicts.confidences[0, place]), reasons)

    # Head words

    def _heads(self, words: Iterable[str] | None) -> list[Head]:
        if words is None:
            return [Head(word, self.model.index[word]) for word in self.query.heads[: self.options.top]]
        return list(dict.fromkeys(map(self._head, word_list(words, "words"))))

    def _head(self, word: str) -> Head:
        if isinstance(word, str) and self.query.resolve(word) is None and (text := self._resolve(word)):
            variants = sorted(self.material.variants.of(text), key=lambda variant: variant.kind == HOMOGRAPH)
            if variants and variants[0].row is not None and variants[0].kind != HOMOGRAPH:
                note(f"{text!r} has no contexts of its own, so it takes those of {variants[0].text!r}.")
                return Head(text, variants[0].row)
        found = self.query.require(word)
        return Head(found, self.model.index[found])

    def _resolve(self, word: str) -> str | None:
        return self.query.resolve(word) or self.material.variants.written(word)

    def _variants(self, head: Head, reviewed: Reviewed) -> list[Variant]:
        found = self.material.variants.of(head.text)
        return [one for one in found if self._accepts(head, one, reviewed) is not False]

    def _accepts(self, head: Head, variant: Variant, reviewed: Reviewed) -> bool | None:
        """A review files a form under its lemma."""
        return reviewed.accepts(
            head.text, variant.text if variant.row is None else self.model.words[variant.row]
        )

    def _confidence(self, head: Head, variant: Variant, reviewed: Reviewed) -> float:
        """Unless it was accepted, Laplace's rule of succession on the times that the text defines or spells it."""
        if self._accepts(head, variant, reviewed):
            return 1.0
        return (variant.frequency + 1) / (variant.frequency + 2)

    def _stand_in(self, head: Head, reviewed: Reviewed) -> list[tuple[int, float]]:
        """The word whose row a phrase has borrowed is its first synonym."""
        if head.text in self.model.index or not self._allowed[head.row]:
            return []
        variants = self._variants(head, reviewed)
        return [(head.row, self._confidence(head, one, reviewed)) for one in variants if one.row == head.row]

    # Judging

    @property
    def _least(self) -> float:
        return self.options.min_confidence or 0

    @cached_property
    def _allowed(self) -> np.ndarray:
        """Which rows pass the filters. One more, which does not, stands for a gap on a shortlist."""
        allowed = np.zeros(len(self.model.words) + 1, bool)
        allowed[self.query.of_pos] = True
        if (candidates := self.query.candidates) is not None:
            allowed &= np.isin(np.arange(len(allowed)), [self.model.index[word] for word in candidates])
        return allowed

    def _verdicts(
        self, heads: Sequence[Head], reviewed: Reviewed
    ) -> Iterator[tuple[Sequence[Head], Verdicts]]:
        for start in range(0, len(heads), _SEARCHED):
            yield from self._searched(heads[start : start + _SEARCHED], reviewed)

    def _searched(
        self, heads: Sequence[Head], reviewed: Reviewed
    ) -> Iterator[tuple[Sequence[Head], Verdicts]]:
        rows = np.array([head.row for head in heads], np.int32)
        lists, more = self.material.nearest(rows, self.query.threads), np.empty((len(rows), 0), np.int32)
        if self.options.among is not None:  # which may hold none of the nearest
            more = self.material.nearest(rows, self.query.threads, np.flatnonzero(self._allowed)).others
        parts = [slice(start, start + JUDGED_AT_ONCE) for start in range(0, len(rows), JUDGED_AT_ONCE)]
        judged = in_threads(
            lambda part: self._judge(heads[part], lists[part], more[part], reviewed),
            parts,
            self.query.threads,
        )
        # Limiting BLAS takes longer than judging a word, and is needed only where batches run side by side.
        limit = one_blas_thread() if len(parts) > 1 else nullcontext()
        with stage("Sorting neighbours", len(parts)) as advance, limit:
            for part, verdicts in zip(parts, judged, strict=True):
                yield heads[part], verdicts
                advance(1)

    def _judge(
        self, heads: Sequence[Head], lists: Shortlists, more: np.ndarray, reviewed: Reviewed
    ) -> Verdicts:
        decisions = [reviewed.on(self.model.words[head.row], head.text) for head in heads]
        return self.advisers.verdicts(lists, more, reviewed.lesson, decisions)

    def _entries(self, heads: Sequence[Head], verdicts: Verdicts, k: int, reviewed: Reviewed) -> Table:
        others = verdicts.judged.pairs.lists.others
        listed = (verdicts.relations != NONE) & self._allowed[others]
        variants = [(line, one) for line, head in enumerate(heads) for one in self._variants(head, reviewed)]
        variants = [(line, one) for line, one in variants if self._passes(one)]
        for line, variant in variants:
            listed[line] &= others[line] != variant.row
        sure = [self._confidence(heads[line], variant, reviewed) for line, variant in variants]
        lines = np.append(np.nonzero(listed)[0], [line for line, _ in variants]).astype(int)
        relations = np.append(verdicts.relations[listed], [_VARIANT] * len(variants)).astype(int)
        confidences, merits = (
            np.append(values[listed], sure) for values in (verdicts.confidences, verdicts.merits)
        )
        texts = [
            *map(self.model.words.__getitem__, others[listed].tolist()),
            *(one.text for _, one in variants),
        ]

        kept = np.flatnonzero(confidences >= self._least)
        best, ranks = best_of_lines((lines * len(RELATIONS) + relations)[kept], merits[kept], k)
        order = kept[best]
        return Table(
            {
                "word": [heads[line].text for line in lines[order].tolist()],
                "neighbor": [texts[place] for place in order.tolist()],
                "relation": [RELATIONS[relation] for relation in relations[order].tolist()],
                "rank": ranks + 1,
                "confidence": confidences[order],
            }
        )

    def _passes(self, variant: Variant) -> bool:
        if variant.row is not None:
            return bool(self._allowed[variant.row])
        return self.options.among is None and variant.text not in self.query.excluded
