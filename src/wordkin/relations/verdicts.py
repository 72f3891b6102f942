"""Which relation each word on a shortlist is given, from its probabilities and a few rules."""

from dataclasses import dataclass

import numpy as np

from wordkin.relations.features import respelled
from wordkin.relations.ranker import DERIVED, OPPOSITE, SIBLING, SYNONYM, Judged
from wordkin.relations.shortlists import IS_NAME
from wordkin.results import RELATIONS

NONE = -1  # too far off to be listed
# The least probability of each. They are low, since wordnets confirm only some of the true pairs.
_LEAST_SYNONYM, _LEAST_OPPOSITE, _LEAST_SIBLING, _LEAST_DERIVED, _LEAST_VARIANT = 0.08, 0.1, 0.12, 0.15, 0.25
_LEAST_FIRST_OPPOSITE = 0.05
_RELATED = 20  # of the nearest, those that are nothing else


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each array has the shape of the shortlists."""

    judged: Judged
    relations: np.ndarray  # places in RELATIONS, or NONE
    confidences: np.ndarray
    merits: np.ndarray  # what a relation's words are ranked by
    synonymy: np.ndarray  # the probability of a synonym; 0 for a word that is ruled out as one


def verdicts_of(judged: Judged) -> Verdicts:
    pairs, p = judged.pairs, judged.probabilities
    lists, names, lemmas = pairs.lists, pairs.material.names, pairs.material.lemmas
    listed = lists.listed & (lemmas[pairs.others] != lemmas[pairs.heads])
    near = np.arange(pairs.shape[1]) < _RELATED
    name = (names[pairs.others] >= IS_NAME) & (names[pairs.heads] < IS_NAME)
    first = (p[OPPOSITE] == p[OPPOSITE].max(axis=1, keepdims=True)) & (p[OPPOSITE] >= _LEAST_FIRST_OPPOSITE)
    # An opposite among the synonyms does more harm than a synonym among the opposites.
    opposite = ~name & (first | (p[OPPOSITE] >= _LEAST_OPPOSITE)) & (2 * p[OPPOSITE] >= p[SYNONYM])
    derived = ~name & (p[DERIVED] >= _LEAST_DERIVED) & (p[DERIVED] >= p[SYNONYM])
    rules = {  # the first that holds decides
        "variant": (respelled(pairs) & (p[SYNONYM] >= _LEAST_VARIANT), p[SYNONYM]),
        "name": (name & near, names[pairs.others]),
        "opposite": (opposite, p[OPPOSITE]),
        "derived": (derived, p[DERIVED]),
        "synonym": (~name & (p[SYNONYM] >= _LEAST_SYNONYM) & (2 * p[SYNONYM] >= p[SIBLING]), p[SYNONYM]),
        "sibling": (~name & (p[SIBLING] >= _LEAST_SIBLING), p[SIBLING]),
        "related": (near, 1 - p.sum(axis=0)),
    }
    holds = [listed & condition for condition, _ in rules.values()]
    relations = np.select(holds, [RELATIONS.index(relation) for relation in rules], NONE)
    confidences = np.select(holds, [confidence for _, confidence in rules.values()], 1 - p.sum(axis=0))
    by_closeness = np.isin(relations, [RELATIONS.index("related"), RELATIONS.index("name")])
    merits = np.where(by_closeness, lists.scores, confidences)
    synonymy = p[SYNONYM] * (listed & ~name & ~opposite & ~derived)
    return Verdicts(judged, relations, confidences, merits, synonymy)
