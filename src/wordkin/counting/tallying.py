"""The second stage: how often each word occurs, for more distinct strings than fit in memory."""

from itertools import pairwise

import numpy as np

from wordkin.corpus.strings import buckets
from wordkin.counting.tokens import StoredTally
from wordkin.counting.vocabulary import Tally
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.io.arrays import new_file
from wordkin.settings import MAX_WORDS

Slice = tuple[StoredTally, int, int]


def sum_tallies(tallies: list[StoredTally], min_count: int, workers: Workers) -> tuple[Tally, Workers]:
    """The words that occur at least `min_count` times, in no order, and the workers that hold them."""
    width = max(tally.width for tally in tallies)
    costs = [len(tally) * (130 + 16 * width) + 4 * tally.data.length for tally in tallies]
    groups = [[(t, 0, len(t)) for t in tallies[batch]] for batch in workers.share_out(costs)]
    if len(groups) > 1:
        # Each group is summed and dealt into buckets, so that all counts of a word meet in one bucket.
        dealt = list(workers.map("Counting words", _deal, groups, width, len(groups)))
        groups = [list(bucket) for bucket in zip(*dealt, strict=True)]
    kept = list(workers.map("Counting words", _keep, groups, width, min_count))
    size = sum(map(len, kept))
    advice = "raise --min-count" if min_count > 1 else "build with a --min-count and without --mergeable"
    if size > MAX_WORDS:
        raise WordkinError(f"The vocabulary has {size:,} words, over the limit of {MAX_WORDS:,}: {advice}.")
    # A word is held as Python strings, in hash tables, and in the arrays of its row and its columns.
    needed = size * (400 + 36 * width) + 6 * sum(tally.data.length for tally in kept)
    workers = workers.holding(needed, f"{size:,} distinct words", advice)
    return Tally.sum((tally.read() for tally in kept), most=size, width=width), workers


def _sum(slices: list[Slice], width: int) -> Tally:
    most = sum(stop - start for _, start, stop in slices)
    return Tally.sum((tally.read(start, stop) for tally, start, stop in slices), most=most, width=width)


def _keep(slices: list[Slice], width: int, min_count: int, room: Room) -> StoredTally:
    kept = StoredTally.write(_sum(slices, width).at_least(min_count), new_file(room.folder))
    room.done(1)
    return kept


def _deal(slices: list[Slice], width: int, count: int, room: Room) -> list[Slice]:
    tally = _sum(slices, width)
    bucket = buckets(tally.words, count)
    stored = StoredTally.write(tally.take(np.argsort(bucket)), new_file(room.folder))
    room.done(1)
    cuts = np.append(0, np.bincount(bucket, minlength=count).cumsum()).tolist()
    return [(stored, start, stop) for start, stop in pairwise(cuts)]
