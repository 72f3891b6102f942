"""§4.3: whether second order shows its power where data is sparse."""

from collections.abc import Mapping, Sequence

import numpy as np

from wordkin.studies import plots
from wordkin.studies.findings import FEWEST, Finding, all_scored, corrected, mean, of_means, report_tests
from wordkin.studies.peirsman.models import SECOND
from wordkin.studies.peirsman.similarity import Outcomes
from wordkin.studies.report import Section, listed

QUESTION = "Does second order gain on a tenth of the corpus?"


def sparseness(metrics: Mapping[str, Sequence[Outcomes]]) -> Section:
    """Each metric has its outcomes on the whole corpus and on the tenth, NaN where a noun has none."""
    section = Section("tenth", QUESTION)
    section.parts.append(
        "§4.3. The paper expects second order to pay on smaller corpora. Here the models are built again, with "
        "the same settings and nouns, from every tenth stretch of about 500 tokens. The lead of second over first "
        "order is compared between the two sizes, on the nouns that have a score in all four models. "
        "Both orders fall towards chance on less text, which narrows any gap, so the second test asks which is ahead."
    )
    section.answer = " ".join(_metric(section, name, *sizes) for name, sizes in metrics.items())
    return section


def _metric(section: Section, metric: str, whole: Outcomes, tenth: Outcomes) -> str:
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
    report_tests(section, "Is second order's lead greater on a tenth?", gains, f"{metric}_gain", folded=True)
    report_tests(section, "Is second order ahead on a tenth?", leads, f"tenth_{metric}", folded=True)
    moved = _sorted_out(models, gains, ("gained on first order", "lost ground"))
    stands = _sorted_out(models, leads, ("was ahead", "was behind"))
    return f"In {words}, second order {moved}. On the tenth it {stands}."


def _sorted_out(models: list[str], tests: list[Finding], verbs: tuple[str, str]) -> str:
    """Such as `was ahead for a and b, and was behind for c`."""
    signs = [np.sign(test.difference) if test.clear else 0 for test in tests]
    clauses = []
    for sign, verb in (1, verbs[0]), (-1, verbs[1]), (0, "showed no clear difference"):
        if these := [model for model, own in zip(models, signs, strict=True) if own == sign]:
            everything = "every model" if sign else "any model"
            clauses.append(f"{verb} for {everything if these == models else listed(these)}")
    return ", and ".join(clauses)
