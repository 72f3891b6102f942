"""Related words: those that stand out in the documents that a word's queries find.

This is relevance feedback, done beforehand. What each query would gain is shared out among its words, and a word's
rules are the mean over its queries. So a word that is asked for in many senses gets few, and light ones.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from wordkin.review.rules import Rule, Words
from wordkin.runtime.jit import kernel
from wordkin.search.documents import ABSENT
from wordkin.search.log import Log
from wordkin.search.ranking import Sparse, add_scores, arrays_of, best_of
from wordkin.sparse import batches, reciprocal, scaled_rows

_DOCUMENTS, _TERMS = 20, 30  # the best of a query, and what is taken from them
_SHARPNESS = 0.7  # a document counts by exp(this × its BM25 score), since BM25 is roughly log odds
# What a query's related words weigh together, for each word of the query. Short documents such as titles say
# little, so with documents of _HALF_MASS_AT words it is half of _MASS.
_MASS, _HALF_MASS_AT = 0.65, 10
_QUERIES = 30  # only so many of a key's queries are run, the commonest
LEAST_WEIGHT, _HEAVIEST = 0.01, 0.3
_BATCH_QUERIES = 50_000


def related(log: Log, uses: Mapping[Words, Sequence[int]], meanings: csr_array, k: int) -> Iterator[Rule]:
    """At most `k` for each key of `uses`. Its row of `meanings` has the weight of each term that it finds so far."""
    documents, keys = log.documents, list(uses)
    everywhere = _matrix(list(uses.values()), len(log.queries))
    sampled = _matrix([queries[:_QUERIES] for queries in uses.values()], len(log.queries))
    needed = np.unique(sampled.indices)
    everywhere, sampled = everywhere[:, needed], sampled[:, needed]
    wanted = np.array(
        [len(label) > 1 and label not in documents.analyzer.common for label in documents.labels]
    )
    wanted &= documents.spread > 1  # a term of one document finds no other
    found = _feedback(log, (everywhere.T @ meanings).tocsr(), wanted)
    # A key's part in a query goes by what it can score. `please` is no topic, however rare in documents. A
    # misspelling has no part either, or its related words would outlive a rejection of its correction.
    own = documents.terms(keys)
    topical = [not documents.analyzer.common.issuperset(key) for key in keys] & (own != ABSENT).all(axis=1)
    power = (meanings @ documents.idf) * topical
    per_power = (everywhere.T @ (power > 0)) * reciprocal(everywhere.T @ power)
    asked = csr_array(sampled * log.counts[needed])
    mass = _MASS * (length := documents.lengths.mean()) / (length + _HALF_MASS_AT)
    if not log.is_real:  # it is only a guess that people ask for these words, and in these senses
        mass *= 0 if documents.are_titles else 0.5  # among titles, that guess does more harm than good
    shares = scaled_rows(csr_array(asked * per_power), mass * power * reciprocal(asked.sum(axis=1)))
    owners, terms, weights = _strongest(shares, found, k)
    both = documents.having(np.column_stack([own[owners], terms]))
    confidences = both / (documents.spread[terms] + 1)
    by_chance = documents.having(own)[owners] / len(documents) * documents.spread[terms]
    kept = (column[both > by_chance].tolist() for column in (owners, terms, weights, confidences))
    for key, term, weight, confidence in zip(*kept, strict=True):
        yield Rule(" ".join(keys[key]), documents.labels[term], "related", min(weight, _HEAVIEST), confidence)


def _strongest(shares: csr_array, found: csr_array, k: int) -> list[np.ndarray]:
    """The row, column and value of the `k` greatest cells in each row of the product."""
    parts = [(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0))]
    for batch in batches(np.diff(shares.indptr), _BATCH_QUERIES):
        cells = (shares[batch] @ found).tocoo()
        order = np.flatnonzero(cells.data >= LEAST_WEIGHT)
        order = order[np.lexsort((cells.col[order], -cells.data[order], cells.row[order]))]
        order = order[np.arange(len(order)) - cells.row[order].searchsorted(cells.row[order]) < k]
        parts.append((batch.start + cells.row[order], cells.col[order], cells.data[order]))
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def _matrix(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.array([column for row in rows for column in row], np.int64)
    return csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))


def _feedback(log: Log, queries: csr_array, wanted: np.ndarray) -> csr_array:
    """The terms that each query would gain, with shares that sum to 1."""
    documents = log.documents
    terms, shares = (np.zeros((queries.shape[0], _TERMS), kind) for kind in (np.int32, np.float32))
    arrays = map(arrays_of, (queries, documents.postings, documents.scored))
    _expand(*arrays, documents.idf, documents.spread, wanted, terms, shares)
    ends = np.arange(len(terms) + 1) * _TERMS
    return csr_array((shares.ravel(), terms.ravel(), ends), queries.shape)


@kernel(nogil=True)
def _expand(
    queries: Sparse,
    postings: Sparse,
    contents: Sparse,
    idf: np.ndarray,
    spread: np.ndarray,
    wanted: np.ndarray,
    terms: np.ndarray,
    shares: np.ndarray,
) -> None:
    """A term's merit is its strength in the best documents, times the logarithm of how much likelier it is there."""
    n_documents = len(contents[0]) - 1
    scores, top = np.zeros(n_documents), np.empty(_DOCUMENTS, np.int32)
    merit, presence = np.zeros(len(idf)), np.zeros(len(idf))
    touched = np.empty(max(n_documents, len(idf)) + 1, np.int32)
    chances = np.empty(_DOCUMENTS)
    for query in range(len(terms)):
        cells = slice(queries[0][query], queries[0][query + 1])
        size = add_scores(queries[1][cells], queries[2][cells], postings, scores, touched, 0)
        found = best_of(touched[:size], scores, top)
        for n in range(found):
            chances[n] = np.exp(_SHARPNESS * (scores[top[n]] - scores[top[0]]))
        total = chances[:found].sum()
        for document in touched[:size]:
            scores[document] = 0
        size = 0
        for n in range(found):
            for cell in range(contents[0][top[n]], contents[0][top[n] + 1]):
                term = contents[1][cell]
                touched[size] = term
                size += presence[term] == 0
                presence[term] += chances[n] / total
                merit[term] += chances[n] / total * contents[2][cell] / idf[term]
        for term in touched[:size]:
            merit[term] *= np.log(presence[term] * n_documents / (spread[term] + 1)) if wanted[term] else 0
        merit[queries[1][cells]] = 0
        found = best_of(touched[:size], merit, terms[query])
        total = merit[terms[query, :found]].sum()
        for n in range(found):
            shares[query, n] = merit[terms[query, n]] / total
        for term in touched[:size]:
            merit[term] = presence[term] = 0
