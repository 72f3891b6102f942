"""Turning a reader's draft into a graph: its links, its is-a hierarchy, its words and what glosses mention."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from wordkin.errors import WordkinError
from wordkin.wordnet.definitions import profile_lengths
from wordkin.wordnet.graph import POS, SEPARATOR, Draft, Graph, Link, Synset, normal_form, pack
from wordkin.wordnet.lexicon import Inflection

# Adjectives and adverbs form no taxonomy: an added root would put any two of them two links apart.
_ROOTED = "nv"
_INVERSES = (Link.HYPERNYM, Link.HYPONYM), (Link.MERONYM, Link.HOLONYM)
_COMMON_SHARE, _COMMON_LEAST = 0.03, 50

Entries = dict[str, dict[str, dict[int, int]]]  # word in normal form: part of speech: synset: count

MAX_DEPTH = 1000
MAX_SUBSUMERS = 50_000_000


def compile_graph(draft: Draft, about: dict[str, Any]) -> Graph:
    links = _links(draft)
    synsets, above = _with_roots(draft.synsets, links)
    entries, inflection = _vocabulary(draft)
    categories, category = np.unique([synset.category for synset in synsets], return_inverse=True)
    graph = Graph(
        about=about
        | {
            "title": draft.title,
            "language": draft.language,
            "ic_stamps": draft.ic_stamps,
            "notes": draft.notes,
        }
        | {
            "synsets": len(draft.synsets),
            "categories": categories.tolist(),
            "inflection": {"irregular": inflection.irregular, "endings": inflection.endings},
        },
        pos=_parts_of_speech(synsets),
        satellite=np.array([synset.pos == "s" for synset in synsets]),
        offset=np.array([synset.offset for synset in synsets], np.int32),
        category=category.astype(np.int32),
        packed_names=pack([_name(number, synset, entries) for number, synset in enumerate(synsets)]),
        packed_lemmas=pack([SEPARATOR.join(synset.lemmas) for synset in synsets]),
        packed_glosses=pack([synset.gloss for synset in synsets]),
        packed_examples=pack([SEPARATOR.join(synset.examples) for synset in synsets]),
        link_start=np.searchsorted(links[:, 0], np.arange(len(synsets) + 1)),
        link_kind=links[:, 1].astype(np.uint8),
        link_target=links[:, 2].astype(np.int32),
        profile_length=np.empty(0),
        **above,
        **_words(draft, entries, inflection),
        **(
            _mentions(synsets, *_vocabulary(draft.lender))
            if draft.lender
            else _mentions(synsets, entries, inflection)
        ),
    )
    return replace(graph, profile_length=profile_lengths(graph))


def _parts_of_speech(synsets: list[Synset]) -> np.ndarray:
    return np.array([POS.index(synset.pos.replace("s", "a")) for synset in synsets], np.uint8)


def _links(draft: Draft) -> np.ndarray:
    """Rows of source, kind and target: sorted, distinct, and from both ends where a kind has an inverse."""
    links = np.array(draft.links, np.int64).reshape(-1, 3)
    both = [links]
    for kind, inverse in (*_INVERSES, *(pair[::-1] for pair in _INVERSES)):
        both.append(links[links[:, 1] == kind][:, ::-1] + [0, inverse - kind, 0])
    links = np.concatenate(both)
    shape = len(draft.synsets), len(Link), len(draft.synsets)
    codes = np.ravel_multi_index(tuple(links[links[:, 0] != links[:, 2]].T), shape)
    return np.column_stack(np.unravel_index(np.unique(codes), shape))


def _with_roots(synsets: list[Synset], links: np.ndarray) -> tuple[list[Synset], dict[str, np.ndarray]]:
    """The synsets with any added roots after them, and the arrays of the hierarchy."""
    pos, placed = _parts_of_speech(synsets), np.array([synset.placed for synset in synsets])
    is_a = links[(links[:, 1] == Link.HYPERNYM) & (pos[links[:, 0]] == pos[links[:, 2]])][:, ::2].T
    cut = np.array(_without_loops(_parent_matrix(is_a[0], is_a[1], len(pos))).nonzero())
    synsets, added = list(synsets), [np.empty((2, 0), np.int64)]
    for letter in _ROOTED:
        tops = np.setdiff1d(np.flatnonzero((pos == POS.index(letter)) & placed), cut[0])
        if len(tops) > 1:
            added.append(np.array([tops, np.full_like(tops, len(synsets))]))
            synsets.append(Synset(letter, (), label=f"*root*.{letter}", placed=False))
    children, parents = np.hstack([cut, *added])
    depth = _depths(_parent_matrix(children, parents, len(synsets)))
    children, parents = np.hstack([is_a, *added])
    above = _subsumers(_parent_matrix(children, parents, len(synsets)))
    above.sort_indices()
    return synsets, {
        "depth": depth,
        "subsumer_start": above.indptr.astype(np.int32),
        "subsumer": above.indices.astype(np.int32),
        "subsumer_links": above.data.astype(np.int16) - 1,
    }


def _parent_matrix(children: np.ndarray, parents: np.ndarray, size: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(children), bool), (children, parents)), shape=(size, size))


def _without_loops(up: sparse.csr_array) -> sparse.csr_array:
    """Within a loop, keep the links that lead nearer to a root. That strands nothing.

    A loop that leads to no root gets one: its first member.
    """
    child, parent = up.nonzero()
    _, loop = connected_components(up, connection="strong")
    inside = loop[child] == loop[parent]
    if not inside.any():
        return up
    closed = np.flatnonzero(~np.isin(loop, loop[child[~inside]]))
    roots = closed[np.unique(loop[closed], return_index=True)[1]]
    height = dijkstra(up.T, indices=roots, unweighted=True, min_only=True)
    kept = ~inside | (height[parent] < height[child]) | ((height[parent] == height[child]) & (parent < child))
    return _parent_matrix(child[kept], parent[kept], up.shape[0])


def _depths(up: sparse.csr_array) -> np.ndarray:
    """The links on each synset's longest route to a root, in a hierarchy without loops."""
    depth = np.zeros(up.shape[0], np.int32)
    deeper = np.ones(up.shape[0], bool)
    for _ in range(MAX_DEPTH + 1):
        deeper = up @ deeper
        if not deeper.any():
            return depth
        depth += deeper
    raise WordkinError(f"The hierarchy is over {MAX_DEPTH:,} links deep. Are its columns child and parent?")


def _subsumers(up: sparse.csr_array) -> sparse.csr_array:
    """For each synset, itself and all above it. A cell holds one more than the fewest links up to it."""
    # Every member of a loop is above every other, which shows a hopeless tangle before any work is done.
    if (np.bincount(connected_components(up, connection="strong")[1]) ** 2).sum() > MAX_SUBSUMERS:
        raise WordkinError(
            "The hierarchy has a loop of thousands of terms. Are its columns child and parent?"
        )
    frontier = sparse.eye_array(up.shape[0], dtype=bool, format="csr")
    found = frontier.astype(np.int16)
    for links in range(1, MAX_DEPTH + 2):
        frontier = (frontier @ up) > found
        if not frontier.nnz:
            return found
        found = found + frontier.astype(np.int16) * np.int16(links + 1)
        if found.nnz > MAX_SUBSUMERS:
            break
    raise WordkinError(
        f"The hierarchy has over {MAX_SUBSUMERS:,} pairs of a term and an ancestor, or a route of over "
        f"{MAX_DEPTH:,} links. Are its columns child and parent?"
    )


def _vocabulary(draft: Draft) -> tuple[Entries, Inflection]:
    return _entries(draft), Inflection(_irregular(draft), draft.endings)


def _entries(draft: Draft) -> Entries:
    entries: Entries = {}
    for word, synset, count in draft.senses:
        pos = draft.synsets[synset].pos.replace("s", "a")
        senses = entries.setdefault(normal_form(word), {}).setdefault(pos, {})
        senses[synset] = senses.get(synset, 0) + count
    return entries


def _irregular(draft: Draft) -> dict[str, dict[str, list[str]]]:
    forms: dict[str, dict[str, list[str]]] = {pos: {} for pos in POS}
    for form, pos, base in dict.fromkeys(draft.irregular):
        forms[pos].setdefault(normal_form(form), []).append(normal_form(base))
    return forms


def _name(number: int, synset: Synset, entries: Entries) -> str:
    """`car.n.01`: its first word, and which sense of that word it is."""
    if not synset.lemmas:
        return synset.label
    word, pos = normal_form(synset.lemmas[0]), synset.pos.replace("s", "a")
    return f"{word.replace(' ', '_')}.{pos}.{list(entries[word][pos]).index(number) + 1:02}"


def _words(draft: Draft, entries: Entries, inflection: Inflection) -> dict[str, np.ndarray]:
    spelling, tagged = {}, Counter[str]()
    for word, _, count in draft.senses:
        spelling[key := normal_form(word)] = word
        tagged[key] += count
    keys = sorted(entries, key=lambda key: (-tagged[key], spelling[key]))
    start, own = [0], []
    senses: list[int] = []
    counts: list[int] = []
    for key in keys:
        for pos in POS:
            mine = entries[key].get(pos, {})
            row = dict(mine)
            for base in inflection.bases(key, pos):
                row |= {s: n for s, n in entries.get(base, {}).get(pos, {}).items() if s not in row}
            senses += row
            counts += row.values()
            own += [synset in mine for synset in row]
            start.append(len(senses))
    return {
        "packed_words": pack([spelling[key] for key in keys]),
        "packed_keys": pack(keys),
        "sense_start": np.array(start, np.int64),
        "sense": np.array(senses, np.int32),
        "sense_is_own": np.array(own, bool),
        "sense_count": np.array(counts, np.int64),
    }


def _mentions(synsets: list[Synset], entries: Entries, inflection: Inflection) -> dict[str, np.ndarray]:
    """Each word of a gloss is taken in its most often tagged sense. A word in very many says nothing."""
    glosses = [set(re.findall(r"\w+", synset.gloss.lower())) for synset in synsets]
    meanings = {}
    for word, uses in Counter(word for gloss in glosses for word in gloss).items():
        forms = [(form, pos) for pos in POS for form in (word, *inflection.bases(word, pos))]
        senses = [sense for form, pos in forms for sense in entries.get(form, {}).get(pos, {}).items()]
        if senses and uses <= max(_COMMON_SHARE * len(synsets), _COMMON_LEAST):
            meanings[word] = max(senses, key=lambda sense: sense[1])[0]
    rows = [sorted({meanings[word] for word in gloss if word in meanings}) for gloss in glosses]
    return {
        "mention_start": np.cumsum([0, *map(len, rows)]),
        "mention": np.array([synset for row in rows for synset in row], np.int32),
    }
