"""Thesaurus agreement: how alike two thesauri's entries are (Lin 1998; Yoshida et al. 2003)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from wordkin.evaluation.nouns import neighbors_among
from wordkin.evaluation.protocol import Protocol, Setup, Trial, as_similarity, as_wordnet, register
from wordkin.io.paths import PathLike
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer


@register("agreement")
class Agreement(Protocol):
    """A noun's values: the cosine of its two entries, their root-mean-square difference, and their overlap.

    Each entry is scaled so that its nearest neighbour scores 1.
    """

    takes = ("nouns", "nouns_from")
    items, metric = "nouns", "cosine"

    def __init__(self, reference: Query, nouns: Sequence[str], dataset: str, k: int = 100) -> None:
        self.nouns, self.dataset, self.k = list(nouns), dataset, min(k, len(nouns) - 1)
        self._reference = self._entries(reference)

    @classmethod
    def make(cls, gold: Scorer | PathLike, setup: Setup) -> Self:
        reference = as_scorer(gold)
        if reference.family != "wordnet":
            return cls(reference.using(), setup.nouns(also_known_to=[reference]), str(gold))
        net = as_wordnet(reference)
        return cls(net.using(measure="lin-ic", pos="n"), setup.nouns(net, also_known_to=[net]), net.title)

    def _entries(self, query: Query) -> csr_array:
        neighbors, scores = neighbors_among(query, self.nouns, self.k)
        scores = as_similarity(scores, query.kind)
        rows, ranks = np.nonzero((neighbors >= 0) & (scores > 0))
        cells = scores[rows, ranks] / scores[rows, 0], (rows, neighbors[rows, ranks])
        return csr_array(cells, shape=(len(self.nouns),) * 2)

    def trial(self, query: Query) -> Trial:
        a, b = self._entries(query), self._reference
        with np.errstate(invalid="ignore"):  # an empty entry is not covered
            cosine = (a * b).sum(1) / np.sqrt((a * a).sum(1) * (b * b).sum(1))
            rms = np.sqrt((a - b).power(2).sum(1) / np.diff((a + b).indptr))
        return Trial(np.column_stack([cosine, rms, np.diff((a * b).indptr) / self.k]))

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        rms, overlap = (values[:, 1:].sum(axis=0) / (len(values) or np.nan)).tolist()
        return {"rms_difference": rms, "overlap": overlap, "k": self.k}
