"""Taxonomy (Peirsman §4.1): how a noun's nearest neighbour stands to it in a wordnet."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from wordkin import statistics
from wordkin.evaluation.nouns import neighbors_among
from wordkin.evaluation.protocol import Protocol, Setup, Trial, as_wordnet, register
from wordkin.io.paths import PathLike
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.scorers.network import WordNet
from wordkin.scorers.query import Query

ENVIRONMENT = ("synonym", "hypernym", "hyponym", "co-hyponym")


@register("taxonomy")
class Taxonomy(Protocol):
    """A noun's values: its `wup` with its nearest neighbour, then 1 or 0 for each of `ENVIRONMENT`."""

    takes = ("nouns",)
    items, metric = "nouns", "wup"

    def __init__(self, net: WordNet, nouns: Sequence[str]) -> None:
        self.net, self.nouns, self.dataset = net, list(nouns), net.title

    @classmethod
    def make(cls, gold: WordNet | PathLike, setup: Setup) -> Self:
        net = as_wordnet(gold)
        return cls(net, setup.nouns(net))

    def trial(self, query: Query) -> Trial:
        return self.judge(neighbors_among(query, self.nouns, 1)[0])

    def judge(self, neighbors: np.ndarray) -> Trial:
        """`neighbors` has a row of positions in `nouns` for each noun."""
        nearest = [self.nouns[n] if n >= 0 else "" for n in neighbors[:, 0].tolist()]
        wup = self.net.using(measure="wup", pos="n").pairs(self.nouns, nearest)
        relations = np.array(self.net.relations(self.nouns, nearest, "n"))
        return Trial(np.column_stack([wup, *(relations == name for name in ENVIRONMENT)]))

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        shares = values[:, 1:].sum(axis=0) / (len(values) or np.nan)
        return {"environment": float(shares.sum()), **dict(zip(ENVIRONMENT, shares.tolist(), strict=True))}

    def compare(self, values: Mapping[str, np.ndarray]) -> Table:
        if len(values) < 3 or not len(next(iter(values.values()))):
            return super().compare(values)
        test, pairs = statistics.friedman({name: found[:, 0] for name, found in values.items()})
        result = "χ² = {chi_squared:.1f}, df = {df}, p = {p:.3g}".format(**test)
        note(f"Friedman's test on wup: {result}. The differences are in mean rank.")
        return pairs
