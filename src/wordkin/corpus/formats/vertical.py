"""Vertical files: a token on each line, its tag and lemma beside it, and the structure in lines like XML's.

Sketch Engine, the Corpus Workbench and TreeTagger write these. The formats of the CoNLL shared tasks are the
same with blank lines for structure.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.formats import (
    START_CHARACTERS,
    CorpusFormat,
    Document,
    Fields,
    Split,
    conllu,
    whole_lines,
    whole_lines_of,
)
from wordkin.corpus.formats.token_columns import (
    Columns,
    Converter,
    Sentences,
    columns_of,
    flags,
    holds_words,
    infer_columns,
    mask,
    replaced,
    token_rows,
    usual_width,
)
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    import pyarrow as pa

    from wordkin.corpus.sources import OpenFile

_DOCUMENTS = ("doc", "document", "text", "article", "chapter", "file", "speech", "post")
_PARAGRAPHS = ("p", "paragraph", "head", "div", "u", "sp", "item", "lg")
_SENTENCES = ("s", "sentence")

# The lines that are no tokens: a blank one, a tag or a comment, and CoNLL's comments, documents and ranges.
_STRUCTURE = (
    r"^\s*$|^\s*(</?[\pL_][\w:.-]*( .*)?/?>\s*|<[!?].*> *)+$|^-DOCSTART-"
    r"|^#( ?(newdoc|newpar)\b| ?[\w:.]+( \w+)? ?[=:] )[^\t]*$"
)
_RANGE = r"|^\d+[-.]\d+\s|^#"
_IS_STRUCTURE = re.compile(_STRUCTURE.replace(r"[\pL_]", r"[^\W\d]").replace(")+$", ")$")).search
_TAG = re.compile(r"<(/?)([\w:.-]+)")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_DECLARATION = re.compile(r"<!-- *(?:#vrt )?[Pp]ositional[- ]attributes:(.*?)-->")
_CHUNK_LABEL = re.compile(r"O|[BIESLU]-\S+")
_NEW_DOCUMENT = r"\n(?=<{}[ >])"


@dataclass(frozen=True)
class _Layout:
    """What a file's start shows."""

    separator: str
    columns: Columns
    marks_sentences: bool  # or else they end at a full stop


def _tokens(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The separator, and the cells of each token. Spaces separate where no tabs do, and nearly every line has some."""
    lines = [line for line in lines if not _IS_STRUCTURE(line)]
    tabbed, spaced = (sum(mark in line.strip() for line in lines) for mark in "\t ")
    if 2 * tabbed < len(lines) < 2 * spaced:
        return " ", [line.split() for line in lines]
    return "\t", [line.split("\t") for line in lines if "\t" in line or not tabbed or line[0] != "#"]


def _is_table(rows: list[list[str]]) -> bool:
    """Nine in ten tokens have the usual columns, and as many are one word."""
    width = usual_width(rows)
    return 10 * sum(len(row) == width and " " not in row[0].strip() for row in rows) >= 9 * len(rows) > 0


def recognises(start: str) -> bool:
    """A table of tokens, with the structure of a corpus, or known tags, chunk labels or a tag and a lemma."""
    if "\t" not in start and "<" not in start:  # then only even columns can show it, and prose is soon told
        widths = [
            len(line.split(None, 20))
            for line in start.split("\n", 12)[:12]
            if line.strip() and line[0] != "#"
        ]
        if (
            len(set(widths)) > 2
            or max(widths, default=0) > 20
            or (len(widths) < 3 and start.count("\n") < 12)
        ):
            return False
    lines = whole_lines_of(start)
    if sum(line.count(" ") > 12 for line in lines[:20] if line[:1] not in "<#") > 2:  # prose, most often
        return False
    separator, rows = _tokens(lines)
    if not _is_table(rows) or conllu.recognises(start) or "?curid=" in lines[0]:
        return False
    columns = infer_columns(rows)
    if not holds_words(rows, columns.word):
        return False
    labelled = len(rows[0]) > 1 and all(_CHUNK_LABEL.fullmatch(row[-1].strip()) for row in rows)
    if separator == " ":  # `in`, `to` and `at` are tags in capitals only
        tags = [row[columns.tag] for row in rows if columns.tag is not None and columns.tag < len(row)]
        return len(rows) > 2 and (labelled or (len(set(tags)) > 1 and "".join(tags).isupper()))
    tags = [found[2].lower() for line in lines if (found := _TAG.match(line))]
    has_units = not set(tags).isdisjoint(_DOCUMENTS + _SENTENCES + _PARAGRAPHS[:2])
    has_lemmas = (columns.lemma is not None or bool(columns.rivals)) and usual_width(rows) > columns.word + 2
    has_marks = any(
        row[columns.word :][:1] in (["."], [","], ["。"]) for row in rows
    )  # as tokens of their own
    return (
        labelled
        or columns.tagset is not None
        or (has_units and (usual_width(rows) > 1 or has_marks))
        or (has_lemmas and has_marks)
    )


def _layout(file: "OpenFile", start: str) -> _Layout:
    lines, name = whole_lines_of(start), file.source.name
    separator, rows = _tokens(lines)
    ragged = separator == " " and not _is_table(rows)
    if ragged or 2 * sum(" " in row[0].strip() for row in rows) > len(rows):
        raise WordkinError(
            f"{name} does not have a token on each line, in columns of equal number, as {file.source.format.called} "
            "has. Separate the columns with tabs, or name another --input-format."
        )
    declaration = _DECLARATION.search(start)
    declared = file.settings.columns or (declaration[1] if declaration else "")
    columns = columns_of(rows, re.findall(r"[^\s,]+", declared), name)
    gaps = sum(
        not line.strip() or line.lower().startswith(("<s>", "<s ", "<sentence")) for line in lines[:-1]
    )
    return _Layout(separator, columns, 100 * gaps > len(rows) or columns.number is not None)


def _running_text(file: "OpenFile") -> Iterator[str]:
    start = file.start(START_CHARACTERS)
    convert = Converter(partial(_converted, layout=file.source.from_start or _layout(file, start)))
    sentences, line = Sentences(), 1
    for piece in whole_lines(chain([start], file.rest()), file.source.name):
        rows, (words, ends) = convert(piece, "\n")
        yield sentences.written(rows, words, ends, line + np.arange(len(rows)), abreast=False)
        line += len(rows)


def _converted(lines: "pa.Array", layout: _Layout) -> tuple["pa.Array", list[np.ndarray]]:
    """Each line in CoNLL-U, whether it is a word, and whether it ends a sentence."""
    import pyarrow.compute as pc

    if layout.separator == " ":
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        cells = pc.split_pattern(lines, "\t")
    rows, has_word, final = token_rows(cells, layout.columns)
    structure = _STRUCTURE if layout.columns.number is None else _STRUCTURE + _RANGE
    words = has_word & ~mask(pc.match_substring_regex(lines, structure))
    rows = pc.if_else(flags(words), rows, replaced(lines, ~words, _comment))
    ends = ~words & ~mask(pc.starts_with(rows, "#\n")) & ~mask(pc.starts_with(rows, "# meta::"))
    return rows, [words, ends if layout.marks_sentences else ends | (final & words)]


def _comment(line: str) -> str:
    """What a line of structure is in CoNLL-U."""
    line = line.strip().replace("\t", " ")
    names = [slash + name.lower() for slash, name in _TAG.findall(line)] if line[:2] != "<!" else []
    if line.startswith("-DOCSTART-") or any(name in _DOCUMENTS for name in names):
        return f"# newdoc {line}\n"
    if any(name.lstrip("/") in _PARAGRAPHS for name in names):
        return "# newpar\n"
    if not line or any(name.lstrip("/") in _DOCUMENTS + _SENTENCES for name in names):
        return "\n"
    return f"{line}\n" if line.startswith(("# newdoc", "# newpar", "# meta::")) else "#\n"


def attributes(tag: str) -> dict[str, str]:
    return {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def _documents(file: "OpenFile") -> Iterator[Document]:
    around: dict[str, dict[str, str]] = {}  # the attributes of each element that a document is in

    def fields_of(comments: str) -> Fields:
        if not (opener := re.match(r"# newdoc (<([\w:.-]+).*)", comments)):
            return conllu.commented_fields(comments)
        while opener[2] in around:
            around.popitem()
        around[opener[2]] = attributes(opener[1])
        return {name: value for own in around.values() for name, value in own.items()}

    return conllu.documents_in(_running_text(file), fields_of)


def _split(file: "OpenFile") -> Split | None:
    """At the outermost element, whose attributes its documents share."""
    start = file.start(START_CHARACTERS)
    outer = re.search(rf"(?m)^<({'|'.join(_DOCUMENTS)})[ >]", start)
    return Split(re.compile(_NEW_DOCUMENT.format(outer[1]).encode()), _layout(file, start)) if outer else None


FORMATS = [
    CorpusFormat(
        name="vertical",
        extensions=(".vert", ".vrt", ".vertical"),
        called="vertical text",
        running_text=_running_text,
        documents=_documents,
        parsed=True,
        recognises=recognises,
        refines=("text", "xml"),
        split=_split,
    ),
    CorpusFormat(
        name="conll",
        extensions=(".conll", ".conllx", ".conll03", ".conll09", ".iob", ".iob2"),
        called="CoNLL",
        running_text=_running_text,
        documents=_documents,
        parsed=True,
    ),
]
