"""Some rows of a count matrix with their totals, as a weighting sees it."""

from dataclasses import replace
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from wordkin.io.arrays import release
from wordkin.model.model import View, take_rows
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, batches

_BATCH_CELLS = 1 << 16  # NumPy's temporaries for a batch this long stay in the processor's cache
_RELEASED_CELLS = 1 << 22


def row_batches(rows: Rows, cells: int = _BATCH_CELLS) -> list[slice]:
    return batches(rows.lengths, cells)


class Totals:
    """The column totals of a view. Each column is in a group: its relation, or the one group of all."""

    def __init__(self, view: View, threads: int | None) -> None:
        counts = view.counts
        step = max(_BATCH_CELLS * 4, counts.n_columns)

        def add_up(start: int) -> np.ndarray:
            cells = slice(start, start + step)
            return np.bincount(counts.indices[cells], counts.data[cells], counts.n_columns)

        self.columns = np.zeros(counts.n_columns)
        for n, sums in enumerate(in_threads(add_up, range(0, len(counts.data), step), threads), 1):
            self.columns += sums  # in order, so that fractions round alike with any threads
            if n * step % _RELEASED_CELLS < step:
                release(counts.indices)
                release(counts.data)
        self.grand = float(self.columns.sum())
        self._labels = view.relations
        self._smoothed: dict[tuple[float, bool], tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def relations(self) -> tuple[list[str], np.ndarray]:
        """The distinct relations, and each column's position among them."""
        labels = self._labels or [""] * len(self.columns)
        numbers = {name: i for i, name in enumerate(dict.fromkeys(labels))}
        return list(numbers), np.array([numbers[label] for label in labels], np.int64)

    def smoothed(self, cds: float, within_relation: bool) -> tuple[np.ndarray, np.ndarray]:
        """f(c)^cds for each column, and the sum of those: one, or one for each column's relation."""
        found = self._smoothed.get((cds, within_relation))
        if found is None:
            powers = np.where(self.columns > 0, self.columns**cds, 0)
            relation = self.relations[1] if within_relation else None
            found = powers, powers.sum() if relation is None else np.bincount(relation, powers)[relation]
            self._smoothed = {(cds, within_relation): found}
        return found


_totals: WeakKeyDictionary[View, Totals] = WeakKeyDictionary()
_totals_lock = Lock()


def totals(view: View, threads: int | None = 1) -> Totals:
    with _totals_lock:
        if view not in _totals:
            _totals[view] = Totals(view, threads)
        return _totals[view]


def share_totals(whole: View, part: View) -> View:
    """Make `part`, which holds some of a view's rows, use the totals of all of them."""
    _totals[part] = totals(whole)
    return part


def take_view(view: View, rows: np.ndarray | None) -> View:
    """Some words of a view. They keep the whole view's totals, and so their weights."""
    return view if rows is None else share_totals(view, replace(view, counts=take_rows(view.counts, rows)))


class Cells:
    """Float arrays with an entry for each cell that has a count.

    `f` is f(w,c), `fw` the word's total, `fc` the context's total and `n` the grand total.
    """

    def __init__(self, view: View, rows: slice, within_relation: bool = False) -> None:
        bounds = view.counts.indptr[rows.start : rows.stop + 1]
        cells = slice(bounds[0], bounds[-1])
        self.f = view.counts.data[cells].astype(np.float64)
        self.whole = view.counts.data.dtype.kind in "iu"  # whether the counts are whole numbers
        self._view, self._columns = view, view.counts.indices[cells]
        self._within_relation = within_relation and view.relations is not None
        self.fw = self._word_totals(np.diff(bounds))

    def _word_totals(self, lengths: np.ndarray) -> np.ndarray:
        lengths = lengths[lengths > 0]
        if not self._within_relation:
            return np.repeat(np.add.reduceat(self.f, np.cumsum(lengths) - lengths), lengths)
        names, relation = totals(self._view).relations
        group = np.repeat(np.arange(len(lengths)) * len(names), lengths) + relation[self._columns]
        return np.bincount(group, self.f)[group]

    @property
    def fc(self) -> np.ndarray:
        return totals(self._view).columns.take(self._columns)

    @property
    def n(self) -> np.ndarray:
        return self.smoothed(1)[1]

    def smoothed(self, cds: float) -> tuple[np.ndarray, np.ndarray]:
        """`fc` and `n` under context distribution smoothing: f(c)^cds, and the sum of those."""
        powers, total = totals(self._view).smoothed(cds, self._within_relation)
        return powers.take(self._columns), total.take(self._columns) if self._within_relation else total
