"""Every way of scoring a pair that the study tries."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wordkin.measures.catalogue import MEASURES
from wordkin.measures.choice import choose, weightings_for
from wordkin.model.weightings import WEIGHTINGS

WINDOW, SYNTAX = "window", "syntax"
FEW_RELATIONS = "syntax-main"  # the syntactic model with its commonest relations alone
MAIN_RELATIONS = 12

# A function that a user registered could change between runs unseen, so the study keeps to wordkin's own.
OWN = [name for name, measure in MEASURES.items() if measure.function.__module__.startswith("wordkin.")]
_WEIGHTINGS = {name for name, w in WEIGHTINGS.items() if w.function.__module__.startswith("wordkin.")}

# kld-common has no score where nothing is shared. In a group, it would take those pairs from all the others.
COMPARED = [name for name in OWN if name != "kld-common"]
COMPOSITIONAL = [name for name in COMPARED if MEASURES[name].compositional]
NON_COMPOSITIONAL = [name for name in COMPARED if name not in COMPOSITIONAL]
DISTANCES = [name for name in COMPARED if MEASURES[name].kind == "distance"]
BY_RELATION = ("lin", "saif", "cosine")

# The default CRM weighs precision and recall alike, and so is symmetric. Precision alone is not.
ASYMMETRIC: dict[str, dict[str, Any]] = {"kld": {}, "kld-abs": {}, "skew": {}} | {
    name: {"beta": 1, "gamma": 0} for name in OWN if name.startswith("crm-") and name != "crm-token-dw"
}


@dataclass(frozen=True)
class Variant:
    """A measure with its options, on one kind of context."""

    context: str
    options: tuple[tuple[str, Any], ...]
    name: str


def variant(context: str, measure: str, weighting: str | None = None, **options: Any) -> Variant:
    options |= {"measure": measure, "weighting": weighting or MEASURES[measure].weighting}
    return Variant(context, tuple(sorted(options.items())), f"{context} {choose(**options).name}")


def weightings_of(measure: str) -> list[str]:
    return [name for name in weightings_for(MEASURES[measure]) if name in _WEIGHTINGS]


def variants(context: str) -> Iterator[Variant]:
    if context != FEW_RELATIONS:
        yield from (variant(context, name, weighting) for name in OWN for weighting in weightings_of(name))
        yield from (variant(context, name, shared_only=True) for name in DISTANCES)
        for name, options in ASYMMETRIC.items():
            yield from [variant(context, name, **options)] if options else []
            yield from (variant(context, name, **options, symmetrize=how) for how in ("closest", "mean"))
    else:
        yield from (variant(context, name) for name in BY_RELATION)
    if context != WINDOW:
        yield from (variant(context, n, by_relation=how) for n in BY_RELATION for how in ("mean", "closest"))
