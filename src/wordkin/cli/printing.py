"""Printing results: a table aligned on a terminal, as TSV in a pipe or as JSON; and corpus lines."""

import json
import shutil
import sys
from enum import StrEnum
from itertools import groupby
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from wordkin.cli.parameters import Option
from wordkin.errors import printable

if TYPE_CHECKING:
    from rich.text import Text

    from wordkin.analysis.senses import Senses
    from wordkin.concordance.lines import Line, Lines
    from wordkin.results import Table


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    json = "json"


FormatOption = Annotated[
    Format | None, Option("--format", help="A table on a terminal and TSV in a pipe, unless given.")
]


def chosen(format: Format | None) -> Format:
    return format or (Format.table if sys.stdout.isatty() else Format.tsv)


def shown(text: str) -> str:
    """Text in a format for programs: exact in a pipe, and printable on a terminal."""
    return printable(text) if sys.stdout.isatty() else text


def print_table(table: "Table", format: Format | None, *, for_spreadsheet: bool = False) -> None:
    from wordkin.results import plain, spreadsheet_text, write_table

    match chosen(format):
        case Format.table:
            _print_aligned(table)
        case Format.tsv:
            piped = spreadsheet_text if for_spreadsheet else str
            write_table(table, sys.stdout, printable if sys.stdout.isatty() else piped)
        case Format.json:
            rows = [{name: plain(value) for name, value in row.items()} for row in table]
            text = json.dumps(rows, ensure_ascii=False, indent=1)
            # JSON's own escapes keep it both valid and exact.
            print(text if shown(text) == text else json.dumps(rows, indent=1))


def _print_aligned(table: "Table") -> None:
    import rich.box
    import rich.table
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    from wordkin.results import display

    cells = [[display(value) for value in column] for column in table.columns.values()]
    aligned = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    narrowest = 0  # a line may wrap at a space, but a word is never cut: people copy them
    for name, values, texts in zip(map(printable, table.columns), table.columns.values(), cells, strict=True):
        numeric = all(isinstance(value, int | float | None) for value in values)
        longest = max((cell_len(word) for text in (name, *texts) for word in text.split()), default=0)
        whole = max(map(cell_len, (name, *texts))) <= 24
        longest = max(map(cell_len, (name, *texts))) if whole else min(longest, 60)
        aligned.add_column(
            Text(name),
            justify="right" if numeric else "left",
            min_width=longest,
            no_wrap=whole,
            overflow="fold",
        )
        narrowest += longest + 2
    for row in zip(*cells, strict=True):
        aligned.add_row(*map(Text, row))
    Console(width=max(shutil.get_terminal_size((200, 0)).columns, narrowest)).print(aligned)


def print_entries(entries: "Table") -> None:
    """On a terminal: under each head word, a line for each relation."""
    import rich.table
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, width=shutil.get_terminal_size((120, 0)).columns)
    for number, (word, rows) in enumerate(groupby(entries, lambda row: row["word"])):
        grid = rich.table.Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        grid.add_column(style="cyan", min_width=8, no_wrap=True)
        grid.add_column(overflow="fold")
        for relation, own in groupby(rows, lambda row: row["relation"]):
            listed = [Text(printable(row["neighbor"])) + _confidence(row) for row in own]
            grid.add_row(relation, Text(", ").join(listed))
        if number:
            console.print()
        console.print(Text(printable(word), "bold"))
        with console.capture() as captured:
            console.print(grid)
        print(*map(str.rstrip, captured.get().splitlines()), sep="\n")


def _confidence(row: dict[str, Any]) -> "Text":
    """Related words and names go by closeness, so theirs would only distract."""
    from rich.text import Text

    return Text("" if row["relation"] in ("related", "name") else f" {row['confidence']:.0%}", "dim")


def print_concordance(lines: "Lines", senses: "Senses | None") -> None:
    """On a terminal, with the matches in one column."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    files = {line.file for line in lines}
    short = len({PurePath(file).name for file in files}) == len(files)

    def place(line: "Line") -> str:
        number = f":{line.line}" if line.place == "line" else f", {line.place} {line.line}"
        where = f"{PurePath(line.file).name if short else line.file}{number}"
        return printable(f"{where} ({cited})" if (cited := line.citation(lines.cited)) else where)

    margin = max((cell_len(place(line)) for line in lines), default=0) + 2
    room = max(console.width - margin, 30)
    for number, run in groupby(lines, lambda line: line.sense):
        if senses is not None:
            console.print(Text(sense_heading(senses, number), "bold"))
        for line in run:
            where = Text(place(line) + " " * (margin - cell_len(place(line))), "dim")
            console.print(Text.assemble(where, _centred(line, room)), soft_wrap=True)


def sense_heading(senses: "Senses", number: int | None) -> str:
    if not number:
        return "\nNo clear sense"
    return printable(f"\nSense {number}: {', '.join(word for word, _ in senses[number - 1].neighbors[:6])}")


def _centred(line: "Line", room: int) -> "Text":
    """Brackets mark the match where there is no colour."""
    from rich.cells import cell_len
    from rich.text import Text

    text = Text(line.text)
    for span in line.partners:
        text.stylize("bold cyan", *span)
    start, end = line.match
    side = room // 2 - 4
    first = next(n for n in range(max(start - side, 0), start + 1) if cell_len(line.text[n:start]) <= side)
    padding = " " * (side - cell_len(line.text[first:start]))
    centred = Text.assemble(
        padding, text[first:start], (f"[{line.text[start:end]}]", "bold yellow"), text[end:]
    )
    centred.truncate(room)
    return centred
