"""EPUB (https://www.w3.org/TR/epub-33/): a document in each book, of its chapters in reading order."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from zipfile import ZipFile

from wordkin.corpus.archives import open_zip
from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Document, html
from wordkin.corpus.paragraphs import Paragraph, document, within_gutenberg_markers
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_PART_BYTES = 64 << 20

_FIELDS = {"title": "title", "author": "creator", "date": "date", "language": "language"}


def _documents(file: "OpenFile") -> Iterator[Document]:
    name = file.source.name
    with open_zip(file) as book:
        rootfile = xml_part(book, "META-INF/container.xml", name).find(".//{*}rootfile")
        path = "" if rootfile is None else rootfile.get("full-path", "")
        package = xml_part(book, path, name)
        chapters = _chapters(package, posixpath.dirname(path))
        if not _locked(book, name).isdisjoint(chapters):
            raise WordkinError(f"{name} is locked (DRM), so its text cannot be read. Use a copy that is not.")
        paragraphs: list[Paragraph] = []
        size = 0
        for number, chapter in enumerate(chapters, 1):
            data = _part(book, chapter, name)
            if (size := size + len(data)) > MAX_RECORD_CHARACTERS:
                raise WordkinError(f"{name} has over {MAX_RECORD_CHARACTERS >> 20} MB of text. Split it.")
            root = html.parse(data, f"{name} ({chapter})", "utf-8")
            paragraphs += [(number, text.replace("\n", " ")) for _, text in html.paragraphs(root)]
    found = {field: package.findtext(f"{{*}}metadata//{{*}}{tag}") for field, tag in _FIELDS.items()}
    fields = {field: value.strip() for field, value in found.items() if value}
    return document(within_gutenberg_markers(paragraphs), fields)


def _chapters(package: Any, folder: str) -> list[str]:
    """The parts that the spine lists, but for pictures and the table of contents."""
    pages = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (entry.get("idref") for entry in package.iter("{*}itemref"))
    return list(dict.fromkeys(pages[key] for key in spine if key in pages))


def _locked(book: ZipFile, name: str) -> set[str]:
    """Many free books encrypt their fonts, and nothing else."""
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = xml_part(book, "META-INF/encryption.xml", name)
    return {unquote(entry.get("URI", "")) for entry in listing.iter("{*}CipherReference")}


def _part(package: ZipFile, path: str, name: str) -> bytes:
    try:
        size = package.getinfo(path).file_size
    except KeyError:
        raise WordkinError(
            f"{name} is damaged, or not what its extension says: it has no part {path[:100]!r}. Save it again."
        ) from None
    if size > MAX_PART_BYTES:
        raise WordkinError(f"{name} has a part of over {MAX_PART_BYTES >> 20} MB, {path[:100]!r}. Split it.")
    with package.open(path) as part:
        return part.read(size)


def xml_part(package: ZipFile, path: str, name: str) -> Any:
    """The tree of one part of an EPUB or a Word file. Neither has any use for entities."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, collect_ids=False)
    data = _part(package, path, name)
    html.check_tags(data, name)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise WordkinError(f"{name} is damaged ({path[:100]}: {error.msg[:100]}). Save it again.") from None
    if root.getroottree().docinfo.doctype and next(root.iter(etree.Entity), None) is not None:
        raise WordkinError(
            f"{name} uses XML entities in {path[:100]}, which are not expanded. Save it again."
        )
    return root


FORMATS = [
    CorpusFormat(
        name="epub",
        extensions=(".epub",),
        called="EPUB",
        documents=_documents,
        recognises=lambda start: start.startswith("PK\3\4") and "mimetypeapplication/epub+zip" in start[:100],
        place="chapter",
        slow=True,
        seeks=True,
    )
]
