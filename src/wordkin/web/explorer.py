"""What one server holds: its models, its review file, and where the corpus is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import wordkin
from wordkin.corpus.sources import list_sources
from wordkin.errors import WordkinError, check_choice
from wordkin.io.output import PathLike
from wordkin.review.review import Review
from wordkin.runtime.threads import thread_count
from wordkin.scorers.scorer import Scorer
from wordkin.web.requests import OptionsRequest
from wordkin.web.searches import Searches
from wordkin.web.served import Served


class Explorer:
    """`start` holds the scoring options with which the page opens the first of `scorers`.

    The review file is by default `NAME.review.tsv`, beside the first model. `corpus` and `parser` are for
    the lines of that model, and of any other that was built from the same files.
    """

    def __init__(
        self,
        scorers: Mapping[str, Scorer],
        *,
        start: Mapping[str, Any] | None = None,
        review: PathLike | None = None,
        corpus: Sequence[PathLike] | None = None,
        parser: str | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> None:
        if not scorers:
            raise WordkinError("The explorer needs at least one model.")
        self.sources = {name: Served(name, scorer) for name, scorer in scorers.items()}
        self.start, self.threads = dict(start or {}), thread_count(threads)
        self.source(None).scorer.using(**self.start)
        # A wordnet would file `cars` under `car`, so a model's word forms come first.
        self.reviewed = next((s for s in self.sources.values() if s.space), self.source(None))
        self.review = Review(
            review or _beside(self.reviewed), self.reviewed.space or self.reviewed.scorer, encoding=encoding
        )
        self.review.report_unmatched()
        if not self.review.path.resolve().parent.is_dir():
            raise WordkinError(f"Cannot keep a review in {self.review.path}: its folder does not exist.")
        if corpus is not None or parser is not None:
            self.reviewed.require_space()
        if corpus is not None:
            list_sources(corpus)
        self._corpus, self._parser = corpus, parser
        self.searches = Searches()
        self._indexing = {name: Lock() for name in self.sources}

    def source(self, name: str | None) -> Served:
        if name is None:
            return next(iter(self.sources.values()))
        check_choice("model", name, self.sources)
        return self.sources[name]

    def options(self, query: OptionsRequest) -> dict[str, Any]:
        return query.options | {"threads": self.threads}

    def reading(self, source: Served) -> dict[str, Any]:
        """The options that find a source's corpus."""
        model, first = source.require_space().model, self.reviewed.require_space().model
        if [file.get("sha256") for file in model.sources] != [file.get("sha256") for file in first.sources]:
            return {}
        return {"corpus": self._corpus, "parser": self._parser if model.settings.reading.parser else None}

    def warm_up(self) -> None:
        """Prepare the first scoring while the browser starts. A fault shows when the page asks."""
        scorer = self.source(None).scorer

        def work() -> None:
            with suppress(WordkinError):
                for word in scorer.words[len(scorer.words) // 2 :][:1]:
                    wordkin.neighborhood(scorer, word, threads=self.threads, **self.start)

        Thread(target=work, daemon=True).start()

    def expect_lines(self, source: Served) -> None:
        """Start to index the corpus, once, for a user who is one click away from its lines."""

        def work() -> None:
            from wordkin.concordance.lines import prepare

            with suppress(WordkinError):
                prepare(source.require_space(), **self.reading(source))

        if source.space and self._indexing[source.name].acquire(blocking=False):
            Thread(target=work, daemon=True).start()


def _beside(source: Served) -> Path:
    model = source.space and source.space.model.path
    return Path(model).resolve().with_suffix(".review.tsv") if model else Path("wordkin.review.tsv")
