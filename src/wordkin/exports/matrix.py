"""The count matrix, or a weighted one, in Matrix Market's format, with its labels in two files beside it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wordkin.exports.tables import cells
from wordkin.exports.text import joined
from wordkin.model.cells import row_batches
from wordkin.model.weightings import find_weighting, weigh
from wordkin.runtime.threads import in_threads
from wordkin.scorers.query import Query
from wordkin.settings import WeightingOptions
from wordkin.sparse import Rows

LABELS = ("words", "contexts")


def label_paths(path: Path) -> list[Path]:
    return [path.with_name(f"{path.stem}.{name}.tsv") for name in LABELS]


def write_matrix(query: Query, path: Path, words_path: Path, contexts_path: Path) -> str:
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
    """A span at a time: SciPy's writer would first copy the whole matrix, with a row for each cell."""

    def text(span: slice) -> memoryview:
        bounds = matrix.indptr[span.start : span.stop + 1]
        rows, own = np.repeat(np.arange(span.start, span.stop), np.diff(bounds)), slice(bounds[0], bounds[-1])
        return joined(rows + 1, " ", matrix.indices[own] + 1, " ", matrix.data[own], "\n")

    field = "integer" if matrix.data.dtype.kind == "i" else "real"
    with path.open("wb") as file:
        file.write(f"%%MatrixMarket matrix coordinate {field} general\n".encode())
        file.write(f"{len(matrix)} {matrix.n_columns} {len(matrix.data)}\n".encode())
        file.writelines(in_threads(text, row_batches(matrix), threads))


def _write_labels(path: Path, **columns: Iterable[str]) -> None:
    pieces = [piece for name, values in columns.items() for piece in (cells([name, *values]), "\t")]
    path.write_bytes(joined(*pieces[:-1], "\n"))
