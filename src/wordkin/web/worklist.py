"""The review file as the bench lists it: each pair once, in order, filtered, and a page at a time."""

from collections import Counter
from math import inf
from typing import Any

from wordkin.review.journal import Pair
from wordkin.review.review import with_implied
from wordkin.review.state import State
from wordkin.web.explorer import folded
from wordkin.web.messages import WorklistRequest


class Worklist:
    """All of it comes from one reading of the file, so that its counts agree with its rows."""

    def __init__(self, state: State) -> None:
        self.state, self.holding = state, with_implied(state.decisions)
        # Whether each pair stands for its reverse too. Directions that are decided differently stay apart.
        self.both: dict[Pair, bool] = {}
        for pair in state.rows:
            reverse = pair[::-1]
            if reverse in self.both and self.holding.get(reverse) == self.holding.get(pair):
                self.both[reverse] = True
            else:
                self.both[pair] = False

    def counts(self) -> dict[str, int]:
        made = Counter(decision for pair, decision in self.holding.items() if pair in self.both)
        return {
            "undecided": len(self.both) - made.total(),
            "accept": made["accept"],
            "reject": made["reject"],
        }

    def page(self, request: WorklistRequest) -> dict[str, Any]:
        at = request.word, request.neighbor
        if at not in self.both:
            at = at[::-1]
        relations = self._column("relation")
        wanted = folded(request.find or "")
        matching = [
            pair
            for pair in self.both
            if request.show in ("all", self.holding.get(pair, "undecided")) or (request.keep and pair == at)
            if request.relation in (None, relations[pair])
            if not wanted or wanted in folded(pair[0]) or wanted in folded(pair[1])
        ]
        listed = self._ordered(matching, request.order)
        start = next((n - n % request.k for n, pair in enumerate(listed) if pair == at), 0)
        stop = start + request.k
        return {
            "file": self.state.file.name,
            "total": len(self.both),
            "pairs": self.counts(),
            "relations": sorted(map(str, set(relations.values()) - {None})),
            "matches": len(listed),
            "start": start,
            "rows": [self._described(pair) for pair in listed[start:stop]],
            "earlier": self._described(listed[start - 1]) if start else None,
            "later": self._described(listed[stop]) if stop < len(listed) else None,
        }

    def _column(self, name: str) -> dict[Pair, str | float | None]:
        """A pair's cells are those of its first row."""
        cell = self.state.file.cell
        return {pair: cell(rows[0], name) for pair, rows in self.state.rows.items()}

    def _described(self, pair: Pair) -> dict[str, Any]:
        file, row = self.state.file, self.state.rows[pair][0]
        cells = {"line": row.lines.start + 1} | {name: file.cell(row, name) for name in file.further}
        implied = pair in self.holding and pair not in self.state.decisions
        own = {"decision": self.holding.get(pair), "implied": implied, "both": self.both[pair]}
        return cells | {"word": pair[0], "neighbor": pair[1]} | own

    def _ordered(self, pairs: list[Pair], order: str) -> list[Pair]:
        """Search rules are written best first, by more than their confidence. So they lead in the file's order."""
        if order == "word":
            return sorted(pairs, key=lambda pair: tuple(map(folded, pair)))
        if order == "latest":
            return pairs[::-1]
        file, rows = self.state.file, self.state.rows

        def rank(pair: Pair) -> float:
            row = rows[pair][0]
            if row.is_rule:
                return -inf
            confidence = file.cell(row, "confidence")
            return -confidence if isinstance(confidence, float) else 0

        return sorted(pairs, key=rank)
