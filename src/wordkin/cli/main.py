"""The entry point: run a command, and turn a user's mistake into a short message."""

import inspect
import logging
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from typer.models import CommandInfo

from wordkin.cli import commands
from wordkin.cli.app import app
from wordkin.errors import WordkinError, printable
from wordkin.runtime.progress import log, show_progress

for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")

# `--help` lists the commands in the order of a user's work, and wraps their first lines whole.
_ORDER = (
    *("demo", "build", "info", "similar", "score", "explain", "collocates", "lines", "senses", "serve"),
    *("thesaurus", "export", "clusters", "compare", "measures", "evaluate"),
)


def _place(command: CommandInfo) -> int:
    name = command.name or getattr(command.callback, "__name__", "")
    return _ORDER.index(name) if name in _ORDER else len(_ORDER)


app.registered_commands.sort(key=_place)
for command in app.registered_commands:
    command.short_help = (inspect.getdoc(command.callback) or "").partition("\n\n")[0]


def main(arguments: Sequence[str] | None = None) -> None:
    notes = logging.StreamHandler(sys.stderr)
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        with show_progress():
            app(arguments, prog_name="wordkin")
    except (WordkinError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Set --memory, or ask for fewer words or neighbours.", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notes)
