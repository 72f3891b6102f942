"""Holding out a fifth of a corpus's pairs, for the protocols that predict pairs never seen."""

import numpy as np
from scipy.sparse import csr_array

from wordkin.evaluation.statistics import SEED
from wordkin.scorers.space import Space

TRAINING_SHARE = 0.8


def split_pairs(space: Space) -> tuple[Space, csr_array]:
    """A space of a random four fifths of the occurrences, and the other occurrences of pairs that it lacks."""
    counts = space.counts
    kept = np.random.default_rng(SEED).binomial(counts.data, TRAINING_SHARE)
    cells = counts.indices, counts.indptr
    training = csr_array((kept, *cells), counts.shape)
    unseen = csr_array((np.where(kept == 0, counts.data, 0), *cells), counts.shape, copy=True)
    unseen.eliminate_zeros()
    return Space.from_counts(training, space.words, space.contexts), unseen


def occurrences(unseen: csr_array, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each held-out occurrence, or of a random `most` of them."""
    cells = unseen.tocoo()
    chosen = np.repeat(np.arange(cells.nnz), cells.data)
    chosen = np.sort(np.random.default_rng(SEED).permutation(chosen)[:most])
    return cells.row[chosen], cells.col[chosen]
