"""Lines of text made from columns by Arrow, with each word escaped once however often it occurs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.runtime.progress import note


def strings(values: Iterable[str | None]) -> pa.Array:
    return pa.array(values, pa.large_string())


def score_texts(scores: np.ndarray) -> pa.Array:
    """Null stands for the score of an accepted pair that has none."""
    return pa.array(scores, from_pandas=True).cast(pa.large_string())


def joined(*columns: Any) -> memoryview:
    """The UTF-8 text of each row's cells, end to end. A string stands in every row; a null drops its row."""
    cells = [
        pa.scalar(column, pa.large_string()) if isinstance(column, str) else _as_text(column)
        for column in columns
    ]
    rows = pc.binary_join_element_wise(*cells, pa.scalar("", pa.large_string()))
    if not len(rows):
        return memoryview(b"")
    _, offsets, text = rows.buffers()
    return memoryview(text)[: np.frombuffer(offsets, np.int64)[len(rows)]]


def _as_text(column: np.ndarray | pa.Array) -> pa.Array:
    return (pa.array(column) if isinstance(column, np.ndarray) else column).cast(pa.large_string())


class Spelling:
    """How one format writes each word. `spell` gives None for a word that it cannot hold."""

    def __init__(self, names: Sequence[str], spell: Callable[[str], str | None]) -> None:
        self._names, self._spelled = names, strings(map(spell, names))
        self._asked = np.zeros(len(names), bool)

    def __getitem__(self, numbers: np.ndarray) -> pa.Array:
        self._asked[numbers] = True
        return self._spelled.take(numbers)

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        return self[numbers].is_valid().to_numpy(zero_copy_only=False)

    def report(self, why: str) -> None:
        lost = np.flatnonzero(self._asked & self._spelled.is_null().to_numpy(zero_copy_only=False))
        if len(lost):
            shown = ", ".join(repr(self._names[number][:40]) for number in lost[:5].tolist())
            note(f"Left out {len(lost):,} words {why}: {shown}{', …' if len(lost) > 5 else '.'}")
