"""A corpus and a wordnet together (Mohammad and Hirst §6.5).

Three parts score a pair: the corpus, the wordnet's hierarchy, and its definitions. Their scales have nothing
in common, so each score is first turned into bits of surprise. The hybrid is the mean of those, which is
Fisher's way to combine tests and needs no training.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, islice
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np

from wordkin import kwargs
from wordkin.errors import WordkinError, check_choice
from wordkin.options import declared, with_options
from wordkin.results import Explanation, Table
from wordkin.scorers.hybrid_engine import HybridEngine, PartScores, Terms
from wordkin.scorers.hybrid_weights import PARTS, Fit, check_weights, fit_weights, shares, weighted_mean
from wordkin.scorers.network import NetworkQuery, WordNet
from wordkin.scorers.query import Query
from wordkin.scorers.rows import RowQuery
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.scorers.surprise import Surprise
from wordkin.scorers.terms import TermQuery
from wordkin.settings import HsoOptions, MeasureOptions, ScoringOptions, ThesaurusOptions
from wordkin.wordnet.measures import MEASURES

if TYPE_CHECKING:
    from wordkin.wordnet.definitions import Definitions

HIERARCHY_MEASURE = "jc"  # the best of them in Budanitsky and Hirst's comparison

# Surprise is measured among the pairs of two samples of the most frequent words.
_FREQUENT, _SAMPLES = 10_000, (200, 1000)
_SHOWN = 5


class Combined(Scorer):
    """A scorer that is made from a space and a wordnet."""

    def __init__(self, space: Space, wordnet: WordNet) -> None:
        if not isinstance(space, Space) or not isinstance(wordnet, WordNet):
            raise WordkinError(
                f"This takes a Space and a WordNet, not {type(space).__name__} and {type(wordnet).__name__}. "
                "Open them with wk.load and wk.WordNet.load."
            )
        self._space, self._wordnet = space, wordnet

    @property
    def space(self) -> Space:
        return self._space

    @property
    def wordnet(self) -> WordNet:
        return self._wordnet


class Hybrid(Combined):
    """A space and a wordnet. A word that only one of them knows is scored by that one alone.

    Its methods take the space's options; `wordnet_measure`, `pos` and the options of `hso` for the
    wordnet; and `weights` for the corpus, the hierarchy and the definitions. A `measure` that names a
    wordnet's measure stands for `wordnet_measure`. Neighbours are words of the corpus unless `among` says
    otherwise.
    """

    family = "hybrid"
    takes = (*declared(ScoringOptions), "parameters")

    def __init__(self, space: Space, wordnet: WordNet) -> None:
        super().__init__(space, wordnet)
        self._parts = lru_cache(3)(self._prepare)

    def __repr__(self) -> str:
        return f"<Hybrid of {self.space!r} and {self.wordnet!r}>"

    @property
    def words(self) -> Sequence[str]:
        return self.space.words

    @property
    def index(self) -> Mapping[str, int]:
        return self.space.index

    @property
    def measures(self) -> Collection[str]:
        return [*self.space.measures, *self.wordnet.measures]

    def resolve(self, word: str) -> str | None:
        return self.space.resolve(word) or self.wordnet.resolve(word)

    def why_unknown(self, word: str) -> str:
        return f"{word!r} is neither in the model nor in {self.wordnet.title}."

    def _query(self, options: ThesaurusOptions) -> Query:
        corpus, measure = options.keywords(MeasureOptions), options.wordnet_measure
        if options.measure in MEASURES:
            if measure is not None:
                raise WordkinError("measure and wordnet_measure both name a wordnet's measure. Give one.")
            measure = corpus.pop("measure")
        check_choice("wordnet_measure", measure or HIERARCHY_MEASURE, MEASURES)
        hierarchy = options.keywords(HsoOptions) | {
            "measure": measure or HIERARCHY_MEASURE,
            "pos": options.pos,
        }
        sides = (ThesaurusOptions.pick(side | {"threads": options.threads}) for side in (corpus, hierarchy))
        return HybridQuery(self, options, self._parts(*sides))

    @with_options
    def fit(
        self,
        pairs: Iterable[Sequence[str]],
        ratings: Iterable[float],
        *,
        folds: int = 5,
        **options: Unpack[kwargs.ScoringOptions],
    ) -> Fit:
        """The `weights` that rank these pairs most as they were rated, with cross-validated figures."""
        if options.pop("weights", None) is not None:
            raise WordkinError("Fitting finds the weights. Leave that option out.")
        pairs = list(pairs)
        bits = [self.score_pairs(pairs, **options | {"weights": alone}) for alone in np.eye(len(PARTS))]
        return fit_weights(np.array(bits), ratings, folds)

    def _prepare(self, corpus: ThesaurusOptions, hierarchy: ThesaurusOptions) -> "Parts":
        return Parts(
            self,
            cast(RowQuery, self.space.query(corpus)),
            cast(NetworkQuery, self.wordnet.query(hierarchy)),
            self._definitions,
        )

    @cached_property
    def _definitions(self) -> "Definitions":
        from wordkin.wordnet.definitions import Definitions

        return Definitions(self.wordnet.lexicon)


class Parts:
    """The three parts with their options fixed, and what is worth keeping between queries."""

    def __init__(
        self, hybrid: Hybrid, corpus: RowQuery, hierarchy: NetworkQuery, definitions: "Definitions"
    ) -> None:
        self.hybrid, self.corpus, self.hierarchy, self.definitions = hybrid, corpus, hierarchy, definitions

    def terms(self, words: Sequence[str]) -> Terms:
        senses = self.hierarchy.senses(words)
        return Terms(self.corpus.rows_of(words), senses, self.definitions.profiles(senses))

    @cached_property
    def vocabulary(self) -> Terms:
        return self.terms(self.hybrid.words)

    @cached_property
    def of_pos(self) -> np.ndarray:
        if self.hierarchy.pos is None:
            return np.arange(len(self.hybrid.words))
        return np.flatnonzero(self.vocabulary.senses.known)

    def scores(self, terms: Terms) -> PartScores:
        return PartScores(self.corpus, self.hierarchy, terms)

    @cached_property
    def surprises(self) -> list[Surprise]:
        """In the order of PARTS."""
        frequent = list(self.hybrid.words[:_FREQUENT])
        firsts, seconds, distinct = _sample(frequent)
        in_corpus = Surprise.among(self.corpus.matrix(firsts, seconds)[distinct], self.corpus.kind)
        known = list(compress(frequent, self.hierarchy.senses(frequent).known))
        # A small corpus may share too few words with the wordnet to show what is usual in it.
        firsts, seconds, distinct = _sample(known if len(known) >= _SAMPLES[0] else self.hybrid.wordnet.words)
        left, right = self.hierarchy.senses(firsts), self.hierarchy.senses(seconds)
        distinct &= left.known[:, np.newaxis] & right.known
        ours, theirs = (self.definitions.profiles(side).to_scipy() for side in (left, right))
        return [
            in_corpus,
            Surprise.among(self.hierarchy.cross(left, right)[distinct], self.hierarchy.kind),
            Surprise.among((ours @ theirs.T).toarray()[distinct], "similarity"),
        ]

    def reasons(self, word1: str, word2: str) -> list[str]:
        """What each part rests on, in a line."""
        space, senses = self.hybrid.space, (self.hierarchy.senses([word1]), self.hierarchy.senses([word2]))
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


class HybridQuery(TermQuery[Terms]):
    def __init__(self, hybrid: Hybrid, options: ThesaurusOptions, parts: Parts) -> None:
        name = f"hybrid ({parts.corpus.name}, {parts.hierarchy.name})"
        super().__init__(hybrid, options, name, "similarity", parts.corpus.symmetric)
        self.parts, self.weights = parts, check_weights(options.weights)

    @property
    def of_pos(self) -> np.ndarray:
        return self.parts.of_pos

    def _engine(self, terms: Terms, heads: np.ndarray) -> HybridEngine:
        return HybridEngine(self.parts.scores(terms), self.parts.surprises, self.weights, heads)

    def _look_up(self, terms: Sequence[str]) -> Terms:
        return self.parts.terms(terms)

    @property
    def _vocabulary(self) -> Terms:
        return self.parts.vocabulary

    def _explain(self, word1: str, word2: str) -> Explanation:
        parts, (first, second) = self.parts, np.array([[0], [1]], np.int32)
        terms = parts.terms([word1, word2])
        bits = self._engine(terms, first).bits(first, second, 1)
        weights, score = shares(bits, self.weights)[:, 0], float(weighted_mean(bits, self.weights)[0])
        evidence = {
            "source": PARTS,
            "measure": [parts.corpus.name, parts.hierarchy.name, "overlap"],
            "own score": parts.scores(terms).pairs(first, second, 1)[:, 0],
            "bits": bits[:, 0],
            "weight": weights,
            "score": np.nan_to_num(bits[:, 0]) * weights,
            "why": parts.reasons(word1, word2),
        }
        rule = "At n bits, one pair of common words in 2^n is as close. The weighted bits add up to the score"
        return Explanation(word1, word2, self.name, score, rule, Table(evidence), {"score": score})
