"""Dense vectors in word2vec's text or binary format."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.errors import WordkinError, check_integer
from wordkin.exports.text import joined, strings
from wordkin.model.model import Model
from wordkin.model.weightings import weigh
from wordkin.runtime.progress import note
from wordkin.runtime.threads import in_threads
from wordkin.scorers.query import Query
from wordkin.settings import WeightingOptions

DIMENSIONS = 300

_BATCH_ROWS = 1000
_SPACE = re.compile(r"\s")


def write_word2vec(query: Query, path: Path, *, binary: bool = False, dimensions: int | None = None) -> str:
    model, words, threads = query.scorer.require_space("word2vec").model, query.heads, query.threads
    rows, keys = np.array([model.index[word] for word in words]), _keys(words)
    vectors = _vectors(model, dimensions, threads, query.options.keywords(WeightingOptions))

    def encoded(start: int) -> bytes | memoryview:
        batch = slice(start, start + _BATCH_ROWS)
        return (_binary if binary else _text)(keys[batch], vectors[rows[batch]].astype("<f4"))

    with path.open("wb") as file:
        file.write(f"{len(rows)} {vectors.shape[1]}\n".encode())
        file.writelines(in_threads(encoded, range(0, len(rows), _BATCH_ROWS), threads))
    return f"{len(rows):,} vectors of {vectors.shape[1]:,} dimensions"


def _vectors(
    model: Model, dimensions: int | None, threads: int | None, options: dict[str, Any]
) -> np.ndarray:
    """The model's own reduced space, or else its weighted rows, reduced if they are too long."""
    if "reduced" in model.arrays and dimensions is None and not options:
        scales = model.arrays.get("reduced-scale")  # the default model stores each row as small integers
        return model.arrays["reduced"] * (1 if scales is None else scales.astype(np.float32)[:, None])
    from wordkin.model.reduction import MAX_DIMENSIONS, reduce_rows

    dimensions = DIMENSIONS if dimensions is None else dimensions
    check_integer("dimensions", dimensions, 1, MAX_DIMENSIONS)
    weighted = weigh(model.primary, options.pop("weighting", "ppmi"), threads=threads, **options)
    if weighted.n_columns <= dimensions:
        return weighted.to_scipy().toarray()
    if len(weighted) <= dimensions:  # nothing need be lost: these rows have the same cosines
        return reduce_rows(weighted, len(weighted), exponent=1, threads=threads)
    return reduce_rows(weighted, dimensions, exponent=0.5, threads=threads)


def _keys(words: Sequence[str]) -> list[str]:
    """The format ends a key at a space. `_` stands for one, doubled until the key is no other word's."""
    keys, taken = list(words), set(words)
    changed = [n for n, word in enumerate(words) if not word or _SPACE.search(word)]
    for n in changed:
        if not words[n]:
            raise WordkinError("word2vec's format cannot hold the empty word ''. Leave it out with --words.")
        filler = "_"
        while (key := _SPACE.sub(filler, words[n])) in taken:
            filler += "_"
        keys[n] = key
        taken.add(key)
    if changed:
        n = max(changed, key=lambda n: len(keys[n]) - len(words[n]))
        note(f"A key cannot hold a space, so {len(changed):,} words have '_': {words[n]!r} is {keys[n]!r}.")
    return keys


def _binary(keys: Iterable[str], vectors: np.ndarray) -> bytes:
    return b"".join(
        b"%s %s\n" % (key.encode(), row.tobytes()) for key, row in zip(keys, vectors, strict=True)
    )


def _text(keys: Iterable[str], vectors: np.ndarray) -> memoryview:
    numbers = pa.array(vectors.ravel()).cast(pa.string())
    rows = pa.ListArray.from_arrays(np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1], numbers)
    return joined(strings(keys), " ", pc.binary_join(rows, " "), "\n")
