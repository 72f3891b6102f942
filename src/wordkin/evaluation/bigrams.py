"""Unseen bigrams (Dagan, Pereira and Lee 1994): estimate them from the first word's neighbours."""

from collections.abc import Iterator
from itertools import product
from typing import ClassVar, NamedTuple

import numpy as np

from wordkin import kwargs, statistics
from wordkin.errors import WordkinError
from wordkin.evaluation.holding_out import UnseenPairs, best_setting, held_out, occurrences, split_pairs
from wordkin.evaluation.nouns import neighbors_among
from wordkin.evaluation.protocol import Trial, closeness, register
from wordkin.scorers.query import Query
from wordkin.scorers.space import Space

FIRST_WORDS, SECOND_WORDS, MOST_BIGRAMS, DISCOUNTED = 2_000, 10_000, 20_000, 5


class Setting(NamedTuple):
    k: int = 100  # neighbours
    beta: float = 2  # the farthest of them weighs exp(−beta) of the nearest
    gamma: float = 0.3  # the share of the unigram estimate


SETTINGS = [Setting(*values) for values in product((30, 100, 300), (0, 2, 5), (0.05, 0.15, 0.3, 0.6))]


@register("bigrams")
class UnseenBigrams(UnseenPairs):
    """Katz's back-off keeps some probability for a word's unseen successors, and shares it out by their
    frequency. Here it is shared by a weighted mean over its neighbours. Score with `space`."""

    counting: ClassVar[kwargs.BuildOptions] = {"window": 1, "side": "right", "max_contexts": SECOND_WORDS}
    items, metric, higher_is_better = "bigrams", "perplexity", False
    statistic = staticmethod(lambda bits, samples: 2 ** statistics.mean(bits, samples))

    def __init__(self, bigrams: Space, dataset: str = "bigrams") -> None:
        """`bigrams` counts words by the word that follows."""
        self.dataset = dataset
        self.space, unseen = split_pairs(bigrams)
        self.firsts = list(self.space.words[:FIRST_WORDS])
        counts = self.space.counts[: len(self.firsts)]
        self._unigram = self.space.counts.sum(axis=0) / self.space.counts.sum()
        totals = np.maximum(counts.sum(axis=1), 1)
        self._following = (counts.toarray() / totals[:, np.newaxis]).astype(np.float32)
        seen = counts.astype(bool).astype(np.float32)
        self._seen_by_neighbor, self._seen_unigram = seen @ self._following.T, seen @ self._unigram
        given_up = counts.astype(float)
        given_up.data *= 1 - good_turing(self.space.counts.data)[counts.data.clip(max=DISCOUNTED + 1)]
        self._left_over = np.maximum(given_up.sum(axis=1), 0.5) / totals
        rows, columns = occurrences(unseen[: len(self.firsts)], MOST_BIGRAMS)
        self._rows, self._columns = (cells[self._unigram[columns] > 0] for cells in (rows, columns))
        if len(self._rows) < 8:
            raise WordkinError(f"The corpus gives {len(self._rows)} unseen bigrams to test on. Add text.")

    def estimate(self, query: Query, first: str, second: str, setting: Setting = Setting()) -> float:  # noqa: B008
        """P(second | first), for a bigram that training did not see."""
        if first not in self.firsts or second not in self.space.contexts:
            raise WordkinError(
                f"Only the {len(self.firsts):,} commonest first words, and frequent second words, have estimates."
            )
        row, column = self.firsts.index(first), self.space.contexts.index(second)
        if self._following[row, column]:
            raise WordkinError(f"{first!r} {second!r} was seen in training, so it needs no estimate.")
        return float(next(self._estimates(query, np.array([row]), np.array([column]), [setting]))[0])

    def _estimates(
        self, query: Query, rows: np.ndarray, columns: np.ndarray, settings: list[Setting]
    ) -> Iterator[np.ndarray]:
        neighbors, scores = neighbors_among(query, self.firsts, max(setting.k for setting in settings))
        scores = np.where(np.isfinite(scores), closeness(scores, query.kind), np.nan)
        gaps = (scores[:, :1] - scores).clip(0).astype(np.float32)
        theirs = self._following[neighbors[rows], columns[:, np.newaxis]]
        seen = np.take_along_axis(self._seen_by_neighbor, neighbors, axis=1)
        for k, beta, gamma in settings:
            widest = np.fmax.reduce(gaps[:, :k], axis=1, initial=1e-30)[:, np.newaxis]
            weights = np.nan_to_num(np.exp(-beta * gaps[:, :k] / widest))
            with np.errstate(invalid="ignore"):  # a word with no neighbours is not covered
                weights /= weights.sum(axis=1, keepdims=True)
            similar = np.einsum("ij,ij->i", weights[rows], theirs[:, :k])
            on_seen = gamma * self._seen_unigram + (1 - gamma) * (weights * seen[:, :k]).sum(axis=1)
            yield (
                (gamma * self._unigram[columns] + (1 - gamma) * similar)
                * self._left_over[rows]
                / (1 - on_seen[rows])
            )

    def trial(self, query: Query) -> Trial:
        estimates = self._estimates(query, self._rows, self._columns, SETTINGS)
        setting, bits = best_setting(self, zip(SETTINGS, map(_bits, estimates), strict=True))
        return Trial(bits, setting._asdict())

    def baselines(self) -> dict[str, Trial]:
        katz = (
            self._unigram[self._columns] * self._left_over[self._rows] / (1 - self._seen_unigram[self._rows])
        )
        return {"Katz back-off": Trial(held_out(_bits(katz)))}


def good_turing(counts: np.ndarray) -> np.ndarray:
    """Katz's discount ratio for each count up to `DISCOUNTED`, and then 1. So is one that is out of range."""
    n = np.bincount(counts.clip(max=DISCOUNTED + 2), minlength=DISCOUNTED + 3)
    r = np.arange(1, DISCOUNTED + 1)
    with np.errstate(all="ignore"):
        common = (DISCOUNTED + 1) * n[DISCOUNTED + 1] / n[1]
        ratios = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common)
    return np.array([1, *np.where((ratios > 0) & (ratios < 1), ratios, 1), 1])


def _bits(probabilities: np.ndarray) -> np.ndarray:
    return -np.log2(probabilities)[:, np.newaxis]
