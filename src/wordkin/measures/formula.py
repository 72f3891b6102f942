"""How a measure is defined: its record, the registry, and the formula that its function stands for.

A measure is an ordinary function, called once with symbols to learn its equation. The result is a tree of
tuples, `(operation, *operands)`. The same tree is compiled into kernels, evaluated with NumPy for
explanations, and rewritten for the modifiers.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal, TypeVar

import numpy as np

from wordkin.errors import WordkinError, check_choice
from wordkin.model.weightings import find_weighting, keyword_defaults
from wordkin.results import Kind

Function = TypeVar("Function", bound=Callable[..., Any])

Node = Any  # a tuple whose shape depends on its operation

A: Node = ("a",)  # the first word's weight for a context
B: Node = ("b",)
ZERO: Node = ("number", 0.0)
ONE: Node = ("number", 1.0)
LEAVES = ("a", "b", "background", "number", "parameter")
SUMS = ("shared", "union", "own")

# The operations that a formula is made of, under their NumPy names, and those that are spelled with them.
OPERATIONS = (
    *(
        "add",
        "subtract",
        "multiply",
        "divide",
        "power",
        "negative",
        "absolute",
        "square",
        "sqrt",
        "exp",
        "log2",
    ),
    *("minimum", "maximum", "less", "less_equal", "equal", "where"),
)
_DERIVED: dict[str, Callable[..., Any]] = {
    "log": lambda x: apply("multiply", apply("log2", x), math.log(2)),
    "clip": lambda x, low, high: apply("minimum", apply("maximum", x, low), high),
    "greater": lambda x, y: apply("less", y, x),
    "greater_equal": lambda x, y: apply("less_equal", y, x),
    "not_equal": lambda x, y: apply("where", apply("equal", x, y), 0, 1),
    "logical_and": lambda x, y: (x != 0) * (y != 0),
    "logical_or": lambda x, y: apply("maximum", x != 0, y != 0),
}
_COMMUTATIVE = ("add", "multiply", "minimum", "maximum", "equal")


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure:
    name: str
    function: Callable[..., Any]
    kind: Kind
    weighting: str = "cp"  # the default
    takes: Literal["any", "cp", "pmi"] = "any"  # the weightings it is defined for
    positive: bool = False  # whether it sees only the positive weights, a⁺ and b⁺
    range: tuple[float, float] = (-math.inf, math.inf)
    highest_on_cp: float = math.inf
    limits: tuple[float, float] = (-math.inf, math.inf)  # of its parameters
    compositional: bool = False
    equation: str = ""
    source: str = ""

    @cached_property
    def parameters(self) -> dict[str, float]:
        return keyword_defaults(self.function)

    @cached_property
    def formula(self) -> Node:
        symbols = {name: Term(("parameter", name)) for name in self.parameters}
        return as_node(self.function(Term(A), Term(B), **symbols))

    @property
    def symmetric(self) -> bool:
        return is_symmetric(self.formula)

    @property
    def advice(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())


MEASURES: dict[str, Measure] = {}


def register_measure(name: str, *, kind: Kind, **record: Any) -> Callable[[Function], Function]:
    """Register a function of two words' weights, written with `sum_shared`, `sum_union` and `sum_own`.

    Its arguments with defaults become options, and its docstring says when to choose it. `record` holds
    any other fields of `Measure`.
    """

    def register(function: Function) -> Function:
        if name in MEASURES and MEASURES[name].function.__module__.startswith("wordkin."):
            raise WordkinError(f"{name!r} is one of wordkin's own measures. Choose another name.")
        check_choice("kind", kind, ("similarity", "distance"))
        measure = Measure(name=name, function=function, kind=kind, **record)
        find_weighting(measure.weighting)
        if _outside_sums(measure.formula) or not has(measure.formula, SUMS):
            raise WordkinError(f"In {name!r}, every weight must be inside sum_shared, sum_union or sum_own.")
        MEASURES[name] = measure
        return function

    return register


def _outside_sums(node: Node) -> bool:
    return node[0] in ("a", "b", "background") or (
        node[0] not in SUMS and any(map(_outside_sums, children(node)))
    )


def number(value: float) -> Node:
    return (
        "number",
        math.nan if math.isnan(value) else float(value) + 0.0,
    )  # one NaN, so that tuples compare


def make(operation: str, *operands: Node) -> Node:
    """A node, simplified, and in one canonical order so that equal formulas are equal tuples.

    A literal 0 times anything is 0, which gives the convention that 0 log 0 = 0.
    """
    if operation == "multiply" and ZERO in operands:
        return ZERO
    if operation in OPERATIONS and all(operand[0] == "number" for operand in operands):
        with np.errstate(all="ignore"):
            return number(getattr(np, operation)(*(operand[1] for operand in operands)))
    if operation in _COMMUTATIVE:
        operands = tuple(sorted(operands, key=lambda node: (node[0] != "number", repr(node))))
    match operation, *operands:
        case ("add", ("number", 0), x) | ("multiply", ("number", 1), x) | ("subtract", x, ("number", 0)):
            return x
        case ("divide", ("number", 0), _):
            return ZERO
        case ("log2", ("divide", x, ("number", 2))):
            return make("subtract", make("log2", x), ONE)
        case ("subtract", x, ("subtract", y, z)) if x == y:
            return z
        case ("divide", x, y) if has(y, SUMS):
            return ("ratio", x, y)  # of sums, where 0/0 is 0
        case ("minimum" | "maximum", x, y) if x == y:
            return x
        case ("power", x, ("number", 2)):
            return make("square", x)
        case ("power", x, ("number", 0.5)):
            return make("sqrt", x)
        case ("absolute" | "square", ("subtract", x, y)):
            return (operation, make("subtract", *sorted((x, y), key=repr)))
        case ("where", ("number", condition), x, y):
            return x if condition else y
    return (operation, *operands)


def children(node: Node) -> Node:
    return () if node[0] in LEAVES else node[1:2] if node[0] == "named" else node[1:]


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def has(node: Node, operations: tuple[str, ...]) -> bool:
    return any(part[0] in operations for part in walk(node))


def rewrite(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply `rule` once to every node, root first. A leaf that it returns is left as it is."""
    node = rule(node)
    if node[0] == "named":
        return ("named", rewrite(node[1], rule), node[2])
    return node if node[0] in LEAVES else make(node[0], *(rewrite(child, rule) for child in children(node)))


def substitute(node: Node, replacements: dict[Node, Node]) -> Node:
    return rewrite(node, lambda part: replacements.get(part, part))


def unnamed(node: Node) -> Node:
    return rewrite(node, lambda part: unnamed(part[1]) if part[0] == "named" else part)


def swapped(node: Node) -> Node:
    """The formula with its two words exchanged."""
    return substitute(node, {A: B, B: A})


def is_symmetric(node: Node, parameters: Mapping[str, float] = {}) -> bool:
    """Whether exchanging the words leaves the very same arithmetic, and so the same bits."""
    node = substitute(
        unnamed(node), {("parameter", name): number(value) for name, value in parameters.items()}
    )
    return node == swapped(node)


def _operator(operation: str, reverse: bool = False) -> Callable[..., "Term"]:
    return lambda *operands: apply(operation, *(operands[::-1] if reverse else operands))


class Term:
    """A symbol that records the arithmetic done to it."""

    def __init__(self, node: Node) -> None:
        self.node = node

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("multiply")
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reverse=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", reverse=True)
    __pow__, __rpow__ = _operator("power"), _operator("power", reverse=True)
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __le__, __ge__ = _operator("less_equal"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __and__, __or__ = _operator("logical_and"), _operator("logical_or")
    __neg__, __abs__ = _operator("negative"), _operator("absolute")

    def __bool__(self) -> bool:
        raise WordkinError("A formula cannot use if, min or max. Use np.where, np.minimum or np.maximum.")

    def __float__(self) -> float:
        raise WordkinError("A formula cannot use the math module. Use NumPy's functions, such as np.sqrt.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> "Term":
        return apply(ufunc.__name__, *operands)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, operands: Any, keywords: Any
    ) -> "Term":
        return apply(function.__name__, *operands)


def as_node(value: Any) -> Node:
    if isinstance(value, Term):
        return value.node
    if not isinstance(value, Real):
        raise WordkinError(f"A formula is made of its arguments and numbers, not {value!r}.")
    return number(float(value))


def apply(operation: str, *operands: Any) -> Term:
    if operation in _DERIVED:
        return _DERIVED[operation](*operands)
    if operation not in OPERATIONS:
        raise WordkinError(
            f"A formula cannot use np.{operation}. It can use: {', '.join([*OPERATIONS, *_DERIVED])}."
        )
    return Term(make(operation, *map(as_node, operands)))


def _sum(over: str, term: Any) -> Any:
    if has(as_node(term), SUMS):
        raise WordkinError("A sum cannot hold another sum. Move the inner one outside, as a factor.")
    return Term((over, as_node(term)))


def sum_shared(term: Any) -> Any:
    """Σ∩: the sum of `term` over the contexts that both words have."""
    return _sum("shared", term)


def sum_union(term: Any) -> Any:
    """Σ∪: the sum of `term` over the contexts that either word has. The other's weight is 0 there."""
    return _sum("union", term)


def sum_own(term: Any) -> Any:
    """The sum of `term`, which mentions one word, over the contexts of that word."""
    if has(as_node(term), ("a",)) == has(as_node(term), ("b",)):
        raise WordkinError("sum_own takes a term of one word. For both, use sum_shared or sum_union.")
    return _sum("own", term)


def named(name: str, quantity: Any) -> Any:
    """Mark a quantity that `explain` splits into contexts, where the score itself does not split."""
    return Term(("named", as_node(quantity), name))


BACKGROUND: Any = Term(("background",))  # f(c)/N, the context's share of all counts
