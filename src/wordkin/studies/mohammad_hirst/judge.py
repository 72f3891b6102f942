"""Judging scorings by people's ratings, over several rated sets at once."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from wordkin.statistics import RESAMPLES, corrected, resampled_spearman, resamples, times_drawn
from wordkin.studies.findings import Finding, Section, all_scored, figure, in_words, listed, of_resamples
from wordkin.studies.mohammad_hirst.scorings import Pairs, Scores

LEAST_IN_SET = 10  # a set with fewer scored pairs is left out of the mean


@dataclass(frozen=True)
class RatedSet:
    name: str
    places: np.ndarray  # of its pairs, in the list of all sets' pairs
    ratings: np.ndarray


@dataclass(frozen=True)
class Side:
    """Scorings that count as one: by their mean, or by the best of them."""

    label: str
    scorings: Sequence[str]
    best: bool = False


@dataclass(frozen=True)
class Contrast:
    first: Side
    second: Side
    opening: str = ""


class Judge:
    """The figure of a scoring is its mean Spearman correlation over the sets.

    Sets overlap: all of MC-30 is in RG-65. So the bootstrap draws from the distinct pairs of all sets, and a
    pair that is drawn counts in every set that has it. Every scoring gets the same draws.
    """

    def __init__(self, pairs: Pairs, sets: Sequence[RatedSet], scores: Scores) -> None:
        self.pairs, self.sets, self.scores = pairs, sets, scores
        numbers: dict[frozenset[str], int] = {}
        unordered = (frozenset(map(str.lower, pair)) for pair in pairs)
        self._item = np.array([numbers.setdefault(pair, len(numbers)) for pair in unordered])
        self._draws = np.ones((1 + RESAMPLES, len(numbers)), np.uint8)  # the first is the sample as it is
        for draw, sample in zip(self._draws[1:], resamples(len(numbers), batch=1), strict=True):
            draw[:] = times_drawn(sample)[0]

    def covered(self, scorings: Iterable[str]) -> np.ndarray:
        return all_scored(self.scores[name] for name in scorings)

    def within(self, covered: np.ndarray) -> list[RatedSet]:
        """The sets' covered pairs, for those sets that have enough."""
        kept = (
            RatedSet(s.name, s.places[covered[s.places]], s.ratings[covered[s.places]]) for s in self.sets
        )
        return [rated for rated in kept if len(rated.places) >= LEAST_IN_SET and np.ptp(rated.ratings) > 0]

    def spearman(self, scorings: Sequence[str], rated: RatedSet, n_resamples: int = 0) -> np.ndarray:
        """A row for each scoring: its correlation, and then those of the resamples. A constant has 0."""
        scores = np.array([self.scores[name][rated.places] for name in scorings])
        counts = self._draws[: 1 + n_resamples, self._item[rated.places]]
        return np.nan_to_num(resampled_spearman(scores, rated.ratings, counts))

    def test(self, contrast: Contrast) -> tuple[Finding, dict[str, Finding]]:
        """The two sides over all sets, and on each, on the pairs that all of their scorings cover."""
        sides = contrast.first, contrast.second
        covered = self.covered(name for side in sides for name in side.scorings)
        if not (sets := self.within(covered)):
            return Finding(sides[0].label, sides[1].label, (math.nan, math.nan), int(covered.sum())), {}
        a, b = (self._figures(side, sets) for side in sides)

        def finding(a: np.ndarray, b: np.ndarray, places: np.ndarray) -> Finding:
            items = len(set(self._item[places]))
            return of_resamples(sides[0].label, sides[1].label, (a[0], b[0]), a[1:] - b[1:], items)

        each = corrected(finding(a[n], b[n], rated.places) for n, rated in enumerate(sets))
        overall = finding(a.mean(axis=0), b.mean(axis=0), np.concatenate([rated.places for rated in sets]))
        return overall, dict(zip((rated.name for rated in sets), each, strict=True))

    def _figures(self, side: Side, sets: Sequence[RatedSet]) -> np.ndarray:
        """Sets by resamples. The best is chosen anew in each resample, since the choice is uncertain too."""
        figures = np.array([self.spearman(side.scorings, rated, RESAMPLES) for rated in sets])
        if not side.best:
            return figures.mean(axis=1)
        return figures[:, figures.mean(axis=0).argmax(axis=0), np.arange(1 + RESAMPLES)]

    def answer(self, section: Section, contrasts: Sequence[Contrast]) -> None:
        """Test the contrasts together, and add the words and tables to a section."""
        tested = [self.test(contrast) for contrast in contrasts]
        findings, said = corrected(overall for overall, _ in tested), [section.answer]
        for opening, run in groupby(range(len(contrasts)), lambda n: contrasts[n].opening):
            together = list(run)
            if len(together) == 3:
                said.append(in_words([findings[n] for n in together], opening))
                continue
            for n in together:
                said += [findings[n].sentence(opening=opening), _exceptions(findings[n], tested[n][1])]
        section.answer = " ".join(filter(None, said))
        labelled, rows = [], []
        for contrast, finding, (_, by_set) in zip(contrasts, findings, tested, strict=True):
            first = f"{contrast.opening}: {finding.first}" if contrast.opening else finding.first
            labelled.append(replace(finding, first=first))
            for name, own in by_set.items():
                section.record_test(replace(own, first=first), "spearman", name)
            marked = {name: _starred(own) for name, own in by_set.items()}
            rows.append({"A − B": labelled[-1].name} | marked)
        section.add_tests("Mean Spearman correlation with people's ratings.", labelled, "spearman")
        if len(self.sets) > 1:
            section.show("The difference on each set; a star marks those that are clear", rows, folded=True)


def _starred(finding: Finding) -> str:
    difference = figure(finding.difference, signed=True)
    return f"{difference}*" if finding.significant else difference


def _exceptions(overall: Finding, by_set: dict[str, Finding]) -> str:
    """The sets that give a clear answer of their own, other than the overall one."""
    wins = {
        side: [name for name, finding in by_set.items() if finding.winner == side]
        for side in (overall.first, overall.second)
        if side != overall.winner
    }
    clauses = [f"{side} led on {listed(names)}" for side, names in wins.items() if names]
    return f"Set by set, {', and '.join(clauses)}." if clauses and len(by_set) > 1 else ""
