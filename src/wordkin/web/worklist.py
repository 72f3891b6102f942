"""The review file as the bench lists it: each pair once, in order, filtered, and a page at a time."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from wordkin.results import Table
from wordkin.review.journal import Pair
from wordkin.review.review import Review, with_implied
from wordkin.web.explorer import folded
from wordkin.web.messages import WorklistRequest


def worklist_page(review: Review, request: WorklistRequest) -> dict[str, Any]:
    table, made = review.table(), review.decisions()
    holding, rows = with_implied(made), first_rows(review, table)
    pairs = _each_once(rows, holding)
    relations = table.columns.get("relation", [None] * len(table))
    wanted, at = folded(request.find or ""), (request.word, request.neighbor)

    def matches(pair: Pair) -> bool:
        return (
            (request.show in ("all", holding.get(pair, "undecided")) or (request.keep and pair == at))
            and request.relation in (None, relations[rows[pair]])
            and (not wanted or any(wanted in folded(word) for word in pair))
        )

    def described(pair: Pair) -> dict[str, Any]:
        cells = {name: column[rows[pair]] for name, column in table.columns.items()}
        state = {"decision": holding.get(pair), "implied": pair in holding and pair not in made}
        return cells | {"word": pair[0], "neighbor": pair[1], "both": pairs[pair]} | state

    if at not in pairs:
        at = at[::-1]
    listed = _ordered(list(filter(matches, pairs)), rows, table, request.order)
    start = next((n - n % request.k for n, pair in enumerate(listed) if pair == at), 0)
    stop = start + request.k
    counts = Counter(holding.get(pair, "undecided") for pair in pairs)
    return {
        "file": str(review.path),
        "total": len(pairs),
        "pairs": {state: counts[state] for state in ("undecided", "accept", "reject")},
        "relations": sorted({str(relation) for relation in relations if relation is not None}),
        "matches": len(listed),
        "start": start,
        "rows": [described(pair) for pair in listed[start:stop]],
        "earlier": described(listed[start - 1]) if start else None,
        "later": described(listed[stop]) if stop < len(listed) else None,
    }


def first_rows(review: Review, table: Table) -> dict[Pair, int]:
    """The position in `table` of each pair's first row."""
    weights = table.columns.get("weight", [None] * len(table))
    rows: dict[Pair, int] = {}
    form = cache(review.form)
    for number, (word, neighbor, weight) in enumerate(
        zip(table["word"], table["neighbor"], weights, strict=True)
    ):
        rows.setdefault((form(word), form(neighbor)) if weight is None else (word, neighbor), number)
    return rows


def _each_once(rows: Mapping[Pair, int], holding: Mapping[Pair, str]) -> dict[Pair, bool]:
    """The pairs, and whether each stands for its reverse too. Directions that are decided differently stay apart."""
    pairs: dict[Pair, bool] = {}
    for word, neighbor in rows:
        reverse = neighbor, word
        if reverse in pairs and holding.get(reverse) == holding.get((word, neighbor)):
            pairs[reverse] = True
        else:
            pairs[word, neighbor] = False
    return pairs


def _ordered(pairs: list[Pair], rows: Mapping[Pair, int], table: Table, order: str) -> list[Pair]:
    """Search rules are written best first, by more than their confidence. So they lead in the file's order."""
    if order == "word":
        return sorted(pairs, key=lambda pair: tuple(map(folded, pair)))
    if order == "latest":
        return pairs[::-1]
    weights, confidences = (table.columns.get(name, [None] * len(table)) for name in ("weight", "confidence"))

    def rank(pair: Pair) -> tuple[bool, float]:
        is_rule, confidence = weights[rows[pair]] is not None, confidences[rows[pair]]
        return not is_rule, 0 if is_rule or not isinstance(confidence, int | float) else -confidence

    return sorted(pairs, key=rank)
