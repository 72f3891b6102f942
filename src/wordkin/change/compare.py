"""How the use of words differs between two corpora (Mohammad and Hirst §6.2)."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from wordkin import kwargs
from wordkin.change.chance import LEVEL, by_chance, p_values, standing
from wordkin.change.corpora import Corpora, pair
from wordkin.change.gathering import LARGE_SAMPLE, SMALL_SAMPLE, uses_of
from wordkin.change.uses import Change, Uses
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, check_integer, counted
from wordkin.io.paths import PathLike
from wordkin.options import given, with_options
from wordkin.results import Table
from wordkin.runtime.progress import note, stage
from wordkin.runtime.threads import in_threads
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import MAX_K

_USUAL_FREQUENCY, _USUAL_WORDS = 50, 500
_TELLING, _TELLING_SAMPLE = 5, 10_000  # contexts of a listed word, and the occurrences that they come from
_MISSING = "chance and p are empty, and one long document may pass for a change"


@with_options
def compare(
    first: Scorer | PathLike,
    second: Scorer | PathLike,
    word: str | None = None,
    *,
    k: int = 20,
    min_frequency: int | None = None,
    resample: str | None = None,
    corpus1: Corpus | None = None,
    corpus2: Corpus | None = None,
    parser: str | None = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> Table:
    """The `k` words whose use differs most, or a `word`'s neighbours and telling contexts on each side.

    Words must occur `min_frequency` times in each corpus: 50, or fewer if the corpora are small. The scoring
    options choose the neighbours of `word`. `resample` is the unit that chance is drawn from, such as "file".
    `corpus1` and `corpus2` say where a corpus has moved to.
    """
    check_integer("k", k, 1, MAX_K)
    threads = options.get("threads")
    check_options(min_frequency, options, named=word is not None)
    scorers = as_scorer(first), as_scorer(second)
    corpora = pair(scorers, "compare", (corpus1, corpus2), parser, resample, contexts=True)
    if word is not None:
        table = _compare_word(corpora, [scorer.using(**options) for scorer in scorers], word, k)
    else:
        words = frequent_words(corpora.frequencies.min(axis=0), min_frequency)
        if not len(words):
            often = f" {min_frequency:,} times" if min_frequency else ""
            raise WordkinError(f"No word occurs{often} in both corpora. Lower --min-frequency, or add text.")
        table = _most_changed(corpora, words, k, threads)
    corpora.note_evidence(_MISSING)
    return table


def check_options(min_frequency: int | None, scoring: Mapping[str, Any], *, named: bool) -> None:
    """`min_frequency` is for ranking all words, and the scoring options are for words that are `named`."""
    if named and min_frequency is not None:
        raise WordkinError("min_frequency chooses the words to rank, and you named the word.")
    if not named and (needless := given(scoring).keys() - {"threads"}):
        raise WordkinError(
            f"{', '.join(sorted(needless))} chooses a word's neighbours. Name a word, or leave it out."
        )


def frequent_words(lower: np.ndarray, least: int | None) -> np.ndarray:
    """Those whose `lower` frequency, of the two sides, is enough to compare their use."""
    if least is None:
        least = int(np.sort(lower[lower > 0])[-_USUAL_WORDS:].min(initial=_USUAL_FREQUENCY))
    check_integer("min_frequency", least, 1)
    return np.flatnonzero(lower >= least)


def changes(corpora: Corpora, words: np.ndarray, cuts: Sequence[int], threads: int | None) -> list[Change]:
    """For each cut, how the words' use differs between the corpora before it and the rest."""
    dealt = np.arange(len(corpora.models))[:, np.newaxis] if corpora.gone else corpora.deals
    firsts = [dealt < cut for cut in cuts]

    def measure(uses: Uses) -> list[Change]:
        return [uses.change(first) for first in firsts]

    parts = []
    with stage("Comparing", len(words)) as advance:
        for part in in_threads(measure, uses_of(corpora, words, SMALL_SAMPLE), threads):
            parts.append(part)
            advance(len(part[0].change))
    return [Change(*map(np.vstack, zip(*of_cut, strict=True))) for of_cut in zip(*parts, strict=True)]


def telling_contexts(
    corpora: Corpora, words: np.ndarray, cuts: Sequence[int], *, content: bool = False
) -> dict[str, list[str]]:
    """The columns that say what each word seeks before its cut, and after."""
    columns: dict[str, list[str]] = {"contexts1": [], "contexts2": []}
    remaining = iter(cuts)
    for uses in uses_of(corpora, words, _TELLING_SAMPLE):
        for place in range(len(uses.words)):
            sides = uses.telling(place, uses.owners < next(remaining), _TELLING, content=content)
            for column, contexts in zip(columns.values(), sides, strict=True):
                column.append(", ".join(context.name for context in contexts))
    return columns


def _most_changed(corpora: Corpora, words: np.ndarray, k: int, threads: int | None) -> Table:
    [found] = changes(corpora, words, [1], threads)
    compared = np.flatnonzero(~np.isnan(found.change[:, 0]))
    if not len(compared):
        raise WordkinError(
            "No word is in two documents of each corpus. Try --resample sentence, or add text."
        )
    change, p = found.change[compared], p_values(standing(found.change[compared]))
    best = np.argsort(-change[:, 0], kind="stable")[:k]
    listed = words[compared[best]]
    summary = (
        f"Compared {counted(len(compared), 'word')}. The median change is {np.median(change[:, 0]):.2f}."
    )
    if not corpora.gone:
        summary += (
            f" By chance the largest would be about {np.median(change[:, 1:].max(axis=0)):.2f}."
            f" Beyond chance (p ≤ {LEVEL}): {counted(int((p <= LEVEL).sum()), 'word')}."
        )
    note(summary)
    columns: dict[str, Any] = {
        "word": [corpora.words[word] for word in listed.tolist()],
        "change": change[best, 0],
        "chance": by_chance(change[best]),
        "p": p[best],
        "cosine": found.cosine[compared[best], 0],
        "expected": found.expected[compared[best], 0],
        "frequency1": corpora.frequencies[0, listed],
        "frequency2": corpora.frequencies[1, listed],
    }
    return Table(columns | telling_contexts(corpora, listed, [1] * len(listed)))


def _compare_word(corpora: Corpora, queries: list[Query], typed: str, k: int) -> Table:
    """`value1` and `value2` are a neighbour's score, or a count, in each corpus."""
    word = corpora.find(typed, queries)
    name, own = corpora.words[word], [corpora.own_word(side, word) for side in (0, 1)]
    for side in (side for side in (0, 1) if own[side] is None):
        note(_why_missing(corpora, side, word))
    [uses] = uses_of(corpora, np.array([word]), LARGE_SAMPLE)
    change, chance = uses.between(0, 1)
    frequencies = [corpora.frequency(side, word) for side in (0, 1)]
    found_in = "first" if frequencies[1] == 0 else "second" if frequencies[0] == 0 else "both"
    rows: list[tuple[Any, ...]] = [
        ("frequency", found_in, name, *frequencies),
        ("documents", found_in, name, *(corpora.documents(side, word) for side in (0, 1))),
    ]
    figures = {"change": change, "chance": chance}
    rows += [(kind, "both", name, value, None) for kind, value in figures.items() if not np.isnan(value)]

    near = [corpora.neighbors(query, side, word, k) for side, query in enumerate(queries)]
    sides = dict.fromkeys(near[0], "first") | {n: "both" if n in near[0] else "second" for n in near[1]}
    others = [other for side in ("both", "first", "second") for other in sides if sides[other] == side]
    scores = [
        query.pairs(
            [own[side] or name] * len(others), [corpora.own_word(side, n) or corpora.words[n] for n in others]
        )
        for side, query in enumerate(queries)
    ]
    for other, *both in zip(others, *(values.tolist() for values in scores), strict=True):
        rows.append(("neighbor", sides[other], corpora.words[other], *both))

    ours, theirs = uses.telling(0, uses.owners == 0, k)
    rows += [("context", "first", *context) for context in ours]
    rows += [
        ("context", "second", context.name, context.other_count, context.own_count) for context in theirs
    ]
    header = "kind", "side", "item", "value1", "value2"
    return Table.from_rows((dict(zip(header, row, strict=True)) for row in rows), header)


def _why_missing(corpora: Corpora, side: int, word: int) -> str:
    name, where, count = corpora.words[word], corpora.names[side], corpora.frequency(side, word)
    if count is None:
        return (
            f"{name!r} is not in {where}, so it occurs at most {counted(corpora.hidden[side], 'time')} there."
        )
    if count == 0:
        return f"{name!r} never occurs in the corpus of {where}."
    return f"{name!r} occurs {counted(count, 'time')} in the corpus of {where}, too few to have neighbours."
