"""Direction (Mohammad and Hirst §4.5): whether an asymmetric measure tells a hypernym from its hyponym."""

from typing import Self

import numpy as np

from wordkin.errors import WordkinError
from wordkin.evaluation.datasets import locate
from wordkin.evaluation.gold import read_relations
from wordkin.evaluation.protocol import Protocol, Setup, Trial, closeness, register
from wordkin.io.paths import PathLike
from wordkin.results import Table
from wordkin.scorers.query import Query
from wordkin.scorers.space import Space


@register("direction")
class Direction(Protocol):
    """Right where the score from the hyponym to the hypernym is the closer of the two. A tie is half right."""

    items, metric = "pairs", "accuracy"

    def __init__(self, relations: Table, dataset: str, frequencies: Space | None = None) -> None:
        pairs = []
        for row in relations:
            if row["relation"].lower().startswith(("hyper", "hyp-")):
                pairs.append((row["concept"], row["relatum"]))
            elif row["relation"].lower().startswith(("hypo", "r-hyp-")):
                pairs.append((row["relatum"], row["concept"]))
        if not pairs:
            raise WordkinError(f"{dataset} has no pair whose relation is hyper or hypo.")
        self.hyponyms, self.hypernyms = map(list, zip(*dict.fromkeys(pairs), strict=True))
        self.dataset, self._space = dataset, frequencies

    @classmethod
    def make(cls, gold: PathLike, setup: Setup) -> Self:
        space = next((scorer.space for scorer in setup.scorers if scorer.family == "space"), None)
        return cls(read_relations(gold, encoding=setup.encoding(gold)), locate(gold)[1], space)

    def trial(self, query: Query) -> Trial:
        if query.symmetric:
            raise WordkinError(
                f"{query.name} is symmetric, so it has no direction. "
                "Try --measure skew, or --measure crm-mi-add --beta 1 --gamma 0."
            )
        up, down = query.pairs(self.hyponyms, self.hypernyms), query.pairs(self.hypernyms, self.hyponyms)
        return _higher(closeness(up, query.kind), closeness(down, query.kind))

    def baselines(self) -> dict[str, Trial]:
        if (space := self._space) is None:
            return {}
        sides = self.hypernyms, self.hyponyms
        counts = ([space.frequency(word) if word in space else np.nan for word in side] for side in sides)
        return {"more frequent": _higher(*map(np.array, counts))}


def _higher(right: np.ndarray, wrong: np.ndarray) -> Trial:
    return Trial(
        np.select([right > wrong, right == wrong, right < wrong], [1, 0.5, 0], np.nan)[:, np.newaxis]
    )
