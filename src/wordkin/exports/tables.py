"""A thesaurus as TSV, CSV or Parquet: `word`, `neighbor`, `rank`, `score`."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa

from wordkin.exports.text import joined, score_texts, strings
from wordkin.results import spreadsheet_text
from wordkin.runtime.threads import in_threads
from wordkin.scorers.listing import Listing, Lists

COLUMNS = ("word", "neighbor", "rank", "score")


def cells(words: Iterable[str], separator: str = "\t") -> pa.Array:
    """Words, quoted where the `csv` module would quote them."""
    special = re.compile(f'[{separator}"\r\n]')
    return strings('"' + word.replace('"', '""') + '"' if special.search(word) else word for word in words)


def write_tsv(listing: Listing, path: Path, separator: str = "\t", spell: Callable[[str], str] = str) -> None:
    names = cells(map(spell, listing.names), separator)

    def text(lists: Lists) -> memoryview:
        words, neighbors, ranks, scores = lists.pairs()
        columns = names.take(words), separator, names.take(neighbors), separator, ranks, separator
        return joined(*columns, score_texts(scores).fill_null(""), "\n")

    with path.open("wb") as file:
        file.write(f"{separator.join(COLUMNS)}\n".encode())
        file.writelines(in_threads(text, listing, listing.query.threads))


def write_csv(listing: Listing, path: Path) -> None:
    """A double click opens CSV in a spreadsheet, so no word in it may be a formula."""
    write_tsv(listing, path, ",", spreadsheet_text)


def write_parquet(listing: Listing, path: Path) -> None:
    import pyarrow.parquet as pq

    names = pa.array(listing.names, pa.string())
    schema = pa.schema(zip(COLUMNS, (pa.string(), pa.string(), pa.int64(), pa.float64()), strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=list(COLUMNS[:3])) as writer:
        for lists in listing:
            words, neighbors, ranks, scores = lists.pairs()
            columns = [names.take(words), names.take(neighbors), ranks, pa.array(scores, from_pandas=True)]
            writer.write_table(pa.table(columns, schema=schema))
