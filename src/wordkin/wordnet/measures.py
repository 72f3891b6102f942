"""The measures of a wordnet. Numbers in brackets are equations of Mohammad and Hirst (2005).

All but `hso` score two senses, c1 and c2, through a subsumer that they share. The subsumer that gives the
closest score is their lso, the lowest superordinate. Such a function has two arguments, and their names say
which terms it is given; `_` is one that it does not need.

    first, a sum over the two senses    length     the is-a links from both up to the subsumer: len, n1 + n2
                                        ic_senses  IC(c1) + IC(c2)
    second, a value of the subsumer     depth      its depth d, which is 1 at the root
                                        max_depth  D, the greatest depth in its part of speech
                                        ic_lso     its information content

`subsumers.py` compiles these very functions, and relies on a larger sum never giving a closer score. Each
docstring is the catalogue's line on when to choose the measure.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from math import log
from typing import Any, TypeVar

import numpy as np

from wordkin.results import Kind

Function = TypeVar("Function", bound=Callable[..., Any])

DEFAULT_MEASURE = "path"


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkMeasure:
    name: str
    function: Callable[..., Any]
    kind: Kind
    range: str
    equation: str
    source: str
    identical: float | None = None  # a sense's score with itself, even with no count; no pair is closer

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.function).parameters)

    @property
    def uses_ic(self) -> bool:
        return "ic_lso" in self.terms

    @property
    def advice(self) -> str:
        return inspect.getdoc(self.function) or ""


MEASURES: dict[str, NetworkMeasure] = {}


def _register(name: str, **record: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        MEASURES[name] = NetworkMeasure(name=name, function=function, **record)
        return function

    return register


similarity = partial(_register, kind="similarity", range="0 to 1")
distance = partial(_register, kind="distance", range="0 to ∞")


# By counting links


@distance("rada", range="0 to 2D", equation="len", source="Rada et al. 1989, §5")
def rada(length: float, _: float) -> float:
    """The plain number of is-a links between two words."""
    return length


@similarity("path", equation="1 / (len + 1)", source="Pedersen et al. 2004")
def path(length: float, _: float) -> float:
    """The default. It needs no counts, and suits any taxonomy."""
    return 1 / (length + 1)


@similarity(
    "lch", range="about 0 to ln 2D", equation="−ln((len + 1) / 2D)", source="Leacock and Chodorow 1998, [81]"
)
def lch(length: float, max_depth: float) -> float:
    """Ranks nouns as path does, on a scale nearer to people's ratings."""
    return log(2 * max_depth / (length + 1))


@similarity("wup", equation="2d / (2d + n1 + n2)", source="Wu and Palmer 1994")
def wup(length: float, depth: float) -> float:
    """When a link deep in the hierarchy should count for less than one near the top."""
    return 2 * depth / (2 * depth + length)


# By information content


@similarity("resnik", range="0 to ∞", equation="IC(lso)", source="Resnik 1995, [82]")
def resnik(_: float, ic_lso: float) -> float:
    """When only what two words have in common matters."""
    return ic_lso


@distance("jc", identical=0, equation="IC(c1) + IC(c2) − 2 IC(lso)", source="Jiang and Conrath 1997, [83]")
def jc(ic_senses: float, ic_lso: float) -> float:
    """The closest to people's ratings of nouns in published comparisons."""
    return ic_senses - 2 * ic_lso


@similarity("lin-ic", identical=1, equation="2 IC(lso) / (IC(c1) + IC(c2))", source="Lin 1997, [84]")
def lin_ic(ic_senses: float, ic_lso: float) -> float:
    """Like jc, when scores should lie from 0 to 1."""
    return 2 * ic_lso / ic_senses if ic_senses > 0 else 0.0


# By the best allowed path through links of every kind. `chains.py` finds it, and the strong relations.


@similarity(
    "hso",
    range="0 to 2C",
    equation="2C if strong, else C − links − k · changes of direction",
    source="Hirst and St-Onge 1998, [80]",
)
def hso(links: np.ndarray, changes: np.ndarray, c: float, k: float) -> np.ndarray:
    """For relatedness: it follows parts, opposites and causes too, and covers adjectives."""
    return c - links - k * changes
