"""Opening an address in the user's browser, without showing its token to other accounts."""

import html
import os
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread, Timer

from wordkin.runtime.progress import note

_SECONDS_TO_START = 120
_PAGE = '<!doctype html><meta http-equiv="refresh" content="0;url={0}"><a href="{0}">Open wordkin</a>'


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Every account can read a browser's command line, so that names a private page, which redirects."""
    try:
        # A browser that is installed as a snap sees the home folder, and not the temporary one.
        folder = Path.home() if Path("~/snap").expanduser().is_dir() else None
        descriptor, name = tempfile.mkstemp(".html", "wordkin-open-", folder)
    except (OSError, RuntimeError):
        note("Open the address above in a browser.")
        yield
        return
    page = Path(name)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(_PAGE.format(html.escape(address)))

    def remove() -> None:
        with suppress(OSError):
            page.unlink()

    removal = Timer(_SECONDS_TO_START, remove)  # a server is often ended by a kill
    removal.start()
    try:
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
    finally:
        removal.cancel()
        remove()
