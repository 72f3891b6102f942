"""The weightings: how strongly a word is associated with a context.

Each is one NumPy expression over the cells that have a count. Numbers in brackets are equations of
Mohammad and Hirst (2005).
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from wordkin import association
from wordkin.errors import WordkinError, check_choice, check_number
from wordkin.model.cells import Cells, row_batches, totals
from wordkin.model.model import View
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows

Function = TypeVar("Function", bound=Callable[..., np.ndarray])

_LIMITS = {"cds": (0, 1), "shift": (1e-9, 1e9)}


@dataclass(frozen=True, eq=False)
class Weighting:
    name: str
    function: Callable[..., np.ndarray]
    parameters: dict[str, float]  # with their defaults
    is_pmi: bool
    within_relation: bool

    @property
    def definition(self) -> str:
        return inspect.getdoc(self.function) or ""

    def check(self, parameters: dict[str, float]) -> None:
        for name, value in parameters.items():
            if name not in self.parameters:
                takes = ", ".join(self.parameters) or "no parameters"
                raise WordkinError(f"The weighting {self.name!r} does not take {name}. It takes {takes}.")
            check_number(name, value, *_LIMITS.get(name, (-np.inf, np.inf)))

    def of(self, view: View, rows: slice, **parameters: float) -> np.ndarray:
        """The weights of the cells in some rows."""
        cells = Cells(view, rows, self.within_relation)
        weights = np.broadcast_to(self.function(cells, **parameters), cells.f.shape)
        if not np.isfinite(weights).all():
            raise WordkinError(f"The weighting {self.name!r} gave a weight that is not a finite number.")
        return weights.astype(np.float64, copy=False)


WEIGHTINGS: dict[str, Weighting] = {}


def keyword_defaults(function: Callable[..., object]) -> dict[str, float]:
    """The numeric parameters of a weighting or a measure: the arguments that have a default."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def register_weighting(
    name: str, *, is_pmi: bool = False, within_relation: bool = False
) -> Callable[[Function], Function]:
    """Register a function from `Cells` to their weights. Its arguments with defaults become options.

    `is_pmi` lets the `crm-mi` measures use it. With `within_relation`, totals are those of the context's
    own relation.
    """

    def register(function: Function) -> Function:
        if name in WEIGHTINGS and WEIGHTINGS[name].function.__module__ == __name__:
            raise WordkinError(f"{name!r} is one of wordkin's own weightings. Choose another name.")
        WEIGHTINGS[name] = Weighting(name, function, keyword_defaults(function), is_pmi, within_relation)
        return function

    return register


def find_weighting(name: str) -> Weighting:
    check_choice("weighting", name, WEIGHTINGS)
    return WEIGHTINGS[name]


def weigh(
    view: View,
    name: str,
    *,
    keep: Callable[[np.ndarray], np.ndarray] | None = lambda weights: weights != 0,
    threads: int | None = None,
    **parameters: float,
) -> Rows:
    """The weighted matrix, with the cells that `keep` picks; all of them if it is None."""
    weighting, counts = find_weighting(name), view.counts
    weighting.check(parameters)

    if weighting.is_pmi:
        totals(view, threads)  # add them up now, on every thread: a batch would do it on one
    data = np.empty(len(counts.data))

    def weigh_batch(rows: slice) -> np.ndarray | None:
        """The places of the cells that are kept, or None for all of them."""
        start, stop = counts.indptr[rows.start], counts.indptr[rows.stop]
        data[start:stop] = weighting.of(view, rows, **parameters)
        kept = None if keep is None else keep(data[start:stop])
        return None if kept is None or kept.all() else np.flatnonzero(kept)

    batches = row_batches(counts)
    kept = list(in_threads(weigh_batch, batches, threads))
    whole = Rows(counts.indptr, counts.indices, data, counts.n_columns)
    if all(places is None for places in kept):
        return replace(whole, indices=counts.indices.astype(np.int32, copy=False))
    return _thinned(whole, batches, kept)


def _thinned(whole: Rows, batches: list[slice], kept: list[np.ndarray | None]) -> Rows:
    """The kept cells, moved to the front of `whole.data`."""
    indptr, indices, size = np.zeros_like(whole.indptr), np.empty(len(whole.indices), np.int32), 0
    for rows, places in zip(batches, kept, strict=True):
        start, ends = whole.indptr[rows.start], whole.indptr[rows.start + 1 : rows.stop + 1]
        columns, weights, ends = whole.indices[start : ends[-1]], whole.data[start : ends[-1]], ends - start
        if places is not None:
            columns, weights, ends = columns.take(places), weights.take(places), places.searchsorted(ends)
        indptr[rows.start + 1 : rows.stop + 1] = size + ends
        indices[size : size + len(columns)], whole.data[size : size + len(columns)] = columns, weights
        size += len(columns)
    return Rows(indptr, indices[:size], whole.data[:size], whole.n_columns)


@register_weighting("binary")
def binary(cells: Cells) -> np.ndarray:
    """1 [3, 7, 8]"""
    return np.ones_like(cells.f)


@register_weighting("count")
def count(cells: Cells) -> np.ndarray:
    """f(w,c)"""
    return cells.f


@register_weighting("cp")
def cp(cells: Cells) -> np.ndarray:
    """f(w,c) / f(w) [4]"""
    return cells.f / cells.fw


@register_weighting("pmi", is_pmi=True)
def pmi(cells: Cells, cds: float = 1.0, shift: float = 1.0) -> np.ndarray:
    """log(f(w,c) N / (f(w) f(c))) [1]"""
    fc, n = cells.smoothed(cds)
    return association.pmi(cells.f, cells.fw, fc, n, shift=shift, fractional=cds != 1 or not cells.whole)


@register_weighting("ppmi", is_pmi=True)
def ppmi(cells: Cells, cds: float = 1.0, shift: float = 1.0) -> np.ndarray:
    """max(pmi, 0) (§2.2)"""
    return np.maximum(pmi(cells, cds, shift), 0)


@register_weighting("pmi-corrected", is_pmi=True)
def pmi_corrected(cells: Cells, cds: float = 1.0, shift: float = 1.0) -> np.ndarray:
    """pmi · m / (m + 1), with m = min(f(w), f(c)) [2]"""
    return association.discounted(pmi(cells, cds, shift), np.minimum(cells.fw, cells.fc))


@register_weighting("pmi-discounted", is_pmi=True)
def pmi_discounted(cells: Cells, cds: float = 1.0, shift: float = 1.0) -> np.ndarray:
    """pmi-corrected · f(w,c) / (f(w,c) + 1) (Pantel and Lin 2002)"""
    return association.discounted(pmi_corrected(cells, cds, shift), cells.f)


@register_weighting("lin-mi", is_pmi=True, within_relation=True)
def lin_mi(cells: Cells, cds: float = 1.0, shift: float = 1.0) -> np.ndarray:
    """pmi with all three totals taken inside the context's relation [28]"""
    return pmi(cells, cds, shift)


@register_weighting("local-mi")
def local_mi(cells: Cells) -> np.ndarray:
    """f(w,c) · pmi"""
    return cells.f * pmi(cells)


@register_weighting("t-score")
def t_score(cells: Cells) -> np.ndarray:
    """(f(w,c) − f(w) f(c) / N) / √f(w,c)"""
    return (cells.f - association.expected_count(cells.fw, cells.fc, cells.n)) / np.sqrt(cells.f)


@register_weighting("log-dice")
def log_dice(cells: Cells) -> np.ndarray:
    """14 + log(2 f(w,c) / (f(w) + f(c)))"""
    return association.log_dice(cells.f, cells.fw, cells.fc)


@register_weighting("log-likelihood")
def log_likelihood(cells: Cells) -> np.ndarray:
    """G² = 2 Σ O ln(O/E) over the 2×2 table, negative where f(w,c) is below chance"""
    return association.g_squared(cells.f, cells.fw, cells.fc, cells.n) * np.sign(pmi(cells))
