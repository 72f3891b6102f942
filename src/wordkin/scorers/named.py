"""A measure asked for by name, on a model's primary counts."""

from functools import cached_property

import numpy as np

from wordkin.counting.syntax_relations import fold_rare_prepositions
from wordkin.errors import WordkinError
from wordkin.measures.choice import Choice
from wordkin.measures.engine.engines import Engine, Scores
from wordkin.measures.explanation import Contexts, Pair, ordered, total
from wordkin.measures.formula import has
from wordkin.model.cells import take_view, totals
from wordkin.model.model import Model
from wordkin.results import Explanation
from wordkin.scorers.rows import Method
from wordkin.sparse import Rows

_RULES = {
    ("score",): "The parts add up to the score",
    ("squared distance",): "score = √(squared distance)",
    ("numerator", "denominator"): "score = numerator / denominator",
    ("precision", "recall"): "score = γ · 2PR/(P + R) + (1 − γ)(βP + (1 − β)R), of precision P and recall R",
}


class NamedMeasure(Method):
    def __init__(self, model: Model, choice: Choice) -> None:
        if choice.by_relation and model.primary.relations is None:
            raise WordkinError(
                "by_relation needs contexts with relations, and this model's have none. "
                "Build one with --context syntax."
            )
        super().__init__(model.words, model.primary.counts.lengths > 0)
        self.view, self.choice = model.primary, choice
        self._parsed = model.settings.built and model.settings.primary.context == "syntax"
        self.name, self.kind, self.symmetric = choice.name, choice.measure.kind, choice.symmetric
        self.cell_bytes = 56 if has(choice.formula, ("log2",)) or choice.by_relation else 32

    @property
    def cells(self) -> np.ndarray:
        return self.view.counts.lengths

    def make_engine(self, threads: int | None, rows: np.ndarray | None = None) -> Scores:
        choice, background = self.choice, self._background(threads)

        def engine_for(rows: Rows, columns: np.ndarray | slice = slice(None)) -> Engine:
            settings = {"parameters": choice.parameters, "range": choice.range, "threads": threads}
            return Engine(rows, choice.formula, background=background[columns], **settings)  # type: ignore[arg-type]

        weighted = choice.weigh(take_view(self.view, rows), threads)
        if choice.by_relation:
            from wordkin.measures.engine.by_relation import ByRelation, needed_by_default

            needed = np.full(len(weighted), choice.min_shared or 1)
            if self._parsed and choice.min_shared is None:
                needed = needed_by_default(weighted.lengths)
            return ByRelation(weighted, self._relations[1], choice.by_relation, engine_for, needed)
        return engine_for(weighted)

    @cached_property
    def _relations(self) -> tuple[list[str], np.ndarray]:
        """The relations that `by_relation` scores apart, and each column's position among them."""
        names, relation = totals(self.view).relations
        if self.choice.keep_prepositions or not self._parsed:
            return names, relation
        folded = fold_rare_prepositions(names, np.bincount(relation, totals(self.view).columns).tolist())
        numbers = {name: n for n, name in enumerate(dict.fromkeys(folded))}
        return list(numbers), np.array([numbers[name] for name in folded])[relation]

    def _background(self, threads: int | None = 1) -> np.ndarray:
        if not has(self.choice.formula, ("background",)):
            return np.zeros(self.view.counts.n_columns)
        return totals(self.view, threads).columns / (totals(self.view).grand or 1)

    def explain(self, i: int, j: int, score: float) -> Explanation:
        choice, contexts = self.choice, Contexts(self.view, i, j)
        cells = [
            (
                self.view.counts.row(n)[0],
                choice.weighting.of(self.view, slice(n, n + 1), **choice.weighting_parameters),
            )
            for n in (i, j)
        ]
        a, b = (contexts.spread(columns, np.where(choice.keep(w), w, np.nan), np.nan) for columns, w in cells)
        pair = Pair(a, b, self._background()[contexts.columns], choice.parameters)
        if choice.by_relation:
            parts, rule = self._by_relation(pair, contexts.columns)
        else:
            parts = pair.quantities(choice.formula)
            parts = dict(sorted(parts.items(), key=lambda item: item[0] not in ("numerator", "precision")))
            rule = _RULES.get(
                tuple(parts), f"The score follows from these by {choice.measure.name}'s formula"
            )
            if choice.symmetrize and tuple(parts) != ("score",):
                rule += f", taking the {choice.symmetrize} of both directions"
        evidence = contexts.evidence(contexts.spread(*cells[0]), contexts.spread(*cells[1]), parts)
        sums = {name: total(values) for name, values in parts.items()}
        words = self.words[i], self.words[j]
        return Explanation(*words, self.name, score, rule, ordered(evidence, next(iter(parts))), sums)

    def _by_relation(self, pair: Pair, columns: np.ndarray) -> tuple[dict[str, np.ndarray], str]:
        names, relation = self._relations
        scores, parts = np.zeros(len(names)), np.zeros(len(columns))
        for r in np.unique(relation[columns]):
            within = pair.within(relation[columns] == r)
            if (split := within.parts(self.choice.formula)) is None:
                raise WordkinError(
                    f"{self.name} does not split into contexts. Explain it without by_relation."
                )
            scores[r] = total(split)
            parts += split
        if self.choice.by_relation == "mean":
            return {"score": parts / len(names)}, f"The parts add up to the mean over {len(names)} relations"
        best = int(scores.argmax())
        rule = f"The parts add up to the score in the closest relation, {names[best]}"
        return {"score": np.where(relation[columns] == best, parts, 0)}, rule
