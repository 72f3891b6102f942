"""Running the stream's rewordings over a build's stored chunks, and the passes that they learn from."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from wordkin.corpus.chunk import CLAUSE, DOCUMENT, Chunk
from wordkin.corpus.forms import Dictionary
from wordkin.corpus.language import stopped_forms
from wordkin.corpus.stream import Rewording, rewordings
from wordkin.corpus.strings import StringTable, from_list
from wordkin.corpus.term_finding import find_terms
from wordkin.corpus.terms import Terms
from wordkin.counting.repeats import Repeats, find_repeats
from wordkin.counting.spills import StoredChunk, chained
from wordkin.counting.vocabulary import Tally, sum_tallies
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import new_file
from wordkin.settings import Settings
from wordkin.tags import TAGS

_LEAST_TERM_COUNT = 5
_MOST_FORMS = 500_000  # the commonest, of which terms are made


def reworded(
    chunks: list[StoredChunk], settings: Settings, workers: Workers
) -> tuple[list[StoredChunk], list[str]]:
    """The chunks as the settings want them, and the terms that were found by association."""
    corpus = _StoredCorpus(chunks, settings, workers)
    for description, reword in rewordings(settings, corpus):
        corpus.chunks = _rewrite(description, corpus.chunks, reword, workers)
    return corpus.chunks, corpus.found_terms


@dataclass
class _StoredCorpus:
    """The stream's `Findings`, from a pass over the chunks as they are worded so far."""

    chunks: list[StoredChunk]
    settings: Settings
    workers: Workers
    found_terms: list[str] = field(default_factory=list)

    def terms(self) -> Terms:
        settings = self.settings
        least = max(settings.vocabulary.min_count, _LEAST_TERM_COUNT)
        tallies = [chunk.tally for chunk in self.chunks]
        tally, workers = sum_tallies(tallies, 1 if settings.folds_forms else least, self.workers, _MOST_FORMS)
        repeats = find_repeats(self.chunks, workers) if settings.counts_repeats_once else []
        self.found_terms = find_terms(
            lambda: map(_once, self.chunks, repeats) if repeats else map(StoredChunk.read, self.chunks),
            tally.words,
            lemma=Dictionary(settings.reading).term_key if settings.folds_forms else str,
            stops=stopped_forms(settings),
            language=settings.reading.language,
            min_count=least,
            memory=workers.room.memory,
        )
        return Terms.from_found(self.found_terms)


def _once(stored: StoredChunk, repeats: Repeats) -> Chunk:
    """Without its repeated passages. No term crosses the gap that one leaves."""
    chunk, repeated = stored.read(), repeats.mask()
    breaks = np.append(chunk.breaks, np.uint8(chunk.closing))
    breaks[1:][repeated] = CLAUSE
    return Chunk(chunk.types, chunk.ids[~repeated], breaks[:-1][~repeated], int(breaks[-1]))


def _rewrite(
    description: str, chunks: list[StoredChunk], reword: Rewording, workers: Workers
) -> list[StoredChunk]:
    # A term may cross from one chunk into the next, but not into a new document.
    wanted = [batch.start for batch in workers.share_out([len(chunk) for chunk in chunks])]
    cuts = [start for start in wanted if chunks[start].opening == DOCUMENT]
    batches = [chunks[start:stop] for start, stop in pairwise([*cuts, len(chunks)])]
    return chained(
        chunk for batch in workers.map(description, _rewrite_batch, batches, reword) for chunk in batch
    )


def _rewrite_batch(chunks: list[StoredChunk], reword: Rewording, room: Room) -> list[StoredChunk]:
    path, written = new_file(room.folder), []
    for old, new in zip(chunks, reword(map(StoredChunk.read, chunks)), strict=True):
        written.append(replace(StoredChunk.write(new, path), arcs=old.arcs))
        room.done(1 / len(chunks))
    return written


def stopped(tally: Tally, settings: Settings) -> np.ndarray:
    """Which of the tally's words are stop words, once all rewording is done."""
    tags = TAGS if settings.wording.split_pos else ()
    words = stopped_forms(settings)
    if not words:
        return np.zeros(len(tally), bool)
    words = [f"{word}/{tag}" for tag in tags for word in words] or words
    return StringTable(from_list(words)).find(tally.words) >= 0
