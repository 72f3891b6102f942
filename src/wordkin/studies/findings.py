"""What an experiment returns: a section with its answer, tables, plots and paired tests, and their wording."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordkin import statistics
from wordkin.measures.catalogue import MEASURES
from wordkin.results import Table
from wordkin.statistics import PairedTest, corrected
from wordkin.studies.plots import Plot

FEWEST = 20  # with fewer items, a bootstrap claims more than the data can bear
METHOD = (
    f"Paired bootstrap with {statistics.RESAMPLES:,} resamples and seed {statistics.SEED}. Each p has Holm's "
    f"correction within its table, and a difference is clear if p < {statistics.ALPHA}. Intervals are not corrected."
)


@dataclass(frozen=True)
class Exhibit:
    """A table of the report."""

    caption: str
    table: Table
    folded: bool = False  # a long one opens on a click

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        return [any(isinstance(v, int | float) for v in values) for values in self.table.columns.values()]


@dataclass
class Section:
    """A question, its answer in words, and the paragraphs, tables and plots that bear it out."""

    name: str
    question: str
    answer: str = ""
    parts: list[str | Exhibit | Plot] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)

    def show(self, caption: str, rows: Iterable[dict[str, Any]], *, folded: bool = False) -> None:
        if len(table := Table.from_rows(rows)):
            self.parts.append(Exhibit(caption, table, folded))

    def record(self, model: str, metric: str, value: float, **details: Any) -> None:
        """Add a row to `results.tsv`."""
        row = {"section": self.name, "model": model, "metric": metric, "value": value} | details
        self.rows.append({name: v.item() if hasattr(v, "item") else v for name, v in row.items()})

    def record_test(self, finding: "Finding", metric: str, dataset: str | None = None) -> None:
        (low, high), where = finding.interval, {"n": finding.n, "dataset": dataset}
        self.record(finding.name, f"{metric}_difference", finding.difference, low=low, high=high, **where)
        self.record(finding.name, f"{metric}_p", finding.p, **where)

    def add_tests(
        self, caption: str, findings: Sequence["Finding"], metric: str, *, folded: bool = False
    ) -> None:
        """Show them as a table, and record them."""
        self.show(caption, (finding.table_row() for finding in findings), folded=folded)
        for finding in findings:
            self.record_test(finding, metric)

    def add_lead(self, what: str, findings: Sequence["Finding"], metric: str) -> None:
        self.add_tests(f"The best {what} against each of the others", findings, f"{metric}_lead", folded=True)


@dataclass(frozen=True)
class Finding(PairedTest):
    """A paired test that can say what it shows."""

    higher_is_better: bool = True

    @property
    def name(self) -> str:
        return f"{self.first} vs {self.second}"

    @property
    def winner(self) -> str | None:
        return (self.first if self._first_leads else self.second) if self.significant else None

    @property
    def _first_leads(self) -> bool:
        return (self.difference > 0) == self.higher_is_better

    def sentence(self, verb: str = "did better than", opening: str = "") -> str:
        """What the test shows. `opening` says under which conditions."""
        if math.isnan(self.p):
            text = (
                f"the data cannot tell {self.first} from {self.second}: too few items have a score ({self.n})"
            )
        elif self.significant:
            step = 1 if self._first_leads else -1
            ahead, behind = [self.first, self.second][::step]
            figures = " against ".join(map(figure, list(self.values)[::step]))
            text = f"{ahead} {verb} {behind} ({figures}, {p_value(self.p)})"
        else:
            figures = " and ".join(map(figure, self.values))
            text = f"the data cannot tell {self.first} from {self.second} ({figures}, {p_value(self.p)})"
        return _sentence(opening, text)

    def table_row(self) -> dict[str, object]:
        bounds = [figure(bound, signed=True) for bound in self.interval]
        return {
            "A": self.first,
            "B": self.second,
            "A's": self.values[0],
            "B's": self.values[1],
            "A\xa0−\xa0B, 95% interval": "\xa0to\xa0".join(bounds) if all(bounds) else "",
            "test": p_value(self.p).replace(" ", "\xa0"),
            "ahead": {self.first: "A", self.second: "B", None: "cannot\xa0tell"}[self.winner],
            "n": self.n,
        }


# Tests


def of_resamples(
    first: str, second: str, values: Sequence[float], differences: np.ndarray, n: int
) -> Finding:
    """From the two values, and their difference in each resample of `n` items. Too few items get no test."""
    if n < FEWEST:
        return Finding(first, second, (float(values[0]), float(values[1])), n)
    return Finding.of_resamples(first, second, values, differences, n)


def of_means(first: str, second: str, a: np.ndarray, b: np.ndarray) -> Finding:
    """Compare the means of two outcomes over the same items."""
    differences = statistics.resampled(statistics.mean, np.subtract(a, b, dtype=float)[:, np.newaxis])
    return of_resamples(first, second, (mean(a), mean(b)), differences, len(a))


def all_scored(rows: Iterable[np.ndarray]) -> np.ndarray:
    """The items that no row has NaN for."""
    return np.logical_and.reduce([~np.isnan(row) for row in rows])


def mean(values: np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else math.nan


# Wording


def leader(outcomes: Mapping[str, np.ndarray], what: str) -> tuple[str, list[Finding]]:
    """Which has the highest mean outcome, in words, and its test against each of the others."""
    best, *others = sorted(outcomes, key=lambda name: -np.nan_to_num(mean(outcomes[name])))
    if (items := len(outcomes[best])) < FEWEST:
        return f"The data cannot tell which has the highest {what}: too few items have a score ({items}).", []
    tests = corrected(of_means(best, other, outcomes[best], outcomes[other]) for other in others)
    return f"The highest {what} is that of {best} ({figure(mean(outcomes[best]))}){standing(tests)}", tests


def standing(tests: Sequence[Finding]) -> str:
    """The end of a sentence that names a leader, from its tests against the others."""
    level = [test.second for test in tests if not test.significant]
    if not level:
        return ", clearly ahead of every other." if tests else "."
    many = "any of the others" if len(level) == len(tests) else f"{len(level)} of the {len(tests)} others"
    rivals = listed(level) if len(level) <= 5 else many
    return f", but the data cannot tell it from {rivals}."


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


def _sentence(opening: str, text: str) -> str:
    if opening:
        return f"{opening}, {text}."
    return f"{text}." if text.split()[0] in MEASURES else f"{text[0].upper()}{text[1:]}."


def figure(value: float, *, signed: bool = False) -> str:
    """A share or a correlation, as the papers print it."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞"
    return f"{value:{'+' if signed else ''}z,.{3 if abs(value) < 10 else 1}f}".replace("-", "−")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "" if math.isnan(p) else f"p = {p:.3f}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
