"""The company that a word keeps: how often each collocate has each relation to it, by its part of speech.

The corpus knows each token's tag and side, and a model's counts may not. Where they say all that the corpus
would, or the corpus is not at hand, they are used instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wordkin.concordance.headings import HEADINGS, divided
from wordkin.concordance.search import Search
from wordkin.corpus.forms import owner
from wordkin.corpus.function_words import common_function_words
from wordkin.model.cells import totals
from wordkin.model.model import Model
from wordkin.tags import TAGS

_VERY_COMMON = 1 / 250  # of all tokens
_FEWEST_WORDS = 1000  # in a smaller vocabulary, every word is frequent


class Company(NamedTuple):
    """An entry for each tag of the word, relation and collocate."""

    tags: np.ndarray  # into TAGS, with 0 for none
    relations: np.ndarray  # into the source's
    collocates: np.ndarray  # numbers that the source can name
    counts: np.ndarray
    sizes: np.ndarray  # for each of TAGS, how often the word has it


@dataclass(frozen=True, eq=False)
class FromCorpus:
    search: Search

    @cached_property
    def relations(self) -> Sequence[str]:
        return self.search.occurrences.beside(np.empty(0, np.int64))[1]

    def company(self, word: str) -> Company:
        index, occurrences = self.search.index, self.search.occurrences
        places, _ = occurrences.of(word)
        sizes = np.bincount(index["tags"][places], minlength=len(TAGS))
        places = places[index.counted(places)]
        (owners, others, labels), relations = occurrences.beside(places)
        shape = len(TAGS), max(len(relations), 1), index.n_types
        cells = np.ravel_multi_index((index["tags"][places][owners], labels, index["ids"][others]), shape)
        cells, counts = np.unique(cells, return_counts=True)
        tags, labels, ids = np.unravel_index(cells, shape)
        return Company(tags, labels, ids, counts, sizes)

    def frequencies(self, collocates: np.ndarray) -> np.ndarray:
        return self.search.index["frequencies"][collocates]

    def words(self, collocates: np.ndarray) -> list[str]:
        return self.search.index.words(collocates)


@dataclass(frozen=True, eq=False)
class FromCounts:
    model: Model

    @property
    def relations(self) -> Sequence[str]:
        return totals(self.model.primary).relations[0]

    def company(self, word: str) -> Company:
        model, row = self.model, self.model.index[word]
        columns, counts = model.primary.counts.row(row)
        relations = totals(model.primary).relations[1][columns]
        tags = np.array(self._tags(word, columns, relations), np.int64)
        shares = np.bincount(tags, counts, len(TAGS)) / (counts.sum() or 1)
        return Company(tags, relations, columns, counts, shares * model.frequencies[row])

    def _tags(self, word: str, columns: np.ndarray, relations: np.ndarray) -> Sequence[int] | np.ndarray:
        """The relation shows the part of speech: what has an object is a verb, and so is what is listed with one."""
        model = self.model
        if (
            model.tags is None
            or model.settings.primary.context != "syntax"
            or model.primary.relations is None
        ):
            return np.zeros(len(columns))
        usual, tags = model.tags[model.index[word]], []
        for relation, collocate in zip(relations.tolist(), self.words(columns), strict=True):
            heading = HEADINGS.get(divided(self.relations[relation])[0])
            if heading is None or usual in heading.tags or model.settings.wording.split_pos:
                tags.append(usual)
            elif heading.tags:
                tags.append(heading.tags[0])
            else:
                tags.append(model.tags[model.index.get(collocate, model.index[word])])
        return list(map(TAGS.index, tags))

    def frequencies(self, collocates: np.ndarray) -> np.ndarray:
        known = facts_of(self.model).context_frequencies
        new = collocates[known[collocates] == 0]
        rows = np.array([self.model.index.get(word, -1) for word in self.words(new)], np.int64)
        known[new] = np.where(rows < 0, totals(self.model.primary).columns[new], self.model.frequencies[rows])
        return known[collocates]

    def words(self, collocates: np.ndarray) -> list[str]:
        contexts, relations = self.model.primary.contexts, self.model.primary.relations
        return [
            contexts[c].removeprefix(f"{relations[c]}:" if relations else "") for c in collocates.tolist()
        ]


Source = FromCorpus | FromCounts


class Facts:
    """What every sketch of one model needs."""

    def __init__(self, model: Model) -> None:
        self.tokens = float(model.summary.get("tokens") or model.frequencies.sum())
        self.context_frequencies = np.zeros(len(model.primary.contexts))  # filled as they are asked for
        self.stopped = frozenset(model.settings.vocabulary.stop_words)
        self.common = _common_words(model, self.tokens)


_FACTS: WeakKeyDictionary[Model, Facts] = WeakKeyDictionary()


def facts_of(model: Model) -> Facts:
    if model not in _FACTS:
        _FACTS[model] = Facts(model)
    return _FACTS[model]


def _common_words(model: Model, tokens: float) -> frozenset[str]:
    """The function words, less those such as `take` that have forms of their own and are not as common as `be`."""
    language, shares = model.settings.reading.language, model.frequencies / (tokens or 1)
    if language is None and len(model.words) < _FEWEST_WORDS:
        return frozenset()
    found = common_function_words(lambda rows: (model.words[row] for row in rows), shares, language)
    inflected = {lemma for form, lemma in model.folded.items() if not owner(form)}
    return frozenset(w for w in found if w not in inflected or shares[model.index[w]] >= _VERY_COMMON)
