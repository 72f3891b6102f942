"""A batch of a corpus as numbered tokens: what every reader makes and every counter takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

# The largest unit that begins at a token. The start of a document starts a paragraph and a sentence too.
# CLAUSE only says that punctuation comes before the token.
INSIDE, CLAUSE, SENTENCE, PARAGRAPH, DOCUMENT = range(5)
UNITS = {"sentence": SENTENCE, "paragraph": PARAGRAPH, "document": DOCUMENT}


@dataclass(frozen=True, eq=False)
class Chunk:
    """A few megabytes of tokens. A document may go on in the next chunk; a parsed sentence never does."""

    types: "pa.StringArray"  # the strings that `ids` point to; some may repeat or go unused
    ids: np.ndarray  # int32, one for each token
    breaks: np.ndarray  # uint8: the unit that begins at each token
    closing: int = INSIDE  # the largest unit known to end after the last token
    tags: np.ndarray | None = None  # uint8: each token's place in TAGS

    def __len__(self) -> int:
        return len(self.ids)
