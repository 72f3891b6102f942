"""Counting the words within a window, a sentence or a paragraph."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, UNITS
from wordkin.counting import kernels
from wordkin.counting.accumulation import Occurrences, RowBlock, accumulate
from wordkin.errors import WordkinError
from wordkin.settings import ContextSettings

MAX_UNIT_TOKENS = 50_000  # every pair in a sentence or paragraph is counted
_EXACT_HARMONIC = 24  # further out, 1/d is rounded to about ten decimal places


def boundary(view: ContextSettings) -> int:
    """The smallest unit that the view's windows never cross."""
    return UNITS.get(view.context, DOCUMENT)


def reach(view: ContextSettings) -> int:
    return view.window if view.context == "window" else MAX_UNIT_TOKENS


def scale(view: ContextSettings) -> int:
    """The integer that stands for a count of 1, chosen so that a taper's weights are integers too."""
    if view.taper == "harmonic":
        return math.lcm(*range(1, min(view.window, _EXACT_HARMONIC) + 1))
    return view.window if view.taper == "linear" else 1


def weights(view: ContextSettings) -> np.ndarray:
    """The scaled weight of each distance, from 1."""
    distances = np.arange(1, reach(view) + 1, dtype=np.int64)
    if view.taper == "harmonic":
        return (scale(view) + distances // 2) // distances
    return distances[::-1].copy() if view.taper == "linear" else np.ones_like(distances)


def largest_count(view: ContextSettings, frequency: int) -> int:
    """A bound on the scaled counts of a word that occurs so often."""
    return 2 * frequency * int(weights(view).sum())


def sides(view: ContextSettings) -> tuple[str, ...]:
    """The relations of a word's columns, if it has any."""
    return () if not view.positional else ("left", "right") if view.side == "both" else (view.side,)


def count_windows(
    stream: np.ndarray, found: Occurrences, view: ContextSettings, n_columns: int, threads: int
) -> Iterator[RowBlock]:
    """`stream` has each token's number as a context, and the OPENS bit at the view's boundaries."""
    left, right = (weights(view)[: 0 if view.side == other else None] for other in ("right", "left"))
    if view.context == "window":
        terms = np.diff(found.offsets) * (len(left) + len(right))
    else:
        terms = _unit_sizes(stream, found, view.context)
    kernel = partial(kernels.sum_windows, stream, left, right, int(len(sides(view)) == 2))
    return accumulate(kernel, found.of, terms, n_columns, threads)


def _unit_sizes(stream: np.ndarray, found: Occurrences, unit: str) -> np.ndarray:
    """For each row, the sum of the sizes of the units around its occurrences."""
    step = 1 << 19
    starts = np.concatenate(
        [at + np.flatnonzero(stream[at : at + step] < 0) for at in range(0, len(stream), step)]
    )
    sizes = np.diff(starts)
    if sizes.max() > MAX_UNIT_TOKENS:
        raise WordkinError(
            f"A {unit} has more than {MAX_UNIT_TOKENS:,} words, the limit for --context {unit}. "
            "End sentences with punctuation and paragraphs with tabs or line ends, or use --window."
        )
    around = np.repeat(sizes.astype(np.uint16), sizes)
    running = np.zeros(len(found.offsets), np.int64)
    for at in range(0, len(found.places), step):
        first, last = found.offsets.searchsorted([at, at + step], "right")
        sums = around.take(found.places[at : at + step]).cumsum(dtype=np.int64)
        running[first:last] += sums[found.offsets[first:last] - at - 1]
        running[last:] += sums[-1]
    return np.diff(running)
