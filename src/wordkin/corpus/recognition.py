"""Which format a file has: the one that the user names, or else what its extension and its start show."""

import os
import re
from functools import cache

from wordkin.corpus.formats import CorpusFormat, all_formats, by_extension, format_named
from wordkin.errors import WordkinError
from wordkin.io.paths import COMPRESSIONS
from wordkin.settings import ReadingSettings

_FIRST_RULES = {
    **dict.fromkeys(["", ".txt", ".text", ".md", ".rst"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **{f".{name}": name for name in ("csv", "tsv", "parquet", "conllu")},
}
_SAVE = "Save it as .docx or as plain text."
_CONVERT = "Convert it to plain text."
# What would be counted as prose, markup and all: how it starts, the extensions that show it too, and the way out.
_UNREAD = {
    "a word-processor file (RTF)": (r"\{\\rtf", ".rtf", _SAVE),
    "an old word-processor file or workbook (.doc, .xls)": (
        r"(?:\ufffd\ufffd|\xd0\xcf)\x11",
        ".doc .xls .ppt",
        "Save it as .docx or .xlsx.",
    ),
    "an OpenDocument file": (
        r"PK\x03\x04(?s:.{0,80})opendocument",
        ".odt .ods .odp .fodt",
        "Save it as .docx or .xlsx.",
    ),
    "a presentation": (None, ".pptx .key", _CONVERT),
    "an archive that is neither zip nor tar": (r"Rar!\x1a|7z.{1,3}\x27\x1c", ".7z .rar", "Unpack it first."),
    "a Kindle book": (None, ".mobi .azw .azw3", "Convert it to EPUB."),
    "LaTeX": (
        r"(?:%.*\n\s*)*+\\(?:documentclass|documentstyle|usepackage|input|begin|chapter|section)\*?[\[{]",
        ".tex .ltx",
        "Convert it to plain text, as `pandoc -t plain` does.",
    ),
    "PostScript": (r"%!PS", ".ps", "Convert it to PDF."),
    "BibTeX": (r"@[a-zA-Z]+\{[^\s,]+,\s*\w+\s*=", ".bib", _CONVERT),
    "a web crawl (WARC)": (r"WARC/\d", ".warc .wet", "Extract its text as JSON Lines."),
    "e-mail with its headers": (
        r"From \S+ .*\d\d:\d\d.*\n[\w-]+: |(?:Return-Path|Received|Delivered-To|MIME-Version|Message-ID): ",
        ".mbox .eml",
        "Extract the messages' text.",
    ),
    "a treebank in brackets": (
        r"(?:\( ?|\((?:ROOT|TOP)\s+)?\((?:S|NP)\S*\s+\(",
        ".mrg .ptb",
        "Convert it to CoNLL-U.",
    ),
    "a notebook": (None, ".ipynb", "Export it as Markdown."),
    "JSON": (
        r'(?:\[\s*)*\{\s*"[^"\n]*"\s*:|\[\s*(?:\[\s*)?"[^"\n]*"\s*,\s*"',
        "",
        "Add --input-format json.",
    ),
    "XML or HTML": (
        # A lone tag may be a stray one. Two in a row, or one alone on its line, begin a structure.
        r"<\?xml|<!(?i:doctype)|<(?!(?:s|unk|br)\b)[A-Za-z][\w:.-]*(?:\s+[\w:.-]+=[^<>]*)?>\s*(?:\n|<[A-Za-z])",
        "",
        "Add --input-format xml or html.",
    ),
}
_STARTS = re.compile(
    r"\s*+(?:" + "|".join(f"({start or '(?!)'})" for start, _, _ in _UNREAD.values()) + ")"
).match
_UNREAD_EXTENSIONS = {
    suffix: kind for kind, (_, suffixes, _) in _UNREAD.items() for suffix in suffixes.split()
}


def extension_of(name: str) -> tuple[str, str | None]:
    """A file's extension under any compression, and the compression."""
    stem, suffix = os.path.splitext(name.lower().rstrip("."))  # noqa: PTH122
    if compression := COMPRESSIONS.get(suffix):
        suffix = os.path.splitext(stem)[1]  # noqa: PTH122
    return suffix, compression


def known_extensions(rules: int) -> dict[str, CorpusFormat]:
    return (
        by_extension() if rules > 1 else {suffix: format_named(name) for suffix, name in _FIRST_RULES.items()}
    )


def named_format(extension: str, settings: ReadingSettings) -> CorpusFormat:
    """The format before the file is looked into. An unknown extension counts as none."""
    if settings.input_format is not None:
        return format_named(settings.input_format)
    known = known_extensions(settings.rules)
    return known.get(extension) or known[""]


def looks_inside(format: CorpusFormat, settings: ReadingSettings) -> bool:
    """Whether the file's start may change its format."""
    return (
        settings.input_format is None
        and settings.rules > 1
        and (format.name == "text" or bool(_refinements(format.name)))
    )


def recognised(format: CorpusFormat, start: str, name: str) -> CorpusFormat:
    """The format that a file's start shows, where its extension names `format`."""
    for finer in _refinements(format.name):
        if finer.recognises and finer.recognises(start):
            return recognised(finer, start, name)
    if format.name == "text":
        found = _STARTS(start)
        kind = list(_UNREAD)[found.lastindex - 1] if found and found.lastindex else None
        if kind := kind or _UNREAD_EXTENSIONS.get(extension_of(name)[0]):
            raise WordkinError(
                f"{name} is {kind}, not plain text. {_UNREAD[kind][2]} "
                "If it is prose after all, add --input-format text."
            )
    return format


@cache
def _refinements(name: str) -> list[CorpusFormat]:
    return [
        format
        for format in all_formats()
        if format.recognises and format.name != name and name in _refined_by(format)
    ]


def _refined_by(format: CorpusFormat) -> tuple[str, ...]:
    return (format.refines,) if isinstance(format.refines, str) else format.refines
