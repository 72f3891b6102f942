"""The exact k closest, with the tie rule that every scorer shares.

Scores that agree to 12 significant digits tie, and a tie goes to the earlier candidate. An undefined
score is never listed, nor is a similarity of 0.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from wordkin.errors import WordkinError
from wordkin.results import Kind
from wordkin.runtime.jit import BARE, at, bare_kernel, inner
from wordkin.runtime.memory import memory_limit

_NEAR = 2e-11  # scores further apart than this, relatively, cannot agree to 12 digits
_ALWAYS_FIT = 10_000_000
_STRIDE = 64  # scores are screened this many at a time, into the bits of a word


class Shortlists:
    """The best `k` so far for each of several targets. Offers to different targets may run at once.

    Each list is an unsorted pile of merits: scores signed so that higher is closer. It has room to spare, and is cut
    back to its best `k` when that is used up.
    """

    def __init__(self, n_targets: int, k: int, kind: Kind) -> None:
        if n_targets * k > _ALWAYS_FIT and n_targets * k * 48 > memory_limit():  # with the piles and a copy
            raise WordkinError(
                f"{k:,} neighbours for each of {n_targets:,} words do not fit in memory. "
                "Ask for fewer, or write them to a file with `wordkin thesaurus`."
            )
        self.sign = 1.0 if kind == "similarity" else -1.0
        self.merits = np.empty((n_targets, max(k, 1)))
        self.ids = np.empty(self.merits.shape, np.int32)
        room = n_targets, 2 * max(k, 1)
        self._piles = np.empty(room), np.empty(room, np.int32), np.zeros(n_targets, np.int32)
        self._floors = np.full(n_targets, -np.inf)  # nothing below its floor can enter a list

    def offer(self, start: int, targets: np.ndarray, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Offer a row of `scores` to each list from `start` on. No target takes its own id."""
        _offer_rows(self._piles, self._floors, start, targets, candidates, scores, self.sign)

    def offer_columns(self, start: int, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Offer a column of `scores` to each list from `start` on. None of those may be a candidate's own."""
        _offer_columns(self._piles, self._floors, start, candidates, scores, self.sign)

    def finish(self, lists: slice = slice(None)) -> None:
        """Fill these rows of `ids` and `merits`, the closest first: with scores, and -1 and NaN in unused places.

        That uses up their piles, so a list is finished once.
        """
        _sort(tuple(part[lists] for part in self._piles), self.merits[lists], self.ids[lists], self.sign)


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
def _pivot(start: int, stop: int) -> int:
    """A place in the span, hashed from its ends, so that no usual order of scores makes the work quadratic."""
    hashed = (start + stop * 40_503) % 1_000_003
    return start + hashed * hashed * 48_271 // 1_000_003 % (stop - start)


@inner
def _partition(merits: np.ndarray, ids: np.ndarray, start: int, stop: int) -> int:
    """Put one entry of the span in its place, with the better ones before it, and return that place."""
    pivot, last, place = _pivot(start, stop), stop - 1, start
    merit, id_ = merits[pivot], ids[pivot]
    merits[pivot], ids[pivot] = merits[last], ids[last]
    for n in range(start, last):  # swapping either way leaves no branch to mispredict
        other, other_id = merits[at(n)], ids[at(n)]
        merits[at(n)], ids[at(n)] = merits[at(place)], ids[at(place)]
        merits[at(place)], ids[at(place)] = other, other_id
        place += _worse(merit, id_, other, other_id)
    merits[last], ids[last] = merits[place], ids[place]
    merits[place], ids[place] = merit, id_
    return place


@inner
def _cut_back(merits: np.ndarray, ids: np.ndarray, size: int) -> float:
    """Move the best of a pile into its first half, and return the floor that they set."""
    start, stop, last = 0, size, len(merits) // 2 - 1
    while start <= last:
        place = _partition(merits, ids, start, stop)
        start, stop = (place + 1, stop) if place <= last else (start, place)
    return merits[last] - _NEAR * abs(merits[last]) if merits[last] < np.inf else np.inf


@njit(forceinline=True, no_cpython_wrapper=True, **BARE)
def _admit(piles: Any, floors: np.ndarray, i: int, merit: float, id_: int) -> None:
    merits, ids, sizes = piles
    size, last = at(sizes[i]), at(merits.shape[1] // 2 - 1)
    may_tie = merit - floors[i] < 2 * _NEAR * abs(merit)  # with the entry that set the floor
    if may_tie and _worse(merit, id_, merits[i, last], ids[i, last]):
        return
    merits[i, size], ids[i, size] = merit, id_
    sizes[i] += 1
    if sizes[i] == merits.shape[1]:
        floors[i] = _cut_back(merits[i], ids[i], sizes[i])
        sizes[i] //= 2


@inner
def _passes(score: float, sign: float, floor: float) -> bool:
    return (score * sign >= floor) & ((score != 0) | (sign < 0))


@bare_kernel
def _offer_rows(
    piles: Any,
    floors: np.ndarray,
    first: int,
    targets: np.ndarray,
    candidates: np.ndarray,
    scores: np.ndarray,
    sign: float,
) -> None:
    for i in range(len(targets)):
        row = scores[i]
        for start in range(0, len(candidates), _STRIDE):
            some, floor, passing = row[start : start + _STRIDE], floors[first + i], np.int64(0)
            for j in range(len(some)):
                passing |= np.int64(_passes(some[j], sign, floor)) << j
            while passing:
                j = start + trailing_zeros(passing)
                passing &= passing - 1
                if candidates[j] != targets[i]:
                    _admit(piles, floors, first + i, row[j] * sign, candidates[j])


@bare_kernel
def _offer_columns(
    piles: Any, floors: np.ndarray, first: int, candidates: np.ndarray, scores: np.ndarray, sign: float
) -> None:
    for j in range(len(candidates)):
        for start in range(0, scores.shape[1], _STRIDE):
            some, their_floors = scores[j][start : start + _STRIDE], floors[first + start :]
            passing = np.int64(0)
            for i in range(len(some)):
                passing |= np.int64(_passes(some[i], sign, their_floors[i])) << i
            while passing:
                i = start + trailing_zeros(passing)
                passing &= passing - 1
                _admit(piles, floors, first + i, scores[j, i] * sign, candidates[j])


@bare_kernel
def _sort(piles: Any, scores: np.ndarray, listed: np.ndarray, sign: float) -> None:
    """Quicksort, only as far as the list goes. An entry that has found its place is marked by a negative id."""
    for i in range(len(scores)):
        merits, ids, size = piles[0][i], piles[1][i], piles[2][i]
        for rank in range(scores.shape[1]):
            stop = rank
            while stop < size and ids[stop] >= 0:
                stop += 1
            while stop > rank:
                stop = _partition(merits, ids, rank, stop)
                ids[stop] = ~ids[stop]
            scores[i, rank], listed[i, rank] = (
                (merits[rank] * sign, ~ids[rank]) if rank < size else (np.nan, -1)
            )
