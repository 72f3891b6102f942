"""A word's senses: its contexts in groups, and the neighbours that go with each.

It is the contexts that are clustered, since the nearest neighbours often all belong to the commonest sense:
the hundred nearest to `mercury` are chemicals, while `venus` and `freddie` are among its best contexts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Unpack
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from wordkin import kwargs
from wordkin.association import discounted, pmi
from wordkin.errors import WordkinError, check_integer
from wordkin.io.paths import PathLike
from wordkin.model.cells import totals
from wordkin.model.model import Model, View
from wordkin.options import with_options
from wordkin.results import Neighbors, Table, Tabular
from wordkin.runtime.progress import note
from wordkin.runtime.threads import in_threads
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import MAX_K, PRIMARY
from wordkin.sparse import expand_ranges, row_sums, unit_rows
from wordkin.tags import split_tag

MAX_SENSES = 20

_CONTEXTS = 200  # a word's strongest, which are the ones clustered
_LINKS = 10  # each context is linked to this many that are most like it
_APART = 0.5  # two groups are one sense while they have this share of the links that chance would give them
_LEAST_SHARE = 0.04  # of the contexts' strength
_SEARCHED = 4000  # neighbours among which a minor sense looks for its own
_LEAST_NEIGHBORS = 8
_TELLING = 8
_OWN_CONTEXT = 0.05  # in a profile of length 1, what a context gets for being in the sense's own group

_SCANNED_CELLS = 1 << 18
_ROW_TOTALS: WeakKeyDictionary[View, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class SenseGroup:
    number: int  # from 1, the strongest first
    neighbors: Neighbors
    contexts: list[str]  # those that tell it apart best
    share: float  # of the strength of the word's best contexts, which is not its share of occurrences
    columns: np.ndarray = field(repr=False)  # all its contexts


class Senses(Tabular, list[SenseGroup]):
    """The senses of `word`, found in the model's `view`: None for the primary one."""

    def __init__(
        self, found: Iterable[SenseGroup], word: str, view: str | None, weights: "ContextWeights"
    ) -> None:
        super().__init__(found)
        self.word, self.view, self._weights = word, view, weights

    def to_table(self) -> Table:
        """A row for each neighbour: `word`, `sense`, `neighbor`, `score`, and the sense's `contexts`."""
        rows = (
            {"word": self.word, "sense": sense.number, "neighbor": neighbor, "score": score}
            | {"contexts": ", ".join(sense.contexts)}
            for sense in self
            for neighbor, score in sense.neighbors
        )
        return Table.from_rows(rows, ("word", "sense", "neighbor", "score", "contexts"))

    def summary(self, most: int = 12) -> Table:
        """A row for each sense."""
        return Table(
            {
                "word": [self.word] * len(self),
                "sense": [sense.number for sense in self],
                "neighbors": [", ".join(word for word, _ in sense.neighbors[:most]) for sense in self],
                "contexts": [", ".join(sense.contexts) for sense in self],
            }
        )

    def _shown(self) -> tuple[str, Table]:
        return "", self.summary()

    def voting(self, model: Model) -> Callable[[list[str]], np.ndarray]:
        """A function that says how well each of an occurrence's contexts goes with each sense."""
        view, profiles = self._weights.view, self._profiles(model)

        def by_context(names: list[str]) -> np.ndarray:
            return np.vstack([profiles, np.zeros(len(self))])[[columns.get(name, -1) for name in names]]

        def by_row(words: list[str]) -> np.ndarray:
            rows = np.array([model.index.get(word, -1) for word in words], int)
            return unit_rows(self._weights.rows(rows.clip(0))) @ profiles * (rows >= 0)[:, None]

        # Under a second order, the words around an occurrence vote through their own contexts.
        if model.settings.views[self.view or PRIMARY].order == 2:
            return by_row
        columns = {view.contexts[c]: c for c in view.counts.row(model.index[self.word])[0].tolist()}
        return by_context

    def _profiles(self, model: Model) -> np.ndarray:
        """A column for each sense: the sum of its neighbours' rows, and a little for its own contexts."""
        if self._weights.view is not (model.primary if self.view is None else model.views.get(self.view)):
            raise WordkinError("These senses were found in another model. Find them again in this one.")
        profiles = np.zeros((self._weights.view.counts.n_columns, len(self)))
        for profile, sense in zip(profiles.T, self, strict=True):
            rows = np.array([model.index[word] for word, _ in sense.neighbors if word in model.index], int)
            profile += unit_rows(self._weights.rows(rows)).sum(axis=0)
            profile /= np.linalg.norm(profile) or 1
            profile[sense.columns] += _OWN_CONTEXT
        return profiles


@with_options
def senses(
    scorer: Scorer | PathLike,
    word: str,
    k: int = 40,
    *,
    groups: int | None = None,
    **options: Unpack[kwargs.QueryOptions],
) -> Senses:
    """The `k` nearest neighbours of `word` by sense, and further ones for a sense that has few of those.

    `groups` asks for that many senses.
    """
    check_integer("k", k, 1, MAX_K)
    if groups is not None:
        check_integer("groups", groups, 1, MAX_SENSES)
    query = as_scorer(scorer).using(**options)
    model, word = query.scorer.require_space("senses").model, query.require(word)
    if word not in model.index:
        raise WordkinError(f"{word!r} is not in the corpus, so it has no contexts to tell senses by.")
    neighbors = query.most_similar(word, max(k, _SEARCHED))
    name, view = [(None, model.primary), *model.views.items()][-1]  # the widest
    pruned = model.blend is not None and model.blend.cells is not None
    unshifted = ContextWeights(view, _expected_totals(model, name) if name and pruned else _totals(view))
    weights, columns, strengths = _best_contexts(unshifted, model.index[word], word)
    words = weights.columns(columns)
    # The word itself has every one of these contexts, and would link them all to each other.
    row = model.index[word]
    words.data[words.indptr[row] : words.indptr[row + 1]] = 0
    links = _links(words)
    found = _groups(links, strengths, groups)
    rows = np.array([model.index.get(neighbor, row) for neighbor, _ in neighbors], int)
    listed = _share_out(words[rows], strengths, found, k)

    def sense(number: int, members: np.ndarray, places: np.ndarray) -> SenseGroup:
        loyalty = links[np.ix_(members, members)].sum(1) / links[members].sum(1)
        best = columns[members[np.argsort(-strengths[members] * loyalty, kind="stable")]]
        share = float(strengths[members].sum() / (strengths.sum() or 1))
        own = Neighbors(neighbors[place] for place in places.tolist())
        return SenseGroup(
            number, own, [view.contexts[column] for column in best[:_TELLING].tolist()], share, best
        )

    filled = [(members, places) for members, places in zip(found, listed, strict=True) if len(places)]
    if len(filled) < (groups or 1):
        note(f"{word!r} has the contexts and neighbours for only {len(filled)} senses.")
    return Senses((sense(number, *each) for number, each in enumerate(filled, 1)), word, name, weights)


class Margins(NamedTuple):
    """The totals of a view."""

    rows: np.ndarray
    columns: np.ndarray


@dataclass(frozen=True, eq=False)
class ContextWeights:
    """A few rows or columns of a view, weighted without weighing the whole matrix.

    A weight is the positive part of `pmi-discounted`, after `shift` bits have been taken off the PMI.
    """

    view: View
    totals: Margins
    shift: float = 0.0

    def rows(self, rows: np.ndarray) -> csr_array:
        indptr, distinct = self.view.counts.indptr, np.unique(rows)
        return self._weighted(expand_ranges(indptr[distinct], indptr[distinct + 1])[0])[rows]

    def columns(self, columns: np.ndarray) -> csr_array:
        """A matrix with every word's row, cut down to these columns."""
        indices, wanted = self.view.counts.indices, np.zeros(self.view.counts.n_columns, bool)
        wanted[columns] = True

        def find(start: int) -> np.ndarray:
            return start + np.flatnonzero(wanted.take(indices[start : start + _SCANNED_CELLS]))

        starts = range(0, len(indices), _SCANNED_CELLS)
        return self._weighted(np.concatenate([np.empty(0, np.int64), *in_threads(find, starts)]))[:, columns]

    def _weighted(self, cells: np.ndarray) -> csr_array:
        counts = self.view.counts
        rows, columns = (
            np.repeat(np.arange(len(counts)), np.diff(cells.searchsorted(counts.indptr))),
            counts.indices[cells],
        )
        f, fw, fc = counts.data[cells].astype(float), self.totals.rows[rows], self.totals.columns[columns]
        weights = discounted(
            discounted(pmi(f, fw, fc, self.totals.rows.sum()) - self.shift, f), np.minimum(fw, fc)
        )
        kept = weights > 1e-9
        return csr_array((weights[kept], (rows[kept], columns[kept])), (len(counts), counts.n_columns))


def _totals(view: View) -> Margins:
    if view not in _ROW_TOTALS:
        _ROW_TOTALS[view] = row_sums(view.counts.indptr, view.counts.data)
    return Margins(_ROW_TOTALS[view], totals(view).columns)


def _expected_totals(model: Model, name: str) -> Margins:
    """A pruned view has lost its totals, but the primary counts show how many contexts each word had."""
    length = max(
        model.summary["tokens"] / model.summary["documents"], 2
    )  # a document's end cuts a window short
    wide, narrow = (
        (1 - np.arange(1, view.window + 1) / length).clip(min=0).sum()
        for view in (model.settings.views[name], model.settings.primary)
    )
    width = wide / narrow
    rows, columns = _totals(model.primary)
    both_sides = np.bincount(np.arange(len(columns)) // 2, columns, len(model.views[name].contexts))
    return Margins(rows.clip(min=1) * width, both_sides.clip(min=1) * width)


def _best_contexts(
    plain: ContextWeights, row: int, word: str
) -> tuple[ContextWeights, np.ndarray, np.ndarray]:
    """A weighting fit for the word, its strongest contexts, and their strengths."""
    view = plain.view
    own, counts = view.counts.row(row)
    itself = {word, split_tag(word)[0], f"left:{word}", f"right:{word}"}

    def strongest(weights: ContextWeights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cells = weights.rows(np.array([row]))
        strengths = cells.data * np.log1p(counts[own.searchsorted(cells.indices)])
        best = np.argsort(-strengths, kind="stable")[:_CONTEXTS]
        best = best[[view.contexts[column] not in itself for column in cells.indices[best].tolist()]]
        return cells.indices[best], strengths[best], cells.data[best]

    # Weak associations link everything to everything, so up to a bit is taken off: less where PMIs are small.
    unshifted = strongest(plain)[2]
    if unshifted.max(initial=0) < 0.5:  # it goes with everything, as in a corpus of only its own two topics
        return plain, *strongest(replace(plain, shift=-1))[:2]
    weights = replace(plain, shift=min(1.0, float(np.median(unshifted)) / 2))
    return weights, *strongest(weights)[:2]


def _links(words: csr_array) -> np.ndarray:
    """The cosine of two contexts over the words that have them, where one is among the other's nearest."""
    contexts = unit_rows(words.T.tocsr())
    cosines = (contexts @ contexts.T).toarray()
    np.fill_diagonal(cosines, 0)
    floor = np.sort(cosines, axis=1)[:, -_LINKS:][:, :1]
    return np.where((cosines >= floor) | (cosines >= floor.T), cosines, 0) + 1e-9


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


def _groups(links: np.ndarray, strengths: np.ndarray, wanted: int | None) -> list[np.ndarray]:
    """The members of each group, the strongest group first. Stray contexts are in none."""
    groups: list[np.ndarray] = [np.arange(len(links))]
    for labels, closeness in _merges(links):
        shares = np.bincount(labels, strengths) / strengths.sum()
        least = _LEAST_SHARE / (1 + (wanted or 0) // 6)  # the more senses are wanted, the smaller they may be
        large = np.argsort(-shares, kind="stable")[: (shares >= least).sum()]
        if len(large) >= min(wanted or 1, len(groups)):
            groups = [np.flatnonzero(labels == label) for label in large[:wanted]]
        if wanted is None and closeness < _APART:
            break
    return groups


def _share_out(words: csr_array, strengths: np.ndarray, groups: list[np.ndarray], k: int) -> list[np.ndarray]:
    """For each group, the places of its neighbours: those of the first `k`, then others that clearly fit."""
    fits = np.column_stack([words[:, g] @ strengths[g] / (np.linalg.norm(strengths[g]) or 1) for g in groups])
    best, clear = fits.argmax(axis=1), fits.max(axis=1) > 0.6 * fits.sum(axis=1)
    listed = []
    for number in range(len(groups)):
        near, far = np.flatnonzero(best[:k] == number), k + np.flatnonzero(((best == number) & clear)[k:])
        merits = fits[far, number] / far**0.25  # fit counts for more than nearness to the word as a whole
        far = far[np.argsort(-merits, kind="stable")[: max(min(_LEAST_NEIGHBORS, k) - len(near), 0)]]
        listed.append(np.append(near, np.sort(far)))
    return listed
