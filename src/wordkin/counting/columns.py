"""Choosing and naming a view's columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordkin.corpus.strings import StringTable, take, to_buffers
from wordkin.counting.vocabulary import Selection, most_frequent_first
from wordkin.counting.windows import sides
from wordkin.settings import ContextSettings

Labels = tuple[list[str], list[str] | None]  # each column's name, and its relation if it has one


@dataclass(frozen=True, eq=False)
class Columns:
    count: int
    labels: Callable[[], Labels]  # Python's strings are large, so they wait until the counting is done
    words: np.ndarray  # the context word that each column stands for
    all_kept: bool  # whether `max_contexts` left none out

    def __len__(self) -> int:
        return self.count


def window_columns(view: ContextSettings, contexts: Selection) -> Columns:
    """A column for each word, or one for each side of it, in the order of the words."""
    width = len(sides(view)) or 1
    count = min(len(contexts) * width, view.max_contexts or 2**31)

    def labels() -> Labels:
        if not view.positional:
            return contexts.names[:count], None
        names = [f"{side}:{word}" for word in contexts.names[:count] for side in sides(view)]
        return names[:count], (list(sides(view)) * len(contexts))[:count]

    return Columns(count, labels, np.arange(count) // width, count == len(contexts) * width)


def syntax_columns(
    view: ContextSettings, names: pa.Array, words: np.ndarray, totals: np.ndarray
) -> tuple[Columns, np.ndarray]:
    """The most frequent of the candidates that occur at all, and their places among the candidates."""
    occurring = most_frequent_first(names, totals)[: np.count_nonzero(totals)]
    chosen = occurring[: view.max_contexts]
    kept = take(names, chosen)

    def labels() -> Labels:
        if view.drop_relation:
            return kept.to_pylist(), None
        table = StringTable()
        data, offsets = to_buffers(kept)
        colons = np.flatnonzero(data == ord(":"))
        numbers = table.add_spans(data, offsets[:-1], colons[colons.searchsorted(offsets[:-1])])
        return kept.to_pylist(), np.array(table.strings.to_pylist(), object)[numbers].tolist()

    return Columns(len(chosen), labels, words[chosen], len(chosen) == len(occurring)), chosen


def document_columns(view: ContextSettings, totals: np.ndarray) -> tuple[Columns, np.ndarray]:
    """The units with the most targets in them, in corpus order. `document-1` is the first that has a word."""
    chosen = np.sort(np.argsort(-totals, kind="stable")[: view.max_contexts])

    def labels() -> Labels:
        return [f"{view.unit}-{number + 1}" for number in chosen], None

    return Columns(len(chosen), labels, np.empty(0, np.int64), len(chosen) == len(totals)), chosen


def column_numbers(chosen: np.ndarray, n_candidates: int) -> np.ndarray:
    """Each candidate's column, or the number of columns if it was not chosen."""
    numbers = np.full(n_candidates, len(chosen), np.int32)
    numbers[chosen] = np.arange(len(chosen))
    return numbers
