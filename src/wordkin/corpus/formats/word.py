"""Word (.docx): a document in each file, as it reads with all tracked changes accepted. Its notes come last."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wordkin.corpus.archives import open_zip
from wordkin.corpus.formats import CorpusFormat, Document
from wordkin.corpus.formats.epub import xml_part
from wordkin.corpus.paragraphs import document, within_gutenberg_markers

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_FIELDS = {"title": "title", "author": "creator", "date": "created"}
_CHARACTERS = {"p": "\n", "tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def _documents(file: "OpenFile") -> Iterator[Document]:
    name, fields = file.source.name, {}
    with open_zip(file) as package:
        present = package.namelist()
        # Word Online calls the main part document2.xml.
        main = "word/document2.xml" if "word/document2.xml" in present else "word/document.xml"
        parts = [main, *(part for part in ("word/footnotes.xml", "word/endnotes.xml") if part in present)]
        text = "".join(_text(xml_part(package, part, name)) for part in parts)
        if file.wants_fields and "docProps/core.xml" in present:
            core = xml_part(package, "docProps/core.xml", name)
            fields = {field: value for field, tag in _FIELDS.items() if (value := core.findtext("{*}" + tag))}
    paragraphs = list(enumerate(filter(str.strip, text.split("\n")), 1))
    return document(within_gutenberg_markers(paragraphs), fields)


def _text(root: Any) -> str:
    """A part's text, with a line for each paragraph."""
    from lxml import etree

    space = root.tag[: root.tag.find("}") + 1]  # strict and transitional files differ in it
    # A fallback repeats a text box for older programs, and `rt` is a reading aid above a word.
    etree.strip_elements(root, "{*}Fallback", *(space + tag for tag in ("del", "moveFrom", "rt")))
    root.extend(list(root.iter(space + "txbxContent")))  # out of the sentence in which it is anchored
    characters = {space + tag: character for tag, character in _CHARACTERS.items()}
    return "".join(
        [
            characters.get(element.tag) or (element.text or "").replace("\n", " ")
            for element in root.iter(space + "t", *characters)
        ]
    )


FORMATS = [
    CorpusFormat(
        name="docx",
        extensions=(".docx",),
        called="Word",
        documents=_documents,
        recognises=lambda start: start.startswith("PK\3\4") and "word/document.xml" in start,
        place="paragraph",
        slow=True,
        seeks=True,
    )
]
