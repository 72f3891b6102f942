"""A common scale for scores of any kind: how rare it is for two random words to be this close, in bits."""

from dataclasses import dataclass

import numpy as np

from wordkin.results import Kind

_LEAST_ABOVE = 32  # a quantile with fewer of the sample beyond it is mostly chance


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
        merits = self.sign * scores
        bits = np.where(np.isnan(merits), np.nan, np.interp(merits, self.knots, self.bits))
        # Past the sample's reach the order is kept, but no one part may run away with a sum.
        beyond = merits > self.knots[-1]
        step = self.knots[-1] - self.knots[max(len(self.knots) - 3, 0)] or abs(self.knots[-1]) or 1
        bits[beyond] += np.log2(1 + (merits[beyond] - self.knots[-1]) / step)
        return bits
