"""A word's counted occurrences in an index, and the tokens that counted as the contexts of each."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordkin.concordance.index import Index
from wordkin.corpus.chunk import passed
from wordkin.errors import UnknownWordError, check_choice
from wordkin.model.model import Model, View
from wordkin.runtime.threads import in_threads
from wordkin.settings import PRIMARY, ContextSettings
from wordkin.sparse import batches, expand_ranges

_BATCH_PAIRS = 1 << 21
_BATCH_PLACES = 1 << 15  # the arrays for this many stay in the processor's cache

NEAR = "near"  # the view of `left:river` in a model whose own contexts do not say what stands beside a word
_NEAR = ContextSettings(window=2)
SIDES = ("left", "right")

Partners = Callable[[int], np.ndarray]  # from an occurrence's place to those of its context


@dataclass(frozen=True)
class Context:
    view: str
    word: str
    relations: tuple[str, ...] = ()  # empty where the view's contexts have none


def find_context(model: Model, index: Index, typed: str, view: str | None) -> Context:
    """A context of `view`, or of the first view that has it. A bare word stands for it in every relation."""
    views = {PRIMARY: model.primary, **model.views}
    if view is not None:
        check_choice("view", view, views)
        views = {view: views[view]}
    spellings, (relation, _, word) = model.spellings(typed), typed.partition(":")
    for prefix, part in ("", typed), (f"{relation}:", word):
        lemmas = [model.resolve(part), *map(model.folded.get, model.spellings(part))] if part else []
        spellings += [prefix + lemma for lemma in lemmas if lemma is not None]
    for name, own in views.items():
        if spelling := next((spelling for spelling in spellings if spelling in own.contexts), None):
            relation, _, word = spelling.partition(":")
            return Context(name, spelling) if own.relations is None else Context(name, word, (relation,))
    if view is None and (context := _beside(model, index, typed, spellings)):
        return context
    for word in dict.fromkeys(spellings):
        for name, own in views.items():
            named = [c for c in own.contexts if c.endswith(word) and own.relations is not None]
            if relations := tuple(c.partition(":")[0] for c in named if c.partition(":")[2] == word):
                return Context(name, word, relations)
    raise UnknownWordError(f"{typed!r} is not a context in this model. `wordkin collocates` lists a word's.")


def sketched_view(model: Model) -> str:
    """The view that says what stands beside a word."""
    settings = model.settings.primary
    return PRIMARY if settings.context in ("window", "syntax") and settings.order == 1 else NEAR


def _beside(model: Model, index: Index, typed: str, spellings: list[str]) -> Context | None:
    """A context as a sketch names it, though the model's counts lack its side, its relation or its rare word."""
    view, relation = sketched_view(model), typed.partition(":")[0]
    parsed = view == PRIMARY and model.settings.primary.context == "syntax"
    if relation not in (index.relations if parsed else SIDES):
        return None
    words = (spelling.partition(":")[2] for spelling in spellings)
    stopped = model.settings.vocabulary.stop_words
    word = next((word for word in words if word not in stopped and index.number(word) >= 0), None)
    return None if word is None else Context(view, word, (relation,))


@dataclass(frozen=True, eq=False)
class Occurrences:
    model: Model
    index: Index

    @cached_property
    def _tags(self) -> tuple[list[str], list[str]]:
        """Those of targets, and of context words."""
        if self.model.settings.primary.context != "syntax":  # this spares the import of the build's kernels
            return list(self.model.settings.vocabulary.pos), list(self.model.settings.vocabulary.context_pos)
        from wordkin.counting.syntax_relations import chosen_tags

        return chosen_tags(self.model.settings)

    def _view(self, name: str) -> tuple[View, ContextSettings]:
        if name == NEAR:
            return self.model.primary, _NEAR
        return self.model.view(name), self.model.settings.views[name]

    def _around(self, settings: ContextSettings) -> "_Surroundings":
        return (_Syntax if settings.context == "syntax" else _Window)(self.index, settings, self._tags[1])

    def of(self, word: str, most: int | None = None) -> tuple[np.ndarray, int]:
        """A word's places, of which an even sample of `most` will do, and how many it has in all."""
        if self._tags[0] or (number := self.index.number(word)) < 0:
            places = self.index.places(word, self._tags[0])
            return places, len(places)
        return self.index.places_of(number, most), int(self.index["frequencies"][number])

    def beside(self, places: np.ndarray) -> tuple["TokenPairs", Sequence[str]]:
        """The tokens that are contexts of these in the `sketched_view`, and the names of their relations."""
        around = self._around(self._view(sketched_view(self.model))[1])
        return TokenPairs(*map(np.concatenate, zip(*around.pairs(places), strict=True))), around.relations

    def with_context(self, places: np.ndarray, context: Context) -> tuple[np.ndarray, Partners]:
        view, settings = self._view(context.view)
        places = places[self.index.counted(places)]
        if settings.context == "document":
            units = self.index[settings.unit].searchsorted(places, "right")
            return places[units == int(context.word.rpartition("-")[2])], lambda place: places[:0]
        around, ids = self._around(settings), self.index["ids"]
        relations = context.relations or around.relations
        if settings.order == 1:
            number, labels = self.index.number(context.word), np.isin(around.relations, list(relations))

            def wanted(pairs: TokenPairs) -> np.ndarray:
                return (ids[pairs.others] == number) & labels[pairs.labels]
        else:
            between = self._between(view, around, context)

            def wanted(pairs: TokenPairs) -> np.ndarray:
                return between[ids[pairs.others]]

        if settings.order == 1 and isinstance(around, _Window):
            found = around.having(places, context.word, relations)
        else:
            found = np.zeros(len(places), bool)
            for pairs in around.pairs(places):
                found[pairs.owners[wanted(pairs)]] = True

        def partners(place: int) -> np.ndarray:
            return np.unique(np.concatenate([p.others[wanted(p)] for p in around.pairs(np.array([place]))]))

        return places[found], partners

    def _between(self, view: View, around: "_Surroundings", context: Context) -> np.ndarray:
        """Which words hand a second-order context on: the context words that have it in the first order."""
        between = np.zeros(self.index.n_types, bool)
        for places in around.holders(context.word, context.relations or around.relations):
            between[self.index["ids"][places]] = True
        counted = {name if view.relations is None else name.partition(":")[2] for name in view.contexts}
        ids = np.flatnonzero(between)
        between[ids] = [word in counted or word in self.model.index for word in self.index.words(ids)]
        return between

    def contexts(
        self, word: str, places: np.ndarray, view_name: str
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The first-order contexts of some occurrences: for each its occurrence and number, then their names.

        A second-order view's are bare words.
        """
        view, settings = self._view(view_name)
        if settings.context == "document":
            units, numbers = np.unique(
                self.index[settings.unit].searchsorted(places, "right"), return_inverse=True
            )
            return np.arange(len(places)), numbers, [f"{settings.unit}-{unit}" for unit in units.tolist()]
        around = self._around(settings)
        owners, others, labels = map(np.concatenate, zip(*around.pairs(places), strict=True))
        ids, labelled = self.index["ids"][others], view.relations is not None and settings.order == 1
        other = ids != self.index.number(word)  # a word beside itself says nothing of its sense
        keys, numbers = np.unique((labels * labelled * np.int64(2**32) + ids)[other], return_inverse=True)
        names = self.index.words(keys % 2**32)
        if labelled:
            names = [
                f"{around.relations[key >> 32]}:{name}"
                for key, name in zip(keys.tolist(), names, strict=True)
            ]
        return owners[other], numbers, names


# What surrounds a token: a window, or its dependencies


class TokenPairs(NamedTuple):
    """The occurrence numbered `owners[i]` has the token at `others[i]` in the relation `labels[i]`."""

    owners: np.ndarray
    others: np.ndarray
    labels: np.ndarray

    def where(self, wanted: np.ndarray) -> "TokenPairs":
        return TokenPairs(*(values[wanted] for values in self))


@dataclass(frozen=True, eq=False)
class _Window:
    index: Index
    view: ContextSettings
    tags: Collection[str]  # those that a context word may have
    relations = SIDES

    def _bounds(self, places: np.ndarray, sides: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        if self.view.context == "window":
            low, high = self.index.unit_around("document", places)
            low = np.maximum(low, places - self.view.window)
            high = np.minimum(high, places + self.view.window + 1)
        else:
            low, high = self.index.unit_around(self.view.context, places)
        left, right = (side in sides and self.view.side in ("both", side) for side in self.relations)
        return low if left else places, high if right else places + 1

    def pairs(self, places: np.ndarray) -> Iterator[TokenPairs]:
        for owners, others in _ranges(*self._bounds(places, self.relations)):
            pairs = TokenPairs(owners, others, (others > places[owners]).astype(np.int32))
            yield pairs.where(
                (others != places[owners]) & self.index.tagged(others, self.tags) & self.index.counted(others)
            )

    def having(self, places: np.ndarray, word: str, relations: Collection[str]) -> np.ndarray:
        """Which of `places` have `word` in one of these relations. It makes no pairs, which may be many."""
        others = self.index.places(word, self.tags)
        others = np.concatenate([[-1, -1], others[self.index.counted(others)], [len(self.index)]])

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


@dataclass(frozen=True, eq=False)
class _Syntax:
    index: Index
    view: ContextSettings
    tags: Collection[str]

    @property
    def relations(self) -> list[str]:
        return self.index.relations

    def pairs(self, places: np.ndarray) -> Iterator[TokenPairs]:
        ends, others, labels = self.index.arcs(self.view.relations)
        for owners, arcs in _ranges(np.where(places > 0, ends[places - 1], 0), ends[places]):
            pairs = TokenPairs(owners, places[owners] + others[arcs], labels[arcs])
            yield pairs.where(self.index.tagged(pairs.others, self.tags))

    def holders(self, word: str, relations: Collection[str]) -> Iterator[np.ndarray]:
        """As a second order counts them: among all relations."""
        ends, others, labels = self.index.arcs("all")
        arcs = np.flatnonzero(np.isin(self.relations, list(relations))[labels])
        holders = ends.searchsorted(arcs, "right")
        places = holders + others[arcs]
        own = (self.index["ids"][places] == self.index.number(word)) & self.index.tagged(places, self.tags)
        yield holders[own & self.index.tagged(holders, self.tags)]


_Surroundings = _Window | _Syntax


def _opposite(side: str, relations: Collection[str]) -> str:
    side = side if len(relations) == 2 else next(iter(relations))
    return {"left": "right", "right": "left"}.get(side, side)


def _ranges(starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every number in each range, and the range that it is from, in batches."""
    for batch in batches(ends - starts, _BATCH_PAIRS) or [slice(0, 0)]:
        numbers, owners = expand_ranges(starts[batch], ends[batch])
        yield batch.start + owners, numbers
