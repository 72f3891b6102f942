"""Chunks of tokens in the scratch folder. They are all that counting needs of a corpus."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordkin.corpus.chunk import DOCUMENT, INSIDE, UNITS, Chunk
from wordkin.corpus.strings import from_buffers, to_buffers
from wordkin.counting.vocabulary import Tally
from wordkin.io.arrays import Stored, store


class Arcs(NamedTuple):
    """The token at `targets[i]` has the relation `names[relations[i]]` to the token at `others[i]`."""

    targets: np.ndarray
    others: np.ndarray
    relations: np.ndarray
    names: list[str]


@dataclass(frozen=True)
class StoredTally:
    data: Stored
    offsets: Stored
    counts: Stored
    width: int

    @classmethod
    def write(cls, tally: Tally, path: Path) -> "StoredTally":
        arrays = (*to_buffers(tally.words), tally.counts.ravel())
        data, offsets, counts = (store(path, array) for array in arrays)
        return cls(data, offsets, counts, tally.counts.shape[1])

    def __len__(self) -> int:
        return self.offsets.length - 1

    def words(self, start: int = 0, stop: int | None = None) -> pa.Array:
        offsets = self.offsets.read(start, None if stop is None else stop + 1)
        return from_buffers(self.data.read(offsets[0], offsets[-1]), offsets - offsets[0])

    def read(self, start: int = 0, stop: int | None = None) -> Tally:
        counts = self.counts.read(start * self.width, None if stop is None else stop * self.width)
        return Tally(self.words(start, stop), counts.reshape(-1, self.width))


@dataclass(frozen=True)
class StoredChunk:
    tally: StoredTally
    ids: Stored
    breaks: Stored
    tags: Stored | None
    opening: int  # the unit that begins at its first token
    closing: int
    later_units: Mapping[int, int]  # how many of each unit begin after its first token
    arcs: Mapping[str, tuple[Stored, list[str]]] = field(default_factory=dict)  # for each set of relations

    @classmethod
    def write(cls, chunk: Chunk, path: Path, arcs: Mapping[str, Arcs] | None = None) -> "StoredChunk":
        """The chunk's types must be distinct, and no other thread may write to `path`."""
        return cls(
            StoredTally.write(Tally.of(chunk), path),
            store(path, chunk.ids),
            store(path, chunk.breaks),
            None if chunk.tags is None else store(path, chunk.tags),
            int(chunk.breaks[0]) if len(chunk) else INSIDE,
            chunk.closing,
            {unit: int(np.count_nonzero(chunk.breaks[1:] >= unit)) for unit in UNITS.values()},
            {name: (store(path, np.concatenate(a[:3])), a.names) for name, a in (arcs or {}).items()},
        )

    def __len__(self) -> int:
        return self.ids.length

    def units(self, unit: int) -> int:
        return self.later_units[unit] + (self.opening >= unit)

    def read(self) -> Chunk:
        breaks = self.breaks.read()
        breaks[0] = self.opening
        tags = None if self.tags is None else self.tags.read()
        return Chunk(self.tally.words(), self.ids.read(), breaks, self.closing, tags)

    def read_arcs(self, relations: str) -> Arcs:
        stored, names = self.arcs[relations]
        targets, others, labels = stored.read().reshape(3, -1)
        return Arcs(targets, others, labels, names)


def chained(chunks: Iterable[StoredChunk]) -> list[StoredChunk]:
    """The chunks that have tokens, each opened by whatever ended before it. The first opens a document."""
    ended, kept = DOCUMENT, []
    for chunk in chunks:
        if len(chunk):
            kept.append(replace(chunk, opening=max(chunk.opening, ended)))
        ended = chunk.closing if len(chunk) else max(ended, chunk.closing)
    return kept
