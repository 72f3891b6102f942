"""Pseudo-words (Lee 1999): a noun's neighbours vote on which of two verbs it was the object of."""

from typing import ClassVar

import numpy as np

from wordkin import kwargs
from wordkin.errors import WordkinError
from wordkin.evaluation.holding_out import UnseenPairs, best_setting, held_out, occurrences, split_pairs
from wordkin.evaluation.nouns import neighbors_among
from wordkin.evaluation.protocol import Trial, register
from wordkin.scorers.query import Query
from wordkin.scorers.space import Space
from wordkin.statistics import SEED

NOUNS, MOST_TRIALS, NEIGHBORS = 1_000, 20_000, (10, 20, 50, 100, 200, 400)


@register("pseudo-words")
class PseudoWords(UnseenPairs):
    """A trial's value is 1 if the vote is wrong, ½ for a tie and 0 if it is right. Score with `space`."""

    counting: ClassVar[kwargs.BuildOptions] = {"relations": "obj", "pos": "NOUN"}
    items, metric, higher_is_better = "trials", "error", False

    def __init__(self, objects: Space, dataset: str = "verb-object pairs") -> None:
        """`objects` counts nouns by the verbs that they are objects of."""
        self.dataset = dataset
        self.space, unseen = split_pairs(objects)
        self.nouns = list(self.space.words[:NOUNS])
        self._verb_counts = self.space.counts.sum(axis=0)
        self._counts = self.space.counts[: len(self.nouns)].toarray().astype(np.float32)
        # Verbs are paired with their neighbours in frequency. An odd one out is its own rival, and gives no trial.
        order = np.lexsort((np.random.default_rng(SEED).random(len(self._verb_counts)), -self._verb_counts))
        rival = np.empty_like(order)
        rival[order] = order[(np.arange(len(order)) ^ 1).clip(max=len(order) - 1)]
        nouns, verbs = occurrences(unseen[: len(self.nouns)], MOST_TRIALS)
        fair = (
            (rival[verbs] != verbs)
            & (self._counts[nouns, rival[verbs]] == 0)
            & (self._verb_counts[verbs] > 0)
        )
        self._nouns, self._verbs, self._rivals = nouns[fair], verbs[fair], rival[verbs][fair]
        if fair.sum() < 8:
            raise WordkinError(
                f"The corpus gives {fair.sum()} unseen verb-object pairs to test on. Add text."
            )

    def votes(self, neighbors: np.ndarray, verbs: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """For each row of neighbours: 1 from each that prefers the verb, and -1 from each that prefers its rival."""
        lead = self._counts[neighbors, verbs[:, np.newaxis]] - self._counts[neighbors, rivals[:, np.newaxis]]
        return np.sign(lead) * (neighbors >= 0)

    def trial(self, query: Query) -> Trial:
        neighbors = neighbors_among(query, self.nouns, max(NEIGHBORS))[0][self._nouns]
        leads = self.votes(neighbors, self._verbs, self._rivals).cumsum(axis=1)
        leads[neighbors[:, 0] < 0] = np.nan
        k, errors = best_setting(self, ((k, _errors(leads[:, k - 1])) for k in NEIGHBORS))
        return Trial(errors, {"k": k})

    def baselines(self) -> dict[str, Trial]:
        leads = self._verb_counts[self._verbs] - self._verb_counts[self._rivals]
        return {"unigram back-off": Trial(held_out(_errors(leads)))}


def _errors(leads: np.ndarray) -> np.ndarray:
    return (1 - np.sign(leads, dtype=float))[:, np.newaxis] / 2
