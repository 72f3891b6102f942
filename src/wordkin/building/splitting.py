"""Sharing a corpus's files out among workers, and large files in batches of whole documents."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import IO, Any

import numpy as np

from wordkin.building.reading import Needs, Reading, read_files
from wordkin.corpus.sources import Checksum, OpenFile, Source, opened
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings
from wordkin.sparse import batches

_TASKS_IN_SLOT = 4
_LEAST_BYTES, _MOST_BYTES = 1 << 20, 1 << 28
_PARSING_COST = 100  # parsing is so much slower than tokenizing, at the least
_SEARCH_BYTES = 1 << 22


def read_sources(sources: list[Source], needs: Needs, workers: Workers) -> Reading:
    if not workers.remote:
        [reading] = workers.map("Reading", read_files, [sources], needs)
        return reading
    for source in sources:
        if source.size is None and "://" not in source.location:
            raise WordkinError(f"Workers cannot read {source.name}. With --scheduler, give files or URLs.")
    share = sum(source.size or 0 for source in sources) // (_TASKS_IN_SLOT * workers.slots)
    share = max(
        1, int(np.clip(share, _LEAST_BYTES, _MOST_BYTES)) // (_PARSING_COST if needs.settings.parser else 1)
    )
    large = [source for source in sources if (source.size or 0) > 2 * share and not source.compression]
    split = dict(zip(large, workers.map("Splitting", _split, large, share, needs.settings), strict=True))
    pieces = [piece for source in sources for piece in split.get(source, [source])]
    sizes = np.array([share if piece.stop else piece.size or share for piece in pieces])  # a batch is a task
    # A batch knows only its own checksum, so a file that was cut has a task for the whole of it.
    cut = [source for source in large if len(split[source]) > 1]
    tasks = [*cut, *(pieces[batch] for batch in batches(sizes, share))]
    done: list[Any] = list(workers.map("Reading", _read, tasks, needs))
    return _joined(done[len(cut) :], pieces, {s.location: whole for s, whole in zip(cut, done, strict=False)})


def _read(task: Source | list[Source], needs: Needs, room: Room) -> Reading | Checksum:
    if isinstance(task, Source):
        with opened(task) as stored:
            return stored.finish()
    try:
        return read_files(task, needs, room)
    except WordkinError as error:
        placed = re.match(rf"({re.escape(task[0].name)}, line )(\d+)(.*)", str(error), re.DOTALL)
        if not placed or not task[0].start:
            raise
        with opened(replace(task[0], start=0, stop=task[0].start)) as before:
            lines = sum(piece.count(b"\n") for piece in iter(lambda: before.read(1 << 20), b""))
        raise WordkinError(f"{placed[1]}{int(placed[2]) + lines}{placed[3]}") from None


def _joined(readings: list[Reading], pieces: list[Source], checksums: dict[str, Checksum]) -> Reading:
    whole = Reading()
    for reading in readings:
        whole.notes += reading.notes
        for name, chunks in reading.streams.items():
            whole.streams.setdefault(name, []).extend(chunks)
    records = (record for reading in readings for record in reading.sources)
    for piece, record in zip(pieces, records, strict=True):
        if not piece.start:
            if checksum := checksums.get(piece.location):
                record["bytes"], record["sha256"] = checksum["bytes"], checksum["sha256"]
            whole.sources.append(record)
    return whole


def _split(source: Source, share: int, settings: ReadingSettings, room: Room) -> list[Source]:
    """A file's batches. One whose documents cannot be found from the middle stays whole."""
    if source.format.split is None or source.location.startswith("http"):
        return [source]
    if "a\n".encode(settings.encoding) != b"a\n":
        return [source]
    with opened(source) as stored:
        split = source.format.split(OpenFile(source, settings, stored))
        if split is None:
            return [source]
        starts = {_next_start(stored.file, at, split.between) for at in range(share, source.size or 0, share)}
    cuts = sorted({0, source.size or 0, *starts})
    return [
        replace(source, start=start, stop=stop, from_start=split.from_start) for start, stop in pairwise(cuts)
    ]


def _next_start(file: IO[bytes], at: int, between: re.Pattern[bytes]) -> int:
    for size in _SEARCH_BYTES >> 6, _SEARCH_BYTES:
        file.seek(at)
        if found := between.search(file.read(size)):
            return at + found.end()
    return 0
