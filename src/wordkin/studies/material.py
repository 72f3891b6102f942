"""What a study works on: its corpus, with the models and samples that are made from it, and its wordnet."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from wordkin.building.build import build_many
from wordkin.building.model_settings import make_settings
from wordkin.building.save_parse import parse
from wordkin.corpus.detection import detected_in
from wordkin.corpus.language import check_language
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader, total_size
from wordkin.corpus.sources import Corpus, Source, opened
from wordkin.corpus.stream import Stream
from wordkin.corpus.urls import is_url
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.options import declared
from wordkin.runtime.progress import note, stage
from wordkin.runtime.scratch import scratch_folder
from wordkin.runtime.threads import thread_count
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.settings import ReadingSettings, StudyReading
from wordkin.studies.steps import checksum

CONTENT_WORDS = "NOUN,PROPN,VERB,ADJ,ADV"

Keywords = Mapping[str, Any]

# About 500 tokens, and then up to the end of a sentence or of a word.
_STRETCHES = {True: (16_000, re.compile(r"\n[ \t]*\n")), False: (3_000, re.compile(r"\s"))}


@dataclass(frozen=True)
class Material:
    sources: list[Source]
    reading: ReadingSettings
    threads: int
    identity: str  # differs whenever the text does, or the way it is read
    described: list[tuple[str, str]]
    inputs: list[PathLike]  # as the user named them

    @classmethod
    def open(cls, corpus: Corpus, options: StudyReading, threads: int | None) -> "Material":
        reading = options.keywords(StudyReading)
        named = [corpus] if isinstance(corpus, str) or not isinstance(corpus, Iterable) else list(corpus)
        settings = make_settings(reading).reading
        listing = list_sources(named, settings)
        for source in listing.sources:
            if source.size is None and not is_url(source.location):
                raise WordkinError(f"A study reads its corpus more than once. Save {source.name} as a file.")
        kinds = {source.format.parsed: source.name for source in listing.sources}
        if len(kinds) > 1:
            raise WordkinError(
                f"{kinds[True]} is parsed and {kinds[False]} is not. Give one kind, or run: wordkin parse"
            )
        for kind, count in sorted(listing.left_out.items()):
            note(f"Left out of the corpus: {kind} ({count:,}).")
        files = []
        with stage("Checking the corpus", total_size(listing.sources)) as advance:
            for source in listing.sources:
                with opened(source, advance) as stored:
                    files.append(stored.finish() | {"format": source.format.name})
        given = [(name, str(value)) for name, value in vars(settings).items() if name in reading and value]
        identity = checksum(files, vars(settings), _parser_identity(settings.parser))
        described = _described(listing.sources, files) + given
        return cls(listing.sources, settings, thread_count(threads), identity, described, local_paths(*named))

    @property
    def is_parsed(self) -> bool:
        return all(source.format.parsed for source in self.sources)

    def parsed_into(self, folder: Path) -> "Material":
        """With a parser, the text is parsed once, and the parse is kept for later runs."""
        if self.reading.parser is None:
            return self
        if self.is_parsed:
            raise WordkinError("The corpus is parsed already. Leave out --parser.")
        path = folder / f"parse-{self.identity}.conllu.zst"
        if not path.exists():
            options = {name: getattr(self.reading, name) for name in declared(StudyReading)}
            parse([source.location for source in self.sources], path, threads=self.threads, **options)
        for earlier in set(folder.glob("parse-*.conllu.zst")) - {path}:
            earlier.unlink()
        return replace(self, sources=list_sources(path).sources, reading=ReadingSettings())

    def wording(self, language: str) -> dict[str, Any]:
        """The build options that make words lemmas, as a wordnet's and a gold set's are."""
        if self.is_parsed:
            return {"lemmas": True}
        try:
            check_language(language)
        except WordkinError:
            return {}
        return {"lemmatize": language}

    def build(self, models: Mapping[str, Keywords]) -> Iterator[tuple[str, Space]]:
        locations = [source.location for source in self.sources]
        return build_many(locations, models, threads=self.threads, **self.reading.keywords(ReadingSettings))

    def words(self, wording: Keywords) -> Iterator[str]:
        """Every token in order, as a model that is built with this `wording` has it."""
        settings = make_settings(self.reading.keywords(ReadingSettings) | dict(wording))
        settings = replace(settings, reading=detected_in(self.sources, settings.reading))
        return Stream(self.sources, settings, threads=self.threads).words()

    def stretches(self) -> Iterator[str]:
        """The corpus in order, as CoNLL-U or as text with a document on each line, some 500 tokens at a time."""
        size, end = _STRETCHES[self.is_parsed]
        for source in self.sources:
            held = ""
            for piece in Reader(self.reading).marked(source):
                text, start = held + piece, 0
                while found := end.search(text, start + size):
                    yield text[start : found.end()]
                    start = found.end()
                held = text[start:]
            yield held

    @contextmanager
    def sample(self, keep: Callable[[int], bool], folder: Path) -> Iterator["Material"]:
        """The stretches whose numbers `keep` picks, as a corpus. No window crosses a gap between them."""
        opening, closing = ("# newdoc\n", "\n\n") if self.is_parsed else ("", "\n")
        with scratch_folder(folder) as scratch:
            path = scratch / ("sample.conllu" if self.is_parsed else "sample.txt")
            with path.open("w", encoding="utf-8") as file:
                for n, stretch in enumerate(self.stretches()):
                    if keep(n):
                        file.write(opening + stretch + closing)
            reading = ReadingSettings(document=None if self.is_parsed else "line")
            yield replace(self, sources=list_sources(path).sources, reading=reading)


def _parser_identity(parser: str | None) -> object:
    if parser is None:
        return None
    from importlib.metadata import version

    if (folder := Path(parser).expanduser()).is_dir():
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        return version("spacy"), [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return version("spacy"), version(parser)


def _described(sources: list[Source], files: Iterable[Keywords], most: int = 20) -> list[tuple[str, str]]:
    lines = [
        f"{source.name} ({file['bytes']:,} bytes, sha256 {file['sha256'][:12]})"
        for source, file in zip(sources, files, strict=True)
    ]
    rest = [f"and {len(lines) - most:,} more files"] if len(lines) > most else []
    return [("corpus", line) for line in lines[:most] + rest]


def described_options(options: Keywords) -> str:
    """A model's build options, as `wordkin.build` takes them."""
    given = {name: value for name, value in options.items() if value is not None}
    return ", ".join(f"{name}={'[…]' if isinstance(v, list) else repr(v)}" for name, v in given.items())


def local_paths(*arguments: object) -> list[PathLike]:
    """The files and folders among a study's arguments, which its output must leave alone."""
    return [Path(given).expanduser() for given in arguments if isinstance(given, str | os.PathLike)]


def open_wordnet(wordnet: PathLike | WordNet, ic: PathLike | None = None) -> tuple[WordNet, str]:
    """The wordnet, and a checksum of all that it holds."""
    net = wordnet if isinstance(wordnet, WordNet) else WordNet.load(wordnet)
    net = net if ic is None else WordNet(net.graph, ic)
    arrays = [getattr(net.graph, field.name) for field in fields(net.graph) if field.name != "about"]
    about = {name: value for name, value in net.graph.about.items() if name != "files"}
    return net, checksum(arrays, about, net.information)
