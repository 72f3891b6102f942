"""Gathering the uses of words: from the corpora's texts or, where one has gone, from the models' counts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.change.corpora import Corpora
from wordkin.change.uses import Contexts, Uses
from wordkin.concordance.occurrences import Occurrences
from wordkin.errors import WordkinError
from wordkin.model.cells import totals
from wordkin.model.model import Model, take_rows
from wordkin.runtime.progress import note
from wordkin.settings import PRIMARY, ContextSettings
from wordkin.sparse import batches, reciprocal

# The most occurrences of a word, in all the corpora together: when all words are ranked, and when it is named.
SMALL_SAMPLE, LARGE_SAMPLE = 1000, 200_000
_BATCH_PAIRS = 1_000_000  # of an occurrence and a context


def uses_of(corpora: Corpora, words: np.ndarray, sample: int) -> Iterator[Uses]:
    """For one batch of `words` after another. Of a frequent word they have only a `sample`."""
    most = max(sample // len(corpora.models), 100)
    taken = np.minimum(corpora.frequencies[:, words], most)
    parts = batches(taken.sum(axis=0), _BATCH_PAIRS // _reach(corpora.models[0]))
    if corpora.gone:
        models = _ModelCounts(corpora)
        yield from (models.uses(words[part]) for part in parts)
        return
    if sample == LARGE_SAMPLE and (corpora.frequencies[:, words] > most).any():
        note(f"The contexts are those of a sample of about {most:,} occurrences in each corpus.")
    found = [_sampled(corpora, corpus, words, own) for corpus, own in enumerate(taken)]
    for part in parts:
        yield _text_uses(corpora, words[part], [own.among(part) for own in found])


def _reach(model: Model) -> int:
    """About how many contexts an occurrence has."""
    view = model.settings.primary if model.settings.built else ContextSettings()
    return {"window": 2 * view.window, "syntax": 4, "sentence": 40}.get(view.context, 200)


# From the texts


class _Found(NamedTuple):
    """Occurrences in one corpus."""

    places: np.ndarray
    rows: np.ndarray  # the place of each one's word in a list of words

    def among(self, part: slice) -> "_Found":
        wanted = (self.rows >= part.start) & (self.rows < part.stop)
        return _Found(self.places[wanted], self.rows[wanted] - part.start)


def _sampled(corpora: Corpora, corpus: int, words: np.ndarray, taken: np.ndarray) -> _Found:
    """About `taken` occurrences of each word, outside repeated passages."""
    text, rows = corpora.texts[corpus], np.full(len(corpora.words) + 1, -1, np.int32)
    assert text
    rows[words] = np.arange(len(words))
    rows = rows[corpora.tokens_of(corpus)]
    places = np.flatnonzero(rows >= 0)
    shares = (taken * reciprocal(corpora.frequencies[corpus, words].astype(float)) + 1e-6).astype(np.float32)
    drawn = np.random.default_rng(0).random(len(places), np.float32) < shares[rows[places]]
    places = places[drawn & text.index.counted(places)]
    return _Found(places, rows[places])


def _text_uses(corpora: Corpora, words: np.ndarray, found: Sequence[_Found]) -> Uses:
    contexts, parts, n_documents = Contexts(corpora), [], len(corpora.owners)
    for corpus, (text, (places, rows)) in enumerate(zip(corpora.texts, found, strict=True)):
        assert text
        documents = (
            corpora.owners.searchsorted(corpus) + corpora.starts[corpus].searchsorted(places, "right") - 1
        )
        _, same, times = np.unique(
            rows * np.int64(n_documents) + documents, return_inverse=True, return_counts=True
        )
        owners, numbers, names = Occurrences(text.model, text.index).contexts("", places, PRIMARY)
        columns = contexts.numbered(names, labelled=text.model.settings.primary.order == 1)[numbers]
        parts.append((rows[owners], columns, documents[owners], times[same][owners] ** -0.5))
    rows, columns, documents, dampings = map(np.concatenate, zip(*parts, strict=True))
    contexts.rates = corpora.in_any_tag[:, contexts.words].sum(axis=0).clip(1) / corpora.tokens.sum()
    # Stop words are no contexts, and a word beside itself says nothing of its use.
    kept = (contexts.words[columns] >= 0) & (contexts.words[columns] != words[rows])
    cells = rows[kept], columns[kept], documents[kept]
    return _uses(words, contexts, *cells, np.ones(kept.sum()), dampings[kept], corpora.owners)


def _uses(
    words: np.ndarray,
    contexts: Contexts,
    rows: np.ndarray,
    columns: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    damped: np.ndarray | None,
    owners: np.ndarray,
) -> Uses:
    width = max(len(contexts.names), 1)
    keys, cells = np.unique(rows * np.int64(width) + columns, return_inverse=True)
    whole, weighted = (
        csr_array((values, (cells, documents)), (len(keys), len(owners)))
        for values in (counts, counts if damped is None else damped)
    )
    return Uses(
        words, contexts, keys // width, keys % width, whole, weighted, owners, by_token=damped is None
    )


# From the models alone


class _ModelCounts:
    def __init__(self, corpora: Corpora) -> None:
        self.corpora, self.contexts = corpora, Contexts(corpora)
        self.columns = [self.contexts.numbered(model.primary.contexts) for model in corpora.models]
        own = np.array(
            [
                np.bincount(columns, totals(model.primary).columns, len(self.contexts.names))
                for columns, model in zip(self.columns, corpora.models, strict=True)
            ]
        )
        if not corpora.models[0].settings.built and not ((own > 0).sum(axis=0) > 1).any():
            raise WordkinError("The models share no context. Give their contexts the same names.")
        self.contexts.rates = (own / own.sum(axis=1, keepdims=True)).mean(axis=0)
        # A context may be missing from a model merely because its corpus is small.
        least = np.array([3 * model.settings.vocabulary.min_count for model in corpora.models])
        plenty = np.outer(corpora.tokens / least, self.contexts.rates) >= 1
        self.usable = ((own > 0) | plenty).mean(axis=0) > 0.5

    def uses(self, words: np.ndarray) -> Uses:
        places = np.full(len(self.corpora.words) + 1, -1)
        places[words] = np.arange(len(words))
        parts = []
        for corpus, (model, numbers) in enumerate(
            zip(self.corpora.models, self.corpora.of_rows, strict=True)
        ):
            own = np.flatnonzero(places[numbers] >= 0)
            counts = take_rows(model.primary.counts, own)
            rows = np.repeat(places[numbers[own]], counts.lengths)
            columns = self.columns[corpus][counts.indices]
            kept = self.usable[columns] & (self.contexts.words[columns] != words[rows])
            parts.append(
                (rows[kept], columns[kept], np.full(kept.sum(), corpus), counts.data[kept].astype(float))
            )
        rows, columns, documents, values = map(np.concatenate, zip(*parts, strict=True))
        return _uses(words, self.contexts, rows, columns, documents, values, None, np.arange(len(parts)))
