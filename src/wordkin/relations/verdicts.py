"""Which relation each word on a shortlist is given, from its probabilities and a few rules."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from wordkin.relations.features import Pairs, looks_inflected, respelled
from wordkin.relations.material import IS_NAME
from wordkin.relations.ranker import DERIVED, LEARNED, OPPOSITE, SIBLING, SYNONYM, Judged
from wordkin.results import RELATIONS

if TYPE_CHECKING:
    from wordkin.relations.wordnet_links import Labels

NONE = -1  # too far off to be listed
# The least probability of each. They are low, since wordnets confirm only some of the true pairs.
_LEAST_SYNONYM, _LEAST_OPPOSITE, _LEAST_SIBLING, _LEAST_DERIVED, _LEAST_VARIANT = 0.08, 0.1, 0.12, 0.15, 0.25
_LEAST_FIRST_OPPOSITE = 0.05
_RELATED = 20  # of the nearest, those that are nothing else
_FIRM = 0.45  # a wordnet's label with this confidence wins, whatever the ranker says


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each array has the shape of the shortlists."""

    judged: Judged
    relations: np.ndarray  # places in RELATIONS, or NONE
    confidences: np.ndarray
    merits: np.ndarray  # what a relation's words are ranked by
    synonymy: np.ndarray  # the probability of a synonym; 0 for a word that is ruled out as one
    labels: "Labels | None" = None  # a wordnet's, where they count


def verdicts_of(judged: Judged) -> Verdicts:
    pairs, p = judged.pairs, judged.probabilities
    lists, names, lemmas = pairs.lists, pairs.model.name_shares, pairs.material.lemmas
    listed = lists.listed & (lemmas[pairs.others] != lemmas[pairs.heads])
    listed &= pairs.material.is_function_word[pairs.others] <= pairs.material.is_function_word[pairs.heads]
    near = np.arange(pairs.shape[1]) < _RELATED
    name = _is_name(pairs)
    first = (p[OPPOSITE] == p[OPPOSITE].max(axis=1, keepdims=True)) & (p[OPPOSITE] >= _LEAST_FIRST_OPPOSITE)
    # An opposite among the synonyms does more harm than a synonym among the opposites.
    opposite = ~name & (first | (p[OPPOSITE] >= _LEAST_OPPOSITE)) & (2 * p[OPPOSITE] >= p[SYNONYM])
    derived = ~name & (p[DERIVED] >= _LEAST_DERIVED) & (p[DERIVED] >= p[SYNONYM])
    if pairs.material.has_forms:  # of which no dictionary has all, and a model of 0.1.0 has no language
        derived |= ~name & looks_inflected(pairs)
    rules = {  # the first that holds decides
        "variant": (respelled(pairs) & ~pairs.alike_by_chance & (p[SYNONYM] >= _LEAST_VARIANT), p[SYNONYM]),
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
    merits = np.where(_is(relations, "related", "name"), lists.scores, confidences)
    synonymy = p[SYNONYM] * (listed & ~name & ~opposite & ~derived)
    return Verdicts(judged, relations, confidences, merits, synonymy)


def labelled(verdicts: Verdicts, labels: "Labels") -> Verdicts:
    """A wordnet's label adds to the ranker's confidence in that relation, and wins unless another has more."""
    p, old, said = verdicts.judged.probabilities, verdicts.relations, labels.relations
    own = np.select([_is(said, relation) for relation in LEARNED], list(p))
    confidences = own + (1 - own) * labels.trust
    counts = (labels.trust > 0) & (~_is(old, "variant") | _is(said, "synonym"))
    if labels.source.language:  # a taxonomy is the user's own, and always wins
        counts &= confidences >= np.where(_is(old, *LEARNED), verdicts.confidences, 0).clip(max=_FIRM)
        counts &= ~_is_name(verdicts.judged.pairs)  # a wordnet has every river under `river`
    synonymy = np.select(
        [_is(said, "synonym"), _is(said, "opposite")],
        [confidences, 0],
        verdicts.synonymy * (1 - labels.trust),
    )
    return Verdicts(
        verdicts.judged,
        np.where(counts & ~_is(old, "variant"), said, old),
        np.where(counts, confidences, verdicts.confidences),
        np.where(counts, confidences, verdicts.merits),
        np.where(counts, synonymy, verdicts.synonymy),
        replace(labels, trust=labels.trust * counts),
    )


def decided(verdicts: Verdicts, at: tuple[np.ndarray, np.ndarray], made: np.ndarray) -> Verdicts:
    """The pairs `at` these places were accepted as the relations `made`, or with NONE rejected."""
    relations, confidences, merits, synonymy = (
        values.copy()
        for values in (verdicts.relations, verdicts.confidences, verdicts.merits, verdicts.synonymy)
    )
    relations[at] = np.where(_is(made, "synonym") & _is(relations[at], "variant"), relations[at], made)
    confidences[at], merits[at], synonymy[at] = made != NONE, np.inf, _is(made, "synonym", "variant")
    return replace(verdicts, relations=relations, confidences=confidences, merits=merits, synonymy=synonymy)


def _is_name(pairs: Pairs) -> np.ndarray:
    """Whether the other word is a name, and the head word is none."""
    names = pairs.model.name_shares
    return (names[pairs.others] >= IS_NAME) & (names[pairs.heads] < IS_NAME)


def _is(relations: np.ndarray, *names: str) -> np.ndarray:
    return np.isin(relations, [RELATIONS.index(name) for name in names])
