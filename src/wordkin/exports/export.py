"""Writing a thesaurus, vectors or a matrix for another program."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from wordkin import kwargs
from wordkin.errors import WordkinError, check_choice
from wordkin.exports import graphs, matrices, mythes, skos, synonyms, tabular  # noqa: F401 (they register)
from wordkin.exports.labelled import Labelled, relations_of
from wordkin.exports.writer import FORMATS, ExportFormat
from wordkin.io.output import Outputs
from wordkin.io.paths import PACKED, PathLike, user_path
from wordkin.options import declared, flag, given, with_options
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import ExportOptions, FormatOptions, ThesaurusOptions, WeightingOptions, WordFilters

if TYPE_CHECKING:
    from wordkin.relations.relations import Relations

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
    **options: Unpack[kwargs.ExportOptions],
) -> None:
    """Write `path` in the format `to`, by default the one that its extension names.

    The formats of neighbours are tsv, csv, parquet, xlsx, skos, mythes and graphml, with `k` (10) for each word.
    From a model under its default scoring they carry relations, unless `plain` is set. solr,
    elasticsearch, opensearch and querqy hold the search rules of `review`. word2vec and mtx hold the words' rows, and
    take only a weighting and the filters on head words. A file that exists is replaced only with `force`, and never if
    it is a review file, something that the export reads, or in `inputs`.
    """
    if path == "-":
        raise WordkinError(
            "An export goes to a file, so that it is whole or absent. Give a name instead of -."
        )
    target, scorer = user_path(path), as_scorer(scorer)
    chosen = _choose_format(target, to)
    _check_options(chosen, given({"k": k, **options}))
    own = FormatOptions.pick(options).keywords()
    if chosen.holds == "rows":
        scorer = scorer.require_space(chosen.name)
    query = scorer.query(ThesaurusOptions.pick(options))
    relations = _relations(query, chosen, ExportOptions.pick(options))
    targets = chosen.paths(target)
    outputs = Outputs(
        *targets, force=force, inputs=[*inputs, *query.files, *(relations.files if relations else ())]
    )
    with outputs.writing() as scratch:
        if chosen.holds == "rows":
            written = chosen.write(query, *scratch, **own)
        else:
            listing = Labelled(query, 10 if k is None else k, relations)
            chosen.write(listing, *scratch, **own)
            written = f"{listing.listed:,} pairs"
    note(f"Wrote {written} to {', '.join(map(str, targets))}.")


def _relations(query: Query, chosen: ExportFormat, options: ExportOptions) -> "Relations | None":
    wanted = chosen.labelled and not options.plain
    relations = relations_of(query, encoder=options.encoder) if wanted else None
    if relations is None:
        for name in sorted(options.keywords().keys() & {"encoder", "min_confidence"}):
            raise WordkinError(f"{flag(name)} is for a model's synonyms, not for plain neighbours.")
        if wanted and query.scorer.family == "hybrid":
            note(
                "These are plain neighbours. For a wordnet's relations: wordkin entry --top N --wordnet ... -o FILE"
            )
    return relations


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names."""
    extension = Path(path).suffix.lower()
    return next((name for name, each in FORMATS.items() if extension in each.extensions), None)


def _choose_format(target: Path, to: str | None) -> ExportFormat:
    if target.suffix.lower() in PACKED:
        raise WordkinError(f"wordkin does not compress {target}. Write {target.stem}, or a .parquet file.")
    if target.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise WordkinError(
            f"wordkin does not write {target.suffix}. For a spreadsheet, write {target.stem}.xlsx."
        )
    if to is None and (to := format_of(target)) is None:
        raise WordkinError(
            f"The name {target} does not tell a format. Choose with --to: {', '.join(FORMATS)}."
        )
    to = str(to).lower()
    to = next((name for name, each in FORMATS.items() if to in each.aliases), to)
    check_choice("format", to, FORMATS)
    return FORMATS[to]


def _check_options(chosen: ExportFormat, options: Iterable[str]) -> None:
    for name in options:
        takers = [each.name for each in FORMATS.values() if name in each.options]
        if takers and chosen.name not in takers:
            raise WordkinError(f"{name} applies to {' and '.join(takers)}, not to {chosen.name}.")
        if name == "plain" and not chosen.labelled:
            raise WordkinError(f"{chosen.name} holds no relations, so plain does not apply.")
        if chosen.holds == "rows" and name in ("k", *declared(ThesaurusOptions)) and name not in _ROW_OPTIONS:
            raise WordkinError(
                f"{chosen.name} holds the words' rows and no neighbours, so {name} does not apply."
            )
