"""Writing a thesaurus, vectors or a matrix for another program."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, check_choice
from wordkin.exports import graphml, matrix, skos, solr, tables, vectors, workbook
from wordkin.io.output import Outputs, PathLike
from wordkin.io.paths import shown_name
from wordkin.review.review_file import is_review_file
from wordkin.runtime.progress import note
from wordkin.scorers.listing import Entries
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.selection import Selection, model_of

_OF_NEIGHBORS: dict[str, Callable[..., None]] = {
    "tsv": tables.write_tsv,
    "csv": tables.write_csv,
    "parquet": tables.write_parquet,
    "xlsx": workbook.write_workbook,
    "solr": solr.write_solr,
    "skos": skos.write_skos,
    "graphml": graphml.write_graphml,
}
_OF_ROWS: dict[str, Callable[..., str]] = {"word2vec": vectors.write_word2vec, "mtx": matrix.write_matrix}
FORMATS = (*_OF_NEIGHBORS, *_OF_ROWS)

_ALIASES = {"elasticsearch": "solr", "opensearch": "solr", "matrix-market": "mtx"}
_EXTENSIONS = {f".{name}": name for name in ("tsv", "csv", "parquet", "xlsx", "graphml", "mtx")} | {
    ".pq": "parquet",
    ".ttl": "skos",
    ".vec": "word2vec",
}
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_OWN_OPTIONS = {"solr": ("unreviewed",), "skos": ("base", "language"), "word2vec": ("binary", "dimensions")}
_NEIGHBOR_OPTIONS = (
    *(
        "k",
        "among",
        "fold_inflections",
        "mutual",
        "min_score",
        "max_distance",
        "review",
        "memory",
        "scheduler",
    ),
    *("measure", "symmetrize", "by_relation", "shared_only"),
)


def export(
    scorer: Scorer,
    path: PathLike,
    to: str | None = None,
    *,
    force: bool = False,
    inputs: Iterable[PathLike | None] = (),
    **options: Any,
) -> None:
    """Write `path` in one of `FORMATS`, by default the one that its extension names.

    A format of neighbours takes `k` (10), the filters of `filtered_thesaurus`, `memory`, `scheduler` and the
    scoring options. `solr` also takes `unreviewed`, and `skos` `base` and `language`. `word2vec` takes
    `binary` and `dimensions`; it and `mtx` take a `weighting` and the filters on words. A file that exists
    is replaced only with `force`, and never if it is a review file, the model, its corpus, or in `inputs`.
    """
    if path == "-":
        raise WordkinError(
            "An export goes to a file, so that it is whole or absent. Give a name instead of -."
        )
    target = Path(shown_name(path)).expanduser()
    to = _format(target, to)
    options = {name: value for name, value in options.items() if value is not None and value is not False}
    _check_options(to, options)
    review, targets = options.get("review"), [target, *(matrix.label_paths(target) if to == "mtx" else ())]
    inputs = [*inputs, getattr(review, "path", review)]
    if (model := model_of(scorer)) is not None:
        inputs.append(model.path)
        if any(map(Path.is_file, targets)):  # a corpus may have very many files to compare
            inputs += [
                path for source in model.sources if Path(path := str(source.get("path"))).is_absolute()
            ]
    with Outputs(*targets, force=force, inputs=inputs, is_review=is_review_file).writing() as scratch:
        if to in _OF_ROWS:
            selection, rest = Selection.split(options)
            written = _OF_ROWS[to](scorer, selection, *scratch, **rest)
        else:
            own = {name: options.pop(name) for name in _OWN_OPTIONS.get(to, ()) if name in options}
            entries = Entries(scorer, **{"k": 10, **options})
            _OF_NEIGHBORS[to](entries, *scratch, **own)
            written = f"{entries.listed:,} pairs"
    note(f"Wrote {written} to {', '.join(map(str, targets))}.")


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names."""
    return _EXTENSIONS.get(Path(path).suffix.lower())


def _format(target: Path, to: str | None) -> str:
    if target.suffix.lower() in _PACKED:
        raise WordkinError(f"wordkin does not compress {target}. Write {target.stem}, or a .parquet file.")
    if target.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise WordkinError(
            f"wordkin does not write {target.suffix}. For a spreadsheet, write {target.stem}.xlsx."
        )
    if to is None and (to := format_of(target)) is None:
        raise WordkinError(
            f"The name {target} does not tell a format. Choose with --to: {', '.join(FORMATS)}."
        )
    to = _ALIASES.get(str(to).lower(), str(to).lower())
    check_choice("format", to, FORMATS)
    return to


def _check_options(to: str, options: dict[str, Any]) -> None:
    for other, names in _OWN_OPTIONS.items():
        for name in names:
            if name in options and other != to:
                raise WordkinError(f"{name} applies to {other}, not to {to}.")
    for name in _NEIGHBOR_OPTIONS if to in _OF_ROWS else ():
        if name in options:
            raise WordkinError(f"{to} holds the words' rows and no neighbours, so {name} does not apply.")
