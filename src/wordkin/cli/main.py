"""The entry point: run a command, and turn a user's mistake into a short message."""

import inspect
import logging
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import wordkin
from wordkin.cli import (  # noqa: F401 (importing them adds their commands)
    build_commands,
    change_commands,
    desk_commands,
    entry_commands,
    evaluation_commands,
    query_commands,
    review_commands,
    search_commands,
    thesaurus_commands,
)
from wordkin.cli.commands import COMMANDS, FAMILIES, ByJob, Strict, with_flags
from wordkin.errors import WordkinError, printable
from wordkin.runtime.progress import log, show_progress


def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Turn a body of text into a thesaurus that can say why. Start with: wordkin demo"""
    if version:
        print(f"wordkin {wordkin.__version__}")
        raise typer.Exit


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Only a command that the arguments name gets its options, since making them all would slow every start."""
    app = typer.Typer(
        name="wordkin",
        cls=ByJob,
        callback=_root,
        invoke_without_command=True,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    families = {
        name: typer.Typer(no_args_is_help=True, rich_markup_mode=None, help=text, short_help=text)
        for name, text in FAMILIES.items()
    }
    for name, function in COMMANDS.items():
        family, _, own = name.rpartition(" ")
        text = inspect.getdoc(function) or ""
        add = families.get(family, app).command(
            own, cls=Strict, help=text, short_help=text.partition("\n\n")[0]
        )
        add(with_flags(function) if own in arguments else lambda: None)
    for name, commands in families.items():
        app.add_typer(commands, name=name)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    notes = logging.StreamHandler(sys.stderr)
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        with show_progress():
            _application(arguments)(arguments, prog_name="wordkin")
    except (WordkinError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Set --memory, or ask for fewer words or neighbours.", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notes)
