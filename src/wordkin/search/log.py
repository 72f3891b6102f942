"""A query log beside the documents: where each word is asked for, and how well another word would fit there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from wordkin.errors import WordkinError
from wordkin.review.rules import Words, query_words
from wordkin.search.documents import ABSENT, Documents
from wordkin.sparse import batches, expand_ranges

MAX_QUERY_WORDS = 300  # the rest of a longer query is passed over
_CONTEXT_QUERIES, _CONTEXT_TERMS = 30, 12  # the most that speak for one word
_UNRELATED = 0.3  # the share of a query's other words that have nothing to do with a word
_BATCH = 1 << 20


class Log:
    """Distinct queries as the engine's words, the commonest first."""

    def __init__(self, asked: Mapping[str, float], documents: Documents, *, is_real: bool = True) -> None:
        self.documents, self.is_real = documents, is_real
        counts: dict[Words, float] = defaultdict(int)
        shared: dict[str, str] = {}  # one string for each word, to save memory
        for text, count in asked.items():
            if words := query_words(text)[:MAX_QUERY_WORDS]:
                counts[tuple(map(shared.setdefault, words, words))] += count
        if not counts:
            raise WordkinError("No query has a word in it. Give one query on each line.")
        self.queries = sorted(counts, key=lambda words: (-counts[words], words))
        self.counts = np.array([counts[words] for words in self.queries])
        self.words = list(shared)
        self.uses = uses_of([(word,) for word in words] for words in self.queries)

    def add_phrases(self, phrases: Iterable[Words]) -> None:
        """Find the queries that have each of these runs of words."""
        wanted = set(phrases)
        lengths = set(map(len, wanted))
        runs = ([q[i : i + n] for n in lengths for i in range(len(q) - n + 1)] for q in self.queries)
        self.uses |= uses_of(filter(wanted.__contains__, own) for own in runs)

    def fit(self, pairs: Sequence[tuple[Words, Words]]) -> np.ndarray:
        """How many times likelier than chance a key's fellow words in queries are in the documents of a phrase."""
        documents, numbers = (
            self.documents,
            {key: n for n, key in enumerate(dict.fromkeys(k for k, _ in pairs))},
        )
        contexts = [self._context(key) for key in numbers]
        edges, flat = np.cumsum([0, *map(len, contexts)]), np.array([*chain(*contexts)], np.int32)
        keys = np.array([numbers[key] for key, _ in pairs], np.int64)
        phrases = documents.terms(phrase for _, phrase in pairs)
        spread, sizes, logs = documents.having(phrases), np.diff(edges)[keys], np.zeros(len(pairs))
        for batch in batches(sizes, _BATCH):
            cells, owners = expand_ranges(edges[keys[batch]], edges[keys[batch] + 1])
            own, others = phrases[batch][owners], flat[cells]
            seen = documents.having(np.column_stack([own, others]))
            expected = spread[batch][owners] * documents.spread[others] / len(documents)
            ratios = _UNRELATED + (1 - _UNRELATED) * (seen + 0.1) / (expected + 0.1)
            ratios[(own == others[:, None]).any(axis=1)] = _UNRELATED  # people do not say a word twice
            logs[batch] = np.bincount(owners, np.log(ratios), batch.stop - batch.start)
        return np.exp(logs / np.sqrt(sizes.clip(1)))  # the words are far from independent

    def _context(self, key: Words) -> list[int]:
        queries = (self.queries[query] for query in islice(self.uses[key], _CONTEXT_QUERIES))
        terms = Counter(self.documents.term(word) for words in queries for word in words if word not in key)
        return [term for term, _ in terms.most_common() if term > ABSENT][:_CONTEXT_TERMS]


def uses_of(keys: Iterable[Iterable[Words]]) -> dict[Words, list[int]]:
    """From the keys of each query to the queries of each key."""
    uses = defaultdict(list)
    for query, own in enumerate(keys):
        for key in dict.fromkeys(own):
            uses[key].append(query)
    return dict(uses)
