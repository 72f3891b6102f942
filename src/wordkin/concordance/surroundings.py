"""The tokens that counted as a token's contexts, in a window or by a dependency."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordkin.concordance.index import Index, passed
from wordkin.runtime.threads import in_threads
from wordkin.settings import ContextSettings
from wordkin.sparse import batches

_BATCH_PAIRS = 1 << 21
_BATCH_PLACES = 1 << 15  # the arrays for this many stay in the processor's cache


class Pairs(NamedTuple):
    """The occurrence numbered `owners[i]` has the token at `others[i]` in the relation `labels[i]`."""

    owners: np.ndarray
    others: np.ndarray
    labels: np.ndarray

    def where(self, wanted: np.ndarray) -> "Pairs":
        return Pairs(*(values[wanted] for values in self))


def _ranges(starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every number in each range, and the range that it is from, in batches."""
    for batch in batches(ends - starts, _BATCH_PAIRS) or [slice(0, 0)]:
        sizes = ends[batch] - starts[batch]
        yield (
            np.repeat(np.arange(batch.start, batch.stop), sizes),
            np.arange(sizes.sum()) + np.repeat(ends[batch] - np.cumsum(sizes), sizes),
        )


@dataclass(frozen=True, eq=False)
class Window:
    index: Index
    view: ContextSettings
    tags: Collection[str]  # those that a context word may have
    relations = ("left", "right")

    def _bounds(self, places: np.ndarray, sides: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        if self.view.context == "window":
            low, high = self.index.unit_around("document", places)
            low, high = (
                np.maximum(low, places - self.view.window),
                np.minimum(high, places + self.view.window + 1),
            )
        else:
            low, high = self.index.unit_around(self.view.context, places)
        left, right = (side in sides and self.view.side in ("both", side) for side in self.relations)
        return low if left else places, high if right else places + 1

    def pairs(self, places: np.ndarray) -> Iterator[Pairs]:
        for owners, others in _ranges(*self._bounds(places, self.relations)):
            pairs = Pairs(owners, others, (others > places[owners]).astype(np.int32))
            yield pairs.where((others != places[owners]) & self.index.tagged(others, self.tags))

    def having(self, places: np.ndarray, word: str, relations: Collection[str]) -> np.ndarray:
        """Which of `places` have `word` in one of these relations. It makes no pairs, which may be many."""
        others = np.concatenate([[-1, -1], self.index.places(word, self.tags), [len(self.index)]])

        def batch(start: int) -> np.ndarray:
            own = places[start : start + _BATCH_PLACES]
            (low, high), after = self._bounds(own, relations), passed(others, own)
            before = after - 1 - (others.take(after - 1) == own)
            return (others.take(before) >= low) | (others.take(after) < high)

        return np.concatenate([np.empty(0, bool), *in_threads(batch, range(0, len(places), _BATCH_PLACES))])

    def holders(self, word: str, relations: Collection[str]) -> Iterator[np.ndarray]:
        """The places of all tokens that have `word` in one of these relations."""
        mirror = replace(self, view=replace(self.view, side=_opposite(self.view.side, relations)))
        return (pairs.others for pairs in mirror.pairs(self.index.places(word, self.tags)))


def _opposite(side: str, relations: Collection[str]) -> str:
    side = side if len(relations) == 2 else next(iter(relations))
    return {"left": "right", "right": "left"}.get(side, side)


@dataclass(frozen=True, eq=False)
class Dependencies:
    index: Index
    view: ContextSettings
    tags: Collection[str]

    @property
    def relations(self) -> list[str]:
        return self.index.relations

    def pairs(self, places: np.ndarray) -> Iterator[Pairs]:
        targets, others, labels = self.index.arcs(self.view.relations)
        for owners, arcs in _ranges(targets.searchsorted(places), targets.searchsorted(places, "right")):
            pairs = Pairs(owners, places[owners] + others[arcs], labels[arcs])
            yield pairs.where(self.index.tagged(pairs.others, self.tags))

    def having(self, places: np.ndarray, word: str, relations: Collection[str]) -> np.ndarray:
        found, number = np.zeros(len(places), bool), self.index.number(word)
        wanted = np.isin(self.relations, list(relations))
        for owners, others, labels in self.pairs(places):
            found[owners[(self.index["ids"][others] == number) & wanted[labels]]] = True
        return found

    def holders(self, word: str, relations: Collection[str]) -> Iterator[np.ndarray]:
        """As a second order counts them: among all relations."""
        targets, others, labels = self.index.arcs("all")
        arcs = np.flatnonzero(np.isin(self.relations, list(relations))[labels])
        places = targets[arcs] + others[arcs]
        own = (self.index["ids"][places] == self.index.number(word)) & self.index.tagged(places, self.tags)
        yield targets[arcs[own]][self.index.tagged(targets[arcs[own]], self.tags)]


Surroundings = Window | Dependencies
