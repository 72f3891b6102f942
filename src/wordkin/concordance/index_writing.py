"""Writing the arrays of an `Index`, from a stream of tokens."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np

from wordkin.concordance.corpus_files import CorpusFile
from wordkin.concordance.index import ARRAYS, CONTENTS, LINE_BITS, SEPARATOR, checksum
from wordkin.corpus.chunk import UNITS, Chunk, Offsets
from wordkin.corpus.formats import Document
from wordkin.corpus.sources import Source
from wordkin.corpus.stream import Stream
from wordkin.corpus.strings import StringTable, from_list, take, to_buffers
from wordkin.corpus.subcorpus import MAX_CITED_CHARACTERS, Chooser, flat, written
from wordkin.counting.repeats import find_repeats
from wordkin.counting.spills import StoredChunk
from wordkin.counting.workers import Workers
from wordkin.io.arrays import new_file, store
from wordkin.runtime.cache import file_stamp

_MOST_FIELDS = 100  # of a document
_FIELDS_AT_ONCE = 10_000


def write_index(folder: Path, stream: Stream, files: Sequence[CorpusFile], lemmas: Mapping[str, str]) -> None:
    """The stream must give offsets.

    `files` say which documents of each source were counted, and `lemmas` which word each folded form counted as.
    """
    writer = _Writer(folder, np.array([source.format.parsed for source in stream.sources]))
    types = StringTable()
    numbers = {source: number for number, source in enumerate(stream.sources)}

    def counted(source: Source, documents: Iterable[Document]) -> Iterator[Document]:
        number = numbers[source]
        return writer.noting_fields(
            number, Chooser(files[number].where).chosen(documents), files[number].text_fields
        )

    stream.sieve = counted
    forms, folded = StringTable(from_list(list(lemmas))), types.add(from_list(list(lemmas.values())))
    for chunk in _noting_repeats(stream, writer) if stream.settings.counts_repeats_once else stream:
        found = forms.find(chunk.types)
        ids = np.append(folded, 0).astype(np.int32)[found]
        ids[found < 0] = types.add(take(chunk.types, np.flatnonzero(found < 0)))
        writer.add(chunk, ids.take(chunk.ids))
    data, starts = to_buffers(types.strings)
    writer.append("types", np.insert(data, starts, SEPARATOR[0]))
    writer.append("type_starts", starts + np.arange(len(starts)))
    writer.append("frequencies", np.pad(writer.frequencies, (0, len(starts) - 1 - len(writer.frequencies))))
    contents = {
        "has_tags": writer.has_tags,
        "sha256": [record["sha256"] for record in stream.records],
        "relation_sets": stream.settings.relation_sets,
        "relations": list(writer.relations),
        "columns": list(writer.columns),
        "files": {path.name: (file_stamp(path), checksum(path)) for path in folder.iterdir()},
    }
    (folder / CONTENTS).write_text(json.dumps(contents), "utf-8")


def _noting_repeats(chunks: Iterable[Chunk], writer: "_Writer") -> Iterator[Chunk]:
    folder = writer.folder / "repeats"
    folder.mkdir()
    stored, path = [], new_file(folder)
    for chunk in chunks:
        if len(chunk):
            stored.append(StoredChunk.write(chunk, path))
        yield chunk
    for repeats in find_repeats(stored, Workers.local(folder, threads=None, memory=None)) if stored else ():
        writer.append("repeated", repeats.mask())
    for path in list(folder.iterdir()):
        path.unlink()
    folder.rmdir()


class _Writer:
    def __init__(self, folder: Path, by_word: np.ndarray) -> None:
        """`by_word` says which files have a word on each line."""
        self.folder, self.by_word = folder, by_word
        self.relations: dict[str, int] = defaultdict(count().__next__)
        self.columns: dict[str, None] = {}
        self.arcs: Counter[int] = Counter()  # so far, in each set of relations
        self.tokens = self.bytes = self.field_bytes = 0
        self.frequencies, self.has_tags = np.zeros(0, np.int64), False

    def append(self, name: str, values: object, suffix: str = "") -> None:
        store(
            self.folder / (name + suffix), np.atleast_1d(np.asarray(values).astype(ARRAYS[name], copy=False))
        )

    def add(self, chunk: Chunk, ids: np.ndarray) -> None:
        offsets = chunk.offsets
        assert offsets
        self.append("text", np.frombuffer(offsets.text, np.uint8))
        self.append("ids", ids)
        self.append("starts", offsets.starts)
        self.append("lengths", (offsets.ends - offsets.starts).clip(max=2**16 - 1))
        self.append("chunks", [self.tokens, self.bytes])
        self.append("tags", np.zeros(len(chunk)) if chunk.tags is None else chunk.tags)
        self.has_tags |= chunk.tags is not None and bool(chunk.tags.any())
        self.append("breaks", chunk.breaks)
        self.append("capitals", np.zeros(len(chunk)) if chunk.capitals is None else chunk.capitals)
        # Sorting an id and a place as one number is several times quicker than a stable argsort.
        self.append("by_id", np.sort(ids.astype(np.int64) << 32 | np.arange(len(ids))) & 0xFFFFFFFF)
        counts = np.bincount(ids, minlength=len(self.frequencies))
        counts[: len(self.frequencies)] += self.frequencies
        self.frequencies = counts
        for unit, level in UNITS.items():
            self.append(unit, self.tokens + np.flatnonzero(chunk.breaks >= level))
        self._add_lines(offsets)
        for number, (_, arcs) in enumerate(sorted(chunk.arcs.items())):
            order = np.argsort(arcs.targets, kind="stable")
            labels = np.array([self.relations[name] for name in arcs.names], np.int32)
            ends = np.bincount(arcs.targets, minlength=len(chunk)).cumsum()
            self.append("arc_ends", self.arcs[number] + ends, str(number))
            self.arcs[number] += len(order)
            self.append("others", (arcs.others - arcs.targets)[order], str(number))
            self.append("labels", labels[arcs.relations[order]], str(number))
        self.tokens, self.bytes = self.tokens + len(chunk), self.bytes + len(offsets.text)

    def noting_fields(
        self, file: int, documents: Iterable[Document], text_fields: Collection[str]
    ) -> Iterator[Document]:
        noted: dict[int, bytes] = {}
        last: dict[str, str] = {}
        for document in documents:
            if (fields := _cited(document, text_fields)) != last:
                noted[file << LINE_BITS | document[0]], last = json.dumps(fields).encode(), fields
                if len(self.columns) < 10 * _MOST_FIELDS:
                    self.columns |= dict.fromkeys(fields)
            if len(noted) == _FIELDS_AT_ONCE:
                self._add_fields(noted)
                noted = {}
            yield document
        if noted:
            self._add_fields(noted)

    def _add_fields(self, noted: dict[int, bytes]) -> None:
        ends = self.field_bytes + np.cumsum(list(map(len, noted.values())))
        self.append("fields", np.frombuffer(b"".join(noted.values()), np.uint8))
        self.append("field_ends", ends)
        self.append("field_places", list(noted))
        self.field_bytes = int(ends[-1])

    def _add_lines(self, offsets: Offsets) -> None:
        steps = self.by_word[offsets.files]
        expected = np.append(0, offsets.lines[:-1] + steps[:-1])[: len(steps)]
        runs = np.flatnonzero((offsets.lines != expected) | (np.diff(offsets.files, prepend=-1) != 0))
        self.append("runs", self.tokens + runs)
        self.append(
            "run_lines", np.column_stack([offsets.files[runs], offsets.lines[runs], steps[runs]]).ravel()
        )


def _cited(document: Document, text_fields: Collection[str]) -> dict[str, str]:
    """A document's fields as short texts, but for those that hold the document itself."""
    _, texts, fields = document
    cited = {}
    for column, value in islice(flat(fields), _MOST_FIELDS):
        if column not in text_fields and value not in texts and (text := ", ".join(written(value))):
            cited[column] = text[:MAX_CITED_CHARACTERS].encode(errors="replace").decode()  # half a character
    return cited
