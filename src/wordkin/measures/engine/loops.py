"""The loops that every measure runs. `compiler.py` makes a copy for each formula, with its own `PLAN`.

Everything is float64, with no fast-math, and each sum adds its terms in column order. So a pair gets the
same bits from `score_pairs` and from `score_tile`, with any number of threads, and nothing is rescored.

The kernels allocate nothing and check no bounds. They rely on valid CSR arrays, finite weights, and scratch
rows with `WIDTH` spare places. NaN marks a context that a word lacks, unless 0 will do. `p` holds `PLAN.parameters`.
"""

from typing import Any

import numpy as np
from numpy import ndarray as Array

from wordkin.measures.engine.blocks import Layout
from wordkin.measures.engine.lanes import WIDTH, evaluator, reader, write
from wordkin.measures.engine.plan import make_plan
from wordkin.measures.formula import ZERO, A, B, Node, has, make
from wordkin.runtime.jit import at, bare_kernel, inner, prefetch

PLAN = make_plan(("shared", make("multiply", A, B)))

JOINT, OWN, LOGS1, LOGS2 = map(len, (PLAN.joint, PLAN.own_terms, PLAN.logs1, PLAN.logs2))
COST = PLAN.cost
CHEAP = COST <= 3  # so cheap that a term is best added as it is made, with no lanes
PRODUCT = PLAN.joint_terms == [make("multiply", A, B)]  # then a missing weight can be 0, and needs no mask
# A posting costs some 28 more to scatter.
LAYOUT = Layout(0.2, 0) if PRODUCT else Layout(max(0.23, COST / (COST + 28)), np.nan)
BACKGROUND = any(has(term, ("background",)) for term in PLAN.joint_terms)

_CELL = A, B, ("background",), PLAN.parameters
_STORED = A, PLAN.logs1, [B, *PLAN.logs2], ("background",), PLAN.parameters  # a cell with its logarithms
_SUMS = PLAN.joint, PLAN.own1, PLAN.own2, PLAN.parameters


def _added(terms: list[Node]) -> list[Node]:
    return [make("add", total, term) for total, term in zip(PLAN.joint, terms, strict=True)]


_PRESENT = [
    make("where", make("equal", B, B), *x) for x in zip(_added(PLAN.joint_terms), PLAN.joint, strict=True)
]

own_terms, joint_terms, cell_logs = (
    evaluator(x, *_CELL) for x in (PLAN.own_terms, PLAN.joint_terms, PLAN.logs1)
)
stored_terms, add_where_present = (
    evaluator(PLAN.joint_terms, *_STORED),
    evaluator(_added(PLAN.joint_terms) if PRODUCT else _PRESENT, PLAN.joint, *_STORED),
)
add_both, add_first, add_second = (
    evaluator(_added(terms), PLAN.joint, *_CELL) for terms in PLAN.direct_terms
)
finish, doubt, finish_directly = (evaluator([x], *_SUMS) for x in (PLAN.score, PLAN.doubt, PLAN.direct_score))
_TERMS = [("parameter", f"<term {s}>") for s in range(JOINT)]
add = evaluator(_added(_TERMS), PLAN.joint, _TERMS)
zeros = evaluator([ZERO] * JOINT, A)  # as wide as its argument
read_joint, read_own, read_logs, read_one = (reader(n, wide=False) for n in (JOINT, OWN, LOGS1, 1 + LOGS2))
read_lanes, read_cells, read_stored = (reader(n, wide=True) for n in (1, 3, 1 + LOGS2))

Floats = tuple[float, ...]


@bare_kernel
def sum_own(
    rows: Any, background: Array, start: int, stop: int, scratch: Array, own: Array, p: Floats
) -> None:
    indptr, indices, data = rows
    for i in range(start, stop):
        columns, weights = indices[indptr[i] : indptr[i + 1]], data[indptr[i] : indptr[i + 1]]
        for e in range(len(columns)):
            scratch[0, e], scratch[1, e] = weights[e], background[columns[e]]
        for e in range(0, len(columns), WIDTH):
            write(
                scratch, 2, e, own_terms((read_lanes(scratch, 0, e)[0], 0.0, read_lanes(scratch, 1, e)[0], p))
            )
        for s in range(OWN):
            total = 0.0
            for e in range(len(columns)):
                total += scratch[2 + s, e]
            own[s, i] = total


@inner
def score_directly(rows: Any, background: Array, own: Array, i: int, j: int, p: Floats) -> float:
    """The score term by term over the union, for a pair whose fast form is in doubt."""
    indptr, indices, data = rows
    x, y, past, sums = indptr[i], indptr[j], len(background), zeros((0.0,))
    while x < indptr[i + 1] or y < indptr[j + 1]:
        column1 = np.int64(indices[x]) if x < indptr[i + 1] else past
        column2 = np.int64(indices[y]) if y < indptr[j + 1] else past
        if column1 == column2:
            sums = add_both((sums, np.float64(data[x]), np.float64(data[y]), background[column1], p))
        elif column1 < column2:
            sums = add_first((sums, np.float64(data[x]), 0.0, background[column1], p))
        else:
            sums = add_second((sums, 0.0, np.float64(data[y]), background[column2], p))
        x, y = x + (column1 <= column2), y + (column2 <= column1)
    return finish_directly((sums, read_own(own, 0, i), read_own(own, 0, j), p))[0]


@inner
def sum_shared(
    rows: Any, background: Array, firsts: Array, seconds: Array, scratch: Array, p: Floats
) -> Floats:
    """The joint sums of two words, from the places of their shared cells."""
    _, indices, data = rows
    sums = zeros((0.0,))
    for n in range(len(firsts)):
        a, b = np.float64(data[at(firsts[n])]), np.float64(data[at(seconds[n])])
        g = background[indices[at(firsts[n])]] if BACKGROUND else 0.0
        if CHEAP:
            sums = add((sums, joint_terms((a, b, g, p))))
        else:
            write(scratch, 0, n, (a, b, g))
    for n in range(0, 0 if CHEAP else len(firsts), WIDTH):
        a_lanes, b_lanes, g_lanes = read_cells(scratch, 0, n)
        write(scratch, 3, n, joint_terms((a_lanes, b_lanes, g_lanes, p)))
    for n in range(0 if CHEAP else len(firsts)):
        sums = add((sums, read_joint(scratch, 3, n)))
    return sums


@bare_kernel
def score_pairs(
    rows: Any,
    background: Array,
    own: Array,
    pairs: Any,
    places: Array,
    shared: Array,
    scratch: Array,
    scores: Array,
    p: Floats,
) -> None:
    """Score pairs. One word of each, its anchor, notes its cells' `places` by column, and the other's row is walked.

    Pairs with the same anchor should be adjacent. `places` comes in as all -1, and is never cleared: what an
    earlier anchor left there lies outside this one's row.
    """
    indptr, indices, data = rows
    firsts, seconds, anchors = pairs
    for n in range(len(scores)):
        i, j, anchor = firsts[n], seconds[n], anchors[n]
        start, stop = indptr[anchor], indptr[anchor + 1]
        if n == 0 or anchor != anchors[n - 1]:
            for e in range(start, stop):
                places[indices[at(e)]] = e
        soon, later = min(n + 3, len(scores) - 1), min(n + 8, len(scores) - 1)
        for word in firsts[later], seconds[later]:
            prefetch(indptr, word)
            prefetch(own, word)
        for word in firsts[soon], seconds[soon]:
            for ahead in range(4):
                prefetch(indices, indptr[word] + 16 * ahead)
                prefetch(data, indptr[word] + 8 * ahead)
        other, found = i + j - anchor, np.int64(0)
        of_anchor, of_other = shared[0], shared[1]
        for e in range(indptr[other], indptr[other + 1]):
            place = places[indices[at(e)]]
            of_anchor[at(found)], of_other[at(found)] = place, e
            found += at(place - start) < at(stop - start)
        side = np.int64(anchor != i)
        joint = sum_shared(rows, background, shared[side][:found], shared[1 - side][:found], scratch, p)
        sums = joint, read_own(own, 0, i), read_own(own, 0, j), p
        scores[n] = score_directly(rows, background, own, i, j, p) if doubt(sums)[0] else finish(sums)[0]


@bare_kernel
def take_logs(rows: Any, background: Array, start: int, stop: int, logs: Array, p: Floats) -> None:
    indptr, indices, data = rows
    for e in range(indptr[start], indptr[stop]):
        write(logs, 0, e, cell_logs((np.float64(data[at(e)]), 0.0, background[indices[at(e)]], p)))


@bare_kernel
def score_tile(
    rows: Any, logs: Array, background: Array, own: Array, words: Array, block: Any, buffers: Any, p: Floats
) -> None:
    """Score each of `words` with each word of a block: see `blocks.py`."""
    indptr, indices, data = rows
    block_words, panels, starts, lanes, postings, block_own = block
    joint, splits, scratch, scores = buffers
    for r in range(len(words)):
        split = indptr[words[r]]
        while split < indptr[words[r] + 1] and indices[at(split)] < panels.shape[1]:
            split += 1
        splits[r] = split
    for n in range(len(panels)):  # outermost, so that a panel stays in the cache for all the words
        for r in range(len(words)):
            sums = zeros(read_lanes(scratch, 0, 0))
            for e in range(indptr[words[r]], splits[r]):
                column, a = indices[at(e)], np.float64(data[at(e)])
                stored = read_stored(panels[n, column], 0, 0)
                sums = add_where_present((sums, a, read_logs(logs, 0, e), stored, background[column], p))
            write(joint[r], 0, n * WIDTH, sums)
    for r in range(len(words)):
        i, row = words[r], joint[r]
        for e in range(splits[r], indptr[i + 1]):
            column, a = indices[at(e)], np.float64(data[at(e)])
            first, n = starts[column], starts[column + 1] - starts[column]
            soon = starts[indices[at(min(e + 3, indptr[i + 1] - 1))]]
            prefetch(postings[0], soon)
            prefetch(postings[0], soon + 8)
            prefetch(lanes, soon)
            logs1, g = read_logs(logs, 0, e), background[column]
            for x in range(0, 0 if CHEAP else n, WIDTH):
                write(scratch, 0, x, stored_terms((a, logs1, read_stored(postings, 0, first + x), g, p)))
            for x in range(n):
                lane, terms = lanes[at(first + x)], read_joint(scratch, 0, x)
                if CHEAP:
                    terms = stored_terms((a, logs1, read_one(postings, 0, first + x), g, p))
                write(row, 0, lane, add((read_joint(row, 0, lane), terms)))
        own1, doubts = read_own(own, 0, i), 0
        for j in range(len(block_words)):
            found = read_joint(row, 0, j), own1, read_own(block_own, 0, j), p
            scores[r, j] = finish(found)[0]
            doubts += doubt(found)[0] != 0
        for j in range(len(block_words) if doubts else 0):
            if doubt((read_joint(row, 0, j), own1, read_own(block_own, 0, j), p))[0]:
                scores[r, j] = score_directly(rows, background, own, i, block_words[j], p)
