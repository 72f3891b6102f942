"""The abbreviations that a text defines: `body mass index (BMI)`, and `BMI (body mass index)`.

As in Schwartz and Hearst's rule (2003), the short form's letters must stand in the long form in their order. Their
rule takes the first match from the right, and so accepts almost any letters. Here every match has a cost, the
cheapest wins, and a dear one is refused:

    a word's first letter      nothing
    a later letter of it       a little, and only if its first letter is used too
    a short word passed over   a little: `of`, `van`, `de`
    a longer word passed over  much

A document with no brackets and no sentence ends may have lost them: `body mass index bmi`. There the short form
must be at its first use, be used again, and have the first letter of every word.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wordkin.corpus.brackets import OPENING
from wordkin.corpus.chunk import ACRONYM, CLAUSE, CLOSES, DOCUMENT, INSIDE, OPENS, SENTENCE, Chunk
from wordkin.corpus.strings import take, to_buffers, to_flags
from wordkin.runtime.jit import bare_kernel, kernel
from wordkin.sparse import expand_ranges

LONGEST_SHORT, MOST_WORDS = 10, 12
_SHORT_WORD = 3  # letters
_LATER_LETTER, _SHORT_PASSED, _LONG_PASSED = 2, 1, 5
_LONGEST_PLAIN = 6  # letters of a short form that is not written as an acronym
_PART = re.compile(r"[^\W\d_]+(?:'s\b)?|\d+")
_ROMAN = re.compile(r"[ivx]+")


class Definition(NamedTuple):
    short: str
    long: str
    sure: bool  # whether one occurrence is proof enough


def find_definitions(chunk: Chunk, counted: np.ndarray) -> Counter[Definition]:
    """Those whose short form is one of the `counted` tokens."""
    found: Counter[Definition] = Counter()
    if chunk.marks is not None:
        found.update(filter(None, map(_definition, _candidates(chunk, chunk.marks, counted))))
        found.update(_without_brackets(chunk, chunk.marks, counted))
    return found


def abbreviates(short: str, words: list[str]) -> bool:
    """Whether a word in lower case may be short for the last of `words`, or the last few."""
    candidate = _Candidate(short, words, acronym=False, alone=True, whole=False)
    return _may_be_short(short, False) and _definition(candidate) is not None


class _Candidate(NamedTuple):
    short: str
    tokens: list[str]  # which may end in its long form
    acronym: bool  # whether it is written as one
    alone: bool  # whether the bracket holds nothing else
    whole: bool  # whether the tokens must all be in the long form, as when they fill the bracket


def _candidates(chunk: Chunk, marks: np.ndarray, counted: np.ndarray) -> Iterator[_Candidate]:
    breaks = np.append(chunk.breaks, np.uint8(SENTENCE))
    pauses = np.append(0, np.flatnonzero((breaks > INSIDE) | (np.append(marks, np.uint8(0)) & OPENS > 0)))
    opens = np.flatnonzero((marks[1:] & OPENS > 0) & (breaks[1:-1] <= CLAUSE)) + 1
    # Where brackets are tokens, the word before one is a step further back.
    is_bracket = [word in OPENING for word in take(chunk.types, chunk.ids[opens - 1]).to_pylist()]
    before = np.maximum(opens - 1 - np.array(is_bracket, np.int64), 0)
    closes = np.append(np.flatnonzero(marks & CLOSES), len(marks))
    closed = closes[closes.searchsorted(opens)] + 1
    ends = np.minimum(pauses[pauses.searchsorted(opens, "right")], closed)
    starts = np.maximum(pauses[pauses.searchsorted(before, "right") - 1], before + 1 - MOST_WORDS)
    acronyms = marks & ACRONYM > 0
    # `(BMI; kg/m2)` defines too, but only an acronym may share its bracket.
    inside = (ends == opens + 1) & (acronyms[opens] | (ends == closed)) & counted[opens]
    outside = acronyms[before] & (ends == closed) & (ends - opens <= MOST_WORDS) & counted[before]
    for chosen, shorts, firsts, stops, whole in (
        (inside, opens, starts, before + 1, False),
        (outside, before, opens, ends, True),
    ):
        own = np.flatnonzero(chosen)
        written = take(chunk.types, chunk.ids[shorts[own]]).to_pylist()
        own = own[np.fromiter(map(_may_be_short, written, acronyms[shorts[own]].tolist()), bool, len(own))]
        spans = (shorts[own], shorts[own] + 1), (firsts[own], stops[own])
        signs = acronyms[shorts[own]].tolist(), (ends == closed)[own].tolist()
        for [short], tokens, acronym, alone in zip(
            *(_tokens(chunk, *span) for span in spans), *signs, strict=True
        ):
            yield _Candidate(short, tokens, acronym, alone, whole)


def _tokens(chunk: Chunk, starts: np.ndarray, stops: np.ndarray) -> list[list[str]]:
    words = take(chunk.types, chunk.ids[expand_ranges(starts, stops)[0]]).to_pylist()
    return [words[a:b] for a, b in pairwise([0, *np.cumsum(stops - starts).tolist()])]


@lru_cache(1 << 12)
def _may_be_short(word: str, acronym: bool) -> bool:
    if acronym:
        return len(word) <= LONGEST_SHORT and " " not in word and not _ROMAN.fullmatch(word.lower())
    return 2 <= len(word) <= _LONGEST_PLAIN and word.isalpha() and not _ROMAN.fullmatch(word.lower())


def _definition(candidate: _Candidate) -> Definition | None:
    short, tokens, acronym, alone, whole = candidate
    words = " ".join(tokens).split()  # a token may be a term
    parts = [_parts(word) for word in words]
    letters = "".join(_parts(short))
    if len(letters) < 2:
        return None
    matches = []
    for first in range(min(1, len(words)) if whole else len(words)):
        if parts[first] and parts[first][0][0] == letters[0]:
            own = [part for word in parts[first:] for part in word]
            if _are_other_words(letters, own):
                # `Aboriginal and Torres Strait` begins at its first A.
                cost = _cost(letters, own)
                matches.append((cost + _LATER_LETTER * (len(own[0]) <= _SHORT_WORD), -first, cost))
    _, back, cost = min(matches, default=(0, 0, np.inf))
    long = " ".join(words[-back:])
    # `International Airport (IATA: JFK)` is no definition.
    if cost > _LATER_LETTER * (len(letters) if alone else 1) or len(long) < 2 * len(letters) + 1:
        return None
    # Two or three letters match by chance, unless they are written as an acronym or are all first letters.
    return Definition(short, long, acronym or (len(letters) > 2 and cost < _LATER_LETTER))


def _are_other_words(letters: str, parts: Sequence[str]) -> bool:
    return letters not in parts and letters.removesuffix("s") not in parts


@lru_cache(1 << 14)
def _parts(word: str) -> list[str]:
    """Runs of letters or of digits, in lower case and without accents: `États-Unis` has `etats` and `unis`."""
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    return _PART.findall(word.lower())


def _cost(letters: str, parts: Sequence[str]) -> float:
    """Of the cheapest match that uses the first part and the last."""
    costs = {0: 0}  # for each number of letters that the parts so far can give
    for n, part in enumerate(parts):
        passed = _SHORT_PASSED if len(part) <= _SHORT_WORD else _LONG_PASSED
        further = {done: cost + passed for done, cost in costs.items()} if 0 < n < len(parts) - 1 else {}
        for done, cost in costs.items():
            at = 0 if letters[done : done + 1] == part[0] else -1
            while at >= 0:
                done += 1
                further[done] = min(cost, further.get(done, cost))
                at = part.find(letters[done], at + 1) if done < len(letters) else -1
                cost += _LATER_LETTER
        if not (costs := further):
            break
    # The `s` of `PCBs` need not be in the long form.
    plural = costs.get(len(letters) - 1, np.inf) + _LATER_LETTER if letters[2:].endswith("s") else np.inf
    return min(costs.get(len(letters), np.inf), plural)


# Text that has lost its punctuation


def _without_brackets(chunk: Chunk, marks: np.ndarray, counted: np.ndarray) -> Iterator[Definition]:
    starts = np.append(0, np.flatnonzero(chunk.breaks[1:] >= DOCUMENT) + 1)
    punctuated = np.logical_or.reduceat((chunk.breaks == SENTENCE) | (marks & OPENS > 0), starts)
    bare = np.transpose([starts, np.append(starts[1:], len(chunk))])[~punctuated]
    if not len(bare):
        return
    data, offsets = to_buffers(pc.utf8_lower(chunk.types))
    may_be_short = to_flags(pc.utf8_is_alpha(chunk.types)) & (np.diff(offsets) <= _LONGEST_PLAIN)
    spans = np.zeros(len(chunk), np.uint8)
    _match_bare(chunk.ids, chunk.breaks, bare, may_be_short, data, offsets, spans)
    shorts = np.flatnonzero(spans * counted)
    for *words, short in _tokens(chunk, shorts - spans[shorts], shorts + 1):
        parts, letters = _parts(long := " ".join(words)), "".join(_parts(short))
        if _may_be_short(short, False) and _are_other_words(letters, parts):
            yield Definition(short, long, len(parts) == len(letters) > 2)


@kernel(nogil=True)
def _match_bare(
    ids: np.ndarray,
    breaks: np.ndarray,
    documents: np.ndarray,
    may_be_short: np.ndarray,
    data: np.ndarray,
    offsets: np.ndarray,
    spans: np.ndarray,
) -> None:
    """For each short form, fill in how many tokens before it are its long form: as many as can be."""
    left = np.zeros(len(may_be_short), np.int32)  # each word's uses in the document, until its first is met
    for document in range(len(documents)):
        start, stop = documents[document, 0], documents[document, 1]
        for at in range(start, stop):
            left[ids[at]] += 1
        for at in range(start, stop):
            used_again, left[ids[at]] = left[ids[at]] > 1, 0
            if not (used_again and may_be_short[ids[at]]):
                continue
            short = data[offsets[ids[at]] : offsets[ids[at] + 1]]
            for first in range(at - 1, max(at - len(short), start) - 1, -1):
                if breaks[first + 1] > INSIDE:
                    break
                if data[offsets[ids[first]]] == short[0] and _spells(short, ids[first:at], data, offsets):
                    spans[at] = at - first


@bare_kernel
def _spells(short: np.ndarray, words: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> bool:
    """Whether the words have two or more parts, and the letters in their order, with each part's first."""
    reached, n_parts = 1, 0  # bit n is set if n letters can have been matched
    for word in words:
        begins = True
        for byte in data[offsets[word] : offsets[word + 1]]:
            if byte == 32 or byte == 45:  # a space or a hyphen
                begins = True
                continue
            matched = 0
            for n in range(len(short)):
                if short[n] == byte:
                    matched |= (reached & 1 << n) << 1
            reached = matched if begins else reached | matched
            n_parts += begins
            begins = False
    return n_parts > 1 and reached >> len(short) > 0
