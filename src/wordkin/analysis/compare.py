"""How the use of words differs between two corpora (Mohammad and Hirst §6.2).

Two samples of a rare word look unlike even where its use is the same. So the cosine of a word's two rows is
set against the cosine that it has when its contexts are pooled and dealt out to the two corpora at random.
"""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array

from wordkin import kwargs
from wordkin.association import discounted, expected_count, g_squared_of_rates, smoothed_ppmi
from wordkin.errors import UnknownWordError, WordkinError, check_integer
from wordkin.io.paths import PathLike
from wordkin.model.cells import totals
from wordkin.model.model import Model
from wordkin.options import declared, given, with_options
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.runtime.threads import in_threads
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import APPLIES_TO, MAX_K, Tokenizing

_CONTEXTS = 10_000  # rarer ones mostly tell which documents a corpus happens to have
_USUAL_FREQUENCY, _USUAL_WORDS = 50, 500
_BATCH_WORDS = 200
_TELLING = 5
_MUST_AGREE = ("context", *APPLIES_TO, *declared(Tokenizing), "lemmas", "lemmatize", "split_pos")


@dataclass(frozen=True, eq=False)
class _Aligned:
    """Two models with one numbering of their contexts."""

    models: tuple[Model, Model]
    contexts: list[str]
    columns: list[np.ndarray]  # for each model, the number of each of its contexts
    totals: np.ndarray  # a row for each model

    @classmethod
    def of(cls, *models: Model) -> "_Aligned":
        numbers: dict[str, int] = {}
        columns = [
            np.array([numbers.setdefault(c, len(numbers)) for c in m.primary.contexts]) for m in models
        ]
        sums = [
            np.bincount(c, totals(m.primary).columns, len(numbers))
            for c, m in zip(columns, models, strict=True)
        ]
        if not (sums[0] * sums[1]).any():
            raise WordkinError("The two models share no context. Build both with the same options.")
        return cls((models[0], models[1]), list(numbers), columns, np.array(sums))

    @property
    def rates(self) -> np.ndarray:
        return self.totals / self.totals.sum(axis=1, keepdims=True)

    def common(self) -> np.ndarray:
        """Which contexts are frequent, and not missing from one corpus merely because that is small."""
        pooled = self.rates.mean(axis=0)
        usable = np.ones(len(pooled), bool)
        for own, model in zip(self.totals, self.models, strict=True):
            occurrences = pooled * model.frequencies.sum(dtype=float)
            usable &= (own > 0) | (occurrences >= 3 * model.settings.vocabulary.min_count)
        usable[np.argsort(-pooled * usable, kind="stable")[_CONTEXTS:]] = False
        return usable

    def cells(self, words: list[str], usable: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Where either model has a count: the place in `words`, the context, and the two counts."""
        both = csr_array((len(words), len(self.contexts)), dtype=complex)
        for model, numbers, unit in zip(self.models, self.columns, (1, 1j), strict=True):
            columns, counts = zip(*(model.primary.counts.row(model.index[w]) for w in words), strict=True)
            rows, found = (
                np.repeat(range(len(words)), list(map(len, columns))),
                numbers[np.concatenate(columns)],
            )
            kept = slice(None) if usable is None else usable[found]
            # As the two parts of a complex number, both counts go through one sparse sum.
            both = both + csr_array(
                (np.concatenate(counts)[kept] * unit, (rows[kept], found[kept])), both.shape
            )
        rows = np.repeat(range(len(words)), np.diff(both.indptr))
        return rows, both.indices, both.data.real, both.data.imag


@with_options
def compare(
    first: Scorer | PathLike,
    second: Scorer | PathLike,
    word: str | None = None,
    *,
    k: int = 20,
    min_frequency: int | None = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> Table:
    """The `k` words whose use differs most, or a `word`'s neighbours and telling contexts on each side.

    Words must occur `min_frequency` times in each corpus: 50, or fewer if the corpora are small. The scoring
    options choose the neighbours of `word`.
    """
    check_integer("k", k, 1, MAX_K)
    scorers = as_scorer(first), as_scorer(second)
    models = [scorer.require_space("compare").model for scorer in scorers]
    _check_comparable(*models)
    aligned = _Aligned.of(*models)
    if word is not None:
        if min_frequency is not None:
            raise WordkinError("min_frequency chooses the words to rank, and you named the word.")
        return _compare_word([scorer.using(**options) for scorer in scorers], aligned, word, k)
    threads = options.pop("threads", None)
    if needless := given(options):
        raise WordkinError(
            f"{', '.join(needless)} chooses a word's neighbours. Name a word, or leave it out."
        )
    return _most_changed(aligned, _frequent_words(models[0], models[1], min_frequency), k, threads)


def _check_comparable(first: Model, second: Model) -> None:
    if any(
        model.settings.built and model.settings.primary.context == "document" for model in (first, second)
    ):
        raise WordkinError(
            "Two corpora share no documents. Build both with another --context to compare them."
        )
    ours, theirs = first.settings.to_json(), second.settings.to_json()
    if first.settings.folds_forms != second.settings.folds_forms:
        raise WordkinError(
            "One model counts lemmas and the other forms, which would look like a change in most words. "
            "Build both with the same options, or with --keep-forms."
        )
    for name in _MUST_AGREE if ours and theirs else ():
        if (one := ours[name]) != (other := theirs[name]):
            raise WordkinError(
                f"The models differ in {name}, {one!r} and {other!r}, which would look like a change in "
                "every word. Build both with the same options."
            )


def _frequent_words(first: Model, second: Model, least: int | None) -> list[str]:
    shared = [word for word in first.words if word in second.index]
    lower = np.minimum(*(m.frequencies[[m.index[word] for word in shared]] for m in (first, second)))
    if least is None:
        least = int(np.sort(lower)[-_USUAL_WORDS:].min(initial=_USUAL_FREQUENCY))
    else:
        check_integer("min_frequency", least, 1)
    if not (lower >= least).any():
        raise WordkinError(
            f"No word occurs {least:,} times in both corpora. Lower --min-frequency, or add text."
        )
    return [word for word, frequency in zip(shared, lower.tolist(), strict=True) if frequency >= least]


def _most_changed(aligned: _Aligned, words: list[str], k: int, threads: int | None) -> Table:
    usable, rates = aligned.common(), aligned.rates

    def cosines(start: int) -> np.ndarray:
        batch = words[start : start + _BATCH_WORDS]
        return _cosines(len(batch), *aligned.cells(batch, usable), rates=rates, seed=start)

    seen, expected = np.hstack(list(in_threads(cosines, range(0, len(words), _BATCH_WORDS), threads)))
    # Dividing by all of `expected` would favour rare words, whose cosines are noisy; by none, frequent ones.
    change = (expected - seen).clip(0) / np.sqrt(expected)
    best = np.argsort(-change, kind="stable")[:k]
    listed = [words[place] for place in best.tolist()]
    telling = [_telling(aligned, word, _TELLING, rates) for word in listed]
    note(f"Compared {len(words):,} words. The median change is {np.median(change):.2f}.")
    columns: dict[str, Any] = {
        "word": listed,
        "change": change[best],
        "cosine": seen[best],
        "expected": expected[best],
    }
    for side, model in enumerate(aligned.models, 1):
        columns[f"frequency{side}"] = model.frequencies[[model.index[word] for word in listed]]
    for side in (0, 1):
        columns[f"contexts{side + 1}"] = [", ".join(name for name, _, _ in sides[side]) for sides in telling]
    return Table(columns)


def _cosines(n_words: int, *cells: np.ndarray, rates: np.ndarray, seed: int) -> np.ndarray:
    """Each word's cosine between the corpora, and the same after a random deal."""
    rows, columns, first, second = cells

    def by_word(values: np.ndarray) -> np.ndarray:
        return np.bincount(rows, values, n_words)

    def weights(counts: np.ndarray, rate: np.ndarray) -> np.ndarray:
        """PPMI, discounted where a count is small."""
        return discounted(smoothed_ppmi(counts, by_word(counts)[rows], rate, 1), counts)

    def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Both rows get a weight of 1 in one more column. Two rows of mere noise then come out alike."""
        return (by_word(a * b) + 1) / np.sqrt((by_word(a * a) + 1) * (by_word(b * b) + 1))

    own, pooled = rates[:, columns], first + second
    # A fractional count, as a tapered window gives, is dealt out in equal parts of at most 1.
    parts = (np.ceil(first) + np.ceil(second)).astype(np.int64)
    share = by_word(first)[rows] / by_word(pooled)[rows]
    dealt = np.random.default_rng(seed).binomial(parts, share) / parts
    by_chance = (weights(pooled * side, own.mean(axis=0)) for side in (dealt, 1 - dealt))
    return np.array([cosine(weights(first, own[0]), weights(second, own[1])), cosine(*by_chance)])


def _telling(aligned: _Aligned, word: str, k: int, rates: np.ndarray) -> list[list[tuple[str, float, float]]]:
    """For each side, the contexts that the word seeks there and not in the other corpus, with both counts."""
    _, columns, *own = aligned.cells([word])
    counts = np.array(own)
    sizes = counts.sum(axis=1, keepdims=True).clip(1e-12)
    expected = expected_count(counts.sum(axis=0), sizes, sizes.sum())
    g_squared = g_squared_of_rates(counts[0], counts[1], sizes[0], sizes[1])
    pmi = smoothed_ppmi(counts, sizes, rates[:, columns], 1, added=0.5)
    sides = []
    for side in (0, 1):
        merit = np.sqrt(g_squared) * pmi[side] * (counts[side] > expected[side])
        best = [n for n in np.argsort(-merit, kind="stable")[: k + 1].tolist() if merit[n] > 0]
        named = [(aligned.contexts[columns[n]], *counts[:, n].tolist()) for n in best]
        sides.append([entry for entry in named if entry[0] != word][:k])
    return sides


def _compare_word(queries: list[Query], aligned: _Aligned, word: str, k: int) -> Table:
    """`value1` and `value2` are a neighbour's score, or a context's count, in each corpus."""
    for query, model, place in zip(queries, aligned.models, ("first", "second"), strict=True):
        try:
            word = query.require(word)
        except UnknownWordError as error:
            raise UnknownWordError(
                f"In {model.path or f'the {place} model'}: {error}", error.suggestions
            ) from None
    near = [[name for name, _ in query.most_similar(word, k)] for query in queries]
    sides = dict.fromkeys(near[0], "first") | {n: "both" if n in near[0] else "second" for n in near[1]}
    names = [name for side in ("both", "first", "second") for name in sides if sides[name] == side]
    scores = [query.pairs([word] * len(names), names).tolist() for query in queries]
    rows = [("neighbor", sides[name], name, *both) for name, *both in zip(names, *scores, strict=True)]
    for side, contexts in zip(("first", "second"), _telling(aligned, word, k, aligned.rates), strict=True):
        rows += [("context", side, *context) for context in contexts]
    header = "kind", "side", "item", "value1", "value2"
    return Table.from_rows((dict(zip(header, row, strict=True)) for row in rows), header)
