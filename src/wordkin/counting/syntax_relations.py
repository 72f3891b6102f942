"""The relations that syntactic contexts are named by, and the sets of them that a user can ask for.

A dependency gives each of its two words a context. The plain name goes to the word that Peirsman (2008, §3)
describes with it, and the other word gets the inverse:

    eat a pizza         pizza  obj:eat          eat   obj-inv:pizza
    a red car           car    amod:red         red   amod-inv:car
    the door of a car   door   nmod_of:car      car   nmod_of-inv:door
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from wordkin.errors import WordkinError, check_choice
from wordkin.settings import Settings

NOUN = ("NOUN", "PROPN")
VERB = ("VERB",)
ADJECTIVE = ("ADJ",)
CONTENT = (*NOUN, *VERB, *ADJECTIVE, "ADV")

INVERSE = "-inv"
RARE_PREPOSITION = 0.005  # of all counts: under this, a preposition is too thin to be scored on its own


class ArcEnd(Enum):
    """Which word of a dependency gets the relation's plain name."""

    DEPENDENT = auto()
    HEAD = auto()
    BOTH = auto()


@dataclass(frozen=True)
class Relation:
    name: str
    side: ArcEnd
    # The Universal Dependencies labels that it gathers. A subtype that is not listed goes with its type.
    labels: tuple[str, ...]
    # The parts of speech that Peirsman's relation asks of its two words. The set `all` asks for none.
    head: tuple[str, ...] = CONTENT
    dependent: tuple[str, ...] = CONTENT
    preposition_of: ArcEnd | None = None  # the word whose preposition is folded into the name


PEIRSMAN = (
    Relation("subj", ArcEnd.DEPENDENT, ("nsubj", "obl:agent"), VERB, NOUN),
    Relation("obj", ArcEnd.DEPENDENT, ("obj", "nsubj:pass"), VERB, NOUN),
    Relation("arg", ArcEnd.DEPENDENT, ("obl:arg",), VERB, NOUN, preposition_of=ArcEnd.DEPENDENT),
    Relation("obl", ArcEnd.DEPENDENT, ("obl",), VERB, NOUN, preposition_of=ArcEnd.DEPENDENT),
    Relation("amod", ArcEnd.HEAD, ("amod",), NOUN, ADJECTIVE),
    Relation("nmod", ArcEnd.HEAD, ("nmod",), NOUN, NOUN, preposition_of=ArcEnd.DEPENDENT),
    Relation("appos", ArcEnd.BOTH, ("appos",), NOUN, NOUN),
    Relation("conj", ArcEnd.BOTH, ("conj",), NOUN, NOUN),
)
OTHERS = (
    # The subject of a predicate that is no verb: "the dog is happy" gives dog the context pred:happy.
    Relation("pred", ArcEnd.DEPENDENT, ("nsubj:outer", "nsubj:cop"), preposition_of=ArcEnd.HEAD),
    Relation("iobj", ArcEnd.DEPENDENT, ("iobj",)),
    Relation("csubj", ArcEnd.DEPENDENT, ("csubj",)),
    Relation("ccomp", ArcEnd.DEPENDENT, ("ccomp",)),
    Relation("xcomp", ArcEnd.DEPENDENT, ("xcomp",)),
    Relation("advcl", ArcEnd.HEAD, ("advcl",)),
    Relation("advmod", ArcEnd.HEAD, ("advmod",)),
    Relation("acl", ArcEnd.HEAD, ("acl",)),
    Relation("relcl", ArcEnd.HEAD, ("acl:relcl", "advcl:relcl")),
    Relation("poss", ArcEnd.HEAD, ("nmod:poss",)),
    # A noun phrase that modifies with no preposition: "left last week".
    Relation("npmod", ArcEnd.HEAD, ("obl:unmarked", "nmod:unmarked")),
    Relation("compound", ArcEnd.HEAD, ("compound",)),
    Relation("flat", ArcEnd.HEAD, ("flat",)),
    Relation("nummod", ArcEnd.HEAD, ("nummod",)),
    Relation("det", ArcEnd.HEAD, ("det", "clf")),
    Relation("parataxis", ArcEnd.HEAD, ("parataxis", "list")),
    Relation("dep", ArcEnd.HEAD, ("dep", "discourse", "dislocated", "orphan", "reparandum", "vocative")),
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
_NAMES = [r.name for r in RELATIONS] + [r.name + INVERSE for r in RELATIONS if r.side is not ArcEnd.BOTH]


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

    def target_tags(self) -> set[str]:
        """The parts of speech that can have a context in these relations."""
        if self.any_content_words:
            return set(CONTENT)
        tags: set[str] = set()
        for relation in RELATIONS:
            plain, inverse = relation.head, relation.dependent
            if relation.side is ArcEnd.DEPENDENT:
                plain, inverse = inverse, plain
            if relation.name in self.names:
                tags.update(plain)
            if relation.name + INVERSE in self.names:
                tags.update(inverse)
        return tags


def fold_rare_prepositions(names: Sequence[str], counts: Sequence[float]) -> list[str]:
    """The relation that each is scored with: `obl` for a rare `obl_beneath`, and `obl-inv` for its inverse."""
    least = RARE_PREPOSITION * sum(counts)

    def folded(name: str) -> str:
        relation = name.removesuffix(INVERSE).partition("_")[0]
        return relation + INVERSE if name.endswith(INVERSE) else relation

    return [name if count >= least else folded(name) for name, count in zip(names, counts, strict=True)]


def chosen_tags(settings: Settings) -> tuple[list[str], list[str]]:
    """The parts of speech of targets and of context words. Empty means any."""
    targets, contexts = list(settings.vocabulary.pos), list(settings.vocabulary.context_pos)
    if settings.primary.context != "syntax":
        return targets, contexts
    wanted = RelationSet.named(settings.primary.relations)
    possible = wanted.target_tags()
    for asked, allowed in (targets, possible), (contexts, CONTENT):
        if odd := set(asked) - set(allowed):
            raise WordkinError(
                f"No {min(odd)} has that place in the relations {wanted}. "
                f"Choose from: {', '.join(sorted(allowed))}."
            )
    return targets or sorted(possible), contexts or sorted(CONTENT)
