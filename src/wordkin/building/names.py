"""How far each word is a name, a number or an id, and not an ordinary word: from 0 to 1.

Capitals inside sentences show it. Where they say nothing, as in lower-cased text, titles and German, the sign is that
the dictionary lacks the word. That is a weaker sign, so the word's neighbours get an equal say.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordkin.corpus.forms import Dictionary
from wordkin.counting.damping import CAPITALISED, INSIDE_SENTENCE

_COMMONEST = 1000  # words, of which only a few are names in any text
_FEWEST_NAMES, _MOST_NAMES = 0.002, 0.3  # the share of all words; of the commonest


def capitalised_share(usage: np.ndarray) -> np.ndarray:
    return usage[:, CAPITALISED] / np.maximum(usage[:, INSIDE_SENTENCE], 1)


@dataclass(frozen=True, eq=False)
class Names:
    """What each word shows by itself."""

    numbers: np.ndarray
    signs: np.ndarray
    by_capitals: bool

    @classmethod
    def of(cls, words: Sequence[str], usage: np.ndarray, dictionary: Callable[[], Dictionary]) -> Self:
        """The most frequent words come first."""
        numbers = np.array([not word.isalpha() and any(map(str.isdigit, word)) for word in words])
        share = capitalised_share(usage)
        capitalised = share > 0.5
        if capitalised.mean() >= _FEWEST_NAMES and capitalised[:_COMMONEST].mean() <= _MOST_NAMES:
            # `king` and `university` have a capital more often than not, as parts of names.
            return cls(numbers, ((share - 0.85) / 0.12).clip(0, 1), True)
        unlisted = _unlisted(words, dictionary())
        return cls(numbers, unlisted & capitalised if capitalised.mean() > _MOST_NAMES else unlisted, False)

    def given(self, neighbors: np.ndarray | None) -> np.ndarray:
        """`neighbors` has a row of words for each word, padded with -1."""
        signs = self.signs.astype(float)
        if neighbors is not None and not self.by_capitals:
            signs = (signs + np.append(signs, 0)[neighbors].mean(axis=1)) / 2
            signs = (2 * signs - 0.4).clip(0, 1)
        return np.maximum(signs, self.numbers)


def _unlisted(words: Sequence[str], dictionary: Dictionary) -> np.ndarray:
    """The words that are not ordinary ones of the dictionary. If that is too many, it tells nothing."""
    # A German dictionary capitalises every noun, so there only a word that it lacks altogether stands out.
    for is_ordinary in dictionary.has_common_word, dictionary.__contains__:
        ordinary = np.array([all(map(is_ordinary, word.replace("-", " ").split())) for word in words])
        if ordinary[:_COMMONEST].mean() >= 1 - _MOST_NAMES:
            return ~ordinary
    return np.zeros(len(words), bool)
