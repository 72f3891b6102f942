"""The relations that syntactic contexts are named by, and the sets of them that a user can ask for.

A dependency gives each of its two words a context. The plain name goes to the word that Peirsman (2008, §3)
describes with it, and the other word gets the inverse:

    eat a pizza         pizza  obj:eat          eat   obj-inv:pizza
    a red car           car    amod:red         red   amod-inv:car
    the door of a car   door   nmod_of:car      car   nmod_of-inv:door
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from wordkin.errors import WordkinError, check_choice

NOUN = ("NOUN", "PROPN")
VERB = ("VERB",)
ADJECTIVE = ("ADJ",)
CONTENT = (*NOUN, *VERB, *ADJECTIVE, "ADV")

INVERSE = "-inv"


class Side(Enum):
    """Which word of a dependency gets the relation's plain name."""

    DEPENDENT = auto()
    HEAD = auto()
    BOTH = auto()


@dataclass(frozen=True)
class Relation:
    name: str
    side: Side
    # The Universal Dependencies labels that it gathers. A subtype that is not listed goes with its type.
    labels: tuple[str, ...]
    # The parts of speech that Peirsman's relation asks of its two words. The set `all` asks for none.
    head: tuple[str, ...] = CONTENT
    dependent: tuple[str, ...] = CONTENT
    preposition_of: Side | None = None  # the word whose preposition is folded into the name


PEIRSMAN = (
    Relation("subj", Side.DEPENDENT, ("nsubj", "obl:agent"), VERB, NOUN),
    Relation("obj", Side.DEPENDENT, ("obj", "nsubj:pass"), VERB, NOUN),
    Relation("arg", Side.DEPENDENT, ("obl:arg",), VERB, NOUN, preposition_of=Side.DEPENDENT),
    Relation("obl", Side.DEPENDENT, ("obl",), VERB, NOUN, preposition_of=Side.DEPENDENT),
    Relation("amod", Side.HEAD, ("amod",), NOUN, ADJECTIVE),
    Relation("nmod", Side.HEAD, ("nmod",), NOUN, NOUN, preposition_of=Side.DEPENDENT),
    Relation("appos", Side.BOTH, ("appos",), NOUN, NOUN),
    Relation("conj", Side.BOTH, ("conj",), NOUN, NOUN),
)
OTHERS = (
    # The subject of a predicate that is no verb: "the dog is happy" gives dog the context pred:happy.
    Relation("pred", Side.DEPENDENT, ("nsubj:outer", "nsubj:cop"), preposition_of=Side.HEAD),
    Relation("iobj", Side.DEPENDENT, ("iobj",)),
    Relation("csubj", Side.DEPENDENT, ("csubj",)),
    Relation("ccomp", Side.DEPENDENT, ("ccomp",)),
    Relation("xcomp", Side.DEPENDENT, ("xcomp",)),
    Relation("advcl", Side.HEAD, ("advcl",)),
    Relation("advmod", Side.HEAD, ("advmod",)),
    Relation("acl", Side.HEAD, ("acl",)),
    Relation("relcl", Side.HEAD, ("acl:relcl", "advcl:relcl")),
    Relation("poss", Side.HEAD, ("nmod:poss",)),
    # A noun phrase that modifies with no preposition: "left last week".
    Relation("npmod", Side.HEAD, ("obl:unmarked", "nmod:unmarked")),
    Relation("compound", Side.HEAD, ("compound",)),
    Relation("flat", Side.HEAD, ("flat",)),
    Relation("nummod", Side.HEAD, ("nummod",)),
    Relation("det", Side.HEAD, ("det", "clf")),
    Relation("parataxis", Side.HEAD, ("parataxis", "list")),
    Relation("dep", Side.HEAD, ("dep", "discourse", "dislocated", "orphan", "reparandum", "vocative")),
)
RELATIONS = PEIRSMAN + OTHERS

# These attach function words, or pieces of another word, and give no context.
SILENT_LABELS = (
    "aux",
    "case",
    "cc",
    "compound:prt",
    "cop",
    "expl",
    "fixed",
    "goeswith",
    "mark",
    "punct",
    "root",
)

_SYNONYMS = {"subject": "subj", "nsubj": "subj", "object": "obj", "dobj": "obj"}
_NAMES = [r.name for r in RELATIONS] + [r.name + INVERSE for r in RELATIONS if r.side is not Side.BOTH]


@dataclass(frozen=True)
class RelationSet:
    names: frozenset[str]
    any_content_words: bool = False  # or only the parts of speech that each relation asks for

    @classmethod
    def named(cls, names: str | Iterable[str]) -> "RelationSet":
        """From `all`, `peirsman`, or names with commas between them."""
        text = (
            names if isinstance(names, str) or not isinstance(names, Iterable) else ",".join(map(str, names))
        )
        asked = {_SYNONYMS.get(name, name) for name in re.findall(r"[^\s,;+]+", str(text).lower())}
        if not asked:
            raise WordkinError("relations is empty. Give all, peirsman, or names such as subj,obj.")
        for name in sorted(asked - set(_NAMES)):
            check_choice("relation", name, ["all", "peirsman", *(r.name for r in RELATIONS)])
        if "all" in asked:
            return cls(frozenset(_NAMES), any_content_words=True)
        if "peirsman" in asked:
            asked = asked - {"peirsman"} | {relation.name for relation in PEIRSMAN}
        return cls(frozenset(asked))

    def __str__(self) -> str:
        if self.any_content_words:
            return "all"
        if self.names == {relation.name for relation in PEIRSMAN}:
            return "peirsman"
        return ",".join(name for name in _NAMES if name in self.names)
