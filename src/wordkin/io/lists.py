"""Lists of words and lists of word pairs."""

import re

from wordkin.errors import WordkinError
from wordkin.io.cells import SPACES, cut, find_separator, is_comment
from wordkin.io.header import heading_key
from wordkin.io.numbers import is_number
from wordkin.io.output import PathLike
from wordkin.io.paths import read_text, refuse_json, shown_name
from wordkin.io.tables import Sheet, cut_table, parse_table
from wordkin.runtime.progress import note

WORD_HEADINGS = ("word", "words", "term", "terms", "lemma", "headword", "stopword", "stopwords", "woord")
_EXACT_PAIRS = (("word1", "word2"), ("word", "neighbor"))
PAIR_HEADINGS = (
    *_EXACT_PAIRS,
    *((f"{stem}1", f"{stem}2") for stem in ("w", "term", "lemma", "concept", "item", "woord", "wort")),
    *((f"{stem} a", f"{stem} b") for stem in ("word", "term")),
    ("first word", "second word"),
    ("word", "synonym"),
)
PAIR_HEADING_NAMES = tuple(heading for pair in PAIR_HEADINGS for heading in pair)


def read_pairs(path: PathLike, *, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The pairs of a table, in order. Other columns are allowed, and `-` is standard input."""
    name, text = shown_name(path), read_text(path, encoding=encoding)
    sheet = parse_table(text, name, headings=PAIR_HEADING_NAMES)
    if sheet.header and set(map(heading_key, sheet.header)) <= {"neighbor", "synonym"}:
        sheet = parse_table(text, name)  # headings of second columns alone: a pair of words
    if not len(sheet):
        raise WordkinError(f"{sheet.name} has no pairs. Give two words on each line.")
    first, second = pair_columns(sheet)
    if sheet.separator == SPACES and not sheet.header and len(sheet.columns) > second + 1:
        third = sheet.columns[second + 1]
        if not sheet.is_numeric(second + 1) and max(map(len, third)) > 1:  # one letter is a part of speech
            raise sheet.error(
                0, "it is unclear which words form the pair. Put a tab or a comma between them."
            )
    firsts, seconds = sheet.terms(first), sheet.terms(second)
    rated = (
        len(sheet) > 1
        and not sheet.header
        and all(map(is_number, seconds))
        and not all(map(str.isdigit, seconds))
    )
    if rated and not sheet.is_numeric(first):
        raise sheet.error(0, f"{seconds[0]!r} looks like a rating. Give two words before it.")
    return list(zip(firsts, seconds, strict=True))


def pair_columns(sheet: Sheet) -> tuple[int, int]:
    """The two columns of words: by their headings, else the first two that hold no numbers."""
    present = [pair for pair in PAIR_HEADINGS if all(map(sheet.under, pair))]
    named = [pair for pair in present if pair in _EXACT_PAIRS] or present
    if len(named) > 1:
        rivals = ", or ".join(" and ".join(pair) for pair in named)
        raise WordkinError(
            f"{sheet.name}: the pair could be {rivals}. Head one pair 'word1' and 'word2', and rename the other."
        )
    if named:
        first, second = map(sheet.find, named[0])
        if first is not None and second is not None:
            return first, second
    worded = [j for j in range(len(sheet.columns)) if not sheet.is_numeric(j)]
    # In `1990 year n` the number is a word: what follows the pair there is a part of speech.
    if len(worded) > 1 and (worded[1] == 1 or any(len(cell) > 1 for cell in sheet.columns[worded[1]])):
        return worded[0], worded[1]
    return 0, 1


def read_word_list(path: PathLike, *, encoding: str = "utf-8") -> list[str]:
    """The distinct words or terms of a list, in order: one a line, a table's column, or between commas."""
    name, text = shown_name(path), read_text(path, encoding=encoding)
    refuse_json(text, name)
    lines = text.replace("\xa0", " ").split("\n")
    entries = [line.strip() for line in lines if line.strip()]
    if any(is_comment(line) and line.strip("#-=") for line in entries):  # else `#` and `---` are words
        entries = [line for line in entries if not is_comment(line)]
    separator = _list_separator(entries)
    words = _from_table(lines, entries, name, separator) if separator else _one_a_line(lines, entries, name)
    if not words:
        raise WordkinError(f"{name} has no words. Give one on each line.")
    return list(dict.fromkeys(words))


def _list_separator(entries: list[str]) -> str | None:
    """The separator, if the list has more than one word or column to a line."""
    if any("\t" in line for line in entries):
        return "\t"
    separator = find_separator([line for line in entries if not is_number(line)], 2, spaces=False)
    if separator and 2 * sum(separator in line for line in entries) > len(entries):
        return separator
    return "," if any(", " in line and line.endswith(",") for line in entries) else None


def _without_numbers(entries: list[str]) -> list[str]:
    """The words of a numbered list or a frequency list. `apollo 11` above `route 66` is neither."""
    if len(entries) < 3:
        return entries
    leading = [re.fullmatch(r"\d+[.)]?\s+(.+)", line) for line in entries]
    if all(leading):
        return [match[1] for match in leading if match]
    words, _, counts = zip(*(line.rpartition(" ") for line in entries), strict=True)
    if all(words) and all(count.isdecimal() and len(count) < 20 for count in counts):
        falling = list(counts) == sorted(counts, key=int, reverse=True)
        if len(set(words)) == len(words) and (falling or len(words) > 20):
            return [word.strip() for word in words]
    return entries


def _one_a_line(lines: list[str], entries: list[str], name: str) -> list[str]:
    if len(entries) == 1 and len(entries[0].split()) > 4:  # too long for one term
        return entries[0].split()
    for mark in ",;":  # a spreadsheet's empty columns
        if len(entries) > 2 and all(line.endswith(mark) or line.startswith(mark) for line in entries[1:]):
            entries = [line.strip(mark + " ") for line in entries]
    # Snowball's stop lists have comments after a bar.
    words = [cut(line.split(" | ")[0].split(" # ")[0], "\t")[0] for line in entries if line[:2] != "| "]
    words = _without_numbers([word for word in words if word])
    for i, word in enumerate(words[:4]):
        set_apart = not word.islower() or not all(line.strip(" ,;") for line in lines[: i + 1])
        under_titles = all(_is_title(title, set_apart) for title in words[:i])
        if heading_key(word) in WORD_HEADINGS and under_titles and words[i + 1 :]:
            note(f"{name}: took {word!r} for a heading. If it is one of the words, list it further down.")
            return words[i + 1 :]
    return words


def _is_title(line: str, set_apart: bool) -> bool:
    """`Monthly report` right above `term` is a title, and `New York` or `ice cream` is not."""
    return line.count(" ") > 1 or (" " in line and (set_apart or line == line.capitalize()))


def _from_table(lines: list[str], entries: list[str], name: str, separator: str) -> list[str]:
    rows = [list(filter(None, cut(line, separator))) for line in entries]
    headed = any(heading_key(cell) in WORD_HEADINGS for row in rows[:4] for cell in row)
    counted = 2 * sum(any(map(is_number, row)) for row in rows) > len(rows)
    if len(rows) == 1 or (separator in ",;" and not headed and not counted):
        if len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) < 4:
            raise WordkinError(
                f"{name}: is every cell of {entries[0][:40]!r} a word, or only the first? "
                "Give one word a line, or a header that calls their column 'word'."
            )
        return [cell for row in rows for cell in row]
    sheet = cut_table(lines, name, separator, 2 if counted else 1, WORD_HEADINGS)
    column = sheet.find(*WORD_HEADINGS)
    if column is None:
        column = next((j for j in range(len(sheet.columns)) if not sheet.is_numeric(j)), 0)
    # Counts show that a first row without one is a header, whatever it says.
    unheaded = counted and len(sheet) > 2 and not sheet.header
    if unheaded and all(cells[0] and not is_number(cells[0]) for cells in sheet.columns):
        note(f"{name}: took line {sheet.lines[0]} for the header.")
        return list(filter(None, sheet.columns[column][1:]))
    return list(filter(None, sheet.columns[column]))
