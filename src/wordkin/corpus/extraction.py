"""Getting the documents out of files on all cores: whole small files, and large ones in batches.

This process reads and checksums the bytes, wherever they are stored, and the others extract the text. Whatever one of
those cannot do, because it is too large or has an error, is read again here as a stream. So results and messages
never depend on the number of processes.
"""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, Any, NamedTuple

from wordkin.corpus.formats import Document, Split
from wordkin.corpus.formats.conllu import count_lines, plain_line_ends
from wordkin.corpus.formats.plain_text import mark_record
from wordkin.corpus.sources import Checksum, Metered, OpenFile, Source, SourceRecord, opened, split_of
from wordkin.errors import WordkinError
from wordkin.io.paths import compressed
from wordkin.runtime.processes import in_processes
from wordkin.settings import ReadingSettings

# Work is measured in bytes of JSON Lines. Slow formats and compressed files hold more of it in each byte.
_SLOW, _PACKED = 8, 4
_LEAST_WORK = 1 << 24  # less is done before processes would have started
_TASK_WORK = 1 << 21
_FILE_WORK = 1 << 12  # of opening a file
_MOST_BYTES = 1 << 25  # that are sent at once
_MOST_CHARACTERS = 1 << 26  # that come back at once
_LINE_NUMBER = re.compile(r"(# line = )(\d+)(?=\n)")


def marked_documents(documents: Iterable[Document], rules: int) -> Iterator[Document]:
    """Each with one text, in which its fields are paragraphs, with the marks of `formats.plain_text`."""
    for place, texts, fields in documents:
        if len(texts) == 1:  # as in nearly every corpus
            yield place, [mark_record(texts[0] or "", rules)], fields
        else:
            yield place, ["\t".join([mark_record(text, rules) for text in texts if text])], fields


def content(file: OpenFile) -> Iterable[Any]:
    """A file's running text in pieces, or else its documents."""
    format = file.source.format
    if format.running_text and not format.gives_documents(file.wants_fields):
        return format.running_text(file)
    assert format.documents
    documents = format.documents(file)
    return documents if format.parsed else marked_documents(documents, file.settings.rules)


class _Job(NamedTuple):
    """A file's stored bytes, or a batch of its unpacked ones."""

    source: Source
    data: bytes | None  # None if the file is to be streamed from here on
    lines_before: int = 0
    stored_bytes: int = 0  # for the progress bar
    checksum: Checksum | None = None  # with the file's last job


class _Part(NamedTuple):
    job: _Job  # without its data
    content: list[Any] | None = None
    record: SourceRecord | None = None


@dataclass
class Extraction:
    """The content of sources, which must be asked for in their order."""

    settings: ReadingSettings
    advance: Callable[[float], None]
    wants_fields: bool = False
    _shared: set[Source] = field(default_factory=set)
    _parts: Generator[_Part, None, None] | None = None

    def read_ahead(self, sources: Iterable[Source], processes: int) -> None:
        """Let processes work on these sources, if that pays."""
        shared = [source for source in sources if _can_share(source)] if processes > 1 else []
        is_one_job = len(shared) == 1 and not shared[0].format.split
        if not is_one_job and sum(map(_work, shared)) >= _LEAST_WORK:
            self._shared = set(shared)
            self._parts = self._extracted(shared, processes)

    def close(self) -> None:
        self._shared = set()
        if self._parts:
            self._parts.close()

    def content(self, source: Source, records: list[SourceRecord]) -> Iterator[Any]:
        """As the function `content`. Then the file's record is added to `records`."""
        lines_done, advance = 0, self.advance
        if self._parts and source in self._shared:
            for job, found, record in self._parts:
                if job.source.within != source.within or job.source.location != source.location:
                    continue  # of a file that was given up
                lines_done = job.lines_before
                if found is None or record is None:
                    break
                advance(job.stored_bytes)
                yield from found
                if job.checksum:
                    record.update(job.checksum)  # type: ignore[typeddict-item]
                    records.append(record)
                    return
            self._shared.discard(source)
        with opened(source, (lambda amount: None) if lines_done else advance) as stored:
            file = OpenFile(source, self.settings, stored, self.wants_fields)
            yield from (one for one in content(file) if one[0] > lines_done) if lines_done else content(file)
            records.append(file.record())

    def _extracted(self, sources: list[Source], processes: int) -> Generator[_Part, None, None]:
        work = partial(_extract_all, settings=self.settings, wants_fields=self.wants_fields)
        tasks = _tasks(job for source in sources for job in self._jobs(source))
        done = in_processes(work, tasks, processes, "reading")
        try:
            for parts in done:
                yield from parts
        finally:
            done.close()

    def _jobs(self, source: Source) -> Iterator[_Job]:
        lines = 0
        with suppress(WordkinError):  # it is raised in its turn, when the file is streamed
            if split := self._split(source):
                for job in self._batches(source, split):
                    yield job
                    lines = job.lines_before + count_lines(plain_line_ends(job.data or b""))
                    if job.checksum or source not in self._shared:
                        return
            elif (source.size or 0) * (_PACKED if source.compression else 1) <= _MOST_BYTES:
                with opened(source) as stored:
                    data = stored.read(source.size or 0)
                    data += stored.readall()
                    checksum = stored.finish()
                yield _Job(source, data, 0, len(data), checksum)
                return
        yield _Job(source, None, lines)

    def _split(self, source: Source) -> Split | None:
        format = source.format
        if format.running_text or format.place != "line" or _work(source) < 2 * _TASK_WORK:
            return None
        return split_of(source, self.settings)

    def _batches(self, source: Source, split: Split) -> Iterator[_Job]:
        """They stop short of the end at a document that is too long to send."""
        batch = replace(source, compression=None, from_start=split.from_start)
        size, lines, told = _TASK_WORK // (_SLOW // 2 if source.format.slow else 1), 0, 0
        with opened(source) as stored:
            stream: IO[bytes] = io.BufferedReader(stored, 1 << 16)
            stream = compressed(stream, source.compression) if source.compression else stream
            data = stream.read(size)
            while more := stream.read(size):
                if between := split.between.search(more):
                    data += more[: between.end()]
                    yield _Job(batch, data, lines, stored.size - told)
                    batch = replace(batch, start=batch.start + len(data))
                    data, lines, told = (
                        more[between.end() :],
                        lines + count_lines(plain_line_ends(data)),
                        stored.size,
                    )
                elif len(data := data + more) > _MOST_BYTES:
                    return
            checksum = stored.finish()
        yield _Job(batch, data, lines, stored.size - told, checksum)


def _can_share(source: Source) -> bool:
    """Plain text and CoNLL-U need no extracting, and a pipe could not be read again."""
    return bool(source.size and not source.spooled and (source.format.slow or not source.format.running_text))


def _work(source: Source, size: int | None = None) -> int:
    size = (source.size or 0) if size is None else size
    return _FILE_WORK + size * (_SLOW if source.format.slow else 1) * (_PACKED if source.compression else 1)


def _tasks(jobs: Iterable[_Job]) -> Iterator[list[_Job]]:
    task, work = [], 0
    for job in jobs:
        task.append(job)
        work += _work(job.source, len(job.data or b""))
        if 2 * work >= _TASK_WORK:
            yield task
            task, work = [], 0
    if task:
        yield task


def _extract_all(jobs: list[_Job], settings: ReadingSettings, wants_fields: bool) -> list[_Part]:
    return [_extract(job, settings, wants_fields) for job in jobs]


def _extract(job: _Job, settings: ReadingSettings, wants_fields: bool) -> _Part:
    given_up = _Part(job._replace(data=None))
    if job.data is None:
        return given_up
    stored = Metered(io.BytesIO(job.data), None, lambda amount: None)
    file, size = OpenFile(job.source, settings, stored, wants_fields), 0
    found: list[Any] = []
    with suppress(Exception), stored.closing:  # streaming the file will say what is wrong
        for one in content(file):
            if isinstance(one, str):
                found.append(one)
                size += len(one)
            else:
                text = "".join(filter(None, one[1]))
                if job.lines_before and job.source.format.parsed:
                    text = _LINE_NUMBER.sub(lambda at: f"{at[1]}{int(at[2]) + job.lines_before}", text)
                found.append((one[0] + job.lines_before, (text,), one[2] if wants_fields else _NO_FIELDS))
                size += len(text) + 64
            if size > _MOST_CHARACTERS:
                return given_up
        return _Part(given_up.job, found, file.record())
    return given_up


_NO_FIELDS: dict[str, Any] = {}  # pickled once for all documents
