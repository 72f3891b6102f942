"""The `wordkin` program."""

import atexit
import errno
import gc
import io
import sys
from typing import Any


class _WindowsPipe(io.FileIO):
    """When a pipe's reader has left, as `more` does, Windows reports an invalid argument."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
            raise


def run() -> None:
    # Importing Numba makes a million objects that all stay. Collecting them, on the way and again at exit,
    # would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "win32" and sys.stdout and not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_WindowsPipe(sys.stdout.fileno(), "w", closefd=False))
        )
    # A pipe gets the same bytes on every system, and a terminal an escape for a letter that it lacks.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            piped: dict[str, Any] = {} if stream.isatty() else {"encoding": "utf-8", "newline": "\n"}
            stream.reconfigure(errors="backslashreplace", **piped)
    try:
        from wordkin.cli.main import main

        main()
    except KeyboardInterrupt:  # before the command has begun
        sys.exit(130)


if __name__ == "__main__":
    run()
