"""What counting is asked, and what it answers.

A model is counted from something countable: a corpus that has been read, or the models of a merge. Its tallies
give the vocabulary. A `Request` then names the rows and the views, and each view comes back as its `Columns` and
its matrix. For a corpus, `windows.count_windows` and `pairs.count_pairs` do the work.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wordkin.corpus.abbreviations import Definition
from wordkin.corpus.sources import BuildSummary, SourceRecord
from wordkin.counting.evidence import PatternRequest
from wordkin.counting.spills import CellSource, Finish, Partial
from wordkin.counting.vocabulary import Selection, StoredTally, Tally
from wordkin.counting.workers import Workers
from wordkin.settings import ContextSettings


@dataclass(frozen=True)
class Request:
    """First-order counts of the same rows and context words, in one or more named views."""

    tally: Tally
    rows: Selection
    contexts: Selection
    views: Mapping[str, tuple[ContextSettings, Finish]]


Labels = tuple[list[str], list[str] | None]  # each column's name, and its relation if it has one


@dataclass(frozen=True, eq=False)
class Columns:
    count: int
    labels: Callable[[], Labels]  # Python's strings are large, so they wait until the counting is done
    words: np.ndarray  # the context word that each column stands for
    all_kept: bool  # whether `max_contexts` left none out

    def __len__(self) -> int:
        return self.count


Counted = dict[str, tuple[Columns, Partial]]


class Countable(Protocol):
    sources: list[SourceRecord]  # the files that were read
    summary: BuildSummary  # how much was read, and how

    def tallies(self) -> list[StoredTally]:
        """How often each word occurs, in parts that are yet to be summed."""

    def usage(self, tally: Tally, workers: Workers) -> np.ndarray:
        """For a tuned model, the `damping.USAGE` of each of the tally's words."""

    def definitions(self, workers: Workers) -> Counter[Definition]:
        """For a tuned model, how often each abbreviation is defined."""

    def adjacent(self, tally: Tally) -> list[CellSource]:
        """For a tuned model, the cells of a matrix of the tally's words: how often each is followed by each."""

    def patterns(self, request: PatternRequest) -> list[CellSource]:
        """For a tuned model, the cells of one of the matrices of `counting.evidence`."""

    def count(self, request: Request, workers: Workers) -> Counted:
        """The columns and the matrix of each view, in the order of the request."""
