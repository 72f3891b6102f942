"""Writing a result file: whole or not at all, and over nothing that the user did not give up."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike, user_path
from wordkin.io.reviews import is_review_file
from wordkin.runtime.scratch import scratch_folder


def refuse_inputs(target: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse a target that is one of the inputs, or lies in an input folder such as a model."""
    path = Path(target)
    places = [place for place in (path, *path.resolve().parents) if place.exists()]
    for source in inputs:
        if source is not None and Path(source).exists() and any(p.samefile(source) for p in places):
            raise WordkinError(f"{target} would change the input {source}. Choose another output path.")


class Outputs:
    """Files that a user asked for. They are checked at once, so make this before the long work starts.

    None that exists is replaced without `force`. Even with it, no input or review file is.
    """

    def __init__(self, *targets: PathLike, force: bool, inputs: Iterable[PathLike | None] = ()) -> None:
        self.paths = [user_path(target) for target in targets]
        self._force, inputs = force, list(inputs)
        for path in self.paths:
            refuse_inputs(path, inputs)
        self._check()

    def _check(self) -> None:
        for path in filter(Path.is_file, self.paths):
            if is_review_file(path):
                raise WordkinError(f"{path} is a review file, which no output replaces. Choose another path.")
            if not self._force:
                raise WordkinError(f"{path} exists. Replace it with --force (force=True).")

    @contextmanager
    def writing(self) -> Iterator[list[Path]]:
        """Yield a scratch path for each file. They take their places if the block ends without an error."""
        with ExitStack() as stack:
            yield [stack.enter_context(_staged(path, overwrite=self._force)) for path in self.paths]
            self._check()  # a file may have appeared meanwhile


@contextmanager
def replacing(target: PathLike, *, inputs: Iterable[PathLike | None] = ()) -> Iterator[Path]:
    """Yield a scratch path to write to. It becomes `target` only if the block ends without an error.

    This is for files that wordkin keeps up to date. A result that a user named goes through `Outputs`.
    """
    refuse_inputs(target, inputs)
    with _staged(Path(target), overwrite=True) as scratch:
        yield scratch


@contextmanager
def _staged(target: Path, *, overwrite: bool) -> Iterator[Path]:
    if target.is_dir():
        raise WordkinError(f"{target} is a folder. Give the name of a file to write.")
    if target.exists() and not target.is_file():  # a pipe or a device cannot be renamed over
        yield target
        return
    path = target.resolve()
    if not path.parent.is_dir():
        raise WordkinError(f"Cannot write {target}: there is no folder {path.parent}.")
    try:
        with scratch_folder(path.parent) as folder:
            scratch = folder / path.name
            scratch.touch()
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if not overwrite:
                path.touch(exist_ok=False)  # of two writers, only one can take the name
            else:
                copy_access(path, scratch)
            scratch.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        # Windows replaces no file that is open, and only says that access is denied.
        held = os.name == "nt" and isinstance(error, PermissionError) and path.exists()
        advice = " If another program has it open, such as a spreadsheet, close it there." if held else ""
        raise WordkinError(f"Cannot write {target}: {error.strerror or error}.{advice}") from error


def copy_access(source: Path, target: Path) -> None:
    """Give `target` the group and mode of `source`, if that exists. Another group gets what everyone has."""
    if os.name != "posix" or not source.exists() or target.is_symlink():
        return
    wanted, now = source.stat(), target.stat()
    mode = wanted.st_mode & 0o777
    if now.st_gid != wanted.st_gid:
        try:
            os.chown(target, -1, wanted.st_gid)
        except OSError:  # only a member of a group can give it a file
            mode &= 0o707 | (mode & 0o007) << 3
    if now.st_mode & 0o777 != mode:
        with suppress(OSError):  # only its owner can change a file's mode, and some file systems have none
            target.chmod(mode)
