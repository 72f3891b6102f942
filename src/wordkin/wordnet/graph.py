"""A wordnet's data: the `Draft` that a reader hands over, and the `Graph` of plain arrays compiled from it.

A graph is stored in one file that opens quickly. Its `Inventory` gives the senses as people read them.
"""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.io.output import replacing
from wordkin.sparse import expand_ranges

SEPARATOR = "\x1f"  # between the lemmas, or the examples, of one synset

POS = "nvar"  # noun, verb, adjective, adverb. Arrays hold a position in this string.


class Link(IntEnum):
    """What the target of a link is to its source."""

    HYPERNYM = 0
    HYPONYM = 1
    MERONYM = 2
    HOLONYM = 3
    CAUSE = 4
    ENTAILMENT = 5
    ANTONYM = 6
    SIMILAR = 7
    ALSO_SEE = 8
    ATTRIBUTE = 9
    PERTAINYM = 10
    DERIVATION = 11


@dataclass
class Synset:
    pos: str  # one of POS, or `s` for a satellite adjective
    lemmas: Sequence[str]
    gloss: str = ""
    examples: Sequence[str] = ()
    category: str = ""
    offset: int = -1  # its place in Princeton's files, by which information-content files name it
    label: str = ""  # a name for a synset that has no word in this language
    placed: bool = True  # False if its place in the hierarchy is not known


@dataclass
class Draft:
    """Synsets are referred to by their position in `synsets`."""

    title: str
    files: list[Path]  # what it was read from
    synsets: list[Synset] = field(default_factory=list)
    links: list[tuple[int, Link, int]] = field(default_factory=list)
    senses: list[tuple[str, int, int]] = field(default_factory=list)  # word, synset, count; in sense order
    irregular: list[tuple[str, str, str]] = field(default_factory=list)  # form, part of speech, base form
    endings: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)  # pos: [(ending, base's)]
    language: str = ""
    lender: "Draft | None" = None  # the wordnet that its synsets and their glosses come from
    notes: list[str] = field(default_factory=list)  # said whenever it is opened
    ic_stamps: Sequence[str] = ()  # what an information-content file may give as its version, if known


@dataclass(frozen=True, eq=False)
class Graph:
    """Synsets and words are referred to by number. `x_start[i]` to `x_start[i + 1]` is row `i` of `x`."""

    about: dict[str, Any]  # title, language, endings, irregular forms, categories, and what it was read from

    # One for each synset. An added root is a synset with no words.
    pos: np.ndarray
    satellite: np.ndarray
    offset: np.ndarray
    category: np.ndarray
    depth: np.ndarray  # links on its longest route to the root
    packed_names: np.ndarray
    packed_lemmas: np.ndarray
    packed_glosses: np.ndarray
    packed_examples: np.ndarray

    # Each synset's subsumers, itself among them, with the fewest links up to each.
    subsumer_start: np.ndarray
    subsumer: np.ndarray
    subsumer_links: np.ndarray

    # Each synset's links. Those to an added root are not among them.
    link_start: np.ndarray
    link_target: np.ndarray
    link_kind: np.ndarray

    # The synsets that each gloss mentions, and the length of each profile in `definitions`.
    mention_start: np.ndarray
    mention: np.ndarray
    profile_length: np.ndarray

    # Words, the most often tagged first. Row `4 * word + pos` holds a word's synsets in one part of
    # speech: its own in sense order, then those of the words that it may be an inflection of.
    packed_words: np.ndarray
    packed_keys: np.ndarray  # the words in normal form
    sense_start: np.ndarray
    sense: np.ndarray
    sense_is_own: np.ndarray
    sense_count: np.ndarray

    def __len__(self) -> int:
        return len(self.pos)

    @cached_property
    def names(self) -> list[str]:
        return unpack(self.packed_names)

    @cached_property
    def link_source(self) -> np.ndarray:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.link_start))

    @cached_property
    def deepest(self) -> np.ndarray:
        """`D` of each part of speech."""
        return np.array([self.depth[self.pos == pos].max(initial=0) for pos in range(len(POS))])

    def parents(self, synsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The direct hypernyms of these synsets, and the position in `synsets` that each is above."""
        start, parent = self._hypernyms
        cells, owners = expand_ranges(start[synsets], start[synsets + 1])
        return parent[cells], owners

    @cached_property
    def _hypernyms(self) -> tuple[np.ndarray, np.ndarray]:
        up = self.link_kind == Link.HYPERNYM
        return np.searchsorted(self.link_source[up], np.arange(len(self) + 1)), self.link_target[up]

    def links_up(self, synset: int) -> dict[int, int]:
        """The fewest links from a synset to each of its subsumers."""
        cells = slice(self.subsumer_start[synset], self.subsumer_start[synset + 1])
        return dict(zip(self.subsumer[cells].tolist(), self.subsumer_links[cells].tolist(), strict=True))

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["about"] = pack([json.dumps(self.about)])
        with replacing(path) as scratch:
            np.savez(scratch, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Graph":
        with np.load(path, allow_pickle=False) as stored:
            arrays = {field.name: stored[field.name] for field in fields(cls)}
        return cls(**arrays | {"about": json.loads(arrays["about"].tobytes())})


@dataclass(frozen=True)
class Sense:
    """A synset. Its `name`, such as `car.n.01`, can stand wherever a word can."""

    name: str
    pos: str
    lemmas: tuple[str, ...]
    gloss: str
    examples: tuple[str, ...]
    category: str  # its lexicographer file, such as noun.artifact


class Inventory:
    """The senses of a graph, by number. Their texts are unpacked on first use."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def _texts(self) -> list[list[str]]:
        graph = self.graph
        return [
            unpack(packed) for packed in (graph.packed_lemmas, graph.packed_glosses, graph.packed_examples)
        ]

    def __getitem__(self, synset: int) -> Sense:
        graph = self.graph
        lemmas, gloss, examples = (texts[synset] for texts in self._texts)
        category = graph.about["categories"][graph.category[synset]]
        return Sense(
            graph.names[synset], POS[graph.pos[synset]], _split(lemmas), gloss, _split(examples), category
        )


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split(SEPARATOR)) if joined else ()


def pack(texts: list[str]) -> np.ndarray:
    return np.frombuffer("\0".join(texts).encode(), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\0")


def normal_form(term: str) -> str:
    """`Ice_Cream` and `ice  cream` are one entry."""
    return " ".join(unicodedata.normalize("NFC", term).lower().replace("’", "'").replace("_", " ").split())
