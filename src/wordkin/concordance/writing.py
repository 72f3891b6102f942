"""Writing the files of an index, a chunk at a time. `index.ARRAYS` says what they hold."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import numpy as np

from wordkin.concordance.index import ARRAYS, CONTENTS, SEPARATOR, checksum
from wordkin.concordance.placing import Placed
from wordkin.corpus.chunk import UNITS
from wordkin.corpus.strings import StringTable, to_buffers
from wordkin.io.arrays import store
from wordkin.runtime.cache import file_stamp


class _Writer:
    def __init__(self, folder: Path, by_word: list[bool]) -> None:
        self.folder, self.by_word = folder, np.array(by_word)
        self.types = StringTable()
        self.relations: dict[str, int] = defaultdict(count().__next__)
        self.tokens = self.bytes = 0

    def append(self, name: str, values: object, suffix: str = "") -> None:
        store(
            self.folder / (name + suffix), np.atleast_1d(np.asarray(values).astype(ARRAYS[name], copy=False))
        )

    def add(self, part: Placed) -> None:
        chunk = part.chunk
        self.append("text", np.frombuffer(part.text, np.uint8))
        self.append("ids", self.types.add(chunk.types).take(chunk.ids))
        self.append("starts", part.starts)
        self.append("lengths", (part.ends - part.starts).clip(max=2**16 - 1))
        self.append("chunks", [self.tokens, self.bytes])
        self.append("tags", np.zeros(len(chunk)) if chunk.tags is None else chunk.tags)
        for unit, level in UNITS.items():
            self.append(unit, self.tokens + np.flatnonzero(chunk.breaks >= level))
        self._add_lines(part)
        for number, (_, arcs) in enumerate(sorted(part.arcs.items())):
            order = np.argsort(arcs.targets, kind="stable")
            labels = np.array([self.relations[name] for name in arcs.names], np.int32)
            self.append("targets", self.tokens + arcs.targets[order].astype(np.int64), str(number))
            self.append("others", (arcs.others - arcs.targets)[order], str(number))
            self.append("labels", labels[arcs.relations[order]], str(number))
        self.tokens, self.bytes = self.tokens + len(chunk), self.bytes + len(part.text)

    def _add_lines(self, part: Placed) -> None:
        steps = self.by_word[part.files]
        expected = np.append(0, part.lines[:-1] + steps[:-1])[: len(steps)]
        runs = np.flatnonzero((part.lines != expected) | (np.diff(part.files, prepend=-1) != 0))
        self.append("runs", self.tokens + runs)
        self.append("run_lines", np.column_stack([part.files[runs], part.lines[runs], steps[runs]]).ravel())

    def add_types(self) -> None:
        data, offsets = to_buffers(self.types.strings)
        self.append("types", np.insert(data, offsets, SEPARATOR[0]))
        self.append("type_starts", offsets + np.arange(len(offsets)))


def write_index(
    folder: Path, parts: Iterable[Placed], by_word: list[bool], relation_sets: list[str], checksums: list[str]
) -> None:
    """`by_word` says which files have a word on each line. `checksums` fills as `parts` are taken."""
    writer = _Writer(folder, by_word)
    for part in parts:
        writer.add(part)
    writer.add_types()
    contents = {
        "sha256": checksums,
        "relation_sets": relation_sets,
        "relations": list(writer.relations),
        "files": {path.name: (file_stamp(path), checksum(path)) for path in folder.iterdir()},
    }
    (folder / CONTENTS).write_text(json.dumps(contents), "utf-8")
