"""Engines beside the sparse one: dense vectors, and the sum of several engines."""

from collections.abc import Callable, Sequence

import numpy as np

from wordkin.io.arrays import read_only
from wordkin.measures.engine.engines import Scores
from wordkin.runtime.jit import kernel


class Dense:
    """The dot product of whole-number vectors, times a scale for each word.

    Whole numbers add up exactly in any order, so BLAS gives the same bits as a plain loop. That needs int8
    vectors of at most 1,040 dimensions, or int32 vectors no longer than 2^26.
    """

    symmetric, tile_rows = True, 256

    def __init__(self, codes: np.ndarray, scales: np.ndarray, highest: float = np.inf) -> None:
        self._codes, self._scales, self._highest = read_only(codes), scales, highest
        self._float = np.float32 if codes.dtype == np.int8 else np.float64
        self.lengths = np.zeros(len(codes), np.int64)

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        dots = np.empty(len(firsts))
        _dots(self._codes, firsts, seconds, dots)
        return self._scaled(dots, self._scales[firsts] * self._scales[seconds])

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        block, scales = self._codes[candidates].astype(self._float).T, self._scales[candidates]
        products = np.empty((self.tile_rows, len(candidates)))

        def tile(words: np.ndarray) -> np.ndarray:
            np.multiply.outer(self._scales[words], scales, out=products[: len(words)])
            return self._scaled(self._codes[words].astype(self._float) @ block, products[: len(words)])

        return tile

    def _scaled(self, dots: np.ndarray, scales: np.ndarray) -> np.ndarray:
        scales *= dots
        return scales if self._highest == np.inf else scales.clip(-self._highest, self._highest, out=scales)


def whole_numbers(vectors: np.ndarray, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """Vectors rounded for `Dense`, and the scales that make their dot products cosines."""
    vectors = vectors.astype(np.float64)
    size = abs(vectors).max(axis=1) / 127 if dtype is np.int8 else np.linalg.norm(vectors, axis=1) / 2**25.9
    codes = np.rint(vectors * reciprocal(size)[:, np.newaxis])
    return codes.astype(dtype), reciprocal(np.sqrt(np.einsum("ij,ij->i", codes, codes)))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1/x, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values != 0)


@kernel(nogil=True, _nrt=False, no_cfunc_wrapper=True)
def _dots(codes: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, dots: np.ndarray) -> None:
    for n in range(len(dots)):
        first, second, total = codes[firsts[n]], codes[seconds[n]], np.int64(0)
        for d in range(len(first)):
            total += np.int64(first[d]) * np.int64(second[d])
        dots[n] = total


class Sum:
    """The sum of symmetric engines' scores."""

    symmetric, tile_rows = True, 256

    def __init__(self, engines: Sequence[Scores]) -> None:
        self._engines, self.lengths = engines, np.sum([engine.lengths for engine in engines], axis=0)

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        return _added([engine.pairs(firsts, seconds, threads) for engine in self._engines])

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        tiles = [engine.against(candidates) for engine in self._engines]
        return lambda words: _added([tile(words) for tile in tiles])


def _added(scores: list[np.ndarray]) -> np.ndarray:
    for more in scores[1:]:
        scores[0] += more
    return scores[0]
