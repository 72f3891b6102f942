"""Paired tests, and the words that follow from them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordkin.evaluation import statistics
from wordkin.measures.catalogue import MEASURES
from wordkin.studies.report import Section, figure, listed, p_value

FEWEST = 20  # with fewer items, a bootstrap claims more than the data can bear
METHOD = (
    f"Paired bootstrap with {statistics.RESAMPLES:,} resamples and seed {statistics.SEED}. Each p has Holm's "
    f"correction within its table, and a difference is clear if p < {statistics.ALPHA}. Intervals are not corrected."
)


@dataclass(frozen=True)
class Finding:
    """Two things measured on the same items. The interval is of their difference."""

    first: str
    second: str
    values: tuple[float, float]
    n: int
    interval: tuple[float, float] = (math.nan, math.nan)
    p: float = math.nan
    higher_is_better: bool = True

    @property
    def name(self) -> str:
        return f"{self.first} vs {self.second}"

    @property
    def difference(self) -> float:
        return self.values[0] - self.values[1]

    @property
    def clear(self) -> bool:
        return self.p < statistics.ALPHA

    @property
    def winner(self) -> str | None:
        return (self.first if self._first_leads else self.second) if self.clear else None

    @property
    def _first_leads(self) -> bool:
        return (self.difference > 0) == self.higher_is_better

    def sentence(self, verb: str = "did better than", opening: str = "") -> str:
        """What the test shows. `opening` says under which conditions."""
        if math.isnan(self.p):
            text = (
                f"the data cannot tell {self.first} from {self.second}: too few items have a score ({self.n})"
            )
        elif self.clear:
            step = 1 if self._first_leads else -1
            ahead, behind = [self.first, self.second][::step]
            figures = " against ".join(map(figure, list(self.values)[::step]))
            text = f"{ahead} {verb} {behind} ({figures}, {p_value(self.p)})"
        else:
            figures = " and ".join(map(figure, self.values))
            text = f"the data cannot tell {self.first} from {self.second} ({figures}, {p_value(self.p)})"
        return _sentence(opening, text)


def _sentence(opening: str, text: str) -> str:
    if opening:
        return f"{opening}, {text}."
    return f"{text}." if text.split()[0] in MEASURES else f"{text[0].upper()}{text[1:]}."


def in_words(findings: Sequence[Finding], opening: str = "") -> str:
    """A sentence for each test. Three things that were each tested against the others share one, if they can."""
    values = {side: v for f in findings for side, v in zip((f.first, f.second), f.values, strict=True)}
    if len(findings) == len(values) == 3:
        winners = {frozenset((f.first, f.second)): f.winner for f in findings}
        a, b, c = sorted(values, key=values.__getitem__, reverse=True)
        top, middle, bottom = (f"{side} ({figure(values[side])})" for side in (a, b, c))
        texts: dict[tuple[str | None, ...], str] = {
            (a, a, b): f"{top} did best, then {middle}, then {bottom}",
            (a, a, None): f"{top} did best, and the data cannot tell {middle} from {bottom}",
            (None, a, b): f"{bottom} did worst, and the data cannot tell {top} from {middle}",
            (None, None, None): f"the data cannot tell {top}, {middle} and {bottom} apart",
        }
        if text := texts.get(tuple(winners[frozenset(two)] for two in ((a, b), (a, c), (b, c)))):
            return _sentence(opening, text)
    return " ".join(finding.sentence(opening=opening) for finding in findings)


def of_resamples(
    first: str, second: str, values: Sequence[float], differences: np.ndarray, n: int
) -> Finding:
    """From the two values, and their difference in each resample of `n` items."""
    finding = Finding(first, second, (float(values[0]), float(values[1])), n)
    if n < FEWEST:
        return finding
    p = statistics.p_value(finding.difference, differences)
    return replace(finding, interval=statistics.interval(differences), p=p)


def of_means(first: str, second: str, a: np.ndarray, b: np.ndarray) -> Finding:
    """Compare the means of two outcomes over the same items."""
    differences = statistics.resampled(statistics.mean, np.subtract(a, b, dtype=float)[:, np.newaxis])
    return of_resamples(first, second, (mean(a), mean(b)), differences, len(a))


def corrected(findings: Iterable[Finding]) -> list[Finding]:
    """With Holm's correction for being tested together."""
    findings = list(findings)
    return [replace(f, p=p) for f, p in zip(findings, statistics.holm([f.p for f in findings]), strict=True)]


def all_scored(rows: Iterable[np.ndarray]) -> np.ndarray:
    """The items that no row has NaN for."""
    return np.logical_and.reduce([~np.isnan(row) for row in rows])


def mean(values: np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else math.nan


def leader(outcomes: Mapping[str, np.ndarray], what: str) -> tuple[str, list[Finding]]:
    """Which has the highest mean outcome, in words, and its test against each of the others."""
    best, *others = sorted(outcomes, key=lambda name: -np.nan_to_num(mean(outcomes[name])))
    if (items := len(outcomes[best])) < FEWEST:
        return f"The data cannot tell which has the highest {what}: too few items have a score ({items}).", []
    tests = corrected(of_means(best, other, outcomes[best], outcomes[other]) for other in others)
    return f"The highest {what} is that of {best} ({figure(mean(outcomes[best]))}){standing(tests)}", tests


def standing(tests: Sequence[Finding]) -> str:
    """The end of a sentence that names a leader, from its tests against the others."""
    level = [test.second for test in tests if not test.clear]
    if not level:
        return ", clearly ahead of every other." if tests else "."
    many = "any of the others" if len(level) == len(tests) else f"{len(level)} of the {len(tests)} others"
    rivals = listed(level) if len(level) <= 5 else many
    return f", but the data cannot tell it from {rivals}."


def report_tests(
    section: Section, caption: str, findings: Sequence[Finding], metric: str, *, folded: bool = False
) -> None:
    section.show(caption, map(table_row, findings), folded=folded)
    for finding in findings:
        record_test(section, finding, metric)


def report_lead(section: Section, what: str, findings: Sequence[Finding], metric: str) -> None:
    report_tests(
        section, f"The best {what} against each of the others", findings, f"{metric}_lead", folded=True
    )


def table_row(finding: Finding) -> dict[str, object]:
    bounds = [figure(bound, signed=True) for bound in finding.interval]
    return {
        "A": finding.first,
        "B": finding.second,
        "A's": finding.values[0],
        "B's": finding.values[1],
        "A\xa0−\xa0B, 95% interval": "\xa0to\xa0".join(bounds) if all(bounds) else "",
        "test": p_value(finding.p).replace(" ", "\xa0"),
        "ahead": {finding.first: "A", finding.second: "B", None: "cannot\xa0tell"}[finding.winner],
        "n": finding.n,
    }


def record_test(section: Section, finding: Finding, metric: str, dataset: str | None = None) -> None:
    (low, high), where = finding.interval, {"n": finding.n, "dataset": dataset}
    section.record(finding.name, f"{metric}_difference", finding.difference, low=low, high=high, **where)
    section.record(finding.name, f"{metric}_p", finding.p, **where)
