"""Counting windows over a corpus, in segments that each fit in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wordkin.corpus.chunk import DOCUMENT
from wordkin.counting import kernels, windows
from wordkin.counting.accumulation import RowBlock, group
from wordkin.counting.columns import window_columns
from wordkin.counting.evidence import Counted, Request
from wordkin.counting.partials import Partial, sum_partials
from wordkin.counting.tokens import StoredChunk
from wordkin.counting.vocabulary import Tally
from wordkin.counting.workers import Room, Workers
from wordkin.runtime.threads import in_threads


@dataclass(frozen=True)
class Segment:
    """The targets are the tokens at `own`. The chunks around them are there for windows to reach into."""

    chunks: list[StoredChunk]
    own: range


def count_windows(chunks: list[StoredChunk], request: Request, workers: Workers) -> Counted:
    """The views must have one boundary. They share the work of sorting the corpus by word."""
    views = [view for view, _ in request.views.values()]
    columns = {name: window_columns(view, request.contexts) for name, (view, _) in request.views.items()}
    widths = [len(named) for named in columns.values()]
    token_bytes = 8 if views[0].context == "window" else 12
    reach = max(map(windows.reach, views))
    shares = workers.share_out([token_bytes * len(chunk) for chunk in chunks])
    segments = [_segment(chunks, batch.start, batch.stop, reach) for batch in shares]
    counted = workers.map("Counting", _count_segment, segments, request, widths, len(segments) == 1)
    by_view = zip(request.views.items(), widths, zip(*counted, strict=True), strict=True)
    return {
        name: (columns[name], sum_partials(list(parts), (len(request.rows), width), finish, workers))
        for (name, (_, finish)), width, parts in by_view
    }


def _segment(chunks: list[StoredChunk], start: int, stop: int, reach: int) -> Segment:
    first, last, before, after = start, stop, 0, 0
    while before < reach and chunks[first].opening < DOCUMENT:
        first -= 1
        before += len(chunks[first])
    while after < reach and last < len(chunks) and chunks[last].opening < DOCUMENT:
        after += len(chunks[last])
        last += 1
    return Segment(chunks[first:last], range(before, before + sum(map(len, chunks[start:stop]))))


def _count_segment(
    segment: Segment, request: Request, widths: list[int], last: bool, room: Room
) -> list[Partial]:
    views = list(request.views.values())
    stream = _stream(segment.chunks, request.tally, windows.boundary(views[0][0]), room.threads)
    found = group(stream, segment.own, request.rows.numbers, len(request.rows), room.threads)
    kernels.renumber(stream[:-1], request.contexts.numbers)

    def watched(blocks: Iterable[RowBlock]) -> Iterator[RowBlock]:
        row = 0
        for block in blocks:
            yield block
            start, row = row, row + len(block.ends)
            room.done((found.offsets[row] - found.offsets[start]) / max(len(found.places) * len(views), 1))

    parts, commonest = [], int(np.diff(found.offsets).max())
    for (view, finish), width in zip(views, widths, strict=True):
        blocks = watched(windows.count_windows(stream, found, view, width, room.threads))
        parts.append(
            Partial.write(blocks, finish if last else None, room, windows.largest_count(view, commonest))
        )
    return parts


def _stream(chunks: list[StoredChunk], tally: Tally, boundary: int, threads: int) -> np.ndarray:
    """Each token's entry in the tally, and one more to close the last window."""
    starts = np.cumsum([0, *map(len, chunks)])
    stream = np.zeros(starts[-1] + 1, np.int32)

    def fill(i: int) -> None:
        chunk = chunks[i].read()
        stream[starts[i] : starts[i + 1]] = tally.entries(chunk)
        stream[starts[i] + np.flatnonzero(chunk.breaks >= boundary)] |= kernels.OPENS

    list(in_threads(fill, range(len(chunks)), threads))
    stream[[0, -1]] |= kernels.OPENS
    return stream
