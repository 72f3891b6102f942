"""A corpus that has been read, as the evidence for a model."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from wordkin.building.reading import FORMS, LEMMAS, SYNTAX, Needs, Reading
from wordkin.building.wording import reworded
from wordkin.corpus.chunk import DOCUMENT
from wordkin.counting.count_pairs import count_pairs
from wordkin.counting.count_windows import count_windows
from wordkin.counting.evidence import Counted, Request
from wordkin.counting.tokens import StoredChunk, StoredTally, chained
from wordkin.counting.windows import boundary
from wordkin.counting.workers import Workers
from wordkin.settings import Settings


@dataclass
class CorpusEvidence:
    chunks: list[StoredChunk]
    sources: list[dict[str, Any]]
    summary: dict[str, Any]

    @classmethod
    def of(cls, reading: Reading, recipe: Settings, workers: Workers) -> "CorpusEvidence":
        chunks = chained(reading.streams[stream_of(recipe)])
        chunks, found = reworded(chunks, recipe, workers) if chunks else (chunks, [])
        summary = {
            "tokens": sum(map(len, chunks)),
            "documents": sum(chunk.units(DOCUMENT) for chunk in chunks),
            "read_as": dict(sorted(Counter(s.get("document", s["format"]) for s in reading.sources).items())),
            "left_out": dict(sorted(reading.notes.items())),
        }
        return cls(chunks, reading.sources, summary | ({"found_terms": found} if found else {}))

    def tallies(self) -> list[StoredTally]:
        return [chunk.tally for chunk in self.chunks]

    def count(self, request: Request, workers: Workers) -> Counted:
        counted: Counted = {}
        alike: dict[int, dict[str, Any]] = {}
        for name, (view, finish) in request.views.items():
            if view.is_window:
                alike.setdefault(boundary(view), {})[name] = view, finish
            else:
                counted[name] = count_pairs(self.chunks, request, view, finish, workers)
        for views in alike.values():
            counted |= count_windows(self.chunks, replace(request, views=views), workers)
        return {name: counted[name] for name in request.views}


def stream_of(recipe: Settings) -> str:
    return SYNTAX if recipe.primary.context == "syntax" else LEMMAS if recipe.wording.lemmas else FORMS


def needs_of(recipes: list[Settings]) -> Needs:
    """The recipes must read files in the same way."""
    views = [view for recipe in recipes for view in recipe.views.values() if view.context == "syntax"]
    return Needs(
        recipes[0].reading,
        frozenset(map(stream_of, recipes)),
        frozenset(view.relations for view in views) | {"all" for view in views if view.order == 2},
        any(r.vocabulary.pos or r.vocabulary.context_pos or r.wording.split_pos for r in recipes),
    )
