"""A model as plain data: words, their count matrices, and how they were made."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkin.corpus.forms import guessed_lemmas
from wordkin.corpus.language import stored_forms
from wordkin.errors import WordkinError
from wordkin.io.arrays import release
from wordkin.settings import PRIMARY, Blend, Settings
from wordkin.sparse import Rows, batches, expand_ranges
from wordkin.tags import split_tag

UNCUT = "uncut"  # the companion that holds the counts before any cut-off
MIN_COUNT, MAX_COUNT = 1e-30, 2**62  # so that no product of totals underflows or overflows
_BATCH_CELLS = 1 << 18  # of a mapped matrix, read before their pages are given back


class Barrier(NamedTuple):
    """A file or folder that keeps other accounts out."""

    group: int | None = None  # whose members it lets through
    folder: Path | None = None  # None for a file


Barriers = frozenset[Barrier]
PRIVATE: Barriers = frozenset({Barrier()})  # for whatever does not say who may read it


# What a phrase is of its word. A HOMOGRAPH is a long form whose short form is mostly another word, as `or` is.
LONG_FORM, HOMOGRAPH, SPLIT = "long form", "homograph", "split"


class Phrase(NamedTuple):
    """Another way to write one of a model's words. `variants.Variants` looks them up."""

    word: str
    text: str
    kind: str
    frequency: int  # outside repeated passages: of the definition, or of the split spelling


@dataclass(frozen=True, eq=False)
class View:
    """The words' counts in one kind of context: whole numbers, or float64 under a taper. No cell holds 0.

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
    settings: Settings = field(default_factory=Settings)
    sources: Sequence[Mapping[str, Any]] = ()  # a local `path` is absolute
    summary: Mapping[str, Any] = field(default_factory=dict)  # what was read
    blend: Blend | None = None  # its default scoring, if it was built from a preset
    path: Path | None = None  # where it was loaded from
    format_version: int | None = None  # of the files there
    weighted: Mapping[str, Rows] = field(default_factory=dict)  # for the default scoring, by view
    # The whole counts behind `weighted`, for a view whose own counts are not those.
    support: Mapping[str, Rows] = field(default_factory=dict)
    evidence: Mapping[str, Rows] = field(default_factory=dict)  # for telling relations apart: see `patterns`
    forms: Sequence[str] = ()  # those that were folded into another word
    lemmas: Sequence[str] = ()  # the word that each was folded into, which may be only a context
    companions: Mapping[str, "Model"] = field(default_factory=dict)  # UNCUT, if it was kept for merging
    barriers: Barriers = PRIVATE  # what kept other accounts from its sources
    phrases: Sequence[Phrase] = ()

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def name_shares(self) -> np.ndarray:
        """How far each word is a name, a number or an id, by the best that the model knows."""
        if "names" in self.arrays:
            return self.array("names", 1)
        if self.tags is not None:
            return np.isin(self.tags, ("PROPN", "NUM")).astype(np.float32)
        return np.array([any(map(str.isdigit, word)) for word in self.words], np.float32)

    def array(self, name: str, dimensions: int) -> np.ndarray:
        if name not in self.arrays or self.arrays[name].ndim != dimensions:
            raise WordkinError(f"This model's array of {name} is damaged. Build it again.")
        return self.arrays[name]

    def view(self, name: str) -> View:
        return self.primary if name == PRIMARY else self.views[name]

    def find(self, word: str) -> int | None:
        """The row of `word`, tried as typed and then in the model's normal form. A form finds its lemma.

        Where parts of speech are kept apart, a word given without one is found under its commonest.
        """
        if word in self.index:
            return self.index[word]
        spellings = self.spellings(word)
        if not self.settings.wording.split_pos:
            row = self._first_known(spellings)
            return self._unseen_form(spellings[-1]) if row is None else row
        stem, tag = split_tag(word.strip())
        tagged = (self.index.get(f"{form}/{tag}") for form in self.spellings(stem))
        return next((row for row in (*tagged, *map(self._untagged.get, spellings)) if row is not None), None)

    def _first_known(self, spellings: Sequence[str]) -> int | None:
        rows = (
            self.index.get(form if form in self.index else self.folded.get(form, form)) for form in spellings
        )
        return next((row for row in rows if row is not None), None)

    def _unseen_form(self, form: str) -> int | None:
        if not self.settings.folds_forms or form in self.settings.vocabulary.stop_words:
            return None
        return self._first_known(guessed_lemmas(form, self.settings.reading))

    @cached_property
    def folded(self) -> dict[str, str]:
        """Each folded form's lemma."""
        return dict(zip(self.forms, self.lemmas, strict=True))

    def folds(self, word: str) -> bool:
        """Whether `word` is found only as a form of another word."""
        if word in self.index or not self.settings.folds_forms:
            return False
        return self.resolve(word) not in (None, *self.spellings(word))

    def resolve(self, word: str) -> str | None:
        """`word` as this model writes it."""
        row = self.find(word)
        return None if row is None else self.words[row]

    def spellings(self, word: str) -> list[str]:
        """The forms under which this model may hold `word`, likeliest first."""
        return stored_forms(word, self.settings)

    @cached_property
    def _untagged(self) -> dict[str, int]:
        return {split_tag(word)[0]: row for word, row in reversed(self.index.items())}


def model_from_counts(
    matrix: Any, words: Iterable[str], contexts: Iterable[str], relations: Iterable[str] | None
) -> Model:
    """A model from counts that the user already has."""
    counts = _counts(matrix)
    words = _labels("words", words, len(counts))
    contexts = _labels("contexts", contexts, counts.n_columns)
    relations = None if relations is None else _labels("relations", relations, counts.n_columns)
    columns = contexts if relations is None else list(zip(relations, contexts, strict=True))
    for name, labels in (("words", words), ("contexts", columns)):
        if len(set(labels)) < len(labels):
            twice = Counter(labels).most_common(1)[0][0]
            raise WordkinError(f"{name} has {twice!r} more than once. Add its counts together first.")
    totals = counts.to_scipy().sum(axis=1, dtype=np.float64)
    return Model(
        words, np.ceil(totals.clip(max=MAX_COUNT)).astype(np.int64), View(counts, contexts, relations)
    )


def _counts(matrix: Any) -> Rows:
    from scipy.sparse import csr_array, issparse

    try:
        given: Any = matrix if issparse(matrix) else np.asarray(matrix)
        if given.ndim != 2 or given.dtype.kind not in "biuf":
            raise ValueError(f"it has {given.ndim} dimensions and holds {given.dtype}")
        # Widened first, since adding duplicate entries could overflow a narrow type.
        wide = np.float64 if given.dtype.kind == "f" else np.int64
        if issparse(given) and given.format in ("coo", "csr", "csc"):
            given = given.copy()
            given.data = given.data.astype(wide, copy=False)
        counts = csr_array(given.astype(wide, copy=False))
        counts.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise WordkinError(f"matrix must be a two-dimensional array of counts, but {error}.") from error
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if len(bad := counts.data[~((counts.data >= MIN_COUNT) & (counts.data <= MAX_COUNT))]):
        raise WordkinError(f"Counts must be 0, or from 1e-30 to 2^62, but the matrix holds {bad[0]}.")
    if 0 in counts.shape:
        raise WordkinError("The matrix has no words or no contexts.")
    if (counts.data == np.rint(counts.data)).all():
        counts = counts.astype(np.int64, copy=False)
    return Rows.from_scipy(counts)


def _labels(name: str, labels: Iterable[str], expected: int) -> list[str]:
    if not isinstance(labels, Iterable):
        raise WordkinError(f"{name} must be a list of strings, not {labels!r}.")
    labels = list(labels)
    if len(labels) != expected:
        raise WordkinError(f"The matrix needs {expected:,} {name}, but {len(labels):,} were given.")
    for label in labels:
        if not isinstance(label, str):
            raise WordkinError(f"{name} must be strings, not {label!r}.")
    return [str(label) for label in labels]


def take(array: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
    """A copy of some rows of a mapped array, whose pages are given back. With None, the array itself."""
    if rows is None:
        return array
    taken = array[rows]
    release(array)
    return taken


def take_batch(matrix: Rows, batch: slice) -> Rows:
    """A copy of consecutive rows of a sparse matrix, whose pages are given back."""
    bounds = matrix.indptr[batch.start : batch.stop + 1]
    indices, data = (array[bounds[0] : bounds[-1]].copy() for array in (matrix.indices, matrix.data))
    release(matrix.indices)
    release(matrix.data)
    return Rows(bounds - bounds[0], indices, data, matrix.n_columns)


def take_rows(matrix: Rows, rows: np.ndarray | None) -> Rows:
    """Some rows of a sparse matrix, given in rising order; with None, the matrix itself."""
    if rows is None:
        return matrix
    starts, stops = matrix.indptr[rows], matrix.indptr[rows + 1]
    lengths = stops - starts
    indptr = np.concatenate([[0], np.cumsum(lengths)])
    indices, data = (np.empty(indptr[-1], array.dtype) for array in (matrix.indices, matrix.data))
    # The rows that are passed over cost memory too, since the system reads ahead.
    for batch in batches(np.diff(stops, prepend=0), _BATCH_CELLS):
        into = slice(indptr[batch.start], indptr[batch.stop])
        cells = expand_ranges(starts[batch], stops[batch])[0]
        indices[into], data[into] = take(matrix.indices, cells), take(matrix.data, cells)
    return Rows(indptr, indices, data, matrix.n_columns)
