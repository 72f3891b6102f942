"""Units and measures: `gallon` for `gal`, `60w` for `60 watt`, and `2x4` for `2 x 4`.

A unit is a word that mostly follows a number. Two units may be one if the first is the second with letters left out,
and they are if they come with the same numbers and things.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from wordkin.review.rules import Rule
from wordkin.search.documents import ABSENT, Documents
from wordkin.search.log import Log

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PIECES = re.compile(rf"{_NUMBER.pattern}|[^\W\d_]+")
_IRREGULAR = {"lb": "pound", "lbs": "pound", "oz": "ounce"}  # short for the Latin and the Italian
_LEAST_COUNT = 3
_LEAST_CONFIDENCE = 0.4


def units(log: Log) -> Iterator[Rule]:
    documents = log.documents
    measures = {word: pieces for word in log.words if len(pieces := _pieces(word)) > 1}
    asked, counted = Counter(word for words in log.queries for word in words), Counter[str]()
    counted.update(
        b for words in log.queries for a, b in pairwise(words) if _NUMBER.fullmatch(a) and b.isalpha()
    )
    typed = [word for word, count in counted.items() if count >= 0.5 * asked[word]]
    known = _corpus_units(documents)
    others = {
        unit: _other_forms(unit, known, documents) for unit in {*typed, *(p[-1] for p in measures.values())}
    }

    # Each reading of a key, with how common it is in the corpus.
    readings: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    for unit in typed:
        readings[unit] = {(other,): known[other] for other in others[unit]}
    for word, (number, *rest) in measures.items():
        for unit in [rest[0], *others[rest[0]]] if len(rest) == 1 and number[0].isdigit() else ():
            readings[word][number, unit] = 0
    amounts = [(word, reading) for word, own in readings.items() for reading in own if len(reading) == 2]
    for (word, reading), count in zip(amounts, _written(documents, [r for _, r in amounts]), strict=True):
        readings[word][reading] = count
    pairs = [((word,), reading) for word, own in readings.items() for reading in own]
    fits = iter(log.fit(pairs).tolist())
    for word, own in readings.items():
        fit = {reading: next(fits) for reading in own}
        total = sum(own[reading] * fit[reading] for reading in own)
        for reading, count in own.items():
            odds = fit[reading] * (5 if len(reading) == 2 else 1)
            confidence = count * fit[reading] / (total or 1) * odds / (1 + odds)
            if confidence >= _LEAST_CONFIDENCE:
                relation = "variant" if "".join(reading) == word else "abbreviation"
                yield Rule(word, " ".join(reading), relation, confidence, confidence)
    yield from _sizes(log, {word: pieces for word, pieces in measures.items() if word not in readings})


def _pieces(word: str) -> tuple[str, ...]:
    return () if word.isalpha() or len(word) > 24 else tuple(_PIECES.findall(word))


def _corpus_units(documents: Documents) -> dict[str, int]:
    """How often each unit follows a number."""
    is_number = np.array([bool(_NUMBER.fullmatch(word)) for word in documents.words])
    places = documents.runs(2)
    after = documents.tokens[places[is_number[documents.tokens[places]]] + 1]
    counts = np.bincount(after, minlength=len(documents.words))
    found = np.flatnonzero((counts >= _LEAST_COUNT) & (counts >= 0.5 * documents.counts))
    return {documents.words[n]: int(counts[n]) for n in found.tolist() if documents.words[n].isalpha()}


def _other_forms(unit: str, known: Mapping[str, int], documents: Documents) -> list[str]:
    alike = (other for other in known if _shortens(unit, other) or _shortens(other, unit))
    return [other for other in alike if documents.term(other) != documents.term(unit)]


def _shortens(short: str, long: str) -> bool:
    if _IRREGULAR.get(short) in (long, long.removesuffix("s")):
        return True
    letters = iter(long)
    return short[0] == long[0] and len(short) <= 4 and all(letter in letters for letter in short)


def _written(documents: Documents, amounts: list[tuple[str, ...]]) -> list[float]:
    """How often each number stands before its unit. A stop word, such as `in`, stands for all of them."""
    terms = documents.terms(amounts)
    return list(documents.side_by_side(terms).tolist())


def _sizes(log: Log, measures: Mapping[str, tuple[str, ...]]) -> Iterator[Rule]:
    """`2x8x20` and `3pellet`, as the words that they are made of."""
    documents = log.documents
    cut = {word: pieces for word, pieces in measures.items() if ABSENT not in map(documents.term, pieces)}
    fits = log.fit([((word,), pieces) for word, pieces in cut.items()])
    for (word, pieces), fit in zip(cut.items(), fits.tolist(), strict=True):
        is_size = len(pieces) > 2 and set(pieces[1::2]) == {"x"}
        odds = fit * (3 if is_size else 0.5 if documents.term(word) == ABSENT else 0.05)
        if (confidence := odds / (1 + odds)) > 0.5:
            yield Rule(word, " ".join(pieces), "variant", confidence, confidence)
