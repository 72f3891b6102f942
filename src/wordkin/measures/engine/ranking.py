"""The exact k closest, with the tie rule that every scorer shares.

Scores that agree to 12 significant digits tie, and a tie goes to the earlier candidate. An undefined
score is never listed, nor is a similarity of 0.
"""

import math

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from wordkin.errors import WordkinError
from wordkin.results import Kind
from wordkin.runtime.jit import BARE, bare_kernel, inner, prefetch
from wordkin.runtime.memory import memory_limit

_NEAR = 2e-11  # scores further apart than this, relatively, cannot agree to 12 digits
_ALWAYS_FIT = 10_000_000
_STRIDE = 64  # scores are screened this many at a time, into the bits of a word


class Shortlists:
    """The best `k` so far for each of several targets. Offers to different targets may run at once.

    Each list is a heap with its worst entry first, of merits: scores signed so that higher is closer. It takes
    only scores as close as its bar, unless that is NaN.
    """

    def __init__(self, n_targets: int, k: int, kind: Kind, bars: np.ndarray | None = None) -> None:
        if n_targets * k > _ALWAYS_FIT and n_targets * k * 24 > memory_limit():  # with the sorted copy
            raise WordkinError(
                f"{k:,} neighbours for each of {n_targets:,} words do not fit in memory. "
                "Ask for fewer, or write them to a file with `wordkin thesaurus`."
            )
        self.sign = 1.0 if kind == "similarity" else -1.0
        self.merits = np.full((n_targets, max(k, 1)), -np.inf)
        self.ids = np.full(self.merits.shape, np.iinfo(np.int32).max, np.int32)
        self._bars = np.full(n_targets, np.nan) if bars is None else bars * self.sign
        # Nothing below its floor can enter a list.
        self.floors = np.fmax(self._bars * (1 - _NEAR * np.sign(self._bars)), -np.inf)

    def offer(self, start: int, targets: np.ndarray, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Offer a row of `scores` to each list from `start` on. No target takes its own id."""
        lists = slice(start, start + len(targets))
        _offer_rows(
            self.merits[lists], self.ids[lists], self.floors[lists], targets, candidates, scores, self.sign
        )

    def offer_columns(
        self, start: int, targets: np.ndarray, candidates: np.ndarray, scores: np.ndarray
    ) -> None:
        """Like `offer`, where `scores` has a row for each candidate."""
        lists = slice(start, start + len(targets))
        _offer_columns(self.merits[lists], self.ids[lists], self.floors[lists], candidates, scores, self.sign)

    def finish(self, lists: slice = slice(None)) -> None:
        """Turn these heaps into sorted lists: `merits` become scores, and unused places -1 and NaN."""
        _sort(self.merits[lists], self.ids[lists], self.sign)

    def cut_short(self) -> np.ndarray:
        """The finished lists from which the bar may have kept something."""
        return np.flatnonzero(~np.isnan(self._bars) & ~(self.merits[:, -1] * self.sign >= self._bars))


def closest(scores: np.ndarray, k: int, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    """The positions and scores of the `k` closest in each row of `scores`, padded with -1 and NaN."""
    scores = np.require(scores, np.float64, ["C", "W"])
    lists = Shortlists(len(scores), min(k, scores.shape[1]), kind)
    lists.offer(0, np.full(len(scores), -1, np.int32), np.arange(scores.shape[1], dtype=np.int32), scores)
    lists.finish()
    return lists.ids, lists.merits


@inner
def _rounded(x: float) -> float:
    scale = 10.0 ** min(11 - np.floor(math.log10(abs(x))), 300.0)
    return np.rint(x * scale) / scale


@inner
def _worse_if_near(merit1: float, id1: int, merit2: float, id2: int) -> bool:
    return id1 > id2 if merit1 == merit2 or _rounded(merit1) == _rounded(merit2) else merit1 < merit2


@njit(forceinline=True, no_cpython_wrapper=True, **BARE)
def _worse(merit1: float, id1: int, merit2: float, id2: int) -> bool:
    if (merit1 == merit2) | (abs(merit1 - merit2) < _NEAR * abs(merit1)):  # rare, so well predicted
        return _worse_if_near(merit1, id1, merit2, id2)
    return merit1 < merit2


@inner
def _replace_worst(merits: np.ndarray, ids: np.ndarray, size: int, merit: float, id_: int) -> None:
    """Move the hole at the root down to a leaf, which takes no guessing, and then the new entry up from there."""
    place, child = 0, 1
    while child + 1 < size:
        left, right = np.uint64(child), np.uint64(child + 1)
        child += _worse(merits[right], ids[right], merits[left], ids[left])
        merits[np.uint64(place)], ids[np.uint64(place)] = merits[np.uint64(child)], ids[np.uint64(child)]
        place, child = child, 2 * child + 1
    if child < size:
        merits[place], ids[place], place = merits[child], ids[child], child
    while place and _worse(merit, id_, merits[(place - 1) >> 1], ids[(place - 1) >> 1]):
        parent = (place - 1) >> 1
        merits[place], ids[place], place = merits[parent], ids[parent], parent
    merits[place], ids[place] = merit, id_


@inner
def _admit(merits: np.ndarray, ids: np.ndarray, merit: float, id_: int, floor: float) -> float:
    """Put an entry on one list if it earns a place, and return the list's floor."""
    if _worse(merits[0], ids[0], merit, id_):
        _replace_worst(merits, ids, len(merits), merit, id_)
    return max(floor, merits[0] - _NEAR * abs(merits[0])) if merits[0] < np.inf else np.inf


@inner
def _passes(score: float, sign: float, floor: float) -> bool:
    return (score * sign >= floor) & ((score != 0) | (sign < 0))


@bare_kernel
def _offer_rows(
    merits: np.ndarray,
    ids: np.ndarray,
    floors: np.ndarray,
    targets: np.ndarray,
    candidates: np.ndarray,
    scores: np.ndarray,
    sign: float,
) -> None:
    for i in range(len(targets)):
        row, floor = scores[i], floors[i]
        for ahead in range(
            0, min(merits.shape[1], 128), 8
        ):  # the next list has left the cache since its last tile
            prefetch(merits, (i + 1) * merits.shape[1] + ahead)
            prefetch(ids, (i + 1) * merits.shape[1] + ahead)
        for start in range(0, len(candidates), _STRIDE):
            some, passing = row[start : start + _STRIDE], np.int64(0)
            for j in range(len(some)):
                passing |= np.int64(_passes(some[j], sign, floor)) << j
            while passing:
                j = start + trailing_zeros(passing)
                passing &= passing - 1
                if candidates[j] != targets[i]:
                    floor = _admit(merits[i], ids[i], row[j] * sign, candidates[j], floor)
        floors[i] = floor


@bare_kernel
def _offer_columns(
    merits: np.ndarray,
    ids: np.ndarray,
    floors: np.ndarray,
    candidates: np.ndarray,
    scores: np.ndarray,
    sign: float,
) -> None:
    for j in range(len(candidates)):
        for start in range(0, len(floors), _STRIDE):
            some, their_floors = scores[j][start : start + _STRIDE], floors[start : start + _STRIDE]
            passing = np.int64(0)
            for i in range(len(some)):
                passing |= np.int64(_passes(some[i], sign, their_floors[i])) << i
            while passing:
                i = start + trailing_zeros(passing)
                passing &= passing - 1
                floors[i] = _admit(merits[i], ids[i], scores[j, i] * sign, candidates[j], floors[i])


@bare_kernel
def _sort(merits: np.ndarray, ids: np.ndarray, sign: float) -> None:
    for i in range(len(merits)):
        for last in range(merits.shape[1] - 1, -1, -1):
            merit, id_ = merits[i, 0], ids[i, 0]
            _replace_worst(merits[i], ids[i], last, merits[i, last], ids[i, last])
            unused = id_ == 2**31 - 1
            merits[i, last], ids[i, last] = (np.nan, -1) if unused else (merit * sign, id_)
