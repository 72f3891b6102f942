"""Sketches and examples on a terminal."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

from wordkin.cli.printing import sense_heading
from wordkin.errors import printable

if TYPE_CHECKING:
    import rich.table

    from wordkin.analysis.senses import Senses
    from wordkin.results import Table


def print_sketch(sketch: "Table") -> None:
    """A block for each heading, side by side as far as there is room."""
    from rich.columns import Columns
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    for pos, section in groupby(sketch, lambda row: row["pos"]):
        rows = list(section)
        words = " and ".join(rows[0][name] for name in ("word", "word1", "word2") if name in rows[0])
        console.print(Text(printable(f"\n{words} as {pos}\n" if pos else f"\n{words}\n"), "bold underline"))
        for_headings = [list(own) for _, own in groupby(rows, lambda row: row["heading"])]
        if "word" in rows[0]:
            console.print(Columns([_block(own[0]["heading"], own) for own in for_headings], padding=(1, 4)))
            continue
        for own in for_headings:
            console.print(Text(printable(own[0]["heading"]), "bold"))
            sides = groupby(own, lambda row: row["goes_with"])
            console.print(
                Columns([_block(f"with {side}", list(some)) for side, some in sides], padding=(1, 4)), ""
            )


def _block(title: str, rows: list[dict[str, Any]]) -> "rich.table.Table":
    import rich.table
    from rich.text import Text

    from wordkin.results import display

    counts = [name for name in rows[0] if name.startswith("count")]
    lines = rich.table.Table.grid(padding=(0, 1))
    for justify in "left", *["right"] * len(counts), "left":
        lines.add_column(justify=justify)  # type: ignore[arg-type]
    for row in rows:
        figures = (display(row[name]) for name in counts)
        lines.add_row(Text(display(row["collocate"])), *figures, Text(display(row["phrase"]), "dim"))
    block = rich.table.Table.grid()
    block.add_row(Text(printable(title), "bold cyan"))
    block.add_row(lines)
    return block


def print_examples(examples: "Table", senses: "Senses | None", cite: bool) -> None:
    """Brackets mark the word where there is no colour."""
    from pathlib import PurePath

    from rich.console import Console
    from rich.text import Text

    from wordkin.concordance.lines import citation, telling

    console, names = Console(highlight=False), list(examples.columns)
    fields = names[names.index("place" if "place" in names else "line") + 1 :]
    rows: list[dict[str, Any]] = [
        row | {"": {name: row[name] for name in fields if row[name]}} for row in examples
    ]
    cited = fields if cite else telling(fields, [row[""] for row in rows])
    for number, own in groupby(rows, lambda row: row.get("sense")):
        if senses is not None:
            console.print(Text(sense_heading(senses, number), "bold"))
        for row in own:
            text, start, end = row["sentence"], row["start"], row["end"]
            place = ":" if row.get("place", "line") == "line" else f", {row['place']} "
            where = f"{PurePath(row['file']).name}{place}{row['line']}"
            source = "; ".join(filter(None, (citation(row[""], cited), where)))
            marked = f"[{text[start:end]}]", "bold yellow"
            line = Text.assemble(text[:start], marked, text[end:], (printable(f"  ({source})"), "dim"))
            console.print(line, soft_wrap=True)
