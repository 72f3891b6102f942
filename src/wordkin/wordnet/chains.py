"""Hirst and St-Onge's measure [80]: the best allowed path through upward, downward and horizontal links.

The search spreads out from the first word one link at a time. A path's state is its shape so far, such as
`UH`, and a synset holds the states that reach it as the bits of one byte. An allowed path need not be
allowed in reverse, so a second search finds those that end at the first word, and the better one counts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import numpy as np

from wordkin.results import Table
from wordkin.runtime.jit import kernel
from wordkin.wordnet.graph import Graph, Link
from wordkin.wordnet.lexicon import Lexicon, SenseLists
from wordkin.wordnet.measures import hso

MAX_LINKS = 5
_FEW_HEADS = 1024
_SCORES_AT_ONCE = 1 << 19
SHAPES = ("U", "D", "H", "UD", "UH", "UHD", "DH", "HD")
DIRECTIONS = {
    "U": (Link.HYPERNYM, Link.MERONYM),
    "D": (Link.HYPONYM, Link.HOLONYM, Link.CAUSE, Link.ENTAILMENT),
    "H": (Link.ANTONYM, Link.SIMILAR, Link.ALSO_SEE, Link.ATTRIBUTE, Link.PERTAINYM),
}
HORIZONTAL = 1 << SHAPES.index("H")
# For each set of states, the fewest changes of direction among its shapes.
CHANGES = np.array(
    [min((len(s) - 1 for bit, s in enumerate(SHAPES) if n >> bit & 1), default=0) for n in range(256)]
)


class Chains:
    """`hso` over one graph, with its constants fixed."""

    def __init__(self, lexicon: Lexicon, c: float, k: float, min_links: int) -> None:
        self.lexicon, self.graph, self.c, self.k = lexicon, lexicon.graph, c, k
        self._worth = hso(np.arange(MAX_LINKS + 1.0)[:, None], CHANGES, c, k)  # by links and states
        self._worth[:min_links] = self._worth[:, 0] = 0
        self._forms = cache(lambda term: [form.lower() for form in lexicon.base_forms(term)])

    def scores(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        best, linked, _ = self._run(_searches(self.graph), left, right)
        pairs = np.flatnonzero(linked)
        best[pairs[self._is_strong(left[pairs], right[pairs], linked[pairs])]] = np.inf
        best[np.isinf(best)] = 2 * self.c
        best[~(left.known & right.known)] = np.nan
        return best

    def against(self, right: SenseLists) -> Callable[[SenseLists], np.ndarray]:
        synsets, items = right.flat()
        start = np.append(0, np.cumsum(np.bincount(synsets, minlength=len(self.graph))))
        having, unknown = (start, items[np.argsort(synsets)]), np.flatnonzero(~right.known)

        def rows(left: SenseLists) -> np.ndarray:
            best, marks = np.zeros((len(left), len(right))), self._marks()
            linked = np.zeros(best.shape, np.uint8)
            for search in _searches(self.graph):
                _best_rows(*search.arrays, self._worth, left.arrays, having, *marks, best, linked)
            i, j = np.divmod(np.flatnonzero(linked > 0), len(right))
            strong = self._is_strong(left[i], right[j], linked[i, j])
            best[i[strong], j[strong]] = best[best == np.inf] = 2 * self.c
            best[~left.known] = best[:, unknown] = np.nan
            return best

        return rows

    def tiles(
        self, senses: SenseLists, heads: np.ndarray
    ) -> Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]:
        """Spreading out from a word costs far more than a tile's row, so it is done once for all of its tiles."""
        levels = np.unique([0, 2 * self.c, *self._worth.ravel()])  # every score, so that a byte names one
        places = np.zeros(len(senses), np.intp)
        places[heads] = np.arange(len(heads))

        def table(sources: np.ndarray, others: np.ndarray) -> np.ndarray:
            rows, codes = self.against(senses[others]), np.empty((len(sources), len(others)), np.uint8)
            step = max(_SCORES_AT_ONCE // len(others), 1)
            for start in range(0, len(sources), step):
                scores, some = rows(senses[sources[start : start + step]]), codes[start : start + step]
                scored = np.flatnonzero(scores != 0)
                some[:] = levels.searchsorted(0)
                some.ravel()[scored] = levels.searchsorted(scores.ravel()[scored])
            return codes

        # Of the heads and the candidates, it spreads out from the fewer.
        known, few = np.flatnonzero(senses.known), len(heads) <= _FEW_HEADS
        from_heads = cache(lambda: table(heads, known))

        def against(candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            codes = from_heads()[:, known.searchsorted(candidates)] if few else table(candidates, heads).T
            return lambda words: levels.take(codes[places[words]])

        return against

    def near(self, left: SenseLists, right: SenseLists, k: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rows, items = self.against(right), np.arange(len(right), dtype=np.int32)
        step = max(_SCORES_AT_ONCE // max(len(right), 1), 1)
        for start in range(0, len(left), step):
            for scores in rows(left[start : start + step]):
                yield items, scores

    def _marks(self) -> tuple[np.ndarray, np.ndarray]:
        """The `states` and `reached` of `_spread`, before its first call."""
        reached = np.empty((MAX_LINKS + 1, len(self.graph) + 2), np.int32)
        reached[:, 0] = 0
        return np.zeros((MAX_LINKS + 1, len(self.graph)), np.uint8), reached

    def _run(
        self, searches: Iterable["_Search"], left: SenseLists, right: SenseLists
    ) -> tuple[np.ndarray, ...]:
        best, linked = np.zeros(len(left)), np.zeros(len(left), np.uint8)
        states, reached = self._marks()
        for search in searches:
            _best_paths(*search.arrays, self._worth, left.arrays, right.arrays, states, reached, best, linked)
        return best, linked, states

    def _is_strong(self, left: SenseLists, right: SenseLists, linked: np.ndarray) -> np.ndarray:
        """Of pairs that single links join, in the states `linked`."""
        strong = (linked & HORIZONTAL) > 0
        firsts, seconds = (map(side.terms.__getitem__, side.term[~strong].tolist()) for side in (left, right))
        strong[~strong] = list(map(self._is_compound, firsts, seconds))
        return strong

    def _is_compound(self, term1: str, term2: str) -> bool:
        return any(a != b and (a in b or b in a) for a, b in product(self._forms(term1), self._forms(term2)))

    def route(self, left: SenseLists, right: SenseLists) -> tuple[Table, str, dict[str, float]]:
        """The path between two single senses, what to say of it, and the terms of the formula."""
        score, first, second = self.scores(left, right)[0], left.flat()[0][0], right.flat()[0][0]
        if first == second:
            return Table({"synset": [first], "link": [""]}), "a strong relation: one synset", {"C": self.c}
        for start, end in ((left, right), (right, left)):
            states, last = self._run(_searches(self.graph)[:1], start, end)[2], end.flat()[0][0]
            if score == 2 * self.c and states[1, last]:
                why = "a horizontal link" if states[1, last] & HORIZONTAL else "a linked compound"
                steps = self._trace(states, start.flat()[0][0], last, 1, states[1, last] & HORIZONTAL or 255)
                return steps, f"a strong relation: {why}", {"C": self.c}
            for links, shape in product(range(1, MAX_LINKS + 1), range(len(SHAPES))):
                if score > 0 and self._worth[links, states[links, last] & 1 << shape] == score:
                    figures = {"C": self.c, "k": self.k, "links": links, "changes": len(SHAPES[shape]) - 1}
                    steps = self._trace(states, start.flat()[0][0], last, links, 1 << shape)
                    return steps, f"a path of the shape {SHAPES[shape]}", figures
        return Table({"synset": [], "link": []}), "with no allowed path that scores", {}

    def _trace(self, states: np.ndarray, first: int, last: int, links: int, wanted: int) -> Table:
        """Walk back from `last`, where a path of this many links arrived in one of the `wanted` states."""
        graph, follow = self.graph, _searches(self.graph)[0].follow
        synsets, kinds = [last], []
        for n in range(links - 1, -1, -1):
            cells = np.flatnonzero(graph.link_target == synsets[-1])
            cell, wanted = next(
                (cell, state)
                for cell, way in zip(cells, _directions(graph.link_kind[cells]), strict=True)
                for state in ([1 << bit for bit in range(len(SHAPES))] if n else [0])
                if (states[n, graph.link_source[cell]] & state if n else graph.link_source[cell] == first)
                if way >= 0 and follow[way, state] & wanted
            )
            synsets.append(graph.link_source[cell])
            kinds.append(Link(graph.link_kind[cell]).name.lower().replace("_", " "))
        return Table({"synset": synsets[::-1], "link": ["", *kinds[::-1]]})


@dataclass(frozen=True, eq=False)
class _Search:
    """The links and the allowed shapes, as met from one end of a path."""

    row: np.ndarray
    target: np.ndarray
    follow: np.ndarray  # [direction, states]: the states after one more link. A path starts with states 0.

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.row, self.target, self.follow

    @classmethod
    def of(cls, graph: Graph, *, backward: bool) -> "_Search":
        directions = _directions(graph.link_kind)
        ends = graph.link_source[directions >= 0], graph.link_target[directions >= 0]
        source, target = ends[::-1] if backward else ends
        rows = 3 * source + directions[directions >= 0]
        row = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=3 * len(graph)))])
        shapes = [shape[::-1] if backward else shape for shape in SHAPES]
        follow = [[_next_states(shapes, states, way) for states in range(256)] for way in DIRECTIONS]
        return cls(row.astype(np.int32), target[np.argsort(rows)], np.array(follow, np.uint8))


def _directions(kinds: np.ndarray) -> np.ndarray:
    """The position in DIRECTIONS of each kind of link, or -1."""
    ways = {kind: way for way, members in enumerate(DIRECTIONS.values()) for kind in members}
    return np.array([ways.get(kind, -1) for kind in Link])[kinds]


def _next_states(shapes: list[str], states: int, direction: str) -> int:
    so_far = [shape for bit, shape in enumerate(shapes) if states >> bit & 1] or [""]
    longer = {shape if shape.endswith(direction) else shape + direction for shape in so_far}
    return sum(1 << bit for bit, shape in enumerate(shapes) if shape in longer)


@lru_cache(maxsize=2)
def _searches(graph: Graph) -> tuple[_Search, _Search]:
    return _Search.of(graph, backward=False), _Search.of(graph, backward=True)


@kernel(nogil=True)
def _best_paths(row, target, follow, worth, left, right, states, reached, best, linked):  # type: ignore[no-untyped-def]
    """Fill `best` with the worth of each pair's best path, and `linked` with the states of single links."""
    (synsets1, start1, end1), (synsets2, start2, end2) = left, right
    for i in range(len(best)):
        if i == 0 or start1[i] != start1[i - 1] or end1[i] != end1[i - 1]:
            _spread(row, target, follow, synsets1[start1[i] : end1[i]], states, reached)
        for b in range(start2[i], end2[i]):
            for a in range(start1[i], end1[i]):
                if synsets1[a] == synsets2[b]:
                    best[i] = np.inf
            linked[i] |= states[1, synsets2[b]]
            for n in range(1, MAX_LINKS + 1):
                best[i] = max(best[i], worth[n, states[n, synsets2[b]]])


@kernel(nogil=True)
def _best_rows(row, target, follow, worth, left, having, states, reached, best, linked):  # type: ignore[no-untyped-def]
    """`_best_paths` from each of `left` to many items. `having` lists the items that have each synset."""
    (synsets, start, end), (first, items) = left, having
    for i in range(len(best)):
        _spread(row, target, follow, synsets[start[i] : end[i]], states, reached)
        for n in range(MAX_LINKS + 1):
            for synset in reached[n, 1 : reached[n, 0] + 1]:
                score = worth[n, states[n, synset]] if n else np.inf
                for cell in range(first[synset], first[synset + 1]):
                    best[i, items[cell]] = max(best[i, items[cell]], score)
                    if n == 1:
                        linked[i, items[cell]] |= states[1, synset]


@kernel(nogil=True)
def _spread(row, target, follow, sources, states, reached):  # type: ignore[no-untyped-def]
    """Set `states[n, synset]` for paths of n links. `reached[n]` lists those synsets after their number.

    Row `3 * synset + direction` holds a synset's links. The last call's marks are cleared first.
    """
    for n in range(MAX_LINKS + 1):
        for i in range(1, reached[n, 0] + 1):
            states[n, reached[n, i]] = 0
    for i in range(len(sources)):
        reached[0, i + 1] = sources[i]
    reached[0, 0] = len(sources)
    for n in range(1, MAX_LINKS + 1):
        count = 0
        for i in range(1, reached[n - 1, 0] + 1):
            synset = reached[n - 1, i]
            for direction in range(3):
                following = follow[direction, states[n - 1, synset]]
                if following:
                    for cell in range(row[3 * synset + direction], row[3 * synset + direction + 1]):
                        reached[n, count + 1] = target[cell]
                        count += states[n, target[cell]] == 0
                        states[n, target[cell]] |= following
        reached[n, 0] = count
