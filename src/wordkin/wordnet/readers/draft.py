"""A wordnet as its readers hand it over, before it is compiled."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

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


def normal_form(term: str) -> str:
    """`Ice_Cream` and `ice  cream` are one entry."""
    return " ".join(unicodedata.normalize("NFC", term).lower().replace("’", "'").replace("_", " ").split())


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
    lender: "Draft | None" = (
        None  # the wordnet that its synsets come from, and in whose language they are glossed
    )
    notes: list[str] = field(default_factory=list)  # said whenever it is opened
    ic_stamps: Sequence[str] = ()  # what an information-content file may give as its version, if known
