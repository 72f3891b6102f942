"""From features to the probability of each relation, by multinomial logistic regression.

Its terms add up, so each reason has a part in a verdict. `fit/ranker.py` writes the weights, to `weights.tsv`.
"""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from wordkin.relations.features import Pairs, features_of

LEARNED = ("synonym", "opposite", "sibling", "derived")  # each is weighed against being none of them
SYNONYM, OPPOSITE, SIBLING, DERIVED = range(len(LEARNED))
BASE = "base"  # the reason that stands for how common each relation is
ENCODER, REVIEW = "encoder", "review"  # the reasons that a user's own evidence adds
WEIGHTS = Path(__file__).with_name("weights.tsv")


@dataclass(frozen=True, eq=False)
class Judged:
    """`parts` has each reason's log-odds, for each of LEARNED and each place on the shortlists."""

    pairs: Pairs
    features: Mapping[str, np.ndarray]
    parts: Mapping[str, np.ndarray]

    @cached_property
    def probabilities(self) -> np.ndarray:
        """For each of LEARNED. All are 0 where a shortlist has no word."""
        return probabilities_of(np.sum(list(self.parts.values()), axis=0)) * self.pairs.lists.listed


def probabilities_of(log_odds: np.ndarray) -> np.ndarray:
    odds = np.exp(log_odds.clip(-30, 30))
    return odds / (1 + odds.sum(axis=0))


def judge(pairs: Pairs) -> Judged:
    features, parts = features_of(pairs), dict[str, np.ndarray]()
    for name, weights in read_weights()[ranker_of(pairs)].items():
        part = parts.setdefault(name.partition("/")[0], np.zeros((len(LEARNED), *pairs.shape), np.float32))
        part += weights[:, None, None] * (1 if name == BASE else features[name])
    # Words of one stem are often akin, but what `lose` shares with `love` is no stem.
    for spelled in parts["spelling"]:
        np.minimum(spelled, pairs.mean(spelled), out=spelled, where=pairs.alike_by_chance)
    return Judged(pairs, features, parts)


def ranker_of(pairs: Pairs) -> str:
    return "full" if pairs.material.has_evidence else "plain"


@cache
def read_weights() -> dict[str, dict[str, np.ndarray]]:
    """For each ranker and each of its features, a weight for each of LEARNED."""
    rankers: dict[str, dict[str, np.ndarray]] = {}
    lines = (line for line in WEIGHTS.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    for row in csv.DictReader(lines, delimiter="\t"):
        weights = np.array([row[relation] for relation in LEARNED], np.float32)
        rankers.setdefault(row["ranker"], {})[row["feature"]] = weights
    return rankers
