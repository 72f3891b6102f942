"""Choosing the phrases that a tuned model keeps as variants of its words: long forms, and split spellings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from wordkin.association import expected_count
from wordkin.corpus.abbreviations import Definition
from wordkin.corpus.function_words import common_function_words
from wordkin.corpus.strings import from_list, take, to_flags
from wordkin.counting.vocabulary import Tally
from wordkin.model.model import HOMOGRAPH, LONG_FORM, SPLIT, Model, Phrase
from wordkin.model.variants import phrase_key
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows

_SURE, _UNSURE = "sure", "unsure"  # the kinds of the definitions that are kept for merging
_LEAST_UNSURE = 2
_RIVAL_SHARE = 1 / 20  # of a short form's commonest long form; a rarer one is mostly a slip
_USES_OF_A_DEFINITION = 30  # at most, for a word that does not look like an abbreviation
_LEAST_SPLIT, _ABOVE_CHANCE = 2, 10
_LEAST_SHARE, _LEAST_SHARE_IF_SHORT = 0.02, 0.1  # of the joined word's frequency
_MOST_WITH_PARTICLE = 3  # times the joined word's frequency
_ABOVE_CHANCE_WITH_PARTICLE = 40
_LONGEST_PART = 20


def as_phrases(definitions: Mapping[Definition, int]) -> list[Phrase]:
    """All of them, as a model keeps them for merging."""
    return sorted(Phrase(d.short, d.long, _SURE if d.sure else _UNSURE, n) for d, n in definitions.items())


def as_definitions(phrases: Iterable[Phrase]) -> Counter[Definition]:
    return Counter({Definition(p.word, p.text, p.kind == _SURE): p.frequency for p in phrases})


@dataclass(frozen=True, eq=False)
class Choice:
    model: Model
    forms: Tally
    seen: np.ndarray  # each form's frequency outside repeated passages
    rows: np.ndarray  # the row that each form counts in, or one past the last
    capitalised: np.ndarray  # for each row, the share of its tokens inside a sentence that have a capital
    language: str | None

    def long_forms(self, definitions: Mapping[Definition, int]) -> list[Phrase]:
        places = self.forms.table.find(from_list([definition.short for definition in definitions]))
        rows = np.append(self.rows, len(self.model.words))[places].tolist()
        found = [(row, d) for row, d in zip(rows, definitions, strict=True) if self._may_define(row, d)]
        sure = {(row, self._key(definition.long)) for row, definition in found if definition.sure}
        phrases, most = [], dict[int, int]()
        for row, text, n in self._pooled((row, d.long, definitions[d]) for row, d in found):
            ordinary = self._is_ordinary(row, most.setdefault(row, n))
            proven = (row, self._key(text)) in sure or (n >= _LEAST_UNSURE and not ordinary)
            if proven and n >= _RIVAL_SHARE * most[row]:
                phrases.append(Phrase(self.model.words[row], text, HOMOGRAPH if ordinary else LONG_FORM, n))
        return phrases

    def _may_define(self, row: int, definition: Definition) -> bool:
        """`PCBs` defines `pcb`, but `IS` does not define `be`. A long form has no stray function word at its start."""
        if row == len(self.model.words):
            return False
        word, words = self.model.words[row], definition.long.split()
        whole = words[0] not in self._function_words or len(words) == len(word)
        return whole and definition.short in (word, f"{word}s", f"{word}'s")

    def _is_ordinary(self, row: int, defined: int) -> bool:
        """Whether the word is mostly not the abbreviation: `or` is seldom `OR`, and seldom follows `odds ratio`."""
        named = max(self.capitalised[row], self.model.arrays["names"][row]) >= 0.5
        return bool(not named and self.model.frequencies[row] > _USES_OF_A_DEFINITION * defined)

    def splits(self, count: Callable[[Rows], np.ndarray], threads: int) -> list[Phrase]:
        """`count` gives how often each cell's two forms stand side by side."""
        wholes, firsts, seconds = self._cuts(threads)
        n = len(self.forms)
        cells, places = np.unique(firsts * np.int64(n) + seconds, return_inverse=True)
        indptr = cells.searchsorted(np.arange(n + 1) * n)
        counts = count(Rows(indptr, (cells % n).astype(np.int32), np.ones(len(cells), np.int8), n))[places]
        chance = expected_count(self.seen[firsts], self.seen[seconds], max(self.seen.sum(), 1))
        particles = np.isin(seconds, self.forms.table.find(from_list(list(self._function_words))))
        kept = np.flatnonzero(
            counts > np.where(particles, _ABOVE_CHANCE_WITH_PARTICLE, _ABOVE_CHANCE) * chance
        )
        spelled = zip(
            *(take(self.forms.words, own[kept]).to_pylist() for own in (firsts, seconds)), strict=True
        )
        found = (
            (row, f"{first} {second}", n)
            for row, (first, second), n in zip(
                self.rows[wholes[kept]].tolist(), spelled, counts[kept].tolist(), strict=True
            )
            if self._are_parts(row, first, second, n)
        )
        return [
            Phrase(self.model.words[row], text, SPLIT, n)
            for row, text, n in self._pooled(found)
            if n >= self._least_split(row, text)
        ]

    def _least_split(self, row: int, text: str) -> float:
        """A common word falls into two others by chance: `product ion`, and above all with a short one, `eva de`."""
        if "-" in self.model.words[row]:
            return _LEAST_SPLIT
        share = _LEAST_SHARE if min(map(len, text.split())) > 2 else _LEAST_SHARE_IF_SHORT
        return max(_LEAST_SPLIT, share * self.model.frequencies[row])

    def _are_parts(self, row: int, first: str, second: str, n: int) -> bool:
        """Whether these two forms, seen together `n` times, are a spelling of the word."""
        word = self.model.words[row]
        rest = word.removeprefix(first).removeprefix("-")
        if not word.startswith(first) or self._key(rest) != self._key(second):  # `grand est` is not `grand`
            return False
        if (
            "-" not in word and min(len(first), len(second)) == 1
        ):  # `x ray` is `x-ray`, but `plan t` no `plant`
            return False
        # `pick up` is `pickup`, but `type of` is far too common to be `typeof`.
        if second in self._function_words and n > _MOST_WITH_PARTICLE * self.model.frequencies[row]:
            return False
        return first not in self._function_words  # `a part` is not `apart`

    def _cuts(self, threads: int) -> np.ndarray:
        """Each counted form that is two others, with or without a hyphen between: the places of the three."""
        own = np.flatnonzero(self.rows < len(self.model.words))
        own = own[to_flags(pc.utf8_is_alpha(pc.replace_substring(take(self.forms.words, own), "-", "")))]
        words, table = take(self.forms.words, own), self.forms.table

        def cut_at(cut: int) -> np.ndarray:
            firsts = table.find(pc.utf8_slice_codeunits(words, 0, cut))
            known = np.flatnonzero(firsts >= 0)
            seconds = table.find(pc.utf8_ltrim(pc.utf8_slice_codeunits(take(words, known), cut), "-"))
            return np.array([own[known], firsts[known], seconds])[:, seconds >= 0]

        return np.hstack(list(in_threads(cut_at, range(1, _LONGEST_PART + 1), threads)))

    @cached_property
    def _function_words(self) -> set[str]:
        words, shares = self.forms.words, self.seen / self.seen.sum()
        return common_function_words(lambda rows: take(words, rows).to_pylist(), shares, self.language)

    def _key(self, text: str) -> str:
        return phrase_key(text, self.model.folded)

    def _pooled(self, found: Iterable[tuple[int, str, int]]) -> list[tuple[int, str, int]]:
        """For each row, the spellings and forms of one phrase as the commonest of them. The commonest come first."""
        spellings: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        for row, text, n in found:
            spellings[row, self._key(text)][text] += n
        pooled = (
            (row, min((-n, text) for text, n in own.items())[1], own.total())
            for (row, _), own in spellings.items()
        )
        return sorted(pooled, key=lambda phrase: (phrase[0], -phrase[2], phrase[1]))
