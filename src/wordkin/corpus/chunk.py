"""A batch of a corpus as numbered tokens: what every reader makes and every counter takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

# The largest unit that begins at a token. The start of a document starts a paragraph and a sentence too.
# CLAUSE only says that punctuation comes before the token.
INSIDE, CLAUSE, SENTENCE, PARAGRAPH, DOCUMENT = range(5)
UNITS = {"sentence": SENTENCE, "paragraph": PARAGRAPH, "document": DOCUMENT}
# The bits of a token's marks: it is the first in a bracket, it is the last in one, it has a capital after its
# first character.
OPENS, CLOSES, ACRONYM = 1, 2, 4


class Arcs(NamedTuple):
    """The token at `targets[i]` has the relation `names[relations[i]]` to the token at `others[i]`."""

    targets: np.ndarray
    others: np.ndarray
    relations: np.ndarray
    names: list[str]


class Offsets(NamedTuple):
    """Where a chunk's tokens are written. The arrays have an entry for each token."""

    text: bytes  # UTF-8, marked as in `formats.plain_text`
    starts: np.ndarray  # bytes into `text`
    ends: np.ndarray
    files: np.ndarray  # places in the list of sources
    lines: np.ndarray

    def spanning(self, first: np.ndarray, last: np.ndarray) -> "Offsets":
        """Those of new tokens, each of which runs from one of these to another."""
        return Offsets(self.text, self.starts[first], self.ends[last], self.files[first], self.lines[first])


@dataclass(frozen=True, eq=False)
class Chunk:
    """A few megabytes of tokens. A document may go on in the next chunk; a parsed sentence never does."""

    types: "pa.StringArray"  # the strings that `ids` point to; some may repeat or go unused
    ids: np.ndarray  # int32, one for each token
    breaks: np.ndarray  # uint8: the unit that begins at each token
    closing: int = INSIDE  # the largest unit known to end after the last token
    tags: np.ndarray | None = None  # uint8: each token's place in TAGS
    arcs: Mapping[str, Arcs] = field(default_factory=dict)  # for each set of relations
    offsets: Offsets | None = None
    capitals: np.ndarray | None = None  # bool: whether each token was written with a capital first letter
    marks: np.ndarray | None = None  # uint8: OPENS, CLOSES and ACRONYM

    def __len__(self) -> int:
        return len(self.ids)


def passed(marks: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How many `marks` lie at or before each of `places`. Both rise, and the fewer are the ones looked up."""
    if not len(places):
        return np.empty(0, np.int64)
    first, last = marks.searchsorted(places[[0, -1]], "right")
    if last - first >= len(places):
        return first + marks[first:last].searchsorted(places, "right")
    return first + np.bincount(places.searchsorted(marks[first:last]), minlength=len(places)).cumsum()
