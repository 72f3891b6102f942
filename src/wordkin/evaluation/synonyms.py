"""Synonyms: whether a word's list begins with a synonym from another thesaurus, and not with an opposite."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.stats import binomtest

from wordkin import statistics
from wordkin.corpus.language import normal_form
from wordkin.errors import WordkinError
from wordkin.evaluation.datasets import locate
from wordkin.evaluation.gold import read_synonyms
from wordkin.evaluation.protocol import Protocol, Setup, Trial, register
from wordkin.io.paths import PathLike
from wordkin.options import flag
from wordkin.results import Table
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import MeasureOptions
from wordkin.tags import split_tag

RANKED = "synonyms"  # stands among the measures for a model's ranked synonyms
FIGURES = ("first", "first_five", "opposite_first", "opposite_right")
BANDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1)
_LISTED = 10  # of each relation, for the bands

Lists = Mapping[str, Sequence[tuple[str, float]]]


@dataclass(frozen=True)
class _Listed(Trial):
    """A head word's values are the `FIGURES`, NaN where one does not apply."""

    known: np.ndarray = field(kw_only=True)
    # For each relation, a row for each listed pair: its confidence, and 1 if it is right.
    claims: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def covered(self) -> np.ndarray:
        """A word that a scorer lacks is a miss, so all are compared, unless it knows none."""
        return np.full(len(self.known), self.known.any())


@register("synonyms")
class Synonyms(Protocol):
    takes = ("encoder", "review")
    items, metric, own_measure = "words", FIGURES[0], RANKED

    def __init__(
        self, gold: Table, dataset: str = "synonyms", evidence: Mapping[str, Any] | None = None
    ) -> None:
        self.dataset, self.evidence, self.example = dataset, dict(evidence or {}), repr(gold["word"][0])
        self.relations = set(gold["relation"])  # a file without opposites says nothing about them
        self.gold: dict[str, dict[str, set[str]]] = {}
        spellings: dict[str, str] = {}  # `Buy` and `buy` are one head word
        for typed, other, relation in gold.rows():
            word = spellings.setdefault(_plain(typed), typed)
            self.gold.setdefault(word, {"synonym": set(), "opposite": set()})[relation].add(_plain(other))

    @classmethod
    def make(cls, gold: PathLike, setup: Setup) -> Self:
        evidence = {name: value for name, value in setup.options.keywords().items() if name in cls.takes}
        if evidence:
            evidence["encoding"] = setup.options.encoding
        return cls(read_synonyms(gold, encoding=setup.encoding(gold)), locate(gold)[1], evidence)

    def trials(
        self, scorers: Mapping[str, Scorer], measures: Sequence[str], scoring: Mapping[str, Any]
    ) -> dict[tuple[str, str], Trial]:
        """A model under its default scoring answers `RANKED` with its synonyms. The others give their neighbours."""
        plain = [name for name in measures if name != RANKED]
        scored_otherwise = any(MeasureOptions.pick(scoring).keywords())
        ranking = {
            model: scorer
            for model, scorer in scorers.items()
            if RANKED in measures and isinstance(scorer, Space) and not scored_otherwise
        }
        if self.evidence and not ranking:
            raise WordkinError(
                f"{flag(next(iter(self.evidence)))} adds to a model's synonyms, and here there are only neighbours. "
                "Give a model, without scoring options."
            )
        found = {(model, RANKED): self._ranked(space, scoring) for model, space in ranking.items()}
        others = {model: scorer for model, scorer in scorers.items() if plain or model not in ranking}
        return found | (super().trials(others, plain or ["default"], scoring) if others else {})

    def trial(self, query: Query) -> Trial:
        forms = self._forms(query)
        return self._judged(query.scorer, forms, query.similar(forms.values(), 5) if forms else {})

    def _ranked(self, space: Space, scoring: Mapping[str, Any]) -> Trial:
        relations = space.relations(**scoring, **self.evidence)
        forms = self._forms(relations.query)
        synonyms = relations.synonyms(forms.values(), _LISTED)
        opposites: dict[str, list[tuple[str, float]]] = {form: [] for form in forms.values()}
        for word, neighbor, relation, _, confidence in relations.entries(forms.values(), _LISTED).rows():
            if relation == "opposite":
                opposites[word].append((neighbor, confidence))
        return self._judged(space, forms, synonyms, opposites)

    def _forms(self, query: Query) -> dict[str, str]:
        """The head words that the scorer knows, each in its form there."""
        return {word: form for word in self.gold if (form := query.resolve(word)) is not None}

    def _judged(
        self, scorer: Scorer, forms: Mapping[str, str], synonyms: Lists, opposites: Lists | None = None
    ) -> Trial:
        tagged = scorer.space is not None and scorer.space.model.settings.wording.split_pos

        def right(lists: Lists, word: str, relation: str) -> list[bool]:
            listed = (other for other, _ in lists[forms[word]]) if word in forms else ()
            bare = (split_tag(other)[0] if tagged else other for other in listed)
            return [_plain(other) in self.gold[word][relation] for other in bare]

        def values(word: str) -> list[float]:
            hits, wrong, opposite = right(synonyms, word, "synonym"), np.nan, np.nan
            if "opposite" in self.relations:
                wrong = any(right(synonyms, word, "opposite")[:1])
            if opposites is not None and self.gold[word]["opposite"]:
                opposite = any(right(opposites, word, "opposite")[:1])
            return [any(hits[:1]), any(hits[:5]), wrong, opposite]

        def claims(lists: Lists, relation: str) -> np.ndarray:
            pairs = [
                (confidence, hit)
                for word, form in forms.items()
                for (_, confidence), hit in zip(lists[form], right(lists, word, relation), strict=True)
            ]
            return np.array(pairs, float).reshape(-1, 2)

        claimed = {} if opposites is None else {"synonym": synonyms, "opposite": opposites}
        return _Listed(
            np.array(list(map(values, self.gold)), float),
            known=np.array([word in forms for word in self.gold]),
            claims={name: claims(lists, name) for name, lists in claimed.items() if name in self.relations},
        )

    def summary(self, trial: Trial) -> dict[str, Any]:
        assert isinstance(trial, _Listed)
        row: dict[str, Any] = {self.items: len(self.gold), "covered": int(trial.known.sum())}
        for name, column in zip(FIGURES, trial.values.T, strict=True):
            values = column[~np.isnan(column), np.newaxis]
            figures: Sequence[float | None] = None, None, None
            if len(values):
                low, high = statistics.interval(statistics.resampled(statistics.mean, values))
                figures = float(values.mean()), low, high
            row |= zip((name, f"{name}_low", f"{name}_high"), figures, strict=True)
        return row

    def report(self, trials: Mapping[tuple[str, str], Trial]) -> tuple[list[dict], list[dict]]:
        rows, differences = super().report(trials)
        repeated = {"common", f"{self.metric}_common"}  # every head word is common to all
        return [{name: row[name] for name in row if name not in repeated} for row in rows], differences

    def bands(self, trial: Trial) -> Iterator[dict[str, Any]]:
        assert isinstance(trial, _Listed)
        for relation, claims in trial.claims.items():
            places = np.digitize(claims[:, 0], BANDS[1:-1])
            for place, (least, most) in enumerate(pairwise(BANDS)):
                confidences, hits = claims[places == place].T
                if len(hits):
                    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
                    yield {
                        "relation": relation,
                        "band": f"{least:.1f} to {most:.1f}",
                        "pairs": len(hits),
                        "confidence": float(confidences.mean()),
                        "right": float(hits.mean()),
                        "right_low": float(low),
                        "right_high": float(high),
                    }


def _plain(word: str) -> str:
    """Wordnets and word2vec files write a term with underscores."""
    return normal_form(word).replace("_", " ")
