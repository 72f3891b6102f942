"""From a parsed chunk to its syntactic contexts: which word has which relation to which other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.parse import Parse, follow
from wordkin.counting.relations import CONTENT, INVERSE, RELATIONS, Relation, RelationSet, Side
from wordkin.counting.syntax_tree import Tree, universal_tree

MAX_COORDINATED = 1000  # every pair in a list is counted


@dataclass(frozen=True, eq=False)
class Dependencies:
    """Entry `i` says that word `targets[i]` has the relation `names[relations[i]]` to word `others[i]`."""

    lemmas: pa.DictionaryArray  # for each word of the parse, a verb's with its particle
    content: np.ndarray  # for each word of the parse, whether it can be a target or a context
    targets: np.ndarray
    others: np.ndarray
    relations: np.ndarray
    names: list[str]


def dependencies(parse: Parse, wanted: RelationSet) -> Dependencies:
    """Every context in `wanted` that the words of `parse` have."""
    tree = universal_tree(parse)
    content = _content_words(tree)
    preposition_of, prepositions = _prepositions(tree)
    names: list[str] = []
    found: list[tuple[np.ndarray, ...]] = [(np.empty(0, np.int32),) * 3]
    for relation in RELATIONS:
        if wanted.names.isdisjoint((relation.name, relation.name + INVERSE)):
            continue
        heads, dependents = _arcs(tree, relation, content, wanted.any_content_words)
        if relation.preposition_of:
            phrases = heads if relation.preposition_of is Side.HEAD else dependents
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
    return Dependencies(_lemmas_with_particles(tree), content, targets, others, relations, list(distinct))


def _content_words(tree: Tree) -> np.ndarray:
    # Parsers tag many a copula as a verb.
    copula = tree.has_lemma("be") & tree.is_tagged("VERB")
    return (
        tree.is_tagged(*CONTENT) & ~copula & ~tree.is_labelled("aux", "case", "compound:prt", "cop", "fixed")
    )


def _arcs(
    tree: Tree, relation: Relation, content: np.ndarray, any_content: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The heads and dependents that stand in `relation`."""
    can_head = content if any_content else content & tree.is_tagged(*relation.head)
    can_depend = content if any_content else content & tree.is_tagged(*relation.dependent)
    if relation.name == "conj":
        return _coordinated(tree, can_depend)
    dependents = np.flatnonzero(tree.is_labelled(*relation.labels) & can_depend)
    dependents = dependents[can_head[tree.heads[dependents]]]
    return tree.heads[dependents], dependents


def _coordinated(tree: Tree, eligible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
    plain, inverse = (dependents, heads) if relation.side is Side.DEPENDENT else (heads, dependents)
    yield plain, inverse, ""
    yield inverse, plain, "" if relation.side is Side.BOTH else INVERSE


def _prepositions(tree: Tree) -> tuple[np.ndarray, list[str]]:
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


def _lemmas_with_particles(tree: Tree) -> pa.DictionaryArray:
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
