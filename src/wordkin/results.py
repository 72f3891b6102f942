"""What queries return: tables, neighbour lists, thesauri and explanations."""

import csv
import html
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, TextIO

import numpy as np

from wordkin.errors import UnknownWordError, check_integer, import_extra, printable

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'  # or a notebook would typeset words with a $ in them
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Kind = Literal["similarity", "distance"]

# In the order of an entry.
RELATIONS = ("synonym", "variant", "opposite", "broader", "narrower", "sibling", "derived", "related", "name")
ENTRY_COLUMNS = ("word", "neighbor", "relation", "rank", "confidence")


def display(value: object) -> str:
    """A cell as people read it: four significant digits, and nothing for an undefined value."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) and abs(value) >= 10_000 else printable(str(value))


def plain(value: object) -> object:
    """A cell as TSV and JSON hold it: None for an undefined value, and infinity as a string."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def spreadsheet_text(text: str) -> str:
    """`'=x` for `=x`, which a spreadsheet would run. `'=x` gains an apostrophe too, so the two stay apart."""
    return f"'{text}" if _FORMULA.match(text) else text


def write_table(table: "Table", file: TextIO, spell: Callable[[str], str] = str) -> None:
    """A table as TSV, with each cell of text as `spell` gives it."""
    # Some versions of `csv` quote a cell with a carriage return only if lines end in one.
    lines = SimpleNamespace(write=lambda line: file.write(line.removesuffix("\r\n") + "\n"))
    writer = csv.writer(lines, delimiter="\t", lineterminator="\r\n")
    writer.writerow(map(spell, table.columns))
    writer.writerows([spell(v) if isinstance(v, str) else plain(v) for v in row] for row in table.rows())


class Table:
    """Named columns of equal length. Iterating gives a dict for each row; `table[name]` gives a column."""

    def __init__(self, columns: Mapping[str, Iterable[Any]]) -> None:
        self.columns = {
            name: values.tolist() if isinstance(values, np.ndarray) else list(values)
            for name, values in columns.items()
        }

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], names: Sequence[str] = ()) -> "Table":
        """A table of `names`, or of every key that some row has."""
        rows = list(rows)
        names = names or list(dict.fromkeys(name for row in rows for name in row))
        return cls({name: [row.get(name) for row in rows] for name in names})

    @classmethod
    def stack(cls, tables: Sequence["Table"]) -> "Table":
        """Tables with the same columns, one under another."""
        return cls.from_rows((row for table in tables for row in table), list(tables[0].columns))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> list[Any]:
        if not isinstance(name, str) or name not in self.columns:
            raise KeyError(f"No column {name!r} among {', '.join(self.columns)}. For rows, use to_pandas().")
        return self.columns[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows())

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns.values(), strict=True)

    def take(self, positions: Iterable[int]) -> "Table":
        positions = list(positions)
        return Table({name: [values[i] for i in positions] for name, values in self.columns.items()})

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.table(self.columns)

    def to_pandas(self) -> "pd.DataFrame":
        return import_extra("pandas", "pandas").DataFrame(self.columns)

    def _shown(self, most: int = 60) -> tuple[list[list[str]], str]:
        head = self.take(range(min(len(self), most)))
        rest = f"… {len(self) - most:,} more rows" if len(self) > most else ""
        return [[display(value) for value in row] for row in (self.columns, *head.rows())], rest

    def __repr__(self) -> str:
        rows, rest = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), rest]).rstrip()

    def _repr_html_(self) -> str:
        def line(tag: str, row: list[str]) -> str:
            return (
                "<tr>"
                + "".join(
                    f'<{tag} dir="auto" style="text-align: start">{html.escape(cell)}</{tag}>' for cell in row
                )
                + "</tr>"
            )

        (header, *rows), rest = self._shown()
        body = "".join(line("td", row) for row in rows)
        return f"<table {_PLAIN}><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>{rest}"


class Tabular(ABC):
    """A result that can become a table, and through that a data frame, text or HTML."""

    @abstractmethod
    def to_table(self) -> Table: ...

    def to_pandas(self) -> "pd.DataFrame":
        return self.to_table().to_pandas()

    def _shown(self) -> tuple[str, Table]:
        """A caption, and the table that people see."""
        return "", self.to_table()

    def __repr__(self) -> str:
        caption, table = self._shown()
        return f"{printable(caption)}\n{table!r}".lstrip("\n")

    def _repr_html_(self) -> str:
        caption, table = self._shown()
        return (caption and f"<pre {_PLAIN}>{html.escape(caption)}</pre>") + table._repr_html_()


class Neighbors(list[tuple[str, float]], Tabular):
    """`(word, score)` pairs, closest first. A notebook shows them as a table."""

    def to_table(self) -> Table:
        return Table({"neighbor": [word for word, _ in self], "score": [score for _, score in self]})


@dataclass(frozen=True, eq=False, repr=False)
class Thesaurus(Mapping[str, Neighbors], Tabular):
    """The nearest neighbours of each of `words`.

    Row `i` of `neighbors` holds positions in `candidates`, closest first, padded with -1.
    """

    words: Sequence[str]
    candidates: Sequence[str]
    neighbors: np.ndarray
    scores: np.ndarray
    kind: Kind
    resolve: Callable[[str], str | None] = lambda word: word

    @cached_property
    def _rows(self) -> dict[str | None, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (word in self._rows or self.resolve(word) in self._rows)

    def __getitem__(self, word: str) -> Neighbors:
        if word not in self:
            raise UnknownWordError(f"{word!r} is not a head word of this thesaurus.")
        row = self._rows[word if word in self._rows else self.resolve(word)]
        listed = zip(self.neighbors[row].tolist(), self.scores[row].tolist(), strict=True)
        return Neighbors((self.candidates[i], score) for i, score in listed if i >= 0)

    def get(self, word: str, default: Any = None) -> Any:
        return self[word] if word in self else default  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process leaves the scorer behind, and finds words only as they are listed."""
        return Thesaurus, (self.words, self.candidates, self.neighbors, self.scores, self.kind)

    def __repr__(self) -> str:
        return f"<Thesaurus of {len(self):,} words, up to {self.neighbors.shape[1]} neighbours each>"

    def _shown(self) -> tuple[str, Table]:
        words = self.words[:20]
        lists = [", ".join(neighbor for neighbor, _ in self[word][:10]) for word in words]
        return repr(self), Table({"word": words, "nearest": lists})

    def to_table(self) -> Table:
        """One row for each neighbour: `word`, `neighbor`, `rank`, `score`."""
        rows, ranks = np.nonzero(self.neighbors >= 0)
        words = [self.words[row] for row in rows.tolist()]
        neighbors = [self.candidates[i] for i in self.neighbors[rows, ranks].tolist()]
        return Table(
            {"word": words, "neighbor": neighbors, "rank": ranks + 1, "score": self.scores[rows, ranks]}
        )

    def to_arrow(self) -> "pa.Table":
        """The columns of `to_table`, with no Python object made for a row."""
        import pyarrow as pa

        rows, ranks = np.nonzero(self.neighbors >= 0)
        return pa.table(
            {
                "word": pa.array(self.words, pa.string()).take(rows),
                "neighbor": pa.array(self.candidates, pa.string()).take(self.neighbors[rows, ranks]),
                "rank": ranks + 1,
                "score": self.scores[rows, ranks],
            }
        )

    def to_pandas(self) -> "pd.DataFrame":
        import_extra("pandas", "pandas")
        return self.to_arrow().to_pandas()


@dataclass(frozen=True, repr=False)
class Reasons(Tabular):
    """What the second word is to the first: a relation such as `synonym`, or None if it is too far off.

    `table` has each `reason` with its `share`, which is negative if it speaks against. A `count` comes with the
    `pattern` that `lines` finds so many times.
    """

    word1: str
    word2: str
    relation: str | None
    confidence: float
    table: Table

    def to_table(self) -> Table:
        return self.table

    def in_words(self) -> list[str]:
        """The reasons in favour, strongest first, each with its count and its share."""
        times = {None: "", 1: " once"}
        return [
            f"{reason}{times.get(count, f' {count} times')} ({share:.0%})"
            for reason, share, count, _ in self.table.rows()
            if share > 0
        ]

    def summary(self) -> str:
        verdict = f"{self.relation} (confidence {self.confidence:.2f})" if self.relation else "not close"
        return printable(f"{self.word1} → {self.word2}: {verdict}")

    def _shown(self) -> tuple[str, Table]:
        return self.summary(), self.table


@dataclass(frozen=True, repr=False)
class Explanation(Tabular):
    """Why two words score as they do.

    `evidence` has a row for each context, or for each step of a path. Each of `totals` that names one of
    its columns is that column's sum, and `rule` says how the score follows from them.
    """

    word1: str
    word2: str
    measure: str
    score: float
    rule: str
    evidence: Table
    totals: Mapping[str, float] = field(default_factory=dict)
    reasons: Reasons | None = None  # the pair's relation, under a model's default scoring

    def strongest(self, k: int = 10) -> Table:
        """The first `k` rows of each group of the evidence."""
        check_integer("k", k, 1)
        if "group" not in self.evidence.columns:
            return self.evidence
        counters = {group: count() for group in set(self.evidence["group"])}
        return self.evidence.take(
            n for n, group in enumerate(self.evidence["group"]) if next(counters[group]) < k
        )

    def to_table(self) -> Table:
        return self.evidence

    def summary(self) -> str:
        totals = "".join(f"; {name} = {display(total)}" for name, total in self.totals.items())
        score = display(self.score) or "undefined"
        return printable(f"{self.measure}({self.word1}, {self.word2}) = {score}\n{self.rule}{totals}")

    def _shown(self) -> tuple[str, Table]:
        relation = "" if self.reasons is None else f"{self.reasons.summary()}\n"
        return relation + self.summary(), self.strongest()
