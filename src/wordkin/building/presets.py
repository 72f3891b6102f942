"""The ready-made models: their views, and how the default scoring combines them.

A narrow window that keeps left and right apart finds words that can replace each other. A wide one finds
words of one topic. The reduced space sees a likeness between words that share few contexts.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wordkin.counting.settings import ContextSettings
from wordkin.scorers.recipe import PRIMARY, Blend


@dataclass(frozen=True)
class Preset:
    primary: ContextSettings
    views: Mapping[str, ContextSettings] = field(default_factory=dict)
    scoring: Mapping[str, Any] = field(default_factory=dict)  # becomes Model.scoring


NEAR = ContextSettings(window=2, positional=True)
WIDE = ContextSettings(window=10, taper="harmonic")
TOPICAL = ContextSettings(window=10, taper="linear")


def _both(near: float, wide: float, *, reduced_from_near: float) -> Preset:
    sources = {PRIMARY: reduced_from_near, "wide": 1 - reduced_from_near}
    blend = Blend(shares={PRIMARY: near, "wide": wide}, reduced_share=0.35, reduced_from=sources)
    return Preset(NEAR, {"wide": WIDE}, blend.to_scoring())


PRESETS = {
    "default": _both(0.2, 0.45, reduced_from_near=0.6),
    "similar": _both(0.47, 0.18, reduced_from_near=0.6),
    "related": Preset(
        TOPICAL, {}, Blend(shares={PRIMARY: 0.65}, reduced_share=0.35, reduced_from={PRIMARY: 1}).to_scoring()
    ),
}
