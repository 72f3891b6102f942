"""A compiled wordnet: plain arrays, stored in one file that opens quickly."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.io.output import replacing
from wordkin.wordnet.readers.draft import POS, Link

SEPARATOR = "\x1f"  # between the lemmas, or the examples, of one synset


def pack(texts: list[str]) -> np.ndarray:
    return np.frombuffer("\0".join(texts).encode(), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\0")


def spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position from each start to its end, and the number of the span that each is in."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (starts - (np.cumsum(lengths) - lengths))[owners], owners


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
        cells, owners = spans(start[synsets], start[synsets + 1])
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
