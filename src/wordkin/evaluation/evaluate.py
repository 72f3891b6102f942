"""`evaluate`: run scorers through the protocols that their gold data calls for, and compare them in a table."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from wordkin import kwargs
from wordkin.errors import WordkinError
from wordkin.evaluation import gold as reading
from wordkin.evaluation.datasets import known_set
from wordkin.evaluation.protocol import Protocol, Setup, find_protocol, protocols
from wordkin.io.paths import PathLike
from wordkin.options import declared, flag, given, with_options
from wordkin.results import Table
from wordkin.runtime.progress import note, stage
from wordkin.scorers.opening import as_scorer, names_wordnet
from wordkin.scorers.scorer import Scorer
from wordkin.settings import EvaluateOptions, ProtocolOptions, ScoringOptions

Given = Scorer | PathLike


class Evaluation(Table):
    """A row for each gold set and scorer. `differences` tests every two scorers on each set.

    For `search` there is a row for each metric, and `differences` has the difference that each rule makes.
    For `synonyms`, `bands` sets a model's confidences against the share of its pairs that are right.
    """

    differences: Table
    bands: Table


@with_options
def evaluate(  # type: ignore[misc]  # `measure` is a parameter too, since here it may be a list
    scorers: Given | Iterable[Given] | Mapping[str, Given],
    gold: Any = (),
    *,
    protocol: str | None = None,
    measure: str | Iterable[str] | None = None,
    **options: Unpack[kwargs.EvaluateOptions],
) -> Evaluation:
    """Evaluate one or more scorers, each by one or more measures, on one or more gold sets.

    Gold data is a file, a known set's name, a wordnet, or rows of two words and a rating, and implies
    the protocol unless that is given. The measure `default` is the scorer's own. A protocol that builds its
    own model, such as `bigrams`, takes a corpus in place of scorers.
    """
    chosen = EvaluateOptions.pick(options)
    needs = "gold" if protocol is None else find_protocol(protocol).needs
    named = {} if needs == "corpus" else _named(scorers)
    sets = _several(reading.given_pairs(gold, chosen.score_column) or gold)
    if needs == "corpus" and sets:
        raise WordkinError(f"{protocol} takes a corpus and no gold data.")
    if needs == "gold" and not sets:
        raise WordkinError(
            "Give gold data: a file, a set such as simlex999, or for search a collection's folder."
        )
    if protocol is not None and sets:
        sets = find_protocol(protocol).grouped(sets)
    inputs = [scorers] if needs == "corpus" else sets or [None]
    kinds = [find_protocol(protocol or implied_protocol(one, chosen.encoding)) for one in inputs]
    _check_taken(given(options), kinds)
    measures = [name.strip() for names in _several(measure or ()) for name in str(names).split(",")]
    setup, scoring = Setup(list(named.values()), chosen), chosen.keywords(ScoringOptions)
    rows: list[dict] = []
    differences: list[dict] = []
    bands: list[dict] = []
    uncovered: list[str] = []
    any_covered = False
    with stage("Evaluating", len(inputs)) as advance:
        for kind, data in zip(kinds, inputs, strict=True):
            task = kind.make(data, setup)
            tried = named or {"training part": task.space}
            trials = task.trials(tried, measures or [task.own_measure], scoring)
            for (model, _), trial in trials.items():
                bands += ({"dataset": task.dataset, "model": model} | row for row in task.bands(trial))
            advance(1)
            unknown = [model for (model, _), trial in trials.items() if not trial.covered.any()]
            if len(unknown) < len(trials):
                any_covered = True
            if unknown:
                uncovered.append(_nothing_covered(task, list(dict.fromkeys(unknown))))
            trials |= {("", label): trial for label, trial in task.baselines().items()}
            own_rows, own_differences = task.report(trials)
            rows += own_rows
            differences += own_differences
    if not any_covered:
        raise WordkinError(
            f"{' '.join(uncovered)} Check the language and the columns, or build from more text."
        )
    for problem in uncovered:
        note(problem)
    result = Evaluation(Table.from_rows(rows).columns)
    result.differences, result.bands = Table.from_rows(differences), Table.from_rows(bands)
    return result


def _nothing_covered(task: Protocol, models: list[str]) -> str:
    example = f", such as {task.example}," if task.example else ""
    return f"None of the {task.items} of {task.dataset}{example} is covered by {' or '.join(models)}."


def _named(scorers: Any) -> dict[str, Scorer]:
    if not isinstance(scorers, Mapping):
        listed = _several(scorers)
        scorers = {}
        for n, one in enumerate(listed, 1):
            number = f" {n}" if len(listed) > 1 else ""
            scorers[one.family + number if isinstance(one, Scorer) else str(one)] = one
    if not scorers:
        raise WordkinError("There is no scorer to evaluate.")
    return {name: as_scorer(scorer) for name, scorer in scorers.items()}


def _several(value: Any) -> list[Any]:
    return (
        [value]
        if isinstance(value, str | os.PathLike | Scorer) or not isinstance(value, Iterable)
        else list(value)
    )


def implied_protocol(gold: Any, encoding: str) -> str:
    if isinstance(gold, reading.RatedPairs):
        return "pairs"
    if isinstance(gold, Scorer) or names_wordnet(str(gold)):
        return "taxonomy" if not isinstance(gold, Scorer) or gold.family == "wordnet" else "agreement"
    if dataset := known_set(gold):
        return dataset.protocol
    return reading.kind_of_gold(gold, encoding=encoding)


def _check_taken(options: Iterable[str], kinds: list[type[Protocol]]) -> None:
    for option in options:
        if option in declared(ProtocolOptions) and not any(option in kind.takes for kind in kinds):
            takers = (name for name, kind in protocols().items() if option in kind.takes)
            raise WordkinError(f"{flag(option)} is only for: {', '.join(takers)}.")
