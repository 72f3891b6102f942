"""`measures`: the catalogue."""

from typing import Annotated

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.errors import WordkinError, check_choice
from wordkin.runtime.progress import note


@app.command()
def measures(
    name: Annotated[str | None, Argument(help="One measure, to see all about it.")] = None,
    weightings: Annotated[bool, Option("--weightings", help="List the weightings instead.")] = False,
    format: FormatOption = None,
) -> None:
    """List the measures, and when to choose each."""
    from wordkin.results import Table
    from wordkin.scorers.measure_tables import list_measures, list_weightings

    table = list_weightings() if weightings else list_measures()
    if name is not None:
        if weightings:
            raise WordkinError("Give either a measure's name or --weightings.")
        check_choice("measure", name, table["measure"])
        table = table.take([table["measure"].index(name)])
    if chosen(format) is Format.table and name is not None:
        table = Table({"": table.columns, name: next(table.rows())}).take(range(1, len(table.columns)))
    elif chosen(format) is Format.table and not weightings:  # a terminal has no room for every column
        table = Table({column: table[column] for column in ("measure", "kind", "weighting", "when")})
        note("For a measure's equation, range and parameters: wordkin measures NAME")
    print_table(table, format)
