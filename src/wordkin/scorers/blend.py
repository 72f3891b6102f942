"""A model's default scoring. `pipeline/default_scoring.py` makes its arrays when the model is built."""

from functools import cached_property

import numpy as np

from wordkin.measures.engine.dense import Dense, Sum, whole_numbers
from wordkin.measures.engine.engines import Engine, Scores
from wordkin.measures.formula import A, B, make
from wordkin.measures.parts import total
from wordkin.model.model import Model, Rows
from wordkin.model.subset import take, take_rows
from wordkin.results import Explanation, Kind, Table
from wordkin.scorers.evidence import Contexts, ordered
from wordkin.scorers.recipe import PLAIN_REDUCED, Blend, damaged, view_of

DOT = ("shared", make("multiply", A, B))


class Blended:
    """The stored rows are already scaled, so the score is a sum of dot products."""

    name = "default"
    kind: Kind = "similarity"
    symmetric, cell_bytes = True, 8

    def __init__(self, model: Model) -> None:
        self.model, self.blend = model, Blend.of(model)
        if set(self.blend.shares) != set(model.weighted):
            raise damaged()
        self.defined = np.diff(model.primary.counts.indptr) > 0
        for rows in model.weighted.values():  # a stop list can leave a word with distant contexts alone
            self.defined |= np.diff(rows.indptr) > 0

    @cached_property
    def cells(self) -> np.ndarray:
        return (
            np.sum([np.diff(rows.indptr) for rows in self.model.weighted.values()], axis=0)
            + self.blend.dimensions // 8
        )

    def engine(self, threads: int | None, words: np.ndarray | None = None) -> Scores:
        engines: list[Scores] = [Engine(take_rows(rows, words), DOT) for rows in self.model.weighted.values()]
        return Sum([*engines, *self._reduced(words)])

    def _reduced(self, words: np.ndarray | None) -> list[Dense]:
        if "reduced" not in self.model.arrays:  # the vocabulary was too small for one
            return []
        codes, scales = self.model.arrays["reduced"], self.model.arrays.get("reduced-scale")
        if codes.dtype != np.int8 or codes.ndim != 2 or scales is None or scales.ndim != 1:
            raise damaged()
        return [Dense(take(codes, words), take(scales, words))]

    def explain(self, i: int, j: int, score: float) -> Explanation:
        views = [self._evidence(name, rows, i, j) for name, rows in self.model.weighted.items()]
        evidence = {name: np.concatenate([view[name] for view in views]) for name in views[0]}
        rows = list(ordered(evidence, "score"))
        for dense in self._reduced(np.array([i, j])):
            part = float(dense.pairs(np.zeros(1, np.int32), np.ones(1, np.int32), 1)[0])
            rows.insert(
                0, {"context": "(all, reduced)", "group": "reduced", "score": part, "view": "reduced"}
            )
        table = Table.from_rows(rows, list(evidence))
        words = self.model.words[i], self.model.words[j]
        rule = "Each view has its own window, and the reduced space mixes all contexts. All parts add up to the score"
        return Explanation(*words, self.name, score, rule, table, {"score": total(np.array(table["score"]))})

    def _evidence(self, name: str, rows: Rows, i: int, j: int) -> dict[str, np.ndarray]:
        contexts = Contexts(view_of(self.model, name), i, j, weighted=rows)
        a, b = (contexts.spread(columns, weights.astype(float)) for columns, weights in map(rows.row, (i, j)))
        return contexts.evidence(a, b, {"score": a * b, "view": np.full(len(a), name, object)})


class Reduced:
    """Cosine in the space that `--dimensions` made."""

    name = "reduced cosine"
    kind: Kind = "similarity"
    symmetric, cell_bytes = True, 8

    def __init__(self, model: Model) -> None:
        if "reduced" not in model.arrays or model.arrays["reduced"].ndim != 2:
            raise damaged()
        self.model, self._vectors = model, model.arrays["reduced"]
        self.defined = np.diff(model.primary.counts.indptr) > 0
        self.cells = np.full(len(model.words), 3 * self._vectors.shape[1])

    def engine(self, threads: int | None, words: np.ndarray | None = None) -> Scores:
        return Dense(*whole_numbers(take(self._vectors, words), np.int32), highest=1)

    def explain(self, i: int, j: int, score: float) -> Explanation:
        codes, scales = whole_numbers(self._vectors[[i, j]], np.int32)
        a, b = codes * scales[:, np.newaxis]
        names = [f"dimension {d + 1}" for d in range(len(a))]
        table = Table(
            {"context": names, "group": ["shared"] * len(a), "weight1": a, "weight2": b, "score": a * b}
        )
        rule = "The parts add up to the score" + ". To see contexts, name a measure" * bool(
            self.model.primary.contexts
        )
        words, order = (self.model.words[i], self.model.words[j]), np.argsort(-abs(a * b), kind="stable")
        return Explanation(*words, self.name, score, rule, table.take(order), {"score": total(a * b)})


def default_method(model: Model) -> Blended | Reduced:
    return Reduced(model) if model.scoring == PLAIN_REDUCED else Blended(model)
