"""From a parsed chunk to its syntactic contexts: which word has which relation to which other.

The trees are first given one shape, that of Universal Dependencies, whichever scheme they came in. ClearNLP,
the scheme of spaCy's English models, has other names for many labels, and makes prepositions and copulas the
heads of their phrases. The labels that the schemes share mean the same in both, so no rule has to know a
file's scheme. Each rule works on all the words of a chunk at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.parse import NO_HEAD, Parse, follow
from wordkin.corpus.spacy_parser import parser_labels
from wordkin.counting.syntax_relations import (
    CONTENT,
    INVERSE,
    NOUN,
    RELATIONS,
    SILENT_LABELS,
    ArcEnd,
    Relation,
    RelationSet,
)
from wordkin.errors import WordkinError, some_of
from wordkin.tags import TAGS

MAX_COORDINATED = 1000  # every pair in a list is counted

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
class SyntaxTree:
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


@dataclass(frozen=True, eq=False)
class SyntaxContexts:
    """Entry `i` says that word `targets[i]` has the relation `names[relations[i]]` to word `others[i]`."""

    lemmas: pa.DictionaryArray  # for each word of the parse, a verb's with its particle
    content: np.ndarray  # for each word of the parse, whether it can be a target or a context
    targets: np.ndarray
    others: np.ndarray
    relations: np.ndarray
    names: list[str]


def dependencies(parse: Parse, wanted: RelationSet) -> SyntaxContexts:
    """Every context in `wanted` that the words of `parse` have."""
    tree = _universal_tree(parse)
    content = _content_words(tree)
    preposition_of, prepositions = _prepositions(tree)
    names: list[str] = []
    found: list[tuple[np.ndarray, ...]] = [(np.empty(0, np.int32),) * 3]
    for relation in RELATIONS:
        if wanted.names.isdisjoint((relation.name, relation.name + INVERSE)):
            continue
        heads, dependents = _arcs(tree, relation, content, wanted.any_content_words)
        if relation.preposition_of:
            phrases = heads if relation.preposition_of is ArcEnd.HEAD else dependents
            used, variant = np.unique(preposition_of[phrases], return_inverse=True)
            variants = [f"{relation.name}_{prepositions[i]}" if i else relation.name for i in used]
        else:
            variant, variants = np.zeros(len(heads), np.int32), [relation.name]
        for targets, others, suffix in _directions(relation, heads, dependents):
            if relation.name + suffix in wanted.names and len(targets):
                found.append((targets, others, variant + len(names)))
                names += [name + suffix for name in variants]
    targets, others, relations = (np.concatenate(part, dtype=np.int32) for part in zip(*found, strict=True))
    distinct = {name: i for i, name in enumerate(dict.fromkeys(names))}
    relations = np.array([distinct[name] for name in names], np.int32).take(relations)
    return SyntaxContexts(_lemmas_with_particles(tree), content, targets, others, relations, list(distinct))


def _universal_tree(parse: Parse) -> SyntaxTree:
    """The parse with content words as heads, and only the labels that `syntax_relations` lists."""
    tree = _read_labels(parse)
    if tree.is_labelled(*_REBUILT).any():
        objects = tree.is_labelled("pobj")
        _rebuild_prepositional_phrases(tree)
        _rebuild_copular_clauses(tree, objects)
    _set_copulas_apart(tree)
    _sort_noun_phrases(tree)
    return tree


def _read_labels(parse: Parse) -> SyntaxTree:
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
    tree = SyntaxTree(parse, np.where(parse.heads < 0, np.arange(len(parse)), parse.heads), labels)
    tree.relabel(parse.heads < 0, "root")
    return tree


def check_parser_labels(parser: str, way_out: str) -> None:
    """Refuse a parser before it spends hours on a parse that syntax cannot be counted from."""
    if unknown := [label for label in parser_labels(parser) if _label_number(label.lower()) == _UNKNOWN]:
        raise WordkinError(
            f"The parser {parser} gives relations such as {some_of(unknown)}, which are in neither Universal "
            f"Dependencies nor ClearNLP. Use a parser with one of those schemes, or {way_out}."
        )


def _label_number(label: str) -> int:
    parts = _RENAMED.get(label, label).split(":")
    for known in (":".join(parts[:2]), parts[0]):
        if known in LABELS:
            return LABELS.index(known)
    return _UNKNOWN


def _rebuild_prepositional_phrases(tree: SyntaxTree) -> None:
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


def _rebuild_copular_clauses(tree: SyntaxTree, objects_of_prepositions: np.ndarray) -> None:
    """ClearNLP's  dog ← is → happy  becomes  dog ← happy → is."""
    be = tree.has_lemma("be") & ~tree.has_child(tree.is_labelled("expl"))
    predicate = tree.is_labelled("attr", "acomp")
    place = objects_of_prepositions & tree.is_labelled("obl")  # "the dog is in the garden"
    tree.promote(predicate & tree.is_under(be), place & tree.is_under(be), demoted_to="cop")
    tree.relabel(tree.is_labelled("attr", "acomp"), "xcomp")


def _set_copulas_apart(tree: SyntaxTree) -> None:
    """The subject of a copula is no verb's subject, and two such clauses are no list of nouns."""
    copular = tree.has_child(tree.is_labelled("cop"))
    # In "the trouble is that dogs bark", the copula's subject is labelled apart from the verb's.
    simple = copular & ~tree.has_child(tree.is_labelled("nsubj:outer"))
    subject = tree.is_labelled("nsubj")
    tree.relabel(subject & tree.is_under(simple | ~tree.is_tagged("VERB")), "nsubj:cop")
    tree.relabel(tree.is_labelled("conj") & copular & tree.is_tagged(*NOUN), "parataxis")


def _sort_noun_phrases(tree: SyntaxTree) -> None:
    """Tell phrases with a preposition from possessives and from bare noun phrases."""
    after_its_noun = tree.heads < np.arange(len(tree.heads))
    possessive = tree.is_labelled("case") & tree.is_tagged("PART") & after_its_noun
    tree.relabel(possessive, "mark")
    bare = ~tree.has_child(tree.is_labelled("case"))
    tree.relabel(tree.is_labelled("nmod") & bare & tree.has_child(possessive), "nmod:poss")
    tree.relabel(tree.is_labelled("nmod", "obl", "obl:arg") & bare, "obl:unmarked")
    # The first version of Universal Dependencies had nmod under verbs too.
    tree.relabel(tree.is_labelled("nmod") & tree.is_under(tree.is_tagged("VERB")), "obl")


def _content_words(tree: SyntaxTree) -> np.ndarray:
    # Parsers tag many a copula as a verb.
    copula = tree.has_lemma("be") & tree.is_tagged("VERB")
    return (
        tree.is_tagged(*CONTENT) & ~copula & ~tree.is_labelled("aux", "case", "compound:prt", "cop", "fixed")
    )


def _arcs(
    tree: SyntaxTree, relation: Relation, content: np.ndarray, any_content: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The heads and dependents that stand in `relation`."""
    can_head = content if any_content else content & tree.is_tagged(*relation.head)
    can_depend = content if any_content else content & tree.is_tagged(*relation.dependent)
    if relation.name == "conj":
        return _coordinated(tree, can_depend)
    dependents = np.flatnonzero(tree.is_labelled(*relation.labels) & can_depend)
    dependents = dependents[can_head[tree.heads[dependents]]]
    return tree.heads[dependents], dependents


def _coordinated(tree: SyntaxTree, eligible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair in each list, whether its members hang under the first or each under the one before."""
    joined = tree.is_labelled("conj")
    members = np.flatnonzero((joined | tree.has_child(joined)) & eligible)
    lists = follow(np.where(joined, tree.heads, np.arange(len(joined))))[members]
    order = np.argsort(lists, kind="stable")
    members, lists = members[order], lists[order]
    later = np.searchsorted(lists, lists, side="right") - np.arange(len(lists)) - 1
    if later.max(initial=0) >= MAX_COORDINATED:
        tree.parse.refuse(
            np.arange(len(joined)) == members[later.argmax()],
            f"begins a list of more than {MAX_COORDINATED:,} words. Leave conj out of --relations.",
        )
    first = np.repeat(np.arange(len(members)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    return members[first], members[second]


def _directions(
    relation: Relation, heads: np.ndarray, dependents: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, str]]:
    plain, inverse = (dependents, heads) if relation.side is ArcEnd.DEPENDENT else (heads, dependents)
    yield plain, inverse, ""
    yield inverse, plain, "" if relation.side is ArcEnd.BOTH else INVERSE


def _prepositions(tree: SyntaxTree) -> tuple[np.ndarray, list[str]]:
    """Each word's preposition, as a number and the list of their names. "out of" is one, named `out_of`."""
    case = tree.is_labelled("case")
    # Of "to and from", the schemes agree only in that both words are there.
    attached = tree.is_labelled("fixed", "conj") & tree.is_under(case) & ~case
    pieces = np.flatnonzero(case | attached)
    owners = tree.heads[np.where(attached[pieces], tree.heads[pieces], pieces)]
    owners, joined = _joined(tree.parse.lemmas, pieces, owners, "_")
    encoded = joined.dictionary_encode()
    preposition_of = np.zeros(len(case), np.int32)
    preposition_of[owners] = encoded.indices.to_numpy() + 1
    # A context's relation is what stands before its first colon.
    names = pc.replace_substring_regex(
        pc.utf8_normalize(pc.utf8_lower(encoded.dictionary), "NFC"), r"[:\s]", "_"
    )
    return preposition_of, ["", *names.to_pylist()]


def _lemmas_with_particles(tree: SyntaxTree) -> pa.DictionaryArray:
    """The lemmas, with "give up" for the verb of "gave it up"."""
    lemmas = tree.parse.lemmas
    pieces = np.flatnonzero(tree.is_labelled("compound:prt") & tree.is_under(tree.is_tagged("VERB")))
    verbs, particles = _joined(lemmas, pieces, tree.heads[pieces], " ")
    written = zip(
        *(a.to_pylist() for a in (lemmas.take(verbs), tree.parse.forms_at(verbs), particles)), strict=True
    )
    whole = pa.array([_with_particle(*verb) for verb in written], pa.string())
    numbers = lemmas.indices.to_numpy().copy()
    numbers[verbs] = len(lemmas.dictionary) + np.arange(len(verbs))
    merged = pa.concat_arrays([lemmas.dictionary, whole]).dictionary_encode()
    return pa.DictionaryArray.from_arrays(merged.indices.take(numbers), merged.dictionary, safe=False)


def _with_particle(lemma: str, form: str, particle: str) -> str:
    """Some treebanks have it in the lemma already: Dutch "stapte op" has the lemma `op_stappen`."""
    particle, whole = particle.lower(), lemma.lower()
    inside = set(particle.split()) & set(whole.replace("_", " ").split()) and whole != particle
    prefixed = whole.startswith(particle) and not form.lower().startswith(particle)
    return lemma if inside or prefixed else f"{lemma} {particle}"


def _joined(
    lemmas: pa.DictionaryArray, pieces: np.ndarray, owners: np.ndarray, separator: str
) -> tuple[np.ndarray, pa.Array]:
    """The distinct owners, and for each the lemmas of its pieces in the order of the sentence."""
    order = np.argsort(owners, kind="stable")
    owners, pieces = owners[order], pieces[order]
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    offsets = np.append(starts, len(pieces)).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, lemmas.take(pieces).dictionary_decode())
    return owners[starts], pc.binary_join(lists, separator)


def _among(values: np.ndarray, wanted: list[int]) -> np.ndarray:
    found = values == wanted[0]
    for value in wanted[1:]:
        found |= values == value
    return found
