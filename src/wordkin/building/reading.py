"""The first stage: a corpus is read once, and its tokens go to the scratch folder."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.corpus.chunk import CLAUSE, INSIDE, Chunk
from wordkin.corpus.formats import all_formats
from wordkin.corpus.reader import Reader, Text, TokenLists, total_size
from wordkin.corpus.sources import Source
from wordkin.corpus.tokenizer import Passage, from_tokens, normalized, tokenize
from wordkin.counting.spills import Arcs, StoredChunk
from wordkin.counting.workers import Room
from wordkin.errors import WordkinError
from wordkin.io.arrays import new_file
from wordkin.runtime.threads import in_threads
from wordkin.settings import ReadingSettings
from wordkin.tags import TAGS

if TYPE_CHECKING:
    from wordkin.corpus.formats.conllu import Block
    from wordkin.corpus.parse import Parse

# The streams of tokens that can be taken from a parse. Text has only the first.
FORMS, LEMMAS, SYNTAX = "forms", "lemmas", "syntax"


@dataclass(frozen=True)
class Needs:
    """What the models to be built need from the corpus."""

    settings: ReadingSettings
    streams: frozenset[str]
    relations: frozenset[str] = frozenset()
    tags: bool = False


@dataclass
class Reading:
    streams: dict[str, list[StoredChunk]] = field(default_factory=dict)
    sources: list[dict[str, Any]] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)


def read_files(sources: list[Source], needs: Needs, room: Room) -> Reading:
    size = total_size(sources)
    reader = Reader(needs.settings, lambda amount: room.done(amount / size if size else 0), room.threads)
    return _store(reader.files(sources), reader, needs, room)


def read_texts(texts: Iterable[Text], needs: Needs, room: Room) -> Reading:
    reader = Reader(needs.settings, processes=room.threads)
    return _store(reader.texts(texts), reader, needs, room)


def check_formats(sources: list[Source], needs: Needs) -> None:
    """Refuse options that these files cannot serve. With no files, the corpus is texts given in Python."""
    settings, formats = needs.settings, {source.format for source in sources}
    unparsed = [source.name for source in sources if not source.format.parsed] if sources else ["texts"]
    if unparsed:
        check_parsed(needs, unparsed[0])
    if settings.text_field is not None and not any(format.has_fields for format in formats):
        *others, last = (format.extensions[0] for format in all_formats() if format.has_fields)
        raise WordkinError(f"--text-field is for {', '.join(others)} and {last} files, and there are none.")
    if settings.document not in (None, "line") and not any(format.layouts for format in formats):
        raise WordkinError(
            "--document is for plain text files. Elsewhere a record or `# newdoc` is a document."
        )
    if settings.token_pattern is not None and not unparsed:
        raise WordkinError(
            f"--token-pattern is for text, and {sources[0].format.called} has its tokens already."
        )


def check_parsed(needs: Needs, name: str) -> None:
    """Refuse what text with no parse cannot give."""
    wanted = "--context syntax" if needs.relations else "--lemmas" if LEMMAS in needs.streams else None
    if (wanted or needs.tags) and needs.settings.parser is None:
        advice = "--lemmatize LANG" if wanted == "--lemmas" else "--parser en_core_web_sm"
        raise WordkinError(
            f"{wanted or 'A part of speech'} needs parsed text, and {name} has no parse. "
            f"Give CoNLL-U files, or use {advice}."
        )


def _store(
    items: Iterable["Passage | Block | TokenLists"], reader: Reader, needs: Needs, room: Room
) -> Reading:
    streams: dict[str, list[StoredChunk]] = {name: [] for name in needs.streams}
    for stored in in_threads(partial(_store_item, needs=needs, room=room), items, room.threads):
        for name, chunk in stored.items():
            streams[name].append(chunk)
    return Reading(streams, reader.read, reader.notes)


def _store_item(item: "Passage | Block | TokenLists", needs: Needs, room: Room) -> dict[str, StoredChunk]:
    path, settings = new_file(room.folder), needs.settings
    if isinstance(item, Passage):
        return {FORMS: StoredChunk.write(text_chunk(item.text, settings)[0], path)}
    if isinstance(item, list):
        return {FORMS: StoredChunk.write(normalized(from_tokens(item), keep_case=settings.keep_case), path)}
    from wordkin.corpus.parse import read_block

    parse = read_block(item)
    if needs.tags:
        parse.require_tags()
    stored = {}
    for name in needs.streams:
        chunk, arcs = parsed_chunk(parse, name, needs)
        stored[name] = StoredChunk.write(
            chunk if name == SYNTAX else without_punctuation(chunk)[0], path, arcs
        )
    return stored


def without_punctuation(chunk: Chunk) -> tuple[Chunk, np.ndarray]:
    """A parse's words as windows see them, and their places. As in text, punctuation takes no position."""
    if chunk.tags is None:
        return chunk, np.arange(len(chunk))
    marks = chunk.tags == TAGS.index("PUNCT")
    kept = np.flatnonzero(~marks)
    before = np.append(np.maximum(chunk.breaks, marks * np.uint8(CLAUSE)), np.uint8(chunk.closing))
    breaks = np.maximum.reduceat(before, np.append(0, kept + 1))
    return Chunk(chunk.types, chunk.ids[kept], breaks[:-1], int(breaks[-1]), chunk.tags[kept]), kept


def text_chunk(text: bytes, settings: ReadingSettings) -> tuple[Chunk, np.ndarray, np.ndarray]:
    """A passage's words in their normal form, and the bytes at which each starts and ends."""
    chunk, starts, ends = tokenize(text, settings)
    return normalized(chunk, keep_case=settings.keep_case, respell=settings.has_word_rule), starts, ends


def parsed_chunk(parse: "Parse", stream: str, needs: Needs) -> tuple[Chunk, dict[str, Arcs]]:
    """One stream of a parse, with a token for each of its words, and for SYNTAX the arcs between them."""
    arcs: dict[str, Arcs] = {}
    tags = parse.tags if parse.tagged.any() else None
    if stream == SYNTAX:
        from wordkin.counting.syntax import dependencies
        from wordkin.counting.syntax_relations import RelationSet

        for name in needs.relations:
            found = dependencies(parse, RelationSet.named(name))
            arcs[name] = Arcs(found.targets, found.others, found.relations, found.names)
        words, tags = found.lemmas, parse.tags * found.content  # a copula is not counted among the verbs
    else:
        words = parse.lemmas if stream == LEMMAS else parse.forms.dictionary_encode()
    chunk = Chunk(words.dictionary, words.indices.to_numpy(), parse.starts, INSIDE)
    return replace(normalized(chunk, keep_case=needs.settings.keep_case), tags=tags), arcs
