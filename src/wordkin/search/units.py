"""Units and sizes: `gallon` for `gal`, `60w` for `60 watt`, and `2x4` for `2 x 4`.

A unit is a word that mostly follows a number. Two units may be one if the first shortens the second, and they are
if they come with the same numbers and things.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from wordkin.corpus.forms import Dictionary
from wordkin.review.rules import Rule, Words
from wordkin.search.documents import ABSENT, Documents
from wordkin.search.log import Log
from wordkin.search.slips import LONGEST

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PIECES = re.compile(rf"{_NUMBER.pattern}|[^\W\d_]+")
_IRREGULAR = {"lb": "pound", "oz": "ounce"}  # short for the Latin and the Italian
_LEAST_COUNT = 3  # of a unit in the corpus
_LEAST_CONFIDENCE = 0.4


def units(log: Log, dictionary: Dictionary) -> Iterator[Rule]:
    documents = log.documents
    counted = _after_numbers(documents)
    found = np.flatnonzero((counted >= _LEAST_COUNT) & (counted >= 0.5 * documents.counts)).tolist()
    known = {documents.words[n]: int(counted[n]) for n in found if documents.words[n].isalpha()}
    mixed = (word for word in log.words if not word.isalpha() and len(word) <= LONGEST)
    cut = {word: pieces for word in mixed if len(pieces := tuple(_PIECES.findall(word))) > 1}
    amounts = {word: pieces for word, pieces in cut.items() if len(pieces) == 2 and word[0].isdigit()}
    amounts = {word: (n, unit) for word, (n, unit) in amounts.items() if len(unit) < 4 or unit in dictionary}
    alone = _asked_units(log, counted, dictionary)
    others = {
        unit: _other_forms(unit, known, documents) for unit in {*alone, *(u for _, u in amounts.values())}
    }

    # Each reading of a word, with how common it is in the corpus.
    readings: dict[str, dict[Words, float]] = {
        u: {(other,): known[other] for other in others[u]} for u in alone
    }
    written = [(word, (n, other)) for word, (n, unit) in amounts.items() for other in (unit, *others[unit])]
    counts = documents.side_by_side(documents.terms(reading for _, reading in written))
    for (word, reading), count in zip(written, counts.tolist(), strict=True):
        if count >= (1 if "".join(reading) == word else _LEAST_COUNT):
            readings.setdefault(word, {})[reading] = count
    yield from _likeliest(readings, log)
    yield from _in_pieces({word: pieces for word, pieces in cut.items() if word not in readings}, log)


def _after_numbers(documents: Documents) -> np.ndarray:
    """How often each word follows a number."""
    is_number = np.array([bool(_NUMBER.fullmatch(word)) for word in documents.words])
    after = documents.tokens[np.flatnonzero(documents.runs(2) & is_number[documents.tokens]) + 1]
    return np.bincount(after, minlength=len(documents.words))


def _asked_units(log: Log, counted: np.ndarray, dictionary: Dictionary) -> list[str]:
    """The words of the log that may be units. `42 tractor` is none, since the corpus counts no tractors."""
    documents, found = log.documents, []
    asked = Counter(b for words in log.queries for a, b in pairwise(words) if _NUMBER.fullmatch(a))
    for word in filter(str.isalpha, log.words):
        in_log = asked[word] / len(log.uses[word,])
        if (number := documents.numbers.get(word)) is None:
            is_unit = in_log >= 0.5 and (word in dictionary or len(word) < 3)  # others are likelier misspelt
        else:
            is_unit = counted[number] >= (0.1 if in_log >= 0.25 else 0.5) * documents.counts[number]
        if is_unit:
            found.append(word)
    return found


def _other_forms(unit: str, known: Mapping[str, int], documents: Documents) -> list[str]:
    """One letter stands for too many things to be added to a query."""
    alike = (
        other for other in known if _shortens(unit, other) or (len(other) > 1 and _shortens(other, unit))
    )
    return [other for other in alike if documents.term(other) != documents.term(unit)]


def _shortens(short: str, long: str) -> bool:
    """By its first letters (`gal`), or by its first and some consonants (`ft`, `hp`)."""
    short = short.removesuffix("s") if len(short) > 2 else short
    if _IRREGULAR.get(short) == long.removesuffix("s"):
        return True
    if short[0] != long[0] or len(short) > 4 or len(long) < 3:
        return False
    letters = (letter for letter in long[1:] if letter not in "aeiou")
    return long.startswith(short) or all(letter in letters for letter in short[1:])


def _likeliest(readings: Mapping[str, Mapping[Words, float]], log: Log) -> Iterator[Rule]:
    """Letters match by chance often enough. With the same number before them, they do so less often."""
    fits = iter(log.fit([((word,), reading) for word, own in readings.items() for reading in own]).tolist())
    for word, own in readings.items():
        fit = {reading: next(fits) for reading in own}
        total = sum(own[reading] * fit[reading] for reading in own)
        for reading, count in own.items():
            relation = "variant" if "".join(reading) == word else "abbreviation"
            odds = fit[reading] * (5 if relation == "variant" else 2 if len(reading) == 2 else 0.3)
            confidence = count * fit[reading] / total * odds / (1 + odds)
            if confidence >= _LEAST_CONFIDENCE:
                yield Rule(word, " ".join(reading), relation, confidence, confidence)


def _in_pieces(cut: Mapping[str, Words], log: Log) -> Iterator[Rule]:
    """`2x8x20` is a size, and `3pellet` has a word in it. `lgf6tc` is a code, whose pieces seldom mean anything."""
    documents, odds = log.documents, dict[tuple[str, Words], float]()
    for word, pieces in cut.items():
        if len(pieces) > 2 and set(pieces[1::2]) == {"x"}:
            odds[word, pieces] = 3
        elif documents.term(word) == ABSENT:
            worded = tuple(piece for piece in pieces if piece.isalpha() and len(piece) > 3)
            odds[word, worded or pieces] = 5 if worded else 0.5
    fits = log.fit([((word,), pieces) for word, pieces in odds])
    for ((word, pieces), prior), fit in zip(odds.items(), fits.tolist(), strict=True):
        if (confidence := prior * fit / (1 + prior * fit)) > 0.5:
            yield Rule(word, " ".join(pieces), "variant", confidence, confidence)
