"""Sharing a corpus's files out among workers, and large files in stretches of whole documents."""

import re
from dataclasses import replace
from io import StringIO
from itertools import pairwise
from typing import IO, Any

import numpy as np

from wordkin.building.reading import Needs, Reading, read_files
from wordkin.corpus.formats.records import bounded_lines, json_fields
from wordkin.corpus.layout import START_CHARACTERS, is_hard_wrapped
from wordkin.corpus.opening import opened, text_of
from wordkin.corpus.sources import Source
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings
from wordkin.sparse import batches

_TASKS_IN_SLOT = 4
_LEAST_BYTES, _MOST_BYTES = 1 << 20, 1 << 28
_PARSING_COST = 100  # parsing is so much slower than tokenizing, at the least
_SEARCH_BYTES = 1 << 22
# Each ends where a document starts.
_BETWEEN = {
    "line": re.compile(rb"\n"),
    "paragraph": re.compile(rb"\n[ \t\r]*\n"),
    "jsonl": re.compile(rb"\n"),
    "conllu": re.compile(rb"\n\r?\n(?=# newdoc\b)"),
}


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
    stretches = dict(zip(large, workers.map("Splitting", _split, large, share, needs.settings), strict=True))
    pieces = [piece for source in sources for piece in stretches.get(source, [source])]
    sizes = np.array(
        [share if piece.stop else piece.size or share for piece in pieces]
    )  # a stretch is a task
    # A stretch knows only its own checksum, so a file that was cut has a task for the whole of it.
    cut = [source for source in large if len(stretches[source]) > 1]
    tasks = [*cut, *(pieces[batch] for batch in batches(sizes, share))]
    done: list[Any] = list(workers.map("Reading", _read, tasks, needs))
    return _joined(done[len(cut) :], pieces, {s.location: whole for s, whole in zip(cut, done, strict=False)})


def _read(task: Source | list[Source], needs: Needs, room: Room) -> Reading | dict[str, Any]:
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


def _joined(readings: list[Reading], pieces: list[Source], checksums: dict[str, dict[str, Any]]) -> Reading:
    whole = Reading()
    for reading in readings:
        whole.notes += reading.notes
        for name, chunks in reading.streams.items():
            whole.streams.setdefault(name, []).extend(chunks)
    records = (record for reading in readings for record in reading.sources)
    for piece, record in zip(pieces, records, strict=True):
        if not piece.start:
            whole.sources.append(record | checksums.get(piece.location, {}))
    return whole


def _split(source: Source, share: int, settings: ReadingSettings, room: Room) -> list[Source]:
    """A file's stretches. One whose documents cannot be found from the middle stays whole."""
    kind: str | None = source.format
    if "a\n".encode(settings.encoding) != b"a\n":
        return [source]
    with opened(source) as stored:
        text = text_of(stored, source, settings.encoding) if kind in ("text", "jsonl") else StringIO()
        if kind == "jsonl":
            lines = bounded_lines(text, source.name)
            source = replace(source, text_fields=json_fields(lines, settings.text_fields, source.name))
        elif kind == "text":
            source = replace(
                source, wrapped=is_hard_wrapped(text.read(START_CHARACTERS).removeprefix("\ufeff"))
            )
            kind = settings.document or ("paragraph" if source.wrapped else "line")
        if kind not in _BETWEEN or source.location.startswith("http"):
            return [source]
        starts = {
            _next_start(stored.file, at, _BETWEEN[kind]) for at in range(share, source.size or 0, share)
        }
    cuts = sorted({0, source.size or 0, *starts})
    return [replace(source, start=start, stop=stop) for start, stop in pairwise(cuts)]


def _next_start(file: IO[bytes], at: int, between: re.Pattern[bytes]) -> int:
    for size in _SEARCH_BYTES >> 6, _SEARCH_BYTES:
        file.seek(at)
        if found := between.search(file.read(size)):
            return at + found.end()
    return 0
