"""Telling a corpus's function words without tags."""

from collections.abc import Callable, Iterable

import numpy as np

from wordkin.corpus.language import stop_list

_COMMON_SHARE = 1 / 400
_LISTED_SHARE = 1 / 2000  # will do for a word on the stop list


def common_function_words(
    words_at: Callable[[np.ndarray], Iterable[str]],
    shares: np.ndarray,
    language: str | None,
    *,
    strict: bool = False,
) -> set[str]:
    """Those of a corpus's words that are very common in it and are on its language's stop list, or else short.

    Either sign alone misleads: stop lists have `home` and `world`, and a catalogue's commonest word may be `light`.
    With `strict`, a word on the list must be as common as any other.
    """
    listed = stop_list(language) if language else None
    least = _COMMON_SHARE if strict or listed is None else _LISTED_SHARE
    common = words_at(np.flatnonzero(shares >= least))
    return {
        word for word in common if (len(word) <= 3 if listed is None else word.lower().rstrip("'") in listed)
    }
