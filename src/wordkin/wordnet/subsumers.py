"""The search for the subsumer that gives two words their closest score, under a function of `measures.py`.

A measure depends only on a `value` of the subsumer and the sum of a `cost` from either side, and gets closer
as the cost falls. So a word needs only its cheapest sense under each subsumer, and the time for two words
grows with the sum of their numbers of senses, not with the product.
"""

import hashlib
from functools import cache
from typing import Any

import numpy as np
from numba.extending import register_jitable

from wordkin.results import Table
from wordkin.runtime.jit import kernel
from wordkin.wordnet.graph import Graph
from wordkin.wordnet.lexicon import SenseLists
from wordkin.wordnet.measures import NetworkMeasure


class ThroughSubsumers:
    """One measure over one graph."""

    def __init__(self, graph: Graph, measure: NetworkMeasure, information: np.ndarray | None) -> None:
        self.graph, self.measure, self.information = graph, measure, information
        self._closest = _compiled_search(measure)
        self._costs, self._values = map(self._term, measure.terms, (len(graph.subsumer), len(graph)))

    def _term(self, name: str, size: int) -> np.ndarray:
        """A cost for each cell of `graph.subsumer`, or a value for each synset. NaN and infinity rule one out."""
        graph, information = self.graph, self.information
        match name:
            case "_":
                return np.zeros(size)
            case "length":
                return graph.subsumer_links.astype(np.float64)
            case "depth":
                return graph.depth + 1.0
            case "max_depth":
                return np.where(graph.deepest > 0, graph.deepest, np.nan)[graph.pos]
            case "ic_senses" if information is not None:
                return np.repeat(np.nan_to_num(information, nan=np.inf), np.diff(graph.subsumer_start))
            case "ic_lso" if information is not None:
                return information
        raise ValueError(f"{self.measure.name} asks for the term {name}, which is not there.")

    def scores(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        return self._search(left, right)[0]

    def _search(self, left: SenseLists, right: SenseLists) -> tuple[np.ndarray, np.ndarray]:
        graph = self.graph
        best, through = np.empty(len(left)), np.empty(len(left), np.int32)
        self._closest(
            *(graph.subsumer_start, graph.subsumer, self._costs, self._values),
            *(left.arrays, right.arrays),
            *(np.full(len(graph), np.inf), np.zeros(len(graph), bool), best, through),
        )
        best[through < 0] = np.nan
        return (0 - best if self.measure.kind == "distance" else best), through  # -best would give -0.0

    def route(self, left: SenseLists, right: SenseLists) -> tuple[Table, str, dict[str, float]]:
        """The path between two single senses, what to say of it, and the terms of the measure's formula."""
        graph, first, second = self.graph, left.flat()[0][0], right.flat()[0][0]
        top = int(self._search(left, right)[1][0])
        up, down = self._climb(first, top), self._climb(second, top)[-2::-1]
        steps = Table(
            {"synset": up + down, "link": ["", *["hypernym"] * (len(up) - 1), *["hyponym"] * len(down)]}
        )
        if self.information is not None:
            steps.columns["ic"] = self.information[up + down].tolist()
            figures = dict(
                zip(("IC(c1)", "IC(c2)", "IC(lso)"), self.information[[first, second, top]], strict=True)
            )
        elif "depth" in self.measure.terms:
            figures = {"d": graph.depth[top] + 1, "n1": len(up) - 1, "n2": len(down)}
        else:
            figures = {"len": len(steps) - 1}
            if "max_depth" in self.measure.terms:
                figures["D"] = self._values[top]
        return steps, f"under {graph.names[top]}", {name: float(value) for name, value in figures.items()}

    def _climb(self, synset: int, top: int) -> list[int]:
        """A shortest route up. No link is stored for the last step to an added root."""
        route = [int(synset)]
        for left in range(self.graph.links_up(synset)[top] - 1, -1, -1):
            parents = self.graph.parents(np.array(route[-1:]))[0].tolist()
            route.append(next((p for p in parents if self.graph.links_up(p).get(top) == left), top))
        return route


@cache
def _compiled_search(measure: NetworkMeasure) -> Any:
    """The kernel, with the measure's function compiled into it. It seeks the highest, so a distance is negated."""
    equation = register_jitable(error_model="numpy")(measure.function)
    sign = -1.0 if measure.kind == "distance" else 1.0
    has_identical = measure.identical is not None
    ceiling = np.inf if measure.identical is None else sign * measure.identical

    def closest(row, subsumer, costs, values, left, right, cheapest, is_first, best, through):  # type: ignore[no-untyped-def]
        """Fill `best` and `through` for each pair. `cheapest` comes in all infinite, and `is_first` all False."""
        (synsets1, start1, end1), (synsets2, start2, end2) = left, right
        for i in range(len(best)):
            if i == 0 or start1[i] != start1[i - 1] or end1[i] != end1[i - 1]:  # a new first word
                for a in range(start1[i], end1[i]):
                    is_first[synsets1[a]] = True
                    for cell in range(row[synsets1[a]], row[synsets1[a] + 1]):
                        cheapest[subsumer[cell]] = min(cheapest[subsumer[cell]], costs[cell])
            top, via = -np.inf, -1
            for b in range(start2[i], end2[i]):
                sense = synsets2[b]
                if has_identical and is_first[sense] and ceiling >= top:
                    top, via = ceiling, sense
                for cell in range(row[sense], row[sense + 1]):
                    cost = cheapest[subsumer[cell]] + costs[cell]
                    if cost < np.inf:
                        score = sign * equation(cost, values[subsumer[cell]])
                        if score > top:  # never true of NaN
                            top, via = score, subsumer[cell]
            # Counts from a file need not rise towards the root, and can then give a score past the ceiling.
            best[i], through[i] = min(top, ceiling), via
            if i + 1 < len(best) and (start1[i] != start1[i + 1] or end1[i] != end1[i + 1]):
                for a in range(start1[i], end1[i]):
                    is_first[synsets1[a]] = False
                    for cell in range(row[synsets1[a]], row[synsets1[a] + 1]):
                        cheapest[subsumer[cell]] = np.inf

    # Numba files machine code under the function's name, and notices changes to this file alone. So the name
    # has a digest of the equation's code.
    code = measure.function.__code__
    digest = hashlib.sha256(repr((code.co_code, code.co_consts, code.co_names)).encode()).hexdigest()[:12]
    closest.__qualname__ = f"closest_{measure.function.__name__}_{digest}"
    return kernel(nogil=True, error_model="numpy")(closest)
