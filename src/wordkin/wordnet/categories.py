"""Gathering synsets into coarse categories, like those of Roget's thesaurus."""

import numpy as np

from wordkin.wordnet.graph import Graph
from wordkin.wordnet.readers.draft import POS, Link


def categories(graph: Graph, weights: np.ndarray, size: float) -> np.ndarray:
    """The synset that heads each synset's category.

    From the leaves up, a synset heads one as soon as the `weights` of it and of all beneath it that is in
    no category yet come to `size`. What is left at a root is a category too.
    """
    rank, parent = _tree(graph)
    order = np.argsort(rank, kind="stable").tolist()
    gathered, head = weights.tolist(), list(range(len(graph)))
    for synset in reversed(order):
        if gathered[synset] < size and parent[synset] >= 0:
            gathered[parent[synset]] += gathered[synset]
    for synset in order:
        if gathered[synset] < size and parent[synset] >= 0:
            head[synset] = head[parent[synset]]
    return np.array(head, np.int32)


def _tree(graph: Graph) -> tuple[np.ndarray, list[int]]:
    """A rank that is lower for a parent than for its children, and one parent for each synset, or -1.

    Adjectives and adverbs have no hypernyms, so they hang under the head adjective, the noun or the verb
    that they go with.
    """
    unrooted = graph.pos >= POS.index("a")
    rank = graph.depth + unrooted * (graph.depth.max() + 2 * graph.pos.astype(np.int64) + graph.satellite)
    parent = np.full(len(graph), -1)
    source, target = graph.link_source, graph.link_target
    # The last kind that a synset has decides.
    for kind in (Link.DERIVATION, Link.ATTRIBUTE, Link.PERTAINYM, Link.SIMILAR, Link.HYPERNYM):
        usable = (graph.link_kind == kind) & (rank[target] < rank[source])
        links = np.flatnonzero(usable if kind == Link.HYPERNYM else usable & unrooted[source])
        children, first = np.unique(source[links], return_index=True)
        parent[children] = target[links[first]]
    return rank, parent.tolist()
