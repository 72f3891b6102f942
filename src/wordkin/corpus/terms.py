"""Multiword terms: joining `carbon dioxide` into one token, written with a space."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import CLOSES, INSIDE, PARAGRAPH, Chunk
from wordkin.errors import WordkinError
from wordkin.tags import TAGS

MAX_TERM_WORDS = 32

_NOUNS = [TAGS.index("NOUN"), TAGS.index("PROPN")]


class Terms:
    """A set of terms, as a tree of their words that all tokens of a chunk climb at once.

    A term matches across punctuation only where its own spelling has some, as "St. Louis" does.
    """

    def __init__(
        self,
        terms: Iterable[Sequence[str]],
        punctuated: Iterable[Sequence[bool]] | None = None,
        names: Iterable[str] | None = None,
    ):
        """`punctuated` says for each word of each term whether punctuation may come before it."""
        terms = list(terms)
        marks = ([False] * len(term) for term in terms) if punctuated is None else punctuated
        numbers = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(terms)))}
        self._words = pa.array(list(numbers), pa.string())
        steps: dict[tuple[int, int], int] = {}
        crossable, ends = set(), {}
        for term, before, name in zip(terms, marks, names or map(" ".join, terms), strict=True):
            if len(term) > MAX_TERM_WORDS:
                raise WordkinError(
                    f"The term {' '.join(term[:6])!r}... has more than {MAX_TERM_WORDS} words. "
                    "Give one term a line."
                )
            if len(term) > 1:
                node = numbers[term[0]]  # the first nodes are the words themselves
                for word, mark in zip(term[1:], before[1:], strict=True):
                    node = steps.setdefault((node, numbers[word]), len(numbers) + len(steps))
                    if mark:
                        crossable.add(node)
                ends[node] = name
        nodes = np.arange(len(numbers) + len(steps))
        keys = np.array([node * len(numbers) + word for node, word in steps], np.int64)
        self._keys, self._next = np.sort(keys), np.argsort(keys) + len(numbers)
        self._branches = np.isin(nodes, [node for node, _ in steps])
        self._crossable = np.isin(nodes, list(crossable))
        self._term = np.full(len(nodes), -1)
        self._term[list(ends)] = np.arange(len(ends))
        self._names = pa.array(list(ends.values()), pa.string())

    @classmethod
    def from_chunk(cls, listed: Chunk, tied: np.ndarray | None = None) -> "Terms":
        """From a list that went through the corpus's own tokenizer, each term as a paragraph or document.

        A term's name has no space before the words that are `tied`.
        """
        words = listed.types.take(listed.ids).to_pylist()
        marks = (listed.breaks > INSIDE).tolist()
        spans = list(pairwise(sorted({0, *np.flatnonzero(listed.breaks >= PARAGRAPH).tolist(), len(words)})))
        spaced = [word if tied is not None and tied[i] else f" {word}" for i, word in enumerate(words)]
        names = ["".join(spaced[a:b]).removeprefix(" ") for a, b in spans]
        return cls([words[a:b] for a, b in spans], [marks[a:b] for a, b in spans], names)

    @classmethod
    def from_found(cls, names: Iterable[str]) -> "Terms":
        """From what `find_terms` gave. In 0.1.0 that was two words, of which either might be a listed term."""
        return cls(
            words
            for name in names
            for words in (
                name.split(" "),
                *((name[: gap.start()], name[gap.end() :]) for gap in re.finditer(" ", name)),
            )
        )

    def join(self, chunk: Chunk) -> tuple[Chunk, np.ndarray]:
        """The chunk with its terms joined, and the places that its tokens had. No term may cross its ends."""
        return next(self.join_all([chunk]))

    def join_all(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, np.ndarray]]:
        """As `join`, for chunks in order. A term that crosses a cut belongs to the chunk where it begins."""
        taken = 0  # tokens that a term of an earlier chunk has used
        for chunk, words, breaks in self._with_lookahead(chunks):
            starts, ends, terms = self._matches(words, breaks, taken, len(chunk))
            yield self._joined(chunk, taken, starts, ends, terms)
            taken = max(0, int(ends.max(initial=taken)) - len(chunk))

    def _with_lookahead(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, np.ndarray, np.ndarray]]:
        """Each chunk with its words' numbers and breaks, which run on as far as a term could."""
        waiting: deque[tuple[Chunk, np.ndarray, np.ndarray]] = deque()
        closing = INSIDE

        def oldest() -> tuple[Chunk, np.ndarray, np.ndarray]:
            chunk, words, breaks = waiting.popleft()
            words = np.concatenate([words, *(later[1][:MAX_TERM_WORDS] for later in waiting)])
            return chunk, words, np.concatenate([breaks, *(later[2][:MAX_TERM_WORDS] for later in waiting)])

        for chunk in chunks:
            breaks = chunk.breaks.copy()
            breaks[:1] = np.maximum(breaks[:1], closing)
            closing = chunk.closing if len(chunk) else max(closing, chunk.closing)
            waiting.append((chunk, _numbers_in(self._words, chunk), breaks))
            while waiting and sum(len(later[0]) for later in waiting) - len(waiting[0][0]) >= MAX_TERM_WORDS:
                yield oldest()
        while waiting:
            yield oldest()

    def _matches(
        self, words: np.ndarray, breaks: np.ndarray, first: int, last: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Starts, ends and numbers of the terms that begin from `first` to `last`: leftmost, then longest."""
        words, breaks = np.append(words, -1), np.append(breaks, INSIDE)
        lengths, terms = np.zeros(last, np.int32), np.zeros(last, np.int32)
        starts = first + np.flatnonzero(words[first:last] >= 0)
        nodes = words[starts].astype(np.int64)
        for length in range(2, MAX_TERM_WORDS + 1):
            at = starts + length - 1
            going = self._branches[nodes] & (words[at] >= 0) & (breaks[at] < PARAGRAPH)
            if not going.any():
                break
            starts, at = starts[going], at[going]
            keys = nodes[going] * len(self._words) + words[at]
            steps = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            nodes = self._next[steps]
            going = (self._keys[steps] == keys) & ((breaks[at] == INSIDE) | self._crossable[nodes])
            starts, nodes = starts[going], nodes[going]
            whole = self._term[nodes] >= 0
            lengths[starts[whole]], terms[starts[whole]] = length, self._term[nodes[whole]]
        starts = np.flatnonzero(lengths)
        starts = starts[_without_overlaps(starts, starts + lengths[starts])]
        return starts, starts + lengths[starts], terms[starts]

    def _joined(
        self, chunk: Chunk, taken: int, starts: np.ndarray, ends: np.ndarray, terms: np.ndarray
    ) -> tuple[Chunk, np.ndarray]:
        depth = np.zeros(len(chunk) + MAX_TERM_WORDS, np.int8)
        depth[starts + 1] += 1
        depth[ends] -= 1
        kept = taken + np.flatnonzero(depth.cumsum(dtype=np.int8)[taken : len(chunk)] == 0)
        used, numbers = np.unique(terms, return_inverse=True)
        ids = chunk.ids.copy()
        ids[starts] = len(chunk.types) + numbers
        types = pa.concat_arrays([chunk.types, self._names.take(used).cast(chunk.types.type)])
        tags = None if chunk.tags is None else _term_tags(chunk.tags, starts, ends)[kept]
        lasts = np.append(kept, len(chunk))[1:] - 1
        offsets = chunk.offsets and chunk.offsets.spanning(kept, lasts)
        marks = None if chunk.marks is None else chunk.marks[kept] | chunk.marks[lasts] & CLOSES
        capitals = None if chunk.capitals is None else chunk.capitals[kept]
        return Chunk(
            types, ids[kept], chunk.breaks[kept], chunk.closing, tags, {}, offsets, capitals, marks
        ), kept


def _numbers_in(words: pa.Array, chunk: Chunk) -> np.ndarray:
    """Each token's place in `words`, or -1."""
    return pc.index_in(chunk.types, words.cast(chunk.types.type)).fill_null(-1).to_numpy().take(chunk.ids)


def _without_overlaps(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Which matches stand when each, from the left, silences those that begin inside it."""
    stands = np.ones(len(starts), bool)
    stands[1:] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    reach = 0
    for i in np.flatnonzero(~stands).tolist():
        reach = ends[i - 1] if stands[i - 1] else reach
        stands[i] = starts[i] >= reach
    return stands


def _term_tags(tags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A term is a noun if its last word is ("black hole"), and else what its first word is ("give up")."""
    last = tags[np.minimum(ends, len(tags)) - 1]
    tags = tags.copy()
    tags[starts] = np.where(np.isin(last, _NOUNS), last, tags[starts])
    return tags
