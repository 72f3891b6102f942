"""From words as they are typed, inflected or not, to their synsets, and the close relation of two words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from wordkin.errors import WordkinError
from wordkin.sparse import expand_ranges
from wordkin.tags import read_tags
from wordkin.wordnet.graph import POS, Graph, normal_form, unpack

if TYPE_CHECKING:
    from simplemma import Lemmatizer

POS_NAMES = ("noun", "verb", "adjective", "adverb")
POS_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_POS_NUMBERS = {tag: number for number, tag in enumerate(POS_TAGS)} | {"PROPN": 0}
_SENSE_NAME = re.compile(r"(.+)\.([nvasr])\.(\d{1,4})")
_TAGGED = re.compile(r"(.+)/(noun|propn|verb|adj|adv)")

_LONGEST_PHRASE = 12

RELATIONS = ("synonym", "hypernym", "hyponym", "co-hyponym", "none")  # in order of precedence


def pos_number(pos: str | Sequence[str] | None) -> int | None:
    """The place in `POS_TAGS` of a part of speech, however it is spelled."""
    tags = read_tags(pos or ())
    numbers = {_POS_NUMBERS.get(tag) for tag in tags}
    if None in numbers or len(numbers) > 1:
        raise WordkinError(
            f"A wordnet takes one pos, not {','.join(tags)}. Choose from: n, v, a, r, {', '.join(POS_NAMES)}."
        )
    return numbers.pop() if numbers else None


@dataclass(frozen=True)
class SenseLists:
    """The senses of a list of terms. Item `i` is `terms[term[i]]`, and has the synsets `synsets[start[i]:end[i]]`."""

    terms: Sequence[str]
    synsets: np.ndarray
    counts: np.ndarray  # how often each of `synsets` was tagged as a sense of its word
    term: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, items: slice | np.ndarray) -> "SenseLists":
        return replace(self, term=self.term[items], start=self.start[items], end=self.end[items])

    def __add__(self, other: "SenseLists") -> "SenseLists":
        return SenseLists(
            [*self.terms, *other.terms],
            np.append(self.synsets, other.synsets),
            np.append(self.counts, other.counts),
            np.append(self.term, other.term + len(self.terms)),
            np.append(self.start, other.start + len(self.synsets)),
            np.append(self.end, other.end + len(self.synsets)),
        )

    @property
    def known(self) -> np.ndarray:
        return self.end > self.start

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What a kernel needs."""
        return self.synsets, self.start, self.end

    def each(self) -> "SenseLists":
        """Every sense as an item of its own."""
        cells, items = expand_ranges(self.start, self.end)
        return replace(self, term=self.term[items], start=cells, end=cells + 1)

    def flat(self) -> tuple[np.ndarray, np.ndarray]:
        """Every synset, and the item that each belongs to."""
        cells, items = expand_ranges(self.start, self.end)
        return self.synsets[cells], items


class Lexicon:
    """A term is an entry, an inflected form, `plant/NOUN`, or the name of a sense, in any letter case."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.words = unpack(graph.packed_words)
        self.index = dict(zip(unpack(graph.packed_keys), range(len(self.words)), strict=True))
        self._inflection = Inflection(**graph.about["inflection"])

    @cached_property
    def place(self) -> dict[str, int]:
        """The number of each word as it is spelled, which only in a taxonomy is not its normal form."""
        if np.array_equal(self.graph.packed_words, self.graph.packed_keys):
            return self.index
        return {word: number for number, word in enumerate(self.words)}

    def resolve(self, term: str) -> str | None:
        """An entry as the wordnet spells it, a sense by its usual name, and any other form in normal form."""
        key = normal_form(term)
        if key in self.index:
            return self.words[self.index[key]]
        if (cell := self.named_cell(key)) is not None:
            return self.graph.names[self._synsets[cell]]
        return key if self.cells(key) else None

    def is_entry(self, pos: int | None) -> np.ndarray:
        """Whether each word has a sense of its own in this part of speech."""
        own_before = np.concatenate([[0], np.cumsum(self.graph.sense_is_own)])[self.graph.sense_start]
        own = np.diff(own_before).reshape(-1, len(POS)) > 0
        return own.any(axis=1) if pos is None else own[:, pos]

    def is_uninflected(self, term: str, pos: int | None) -> bool:
        key = normal_form(term)
        tagged = _TAGGED.fullmatch(key)
        word = self.index.get(key, self.index.get(tagged[1]) if tagged else None)
        return any(word == entry for entry, _ in self.entries(term, pos))

    def own_forms(self, term: str) -> list[str]:
        """What is never listed as a neighbour of a resolved term: itself, and for `cars` also `car`."""
        is_word = term in self.place or self.named_cell(term) is not None
        return [term] if is_word else [term, *self.base_forms(term)]

    def senses(self, terms: Sequence[str] | None, pos: int | None = None) -> SenseLists:
        """The senses of these terms, or of every word. An unknown term has none."""
        graph = self.graph
        if terms is None:
            terms, rows = self.words, np.arange(len(self.words))
        else:
            rows = np.fromiter(map(self.place.get, terms, repeat(-1)), np.int64, len(terms))
        first = len(POS) * rows + (pos or 0)
        start, end = graph.sense_start[first], graph.sense_start[first + (len(POS) if pos is None else 1)]
        missed = np.flatnonzero(rows < 0)
        if not len(missed):
            return SenseLists(terms, graph.sense, graph.sense_count, np.arange(len(rows)), start, end)
        cells: list[int] = []
        found = {}
        others = [terms[i] for i in missed.tolist()]
        for term in dict.fromkeys(others):
            before = len(cells)
            cells += self.cells(term, pos)
            found[term] = before, len(cells)
        start[missed], end[missed] = len(graph.sense) + np.array([found[term] for term in others]).T
        synsets, counts = (np.concatenate([a, a[cells]]) for a in (graph.sense, graph.sense_count))
        return SenseLists(terms, synsets, counts, np.arange(len(rows)), start, end)

    def cells(self, term: str, pos: int | None = None) -> list[int]:
        """The places in `graph.sense` of one term's senses."""
        if not isinstance(term, str):
            return []
        cell = self.named_cell(term)
        if cell is not None:
            return [cell] if pos is None or self.graph.pos[self.graph.sense[cell]] == pos else []
        cells: dict[int, int] = {}
        for word, part in self.entries(term, pos):
            for cell in self._own_cells(word, part):
                cells.setdefault(self._synsets[cell], cell)
        return list(cells.values())

    def named_cell(self, term: str) -> int | None:
        """The place of a sense given as `car.n.01`. As in NLTK, `.s.` counts satellite adjectives alone."""
        name = _SENSE_NAME.fullmatch(key := normal_form(term))
        if not name or key in self.index or name[1] not in self.index:
            return None
        cells = self._own_cells(self.index[name[1]], pos_number(name[2]) or 0)
        if name[2] == "s":
            cells = [cell for cell in cells if self.graph.satellite[self._synsets[cell]]]
        return cells[int(name[3]) - 1] if 1 <= int(name[3]) <= len(cells) else None

    def entries(self, term: str, pos: int | None = None) -> Iterator[tuple[int, int]]:
        """The words that a term stands for, each with a part of speech in which it does."""
        key = normal_form(term)
        parts = list(range(len(POS))) if pos is None else [pos]
        if key not in self.index and (marked := _TAGGED.fullmatch(key) or _SENSE_NAME.fullmatch(key)):
            if marked.re is _SENSE_NAME and self.named_cell(key) is None:
                return
            key, parts = marked[1], [part for part in parts if part == pos_number(marked[2])]
        for part in parts:
            for form in dict.fromkeys(self._forms(key, POS[part])):
                if form in self.index and self._own_cells(self.index[form], part):
                    yield self.index[form], part

    def base_forms(self, term: str, pos: int | None = None) -> list[str]:
        return list(dict.fromkeys(self.words[word] for word, _ in self.entries(term, pos)))

    def _forms(self, key: str, pos: str) -> list[str]:
        forms = [key, *self._inflection.bases(key, pos)]
        if key not in self.index and " " in key:
            forms += self._inflection.phrase_bases(key, pos)
        if key not in self.index and key and self._lemmatizer:
            forms.append(self._lemmatizer.lemmatize(key, self.graph.about["language"]).lower())
        return forms

    def _own_cells(self, word: int, pos: int) -> list[int]:
        row = len(POS) * word + pos
        return [cell for cell in range(self._starts[row], self._starts[row + 1]) if self._is_own[cell]]

    # Single items are read several times faster through a memoryview than from an array.
    @cached_property
    def _starts(self) -> memoryview:
        return self.graph.sense_start.data

    @cached_property
    def _synsets(self) -> memoryview:
        return self.graph.sense.data

    @cached_property
    def _is_own(self) -> memoryview:
        return self.graph.sense_is_own.data

    @cached_property
    def _lemmatizer(self) -> "Lemmatizer | None":
        """For a language that has no Morphy."""
        if self._inflection.endings or not self.graph.about["language"]:
            return None
        from simplemma import Lemmatizer
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return Lemmatizer() if self.graph.about["language"] in SUPPORTED_LANGUAGES else None


@dataclass(frozen=True)
class Inflection:
    """Morphy's rules. Both tables are keyed by part of speech."""

    irregular: Mapping[str, Mapping[str, Sequence[str]]]
    endings: Mapping[str, Sequence[Sequence[str]]]

    def bases(self, form: str, pos: str) -> Sequence[str]:
        """What `form` may be an inflection of, whether or not those are words."""
        if form in self.irregular[pos] or not form.endswith(self._any_ending[pos]):
            return self.irregular[pos].get(form, ())
        return [
            form.removesuffix(ending) + base for ending, base in self.endings[pos] if form.endswith(ending)
        ]

    @cached_property
    def _any_ending(self) -> dict[str, tuple[str, ...]]:
        return {pos: tuple(ending for ending, _ in self.endings.get(pos, ())) for pos in self.irregular}

    def phrase_bases(self, phrase: str, pos: str) -> list[str]:
        """The same with any one word inflected, as in `looked up`."""
        words = phrase.split(" ", _LONGEST_PHRASE)
        return [
            " ".join([*words[:i], base, *words[i + 1 :]])
            for i, word in enumerate(words)
            for base in self.bases(word, pos)
        ]


def relations(graph: Graph, firsts: SenseLists, seconds: SenseLists) -> list[str]:
    """What each second item is to its first: the WordNet environment of Peirsman §4.1."""

    def levels(senses: SenseLists) -> tuple[np.ndarray, np.ndarray]:
        """Each item's synsets and their parents, coded so that only those of one pair can be equal."""
        synsets, items = senses.flat()
        parents, below = graph.parents(synsets)
        return items * len(graph) + synsets, items[below] * len(graph) + parents

    (own1, above1), (own2, above2) = levels(firsts), levels(seconds)
    found = np.full(len(firsts), RELATIONS.index("none"))
    for relation, (a, b) in enumerate([(own1, own2), (above1, own2), (own1, above2), (above1, above2)]):
        np.minimum.at(found, a[np.isin(a, b)] // len(graph), relation)
    return [RELATIONS[relation] for relation in found.tolist()]
