"""Sums of word vectors: the neighbours of `king - man + woman`, and the likeness of two phrases."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wordkin.errors import UnknownWordError, WordkinError, check_integer, check_number, some_of, word_list
from wordkin.measures.engine.ranking import closest
from wordkin.model.word_vectors import lengths
from wordkin.results import Neighbors
from wordkin.scorers.listing import Listing
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Addends, Scorer
from wordkin.settings import MAX_K, MeasureOptions, ReadingSettings, Settings

_CANCELLED = 1e-6  # a sum shorter than this share of its parts is rounding


class _Addend(NamedTuple):
    vector: np.ndarray
    weight: float
    typed: str = ""
    word: str | None = None  # None for a vector that was given as such


def nearest_to_sum(
    query: Query, vectors: np.ndarray, positive: Addends | None, negative: Addends | None, k: int
) -> Neighbors:
    """The words with the highest cosine to a weighted sum, in which each word's vector has length 1."""
    check_integer("k", k, 1, MAX_K)
    _check_options(query)
    addends = [*_addends(query, vectors, positive, 1), *_addends(query, vectors, negative, -1)]
    if not addends:
        raise WordkinError("positive and negative are both empty. Give at least one word.")
    _check_forms(query.scorer, addends)
    parts = np.array([addend.weight * addend.vector for addend in addends])
    total = parts.sum(axis=0)
    if (length := np.linalg.norm(total)) <= _CANCELLED * lengths(parts).sum():
        raise WordkinError("positive and negative add up to nothing, which has no neighbours.")
    sizes, given = lengths(vectors), [addend.word for addend in addends if addend.word is not None]
    rows = np.flatnonzero(_candidates(query, given) & (sizes > 0))
    if not len(rows):
        return Neighbors()
    cosines = ((vectors @ (total / length).astype(np.float32))[rows] / sizes[rows]).clip(-1, 1)
    places, scores = closest(cosines[np.newaxis], k, "similarity")
    least = -inf if query.options.min_score is None else query.options.min_score
    found = zip(rows[places[0]].tolist(), scores[0].tolist(), strict=True)
    return Neighbors((query.scorer.words[row], score) for row, score in found if score >= least)


def _check_options(query: Query) -> None:
    options = query.options
    if scoring := options.keywords(MeasureOptions).items() - {("measure", "cosine")}:
        raise WordkinError(
            f"positive and negative go by the cosine of word vectors, so {min(scoring)[0]} does not apply."
        )
    if options.mutual or options.review is not None:
        raise WordkinError(
            "mutual and review are about pairs of words, so they do not apply to positive and negative."
        )


def _addends(query: Query, vectors: np.ndarray, items: Any, sign: int) -> Iterator[_Addend]:
    if items is None:
        return
    if isinstance(items, str) or not isinstance(items, Iterable) or _is_vector(items):
        items = [items]
    for item in items:
        weight: float = sign
        if isinstance(item, tuple | list) and len(item) == 2 and not isinstance(item[0], Real):
            item, weight = item  # as in gensim, a weight stands as it is in either list
            check_number("A weight", weight, -inf)
        if _is_vector(item):
            if item.shape != vectors.shape[1:] or not np.isfinite(item).all():
                raise WordkinError(
                    f"A vector must hold {vectors.shape[1]:,} finite numbers, as the words' do."
                )
            yield _Addend(item.astype(float), weight)
            continue
        word = query.require(item)
        vector = vectors[query.scorer.index[word]].astype(float)
        if not vector.any():
            raise WordkinError(f"The vector of {word!r} is all zeros, so it has no direction. Leave it out.")
        yield _Addend(vector / np.linalg.norm(vector), weight, item, word)


def _is_vector(item: object) -> bool:
    return isinstance(item, np.ndarray) and item.ndim == 1 and item.dtype.kind in "iuf"


def _check_forms(scorer: Scorer, addends: list[_Addend]) -> None:
    """`walked - walk` asks for a tense, and a model of lemmas would answer as if neither had been given."""
    if scorer.space is None:
        return
    settings = scorer.space.model.settings
    if settings.folds_forms:
        advice = "with --keep-forms"
    elif settings.wording.lemmatize:
        advice = "with --keep-forms, and without --lemmatize"
    else:
        return
    added = {addend.word: addend.typed for addend in addends if addend.weight > 0}
    for _, weight, typed, word in addends:
        if weight < 0 and word in added and added[word].strip().casefold() != typed.strip().casefold():
            raise WordkinError(
                f"{added[word]!r} and {typed!r} both count as {word!r} in this model, so they cancel. "
                f"To tell forms apart, build it {advice}."
            )


def _candidates(query: Query, given: list[str]) -> np.ndarray:
    """Whether each word passes the filters, and is not one of those given."""
    index = query.scorer.index
    rows, passing = [index[word] for word in given], np.zeros(len(index), bool)
    passing[query.of_pos] = True
    if query.candidates is not None:
        passing &= np.isin(np.arange(len(index)), [index[word] for word in query.candidates])
    if query.options.fold_inflections is not None and (lemmas := Listing(query, 1).lemmas) is not None:
        passing &= ~np.isin(lemmas, lemmas[rows])
    passing[rows] = False
    return passing


def phrase_cosine(
    scorer: Scorer, vectors: np.ndarray, phrase1: str | Iterable[str], phrase2: str | Iterable[str]
) -> float:
    """The cosine of the sums of two phrases' vectors, or NaN if a sum is all zeros."""
    a, b = (vectors[_known_rows(scorer, phrase)].sum(axis=0, dtype=float) for phrase in (phrase1, phrase2))
    size = np.linalg.norm(a) * np.linalg.norm(b)
    return float(np.clip(a @ b / size, -1, 1)) if size else np.nan


def _known_rows(scorer: Scorer, phrase: str | Iterable[str]) -> list[int]:
    words = _cut(scorer, phrase) if isinstance(phrase, str) else word_list(phrase, "A phrase")
    if not words:
        raise WordkinError(f"The phrase {some_of([phrase])} has no words.")
    rows = [scorer.index[found] for found in map(scorer.resolve, words) if found is not None]
    if not rows:
        raise UnknownWordError(
            f"No word of the phrase is known: {some_of(words)}. {scorer.why_unknown(words[0][:40])}"
        )
    return rows


def _cut(scorer: Scorer, text: str) -> list[str]:
    """The words of a text, as the model's corpus was cut. Counts and vectors from elsewhere get the default rule."""
    from wordkin.corpus.stream import RecordedFindings, chunks_of, needs_of, rewordings, stream_of
    from wordkin.corpus.tokenizer import cut_passages

    settings, findings = Settings(reading=ReadingSettings(keep_case=True)), RecordedFindings()
    if scorer.space is not None and (model := scorer.space.model).settings.built:
        # Text has no tags, so each word is looked up under its commonest.
        settings = replace(model.settings, wording=replace(model.settings.wording, split_pos=False))
        findings = RecordedFindings(model.summary.get("found_terms", ()))
    passages = cut_passages([("The phrase", [" ".join(text.split()) + "\n"])], settings.reading)
    needs, stream = needs_of([settings]), stream_of(settings)
    chunks: Iterable[Any] = (chunks_of(passage, needs, None)[stream] for passage in passages)
    for _, reword in rewordings(settings, findings):
        chunks = reword(chunks)
    return [word for chunk in chunks for word in chunk.types.take(chunk.ids).to_pylist()]
