"""Rewriting stored tokens: dictionary lemmas, multiword terms, and parts of speech kept apart."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from wordkin.building.reading import text_chunk
from wordkin.corpus.chunk import DOCUMENT, Chunk
from wordkin.corpus.language import lemmatize, normal_form
from wordkin.corpus.strings import StringTable, from_list, take
from wordkin.corpus.terms import Terms, find_terms
from wordkin.corpus.tokenizer import retyped
from wordkin.counting.spills import StoredChunk, chained
from wordkin.counting.vocabulary import Tally, sum_tallies
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import new_file
from wordkin.settings import ReadingSettings, Settings
from wordkin.tags import TAGS

_LEAST_TERM_COUNT = 5

Rewriting = Callable[[Iterable[Chunk]], Iterable[Chunk]]


def reworded(
    chunks: list[StoredChunk], recipe: Settings, workers: Workers
) -> tuple[list[StoredChunk], list[str]]:
    """The chunks as the recipe wants them, and the terms that were found by association."""
    found: list[str] = []
    if recipe.wording.lemmatize:
        chunks = _rewrite("Finding lemmas", chunks, partial(map, partial(lemmatized, recipe=recipe)), workers)
    if recipe.wording.terms:
        chunks = _rewrite("Joining terms", chunks, partial(_joined, listed_terms(recipe)), workers)
    if recipe.wording.find_terms:
        terms = _find_terms(chunks, recipe, workers)
        chunks, found = _rewrite("Joining terms", chunks, partial(_joined, terms), workers), terms.names
    if recipe.wording.split_pos:
        chunks = _rewrite("Adding parts of speech", chunks, partial(map, split_by_tag), workers)
    return chunks, found


def lemmatized(chunk: Chunk, recipe: Settings) -> Chunk:
    lemma = partial(_lemma, language=recipe.wording.lemmatize, keep_case=recipe.reading.keep_case)
    return retyped(chunk, from_list(list(map(lemma, chunk.types.to_pylist()))))


def listed_terms(recipe: Settings) -> Terms:
    """The user's terms, cut into words as the corpus is."""
    text = "".join(
        normal_form(" ".join(term.split()), keep_case=True) + "\n" for term in recipe.wording.terms
    )
    listed = text_chunk(text.encode(), recipe.reading)[0]
    return Terms.from_chunk(lemmatized(listed, recipe) if recipe.wording.lemmatize else listed)


def split_by_tag(chunk: Chunk) -> Chunk:
    """`plant` becomes `plant/NOUN` or `plant/VERB`."""
    tags = np.zeros(len(chunk), np.uint8) if chunk.tags is None else chunk.tags
    entries, ids = np.unique(chunk.ids * np.int64(len(TAGS)) + tags, return_inverse=True)
    words = zip(take(chunk.types, entries // len(TAGS)).to_pylist(), entries % len(TAGS), strict=True)
    return replace(
        chunk, types=from_list([f"{word}/{TAGS[tag]}" for word, tag in words]), ids=ids.astype(np.int32)
    )


def stopped(tally: Tally, recipe: Settings) -> np.ndarray:
    """Which of the tally's words are stop words."""
    stops = list(recipe.vocabulary.stop_words)
    return _among(tally, stops, recipe.reading, TAGS if recipe.wording.split_pos else ())


def _among(tally: Tally, words: list[str], reading: ReadingSettings, tags: Iterable[str] = ()) -> np.ndarray:
    if not words:
        return np.zeros(len(tally), bool)
    if reading.keep_case:  # `The` begins a sentence, but `US` and `IT` are other words
        words = words + [word[:1].upper() + word[1:] for word in words]
    words = words + [word.replace("'", "\u2019") for word in words]
    words = [f"{word}/{tag}" for tag in tags for word in words] or words
    return StringTable(from_list(words)).find(tally.words) >= 0


@lru_cache(1 << 17)
def _lemma(word: str, language: str, keep_case: bool) -> str:
    return normal_form(lemmatize([word], language, keep_case=keep_case)[0], keep_case=keep_case)


def _joined(terms: Terms, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    return (retyped(chunk, chunk.types) for chunk, _ in terms.join_all(chunks))


def _find_terms(chunks: list[StoredChunk], recipe: Settings, workers: Workers) -> Terms:
    least = max(recipe.vocabulary.min_count, _LEAST_TERM_COUNT)
    tally, workers = sum_tallies([chunk.tally for chunk in chunks], least, workers)
    return find_terms(
        lambda: map(StoredChunk.read, chunks),
        tally.words,
        tally.counts.sum(axis=1),
        sum(map(len, chunks)),
        stops=_among(tally, list(recipe.vocabulary.stop_words), recipe.reading),
        min_count=least,
        memory=workers.room.memory,
    )


def _rewrite(
    description: str, chunks: list[StoredChunk], how: Rewriting, workers: Workers
) -> list[StoredChunk]:
    # A term may cross from one chunk into the next, but not into a new document.
    wanted = [batch.start for batch in workers.share_out([len(chunk) for chunk in chunks])]
    cuts = [start for start in wanted if chunks[start].opening == DOCUMENT]
    runs = [chunks[start:stop] for start, stop in pairwise([*cuts, len(chunks)])]
    return chained(chunk for run in workers.map(description, _rewrite_run, runs, how) for chunk in run)


def _rewrite_run(chunks: list[StoredChunk], how: Rewriting, room: Room) -> list[StoredChunk]:
    path, written = new_file(room.folder), []
    for old, new in zip(chunks, how(map(StoredChunk.read, chunks)), strict=True):
        written.append(replace(StoredChunk.write(new, path), arcs=old.arcs))
        room.done(1 / len(chunks))
    return written
