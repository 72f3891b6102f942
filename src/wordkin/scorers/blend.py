"""The scorings that need no name: a preset's blend, and the cosine of dense vectors.

`building/blend_fitting.py` makes a blend's arrays when the model is built.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wordkin.errors import WordkinError
from wordkin.measures.engine.dots import ByteDots, DotSum, SparseDots, kept_share
from wordkin.measures.engine.engines import Dense, Scores, whole_numbers
from wordkin.measures.explanation import Contexts, ordered, total
from wordkin.model.model import Model, take, take_rows
from wordkin.results import Explanation, Table
from wordkin.scorers.rows import Method
from wordkin.settings import PRIMARY, Blend
from wordkin.sparse import Rows


class Blended(Method):
    """A sum of dot products of scaled rows, set back where only one of the two words is a name."""

    name = "default"

    def __init__(self, model: Model, blend: Blend) -> None:
        if set(blend.shares) != set(model.weighted) or not set(blend.shares) <= {PRIMARY, *model.views}:
            raise _damaged()
        # A stop list can leave a word with distant contexts alone.
        lengths = [rows.lengths for rows in (model.primary.counts, *model.weighted.values())]
        super().__init__(model.words, np.sum(lengths, axis=0) > 0)
        self.model, self.blend = model, blend

    @cached_property
    def cells(self) -> np.ndarray:
        return (
            np.sum([rows.lengths for rows in self.model.weighted.values()], axis=0)
            + self.blend.dimensions // 8
        )

    def make_engine(self, threads: int | None, rows: np.ndarray | None = None) -> Scores:
        views = [
            SparseDots(take_rows(view, rows), take(self._by_word(f"{name}-scale", 1), rows))
            for name, view in self.model.weighted.items()
        ]
        return DotSum([*views, *self._reduced(rows)], take(self._names, rows), self.blend.set_back)

    def _by_word(self, name: str, otherwise: float) -> np.ndarray:
        values = self.model.arrays.get(name, np.full(len(self.words), otherwise, float))
        if values.ndim != 1:
            raise _damaged()
        return values

    @cached_property
    def _names(self) -> np.ndarray:
        return self._by_word("names", 0)

    def _reduced(self, rows: np.ndarray | None) -> list[ByteDots]:
        if "reduced" not in self.model.arrays:  # the vocabulary was too small for one
            return []
        codes, scales = self.model.arrays["reduced"], self.model.arrays.get("reduced-scale")
        if codes.dtype != np.int8 or codes.ndim != 2 or scales is None or scales.ndim != 1:
            raise _damaged()
        return [ByteDots(take(codes, rows), take(scales, rows))]

    def explain(self, i: int, j: int, score: float) -> Explanation:
        factor = float(kept_share(np.float32(self.blend.set_back), self._names[i], self._names[j]))
        views = [self._evidence(name, rows, i, j, factor) for name, rows in self.model.weighted.items()]
        evidence = {name: np.concatenate([view[name] for view in views]) for name in views[0]}
        rows = list(ordered(evidence, "score"))
        if self.blend.cells is not None and not self.model.settings.counts_repeats_once:
            # A merge of models in format 1, which had no whole counts of a tapered view.
            rows = [row if row["view"] == PRIMARY else row | {"count1": None, "count2": None} for row in rows]
        if self.blend.cells is not None:  # a word may well have a context that it did not keep
            rows = [row | {count: row[count] or None for count in ("count1", "count2")} for row in rows]
        for dense in self._reduced(np.array([i, j])):
            part = factor * float(dense.pairs(np.zeros(1, np.int32), np.ones(1, np.int32))[0])
            rows.insert(
                0, {"context": "(all, reduced)", "group": "reduced", "score": part, "view": "reduced"}
            )
        table = Table.from_rows(rows, list(evidence))
        words = self.words[i], self.words[j]
        rule = "Each view has its own window, and the reduced space mixes all contexts. All parts add up to the score"
        if factor < 0.9:
            name = words[int(self._names[j] > self._names[i])]
            rule += f", and are {1 - factor:.0%} lower because {name!r} is used as a name or a number"
        return Explanation(*words, self.name, score, rule, table, {"score": total(np.array(table["score"]))})

    def _evidence(self, name: str, rows: Rows, i: int, j: int, factor: float) -> dict[str, np.ndarray]:
        view, scales = self.model.view(name), self._by_word(f"{name}-scale", 1)
        view = replace(view, counts=self.model.support.get(name, view.counts))
        if not rows.n_columns <= view.counts.n_columns <= len(view.contexts):
            raise _damaged()
        contexts = Contexts(view, i, j, weighted=rows)
        a, b = (contexts.spread(*rows.row(n)).astype(float) * scales[n] for n in (i, j))
        return contexts.evidence(a, b, {"score": a * b * factor, "view": np.full(len(a), name, object)})


class Cosine(Method):
    """Of dense vectors: those that `--dimensions` made, or another tool's."""

    def __init__(
        self, name: str, words: Sequence[str], vectors: np.ndarray, defined: np.ndarray, advice: str = ""
    ) -> None:
        super().__init__(words, defined)
        self.name, self._vectors, self._advice = name, vectors, advice

    @property
    def cells(self) -> np.ndarray:
        return np.full(len(self.words), 3 * self._vectors.shape[1])

    def make_engine(self, threads: int | None, rows: np.ndarray | None = None) -> Scores:
        return Dense(*whole_numbers(take(self._vectors, rows), np.int32))

    def explain(self, i: int, j: int, score: float) -> Explanation:
        codes, scales = whole_numbers(self._vectors[[i, j]], np.int32)
        a, b = codes * scales[:, np.newaxis]
        names = [f"dimension {d + 1}" for d in range(len(a))]
        table = Table(
            {"context": names, "group": ["shared"] * len(a), "weight1": a, "weight2": b, "score": a * b}
        )
        rule = f"The parts add up to the score{self._advice}"
        words, order = (self.words[i], self.words[j]), np.argsort(-abs(a * b), kind="stable")
        return Explanation(*words, self.name, score, rule, table.take(order), {"score": total(a * b)})


def default_method(model: Model) -> Method:
    if model.blend is not None:
        return Blended(model, model.blend)
    if model.arrays["reduced"].ndim != 2:
        raise _damaged()
    defined, advice = model.primary.counts.lengths > 0, ". To see contexts, name a measure"
    return Cosine("reduced cosine", model.words, model.arrays["reduced"], defined, advice)


def _damaged() -> WordkinError:
    return WordkinError("This model's default scoring is damaged. Build it again, or name a --measure.")
