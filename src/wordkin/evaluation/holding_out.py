"""Holding out a quarter of the items to choose parameters on, and a fifth of a corpus's pairs to predict."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Self, TypeVar, Unpack

import numpy as np
from scipy.sparse import csr_array

from wordkin import kwargs, statistics
from wordkin.corpus.sources import Corpus
from wordkin.evaluation.protocol import Protocol, Setup, Trial
from wordkin.scorers.space import Space
from wordkin.statistics import SEED

TRAINING_SHARE = 0.8

Parameters = TypeVar("Parameters")


class UnseenPairs(Protocol):
    """A protocol that counts pairs in a corpus by `counting`, and predicts those that `split_pairs` holds out."""

    needs, takes = "corpus", ("parser",)
    counting: ClassVar[kwargs.BuildOptions]

    @abstractmethod
    def __init__(self, counted: Space) -> None: ...

    @classmethod
    def make(cls, corpus: Corpus, setup: Setup) -> Self:
        return cls.from_corpus(corpus, parser=setup.options.parser, encoding=setup.options.encoding)

    @classmethod
    def from_corpus(cls, corpus: Corpus, **options: Unpack[kwargs.BuildOptions]) -> Self:
        from wordkin.building.build import build

        return cls(build(corpus, **cls.counting | options))


def development_split(n: int) -> np.ndarray:
    """The quarter of `n` items on which a protocol chooses its parameters. It reports on the rest."""
    return np.random.default_rng(SEED).permutation(n) % 4 == 0


def best_setting(
    protocol: Protocol, outcomes: Iterable[tuple[Parameters, np.ndarray]]
) -> tuple[Parameters, np.ndarray]:
    """Of settings with their values for all items: the best on the development split, and its other values."""

    def merit(outcome: tuple[Parameters, np.ndarray]) -> float:
        values = outcome[1][development_split(len(outcome[1]))]
        found = statistics.estimate(protocol.statistic, values[Trial(values).covered])
        return -np.inf if np.isnan(found) else found if protocol.higher_is_better else -found

    setting, values = max(outcomes, key=merit)
    return setting, held_out(values)


def held_out(values: np.ndarray) -> np.ndarray:
    return values[~development_split(len(values))]


def split_pairs(space: Space) -> tuple[Space, csr_array]:
    """A space of a random four fifths of the occurrences, and the other occurrences of pairs that it lacks."""
    counts = space.counts
    kept = np.random.default_rng(SEED).binomial(counts.data, TRAINING_SHARE)
    cells = counts.indices, counts.indptr
    training = csr_array((kept, *cells), counts.shape)
    unseen = csr_array((np.where(kept == 0, counts.data, 0), *cells), counts.shape, copy=True)
    unseen.eliminate_zeros()
    return Space.from_counts(training, space.words, space.contexts), unseen


def occurrences(unseen: csr_array, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each held-out occurrence, or of a random `most` of them."""
    cells = unseen.tocoo()
    chosen = np.repeat(np.arange(cells.nnz), cells.data)
    chosen = np.sort(np.random.default_rng(SEED).permutation(chosen)[:most])
    return cells.row[chosen], cells.col[chosen]
