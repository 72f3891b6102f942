"""Whole sentences, as they are written.

The tokenizer ends a sentence at every full stop, which is enough for counting. Here a stop that may belong to an
abbreviation ends none, so that a doubt gives two sentences together and never half of one.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np
import regex

from wordkin.concordance.index import Index
from wordkin.corpus.chunk import PARAGRAPH

_ABBREVIATED_BYTES = 4
_STOPPED = 0.7  # the share of a short word's occurrences that end a sentence, for it to be an abbreviation
_PRIOR = 10  # sentences, which keep a rare first word from seeming to need or shun a paragraph's start

_ENDING = r"[\p{Sentence_Terminal}\u2026]+(?:[\p{Pe}\p{Pf}\"'“]|[^\S\t\n\v]»)*"
_AFTER = regex.compile(rf"[^\t\n\v]*?{_ENDING}|\S*")
_BEFORE = regex.compile(r"(?r)(?:[«—–][^\S\t\n\v]|[\p{Ps}\p{Pi}\p{Sc}\"'¿¡#—–-])*\Z")
_WRAP = regex.compile(r"\s*[\x00-\x1f\x7f-\x9f\u2028\u2029]\s*")
ENDS_WELL = regex.compile(rf"(?r){_ENDING}\Z")


class Sentence(NamedTuple):
    before: str
    match: str
    after: str


class Sentences:
    """Those of one index."""

    def __init__(self, index: Index) -> None:
        self._index: Index = proxy(index)

    @cached_property
    def cased(self) -> bool:
        """Whether its sentences begin with capitals."""
        index = self._index
        shares = (index["capitals"][index[unit][:100_000]].mean() for unit in ("sentence", "paragraph"))
        return not index.has_tags and bool(max(shares) > 0.5)

    @cached_property
    def _starts(self) -> np.ndarray:
        index, starts = self._index, self._index["sentence"]
        if not self.cased:  # a parser's sentences are right, and without capitals there is nothing to go by
            return np.append(starts, len(index))
        last = index["ids"][starts - 1]
        sizes = np.diff(index["type_starts"]) - 1
        stopped = np.bincount(last, minlength=index.n_types) >= _STOPPED * index["frequencies"]
        abbreviated = (stopped & (sizes <= _ABBREVIATED_BYTES))[last] & index["capitals"][starts - 1]
        initial = (sizes == 1)[last] & ~np.isin(last, [index.number(digit) for digit in "0123456789"])
        sure = index["capitals"][starts] & ~abbreviated & ~initial
        return np.append(starts[sure | (index["breaks"][starts] >= PARAGRAPH)], len(index))

    @cached_property
    def leaning_back(self) -> np.ndarray:
        """For each id, from 0 to 1: how far it begins sentences but no paragraphs, as `this` and `but` do."""
        index, starts = self._index, self._starts[:-1]
        firsts, leanings = index["ids"][starts], np.zeros(index.n_types)
        sentences = np.bincount(firsts, minlength=index.n_types)
        for level in PARAGRAPH, PARAGRAPH + 1:  # `he` does begin paragraphs, but no documents
            opening = index["breaks"][starts] >= level
            expected = sentences * opening.mean()
            seen = np.bincount(firsts[opening], minlength=index.n_types)
            leanings = np.maximum(leanings, (expected - seen) / (expected + _PRIOR))
        return leanings

    def around(self, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first token of the sentence around each stretch of tokens, and the one after its last."""
        starts = self._starts
        return starts[starts.searchsorted(firsts, "right") - 1], starts[starts.searchsorted(lasts, "right")]

    def written(self, firsts: np.ndarray, lasts: np.ndarray) -> list[Sentence]:
        """The sentence around each stretch of tokens, with its quotes and its last stop."""
        index, (starts, stops) = self._index, self.around(firsts, lasts)
        edges = [
            index.edges(at)[side].tolist()
            for at, side in ((starts, 0), (firsts, 0), (lasts, 1), (stops - 1, 1))
        ]
        parts = [index.texts(zip(low, high, strict=True)) for low, high in pairwise(edges)]
        return [
            Sentence(
                *(_WRAP.sub(" ", part) for part in (_opening(left) + before, match, after + _closing(right)))
            )
            for left, before, match, after, right in zip(
                index.gaps(starts), *parts, index.gaps(stops), strict=True
            )
        ]


def _opening(gap: str) -> str:
    return "".join(_BEFORE.findall(gap)[:1])


def _closing(gap: str) -> str:
    return "".join(_AFTER.findall(gap)[:1])


_SENTENCES: WeakKeyDictionary[Index, Sentences] = WeakKeyDictionary()


def sentences_of(index: Index) -> Sentences:
    return _SENTENCES.setdefault(index, Sentences(index))
