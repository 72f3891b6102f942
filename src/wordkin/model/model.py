"""A model as plain data: words, their count matrices, and how they were made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.corpus.language import stored_forms
from wordkin.model.privacy import PRIVATE, Barriers
from wordkin.settings import PRIMARY, Blend, Settings
from wordkin.sparse import Rows
from wordkin.tags import split_tag

UNCUT = "uncut"  # the companion that holds the counts before any cut-off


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
    settings: Settings = field(default_factory=Settings)
    sources: Sequence[Mapping[str, Any]] = ()  # a local `path` is absolute
    summary: Mapping[str, Any] = field(default_factory=dict)  # what was read
    blend: Blend | None = None  # its default scoring, if it was built from a preset
    path: Path | None = None  # where it was loaded from
    weighted: Mapping[str, Rows] = field(default_factory=dict)  # float32, for the default scoring, by view
    companions: Mapping[str, "Model"] = field(default_factory=dict)  # UNCUT, if it was kept for merging
    barriers: Barriers = PRIVATE  # what kept other accounts from its sources

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def view(self, name: str) -> View:
        return self.primary if name == PRIMARY else self.views[name]

    def find(self, word: str) -> int | None:
        """The row of `word`, tried as typed and then in the model's normal form.

        Where parts of speech are kept apart, a word given without one is found under its commonest.
        """
        if word in self.index:
            return self.index[word]
        spellings = self.spellings(word)
        if not self.settings.wording.split_pos:
            return next((self.index[form] for form in spellings if form in self.index), None)
        stem, tag = split_tag(word.strip())
        tagged = (self.index.get(f"{form}/{tag}") for form in self.spellings(stem))
        return next((row for row in (*tagged, *map(self._untagged.get, spellings)) if row is not None), None)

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
