"""The one way from a corpus to its tokens, for builds, corpus lines, studies and protocols.

    Reader ──► passages, blocks or token lists ──chunks_of──► chunks ──rewordings──► chunks

`Stream` runs these steps in one pass. A build runs the same steps, and stores the chunks after each.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Protocol

import numpy as np
import pyarrow as pa

from wordkin.corpus.brackets import marks_in_tokens
from wordkin.corpus.chunk import CLAUSE, DOCUMENT, INSIDE, SENTENCE, Arcs, Chunk, Offsets, passed
from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.language import AUTO_STOP_WORDS, language_of, normal_form, stored_lemma
from wordkin.corpus.parse import Parse, read_block
from wordkin.corpus.reader import Reader, Sieve, TokenLists
from wordkin.corpus.sources import Source, SourceRecord
from wordkin.corpus.strings import from_list, take
from wordkin.corpus.terms import Terms
from wordkin.corpus.tokenizer import Passage, from_tokens, normalized, retyped, tokenize
from wordkin.errors import WordkinError
from wordkin.runtime.threads import in_threads, thread_count
from wordkin.settings import ReadingSettings, Settings
from wordkin.tags import TAGS

# The streams of tokens that can be taken from a parse. Text has only the first two. CASED forms still have the
# capitals that their lemmas depend on.
FORMS, CASED, LEMMAS, SYNTAX = "forms", "cased", "lemmas", "syntax"

_LINE_END = re.compile(r"[\n\v\f]")

Item = Passage | Block | TokenLists
Rewording = Callable[[Iterable[Chunk]], Iterable[Chunk]]  # gives a chunk for each chunk
# From a parse and some sets of relations: each word's lemma, whether it is a content word, and each set's arcs.
# Which arcs count is the business of `counting`, so the caller brings this.
FindArcs = Callable[[Parse, frozenset[str]], tuple[pa.DictionaryArray, np.ndarray, dict[str, Arcs]]]


class Findings(Protocol):
    """What a rewording can know only after a pass over the whole corpus. A build makes that pass."""

    def terms(self) -> Terms: ...


@dataclass(frozen=True)
class RecordedFindings:
    """The findings of an earlier build, from its model."""

    found_terms: Sequence[str] = ()

    def terms(self) -> Terms:
        return Terms.from_found(self.found_terms)


@dataclass
class Stream:
    """The tokens of `sources` in order, as a model with these `settings` counts them."""

    sources: Sequence[Source]
    settings: Settings
    offsets: bool = False  # whether each chunk says where its tokens are written
    findings: Findings = field(default_factory=RecordedFindings)
    find_arcs: FindArcs | None = None  # needed for syntactic contexts
    readings: Sequence[ReadingSettings] = ()  # one for each source, if they were not all read alike
    sieve: Sieve | None = None
    threads: int | None = None
    advance: Callable[[float], None] = lambda amount: None  # is told the bytes that have been read
    records: list[SourceRecord] = field(default_factory=list, init=False)  # whole once the stream has ended

    def __iter__(self) -> Iterator[Chunk]:
        chunks: Iterable[Chunk] = _chained(self._read())
        for _, reword in rewordings(self.settings, self.findings):
            chunks = reword(chunks)
        return iter(chunks)

    def words(self) -> Iterator[str]:
        for chunk in self:
            yield from chunk.types.take(chunk.ids).to_pylist()

    def _read(self) -> Iterator[Chunk]:
        self.records, threads = [], thread_count(self.threads)
        needs, stream = needs_of([self.settings]), stream_of(self.settings)
        check_parsed(needs, [source.name for source in self.sources if not source.format.parsed])

        def convert(located: tuple[Item, _Position | None]) -> Chunk:
            return chunks_of(located[0], needs, self.find_arcs, located[1])[stream]

        readings = self.readings or [self.settings.reading] * len(self.sources)
        files = zip(self.sources, readings, strict=True)
        for (parsed, reading), alike in groupby(files, lambda file: (file[0].format.parsed, file[1])):
            sources = [source for source, _ in alike]
            if self.offsets:
                tracer = _Tracer(
                    reading, self.advance, threads, self.records, sieve=self.sieve, file=len(self.records) - 1
                )
                chunks = in_threads(convert, tracer.located(sources), threads)
                yield from chunks if parsed or reading.parser is None else tracer.traced(chunks)
            else:
                items = Reader(reading, self.advance, threads, self.records, sieve=self.sieve).files(sources)
                yield from in_threads(convert, ((item, None) for item in items), threads)


def _chained(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Let each chunk's first token begin the unit that ended before it."""
    ended = DOCUMENT
    for chunk in chunks:
        breaks = chunk.breaks.copy()
        breaks[:1] = np.maximum(breaks[:1], ended)
        ended = chunk.closing if len(chunk) else max(ended, chunk.closing)
        yield replace(chunk, breaks=breaks)


# What to take from the corpus


@dataclass(frozen=True)
class Needs:
    """What the models to be built need from the corpus."""

    settings: ReadingSettings
    streams: frozenset[str]
    relations: frozenset[str] = frozenset()
    tags: bool = False
    stop_list: bool = False  # that of the corpus's language
    marks: bool = False  # of brackets and acronyms in text, which only a tuned model reads
    detects: bool = True  # a build has yet to decide the language and the segmenter


def needs_of(models: list[Settings]) -> Needs:
    """The models must read files in the same way."""
    return Needs(
        models[0].reading,
        frozenset(map(stream_of, models)),
        frozenset(name for model in models for name in model.relation_sets),
        any(m.vocabulary.pos or m.vocabulary.context_pos or m.wording.split_pos for m in models),
        any(model.vocabulary.stop_words == AUTO_STOP_WORDS for model in models),
        any(model.preset is not None for model in models),
    )


def stream_of(settings: Settings) -> str:
    if settings.built and settings.primary.context == "syntax":
        return SYNTAX
    if settings.wording.lemmatize and language_of(settings.reading).capital_nouns:
        return CASED
    return LEMMAS if settings.wording.lemmas else FORMS


def check_parsed(needs: Needs, unparsed: Sequence[str]) -> None:
    """Refuse what text with no parse cannot give. `unparsed` names such text in the corpus."""
    wanted = "--context syntax" if needs.relations else "--lemmas" if LEMMAS in needs.streams else None
    if unparsed and (wanted or needs.tags) and needs.settings.parser is None:
        advice = "--lemmatize LANG" if wanted == "--lemmas" else "--parser en_core_web_sm"
        raise WordkinError(
            f"{wanted or 'A part of speech'} needs parsed text, and {unparsed[0]} has no parse. "
            f"Give CoNLL-U files, or use {advice}."
        )


# From what the reader gives to chunks


def chunks_of(
    item: Item, needs: Needs, find_arcs: FindArcs | None, at: "_Position | None" = None
) -> dict[str, Chunk]:
    """An item's tokens in their normal form, for each stream that is needed. With `at`, they have offsets."""
    if isinstance(item, list):
        chunk = from_tokens(item)
        return {stream: _normalized(chunk, stream, needs) for stream in needs.streams}
    if isinstance(item, Passage):
        chunk, starts, ends = tokenize(item.text, needs.settings, located=at is not None, marks=needs.marks)
        chunk = replace(chunk, offsets=_passage_offsets(item, starts, ends, at) if at else None)
        respell = needs.settings.has_word_rule
        return {stream: _normalized(chunk, stream, needs, respell=respell) for stream in needs.streams}
    parse = read_block(item)
    if needs.tags:
        parse.require_tags()
    if LEMMAS in needs.streams:
        parse.require_lemmas()
    offsets = _parse_offsets(parse, at) if at else None
    return {stream: _parsed_chunk(parse, stream, needs, find_arcs, offsets) for stream in needs.streams}


def text_chunk(text: bytes, settings: ReadingSettings) -> tuple[Chunk, np.ndarray, np.ndarray]:
    """A passage's words in their normal form, and the bytes at which each starts and ends."""
    chunk, starts, ends = tokenize(text, settings)
    needs = Needs(settings, frozenset([FORMS]))
    return _normalized(chunk, FORMS, needs, respell=settings.has_word_rule), starts, ends


def _normalized(chunk: Chunk, stream: str, needs: Needs, *, respell: bool = False) -> Chunk:
    keep_case = needs.settings.keep_case or stream == CASED
    return normalized(chunk, keep_case=keep_case, respell=respell, language=language_of(needs.settings))


def _parsed_chunk(
    parse: Parse, stream: str, needs: Needs, find_arcs: FindArcs | None, offsets: Offsets | None
) -> Chunk:
    arcs: dict[str, Arcs] = {}
    tags = parse.tags if parse.tagged.any() else None
    if stream == SYNTAX:
        assert find_arcs, "syntactic contexts need find_arcs"
        words, content, arcs = find_arcs(parse, needs.relations)
        tags = parse.tags * content  # a copula is not counted among the verbs
    else:
        words = parse.lemmas if stream == LEMMAS else parse.forms.dictionary_encode()
    chunk = Chunk(words.dictionary, words.indices.to_numpy(), parse.starts, INSIDE, tags, arcs, offsets)
    chunk = _normalized(replace(chunk, marks=marks_in_tokens(chunk.types, chunk.ids)), stream, needs)
    return chunk if stream == SYNTAX else _without_punctuation(chunk)


def _without_punctuation(chunk: Chunk) -> Chunk:
    """A parse's words as windows see them. As in text, punctuation takes no position."""
    if chunk.tags is None:
        return chunk
    punctuation = chunk.tags == TAGS.index("PUNCT")
    kept = np.flatnonzero(~punctuation)
    before = np.append(np.maximum(chunk.breaks, punctuation * np.uint8(CLAUSE)), np.uint8(chunk.closing))
    breaks = np.maximum.reduceat(before, np.append(0, kept + 1))
    offsets = chunk.offsets and chunk.offsets.spanning(kept, kept)
    capitals = None if chunk.capitals is None else chunk.capitals[kept]
    marks = None if chunk.marks is None else chunk.marks[kept]
    return Chunk(
        chunk.types,
        chunk.ids[kept],
        breaks[:-1],
        int(breaks[-1]),
        chunk.tags[kept],
        {},
        offsets,
        capitals,
        marks,
    )


# Rewording


def rewordings(settings: Settings, findings: Findings) -> Iterator[tuple[str, Rewording]]:
    """The steps that `settings` ask for, in order, each with a description. A cluster's worker can run one.

    `findings` is asked only when its step is taken from here, so it may look at what the steps before made.
    """
    if settings.wording.lemmatize:
        yield "Finding lemmas", partial(map, partial(_lemmatized, settings=settings))
    if settings.wording.terms:
        yield "Joining terms", partial(_joined, _listed_terms(settings))
    if settings.wording.find_terms:
        yield "Joining terms", partial(_joined, findings.terms())
    if settings.wording.split_pos:
        yield "Adding parts of speech", partial(map, _split_by_tag)


def _lemmatized(chunk: Chunk, settings: Settings) -> Chunk:
    language, words = language_of(settings.reading), chunk.types.to_pylist()
    rule = settings.wording.lemmatize, settings.reading.keep_case, language
    lemmas = [stored_lemma(word, *rule) for word in words]
    if language.capital_nouns:  # at the start of a sentence, a type may have another lemma
        ids, begins = chunk.ids.copy(), chunk.breaks >= SENTENCE
        firsts, numbers = np.unique(ids[begins], return_inverse=True)
        ids[begins] = len(lemmas) + numbers
        lemmas += [stored_lemma(words[first], *rule, True) for first in firsts.tolist()]
        chunk = replace(chunk, ids=ids)
    return retyped(chunk, from_list(lemmas))


def _listed_terms(settings: Settings) -> Terms:
    """The user's terms, cut into words as the corpus is."""
    reading = replace(settings.reading, keep_case=True) if stream_of(settings) == CASED else settings.reading
    text = "".join(" ".join(term.split()) + "\n" for term in settings.wording.terms)
    text = normal_form(text, keep_case=True, language=language_of(reading))
    listed, starts, ends = text_chunk(text.encode(), reading)
    if settings.wording.lemmatize:
        return Terms.from_chunk(_lemmatized(listed, settings))
    # `chef d'état` keeps its spelling, though it is three words.
    return Terms.from_chunk(listed, None if reading.rules == 1 else np.append(False, starts[1:] == ends[:-1]))


def _joined(terms: Terms, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    return (retyped(chunk, chunk.types) for chunk, _ in terms.join_all(chunks))


def _split_by_tag(chunk: Chunk) -> Chunk:
    """`plant` becomes `plant/NOUN` or `plant/VERB`."""
    tags = np.zeros(len(chunk), np.uint8) if chunk.tags is None else chunk.tags
    entries, ids = np.unique(chunk.ids * np.int64(len(TAGS)) + tags, return_inverse=True)
    words = zip(take(chunk.types, entries // len(TAGS)).to_pylist(), entries % len(TAGS), strict=True)
    return replace(
        chunk, types=from_list([f"{word}/{TAGS[tag]}" for word, tag in words]), ids=ids.astype(np.int32)
    )


# Offsets


@dataclass(frozen=True)
class _Position:
    """The file and the line that an item goes on with."""

    file: int
    line: int = 1


@dataclass
class _Tracer(Reader):
    """A reader that keeps count of files and lines."""

    file: int = -1  # the number of the one being read
    # A parser forgets the lines of its text, but keeps every character that is not a space. So for each line:
    # how many of those there are up to its end, its file, and its number.
    line_ends: list[tuple[int, int, int]] = field(default_factory=list)

    def located(self, sources: list[Source]) -> Iterator[tuple[Item, _Position]]:
        file, line = self.file, 1
        for item in self.files(sources):
            if isinstance(item, Block):  # the next parsed file is begun only after this one's last block
                yield item, _Position(self.file)
                continue
            yield item, _Position(file, line)
            start, line = (item.openings[-1][0], 1) if item.openings else (0, line)
            file += len(item.openings)
            line += int(np.count_nonzero(_ends_line(item.text)[start:]))

    def marked(self, source: Source) -> Iterator[str]:
        self.file, line = self.file + 1, 1
        for piece in super().marked(source):
            if self.settings.parser is not None and not source.format.parsed:
                texts = _LINE_END.split(piece)
                for number, text in enumerate(texts, line):
                    if size := sum(map(len, text.split())):
                        before = self.line_ends[-1][0] if self.line_ends else 0
                        self.line_ends.append((before + size, self.file, number))
                line += len(texts) - 1
            yield piece

    def traced(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Give a parser's words the files and lines of the text that it read."""
        characters = 0
        for chunk in chunks:
            assert chunk.offsets
            data = np.frombuffer(chunk.offsets.text, np.uint8)
            counted = characters + np.cumsum((data & 0xC0 != 0x80) & ~np.isin(data, list(b" \t\n")))
            ends = np.array(self.line_ends).reshape(-1, 3)
            own = ends[:, 0].searchsorted(counted[chunk.offsets.starts]).clip(max=len(ends) - 1)
            yield replace(chunk, offsets=chunk.offsets._replace(files=ends[own, 1], lines=ends[own, 2]))
            characters = counted.max(initial=characters)
            del self.line_ends[: own.max(initial=0)]


def _passage_offsets(passage: Passage, starts: np.ndarray, ends: np.ndarray, at: _Position) -> Offsets:
    line_ends = np.flatnonzero(_ends_line(passage.text))
    openings = np.array([byte for byte, _ in passage.openings], np.int64)
    opened = passed(openings, starts)
    first_lines = np.append(at.line, 1 - line_ends.searchsorted(openings))
    return Offsets(
        passage.text, starts, ends, at.file + opened, first_lines[opened] + passed(line_ends + 1, starts)
    )


def _parse_offsets(parse: Parse, at: _Position) -> Offsets:
    return Offsets(*parse.running_text(), np.full(len(parse), at.file), parse.lines)


def _ends_line(text: bytes) -> np.ndarray:
    """Which bytes are \\n, \\v or \\f. The three are consecutive, and a smaller byte wraps around."""
    return np.frombuffer(text, np.uint8) - np.uint8(ord("\n")) <= ord("\f") - ord("\n")
