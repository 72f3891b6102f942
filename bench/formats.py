"""Each reader against its library's own bare extraction, on one core and on all.

    python bench/formats.py FILE...

A file is timed if `BARE` has a row for its format. To add one, write a function that takes the path and gets the text
out with the library alone, in the quickest way that it offers. The ratio is of CPU times, with one process.
"""

import csv
import json
import re
import sys
import time
import timeit
from pathlib import Path
from xml.parsers import expat
from zipfile import ZipFile

from harness import THREADS, report, timed

from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader
from wordkin.settings import ReadingSettings


def plain_text(path):
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        return file.read()


def pieces(path):
    """Whole lines. Decoding a large file at once takes several times as long."""
    with Path(path).open(encoding="utf-8") as file:
        while piece := file.read(1 << 18):
            yield piece + file.readline()


def text_of(tree):
    from lxml import etree

    return etree.tostring(tree, method="text", encoding=str)  # five times as fast as itertext


def web_page(path):
    from lxml import etree

    return text_of(etree.HTML(Path(path).read_bytes()))


def xml(path):
    parser, parts = expat.ParserCreate(), []
    parser.buffer_text, parser.CharacterDataHandler = True, parts.append
    parser.Parse(Path(path).read_bytes(), True)
    return "".join(parts)


def tagged_xml(path):
    parser, parts = expat.ParserCreate(), []
    parser.buffer_text, parser.CharacterDataHandler = True, parts.append
    parser.StartElementHandler = lambda _, given: parts.append((given.get("lemma"), given.get("pos")))
    parser.Parse(Path(path).read_bytes(), True)
    return parts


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
        return text_of(etree.fromstring(package.read("word/document.xml")))


def epub(path):
    from lxml import etree

    with ZipFile(path) as book:
        pages = [book.read(name) for name in book.namelist() if name.endswith(("html", "htm"))]
    return "".join(text_of(etree.HTML(page)) for page in pages)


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
        return sum(1 for _ in map(json.JSONDecoder().raw_decode, file))


def parquet(path):
    import pyarrow.parquet as pq

    batches = pq.ParquetFile(path).iter_batches(1024, columns=["text"], use_threads=False)
    return sum(len(batch["text"].to_pylist()) for batch in batches)


def workbook(path):
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    return sum(1 for sheet in book for _ in sheet.iter_rows(values_only=True))


def token_columns(path, between="\n", separator="\t"):
    import pyarrow as pa
    import pyarrow.compute as pc

    tokens = (pc.split_pattern(pa.array([piece]), between).values for piece in pieces(path))
    return sum(len(pc.split_pattern(some, separator)) for some in tokens)


def without(pattern):
    """Each pattern starts with a fixed character, which `re` finds quickly."""
    return lambda path: sum(len(re.sub(pattern, "\n", piece)) for piece in pieces(path))


# By the name of the format.
BARE = {
    "text": lambda path: sum(map(len, pieces(path))),
    "csv": csv_rows,
    "json": json_array,
    "jsonl": json_lines,
    "parquet": parquet,
    "xlsx": workbook,
    "vertical": token_columns,
    "tagged": lambda path: token_columns(path, " ", "_"),
    "wikiextractor": without(r"</?doc\b.*>"),
    "numbered": without(r"\n\d+\t"),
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


def cpu_seconds(work):
    return min(timeit.repeat(work, "import gc; gc.enable()", time.process_time, repeat=3, number=1))


def compare(path):
    sources = list_sources(path).sources
    name = sources[0].format.name
    bare = cpu_seconds(lambda: sum(BARE[name](source.location) is not None for source in sources))
    one = cpu_seconds(lambda: ours(path, 1))
    _, every = timed(lambda: ours(path, THREADS), 3)
    megabytes = sum(source.size for source in sources) / 1e6
    report(name, megabytes=megabytes, bare=bare, one_core=one, all_cores=every, ratio=one / bare)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(argument)
