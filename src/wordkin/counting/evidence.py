"""What a model is made from. A corpus's tokens and other models' counts answer the same questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from wordkin.counting.columns import Columns
from wordkin.counting.partials import Finish, Partial
from wordkin.counting.tokens import StoredTally
from wordkin.counting.vocabulary import Selection, Tally
from wordkin.counting.workers import Workers
from wordkin.settings import ContextSettings


@dataclass(frozen=True)
class Request:
    """First-order counts of the same rows and context words, in one or more named views."""

    tally: Tally
    rows: Selection
    contexts: Selection
    views: Mapping[str, tuple[ContextSettings, Finish]]


Counted = dict[str, tuple[Columns, Partial]]


class Evidence(Protocol):
    sources: list[dict[str, Any]]
    summary: dict[str, Any]

    def tallies(self) -> list[StoredTally]: ...

    def count(self, request: Request, workers: Workers) -> Counted: ...
