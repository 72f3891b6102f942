"""The folder that `--by` writes: a model for each group, under a name that is safe on every system."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from wordkin.errors import WordkinError, counted, some_of
from wordkin.io.paths import PathLike, user_path
from wordkin.model.file_format import is_model
from wordkin.model.store import check_target
from wordkin.runtime.progress import note

_NAME_BYTES = 100
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]|^[.~ -]')
_DEVICE = re.compile(r"(?i)(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)")  # on Windows


@contextmanager
def model_folder(output: PathLike) -> Iterator[tuple[Path, bool]]:
    """The folder, and whether it is new. A new one that stays empty is removed."""
    folder = user_path(output)
    try:
        if is_model(folder) or (folder.exists() and not folder.is_dir()):
            raise WordkinError(
                f"--by writes a folder of models, and {output} is not one. Choose another path."
            )
        is_new = not folder.exists()
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise WordkinError(f"Cannot write {output}: {error.strerror}.") from error
    try:
        yield folder, is_new
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def targets(folder: Path, groups: Collection[str], *, force: bool) -> dict[str, Path]:
    """Each group's path, once it is certain that all may be written."""
    paths, taken = {}, set()
    for group in sorted(groups, key=lambda group: (_safe(group) != group, group)):
        safe = _safe(group)
        names = (safe if number == 1 else f"{safe}_{number}" for number in count(1))
        name = next(name for name in names if _folded(name) not in taken)
        taken.add(_folded(name))
        paths[group] = folder / f"{name}.wk"
        check_target(paths[group], force=force)
    return paths


def refuse_models(folder: Path) -> None:
    """For groups that only the reading will show. It should not be made in vain."""
    if names := _models(folder):
        raise WordkinError(
            f"{folder} holds models that this build may replace: {some_of(names)}. "
            "Allow that with --force (force=True), or choose another folder."
        )


def note_earlier_models(folder: Path, written: Iterable[Path]) -> None:
    if others := sorted(set(_models(folder)).difference(path.name for path in written)):
        note(f"{folder} also holds {counted(len(others), 'earlier model')}: {some_of(others)}.")


def _models(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.wk") if is_model(path))


def _safe(group: str) -> str:
    name = _UNSAFE.sub("_", group).encode()[:_NAME_BYTES].decode(errors="ignore")
    return f"_{name}" if _DEVICE.match(name) else name


def _folded(name: str) -> str:
    """What names have in common that some file system takes for one."""
    return unicodedata.normalize("NFKD", name.upper().casefold())
