"""Errors that a user can cause, the checks that raise them, and text that is safe to show."""

import math
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType

_ALPHABET = 26
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\n")}


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that no word or file name can command a terminal."""
    return text.translate(_CONTROLS)


class WordkinError(Exception):
    """A mistake that the user can mend. The message names the bad value and the way out."""

    def __str__(self) -> str:
        return printable(super().__str__())


class UnknownWordError(WordkinError, LookupError):
    """A word that the scorer does not have."""

    def __init__(self, message: str, suggestions: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


def near_spellings(word: str, known: Sequence[str]) -> list[str]:
    """Up to three known words that are a slip or two from `word`, likeliest first. `known` has the commonest first.

    Of equally near words, the commoner is likelier, by Zipf's law. A slip that drops or swaps letters can be made
    in one way, while one that brings in a stray letter is one of a whole alphabet of such slips.
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 1 if len(word) < 5 else 2 + len(word) // 10
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=None)

    def unlikelihood(match: tuple[str, float, int]) -> tuple[float, int]:
        found, distance, place = match
        strays = (Counter(word) - Counter(found)).total()
        return distance, (place + 1) * _ALPHABET**strays

    return [found for found, _, _ in sorted(near, key=unlikelihood)[:3]]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some_of(words: Sequence[object]) -> str:
    """The first few of a list, for a message."""
    shown = [repr(word[:40] if isinstance(word, str) else word) for word in words[:5]]
    return ", ".join(shown if len(words) <= 5 else [*shown, "…"])


def word_list(words: Iterable[str], name: str) -> list[str]:
    """Words in the order given, with any repeats. A string is one word."""
    if not isinstance(words, Iterable):
        raise WordkinError(f"{name} must be a list of words, not {words!r}.")
    words = [words] if isinstance(words, str) else list(words)
    for word in words:
        if not isinstance(word, str):
            raise WordkinError(f"A word must be a string, not {word!r}.")
    return words


def check_choice(option: str, value: object, valid: Collection[str]) -> None:
    if not isinstance(value, str) or value not in valid:
        lowered = {name.lower(): name for name in valid}
        near = near_spellings(str(value).lower(), list(lowered))
        hint = f" Did you mean {lowered[near[0]]}?" if near and len(valid) > 4 else ""
        raise WordkinError(f"Unknown {option} {value!r}. Choose from: {', '.join(valid)}.{hint}")


def check_integer(option: str, value: object, low: float, high: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise WordkinError(f"{option} must be a whole number{_span(low, high)}, not {value!r}.")


def check_number(option: str, value: object, low: float, high: float = math.inf) -> None:
    real = isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e308  # type: ignore[operator]
    if not real or not low <= float(value) <= high:  # type: ignore[arg-type]
        raise WordkinError(f"{option} must be a number{_span(low, high)}, not {value!r}.")


def _span(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low:,} to {high:,}"
    return f" of at least {low:,}" if low > -math.inf else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that only comes with an extra."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        # This Python's pip finds wordkin installed, from a clone, a wheel or a URL, and adds only the extra.
        raise WordkinError(
            f"This needs {module.partition('.')[0]}, from wordkin's {extra!r} extra. "
            f'Run: {sys.executable} -m pip install "wordkin[{extra}]"'
        ) from error
