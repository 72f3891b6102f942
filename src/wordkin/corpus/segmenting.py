"""Dividing what the scanner took for one word: `l'état`, `dit-il`, or a clause of Chinese."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import INSIDE, Chunk
from wordkin.corpus.language import clitic_spans, language_of
from wordkin.corpus.strings import from_list, take
from wordkin.errors import import_extra
from wordkin.settings import Tokenizing

Located = tuple[Chunk, np.ndarray, np.ndarray]  # with the bytes at which each token starts and ends


def segmented(located: Located, settings: Tokenizing) -> Located:
    language = language_of(settings)
    if language.elided or language.enclitics:
        located = _divided(located, "['\u2018\u2019\u2010\u2011-]", partial(clitic_spans, language=language))
    if settings.segmenter == "jieba":
        cut = import_extra("rjieba", "chinese").cut
        located = _divided(
            located, r"^\p{Han}\p{Han}", lambda run: list(pairwise(accumulate(map(len, cut(run)), initial=0)))
        )
    return located


def _divided(located: Located, clue: str, spans_of: Callable[[str], list[tuple[int, int]]]) -> Located:
    """Each type that has the pattern `clue` is divided once, and then all its tokens are."""
    chunk, starts, ends = located
    chosen = np.flatnonzero(pc.match_substring_regex(chunk.types, clue).to_numpy(zero_copy_only=False))
    if not len(chosen):
        return located
    parts: list[str] = []
    firsts, counts = [], []  # each part's first byte in its type, and each type's number of parts
    for word in take(chunk.types, chosen).to_pylist():
        spans, byte, done = spans_of(word), 0, 0
        counts.append(len(spans))
        for start, stop in spans:
            byte, done = byte + len(word[done:start].encode()), start
            parts.append(word[start:stop])
            firsts.append(byte)

    # The parts are new types after the old ones, and a type that is not divided is its own one part.
    old = len(chunk.types)
    types = pa.concat_arrays([chunk.types, from_list(parts).cast(chunk.types.type)])
    first_part, n_parts = np.arange(old), np.ones(old, np.int64)
    first_part[chosen], n_parts[chosen] = old + np.cumsum(counts) - counts, counts
    repeats = n_parts[chunk.ids]
    nth = np.arange(repeats.sum()) - (repeats.cumsum() - repeats).repeat(repeats)
    ids = first_part[chunk.ids].repeat(repeats) + nth
    starts = starts.repeat(repeats) + np.append(np.zeros(old, np.int64), firsts)[ids]
    ends = starts + pc.binary_length(types).to_numpy()[ids]
    breaks = np.where(nth == 0, chunk.breaks.repeat(repeats), np.uint8(INSIDE))
    used = np.flatnonzero(np.bincount(ids, minlength=len(types)))
    numbers = np.zeros(len(types), np.int32)
    numbers[used] = np.arange(len(used))
    return Chunk(take(types, used), numbers[ids], breaks, chunk.closing), starts, ends
