"""The recipe of a default scoring, as a preset writes it and a model stores it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from wordkin.errors import WordkinError
from wordkin.model.model import Model, View

PRIMARY = "primary"  # the name of a model's primary view
FEW_WORDS = 500  # among fewer, PMI is so low that a shift would drop every tie
PLAIN_REDUCED = {"reduced": 1}  # the recipe after --dimensions: cosine in the reduced space, and nothing else


@dataclass(frozen=True, kw_only=True)
class Blend:
    """A weighted sum of cosines, each divided by how crowded the two words' neighbourhoods are in it."""

    shares: Mapping[str, float]  # of each view's cosine
    reduced_share: float
    reduced_from: Mapping[str, float]  # each view's share of what the reduced space is made from
    shift: float = 2.5
    cds: float = 0.75
    dimensions: int = 384

    def to_scoring(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def of(cls, model: Model) -> "Blend":
        try:
            blend = cls(**model.scoring)
            numbers = *blend.shares.values(), blend.reduced_share, blend.shift, blend.cds
            if not blend.shares or not all(number > 0 for number in numbers):
                raise ValueError("a share must be positive")
            for name in blend.shares:
                view_of(model, name)
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            raise damaged() from error
        return blend if len(model.words) >= FEW_WORDS else replace(blend, shift=1)


def view_of(model: Model, name: str) -> View:
    return model.primary if name == PRIMARY else model.views[name]


def damaged() -> WordkinError:
    return WordkinError("This model's default scoring is damaged. Build it again, or name a --measure.")


def describe(model: Model) -> str:
    """The default scoring in one line."""
    if not model.scoring:
        return "cosine on ppmi"
    if model.scoring == PLAIN_REDUCED:
        return "cosine in the reduced space"
    blend = Blend.of(model)
    terms = [f"{share:g} × {name}" for name, share in blend.shares.items()]
    if "reduced" in model.arrays:
        terms.append(f"{blend.reduced_share:g} × reduced ({model.arrays['reduced'].shape[-1]} dimensions)")
    weighting = f"ppmi with cds {blend.cds:g} and shift {blend.shift:g}"
    return f"cosines scaled for crowding, {' + '.join(terms)}; {weighting}"
