"""§2.4: how often a word that is related but not similar comes out on top, on labelled relations like BLESS."""

from collections.abc import Sequence

import numpy as np

from wordkin.results import Table
from wordkin.statistics import corrected
from wordkin.studies import plots
from wordkin.studies.findings import FEWEST, Section, all_scored, mean, of_means
from wordkin.studies.mohammad_hirst.scorings import COMPARED, SYNTAX, WINDOW, Scores, variant

KINDS = ("similar", "related but dissimilar", "unrelated")
_SIMILAR = ("coord", "cohyp", "co-hyp", "hyp", "r-hyp", "syn")
_UNRELATED = ("random", "no-rel", "none", "unrelated")
_TOP = 10
_PLOTTED = ("cosine", "lin", "hindle", "jsd", "skew", "l1", "pdt")


def dissimilar(relations: Table | None, scores: Scores, contexts: Sequence[str]) -> Section:
    section = Section("dissimilar", "How often do related but dissimilar words come out on top?")
    if relations is None:
        section.answer = "The data cannot tell: this takes labelled relations. Add bless to --gold."
        return section
    labels = (label.lower() for label in relations["relation"])
    kinds = np.array([0 if r.startswith(_SIMILAR) else 2 if r.startswith(_UNRELATED) else 1 for r in labels])
    groups = _concepts(relations["concept"], kinds, all_scored(scores.values()))
    if len(groups) < FEWEST:
        section.answer = (
            f"The data cannot tell: too few concepts have both kinds of word in the corpus ({len(groups)})."
        )
        return section
    first, top = (
        {name: shares_on_top(row, kinds, groups, k) for name, row in scores.items()} for k in (1, _TOP)
    )
    for name in scores:
        section.record(name, "dissimilar_first", mean(first[name][:, 1]), n=len(groups))
        section.record(name, f"dissimilar_in_top_{_TOP}", mean(top[name][:, 1]), n=len(groups))
    plotted = [variant(context, measure).name for measure in _PLOTTED for context in contexts]
    section.parts += [
        f"§2.4. Each of {len(groups):,} concepts has its own candidates. Co-hyponyms and hypernyms are similar to "
        "it; its parts, attributes and events are related but dissimilar; and random words are unrelated.",
        plots.stacks(
            "dissimilar",
            "What a concept's closest candidate is.",
            plotted,
            {kind: [mean(first[name][:, n]) for name in plotted] for n, kind in enumerate(KINDS)},
            "share of concepts",
        ),
    ]
    section.answer = " ".join(
        f"With cosine over {context} contexts, one comes first for {mean(first[name][:, 1]):.1%} of concepts, "
        f"and they make up {mean(top[name][:, 1]):.1%} of the first {_TOP}."
        for context in contexts
        for name in [variant(context, "cosine").name]
    )
    if SYNTAX in contexts:
        _compare(section, {"in first place": first, f"among the first {_TOP}": top})
    return section


def _compare(section: Section, places: dict[str, Scores]) -> None:
    def over_measures(shares: Scores, context: str) -> np.ndarray:
        return np.mean([shares[variant(context, measure).name][:, 1] for measure in COMPARED], axis=0)

    tests = corrected(
        of_means("the window", "syntax", over_measures(shares, WINDOW), over_measures(shares, SYNTAX))
        for shares in places.values()
    )
    for place, test, metric in zip(places, tests, ("first", f"in_top_{_TOP}"), strict=True):
        section.answer += " " + test.sentence(f"had more of them {place} than", "Over all measures")
        section.add_tests(f"Dissimilar words {place}, over all measures.", [test], f"dissimilar_{metric}")


def _concepts(concepts: Sequence[str], kinds: np.ndarray, covered: np.ndarray) -> list[np.ndarray]:
    """The covered rows of each concept that has both a similar and a dissimilar candidate."""
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(covered).tolist():
        rows.setdefault(concepts[row], []).append(row)
    return [np.array(own) for own in rows.values() if {0, 1} <= set(kinds[own])]


def shares_on_top(scores: np.ndarray, kinds: np.ndarray, groups: Sequence[np.ndarray], k: int) -> np.ndarray:
    """For each group, the share of each of `KINDS` among its `k` closest. Tied candidates share their places."""
    shares = np.empty((len(groups), len(KINDS)))
    for share, rows in zip(shares, groups, strict=True):
        own = scores[rows]
        ahead, tied = (own[:, np.newaxis] < own).sum(axis=1), (own[:, np.newaxis] == own).sum(axis=1)
        share[:] = np.bincount(kinds[rows], ((k - ahead) / tied).clip(0, 1), len(KINDS)) / min(k, len(rows))
    return shares
