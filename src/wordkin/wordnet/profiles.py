"""Counts for concepts from counts for words, with no sense-tagged text (Mohammad and Hirst 2006).

First each word's counts are shared out among its senses, and added up by coarse category. Then they are
estimated again: a word's count in a context goes to the sense whose category is likeliest to have that
context, going by the category's other words.
"""

import numpy as np
from scipy import sparse

from wordkin.association import pmi
from wordkin.runtime.jit import kernel
from wordkin.sparse import Rows, expand_ranges, reciprocal, row_sums, scaled_rows
from wordkin.wordnet.graph import POS, Graph, Link
from wordkin.wordnet.lexicon import SenseLists

EVIDENCE_SIZE = 30  # words in a category whose contexts decide between senses
SMOOTHING = 0.5  # the share of a category's likelihood that comes from the whole corpus
BORROWED = 100  # the counts that a synset borrows, and the contexts that each of its relatives lends


def sense_counts(graph: Graph, senses: SenseLists, counts: sparse.csr_array) -> sparse.csr_array:
    """A row for each synset, from a row of `counts` for each of `senses`. Unknown words are left out."""
    cells, words = expand_ranges(senses.start, senses.end)
    synsets, prior = senses.synsets[cells], _priors(senses)
    category = np.unique(category_heads(graph, senses, EVIDENCE_SIZE)[synsets], return_inverse=True)[1]
    pair = np.unique(words * len(graph) + category, return_inverse=True)[1]
    own, totals = np.bincount(pair, prior)[pair], counts.sum(axis=1, dtype=np.float64)[words]
    others = np.bincount(category, prior * totals)[category] - own * totals
    by_context = counts[senses.known].tocsc()
    chosen = np.empty(by_context.nnz, np.int32)
    _choose_senses(
        *(by_context.indptr.astype(np.int64), by_context.indices.astype(np.int32, copy=False)),
        by_context.data.astype(np.float64, copy=False),
        np.concatenate([[0], np.cumsum((senses.end - senses.start)[senses.known])]),
        *(category, prior, own, np.maximum(others, 1), counts.sum(axis=0) / counts.sum()),
        *(np.zeros(category.max() + 1), chosen),
    )
    shape = len(graph), counts.shape[1]
    result = sparse.csc_array((by_context.data, synsets[chosen], by_context.indptr), shape=shape).tocsr()
    result.sum_duplicates()
    return result


def _priors(senses: SenseLists) -> np.ndarray:
    """Each sense's share of its word: by how often it was tagged, plus one."""
    cells, words = expand_ranges(senses.start, senses.end)
    tagged = senses.counts[cells] + 1.0
    return tagged / np.bincount(words, tagged)[words]


@kernel(nogil=True, error_model="numpy")
def _choose_senses(start, word, count, first, category, prior, own, others, background, seen, chosen):  # type: ignore[no-untyped-def]
    """For each cell of a matrix stored by context, choose among its word's senses.

    `first[w]` to `first[w + 1]` are a word's senses. Each has a `category`, a `prior` share, the share of
    the word that its category has (`own`), and the total of the category's other words (`others`).
    """
    for context in range(len(start) - 1):
        for cell in range(start[context], start[context + 1]):
            for sense in range(first[word[cell]], first[word[cell] + 1]):
                seen[category[sense]] += count[cell] * prior[sense]
        for cell in range(start[context], start[context + 1]):
            best = -1.0
            for sense in range(first[word[cell]], first[word[cell] + 1]):
                rate = max(seen[category[sense]] - count[cell] * own[sense], 0) / others[sense]
                likelihood = prior[sense] * ((1 - SMOOTHING) * rate + SMOOTHING * background[context])
                if likelihood > best:
                    best, chosen[cell] = likelihood, sense
        seen[:] = 0


def category_heads(graph: Graph, senses: SenseLists, size: float) -> np.ndarray:
    """The synset that heads each synset's category. A category, as in Roget's, has about `size` words.

    A word counts in part towards each of its senses. From the leaves up, a synset gathers the words beneath
    it that are in no category yet, and heads one once it has `size`. What is left at a root is one too.
    """
    weights = np.bincount(senses.flat()[0], _priors(senses), len(graph))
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


def with_relatives(graph: Graph, counts: sparse.csr_array) -> sparse.csr_array:
    """Add a few counts from the synsets that each links to. They matter only where its own are few."""
    links = Rows(graph.link_start, graph.link_target, np.ones(len(graph.link_target)), len(graph)).to_scipy()
    borrowed = (BORROWED * _as_shares(links)) @ _as_shares(_strongest(counts))
    borrowed.sort_indices()  # SciPy adds sorted rows faster, and the sum is then sorted too
    return counts + borrowed


def _strongest(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row's cells with the highest count times PMI."""
    strongest, columns, grand = counts.astype(np.float64, copy=True), counts.sum(axis=0), counts.sum()
    for row in np.flatnonzero(np.diff(counts.indptr) > BORROWED):
        cells = slice(counts.indptr[row], counts.indptr[row + 1])
        values = strongest.data[cells]
        strength = values * pmi(values, values.sum(), columns[counts.indices[cells]], grand)
        values[np.argsort(-strength, kind="stable")[BORROWED:]] = 0
    strongest.eliminate_zeros()
    return strongest


def _as_shares(matrix: sparse.csr_array) -> sparse.csr_array:
    return scaled_rows(matrix, reciprocal(row_sums(matrix.indptr, matrix.data)))
