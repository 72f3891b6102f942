"""The other ways in which a corpus writes a word or a phrase: abbreviated, spelled out, joined or split."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from wordkin.model.model import HOMOGRAPH, LONG_FORM, SPLIT, Model, Phrase

ABBREVIATION, JOINED = "abbreviation", "joined"

_GAP = re.compile("[ -]+")


class Variant(NamedTuple):
    text: str
    kind: str  # what it is of the word asked about: ABBREVIATION, LONG_FORM, HOMOGRAPH, JOINED or SPLIT
    frequency: int  # how often the abbreviation is defined, or else how often the text is written so
    row: int | None  # None for a phrase that has none


def phrase_key(text: str, lemmas: Mapping[str, str]) -> str:
    """What a phrase's forms and spellings share: `low-density lipoproteins`, `low density lipoprotein`."""
    return "".join(lemmas.get(word, word) for word in _GAP.split(text))


class Variants:
    """A model's variants, to be asked many times."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def of(self, typed: str) -> list[Variant]:
        """The commonest first. `typed` need not have a row, and may be inflected."""
        model, found = self._model, dict[str, Variant]()
        row = model.find(typed)
        text = self.written(typed) if row is None else model.words[row]
        for variant in self._all(text, row) if text else ():
            if variant.text != text:
                found.setdefault(variant.text, variant)
        return sorted(found.values(), key=lambda variant: (-variant.frequency, variant.text))

    def written(self, typed: str) -> str | None:
        """A phrase with no row as the corpus most often writes it, if it is a variant of some word."""
        for spelling in reversed(self._model.spellings(typed)):
            if phrases := self._by_key.get(self._key(spelling)):
                return max(phrases, key=lambda phrase: phrase.frequency).text
        return None

    def _all(self, text: str, row: int | None) -> Iterator[Variant]:
        model, key = self._model, self._key(text)
        for phrase in self._by_word.get(text, ()):
            if phrase.kind != HOMOGRAPH:
                yield Variant(phrase.text, phrase.kind, phrase.frequency, self._row(phrase.text))
        for phrase in self._by_key.get(key, ()):
            own = model.index[phrase.word]
            if phrase.kind == SPLIT:
                yield self._spelling(own, text)
            else:
                kind = ABBREVIATION if phrase.kind == LONG_FORM else HOMOGRAPH
                yield Variant(phrase.word, kind, phrase.frequency, own)
        solid = _GAP.sub("", text)
        for other in (*self._compounds.get(solid, ()), model.index.get(solid)):
            if other is not None and other != row and solid.isalpha():
                yield self._spelling(other, text)

    def _spelling(self, row: int, text: str) -> Variant:
        """A hyphen splits less than a space does."""
        word = self._model.words[row]
        further = (word.count(" "), word.count("-")) > (text.count(" "), text.count("-"))
        return Variant(word, SPLIT if further else JOINED, int(self._model.frequencies[row]), row)

    def _row(self, text: str) -> int | None:
        return self._model.index.get(self._model.folded.get(text, text))

    def _key(self, text: str) -> str:
        return phrase_key(text, self._model.folded)

    @cached_property
    def _by_word(self) -> Mapping[str, list[Phrase]]:
        phrases = defaultdict(list)
        for phrase in self._model.phrases:
            phrases[phrase.word].append(phrase)
        return phrases

    @cached_property
    def _by_key(self) -> Mapping[str, list[Phrase]]:
        phrases = defaultdict(list)
        for phrase in self._model.phrases:
            phrases[self._key(phrase.text)].append(phrase)
        return phrases

    @cached_property
    def _compounds(self) -> Mapping[str, list[int]]:
        """The rows of the words that have a space or a hyphen, under their spelling without."""
        rows = defaultdict(list)
        for row, word in enumerate(self._model.words):
            if " " in word or "-" in word:
                rows[_GAP.sub("", word)].append(row)
        return rows
