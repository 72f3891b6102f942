"""Which cells of a table are the words of a word list, or the pairs of a list of pairs."""

import re
from collections.abc import Sequence

from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.io.tables import SPACES, Sheet, heading_key, is_number, parse_table, read_table
from wordkin.runtime.progress import note
from wordkin.tags import find_tag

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
_REMARK = re.compile(r"(^\|| \|| #) .*")  # Snowball's stop lists have theirs after a bar
_SNOWBALL_REMARK = re.compile(r"(?m)(?:^|\s)\|.*\w")
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*|\s*words? *\|.*", re.IGNORECASE)
_NUMBERED = re.compile(r"\d+[.)]? .*|.* \d+")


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
    if len(proper := [j for j in worded if not _holds_no_words(sheet.columns[j])]) > 1:
        worded = proper
    # In `1990 year n` the number is a word: what follows the pair there is a part of speech.
    if len(worded) > 1 and (worded[1] == 1 or any(len(cell) > 1 for cell in sheet.columns[worded[1]])):
        return worded[0], worded[1]
    return 0, 1


def _holds_no_words(cells: Sequence[str]) -> bool:
    """Whether a column has only marks, as in `otter -- mink`, or only parts of speech."""
    distinct = set(cells)
    marks = not any(character.isalnum() for cell in distinct for character in cell)
    return marks or (len(distinct) < len(cells) and all(map(find_tag, distinct)))


def read_word_list(path: PathLike, *, encoding: str = "utf-8") -> list[str]:
    """The distinct words or terms of a list, in order: one a line, a table's column, or a single row."""
    return _words_of(read_table(path, columns=1, headings=WORD_HEADINGS, encoding=encoding))


def read_stop_list(path: PathLike, *, encoding: str = "utf-8") -> list[str]:
    """A word list, or one of Snowball's: it has remarks after a bar, and any number of words on a line."""
    name, text = shown_name(path), read_text(path, encoding=encoding)
    lines = text.splitlines()
    is_table = all("|" in line for line in lines if line.strip()) and any(map(_TABLE_ROW.fullmatch, lines))
    if _SNOWBALL_REMARK.search(text) and not is_table:
        words = [word for line in lines for word in re.split(r"\||(?:^|\s)# ", line)[0].split()]
        if words:
            return words
    return _words_of(parse_table(text, name, columns=1, headings=WORD_HEADINGS))


def _words_of(sheet: Sheet) -> list[str]:
    cells = (_REMARK.sub("", cell.replace("\xa0", " ")).strip() for cell in _listed_cells(sheet))
    words = list(dict.fromkeys(filter(None, cells)))
    if not words:
        raise WordkinError(f"{sheet.name} has no words. Give one on each line.")
    if len(words) > 2 and all(map(_NUMBERED.fullmatch, words)):
        note(
            f"{sheet.name}: took {words[0]!r} as written. If the numbers are no part of the terms, use a tab."
        )
    elif len(words) == 1 and len(words[0].split()) > 4:
        note(f"{sheet.name}: took {words[0][:40]!r} for one term. If these are words, give one on each line.")
    return words


def _listed_cells(sheet: Sheet) -> list[str]:
    if not len(sheet):
        return sheet.header or []  # a heading above nothing is a word
    above = sheet.lines_above
    if len(sheet.columns) == 1 and len(above) > 1 and above[-1] == above[-2] + 1:
        raise WordkinError(
            f"{sheet.name}: is line {above[-2]} a title or a term? Start a title with '# '. "
            f"If it is a term, move line {above[-1]}, which reads as a heading, to the end."
        )
    if (column := sheet.find(*WORD_HEADINGS)) is not None:
        return list(sheet.columns[column])
    if len(sheet) == 1 and not sheet.header:
        return [cells[0] for cells in sheet.columns]
    worded = [cells for j, cells in enumerate(sheet.columns) if not sheet.is_numeric(j)] or sheet.columns
    if len(worded) > 1 and sheet.separator in ",;":  # these also occur in terms, and in lists run together
        raise sheet.error(
            0,
            "is every cell a word, or only the first? Give one word a line, in quotes if it has a comma, "
            "or a header that calls their column 'word'.",
        )
    return list(worded[0])
