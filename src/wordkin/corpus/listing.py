"""The files of a corpus: what was named, and what is found in folders, in archives and behind URLs."""

import io
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import IO, Any

from wordkin.corpus import archives
from wordkin.corpus.descriptions import descriptions, note_editions
from wordkin.corpus.formats import START_CHARACTERS, CorpusFormat, Unreadable, format_named
from wordkin.corpus.outputs import PARSE, output_kind
from wordkin.corpus.recognition import (
    extension_of,
    known_extensions,
    looks_inside,
    named_format,
    recognised,
)
from wordkin.corpus.sources import (
    Corpus,
    OpenFile,
    Source,
    holder,
    identity,
    local_stamp,
    open_stored,
    opened,
)
from wordkin.corpus.urls import file_system, is_url, remote_stamp, without_credentials
from wordkin.errors import WordkinError
from wordkin.io.paths import compressed, shown_name, unreadable
from wordkin.runtime.progress import note
from wordkin.runtime.scratch import SCRATCH_NAME
from wordkin.settings import ReadingSettings

MODEL_MANIFEST = "wordkin.json"

_START_BYTES = 4 * START_CHARACTERS
_TABLE_CHARACTERS, _LIST_CHARACTERS = 4096, 400
_HIDDEN = re.compile(r"(?:^|/)(?:\.|~\$|__MACOSX(?:/|$))")  # `~$` marks a file that Office has open
_IN_ARCHIVE = re.compile(r"(?:zip|tar)://(.*?)::(.+)")
_CACHES = re.compile(r"(?:(?:simple|file|block)cache(?:://)?::)*")
_WEB_FOLDER = re.compile(r"(?i)<title>\s*(?:Index of|Directory listing for) /")

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass
class SourceListing:
    reading: ReadingSettings
    sources: list[Source] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by kind: hidden, model, or an extension
    parses: list[Source] = field(default_factory=list)  # the sources from folders that `wordkin parse` wrote
    descriptions: list[Source] = field(default_factory=list)  # left out, since they tell of the other files
    _seen: set[Hashable] = field(default_factory=set)

    def is_new(self, key: Hashable) -> bool:
        if key in self._seen:
            self.left_out["files reached a second time"] += 1
            return False
        self._seen.add(key)
        return True

    def is_archive(self, name: str) -> bool:
        return self.reading.rules > 1 and archives.is_archive(name)


@dataclass
class _Found:
    """A file in a folder or an archive, and what its start showed."""

    source: Source
    key: Hashable
    output: str | None = None  # the kind of wordkin's result that it is
    refusal: WordkinError | None = None  # raised only if the file is to be read
    table_start: str = ""  # which may list the other files


def list_sources(corpus: Corpus, reading: ReadingSettings | None = None) -> SourceListing:
    """The files of a corpus in reading order, each once: as named, and sorted within a folder."""
    if hasattr(corpus, "columns"):  # it would give its headings as the names of files
        raise WordkinError(
            'The corpus is a table in memory. Give its column, as in texts=table["text"], or for corpus lines and '
            'metadata save it first: table.to_parquet("corpus.parquet").'
        )
    named = list(corpus) if isinstance(corpus, Iterable) and not isinstance(corpus, str) else [corpus]
    listing = SourceListing(reading or ReadingSettings())
    named_format("", listing.reading)  # refuses an unknown --input-format
    try:
        for item in named:
            if not isinstance(item, str | os.PathLike) or not os.fspath(item):
                raise WordkinError(
                    f"Expected a file or a folder, not {item!r:.60}. Pass text itself as texts=."
                )
            _list_named(os.fspath(item), listing)
        if listing.parses:
            from wordkin.corpus.reader import parses_of  # it loads Numba, which corpus lines do without

            texts = [source for source in listing.sources if not source.format.parsed and source.size]
            if repeats := parses_of(texts, listing.parses, listing.reading):
                listing.sources = [source for source in listing.sources if source not in repeats]
                listing.left_out["wordkin's own parses of this text"] += len(repeats)
    finally:
        archives.close_idle()
    if not listing.sources:
        kinds = ", ".join(sorted(listing.left_out)[:8])
        where = ", ".join(without_credentials(os.fspath(item)) for item in named[:3]) or "the corpus"
        extensions = " ".join(sorted(filter(None, known_extensions(listing.reading.rules))))
        raise WordkinError(
            f"There are no text files in {where}{kinds and f' (left out: {kinds})'}. "
            f"Folders are searched for {extensions}; name other text files on their own, or add --input-format."
        )
    return listing


def recorded_source(record: Mapping[str, Any], status: os.stat_result) -> Source:
    """The local file that a model records, in the format in which it was read."""
    path = record["path"]
    try:
        within = tuple(
            archives.Member(str(n), int(size), int(at)) for n, size, at in record.get("within", ())
        )
    except (TypeError, ValueError):
        raise WordkinError(f"The model's record of {path!r} is damaged. Build it again.") from None
    name = "/".join([path, *map(_member_path, within)])
    size = within[-1].size if within else status.st_size
    return _source(path, name, size, local_stamp(status), format_named(record.get("format", "text")), within)


def _source(
    location: str,
    name: str,
    size: int | None,
    stamp: str | None,
    format: CorpusFormat,
    within: tuple[archives.Member, ...] = (),
) -> Source:
    compression = None if format.compresses_itself else extension_of(name)[1]
    return Source(location, name, format, compression, size, stamp, within=within)


# What the user named


def _list_named(name: str, listing: SourceListing) -> None:
    part = None
    if inside := _IN_ARCHIVE.fullmatch(name):
        part, name = inside.groups()
    try:
        found = _named_url(name, listing) if is_url(name) else _named_path(name, listing)
        if isinstance(found, Source) and (part is not None or listing.is_archive(found.name)):
            found = _part_of_archive(found, part or "", listing)
        elif part is not None:
            raise WordkinError(f"{without_credentials(name)} is a folder, not an archive. Name it alone.")
        if not isinstance(found, Source):
            _add_found(found, listing)
        elif listing.is_new(_key(found)):
            listing.sources.append(_with_format(found, listing.reading))
    except (OSError, ValueError, RuntimeError) as error:
        if len(name) > 200 or (len(name.split()) > 1 and not re.search(r"[/\\]|\.\w+$", name)):
            raise WordkinError(
                f"There is no file {without_credentials(name)[:60]!r}. In Python, pass text itself as texts=."
            ) from None
        cause = unreadable(getattr(error, "filename", None) or shown_name(name), error)
        raise WordkinError(without_credentials(str(cause))) from None


def _named_path(name: str, listing: SourceListing) -> Source | list[_Found]:
    if name == "-":
        return Source("-", "standard input", named_format("", listing.reading))
    path = Path(name).expanduser()
    if (path / MODEL_MANIFEST).is_file():
        raise WordkinError(f"{name} is a model, not a corpus. To combine models, use: wordkin merge")
    if path.is_dir():
        return list(_walk(path, listing, set()))
    status, format = path.stat(), named_format(extension_of(name)[0], listing.reading)
    if not stat.S_ISREG(status.st_mode):
        return _source(str(path.absolute()), str(path), None, None, format)
    return _source(str(path.absolute()), str(path), status.st_size, local_stamp(status), format)


def _named_url(url: str, listing: SourceListing) -> Source | list[_Found]:
    shown = without_credentials(url)
    last = _CACHES.sub("", shown, count=1)
    if re.search(r"::\w+(?:://|::)|^\w+://[^\[]*::", last):
        raise WordkinError(
            f"Cannot read {shown}: only zip://, tar:// and a cache may stand before `::`. Copy its files first."
        )
    try:
        system, root = file_system(url)
        facts = system.info(root)
        paths = system.find(root) if facts["type"] == "directory" and not last.startswith("http") else None
        files = {path[len(root) :].lstrip("/"): system.info(path) for path in paths or ()}
    except Exception as error:  # each file system has errors of its own
        cause = "No such file or directory" if isinstance(error, FileNotFoundError) else error
        raise WordkinError(without_credentials(f"Cannot read {shown}: {cause}.")) from None
    if paths is None:
        format = named_format(extension_of(shown)[0], listing.reading)
        return _source(url, shown, facts.get("size"), remote_stamp(facts), format)
    found: list[_Found] = []
    for path in sorted(_outside_models(files, listing), key=lambda path: path.split("/")):
        if format_found := _format_in_folder(path, listing):
            location, facts = f"{url.removesuffix('/')}/{path}", files[path]
            source = _source(
                location, without_credentials(location), facts["size"], remote_stamp(facts), format_found
            )
            opener = partial(system.open, facts["name"], "rb", block_size=1 << 16)
            found += _looked_into(source, _key(source), opener, listing)
    return found


def _part_of_archive(archive: Source, part: str, listing: SourceListing) -> Source | list[_Found]:
    """All of an archive, or the file, the folder or the pattern that a `zip://` URL names in it."""
    part = part.strip("/")
    if part and not listing.is_archive(part):
        for member, ordinary in archives.members(holder(archive), (), _allowance(archive)):
            if ordinary and _member_path(member) == part:
                return _member_source(archive, member, named_format(extension_of(part)[0], listing.reading))
    return _in_archive(archive, listing, _allowance(archive), part)


def _with_format(source: Source, reading: ReadingSettings) -> Source:
    """A named file in the format that its start shows."""
    on_web = source.location.startswith("http") and not source.within
    if not looks_inside(source.format, reading) and not (on_web and source.name.endswith("/")):
        return source
    if source.size is None and not is_url(source.location):
        if source.location == "-" and sys.stdin.isatty():  # nobody should type a text only to have it refused
            return source
        try:
            pipe = _Pipe(source)
        except OSError:  # reading it will say what is wrong with it
            return source
        source = replace(source, pipe=io.BufferedReader(pipe))
        start = _start(io.BytesIO(pipe.start), source, reading)
    else:
        with opened(source) as stored:
            start = _start(stored.file, source, reading)
    if on_web and _WEB_FOLDER.search(start):
        raise WordkinError(
            f"{source.name} is a web server's list of a folder. Name its files, or an archive of them."
        )
    return replace(source, format=recognised(source.format, start, source.name))


class _Pipe(io.RawIOBase):
    """A file that can be read only once, whose start is kept for its reader."""

    def __init__(self, source: Source) -> None:
        self.closing = ExitStack()
        self.file = self.closing.enter_context(open_stored(source))
        self.start = self.file.read(_START_BYTES)
        self.held = io.BytesIO(self.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.held.readinto(buffer) or self.file.readinto(buffer)  # type: ignore[attr-defined]

    def close(self) -> None:
        self.closing.close()
        super().close()


def _start(file: IO[bytes], source: Source, reading: ReadingSettings) -> str:
    """Enough of a file to know it by. Whatever is wrong with it, its reader will say."""
    data = b""
    if source.compression:
        with suppress(Exception):
            data = compressed(file, source.compression).read(_START_BYTES)
    else:
        data = file.read(min(source.size or _START_BYTES, _START_BYTES))
    start = ""
    with suppress(UnicodeError):
        start = data.decode(reading.encoding, "replace").removeprefix("\ufeff")
    if "\r" in start:
        start = start.replace("\r\n", "\n").replace("\r", "\n")
    return start[:START_CHARACTERS]


def _key(source: Source) -> Hashable:
    return (identity(source.location), source.within) if source.within else identity(source.location)


# What folders and archives hold


def _walk(folder: Path, listing: SourceListing, seen: set[Hashable]) -> Iterator[_Found]:
    """In strings and directory entries, since a `Path` for each file would take most of the time."""
    seen.add(identity(str(folder)))
    left_out, shown = listing.left_out, f"{folder}{os.sep}".removeprefix(f".{os.sep}")
    with os.scandir(folder.absolute()) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if _HIDDEN.match(entry.name):
            left_out.update([] if SCRATCH_NAME.fullmatch(entry.name) else ["hidden files"])
        elif entry.is_dir():
            if Path(entry, MODEL_MANIFEST).is_file():
                left_out["models"] += 1
            elif identity(entry.path) in seen:
                left_out["folders seen before"] += 1
            else:
                yield from _walk(folder / entry.name, listing, seen)
        elif format := _format_in_folder(entry.name, listing):
            # Not entry.stat(), whose sizes and times may be stale on Windows.
            status = os.stat(entry)  # noqa: PTH116
            if stat.S_ISREG(status.st_mode):
                source = _source(entry.path, shown + entry.name, status.st_size, local_stamp(status), format)
                key = (status.st_dev, status.st_ino) if status.st_ino else _key(source)
                yield from _looked_into(source, key, partial(io.FileIO, entry.path), listing)
            else:
                left_out["special files"] += 1


def _in_archive(
    archive: Source, listing: SourceListing, allowance: archives.Allowance, part: str = ""
) -> list[_Found]:
    """Sorted as a folder is, but a tar in its stored order. Of members with one name, the last counts."""
    found: dict[str, list[_Found]] = {}
    left_out: dict[str, Counter[str]] = {}
    for member, opener in archives.members(holder(archive), archive.within, allowance):
        path = _member_path(member)
        if part and not fnmatchcase(path, part) and not path.startswith(f"{part}/"):
            continue
        own = SourceListing(listing.reading)  # what it leaves out counts only if the member is in no model
        found.pop(path, None)
        found[path] = []
        if opener is None:
            own.left_out["links and special files"] += 1
        elif format := _format_in_folder(path, own):
            source = _member_source(archive, member, format)
            found[path] = _looked_into(source, _key(source), opener, own, allowance)
        if own.left_out:
            left_out[path] = own.left_out
    paths = _outside_models(found, listing)
    if not archives.reads_forwards(archive.name):
        paths.sort(key=lambda path: path.split("/"))
    for path in paths:
        listing.left_out.update(left_out.get(path, ()))
    return [one for path in paths for one in found[path]]


def _allowance(archive: Source) -> archives.Allowance:
    # A web server need not say how large a file is.
    return archives.Allowance(archive.name, archives.FREE_BYTES if archive.size is None else archive.size)


def _member_path(member: archives.Member) -> str:
    return re.sub(r"^(?:\.{0,2}/)+", "", member.name.replace("\\", "/"))


def _member_source(archive: Source, member: archives.Member, format: CorpusFormat) -> Source:
    name = f"{archive.name}/{_member_path(member)}"
    return _source(archive.location, name, member.size, archive.stamp, format, (*archive.within, member))


def _outside_models(paths: Iterable[str], listing: SourceListing) -> list[str]:
    models = tuple(p.removesuffix(MODEL_MANIFEST) for p in paths if f"/{p}".endswith(f"/{MODEL_MANIFEST}"))
    listing.left_out.update(["models"] * len(models))
    return [path for path in paths if not path.startswith(models)]


def _format_in_folder(path: str, listing: SourceListing) -> CorpusFormat | None:
    """The format that a found file's name suggests, or None if it is left out."""
    suffix, reading = extension_of(path)[0], listing.reading
    if _HIDDEN.search(path):
        listing.left_out["hidden files"] += 1
    elif suffix in known_extensions(reading.rules) or reading.input_format or listing.is_archive(path):
        return named_format(suffix, reading)
    else:
        listing.left_out[f"{suffix} files"] += 1
    return None


def _looked_into(
    source: Source,
    key: Hashable,
    opener: Opener,
    listing: SourceListing,
    allowance: archives.Allowance | None = None,
) -> list[_Found]:
    """A found file with what its start shows, or the members of a found archive."""
    reading, format, start = listing.reading, source.format, ""
    if listing.is_archive(source.name):
        return _in_archive(source, listing, allowance or _allowance(source))
    try:
        if format.columns:
            with opened(source) as stored:
                whole = OpenFile(source, reading, stored).seekable() if source.within else stored.file
                start = "\t".join(format.columns(whole))
        else:
            with opener() as file:
                start = _start(file, source, reading)
    except Exception:  # reading it will say what is wrong with it
        return [_Found(source, key)]
    found = _Found(source, key, output_kind(start, source.name, format))
    if looks_inside(format, reading):
        try:
            if (shown := recognised(format, start, source.name)) is not format:
                found.source = replace(source, format=shown)
        except WordkinError as refusal:
            found.refusal = refusal
    if found.source.format.has_fields:
        found.table_start = start[:_TABLE_CHARACTERS]
    elif found.source.format.name == "text":
        found.table_start = start[:_LIST_CHARACTERS]
    return [found]


def _is_readable(source: Source, listing: SourceListing) -> bool:
    """Any large folder of PDFs has a scan or a locked one, which should not stop the rest."""
    if source.format.check:
        try:
            with opened(source) as stored:
                source.format.check(OpenFile(source, listing.reading, stored))
        except Unreadable as error:
            listing.left_out[error.kind] += 1
            note(f"Left out: {error}")
            return False
    return True


def _add_found(files: list[_Found], listing: SourceListing) -> None:
    listing.left_out.update(f"wordkin's own {one.output}" for one in files if one.output not in (None, PARSE))
    files = [one for one in files if one.output in (None, PARSE)]
    starts, first = (
        {one.source.name: one.table_start for one in files if one.table_start},
        len(listing.sources),
    )
    described = {}
    if listing.reading.rules > 1:
        described = descriptions(
            [one.source for one in files],
            lambda table: starts.get(table.name, ""),
            has_other_types=any(kind.startswith(".") for kind in listing.left_out),
        )
    for found in files:
        if described and found.source in described:
            listing.left_out[described[found.source]] += 1
            listing.descriptions.append(found.source)
        elif found.refusal:
            raise found.refusal
        elif listing.is_new(found.key) and _is_readable(found.source, listing):
            listing.sources.append(found.source)
            if found.output == PARSE:
                listing.parses.append(found.source)
    note_editions([source for source in listing.sources[first:] if source not in listing.parses])
