"""The finished steps of a study, kept so that an interrupted run can go on where it stopped.

A step is filed under a checksum of everything that decides its result, wordkin's own code included. So
nothing is ever found to be out of date: after a change, it is just not found.
"""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import Timeout

import wordkin
from wordkin.errors import WordkinError
from wordkin.io.output import refuse_inputs, replacing
from wordkin.io.paths import PathLike
from wordkin.runtime.progress import note
from wordkin.runtime.scratch import locked
from wordkin.studies.publishing import REPORT_FILES

Saved = dict[str, Any]  # arrays, and whatever JSON can hold

_FOLDER = ".steps"
_OURS = re.compile(r"[0-9a-f]{32}\.npz")


def checksum(*parts: object) -> str:
    """Of values that JSON can hold, and of arrays."""

    def of_array(array: np.ndarray) -> list[object]:
        return [array.shape, str(array.dtype), hashlib.sha256(array.tobytes()).hexdigest()]

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=of_array).encode()).hexdigest()[:32]


@cache
def _code() -> str:
    return checksum([file.read_text("utf-8") for file in sorted(Path(wordkin.__file__).parent.rglob("*.py"))])


class Steps:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._used: set[Path] = set()
        self._earlier = set(folder.glob("*.npz"))

    def _path(self, key: object) -> Path:
        return self.folder / f"{checksum(_code(), key)}.npz"

    def find(self, key: object) -> Saved | None:
        path = self._path(key)
        # A step that is not there, or is damaged, is simply done again.
        with suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile), path.open("rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
            saved = json.loads(arrays.pop("json").tobytes()) | arrays
            if path in self._earlier and not self._used & self._earlier:
                note("Resuming: steps that an earlier run finished are not done again.")
            self._used.add(path)
            return saved
        return None

    def run(self, key: object, work: Callable[[], Saved]) -> Saved:
        """The result of `work`, which `key` must describe in full. It is always read back from its file, so
        that a resumed run sees just what the first one saw."""
        if (saved := self.find(key)) is not None:
            return saved
        result = work()
        arrays = {name: value for name, value in result.items() if isinstance(value, np.ndarray)}
        plain = json.dumps({name: value for name, value in result.items() if name not in arrays})
        with replacing(self._path(key)) as scratch:
            np.savez(scratch, json=np.frombuffer(plain.encode(), np.uint8), **arrays)  # type: ignore[arg-type]
        self._earlier.discard(self._path(key))
        if (saved := self.find(key)) is None:
            raise WordkinError(f"Cannot read back what was written to {self.folder}. Choose another folder.")
        return saved

    def remove_unused(self) -> None:
        for path in self.folder.iterdir():
            if _OURS.fullmatch(path.name) and path not in self._used:
                path.unlink()


@contextmanager
def open_steps(output: Path, inputs: Iterable[PathLike | None]) -> Iterator[Steps]:
    """The steps in a study's folder. Once the study ends, those that it did not need are removed."""
    inputs = list(inputs)
    for name in REPORT_FILES:
        refuse_inputs(output / name, inputs)
    if output.exists() and not output.is_dir():
        raise WordkinError(f"{output} is a file, and a study writes a folder. Choose another output path.")
    with ExitStack() as stack:
        try:
            (output / _FOLDER).mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(output / _FOLDER / "lock", wait=False))
        except Timeout:
            raise WordkinError(f"A study is running in {output}. Wait, or choose another folder.") from None
        except OSError as error:
            raise WordkinError(f"Cannot write {output}: {error.strerror or error}.") from error
        steps = Steps(output / _FOLDER)
        yield steps
        steps.remove_unused()
