"""Progress bars and notes. The library is silent unless its caller asks to see them."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from wordkin.errors import printable

log = logging.getLogger("wordkin")


@dataclass
class Report:
    """The latest stage of some work and its notes so far, for another thread to show."""

    description: str | None = None
    done: float = 0
    total: float | None = None
    notes: list[str] = field(default_factory=list)

    def advance(self, amount: float) -> None:
        self.done += amount


_bars_wanted = ContextVar("bars_wanted", default=False)
_report: ContextVar[Report | None] = ContextVar("report", default=None)


def note(message: str) -> None:
    """Tell the user something that is not a result. The command line prints it to standard error."""
    if report := _report.get():
        report.notes.append(printable(message))
    else:
        log.info(printable(message))


@contextmanager
def reporting_to(report: Report) -> Iterator[None]:
    """Put the stages and notes of the work done in this block into `report`."""
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


@contextmanager
def show_progress(wanted: bool = True) -> Iterator[None]:
    """Draw progress bars for the work done in this block, if standard error is a terminal."""
    token = _bars_wanted.set(wanted and sys.stderr.isatty())
    try:
        yield
    finally:
        _bars_wanted.reset(token)


@contextmanager
def stage(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """One stage of long work. Call the yielded function with each amount done, from any thread."""
    if report := _report.get():
        report.description, report.done, report.total = description, 0, total
        yield report.advance
        return
    if not _bars_wanted.get():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # A stage inside this one gets no bar of its own.
    with show_progress(False), Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda amount: bar.advance(task, amount)
