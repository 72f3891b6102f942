"""What surrounds every build and merge: a scratch folder, workers, and a clear word when the disk fails."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from wordkin.counting.workers import Workers, checked_limit, cluster_workers
from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.model.model import Model
from wordkin.model.saving import check_target, save_model
from wordkin.runtime.scratch import scratch_folder
from wordkin.scorers.space import Space
from wordkin.settings import Resources

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@dataclass(frozen=True, kw_only=True)
class Session:
    """How a model is made and where it goes. None of this changes what it holds."""

    output: PathLike | None = None
    force: bool = False
    resources: Resources

    def __post_init__(self) -> None:
        checked_limit(self.resources.memory)
        if self.output is not None:
            check_target(self.output, force=self.force)

    @contextmanager
    def workers(self) -> Iterator[Workers]:
        # Beside the model, finished arrays need no copying, and they do not fill a /tmp that lives in memory.
        beside = None if self.output is None else check_target(self.output, force=self.force).parent
        parent = Path(self.resources.scratch or beside or tempfile.gettempdir()).expanduser()
        if not parent.is_dir():
            raise WordkinError(f"--scratch {self.resources.scratch} is not a folder. Make it first.")
        with ExitStack() as stack:
            try:
                folder = stack.enter_context(scratch_folder(parent))
                workers = Workers.local(folder, threads=self.resources.threads, memory=self.resources.memory)
                if self.resources.scheduler is not None:
                    workers = stack.enter_context(
                        cluster_workers(self.resources.scheduler, workers, self.resources.memory)
                    )
                yield workers
            except OSError as error:
                if error.errno not in _DISK_FAULTS and ".wordkin-" not in str(error):
                    raise  # it comes from the caller's own `texts`
                raise WordkinError(
                    f"Cannot keep scratch files in {parent}: {error.strerror or error}. "
                    "Make room there, or choose another folder with --scratch."
                ) from error

    def deliver(self, model: Model) -> Space:
        if self.output is None:
            return Space(model)
        save_model(model, self.output, force=self.force)
        return Space(replace(model, path=Path(self.output).expanduser().absolute()))
