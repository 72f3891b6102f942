"""A command's own parameters, as in `k: Annotated[int, Option("-k", help=…)] = 10`, and what Click makes of them."""

import glob
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, get_args

import click

from wordkin import options

_FILES = {"CORPUS...", "MODEL...", "GOLD...", "FILE..."}


@dataclass(frozen=True, kw_only=True)
class Argument:
    metavar: str = ""
    help: str = ""


class Option:
    """Without `flags`, it is spelled as its parameter is. A `help` that is slow to make may be a function."""

    def __init__(self, *flags: str, metavar: str = "", help: str | Callable[[], str] = "") -> None:
        self.flags, self.metavar, self.help = flags, metavar, help


def own_parameter(parameter: inspect.Parameter) -> click.Argument | click.Option:
    annotation, about = get_args(parameter.annotation) or (parameter.annotation, Argument())
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    kind: Any = list if annotation == list[str] else annotation
    required = parameter.default is parameter.empty
    common = _typed(kind) | {"required": required} | ({} if required else {"default": parameter.default})
    if about.metavar in _FILES and sys.platform == "win32":
        common["callback"] = lambda _context, _parameter, names: _expanded(names) or None
    if isinstance(about, Argument):
        shown = about.metavar or parameter.name.upper()
        return click.Argument(
            [parameter.name],
            nargs=-1 if common.pop("multiple", False) else 1,
            metavar=shown if required else f"[{shown}]",
            help=about.help or None,
            **common,
        )
    flags = about.flags or [options.flag(parameter.name)]
    meaning = about.help() if callable(about.help) else about.help
    if not required:
        meaning += options.about_default(parameter.default, flags[0].partition("/")[0])
    choices = "|".join(choice.value for choice in kind) if issubclass(kind, Enum) else ""
    shown = about.metavar or choices or ("N" if kind is int else "")
    return click.Option([*flags, parameter.name], metavar=shown or None, help=meaning, **common)


def declared_parameter(about: options.Option) -> click.Option:
    assert about.kind
    return click.Option(
        [about.flag, about.name], metavar=about.placeholder or None, help=about.meaning, **_typed(about.kind)
    )


def _expanded(names: tuple[str, ...]) -> list[str]:
    """Windows' shells leave `*` and `?` to the program. No file's name there holds either, but it may hold `[`."""
    found = [glob.glob(name.replace("[", "[[]")) or [name] for name in names]  # noqa: PTH207 (it may be absolute)
    return [path for paths in found for path in sorted(paths)]


def _typed(kind: type) -> dict[str, Any]:
    if kind is bool:
        return {"is_flag": True}
    if kind is list:
        return {"multiple": True, "callback": lambda _context, _parameter, values: list(values) or None}
    if kind is Path:
        return {"type": click.Path(readable=False, path_type=Path)}  # its reader says what is wrong
    if issubclass(kind, Enum):
        return {"type": click.Choice(list(kind))}
    return {"type": kind}
