"""The record that defines a measure, and the registry of them."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from wordkin.errors import WordkinError, check_choice
from wordkin.measures.formula import SUMS, A, B, Node, Term, as_node, children, has, is_symmetric
from wordkin.model.weightings import find_weighting, keyword_defaults
from wordkin.results import Kind

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure:
    name: str
    function: Callable[..., Any]
    kind: Kind
    weighting: str = "cp"  # the default
    takes: Literal["any", "cp", "pmi"] = "any"  # the weightings it is defined for
    positive: bool = False  # whether it sees only the positive weights, a⁺ and b⁺
    range: tuple[float, float] = (-math.inf, math.inf)
    highest_on_cp: float = math.inf
    limits: tuple[float, float] = (-math.inf, math.inf)  # of its parameters
    compositional: bool = False
    equation: str = ""
    source: str = ""

    @cached_property
    def parameters(self) -> dict[str, float]:
        return keyword_defaults(self.function)

    @cached_property
    def formula(self) -> Node:
        symbols = {name: Term(("parameter", name)) for name in self.parameters}
        return as_node(self.function(Term(A), Term(B), **symbols))

    @property
    def symmetric(self) -> bool:
        return is_symmetric(self.formula)

    @property
    def advice(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())


MEASURES: dict[str, Measure] = {}


def register_measure(name: str, *, kind: Kind, **record: Any) -> Callable[[Function], Function]:
    """Register a function of two words' weights, written with `sum_shared`, `sum_union` and `sum_own`.

    Its arguments with defaults become options, and its docstring says when to choose it. `record` holds
    any other fields of `Measure`.
    """

    def register(function: Function) -> Function:
        if name in MEASURES and MEASURES[name].function.__module__.startswith("wordkin."):
            raise WordkinError(f"{name!r} is one of wordkin's own measures. Choose another name.")
        check_choice("kind", kind, ("similarity", "distance"))
        measure = Measure(name=name, function=function, kind=kind, **record)
        find_weighting(measure.weighting)
        if _outside_sums(measure.formula) or not has(measure.formula, SUMS):
            raise WordkinError(f"In {name!r}, every weight must be inside sum_shared, sum_union or sum_own.")
        MEASURES[name] = measure
        return function

    return register


def _outside_sums(node: Node) -> bool:
    return node[0] in ("a", "b", "background") or (
        node[0] not in SUMS and any(map(_outside_sums, children(node)))
    )
