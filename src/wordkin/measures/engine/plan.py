"""The fast form of a formula, which visits only the contexts that two words share.

    Σ∪ t(a,b) = Σ t(a,0) + Σ t(0,b) + Σ∩ (t(a,b) − t(a,0) − t(0,b))

The first two sums are a word's *own*, and are computed once. The last is *joint*.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from wordkin.measures.formula import (
    ZERO,
    A,
    B,
    Node,
    Term,
    apply,
    as_node,
    has,
    make,
    substitute,
    swapped,
    unnamed,
    walk,
)

HUGE = 1e100  # stands in for an infinite t(a,0), so that a shared context can take it back
ROUNDING = 1e-9
_COSTS = {"log2": 28, "power": 100, "exp": 50, "divide": 4, "sqrt": 6}
LOW, HIGH = ("parameter", "<low>"), ("parameter", "<high>")


@dataclass(frozen=True)
class Plan:
    """Formulas for each step of the kernels, and the lists of leaves that stand for their inputs."""

    parameters: list[Node]  # the lowest and highest score, then the measure's own in alphabetical order
    own_terms: list[Node]  # of `a`; `own1` and `own2` stand for each word's sums of them
    own1: list[Node]
    own2: list[Node]
    joint_terms: list[Node]  # `joint` stands for their sums
    joint: list[Node]
    logs1: list[Node]  # logarithms in `joint_terms` that need no second word, so can be taken once for a cell
    logs2: list[Node]  # those of the second word: the first few of `logs1` with the words exchanged
    direct_terms: tuple[list[Node], ...]  # where both words have the context, only the first, only the second
    score: Node  # from `joint`, `own1` and `own2`
    doubt: Node  # from the same: whether the fast form cancelled too much to trust
    direct_score: Node  # with `joint` standing for the sums of `direct_terms`

    @property
    def cost(self) -> int:
        """Roughly how many instructions the joint terms take for a context."""
        steps = {node for term in self.joint_terms for node in walk(term) if has(node, ("b",))}
        steps -= {part for log in self.logs2 for part in walk(log)}
        return sum(_COSTS.get(node[0], 1) for node in steps) + 3 * (len(self.joint) - 1)


def alone(term: Node) -> tuple[Node, Node]:
    """t(a,0) and t(0,b)."""
    return substitute(term, {B: ZERO}), substitute(term, {A: ZERO})


def make_plan(formula: Node) -> Plan:
    formula = unnamed(formula)
    sums = list(dict.fromkeys(node for node in walk(formula) if node[0] in ("shared", "union")))
    sums = sums or [("shared", ZERO)]
    joint = [("parameter", f"<joint {s}>") for s in range(len(sums))]
    own_terms: list[Node] = []

    def own(term: Node, word: int) -> Node:
        term = swapped(term) if word == 2 else term
        if term not in own_terms:
            own_terms.append(term)
        return ("parameter", f"<own{word} {own_terms.index(term)}>")

    owns = {node: own(node[1], 1 if has(node, ("a",)) else 2) for node in walk(formula) if node[0] == "own"}
    joint_terms, totals, doubt = [], [], ZERO
    for (over, term), total in zip(sums, joint, strict=True):
        if over == "union":
            first, second = map(_capped, alone(term))
            finite = (first, second) == alone(term)
            own1, own2 = own(first, 1), own(second, 2)
            term = make("subtract", term, make("add", first, second))
            total = make("add", make("add", own1, own2), total)
            doubt = make("add", doubt, _cancels(Term(total), Term(own1), Term(own2)))
            total = total if finite else _restored(Term(total))
        joint_terms.append(term)
        totals.append(total)
    apart = [alone(term) if over == "union" else (ZERO, ZERO) for over, term in sums]
    logs = dict.fromkeys(node for term in joint_terms for node in walk(term) if node[0] == "log2")
    logs2 = [node for node in logs if has(node, ("b",)) and not has(node, ("a",))]
    logs1 = [*map(swapped, logs2), *(node for node in logs if not has(node, ("b",)))]
    return Plan(
        parameters=[LOW, HIGH, *sorted({node for node in walk(formula) if node[0] == "parameter"})],
        own_terms=own_terms or [ZERO],
        own1=[("parameter", f"<own1 {n}>") for n in range(len(own_terms) or 1)],
        own2=[("parameter", f"<own2 {n}>") for n in range(len(own_terms) or 1)],
        joint_terms=joint_terms,
        joint=joint,
        logs1=list(dict.fromkeys(logs1)),
        logs2=logs2,
        direct_terms=([term for _, term in sums], [t for t, _ in apart], [t for _, t in apart]),
        score=_in_range(Term(substitute(formula, owns | dict(zip(sums, totals, strict=True))))),
        doubt=doubt,
        direct_score=_in_range(Term(substitute(formula, owns | dict(zip(sums, joint, strict=True))))),
    )


def _capped(term: Node) -> Node:
    may_be_infinite = any(node[0] in ("log2", "power") or _divides(node) for node in walk(term))
    return as_node(apply("clip", Term(term), -HUGE, HUGE)) if may_be_infinite else term


def _divides(node: Node) -> bool:
    return node[0] == "divide" and node[2][0] != "number"


def _restored(total: Any) -> Node:
    return as_node(np.where(abs(total) > HUGE / 2, total * inf, total))


def _cancels(total: Any, own1: Any, own2: Any) -> Node:
    """Whether the split sum has lost more than 8 bits, as it does between near duplicates."""
    return as_node((abs(total) * 256 < abs(own1) + abs(own2)) & (abs(total) <= HUGE / 2))


def _in_range(score: Any) -> Node:
    """Undo rounding past either end of the range."""
    low: Any = Term(LOW)
    high: Any = Term(HIGH)
    score = np.where((score <= low) & (score > low - ROUNDING), low, score)
    return as_node(np.where((score > high) & (score < high + ROUNDING), high, score))
