"""Which words are typical of one corpus against another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordkin.association import g_squared
from wordkin.change.chance import by_chance, p_values, rate_standing, sums
from wordkin.change.corpora import Corpora, pair
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, check_choice, check_integer
from wordkin.io.paths import PathLike
from wordkin.results import Table
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import MAX_K

SORTS = ("log_likelihood", "log_ratio")
_INSTEAD_OF_ZERO = 0.5  # in a ratio
_BATCH_WORDS = 5000


def keywords(
    first: Scorer | PathLike,
    second: Scorer | PathLike,
    *,
    k: int = 20,
    sort: str = "log_likelihood",
    min_frequency: int = 5,
    min_documents: int | None = None,
    resample: str | None = None,
    corpus1: Corpus | None = None,
    corpus2: Corpus | None = None,
    parser: str | None = None,
) -> Table:
    """The `k` words most typical of the first corpus against the second, and then those of the second.

    `sort` is "log_likelihood" or "log_ratio". A word must occur `min_frequency` times, and in `min_documents`
    documents, in the corpus that it is typical of. The other options are those of `compare`.
    """
    check_integer("k", k, 1, MAX_K)
    check_choice("sort", sort, SORTS)
    check_integer("min_frequency", min_frequency, 1)
    if min_documents is not None:
        check_integer("min_documents", min_documents, 1)
    scorers = as_scorer(first), as_scorer(second)
    corpora = pair(scorers, "keywords", (corpus1, corpus2), parser, resample, contexts=False)
    if min_documents is not None and corpora.gone:
        name, why = next(iter(corpora.gone.items()))
        raise WordkinError(f"min_documents needs the text of {name}. {why}")
    # Words are chosen by their count in both corpora together, which shuffling the documents leaves as it is.
    # Choosing by one side's count would make p too small.
    words = np.flatnonzero(corpora.frequencies.sum(axis=0) >= min_frequency)
    counts, tokens = corpora.frequencies[:, words], corpora.tokens[:, np.newaxis]
    cautious = cautious_counts(counts, corpora.hidden[:, np.newaxis] * (counts == 0), tokens)
    likelihood, ratio = log_likelihood(cautious, tokens), log_ratio(cautious, tokens)
    p = rate_p_values(corpora, words, [1])

    order = np.lexsort((-likelihood, -(likelihood if sort == "log_likelihood" else abs(ratio))))
    wanted = (counts >= min_frequency) & (corpora.spread[:, words] >= (min_documents or 0))
    wanted &= (cautious / tokens > (cautious / tokens)[::-1]) & (likelihood > 1e-9)
    best = np.concatenate([order[own[order]][:k] for own in wanted])
    listed = words[best].tolist()
    columns: dict[str, Any] = {"word": [corpora.words[word] for word in listed]}
    for side in (0, 1):
        columns[f"frequency{side + 1}"] = [corpora.frequency(side, word) for word in listed]
    columns |= {"log_likelihood": likelihood[best], "log_ratio": ratio[best]}
    for side in (0, 1):
        own = columns[f"frequency{side + 1}"]
        columns[f"per_million{side + 1}"] = [per_million(count, corpora.tokens[side]) for count in own]
    for side in (0, 1):
        columns[f"documents{side + 1}"] = [corpora.documents(side, word) for word in listed]
    missing = "documents there and p are empty"
    if most := int(corpora.hidden.max()):
        missing += (
            f". So is the frequency of a word that the model left out, which may be up to {most:,}: "
            "the scores take the count that makes the least difference"
        )
    corpora.note_evidence(missing)
    return Table(columns | {"p": p[best]})


def per_million(count: float | None, tokens: float) -> float | None:
    return None if count is None else float(1e6 * count / tokens)


def cautious_counts(counts: np.ndarray, hidden: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Two sides' counts, with as many of those that may be `hidden` as bring their rates closest."""
    return np.clip((counts / tokens)[::-1] * tokens, counts, counts + hidden)


def log_likelihood(counts: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """G², from a row for each of two sides."""
    return g_squared(counts[0].astype(float), counts.sum(axis=0), tokens[0], tokens.sum(axis=0))


def log_ratio(counts: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """How many times the second side's rate must double to reach the first's."""
    rates = np.maximum(counts, _INSTEAD_OF_ZERO) / tokens
    return np.log2(rates[0] / rates[1])


def rate_p_values(corpora: Corpora, words: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
    """For a difference in frequency between the corpora before any of the cuts and the rest."""
    if corpora.gone:
        return np.full(len(words), np.nan)
    standings = np.zeros((len(words), corpora.deals.shape[1]))
    for start in range(0, len(words), _BATCH_WORDS):
        batch = slice(start, start + _BATCH_WORDS)
        counts = corpora.by_document[words[batch]]
        for cut in cuts:
            standings[batch] = standings[batch].clip(
                rate_standing(counts, corpora.lengths, corpora.deals < cut)
            )
    return p_values(standings)


def likelihood_by_chance(corpora: Corpora, words: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
    """The G² that each word passes by chance, at the cut where it is largest."""
    if corpora.gone:
        return np.full(len(words), np.nan)
    counts, largest = corpora.by_document[words], np.zeros((len(words), corpora.deals.shape[1]))
    pooled = counts.sum(axis=1)[:, np.newaxis]
    for first in (corpora.deals < cut for cut in cuts):
        tokens = np.einsum("d,dr->r", corpora.lengths, first)
        largest = largest.clip(g_squared(sums(counts, first), pooled, tokens, corpora.tokens.sum()))
    return by_chance(largest)
