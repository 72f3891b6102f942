"""Preparing the first model and its corpus while the browser starts."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from threading import Thread

import wordkin as wk
from wordkin.errors import WordkinError
from wordkin.runtime.progress import Report, note, reporting_to
from wordkin.web.explorer import Explorer


class _Cancellable(Report):
    """Ends the work that reports to it, at that work's next step."""

    cancelled = False

    def advance(self, amount: float) -> None:
        if self.cancelled:
            raise CancelledError


@contextmanager
def warming_up(explorer: Explorer) -> Iterator[None]:
    """Leaving waits for the step under way, since a process that ends while a thread compiles may abort."""
    report = _Cancellable()
    thread = Thread(target=_warm_up, args=(explorer, report), daemon=True)
    thread.start()
    try:
        yield
    finally:
        report.cancelled = True
        thread.join(1)
        if thread.is_alive():
            note("Finishing a step of the first start. Press Ctrl+C again to stop at once.")
            thread.join()


def _warm_up(explorer: Explorer, report: Report) -> None:
    """A fault shows when the page asks."""
    source = explorer.source(None)
    words = source.scorer.words
    with suppress(WordkinError, CancelledError), reporting_to(report):
        for word in words[len(words) // 2 :][:1]:
            if source.space and not explorer.start:
                explorer.relations(source).entries([word])
            else:
                wk.neighborhood(source.scorer, word, threads=explorer.threads, **explorer.start)
            report.advance(1)
            wk.examples(source.require_space(), word, k=1, **explorer.reading(source))
