"""Search rules, and what a set of them does to the words of a query.

This is what Lucene's synonym filter does with the exported file, so a protocol that follows it measures what an
engine will do:

1. A query and a rule are cut into `query_words`, and compared before stop words and stemming.
2. A rule fires on its own words, and on the inflections of the last of them: `fridge` on `fridges`.
3. From left to right the longest key wins. Where `bath tub` fires, the rules for `bath` and for `tub` do not.
4. The query keeps its own words, at full weight. What a rule adds fires no further rule.
5. A document scores the sum: the query's own words, and each neighbour at its weight if it has all its words.
6. Rules with no weight under 1 make an ordinary synonyms file. There a key of several words also needs them all.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from wordkin.corpus.forms import read_lemmas
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.model.model import Model

Words = tuple[str, ...]

# Lucene keeps Thai, Lao, Khmer and Burmese in runs, for a later step to cut.
_BREAK = regex.compile(
    r"\b(?!(?<=\p{Line_Break=Complex_Context})\p{Line_Break=Complex_Context})",
    regex.V1 | regex.WORD,
)
# Lucene's tokenizer keeps what Unicode's rules for word breaks call a word, by tables that lag years behind.
_KEPT = regex.compile(
    r"[[\p{L}\p{Nd}]&&[\x00-\uffff]&&[\p{WB=ALetter}\p{WB=Hebrew_Letter}\p{WB=Numeric}\p{WB=Katakana}"
    r"\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]]",
    regex.V1,
)
_LONGEST_WORD = 200  # a tokenizer cuts at 255 characters, and a weight takes some
_LOWER = str.maketrans({"İ": "i", "Σ": "σ"})  # Lucene lowers each letter by itself


@dataclass(frozen=True)
class Rule:
    """A query's `word` also finds `neighbor`, which counts `weight` times as much. Both may have spaces."""

    word: str
    neighbor: str
    relation: str | None = None
    weight: float = 1.0
    confidence: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.weight <= 1:
            raise WordkinError(f"A rule's weight is above 0 and at most 1, not {self.weight!r}.")


class Clause(NamedTuple):
    """Some of a query's words, and what else they find: the words of each neighbour, with their rule."""

    words: Words
    added: dict[Words, Rule]
    own: list[Words]  # `words`, as `Rulebook.own` groups them


def query_words(text: str) -> Words:
    """The words of Lucene's standard tokenizer, in lower case: `covid-19` is two, and `3.5` is one."""
    if text.isascii() and text.isalnum():
        return (text.lower(),)
    return tuple(word for word in _BREAK.split(text.translate(_LOWER).lower()) if _KEPT.search(word))


class Rulebook:
    """Rules by the keys that fire them. The `model` and the `language` tell which inflections a word has.

    `stems` gives the terms that an engine makes of words. With it, weighted rules add no term twice.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        model: "Model | None" = None,
        language: str | None = None,
        stems: Callable[[Words], Iterable[str]] | None = None,
    ) -> None:
        self.keys: dict[Words, dict[Words, Rule]] = {}
        self.wordless: list[Rule] = []  # a tokenizer leaves nothing whole of one side
        words_of = cache(query_words)
        for rule in rules:
            key, added = words_of(rule.word), words_of(rule.neighbor)
            if not key or not added or max(map(len, key + added)) > _LONGEST_WORD:
                self.wordless.append(rule)
            elif key != added:
                own = self.keys.setdefault(key, {})
                if added not in own or own[added].weight < rule.weight:
                    own[added] = rule
        self.weighted = any(rule.weight < 1 for own in self.keys.values() for rule in own.values())
        self._inflect(inflections({key[-1] for key in self.keys}, model, language))
        if self.weighted and stems is not None:  # an ordinary file may be for a field with no stemmer
            self._drop_repeats(cache(lambda words: tuple(filter(None, stems(words)))))
        self._longest = max(map(len, self.keys), default=1)

    def _inflect(self, forms: dict[str, list[str]]) -> None:
        """A form's own rule for a neighbour goes before its lemma's."""
        for key, own in list(self.keys.items()):
            for form in forms.get(key[-1], ()):
                inflected = (*key[:-1], form)
                if taken := {added: rule for added, rule in own.items() if added != inflected}:
                    self.keys[inflected] = taken | self.keys.get(inflected, {})

    def _drop_repeats(self, terms: Callable[[Words], Words]) -> None:
        """`tv, tvs, television, televisions` would count each term twice. The weightiest rule for it stays."""
        for key, own in self.keys.items():
            first = {terms(key): key}
            for added in sorted(own, key=lambda added: -own[added].weight):
                first.setdefault(terms(added), added)
            self.keys[key] = {added: rule for added, rule in own.items() if first[terms(added)] == added}

    def own(self, key: Words) -> list[Words]:
        """A key's own part in the score. A document needs all the words of an item for it to count."""
        return [(word,) for word in key] if self.weighted else [key]

    def expand(self, query: str | Sequence[str]) -> list[Clause]:
        """A query's text or `query_words`, cut into clauses. A word that fires no rule is a clause by itself."""
        words = query_words(query) if isinstance(query, str) else tuple(query)
        clauses, start = [], 0
        while start < len(words):
            keys = (words[start : start + length] for length in range(self._longest, 0, -1))
            key = next((key for key in keys if key in self.keys), words[start : start + 1])
            clauses.append(Clause(key, self.keys.get(key, {}), self.own(key)))
            start += len(key)
        return clauses


def inflections(
    words: Iterable[str], model: "Model | None", language: str | None = None
) -> dict[str, list[str]]:
    """The other forms of each word, from the corpus and from the dictionary of its language.

    A form that the model found to be a word of its own (`saw`, `glasses`) is left out.
    """
    if language is None and model is not None:
        language = model.settings.reading.language
    wanted = set(words)
    lemmas = {form: lemma for form, lemma in _dictionary(language).items() if lemma in wanted}
    if model is not None and model.settings.folds_forms:
        lemmas = {form: lemma for form, lemma in lemmas.items() if form not in model.index} | model.folded
    forms: dict[str, list[str]] = {}
    for form, lemma in sorted(pair for pair in lemmas.items() if pair[1] in wanted):
        if form != lemma and query_words(form) == (form,):
            forms.setdefault(lemma, []).append(form)
    return forms


@cache
def _dictionary(language: str | None) -> dict[str, str]:
    return {form.lower(): lemma.lower() for form, lemma in read_lemmas(language).items()}
