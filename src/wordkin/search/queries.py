"""The files that hold queries: a log with one a line, a table with counts or ids, JSON Lines, or TREC's topics."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from numbers import Real
from os import PathLike as OsPath
from typing import Any

from wordkin.errors import WordkinError, some_of
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.io.tables import (
    Sheet,
    columns_under,
    find_separator,
    frame_sheet,
    heading_key,
    is_number,
    parse_number,
    parse_table,
    split_line,
)
from wordkin.runtime.progress import note

Queries = PathLike | Iterable[str] | Mapping[str, float]

# Headings, the likeliest first. The plain ones are enough to show that a file is a table.
_PLAIN = ["query", "queries", "search term", "search terms", "search query", "search", "searched for"]
_PLAIN += ["keyword", "keywords", "top queries", "phrase", "search phrase", "query text", "query string"]
_PLAIN += ["user query", "search keyword", "search text"]
_TEXTS = [*_PLAIN, "term", "q", "text", "title", "word", "key"]
_COUNTS = ["count", "counts", "frequency", "freq", "searches", "total searches", "total unique searches"]
_COUNTS += ["query count", "search count", "num searches", "number of searches", "search volume"]
# Not `hits`: an engine's log has the number of results there, and the queries with none need rules most.
_COUNTS += ["event count", "count of records", "doc count", "impressions", "volume", "n"]
_PLACEHOLDERS, _TOTALS = ("(not set)", "(other)", "(not provided)"), ("total", "totals", "grand total", "sum")
_IDS = ("id", "query id", "qid", "topic", "number")
PRODUCT_IDS = ("sku", "product id", "object id")
_HEADINGS = (*_TEXTS, *_COUNTS, *_IDS)
_TOPIC = re.compile(r"(?is)<top>.*?<num>\s*(?:number:)?\s*([^\s<]+).*?<title>\s*(?:topic:)?([^<]*)")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*"')
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_NUMBERED = re.compile(r"(?m)^\s*([^\s,;]+)[ ,;]+(.*)")
_REPORT = re.compile(r"# ?-{10}")  # how Google Analytics begins an export
_REMARK = re.compile(r"#(?![^\s,;-])")
_ENOUGH_ROWS = 8  # for their order or their commas to be no chance
_TALLY = re.compile(r"(?: +|(?=\d{7}))(\d+) (.*)")  # as `uniq -c` writes it, padded to seven digits


def read_log(log: Queries, encoding: str = "utf-8") -> Counter[str]:
    """How often each query was asked."""
    counts: Counter[Any] = Counter()
    if isinstance(log, str | OsPath):
        asked: Iterable[tuple[Any, Any]] = _logged(read_text(log, encoding=encoding), shown_name(log))
    elif hasattr(log, "columns"):  # a data frame would iterate over its headings
        asked = _counted(frame_sheet(log, "queries"))
    elif isinstance(log, Iterable):
        asked = log.items() if _has_counts(log) else ((query, 1) for query in log)  # type: ignore[attr-defined]
    else:
        raise WordkinError(f"queries must be a file, a list of queries or their counts, not {log!r:.60}.")
    for query, count in asked:
        if not isinstance(query, str) or not isinstance(count, Real) or not 0 <= float(count) < 1e18:
            raise WordkinError(
                f"A query is a string with a count of 0 or more, not {query!r:.60}: {count!r}."
            )
        if count and query.strip():
            counts[" ".join(unicodedata.normalize("NFC", query).split())] += count  # type: ignore[assignment]
    if not counts:
        name = shown_name(log) if isinstance(log, str | OsPath) else "The log"
        raise WordkinError(f"{name} has no queries. Give one on each line, or a table with a column 'query'.")
    return counts


def _has_counts(log: Any) -> bool:
    """A dict, or what pandas' `value_counts` gives."""
    return isinstance(log, Mapping) or (hasattr(log, "items") and log.dtype.kind in "iuf")


def read_topics(path: PathLike, encoding: str = "utf-8") -> dict[str, str]:
    """Each query by the id that judgments know it by."""
    name, text = shown_name(path), read_text(path, encoding=encoding)
    if is_json(text):
        topics = [
            (record_id(record, place), _text_of(record, place)) for place, record in json_records(text, name)
        ]
    elif not (topics := _TOPIC.findall(text)):
        sheet = _sheet(text, name)
        if sheet is None:  # `7 some words`
            topics = _NUMBERED.findall(text)
        else:
            ids = sheet.words(sheet.find(*_IDS) or 0)
            topics = list(zip(ids, sheet.columns[_first_under(sheet, _TEXTS, 1)], strict=True))
    if not topics:
        raise WordkinError(f"{name} has no queries. Give an id, a tab and a query on each line.")
    if len(found := dict(topics)) < len(topics):
        twice = Counter(key for key, _ in topics).most_common(1)[0][0]
        raise WordkinError(f"{name} has two queries with the id {twice!r}. Give each its own.")
    return {key: " ".join(query.split()) for key, query in found.items()}


def is_json(text: str) -> bool:
    """By any of its first lines, so that a stray one above the records is reported and not read as a query."""
    return bool(_JSON.match(text)) or any(map(_JSON.match, text[:1000].split("\n")[1:3]))


def json_records(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record of JSON Lines or of an array, with its place for a message. A bare string is a `text`."""
    is_array = text.lstrip()[:1] == "["
    for number, line in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            value = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError) as error:
            at = number + getattr(error, "lineno", 1) - 1
            raise WordkinError(f"{name}, line {at}: this is not JSON. Mend or remove the line.") from None
        for item, record in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{name}, item {item}" if is_array else f"{name}, line {number}"
            yield place, record if isinstance(record, dict) else {"text": record}


def record_id(record: Mapping[str, Any], place: str) -> str:
    if (found := _field(record, (*_IDS, "doc id", "docno", *PRODUCT_IDS))) is None:
        raise WordkinError(f"{place}: the record needs a field '_id', for the judgments to refer to.")
    return str(found)


def _field(record: Mapping[str, Any], headings: Iterable[str]) -> Any:
    fields = {heading_key(name): value for name, value in record.items()}
    return next((fields[key] for key in map(heading_key, headings) if key in fields), None)


def _text_of(record: Mapping[str, Any], place: str) -> str:
    if not isinstance(text := _field(record, _TEXTS), str):
        raise WordkinError(
            f"{place}: the record needs a field 'query' or 'text' that holds a string. It has {some_of(list(record))}."
        )
    return text


def _logged(text: str, name: str) -> Iterable[tuple[str, Any]]:
    if is_json(text):
        records = json_records(_unwrapped(text), name)
        return ((_text_of(r, place), 1 if (n := _field(r, _COUNTS)) is None else n) for place, r in records)
    if topics := _TOPIC.findall(text):
        return ((query, 1) for _, query in topics)
    if _REPORT.match(text):
        text = _table_of_report(text)
    if (sheet := _sheet(text, name)) is not None:
        return _counted(sheet)
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines:
        return []
    if all(tallies := list(map(_TALLY.fullmatch, lines))) and any(line[0] == " " for line in lines):
        return ((tally[2], int(tally[1])) for tally in tallies if tally)
    return ((line, 1) for line in lines[heading_key(lines[0]) in map(heading_key, _PLAIN) :])


def _unwrapped(text: str) -> str:
    """The array in a server's answer, such as `{"searches": [...]}` or an aggregation's `buckets`."""
    try:
        inside = [json.loads(text)] if text.lstrip()[:1] == "{" else []
    except (ValueError, RecursionError):  # JSON Lines, or a fault that `json_records` will report
        return text
    for value in inside:
        if isinstance(value, dict) and not _is_query(value):
            inside += value.values()
        elif isinstance(value, list) and value and _is_query(value[0]):
            return json.dumps(value)
    return text


def _is_query(record: object) -> bool:
    return isinstance(record, dict) and isinstance(_field(record, _TEXTS), str)


def _table_of_report(text: str) -> str:
    """The one with queries among a report's tables, or else the first. Its lines keep their numbers."""
    lines = ["" if _REMARK.match(line) else line for line in text.split("\n")]
    mark = find_separator(lines, 2, _HEADINGS) or ","
    rows = [split_line(line, mark) for line in lines]
    tops = [
        n
        for n in range(1, len(rows))
        if any(rows[n]) and not any(rows[n - 1]) and not any(map(is_number, rows[n]))
    ]
    top = next((n for n in tops if columns_under(rows[n], *_PLAIN)), min(tops, default=0))
    end = next((n for n in tops if n > top), len(rows))
    # The row of totals has no query, and its label stands beyond the last heading.
    width = len(rows[top])
    kept = (lines[n] if all(rows[n][:width]) or not any(rows[n][width:]) else "" for n in range(top, end))
    return "\n" * top + "\n".join(kept)


def _sheet(text: str, name: str) -> Sheet | None:
    """People type commas and quotes into queries, so a file is a table only by its tabs, headings or numbers,
    or if nearly all its lines have equally many cells."""
    lines = [line for line in text[:100_000].split("\n")[:200] if line.strip() and not line.startswith("# ")]
    for mark in "\t,;|":
        rows = [cells for line in lines if len(cells := split_line(line.rstrip(",;"), mark)) > 1]
        named = any(set(map(heading_key, cells)) & set(map(heading_key, _PLAIN)) for cells in rows[:3])
        numbered = sum(is_number(cells[0]) or is_number(cells[-1]) for cells in rows)
        alike = max(Counter(map(len, rows)).values(), default=0)
        is_even = alike >= max(0.95 * len(lines), _ENOUGH_ROWS)
        if is_even or 2 * (len(rows) if named or mark == "\t" else numbered) > len(lines):
            # Text above numbers is a header, in whatever language.
            headed = 2 * numbered > len(rows) and not any(map(is_number, rows[0]))
            return parse_table(text, name, columns=1 if named or headed else 2, headings=_HEADINGS)
    return None


def _first_under(sheet: Sheet, headings: Iterable[str], otherwise: Any) -> Any:
    return next((columns[0] for columns in map(sheet.under, headings) if columns), otherwise)


def _whole(count: str) -> str:
    """Searches are counted in whole numbers, so `1,200` is not in doubt."""
    return re.sub("[.,]", "", count) if _THOUSANDS.fullmatch(count) else count


def _sorted_by(sheet: Sheet, texts: int, numeric: Iterable[int]) -> int | None:
    """A report lists the commonest queries first, which shows its counts under any heading."""
    rows = [row for row, query in enumerate(sheet.columns[texts]) if query and query.lower() not in _TOTALS]
    for column in numeric if len(rows) >= _ENOUGH_ROWS else ():
        values = [parse_number(_whole(sheet.columns[column][row])) or 0 for row in rows]
        steps = {higher - lower for higher, lower in pairwise(values)}
        if min(values) >= 1 and min(steps) >= 0 and len(steps) > 1 and column not in sheet.under(*_IDS):
            return column
    return None


def _counted(sheet: Sheet) -> Iterable[tuple[str, float]]:
    numeric = [column for column in range(len(sheet.columns)) if sheet.is_numeric(column)]
    worded = [column for column in range(len(sheet.columns)) if column not in numeric] or [0]
    # Beside ids or times, the queries are the column with the most different words of letters alone.
    if (texts := _first_under(sheet, _TEXTS, None)) is None:
        texts = max(worded, key=lambda j: sum(map(str.isalpha, set(" ".join(sheet.columns[j]).split()))))
        if len(worded) > 1:
            note(
                f"{sheet.name}: took {sheet.title(texts)} for the queries. The heading 'query' names another."
            )
    counts = _first_under(sheet, _COUNTS, None)
    if counts is None and sheet.header and (counts := _sorted_by(sheet, texts, numeric)) is not None:
        note(f"{sheet.name}: took {sheet.title(counts)} for the searches. The heading 'count' names another.")
    if counts is None and not sheet.header and len(sheet.columns) == 2 and numeric == [1 - texts]:
        cells = sheet.columns[numeric[0]]
        are_ids = texts == 1 and len(set(cells)) == len(cells)  # in any log, some counts are equal
        counts = None if are_ids else numeric[0]
    if counts is None:
        if sheet.header and (unused := [j for j in numeric if j != texts and j not in sheet.under(*_IDS)]):
            note(
                f"{sheet.name}: each row counts as one search. "
                f"If {sheet.title(unused[0])} holds the searches, call it 'count'."
            )
        return ((query, 1) for query in sheet.columns[texts])
    sheet.columns[counts] = list(map(_whole, sheet.columns[counts]))
    rows = list(zip(sheet.columns[texts], sheet.numbers(counts, counts=True), strict=True))
    # A report's own rows are no searches. Someone may search for `total`, but not as often as for all else.
    half = sum(count for _, count in rows) / 2
    return (
        (query, count)
        for query, count in rows
        if query.lower() not in _PLACEHOLDERS and not (query.lower() in _TOTALS and count >= half)
    )
