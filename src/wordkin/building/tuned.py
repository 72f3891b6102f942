"""Counting a tuned model, which is what a preset builds: of lemmas, and with well-supported contexts alone.

The tokens come damped (`counting.damping`). A form is folded by giving it its lemma's number, so the corpus is not
rewritten, and a merge folds the counts of forms in just the same way.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from wordkin.building.blend_fitting import FITTED_CELLS, Damped, cosine_engine, fit_blend
from wordkin.building.evidence import Evidence
from wordkin.building.folding import Cosines, Forms, find_lemmas
from wordkin.building.names import Names, capitalised_share
from wordkin.building.variants import Choice, as_phrases
from wordkin.building.views import Counting, Wanted, finish_of
from wordkin.building.wording import stopped
from wordkin.corpus.abbreviations import Definition
from wordkin.corpus.forms import Dictionary
from wordkin.corpus.language import cue_words
from wordkin.corpus.strings import StringTable, from_list, take
from wordkin.counting import windows
from wordkin.counting.damping import DAMPED, ONCE, UNDAMPED
from wordkin.counting.phrases import ADJACENT, count_wanted
from wordkin.counting.spills import Finish, count_cells
from wordkin.counting.support import MOST_COLUMNS, Support
from wordkin.counting.vocabulary import (
    Selection,
    Tally,
    code_point_order,
    count_that_leaves,
    most_frequent_first,
    select,
)
from wordkin.model.model import Model, View
from wordkin.patterns import FRAMES, LEFT, PAIRS, RIGHT
from wordkin.settings import PRESETS, PRIMARY, Blend, ContextSettings, Settings

MOST_FORMS = 500_000  # so that memory need not grow with the corpus
CONTEXT_WORDS = MOST_COLUMNS // 2  # the commonest
_FOLDING_CONTEXTS, _FOLDING_CELLS, _FOLDING_SHIFT = 8_000, 300, 2


def most_forms(settings: Settings) -> int:
    return max(MOST_FORMS, 2 * (settings.vocabulary.max_words or 0))


@dataclass(frozen=True)
class TunedCounting(Counting):
    def model(self) -> tuple[Model, bool]:
        lemmas, places = self._lemmas()
        targets, contexts, _ = self._words(lemmas)
        targets, contexts = targets.through(places), contexts.through(places)
        usage = self._usage_of(targets)
        names = Names.of(targets.names, usage, self._dictionary)

        primary = self.settings.primary
        views = {PRIMARY: (primary if primary.max_contexts else _narrowed(primary), finish_of(primary))}
        for name, view in self.settings.views.items():
            views[name + DAMPED] = self._damped(_narrowed(view), contexts, shift=1, cells=FITTED_CELLS)
        counted = self._count(self._forms, targets, contexts, views)
        built = {name: self._view(name, counted, {}) for name in views}
        damped = {
            name: Damped(built[name + DAMPED], support)
            for name in self.settings.views
            if (support := views[name + DAMPED][1].support)
        }
        model = Model(
            targets.names, targets.frequencies, built[PRIMARY], tags=targets.tags, summary=self._summary()
        )
        model = fit_blend(model, self._blend, damped, usage[:, ONCE], names, self.workers)
        counts = (targets.of_words[:-1] < len(targets)) | (contexts.of_words[:-1] < len(contexts))
        model = self._with_forms(model, take(lemmas.words, places), counts)
        model = self._with_phrases(model, targets, usage)
        # A small vocabulary has no reduced space, and a merge of models in format 1 no patterns.
        if "reduced" in model.arrays and self.settings.counts_repeats_once:
            model = self._evidence(self._forms, targets).added_to(model, usage, self._usage)
        return model, False

    def _evidence(self, forms: Tally, targets: Selection) -> Evidence:
        return Evidence(self.countable, forms, targets, cue_words(self.settings.reading), self.workers)

    @property
    def _blend(self) -> Blend:
        assert self.settings.preset
        return PRESETS[self.settings.preset].blend

    @cached_property
    def _forms(self) -> Tally:
        limit = count_that_leaves(most_forms(self.settings), [self.tally])
        return self.tally.at_least(max(self.settings.least_form_count, limit))

    @cached_property
    def _usage(self) -> np.ndarray:
        return self.countable.usage(self._forms, self.workers)

    def _dictionary(self) -> Dictionary:
        return Dictionary(self.settings.reading)

    def _usage_of(self, words: Selection) -> np.ndarray:
        """Summed over each word's forms. Where only some tags count, a form has its share."""
        numbers, frequencies = words.of_words[:-1], self._forms.counts.sum(axis=1)
        *usage, whole = (
            np.bincount(numbers, each, len(words) + 1)[:-1] for each in (*self._usage.T, frequencies)
        )
        return np.transpose(usage * (words.frequencies / whole))

    def _damped(
        self, view: ContextSettings, contexts: Selection, *, shift: float, cells: int
    ) -> tuple[ContextSettings, Finish]:
        words = windows.window_columns(view, contexts).words
        smoothed = self._usage_of(contexts)[words, ONCE].clip(min=1) ** self._blend.cds
        support = Support(
            smoothed / smoothed.sum(), UNDAMPED * windows.scale(view), shift, cells, view.min_pair_count or 0
        )
        return view, Finish(damped=True, support=support)

    # Folding

    def _lemmas(self) -> tuple[Tally, np.ndarray]:
        """The words that the forms count as, and each form's place among them."""
        tally = self._forms
        if not self.settings.folds_forms or not len(tally):
            return tally, np.arange(len(tally))
        # In an order that does not depend on how the tallies were summed.
        ordered = select(tally, (), np.zeros(len(tally), bool), 1)
        numbers = ordered.of_words[:-1]
        own = np.argsort(numbers)[: len(ordered)]
        targets, contexts = self._select(tally, 1)
        rows, usage = targets.of_words[own], self._usage[own]
        counted = np.minimum(np.append(targets.frequencies, 0)[rows], usage[:, ONCE])

        def count_contexts(forms: np.ndarray) -> Cosines:
            cosines = self._cosines(targets.take(rows[forms]), contexts)
            return lambda firsts, seconds: cosines(forms.searchsorted(firsts), forms.searchsorted(seconds))

        forms = Forms(ordered.words.to_pylist(), usage[:, ONCE], capitalised_share(usage), counted)
        words, lemmas = find_lemmas(forms, self._dictionary(), count_contexts)
        lemmas = np.where(stopped(tally, self.settings)[own], np.arange(len(own)), lemmas)
        table = StringTable(tally.words)
        places = np.arange(len(tally))
        spelled = pa.concat_arrays([ordered.words, from_list(words[len(own) :])])
        folded = np.flatnonzero(lemmas != np.arange(len(own)))
        places[own[folded]] = table.add(take(spelled, lemmas[folded]))
        counts = np.zeros((len(table), tally.counts.shape[1]), np.int64)
        np.add.at(counts, places, tally.counts)
        return Tally(table.strings, counts), places

    def _cosines(self, forms: Selection, contexts: Selection) -> Cosines:
        """In the widest view."""
        if not len(contexts):
            return lambda firsts, seconds: np.zeros(len(firsts))
        name, view = list(self.settings.views.items())[-1]
        view = replace(view, max_contexts=_FOLDING_CONTEXTS, min_pair_count=None)
        view, finish = self._damped(view, contexts, shift=_FOLDING_SHIFT, cells=_FOLDING_CELLS)
        columns, part = self._count(self._forms, forms, contexts, {name + DAMPED: (view, finish)})[
            name + DAMPED
        ]
        assert finish.support
        engine = cosine_engine(finish.support.kept(part.mapped(len(columns)), self.workers.room))
        return lambda *pairs: engine.pairs(
            pairs[0].astype(np.int32), pairs[1].astype(np.int32), self.workers.room.threads
        )

    def _with_forms(self, model: Model, lemmas: pa.Array, counted: np.ndarray) -> Model:
        """`lemmas` has one for each form, and `counted` says which forms count as a word or as a context."""
        own = np.flatnonzero(counted & (self._forms.table.find(lemmas) != np.arange(len(lemmas))))
        own = own[most_frequent_first(take(self._forms.words, own), self._forms.counts[own].sum(axis=1))]
        return replace(
            model, forms=take(self._forms.words, own).to_pylist(), lemmas=take(lemmas, own).to_pylist()
        )

    def _summary(self) -> dict[str, int]:
        """Whether the limit on forms has raised `min_count`."""
        least = int(self._forms.counts.sum(axis=1).min())
        raised = (
            len(self._forms) > most_forms(self.settings) // 2 and least > self.settings.vocabulary.min_count
        )
        return {"least_count": least} if raised else {}

    # Variants

    @cached_property
    def _definitions(self) -> Counter[Definition]:
        return self.countable.definitions(self.workers)

    def _with_phrases(self, model: Model, targets: Selection, usage: np.ndarray) -> Model:
        seen, rows, language = self._usage[:, ONCE], targets.of_words[:-1], self.settings.reading.language
        choice = Choice(model, self._forms, seen, rows, capitalised_share(usage), language)
        count = partial(count_wanted, self.countable.adjacent(self._forms), workers=self.workers)
        return replace(
            model,
            phrases=choice.long_forms(self._definitions) + choice.splits(count, self.workers.room.threads),
        )

    # What a merge needs

    def uncut(self) -> Model:
        model = super().uncut()
        n, words = len(model.words), Tally(from_list(model.words), model.frequencies[:, None])
        adjacent = count_cells(self.countable.adjacent(words), (n, n), Finish(), self.workers).mapped(n)
        views = {**model.views, ADJACENT: View(adjacent, model.words)}
        tally = self.tally.take(code_point_order(self.tally.words))
        evidence = self._evidence(tally, self._select(tally, None)[0])
        counted = {name: evidence.counted(name) for name in (LEFT, RIGHT, FRAMES, PAIRS)}
        return replace(model, views=views, evidence=counted, phrases=as_phrases(self._definitions))

    def _wanted(self) -> tuple[Wanted, Wanted]:
        damped = {name + DAMPED: (view, Finish(damped=True)) for name, view in self.settings.views.items()}
        return {PRIMARY: (self.settings.primary, Finish()), **damped}, {}

    def _by_word(self, tally: Tally) -> dict[str, np.ndarray]:
        return super()._by_word(tally) | {"usage": self.countable.usage(tally, self.workers)}


def _narrowed(view: ContextSettings) -> ContextSettings:
    most = CONTEXT_WORDS * (len(windows.sides(view)) or 1)
    return replace(view, max_contexts=min(view.max_contexts or most, most))
