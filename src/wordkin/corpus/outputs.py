"""Telling what wordkin wrote by how it begins, so that a folder's results are not read back as its text."""

import re

from wordkin.corpus.formats import CorpusFormat

PARSE = "parses"
_START_BYTES = 2048
_TITLE_ROWS = 10

# A table is wordkin's if its header has all the columns of one of these. A spreadsheet may have added more.
_COLUMNS = [
    frozenset(columns.split())
    for columns in (
        "word neighbor score",  # thesaurus, similar, export, senses
        "word neighbor rank confidence",  # entry, synonyms
        "word sense kind item",  # entry, as a workbook
        "word neighbor decision",  # review
        "word1 word2 score",  # score
        "word context count weight",  # collocates
        "word context neighbor neighbor_count",  # collocates --anti
        "context group weight1 weight2",  # explain
        "link sense words gloss",  # explain, by a wordnet
        "source measure bits weight",  # explain, by both
        "file line left match right",  # lines
        "cluster word path",  # clusters
        "word change frequency1 frequency2",  # compare
        "kind side item value1 value2",  # compare, for one word
        "dataset model measure covered",  # evaluate
        "dataset common difference",  # evaluate --differences
        "section model metric dataset value",  # study
        "measure kind weighting when",  # measures
    )
]
# These headers are too plain to tell alone, so the file's name must agree.
_MATRIX_LABELS = {".words.tsv": "word\tfrequency", ".contexts.tsv": "context"}
_BEGINNINGS = {
    "tables": r"property\tvalue\nformat_version\t",  # info
    "Solr files": r"# Synonyms written by wordkin|(?P<word>[^\n]{1,200}?) => (?P=word), \S",
    "graphs": r"<\?xml .*\n<graphml |@prefix skos: ",
    "reports": r"\s*<!doctype html>\n(?:.*\n){5}<style>\nbody \{ margin: 0; color: #1d232a;",  # a study's
    "entries": r'<!doctype html>\n<html lang="en">\n<meta name="generator" content="wordkin ',
    "MyThes files": r"UTF-8\n(?:\d+\n)?[^\n|]+\|\d+\n",
    "matrices": r"%%MatrixMarket matrix coordinate ",
    PARSE: r"# newdoc\n# newpar\n# text = ",
}
_BEGINS = {kind: re.compile(pattern).match for kind, pattern in _BEGINNINGS.items()}
_HEADER_WORDS = {max(sorted(columns), key=len) for columns in _COLUMNS}  # every header has one of these
_VECTORS = re.compile(r"\d+ (\d{1,9})\n\S+((?: [\d.e+-]+)+)(\n| ?\Z)")
_REMARKS = re.compile(r'(?:"?#.*\n|[\t,; ]*\n)*')


def output_kind(start: str, name: str, format: CorpusFormat) -> str | None:
    """What kind of wordkin's output a file is, if any. A binary table's start is its header."""
    start = start[:_START_BYTES]
    for kind, begins in _BEGINS.items():
        if begins(start):
            return kind
    if vectors := _VECTORS.match(start):  # the first has as many numbers as is promised, or runs on
        dimensions, numbers, end = vectors.groups()
        if numbers.count(" ") == int(dimensions) or (end != "\n" and len(numbers) > _START_BYTES // 2):
            return "word2vec files"
    for ending, header in _MATRIX_LABELS.items():
        if name.endswith(ending) and start.startswith((f"{header}\n", f"{header}\t")):
            return "matrix labels"
    headers = [start]
    if format.has_titles:
        headers += start.split("\n")[1:_TITLE_ROWS]
    return "tables" if any(_is_header(_header(text)) for text in headers) else None


def _header(start: str) -> list[str]:
    if start.startswith('[\n {\n  "'):  # --format json
        return re.findall(r'(?m)^  "(\w+)":', start)
    line, _, rest = _REMARKS.sub("", start, count=1).partition("\n")
    if not any(map(line.lower().__contains__, _HEADER_WORDS)):
        return []  # as for nearly every text, and sooner
    cells = line.split() if rest.startswith("─") else re.split("[\t,;]", line)  # a rule: --format table
    return [cell.strip('" ').lower() for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 2 and any(map(set(cells).issuperset, _COLUMNS))
