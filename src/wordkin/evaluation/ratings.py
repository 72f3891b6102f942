"""Rated pairs (Mohammad and Hirst §2.6): correlation with people's ratings."""

from typing import Any, Self

import numpy as np

from wordkin import statistics
from wordkin.evaluation.gold import RatedPairs, read_rated_pairs
from wordkin.evaluation.protocol import Protocol, Setup, Trial, closeness, register
from wordkin.io.paths import PathLike
from wordkin.scorers.query import Query


@register("pairs")
class Ratings(Protocol):
    """A pair's values: its closeness, and its rating."""

    takes = ("score_column",)
    items, metric = "pairs", "spearman"
    statistic = staticmethod(statistics.rank_correlation)

    def __init__(self, gold: RatedPairs) -> None:
        self.gold, self.dataset = gold, gold.name
        self.example = " and ".join(map(repr, gold.firsts[:1] + gold.seconds[:1]))

    @classmethod
    def make(cls, gold: PathLike | RatedPairs, setup: Setup) -> Self:
        if isinstance(gold, RatedPairs):
            return cls(gold)
        return cls(
            read_rated_pairs(gold, score_column=setup.options.score_column, encoding=setup.encoding(gold))
        )

    def trial(self, query: Query) -> Trial:
        sides = self.gold.firsts, self.gold.seconds
        firsts, seconds = (list(map(query.tagged, side, self.gold.pos)) for side in sides)
        scores = closeness(query.pairs(firsts, seconds), query.kind)
        return Trial(np.column_stack([scores, self.gold.ratings]))

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        return {"pearson": statistics.pearson(*values.T)}
