"""What counts as a word's context, and which words are kept."""

from dataclasses import dataclass, fields

from wordkin.errors import WordkinError, check_choice, check_integer, check_number

MAX_WINDOW = 1000
MAX_WORDS = 100_000_000
MAX_CONTEXTS = 2**31 - 2

_APPLIES_TO = {
    "window": ("window",),
    "taper": ("window",),
    "side": ("window", "sentence", "paragraph"),
    "positional": ("window", "sentence", "paragraph"),
    "unit": ("document",),
    "relations": ("syntax",),
    "drop_relation": ("syntax",),
    "order": ("window", "sentence", "paragraph", "syntax"),
}
CONTEXT_OPTIONS = ("context", *_APPLIES_TO)


@dataclass(frozen=True, kw_only=True)
class ContextSettings:
    """The contexts of one view."""

    context: str = "window"
    window: int = 5
    side: str = "both"
    taper: str = "flat"
    positional: bool = False  # whether `left:word` and `right:word` are kept apart
    unit: str = "document"  # what a column of the `document` context is
    relations: str = "all"
    drop_relation: bool = False  # whether a syntactic context is its lemma alone
    order: int = 1
    max_contexts: int | None = None
    min_pair_count: float | None = None

    def __post_init__(self) -> None:
        check_choice("context", self.context, ("window", "sentence", "paragraph", "document", "syntax"))
        check_integer("window", self.window, 1, MAX_WINDOW)
        check_choice("side", self.side, ("both", "left", "right"))
        check_choice("taper", self.taper, ("flat", "linear", "harmonic"))
        check_choice("unit", self.unit, ("document", "paragraph", "sentence"))
        check_integer("order", self.order, 1, 2)
        if self.max_contexts is not None:
            check_integer("max_contexts", self.max_contexts, 1, MAX_CONTEXTS)
        if self.min_pair_count is not None:
            check_number("min_pair_count", self.min_pair_count, 0)
        for option in fields(self):
            if getattr(self, option.name) != option.default:
                check_applies(option.name, self.context)

    @property
    def is_window(self) -> bool:
        """Sentences and paragraphs are windows as wide as they are."""
        return self.context in ("window", "sentence", "paragraph")


def check_applies(option: str, context: str) -> None:
    if context not in _APPLIES_TO.get(option, (context,)):
        raise WordkinError(
            f"--{option.replace('_', '-')} does not apply to --context {context}. "
            f"It is for: {', '.join(_APPLIES_TO[option])}."
        )


@dataclass(frozen=True, kw_only=True)
class VocabularySettings:
    """The words that all views of a model share."""

    min_count: int = 5
    max_words: int | None = None
    stop_words: tuple[str, ...] = ()
    pos: tuple[str, ...] = ()  # the parts of speech that targets may have, or any if it is empty
    context_pos: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_integer("min_count", self.min_count, 1, 2**62)
        if self.max_words is not None:
            check_integer("max_words", self.max_words, 1, MAX_WORDS)
