"""What a use of a word, which is a sense or a facet, is about: a weight for every context of the view."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wordkin.analysis.word_contexts import WordContexts
from wordkin.sparse import reciprocal

SEARCHED = 4000  # neighbours among which a use looks for its own

_OWN_CONTEXT = 0.5  # the length of a use's own contexts in its profile, beside 1 for what they go with


@dataclass(frozen=True, eq=False)
class Profiles:
    """`members` has a column for each use, with the part that each of the word's contexts has in it."""

    own: WordContexts
    members: np.ndarray

    @classmethod
    def of(cls, own: WordContexts, groups: Sequence[np.ndarray]) -> Self:
        members = np.zeros((len(own.columns), len(groups)))
        for column, group in zip(members.T, groups, strict=True):
            column[group] = own.strengths[group]
        return cls(own, members)

    @cached_property
    def weights(self) -> np.ndarray:
        """Its own contexts, and the contexts of those: the second order of Schütze (1998)."""
        weights = _unit_columns(self.own.second_order.T @ self.members)
        weights[self.own.columns] += _OWN_CONTEXT * _unit_columns(self.members)
        return weights

    def with_neighbors(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        """`weights`, with as much again for the contexts of each use's neighbours."""
        sums = np.zeros(self.weights.shape)
        for column, near in zip(sums.T, rows, strict=True):
            column += self.own.own_rows(near).sum(axis=0)
        return _unit_columns(self.weights + _unit_columns(sums))

    def fits(self, rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Each word's cosine with each profile, and 1 more for a group that has it as a context."""
        fits = self.own.own_rows(rows) @ self.weights + self.having(rows, names)
        return fits * (rows != self.own.row)[:, np.newaxis]

    def having(self, rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Each use's share of the word's contexts that have this name, or this word in any relation."""
        own, rows = self.own, rows[:, np.newaxis]
        same = np.equal.outer(np.array(names, object), np.array(own.names, object))
        parts = (same | (rows >= 0) & (rows == own.rows)) @ self.members
        return parts * reciprocal(parts.sum(axis=1))[:, np.newaxis]

    def merits(self, neighbors: Sequence[str], k: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The places of the first `k` neighbours and of the `most` likeliest for each use, and their merits for each.

        A merit is the cosine with the profile, set back for a name, a rare word and a distant neighbour.
        """
        own, rows = self.own, self.own.rows_of(neighbors)
        places = np.arange(len(rows))
        standing = own.ordinary(rows) * own.familiar(rows) * (rows >= 0) / (1 + places / 5) ** 0.25
        # The contexts that they share with the word are at hand for all, and say which are worth a closer look.
        shared = (own.holders[rows] @ self.members) * standing[:, np.newaxis]
        places = np.union1d(places[:k], np.argsort(-shared, axis=0, kind="stable")[:most].ravel())
        cosines = own.own_rows(rows[places]) @ _unit_columns(self.weights)
        return places, cosines * standing[places, np.newaxis]


def _unit_columns(matrix: np.ndarray) -> np.ndarray:
    return matrix * reciprocal(np.linalg.norm(matrix, axis=0))
