"""The commands that write a thesaurus, and show it in the browser."""

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    AnyModel,
    Force,
    OutputFile,
    command,
    opened,
)
from wordkin.cli.parameters import Argument, Option
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note
from wordkin.settings import ScorerOptions


@command("thesaurus")
def thesaurus(
    model: AnyModel,
    output: OutputFile,
    opening: ScorerOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 100,
    force: Force = False,
    **options: Unpack[kwargs.ThesaurusOptions],
) -> None:
    """Write the nearest neighbours of every word, as TSV or as the extension says: .parquet, .csv, .xlsx."""
    from wordkin.exports.export import FORMATS, format_of

    # Any other program's .dat is a table.
    to = "tsv" if (named := format_of(output)) in (None, "mythes") else str(named)
    wk.export(opened(model, opening), output, to, k=k, force=force, plain=FORMATS[to].labelled, **options)


@command("export")
def export(
    model: AnyModel,
    output: OutputFile,
    opening: ScorerOptions,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="word2vec, solr, elasticsearch, opensearch, querqy, skos, mythes, graphml, xlsx, mtx, tsv, "
            "csv or parquet.",
        ),
    ] = None,
    k: Annotated[
        int | None, Option("-k", help="Neighbours for each word (10); in skos and mythes, of each relation.")
    ] = None,
    force: Force = False,
    **options: Unpack[kwargs.ExportOptions],
) -> None:
    """Write search rules, a thesaurus, a graph, a workbook, vectors or the matrix for another program."""
    wk.export(opened(model, opening), output, to, k=k, force=force, **options)


@command("serve")
def serve(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="Models, wordnet:PATH_OR_ID, or a folder of periods.")
    ],
    opening: ScorerOptions,
    port: Annotated[int | None, Option(help="8750, or any free port if that is taken.")] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that it answers to. May be repeated.")
    ] = None,
    review: Annotated[
        str | None, Option(metavar="FILE", help="The review file: NAME.review.tsv beside the model.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME_OR_FOLDER", help="A sentence encoder, for entries and proposals.")
    ] = None,
    queries: Annotated[
        str | None, Option(metavar="FILE", help="A query log, for the search rules that the page proposes.")
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")] = None,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Explore models in the browser: entries, sketches, corpus lines, trends, and review.

    The scoring options say how the page opens the first model.
    """
    from wordkin.change.periods import holds_periods, in_folder
    from wordkin.web.explorer import Explorer
    from wordkin.web.server import Server, opened_in_browser

    scorers: dict[str, wk.Scorer] = {}
    folders = [model for model in models if holds_periods(model)]
    if len(folders) > 1:
        raise WordkinError(f"Serve one folder of periods at a time, not {' and '.join(folders)}.")
    for name, scorer in _served([model for model in models if model not in folders], opening):
        scorers[f"{name} ({len(scorers) + 1})" if name in scorers else name] = scorer
    periods = {name: wk.load(path) for folder in folders for name, path in in_folder(folder)}
    if opening.keywords().keys() - {"encoding"} and not scorers:
        raise WordkinError("--wordnet, --concepts and --ic apply to a model. Name one beside the folder.")
    explorer = Explorer(
        scorers | periods,
        periods=list(periods) if len(periods) > 1 else [],
        queries=queries,
        encoder=encoder,
        threads=options.pop("threads", None),
        start=options,
        review=review,
        corpus=corpus or None,
        parser=parser,
        encoding=opening.encoding,
    )
    token = os.environ.get("WORDKIN_TOKEN") or None
    server = Server(explorer, host=host, port=port, allow_host=allow_host or (), token=token)
    print(server.address, flush=True)
    note(f"Decisions go to {explorer.review.path}. Press Ctrl+C to stop.")
    with suppress(KeyboardInterrupt), opened_in_browser(server.address) if browser else nullcontext():
        server.run()


def _served(models: list[str], opening: ScorerOptions) -> Iterator[tuple[str, "wk.Scorer"]]:
    """Each model by name. With --wordnet, the first comes combined and then as its two parts."""
    from wordkin.scorers.opening import names_wordnet

    # With no --wordnet, --ic is for the wordnets among the models.
    for_wordnets = opening.wordnet is None and any(map(names_wordnet, models))
    for number, model in enumerate(models):
        options = ScorerOptions(encoding=opening.encoding) if number else opening
        if for_wordnets:
            options = replace(options, ic=opening.ic if names_wordnet(model) else None)
        scorer = opened(model, options)
        name, space, net = Path(model).resolve().name, scorer.space, scorer.wordnet
        if space is not None and net is not None:
            yield from {f"{name} + {net.title}": scorer, name: space, net.title: net}.items()
        else:
            yield name if net is None else net.title, scorer
