"""Counting a model's words and views, just as its settings describe them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from wordkin.building.wording import stopped
from wordkin.counting import windows
from wordkin.counting.countable import Columns, Countable, Counted, Request
from wordkin.counting.spills import Finish
from wordkin.counting.syntax_relations import chosen_tags
from wordkin.counting.vocabulary import Selection, Tally, code_point_order, select
from wordkin.counting.workers import Workers
from wordkin.errors import WordkinError
from wordkin.model.model import Model, View
from wordkin.settings import PRIMARY, ContextSettings, Settings
from wordkin.sparse import Rows

INNER = "/inner"  # after a second-order view's name: the counts of its context words

Wanted = Mapping[str, tuple[ContextSettings, Finish]]


class TooLittleText(WordkinError):
    pass


@dataclass(frozen=True)
class Counting:
    countable: Countable
    settings: Settings
    tally: Tally
    workers: Workers

    def model(self) -> tuple[Model, bool]:
        """The model's words and views, and whether no cut-off dropped a count."""
        targets, contexts, all_words = self._words(self.tally)
        outer, inner = self._wanted()
        first = self._count(self.tally, targets, contexts, outer)
        second = self._count(self.tally, contexts, contexts, inner)
        self.workers.tidy()
        built = {name: self._view(name, first, second) for name in outer}
        complete = (
            all_words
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
        for rows, views in zip((targets, contexts), self._wanted(), strict=True):
            whole = {n: (replace(v, max_contexts=None), f.unfinished()) for n, (v, f) in views.items()}
            counted |= self._count(tally, rows, contexts, whole)
        built = {
            name: View(p.mapped(len(columns)), columns.labels()[0]) for name, (columns, p) in counted.items()
        }
        return Model(targets.names, tally.counts.sum(axis=1), built.pop(PRIMARY), built, self._by_word(tally))

    def _words(self, tally: Tally) -> tuple[Selection, Selection, bool]:
        """The targets, the context words, and whether `max_words` left none out."""
        candidates, contexts = self._select(tally, self.settings.vocabulary.min_count)
        targets = candidates.first(self.settings.vocabulary.max_words)
        self._check_words(targets, contexts)
        return targets, contexts, len(targets) == len(candidates)

    def _wanted(self) -> tuple[Wanted, Wanted]:
        """What is counted for the targets, and for the context words."""
        views = self.settings.views
        first, inner = (
            {n: (v, finish_of(v)) for n, v in some.items()} for some in (views, inner_views(views))
        )
        return first, inner

    def _by_word(self, tally: Tally) -> dict[str, np.ndarray]:
        """What a merge needs to know of each word."""
        return {"by_tag": tally.counts}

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

    def _count(self, tally: Tally, rows: Selection, contexts: Selection, views: Wanted) -> Counted:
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


def finish_of(view: ContextSettings) -> Finish:
    return Finish(None if view.taper == "flat" else windows.scale(view), view.min_pair_count or 0)


def inner_views(views: Mapping[str, ContextSettings]) -> dict[str, ContextSettings]:
    """For each second-order view, the view of its context words: with no cut-off, and all relations."""
    second = {name: view for name, view in views.items() if view.order == 2}
    return {
        name + INNER: replace(view, min_pair_count=None, relations="all") for name, view in second.items()
    }
