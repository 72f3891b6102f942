"""Choosing documents by their fields: the conditions of `--where`, and the groups of `--by`.

A group is the subcorpus that one more condition gives, so the two cannot disagree about a value.
"""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from wordkin.corpus.formats import Document, Fields
from wordkin.errors import WordkinError, near_spellings

MAX_GROUPS = 1000
MAX_CITED_CHARACTERS = 200

_LISTED = 30  # columns or values in a message
_CONDITION = re.compile(r"(?s)(.+?)\s*(!=|>=|<=|==?|[<>])\s*(.*)")
_WHOLE = re.compile(r"(-?\d+)[.]0+")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = tuple(
    re.compile(pattern + r"(?:[t, ]+\d\d?:\d\d.*)?")
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?:(?P=mark)(?P<day>\d\d?))?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?:\w+, )?(?:(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?[ -])?(?P<month>[^\W\d]+)\.?,?[ -](?P<year>\d{4})",
        r"(?:\w+, )?(?P<month>[^\W\d]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
        r"\d\d?[-/](?:\d\d?[-/])?(?P<year>\d{4})",  # either of the others may be the month
    )
)
_DATE_COLUMN = re.compile(r"(?i)(^|[\W_])date$")
_PACKED_DATE = re.compile(r"(\d{4})(0\d|1[012])([0-3]\d)")


# Fields and their values


def flat(fields: Fields, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested fields under dotted names."""
    for name, value in fields.items():
        if isinstance(value, dict) and prefix.count(".") < 8:
            yield from flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def find_column(column: str, columns: Iterable[str]) -> str | None:
    """The one of that name, or else one that differs only in letter case."""
    alike = [name for name in columns if name.strip().casefold() == column.casefold()]
    return column if column in alike else next(iter(alike), None)


def written(value: Any) -> list[str]:
    """A field's value as text, or each of a list of them. A missing one is empty."""
    if isinstance(value, list | tuple):
        return [written(item)[0] for item in value] or [""]
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return [""]
    text = str(value).strip().removesuffix(" 00:00:00")  # a workbook gives a date its midnight
    return [whole[1] if (whole := _WHOLE.fullmatch(text)) else text]


def _values(fields: Fields, column: str) -> list[str] | None:
    if column not in fields:
        fields = dict(flat(fields))
        if (found := find_column(column, fields)) is None:
            return None
        column = found
    return written(fields[column])


def _key(value: str) -> str:
    """What the spellings of one value have in common."""
    if len(value) < 30 and ":" not in value and len(date := _date(value) or ()) == 3:
        return "{}-{}-{}".format(*date)
    return unicodedata.normalize("NFC", value.casefold())


def _number(value: str) -> float | None:
    value = value.replace(",", ".") if re.fullmatch(r"-?\d+,(\d\d?|\d{4,})", value) else value
    return float(value) if _NUMBER.fullmatch(value) else None


@lru_cache(1 << 16)
def _date(value: str, column: str = "") -> tuple[int, ...] | None:
    """The year, month and day, as far as they are certain. A whole number is a year."""
    if "date" in column.casefold() and (packed := _PACKED_DATE.fullmatch(value)):
        return tuple(map(int, packed.groups()))
    if re.fullmatch(r"\d{5}", value) and _DATE_COLUMN.search(column):
        raise WordkinError(
            f"The {column} {value!r} looks like a spreadsheet's count of days. Save the dates like 1990-01-31."
        )
    if _number(value) is not None:
        return (int(value),) if re.fullmatch(r"-?\d{1,18}", value) else None
    for found in filter(None, (pattern.fullmatch(value.casefold()) for pattern in _DATES)):
        year, month, day = (found.groupdict().get(part) or "" for part in ("year", "month", "day"))
        month = str(_MONTHS.index(month[:3]) + 1) if month[:3] in _MONTHS else month
        if not month.isdecimal() or not 1 <= int(month) <= 12:
            return (int(year),)
        return tuple(int(part) for part in (year, month, day) if part)
    return None


# Conditions


class _Range(NamedTuple):
    """Both ends belong to it. An empty one is open."""

    low: str
    high: str

    @classmethod
    def parse(cls, text: str) -> "_Range | None":
        ends = [end.strip() for end in text.split("..")]
        is_range = len(ends) == 2 and any(ends)
        if is_range and all(_number(end) is not None or _date(end) for end in ends if end):
            if ":" in text:
                raise WordkinError(f"The range {text} has a time of day. Give whole days, like 1990-01-31.")
            return cls(*ends)
        return None

    def holds(self, value: str, column: str) -> bool:
        return _reaches(value, self.low, column, 1) and _reaches(value, self.high, column, -1)


def _reaches(value: str, end: str, column: str, direction: int) -> bool:
    """Whether a value is at least, or with a `direction` of -1 at most, the end of a range."""
    if not end:
        return True
    date, limit = _date(value, column), _date(end, column)
    if date is None or limit is None:
        number, bound = _number(value), _number(end)
        return number is not None and bound is not None and direction * (number - bound) >= 0
    for own, other in zip(date, limit, strict=False):
        if own != other:
            return direction * (own - other) > 0
    whole_year = (limit[0], 1, 1) if direction > 0 else (limit[0], 12, 31)
    if limit[len(date) :] != whole_year[len(date) : len(limit)]:
        raise WordkinError(
            f"It is unclear on which side of {end} the {column} {value!r} falls. "
            "Give the range in whole years, or write the dates like 1990-01-31."
        )
    return True


class Condition:
    """`COLUMN=VALUE` or `COLUMN!=VALUE`, with a list of values and ranges. Quotes make one plain value.

    Without them `Sand, George` may be one value or two. It stands for both until the corpus has shown which.
    """

    def __init__(self, text: str) -> None:
        found = _CONDITION.fullmatch(text.strip())
        if found is None or found[2] in ("<", ">"):
            raise WordkinError(
                f"--where {text!r} is not a condition. Write it like party=Whig, party!=Whig or year=1900..1950."
            )
        self.text, self.column, self.negated = text, found[1], found[2] == "!="
        self.whole = {">=": "{}..", "<=": "..{}"}.get(found[2], "{}").format(found[3])
        self.items = [written(item)[0] for item in _listed_values(self.whole)]
        self._ranges = {
            item: span for item in self.items if f'"{item}"' not in text and (span := _Range.parse(item))
        }
        self.may_be_one = len(self.items) > 1 and not self.whole.startswith('"')
        self._plain = {_key(item): item for item in self.items if item not in self._ranges}
        if self.may_be_one:
            self._plain[_key(self.whole)] = self.whole

    def matching(self, value: str) -> list[str]:
        """Those of its items that a value matches."""
        found = [item for item, span in self._ranges.items() if span.holds(value, self.column)]
        plain = self._plain.get(_key(value))
        return found if plain is None else [*found, plain]


def _listed_values(text: str) -> list[str]:
    try:
        return next(csv.reader([text], skipinitialspace=True, strict=True)) or [""]
    except csv.Error:
        return [text]


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', '""')) if re.search(r'^=|[,"\r\n]|\.\.', value) else value


def conditions(where: Any) -> tuple[str, ...]:
    """The option `where` as a model records it, from a condition, several, or a dict of columns and values."""
    if isinstance(where, Mapping):
        where = [f"{column}={_spelled(value)}" for column, value in where.items()]
    listed = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    if not all(isinstance(text, str) for text in listed):
        raise WordkinError(
            f'where must be like "year=1900..1950", a list of such, or {{"year": 1900}}, not {where!r:.40}.'
        )
    return tuple(Condition(text).text for text in listed)


def _spelled(value: Any) -> str:
    if isinstance(value, range) and value.step == 1 and value:
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, str) and _Range.parse(value):
        return value
    if isinstance(value, str) or not isinstance(value, Iterable):
        return _quoted(written(value)[0])
    items = [_spelled(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if not items:
        raise WordkinError(f"where has no values in {value!r}, so it would choose nothing.")
    return ",".join(items)


# Groups


@dataclass(frozen=True)
class Grouping:
    """`COLUMN`, or `COLUMN:N` for spans of N years. Each span starts at a multiple of N."""

    column: str
    span: int | None = None

    @classmethod
    def parse(cls, by: object) -> "Grouping":
        found = re.fullmatch(r"(?s)(.+?)(?:: *(-?[\d.]+))?", by.strip()) if isinstance(by, str) else None
        if found is None or not re.fullmatch(r"[1-9]\d{0,8}", found[2] or "1"):
            raise WordkinError(f"--by takes a column, such as party, or spans, such as year:10, not {by!r}.")
        return cls(found[1], int(found[2]) if found[2] else None)

    def group(self, value: str) -> str:
        """Empty for a value that belongs to none."""
        if self.span is None:
            return value
        if (date := _date(value, self.column)) is None:
            return ""
        first = date[0] - date[0] % self.span
        return f"{first}..{first + self.span - 1}"

    def condition(self, group: str) -> str:
        return f"{self.column}={group if self.span else _quoted(group)}"

    def name(self, group: str) -> str:
        if self.span is None:
            return group
        return group.partition("..")[0] if self.span == 1 else group.replace("..", "-")


# Choosing


@dataclass
class Seen:
    """What the documents have shown so far, from which mistakes in the conditions are told."""

    values: dict[str, dict[str, None]] = field(
        default_factory=dict
    )  # the first few, of each column asked for
    columns: dict[str, None] = field(default_factory=dict)  # of the documents that lack one of those
    matched: set[tuple[str, str]] = field(default_factory=set)  # a condition, and an item of it
    groups: dict[str, str] = field(default_factory=dict)  # each group's key, and its first spelling
    passed_over: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Seen") -> None:
        for column, values in other.values.items():
            self.values.setdefault(column, {}).update(values)
        self.columns |= other.columns
        self.matched |= other.matched
        self.groups |= {key: group for key, group in other.groups.items() if key not in self.groups}
        self.passed_over += other.passed_over


class Chooser:
    """Says to which groups a document belongs. With no `grouping` there is one, whose key is empty."""

    def __init__(self, where: Sequence[str] = (), grouping: Grouping | None = None) -> None:
        self.conditions, self.grouping, self.seen = [Condition(text) for text in where], grouping, Seen()

    def __bool__(self) -> bool:
        return bool(self.conditions or self.grouping)

    def chosen(self, documents: Iterable[Document]) -> Iterable[Document]:
        return (document for document in documents if self.groups(document[2])) if self else documents

    def groups(self, fields: Fields) -> list[str]:
        """The keys of its groups. A field that is a list may give it several."""
        met = [self._meets(condition, fields) for condition in self.conditions]  # each must see the values
        if self.grouping is None:
            return [""] if all(met) else []
        values = self._values(fields, self.grouping.column)
        if not all(met):
            return []
        groups = {_key(group): group for group in map(self.grouping.group, values) if group}
        for key, group in groups.items():
            self.seen.groups.setdefault(key, group)
        if not groups:
            self.seen.passed_over[self.grouping.column] += 1
        self._check_groups()
        return list(groups)

    def _values(self, fields: Fields, column: str) -> list[str]:
        values = _values(fields, column)
        if values is None:
            if len(self.seen.columns) <= _LISTED:
                self.seen.columns.update((name, None) for name, _ in flat(fields))
            return [""]
        if len(seen := self.seen.values.setdefault(column, {})) <= MAX_GROUPS:
            seen.update((value[:MAX_CITED_CHARACTERS], None) for value in values)
        return values

    def _meets(self, condition: Condition, fields: Fields) -> bool:
        items = [
            item for value in self._values(fields, condition.column) for item in condition.matching(value)
        ]
        self.seen.matched.update((condition.text, item) for item in items)
        return bool(items) != condition.negated

    def _check_groups(self) -> None:
        if self.grouping and len(self.seen.groups) > MAX_GROUPS:
            column = self.grouping.column
            raise WordkinError(
                f"--by {column} gives more than {MAX_GROUPS:,} groups, which is the limit. "
                f"Choose some with --where, or take wider spans of years, as in --by {column}:10."
            )

    def check(self, other_columns: Iterable[str] = ()) -> None:
        """Once all documents are seen, refuse a column that none has, or a value that matches none."""
        seen = self.seen
        for asking in filter(None, [*self.conditions, self.grouping]):
            if asking.column not in seen.values:
                raise unknown_column(asking.column, list(dict.fromkeys([*other_columns, *seen.columns])))
        for condition in self.conditions:
            self._check_values(condition)
        self._check_groups()
        if self.grouping and seen.passed_over and not seen.groups:
            column, wanted = self.grouping.column, "a year or a date" if self.grouping.span else "a value"
            raise WordkinError(
                f"--by {column}: no document has {wanted} there. It holds: {_listed(seen.values[column])}."
            )

    def _check_values(self, condition: Condition) -> None:
        matched = {item for text, item in self.seen.matched if text == condition.text}
        if condition.may_be_one and condition.whole in matched:
            if len(matched) == 1:
                return
            several = ",".join(f'"{item}"' for item in condition.items)
            raise WordkinError(
                f"--where {condition.text} may be one value or several, since the corpus has both. Write "
                f"'{condition.column}={_quoted(condition.whole)}' or '{condition.column}={several}'."
            )
        values = self.seen.values[condition.column]
        for item in (item for item in condition.items if item not in matched):
            item = item if matched else condition.whole
            near = near_spellings(item, list(values)) if _date(item) is None else []
            hint = f" Did you mean {near[0]!r}?" if near else ""
            if _date(item) and any(_date(value, condition.column) for value in values):
                hint = f" A range of years or dates is written like {item}..{item}."
            raise WordkinError(
                f"--where {condition.text}: no document's {condition.column} matches {item!r}.{hint} "
                f"It holds: {_listed(values)}."
            )


def unknown_column(column: str, columns: list[str]) -> WordkinError:
    if not columns:
        return WordkinError(
            f"There is no column {column!r}: the documents have no fields. Give a table with --metadata."
        )
    listed = ", ".join(repr(name[:40]) for name in islice(columns, _LISTED))
    return WordkinError(f"There is no column {column!r}. The columns are: {listed}.")


def _listed(values: Iterable[str]) -> str:
    shown = [repr(value[:40]) for value in sorted(values, key=lambda value: (_number(value) or 0, value))]
    if len(shown) > _LISTED:
        shown[_LISTED // 2 : -_LISTED // 2] = ["…"]
    return ", ".join(shown)
