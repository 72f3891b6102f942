"""Which files a model's corpus is read from.

A model may come from a stranger. So a path that it records counts only if it is a plain local file whose size
and checksum it also knows, and a URL or a parser that it names is never opened.
"""

import hashlib
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wordkin.corpus.sources import Corpus, Source, is_url, list_sources
from wordkin.errors import WordkinError
from wordkin.model.model import Model
from wordkin.settings import ReadingSettings

_WAY_OUT = "Say where the corpus is with --corpus."


@dataclass(frozen=True)
class File:
    source: Source
    reading: ReadingSettings
    stamp: str  # differs once the file has changed
    sha256: str | None = None  # what it must be, if the model chose the file

    def verify(self, sha256: str | None = None) -> None:
        """Compare the file's checksum, which may be known already, with the model's."""
        if self.sha256 is not None and sha256 is None:
            try:
                with Path(self.source.location).open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise WordkinError(
                    f"Cannot read {self.source.location!r}: {error.strerror}. {_WAY_OUT}"
                ) from error
        if self.sha256 not in (None, sha256):
            raise _changed(self.source.location)


def corpus_files(model: Model, reading: ReadingSettings, corpus: Corpus | None) -> list[File]:
    """The user's `corpus`, or else the model's recorded files. Their checksums are yet to be verified."""
    if corpus is None:
        if not model.sources:
            raise WordkinError(f"This model was not built from files. {_WAY_OUT}")
        return [file for record in model.sources if (file := _recorded(record, reading))]
    sources = list_sources(corpus, reading).sources
    same = [source.size for source in sources] == [record.get("bytes") for record in model.sources]
    records = model.sources if same else [{}] * len(sources)
    return [File(s, _as_read(record, reading), _stamp(s)) for s, record in zip(sources, records, strict=True)]


def _recorded(record: Mapping[str, Any], reading: ReadingSettings) -> File | None:
    path = str(record.get("path"))
    if is_url(path) or not Path(path).is_absolute() or path[:2] in ("//", "\\\\"):
        origin = "standard input" if path == "-" else repr(path)
        raise WordkinError(f"This model was built from {origin}, which is not a local file. {_WAY_OUT}")
    if record.get("bytes") == 0:  # nothing to show, and files that only seem empty may never end
        return None
    status = None
    with suppress(OSError, ValueError):
        status = Path(path).stat()
    if status is None or not stat.S_ISREG(status.st_mode):
        raise WordkinError(f"The model's corpus is no longer at {path!r}. {_WAY_OUT}")
    if status.st_size != record.get("bytes"):
        raise _changed(path)
    [source] = list_sources(path).sources
    return File(source, _as_read(record, reading), _stamp(source), str(record.get("sha256")))


def _as_read(record: Mapping[str, Any], reading: ReadingSettings) -> ReadingSettings:
    """The parts of a merged model may each have been read in their own way."""
    own = {name: record[name] for name in ("encoding", "text_field", "document") if name in record}
    return reading if all(getattr(reading, name) == own[name] for name in own) else replace(reading, **own)


def _stamp(source: Source) -> str:
    if source.stamp is None:
        raise WordkinError(f"{source.name} can be read only once. Save the corpus in a file, and give that.")
    if is_url(source.location):
        return source.stamp
    # Unlike the time of the last edit, that of the last change cannot be set back.
    return f"{source.stamp} {Path(source.location).stat().st_ctime_ns}"


def _changed(path: str) -> WordkinError:
    return WordkinError(
        f"{path!r} has changed since the model was built. Build it again, or give the old text with --corpus."
    )
