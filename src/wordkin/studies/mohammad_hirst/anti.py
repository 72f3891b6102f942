"""§4.7: what anti-collocations cost near synonyms."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wordkin.studies.findings import FEWEST, corrected, of_means, report_tests
from wordkin.studies.mohammad_hirst.judge import Contrast, Judge, Side
from wordkin.studies.mohammad_hirst.variants import variant
from wordkin.studies.report import Section
from wordkin.studies.steps import Saved

_NEAR, _SHOWN = 10, 10


def without_name(context: str) -> str:
    return f"{context} cosine, anti-collocations removed"


def anti_collocations(judge: Judge, synonyms: Mapping[str, Saved]) -> Section:
    """`synonyms` has the result of `removal.synonym_ranks` for each kind of context."""
    section = Section("anti", "What do anti-collocations cost near synonyms?")
    section.parts.append(
        "§4.7. An anti-collocation is a context that one word of a pair favours and the other avoids. Near "
        "synonyms are frequent nouns with the same commonest sense. Their cosine on ppmi is taken with and without "
        "those contexts, while all other neighbours stay as they are. That needs foreknowledge of which words are "
        "synonyms, so it is a ceiling. The last tests remove them from every rated pair, which anyone could do."
    )
    usable = {context: found for context, found in synonyms.items() if len(found["pairs"]) >= FEWEST}
    near = (found["ranks"] <= _NEAR for found in usable.values())
    tests = dict(
        zip(usable, corrected(of_means("removing them", "keeping them", b, a) for a, b in near), strict=True)
    )
    said = [
        f"{_cost(section, context, usable[context])} {test.sentence(f'put more synonyms in the nearest {_NEAR} than')}"
        for context, test in tests.items()
    ]
    section.answer = (
        " ".join(said) or "For synonyms the data cannot tell: too few are among the corpus's nouns."
    )
    labelled = [replace(test, first=f"{context}: {test.first}") for context, test in tests.items()]
    report_tests(section, f"The share of synonyms among a noun's {_NEAR} nearest.", labelled, "synonyms_near")
    contrasts = [
        Contrast(
            Side("removing them", [without_name(context)]),
            Side("keeping them", [variant(context, "cosine").name]),
            f"For all rated pairs, with {context} contexts",
        )
        for context in synonyms
    ]
    judge.answer(section, contrasts)
    return section


def _cost(section: Section, context: str, found: Saved) -> str:
    (kept, removed), ranks, pairs = found["cosines"], found["ranks"], found["pairs"]
    cost = 1 - kept.mean() / (removed.mean() or np.nan)
    figures = {"cosine_lost": cost, "synonyms_affected": np.mean(removed > kept + 1e-12)}
    figures |= {"median_rank": np.median(ranks[0]), "median_rank_without": np.median(ranks[1])}
    for metric, value in figures.items():
        section.record(f"{context} cosine", metric, value, n=len(pairs))
    section.show(
        f"The synonyms that lose most with {context} contexts, ranked among {found['nouns']:,} nouns",
        (
            {"noun": pairs[n][0], "synonym": pairs[n][1], "cosine": kept[n], "cosine without": removed[n]}
            | {"rank": int(ranks[0, n]), "rank without": int(ranks[1, n])}
            for n in np.argsort(kept - removed, kind="stable")[:_SHOWN]
        ),
        folded=True,
    )
    return f"With {context} contexts they cost {len(pairs):,} synonyms {cost:.1%} of their cosine."
