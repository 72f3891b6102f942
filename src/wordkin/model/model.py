"""A model as plain data: words, their count matrices, and how they were made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from string import punctuation
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.corpus.lemmas import check_language, lemmatize
from wordkin.corpus.normal import normal_form
from wordkin.model.privacy import PRIVATE, Barriers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNCUT = "uncut"  # the companion that holds the counts before any cut-off


@dataclass(frozen=True, eq=False)
class Rows:
    """A sparse matrix as the three CSR arrays, which kernels read without SciPy.

    `indptr` is int64, and `indices` int32 and rising within each row. The arrays may be memory-mapped.
    """

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    n_columns: int

    @classmethod
    def from_scipy(cls, matrix: "csr_array") -> "Rows":
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.indptr.astype(np.int64), indices, matrix.data, matrix.shape[1])

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def row(self, i: int) -> tuple[np.ndarray, np.ndarray]:
        cells = slice(self.indptr[i], self.indptr[i + 1])
        return self.indices[cells], self.data[cells]

    def to_scipy(self) -> "csr_array":
        from scipy.sparse import csr_array

        # With a narrow indptr, SciPy shares the indices and does not widen a copy.
        indptr = self.indptr.astype(np.int32) if len(self.data) < 2**31 else self.indptr
        return csr_array((self.data, self.indices, indptr), shape=(len(self), self.n_columns))


@dataclass(frozen=True, eq=False)
class View:
    """The words' counts in one kind of context: int64, or float64 under a taper. No cell holds 0.

    A built view has its most frequent contexts first, which the engine's speed relies on.
    """

    counts: Rows
    contexts: Sequence[str]
    relations: Sequence[str] | None = None  # a label for each column


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that is stored. Named measures use `primary`; the default scoring may use more."""

    words: Sequence[str]
    frequencies: np.ndarray  # int64: how often each word occurs in the corpus
    primary: View
    views: Mapping[str, View] = field(default_factory=dict)
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # dense, with a row for each word
    tags: Sequence[str] | None = None  # each word's commonest universal part of speech
    settings: Mapping[str, Any] = field(default_factory=dict)  # the build's options; empty for given counts
    sources: Sequence[Mapping[str, Any]] = ()  # a local `path` is absolute
    summary: Mapping[str, Any] = field(default_factory=dict)  # what was read
    scoring: Mapping[str, Any] = field(default_factory=dict)  # the recipe of the default scoring
    path: Path | None = None  # where it was loaded from
    weighted: Mapping[str, Rows] = field(default_factory=dict)  # float32, for the default scoring, by view
    companions: Mapping[str, "Model"] = field(default_factory=dict)  # UNCUT, if it was kept for merging
    barriers: Barriers = PRIVATE  # what kept other accounts from its sources

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def find(self, word: str) -> int | None:
        """The row of `word`, tried as typed and then in the model's normal form.

        Where parts of speech are kept apart, a word given without one is found under its commonest.
        """
        if word in self.index:
            return self.index[word]
        spellings = self.spellings(word)
        if not self.settings.get("split_pos"):
            return next((self.index[form] for form in spellings if form in self.index), None)
        stem, _, tag = word.strip().rpartition("/")
        tagged = (self.index.get(f"{form}/{tag.upper()}") for form in self.spellings(stem))
        return next((row for row in (*tagged, *map(self._untagged.get, spellings)) if row is not None), None)

    def resolve(self, word: str) -> str | None:
        """`word` as this model writes it."""
        row = self.find(word)
        return None if row is None else self.words[row]

    def spellings(self, word: str) -> list[str]:
        """The forms under which this model may hold `word`, likeliest first."""
        keep_case, spaced = bool(self.settings.get("keep_case")), " ".join(word.split())
        forms = [word, normal_form(spaced, keep_case=True)]
        forms += (normal_form(spaced, keep_case=keep_case, respell=respell) for respell in (False, True))
        if self.settings.get("terms") and " " in spaced:  # `St. Louis` is stored as `st louis`
            forms.append(" ".join(filter(None, (part.strip(punctuation) for part in forms[-1].split()))))
        if language := self.settings.get("lemmatize"):
            check_language(language)
            forms.append(" ".join(lemmatize(forms[-1].split(), language, keep_case=keep_case)))
        return list(dict.fromkeys(forms))

    @cached_property
    def _untagged(self) -> dict[str, int]:
        return {word.rpartition("/")[0]: row for word, row in reversed(self.index.items())}
