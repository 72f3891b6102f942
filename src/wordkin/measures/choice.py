"""A user's choice of measure, weighting, parameters and modifiers, checked once."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, check_choice, check_number
from wordkin.measures import formula
from wordkin.measures.catalogue import MEASURES
from wordkin.measures.formula import ONE, ZERO, Measure, Node, make, number
from wordkin.model.model import View
from wordkin.model.weightings import WEIGHTINGS, Weighting, find_weighting, weigh
from wordkin.options import declared, unknown_option
from wordkin.settings import MeasureOptions, QueryOptions
from wordkin.sparse import Rows

_WITH_BY_RELATION = ("keep_prepositions", "min_shared")
_NOT_PARAMETERS = ("measure", "weighting", "symmetrize", "by_relation", "shared_only", *_WITH_BY_RELATION)


@dataclass(frozen=True)
class Choice:
    measure: Measure
    weighting: Weighting
    given: tuple[tuple[str, float], ...] = ()  # the parameters of either that the user set
    symmetrize: str | None = None
    by_relation: str | None = None
    shared_only: bool = False
    keep_prepositions: bool = False
    min_shared: int | None = None

    @property
    def name(self) -> str:
        """The measure, and whatever differs from its defaults."""
        details = [] if self.weighting.name == self.measure.weighting else [self.weighting.name]
        modifiers = [("symmetrize", self.symmetrize), ("by_relation", self.by_relation)]
        details += [f"{name}={value}" for name, value in (*self.given, *modifiers) if value is not None]
        details += [name for name in ("shared_only", "keep_prepositions") if getattr(self, name)]
        return f"{self.measure.name} ({', '.join(details)})" if details else self.measure.name

    @property
    def parameters(self) -> dict[str, float]:
        """The measure's parameters, defaults included."""
        return {
            name: float(dict(self.given).get(name, value)) for name, value in self.measure.parameters.items()
        }

    @property
    def weighting_parameters(self) -> dict[str, float]:
        return {name: value for name, value in self.given if name in self.weighting.parameters}

    @property
    def range(self) -> tuple[float, float]:
        low, high = self.measure.range
        signed = "kld", "kld-max", "skew"  # their terms have either sign
        if self.shared_only and self.measure.name in signed:
            low = -inf
        return low, min(high, self.measure.highest_on_cp if self.weighting.name == "cp" else inf)

    @cached_property
    def formula(self) -> Node:
        """The measure's formula under `shared_only` and `symmetrize`."""
        node = self.measure.formula
        if self.shared_only:
            node = formula.rewrite(node, lambda n: ("shared", n[1]) if n[0] in formula.SUMS else n)
            node = make("where", make("less", ZERO, ("shared", ONE)), node, number(nan))
        if self.symmetrize and not formula.is_symmetric(node):
            both = node, formula.swapped(node)
            if self.symmetrize == "mean":
                return make("multiply", number(0.5), make("add", *both))
            higher = (self.symmetrize == "closest") == (self.measure.kind == "similarity")
            return make("maximum" if higher else "minimum", *both)
        return node

    @property
    def symmetric(self) -> bool:
        return formula.is_symmetric(self.formula, self.parameters)

    def keep(self, weights: np.ndarray) -> np.ndarray:
        """Which of a word's cells the measure sees. `shared_only` goes by counts, so it sees 0 too."""
        if self.measure.positive:
            return weights > 0
        return np.ones(len(weights), bool) if self.shared_only else weights != 0

    def weigh(self, view: View, threads: int | None) -> Rows:
        return weigh(view, self.weighting.name, keep=self.keep, threads=threads, **self.weighting_parameters)


def choose(options: MeasureOptions) -> Choice:
    """Check the options against each other. One that the measure does not take is an error."""
    measure, weighting = options.measure or "cosine", options.weighting
    given = options.keywords(MeasureOptions)
    parameters = {name: value for name, value in given.items() if name not in _NOT_PARAMETERS}
    check_choice("measure", measure, MEASURES)
    record = MEASURES[measure]
    weights = find_weighting(record.weighting if weighting is None else weighting)
    valid = weightings_for(record)
    if weights.name not in valid:
        raise WordkinError(
            f"{measure!r} does not take the weighting {weighting!r}. It takes: {', '.join(valid)}."
        )
    for name, value in parameters.items():
        if name in record.parameters:
            check_number(name, value, *record.limits)
        elif name in weights.parameters:
            weights.check({name: value})
        elif not any(name in other.parameters for other in (*MEASURES.values(), *WEIGHTINGS.values())):  # type: ignore[attr-defined]
            raise unknown_option(name, ["k", *declared(QueryOptions)], "a scorer")
        else:
            takes = ", ".join([*record.parameters, *weights.parameters]) or "no parameters"
            raise WordkinError(f"{measure!r} on {weights.name} does not take {name}. It takes {takes}.")
    if options.by_relation:
        _require("by_relation", record, lambda m: m.kind == "similarity" and m.takes == "any")
    elif needless := [name for name in _WITH_BY_RELATION if given.get(name)]:
        raise WordkinError(f"{needless[0]} goes with by_relation. Add by_relation mean or closest.")
    if options.shared_only:
        _require("shared_only", record, lambda m: m.kind == "distance")
    modifiers = options.symmetrize, options.by_relation, bool(options.shared_only)
    relations = bool(options.keep_prepositions), options.min_shared
    return Choice(record, weights, tuple(sorted(parameters.items())), *modifiers, *relations)


def weightings_for(measure: Measure) -> list[str]:
    if measure.takes == "cp":
        return ["cp"]
    return [name for name, weighting in WEIGHTINGS.items() if measure.takes == "any" or weighting.is_pmi]


def _require(modifier: str, measure: Measure, applies: Any) -> None:
    if not applies(measure):
        valid = ", ".join(name for name, other in MEASURES.items() if applies(other))
        raise WordkinError(f"{modifier} does not apply to {measure.name!r}. It applies to: {valid}.")
