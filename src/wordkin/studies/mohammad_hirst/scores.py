"""Scoring a list of word pairs in every way, a step for each."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from wordkin.runtime.progress import stage
from wordkin.scorers.concepts import Concepts
from wordkin.scorers.hybrid import Hybrid
from wordkin.scorers.network import WordNet
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.studies.mohammad_hirst.spaces import Spaces, narrowed, with_main_relations
from wordkin.studies.mohammad_hirst.variants import FEW_RELATIONS, SYNTAX, WINDOW, Variant, variant
from wordkin.studies.steps import Saved, Steps, checksum
from wordkin.wordnet.measures import MEASURES

HYBRID = "hybrid"
CONCEPT_MEASURES = ("cosine", "lin", "jsd")
CONCEPT_SIZES = {"synsets": None, "categories": 30}  # the words that a concept gathers

Pairs = Sequence[tuple[str, str]]
Scores = dict[str, np.ndarray]  # for each scoring, the closeness of each pair: higher is closer


def wordnet_name(measure: str) -> str:
    return f"wordnet {measure}"


def concept_name(concepts: str, of: Variant) -> str:
    return f"{of.name} of {concepts}"


class PairScorer:
    def __init__(self, steps: Steps, spaces: Spaces, pairs: Pairs) -> None:
        self.steps, self.spaces, self.pairs = steps, spaces, list(pairs)
        self._key = checksum(self.pairs)

    def in_corpus(self, variants: Iterable[Variant]) -> Scores:
        @cache
        def space(context: str) -> Space:
            if context == FEW_RELATIONS:
                return with_main_relations(space(SYNTAX))
            return narrowed(self.spaces[context], (word for pair in self.pairs for word in pair))

        variants, scores = list(variants), {}
        with stage(f"Scoring {len(self.pairs):,} pairs in {len(variants):,} ways", len(variants)) as advance:
            for each in variants:
                model = self.spaces.identity(SYNTAX if each.context == FEW_RELATIONS else each.context)
                scorer = partial(space, each.context)
                scores[each.name] = self._step((each.context, model), scorer, **dict(each.options))
                advance(1)
        return scores

    def in_wordnet(self, net: WordNet, identity: str) -> Scores:
        scores = {wordnet_name(name): self._step(identity, lambda: net, measure=name) for name in MEASURES}
        key = HYBRID, identity, self.spaces.identity(WINDOW)
        return scores | {HYBRID: self._step(key, lambda: Hybrid(self.spaces[WINDOW], net), measure="cosine")}

    def by_concepts(self, net: WordNet, identity: str) -> Scores:
        scores = {}
        for context in self.spaces.options:
            for label, size in CONCEPT_SIZES.items():
                concepts = cache(lambda c=context, n=size: Concepts(self.spaces[c], net, concept_size=n))
                for each in (variant(context, measure) for measure in CONCEPT_MEASURES):
                    key = label, identity, self.spaces.identity(context)
                    scores[concept_name(label, each)] = self._step(key, concepts, **dict(each.options))
        return scores

    def _step(self, identity: object, scorer: Callable[[], Scorer], **options: Any) -> np.ndarray:
        def score() -> Saved:
            scoring = scorer().using(threads=self.spaces.material.threads, **options)
            scores = scoring.pairs([first for first, _ in self.pairs], [second for _, second in self.pairs])
            return {"scores": scores if scoring.kind == "similarity" else -scores}

        return self.steps.run(("pairs", self._key, identity, options), score)["scores"]
