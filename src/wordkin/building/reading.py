"""The first stage of a build: the corpus is read once, here or on a cluster, and its tokens are stored."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import IO, Any

import numpy as np
import pyarrow as pa

from wordkin.corpus.chunk import Arcs
from wordkin.corpus.detection import detected, detected_in
from wordkin.corpus.formats import all_formats
from wordkin.corpus.language import own_stop_list
from wordkin.corpus.parse import Parse
from wordkin.corpus.reader import Reader, Text, total_size
from wordkin.corpus.sources import Checksum, Source, SourceRecord, opened, split_of
from wordkin.corpus.stream import Item, Needs, check_parsed, chunks_of
from wordkin.counting.spills import StoredChunk
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.io.arrays import new_file
from wordkin.runtime.threads import in_threads
from wordkin.settings import ReadingSettings
from wordkin.sparse import batches

_TASKS_IN_SLOT = 8
_LEAST_BYTES, _MOST_BYTES = 1 << 20, 1 << 28
_PARSING_COST = 100  # parsing is so much slower than tokenizing, at the least
_SEARCH_BYTES = 1 << 22


@dataclass
class Reading:
    settings: ReadingSettings  # with the language that was detected
    streams: dict[str, list[StoredChunk]] = field(default_factory=dict)
    sources: list[SourceRecord] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    sorted: list[Any] = field(
        default_factory=list
    )  # in place of streams, from a pass that sorts into subcorpora


Read = Callable[[list[Source], Needs, Room], Reading]


def check_formats(sources: list[Source], needs: Needs) -> None:
    """Refuse options that these files cannot serve. With no files, the corpus is texts given in Python."""
    settings, formats = needs.settings, {source.format for source in sources}
    unparsed = [source.name for source in sources if not source.format.parsed] if sources else ["texts"]
    check_parsed(needs, unparsed)
    if settings.text_field is not None and not any(format.has_fields for format in formats):
        *others, last = (format.called for format in all_formats() if format.has_fields)
        raise WordkinError(f"--text-field is for {', '.join(others)} and {last} files, and there are none.")
    if settings.columns and not any(format.name in ("vertical", "conll", "tagged") for format in formats):
        raise WordkinError("--columns is for vertical or tagged text, and there is none. Add --input-format.")
    if settings.document not in (None, "line") and not any(format.layouts for format in formats):
        raise WordkinError(
            "--document is for plain text files. Elsewhere a record or `# newdoc` is a document."
        )
    if settings.token_pattern is not None and not unparsed:
        raise WordkinError(
            f"--token-pattern is for text, and {sources[0].format.called} has its tokens already."
        )


def read_sources(sources: list[Source], needs: Needs, workers: Workers, read: Read | None = None) -> Reading:
    """`read` is what is done with each batch of the files, if that is not to store their tokens."""
    if workers.remote:
        return _read_on_cluster(sources, needs, workers, read or _read_files)
    [reading] = workers.map("Reading", read or _read_files, [sources], needs)
    return reading


def read_texts(texts: Iterable[Text], needs: Needs, room: Room) -> Reading:
    reader = Reader(needs.settings, processes=room.threads)
    return _store(reader.texts(texts), reader, needs, room)


def _sample(sources: list[Source], settings: ReadingSettings, room: Room) -> ReadingSettings:
    return detected_in(sources, settings)


def _decided(needs: Needs, settings: ReadingSettings) -> Needs:
    if needs.stop_list:
        own_stop_list(settings.language)  # if there is none, say so before the corpus is read
    return replace(needs, settings=settings, detects=False)


def _read_files(sources: list[Source], needs: Needs, room: Room) -> Reading:
    size = total_size(sources)
    reader = Reader(needs.settings, lambda amount: room.done(amount / size if size else 0), room.threads)
    return _store(reader.files(sources), reader, needs, room)


def _store(items: Iterable[Item], reader: Reader, needs: Needs, room: Room) -> Reading:
    if needs.detects:
        settings, items = detected(items, needs.settings)
        needs = _decided(needs, settings)
    streams: dict[str, list[StoredChunk]] = {name: [] for name in needs.streams}
    for stored in in_threads(partial(_store_item, needs=needs, room=room), items, room.threads):
        for name, chunk in stored.items():
            streams[name].append(chunk)
    return Reading(needs.settings, streams, reader.read, reader.notes)


def _store_item(item: Item, needs: Needs, room: Room) -> dict[str, StoredChunk]:
    path, chunks = new_file(room.folder), chunks_of(item, needs, find_arcs)
    return {stream: StoredChunk.write(chunk, path, chunk.arcs) for stream, chunk in chunks.items()}


def find_arcs(
    parse: Parse, relation_sets: frozenset[str]
) -> tuple[pa.DictionaryArray, np.ndarray, dict[str, Arcs]]:
    """The stream's `FindArcs`."""
    from wordkin.counting.syntax import dependencies
    from wordkin.counting.syntax_relations import RelationSet

    arcs = {}
    for name in relation_sets:
        found = dependencies(parse, RelationSet.named(name))
        arcs[name] = Arcs(found.targets, found.others, found.relations, found.names)
    return found.lemmas, found.content, arcs


# On a cluster, files are shared out among the workers, and a large one in batches of whole documents


def _read_on_cluster(sources: list[Source], needs: Needs, workers: Workers, read: Read) -> Reading:
    for source in sources:
        if source.size is None and "://" not in source.location:
            raise WordkinError(f"Workers cannot read {source.name}. With --scheduler, give files or URLs.")
    if read is _read_files:  # every worker must find words by the same rules
        [settings] = workers.map("Sampling", _sample, [sources], needs.settings)
        needs = _decided(needs, settings)
    share = sum(source.size or 0 for source in sources) // (_TASKS_IN_SLOT * workers.slots)
    share = max(
        1, int(np.clip(share, _LEAST_BYTES, _MOST_BYTES)) // (_PARSING_COST if needs.settings.parser else 1)
    )
    large = [
        source
        for source in sources
        if (source.size or 0) > 2 * share and not (source.compression or source.within or source.spooled)
    ]
    split = dict(zip(large, workers.map("Splitting", _split, large, share, needs.settings), strict=True))
    pieces = [piece for source in sources for piece in split.get(source, [source])]
    sizes = np.array([share if piece.stop else piece.size or share for piece in pieces])  # a batch is a task
    # A batch has no checksum, so a file that was cut has a task for the whole of it.
    cut = [source for source in large if len(split[source]) > 1]
    tasks = [*cut, *(pieces[batch] for batch in batches(sizes, share))]
    done: list[Any] = list(workers.map("Reading", _read_task, tasks, read, needs))
    return _joined(done[len(cut) :], pieces, {s.location: whole for s, whole in zip(cut, done, strict=False)})


def _read_task(task: Source | list[Source], read: Read, needs: Needs, room: Room) -> Reading | Checksum:
    if isinstance(task, Source):
        with opened(task) as stored:
            return stored.finish()
    try:
        return read(task, needs, room)
    except WordkinError as error:
        placed = re.match(rf"({re.escape(task[0].name)}, line )(\d+)(.*)", str(error), re.DOTALL)
        if not placed or not task[0].start:
            raise
        with opened(replace(task[0], start=0, stop=task[0].start)) as before:
            lines = sum(piece.count(b"\n") for piece in iter(lambda: before.read(1 << 20), b""))
        raise WordkinError(f"{placed[1]}{int(placed[2]) + lines}{placed[3]}") from None


def _joined(readings: list[Reading], pieces: list[Source], checksums: dict[str, Checksum]) -> Reading:
    whole = Reading(readings[0].settings)
    for reading in readings:
        whole.notes += reading.notes
        whole.sorted += reading.sorted
        for name, chunks in reading.streams.items():
            whole.streams.setdefault(name, []).extend(chunks)
    records = (record for reading in readings for record in reading.sources)
    for piece, record in zip((piece for piece in pieces if not piece.spooled), records, strict=True):
        if not piece.start:
            if checksum := checksums.get(piece.location):
                record["bytes"], record["sha256"] = checksum["bytes"], checksum["sha256"]
            whole.sources.append(record)
    return whole


def _split(source: Source, share: int, settings: ReadingSettings, room: Room) -> list[Source]:
    """A file's batches. One whose documents cannot be found from the middle stays whole."""
    if source.location.startswith("http") or (split := split_of(source, settings)) is None:
        return [source]
    with opened(source) as stored:
        starts = {_next_start(stored.file, at, split.between) for at in range(share, source.size or 0, share)}
    cuts = sorted({0, source.size or 0, *starts})
    if len(cuts) < 3:
        return [source]
    return [
        replace(source, start=start, stop=stop, from_start=split.from_start) for start, stop in pairwise(cuts)
    ]


def _next_start(file: IO[bytes], at: int, between: re.Pattern[bytes]) -> int:
    for size in _SEARCH_BYTES >> 6, _SEARCH_BYTES:
        file.seek(at)
        if found := between.search(file.read(size)):
            return at + found.end()
    return 0
