"""Files for other programs, and from them: `thesaurus`, `export` and `import`."""

from typing import Annotated, Any

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.filters import FilterOptions, with_filters
from wordkin.cli.options import EncodingOption, ModelArgument, ScoringOptions, with_scoring

Output = Annotated[str, Option("-o", "--output", metavar="FILE", help="The file to write.")]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]
ReviewOption = Annotated[str | None, Option(metavar="FILE", help="Accepted and rejected pairs.")]
Threads = Annotated[int | None, Option(metavar="N", help="By default, one for each core.")]
Memory = Annotated[str | None, Option(metavar="SIZE", help="Work in parts, within this much, such as 2GB.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Search on this Dask cluster.")]


@app.command()
@with_scoring
@with_filters
def thesaurus(
    model: ModelArgument,
    output: Output,
    scoring: ScoringOptions,
    filters: FilterOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 100,
    review: ReviewOption = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Write the nearest neighbours of every word, as TSV or as the extension says: .parquet, .csv, .xlsx."""
    from wordkin.exports.export import format_of

    to = format_of(output) or "tsv"
    resources = {"threads": threads, "memory": memory, "scheduler": scheduler}
    _export(model, output, to, scoring, filters, review, force=force, k=k, **resources)


@app.command()
@with_scoring
@with_filters
def export(
    model: ModelArgument,
    output: Output,
    scoring: ScoringOptions,
    filters: FilterOptions,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="word2vec, solr, skos, graphml, xlsx, mtx, tsv, csv or parquet."),
    ] = None,
    k: Annotated[int | None, Option("-k", help="Neighbours for each word (10).")] = None,
    review: ReviewOption = None,
    unreviewed: Annotated[
        bool, Option("--unreviewed", help="For solr: also neighbours that nobody has accepted.")
    ] = False,
    base: Annotated[
        str | None, Option(metavar="IRI", help="For skos: the start of each concept's IRI.")
    ] = None,
    language: Annotated[str | None, Option(metavar="TAG", help="For skos: the labels' language.")] = None,
    binary: Annotated[bool, Option("--binary", help="For word2vec: the binary format.")] = False,
    dimensions: Annotated[
        int | None, Option(metavar="N", help="For word2vec: the model's own, or else 300.")
    ] = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Write synonyms, a graph, a workbook, vectors or the matrix for another program."""
    own = {"unreviewed": unreviewed, "base": base, "language": language, "binary": binary}
    resources = {"threads": threads, "memory": memory, "scheduler": scheduler}
    _export(
        model,
        output,
        to,
        scoring,
        filters,
        review,
        force=force,
        k=k,
        dimensions=dimensions,
        **own,
        **resources,
    )


def _export(
    model: str,
    output: str,
    to: str | None,
    scoring: ScoringOptions,
    filters: FilterOptions,
    review: str | None,
    **options: Any,
) -> None:
    from wordkin.exports.export import export
    from wordkin.review.review import Review

    scorer = scoring.open(model)
    inputs = [model.removeprefix("wordnet:"), scoring.wordnet, scoring.ic, *filters.files]
    reviewed = None if review is None else Review(review, scorer, encoding=filters.encoding).existing()
    export(scorer, output, to, inputs=inputs, review=reviewed, **options, **filters.read(), **scoring.options)


@app.command("import")
def import_counts(
    counts: Annotated[str, Argument(metavar="FILE", help="Rows of word, context and count.")],
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The model to write.")],
    force: Annotated[bool, Option("--force", help="Replace an earlier model.")] = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Make a model from counts that you already have."""
    from wordkin.building.counts import import_counts
    from wordkin.io.output import refuse_inputs
    from wordkin.runtime.progress import note

    refuse_inputs(output, [counts])
    refuse_inputs(counts, [output])
    space = import_counts(counts, encoding=encoding)
    space.save(output, force=force)
    note(f"Wrote {len(space.words):,} words and {len(space.contexts):,} contexts to {output}.")
