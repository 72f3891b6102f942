"""What was meant by a word that the documents lack, or hardly have.

A noisy channel: a reading is as likely as its share of the corpus, times the chance of its being typed so, times its
fit to the word's fellows in queries. The word may also be meant as it stands, and a dictionary makes that likelier.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from wordkin.corpus.forms import Dictionary
from wordkin.review.rules import Rule, Words
from wordkin.search.documents import ABSENT, NO_TERM, Documents
from wordkin.search.log import Log
from wordkin.search.slips import LONGEST, slips

# The chance that a reading is typed with no space, cut short, with another ending, or as its initials.
_RUN_TOGETHER, _CUT_SHORT, _OTHER_ENDING, _INITIALS = 2e-2, 5e-4, 1e-4, 2e-3
_NEW_WORDS = 0.02  # the share of query words that are right, though no document has them
_DICTIONARY_WORDS = 100_000  # about how many of those a dictionary has
_CANDIDATES = 60_000  # the commonest words of the corpus, which a typed word may have been
_READINGS = 6  # of a word, which are tried in its queries
_BEST_FIT = 1e3  # a reading that is so much less likely than the word itself is not tried
_LEAST_CONFIDENCE = 0.25


class _Reading(NamedTuple):
    chance: float
    words: Words
    relation: str


def corrections(log: Log, dictionary: Dictionary) -> Iterator[Rule]:
    documents = log.documents
    typed = [word for word in log.words if word.isalpha() and len(word) <= LONGEST]
    typed = [
        word for word in typed if word not in documents.analyzer.common and documents.term(word) != NO_TERM
    ]
    absent = [word for word in typed if documents.term(word) == ABSENT]
    as_typed = {word: _as_it_stands(word, documents, dictionary) for word in typed}
    readings: dict[str, dict[tuple[int, ...], _Reading]] = defaultdict(dict)
    for word, reading in (
        *_misspelt(as_typed, documents),
        *_run_together(absent, documents),
        *_other_ending(absent, documents),
        *_initials(absent, documents),
    ):
        terms = tuple(map(documents.term, reading.words))
        if terms != (documents.term(word),) and reading.chance * _BEST_FIT > as_typed[word]:
            readings[word][terms] = max(reading, readings[word].get(terms, reading))
    tried = {
        word: [_Reading(as_typed[word], (word,), ""), *nlargest(_READINGS, own.values())]
        for word, own in readings.items()
    }
    fits = iter(
        log.fit([((word,), reading.words) for word, own in tried.items() for reading in own]).tolist()
    )
    for word, own in tried.items():
        chances = [reading.chance * next(fits) for reading in own]
        for reading, chance in zip(own[1:], chances[1:], strict=True):
            if (confidence := chance / sum(chances)) >= _LEAST_CONFIDENCE:
                yield Rule(word, " ".join(reading.words), reading.relation, confidence, confidence)


def _as_it_stands(word: str, documents: Documents, dictionary: Dictionary) -> float:
    commonness = 2.0 ** (7 - min(len(word), 9))  # short words are used more
    listed = _NEW_WORDS / _DICTIONARY_WORDS * commonness if word in dictionary else 0
    unlisted = _NEW_WORDS * 0.1 ** (len(word) + 1)  # each letter, and the end, is one of about ten
    return documents.frequencies[documents.term(word)] / len(documents.tokens) + listed + unlisted


def _shares(documents: Documents) -> np.ndarray:
    """Each word's share of the corpus. People ask for `panels` though titles have `panel`, so its term counts too."""
    of_term = np.where(documents.term_of == NO_TERM, 0, documents.frequencies[documents.term_of])
    return (0.7 * documents.counts + 0.3 * of_term) / len(documents.tokens)


def _misspelt(as_typed: dict[str, float], documents: Documents) -> Iterator[tuple[str, _Reading]]:
    numbers = [n for n, word in enumerate(documents.words) if word.replace("'", "").isalpha()]
    numbers = nlargest(_CANDIDATES, numbers, key=documents.counts.tolist().__getitem__)
    typed, known = list(as_typed), [documents.words[n] for n in numbers]
    firsts, seconds, chances = slips(typed, known)
    chances *= _shares(documents)[numbers][seconds]
    kept = chances * _BEST_FIT > np.array(list(as_typed.values()))[firsts]
    for first, second, chance in zip(*(a[kept].tolist() for a in (firsts, seconds, chances)), strict=True):
        yield typed[first], _Reading(chance, (known[second],), "spelling")


def _run_together(absent: Sequence[str], documents: Documents) -> Iterator[tuple[str, _Reading]]:
    cuts = [(word[:at], word[at:]) for word in absent for at in range(2, len(word) - 1)]
    cuts = [cut for cut in cuts if cut[0] in documents.numbers and documents.term(cut[1]) != ABSENT]
    terms, size = documents.terms(cuts), len(documents.tokens)
    counts = np.where(terms == NO_TERM, 0.01 * size, documents.frequencies[terms])
    seen = np.where((terms == NO_TERM).any(axis=1), 0, documents.side_by_side(terms))
    # Two words that never stand side by side are seldom typed as one.
    chances = (_RUN_TOGETHER * seen + 0.1 * _RUN_TOGETHER * counts.prod(axis=1) / size) / size
    for cut, chance in zip(cuts, chances.tolist(), strict=True):
        yield "".join(cut), _Reading(chance, cut, "variant")


def _other_ending(absent: Sequence[str], documents: Documents) -> Iterator[tuple[str, _Reading]]:
    """`refrig` for `refrigerator`, and `vegetarianism` for `vegetarian`."""
    known, shares = sorted(filter(str.isalpha, documents.words)), _shares(documents).tolist()
    for word in absent:
        longer = known[bisect_left(known, word) : bisect_left(known, word + "\U0010ffff")]
        for other in longer if len(word) > 2 else ():
            yield word, _Reading(_CUT_SHORT * shares[documents.numbers[other]], (other,), "abbreviation")
        for other in (word[:end] for end in range(max(5, len(word) - 5), len(word) - 1)):
            if other in documents.numbers:
                yield word, _Reading(_OTHER_ENDING * shares[documents.numbers[other]], (other,), "derived")


def _initials(absent: Sequence[str], documents: Documents) -> Iterator[tuple[str, _Reading]]:
    """`ac` for `air conditioner`: phrases that take up much of the use of their rarest word."""
    plain = np.array([len(word) > 2 and word.isalpha() for word in documents.words]) & (documents.term_of > 0)
    letters = np.array([ord(word[0]) for word in documents.words], np.int64)
    for length in 2, 3:
        wanted = [sum(ord(c) << 21 * n for n, c in enumerate(word)) for word in absent if len(word) == length]
        if not wanted:
            continue
        shifted = [np.roll(plain[documents.tokens], -n) for n in range(length)]
        places = np.flatnonzero(np.logical_and.reduce([documents.runs(length), *shifted]))
        initials = sum(letters[documents.tokens[places + n]] << 21 * n for n in range(length))
        places = places[np.isin(initials, wanted)]
        runs, counts = np.unique(
            documents.tokens[places[:, None] + np.arange(length)], axis=0, return_counts=True
        )
        fixed = (counts >= 5) & (counts >= 0.3 * documents.counts[runs].min(axis=1))
        for run, count in zip(runs[fixed].tolist(), counts[fixed].tolist(), strict=True):
            words = tuple(documents.words[number] for number in run)
            chance = _INITIALS * count / len(documents.tokens)
            yield "".join(word[0] for word in words), _Reading(chance, words, "abbreviation")
