"""What a protocol is, how one is found by its name, and the steps that protocols share.

A new protocol is one module in this package, with a subclass of `Protocol` under `@register`. All of them
are loaded together, so one that needs a heavy library imports it where it is used.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

import numpy as np

from wordkin import evaluation, statistics
from wordkin.errors import WordkinError, check_choice
from wordkin.evaluation.datasets import encoding_of
from wordkin.evaluation.nouns import frequent_nouns
from wordkin.results import Kind, Table
from wordkin.scorers.opening import WORDNET_PREFIX
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import EvaluateOptions

if TYPE_CHECKING:
    from wordkin.scorers.network import WordNet

Registered = TypeVar("Registered", bound="type[Protocol]")


@dataclass(frozen=True)
class Trial:
    """One scorer on one protocol: a row of values for each item, NaN where it does not cover the item."""

    values: np.ndarray
    figures: Mapping[str, Any] = field(default_factory=dict)  # such as the parameters that were chosen

    @property
    def covered(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.values).any(axis=1))


class Protocol(ABC):
    """A test of scorers on one set of items."""

    # "optional gold" may be left out. A protocol on a "corpus" builds its own `space`, and takes no other scorer.
    needs: ClassVar[Literal["gold", "optional gold", "corpus"]] = "gold"
    takes: ClassVar[tuple[str, ...]] = ()  # which of `settings.ProtocolOptions`
    own_measure: ClassVar[str] = "default"  # where the user names none

    dataset: str
    space: Space
    items: str  # what is counted, in the plural
    example: str = ""  # one of them, as it was read
    metric: str
    higher_is_better = True
    statistic: statistics.Statistic = staticmethod(statistics.mean)

    @classmethod
    @abstractmethod
    def make(cls, data: Any, setup: "Setup", /) -> "Protocol":
        """The protocol on what it `needs`, as the user gave that."""

    @classmethod
    def grouped(cls, sets: list[Any]) -> list[Any]:
        """What `make` takes at each call, from the gold data that the user listed."""
        return sets

    @abstractmethod
    def trial(self, query: Query) -> Trial: ...

    def trials(
        self, scorers: Mapping[str, Scorer], measures: Sequence[str], scoring: Mapping[str, Any]
    ) -> dict[tuple[str, str], Trial]:
        """By the names of their model and their measure."""
        return {
            (model, query.name): self.trial(query) for model, query in _queries(scorers, measures, scoring)
        }

    def bands(self, trial: Trial) -> Iterable[dict[str, Any]]:
        """Where a scorer gives confidences: a row for each band of them, with the share that is right."""
        return ()

    def baselines(self) -> dict[str, Trial]:
        return {}

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        """More columns, from the values of the covered items."""
        return {}

    def compare(self, values: Mapping[str, np.ndarray]) -> Table:
        """Every two scorers, on the items that all of them cover."""
        return statistics.paired_bootstrap(self.statistic, values)

    def summary(self, trial: Trial) -> dict[str, Any]:
        """The figures of one trial, on the items that it covers."""
        values, metric = trial.values[trial.covered], self.metric
        low, high = statistics.interval(statistics.resampled(self.statistic, values))
        return {
            self.items: len(trial.values),
            "covered": len(values),
            metric: statistics.estimate(self.statistic, values),
            f"{metric}_low": low,
            f"{metric}_high": high,
            **self.figures(values),
            **trial.figures,
        }

    def report(self, trials: Mapping[tuple[str, str], Trial]) -> tuple[list[dict], list[dict]]:
        """The rows for one gold set, from each model's and measure's trial, and the rows of its differences."""
        rows = {
            f"{model} {measure}".strip(): {"dataset": self.dataset, "model": model, "measure": measure}
            | self.summary(trial)
            for (model, measure), trial in trials.items()
        }
        if len(rows) < 2:
            return list(rows.values()), []
        # A scorer that covers nothing would leave the others nothing to be compared on.
        named = dict(zip(rows, trials.values(), strict=True))
        named = {name: trial for name, trial in named.items() if trial.covered.any()} or named
        common = np.logical_and.reduce([trial.covered for trial in named.values()])
        values = {name: trial.values[common] for name, trial in named.items()}
        found = {name: statistics.estimate(self.statistic, items) for name, items in values.items()}
        sign = 1 if self.higher_is_better else -1
        best = max(found, key=lambda name: np.nan_to_num(sign * found[name], nan=-np.inf))
        differences = [
            {"dataset": self.dataset, "common": int(common.sum())} | row for row in self.compare(values)
        ]
        tests = {frozenset((row["first"], row["second"])): row for row in differences}
        for name in named:
            row = rows[name]
            test = tests.get(frozenset((name, best)), {"p": None, "significant": False})
            verdict = "best" if name == best else "worse" if test["significant"] else "not significant"
            row |= {"common": int(common.sum()), f"{self.metric}_common": found[name], "p": test["p"]}
            row["against_best"] = None if np.isnan(found[name]) else verdict
        return list(rows.values()), differences


def _queries(
    scorers: Mapping[str, Scorer], measures: Sequence[str], options: Mapping[str, Any]
) -> Iterator[tuple[str, Query]]:
    """Each measure goes to the scorers that have it, and one with none of them scores in its own way.

    The other options go to the scorers of the first one's family.
    """
    first = next(iter(scorers.values()))
    had = {"default"}.union(*(scorer.measures for scorer in scorers.values()))
    for model, scorer in scorers.items():
        own = [name for name in measures if name == "default" or name in scorer.measures or name not in had]
        passed = options if scorer.family == first.family else {}
        for name in own or ["default"]:
            yield model, scorer.using(**passed) if name == "default" else scorer.using(**passed, measure=name)


@dataclass(frozen=True)
class Setup:
    """The scorers and options of one evaluation, from which its protocols are made."""

    scorers: Sequence[Scorer]
    options: EvaluateOptions

    def encoding(self, gold: Any) -> str:
        return encoding_of(gold, self.options.encoding)

    @property
    def wordnet(self) -> "WordNet | None":
        """That of the first scorer that has one."""
        return next((scorer.wordnet for scorer in self.scorers if scorer.wordnet is not None), None)

    def nouns(self, net: "WordNet | None" = None, also_known_to: Sequence[Scorer] = ()) -> list[str]:
        """The frequent nouns. `nouns_from` tells them, or else `net`, or else the scorers' own wordnet."""
        if self.options.nouns_from is not None:
            net = as_wordnet(self.options.nouns_from)
        elif net is None:
            net = self.wordnet
        return frequent_nouns([*self.scorers, *also_known_to], net, self.options.nouns)


def as_wordnet(given: Any) -> "WordNet":
    from wordkin.scorers.network import WordNet

    if not isinstance(given, Scorer):
        return WordNet.load(str(given).removeprefix(WORDNET_PREFIX))
    if given.wordnet is None:
        raise WordkinError(
            f"This takes a wordnet, not a {given.family}. Name one as {WORDNET_PREFIX}PATH_OR_ID."
        )
    return given.wordnet


# The registry

_REGISTRY: dict[str, type[Protocol]] = {}


def register(name: str) -> Callable[[Registered], Registered]:
    def add(protocol: Registered) -> Registered:
        _REGISTRY[name] = protocol
        return protocol

    return add


def protocols() -> dict[str, type[Protocol]]:
    """All of them, by name. `pairs`, the usual one, comes first."""
    for module in pkgutil.iter_modules(evaluation.__path__):
        import_module(f"{evaluation.__name__}.{module.name}")
    return {name: _REGISTRY[name] for name in sorted(_REGISTRY, key=lambda name: (name != "pairs", name))}


def find_protocol(name: str) -> type[Protocol]:
    known = protocols()
    check_choice("protocol", name, list(known))
    return known[name]


# Scores


def closeness(scores: np.ndarray, kind: Kind) -> np.ndarray:
    """Scores signed so that higher is closer, and cut to 40 bits, so that rounding noise breaks no tie."""
    fraction, exponent = np.frexp(scores if kind == "similarity" else -scores)
    return np.ldexp(np.rint(fraction * 2.0**40), exponent - 40)


def as_similarity(scores: np.ndarray, kind: Kind) -> np.ndarray:
    """Scores that can be added up: a distance `d` becomes 1/(1 + d), and an undefined score 0."""
    return np.nan_to_num(scores if kind == "similarity" else 1 / (1 + scores.clip(0)))
