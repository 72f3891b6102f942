"""Running many queries against the documents: the kernels that score them, and what a rule does to a first page."""

import numpy as np
from scipy.sparse import csr_array

from wordkin.runtime.jit import kernel
from wordkin.search.documents import ABSENT, Documents

_PAGE = 10  # documents

Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix, as kernels take it


def arrays_of(matrix: csr_array) -> Sparse:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data


def regrets(documents: Documents, queries: np.ndarray, added: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of terms: if the `added` ones are wanted, the share of score that the first page misses now."""
    rows = (np.ascontiguousarray(terms, np.int32) for terms in (queries, added))
    return _regrets(*rows, weights, arrays_of(documents.postings), len(documents))


@kernel(nogil=True)
def add_scores(
    terms: np.ndarray,
    weights: np.ndarray,
    postings: Sparse,
    scores: np.ndarray,
    touched: np.ndarray,
    size: int,
) -> int:
    """`touched[:size]` lists the documents that score, and has a place to spare. Returns the new size."""
    for n, term in enumerate(terms):
        if term > ABSENT:
            for posting in range(postings[0][term], postings[0][term + 1]):
                document = postings[1][posting]
                touched[size] = document
                size += scores[document] == 0
                scores[document] += weights[n] * postings[2][posting]
    return size


@kernel(nogil=True)
def best_of(touched: np.ndarray, scores: np.ndarray, best: np.ndarray) -> int:
    """Fill `best` with those of `touched` that score most and above 0, in order. Returns how many there are."""
    size, least = 0, 0.0
    for item in touched:
        if scores[item] > least:
            size = min(size + 1, len(best))
            at = size - 1
            while at and scores[best[at - 1]] < scores[item]:
                best[at] = best[at - 1]
                at -= 1
            best[at] = item
            if size == len(best):
                least = scores[best[size - 1]]
    return size


@kernel(nogil=True)
def _regrets(
    queries: np.ndarray, added: np.ndarray, weights: np.ndarray, postings: Sparse, n_documents: int
) -> np.ndarray:
    scores, touched = np.zeros(n_documents), np.empty(n_documents + 1, np.int32)
    before, after = np.empty(_PAGE, np.int32), np.empty(_PAGE, np.int32)
    found, ones = np.zeros(len(queries)), np.ones(max(queries.shape[1], added.shape[1]))
    for row in range(len(queries)):
        size = add_scores(queries[row], ones, postings, scores, touched, 0)
        old = before[: best_of(touched[:size], scores, before)]
        size = add_scores(added[row], weights[row] * ones, postings, scores, touched, size)
        new = after[: best_of(touched[:size], scores, after)]
        found[row] = 1 - scores[old].sum() / scores[new].sum()
        for document in touched[:size]:
            scores[document] = 0
    return found
