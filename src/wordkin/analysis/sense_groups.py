"""Sorting a word's contexts into senses, from how alike each two are and how strong each is.

Contexts are first gathered into small, tight groups along the links to their nearest. Groups that are about the
same thing, as the rodents and the predators of `mouse` are, are then joined.
"""

from collections.abc import Iterator

import numpy as np

_LINKS = 10  # each context is linked to this many that are most like it
_APART = 0.75  # two groups are one while they have this share of the links that chance would give them
_ALIKE = 0.5  # two groups are one sense if their contexts are this much as alike as those within each
_LEAST_SHARE = 0.04  # of the contexts' strength


def links_of(likeness: np.ndarray) -> np.ndarray:
    """The likeness of two contexts, where one is among the other's nearest."""
    floor = np.sort(likeness, axis=1)[:, -_LINKS:][:, :1]
    return np.where((likeness >= floor) | (likeness >= floor.T), likeness, 0) + 1e-9


def sense_groups(likeness: np.ndarray, strengths: np.ndarray, wanted: int | None) -> list[np.ndarray]:
    """The members of each group, the strongest group first. Stray contexts are in none."""
    links = links_of(likeness)
    groups = _linked(links, strengths, wanted)
    if wanted is None:
        groups = _joined(groups, likeness, strengths)
        large = [group for group in groups if strengths[group].sum() >= _LEAST_SHARE * strengths.sum()]
        groups = large or groups
    return sorted(_settled(groups, links), key=lambda group: -strengths[group].sum())


def _merges(links: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Each grouping, and how many times as linked as chance its two closest groups are, which then merge."""
    between, labels = links / links.sum(), np.arange(len(links))
    degrees = between.sum(1)
    np.fill_diagonal(between, -np.inf)
    for _ in range(len(links)):
        ratios = between / np.outer(degrees, degrees)
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        yield labels, ratios[first, second]
        between[first] = between[:, first] = between[first] + between[second]
        between[second] = between[:, second] = -np.inf
        degrees[first] += degrees[second]
        labels = np.where(labels == second, first, labels)


def _linked(links: np.ndarray, strengths: np.ndarray, wanted: int | None) -> list[np.ndarray]:
    """The groups where merging stops, or the last grouping that has as many large ones as are wanted."""
    groups: list[np.ndarray] = [np.arange(len(links))]
    least = _LEAST_SHARE / (1 + wanted // 6) if wanted else _LEAST_SHARE / 2  # the more, the smaller
    for labels, closeness in _merges(links):
        shares = np.bincount(labels, strengths) / strengths.sum()
        large = np.argsort(-shares, kind="stable")[: (shares >= least).sum()]
        if len(large) >= min(wanted or 1, len(groups)):
            groups = [np.flatnonzero(labels == label) for label in large[:wanted]]
        if wanted is None and closeness < _APART:
            break
    return groups


def _joined(groups: list[np.ndarray], likeness: np.ndarray, strengths: np.ndarray) -> list[np.ndarray]:
    groups = list(groups)
    while len(groups) > 1:
        members = np.array([np.bincount(group, strengths[group], len(strengths)) for group in groups])
        pairs = np.outer(members.sum(1), members.sum(1)) - np.diag(np.square(members).sum(1))
        means = members @ likeness @ members.T / (pairs + 1e-9) + 1e-9
        ratios = np.triu(means / np.sqrt(np.outer(means.diagonal(), means.diagonal())), 1)
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        if ratios[first, second] < _ALIKE:
            break
        groups[first] = np.append(groups[first], groups.pop(second))
    return groups


def _settled(groups: list[np.ndarray], links: np.ndarray) -> list[np.ndarray]:
    """An early merge is never undone, so each context now moves to the group that has most of its links."""
    members = np.concatenate(groups)
    chosen = np.array([links[np.ix_(members, group)].sum(1) for group in groups]).argmax(axis=0)
    settled = [members[chosen == number] for number in range(len(groups))]
    return settled if all(map(len, settled)) else groups
