"""Words through the periods of a corpus: the history of some, or a search for those that changed most."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, Unpack

import numpy as np

from wordkin import kwargs
from wordkin.change.chance import LEVEL, by_chance, p_values, standing
from wordkin.change.compare import changes, check_options, frequent_words, telling_contexts
from wordkin.change.corpora import Corpora
from wordkin.change.gathering import LARGE_SAMPLE, uses_of
from wordkin.change.keywords import (
    cautious_counts,
    likelihood_by_chance,
    log_likelihood,
    per_million,
    rate_p_values,
)
from wordkin.change.periods import Periods, open_periods
from wordkin.change.plot import Line, Plot
from wordkin.corpus.sources import Corpus
from wordkin.errors import check_integer, counted, word_list
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.scorers.query import Query
from wordkin.settings import MAX_K
from wordkin.tags import split_tag

TRENDS = ("rose", "fell", "appeared", "vanished", "shifted")
_LEAST_FREQUENCY = 10  # in all periods together, for a word to rise or fall
_FREQUENCY_CUTS, _USE_CUTS = 15, 3  # the most places at which the periods are cut in two
_FEWEST_USES = 5  # in a period, for a word's use there to be compared
_PLOTTED = 3  # words of each trend
_MOVERS = (
    *("trend", "word", "period", "per_million1", "per_million2"),
    *("score", "chance", "p", "contexts1", "contexts2"),
)
_MISSING = (
    "documents, intervals and chance are empty, one long document may pass for a change, "
    "and rates lack the tokens of a word in the periods whose model left it out"
)


@with_options
def trends(
    folder: Periods,
    words: str | Iterable[str] | None = None,
    *,
    k: int | None = None,
    min_frequency: int | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    resample: str | None = None,
    corpus: Corpus | None = None,
    parser: str | None = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> Table:
    """Each of `words` in each period: its frequency, its change of use, and `k` (5) neighbours and contexts.

    Without words: the `k` (10) that rose, fell, appeared, vanished and shifted most. `folder` is what `build`
    wrote with `by`, or the dict that it returned. `plot` is an SVG, PNG or PDF file to draw the words in. The
    other options are those of `compare`.
    """
    words = [] if words is None else word_list(words, "words")
    k = (5 if words else 10) if k is None else k
    check_integer("k", k, 1, MAX_K)
    check_options(min_frequency, options, named=bool(words))
    drawing = None if plot is None else Plot(plot, len(words), force=force)
    corpora = open_periods(folder, corpus, parser, resample)
    if words:
        queries = [scorer.using(**options) for scorer in corpora.scorers]
        numbers = list(dict.fromkeys(corpora.find(word, queries) for word in words))
        table = Table.from_rows(row for word in numbers for row in _history(corpora, queries, word, k))
    else:
        table = _movers(corpora, k, min_frequency, options.get("threads"))
    corpora.note_evidence(_MISSING)
    if drawing:
        files = [file for scorer in corpora.scorers for file in scorer.files]
        drawing.save(corpora.names, _history_lines(table) if words else _mover_lines(corpora, table), files)
    return table


# One word


def _frequencies(corpora: Corpora, word: int) -> Iterator[dict[str, Any]]:
    counts = corpora.by_document[[word]].toarray()[0]
    for period, (name, bootstrap) in enumerate(zip(corpora.names, corpora.bootstraps, strict=True)):
        frequency = corpora.frequency(period, word)
        low, high = bootstrap.interval(counts[corpora.owners == period]) if bootstrap else (np.nan, np.nan)
        yield {
            "word": corpora.words[word],
            "period": name,
            "frequency": frequency,
            "per_million": per_million(frequency, corpora.tokens[period]),
            "low": 1e6 * low,
            "high": 1e6 * high,
            "documents": corpora.documents(period, word),
        }


def _history(corpora: Corpora, queries: list[Query], word: int, k: int) -> Iterator[dict[str, Any]]:
    [uses] = uses_of(corpora, np.array([word]), LARGE_SAMPLE)
    contexts = uses.typical(0, len(queries), k)
    enough = np.flatnonzero(corpora.frequencies[:, word] >= _FEWEST_USES).tolist()
    steps = {later: uses.between(earlier, later) for earlier, later in pairwise(enough)}
    for period, row in enumerate(_frequencies(corpora, word)):
        change, chance = steps.get(period, (np.nan, np.nan))
        neighbors = corpora.neighbors(queries[period], period, word, k)
        yield row | {
            "change": change,
            "chance": chance,
            "neighbors": ", ".join(corpora.words[other] for other in neighbors),
            "contexts": ", ".join(context.name for context in contexts[period]),
        }


# All words. Each is judged at the cut, between earlier and later periods, where it differs most.


def _movers(corpora: Corpora, k: int, least: int | None, threads: int | None) -> Table:
    if least is not None:
        check_integer("min_frequency", least, 1)
    if not all(any(map(str.isdigit, name)) for name in corpora.names):
        note(
            f"These groups may have no order in time. They are taken as {', '.join(corpora.names[:5])} and so on."
        )
    listable = ~corpora.function_words & [any(map(str.isalpha, split_tag(word)[0])) for word in corpora.words]
    rows = [
        *_by_frequency(corpora, listable, k, least or _LEAST_FREQUENCY),
        *_by_use(corpora, listable, k, least, threads),
    ]
    words, cuts = np.array([row["word"] for row in rows], int), [row["period"] for row in rows]
    for row, word, cut in zip(rows, words.tolist(), cuts, strict=True):
        rates = 1e6 * _sides(corpora.frequencies[:, word], cut) / _sides(corpora.tokens, cut)
        row |= {"word": corpora.words[word], "period": corpora.names[cut]}
        row |= dict(zip(("per_million1", "per_million2"), rates.tolist(), strict=True))
    table = Table.from_rows(rows, _MOVERS)
    table.columns |= telling_contexts(corpora, words, cuts, content=True)
    if not corpora.gone:
        beyond = sum(p <= LEVEL for p in table["p"])
        note(f"Of {counted(len(table), 'row')}, {beyond:,} are beyond chance (p ≤ {LEVEL}).")
    return table


def _cuts(corpora: Corpora, most: int) -> list[int]:
    """The first periods of the later side: all, or those that part the text most evenly."""
    before = corpora.tokens.cumsum()[:-1] / corpora.tokens.sum()
    if len(before) <= most:
        return list(range(1, len(before) + 1))
    return sorted({int(abs(before - share / (most + 1)).argmin()) + 1 for share in range(1, most + 1)})


def _sides(by_period: np.ndarray, cut: int) -> np.ndarray:
    return np.array([by_period[:cut].sum(axis=0), by_period[cut:].sum(axis=0)])


def _by_frequency(corpora: Corpora, listable: np.ndarray, k: int, least: int) -> Iterator[dict[str, Any]]:
    words = np.flatnonzero((corpora.frequencies.sum(axis=0) >= least) & listable)
    cuts, frequencies = _cuts(corpora, _FREQUENCY_CUTS), corpora.frequencies[:, words]
    hidden = corpora.hidden[:, np.newaxis] * (frequencies == 0)
    tokens = np.array([_sides(corpora.tokens, cut) for cut in cuts]).T[:, :, np.newaxis]
    counts, unseen = (np.stack([_sides(values, cut) for cut in cuts], 1) for values in (frequencies, hidden))
    counts = cautious_counts(counts, unseen, tokens)  # by side, cut and word
    scores = log_likelihood(counts, tokens)
    best, each = scores.argmax(axis=0), np.arange(len(words))
    score, (before, after) = scores[best, each], (counts / tokens)[:, best, each]
    p = rate_p_values(corpora, words, cuts)
    kinds = np.select([before == 0, after == 0, after > before], ["appeared", "vanished", "rose"], "fell")
    order = _ranked(score, p)
    for kind in TRENDS[:-1]:
        listed = order[(kinds[order] == kind) & (score[order] > 1e-9)][:k]
        for n, chance in zip(
            listed.tolist(), likelihood_by_chance(corpora, words[listed], cuts), strict=True
        ):
            yield _mover(kind, words[n], cuts[best[n]], score[n], chance, p[n])


def _by_use(
    corpora: Corpora, listable: np.ndarray, k: int, least: int | None, threads: int | None
) -> Iterator[dict[str, Any]]:
    cuts = _cuts(corpora, _USE_CUTS)
    lower = np.array([_sides(corpora.frequencies, cut).min(axis=0) for cut in cuts]) * listable
    words = frequent_words(lower.max(axis=0), least)
    if not len(words):
        return
    by_cut = np.nan_to_num([found.change for found in changes(corpora, words, cuts, threads)])
    change, best = by_cut.max(axis=0), by_cut[:, :, 0].argmax(axis=0)
    chance, p = by_chance(change), p_values(standing(change))
    for n in _ranked(change[:, 0], p)[:k].tolist():
        if change[n, 0] > 0:
            yield _mover("shifted", words[n], cuts[best[n]], change[n, 0], chance[n], p[n])


def _ranked(score: np.ndarray, p: np.ndarray) -> np.ndarray:
    """By score, with those that may be chance after all the others."""
    return np.lexsort((-score, p > LEVEL))


def _mover(trend: str, word: int, cut: int, score: float, chance: float, p: float) -> dict[str, Any]:
    return {
        "trend": trend,
        "word": word,
        "period": cut,
        "score": float(score),
        "chance": float(chance),
        "p": float(p),
    }


# The plot


def _history_lines(table: Table) -> list[Line]:
    words = dict.fromkeys(table["word"])
    return [Line(word, Table.from_rows(row for row in table if row["word"] == word)) for word in words]


def _mover_lines(corpora: Corpora, table: Table) -> list[Line]:
    rows = [row for trend in TRENDS for row in [row for row in table if row["trend"] == trend][:_PLOTTED]]
    return [
        Line(
            f"{row['word']} {row['trend']}",
            Table.from_rows(_frequencies(corpora, corpora.numbers[row["word"]])),
        )
        for row in rows
    ]
