"""The scorings side by side: which is best, how far their rankings differ, and what corpus and wordnet each find."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import rankdata

from wordkin import statistics
from wordkin.scorers.hybrid import HIERARCHY_MEASURE
from wordkin.statistics import corrected
from wordkin.studies import plots
from wordkin.studies.findings import FEWEST, Section, figure, of_means
from wordkin.studies.mohammad_hirst.judge import Contrast, Judge, Side
from wordkin.studies.mohammad_hirst.scorings import (
    COMPARED,
    COMPOSITIONAL,
    HYBRID,
    NON_COMPOSITIONAL,
    OWN,
    WINDOW,
    variant,
    weightings_of,
    wordnet_name,
)
from wordkin.wordnet.measures import MEASURES as WORDNET_MEASURES

_SHOWN = 15


def overview(judge: Judge, contexts: Sequence[str]) -> Section:
    section = Section("overview", "Which measure comes closest to people's ratings?")
    corpus = [variant(c, m, w).name for c in contexts for m in OWN for w in weightings_of(m)]
    network = list(map(wordnet_name, WORDNET_MEASURES))
    common = judge.covered(corpus[n] for n in (0, -1))
    means = _list_all(section, judge, common)
    usual = {context: [means[variant(context, m).name] for m in OWN] for context in contexts}
    order = np.argsort(-np.nan_to_num(usual[WINDOW]), kind="stable")
    weightings = weightings_of("cosine")
    takers = [m for m in OWN if len(weightings_of(m)) > 1]
    table = [
        [means[variant(c, m, w).name] if w in weightings_of(m) else np.nan for w in weightings]
        for c in contexts
        for m in takers
    ]
    section.parts[:0] = [
        f"§6.5. A scoring's figure is its mean Spearman correlation over the rated sets. The corpus covers "
        f"{int(common.sum()):,} of their {len(common):,} distinct pairs, and each figure here is on those of them "
        "that the scoring covers. Every test is on the pairs that all of its scorings cover.",
        plots.dots(
            "measures",
            "Each measure with its own weighting.",
            [OWN[n] for n in order],
            {context: np.array(values)[order] for context, values in usual.items()},
            "mean Spearman correlation",
        ),
        plots.grid(
            "weightings",
            "The measures that take several weightings.",
            [f"{c} {m}" for c in contexts for m in takers],
            weightings,
            np.array(table),
            "mean Spearman correlation",
        ),
    ]
    best = [max(names, key=lambda name: np.nan_to_num(means[name], nan=-1)) for names in (corpus, network)]
    section.answer = " ".join(
        f"The highest figure of {whose} is {figure(means[name])}, for {name}."
        for whose, name in zip(("the corpus", "the wordnet"), best, strict=True)
        if not np.isnan(means[name])
    )
    # A search among hundreds flatters its winner, so the tests take the measures as they are defined.
    usual_names = [variant(c, m).name for c in contexts for m in COMPARED]
    sides = (
        Side("the best corpus measure", usual_names, True),
        Side("the best wordnet measure", network, True),
    )
    cosine = Side("cosine on ppmi over the window", [variant(WINDOW, "cosine").name])
    rivals = Side("the best of the others", [n for n in usual_names if n not in cosine.scorings], True)
    opening = "With their own weightings and on the same pairs"
    judge.answer(section, [Contrast(*sides, opening), Contrast(cosine, rivals)])
    return section


def _list_all(section: Section, judge: Judge, common: np.ndarray) -> dict[str, float]:
    """Record and list every scoring, and return each one's mean."""
    rows: dict[str, dict[str, Any]] = {}
    for name in judge.scores:
        covered = common & judge.covered([name])
        sets = judge.within(covered)
        figures = {rated.name: float(judge.spearman([name], rated)[0, 0]) for rated in sets}
        for rated in sets:
            where = {"dataset": rated.name, "n": len(rated.places)}
            pearson = statistics.pearson(judge.scores[name][rated.places], rated.ratings)
            section.record(name, "spearman", figures[rated.name], **where)
            section.record(name, "pearson", pearson, **where)
        mean = float(np.mean(list(figures.values()))) if figures else np.nan
        section.record(name, "mean_spearman", mean, n=int(covered.sum()))
        rows[name] = {"scoring": name, "mean": mean, **figures, "pairs": int(covered.sum())}
    ranked = sorted(rows.values(), key=lambda row: -np.nan_to_num(row["mean"], nan=-1))
    theirs = {*map(wordnet_name, WORDNET_MEASURES), HYBRID}
    section.show(
        "The wordnet's measures, and the hybrid.", (row for row in ranked if row["scoring"] in theirs)
    )
    section.show(f"All {len(rows):,} scorings, the best first", ranked, folded=True)
    return {name: row["mean"] for name, row in rows.items()}


def rankings(judge: Judge, contexts: Sequence[str]) -> Section:
    section = Section("rankings", "How much do the measures' rankings differ?")
    names = {(c, m): variant(c, m).name for c in contexts for m in COMPARED}
    covered = judge.covered(names.values())
    if covered.sum() < FEWEST:
        section.answer = f"The data cannot tell: too few pairs have a score ({covered.sum()})."
        return section
    # A pair's place in a ranking, from 0 to 1
    place = {key: rankdata(judge.scores[name][covered]) / covered.sum() for key, name in names.items()}
    order = COMPOSITIONAL + NON_COMPOSITIONAL
    with np.errstate(invalid="ignore", divide="ignore"):  # a measure may give every pair one score
        agreement = np.corrcoef([place[WINDOW, m] for m in order])
    above = np.triu_indices(len(order), 1)
    for i, j in zip(*above, strict=True):
        both = f"{names[WINDOW, order[i]]} vs {order[j]}"
        section.record(both, "rank_correlation", agreement[i, j], n=int(covered.sum()))

    def moves(same_kind: bool | None) -> np.ndarray:
        """How far each pair moves, on average, from one measure's ranking to another's."""
        two = [
            (a, b)
            for a, b in combinations(COMPARED, 2)
            if same_kind in (None, (a in COMPOSITIONAL) == (b in COMPOSITIONAL))
        ]
        return np.mean([abs(place[c, a] - place[c, b]) for a, b in two for c in contexts], axis=0)

    kinds = "a change between a compositional measure and another", "a change within either kind"
    tests = [of_means(*kinds, moves(False), moves(True))]
    if len(contexts) > 1:
        by_context = np.mean([abs(place[contexts[0], m] - place[contexts[1], m]) for m in COMPARED], axis=0)
        tests.append(of_means("a change of measure", "a change of context", moves(None), by_context))
    tests = corrected(tests)
    low, middle, high = map(figure, np.percentile(np.nan_to_num(agreement[above]), (10, 50, 90)))
    section.answer = " ".join(
        [
            f"The rank correlation of two measures has a median of {middle},",
            f"and four in five lie between {low} and {high}.",
            *(test.sentence("moved a pair further through the ranking than") for test in tests),
        ]
    )
    section.parts += [
        f"§4.2. The measures rank the same {int(covered.sum()):,} rated pairs. A move is given as a share of the "
        "whole ranking; between unrelated rankings it would be 0.333.",
        plots.grid(
            "rankings",
            f"Agreement over the window. The first {len(COMPOSITIONAL)} measures are compositional.",
            order,
            order,
            agreement,
            "Spearman correlation",
        ),
    ]
    section.add_tests("How far a pair moves.", tests, "move")
    return section


def complement(judge: Judge) -> Section:
    section = Section("complement", "How far do corpus and wordnet complement each other?")
    names = {"the corpus": variant(WINDOW, "cosine").name, "the wordnet": wordnet_name(HIERARCHY_MEASURE)}
    section.parts.append(
        f"§6.3 to §6.5. The corpus is cosine on ppmi over the window, and the wordnet is {HIERARCHY_MEASURE}. The "
        "hybrid adds them and the overlap of the wordnet's definitions, with no training. A pair is close if "
        "people put it in the top quarter of its set, and a scorer finds it if it puts it in the top third."
    )
    hybrid = Side("the hybrid", [HYBRID])
    judge.answer(section, [Contrast(hybrid, Side(label, [name])) for label, name in names.items()])
    places = _close_pairs(judge, list(names.values()))
    if len(places) >= FEWEST:
        _found_alone(section, judge, places)
    return section


def _close_pairs(judge: Judge, names: list[str]) -> dict[int, np.ndarray]:
    """For each close pair, where in its set people and each scorer put it, from 0 to 1 for the closest."""
    places: dict[int, np.ndarray] = {}
    for rated in judge.within(judge.covered(names)):
        rows = [rated.ratings, *(judge.scores[name][rated.places] for name in names)]
        ranks = (rankdata(rows, axis=1) - 0.5) / len(rated.ratings)
        places = {int(rated.places[n]): ranks[:, n] for n in np.flatnonzero(ranks[0] > 3 / 4)} | places
    return places


def _found_alone(section: Section, judge: Judge, places: dict[int, np.ndarray]) -> None:
    pairs, (people, corpus, wordnet) = list(places), np.array(list(places.values())).T
    by_corpus, by_wordnet = corpus > 2 / 3, wordnet > 2 / 3
    groups = {
        "both": by_corpus & by_wordnet,
        "the corpus alone": by_corpus & ~by_wordnet,
        "the wordnet alone": by_wordnet & ~by_corpus,
        "neither": ~by_corpus & ~by_wordnet,
    }
    test = of_means("the corpus", "the wordnet", by_corpus, by_wordnet)
    both, only_corpus, only_wordnet, neither = (f"{group.mean():.0%}" for group in groups.values())
    section.answer += (
        f" Of {len(pairs):,} close pairs, both found {both}, the corpus alone {only_corpus}, the wordnet alone "
        f"{only_wordnet}, and neither {neither}. {test.sentence('did better than', 'In the share found')}"
    )
    for name, group in groups.items():
        section.record(name, "close_pairs_found", group.mean(), n=len(pairs))
    section.add_tests("The share of close pairs found.", [test], "close_pairs_found")
    for name, lead in ("the corpus alone", corpus - wordnet), ("the wordnet alone", wordnet - corpus):
        rows = [
            {
                "pair": " – ".join(judge.pairs[pairs[n]]),
                "people": people[n],
                "corpus": corpus[n],
                "wordnet": wordnet[n],
            }
            for n in np.argsort(-lead, kind="stable")
            if groups[name][n]
        ]
        section.show(f"Found by {name}: the widest gaps in rank, where 1 is the closest.", rows[:_SHOWN])
        section.show(f"The other {len(rows) - _SHOWN:,} found by {name}", rows[_SHOWN:], folded=True)
