"""Saving a corpus's parse as CoNLL-U, so that it is parsed once for any number of models."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from wordkin import kwargs
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader, total_size, whole_documents
from wordkin.corpus.sources import Corpus
from wordkin.corpus.spacy_parser import to_conllu
from wordkin.counting.syntax import check_parser_labels
from wordkin.errors import WordkinError
from wordkin.io.output import Outputs
from wordkin.io.paths import PathLike, compressed, compression_of, without_compression
from wordkin.options import with_options
from wordkin.runtime.progress import note, stage
from wordkin.runtime.threads import thread_count
from wordkin.settings import ReadingSettings, Threads


@with_options
def parse(
    corpus: Corpus,
    output: PathLike,
    *,
    parser: PathLike,
    any_labels: bool = False,
    force: bool = False,
    **options: Unpack[kwargs.ParseOptions],
) -> int:
    """Parse text with a spaCy model, write it to a `.conllu` file, and return the number of sentences.

    The corpus is read as `build` reads it. `threads` is the number of processes. A file that exists is
    replaced only with `force`. A parser whose relations `context="syntax"` cannot use needs `any_labels`.
    """
    _check_name(Path(output))
    compression = compression_of(output)
    settings, threads = ReadingSettings.pick(options), Threads.pick(options).threads
    listing = list_sources(corpus, settings)
    texts = listing.sources
    if parsed := [source for source in texts if source.format.parsed]:
        raise WordkinError(
            f"{parsed[0].name} is parsed already. Give it to `wordkin build`, and only text here."
        )
    outputs = Outputs(output, force=force, inputs=[source.location for source in texts])
    if not any_labels:
        check_parser_labels(os.fspath(parser), "add --any-labels if you want only its lemmas and tags")
    sentences = 0
    with (
        outputs.writing() as (scratch,),
        compressed(scratch, compression, "wb") if compression else scratch.open("wb") as file,
        stage("Parsing", total_size(texts)) as advance,
    ):
        meter = _Meter(advance)
        reader = Reader(settings, meter.read_bytes, thread_count(threads))
        documents = whole_documents(meter.read_text(p for source in texts for p in reader.marked(source)))
        with reader.reading_ahead(texts), closing(to_conllu(documents, parser, processes=threads)) as pieces:
            for piece in pieces:
                file.write(piece)
                sentences += meter.parsed(piece)
        if not sentences:
            raise WordkinError(
                "The corpus is empty: it has no words. Check the files, and --text-field for a table."
            )
    if listing.left_out:
        note(
            "Left out: " + ", ".join(f"{count:,} {kind}" for kind, count in sorted(listing.left_out.items()))
        )
    return sentences


def _check_name(output: Path) -> None:
    if without_compression(output).suffix.lower() != ".conllu":
        raise WordkinError(
            f"A build would take {output} for plain text. End its name in .conllu or .conllu.gz."
        )


@dataclass
class _Meter:
    """Progress in stored bytes. Reading runs far ahead, so they count once their text is parsed."""

    advance: Callable[[float], None]
    waiting_bytes: float = 0
    waiting_characters: int = 0

    def read_bytes(self, amount: float) -> None:
        self.waiting_bytes += amount

    def read_text(self, pieces: Iterable[str]) -> Iterator[str]:
        for piece in pieces:
            self.waiting_characters += len(piece)
            yield piece

    def parsed(self, piece: bytes) -> int:
        """Move the bar on, and return the number of sentences in the piece."""
        sentences = re.findall(r"(?m)^# text = (.*\n)", piece.decode())
        done = min(sum(map(len, sentences)), self.waiting_characters)
        amount = self.waiting_bytes * done / max(self.waiting_characters, 1)
        self.waiting_bytes -= amount
        self.waiting_characters -= done
        self.advance(amount)
        return len(sentences)
