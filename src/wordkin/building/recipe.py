"""Everything that decides what a model holds, as it is stored in `Model.settings`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from wordkin.corpus.settings import ReadingSettings
from wordkin.counting.settings import ContextSettings, VocabularySettings
from wordkin.errors import WordkinError, check_integer, check_number
from wordkin.model.privacy import Barriers
from wordkin.scorers.recipe import PRIMARY

Settings = TypeVar("Settings")


@dataclass(frozen=True, kw_only=True)
class Wording:
    """What the tokens become before they are counted, in this order."""

    lemmas: bool = False  # those of a parse, instead of its forms
    lemmatize: str | None = None  # the language whose dictionary gives lemmas
    terms: tuple[str, ...] = ()
    find_terms: bool = False
    split_pos: bool = False


@dataclass(frozen=True, kw_only=True)
class Reduction:
    dimensions: int | None = None
    exponent: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.dimensions is not None:
            check_integer("dimensions", self.dimensions, 1)
        check_number("exponent", self.exponent, 0, 2)
        check_integer("seed", self.seed, 0, 2**32 - 1)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    reading: ReadingSettings
    wording: Wording
    vocabulary: VocabularySettings
    views: Mapping[str, ContextSettings]  # PRIMARY, and any others
    reduction: Reduction
    preset: str | None = None
    mergeable: bool = False
    scoring: Mapping[str, Any] = field(default_factory=dict)
    barriers: Barriers = field(default=frozenset(), compare=False)  # to the files of its word lists

    @property
    def primary(self) -> ContextSettings:
        return self.views[PRIMARY]

    def to_settings(self) -> dict[str, Any]:
        """One flat dict under the options' own names, with the other views under `views`."""
        settings = {"preset": self.preset, "mergeable": self.mergeable}
        for group in self.primary, self.vocabulary, self.reading, self.wording, self.reduction:
            settings |= {name: list(v) if isinstance(v, tuple) else v for name, v in vars(group).items()}  # type: ignore[misc]
        return settings | {
            "views": {name: asdict(view) for name, view in self.views.items() if name != PRIMARY}
        }

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], scoring: Mapping[str, Any] | None = None) -> "Recipe":
        """The recipe of a built model. No file that the settings name is opened."""
        try:
            views = {name: ContextSettings(**view) for name, view in settings["views"].items()}
            return cls(
                reading=pick(ReadingSettings, settings),
                wording=pick(Wording, settings),
                vocabulary=pick(VocabularySettings, settings),
                views={PRIMARY: pick(ContextSettings, settings), **views},
                reduction=pick(Reduction, settings),
                preset=settings["preset"],
                mergeable=settings["mergeable"],
                scoring=scoring or {},
            )
        except (KeyError, TypeError, AttributeError):
            raise WordkinError(
                "This model was not built from a corpus, or its settings are damaged."
            ) from None


def names(group: type) -> list[str]:
    return [option.name for option in fields(group)]


def pick(group: type[Settings], options: Mapping[str, Any]) -> Settings:
    """The settings of one group, from the options that belong to it."""
    own = {name: options[name] for name in names(group) if name in options}
    return group(**{name: tuple(value) if isinstance(value, list) else value for name, value in own.items()})
