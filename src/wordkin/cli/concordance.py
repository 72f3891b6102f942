"""Printing corpus lines on a terminal, with their matches in one column."""

from itertools import groupby
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from wordkin.errors import printable

if TYPE_CHECKING:
    from wordkin.analysis.senses import Senses
    from wordkin.concordance.lines import Line, Lines


def print_concordance(lines: "Lines", senses: "Senses | None") -> None:
    console = Console(highlight=False)
    files = {line.file for line in lines}
    short = len({PurePath(file).name for file in files}) == len(files)

    def place(line: "Line") -> str:
        return printable(f"{PurePath(line.file).name if short else line.file}:{line.line}")

    margin = max((cell_len(place(line)) for line in lines), default=0) + 2
    room = max(console.width - margin, 30)
    for number, run in groupby(lines, lambda line: line.sense):
        if senses is not None:
            near = ", ".join(word for word, _ in senses[number - 1].neighbors[:6]) if number else ""
            console.print(
                Text(printable(f"\nSense {number}: {near}") if number else "\nNo clear sense", "bold")
            )
        for line in run:
            where = Text(place(line) + " " * (margin - cell_len(place(line))), "dim")
            console.print(Text.assemble(where, _centred(line, room)), soft_wrap=True)


def _centred(line: "Line", room: int) -> Text:
    """Brackets mark the match where there is no colour."""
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
