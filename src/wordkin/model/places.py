"""The paths that a model records: absolute in memory, and relative to the model's folder when stored."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from wordkin.corpus.sources import is_url
from wordkin.model.model import Model

# The folders of a local file inside a URL, as in file:///data/a.txt or zip://a.txt::/data/all.zip.
_FOLDERS_IN_URL = re.compile(r"(\bfile://|\blocal://|::(?![\w+.-]+:[:/]{2}|\w+::))[^?]*[/\\]")


def local_files(model: Model) -> list[str]:
    return [path for source in model.sources if _is_absolute(path := str(source.get("path")))]


def with_relative_paths(model: Model, folder: Path) -> Model:
    """The model as it is stored in `folder`, which is a real path."""
    way_to = cache(lambda place: _way(Path(place), folder))

    def stored(path: str) -> str:
        if is_url(path):
            return _FOLDERS_IN_URL.sub(r"\1", path)
        place, name = os.path.split(path)
        return f"{way_to(place)}/{name}" if _is_absolute(path) else path

    return _with_paths(model, stored)


def with_absolute_paths(model: Model, folder: Path) -> Model:
    """The model that was read from `folder`. A path that is stored as absolute stays as it is."""
    real = os.path.realpath(folder)
    starts = {"..": f"{real}/..", ".": real, "~": os.path.realpath(_home())}

    def found(path: str) -> str:
        start, _, rest = path.partition("/")
        return os.path.normpath(f"{starts[start]}/{rest}") if start in starts else path

    return _with_paths(model, found)


def _with_paths(model: Model, change: Callable[[str], str]) -> Model:
    sources = [
        {**source, "path": change(source["path"])} if isinstance(source.get("path"), str) else source
        for source in model.sources
    ]
    reading = model.settings.reading
    if reading.parser is not None:
        reading = replace(reading, parser=change(reading.parser))
    return replace(model, sources=sources, settings=replace(model.settings, reading=reading))


def _way(place: Path, model: Path) -> str:
    """The way from a model to a folder that names the fewest folders.

    Links give a folder several spellings. From outside the home folder, `~` saves naming the user.
    """
    home, ways = Path(os.path.realpath(_home())), []
    for start in place, *place.parents:
        rest = place.relative_to(start)
        if ".." in rest.parts:  # after a link, `..` cannot be taken at its word
            break
        spelled = Path(os.path.realpath(start)) / rest
        if spelled.is_relative_to(home) and not model.is_relative_to(home):
            ways.append(("~", *spelled.relative_to(home).parts))
        with suppress(ValueError):  # on Windows, no way leads to another drive
            parts = Path(os.path.relpath(spelled, model)).parts
            ways.append(parts if parts[:1] == ("..",) else (".", *parts))
    return "/".join(min(ways, key=lambda way: sum(p not in ("..", ".", "~") for p in way), default=("..",)))


def _home() -> str:
    return os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for an account that has none)


def _is_absolute(path: str) -> bool:
    return os.path.isabs(path)  # noqa: PTH117 (a Path for each of 100,000 files is slow)
