"""Putting the trials of an indirect protocol into words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wordkin.evaluation import statistics
from wordkin.evaluation.protocol import Protocol, Trial
from wordkin.studies import plots
from wordkin.studies.findings import (
    FEWEST,
    Finding,
    corrected,
    of_resamples,
    report_lead,
    standing,
)
from wordkin.studies.report import Section, figure
from wordkin.studies.steps import Saved

_WORDS = {"detection_f": "F of detection"}


def answer_task(
    section: Section, kind: type[Protocol], trials: Mapping[str, Saved], baselines: Sequence[str]
) -> None:
    """Each trial has its items' `values` and its own `figures`. The `baselines` are among the trials."""
    common = np.logical_and.reduce([Trial(trial["values"]).covered for trial in trials.values()])
    if (items := int(common.sum())) < FEWEST:
        section.answer = (
            f"The data cannot tell: too few {kind.items} have a score from every measure ({items})."
        )
        return
    values = {name: trial["values"][common] for name, trial in trials.items()}
    found = {name: statistics.estimate(kind.statistic, own) for name, own in values.items()}
    samples = {name: statistics.resampled(kind.statistic, own) for name, own in values.items()}
    ranked = sorted(found, key=found.__getitem__, reverse=kind.higher_is_better)
    best, *others = (name for name in ranked if name not in baselines)

    def against_best(name: str) -> Finding:
        test = of_resamples(best, name, (found[best], found[name]), samples[best] - samples[name], items)
        return replace(test, higher_is_better=kind.higher_is_better)

    tests, metric = corrected(map(against_best, [*others, *baselines])), _WORDS.get(kind.metric, kind.metric)
    extreme = "highest" if kind.higher_is_better else "lowest"
    section.answer = " ".join(
        [
            f"Among the measures, {best} has the {extreme} {metric} ({figure(found[best])})"
            + standing(tests[: len(others)]),
            *(test.sentence() for test in tests[len(others) :]),
        ]
    )
    section.parts.append(
        plots.bars(
            section.name,
            f"On the {items:,} {kind.items} that all cover. Each chose its parameters on other {kind.items}.",
            ranked,
            [
                "baseline" if name in baselines else "wordnet" if name.startswith("wordnet") else "corpus"
                for name in ranked
            ],
            {f"{metric}: {extreme} is best": [found[name] for name in ranked]},
        )
    )
    for name in ranked:
        low, high = statistics.interval(samples[name])
        section.record(name, kind.metric, found[name], low=low, high=high, n=items)
        for own, value in trials[name]["figures"].items():
            if not own.startswith(kind.metric) and own != kind.items:
                section.record(name, own, value)
    own_figures = ({"scoring": name} | trials[name]["figures"] for name in ranked)
    section.show("Each one's figures on all that it covers, and its parameters", own_figures, folded=True)
    report_lead(section, "measure", tests, kind.metric)
