"""What a build and a merge share: counting a model's words and views, and adding its default scoring."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from wordkin.building.wording import stopped
from wordkin.counting import windows
from wordkin.counting.countable import Columns, Countable, Counted, Request
from wordkin.counting.spills import Finish
from wordkin.counting.syntax_relations import chosen_tags
from wordkin.counting.vocabulary import Selection, Tally, code_point_order, select, sum_tallies
from wordkin.counting.workers import Workers
from wordkin.errors import WordkinError
from wordkin.model.model import UNCUT, Model, View
from wordkin.settings import PRESETS, PRIMARY, Blend, ContextSettings, Settings
from wordkin.sparse import Rows

INNER = "/inner"  # after a second-order view's name: the counts of its context words


def count_model(countable: Countable, settings: Settings, workers: Workers) -> tuple[Model, Workers]:
    """The model's counts, and the workers with the memory that its vocabulary leaves them."""
    if not countable.summary["tokens"]:
        raise TooLittleText(
            "The corpus is empty: it has no words. Check the files, and --text-field for a table."
        )
    least = 1 if settings.mergeable else settings.vocabulary.min_count
    tally, workers = sum_tallies(countable.tallies(), least, workers)
    counting = _Counting(countable, settings, tally, workers)
    try:
        model, complete = counting.model()
    except TooLittleText:
        if not settings.mergeable:
            raise
        # Too little to stand on its own, but it can still be added to another model.
        nothing = Rows(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64), 0)
        model, complete = Model([], np.empty(0, np.int64), View(nothing, [])), False
    # A merge needs uncut counts. A complete model's own will do, unless it has tags or is of second order:
    # then the counts by tag, or those of first order, must be kept as well.
    if settings.mergeable or (complete and (model.tags is not None or _inner_views(settings.views))):
        model = replace(model, companions={UNCUT: counting.uncut()})
    summary = dict(countable.summary) | {
        "mergeable": (complete or settings.mergeable) and not settings.wording.find_terms
    }
    return replace(model, settings=settings, sources=countable.sources, summary=summary), workers


def with_default_scoring(model: Model, workers: Workers, blend: Blend | None = None) -> Model:
    """Add the arrays of a reduced space or of a blend, if the settings ask for either.

    `blend` is for models being merged, which keep their own. Otherwise it is that of the preset.
    """
    if not model.words:
        return model
    settings, threads = model.settings, workers.room.threads
    if blend is None and settings.preset is not None:
        blend = PRESETS[settings.preset].blend
    reduction = settings.reduction
    if reduction.dimensions is not None:
        from wordkin.model.reduction import reduce_rows
        from wordkin.model.weightings import weigh

        needed = 24 * len(model.primary.counts.data) + 16 * len(model.words) * (reduction.dimensions + 100)
        workers.set_aside(
            needed, f"{reduction.dimensions:,} dimensions", "set --max-words and --max-contexts"
        )
        weighted = weigh(model.primary, "ppmi", threads=threads)
        reduced = reduce_rows(
            weighted, reduction.dimensions, exponent=reduction.exponent, seed=reduction.seed, threads=threads
        )
        model = replace(model, arrays={"reduced": reduced})
    elif blend is not None:
        from wordkin.building.blend_fitting import fit_blend, memory_needed

        needed = memory_needed(model, blend) * 5 // 4  # the allocator keeps some of what is freed
        workers.set_aside(needed, "The default scoring's arrays", "choose contexts, as with --window 2")
        model = fit_blend(model, blend, threads=threads, scratch=workers.room.folder)
    return model


class TooLittleText(WordkinError):
    pass


@dataclass(frozen=True)
class _Counting:
    countable: Countable
    settings: Settings
    tally: Tally
    workers: Workers

    def model(self) -> tuple[Model, bool]:
        """The model's words and views, and whether no cut-off dropped a count."""
        views, vocabulary = self.settings.views, self.settings.vocabulary
        candidates, contexts = self._select(self.tally, vocabulary.min_count)
        targets = candidates.first(vocabulary.max_words)
        self._check_words(targets, contexts)
        first = self._count(self.tally, targets, contexts, {n: (v, _finish(v)) for n, v in views.items()})
        inner = {n: (v, _finish(v)) for n, v in _inner_views(views).items()}
        second = self._count(self.tally, contexts, contexts, inner)
        self.workers.tidy()
        built = {name: self._view(name, first, second) for name in views}
        complete = (
            len(targets) == len(candidates)
            and all(columns.all_kept and part.all_kept for columns, part in (first | second).values())
            and not self._has_rare_words()
        )
        model = Model(targets.names, targets.frequencies, built.pop(PRIMARY), built, tags=targets.tags)
        return model, bool(complete)

    def uncut(self) -> Model:
        """Every word in code-point order, and every view's first-order counts as scaled integers."""
        tally = self.tally.take(code_point_order(self.tally.words))
        targets, contexts = self._select(tally, None)
        counted: Counted = {}
        for rows, views in (targets, self.settings.views), (contexts, _inner_views(self.settings.views)):
            whole = {name: (replace(view, max_contexts=None), Finish()) for name, view in views.items()}
            counted |= self._count(tally, rows, contexts, whole)
        built = {
            name: View(p.mapped(len(columns)), columns.labels()[0]) for name, (columns, p) in counted.items()
        }
        return Model(
            targets.names, tally.counts.sum(axis=1), built.pop(PRIMARY), built, {"by_tag": tally.counts}
        )

    def _has_rare_words(self) -> bool:
        """Whether `min_count` dropped a word."""
        least = self.settings.vocabulary.min_count
        if least == 1:
            return False
        if self.tally.counts.sum() < self.countable.summary["tokens"]:
            return True
        frequencies = np.concatenate([words.frequencies for words in self._select(self.tally, None)])
        return bool(frequencies[frequencies > 0].min() < least)

    def _select(self, tally: Tally, min_count: int | None) -> tuple[Selection, Selection]:
        """The targets, and the words that contexts are made of."""
        stops = stopped(tally, self.settings)
        target_tags, context_tags = chosen_tags(self.settings)
        targets = select(tally, target_tags, stops, min_count)
        if context_tags == target_tags:
            return targets, targets
        return targets, select(tally, context_tags, stops, min_count)

    def _check_words(self, targets: Selection, contexts: Selection) -> None:
        vocabulary = self.settings.vocabulary
        for words, tags in zip((targets, contexts), chosen_tags(self.settings), strict=True):
            if not len(words):
                kind = f" tagged {' or '.join(tags)}" if tags else ""
                if vocabulary.stop_words:
                    kind += " outside the stop list"
                raise TooLittleText(
                    f"No word{kind} occurs {vocabulary.min_count:,} or more times among the corpus's "
                    f"{self.countable.summary['tokens']:,} tokens. Lower --min-count, or add text."
                )

    def _count(
        self,
        tally: Tally,
        rows: Selection,
        contexts: Selection,
        views: Mapping[str, tuple[ContextSettings, Finish]],
    ) -> Counted:
        for view, _ in views.values():
            if view.is_window and windows.largest_count(view, int(rows.frequencies.max())) >= 2**63:
                raise WordkinError(
                    "This corpus is too large to count exactly with this taper. Narrow --window."
                )
        return self.countable.count(Request(tally, rows, contexts, views), self.workers) if views else {}

    def _view(self, name: str, first: Counted, second: Counted) -> View:
        columns, part = first[name]
        if not len(columns):
            raise TooLittleText(
                f"No word has a context among the relations {self.settings.views[name].relations!r}. "
                "Choose other --relations, lower --min-count, or add text."
            )
        counts = part.mapped(len(columns))
        if name + INNER in second:
            inner_columns, inner = second[name + INNER]
            counts = self._second_order(counts, columns, inner.mapped(len(inner_columns)))
            columns = inner_columns
        return View(counts, *columns.labels())

    def _second_order(self, first: Rows, columns: Columns, inner: Rows) -> Rows:
        from wordkin.counting.second_order import second_order

        cells, threads = len(first.data) + len(inner.data), self.workers.room.threads
        free = self.workers.set_aside(
            24 * cells, "The first-order counts", "set --max-contexts and --max-words"
        )
        factors = first.to_scipy(), inner.to_scipy()
        product = second_order(*factors, row_of_column=columns.words, memory=free, threads=threads)
        return Rows.from_scipy(product)


def _finish(view: ContextSettings) -> Finish:
    return Finish(None if view.taper == "flat" else windows.scale(view), view.min_pair_count or 0)


def _inner_views(views: Mapping[str, ContextSettings]) -> dict[str, ContextSettings]:
    """For each second-order view, the view of its context words: with no cut-off, and all relations."""
    second = {name: view for name, view in views.items() if view.order == 2}
    return {
        name + INNER: replace(view, min_pair_count=None, relations="all") for name, view in second.items()
    }
