"""Counting the words within a window, a sentence or a paragraph.

The corpus is cut into segments that each fit in memory. A segment's tokens are sorted by row, the windows
around each row's tokens are summed, and the segments' matrices are added up. A few workers that can each hold
the whole corpus share out the rows instead, since that leaves nothing to add up.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, UNITS
from wordkin.counting.accumulation import OPENS, RowBlock, RowPlaces, accumulate, group, renumber, sum_windows
from wordkin.counting.countable import Columns, Counted, Labels, Request
from wordkin.counting.spills import Finish, Partial, StoredChunk, sum_partials
from wordkin.counting.vocabulary import Selection, Tally
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.runtime.threads import in_threads
from wordkin.settings import ContextSettings
from wordkin.sparse import even_batches

MAX_UNIT_TOKENS = 50_000  # every pair in a sentence or paragraph is counted
_EXACT_HARMONIC = 24  # further out, 1/d is rounded to about ten decimal places
_MOST_ROW_SHARES = 8  # each reads every token, and with more that costs as much as adding up


@dataclass(frozen=True)
class Segment:
    """The targets are the tokens at `own`. The chunks around them are there for windows to reach into."""

    chunks: list[StoredChunk]
    own: range
    rows: slice | None = None  # if only these are counted


def count_windows(chunks: list[StoredChunk], request: Request, workers: Workers) -> Counted:
    """The views must have one boundary. They share the work of sorting the corpus by word."""
    views = [view for view, _ in request.views.values()]
    columns = {name: window_columns(view, request.contexts) for name, (view, _) in request.views.items()}
    widths = [len(named) for named in columns.values()]
    token_bytes = 8 if views[0].context == "window" else 12
    if chunks[0].dampings:
        token_bytes += 1
    costs = [token_bytes * len(chunk) for chunk in chunks]
    by_rows = 1 < workers.slots <= _MOST_ROW_SHARES and workers.fits(costs)
    if by_rows:
        shares = even_batches(_row_costs(request.rows, views, max(widths)), workers.slots)
        segments = [Segment(chunks, range(sum(map(len, chunks))), rows) for rows in shares]
    else:
        margin = max(map(reach, views))
        segments = [_segment(chunks, batch.start, batch.stop, margin) for batch in workers.share_out(costs)]
    counted = workers.map(
        "Counting", _count_segment, segments, request, widths, by_rows or len(segments) == 1
    )

    def joined(parts: list[Partial], width: int, finish: Finish) -> Partial:
        if by_rows:
            return Partial.stack(parts, workers.room.threads)
        return sum_partials(parts, (len(request.rows), width), finish, workers)

    by_view = zip(request.views.items(), widths, zip(*counted, strict=True), strict=True)
    return {
        name: (columns[name], joined(list(parts), width, finish))
        for (name, (_, finish)), width, parts in by_view
    }


def _row_costs(rows: Selection, views: list[ContextSettings], n_columns: int) -> np.ndarray:
    """Roughly. New contexts get rarer as a word's windows add up, and a cell costs as much as ten terms."""
    terms = rows.frequencies * 2 * min(max(map(reach, views)), 20)
    cells = np.minimum(4 * terms**0.7, n_columns / 2)
    return (1 + terms + 10 * cells).astype(np.int64)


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


def _segment(chunks: list[StoredChunk], start: int, stop: int, margin: int) -> Segment:
    first, last, before, after = start, stop, 0, 0
    while before < margin and chunks[first].opening < DOCUMENT:
        first -= 1
        before += len(chunks[first])
    while after < margin and last < len(chunks) and chunks[last].opening < DOCUMENT:
        after += len(chunks[last])
        last += 1
    return Segment(chunks[first:last], range(before, before + sum(map(len, chunks[start:stop]))))


def _count_segment(
    segment: Segment, request: Request, widths: list[int], whole_corpus: bool, room: Room
) -> list[Partial]:
    views = list(request.views.values())
    stream, dampings = _stream(segment.chunks, request.tally, boundary(views[0][0]), room.threads)
    rows = request.rows if segment.rows is None else request.rows.take(np.r_[segment.rows])
    found = group(stream, segment.own, rows.numbers, len(rows), room.threads)
    renumber(stream[:-1], request.contexts.numbers)

    def watched(blocks: Iterable[RowBlock]) -> Iterator[RowBlock]:
        row = 0
        for block in blocks:
            yield block
            start, row = row, row + len(block.ends)
            room.done((found.offsets[row] - found.offsets[start]) / max(len(found.places) * len(views), 1))

    # Shares of the rows are joined as they are, so they must all choose the same type of number.
    parts, commonest = [], int((request.rows.frequencies if whole_corpus else np.diff(found.offsets)).max())
    for (view, finish), width in zip(views, widths, strict=True):
        blocks = _sum_windows(stream, dampings if finish.damped else None, found, view, width, room.threads)
        own = finish if whole_corpus else finish.unfinished()
        parts.append(Partial.write(watched(blocks), own, room, largest_count(view, commonest)))
    return parts


def _stream(
    chunks: list[StoredChunk], tally: Tally, boundary: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's entry in the tally, and one more to close the last window. Then any dampings.

    A token that counts nothing keeps its position, as a word that the tally lacks.
    """
    starts = np.cumsum([0, *map(len, chunks)])
    stream = np.zeros(starts[-1] + 1, np.int32)
    dampings = np.empty(starts[-1] if chunks[0].dampings else 0, np.uint8)

    def fill(i: int) -> None:
        chunk, own = chunks[i].read(), slice(starts[i], starts[i + 1])
        stream[own] = tally.entries(chunk)
        if stored := chunks[i].dampings:
            stream[own][stored.read_into(dampings[own], 0) == 0] = tally.counts.size
        stream[starts[i] + np.flatnonzero(chunk.breaks >= boundary)] |= OPENS

    list(in_threads(fill, range(len(chunks)), threads))
    stream[[0, -1]] |= OPENS
    return stream, dampings


def _sum_windows(
    stream: np.ndarray,
    dampings: np.ndarray | None,
    found: RowPlaces,
    view: ContextSettings,
    n_columns: int,
    threads: int,
) -> Iterator[RowBlock]:
    """`stream` has each token's number as a context, and the OPENS bit at the view's boundaries."""
    by_distance = weights(view)
    left = by_distance[:0] if view.side == "right" else by_distance
    right = by_distance[:0] if view.side == "left" else by_distance
    if view.context == "window":
        terms = np.diff(found.offsets) * (len(left) + len(right))
    else:
        terms = _unit_sizes(stream, found, view.context)
    kernel = partial(sum_windows, stream, left, right, int(len(sides(view)) == 2), dampings)

    def inputs(start: int, stop: int) -> tuple[np.ndarray, ...]:
        return *found.of(start, stop), np.zeros(0 if dampings is None else n_columns + 1, np.int32)

    return accumulate(kernel, inputs, terms, n_columns, threads, Finish(damped=dampings is not None).dtype)


def _unit_sizes(stream: np.ndarray, found: RowPlaces, unit: str) -> np.ndarray:
    """For each row, the sum of the sizes of the units around its occurrences."""
    step = 1 << 19
    starts = np.concatenate(
        [at + np.flatnonzero(stream[at : at + step] < 0) for at in range(0, len(stream), step)]
    )
    sizes = np.diff(starts)
    if sizes.max() > MAX_UNIT_TOKENS:
        raise WordkinError(
            f"A {unit} has more than {MAX_UNIT_TOKENS:,} words, the limit for --context {unit}. "
            "End sentences with punctuation and paragraphs with tabs or line ends, or use --window."
        )
    around = np.repeat(sizes.astype(np.uint16), sizes)
    running = np.zeros(len(found.offsets), np.int64)
    for at in range(0, len(found.places), step):
        first, last = found.offsets.searchsorted([at, at + step], "right")
        sums = around.take(found.places[at : at + step]).cumsum(dtype=np.int64)
        running[first:last] += sums[found.offsets[first:last] - at - 1]
        running[last:] += sums[-1]
    return np.diff(running)


def boundary(view: ContextSettings) -> int:
    """The smallest unit that the view's windows never cross."""
    return UNITS.get(view.context, DOCUMENT)


def reach(view: ContextSettings) -> int:
    return view.window if view.context == "window" else MAX_UNIT_TOKENS


def sides(view: ContextSettings) -> tuple[str, ...]:
    """The relations of a word's columns, if it has any."""
    if not view.positional:
        return ()
    return ("left", "right") if view.side == "both" else (view.side,)


def scale(view: ContextSettings) -> int:
    """The integer that stands for a count of 1, chosen so that a taper's weights are integers too."""
    if view.taper == "harmonic":
        return math.lcm(*range(1, min(view.window, _EXACT_HARMONIC) + 1))
    return view.window if view.taper == "linear" else 1


def weights(view: ContextSettings) -> np.ndarray:
    """The scaled weight of each distance, from 1."""
    distances = np.arange(1, reach(view) + 1, dtype=np.int64)
    if view.taper == "harmonic":
        return (scale(view) + distances // 2) // distances
    return distances[::-1].copy() if view.taper == "linear" else np.ones_like(distances)


def largest_count(view: ContextSettings, frequency: int) -> int:
    """A bound on the scaled counts of a word that occurs so often."""
    return 2 * frequency * int(weights(view).sum())
