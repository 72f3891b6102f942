"""The words that are considered for a head word's entry: its nearest, and some that other evidence puts forward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

NEAREST = 80  # these come first in a shortlist, and every word on it is judged against them
JUDGED_AT_ONCE = 128  # shortlists


class PatternCounts(NamedTuple):
    """How often the head word of each line is seen with each partner, in each of PATTERNS."""

    lines: np.ndarray
    partners: np.ndarray
    patterns: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Shortlists:
    """Rows of the model. `others` has a line for each of `heads`, with -1 where there is no word."""

    heads: np.ndarray
    others: np.ndarray
    scores: np.ndarray  # higher is closer
    patterns: PatternCounts | None = None  # once they have been read

    def __getitem__(self, lines: slice | np.ndarray) -> "Shortlists":
        return Shortlists(self.heads[lines], self.others[lines], self.scores[lines])

    @property
    def listed(self) -> np.ndarray:
        return self.others >= 0

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Flat. Where there is no word, the head word stands in."""
        heads = self.heads.repeat(self.others.shape[1])
        return heads, np.where(self.listed.ravel(), self.others.ravel(), heads)

    def places(self, lines: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Where each word stands on its line, or -1."""
        keys = (np.arange(len(self.heads))[:, None] << 32 | self.others.astype(np.uint32)).ravel()
        order, wanted = keys.argsort(), lines.astype(np.int64) << 32 | rows
        found = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, found % self.others.shape[1], -1)

    def best_of(self, lines: np.ndarray, rows: np.ndarray, merits: np.ndarray, k: int) -> np.ndarray:
        """Of some words for each line, the `k` best, laid out as `others` is."""
        best, ranks = best_of_lines(lines, merits, k)
        more = np.full((len(self.heads), ranks.max(initial=-1) + 1), -1, np.int32)
        more[lines[best], ranks] = rows[best]
        return more


def best_of_lines(lines: np.ndarray, merits: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The `k` best items of each line, and their ranks."""
    order = np.lexsort((-merits, lines))
    ranks = np.arange(len(order)) - lines[order].searchsorted(lines[order])
    return order[ranks < k], ranks[ranks < k]


def padded(lines: Sequence[Sequence[int]]) -> np.ndarray:
    """Lists of rows as one array."""
    more = np.full((len(lines), max(map(len, lines), default=0)), -1, np.int32)
    for line, rows in zip(more, lines, strict=True):
        line[: len(rows)] = rows
    return more
