"""Finding words on shortlists, and making a batch's further lines from loose items."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from wordkin.relations.shortlists import Shortlists


def places_on(lists: "Shortlists", lines: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where each word stands on its line of the shortlists, or -1."""
    keys = (np.arange(len(lists.heads))[:, None] << 32 | lists.others.astype(np.uint32)).ravel()
    order, wanted = keys.argsort(), lines.astype(np.int64) << 32 | rows
    found = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found % lists.others.shape[1], -1)


def best_of_lines(lines: np.ndarray, merits: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The `k` best items of each line, and their ranks."""
    order = np.lexsort((-merits, lines))
    ranks = np.arange(len(order)) - lines[order].searchsorted(lines[order])
    return order[ranks < k], ranks[ranks < k]
