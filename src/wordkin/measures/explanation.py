"""Splitting a score into the parts that two words' contexts play in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkin.measures.engine.plan import alone
from wordkin.measures.formula import SUMS, Node, has, unnamed, walk
from wordkin.model.model import View
from wordkin.results import Table
from wordkin.sparse import Rows


def total(parts: np.ndarray) -> float:
    """The sum, correctly rounded where the parts are finite."""
    return math.fsum(parts) if np.isfinite(parts).all() else float(parts.sum())


@dataclass(frozen=True)
class Pair:
    """Two words over the union of their contexts. NaN is the weight of a context that a word lacks."""

    a: np.ndarray
    b: np.ndarray
    background: np.ndarray
    parameters: Mapping[str, float]

    def within(self, contexts: np.ndarray) -> "Pair":
        """The same pair, as if it had only these contexts."""
        a, b = (np.where(contexts, weights, np.nan) for weights in (self.a, self.b))
        return Pair(a, b, self.background, self.parameters)

    def value(self, node: Node) -> np.ndarray:
        """A term's value for each context, or a quantity's one value."""
        operation, *operands = node
        if operation in ("a", "b", "background"):
            return getattr(self, operation)
        if operation in ("number", "parameter"):
            return np.asarray(
                self.parameters[operands[0]] if operation == "parameter" else operands[0], float
            )
        if operation in SUMS:
            return np.asarray(total(self._terms(node)))
        if operation == "named":
            return self.value(operands[0])
        values = [self.value(operand) for operand in operands]
        with np.errstate(all="ignore"):
            if operation == "ratio":
                return np.where(values[0] == 0, 0, values[0] / values[1])
            return np.asarray(getattr(np, operation)(*values), float)

    def _terms(self, node: Node) -> np.ndarray:
        over, term = node
        first, second = ~np.isnan(self.a), ~np.isnan(self.b)
        if over == "union":
            cases = [first & second, first, second]
            return np.select(cases, [self.value(t) for t in (term, *alone(term))], 0.0)
        counted = first & second if over == "shared" else first if has(term, ("a",)) else second
        return np.where(counted, self.value(term), 0.0)

    def parts(self, node: Node) -> np.ndarray | None:
        """Each context's part of a quantity, or None if the quantity is not a sum of such parts."""
        match node:
            case ("shared" | "union" | "own", _):
                return self._terms(node)
            case ("named", x, _):
                return self.parts(x)
            case ("add" | "subtract", x, y):
                left, right = self.parts(x), self.parts(y)
                return None if left is None or right is None else getattr(np, node[0])(left, right)
            case ("multiply", x, y) if not (has(x, SUMS) and has(y, SUMS)):
                summed, factor = (x, y) if has(x, SUMS) else (y, x)
                return self._scaled(summed, self.value(factor))
            case ("ratio" | "divide", x, y):
                return self._scaled(x, 1 / self.value(y) if self.value(y) else np.asarray(0.0))
            case ("minimum" | "maximum", x, y):
                return self.parts(x if self.value(x) == self.value(node) else y)
            case ("where", condition, x, y):
                return self.parts(x if self.value(condition) or not has(y, SUMS) else y)
        return None

    def _scaled(self, node: Node, factor: np.ndarray) -> np.ndarray | None:
        parts = self.parts(node)
        return None if parts is None else parts * factor

    def quantities(self, formula: Node) -> dict[str, np.ndarray]:
        """The parts of the formula's named quantities; else of the score itself; else of each of its sums."""
        names: dict[Node, str] = {}
        found: dict[str, np.ndarray | None] = {}
        for node in walk(formula):
            if node[0] == "named" and (node[2] not in found or unnamed(node) not in names):
                name = names[unnamed(node)] = f"reversed {node[2]}" if node[2] in found else node[2]
                found[name] = self.parts(node)
        for attempt in (found, {"score": self.parts(formula)}):
            split = {name: parts for name, parts in attempt.items() if parts is not None}
            if split and len(split) == len(attempt):
                return split
        sums = dict.fromkeys(node for node in walk(formula) if node[0] in SUMS)
        return {f"sum {n} ({node[0]})": self._terms(node) for n, node in enumerate(sums, 1)}


GROUPS = ("shared", "first only", "second only")


class Contexts:
    """The contexts that either of two words has in a view, or has a weight for."""

    def __init__(self, view: View, i: int, j: int, weighted: Rows | None = None) -> None:
        self.view, self._words = view, (i, j)
        rows = view.counts if weighted is None else weighted
        self.columns = np.union1d(rows.row(i)[0], rows.row(j)[0])

    def spread(self, columns: np.ndarray, values: np.ndarray, missing: float = 0) -> np.ndarray:
        """One word's values, placed among these contexts."""
        spread = np.full(self.view.counts.n_columns, missing, values.dtype)
        spread[columns] = values
        return spread[self.columns]

    def evidence(
        self, a: np.ndarray, b: np.ndarray, parts: Mapping[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        count1, count2 = (self.spread(*self.view.counts.row(word)) for word in self._words)
        return {
            "context": np.array([self.view.contexts[column] for column in self.columns.tolist()], object),
            "group": np.where(count2 == 0, 1, np.where(count1 == 0, 2, 0)),
            "count1": count1,
            "count2": count2,
            "weight1": a,
            "weight2": b,
            **parts,
        }


def ordered(evidence: Mapping[str, np.ndarray], quantity: str) -> Table:
    """Shared contexts, then each word's own. In each group the largest part, or strongest tie, is first."""
    # PMI alone would put contexts that were seen once first.
    strength = np.maximum(*(evidence[f"weight{n}"] * np.log1p(evidence[f"count{n}"]) for n in (1, 2)))
    order = np.lexsort((-strength, -abs(evidence[quantity]), evidence["group"]))
    columns = {name: values[order] for name, values in evidence.items()}
    return Table(columns | {"group": np.array(GROUPS, object)[columns["group"]]})
