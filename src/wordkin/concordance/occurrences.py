"""A word's counted occurrences: those with one context, and those of each sense."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.concordance.index import Index
from wordkin.concordance.surroundings import Dependencies, Pairs, Surroundings, Window
from wordkin.errors import UnknownWordError, check_choice
from wordkin.model.model import Model, View
from wordkin.settings import PRIMARY, ContextSettings, Settings

Partners = Callable[[int], np.ndarray]  # from an occurrence's place to those of its context


@dataclass(frozen=True)
class Context:
    view: str
    word: str
    relations: tuple[str, ...] = ()  # empty where the view's contexts have none


def find_context(model: Model, typed: str, view: str | None) -> Context:
    """A context of `view`, or of the first view that has it. A bare word stands for it in every relation."""
    views = {PRIMARY: model.primary, **model.views}
    if view is not None:
        check_choice("view", view, views)
        views = {view: views[view]}
    row = model.find(typed)
    spellings = model.spellings(typed) + ([] if row is None else [model.words[row]])
    for name, own in views.items():
        if spelling := next((spelling for spelling in spellings if spelling in own.contexts), None):
            relation, _, word = spelling.partition(":")
            return Context(name, spelling) if own.relations is None else Context(name, word, (relation,))
    for word in dict.fromkeys(spellings):
        for name, own in views.items():
            named = [c for c in own.contexts if c.endswith(word) and own.relations is not None]
            if relations := tuple(c.partition(":")[0] for c in named if c.partition(":")[2] == word):
                return Context(name, word, relations)
    raise UnknownWordError(f"{typed!r} is not a context in this model. `wordkin collocates` lists a word's.")


@dataclass(frozen=True, eq=False)
class Occurrences:
    model: Model
    recipe: Settings
    index: Index

    @cached_property
    def _tags(self) -> tuple[list[str], list[str]]:
        """Those of targets, and of context words."""
        if self.recipe.primary.context != "syntax":  # this spares the import of the build's kernels
            return list(self.recipe.vocabulary.pos), list(self.recipe.vocabulary.context_pos)
        from wordkin.counting.syntax_relations import chosen_tags

        return chosen_tags(self.recipe)

    def _view(self, name: str) -> tuple[View, ContextSettings]:
        return self.model.primary if name == PRIMARY else self.model.views[name], self.recipe.views[name]

    def _around(self, settings: ContextSettings) -> Surroundings:
        return (Dependencies if settings.context == "syntax" else Window)(self.index, settings, self._tags[1])

    def of(self, word: str) -> np.ndarray:
        return self.index.places(word, self._tags[0])

    def with_context(self, places: np.ndarray, context: Context) -> tuple[np.ndarray, Partners]:
        view, settings = self._view(context.view)
        if settings.context == "document":
            units = self.index[settings.unit].searchsorted(places, "right")
            return places[units == int(context.word.rpartition("-")[2])], lambda place: places[:0]
        around, ids = self._around(settings), self.index["ids"]
        relations = context.relations or around.relations
        if settings.order == 1:
            number, labels = self.index.number(context.word), np.isin(around.relations, list(relations))
            found = around.having(places, context.word, relations)

            def wanted(pairs: Pairs) -> np.ndarray:
                return (ids[pairs.others] == number) & labels[pairs.labels]
        else:
            between, found = self._between(view, around, context), np.zeros(len(places), bool)

            def wanted(pairs: Pairs) -> np.ndarray:
                return between[ids[pairs.others]]

            for pairs in around.pairs(places):
                found[pairs.owners[wanted(pairs)]] = True

        def partners(place: int) -> np.ndarray:
            return np.unique(np.concatenate([p.others[wanted(p)] for p in around.pairs(np.array([place]))]))

        return places[found], partners

    def _between(self, view: View, around: Surroundings, context: Context) -> np.ndarray:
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
