"""HTML: a document in each page, of the text that a reader sees."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wordkin.corpus.formats import CorpusFormat, Document
from wordkin.corpus.paragraphs import Paragraph, document, unwrapped, within_gutenberg_markers
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_PAGE_BYTES = 64 << 20
MAX_TAGS = 3_000_000  # each takes some 300 bytes in a tree

# Not `head` itself: where a page leaves out `<body>`, the parser may keep the text in the head.
_UNSEEN = {
    *("title", "script", "style", "template", "noscript", "nav", "svg", "math"),
    *("select", "textarea", "iframe", "noframes", "rt", "rp", "del"),
}
_BLOCKS = {
    *("html", "body", "main", "article", "section", "aside", "header", "footer", "div", "center", "hr"),
    *(
        "p",
        "pre",
        "blockquote",
        "address",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "hgroup",
        "figure",
        "figcaption",
    ),
    *("ul", "ol", "li", "menu", "dl", "dt", "dd", "table", "caption", "tr", "td", "th"),
    *("form", "fieldset", "legend", "button", "details", "summary", "dialog"),
}
_FURNITURE = frozenset(
    ["navigation", "pagenum", "pageno", "pagebreak", "noteref", "fnanchor", "footnote-ref"]
)
_META = {"author": "author", "dc.creator": "author", "date": "date", "dc.date": "date"}
_START = re.compile(r"(?is)\s*(?:<\?[^>]*>\s*|<!--(?>.*?-->)\s*)*+<(?:!doctype\s+html|html)[\s>]")


def _documents(file: "OpenFile") -> Iterator[Document]:
    data = file.seekable().read(MAX_PAGE_BYTES + 1)
    root = parse(data, file.source.name, file.settings.encoding)
    fields = _fields(root) if file.wants_fields else {}
    return document(within_gutenberg_markers(paragraphs(root)), fields)


def declared_encoding(start: bytes) -> str | None:
    """What an HTML or XML file says of its own encoding, understood as a browser does."""
    from w3lib.encoding import html_body_declared_encoding, read_bom

    return read_bom(start)[0] or html_body_declared_encoding(start)


def misdeclared(name: str, encoding: str) -> WordkinError:
    return WordkinError(
        f"{name} says that it is in {encoding}, but it is not. Correct the encoding that its first lines declare."
    )


def parse(data: bytes, name: str, encoding: str) -> Any:
    """A page's tree. `encoding` is for a page that declares none."""
    if len(data) > MAX_PAGE_BYTES:
        raise WordkinError(f"{name} has over {MAX_PAGE_BYTES >> 20} MB of HTML. Split it.")
    declared = declared_encoding(data)
    try:
        text = data.decode(declared or encoding)
    except UnicodeError:
        if declared:
            raise misdeclared(name, declared) from None
        raise
    return tree(text.removeprefix("\ufeff"), name)


def check_tags(data: bytes, name: str) -> None:
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise WordkinError(f"{name} has over {MAX_TAGS:,} tags. Split it.")


def tree(text: str, name: str) -> Any:
    from lxml import etree

    data = text.encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data and 500 * data.count(0) > len(data):
        raise WordkinError(f"{name} holds binary data, not HTML. If it is UTF-16, add --encoding utf-16-le.")
    check_tags(data, name)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(data, parser)
    for error in parser.error_log.filter_from_fatals():  # the parser has dropped the rest
        if error.type_name != "ERR_DOCUMENT_EMPTY":
            raise WordkinError(
                f"{name}, line {error.line}: the HTML cannot be read on from here "
                f"({error.message.partition(',')[0].strip()}). Close its tags, or save it as text."
            )
    return etree.Element("html") if root is None else root


def paragraphs(root: Any) -> list[Paragraph]:
    """A block ends a paragraph, and so do two `<br>` in a row. Other tags leave words whole."""
    from lxml import etree

    found: list[Paragraph] = []
    text, line, after_break = "", 1, -1
    for top in root, *root.itersiblings():  # what follows `</html>` has a tree of its own
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if tag in _BLOCKS or (
                tag == "br" and event == "start" and after_break >= 0 and not text[after_break:].strip()
            ):
                if text and not text.isspace():
                    if tag == "pre" and event == "end":
                        found += unwrapped(text, line)
                    else:
                        found.append((line, text))
                line += text.count("\n")
                if event == "start":  # line ends in tags and comments are not in the text
                    line = max(line, element.sourceline or 0)
                text, after_break = "", -1
            if event == "end":
                text += element.tail or ""
            elif tag in _UNSEEN or ((attributes := element.items()) and _is_furniture(attributes)):
                walk.skip_subtree()
            elif tag == "br":
                text += " "
                after_break = len(text)
            else:
                text += element.text or ""
    if text.strip():
        found.append((line, text))
    return found


def _is_furniture(attributes: list[tuple[str, str]]) -> bool:
    """Hidden elements, menus, and the page numbers and note marks of a digitised book."""
    for name, value in attributes:
        if name == "hidden":
            return value != "until-found"
        if name in ("class", "role", "epub:type") and value.removeprefix("doc-") in _FURNITURE:
            return True
    return False


def _fields(root: Any) -> dict[str, str]:
    found = {"title": root.findtext("head/title"), "language": root.get("lang")}
    for meta in root.iter("meta"):
        if name := _META.get(meta.get("name", "").lower()):
            found.setdefault(name, meta.get("content"))
    return {name: " ".join(value.split()) for name, value in found.items() if value}


FORMATS = [
    CorpusFormat(
        name="html",
        extensions=(".html", ".htm", ".xhtml"),
        called="HTML",
        documents=_documents,
        recognises=lambda start: bool(_START.match(start)),
        slow=True,
    )
]
