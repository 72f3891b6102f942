"""Scores as bits of surprise, which puts a hybrid's parts on one scale."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.results import Kind
from wordkin.runtime.jit import kernel

_LEAST_ABOVE = 32  # a quantile with fewer of the sample beyond it is mostly chance
_CELLS = 4096  # so many that few of them hold a knot


@dataclass(frozen=True, eq=False)
class Surprise:
    """−log2 of the share of a sample that is at least as close, interpolated between quantiles."""

    sign: float
    knots: np.ndarray
    bits: np.ndarray

    @classmethod
    def among(cls, sample: np.ndarray, kind: Kind) -> "Surprise":
        sign = 1.0 if kind == "similarity" else -1.0
        merits = np.sort(sign * sample[np.isfinite(sample)])
        if not len(merits):
            return cls(sign, np.zeros(1), np.zeros(1))
        halvings = np.arange(0, max(np.log2(len(merits) / _LEAST_ABOVE), 4), 0.5)
        knots = np.unique(merits[(len(merits) * (1 - 2**-halvings)).astype(int)])
        # Scores that only rounding tells apart would make a cliff between them.
        tolerance = 1e-9 * np.abs(knots).max()
        knots = knots[np.diff(knots, prepend=-np.inf) > tolerance]
        as_close = len(merits) - np.searchsorted(merits, knots - tolerance)
        return cls(sign, knots, np.log2(len(merits) / as_close))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        bits = np.empty(scores.shape)
        _interpolate(scores.ravel(), self.sign, self.knots, self.bits, *self._guide, bits.ravel())
        return bits

    @cached_property
    def _guide(self) -> tuple[np.ndarray, np.ndarray]:
        """The slope after each knot, and the last knot before each of some even cells from the first to the last."""
        slopes = np.append(np.diff(self.bits) / np.diff(self.knots), 0)
        cells = np.linspace(self.knots[0], self.knots[-1], _CELLS + 1)
        return slopes, (self.knots.searchsorted(cells) - 1).clip(0).astype(np.uint8)


@kernel(nogil=True, _nrt=False, error_model="numpy")
def _interpolate(scores, sign, knots, heights, slopes, guide, bits):  # type: ignore[no-untyped-def]
    """A thesaurus calls this for every pair of words, so `guide` takes the place of a search among the knots."""
    first, last = knots[0], knots[-1]
    scale = _CELLS / (last - first) if last > first else 0.0
    step = last - knots[max(len(knots) - 3, 0)] or abs(last) or 1.0
    for i in range(len(scores)):
        merit = sign * scores[i]
        if merit < last:
            merit = max(merit, first)
            n = np.uint64(guide[np.uint64(np.int64((merit - first) * scale))])
            while last > merit >= knots[n + np.uint64(1)]:
                n += np.uint64(1)
            bits[i] = slopes[n] * (merit - knots[n]) + heights[n]
        else:  # past the sample's reach the order is kept, but no one part may run away with a sum
            bits[i] = heights[-1] + math.log2(1 + (merit - last) / step)
