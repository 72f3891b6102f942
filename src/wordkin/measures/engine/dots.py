"""The default scoring's engine: a sum of scaled dot products, of sparse rows and of vectors of bytes.

Whole numbers add up exactly in any order, and a vector holds many more of them than floats. Weights that are
floats are added in column order. Either way a pair gets the same bits alone and in a tile.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy import ndarray as Array

from wordkin.io.arrays import aligned, read_only
from wordkin.measures.engine.blocks import Layout, make_block
from wordkin.measures.engine.engines import in_parts, kernel_rows
from wordkin.measures.engine.lanes import ROWS, WIDTH, add_byte_dots
from wordkin.runtime.jit import at, bare_kernel, prefetch
from wordkin.sparse import Rows

Adder = Callable[[Array, Array], None]  # takes some words, and adds to their rows of a tile

_MOST_BYTES = 2**31 // 255**2  # in a row, for its dot products to fit in an int32
_BREAK_EVEN = 0.07  # for each byte of a weight: the share of lanes from which a panel beats the index
_AT_ONCE = 4  # cells that are added to a row of sums in one pass


class SparseDots:
    """The dot product of two rows, times both words' scales."""

    def __init__(self, rows: Rows, scales: Array) -> None:
        self.lengths, self._rows, self._n_columns = rows.lengths, kernel_rows(rows), rows.n_columns
        self._scales = read_only(scales.astype(float, copy=False))
        whole = rows.data.dtype == np.uint8 and self.lengths.max(initial=0) <= _MOST_BYTES
        self._sum = np.int32 if whole else np.float64

    def pairs(self, firsts: Array, seconds: Array) -> Array:
        dots, spread = np.empty(len(firsts)), np.zeros(self._n_columns, self._rows[2].dtype)
        _sparse_pairs(self._rows, firsts, seconds, spread, self._sum(0), dots)
        return dots * (self._scales[firsts] * self._scales[seconds])

    def adder(self, candidates: Array) -> Adder:
        dtype, width = self._rows[2].dtype, -(-len(candidates) // WIDTH) * WIDTH
        one_panel = Layout(_BREAK_EVEN * dtype.itemsize, 0, dtype, width)
        block = make_block(self._rows, np.empty((0, 0)), self._n_columns, candidates, one_panel)
        layout = block.panels[0, :, 0], block.starts, block.lanes, block.postings[0], self._scales[candidates]
        sums, factors = aligned((width,), self._sum), aligned((_AT_ONCE,), self._sum)
        return lambda words, tile: _add_sparse(self._rows, self._scales, words, layout, sums, factors, tile)


class ByteDots:
    """The same for dense vectors of int8."""

    def __init__(self, codes: Array, scales: Array) -> None:
        self._codes, self._scales = read_only(codes), read_only(scales.astype(float, copy=False))
        self.lengths = np.full(len(codes), codes.shape[1] // 8)  # the cells that cost as much

    def pairs(self, firsts: Array, seconds: Array) -> Array:
        dots = np.empty(len(firsts))
        _byte_pairs(self._codes, firsts, seconds, dots)
        return dots * (self._scales[firsts] * self._scales[seconds])

    def adder(self, candidates: Array) -> Adder:
        """Processors multiply signed bytes by unsigned ones. So the candidates' gain 128, which is taken back."""
        by_lane = (self._grouped(candidates, WIDTH)[0].view(np.uint8) ^ 128).view(np.int32).transpose(0, 2, 1)
        panels, scales = aligned(by_lane.shape, np.int32), self._scales[candidates]
        panels[...], dots = by_lane, aligned((ROWS, WIDTH), np.int32)

        def add(words: Array, tile: Array) -> None:
            groups, totals = self._grouped(words, ROWS)
            _add_bytes(groups.view(np.int32), 128 * totals, self._scales[words], panels, scales, dots, tile)

        return add

    def _grouped(self, words: Array, size: int) -> tuple[Array, Array]:
        """[group, word, dimension], filled up with zeros to whole groups and fours of dimensions; and their totals."""
        n_groups, dimensions = -(-len(words) // size), self._codes.shape[1]
        vectors = np.zeros((n_groups * size, dimensions + -dimensions % 4), np.int8)
        totals = np.zeros(len(vectors), np.int32)
        _gather(self._codes, words, vectors, totals)
        return vectors.reshape(n_groups, size, -1), totals.reshape(n_groups, size)


class DotSum:
    """The sum of its parts, less `weight` of it as far as the two words differ in `traits`."""

    symmetric, tile_rows = True, 128

    def __init__(
        self, parts: Sequence[SparseDots | ByteDots], traits: Array | None = None, weight: float = 0
    ) -> None:
        self._parts, self._weight = parts, np.float32(weight)
        self.lengths = np.sum([part.lengths for part in parts], axis=0)
        self._traits = np.zeros(len(self.lengths), np.float32) if traits is None else traits

    def pairs(self, firsts: Array, seconds: Array, threads: int | None) -> Array:
        scores = np.zeros(len(firsts))

        def score(some: slice) -> None:
            for part in self._parts:
                scores[some] += part.pairs(firsts[some], seconds[some])

        in_parts(score, self.lengths[seconds], threads)
        return scores * kept_share(self._weight, self._traits[firsts], self._traits[seconds])

    def against(self, candidates: Array) -> Callable[[Array], Array]:
        adders, traits = [part.adder(candidates) for part in self._parts], self._traits[candidates]
        room = aligned((self.tile_rows, len(candidates)))

        def tile(words: Array) -> Array:
            scores = room[: len(words)]
            scores.fill(0)
            for add in adders:
                add(words, scores)
            _set_back(self._weight, self._traits[words], traits, scores)
            return scores

        return tile


@register_jitable
def kept_share(weight: Any, first: Any, second: Any) -> Any:
    """What is left of the score of two words with these traits."""
    return np.float32(1) - weight * abs(first - second)


@bare_kernel
def _set_back(weight: float, firsts: Array, seconds: Array, tile: Array) -> None:
    for r in range(len(firsts)):
        row, first = tile[r], firsts[r]
        for j in range(len(seconds)):
            row[j] *= kept_share(weight, first, seconds[j])


@register_jitable(forceinline=True, _nrt=False)
def _add_scaled(scores: Array, dots: Array, scale: float, scales: Array) -> None:
    for j in range(len(scales)):
        scores[j] += dots[j] * (scale * scales[j])


@bare_kernel
def _sparse_pairs(rows: Any, firsts: Array, seconds: Array, spread: Array, zero: Any, dots: Array) -> None:
    """Each first word is spread out by column, once for a run of its pairs, and the second's row is walked."""
    indptr, indices, data = rows
    for n in range(len(dots)):
        i, j = firsts[n], seconds[n]
        if n == 0 or i != firsts[n - 1]:
            for e in range(indptr[i], indptr[i + 1]):
                spread[indices[at(e)]] = data[at(e)]
        total = zero
        for e in range(indptr[j], indptr[j + 1]):
            total += (zero + spread[indices[at(e)]]) * data[at(e)]
        dots[n] = total
        if n + 1 < len(dots) and i != firsts[n + 1]:
            for e in range(indptr[i], indptr[i + 1]):
                spread[indices[at(e)]] = 0


@bare_kernel
def _add_sparse(
    rows: Any, scales: Array, words: Array, layout: Any, sums: Array, factors: Array, tile: Array
) -> None:
    indptr, indices, data = rows
    panel, starts, lanes, postings, their_scales = layout
    for r in range(len(words)):
        e, stop = indptr[words[r]], indptr[words[r] + 1]
        split = e
        while split < stop and indices[at(split)] < len(panel):
            split += 1
        for ahead in range(split, stop):  # they arrive while the panel is walked
            prefetch(postings, starts[indices[at(ahead)]])
            prefetch(lanes, starts[indices[at(ahead)]])
        sums[:] = 0
        for first in range(e, split, _AT_ONCE):
            for n in range(_AT_ONCE):
                factors[n] = data[first + n] if first + n < split else 0
            w0, w1, w2, w3 = factors[0], factors[1], factors[2], factors[3]
            last = split - 1
            p0, p1 = panel[indices[first]], panel[indices[min(first + 1, last)]]
            p2, p3 = panel[indices[min(first + 2, last)]], panel[indices[min(first + 3, last)]]
            for j in range(len(sums)):
                sums[j] = sums[j] + w0 * p0[j] + w1 * p1[j] + w2 * p2[j] + w3 * p3[j]
        for e in range(split, stop):
            column, factors[0] = indices[at(e)], data[at(e)]
            weight = factors[0]
            for x in range(starts[column], starts[column + 1]):
                sums[lanes[at(x)]] += weight * postings[at(x)]
        _add_scaled(tile[r], sums, scales[words[r]], their_scales)


@bare_kernel
def _byte_pairs(codes: Array, firsts: Array, seconds: Array, dots: Array) -> None:
    for n in range(len(dots)):
        first, second, total = codes[firsts[n]], codes[seconds[n]], np.int32(0)
        for d in range(len(first)):
            total = np.int32(total + first[d] * second[d])
        dots[n] = total


@bare_kernel
def _gather(codes: Array, words: Array, vectors: Array, totals: Array) -> None:
    for n in range(len(words)):
        code, vector, total = codes[words[n]], vectors[n], np.int32(0)
        for d in range(len(code)):
            vector[d] = code[d]
            total = np.int32(total + code[d])
        totals[n] = total


@bare_kernel
def _add_bytes(
    groups: Array, excess: Array, scales: Array, panels: Array, their_scales: Array, dots: Array, tile: Array
) -> None:
    for n in range(len(panels)):  # outermost, so that a panel stays in the cache for all the words
        lanes = slice(n * WIDTH, (n + 1) * WIDTH)
        for g in range(len(groups)):
            for r in range(ROWS):
                for j in range(WIDTH):
                    dots[r, j] = -excess[g, r]
            add_byte_dots(groups[g], panels[n], dots)
            for r in range(g * ROWS, min((g + 1) * ROWS, len(scales))):
                _add_scaled(tile[r][lanes], dots[r - g * ROWS], scales[r], their_scales[lanes])
