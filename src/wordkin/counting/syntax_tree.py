"""Dependency trees in one shape, that of Universal Dependencies, whichever scheme they came in.

ClearNLP, the scheme of spaCy's English models, has other names for many labels, and makes prepositions and
copulas the heads of their phrases. The labels that the schemes share mean the same in both, so no rule has to
know a file's scheme. Each rule works on all the words of a chunk at once.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.parse import NO_HEAD, Parse, follow
from wordkin.counting.relations import NOUN, RELATIONS, SILENT_LABELS
from wordkin.tags import TAGS

# ClearNLP's labels, and those of the first version of Universal Dependencies, that need only another name.
_RENAMED = {
    "auxpass": "aux",
    "complm": "mark",
    "csubjpass": "csubj",
    "dobj": "obj",
    "foreign": "flat",
    "hmod": "compound",
    "hyph": "punct",
    "infmod": "acl",
    "intj": "discourse",
    "meta": "dep",
    "mwe": "fixed",
    "name": "flat",
    "neg": "advmod",
    "nn": "compound",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "num": "nummod",
    "number": "compound",
    "oprd": "xcomp",
    "partmod": "acl",
    "poss": "nmod:poss",
    "possessive": "case",
    "preconj": "cc",
    "predet": "det",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "rcmod": "acl:relcl",
    "relcl": "acl:relcl",
    "remnant": "orphan",
    "subtok": "goeswith",
}
# ClearNLP's labels for which the tree is rebuilt.
_REBUILT = ("acomp", "agent", "attr", "dative", "pcomp", "pobj", "prep")
# ClearNLP hangs these under the preposition that they belong to: "such as", "instead of".
_PREPOSITION_OPENERS = ("due", "instead", "prior", "rather", "such")

LABELS = (*(label for relation in RELATIONS for label in relation.labels), *SILENT_LABELS, *_REBUILT)
_UNKNOWN = len(LABELS)


@dataclass(eq=False)
class Tree:
    """The words of a chunk. Methods that begin with `is` or `has` give a mask over them."""

    parse: Parse
    heads: np.ndarray  # a root is its own head
    labels: np.ndarray  # into LABELS

    def is_labelled(self, *labels: str) -> np.ndarray:
        return _among(self.labels, [LABELS.index(label) for label in labels])

    def is_tagged(self, *tags: str) -> np.ndarray:
        return _among(self.parse.tags, [TAGS.index(tag) for tag in tags])

    def has_lemma(self, *lemmas: str) -> np.ndarray:
        listed = pc.is_in(pc.ascii_lower(self.parse.lemmas.dictionary), pa.array(lemmas))
        return listed.to_numpy(zero_copy_only=False).take(self.parse.lemmas.indices.to_numpy())

    def is_under(self, words: np.ndarray) -> np.ndarray:
        return words.take(self.heads)

    def has_child(self, children: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self.heads), bool)
        found[self.heads[np.flatnonzero(children)]] = True
        return found

    def relabel(self, words: np.ndarray, label: str) -> None:
        self.labels[words] = LABELS.index(label)

    def promote(self, *candidates: np.ndarray, demoted_to: str) -> None:
        """Give each head's place, label and other children to its first candidate, and hang it under that.

        An earlier mask goes before a later one. A promoted word may itself give way, as in "out of town".
        """
        positions = np.arange(len(self.heads))
        heirs = positions.copy()
        for mask in reversed(candidates):
            children = np.flatnonzero(mask & (self.heads != positions))
            heads, first = np.unique(self.heads[children], return_index=True)
            heirs[heads] = children[first]
        demoted = np.flatnonzero(heirs != positions)
        inherits = np.zeros(len(heirs), bool)
        inherits[heirs[demoted]] = True
        topmost = demoted[~inherits[demoted]]
        heirs = follow(heirs)
        self.heads = heirs.take(self.heads)
        self.heads[heirs[topmost]], self.labels[heirs[topmost]] = self.heads[topmost], self.labels[topmost]
        self.heads[demoted] = heirs[demoted]
        self.relabel(demoted, demoted_to)


def universal_tree(parse: Parse) -> Tree:
    """The parse with content words as heads, and only the labels that `relations` lists."""
    tree = _read_labels(parse)
    if tree.is_labelled(*_REBUILT).any():
        objects = tree.is_labelled("pobj")
        _rebuild_prepositional_phrases(tree)
        _rebuild_copular_clauses(tree, objects)
    _set_copulas_apart(tree)
    _sort_noun_phrases(tree)
    return tree


def _read_labels(parse: Parse) -> Tree:
    written = parse.labels.dictionary.to_pylist()
    which = parse.labels.indices.to_numpy()
    unparsed = (parse.heads == NO_HEAD) | np.array([label in ("_", "") for label in written], bool).take(
        which
    )
    parse.refuse(
        unparsed,
        "has no head or no relation, and syntax needs both. Parse the text with --parser, or use a window.",
    )
    labels = np.array([_label_number(label.lower()) for label in written], np.uint8).take(which)
    if (unknown := labels == _UNKNOWN).any():
        label = written[which[unknown.argmax()]]
        parse.refuse(
            unknown,
            f"has the relation {label!r}, which is in neither Universal Dependencies nor ClearNLP. "
            "Use a parser with one of those schemes.",
        )
    parse.require_tags()
    tree = Tree(parse, np.where(parse.heads < 0, np.arange(len(parse)), parse.heads), labels)
    tree.relabel(parse.heads < 0, "root")
    return tree


def _label_number(label: str) -> int:
    parts = _RENAMED.get(label, label).split(":")
    for known in (":".join(parts[:2]), parts[0]):
        if known in LABELS:
            return LABELS.index(known)
    return _UNKNOWN


def _rebuild_prepositional_phrases(tree: Tree) -> None:
    """ClearNLP's  eat → with → fork  becomes  eat → fork → with."""
    complement = tree.is_labelled("pobj", "pcomp")
    preposition = tree.is_labelled("prep", "agent") | tree.has_child(complement)
    inside = tree.is_under(preposition)
    opener = inside & tree.is_labelled("amod", "advmod") & tree.has_lemma(*_PREPOSITION_OPENERS)
    # The second word of "because of", or the first of "such as".
    piece = opener | inside & complement & tree.is_tagged("ADP") & ~preposition
    noun = tree.is_labelled("pobj") & ~piece
    clause = tree.is_labelled("pcomp") & ~piece & ~preposition
    # "in Paris and in Rome" coordinates the two nouns, and in "to and from school" they share one.
    sharing = inside & preposition & tree.is_labelled("prep", "pcomp", "conj")

    under_noun = tree.is_under(tree.is_tagged(*NOUN, "PRON", "NUM", "DET", "SYM") | tree.has_child(noun))
    plain, clausal = tree.is_labelled("prep"), tree.has_child(clause) & ~tree.has_child(noun)
    tree.relabel(plain | preposition & tree.is_labelled("dative"), "obl")
    tree.relabel(plain & under_noun, "nmod")
    tree.relabel(plain & clausal, "advcl")
    tree.relabel(plain & clausal & under_noun, "acl")
    tree.relabel(tree.is_labelled("agent"), "obl:agent")
    tree.relabel(tree.is_labelled("dative"), "iobj")
    tree.relabel(piece, "case")
    tree.promote(noun, clause, sharing, demoted_to="case")
    tree.relabel(tree.is_labelled("pobj", "pcomp"), "dep")
    # What is left of a preposition with no complement, as in "the tool that he works with".
    tree.relabel(preposition & tree.is_labelled("obl", "nmod", "obl:agent"), "mark")


def _rebuild_copular_clauses(tree: Tree, objects_of_prepositions: np.ndarray) -> None:
    """ClearNLP's  dog ← is → happy  becomes  dog ← happy → is."""
    be = tree.has_lemma("be") & ~tree.has_child(tree.is_labelled("expl"))
    predicate = tree.is_labelled("attr", "acomp")
    place = objects_of_prepositions & tree.is_labelled("obl")  # "the dog is in the garden"
    tree.promote(predicate & tree.is_under(be), place & tree.is_under(be), demoted_to="cop")
    tree.relabel(tree.is_labelled("attr", "acomp"), "xcomp")


def _set_copulas_apart(tree: Tree) -> None:
    """The subject of a copula is no verb's subject, and two such clauses are no list of nouns."""
    copular = tree.has_child(tree.is_labelled("cop"))
    # In "the trouble is that dogs bark", the copula's subject is labelled apart from the verb's.
    simple = copular & ~tree.has_child(tree.is_labelled("nsubj:outer"))
    subject = tree.is_labelled("nsubj")
    tree.relabel(subject & tree.is_under(simple | ~tree.is_tagged("VERB")), "nsubj:cop")
    tree.relabel(tree.is_labelled("conj") & copular & tree.is_tagged(*NOUN), "parataxis")


def _sort_noun_phrases(tree: Tree) -> None:
    """Tell phrases with a preposition from possessives and from bare noun phrases."""
    after_its_noun = tree.heads < np.arange(len(tree.heads))
    possessive = tree.is_labelled("case") & tree.is_tagged("PART") & after_its_noun
    tree.relabel(possessive, "mark")
    bare = ~tree.has_child(tree.is_labelled("case"))
    tree.relabel(tree.is_labelled("nmod") & bare & tree.has_child(possessive), "nmod:poss")
    tree.relabel(tree.is_labelled("nmod", "obl", "obl:arg") & bare, "obl:unmarked")
    # The first version of Universal Dependencies had nmod under verbs too.
    tree.relabel(tree.is_labelled("nmod") & tree.is_under(tree.is_tagged("VERB")), "obl")


def _among(values: np.ndarray, wanted: list[int]) -> np.ndarray:
    found = values == wanted[0]
    for value in wanted[1:]:
        found |= values == value
    return found
