"""XML and TEI (https://tei-c.org/release/doc/tei-p5-doc/en/html/), as text or as tagged words.

The parser is expat, which streams, builds no tree and has no means to open a file or an address.
"""

import io
import re
from collections.abc import Iterator
from html.entities import html5
from typing import TYPE_CHECKING, Any, NoReturn
from xml.parsers import expat

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Document, choose_field
from wordkin.corpus.formats.conllu import sentence
from wordkin.corpus.formats.html import declared_encoding, misdeclared
from wordkin.corpus.paragraphs import Paragraph, document
from wordkin.corpus.wrapping import Wrapping
from wordkin.errors import WordkinError
from wordkin.settings import RULES

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_DEPTH = 1000
MAX_TAG_BYTES = 16 << 20
MAX_ENTITY_CHARACTERS = 200

_PIECE_CHARACTERS = 1 << 18
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\s&;#]{1,200};)")
_ROOT = re.compile(
    r"(?s)\s*(?:<\?[^>]*>\s*|<!--(?>.*?-->)\s*|<!DOCTYPE[^>\[]*(?:\[(?>.*?\]\s*>)|>)\s*)*+<(?:\w+:)?([\w.-]+)"
)
_TAGGED_WORD = re.compile(r"<(?:\w+:)?w\s[^<>]*?\b(?:lemma|hw|pos|c5|msd)\s*=")
_VERTICAL_LINE = re.compile(r"(?m)^[^<\s]+\t[^<\n]+$")
_JOIN = "\0"  # stands where a word goes on after a line break. XML itself cannot hold it.
_LINE_END = "\1"  # one that was left out, and that `lines` must count once the word is over
_ANY_LINE_END = re.compile("[\n\x01]")
_HELD = re.compile(r"\x01\S*")
_HYPHEN_AT_BREAK = re.compile(r"([-\u00ad])([^\S\f]*+\f\s*+)(\S+)")
_HYPHENS = ("-", "\u00ad", "\u2010", "\u2e17")
_SENTENCE_ENDS = frozenset([".", "!", "?", "\u2026", "..."])
_UNTAGGED = re.compile(r"\w+(?:['\u2019-]\w+)*|[^\s\0\x01]")
_UNIVERSAL_TAG = re.compile(r"UPosTag=(\w+)")

_TEI_ROOTS = frozenset(["TEI", "TEI.2", "teiCorpus", "teiCorpus.2", "bncDoc"])
_TEI_TEXTS = frozenset(["TEI", "TEI.2", "bncDoc"])
_RECORDS = _TEI_TEXTS | {"doc", "DOC", "document", "article", "record", "item", "entry", "html"}
_TEXT_FIELDS = ("text", "body", "content")
# What an element does to the text around it.
_INLINE, _BLOCK, _SKIPPED, _SPACE, _NOTE, _CHOICE, _LINE, _WORD, _SENTENCE, _HEADER, _OTHER = range(11)
_ROLES = {
    name: role
    for role, names in {
        _INLINE: """a abbr add b bold corr em emph expan forename foreign g hi i italic orig q
            reg rs seg sic span strong sub sup supplied surname unclear""",
        _BLOCK: """ab argument back body byline castItem cell closer dateline div div0 div1 div2 div3 div4 docAuthor
            docImprint epigraph figure front h1 h2 h3 head item label lg li list opener p row salute signed sp stage
            table td text titlePart trailer u""",
        _SKIPPED: "binaryObject del desc facsimile figDesc formula fw index script speaker standOff style surplus",
        _SPACE: "br cb gap lb milestone pause pb space",
        _NOTE: "note",
        _CHOICE: "app choice",
        _LINE: "l",
        _WORD: "pc w",
        _SENTENCE: "s",
        _HEADER: "teiHeader",
    }.items()
    for name in names.split()
}
_KEPT_ASIDE = frozenset([_SKIPPED, _NOTE, _HEADER, _CHOICE])
_NEVER_TEXT = frozenset(["binaryObject", "fw", "script", "style"])
_PREFERRED = frozenset(["corr", "reg", "expan", "lem"])  # of a choice's readings. Or else the first.


class _Reading:
    """Follows the parser through a file, and gathers its documents.

    In TEI, a document is a `<TEI>`, and an element is inline unless it is known to be a block. In other XML,
    a document is a record or else a child of the root, and an unknown element starts a paragraph if
    it follows another with no text between them.
    """

    def __init__(self, file: "OpenFile") -> None:
        self.file = file
        self.parser = parser = expat.ParserCreate()
        self.parts: list[Any] = []  # of the paragraph so far. The parser itself adds the text.
        self.line = 1  # on which the paragraph starts
        self.paragraphs: list[Paragraph] = []
        self.notes: list[list[Any]] = []  # they wait for the end of their paragraph
        self.fields: dict[str, Any] = {}
        self.dates: dict[int, str] = {}  # those in the header, the best at the lowest rank
        self.finished: list[Document] = []
        # Each open element's name, role and attributes, and how many parts came before it.
        self.open: list[tuple[str, int, dict[str, str], int]] = []
        self.aside: list[int] = []  # the first lines of the open elements whose text is kept aside
        self.readings: list[
            tuple[bool, list[Any]]
        ] = []  # of the open choices: whether preferred, and the parts
        self.entities: dict[str, int] = {}  # the length of each that the file declares
        self.seen: dict[str, None] = {}  # the names of the records' children
        self.is_tei = False
        self.record = ""  # the name of the element that is the document
        self.text_fields: dict[str, set[str]] = {}  # by that name
        self.in_record = False
        self.document_depth = 0
        self.document_start = 0  # in bytes
        self.children: list[tuple[str, int, int]] = []  # a record's, each with its range of paragraphs
        self.last_end = -1  # how many parts there were at the last tag, if that was an end tag
        parser.buffer_text = True
        parser.CharacterDataHandler = self.parts.append
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = self._check_entity
        parser.SkippedEntityHandler = self._unknown_entity
        parser.ExternalEntityRefHandler = self._outside_entity

    def documents(self) -> Iterator[Document]:
        parser, size, added = self.parser, 0, 0
        try:
            for piece in _pieces(self.file):
                parser.Parse(piece)
                size += len(piece)
                if self.entities:
                    added += sum(self.entities.get(name[:-1], 0) for name in _ENTITY.findall(piece))
                    if added > max(size, 1 << 20):
                        self._refuse("entities would more than double the file. Write their text out.")
                if size - parser.CurrentByteIndex > MAX_TAG_BYTES:
                    self._refuse(
                        f"a tag or comment is over {MAX_TAG_BYTES >> 20} MB long. Mend or remove it."
                    )
                if size - self.document_start > MAX_RECORD_CHARACTERS:
                    self._refuse(f"a document is over {MAX_RECORD_CHARACTERS >> 20} MB long. Split it.")
                yield from self.finished
                self.finished.clear()
            if size:
                parser.Parse("", True)
        except expat.ExpatError as error:
            self._refuse(
                f"this is not well-formed XML ({expat.ErrorString(error.code)}). "
                "Mend it, or read its tags loosely with --input-format html."
            )
        yield from self.finished
        if self.seen:
            for name in self.file.settings.text_fields:
                choose_field(self.seen, (), name, self.file.source.name)

    def _refuse(self, problem: str) -> NoReturn:
        raise WordkinError(
            f"{self.file.source.name}, line {self.parser.CurrentLineNumber}: {problem}"
        ) from None

    # Entities: only short, literal ones, so that the text cannot grow out of proportion to the file

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        if (
            value
            and not is_parameter
            and (len(name + value) > MAX_ENTITY_CHARACTERS or re.search("[<&][^#]", _plain(value)))
        ):
            self._refuse(
                f"the entity &{name[:40]}; holds markup, another entity or over {MAX_ENTITY_CHARACTERS} characters, "
                "and is not expanded. Write its text out."
            )
        self.entities[name] = len(value or "")

    def _unknown_entity(self, name: str, is_parameter: bool) -> None:
        if not is_parameter and not any(role in (_SKIPPED, _HEADER) for _, role, _, _ in self.open):
            self._refuse(f"the entity &{name[:40]}; is not defined in this file. Write its text out.")

    def _outside_entity(self, *_: Any) -> NoReturn:
        self._refuse("an entity stands for another file, which is not opened. Write its text out.")

    # Elements

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        role, parts, depth = _ROLES.get(name, _OTHER), self.parts, len(self.open)
        if not self.is_tei or name in _TEI_TEXTS:
            role = self._structure(name, role, attributes, depth)
        if depth >= MAX_DEPTH:
            self._refuse(f"elements are nested over {MAX_DEPTH:,} deep. Close them.")
        if role == _LINE:  # a sentence runs on through the lines of a stanza or a speech
            role = _SPACE if depth and self.open[-1][0] in ("lg", "sp") else _BLOCK
        if role == _BLOCK:
            self._end_paragraph()
        elif role == _SPACE:
            in_word = attributes.get("break") == "no" or attributes.get("type") == "inWord"
            parts.append(_JOIN if in_word else "\f" if name in ("lb", "pb", "cb") else " ")
        elif name in ("w", "s"):
            parts.append(" ")
        elif role in _KEPT_ASIDE:
            self.aside.append(self.parser.CurrentLineNumber)
            if role == _CHOICE:
                self.readings.append((False, []))
        self.open.append((name, role, attributes, len(parts)))

    def _end(self, _: str) -> None:
        name, role, attributes, start = self.open.pop()
        if role == _BLOCK:
            self._end_paragraph()
        elif role in _KEPT_ASIDE:
            lines = self.parser.CurrentLineNumber - self.aside.pop()
            inside = self._take(start)
            if role == _NOTE and not any(outer in (_SKIPPED, _HEADER) for _, outer, _, _ in self.open):
                self.notes.append(inside)
            elif role == _CHOICE:
                chosen = self.readings.pop()[1]
                self.parts += chosen
                lines -= _text(chosen).count("\n")
            if lines > 0:
                self.parts.append(_LINE_END * lines)
        elif role in (_WORD, _SENTENCE) or name == "c":
            self._end_token(name, attributes, start)
        if self.aside:
            self._end_aside(name, attributes, start)
        if not self.is_tei or name in _TEI_TEXTS:
            self._end_structure(name)

    def _end_aside(self, name: str, attributes: dict[str, str], start: int) -> None:
        parent, role, parent_attributes, _ = self.open[-1]
        if role == _CHOICE:
            reading = self._take(start)
            preferred, chosen = self.readings[-1]
            if not preferred and (name in _PREFERRED or not chosen):
                self.readings[-1] = name in _PREFERRED, reading
        elif self.file.wants_fields and name in ("title", "author", "date", "creation", "language"):
            path = {name for name, _, _, _ in self.open}
            value = " ".join(_text(self.parts[start:]).split())
            if name in ("title", "author") and "titleStmt" in path and value:
                self.fields.setdefault(name, value)
            elif name == "language" and "ident" in attributes:
                self.fields.setdefault(name, attributes["ident"])
            elif name in ("date", "creation") and (
                date := attributes.get("when") or attributes.get("date") or value
            ):
                # When the work was written, rather than when its source was printed or the file was made.
                if parent_attributes.get("type") == "firstEdition" or "creation" in (parent, name):
                    self.dates.setdefault(0, date)
                elif "sourceDesc" in path and parent_attributes.get("type") != "digitalSource":
                    self.dates.setdefault(1, date)
                elif "publicationStmt" in path:
                    self.dates.setdefault(2, date)

    def _end_token(self, name: str, attributes: dict[str, str], start: int) -> None:
        """Plain text has no use for the ends of words and sentences."""

    def _take(self, start: int) -> list[Any]:
        taken = self.parts[start:]
        del self.parts[start:]
        return taken

    # Paragraphs and documents

    def _end_paragraph(self) -> None:
        parts = self.parts
        if self.aside:
            parts.append(" ")
            return
        if parts:
            if len(parts) > 1 or type(parts[0]) is not str or not parts[0].isspace():
                self._add(parts, self.line)
            parts.clear()
        self.line = self.parser.CurrentLineNumber
        if self.notes:
            for note in self.notes:
                self._add(
                    [_ANY_LINE_END.sub(" ", part) if type(part) is str else part for part in note], self.line
                )
            self.notes.clear()

    def _add(self, parts: list[Any], line: int) -> None:
        text = "".join(parts)
        if text and not text.isspace():
            is_cut = _JOIN in text or _LINE_END in text or "\u00ac" in text
            self.paragraphs.append((line, _joined(text) if is_cut else text))

    def _structure(self, name: str, role: int, attributes: dict[str, str], depth: int) -> int:
        """Start a document or a field of one, if this element does. Returns its role."""
        if depth == 0:
            if name == "mediawiki":
                self._refuse(
                    "this is a MediaWiki dump, whose text is wiki markup. Run WikiExtractor on it first."
                )
            self.is_tei = name in _TEI_ROOTS
        if self.aside:
            return role
        # Elsewhere, TEI's names may mean anything, and a `<note>` may be a record or a field.
        if (role == _SKIPPED and name not in _NEVER_TEXT) or (
            role == _NOTE and depth <= self.document_depth + 1
        ):
            role = _OTHER
        is_record = name in _TEI_TEXTS or (name in _RECORDS and not self.in_record)
        if is_record or (depth == 1 and not self.in_record and role in (_BLOCK, _LINE, _OTHER)):
            self._end_document()
            self.record, self.in_record, self.document_depth = name, is_record, depth
            self.fields = {
                key.rpartition(":")[2]: value for key, value in attributes.items() if "xmlns" not in key
            }
            self.is_tei = self.is_tei or name in _TEI_TEXTS
            return role if role in (_SKIPPED, _HEADER) else _BLOCK
        between = self.parts[self.last_end :] if self.last_end >= 0 else None
        self.last_end = -1
        if role == _OTHER and between is not None:
            gap = _text(between)
            if not gap or (gap.isspace() and "\n" in gap):
                role = _BLOCK
        if depth == self.document_depth + 1 and (
            role == _BLOCK or (role == _OTHER and not _text(self.parts[-2:]).strip())
        ):
            self._end_paragraph()
            self.children.append((name, len(self.paragraphs), -1))
            return _BLOCK
        return role

    def _end_structure(self, name: str) -> None:
        depth = len(self.open)
        if depth == self.document_depth + 1 and self.children and self.children[-1][2] < 0:
            self.children[-1] = (name, self.children[-1][1], len(self.paragraphs))
        if not self.aside and (depth <= self.document_depth or name in _TEI_TEXTS):
            self._end_document()
            self.in_record, self.document_depth = False, 0
            self.is_tei = bool(self.open) and self.open[0][0] in _TEI_ROOTS
        self.last_end = len(self.parts)

    def _end_document(self) -> None:
        self._end_paragraph()
        fields, paragraphs = self.fields, self.paragraphs
        if self.dates:
            fields["date"] = self.dates[min(self.dates)]
            self.dates = {}
        if paragraphs and (self.children or self.seen):
            paragraphs = self._text_of_record()
        if paragraphs:
            self._finish(paragraphs, fields)
        self.fields, self.paragraphs, self.children = {}, [], []
        self.document_start = self.parser.CurrentByteIndex

    def _text_of_record(self) -> list[Paragraph]:
        """The children that --text-field names, or one with a name such as `text`, or else all of it."""
        names = dict.fromkeys(name for name, _, _ in self.children)
        if asked := self.file.settings.text_fields:
            wanted = {name.casefold() for name in asked}
            if len(self.seen) < 1000:
                self.seen |= names
        else:
            # A record without text is not read whole if others of its kind have shown where theirs is.
            present = [name for name in _TEXT_FIELDS if name in map(str.casefold, names)]
            wanted = self.text_fields[self.record] = set(present[:1]) or self.text_fields.get(
                self.record, set()
            )
        if not wanted:
            return self.paragraphs
        text: list[Paragraph] = []
        for name, start, stop in self.children:
            if name.casefold() in wanted:
                text += self.paragraphs[start:stop]
                if name not in self.file.text_fields:
                    self.file.text_fields += (name,)
            elif self.file.wants_fields:
                self.fields[name] = " ".join(
                    " ".join(text for _, text in self.paragraphs[start:stop]).split()
                )
        return text

    def _finish(self, paragraphs: list[Paragraph], fields: dict[str, Any]) -> None:
        self.finished += document(_rejoined(paragraphs), fields)


class _TaggedReading(_Reading):
    """Among its parts are tokens, as (form, lemma, tag, line), and None for the end of an `<s>`."""

    def _end_token(self, name: str, attributes: dict[str, str], start: int) -> None:
        if name == "s":
            self.parts.append(None)
            return
        if name == "c" and self.open and self.open[-1][1] == _WORD:  # a letter, not the BNC's punctuation
            return
        inside, get = self._take(start), attributes.get
        if len(inside) == 1 and type(inside[0]) is str:
            form = inside[0]
        elif words := [part for part in inside if type(part) is tuple]:  # those of a contraction
            self.parts += words
            return
        else:
            form = _joined(_text(inside)).strip() or get("norm", "")
        stated = _UNIVERSAL_TAG.search(attributes["msd"]) if "msd" in attributes else None
        tag = stated[1] if stated else get("c5") or get("pos") or get("type")
        if name != "w":
            tag = "PUNCT"
        if form and not form.isspace():
            self.parts.append((form.strip(), get("lemma") or get("hw"), tag, self.parser.CurrentLineNumber))

    def _add(self, parts: list[Any], line: int) -> None:
        has_sentences = None in parts
        sentences: list[str] = []
        tokens: list[tuple[str, str | None, str | None]] = []
        ended = False
        for part in parts:
            if part is None:
                ended = True
                continue
            if type(part) is tuple:
                found = [part]
            elif part.isspace():
                continue
            else:  # text that the tagger passed over
                found = [
                    (form, None, "X" if form[0].isalnum() else "PUNCT", line)
                    for form in _UNTAGGED.findall(part)
                ]
            for form, lemma, tag, place in found:
                if ended and tokens:
                    sentences.append(sentence(tokens, line))
                    tokens = []
                if not tokens:
                    line = place
                tokens.append((form, lemma, tag))
                ended = not has_sentences and form in _SENTENCE_ENDS
        if tokens:
            sentences.append(sentence(tokens, line))
            self.paragraphs.append((line, "# newpar\n" + "".join(sentences)))

    def _finish(self, paragraphs: list[Paragraph], fields: dict[str, Any]) -> None:
        self.finished.append((paragraphs[0][0], ["".join(text for _, text in paragraphs)], fields))


def _text(parts: list[Any]) -> str:
    return "".join([part for part in parts if type(part) is str])


def _plain(value: str) -> str:
    return re.sub("&(?:amp|lt|gt|quot|apos);", "", value)


def _joined(text: str) -> str:
    """Words that a line break cuts are whole again. The line ends that they held come after them."""
    pieces = re.sub("\u00ac(?=\\s)", _JOIN, text).split(_JOIN)
    parts = pieces[:1]
    for piece in pieces[1:]:
        before, after = parts.pop(), piece.lstrip()
        head = before.rstrip()
        lines = before.count("\n", len(head)) + piece.count("\n", 0, len(piece) - len(after))
        parts += [head[:-1] if head.endswith(_HYPHENS) else head, _LINE_END * lines, after]
    return _HELD.sub(
        lambda held: held[0].replace(_LINE_END, "") + "\n" * held[0].count(_LINE_END), "".join(parts)
    )


def _rejoined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Many editions mark a broken word only by the printed hyphen before `<lb/>`, which is `\\f` here."""
    if not [text for _, text in paragraphs if "\f" in text]:
        return paragraphs

    def closed_up(cut: re.Match[str]) -> str:
        return f"{cut[1]}\f{cut[3]}" + "\n" * cut[2].count("\n")

    paragraphs = [(line, _HYPHEN_AT_BREAK.sub(closed_up, text)) for line, text in paragraphs]
    wrapping = Wrapping(" ".join([text for _, text in paragraphs]).replace("\n", " "), RULES)
    return [(line, wrapping.rejoined(text)) for line, text in paragraphs]


def _pieces(file: "OpenFile") -> Iterator[str]:
    """The file's text, with HTML's named characters as numbers: old files take them from a DTD elsewhere."""
    stream = file.seekable()
    declared = declared_encoding(stream.read(4096))
    stream.seek(0)
    text = io.TextIOWrapper(stream, declared or file.settings.encoding)
    try:
        piece = text.read(_PIECE_CHARACTERS).removeprefix("\ufeff")
        # Blank lines may not precede a declaration, but people leave them there.
        piece = re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", piece)
        while piece:
            following = text.read(_PIECE_CHARACTERS)
            if following and (cut := piece.rfind("&", -202)) > 0:
                piece, following = piece[:cut], piece[cut:] + following
            yield _ENTITY.sub(_numbered, piece) if "&" in piece else piece
            piece = following
    except UnicodeError:
        if declared:
            raise misdeclared(file.source.name, declared) from None
        raise
    finally:
        if not stream.closed:
            text.detach()


def _numbered(entity: re.Match[str]) -> str:
    characters = html5.get(entity[1])
    return "".join(f"&#{ord(character)};" for character in characters) if characters else entity[0]


def _is_xml(start: str) -> bool:
    """A vertical file may start as XML does."""
    root = _ROOT.match(start)
    if root is None or root[1] == "html":
        return False
    if root[1] in _TEI_ROOTS or root[1] == "mediawiki":
        return True
    return start.lstrip().startswith("<?xml") and not _VERTICAL_LINE.search(start)


FORMATS = [
    CorpusFormat(
        name="xml",
        extensions=(".xml", ".tei"),
        called="XML",
        documents=lambda file: _Reading(file).documents(),
        recognises=_is_xml,
        slow=True,
        has_fields=True,
    ),
    CorpusFormat(
        name="tagged-xml",
        extensions=(),
        called="XML with tagged words",
        documents=lambda file: _TaggedReading(file).documents(),
        parsed=True,
        recognises=lambda start: bool(_TAGGED_WORD.search(start)),
        refines="xml",
        slow=True,
    ),
]
