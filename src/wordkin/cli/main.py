"""The entry point: run a command, and turn a user's mistake into a short message."""

import logging
import sys
from collections.abc import Sequence

import click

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
from wordkin.cli.commands import COMMANDS, FAMILIES, JOBS, Family, runnable
from wordkin.errors import WordkinError, printable
from wordkin.runtime.progress import log, show_progress


def _program(arguments: Sequence[str]) -> click.Command:
    """Only a command that the arguments name gets its options, since making them all would slow every start."""
    families = {name: Family(name=name, help=text) for name, text in FAMILIES.items()}
    program = Family(
        JOBS,
        commands=dict(families),
        help="Turn a body of text into a thesaurus that can say why. Start with: wordkin demo",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name, function in COMMANDS.items():
        family, _, own = name.rpartition(" ")
        families.get(family, program).add_command(
            runnable(own, function) if own in arguments else click.Command(own, help=function.__doc__)
        )
    return click.version_option(
        wordkin.__version__, message="wordkin %(version)s", help="Print the version."
    )(program)


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    notes = logging.StreamHandler(sys.stderr)
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        with show_progress():
            _program(arguments)(arguments, prog_name="wordkin")
    except (WordkinError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Set --memory, or ask for fewer words or neighbours.", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notes)
