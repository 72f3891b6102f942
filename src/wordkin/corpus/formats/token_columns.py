"""Tokens with their tags and lemmas in columns: which column is which, and writing them as CoNLL-U.

`vertical` has a token on each line, and `tagged_text` has them side by side. Arrow does the work, and each
distinct token is taken apart once.
"""

import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.formats import CorpusFormat
from wordkin.corpus.formats.conllu import NEVER_A_WORD, PUNCTUATION
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note
from wordkin.tags import find_tagset, universal

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS: list[CorpusFormat] = []

MAX_SENTENCE_WORDS = 1000  # a longer one is cut, so that a file that marks none still streams
FINAL_MARKS = (".", "!", "?", "。", "！", "？", "؟", "।")

# What --columns and a VRT file's own declaration may call each column. Of two, the earlier name counts.
_NAMES = {
    "number": ("id", "ref"),
    "word": ("word", "form", "token"),
    "lemma": ("lemma", "lem", "hw", "lempos"),
    "tag": ("upos", "tag", "pos", "xpos"),
    "head": ("head", "dephead"),
    "relation": ("deprel",),
}
_NO_LEMMA = r"^(|-|_|\||<unknown>|UNKNOWN|@card@|@ord@|\[number\])$"
_LEMPOS = r"(.)-[a-z]$"
_SAMPLE_TOKENS = 2000
_REMEMBERED_BYTES = 1 << 23

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Columns:
    """The place of each column, if there is one."""

    word: int = 0
    number: int | None = None
    lemma: int | None = None
    tag: int | None = None
    head: int | None = None
    relation: int | None = None
    tagset: str | None = None
    lempos: bool = False  # a lemma ends in a letter for its part of speech: otter-n
    rivals: tuple[int, ...] = ()  # columns that could each be the lemma


def usual_width(rows: Rows) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 1


def columns_of(rows: Rows, declared: Sequence[str], name: str) -> Columns:
    """The columns of a file that starts with these tokens, as they are declared or else as they look."""
    if not declared:
        columns = infer_columns(rows)
        if rows and not holds_words(rows, columns.word):
            raise WordkinError(
                f"{name}: column {columns.word + 1} does not seem to hold the words. Name the columns in order, "
                "as in --columns id,word,lemma,tag, with - for one to pass over."
            )
        if columns.rivals:
            note(
                f"{name}: columns {' and '.join(str(place + 1) for place in columns.rivals)} could each hold "
                "the lemmas, so neither is used. Name them in order, as in --columns word,-,lemma,tag."
            )
        return columns
    names = [column.strip(" /").lower() for column in declared]
    places = {
        role: next((names.index(one) for one in spellings if one in names), None)
        for role, spellings in _NAMES.items()
    }
    word = places.pop("word")
    if word is None or (rows and len(names) > max(map(len, rows))):
        raise WordkinError(
            f"{name} has {usual_width(rows)} columns, and {','.join(declared)!r} does not name them. One must be "
            "the word. Name them in order, as in --columns word,tag,lemma, with - for one to pass over."
        )
    return _described(replace(Columns(word), **places), _cells(rows))  # type: ignore[arg-type]


def infer_columns(rows: Rows) -> Columns:
    """The word is first, or after its number. Tags are those of a known tagset, and lemmas begin like words."""
    cells = _cells(rows)[: usual_width(rows)]
    if not cells:
        return Columns()
    word = 1 if len(cells) > 1 and _numbers_words(cells[0]) else 0
    others = range(word + 1, len(cells))
    tagsets = {place: found for place in others if (found := find_tagset(cells[place]))}
    tag = min(tagsets, key=lambda place: tagsets[place] != "universal", default=None)
    lemmas = _lemma_columns(cells, word, [place for place in others if place not in tagsets])
    columns = Columns(word, 0 if word else None, lemmas[0] if len(lemmas) == 1 else None, tag)
    if len(lemmas) > 1:
        columns = replace(columns, rivals=tuple(lemmas))
    if word and len(cells) in (8, 10) and all(map(str.isdecimal, filter(None, cells[6]))):  # CoNLL-X
        columns = replace(columns, head=6, relation=7)
    return _described(columns, cells)


def holds_words(rows: Rows, place: int) -> bool:
    """A column of numbers does not, nor one that names the document on every line."""
    cells = _cells(rows)[place]
    repeats = sum(cell == following for cell, following in pairwise(cells))
    return 2 * sum(map(str.isdecimal, cells)) <= len(cells) and 2 * repeats <= max(len(cells), 10)


def _cells(rows: Rows) -> list[list[str]]:
    return [list(map(str.strip, cells)) for cells in zip_longest(*rows[:_SAMPLE_TOKENS], fillvalue="")]


def _numbers_words(cells: list[str]) -> bool:
    """Whether they count from 1 in each sentence. A range such as 2-3 is no word."""
    if not cells[0][:1].isdecimal():
        return False
    numbers = [cell for cell in cells if not re.fullmatch(r"\d+[-.]\d+", cell)]
    if not numbers or not all(re.fullmatch(r"[0-9]{1,3}", number) for number in numbers):
        return False
    return numbers[0] == "1" and all(int(b) in (1, int(a) + 1) for a, b in pairwise(numbers))


def _lemma_columns(cells: list[list[str]], word: int, places: list[int]) -> list[int]:
    """Those in which a third of the words find their first two letters. A copy of another does not count."""
    if not places:
        return []
    words = [(row, form.lower()) for row, form in enumerate(cells[word]) if form.isalpha()]
    found: dict[tuple[str, ...], int] = {}
    for place in places:
        lemmas = tuple(re.sub(_LEMPOS, r"\1", cells[place][row]).strip("|").lower() for row, _ in words)
        alike = sum(lemma[:2] == form[:2] for lemma, (_, form) in zip(lemmas, words, strict=True))
        if alike and 3 * alike >= len(words) - lemmas.count("<unknown>"):
            found.setdefault(lemmas, place)
    if len(found) > 1:
        found.pop(tuple(form for _, form in words), None)  # the word in lower case
    return list(found.values())


def _described(columns: Columns, cells: list[list[str]]) -> Columns:
    if cells and columns.tag is not None:
        columns = replace(columns, tagset=find_tagset(cells[columns.tag]))
    if cells and columns.lemma is not None:
        lemmas = [lemma for lemma in cells[columns.lemma] if lemma[:1].isalpha()]
        suffixed = sum(re.search(_LEMPOS, lemma) is not None for lemma in lemmas)
        columns = replace(columns, lempos=2 * suffixed > len(lemmas))
    return columns


# Writing


def text(string: str) -> "pa.Scalar":
    """Arrow would import pandas to convert a plain string."""
    from wordkin.corpus.strings import from_list

    return from_list([string])[0]


def mask(found: "pa.Array") -> np.ndarray:
    return np.from_dlpack(found.cast("uint8")).astype(bool)


def flags(where: np.ndarray) -> "pa.Array":
    import pyarrow as pa

    return pa.Array.from_buffers(
        pa.bool_(), len(where), [None, pa.py_buffer(np.packbits(where, bitorder="little"))]
    )


class Converter:
    """Cuts text into tokens, and converts those that it has not seen.

    `convert` gives the CoNLL-U of each token, and masks that say more of each.
    """

    def __init__(self, convert: Callable[["pa.Array"], tuple["pa.Array", list[np.ndarray]]]) -> None:
        self._convert = convert
        self._forget()

    def _forget(self) -> None:
        from wordkin.corpus.strings import StringTable

        self._tokens, self._rows = StringTable(), StringTable()
        self._row_of = np.empty(0, np.int32)
        self._masks: list[np.ndarray] = []

    def __call__(self, piece: str, end: str) -> tuple["pa.Array", list[np.ndarray]]:
        """What `convert` gives for the tokens of a piece, each of which is followed by `end`."""
        from wordkin.corpus.strings import take

        if self._tokens.strings.nbytes > _REMEMBERED_BYTES:
            self._forget()
        data, known = np.frombuffer(piece.encode(), np.uint8), len(self._tokens)
        ends = np.flatnonzero(data == ord(end))
        which = self._tokens.add_spans(data, np.append(0, ends + 1)[:-1], ends)
        if len(self._tokens) > known:
            rows, masks = self._convert(self._tokens.strings[known:])
            self._row_of = np.append(self._row_of, self._rows.add(rows))
            self._masks = list(map(np.append, self._masks, masks)) if known else masks
        return take(self._rows.strings, self._row_of.take(which)), [one.take(which) for one in self._masks]


def replaced(strings: "pa.Array", where: np.ndarray, change: Callable[[str], str]) -> "pa.Array":
    """For the few strings that need Python."""
    import pyarrow as pa

    from wordkin.corpus.strings import from_list, take

    if not len(places := np.flatnonzero(where)):
        return strings
    order = np.arange(len(strings))
    order[places] = len(strings) + np.arange(len(places))
    changed = from_list(list(map(change, take(strings, places).to_pylist())))
    return take(pa.concat_arrays([strings, changed]), order)


def token_rows(tokens: "pa.ListArray", columns: Columns) -> tuple["pa.Array", np.ndarray, np.ndarray]:
    """Each token's line of CoNLL-U after its number, whether it has a word, and whether that is a final mark."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from wordkin.corpus.strings import from_list, take

    edges = np.from_dlpack(tokens.offsets)
    cells = pa.concat_arrays([pc.ascii_trim_whitespace(tokens.values), from_list([""])])

    def column(place: int) -> pa.Array:
        at = edges[:-1] + place
        return take(cells, np.where(at < edges[1:], at, len(cells) - 1))

    def unescaped(strings: pa.Array) -> pa.Array:
        return replaced(strings, mask(pc.match_substring_regex(strings, r"&#?\w+;|\\[/*]")), _unescaped)

    forms, none = unescaped(column(columns.word)), text("_")
    lemmas = none
    if columns.lemma is not None:
        lemmas = column(columns.lemma)
        if columns.lempos:
            lemmas = pc.replace_substring_regex(lemmas, _LEMPOS, r"\1")
        lemmas = pc.if_else(pc.match_substring_regex(lemmas, _NO_LEMMA), forms, unescaped(lemmas))
        choices = mask(pc.match_substring(lemmas, "|"))  # a tagger in doubt writes fallen|fällen
        lemmas = replaced(lemmas, choices, lambda lemma: lemma.strip("|").partition("|")[0] or lemma)
    tags = from_list(["_"])
    which: np.ndarray = np.zeros(len(forms), np.int64)
    if columns.tag is not None and columns.tagset:
        own = column(columns.tag).dictionary_encode()
        tags = from_list([universal(tag, columns.tagset) for tag in own.dictionary.to_pylist()])
        which = np.from_dlpack(own.indices)
    tags = take(tags, which)
    if mask(unknown := pc.equal(tags, none)).any():
        other = text("X") if columns.tagset else none  # a stray tag in a known tagset
        tags = pc.if_else(
            unknown, pc.if_else(pc.match_substring_regex(forms, PUNCTUATION), text("PUNCT"), other), tags
        )
    tags = pc.if_else(pc.match_substring_regex(forms, NEVER_A_WORD), text("PUNCT"), tags)
    head, relation = (none if at is None else column(at) for at in (columns.head, columns.relation))
    parts = text(""), forms, lemmas, tags, text("_\t_"), head, relation, text("_\t_\n")
    final = mask(pc.is_in(forms, from_list(FINAL_MARKS)))
    return pc.binary_join_element_wise(*parts, text("\t")), mask(pc.not_equal(forms, text(""))), final


def _unescaped(word: str) -> str:
    """Vertical files escape as XML does, and the Penn Treebank with a backslash."""
    return " ".join(re.sub(r"\\([/*])", r"\1", html.unescape(word)).split())


class Sentences:
    """Numbers the words of a file's pieces, and says where they stand."""

    def __init__(self) -> None:
        from wordkin.corpus.strings import from_list

        self._numbers = from_list(["", *map(str, range(1, MAX_SENTENCE_WORDS + 1))])
        self._words = 0  # of the sentence that the last piece left open

    def written(
        self, rows: "pa.Array", words: np.ndarray, ends: np.ndarray, lines: np.ndarray, *, abreast: bool
    ) -> str:
        """`words` and `ends` mark the rows that are words, and those after which a new sentence starts.

        Words stand `abreast` on their `lines`, or else each row has a line to itself.
        """
        import pyarrow as pa
        import pyarrow.compute as pc

        from wordkin.corpus.strings import from_list, take, to_buffers

        if not len(rows):
            return ""
        seen = self._words + np.cumsum(words)
        ended = np.maximum.accumulate(seen * ends)
        numbers = ((seen - np.append(0, ended[:-1]) - 1) % MAX_SENTENCE_WORDS + 1) * words
        self._words = int(seen[-1] - ended[-1])
        located = numbers == 1
        if abreast:
            places = np.flatnonzero(words)
            located[places[np.diff(lines[places], prepend=0) > 0]] = True
        places = np.flatnonzero(located)
        comment = "# line = " if abreast else "# next line = "
        found = pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(lines[places])])
        starts = pc.binary_join_element_wise(
            take(from_list([comment, f"\n{comment}"]), numbers[places] == 1),
            found.cast(pa.large_string()),
            text("\n"),
            take(self._numbers, numbers[places]),
            text(""),
        )
        numbers[places] = len(self._numbers) + np.arange(len(places))
        before = take(pa.concat_arrays([self._numbers, starts]), numbers)
        return str(to_buffers(pc.binary_join_element_wise(before, rows, text("")))[0].data, "utf-8")
