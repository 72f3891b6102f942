"""Reading a corpus in order, as passages of a few megabytes that can each be tokenized on their own."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from wordkin.corpus import archives
from wordkin.corpus.extraction import Extraction, marked_documents
from wordkin.corpus.formats import CorpusFormat, Document
from wordkin.corpus.formats.conllu import Block, blocks, joined
from wordkin.corpus.sources import Source, SourceRecord
from wordkin.corpus.spacy_parser import to_conllu
from wordkin.corpus.tokenizer import Passage, cut_passages
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings

_PIECES_IN_BLOCK = 12
_RECORDS_PIECE_CHARACTERS = 1 << 12
_TOKENS_IN_BATCH = 1 << 19

Text = str | Iterable[str]
TokenLists = list[list[str]]
Sieve = Callable[[Source, Iterable[Document]], Iterable[Document]]  # lets those through that are to be read


@dataclass
class FileItems:
    """Passages and blocks, with the files that they come from, of which a sample can be taken further on."""

    sources: Sequence[Source]
    _items: Generator[Passage | Block, None, None]

    def __iter__(self) -> Iterator[Passage | Block]:
        return self._items

    def close(self) -> None:
        self._items.close()


@dataclass
class Reader:
    """Reads sources, and keeps a record of what it has read."""

    settings: ReadingSettings
    advance: Callable[[float], None] = lambda amount: None
    processes: int = 1  # for the parser, and for formats that hold the GIL
    read: list[SourceRecord] = field(default_factory=list)  # of the sources read to their end
    notes: Counter[str] = field(default_factory=Counter)
    sieve: Sieve | None = None  # it is shown the documents with their fields

    def files(self, sources: Sequence[Source]) -> FileItems:
        """Passages of text, and blocks of CoNLL-U. Small text files share a passage."""
        return FileItems(sources, self._files(sources))

    @contextmanager
    def reading_ahead(self, sources: Sequence[Source]) -> Iterator[None]:
        """For a block that asks for these sources in order."""
        self._extraction.read_ahead(sources, self.processes)
        try:
            yield
        finally:
            self._extraction.close()
            archives.close_idle()

    @cached_property
    def _extraction(self) -> Extraction:
        return Extraction(self.settings, self.advance, self.sieve is not None)

    def _files(self, sources: Sequence[Source]) -> Generator[Passage | Block, None, None]:
        with self.reading_ahead(sources):
            for parsed, run in groupby(sources, lambda source: source.format.parsed):
                if parsed:
                    for source in run:
                        pieces = _joined(piece.encode() for piece in self.marked(source))
                        yield from blocks(pieces, source.name, converted=source.format.name != "conllu")
                else:
                    yield from self._cut((source.name, self.marked(source)) for source in run)

    def texts(self, texts: Iterable[Text]) -> Iterator[Passage | Block | TokenLists]:
        """Documents given in Python, each a string or its tokens."""
        if hasattr(texts, "columns"):  # a table gives its columns' names
            raise WordkinError(
                'texts is a whole table. Give the column that holds the text, as in table["text"].'
            )
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
            raise WordkinError(f"texts must be a list of documents, not {texts!r:.40}. Try texts=[text].")
        for whole, run in groupby(enumerate(texts, 1), lambda item: isinstance(item[1], str)):
            if whole:
                documents: Any = ((n, [text], {}) for n, text in run)
                marked = self._marked_records(marked_documents(documents, self.settings.rules))
                yield from self._cut([("texts", marked)])
            elif self.settings.parser is None:
                yield from _token_lists(run)
            else:
                raise WordkinError("A parser finds the tokens itself. Give each of texts as one string.")

    def _cut(self, sources: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Passage | Block]:
        if self.settings.parser is None:
            return cut_passages(sources, self.settings)
        whole = whole_documents(piece for _, pieces in sources for piece in pieces)
        return blocks(_joined(to_conllu(whole, self.settings.parser, processes=self.processes)), "the parse")

    def marked(self, source: Source) -> Iterator[str]:
        """A source's text in pieces, with its documents and paragraphs marked as in `formats.plain_text`."""
        if source.spooled:
            for extent in source.spooled:
                self.advance(extent.size)
                yield extent.text()
            return
        found = self._extraction.content(source, self.read)
        if not source.format.gives_documents(self.sieve is not None):
            yield from found
        else:
            yield from self.running_text(self.sieve(source, found) if self.sieve else found, source.format)
        self.notes.update(self.read[-1].get("left_out", {}) if self.read else {})

    def running_text(self, documents: Iterable[Document], format: CorpusFormat) -> Iterator[str]:
        return joined(documents) if format.parsed else self._marked_records(documents)

    def _marked_records(self, found: Iterable[tuple[int, Any, Any]]) -> Iterator[str]:
        """Each record on the line on which it starts in its file. Short ones share a piece."""
        line, least, size = 1, 0, 0
        held: list[str] = []
        for number, [text], _ in found:
            if not text:
                self.notes["records without text"] += 1
                continue
            ends = number - line if number > line else least  # two documents on one line are still two
            held += "\n" * ends, text
            line, least = line + ends, 1
            if (size := size + len(text)) >= _RECORDS_PIECE_CHARACTERS:
                yield "".join(held)
                held, size = [], 0
            if "\f" in text or "\v" in text:
                line += text.count("\f") + text.count("\v")
        yield "".join(held) + "\n"


def whole_documents(pieces: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for piece in pieces:
        *ended, rest = piece.replace("\f", " ").replace("\v", "\t").split("\n")
        for end in ended:
            document, held = "".join([*held, end]), []
            if document.strip():
                yield document
        held.append(rest)


def parses_of(texts: list[Source], parses: list[Source], settings: ReadingSettings) -> set[Source]:
    """Those of `wordkin parse`'s files whose every paragraph is in `texts`."""
    if not texts:
        return set()
    wanted = {parse: set(_parsed_paragraphs(parse)) for parse in parses}
    missing = set().union(*wanted.values())
    for source in texts:
        # The parse may have read plain text either way.
        for document in ("line", "paragraph") if source.format.layouts else (None,):
            with suppress(WordkinError):  # whoever reads it for its words will say what is wrong
                marked = Reader(replace(settings, document=document)).marked(source)
                for text in whole_documents(marked) if missing else ():
                    missing.difference_update(map(_paragraph_key, text.split("\t")))
    return {parse for parse in parses if missing.isdisjoint(wanted[parse])}


def _parsed_paragraphs(parse: Source) -> Iterator[int]:
    lines = whole_documents(Reader(ReadingSettings()).marked(parse))
    comments = (line for line in lines if line.startswith(("# newpar", "# text = ")))
    for are_sentences, run in groupby(comments, lambda line: line.startswith("# text = ")):
        if are_sentences:
            yield _paragraph_key("".join(line.removeprefix("# text = ") for line in run))


def _paragraph_key(text: str) -> int:
    return hash("".join(text.split()))


def total_size(sources: list[Source]) -> int | None:
    sizes = [source.size for source in sources if source.size is not None]
    return sum(sizes) if len(sizes) == len(sources) else None


def _joined(pieces: Iterable[bytes]) -> Iterator[bytes]:
    for _, run in groupby(enumerate(pieces), lambda item: item[0] // _PIECES_IN_BLOCK):
        yield b"".join(piece for _, piece in run)


def _token_lists(texts: Iterable[tuple[int, Text]]) -> Iterator[TokenLists]:
    batch, size = [], 0
    for number, text in texts:
        tokens = list(text) if isinstance(text, Iterable) and not isinstance(text, Mapping) else [None]
        try:
            "".join(tokens).encode()  # type: ignore[arg-type]
        except (TypeError, UnicodeError):
            raise WordkinError(
                f"texts: document {number} is {text!r:.40}. Each must be a string, or a list of strings."
            ) from None
        batch.append(list(filter(None, tokens)))
        size += len(tokens) + 1
        if size >= _TOKENS_IN_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
