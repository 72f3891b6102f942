"""Each reader against its library's own bare extraction, on one core and on all.

    python bench/formats.py FILE...

A file is timed if `BARE` has a row for its format. To add one, write a function that takes the path and gets the text
out with the library alone.
"""

import csv
import json
import re
import sys
from pathlib import Path
from zipfile import ZipFile

from harness import THREADS, report, timed

from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader
from wordkin.settings import ReadingSettings


def plain_text(path):
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        return file.read()


def web_page(path):
    from lxml import etree

    return "".join(etree.parse(path, etree.HTMLParser()).getroot().itertext())


def xml(path):
    from xml.etree import ElementTree  # on expat, as ours is

    return "".join(ElementTree.parse(path).getroot().itertext())


def tagged_xml(path):
    from xml.etree import ElementTree

    words = ElementTree.parse(path).iterfind(".//{*}w")
    return "\n".join(f"{word.text}\t{word.get('lemma')}\t{word.get('pos')}" for word in words)


def markdown(path):
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("js-default", {"html": True}).parse(plain_text(path))
    return "".join(token.content for block in blocks for token in block.children or ())


def pdf(path):
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pages:
        return "".join(page.get_textpage().get_text_range() for page in pages)


def docx(path):
    from lxml import etree

    with ZipFile(path) as package:
        return "".join(etree.fromstring(package.read("word/document.xml")).itertext())


def epub(path):
    from lxml import etree

    with ZipFile(path) as book:
        pages = [book.read(name) for name in book.namelist() if name.endswith(("html", "htm"))]
    return "".join(text for page in pages for text in etree.HTML(page).itertext())


def subtitles(path):
    import srt

    return "\n".join(cue.content for cue in srt.parse(plain_text(path)))


def csv_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return sum(1 for _ in csv.reader(file))


def json_array(path):
    return json.loads(plain_text(path))


def json_lines(path):
    with Path(path).open(encoding="utf-8") as file:
        return sum(1 for _ in map(json.loads, file))


def workbook(path):
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    return sum(1 for sheet in book for _ in sheet.iter_rows(values_only=True))


def token_columns(path, between="\n", separator="\t"):
    import pyarrow as pa
    import pyarrow.compute as pc

    tokens = pc.split_pattern(pa.array([plain_text(path)], pa.large_string()), between).values
    return pc.split_pattern(tokens, separator)


def without(pattern):
    return lambda path: re.sub(pattern, "", plain_text(path))


# By the name of the format.
BARE = {
    "text": plain_text,
    "csv": csv_rows,
    "json": json_array,
    "jsonl": json_lines,
    "xlsx": workbook,
    "vertical": token_columns,
    "tagged": lambda path: token_columns(path, " ", "_"),
    "wikiextractor": without(r"</?doc\b.*>"),
    "numbered": without(r"(?m)^\d+\t"),
    "html": web_page,
    "xml": xml,
    "markdown": markdown,
    "pdf": pdf,
    "docx": docx,
    "epub": epub,
    "subtitles": subtitles,
    "tagged-xml": tagged_xml,
}


def ours(path, processes):
    settings = ReadingSettings()
    return sum(1 for _ in Reader(settings, processes=processes).files(list_sources(path, settings).sources))


def compare(path):
    sources = list_sources(path).sources
    name = sources[0].format.name
    _, bare = timed(lambda: [BARE[name](source.location) for source in sources], 3)
    _, one = timed(lambda: ours(path, 1), 3)
    _, every = timed(lambda: ours(path, THREADS), 3)
    megabytes = sum(source.size for source in sources) / 1e6
    report(name, megabytes=megabytes, bare=bare, one_core=one, all_cores=every, ratio=one / bare)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(argument)
