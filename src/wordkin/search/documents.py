"""A model's corpus as a search engine would index it: which documents have which terms, and what they score."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkin.concordance.index import Index
from wordkin.corpus.strings import StringTable
from wordkin.errors import WordkinError
from wordkin.review.rules import query_words
from wordkin.runtime.jit import kernel
from wordkin.search.analysis import K1, Analyzer, B
from wordkin.sparse import batches, expand_ranges

MAX_TOKENS = 500_000_000
NO_TERM = -1  # a stop word, or the padding of a row of terms
ABSENT = 0  # the term of every word that no document has
_EXCERPT_WORDS, _EXAMPLES_TRIED = 16, 100
_TITLE = 20  # words
_SAMPLE = 500  # documents
_BATCH = 1 << 20  # tokens, each of which needs several numbers on the way


class Documents:
    """Words are as the engine's tokenizer cuts them, however rare. A term is the number of a word's stem."""

    def __init__(self, index: Index, analyzer: Analyzer) -> None:
        if len(index) > MAX_TOKENS:
            raise WordkinError(
                f"Rules are made in memory from up to {MAX_TOKENS:,} words, and the corpus has {len(index):,}. "
                "Give a sample of it with --corpus."
            )
        self.index, self.analyzer = index, analyzer
        self.words, self.tokens, self._places = _tokens(index)
        self.counts = np.bincount(self.tokens, minlength=len(self.words))
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self._stems = {"": NO_TERM, " ": ABSENT}
        stems = analyzer.stems(self.words)
        self.term_of = np.array([self._stems.setdefault(s, len(self._stems) - 1) for s in stems], np.int32)
        self._known = dict(zip(self.words, self.term_of.tolist(), strict=True))
        self.starts = np.unique(
            np.append(self._places.searchsorted(index["document"].astype(np.uint32)), len(self.tokens))
        )
        self.contents = self._contents()
        self.lengths = self.contents.sum(axis=1)
        self.frequencies = self.contents.sum(axis=0, dtype=np.float64)
        self.spread = np.bincount(self.contents.indices, minlength=self.contents.shape[1])  # in documents
        self.idf = np.log1p((len(self) - self.spread + 0.5) / (self.spread + 0.5))
        self.scored = self._scored()
        self.postings = self.scored.T.tocsr()

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def are_titles(self) -> bool:
        return bool(self.lengths.mean() <= _TITLE)

    def _contents(self) -> csr_array:
        """How often each document has each term."""
        parts = [csr_array((0, len(self._stems) - 1), dtype=np.float32)]
        for batch in batches(np.diff(self.starts), _BATCH):
            starts = self.starts[batch.start : batch.stop + 1]
            terms = self.term_of[self.tokens[starts[0] : starts[-1]]]
            owners = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))[terms != NO_TERM]
            cells = np.ones(len(owners), np.float32), (owners, terms[terms != NO_TERM])
            parts.append(csr_array(cells, (len(starts) - 1, len(self._stems) - 1)))
        return vstack(parts, "csr")

    def _scored(self) -> csr_array:
        counts, terms, ends = self.contents.data, self.contents.indices, self.contents.indptr
        norms = K1 * (1 - B + B * self.lengths / max(self.lengths.mean(), 1))
        scores = self.idf.astype(np.float32)[terms] * counts / (counts + np.repeat(norms, np.diff(ends)))
        return csr_array((scores, terms, ends), self.contents.shape)

    def term(self, word: str) -> int:
        if word not in self._known:
            self._known[word] = self._stems.get(self.analyzer.stems([word])[0], ABSENT)
        return self._known[word]

    def has_stem(self, stem: str) -> bool:
        return self._stems.get(stem, ABSENT) > ABSENT

    def spelled(self, word: str) -> str:
        """The word if the documents have it, or else their commonest with its stem."""
        return word if word in self.numbers else self.labels[self.term(word)]

    def terms(self, phrases: Iterable[Sequence[str]]) -> np.ndarray:
        """A row of terms for each phrase, padded with NO_TERM."""
        listed = [[self.term(word) for word in phrase] for phrase in phrases]
        lengths = np.array(list(map(len, listed)), np.int64)
        rows = np.full((len(listed), lengths.max(initial=1)), NO_TERM, np.int32)
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = list(chain.from_iterable(listed))
        return rows

    @cached_property
    def labels(self) -> list[str]:
        """The commonest word of each term."""
        order = np.argsort(self.counts, kind="stable")
        commonest = dict(zip(self.term_of[order].tolist(), order.tolist(), strict=True))
        return ["", *(self.words[commonest[term]] for term in range(1, len(self.spread)))]

    def runs(self, length: int) -> np.ndarray:
        """At which places so many words in a row begin, within one document."""
        fits = np.ones(len(self.tokens), bool)
        for back in range(1, length):
            fits[(self.starts[1:] - back).clip(0)] = False
        return fits

    def side_by_side(self, pairs: np.ndarray) -> np.ndarray:
        """How often each row's two terms follow each other."""
        wanted, places = np.unique(pairs[:, [0, -1]].astype(np.int32) - NO_TERM, axis=0, return_inverse=True)
        ends = wanted[:, 0].searchsorted(np.arange(len(self.spread) + 2))
        return _side_by_side(self.tokens, self.starts, self.term_of - NO_TERM, ends, wanted[:, 1].copy())[
            places
        ]

    def having(self, terms: np.ndarray, *, exact: bool = False) -> np.ndarray:
        """How many documents have all the terms of each row. Unless `exact`, many are estimated from a sample."""
        return _having(
            np.ascontiguousarray(terms, np.int32), len(self) + 1 if exact else _SAMPLE, *self._cells
        )

    def fitting(self, terms: np.ndarray, own: np.ndarray, query: np.ndarray) -> np.ndarray:
        """For each row, a document that has all of `terms` but not all of `own`, and much of `query`; or -1."""
        rows = (np.ascontiguousarray(given, np.int32) for given in (terms, own, query))
        return _fitting(*rows, *self._cells, self.idf)

    @property
    def _cells(self) -> tuple[np.ndarray, ...]:
        return self.postings.indptr, self.postings.indices, self.contents.indptr, self.contents.indices

    def excerpts(self, documents: np.ndarray, terms: np.ndarray) -> list[str]:
        """The text around a term in each document."""
        starts, ends = self.starts[documents], self.starts[documents + 1]
        found = _first_places(self.tokens, self.term_of, starts, ends, terms)
        starts = np.maximum(np.minimum(found - _EXCERPT_WORDS // 2, ends - _EXCERPT_WORDS), starts)
        firsts = self.index.spans(self._places[starts].astype(np.int64))
        lasts = self.index.spans(self._places[np.minimum(starts + _EXCERPT_WORDS, ends) - 1].astype(np.int64))
        text = self.index["text"].data
        pieces = (text[start:end] for (start, _), (_, end) in zip(firsts, lasts, strict=True))
        return [" ".join(str(piece[:400], "utf-8", "ignore").split()) for piece in pieces]


def _tokens(index: Index) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words, the corpus as their numbers, and the place in the index that each token comes from.

    The index numbers lemmas and whole terms, so its tokens are read as they are written, and then cut.
    """
    firsts, offsets = index["chunks"].reshape(-1, 2).T.tolist()
    table, numbers = StringTable(), dict[str, int]()
    flat, edges = array("i"), array("q", [0])  # the words of each distinct token
    tokens, places = [np.empty(0, np.int32)], [np.empty(0, np.uint32)]
    for first, last, start, end in zip(
        firsts, [*firsts[1:], None], offsets, [*offsets[1:], None], strict=True
    ):
        chunk, lengths = index["starts"][first:last], index["lengths"][first:last]
        for at in range(0, len(chunk), _BATCH):
            starts, known = chunk[at : at + _BATCH].astype(np.int64), len(table)
            ids = table.add_spans(
                np.asarray(index["text"][start:end]), starts, starts + lengths[at : at + _BATCH]
            )
            for text in table.strings[known:].to_pylist():
                flat.extend([numbers.setdefault(word, len(numbers)) for word in query_words(text)])
                edges.append(len(flat))
            cells, owners = expand_ranges(np.take(edges, ids), np.take(edges, ids + 1))
            tokens.append(np.take(flat, cells))
            places.append((first + at + owners).astype(np.uint32))
    return list(numbers), np.concatenate(tokens), np.concatenate(places)


@kernel(nogil=True)
def _side_by_side(
    tokens: np.ndarray, starts: np.ndarray, term_of: np.ndarray, ends: np.ndarray, seconds: np.ndarray
) -> np.ndarray:
    """The pairs that begin with a term have the rising `seconds[ends[term] : ends[term + 1]]`."""
    counts = np.zeros(len(seconds), np.int64)
    for document in range(len(starts) - 1):
        for place in range(starts[document], starts[document + 1] - 1):
            first, second = term_of[tokens[place]], term_of[tokens[place + 1]]
            at = _place(seconds, ends[first], ends[first + 1], second)
            if at >= 0:
                counts[at] += 1
    return counts


@kernel(nogil=True, inline="always")
def _place(held: np.ndarray, low: int, high: int, term: int) -> int:
    """Where the rising `held[low:high]` has the term, or -1."""
    end = high
    while low < high:
        middle = (low + high) >> 1
        if held[middle] < term:
            low = middle + 1
        else:
            high = middle
    return low if low < end and held[low] == term else -1


@kernel(nogil=True, inline="always")
def _has_all(held: np.ndarray, low: int, high: int, terms: np.ndarray, row: int, known: int) -> bool:
    """Whether it has every term of a row. It is `known` to have one."""
    for n in range(terms.shape[1]):
        term = terms[row, n]
        if term != NO_TERM and term != known and _place(held, low, high, term) < 0:
            return False
    return True


@kernel(nogil=True)
def _rarest(terms: np.ndarray, ends: np.ndarray) -> int:
    rarest = NO_TERM
    for term in terms:
        if term != NO_TERM and (
            rarest == NO_TERM or ends[term + 1] - ends[term] < ends[rarest + 1] - ends[rarest]
        ):
            rarest = term
    return rarest


@kernel(nogil=True)
def _having(
    terms: np.ndarray,
    most: int,
    posting_ends: np.ndarray,
    postings: np.ndarray,
    ends: np.ndarray,
    contents: np.ndarray,
) -> np.ndarray:
    counts = np.zeros(len(terms), np.int64)
    for row in range(len(terms)):
        rarest, is_alone = _rarest(terms[row], posting_ends), True
        if rarest == NO_TERM:
            continue
        for term in terms[row]:
            is_alone = is_alone and term in (NO_TERM, rarest)
        own = postings[posting_ends[rarest] : posting_ends[rarest + 1]]
        if is_alone or not len(own):
            counts[row] = len(own)
            continue
        sample, found = own[:: len(own) // most + 1], 0
        for document in sample:
            found += _has_all(contents, ends[document], ends[document + 1], terms, row, rarest)
        counts[row] = found * len(own) // len(sample)
    return counts


@kernel(nogil=True)
def _fitting(
    terms: np.ndarray,
    own: np.ndarray,
    query: np.ndarray,
    posting_ends: np.ndarray,
    postings: np.ndarray,
    ends: np.ndarray,
    contents: np.ndarray,
    idf: np.ndarray,
) -> np.ndarray:
    best = np.full(len(terms), -1)
    for row in range(len(terms)):
        rarest, best_fit, tried = _rarest(terms[row], posting_ends), -1.0, 0
        for document in postings[posting_ends[rarest] : posting_ends[rarest + 1]]:
            low, high = ends[document], ends[document + 1]
            if _has_all(contents, low, high, terms, row, rarest) and not _has_all(
                contents, low, high, own, row, rarest
            ):
                fit = 0.0
                for n in range(query.shape[1]):
                    if query[row, n] > ABSENT and _place(contents, low, high, query[row, n]) >= 0:
                        fit += idf[query[row, n]]
                if fit > best_fit:
                    best_fit, best[row] = fit, document
                tried += 1
                if tried == _EXAMPLES_TRIED:
                    break
    return best


@kernel(nogil=True)
def _first_places(
    tokens: np.ndarray, term_of: np.ndarray, starts: np.ndarray, ends: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    places = starts.copy()
    for row in range(len(places)):
        while places[row] < ends[row] - 1 and term_of[tokens[places[row]]] != terms[row]:
            places[row] += 1
    return places
