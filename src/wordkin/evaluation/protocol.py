"""What every evaluation protocol has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from wordkin.evaluation import statistics
from wordkin.results import Kind, Table
from wordkin.scorers.query import Query

Setting = TypeVar("Setting")


@dataclass(frozen=True)
class Trial:
    """One scorer on one protocol: a row of values for each item, NaN where it does not cover the item."""

    values: np.ndarray
    figures: Mapping[str, Any] = field(default_factory=dict)  # such as the parameters that were chosen

    @property
    def covered(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.values).any(axis=1))


class Protocol(ABC):
    dataset: str
    items: str  # what is counted, in the plural
    metric: str
    higher_is_better = True
    statistic: statistics.Statistic = staticmethod(statistics.mean)

    @abstractmethod
    def trial(self, scoring: Query) -> Trial: ...

    def baselines(self) -> dict[str, Trial]:
        return {}

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        """More columns, from the values of the covered items."""
        return {}

    def compare(self, values: Mapping[str, np.ndarray]) -> Table:
        """Every two scorers, on the items that all of them cover."""
        return statistics.paired_bootstrap(self.statistic, values)


def closeness(scores: np.ndarray, kind: Kind) -> np.ndarray:
    """Scores signed so that higher is closer, and cut to 40 bits, so that rounding noise breaks no tie."""
    fraction, exponent = np.frexp(scores if kind == "similarity" else -scores)
    return np.ldexp(np.rint(fraction * 2.0**40), exponent - 40)


def as_similarity(scores: np.ndarray, kind: Kind) -> np.ndarray:
    """Scores that can be added up: a distance `d` becomes 1/(1 + d), and an undefined score 0."""
    return np.nan_to_num(scores if kind == "similarity" else 1 / (1 + scores.clip(0)))


def development_split(n: int) -> np.ndarray:
    """The quarter of `n` items on which a protocol chooses its parameters. It reports on the rest."""
    return np.random.default_rng(statistics.SEED).permutation(n) % 4 == 0


def best_setting(
    protocol: Protocol, outcomes: Iterable[tuple[Setting, np.ndarray]]
) -> tuple[Setting, np.ndarray]:
    """Of settings with their values for all items: the best on the development split, and its other values."""

    def merit(outcome: tuple[Setting, np.ndarray]) -> float:
        values = outcome[1][development_split(len(outcome[1]))]
        found = statistics.estimate(protocol.statistic, values[Trial(values).covered])
        return -np.inf if np.isnan(found) else found if protocol.higher_is_better else -found

    setting, values = max(outcomes, key=merit)
    return setting, held_out(values)


def held_out(values: np.ndarray) -> np.ndarray:
    return values[~development_split(len(values))]
