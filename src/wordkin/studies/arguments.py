"""What both studies do with their arguments."""

import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from wordkin.errors import WordkinError, check_choice
from wordkin.io.output import PathLike
from wordkin.scorers.network import WordNet
from wordkin.studies.steps import checksum

READING = ("parser", "document", "text_field", "encoding")

Options = Mapping[str, Any]
Settings = TypeVar("Settings")
Read = TypeVar("Read")


def split_options(group: type[Settings], options: Options) -> tuple[Settings, dict[str, Any]]:
    """A study's own settings, and those for reading its corpus."""
    names = [option.name for option in fields(group)]  # type: ignore[arg-type]
    for name in options:
        check_choice("option", name, [*names, *READING])
    return group(**{name: options[name] for name in names if name in options}), {
        name: options[name] for name in READING if name in options
    }


def described_options(options: Options) -> str:
    """A model's build options, as `wordkin.build` takes them."""
    given = {name: value for name, value in options.items() if value is not None}
    return ", ".join(f"{name}={'[…]' if isinstance(v, list) else repr(v)}" for name, v in given.items())


def local_paths(*arguments: object) -> list[PathLike]:
    """The files and folders among a study's arguments, which its output must leave alone."""
    return [Path(given).expanduser() for given in arguments if isinstance(given, str | os.PathLike)]


def open_wordnet(wordnet: PathLike | WordNet, ic: PathLike | None = None) -> tuple[WordNet, str]:
    """The wordnet, and a checksum of all that it holds."""
    net = wordnet if isinstance(wordnet, WordNet) else WordNet.load(wordnet)
    net = net if ic is None else WordNet(net.graph, ic)
    arrays = [getattr(net.graph, field.name) for field in fields(net.graph) if field.name != "about"]
    about = {name: value for name, value in net.graph.about.items() if name != "files"}
    return net, checksum(arrays, about, net.information)


def read_gold(read: Callable[..., Read], reading: Options) -> Read:
    """Like a stop list, gold data beside a corpus in another encoding may be in either."""
    try:
        return read(encoding="utf-8")
    except WordkinError:
        if reading.get("encoding", "utf-8") == "utf-8":
            raise
        return read(encoding=reading["encoding"])
