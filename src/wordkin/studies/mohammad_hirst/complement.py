"""§6.3 to §6.5: what the corpus gets right that the wordnet does not, and the other way round."""

import numpy as np
from scipy.stats import rankdata

from wordkin.scorers.hybrid import HIERARCHY_MEASURE
from wordkin.studies.findings import FEWEST, of_means, report_tests
from wordkin.studies.mohammad_hirst.judge import Contrast, Judge, Side
from wordkin.studies.mohammad_hirst.scores import HYBRID, wordnet_name
from wordkin.studies.mohammad_hirst.variants import WINDOW, variant
from wordkin.studies.report import Section

_SHOWN = 15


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
    report_tests(section, "The share of close pairs found.", [test], "close_pairs_found")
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
