"""Writing a thesaurus, vectors or a matrix for another program."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Unpack

from wordkin import keywords
from wordkin.errors import WordkinError, check_choice
from wordkin.exports import graphml, matrix, skos, solr, tables, vectors, workbook
from wordkin.io.output import Outputs, PathLike
from wordkin.io.paths import shown_name
from wordkin.options import declared, given, with_options
from wordkin.runtime.progress import note
from wordkin.scorers.listing import Listing
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import FormatOptions, ThesaurusOptions, WeightingOptions, WordFilters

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
_ROW_OPTIONS = {*declared(WeightingOptions), *declared(WordFilters), "words", "pos", "threads"}


@with_options
def export(
    scorer: Scorer | PathLike,
    path: PathLike,
    to: str | None = None,
    *,
    k: int | None = None,
    force: bool = False,
    inputs: Iterable[PathLike | None] = (),
    **options: Unpack[keywords.ExportOptions],
) -> None:
    """Write `path` in the format `to`, by default the one that its extension names.

    The formats of neighbours are tsv, csv, parquet, xlsx, solr, skos and graphml, with `k` (10) for each word.
    word2vec and mtx hold the words' rows, and take only a weighting and the filters on head words. A file that exists
    is replaced only with `force`, and never if it is a review file, something that the export reads, or in `inputs`.
    """
    if path == "-":
        raise WordkinError(
            "An export goes to a file, so that it is whole or absent. Give a name instead of -."
        )
    target, scorer = Path(shown_name(path)).expanduser(), as_scorer(scorer)
    to = _format(target, to)
    _check_options(to, given({"k": k, **options}))
    own = FormatOptions.pick(options).keywords()
    query = (scorer.require_space(to) if to in _OF_ROWS else scorer).query(ThesaurusOptions.pick(options))
    targets = [target, *(matrix.label_paths(target) if to == "mtx" else ())]
    outputs = Outputs(*targets, force=force, inputs=[*inputs, *query.files])
    with outputs.writing() as scratch:
        if to in _OF_ROWS:
            written = _OF_ROWS[to](query, *scratch, **own)
        else:
            listing = Listing(query, 10 if k is None else k)
            _OF_NEIGHBORS[to](listing, *scratch, **own)
            written = f"{listing.listed:,} pairs"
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
    for name in options if to in _OF_ROWS else ():
        if name in ("k", *declared(ThesaurusOptions)) and name not in _ROW_OPTIONS:
            raise WordkinError(f"{to} holds the words' rows and no neighbours, so {name} does not apply.")
