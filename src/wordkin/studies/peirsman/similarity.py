"""§4.1: how close each noun's nearest neighbour is to it in the wordnet. §4.3: the same on a tenth of the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wordkin import statistics
from wordkin.evaluation.taxonomic_relations import ENVIRONMENT, Taxonomy
from wordkin.statistics import corrected
from wordkin.studies import plots
from wordkin.studies.findings import (
    FEWEST,
    Finding,
    Section,
    all_scored,
    leader,
    listed,
    mean,
    of_means,
    p_value,
)
from wordkin.studies.peirsman.models import ELEVEN, SECOND, family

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
    section.add_tests("Paired tests of the mean score.", claims, "wup")
    if targets >= FEWEST and len(wup) >= 3:
        _friedman(section, wup)
    section.add_lead("model", against_best, "wup")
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
    section.add_tests("Paired tests of the share in the environment.", trends(inside), "environment")
    section.add_lead("model", against_best, "environment")
    return section


def sparseness(metrics: Mapping[str, Sequence[Outcomes]]) -> Section:
    """Each metric has its outcomes on the whole corpus and on the tenth, NaN where a noun has none."""
    section = Section("tenth", "Does second order gain on a tenth of the corpus?")
    section.parts.append(
        "§4.3. The paper expects second order to pay on smaller corpora. Here the models are built again, with "
        "the same settings and nouns, from every tenth stretch of about 500 tokens. The lead of second over first "
        "order is compared between the two sizes, on the nouns that have a score in all four models. "
        "Both orders fall towards chance on less text, which narrows any gap, so the second test asks which is ahead."
    )
    section.answer = " ".join(_by_size(section, name, *sizes) for name, sizes in metrics.items())
    return section


def _by_size(section: Section, metric: str, whole: Outcomes, tenth: Outcomes) -> str:
    models = [
        model for model in tenth if all({model, model + SECOND} <= size.keys() for size in (whole, tenth))
    ]
    rows, gains, leads = [], [], []
    for model in models:
        four = np.array([size[name] for size in (whole, tenth) for name in (model, model + SECOND)])
        first, second, small_first, small_second = four[:, all_scored(four)]
        sides = f"{model} on a tenth", "on the whole"
        gains.append(of_means(*sides, small_second - small_first, second - first))
        leads.append(of_means(model + SECOND, model, small_second, small_first))
        figures = {"whole, first": first, "whole, second": second}
        figures |= {"tenth, first": small_first, "tenth, second": small_second}
        rows.append({"model": model} | {name: mean(v) for name, v in figures.items()} | {"n": len(first)})
        for name, small, large in (model, small_first, first), (model + SECOND, small_second, second):
            section.record(name, f"tenth_{metric}", mean(small), n=len(first))
            section.record(name, f"whole_{metric}", mean(large), n=len(first))
    words = {"wup": "Wu and Palmer score", "precision_at_1": "precision on associations"}[metric]
    if not any(gain.n >= FEWEST for gain in gains):
        return f"For the {words}, the data cannot tell: a tenth of this corpus is too small."
    gains, leads = corrected(gains), corrected(leads)
    sizes = {"whole corpus": [g.values[1] for g in gains], "a tenth": [g.values[0] for g in gains]}
    caption = f"Second order's lead in {words}. Left of 0, first order is ahead."
    section.parts.append(plots.dots(f"tenth-{metric}", caption, models, sizes, "second order − first order"))
    section.show(f"Mean {words}, by size and order.", rows)
    section.add_tests("Is second order's lead greater on a tenth?", gains, f"{metric}_gain", folded=True)
    section.add_tests("Is second order ahead on a tenth?", leads, f"tenth_{metric}", folded=True)
    moved = _sorted_out(models, gains, ("gained on first order", "lost ground"))
    stands = _sorted_out(models, leads, ("was ahead", "was behind"))
    return f"In {words}, second order {moved}. On the tenth it {stands}."


def _sorted_out(models: list[str], tests: list[Finding], verbs: tuple[str, str]) -> str:
    """Such as `was ahead for a and b, and was behind for c`."""
    signs = [np.sign(test.difference) if test.significant else 0 for test in tests]
    clauses = []
    for sign, verb in (1, verbs[0]), (-1, verbs[1]), (0, "showed no clear difference"):
        if these := [model for model, own in zip(models, signs, strict=True) if own == sign]:
            everything = "every model" if sign else "any model"
            clauses.append(f"{verb} for {everything if these == models else listed(these)}")
    return ", and ".join(clauses)
