"""The words' rows, with no neighbours: dense vectors for word2vec, or the sparse matrix for Matrix Market."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.errors import WordkinError
from wordkin.exports.writer import joined, quoted, register_format, strings
from wordkin.model.cells import row_batches
from wordkin.model.weightings import find_weighting, weigh
from wordkin.model.word_vectors import word_vectors
from wordkin.runtime.progress import note
from wordkin.runtime.threads import in_threads
from wordkin.scorers.query import Query
from wordkin.settings import WeightingOptions
from wordkin.sparse import Rows

_BATCH_ROWS = 1000
_SPACE = re.compile(r"\s")


@register_format("word2vec", holds="rows", extensions=(".vec",))
def write_word2vec(query: Query, path: Path, *, binary: bool = False, dimensions: int | None = None) -> str:
    """Dense vectors in word2vec's text or binary format."""
    model, words, threads = query.scorer.require_space("word2vec").model, query.heads, query.threads
    rows, keys = np.array([model.index[word] for word in words]), _keys(words)
    vectors = word_vectors(model, dimensions, threads, **query.options.keywords(WeightingOptions))

    def encoded(start: int) -> bytes | memoryview:
        batch = slice(start, start + _BATCH_ROWS)
        return (_binary if binary else _text)(keys[batch], vectors[rows[batch]].astype("<f4"))

    with path.open("wb") as file:
        file.write(f"{len(rows)} {vectors.shape[1]}\n".encode())
        file.writelines(in_threads(encoded, range(0, len(rows), _BATCH_ROWS), threads))
    return f"{len(rows):,} vectors of {vectors.shape[1]:,} dimensions"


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


@register_format(
    "mtx",
    holds="rows",
    extensions=(".mtx",),
    aliases=("matrix-market",),
    beside=(".words.tsv", ".contexts.tsv"),
)
def write_matrix(query: Query, path: Path, words_path: Path, contexts_path: Path) -> str:
    """The counts or their weights in Matrix Market's format, with the labels in two more files."""
    model = query.scorer.require_space("mtx").model
    view, words, threads = model.primary, query.heads, query.threads
    parameters = query.options.keywords(WeightingOptions)
    weighting = parameters.pop("weighting", "count")
    rows = np.array([model.index[word] for word in words])
    find_weighting(weighting).check(parameters)
    # Counts are written as they are stored, since weights are floats and a count may need all 64 bits.
    matrix = view.counts if weighting == "count" else weigh(view, weighting, threads=threads, **parameters)
    if words is not model.words:
        matrix = Rows.from_scipy(matrix.to_scipy()[rows])
    _write_cells(matrix, path, threads)
    _write_labels(words_path, word=words, frequency=map(str, model.frequencies[rows].tolist()))
    relations = {} if view.relations is None else {"relation": view.relations}
    _write_labels(contexts_path, context=view.contexts, **relations)
    return f"{len(matrix):,} words by {matrix.n_columns:,} contexts"


def _write_cells(matrix: Rows, path: Path, threads: int | None) -> None:
    """A batch at a time: SciPy's writer would first copy the whole matrix, with a row for each cell."""

    def text(batch: slice) -> memoryview:
        bounds = matrix.indptr[batch.start : batch.stop + 1]
        rows, own = (
            np.repeat(np.arange(batch.start, batch.stop), np.diff(bounds)),
            slice(bounds[0], bounds[-1]),
        )
        return joined(rows + 1, " ", matrix.indices[own] + 1, " ", matrix.data[own], "\n")

    field = "integer" if matrix.data.dtype.kind in "iu" else "real"
    with path.open("wb") as file:
        file.write(f"%%MatrixMarket matrix coordinate {field} general\n".encode())
        file.write(f"{len(matrix)} {matrix.n_columns} {len(matrix.data)}\n".encode())
        file.writelines(in_threads(text, row_batches(matrix), threads))


def _write_labels(path: Path, **columns: Iterable[str]) -> None:
    pieces = [piece for name, values in columns.items() for piece in (quoted([name, *values]), "\t")]
    path.write_bytes(joined(*pieces[:-1], "\n"))
