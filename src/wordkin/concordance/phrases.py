"""What a user types, found among an index's tokens: a word that the model left out, or a phrase.

    strong tea          side by side, in any of their forms
    buy * sell          with any one word between
    buy and|or sell     with either of these
    a or b | b or a     either phrase
    index (bmi          with this punctuation
    cat ~ dog           with any punctuation that ends no sentence

A phrase crosses no punctuation but what is typed in it.
"""

from dataclasses import dataclass, field

import numpy as np

from wordkin.concordance.index import Index
from wordkin.corpus.chunk import CLAUSE, INSIDE, SENTENCE
from wordkin.corpus.forms import guessed_lemmas
from wordkin.errors import UnknownWordError, WordkinError, some_of
from wordkin.model.model import Model
from wordkin.runtime.progress import note
from wordkin.tags import TAGS

ANY, OR, ANY_MARK = "*", "|", "~"
MAX_WORDS = 32


@dataclass
class _Pattern:
    slots: list[list[int] | None] = field(default_factory=list)  # the ids that may stand in each, or any
    marks: list[str] = field(default_factory=lambda: [""])  # typed before each slot, and after the last
    absent: list[str] = field(default_factory=list)  # typed words that the corpus lacks
    marked: set[int] = field(default_factory=set)  # the slots after a token that holds its own punctuation

    def add(self, ids: list[int] | None) -> None:
        self.slots.append(ids)
        self.marks.append("")


def find_phrase(model: Model, index: Index, typed: str) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last token of each match, rising. Several words count only outside repeated passages."""
    if len(typed.split()) > MAX_WORDS:
        raise WordkinError(f"A phrase has at most {MAX_WORDS} words, and {typed[:40]!r}… has more.")
    found = [np.empty((2, 0), np.int64)]
    for phrase in " ".join(typed.split()).split(f" {OR} "):
        pattern = _pattern(model, index, phrase.split())
        if all(ids is None for ids in pattern.slots):
            raise UnknownWordError(
                f"{phrase!r} has no word to look for. {ANY} goes beside one: 'buy * sell'."
            )
        if len(typed.split()) > 1 and pattern.absent:
            note(f"The corpus has no {some_of(pattern.absent)}.")
        firsts = _matches(index, pattern)
        found.append(np.stack([firsts, firsts + len(pattern.slots) - 1]))
    firsts, lasts = np.concatenate(found, axis=1)
    firsts, kept = np.unique(firsts, return_index=True)
    return firsts, lasts[kept]


def ids_of(model: Model, index: Index, word: str) -> list[int]:
    """The ids that a typed word may have been counted under."""
    spellings = model.spellings(word)
    ids = _known(model, index, [model.folded.get(form, form) for form in spellings])
    if model.settings.has_parsed_lemmas or (not ids and model.settings.folds_forms):
        # A parser's lemmas are not recorded by form, so a dictionary has to say that `was` is `be`.
        ids += _known(model, index, guessed_lemmas(spellings[-1], model.settings.reading))
    return list(dict.fromkeys(ids))


def _known(model: Model, index: Index, words: list[str]) -> list[int]:
    if model.settings.wording.split_pos:
        words = [*words, *(f"{word}/{tag}" for word in words for tag in TAGS)]
    return [number for word in dict.fromkeys(words) if (number := index.number(word)) >= 0]


def _pattern(model: Model, index: Index, pieces: list[str]) -> _Pattern:
    pattern, wording = _Pattern(), model.settings.wording
    while pieces:
        size, ids = _term(model, index, pieces) if wording.terms or wording.find_terms else (1, [])
        if pieces[0] == ANY:
            pattern.add(None)
        elif pieces[0] == ANY_MARK:
            pattern.marks[-1] = ANY_MARK
        elif ids := ids or _alternatives(model, index, pieces[0]):
            if (
                model.settings.primary.context == "syntax" and pieces[1:]
            ):  # the `gave` of `gave up` is `give up`
                ids += _known(
                    model, index, [f"{verb} {pieces[1].lower()}" for verb in index.words(np.array(ids))]
                )
            pattern.add(ids)
            if not pieces[size - 1][-1].isalnum():
                pattern.marked.add(len(pattern.slots))
        else:
            _add_divided(pattern, model, index, pieces[0])
        pieces = pieces[size:]
    return pattern


def _term(model: Model, index: Index, pieces: list[str]) -> tuple[int, list[int]]:
    """How many of the first pieces were counted as one word, and its ids."""
    for size in range(len(pieces), 1, -1):
        if ids := ids_of(model, index, " ".join(pieces[:size])):
            return size, ids
    return 1, []


def _alternatives(model: Model, index: Index, piece: str) -> list[int]:
    if len(model.spellings(piece)[-1]) < len(piece) and "'" in piece.replace("\u2019", "'"):
        return []  # the model would find `état` for `l'état`, which is two words here
    return [number for word in piece.split(OR) if word for number in ids_of(model, index, word)]


def _add_divided(pattern: _Pattern, model: Model, index: Index, piece: str) -> None:
    """Add a piece that is no token of the corpus, such as `U.S.`, as the tokenizer divides it."""
    from wordkin.corpus.tokenizer import tokenize  # most phrases are found without loading Numba

    text = piece.encode(errors="replace")
    _, starts, ends = tokenize(text, model.settings.reading)
    for before, start, end in zip([0, *ends], [*starts, len(text)], [*ends, None], strict=True):
        for mark in text[before:start].decode():
            if mark == ANY and not len(starts):
                pattern.add(None)
            elif model.settings.primary.context == "syntax":  # where punctuation has places of its own
                pattern.add(ids_of(model, index, mark))
            else:
                pattern.marks[-1] += mark
        if end is not None:
            pattern.add(ids_of(model, index, word := text[start:end].decode()))
            if not pattern.slots[-1]:
                pattern.absent.append(word)


def _matches(index: Index, pattern: _Pattern) -> np.ndarray:
    size, frequencies = len(pattern.slots), index["frequencies"]
    named = [(at, ids) for at, ids in enumerate(pattern.slots) if ids is not None]
    (at, rarest), *others = sorted(named, key=lambda slot: frequencies[slot[1]].sum())
    firsts = np.sort(np.concatenate([np.empty(0, np.int64), *map(index.places_of, set(rarest))])) - at
    firsts = firsts[(firsts >= 0) & (firsts + size <= len(index))]
    for at, ids in others:
        firsts = firsts[np.isin(index["ids"][firsts + at], ids)]
    for at, slot in enumerate(pattern.slots):
        if at:
            crossed = SENTENCE if pattern.marks[at] or at in pattern.marked else INSIDE
            firsts = firsts[index["breaks"][firsts + at] <= crossed]
        if size > 1:
            firsts = firsts[index.counted(firsts + at)]
        if slot is None:
            firsts = firsts[index.are_words(index["ids"][firsts + at])]
    for at, marks in enumerate(pattern.marks):
        if marks == ANY_MARK:
            firsts = firsts[index["breaks"][np.minimum(firsts + at, len(index) - 1)] == CLAUSE]
        elif marks:
            firsts = firsts[
                np.array([marks in "".join(gap.split()) for gap in index.gaps(firsts + at)], bool)
            ]
    return firsts
