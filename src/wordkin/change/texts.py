"""The text behind a model: its tokens from the corpus index, cut into the documents that chance is drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.concordance.index import Index
from wordkin.concordance.indexing import index_of
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError
from wordkin.model.model import Model

UNITS = ("file", "document", "paragraph", "sentence")
_FEWEST_UNITS = 8  # two corpora of four can be dealt out in 70 ways
_LONGEST_TEXT = 1_000_000  # tokens; longer files are parts of a collection, and not one text each


@dataclass(frozen=True, eq=False)
class Text:
    model: Model
    index: Index

    @classmethod
    def of(cls, model: Model, corpus: Corpus | None, parser: str | None) -> "Text":
        index, _ = index_of(model, corpus, parser if model.settings.reading.parser else None)
        if corpus is not None and len(index) != (counted := model.summary.get("tokens", len(index))):
            raise WordkinError(
                f"That corpus has {len(index):,} tokens, and the model counted {counted:,}. "
                "Give the text that it was built from."
            )
        return cls(model, index)

    def starts(self, unit: str) -> np.ndarray:
        """The place of the first token of each."""
        return self._file_starts if unit == "file" else np.asarray(self.index[unit])

    @cached_property
    def _file_starts(self) -> np.ndarray:
        starts = self.index["document"]
        return starts[np.diff(self.index.lines(starts)[0], prepend=-1) != 0]


def largest_unit(texts: Sequence[Text], least: int) -> str:
    """The largest of which these texts together have enough to deal out, and each has at `least` so many.

    A build takes each line of plain text for a document, but the lines of a speech or a novel are far from
    independent. So files come first, unless their format marks its documents itself.
    """
    read_as = {kind for text in texts for kind in text.model.summary.get("read_as", ())}
    lengths = np.concatenate([np.diff(text.starts("file"), append=len(text.index)) for text in texts])
    whole_files = read_as <= {"line", "paragraph", "file"} and np.median(lengths) <= _LONGEST_TEXT
    for unit in UNITS[0 if whole_files else 1 : -1]:
        counts = [len(text.starts(unit)) for text in texts]
        if sum(counts) >= _FEWEST_UNITS and min(counts) >= least:
            return unit
    return UNITS[-1]
