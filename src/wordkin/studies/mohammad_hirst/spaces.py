"""The models that the measures are tried on. None is built until a step needs it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from wordkin.model.cells import totals
from wordkin.model.model import Model, View
from wordkin.scorers.space import Space
from wordkin.sparse import Rows
from wordkin.studies.material import CONTENT_WORDS, Material
from wordkin.studies.mohammad_hirst.variants import MAIN_RELATIONS, SYNTAX, WINDOW


@dataclass(frozen=True)
class Spaces:
    material: Material
    options: dict[str, dict[str, Any]]  # for each kind of context that the corpus allows

    @classmethod
    def of(cls, material: Material, language: str, *, window: int, min_count: int) -> "Spaces":
        """With a parse, both models have content words as their contexts, and differ only in which."""
        options = {WINDOW: material.wording(language) | {"window": window, "min_count": min_count}}
        if material.is_parsed:
            options[WINDOW] |= {"pos": CONTENT_WORDS, "context_pos": CONTENT_WORDS}
            options[SYNTAX] = {"context": "syntax", "relations": "all", "min_count": min_count}
        return cls(material, options)

    @cached_property
    def _built(self) -> dict[str, Space]:
        return dict(self.material.build(self.options))

    def __getitem__(self, context: str) -> Space:
        return self._built[context]

    def identity(self, context: str) -> object:
        return self.material.identity, self.options[context]


def narrowed(space: Space, words: Iterable[str]) -> Space:
    """A space that scores these words exactly as the whole one does, and is quicker to weigh.

    All other words are summed into one nameless row, which keeps every total as it was.
    """
    model, counts = space.model, space.counts
    rows = sorted({row for row in map(model.find, set(words)) if row is not None})
    kept = counts[rows]
    rest = sparse.csr_array((counts.sum(axis=0) - kept.sum(axis=0))[np.newaxis])
    view = replace(model.primary, counts=Rows.from_scipy(sparse.vstack([kept, rest], "csr")))
    names = [*(model.words[row] for row in rows), ""]
    return Space(Model(names, np.append(model.frequencies[rows], 0), view, settings=model.settings))


def with_main_relations(space: Space) -> Space:
    """The columns of the commonest relations alone."""
    view = space.model.primary
    names, relation = totals(view).relations
    main = np.argsort(-np.bincount(relation, totals(view).columns), kind="stable")[:MAIN_RELATIONS]
    columns = np.flatnonzero(np.isin(relation, main))
    contexts, relations = [view.contexts[c] for c in columns.tolist()], [names[r] for r in relation[columns]]
    kept = View(Rows.from_scipy(space.counts[:, columns]), contexts, relations)
    return Space(replace(space.model, primary=kept))
