"""Reading a synonyms file of Solr, Elasticsearch or OpenSearch.

`a, b, c` makes each term find the others, and `a, b => c, d` makes those on the left find those on the right.
A backslash escapes the next character, `#` starts a line of remarks, and a word may end in a weight: `c|0.5`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wordkin.errors import WordkinError, counted
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.review.rules import query_words
from wordkin.runtime.progress import note

MAX_PAIRS = 500_000

_PIECE = re.compile(r"\\.|=>|.")
_WEIGHT = re.compile(r"\|(\d*\.?\d+(?:[eE]-?\d+)?)(?!\S)")
_OTHER_FORMATS = {
    "JSON, as Solr's managed synonyms are": re.compile(r'\s*[\[{]\s*["{]'),
    "WordNet's Prolog": re.compile(r"\s*s\(\d{9},"),
    "a review file or another table": re.compile(r"(?i)\s*word[\t,;]neighbou?r[\t,;]"),
}


class Mapped(NamedTuple):
    line: int
    word: str
    neighbor: str
    weight: float


def read_synonyms(path: PathLike, encoding: str = "utf-8") -> list[Mapped]:
    """Each pair once, in each direction that holds, with the first line that gives it."""
    name, text = shown_name(path), read_text(path, encoding=encoding)
    for what, start in _OTHER_FORMATS.items():
        if start.match(text):
            raise WordkinError(
                f"{name} looks like {what}. Give lines such as 'sofa, couch' or 'tv => television'."
            )
    pairs: dict[tuple[str, str], Mapped] = {}
    idle, replacing, tried = [], 0, 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        sides = _sides(line)
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise WordkinError(
                f"{name}, line {number}: {line[:60]!r} needs one '=>', with a term on each side."
            )
        if (tried := tried + len(sides[0]) * len(sides[-1])) > MAX_PAIRS:
            raise WordkinError(f"{name}, line {number}: the file makes over {MAX_PAIRS:,} pairs. Split it.")
        found = list(_pairs(number, sides[0], sides[-1]))
        for pair in found:
            pairs.setdefault((pair.word, pair.neighbor), pair)
        if not found:
            idle.append(number)
        replacing += any(not _own_terms(word, sides[-1]) for word, _ in sides[0])
    if not pairs:
        raise WordkinError(f"{name} has no synonyms. Give lines such as 'sofa, couch' or 'tv => television'.")
    if idle:
        note(f"{name}: passed over {counted(len(idle), 'line')} with no second term, such as line {idle[0]}.")
    if replacing:
        note(
            f"{name}: on {counted(replacing, 'line')} a word is replaced. A review's rules keep the query's word too."
        )
    return list(pairs.values())


_Terms = list[tuple[str, float]]


def _sides(line: str) -> list[_Terms]:
    sides = [[""]]
    for piece in _PIECE.findall(line):
        if piece == "=>":
            sides.append([""])
        elif piece == ",":
            sides[-1].append("")
        else:
            sides[-1][-1] += piece[-1]
    return [[term for term in map(_weighted, side) if term[0]] for side in sides]


def _weighted(term: str) -> tuple[str, float]:
    """No rule outweighs the query's own word, so a weight over 1 is 1."""
    weight = min([1.0, *map(float, _WEIGHT.findall(term))])
    return " ".join(_WEIGHT.sub("", term).split()), weight


def _own_terms(word: str, terms: _Terms) -> set[str]:
    """The terms that only keep a word in the query: itself, or each of its words, as wordkin writes them."""
    own, listed = query_words(word), {term: query_words(term) for term, _ in terms}
    whole = {term for term, words in listed.items() if term == word or (own and words == own)}
    parts = {term: words[0] for term, words in listed.items() if len(words) == 1 and words[0] in own}
    return whole or (set(parts) if set(parts.values()) == set(own) else set())


def _pairs(line: int, left: _Terms, right: _Terms) -> Iterator[Mapped]:
    for word, _ in left:
        own = _own_terms(word, right)
        yield from (Mapped(line, word, term, weight) for term, weight in right if term not in own)
