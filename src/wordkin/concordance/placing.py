"""A corpus's tokens exactly as a build makes them, each with its place in the text and in its file."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.building.build import needs_of, stream_of
from wordkin.building.reading import SYNTAX, parsed_chunk, text_chunk, without_punctuation
from wordkin.building.wording import lemmatized, listed_terms, split_by_tag
from wordkin.concordance.index import passed
from wordkin.concordance.sources import File
from wordkin.corpus.chunk import DOCUMENT, Chunk
from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.parse import read_block
from wordkin.corpus.reader import Reader, total_size
from wordkin.corpus.sources import Source
from wordkin.corpus.strings import to_buffers
from wordkin.corpus.terms import Terms
from wordkin.corpus.tokenizer import Passage
from wordkin.counting.spills import Arcs
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads, thread_count
from wordkin.settings import Settings

_LINE_END = re.compile(r"[\n\v\f]")
_CLOSERS = [*".,;:!?%)]", "'s", "n't"]  # written with no space before them


@dataclass(frozen=True, eq=False)
class Placed:
    """A chunk and its text. The arrays have an entry for each token."""

    chunk: Chunk
    text: bytes
    starts: np.ndarray
    ends: np.ndarray
    files: np.ndarray
    lines: np.ndarray
    arcs: dict[str, Arcs] = field(default_factory=dict)


@dataclass
class _TracingReader(Reader):
    """A parser keeps no lines, but every character that is not a space: this counts those by line."""

    file: int = -1  # the number of the one being read
    ends: list[tuple[int, int, int]] = field(default_factory=list)  # characters so far, file, line

    def marked(self, source: Source) -> Iterator[str]:
        self.file, line = self.file + 1, 1
        for piece in super().marked(source):
            if self.settings.parser is not None and not source.format.parsed:
                parts = _LINE_END.split(piece)
                for number, part in enumerate(parts, line):
                    if size := sum(map(len, part.split())):
                        self.ends.append(((self.ends[-1][0] if self.ends else 0) + size, self.file, number))
                line += len(parts) - 1
            yield piece


def placed_chunks(
    files: list[File], recipe: Settings, found: list[str], checksums: list[str]
) -> Iterator[Placed]:
    """`found` are the terms that the build found. Each file's checksum is added to `checksums`."""
    parts = _chained(_read(files, recipe, checksums))
    if recipe.wording.lemmatize:
        parts = (replace(part, chunk=lemmatized(part.chunk, recipe)) for part in parts)
    if recipe.wording.terms:
        parts = _joined(parts, listed_terms(recipe))
    if found:  # each has two words, of which either may be a listed term
        pairs = [(term[: gap.start()], term[gap.end() :]) for term in found for gap in re.finditer(" ", term)]
        parts = _joined(parts, Terms(pairs))
    if recipe.wording.split_pos:
        parts = (replace(part, chunk=split_by_tag(part.chunk)) for part in parts)
    return parts


def _read(files: list[File], recipe: Settings, checksums: list[str]) -> Iterator[Placed]:
    with stage("Indexing the corpus", total_size([file.source for file in files])) as advance:
        for (reading, parsed), run in groupby(files, lambda f: (f.reading, f.source.format.parsed)):
            reader = _TracingReader(reading, advance, thread_count(), file=len(checksums) - 1)
            items = reader.files([file.source for file in run])
            if parsed or reading.parser is not None:
                parts = in_threads(partial(_from_block, recipe=recipe), _numbered(items, reader))
                yield from parts if parsed else _traced(parts, reader)
            else:
                yield from in_threads(
                    partial(_from_passage, recipe=recipe), _continued(items, len(checksums))
                )
            checksums += [record["sha256"] for record in reader.read]


def _numbered(blocks: Iterable, reader: _TracingReader) -> Iterator[tuple[Block, int]]:
    """The reader begins a CoNLL-U file only when it has given the last block of the one before."""
    return ((block, reader.file) for block in blocks)


def _continued(passages: Iterable, files_before: int) -> Iterator[tuple[Passage, int, int]]:
    """Each passage with the file and the line that it goes on with."""
    file, line = files_before - 1, 1
    for passage in passages:
        yield passage, file, line
        start, line = (passage.openings[-1][0], 1) if passage.openings else (0, line)
        file += len(passage.openings)
        line += int(np.count_nonzero(_ends_line(passage.text)[start:]))


def _ends_line(text: bytes) -> np.ndarray:
    return np.frombuffer(text, np.uint8) - np.uint8(ord("\n")) <= ord("\f") - ord("\n")


def _from_passage(item: tuple[Passage, int, int], recipe: Settings) -> Placed:
    passage, file, line = item
    chunk, starts, ends = text_chunk(passage.text, recipe.reading)
    line_ends = np.flatnonzero(_ends_line(passage.text))
    openings = np.array([at for at, _ in passage.openings], np.int64)
    opened = passed(openings, starts)
    first_lines = np.append(line, 1 - line_ends.searchsorted(openings))
    return Placed(
        chunk, passage.text, starts, ends, file + opened, first_lines[opened] + passed(line_ends + 1, starts)
    )


def _from_block(item: tuple[Block, int], recipe: Settings) -> Placed:
    parse, stream = read_block(item[0]), stream_of(recipe)
    chunk, arcs = parsed_chunk(parse, stream, needs_of([recipe]))
    forms = parse.forms.cast(pa.string())
    gaps = pc.if_else(
        parse.starts == DOCUMENT, "\n", pc.if_else(pc.is_in(forms, pa.array(_CLOSERS)), "", " ")
    )
    text, offsets = to_buffers(pc.binary_join_element_wise(gaps, forms, "").cast(chunk.types.type))
    chunk, kept = (chunk, np.arange(len(chunk))) if stream == SYNTAX else without_punctuation(chunk)
    starts, ends = (offsets[1:] - pc.binary_length(forms).to_numpy())[kept], offsets[1:][kept]
    return Placed(chunk, text.tobytes(), starts, ends, np.full(len(kept), item[1]), parse.lines[kept], arcs)


def _traced(parts: Iterable[Placed], reader: _TracingReader) -> Iterator[Placed]:
    """Give a parser's words the lines of the text that it read."""
    characters = 0
    for part in parts:
        data = np.frombuffer(part.text, np.uint8)
        counted = characters + np.cumsum((data & 0xC0 != 0x80) & (data != ord(" ")) & (data != ord("\n")))
        ends = np.array(reader.ends).reshape(-1, 3)
        own = ends[:, 0].searchsorted(counted[part.starts]).clip(max=len(ends) - 1)
        yield replace(part, files=ends[own, 1], lines=ends[own, 2])
        characters = counted.max(initial=characters)
        del reader.ends[: own.max(initial=0)]


def _chained(parts: Iterable[Placed]) -> Iterator[Placed]:
    """Let each chunk's first token begin the unit that ended before it."""
    ended = DOCUMENT
    for part in parts:
        breaks = part.chunk.breaks.copy()
        breaks[:1] = np.maximum(breaks[:1], ended)
        ended = part.chunk.closing if len(breaks) else max(ended, part.chunk.closing)
        yield replace(part, chunk=replace(part.chunk, breaks=breaks))


def _joined(parts: Iterable[Placed], terms: Terms) -> Iterator[Placed]:
    waiting: deque[Placed] = deque()  # `tee` would hold on to dozens

    def chunks() -> Iterator[Chunk]:
        for part in parts:
            waiting.append(part)
            yield part.chunk

    for chunk, kept in terms.join_all(chunks()):
        part = waiting.popleft()
        last = np.append(kept, len(part.chunk))[1:] - 1
        yield Placed(chunk, part.text, part.starts[kept], part.ends[last], part.files[kept], part.lines[kept])
