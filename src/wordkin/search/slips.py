"""Slips of the keyboard: which known words lie within two of a typed word, and how likely each is to be typed so."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from wordkin.runtime.jit import kernel
from wordkin.sparse import expand_ranges

SHORTEST, LONGEST = 3, 24  # letters of a word that is corrected
_TWO_SLIPS_FROM = 6  # letters

# The chance of each slip at one place in a word. Together they spoil about one word in ten.
_OMITTED, _UNDOUBLED, _DOUBLED, _SWAPPED = 5e-3, 3e-2, 2e-3, 2e-3
_NEAR, _FAR = 6e-4, 3e-5  # a wrong or extra letter that is, or is not, a neighbouring key or a like sound
_AT_THE_START = 0.2  # people seldom miss the first letter
_ACCENTS = 0.3  # of a word being typed with other accents, or none
_KEYS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUNDS = ("aeiouy", "ckq", "csz", "gj", "mn", "dt", "bp", "fv")


def slips(typed: Sequence[str], known: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Places in `typed` and in `known`, and the chance that whoever means the second types the first."""
    bare_typed, bare_known = [list(map(_unaccented, words)) for words in (typed, known)]
    keys, owners = _shortened(bare_known)
    order = np.argsort(keys)
    keys, owners = keys[order], owners[order]
    wanted, askers = _shortened(bare_typed)
    cells, found = expand_ranges(keys.searchsorted(wanted), keys.searchsorted(wanted, "right"))
    firsts, seconds = np.divmod(
        np.unique(askers[found] * np.int64(len(known)) + owners[cells]), len(known) or 1
    )
    chances = _chances(*_letters(bare_typed), *_letters(bare_known), firsts, seconds, _near())
    accented = [
        np.array([word != bare for word, bare in zip(*both, strict=True)], bool)
        for both in ((typed, bare_typed), (known, bare_known))
    ]
    return firsts, seconds, chances * np.where(accented[0][firsts] | accented[1][seconds], _ACCENTS, 1)


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")


def _letters(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    return np.frombuffer("".join(words).encode("utf-32-le"), np.uint32), np.cumsum([0, *map(len, words)])


def _shortened(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each word with up to two letters left out, and the word's place. Near words share one."""
    by_length = defaultdict(list)
    for place, word in enumerate(words):
        if SHORTEST <= len(word) <= LONGEST:
            by_length[len(word)].append(place)
    factors = np.random.default_rng(0).integers(2**63, size=LONGEST, dtype=np.uint64)
    keys, owners = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
    for length, places in by_length.items():
        letters = _letters([words[place] for place in places])[0].reshape(-1, length).astype(np.uint64)
        for kept in range(length - (2 if length >= _TWO_SLIPS_FROM else 1), length + 1):
            for columns in combinations(range(length), kept):
                keys.append(letters[:, columns] @ factors[:kept])
                owners.append(np.array(places, np.int32))
    return np.concatenate(keys), np.concatenate(owners)


@cache
def _near() -> np.ndarray:
    """Which two ASCII letters are easily taken for each other."""
    near = np.zeros((128, 128), bool)
    places = {
        key: (row, column + row / 2) for row, keys in enumerate(_KEYS) for column, key in enumerate(keys)
    }
    for a, b in combinations(places, 2):
        touch = all(abs(p - q) <= 1 for p, q in zip(places[a], places[b], strict=True))
        near[ord(a), ord(b)] = near[ord(b), ord(a)] = touch or any(a in s and b in s for s in _SOUNDS)
    return near


@kernel(nogil=True)
def _chances(
    typed: np.ndarray,
    typed_ends: np.ndarray,
    known: np.ndarray,
    known_ends: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    near: np.ndarray,
) -> np.ndarray:
    """The likeliest chain of slips: `best[i, j]` is for `i` letters typed and `j` meant."""
    chances, best = np.empty(len(firsts)), np.empty((LONGEST + 1, LONGEST + 1))
    for pair in range(len(firsts)):
        a = typed[typed_ends[firsts[pair]] : typed_ends[firsts[pair] + 1]]
        b = known[known_ends[seconds[pair]] : known_ends[seconds[pair] + 1]]
        for i in range(len(a) + 1):
            for j in range(len(b) + 1):
                chance = 1.0 if i == j == 0 else 0.0
                if j:
                    slip = _UNDOUBLED if j > 1 and b[j - 1] == b[j - 2] else _OMITTED
                    chance = best[i, j - 1] * slip
                if i:
                    slip = _FAR
                    if i > 1 and a[i - 1] == a[i - 2]:
                        slip = _DOUBLED
                    elif i > 1 and max(a[i - 1], a[i - 2]) < 128 and near[a[i - 1], a[i - 2]]:
                        slip = _NEAR
                    chance = max(chance, best[i - 1, j] * slip)
                if i and j:
                    is_near = max(a[i - 1], b[j - 1]) < 128 and near[a[i - 1], b[j - 1]]
                    slip = 1.0 if a[i - 1] == b[j - 1] else _NEAR if is_near else _FAR
                    chance = max(chance, best[i - 1, j - 1] * slip)
                if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                    chance = max(chance, best[i - 2, j - 2] * _SWAPPED)
                best[i, j] = chance
        chances[pair] = best[len(a), len(b)] * (1.0 if a[0] == b[0] else _AT_THE_START)
    return chances
