"""The search for the subsumer that gives two words their closest score, under a function of `measures.py`.

A measure depends only on a `value` of the subsumer and the sum of a `cost` from either side, and gets closer
as the cost falls. So a word needs only its cheapest sense under each subsumer, and the time for two words
grows with the sum of their numbers of senses, not with the product.

Against many words, it is quicker to list under each subsumer the words that it is above, the cheapest first. A
word then meets only those that it shares a subsumer with, and its nearest lie at the heads of those lists.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from wordkin.results import Table
from wordkin.runtime.jit import kernel
from wordkin.sparse import expand_ranges
from wordkin.wordnet.graph import Graph
from wordkin.wordnet.lexicon import SenseLists
from wordkin.wordnet.measures import NetworkMeasure

_SLACK = 1e-9  # far wider than the rounding within which scores tie


class ThroughSubsumers:
    """One measure over one graph."""

    def __init__(self, graph: Graph, measure: NetworkMeasure, information: np.ndarray | None) -> None:
        self.graph, self.measure, self.information = graph, measure, information
        self._kernels = _compiled(measure)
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
        self._kernels.closest(
            *(graph.subsumer_start, graph.subsumer, self._costs, self._values),
            *(left.arrays, right.arrays),
            *(np.full(len(graph), np.inf), np.zeros(len(graph), bool), best, through),
        )
        best[through < 0] = np.nan
        return (0 - best if self.measure.kind == "distance" else best), through  # -best would give -0.0

    def against(self, right: SenseLists) -> Callable[[SenseLists], np.ndarray]:
        below = self._below(right)

        def rows(left: SenseLists) -> np.ndarray:
            scores = np.full((len(left), len(right)), -np.inf)
            self._kernels.score_rows(self._above(left), below, self._values, scores)
            return scores

        return rows

    def tiles(
        self, senses: SenseLists, heads: np.ndarray
    ) -> Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]:
        def against(candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            rows = self.against(senses[candidates])
            return lambda words: rows(senses[words])

        return against

    def near(self, left: SenseLists, right: SenseLists, k: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        above, below, best = self._above(left), self._below(right), np.full(len(right), -np.inf)
        items, scores = np.empty(len(right), np.int32), np.empty(len(right))
        for i in range(len(left)):
            count = self._kernels.find_near(above, i, below, self._values, k, best, items, scores)
            yield items[:count], scores[:count]

    def _cheapest(self, senses: SenseLists) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each item with each of its subsumers, and the least cost up to that one, in the order of the items.

        Where a sense has a fixed score with itself, it is listed once more, as `len(graph) + synset`.
        """
        graph, (synsets, owners) = self.graph, senses.flat()
        cells, sense = expand_ranges(graph.subsumer_start[synsets], graph.subsumer_start[synsets + 1])
        items, subsumers, costs = owners[sense], graph.subsumer[cells], self._costs[cells]
        if self.measure.identical is not None:
            items, subsumers = np.append(items, owners), np.append(subsumers, synsets + len(graph))
            costs = np.append(costs, np.zeros(len(synsets)))
        keys = items * 2 * len(graph) + subsumers
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        least = np.minimum.reduceat(costs[order], firsts)
        kept = order[firsts[least < np.inf]]
        return items[kept], subsumers[kept], least[least < np.inf]

    def _above(self, senses: SenseLists) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sparse rows of costs: the subsumers of each item."""
        items, subsumers, costs = self._cheapest(senses)
        return np.searchsorted(items, np.arange(len(senses) + 1)), subsumers.astype(np.uint32), costs

    def _below(self, senses: SenseLists) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sparse rows of costs: the items under each subsumer, the cheapest first."""
        items, subsumers, costs = self._cheapest(senses)
        order = np.lexsort((costs, subsumers))
        start = np.append(0, np.cumsum(np.bincount(subsumers, minlength=2 * len(self.graph))))
        return start.astype(np.uint64), items[order].astype(np.uint32), costs[order]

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


class _Kernels(NamedTuple):
    closest: Any
    score_rows: Any
    find_near: Any


@cache
def _compiled(measure: NetworkMeasure) -> _Kernels:
    """With the measure's function compiled into them. They seek the highest merit, which is a distance negated."""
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

    def score_rows(above, below, values, scores):  # type: ignore[no-untyped-def]
        """Score each item of `above` with each of `below`. `scores` comes in all -inf."""
        (start1, subsumers, costs1), (start2, items, costs2) = above, below
        for i in range(len(scores)):
            best = scores[i]
            for a in range(start1[i], start1[i + 1]):
                top, cost = subsumers[a], costs1[a]
                if top >= len(values):
                    for b in range(start2[top], start2[top + 1]):
                        best[items[b]] = ceiling
                    continue
                value = values[top]
                for b in range(start2[top], start2[top + 1]):
                    merit, so_far = sign * equation(cost + costs2[b], value), best[items[b]]
                    best[items[b]] = merit if merit > so_far else so_far
            for j in range(len(best)):
                best[j] = 0 + sign * min(best[j], ceiling) if best[j] > -np.inf else np.nan

    def find_near(above, i, below, values, k, best, found, scores):  # type: ignore[no-untyped-def]
        """Fill `found` and `scores` for item `i`, and return how many there are. `best` is all -inf between calls."""
        (start1, subsumers, costs1), (start2, items, costs2) = above, below
        floor = -np.inf  # k items are at least this close, since one subsumer alone has that many
        for a in range(start1[i], start1[i + 1]):
            top = subsumers[a]
            kth = np.int64(start2[top]) + k - 1
            if top < len(values) and kth < start2[top + 1]:
                merit = sign * equation(costs1[a] + costs2[kth], values[top])
                if merit > floor and (merit > 0 or sign < 0):  # a similarity of 0 is never listed
                    floor = min(merit, ceiling)
        floor, count = floor - _SLACK * abs(floor), 0
        for a in range(start1[i], start1[i + 1]):
            top = subsumers[a]
            for b in range(start2[top], start2[top + 1]):
                merit = sign * equation(costs1[a] + costs2[b], values[top]) if top < len(values) else ceiling
                if not (merit >= floor and merit > -np.inf):
                    break
                if best[items[b]] == -np.inf:
                    found[count] = items[b]
                    count += 1
                best[items[b]] = max(best[items[b]], merit)
        for n in range(count):
            scores[n], best[found[n]] = 0 + sign * min(best[found[n]], ceiling), -np.inf
        return count

    # Numba files machine code under the function's name, and notices changes to this file alone. So the name
    # has a digest of the equation's code.
    code = measure.function.__code__
    digest = hashlib.sha256(repr((code.co_code, code.co_consts, code.co_names)).encode()).hexdigest()[:12]
    functions: list[Callable[..., Any]] = [closest, score_rows, find_near]
    for function in functions:
        function.__qualname__ = f"{function.__name__}_{measure.function.__name__}_{digest}"
    return _Kernels(*map(kernel(nogil=True, error_model="numpy"), functions))
