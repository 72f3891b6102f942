"""What every format's writer builds on: the registry, and lines of text made from columns by Arrow.

A format is one function under `register_format`, in a module that `export.py` imports. Each word is escaped
once, however often it occurs.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.runtime.progress import note

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class ExportFormat:
    """A writer of neighbours takes a `Labelled`. One of rows takes a `Query`, and returns what it wrote, in words.

    Either then takes a path for each of `paths`, and its own options as keyword-only arguments.
    """

    name: str
    write: Callable[..., Any]
    holds: Literal["neighbors", "rows"] = "neighbors"
    extensions: tuple[str, ...] = ()  # those that choose it when no format is named
    aliases: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()  # the endings of other files that it writes, in place of the extension
    labelled: bool = False  # whether it can hold relations

    @property
    def options(self) -> list[str]:
        """Each is also declared, with its help, in `settings.FormatOptions`."""
        parameters = inspect.signature(self.write).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]

    def paths(self, path: Path) -> list[Path]:
        return [path, *(path.with_name(path.stem + ending) for ending in self.beside)]


FORMATS: dict[str, ExportFormat] = {}


def register_format(name: str, **record: Any) -> Callable[[Function], Function]:
    """Register a writer. `record` holds any other fields of `ExportFormat`."""

    def register(function: Function) -> Function:
        FORMATS[name] = ExportFormat(name=name, write=function, **record)
        return function

    return register


def strings(values: Iterable[str | None]) -> pa.Array:
    return pa.array(values, pa.large_string())


def quoted(words: Iterable[str], separator: str = "\t") -> pa.Array:
    """Words, quoted where the `csv` module would quote them."""
    special = re.compile(f'[{separator}"\r\n]')
    return strings('"' + word.replace('"', '""') + '"' if special.search(word) else word for word in words)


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
