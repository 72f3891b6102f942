"""The models of §3, and the two that §5 leaves to future work."""

from dataclasses import dataclass, replace
from typing import Any

from wordkin.corpus.chunk import UNITS
from wordkin.errors import check_choice, check_integer
from wordkin.measures.choice import choose
from wordkin.settings import MeasureOptions
from wordkin.studies.material import CONTENT_WORDS
from wordkin.studies.peirsman.neighbors import Census

CUT_OFFS = {1: None, 3: 3, 5: 5, 10: 5, 20: 5}  # for each window, the least count that a cell keeps
SECOND = "-order-2"
MOST_NEIGHBORS = 1000

_FEW_TOKENS, _FEW_DOCUMENTS = 1_000_000, 100

_WINDOWS = {f"window-{size}": {"window": size, "min_pair_count": least} for size, least in CUT_OFFS.items()}
_SYNTAX = {"context": "syntax", "relations": "peirsman"}

ELEVEN: dict[str, dict[str, Any]] = {
    "syntax": _SYNTAX,
    **_WINDOWS,
    **{name + SECOND: options | {"order": 2} for name, options in _WINDOWS.items()},
}
_FUTURE: dict[str, dict[str, Any]] = {
    "syntax" + SECOND: _SYNTAX | {"order": 2},
    "document": {"context": "document"},
}
MODELS = ELEVEN | _FUTURE


def family(model: str) -> str:
    return "second order" if model.endswith(SECOND) else model.partition("-")[0]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are the paper's. `cut_offs` and `unit` follow from the corpus unless they are given."""

    nouns: int = 10_000
    k: int = 100
    max_contexts: int = 2_000
    min_count: int = 5
    weighting: str = "pmi"
    measure: str = "cosine"
    cut_offs: bool | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        check_integer("nouns", self.nouns, 2)
        check_integer("k", self.k, 1, MOST_NEIGHBORS)
        check_integer("max_contexts", self.max_contexts, 1)
        check_integer("min_count", self.min_count, 1)
        if self.unit is not None:
            check_choice("unit", self.unit, UNITS)
        choose(MeasureOptions(measure=self.measure, weighting=self.weighting))

    def fitted(self, census: Census, notes: list[str]) -> "Settings":
        """The settings for this corpus. Each departure from the paper adds a note."""
        cut_offs, unit = self.cut_offs, self.unit
        if len(census.nouns) < self.nouns:
            notes.append(
                f"The study has {len(census.nouns):,} nouns, not {self.nouns:,}: "
                f"no more occur at least {self.min_count:,} times."
            )
        if cut_offs is None and not (cut_offs := census.tokens >= _FEW_TOKENS):
            notes.append(
                f"With under {_FEW_TOKENS:,} tokens, the paper's cut-offs would leave most nouns with no "
                "context, so there are none. --cut-offs applies them."
            )
        if (
            unit is None
            and (unit := "document" if census.documents >= _FEW_DOCUMENTS else "sentence") != "document"
        ):
            notes.append(
                f"With under {_FEW_DOCUMENTS} documents, the document model counts sentences. --unit overrides this."
            )
        return replace(self, nouns=len(census.nouns), cut_offs=cut_offs, unit=unit)

    def models(self, census: Census, *, parsed: bool) -> dict[str, dict[str, Any]]:
        """The build options of each model that the corpus allows."""
        shared = census.options | {"max_words": census.words, "max_contexts": self.max_contexts}
        own: dict[str, dict[str, Any]] = {
            "window": {"context_pos": CONTENT_WORDS} if parsed else {},
            # The stop list is for bags of words. Without it, there are more nouns to make room for.
            "syntax": {"stop_words": None, "max_words": census.words + len(census.options["stop_words"])},
            # The longest documents are not the most telling, as the most frequent words are.
            "document": {"max_contexts": None, "unit": self.unit},
        }
        uncut = {} if self.cut_offs else {"min_pair_count": None}
        return {
            name: shared | options | own[options.get("context", "window")] | uncut
            for name, options in MODELS.items()
            if parsed or options.get("context") != "syntax"
        }
