"""Letting the forms of a word share their evidence, with no dictionary.

`boast` may be seen ten times, and `boasts`, `boasted` and `boasting` fifty. Two words count as forms of each
other if they differ only in a short ending and their vectors are already alike, which rules out `boat`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from wordkin.measures.engine.engines import Dense, whole_numbers

SHORTEST_STEM, LONGEST_ENDING, LEAST_COSINE = 3, 3, 0.2
_SPAN = 4_000


def pool_forms(
    words: Sequence[str], frequencies: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's vector plus those of its other forms, as `whole_numbers`. A rarer form counts for less."""
    spans = [slice(start, start + _SPAN) for start in range(0, len(words), _SPAN)]
    scales = np.concatenate([whole_numbers(codes[span], np.int8)[1] for span in spans])
    cosine, (near, far) = Dense(codes, scales), _stems(words)
    near_words, far_words = near.T.tocsr(), far.T.tocsr()
    pooled, pooled_scales = np.empty_like(codes), np.empty_like(scales)
    for span in spans:
        alike = (near[span] @ far_words + far[span] @ near_words).sorted_indices().tocoo()
        rows, others = alike.row.astype(np.int32), alike.col.astype(np.int32)
        own = rows + np.int32(span.start)
        forms = (own != others) & (cosine.pairs(own, others, 1) > LEAST_COSINE)
        weights = (
            np.minimum(frequencies[others] / np.maximum(frequencies[own], 1), 1) ** 0.25 * scales[others]
        )
        needed, places = np.unique(others[forms], return_inverse=True)
        added = (
            csr_array((weights[forms], (rows[forms], places)), (alike.shape[0], len(needed))) @ codes[needed]
        )
        pooled[span], pooled_scales[span] = whole_numbers(
            codes[span] * scales[span, np.newaxis] + added, np.int8
        )
    return pooled, pooled_scales


def _stems(words: Sequence[str]) -> tuple[csr_array, csr_array]:
    """Words by stems: those left by taking at most one letter off, and by taking any short ending off."""
    lengths = np.array([0 if any(map(str.isdigit, word)) else len(word) for word in words])
    rows = [np.flatnonzero(lengths - cut >= SHORTEST_STEM) for cut in range(LONGEST_ENDING + 1)]
    # Hashes stand in for the stems, which as strings would take ten times the memory.
    stems = (hash(words[i][: -cut or None]) for cut, some in enumerate(rows) for i in some.tolist())
    distinct, columns = np.unique(np.fromiter(stems, np.int64), return_inverse=True)

    def table(cuts: int) -> csr_array:
        some = np.concatenate(rows[: cuts + 1])
        return csr_array(
            (np.ones(len(some), bool), (some, columns[: len(some)])), (len(words), len(distinct))
        )

    return table(1), table(LONGEST_ENDING)
