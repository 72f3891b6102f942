"""The table of contexts behind an explanation."""

from collections.abc import Mapping

import numpy as np

from wordkin.model.model import Rows, View
from wordkin.results import Table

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
