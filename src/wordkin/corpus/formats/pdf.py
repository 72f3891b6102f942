"""PDF: a document in each file. Pages hold only lines, so paragraphs and words are put together again."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, START_CHARACTERS, CorpusFormat, Document
from wordkin.corpus.paragraphs import Paragraph, document, within_gutenberg_markers
from wordkin.corpus.wrapping import Wrapping, ends_sentence
from wordkin.errors import WordkinError, import_extra
from wordkin.settings import RULES

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

Page = list[str]  # its lines

_PDFIUM = threading.Lock()  # it must never run in two threads, even for different files
_PAGE_NUMBER = re.compile(
    r"(?i:page |p\. ?)?[-\u2013\u2014\[( ]*"
    r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?: ?(?:/|of) ?\d+)?[-\u2013\u2014\]) ]*"
)
_NUMBER = re.compile(r"\d+")
# TeX's bitmap fonts name no characters, so their ligatures come out as their places in the font.
_LIGATURES = dict(
    zip(
        "\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0e\x0f",
        ["ff", "fi", "fl", "ffi", "ffl", "ff", "fi", "ffi", "ffl"],
        strict=True,
    )
)
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-z])|(?<=[a-z].))")
_BULLETS = tuple("\u2022\u25aa\u25e6\u25cf\uf0b7")


def _documents(file: "OpenFile") -> Iterator[Document]:
    pdfium, name = import_extra("pypdfium2", "documents"), file.source.name
    stream = file.seekable()
    try:
        with _PDFIUM, pdfium.PdfDocument(stream) as pdf:
            texts, pictures = _texts(pdfium, pdf, name)
            about = pdf.get_metadata_dict(skip_empty=True) if file.wants_fields else {}
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise WordkinError(f"{name} is a locked PDF. Save a copy without its password.") from None
        raise WordkinError(f"{name} is truncated, damaged or not a PDF. Download or save it again.") from None
    fields = {key.lower(): about[key] for key in ("Title", "Author", "Subject", "Keywords") if key in about}
    if pictures:
        file.left_out["PDF pages with pictures and no text (scans need OCR)"] = pictures
    pages = list(map(_lines, texts))
    _drop_running_heads(pages)
    return document(_paragraphs(pages), fields)


def _texts(pdfium: Any, pdf: Any, name: str) -> tuple[list[str], int]:
    """Each page's text, and how many pages have only pictures."""
    texts, pictures, size = [], 0, 0
    for page in pdf:
        text = page.get_textpage().get_text_range()
        if not text.strip() and pdfium.raw.FPDFPage_CountObjects(page):
            pictures += 1
        page.close()
        texts.append(text)
        if (size := size + len(text)) > MAX_RECORD_CHARACTERS:
            raise WordkinError(f"{name} has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    if 2 * pictures > len(texts):
        raise WordkinError(
            f"{name} seems to be scanned: {pictures} of its {len(texts)} pages have pictures and no text. "
            "Run OCR on it first, for example with ocrmypdf."
        )
    return texts, pictures


def _lines(text: str) -> Page:
    text = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], text)
    # PDFium joins the two lines of a hyphenated word, and writes U+FFFE for the hyphen.
    lines = text.replace("\ufffe", "-\n").replace("\u00ad\r", "-\r").splitlines()
    return list(filter(None, map(str.strip, lines)))


def _drop_running_heads(pages: list[Page]) -> None:
    """Page numbers, and lines at the top or foot that, numbers aside, are there on nearby pages too."""
    for _ in range(3):  # a head or foot may have several lines
        seen = defaultdict(set)
        for number, page in enumerate(pages):
            for line in page[:1] + page[-1:]:
                seen[_NUMBER.sub("", line).strip()].add(number)
        enough = max(2, min(3, len(pages)))
        for number, page in enumerate(pages):
            for edge in 0, -1:
                if not page:
                    continue
                others = seen[_NUMBER.sub("", page[edge]).strip()]
                # Left and right pages may have different heads.
                near = not others.isdisjoint((number - 2, number - 1, number + 1, number + 2))
                if _PAGE_NUMBER.fullmatch(page[edge]) or (near and len(others) >= enough and len(page) > 1):
                    del page[edge]


def _paragraphs(pages: list[Page]) -> Iterator[Paragraph]:
    """Each with the page on which it starts. Inside one, `\\n` turns the page."""
    # In characters. The longest few lines of a page may be in smaller type.
    widths = [sorted(map(len, page))[len(page) * 4 // 5] if page else 0 for page in pages]
    lines = [(number, line) for number, page in enumerate(pages, 1) for line in page]
    wrapping = Wrapping("\n".join([line for _, line in lines])[:START_CHARACTERS], RULES)
    text, first, reached, previous = "", 0, 0, ""
    for number, line in within_gutenberg_markers(lines):
        if not text or _ends_paragraph(previous, line, widths[reached - 1]):
            if text:
                yield first, wrapping.rejoined(text)
            text, first = line, number
        elif number == reached:
            text += "\f" + line
        elif previous.endswith("-"):  # a word stands on the page where it begins
            rest, _, after = line.partition(" ")
            text += "\f" + rest + "\n" * (number - reached) + after
        else:
            text += "\n" * (number - reached) + line
        previous, reached = line, number
    if text:
        yield first, wrapping.rejoined(text)


def _ends_paragraph(line: str, following: str, width: int) -> bool:
    """A line that stops short although the next word had room, unless the sentence plainly goes on."""
    if following.startswith(_BULLETS):
        return True
    room = width - len(line) - len(following.partition(" ")[0])
    if room <= 0 or line.endswith(("-", ",")):
        return False
    if ends_sentence(line) or line.endswith(":"):
        return room > 0.03 * width and not following[0].islower()
    return room > 0.25 * width and not following[0].islower()  # a heading


FORMATS = [
    CorpusFormat(
        name="pdf",
        extensions=(".pdf",),
        called="PDF",
        documents=_documents,
        recognises=lambda start: start.startswith("%PDF-"),
        place="page",
        slow=True,
        seeks=True,
    )
]
