"""What one server holds: its models and the choices that each offers, the review, and recent searches."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock, Semaphore
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from wordkin.corpus.listing import list_sources
from wordkin.errors import WordkinError, check_choice
from wordkin.io.paths import PathLike
from wordkin.measures.catalogue import MEASURES
from wordkin.measures.choice import choose, weightings_for
from wordkin.measures.formula import Measure
from wordkin.model.weightings import WEIGHTINGS
from wordkin.relations.relations import Relations
from wordkin.review.review import Review
from wordkin.runtime.progress import Report
from wordkin.runtime.threads import thread_count
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.search.queries import read_log
from wordkin.settings import MeasureOptions
from wordkin.web.messages import OptionsRequest
from wordkin.wordnet import measures as network

_ACCENTS = re.compile("[\u0300-\u036f]")
_EXAMPLES = 14

_JOBS_KEPT = 32
_SEARCHES_KEPT = 64
_SEARCHES_AT_ONCE = 4  # each may be under another measure, and hold its own weighted copy of the counts

_Made = TypeVar("_Made")


class Explorer:
    """`start` holds the scoring options with which the page opens the first of `scorers`.

    The review file is by default `NAME.review.tsv`, beside the first model. `corpus` and `parser` are for
    the lines of that model, and of any other that was built from the same files. `periods` names those of
    `scorers` that are the periods of one corpus, in their order. Search rules are proposed for the log `queries`.
    """

    def __init__(
        self,
        scorers: Mapping[str, Scorer],
        *,
        start: Mapping[str, Any] | None = None,
        periods: Sequence[str] = (),
        review: PathLike | None = None,
        queries: PathLike | None = None,
        encoder: PathLike | None = None,
        corpus: Sequence[PathLike] | None = None,
        parser: str | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> None:
        if not scorers:
            raise WordkinError("The explorer needs at least one model.")
        self.sources = {name: Served(name, scorer) for name, scorer in scorers.items()}
        self.periods = {name: self.source(name).scorer for name in periods}
        self.queries = None if queries is None else read_log(queries, encoding)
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
        self._relations: dict[Served, Relations] = {}
        self._relating, self.encoder = Lock(), encoder
        if encoder is not None:
            self.relations(self.reviewed)  # a wrong name stops the server before it listens
        self.report: Callable[[str], Report] = _recent(_JOBS_KEPT, Report)

    def source(self, name: str | None) -> "Served":
        if name is None:
            return next(iter(self.sources.values()))
        check_choice("model", name, self.sources)
        return self.sources[name]

    def options(self, request: OptionsRequest) -> dict[str, Any]:
        return request.options | {"threads": self.threads}

    def relations(self, source: "Served") -> Relations:
        """What makes a source's entries. It leaves the review out, so that an entry holds still while it is decided."""
        with self._relating:
            if source not in self._relations:
                self._relations[source] = source.require_space().relations(
                    wordnet=source.scorer.wordnet, encoder=self.encoder, threads=self.threads
                )
            return self._relations[source]

    def reading(self, source: "Served") -> dict[str, Any]:
        """The options that find a source's corpus."""
        model, first = source.require_space().model, self.reviewed.require_space().model
        if [file.get("sha256") for file in model.sources] != [file.get("sha256") for file in first.sources]:
            return {}
        return {"corpus": self._corpus, "parser": self._parser if model.settings.reading.parser else None}


async def _explorer(request: Request) -> Explorer:
    return request.app.state.explorer


Held = Annotated[Explorer, Depends(_explorer)]


def _beside(source: "Served") -> Path:
    model = source.space and source.space.model.path
    return Path(model).resolve().with_suffix(".review.tsv") if model else Path("wordkin.review.tsv")


@dataclass(frozen=True, eq=False)
class Served:
    name: str
    scorer: Scorer

    @property
    def space(self) -> Space | None:
        return self.scorer.space

    def require_space(self) -> Space:
        if self.space is None:
            raise WordkinError(f"{self.name} has no corpus behind it. Choose a wordkin model.")
        return self.space

    def frequency(self, word: str) -> int | None:
        return self.space.frequency(word) if self.space and word in self.space else None

    def about(self, word: str) -> dict[str, Any]:
        about = {"word": word, "frequency": self.frequency(word), "rank": None, "pos": None}
        if self.space is None or (row := self.space.model.find(word)) is None:
            return about
        tags = self.space.model.tags
        return about | {"rank": row + 1, "pos": tags and tags[row]}

    def completions(self, prefix: str, k: int) -> list[str]:
        """The word itself, then the commonest that start with it, whatever their case and accents."""
        start = folded(prefix.lstrip())
        found = (w for w, key in zip(self.scorer.words, self._keys, strict=True) if key.startswith(start))
        exact = self.scorer.resolve(prefix)
        return list(dict.fromkeys([*([exact] if exact else []), *islice(found, k)]))[:k]

    @cached_property
    def _keys(self) -> list[str]:
        return [folded(word) for word in self.scorer.words]

    def describe(self) -> dict[str, Any]:
        model = self.space.model if self.space else None
        offered = self.scorer.measures if model else ()  # vectors have a cosine, but nothing to choose
        measures = [_distributional(m) for name, m in MEASURES.items() if name in offered]
        measures += [_network(m) for name, m in network.MEASURES.items() if name in self.scorer.measures]
        return {
            "name": self.name,
            "kind": self.scorer.family,
            "words": len(self.scorer.words),
            "tokens": model and model.summary.get("tokens"),
            "corpus": model is not None,
            "relations": model is not None and model.primary.relations is not None,
            "examples": self._examples(),
            "measures": measures,
            "weightings": [
                {"name": w.name, "definition": w.definition, "parameters": w.parameters}
                for w in (WEIGHTINGS.values() if model else ())
            ],
            "pos": list(self.scorer.parts_of_speech),
        }

    def frequent_words(self) -> Sequence[str]:
        """The frequent words that come after the function words."""
        words = self.scorer.words
        return words[len(words) // 200 : len(words) // 25] if len(words) > 1000 else words

    def _examples(self) -> list[str]:
        """Words to start from."""
        frequent = self.frequent_words()
        plain = [word for word in frequent if len(word) > 3 and word[0].isalpha()] or list(frequent)
        return plain[:: max(len(plain) // _EXAMPLES, 1)][:_EXAMPLES]


def folded(word: str) -> str:
    """A word without its case and accents."""
    lower = word.casefold()
    return lower if lower.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", lower))


def _distributional(measure: Measure) -> dict[str, Any]:
    def takes(**modifier: Any) -> bool:
        try:
            choose(MeasureOptions(measure=measure.name, **modifier))
        except WordkinError:
            return False
        return True

    modifiers = {
        "symmetrize": not measure.symmetric,
        "by_relation": takes(by_relation="mean"),
        "shared_only": takes(shared_only=True),
    }
    return {
        "name": measure.name,
        "family": "corpus",
        "kind": measure.kind,
        "advice": measure.advice,
        "weighting": measure.weighting,
        "weightings": weightings_for(measure),
        "parameters": measure.parameters,
        "modifiers": [name for name, applies in modifiers.items() if applies],
    }


def _network(measure: network.NetworkMeasure) -> dict[str, Any]:
    about = {"name": measure.name, "family": "wordnet", "kind": measure.kind, "advice": measure.advice}
    return about | {"weighting": None, "weightings": [], "parameters": {}, "modifiers": []}


def _recent(kept: int, make: Callable[[], _Made]) -> Callable[..., _Made]:
    """One thing for each recent key. With `lru_cache` alone, two threads that ask at once would get one each."""
    cached, lock = lru_cache(kept)(lambda *key: make()), Lock()

    def get(*key: object) -> _Made:
        with lock:
            return cached(*key)

    return get


class Searches:
    """Recent searches. A page asks for its list and its map at once, and one search serves both."""

    def __init__(self) -> None:
        self._slot: Callable[..., tuple[Lock, list[Any]]] = _recent(_SEARCHES_KEPT, lambda: (Lock(), []))
        self.turn = Semaphore(_SEARCHES_AT_ONCE)

    def run(self, search: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """`search(*arguments, **options)`, or its recent result. A second caller waits for the first."""
        lock, result = self._slot(search, arguments, frozenset(options.items()))
        with lock:
            if not result:
                with self.turn:
                    result.append(search(*arguments, **options))
            return result[0]
