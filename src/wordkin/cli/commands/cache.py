"""What wordkin keeps in the user's cache: `cache list` and `cache clear`."""

from typing import Annotated

from typer import Argument, Typer

from wordkin.cli.app import app
from wordkin.cli.printing import FormatOption, print_table
from wordkin.errors import check_choice
from wordkin.runtime.progress import note

cache = Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(cache, name="cache", help="See or clear what wordkin keeps in your cache folder.")


def _megabytes(size: int) -> float:
    return round(size / 1e6, 1)


@cache.command("list")
def list_parts(format: FormatOption = None) -> None:
    """List the parts of the cache, and their sizes."""
    from wordkin.results import Table
    from wordkin.runtime.cache import PARTS, cache_path, drop_outdated_indexes, part_bytes

    drop_outdated_indexes()
    rows = (
        {
            "part": part,
            "megabytes": _megabytes(part_bytes(part)),
            "holds": holds,
            "folder": str(cache_path(part)),
        }
        for part, holds in PARTS.items()
    )
    print_table(Table.from_rows(rows), format)


@cache.command()
def clear(
    parts: Annotated[
        list[str] | None, Argument(metavar="[PART...]", help="As `cache list` names them, or all.")
    ] = None,
) -> None:
    """Remove the indexes of corpora, or other parts. Each is made again when it is needed."""
    from wordkin.runtime.cache import INDEXES, PARTS, clear_part, drop_outdated_indexes

    for part in parts or ():
        check_choice("part of the cache", part, (*PARTS, "all"))
    for part in PARTS if "all" in (parts or ()) else parts or [INDEXES]:
        note(f"Removed {_megabytes(clear_part(part)):,} MB of {PARTS[part]}.")
    drop_outdated_indexes()
