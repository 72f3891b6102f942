"""Reading a corpus in order, as passages of a few megabytes that can each be tokenized on their own."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, tee
from typing import TYPE_CHECKING, Any

from wordkin.corpus.formats import records
from wordkin.corpus.layout import START_CHARACTERS, is_hard_wrapped, mark_record, mark_text
from wordkin.corpus.opening import Metered, checked_start, opened, text_of
from wordkin.corpus.passages import Passage, cut_passages
from wordkin.corpus.sources import Corpus, Source, list_sources
from wordkin.errors import WordkinError
from wordkin.runtime.progress import stage
from wordkin.settings import ReadingSettings

if TYPE_CHECKING:
    from wordkin.corpus.formats.conllu import Block

_PIECE_CHARACTERS = 1 << 18
_PIECES_IN_BLOCK = 12
_TOKENS_IN_BATCH = 1 << 19

Text = str | Iterable[str]
TokenLists = list[list[str]]


@dataclass
class Reader:
    """Reads sources, and keeps a record of what it has read."""

    settings: ReadingSettings
    advance: Callable[[float], None] = lambda amount: None
    processes: int = 1  # for the parser
    read: list[dict[str, Any]] = field(default_factory=list)  # for each source that has been read to its end
    notes: Counter[str] = field(default_factory=Counter)

    def files(self, sources: Iterable[Source]) -> Iterator["Passage | Block"]:
        """Passages of text, and blocks of CoNLL-U. Small text files share a passage."""
        for parsed, run in groupby(sources, lambda source: source.format == "conllu"):
            if parsed:
                from wordkin.corpus.formats.conllu import blocks

                for source in run:
                    yield from blocks(_joined(piece.encode() for piece in self.marked(source)), source.name)
            else:
                yield from self._cut((source.name, self.marked(source)) for source in run)

    def texts(self, texts: Iterable[Text]) -> Iterator["Passage | Block | TokenLists"]:
        """Documents given in Python, each a string or its tokens."""
        if hasattr(texts, "columns"):  # a table gives its columns' names
            raise WordkinError(
                'texts is a whole table. Give the column that holds the text, as in table["text"].'
            )
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
            raise WordkinError(f"texts must be a list of documents, not {texts!r:.40}. Try texts=[text].")
        for whole, run in groupby(enumerate(texts, 1), lambda item: isinstance(item[1], str)):
            if whole:
                yield from self._cut([("texts", self._marked_records((n, [text]) for n, text in run))])
            elif self.settings.parser is None:
                yield from _token_lists(run)
            else:
                raise WordkinError("A parser finds the tokens itself. Give each of texts as one string.")

    def _cut(self, sources: Iterable[tuple[str, Iterable[str]]]) -> Iterator["Passage | Block"]:
        if self.settings.parser is None:
            return cut_passages(sources, self.settings)
        from wordkin.corpus.formats.conllu import blocks
        from wordkin.corpus.parsing import to_conllu

        whole = whole_documents(piece for _, pieces in sources for piece in pieces)
        return blocks(_joined(to_conllu(whole, self.settings.parser, processes=self.processes)), "the parse")

    def marked(self, source: Source) -> Iterator[str]:
        """A source's text in pieces, with its documents and paragraphs marked as in `layout`."""
        with opened(source, self.advance) as stored:
            record: dict[str, Any] = {"path": source.recorded_path, "format": source.format}
            record |= {"encoding": self.settings.encoding, "text_field": self.settings.text_field}
            if source.format in ("text", "conllu"):
                yield from self._running_text(stored, source, record)
            else:
                yield from self._marked_records(self._records(stored, source))
            self.read.append(record | stored.finish())

    def _running_text(self, stored: Metered, source: Source, record: dict[str, Any]) -> Iterator[str]:
        text = text_of(stored, source, self.settings.encoding)
        start = checked_start(text.read(START_CHARACTERS), source)
        pieces = chain([start], iter(lambda: text.read(_PIECE_CHARACTERS), ""))
        if source.format == "conllu":
            yield from pieces
            return
        wrapped = is_hard_wrapped(start) if source.wrapped is None else source.wrapped
        record["document"] = self.settings.document or ("paragraph" if wrapped else "line")
        yield from mark_text(pieces, record["document"], wrapped=wrapped)

    def _records(self, stored: Metered, source: Source) -> records.Records:
        wanted = self.settings.text_fields
        if source.format == "parquet":
            stored.finish()  # its reader jumps about, so the checksum comes first
            yield from records.parquet_records(stored.file, wanted, source.name)
            return
        text = text_of(stored, source, self.settings.encoding)  # held here, or it would close the source
        lines = records.bounded_lines(text, source.name)
        lines = chain([checked_start(next(lines, ""), source)], lines)
        if source.format == "jsonl":
            lines, sample = tee(lines)
            fields = source.text_fields or records.json_fields(sample, wanted, source.name)
            del sample  # or it would hold on to every line
            yield from records.json_records(lines, fields, source.name)
        else:
            yield from records.table_records(
                lines, "," if source.format == "csv" else "\t", wanted, source.name
            )

    def _marked_records(self, found: Iterable[tuple[int, Any]]) -> Iterator[str]:
        """Each record on the line on which it starts in its file, and each of its fields a paragraph."""
        line = 1
        for number, texts in found:
            if not any(texts):
                self.notes["records without text"] += 1
                continue
            yield "\n" * (number - line) + "\t".join(map(mark_record, filter(None, texts)))
            line = number
        yield "\n"


def documents(corpus: Corpus, **options: Any) -> Iterator[str]:
    """The documents of text files, each whole, with a tab between paragraphs."""
    sources = list_sources(corpus).sources
    for source in sources:
        if source.format == "conllu":
            raise WordkinError(f"{source.name} is CoNLL-U, which is parsed already. Give text files.")
    with stage("Reading", total_size(sources)) as advance:
        reader = Reader(ReadingSettings(**options), advance)
        yield from whole_documents(piece for source in sources for piece in reader.marked(source))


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
        for document in ("line", "paragraph") if source.format == "text" else (None,):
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
