"""The seven measures that score two senses through a subsumer that they share.

Each depends only on a `value` of the subsumer and the sum of a `cost` from either side, and gets closer as
the cost falls. So a word needs only its cheapest sense under each subsumer, and a pair of words takes
the sum of their senses in time, not the product.
"""

import numpy as np

from wordkin.results import Table
from wordkin.runtime.jit import kernel
from wordkin.wordnet.graph import Graph
from wordkin.wordnet.lexicon import SenseLists
from wordkin.wordnet.measures import NetworkMeasure

_NAMES = ("rada", "path", "lch", "wup", "resnik", "jc", "lin-ic")
RADA, PATH, LCH, WUP, RESNIK, JC, LIN = range(len(_NAMES))


@kernel(nogil=True, inline="always", error_model="numpy")
def _closeness(measure: int, cost: float, value: float) -> float:
    """The score, with a distance negated and lch's logarithm left for later."""
    if measure == RADA:
        return -cost
    if measure == PATH:
        return 1 / (cost + 1)
    if measure == LCH:  # [81]; the value is D
        return 2 * value / (cost + 1)
    if measure == WUP:  # the value is d
        return 2 * value / (2 * value + cost)
    if measure == RESNIK:  # [82]; the value is IC(lso), and the cost IC(c1) + IC(c2)
        return value
    if measure == JC:  # [83]
        return 2 * value - cost
    return 2 * value / cost if cost > 0 else 0.0  # [84]


@kernel(nogil=True, error_model="numpy")
def _closest(  # type: ignore[no-untyped-def]
    measure, row, subsumer, costs, values, left, right, cheapest, is_first, best, through
):
    """Fill `best` and `through` for each pair. `cheapest` comes in all infinite, and `is_first` all False."""
    (synsets1, start1, end1), (synsets2, start2, end2) = left, right
    itself = 0.0 if measure == JC else 1.0 if measure == LIN else -np.inf  # holds with no count, too
    for i in range(len(best)):
        if i == 0 or start1[i] != start1[i - 1] or end1[i] != end1[i - 1]:
            for a in range(start1[i], end1[i]):
                is_first[synsets1[a]] = True
                for cell in range(row[synsets1[a]], row[synsets1[a] + 1]):
                    cheapest[subsumer[cell]] = min(cheapest[subsumer[cell]], costs[cell])
        top, via = -np.inf, -1
        for b in range(start2[i], end2[i]):
            sense = synsets2[b]
            if is_first[sense] and itself >= top and itself > -np.inf:
                top, via = itself, sense
            for cell in range(row[sense], row[sense + 1]):
                cost = cheapest[subsumer[cell]] + costs[cell]
                if cost < np.inf:
                    score = _closeness(measure, cost, values[subsumer[cell]])
                    if score > top:  # never true of NaN
                        top, via = score, subsumer[cell]
        best[i], through[i] = top, via
        if i + 1 < len(best) and (start1[i] != start1[i + 1] or end1[i] != end1[i + 1]):
            for a in range(start1[i], end1[i]):
                is_first[synsets1[a]] = False
                for cell in range(row[synsets1[a]], row[synsets1[a] + 1]):
                    cheapest[subsumer[cell]] = np.inf


class ThroughSubsumers:
    """One measure over one graph."""

    def __init__(self, graph: Graph, measure: NetworkMeasure, information: np.ndarray | None) -> None:
        self.graph, self.measure, self.information = graph, measure, information
        self._code = _NAMES.index(measure.name)
        if information is None:
            self._costs = graph.subsumer_links.astype(np.float64)
            deepest = np.where(graph.deepest > 0, graph.deepest, np.nan)
            self._values = deepest[graph.pos] if self._code == LCH else graph.depth + 1.0
        else:
            own = np.zeros(len(graph)) if self._code == RESNIK else np.nan_to_num(information, nan=np.inf)
            self._costs, self._values = np.repeat(own, np.diff(graph.subsumer_start)), information

    def scores(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        return self._search(left, right)[0]

    def _search(self, left: SenseLists, right: SenseLists) -> tuple[np.ndarray, np.ndarray]:
        graph = self.graph
        best, through = np.empty(len(left)), np.empty(len(left), np.int32)
        _closest(
            self._code,
            *(graph.subsumer_start, graph.subsumer, self._costs, self._values),
            *(left.arrays, right.arrays),
            *(np.full(len(graph), np.inf), np.zeros(len(graph), bool), best, through),
        )
        best[through < 0] = np.nan
        if self._code == LCH:
            return np.log(best), through
        if self._code == LIN:  # a file's counts need not rise towards the root
            return np.minimum(best, 1), through
        return (np.maximum(0 - best, 0) if self.measure.kind == "distance" else best), through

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
        elif self._code == WUP:
            figures = {"d": graph.depth[top] + 1, "n1": len(up) - 1, "n2": len(down)}
        else:
            figures = {"len": len(steps) - 1} | ({"D": self._values[top]} if self._code == LCH else {})
        return steps, f"under {graph.names[top]}", {name: float(value) for name, value in figures.items()}

    def _climb(self, synset: int, top: int) -> list[int]:
        """A shortest route up. No link is stored for the last step to an added root."""
        route = [int(synset)]
        for left in range(self.graph.links_up(synset)[top] - 1, -1, -1):
            parents = self.graph.parents(np.array(route[-1:]))[0].tolist()
            route.append(next((p for p in parents if self.graph.links_up(p).get(top) == left), top))
        return route
