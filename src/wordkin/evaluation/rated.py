"""Rated pairs (Mohammad and Hirst §2.6): correlation with people's ratings."""

from typing import Any

import numpy as np

from wordkin.evaluation import statistics
from wordkin.evaluation.gold import RatedPairs
from wordkin.evaluation.protocol import Protocol, Trial, closeness
from wordkin.scorers.query import Query


class Ratings(Protocol):
    items, metric = "pairs", "spearman"
    statistic = staticmethod(statistics.spearman)

    def __init__(self, gold: RatedPairs) -> None:
        self.gold, self.dataset = gold, gold.name

    def trial(self, scoring: Query) -> Trial:
        sides = self.gold.firsts, self.gold.seconds
        firsts, seconds = (list(map(scoring.tagged, side, self.gold.pos)) for side in sides)
        scores = closeness(scoring.pairs(firsts, seconds), scoring.kind)
        return Trial(np.column_stack([scores, self.gold.ratings]))

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        return {"pearson": statistics.estimate(statistics.pearson, values)}
