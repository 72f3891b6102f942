"""Real-word spelling errors (Budanitsky and Hirst 2001).

A noun is flagged if it is related to no noun near it, while a noun one edit away from it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from wordkin.corpus.listing import list_sources
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError
from wordkin.evaluation.holding_out import best_setting
from wordkin.evaluation.protocol import Protocol, Setup, Trial, closeness, register
from wordkin.scorers.query import Query
from wordkin.settings import ReadingSettings, Settings
from wordkin.statistics import SEED, estimate

STRETCH, MOST_STRETCHES = 200, 600  # words to an error, and errors
SCOPES = (10, 30, 200)  # words to either side
RELATED_SHARES = (0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005)  # of pairs, which sets the threshold


def spelling_variants(words: Iterable[str]) -> dict[str, list[str]]:
    """For each word, the others that are one insertion, deletion, replacement or swap away."""
    alike: dict[tuple[str, int], set[str]] = defaultdict(set)
    for word in set(words):
        for i in range(len(word) + 1):
            alike[word, i].add(word)  # it meets a word with one more letter at i
            if i < len(word):
                alike[word[:i] + word[i + 1 :], i].add(word)
            if i < len(word) - 1:
                either_way = "".join(sorted(word[i : i + 2]))
                alike[word[:i] + either_way + word[i + 2 :], -1 - i].add(word)
    variants: dict[str, set[str]] = defaultdict(set)
    for group in alike.values():
        for word in group:
            variants[word] |= group - {word}
    return {word: sorted(others) for word, others in variants.items() if others}


def _links(query: Query, words: Sequence[str], context: Sequence[str]) -> np.ndarray:
    """How close each word is to each of `context`. A repeat of the word is closest of all."""
    (rows, row_of), (columns, column_of) = (np.unique(side, return_inverse=True) for side in (words, context))
    scores = closeness(query.matrix(rows.tolist(), columns.tolist()), query.kind)
    scores = np.where(rows[:, np.newaxis] == columns, np.inf, np.where(np.isnan(scores), -np.inf, scores))
    return scores[np.ix_(row_of, column_of)]


def correction(
    query: Query, word: str, context: Sequence[str], variants: Sequence[str], threshold: float
) -> str | None:
    """The variant that `word` is probably an error for, or None. Closer than the score `threshold` is related."""
    own, *theirs = _links(query, [word, *variants], context).max(axis=1) if context else [np.inf]
    least = closeness(np.array(threshold), query.kind)
    return variants[int(np.argmax(theirs))] if own <= least < max(theirs, default=-np.inf) else None


def _f(values: np.ndarray, samples: np.ndarray, hits: int = 0) -> np.ndarray:
    """F = 2 · hits / (alarms + errors). `hits` is the column of the detections, or of the corrections."""
    sums = values[samples].sum(axis=1)
    return 2 * sums[:, hits] / (sums[:, 2] + len(values))


@register("spelling")
class SpellingErrors(Protocol):
    """Each stretch has one error. Its values: whether that was detected, and corrected, and all the alarms."""

    takes = ("nouns", "nouns_from")
    items, metric = "errors", "detection_f"
    statistic = staticmethod(_f)

    def __init__(self, tokens: Iterable[str], nouns: Iterable[str], dataset: str = "text") -> None:
        self.dataset, nouns = dataset, set(nouns)
        self.variants, random, tokens = spelling_variants(nouns), np.random.default_rng(SEED), iter(tokens)
        # For each stretch: its nouns, their places, which one is wrong, and what that was.
        self._stretches: list[tuple[list[str], np.ndarray, int, str]] = []
        while (
            len(words := list(islice(tokens, STRETCH))) == STRETCH and len(self._stretches) < MOST_STRETCHES
        ):
            places = [n for n, word in enumerate(words) if word in nouns]
            found = [words[n] for n in places]
            if open_to_error := [n for n, word in enumerate(found) if word in self.variants]:
                wrong = int(random.choice(open_to_error))
                meant, found[wrong] = found[wrong], str(random.choice(self.variants[found[wrong]]))
                self._stretches.append((found, np.array(places), wrong, meant))
        if len(self._stretches) < 8:
            raise WordkinError(
                f"The text has room for {len(self._stretches)} errors, one in {STRETCH} words. Add text."
            )

    @classmethod
    def make(cls, text: Corpus, setup: Setup) -> "SpellingErrors":
        return cls.from_text(text, setup.nouns(), encoding=setup.options.encoding)

    @classmethod
    def from_text(cls, text: Corpus, nouns: Iterable[str], **reading: Any) -> "SpellingErrors":
        from wordkin.corpus.detection import detected_in
        from wordkin.corpus.stream import Stream

        given = ReadingSettings(**reading)
        sources = list_sources(text, given).sources
        return cls(Stream(sources, Settings(reading=detected_in(sources, given))).words(), nouns)

    def trial(self, query: Query) -> Trial:
        suspects, ordinary = [], []
        for number, (words, places, wrong, meant) in enumerate(self._stretches):
            spellings = [
                (n, other)
                for n, w in enumerate(words)
                if w in self.variants
                for other in (w, *self.variants[w])
            ]
            owner, spelled = (np.array(column) for column in zip(*spellings, strict=True))
            links = _links(query, spelled.tolist(), words)
            apart = abs(places[owner][:, np.newaxis] - places)
            ordinary.append(links[links < np.inf])
            best = np.stack(
                [np.where((apart > 0) & (apart <= scope), links, -np.inf).max(axis=1) for scope in SCOPES]
            )
            for n in np.unique(owner):
                own, *others = np.flatnonzero(owner == n)
                fixed = spelled[others][best[:, others].argmax(axis=1)] == meant
                suspects.append(
                    (number, n == wrong, best[:, own], best[:, others].max(axis=1), fixed & (n == wrong))
                )
        stretch, is_wrong, own_link, variant_link, is_fixed = map(np.array, zip(*suspects, strict=True))
        thresholds = np.quantile(np.concatenate(ordinary), 1 - np.array(RELATED_SHARES), method="lower")

        def outcome(s: int, threshold: float) -> np.ndarray:
            alarm = (own_link[:, s] <= threshold) & (variant_link[:, s] > threshold)
            return np.column_stack(
                [np.bincount(stretch, alarm & also) for also in (is_wrong, is_fixed[:, s], True)]
            )

        settings = product(range(len(SCOPES)), thresholds)
        (s, threshold), values = best_setting(self, ((setting, outcome(*setting)) for setting in settings))
        return Trial(values, {"scope": SCOPES[s], "threshold": float(closeness(threshold, query.kind))})

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        detected, corrected, alarms = values.sum(axis=0).tolist()
        return {
            "detection_precision": detected / (alarms or np.nan),
            "detection_recall": detected / len(values),
            "correction_f": estimate(partial(_f, hits=1), values),
            "correction_precision": corrected / (alarms or np.nan),
            "correction_recall": corrected / len(values),
        }
