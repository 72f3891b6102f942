"""From evidence to a model: the vocabulary, each view's counts, and what the default scoring needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from wordkin.building.wording import stopped
from wordkin.counting import windows
from wordkin.counting.columns import Columns
from wordkin.counting.evidence import Counted, Evidence, Request
from wordkin.counting.partials import Finish
from wordkin.counting.relations import CONTENT, INVERSE, RELATIONS, RelationSet, Side
from wordkin.counting.tallying import sum_tallies
from wordkin.counting.vocabulary import Selection, Tally, code_point_order, select
from wordkin.counting.workers import Workers
from wordkin.errors import WordkinError
from wordkin.model.model import UNCUT, Model, View
from wordkin.settings import PRESETS, PRIMARY, Blend, ContextSettings, Settings
from wordkin.sparse import Rows

INNER = "/inner"  # after a second-order view's name: the counts of its context words


def assemble(evidence: Evidence, recipe: Settings, workers: Workers, blend: Blend | None = None) -> Model:
    """`blend` is that of the settings' preset, unless the models being merged have their own."""
    if blend is None and recipe.preset is not None:
        blend = PRESETS[recipe.preset].blend
    if not evidence.summary["tokens"]:
        raise WordkinError(
            "The corpus is empty: it has no words. Check the files, and --text-field for a table."
        )
    least = 1 if recipe.mergeable else recipe.vocabulary.min_count
    tally, workers = sum_tallies(evidence.tallies(), least, workers)
    job = _Job(evidence, recipe, tally, workers)
    try:
        model, complete = job.model()
    except _TooLittleText:
        if not recipe.mergeable:
            raise
        # Too little to stand on its own, but it can still be added to another model.
        nothing = Rows(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64), 0)
        model, complete = Model([], np.empty(0, np.int64), View(nothing, [])), False
    # Counts that lost nothing can be merged as they are, unless they hide tags or a first order.
    if recipe.mergeable or (complete and (model.tags is not None or _inner_views(recipe.views))):
        model = replace(model, companions={UNCUT: job.uncut()})
    summary = evidence.summary | {
        "mergeable": (complete or recipe.mergeable) and not recipe.wording.find_terms
    }
    model = replace(model, settings=recipe, sources=evidence.sources, summary=summary)
    del job, tally  # the default scoring needs their memory
    return _with_scoring(model, blend, workers) if model.words else model


class _TooLittleText(WordkinError):
    pass


@dataclass(frozen=True)
class _Job:
    evidence: Evidence
    recipe: Settings
    tally: Tally
    workers: Workers

    def model(self) -> tuple[Model, bool]:
        """The model's words and views, and whether no cut-off dropped a count."""
        views, settings = self.recipe.views, self.recipe.vocabulary
        candidates, contexts = self._select(self.tally, settings.min_count)
        targets = candidates.first(settings.max_words)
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
        return Model(targets.names, targets.frequencies, built.pop(PRIMARY), built, tags=targets.tags), bool(
            complete
        )

    def uncut(self) -> Model:
        """Every word in code-point order, and every view's first-order counts as scaled integers."""
        tally = self.tally.take(code_point_order(self.tally.words))
        targets, contexts = self._select(tally, None)
        counted: Counted = {}
        for rows, views in (targets, self.recipe.views), (contexts, _inner_views(self.recipe.views)):
            whole = {name: (replace(view, max_contexts=None), Finish()) for name, view in views.items()}
            counted |= self._count(tally, rows, contexts, whole)
        built = {
            name: View(p.mapped(len(columns)), columns.labels()[0]) for name, (columns, p) in counted.items()
        }
        return Model(
            targets.names, tally.counts.sum(axis=1), built.pop(PRIMARY), built, {"by_tag": tally.counts}
        )

    def _has_rare_words(self) -> bool:
        least = self.recipe.vocabulary.min_count
        if least == 1 or self.tally.counts.sum() < self.evidence.summary["tokens"]:
            return least > 1
        frequencies = np.concatenate([words.frequencies for words in self._select(self.tally, None)])
        return bool(frequencies[frequencies > 0].min() < least)

    def _select(self, tally: Tally, min_count: int | None) -> tuple[Selection, Selection]:
        """The targets, and the words that contexts are made of."""
        stops = stopped(tally, self.recipe)
        target_tags, context_tags = chosen_tags(self.recipe)
        targets = select(tally, target_tags, stops, min_count)
        return targets, targets if context_tags == target_tags else select(
            tally, context_tags, stops, min_count
        )

    def _check_words(self, targets: Selection, contexts: Selection) -> None:
        settings = self.recipe.vocabulary
        for words, tags in zip((targets, contexts), chosen_tags(self.recipe), strict=True):
            if not len(words):
                kind = f" tagged {' or '.join(tags)}" * bool(tags) + " outside the stop list" * bool(
                    settings.stop_words
                )
                raise _TooLittleText(
                    f"No word{kind} occurs {settings.min_count:,} or more times among the corpus's "
                    f"{self.evidence.summary['tokens']:,} tokens. Lower --min-count, or add text."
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
        return self.evidence.count(Request(tally, rows, contexts, views), self.workers) if views else {}

    def _view(self, name: str, first: Counted, second: Counted) -> View:
        columns, part = first[name]
        if not len(columns):
            raise _TooLittleText(
                f"No word has a context among the relations {self.recipe.views[name].relations!r}. "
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


def chosen_tags(recipe: Settings) -> tuple[list[str], list[str]]:
    """The parts of speech of targets and of context words. Empty means any."""
    targets, contexts = list(recipe.vocabulary.pos), list(recipe.vocabulary.context_pos)
    if recipe.primary.context != "syntax":
        return targets, contexts
    wanted = RelationSet.named(recipe.primary.relations)
    possible: set[str] = set()
    for relation in RELATIONS:
        ends = (relation.dependent, relation.head)[:: 1 if relation.side is Side.DEPENDENT else -1]
        for name, tags in zip((relation.name, relation.name + INVERSE), ends, strict=True):
            possible.update(() if name not in wanted.names else CONTENT if wanted.any_content_words else tags)
    for asked, allowed in (targets, possible), (contexts, CONTENT):
        if odd := set(asked) - set(allowed):
            raise WordkinError(
                f"No {min(odd)} has that place in the relations {wanted}. "
                f"Choose from: {', '.join(sorted(allowed))}."
            )
    return targets or sorted(possible), contexts or sorted(CONTENT)


def _finish(view: ContextSettings) -> Finish:
    return Finish(None if view.taper == "flat" else windows.scale(view), view.min_pair_count or 0)


def _inner_views(views: Mapping[str, ContextSettings]) -> dict[str, ContextSettings]:
    """`G` of a second-order view has no cut-off, and for syntax has all relations."""
    second = {name: view for name, view in views.items() if view.order == 2}
    return {
        name + INNER: replace(view, min_pair_count=None, relations="all") for name, view in second.items()
    }


def _with_scoring(model: Model, blend: Blend | None, workers: Workers) -> Model:
    reduction, threads = model.settings.reduction, workers.room.threads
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
        from wordkin.building.blend_fitting import memory_needed, prepare

        needed = memory_needed(model, blend) * 5 // 4  # the allocator keeps some of what is freed
        workers.set_aside(needed, "The default scoring's arrays", "choose contexts, as with --window 2")
        model = prepare(model, blend, threads=threads, scratch=workers.room.folder)
    return model
