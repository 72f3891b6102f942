"""A corpus and a wordnet together (Mohammad and Hirst §6.5).

Three parts score a pair: the corpus, the wordnet's hierarchy, and its definitions. Their scales have nothing
in common, so each score is first turned into bits of surprise. The hybrid is the mean of those, which is
Fisher's way to combine tests and needs no training.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.errors import WordkinError, check_choice
from wordkin.results import Explanation, Table, Thesaurus
from wordkin.scorers.neighbors import in_tie_order, nearest_by_rows
from wordkin.scorers.network import HSO_OPTIONS, WordNet
from wordkin.scorers.scorer import Scorer, Scoring
from wordkin.scorers.space import Space
from wordkin.scorers.surprise import Surprise
from wordkin.scorers.weights import PARTS, Fit, check_weights, fit_weights, shares, weighted_mean
from wordkin.wordnet.lexicon import Senses
from wordkin.wordnet.measures import MEASURES

if TYPE_CHECKING:
    from wordkin.scorers.network_query import NetworkScoring
    from wordkin.wordnet.definitions import Definitions

HIERARCHY_MEASURE = "jc"  # the best of them in Budanitsky and Hirst's comparison

# Surprise is measured among the pairs of two samples of the most frequent words.
_FREQUENT, _SAMPLES = 10_000, (200, 1000)
_SHOWN = 5

Rows = Callable[[Sequence[str]], np.ndarray]


def check_sides(space: object, wordnet: object) -> None:
    if not isinstance(space, Space) or not isinstance(wordnet, WordNet):
        raise WordkinError(
            f"This takes a Space and a WordNet, not {type(space).__name__} and {type(wordnet).__name__}. "
            "Open them with wk.load and wk.WordNet.load."
        )


class Hybrid(Scorer):
    """A space and a wordnet. A word that only one of them knows is scored by that one alone.

    Scoring methods take the space's options; `wordnet_measure`, `pos` and the options of `hso` for the
    wordnet; and `weights` for the corpus, the hierarchy and the definitions. A `measure` that names a
    wordnet's measure stands for `wordnet_measure`. Neighbours are words of the corpus unless `among` says
    otherwise.
    """

    def __init__(self, space: Space, wordnet: WordNet) -> None:
        check_sides(space, wordnet)
        self.space, self.wordnet = space, wordnet
        self._parts = lru_cache(3)(self._prepare)

    def __repr__(self) -> str:
        return f"<Hybrid of {self.space!r} and {self.wordnet!r}>"

    @property
    def words(self) -> Sequence[str]:
        return self.space.words

    @property
    def measures(self) -> Collection[str]:
        return [*self.space.measures, *self.wordnet.measures]

    def resolve(self, word: str) -> str | None:
        return self.space.resolve(word) or self.wordnet.resolve(word)

    def why_unknown(self, word: str) -> str:
        return f"{word!r} is neither in the model nor in {self.wordnet.title}."

    def using(self, *, weights: Iterable[float] | str | None = None, **options: Any) -> "HybridScoring":
        options = {name: value for name, value in options.items() if value is not None and value is not False}
        if isinstance(options.get("measure"), str) and options["measure"] in MEASURES:
            if "wordnet_measure" in options:
                raise WordkinError("measure and wordnet_measure both name a wordnet's measure. Give one.")
            options["wordnet_measure"] = options.pop("measure")
        for name, value in options.items():
            if not isinstance(value, Hashable):
                raise WordkinError(f"{name} must be a name or a number, not {value!r}.")
        return HybridScoring(self._parts(**options), check_weights(weights))

    def fit(
        self, pairs: Iterable[Sequence[str]], ratings: Iterable[float], *, folds: int = 5, **options: Any
    ) -> Fit:
        """The `weights` that rank these pairs most as they were rated, with cross-validated figures."""
        if "weights" in options:
            raise WordkinError("Fitting finds the weights. Leave that option out.")
        pairs = list(pairs)
        bits = [self.score_pairs(pairs, weights=alone, **options) for alone in np.eye(len(PARTS))]
        return fit_weights(np.array(bits), ratings, folds)

    def _prepare(self, wordnet_measure: str = HIERARCHY_MEASURE, **options: Any) -> "Parts":
        check_choice("wordnet_measure", wordnet_measure, MEASURES)
        own = {name: options.pop(name) for name in ("pos", *HSO_OPTIONS) if name in options}
        hierarchy = self.wordnet.using(measure=wordnet_measure, threads=options.get("threads"), **own)
        return Parts(self, self.space.using(**options), hierarchy, self._definitions)

    @cached_property
    def _definitions(self) -> "Definitions":
        from wordkin.wordnet.definitions import Definitions

        return Definitions(self.wordnet.lexicon)


class Parts:
    """The three parts with their options fixed. Arrays have a first axis in the order of PARTS."""

    def __init__(
        self, hybrid: Hybrid, corpus: Scoring, hierarchy: "NetworkScoring", definitions: "Definitions"
    ) -> None:
        self.hybrid, self.corpus, self.hierarchy, self.definitions = hybrid, corpus, hierarchy, definitions

    def senses(self, words: Sequence[str]) -> Senses:
        return self.hierarchy.lexicon.senses(words, self.hierarchy.pos)

    def scores(self, firsts: Sequence[str], seconds: Sequence[str]) -> list[np.ndarray]:
        senses = self.senses(firsts), self.senses(seconds)
        return [
            self.corpus.pairs(firsts, seconds),
            self.hierarchy.scores(*senses),
            self.definitions.scores(*senses),
        ]

    def bits(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        return self._in_bits(self.scores(firsts, seconds))

    def against(self, candidates: Sequence[str]) -> Rows:
        """A function that gives the bits of words with each of these candidates."""
        right = self.senses(candidates)
        by_definitions = self.definitions.against(right)

        def rows(words: Sequence[str]) -> np.ndarray:
            left = self.senses(words)
            return self._in_bits(
                [
                    self.corpus.matrix(words, candidates),
                    self.hierarchy.cross(left, right),
                    by_definitions(left),
                ]
            )

        return rows

    @cached_property
    def vocabulary(self) -> tuple[Sequence[str], Rows]:
        """The usual candidates, kept ready."""
        words = self.hybrid.words
        if self.hierarchy.pos is not None:
            words = list(compress(words, self.senses(words).known))
        return words, self.against(words)

    def _in_bits(self, scores: list[np.ndarray]) -> np.ndarray:
        return np.array([surprise(part) for surprise, part in zip(self._surprises, scores, strict=True)])

    @cached_property
    def _surprises(self) -> list[Surprise]:
        frequent = list(self.hybrid.words[:_FREQUENT])
        firsts, seconds, distinct = _sample(frequent)
        in_corpus = Surprise.among(self.corpus.matrix(firsts, seconds)[distinct], self.corpus.kind)
        known = list(compress(frequent, self.senses(frequent).known))
        # A small corpus may share too few words with the wordnet to show what is usual in it.
        firsts, seconds, distinct = _sample(known if len(known) >= _SAMPLES[0] else self.hybrid.wordnet.words)
        left, right = self.senses(firsts), self.senses(seconds)
        return [
            in_corpus,
            Surprise.among(self.hierarchy.cross(left, right)[distinct], self.hierarchy.kind),
            Surprise.among(self.definitions.against(right)(left)[distinct], "similarity"),
        ]

    def reasons(self, word1: str, word2: str) -> list[str]:
        """What each part rests on, in a line."""
        space, senses = self.hybrid.space, (self.senses([word1]), self.senses([word2]))
        if lacking := [word for word in (word1, word2) if word not in space]:
            corpus = f"{lacking[0]!r} is not in the model"
        else:
            evidence = self.corpus.explain(space.require(word1), space.require(word2)).evidence
            shared = (row["context"] for row in evidence if row["group"] == "shared")
            corpus = _listed("shared contexts", list(islice(shared, _SHOWN)))
        if lacking := [word for word in (word1, word2) if word not in self.hybrid.wordnet]:
            return [corpus, *[f"{lacking[0]!r} is not in the wordnet"] * 2]
        hierarchy = self.hierarchy.explain(word1, word2).rule.partition(". score = ")[0]
        return [corpus, hierarchy, _listed("shared senses", self.definitions.shared(*senses, _SHOWN))]


def _listed(what: str, items: Sequence[str]) -> str:
    return f"The strongest {what} are {', '.join(items)}" if items else f"There are no {what}"


def _sample(words: Sequence[str]) -> tuple[list[str], list[str], np.ndarray]:
    """Two evenly spread samples, and which of their pairs are of different words."""
    rows, columns = (np.unique(np.linspace(0, len(words) - 1, size).astype(int)) for size in _SAMPLES)
    return [words[i] for i in rows], [words[i] for i in columns], rows[:, None] != columns


class HybridScoring(Scoring):
    def __init__(self, parts: Parts, weights: np.ndarray) -> None:
        self.parts, self.weights = parts, weights
        self.name = f"hybrid ({parts.corpus.name}, {parts.hierarchy.name})"
        self.kind, self.symmetric = "similarity", parts.corpus.symmetric

    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        return weighted_mean(self.parts.bits(firsts, seconds), self.weights)

    def matrix(self, words: Sequence[str], among: Sequence[str]) -> np.ndarray:
        return weighted_mean(self.parts.against(among)(words), self.weights)

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        hybrid = self.parts.hybrid
        if among is None:
            candidates, bits = self.parts.vocabulary
        else:
            candidates = in_tie_order(among, hybrid.space.model.index)
            bits = self.parts.against(candidates)
        place = (
            hybrid.space.model.index
            if candidates is hybrid.words
            else {w: i for i, w in enumerate(candidates)}
        )
        found = nearest_by_rows(
            words,
            len(candidates),
            lambda block: weighted_mean(bits(block), self.weights),
            lambda word: [place[word]] if word in place else [],
            k,
            self.kind,
        )
        return Thesaurus(words, candidates, *found, self.kind, hybrid.resolve)

    def explain(self, word1: str, word2: str) -> Explanation:
        parts = self.parts
        bits = parts.bits([word1], [word2])
        weights, score = shares(bits, self.weights)[:, 0], float(weighted_mean(bits, self.weights)[0])
        evidence = {
            "source": PARTS,
            "measure": [parts.corpus.name, parts.hierarchy.name, "overlap"],
            "own score": np.concatenate(parts.scores([word1], [word2])),
            "bits": bits[:, 0],
            "weight": weights,
            "score": np.nan_to_num(bits[:, 0]) * weights,
            "why": parts.reasons(word1, word2),
        }
        rule = "At n bits, one pair of common words in 2^n is as close. The weighted bits add up to the score"
        return Explanation(word1, word2, self.name, score, rule, Table(evidence), {"score": score})
