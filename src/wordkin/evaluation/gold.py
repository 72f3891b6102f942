"""Reading gold data: rated pairs, association norms, synonyms and labelled relations."""

import html
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.evaluation.datasets import locate
from wordkin.io.lists import PAIR_HEADING_NAMES, pair_columns
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.io.tables import Sheet, frame_sheet, heading_key, is_missing, parse_table, read_table
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.tags import find_tag

SCORE_HEADINGS = (
    *("score", "rating", "similarity", "relatedness", "sim", "gold"),
    *("mean", "human mean", "mean rating", "mean score", "avg score", "average", "SimLex999"),
)
CUE_HEADINGS, RESPONSE_HEADINGS = ("cue", "stimulus"), ("response", "target", "association")
RELATION_HEADINGS = ("concept", "relation", "relatum", "hyponym", "hypernym", "child", "parent")
_LEXICAL = {"synonym": "synonym", "opposite": "opposite", "antonym": "opposite"}
_POS_SUFFIX = re.compile(r"(.+)[-_./#](n|v|j|a|r|nn|vb|jj|noun|verb|adj|adv)", re.IGNORECASE)
_RATER = re.compile(r"(annotator|rater|judge|subject|participant|coder|worker)(\d+|[a-z])")
_LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


@dataclass(frozen=True)
class RatedPairs:
    name: str
    firsts: list[str]
    seconds: list[str]
    ratings: np.ndarray
    pos: list[str]  # n, v, a or r where the file gives both words the same, else empty

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.firsts, self.seconds, strict=True))


def kind_of_gold(gold: PathLike, *, encoding: str = "utf-8") -> str:
    """The protocol that a gold file is for: `pairs` if rated, `associations` if norms, else by its labels."""
    path, _ = locate(gold)
    if str(path).lower().endswith((".net", ".zip")):
        return "associations"
    if Path(path).expanduser().is_dir():
        raise WordkinError(
            f"{path} is a folder. Give a file, or evaluate a collection with --protocol search."
        )
    if not os.path.isfile(path):  # noqa: PTH113  (a pipe can be read only once)
        return "pairs"
    headings = (*CUE_HEADINGS, *RESPONSE_HEADINGS, *RELATION_HEADINGS, *PAIR_HEADING_NAMES)
    sheet = read_table(path, headings=headings, encoding=encoding)
    if sheet.under(*CUE_HEADINGS) and not sheet.under(*SCORE_HEADINGS):
        return "associations"
    labels = {cell.lower() for column in sheet.under("relation") for cell in sheet.columns[column]}
    if labels and labels <= _LEXICAL.keys() and not sheet.under(*SCORE_HEADINGS):
        return "synonyms"
    labelled = sheet.under("relation", "hypernym") or (
        len(sheet.columns) == 4 and "hyper" in sheet.columns[2]
    )
    return "direction" if labelled and not any(map(sheet.is_numeric, range(len(sheet.columns)))) else "pairs"


def given_pairs(rows: Any, score_column: str | int | None) -> RatedPairs | None:
    """Rated pairs from a data frame or a list of rows; None for anything else."""
    if hasattr(rows, "itertuples"):
        return _rated(frame_sheet(rows, "ratings"), "ratings", score_column)
    if not (isinstance(rows, list) and rows and isinstance(rows[0], tuple | list)):
        return None
    try:
        firsts, seconds, ratings = zip(*rows, strict=True)
        values = np.asarray_chkfinite(ratings, float)
    except (TypeError, ValueError) as error:
        raise WordkinError("Each row of ratings must hold two words and a number.") from error
    return RatedPairs("ratings", list(map(str, firsts)), list(map(str, seconds)), values, [""] * len(rows))


def read_rated_pairs(
    gold: PathLike, *, score_column: str | int | None = None, encoding: str = "utf-8"
) -> RatedPairs:
    """Word pairs with human ratings.

    `score_column` is a heading or a number from 1. Several, with commas, give their mean, and so does `mean`
    for all the columns of numbers.
    """
    path, name = locate(gold)
    sheet = read_table(path, columns=3, headings=(*PAIR_HEADING_NAMES, *SCORE_HEADINGS), encoding=encoding)
    return _rated(sheet, name, score_column)


def _rated(sheet: Sheet, name: str, score_column: str | int | None) -> RatedPairs:
    if not len(sheet) or len(sheet.columns) < 3:
        raise WordkinError(f"{sheet.name} has no rated pairs. Give two words and a number on each line.")
    first, second = pair_columns(sheet)
    ratings = _mean(sheet, _score_columns(sheet, {first, second}, score_column))
    words, tags = without_pos(sheet.terms(first) + sheet.terms(second))
    n = len(sheet)
    for heading, side, place in (("pos1", slice(0, n), 0), ("pos2", slice(n, None), -1)):
        if found := sheet.under(heading) or sheet.under("pos"):  # one `pos` for both words, or one for each
            tags[side] = map(_pos, sheet.columns[found[place]])
    pos = [one if one == other else "" for one, other in zip(tags[:n], tags[n:], strict=True)]
    return RatedPairs(name, words[:n], words[n:], ratings, pos)


def _score_columns(sheet: Sheet, words: set[int], wanted: str | int | None) -> list[int]:
    """The column of ratings, or one for each rater."""
    others = [j for j in range(len(sheet.columns)) if j not in words]
    numeric = [j for j in others if sheet.is_numeric(j)]
    rated = [j for j in numeric if not _numbers_rows(sheet.columns[j], j < min(words))] or numeric
    raters = [j for j in numeric if sheet.header and _RATER.fullmatch(heading_key(sheet.header[j]))]
    choices = ", ".join(map(sheet.title, numeric or others))
    if wanted is not None:
        whole = _column(sheet, str(wanted))
        if whole is None and heading_key(str(wanted)) == "mean" and rated:
            return raters or rated
        chosen = [_column(sheet, name) for name in str(wanted).split(",")] if whole is None else [whole]
        if not set(chosen).issubset(others):
            raise WordkinError(f"{sheet.name} has no column of ratings {wanted!r}. It has: {choices}.")
        return [j for j in others if j in chosen]
    named = sheet.under("score") or sheet.under(*SCORE_HEADINGS)  # rivals get the advice below
    if not named and len(raters) > 1:
        note(f"{sheet.name}: took the mean of {len(raters)} raters. --score-column chooses among them.")
        return raters
    found = named or rated
    if len(found) > 1:
        raise WordkinError(
            f"{sheet.name}: the rating may be in any of {choices}. Pick one with --score-column, "
            "or average several, as in --score-column 3,4 or --score-column mean."
        )
    return (found or others)[:1]


def _column(sheet: Sheet, name: str) -> int | None:
    """By its heading, or its number from 1."""
    found = sheet.find(name)
    return int(name) - 1 if found is None and name.strip().isdecimal() else found


def _mean(sheet: Sheet, columns: list[int]) -> np.ndarray:
    """Each pair's mean rating. One of several raters may pass over a pair."""
    if len(columns) == 1:
        return np.array(sheet.numbers(columns[0]))
    ratings = np.full((len(sheet), len(columns)), np.nan)
    for place, column in enumerate(columns):
        rows = [row for row, cell in enumerate(sheet.columns[column]) if not is_missing(cell)]
        ratings[rows, place] = sheet.take(rows).numbers(column)
    for row in np.flatnonzero(np.isnan(ratings).all(axis=1)):
        raise sheet.error(int(row), "nobody has rated this pair. Rate it, or remove the line.")
    return np.asarray(np.nanmean(ratings, axis=1))


def _numbers_rows(cells: Sequence[str], leading: bool) -> bool:
    """Whether a column before the words only numbers the rows."""
    return leading and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _pos(tag: str) -> str:
    """The letter of a part of speech. Penn's tags, such as `NNS` and `JJ`, go by their first letter."""
    return _LETTERS.get(find_tag(tag) or find_tag(tag[:1]) or "", "")


def without_pos(words: list[str]) -> tuple[list[str], list[str]]:
    """`sun-n` as `sun` and `n`. Only where nearly all words end so, since `vitamin-a` is a word."""
    matches = [_POS_SUFFIX.fullmatch(word) for word in words]
    if sum(map(bool, matches)) < 0.9 * len(words):
        return words, [""] * len(words)
    bare = [match[1] if match else word for match, word in zip(matches, words, strict=True)]
    return bare, [_pos(match[2]) if match else "" for match in matches]


def read_norms(gold: PathLike, *, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Each cue's responses: from a table of cue and response, or from a Pajek network."""
    path, _ = locate(gold)
    text = read_text(path, encoding=encoding)
    if re.search(r"(?im)^\*vertices", text):
        pairs = _arcs(text, shown_name(path))
    else:
        sheet = parse_table(text, shown_name(path), headings=(*CUE_HEADINGS, *RESPONSE_HEADINGS))
        cue, response = sheet.find(*CUE_HEADINGS), sheet.find(*RESPONSE_HEADINGS)
        if cue is None or response is None:
            cue, response = pair_columns(sheet)
        if len(sheet) and sheet.is_numeric(response):
            raise sheet.error(0, f"{sheet.title(response)} holds numbers, where responses were expected.")
        pairs = list(zip(sheet.terms(cue), sheet.columns[response], strict=True))
    norms: dict[str, list[str]] = {}
    for cue_word, response_word in pairs:
        if response_word:
            norms.setdefault(cue_word, []).append(response_word)
    if not norms:
        raise WordkinError(f"{shown_name(path)} has no associations. Give a cue and a response on each line.")
    return norms


def _arcs(text: str, name: str) -> list[tuple[str, str]]:
    labels = {n: html.unescape(word).lower() for n, word in re.findall(r'(?m)^\s*(\d+)\s+"(.*)"', text)}
    arcs = re.findall(r"(?m)^\s*(\d+)\s+(\d+)", re.split(r"(?im)^\*arcs.*", text)[-1])
    try:
        return [(labels[cue], labels[response]) for cue, response in arcs]
    except KeyError as error:
        raise WordkinError(f"{name} has an arc to vertex {error.args[0]}, which has no label.") from None


def read_synonyms(gold: PathLike, *, encoding: str = "utf-8") -> Table:
    """Head words with their synonyms and opposites: `word`, `other`, `relation`. Unlabelled pairs are synonyms."""
    path, _ = locate(gold)
    sheet = read_table(path, headings=("other", "relation", *PAIR_HEADING_NAMES), encoding=encoding)
    if not len(sheet):
        raise WordkinError(f"{sheet.name} has no pairs. Give a word and a synonym on each line.")
    first, second, relation = sheet.find("word"), sheet.find("other"), sheet.find("relation")
    if first is None or second is None:
        first, second = pair_columns(sheet)
    if relation is None and len(sheet.columns) > 2:
        relation = 2
    if relation in (first, second):
        raise WordkinError(f"{sheet.name} needs two columns of words besides the relation.")
    labels = ["synonym"] * len(sheet) if relation is None else sheet.terms(relation)
    for row, label in enumerate(labels):
        if label.lower() not in _LEXICAL:
            raise sheet.error(
                row, f"{label[:40]!r} is not a relation here. Write synonym or opposite, or remove the line."
            )
    relations = [_LEXICAL[label.lower()] for label in labels]
    return Table({"word": sheet.terms(first), "other": sheet.terms(second), "relation": relations})


def read_relations(gold: PathLike, *, encoding: str = "utf-8") -> Table:
    """Labelled pairs: `concept`, `relation`, `relatum`, `relatum_pos` and `concept_class`.

    It reads BLESS, any table with a `relation` column, and two columns of hyponym and hypernym.
    """
    path, _ = locate(gold)
    sheet = read_table(path, headings=(*RELATION_HEADINGS, *PAIR_HEADING_NAMES), encoding=encoding)
    if not len(sheet):
        raise WordkinError(f"{sheet.name} has no pairs. Give a hyponym and its hypernym on each line.")
    relation, classes = sheet.find("relation", "type"), sheet.find("concept_class", "class")
    first, second = sheet.find("concept", "hyponym", "child"), sheet.find("relatum", "hypernym", "parent")
    if sheet.header is None and len(sheet.columns) == 4:  # BLESS as it is published
        first, classes, relation, second = range(4)
    elif first is None or second is None:
        first, second = pair_columns(sheet)
    if relation is None and len(sheet.columns) > 2:
        raise WordkinError(
            f"{sheet.name}: which column is the relation? Add a header that calls it 'relation'."
        )
    if relation in (first, second):
        raise WordkinError(f"{sheet.name} needs two columns of words besides the relation.")
    relata, pos = without_pos(sheet.terms(second))
    tags = sheet.find("relatum_pos", "pos")
    return Table(
        {
            "concept": without_pos(sheet.terms(first))[0],
            "relation": ["hyper"] * len(sheet) if relation is None else sheet.terms(relation),
            "relatum": relata,
            "relatum_pos": pos if tags is None else map(_pos, sheet.columns[tags]),
            "concept_class": [""] * len(sheet) if classes is None else sheet.columns[classes],
        }
    )
