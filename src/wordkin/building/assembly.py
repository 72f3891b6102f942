"""What a build and a merge share: from something countable to a whole model."""

from dataclasses import replace

import numpy as np

from wordkin.building.views import Counting, TooLittleText, inner_views
from wordkin.counting.countable import Countable
from wordkin.counting.vocabulary import sum_tallies
from wordkin.counting.workers import Workers
from wordkin.model.model import UNCUT, Model, View
from wordkin.settings import Settings
from wordkin.sparse import Rows


def assemble(countable: Countable, settings: Settings, workers: Workers) -> Model:
    if not countable.summary["tokens"]:
        raise TooLittleText(
            "The corpus is empty: it has no words. Check the files, and --text-field for a table."
        )
    # A tuned model is pruned, so with no cut-off of the user's it is still not complete enough to merge.
    mergeable = settings.mergeable or (settings.preset is not None and settings.vocabulary.min_count == 1)
    counting = _counting(countable, settings, workers, mergeable=mergeable)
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
    if mergeable or (complete and (model.tags is not None or inner_views(settings.views))):
        model = replace(model, companions={UNCUT: counting.uncut()})
    summary = {**countable.summary, **model.summary}
    summary["mergeable"] = (complete or mergeable) and not settings.wording.find_terms
    model = replace(model, settings=settings, sources=countable.sources, summary=summary)
    return _reduced(model, counting.workers) if model.words and settings.reduction.dimensions else model


def _counting(countable: Countable, settings: Settings, workers: Workers, *, mergeable: bool) -> Counting:
    least = 1 if mergeable else settings.least_form_count
    if settings.preset is None:
        return Counting(countable, settings, *sum_tallies(countable.tallies(), least, workers))
    from wordkin.building.tuned import TunedCounting, most_forms

    most = None if mergeable else most_forms(settings)
    return TunedCounting(countable, settings, *sum_tallies(countable.tallies(), least, workers, most))


def _reduced(model: Model, workers: Workers) -> Model:
    from wordkin.model.reduction import reduce_rows
    from wordkin.model.weightings import weigh

    reduction, threads = model.settings.reduction, workers.room.threads
    assert reduction.dimensions
    needed = 24 * len(model.primary.counts.data) + 16 * len(model.words) * (reduction.dimensions + 100)
    workers.set_aside(needed, f"{reduction.dimensions:,} dimensions", "set --max-words and --max-contexts")
    weighted = weigh(model.primary, "ppmi", threads=threads)
    reduced = reduce_rows(
        weighted, reduction.dimensions, exponent=reduction.exponent, seed=reduction.seed, threads=threads
    )
    return replace(model, arrays={"reduced": reduced})
