"""PDF: a document in each file. Pages hold only lines, so paragraphs and words are put together again."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from math import hypot
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, START_CHARACTERS, CorpusFormat, Document, Unreadable
from wordkin.corpus.paragraphs import Paragraph, document, within_gutenberg_markers
from wordkin.corpus.wrapping import Wrapping, ends_sentence
from wordkin.errors import WordkinError, import_extra
from wordkin.settings import RULES

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_PDFIUM = threading.Lock()  # it must never run in two threads, even for different files
_PAGE_NUMBER = re.compile(
    r"(?i:page |p\. ?)?[-\u2013\u2014\[( ]*"
    r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?: ?(?:/|of) ?\d+)?[-\u2013\u2014\]) ]*"
)
_NUMBER = re.compile(r"\d+")
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
# PDFium joins the two lines of a hyphenated word with U+FFFE, or gives a soft hyphen a line of its own.
_LINE = re.compile("([^\r\n\ufffe]+)(\ufffe|\r\n\u00ad(?=\r))?")
_LETTER = re.compile(r"\w")
_SMALLER = 0.93  # notes are set at least a point smaller than the body
_NOTE_MARK = re.compile(r"(\d{1,3}|[*\u2020\u2021]+)\.? ?(?=[^\W\d]|[\"'\u2018\u201c(\[])")
# After a word, or after its punctuation, where PDFium may see a space.
_ANCHOR = r"(?:(?<=[a-z][a-z])|(?<=[^\W\d][.,;:?!)\u201d]) ?|(?<=[.,?!][)\"\u2019\u201d]) ?){}(?![.,]?\w)"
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


class Line(NamedTuple):
    text: str
    size: float  # of its type


Page = list[Line]


@contextmanager
def _opened(file: "OpenFile") -> Iterator[tuple[Any, Any]]:
    """PDFium, and the file as it reads it."""
    pdfium, name = import_extra("pypdfium2", "documents"), file.source.name
    stream = file.seekable()
    try:
        with _PDFIUM, pdfium.PdfDocument(stream) as pdf:
            if _is_scanned(pdfium, pdf):
                raise Unreadable(
                    f"{name} seems to be scanned: its pages have pictures and no text. "
                    "Run OCR on it first, for example with ocrmypdf.",
                    "scanned PDFs",
                )
            yield pdfium, pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(
                f"{name} is a locked PDF. Save a copy without its password.", "locked PDFs"
            ) from None
        raise Unreadable(
            f"{name} is truncated, damaged or not a PDF. Download or save it again.", "damaged PDFs"
        ) from None


def _check(file: "OpenFile") -> None:
    with _opened(file):
        pass


def _is_scanned(pdfium: Any, pdf: Any) -> bool:
    """No page has text, apart from the cover that a library may have put before the scans."""
    has_pictures = False
    for number in range(1 if len(pdf) > 2 else 0, len(pdf)):
        with closing(pdf[number]) as page:
            if page.get_textpage().get_text_range().strip():
                return False
            has_pictures |= pdfium.raw.FPDFPage_CountObjects(page) > 0
    return has_pictures


def _documents(file: "OpenFile") -> Iterator[Document]:
    with _opened(file) as (pdfium, pdf):
        pages, pictures = _pages(pdfium, pdf, file.source.name)
        about = pdf.get_metadata_dict(skip_empty=True) if file.wants_fields else {}
    fields = {key.lower(): about[key] for key in ("Title", "Author", "Subject", "Keywords") if key in about}
    if pictures:
        file.left_out["PDF pages with pictures and no text (scans need OCR)"] = pictures
    _drop_running_heads(pages)
    return document(_with_notes(*_apart(pages)), fields)


def _pages(pdfium: Any, pdf: Any, name: str) -> tuple[list[Page], int]:
    """And how many of them have only pictures."""
    pages, pictures, size = [], 0, 0
    for page in pdf:
        characters = page.get_textpage()
        text = characters.get_text_range()
        if (size := size + len(text)) > MAX_RECORD_CHARACTERS:
            raise WordkinError(f"{name} has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
        if not text.strip() and pdfium.raw.FPDFPage_CountObjects(page):
            pictures += 1
        pages.append(list(_lines(pdfium.raw, characters.raw, text)))
        page.close()
    return pages, pictures


def _lines(raw: Any, characters: Any, text: str) -> Iterator[Line]:
    matrix = raw.FS_MATRIX()
    for line in _LINE.finditer(text):
        spelled = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], line[1])
        if spelled := " ".join(spelled.strip().splitlines()):
            if line[2] or spelled.endswith("\u00ad"):
                spelled = spelled.removesuffix("\u00ad") + "-"
            # A letter in the middle, since a note's mark is at an end, and PDFium makes up spaces.
            middle = _LETTER.search(text, (line.start() + line.end()) // 2, line.end()) or line
            at = raw.FPDFText_GetCharIndexFromTextIndex(characters, middle.start())
            raw.FPDFText_GetMatrix(characters, at, matrix)
            yield Line(spelled, raw.FPDFText_GetFontSize(characters, at) * hypot(matrix.c, matrix.d))


def _drop_running_heads(pages: list[Page]) -> None:
    """Page numbers, top lines that have one, and lines at the top or foot that are there on nearby pages too."""
    heads = {(number, pages[number][0].text) for number in _numbered_at_top(pages)}
    for _ in range(3):  # a head or foot may have several lines
        seen = defaultdict(set)
        for number, page in enumerate(pages):
            for line in page[:1] + page[-1:]:
                seen[_NUMBER.sub("", line.text).strip()].add(number)
        # Left and right pages may have different heads, and the first may have none.
        enough = 2 if len(pages) < 7 else 3
        for number, page in enumerate(pages):
            for edge in 0, -1:
                if not page:
                    continue
                text = page[edge].text
                others = seen[_NUMBER.sub("", text).strip()]
                near = not others.isdisjoint((number - 2, number - 1, number + 1, number + 2))
                repeats = near and len(others) >= enough and len(page) > 1
                if repeats or (number, text) in heads or _PAGE_NUMBER.fullmatch(text):
                    del page[edge]


def _numbered_at_top(pages: list[Page]) -> list[int]:
    """The pages whose first line begins or ends with a number that goes on from a page beside it."""
    offsets = [
        {int(found) - number for found in _OUTER_NUMBER.findall(page[0].text)} if len(page) > 1 else set()
        for number, page in enumerate(pages)
    ]
    beside = [set(), *offsets, set()]
    return [n for n, own in enumerate(offsets) if own & (beside[n] | beside[n + 2])]


def _apart(pages: list[Page]) -> tuple[list[list[str]], list[list[str]]]:
    """Each page's body and its footnotes, without their marks.

    A note is in smaller type, and begins with a mark that stands after a word above it.
    """
    sizes = Counter[float]()
    for line in chain(*pages):
        sizes[round(line.size, 1)] += len(line.text)
    small = _SMALLER * max(sizes, key=sizes.__getitem__, default=0)
    bodies, footnotes = [], []
    for page in pages:
        body, notes, in_note = list[str](), list[str](), False
        for text, size in page:
            if size < small and (mark := _NOTE_MARK.match(text)) and _take_anchor(body, mark[1]):
                in_note = True
                notes.append(text[mark.end() :])
            elif in_note := in_note and size < small:
                notes[-1] += "\f" + text
            else:
                body.append(text)
        bodies.append(body)
        footnotes.append(notes)
    return bodies, footnotes


def _take_anchor(body: list[str], mark: str) -> bool:
    """Whether the lines had this mark, which is removed."""
    anchor = re.compile(_ANCHOR.format(re.escape(mark)))
    for place, text in enumerate(body):
        if mark in text and anchor.search(text):
            body[place] = anchor.sub("", text, 1)
            return True
    return False


def _with_notes(bodies: list[list[str]], footnotes: list[list[str]]) -> Iterator[Paragraph]:
    """A page's notes follow the last paragraph that starts on it."""
    lines = [(number, line) for number, page in enumerate(bodies, 1) for line in page]
    wrapping = Wrapping("\n".join([line for _, line in lines])[:START_CHARACTERS], RULES)
    kept = within_gutenberg_markers(lines)
    notes = [(number, note) for number in {number for number, _ in kept} for note in footnotes[number - 1]]
    # In characters. The longest few lines of a page may be in smaller type.
    widths = [sorted(map(len, page))[len(page) * 4 // 5] if page else 0 for page in bodies]
    for number, text in sorted([*_paragraphs(kept, widths), *notes], key=itemgetter(0)):
        yield number, wrapping.rejoined(text)


def _paragraphs(lines: list[tuple[int, str]], widths: list[int]) -> Iterator[Paragraph]:
    """Each with the page on which it starts. Inside one, `\\f` ends a line and `\\n` turns the page."""
    text, first, reached, previous = "", 0, 0, ""
    for number, line in lines:
        if not text or _ends_paragraph(previous, line, widths[reached - 1]):
            if text:
                yield first, text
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
        yield first, text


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
        check=_check,
    )
]
