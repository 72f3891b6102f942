"""A thesaurus as TSV, CSV or Parquet: `word`, `neighbor`, `rank`, `score`."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa

from wordkin.exports.text import joined, score_texts, strings
from wordkin.results import spreadsheet_text
from wordkin.runtime.threads import in_threads
from wordkin.scorers.listing import Entries, Lists

COLUMNS = ("word", "neighbor", "rank", "score")


def cells(words: Iterable[str], separator: str = "\t") -> pa.Array:
    """Words, quoted where the `csv` module would quote them."""
    special = re.compile(f'[{separator}"\r\n]')
    return strings('"' + word.replace('"', '""') + '"' if special.search(word) else word for word in words)


def write_tsv(entries: Entries, path: Path, separator: str = "\t", spell: Callable[[str], str] = str) -> None:
    names = cells(map(spell, entries.names), separator)

    def text(lists: Lists) -> memoryview:
        words, neighbors, ranks, scores = lists.pairs()
        columns = names.take(words), separator, names.take(neighbors), separator, ranks, separator
        return joined(*columns, score_texts(scores).fill_null(""), "\n")

    with path.open("wb") as file:
        file.write(f"{separator.join(COLUMNS)}\n".encode())
        file.writelines(in_threads(text, entries, entries.options.get("threads")))


def write_csv(entries: Entries, path: Path) -> None:
    """A double click opens CSV in a spreadsheet, so no word in it may be a formula."""
    write_tsv(entries, path, ",", spreadsheet_text)


def write_parquet(entries: Entries, path: Path) -> None:
    import pyarrow.parquet as pq

    names = pa.array(entries.names, pa.string())
    schema = pa.schema(zip(COLUMNS, (pa.string(), pa.string(), pa.int64(), pa.float64()), strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=list(COLUMNS[:3])) as writer:
        for lists in entries:
            words, neighbors, ranks, scores = lists.pairs()
            columns = [names.take(words), names.take(neighbors), ranks, pa.array(scores, from_pandas=True)]
            writer.write_table(pa.table(columns, schema=schema))
