"""§4.1: how close each noun's nearest neighbour is to it in the wordnet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkin.evaluation import statistics
from wordkin.evaluation.taxonomy import ENVIRONMENT, Taxonomy
from wordkin.studies import plots
from wordkin.studies.findings import (
    FEWEST,
    Finding,
    all_scored,
    corrected,
    leader,
    mean,
    of_means,
    report_lead,
    report_tests,
)
from wordkin.studies.peirsman.models import ELEVEN, SECOND, family
from wordkin.studies.report import Section, listed, p_value

PUBLISHED_ENVIRONMENT = {"syntax": 0.512, "window-1": 0.405, "window-20": 0.264}

Outcomes = Mapping[str, np.ndarray]  # for each model, a value for each item


@dataclass(frozen=True)
class Nearest:
    """For each model and noun: the place of its nearest neighbour, and that one's values under `Taxonomy`."""

    neighbors: Outcomes
    values: Outcomes

    @classmethod
    def of(cls, neighbors: Outcomes, taxonomy: Taxonomy) -> "Nearest":
        values = {model: taxonomy.judge(found).values for model, found in neighbors.items()}
        return cls({model: found[:, 0] for model, found in neighbors.items()}, values)

    @property
    def wup(self) -> dict[str, np.ndarray]:
        return {model: values[:, 0] for model, values in self.values.items()}

    @property
    def common(self) -> np.ndarray:
        """The nouns that the wordnet has, as it has their nearest neighbour in every model."""
        return all_scored(self.wup.values())

    def on_common(self, outcomes: Outcomes) -> dict[str, np.ndarray]:
        common = self.common
        return {model: values[common] for model, values in outcomes.items()}

    @property
    def inside(self) -> dict[str, np.ndarray]:
        return {model: values[:, 1:].sum(axis=1) > 0 for model, values in self.values.items()}


def trends(outcomes: Outcomes) -> list[Finding]:
    """The paper's three claims, and its two models of the future, as paired tests."""
    windows = [model for model in outcomes if family(model) == "window"]
    both = [model for model in windows if model + SECOND in outcomes]
    sides = [
        ("syntax", ["syntax"], "the mean window", windows),
        ("window-1", ["window-1"], "window-20", ["window-20"]),
        ("first-order windows", both, "second-order windows", [model + SECOND for model in both]),
        ("syntax", ["syntax"], "syntax" + SECOND, ["syntax" + SECOND]),
        ("the mean window", windows, "document", ["document"]),
    ]
    return corrected(
        of_means(first, second, *(np.mean([outcomes[m] for m in side], axis=0) for side in (a, b)))
        for first, a, second, b in sides
        if a and b and {*a, *b} <= outcomes.keys()
    )


def similarity(nearest: Nearest) -> Section:
    section = Section("similarity", "Which contexts find similar words?")
    wup, targets = nearest.on_common(nearest.wup), int(nearest.common.sum())
    best, against_best = leader(wup, "mean Wu and Palmer score")
    claims = trends(wup)
    section.answer = " ".join([best, *(claim.sentence() for claim in claims if targets >= FEWEST)])
    section.parts += [
        f"§4.1. Each noun's nearest neighbour is scored by its Wu and Palmer similarity in the wordnet, for the "
        f"{targets:,} nouns whose nearest neighbour the wordnet has in every model.",
        plots.bars(
            "wup",
            "Figure 1. Wu and Palmer similarity between a noun and its nearest neighbour.",
            list(wup),
            list(map(family, wup)),
            {"mean Wu and Palmer score": list(map(mean, wup.values()))},
        ),
    ]
    for model, values in wup.items():
        section.record(model, "wup", mean(values), n=targets)
        section.record(model, "covered", int((~np.isnan(nearest.wup[model])).sum()), n=len(nearest.common))
    report_tests(section, "Paired tests of the mean score.", claims, "wup")
    if targets >= FEWEST and len(wup) >= 3:
        _friedman(section, wup)
    report_lead(section, "model", against_best, "wup")
    return section


def _friedman(section: Section, wup: Outcomes) -> None:
    (test, pairs), n = statistics.friedman(wup), len(next(iter(wup.values())))
    alike = [f"{pair['first']} from {pair['second']}" for pair in pairs if not pair["significant"]]
    exceptions = f" They cannot tell {listed(alike)}." if 0 < len(alike) <= 12 else ""
    section.parts.append(
        f"Friedman's test {'shows' if test['p'] < statistics.ALPHA else 'does not show'} that the model matters: "
        f"χ² = {test['chi_squared']:,.1f}, df = {test['df']}, {p_value(test['p'])}. Pairwise comparisons of mean "
        f"ranks separate {len(pairs) - len(alike)} of the {len(pairs)} pairs of models.{exceptions}"
    )
    section.show(
        "Pairwise comparisons after Friedman",
        (
            {"A": a, "B": b, "A − B in mean rank": difference, "test": p_value(p)}
            for a, b, difference, p in zip(
                *(pairs[c] for c in ("first", "second", "difference", "p")), strict=True
            )
        ),
        folded=True,
    )
    for metric, value in test.items():
        section.record("all", f"friedman_{metric}", value, n=n)
    if ELEVEN.keys() < wup.keys():
        eleven = statistics.friedman({model: wup[model] for model in ELEVEN})[0]
        section.parts.append(
            f"For the paper's eleven models alone, χ² = {eleven['chi_squared']:,.1f}, df = {eleven['df']}, "
            f"{p_value(eleven['p'])}. The paper has χ² = 3,541.6 for 4,183 nouns."
        )
        for metric, value in eleven.items():
            section.record("eleven", f"friedman_{metric}", value, n=n)
    for pair in pairs:
        section.record(f"{pair['first']} vs {pair['second']}", "friedman_pairwise_p", pair["p"], n=n)


def environment(nearest: Nearest) -> Section:
    section = Section("environment", "Which relations do the nearest neighbours stand in?")
    inside, values = nearest.on_common(nearest.inside), nearest.on_common(nearest.values)
    relations = {name: np.array([v[:, n] for v in values.values()]) for n, name in enumerate(ENVIRONMENT, 1)}
    targets = int(nearest.common.sum())
    best, against_best = leader(inside, "share of nearest neighbours in the wordnet's environment")
    found = {name: by_model.mean(axis=0) for name, by_model in relations.items()}
    commonest = leader(found, "share of one relation, over all models,")[0]
    section.answer = f"{best} {commonest}" if targets >= FEWEST else best
    shares = {name: list(map(mean, by_model)) for name, by_model in relations.items()}
    section.parts += [
        "§4.1. A noun's environment is its synonyms, its direct hypernyms and hyponyms, and its co-hyponyms. "
        "The paper's figures are from 300 million words of Dutch.",
        plots.stacks(
            "relations",
            "Figure 2. What the nearest neighbour is to the noun.",
            list(inside),
            {name: np.nan_to_num(values) for name, values in shares.items()},
            "share of nouns",
        ),
    ]
    rows = {
        model: {name: shares[name][n] for name in ENVIRONMENT} | {"environment": mean(inside[model])}
        for n, model in enumerate(inside)
    }
    section.show(
        f"Shares of {targets:,} nouns.",
        ({"model": model} | row | {"paper": PUBLISHED_ENVIRONMENT.get(model)} for model, row in rows.items()),
    )
    for model, row in rows.items():
        for metric, value in row.items():
            section.record(model, metric, value, n=targets)
    report_tests(section, "Paired tests of the share in the environment.", trends(inside), "environment")
    report_lead(section, "model", against_best, "environment")
    return section
