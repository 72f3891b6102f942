"""Numba intrinsics that evaluate a formula on single numbers, or on `WIDTH` lanes at once.

Numba has no vector type, and LLVM does not keep a loop's sums in registers by itself. `Lanes` is that type.
Both forms come from the one `_emit`, so they round alike.
"""

import math
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from wordkin.measures.formula import Node

WIDTH = 32  # several processor vectors, so that a long chain of steps, such as a logarithm, overlaps itself
ROWS = 4  # of `add_byte_dots`, for the same reason

_DOUBLE, _VECTOR = ir.DoubleType(), ir.VectorType(ir.DoubleType(), WIDTH)
_WHOLE = ir.VectorType(ir.IntType(32), WIDTH)
_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv", "negative": "fneg"}
_FUNCTIONS = {"absolute": "fabs", "sqrt": "sqrt", "exp": "exp", "power": "pow", "multiply_add": "fmuladd"}
# 2/ln 2 · (1, 1/3, 1/5, …), economised by Chebyshev polynomials for s² up to 0.0295: seven terms do for ten.
_SERIES = (
    2.885390081777927,
    0.9617966939243263,
    0.5770780172496259,
    0.4121984015677508,
    0.3206164197767898,
    0.2614432890396143,
    0.24292701228313854,
)
_COMPARISONS = {"less": "<", "less_equal": "<=", "equal": "=="}


class LanesType(types.Type):
    pass


Lanes = LanesType("wordkin.Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _like(value: Any, number: float, element: Any = _DOUBLE) -> Any:
    """A constant with as many lanes as `value`."""
    if isinstance(value.type, ir.VectorType):
        return ir.Constant(ir.VectorType(element, WIDTH), [number] * WIDTH)
    return ir.Constant(element, number)


def _spread(builder: Any, value: Any) -> Any:
    """A number in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(
        ir.Constant(ir.VectorType(value.type, WIDTH), None), value, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


def _emit(builder: Any, operation: str, *x: Any) -> Any:
    if any(value.type == _VECTOR for value in x):
        x = tuple(_spread(builder, value) for value in x)
    if operation in _ARITHMETIC:
        return getattr(builder, _ARITHMETIC[operation])(*x)
    if operation in _FUNCTIONS:
        name = f"llvm.{_FUNCTIONS[operation]}.{f'v{WIDTH}' if x[0].type == _VECTOR else ''}f64"
        signature = ir.FunctionType(x[0].type, [value.type for value in x])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), x)
    if operation in _COMPARISONS:
        return builder.uitofp(builder.fcmp_ordered(_COMPARISONS[operation], *x), x[0].type)
    if operation == "where":
        return builder.select(builder.fcmp_unordered("!=", x[0], _like(x[0], 0.0)), x[1], x[2])
    if operation in ("minimum", "maximum"):
        return builder.select(builder.fcmp_ordered("<" if operation == "minimum" else ">", *x), *x)
    if operation == "square":
        return builder.fmul(x[0], x[0])
    if operation == "ratio":
        return _emit(builder, "where", x[0], builder.fdiv(*x), _like(x[0], 0.0))
    return {"log2": _log2}[operation](builder, *x)


def _log2(builder: Any, x: Any) -> Any:
    """Good to the last bit or two and, unlike the C library's, the same on lanes.

    With x = 2^e m and m within √2 of 1, ln m = 2 (s + s³/3 + s⁵/5 + …) for s = (m − 1)/(m + 1).
    """
    mantissa_bits, root_half = (_like(x, n, ir.IntType(64)) for n in (52, 0x3FE6A09E667F3BCD))
    bits = builder.bitcast(x, root_half.type)
    exponent = builder.ashr(builder.sub(bits, root_half), mantissa_bits)
    m = builder.bitcast(builder.sub(bits, builder.shl(exponent, mantissa_bits)), x.type)
    s = builder.fdiv(builder.fsub(m, _like(x, 1.0)), builder.fadd(m, _like(x, 1.0)))
    square, series = builder.fmul(s, s), _like(x, _SERIES[-1])
    for coefficient in _SERIES[-2::-1]:
        series = _emit(builder, "multiply_add", series, square, _like(x, coefficient))
    whole = _like(x, 1.5 * 2**52)  # its last bits count in ones, which turns an integer into a float
    e = builder.fsub(builder.bitcast(builder.add(builder.bitcast(whole, bits.type), exponent), x.type), whole)
    result = _emit(builder, "multiply_add", series, s, e)
    result = builder.select(builder.fcmp_ordered("<", x, _like(x, math.inf)), result, x)
    at_most_zero = _emit(builder, "where", x, _like(x, math.nan), _like(x, -math.inf))
    return builder.select(builder.fcmp_ordered(">", x, _like(x, 0.0)), result, at_most_zero)


def evaluator(results: Sequence[Node], *leaves: Node | Sequence[Node]) -> Any:
    """An intrinsic that gives `results` as a tuple. It takes one tuple: a value for each of `leaves`.

    Where `leaves` has a list, its value is a tuple. If any value is `Lanes`, all results are.
    """

    @intrinsic
    def evaluate(typing: Any, given: Any) -> Any:
        wide = any(getattr(value, "dtype", value) == Lanes for value in given)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            known: dict[Any, Any] = {}
            for leaf, value in zip(leaves, cgutils.unpack_tuple(builder, arguments[0]), strict=True):
                many = isinstance(leaf, list)
                known.update(
                    zip(leaf, cgutils.unpack_tuple(builder, value), strict=True) if many else [(leaf, value)]
                )

            def value_of(node: Node) -> Any:
                if node[0] == "number":
                    return _DOUBLE(node[1])
                if node not in known:
                    known[node] = _emit(builder, node[0], *map(value_of, node[1:]))
                return known[node]

            values = [_spread(builder, value_of(node)) if wide else value_of(node) for node in results]
            return context.make_tuple(builder, signature.return_type, values)

        return types.UniTuple(Lanes if wide else types.float64, len(results))(given), generate

    return evaluate


def _pointers(context: Any, builder: Any, array_type: Any, arguments: Any, n: int, to: Any) -> Any:
    array, top, column = arguments[:3]
    view = context.make_array(array_type)(context, builder, array)
    for row in range(n):
        index = [builder.add(top, top.type(row)), column]
        yield builder.bitcast(
            cgutils.get_item_pointer(context, builder, array_type, view, index), to.as_pointer()
        )


def reader(n: int, wide: bool) -> Any:
    """An intrinsic `read(array, top, column)`: a tuple from `n` rows, of numbers or of lanes."""

    @intrinsic
    def read(typing: Any, array: Any, top: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointers = _pointers(context, builder, array, arguments, n, _VECTOR if wide else _DOUBLE)
            return context.make_tuple(
                builder, signature.return_type, [builder.load(p, align=8) for p in pointers]
            )

        return types.UniTuple(Lanes if wide else types.float64, n)(array, types.intp, types.intp), generate

    return read


@intrinsic
def write(typing: Any, array: Any, top: Any, column: Any, values: Any) -> Any:
    """The reverse of `read`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        items = cgutils.unpack_tuple(builder, arguments[3])
        pointers = _pointers(context, builder, array, arguments, len(items), items[0].type)
        for item, pointer in zip(items, pointers, strict=True):
            builder.store(item, pointer, align=8)

    return types.void(array, types.intp, types.intp, values), generate


@intrinsic
def add_byte_dots(typing: Any, vectors: Any, panel: Any, dots: Any) -> Any:
    """`dots += vectors @ panel`, of `ROWS` by `WIDTH`. An int32 is four int8 in `vectors`, four uint8 in `panel`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def places(n: int, top: Any, column: Any, rows: int, to: Any) -> list[Any]:
            return list(_pointers(context, builder, signature.args[n], (arguments[n], top, column), rows, to))

        add = _add_fours_at_once if "+avx512vnni" in context.codegen().magic_tuple()[2] else _add_fours
        zero = cgutils.intp_t(0)
        results = places(2, zero, zero, ROWS, _WHOLE)
        totals = [cgutils.alloca_once_value(builder, builder.load(place, align=4)) for place in results]
        depth = builder.extract_value(context.make_array(panel)(context, builder, arguments[1]).shape, 0)
        with cgutils.for_range(builder, depth) as loop:
            lanes = builder.load(*places(1, loop.index, zero, 1, _WHOLE), align=4)
            for total, own in zip(totals, places(0, zero, loop.index, ROWS, _WHOLE.element), strict=True):
                builder.store(
                    add(builder, builder.load(total), lanes, _spread(builder, builder.load(own))), total
                )
        for total, place in zip(totals, results, strict=True):
            builder.store(builder.load(total), place, align=4)

    return types.void(vectors, panel, dots), generate


def _add_fours(builder: Any, totals: Any, unsigned: Any, signed: Any) -> Any:
    """Add the four products of each lane's bytes: the low ones of its halves, then the high ones.

    On x86, LLVM makes one instruction of widening, multiplying and adding neighbours.
    """
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * WIDTH) for bits in (16, 32))
    unsigned, signed, eight = builder.bitcast(unsigned, halves), builder.bitcast(signed, halves), halves(8)
    for a, b in (builder.shl(unsigned, eight), builder.shl(signed, eight)), (unsigned, signed):
        products = builder.mul(
            *(builder.sext(x, wide) for x in (builder.lshr(a, eight), builder.ashr(b, eight)))
        )
        twos = builder.add(*(_chosen(builder, range(n, 2 * WIDTH, 2), products) for n in (0, 1)))
        totals = builder.add(totals, twos)
    return totals


def _add_fours_at_once(builder: Any, *x: Any) -> Any:
    """AVX-512 has an instruction for it, on half of our lanes, which LLVM does not find by itself."""
    half = ir.VectorType(_WHOLE.element, WIDTH // 2)
    name, signature = "llvm.x86.avx512.vpdpbusd.512", ir.FunctionType(half, [half] * 3)
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    sums = [
        builder.call(function, [_chosen(builder, range(n, n + half.count), value) for value in x])
        for n in (0, half.count)
    ]
    return builder.shuffle_vector(*sums, _WHOLE(list(range(WIDTH))))


def _chosen(builder: Any, lanes: range, value: Any) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_WHOLE.element, len(lanes))(list(lanes)))
