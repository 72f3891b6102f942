"""The commands that write a thesaurus, review it, and show it in the browser."""

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Argument, Option

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    AnyModel,
    Force,
    OutputFile,
    Word,
    command,
    opened,
)
from wordkin.cli.printing import FormatOption, print_table
from wordkin.errors import UnknownWordError, WordkinError
from wordkin.runtime.progress import note
from wordkin.settings import Encoding, ScorerOptions

if TYPE_CHECKING:
    from wordkin.review.review import Change

File = Annotated[str, Argument(metavar="FILE", help="The review file: TSV, or CSV by its extension.")]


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
    from wordkin.exports.export import format_of

    wk.export(opened(model, opening), output, format_of(output) or "tsv", k=k, force=force, **options)


@command("export")
def export(
    model: AnyModel,
    output: OutputFile,
    opening: ScorerOptions,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="word2vec, solr, skos, graphml, xlsx, mtx, tsv, csv or parquet."),
    ] = None,
    k: Annotated[int | None, Option("-k", help="Neighbours for each word (10).")] = None,
    force: Force = False,
    **options: Unpack[kwargs.ExportOptions],
) -> None:
    """Write synonyms, a graph, a workbook, vectors or the matrix for another program."""
    wk.export(opened(model, opening), output, to, k=k, force=force, **options)


@command("review propose")
def propose(  # type: ignore[misc]
    model: AnyModel,
    review: File,
    opening: ScorerOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 5,
    **options: Unpack[kwargs.ThesaurusOptions],
) -> None:
    """Add undecided rows for new neighbours."""
    from wordkin.io.output import refuse_inputs

    scorer = opened(model, opening)
    refuse_inputs(review, scorer.using(**options).files)
    kept = wk.Review(review, scorer, encoding=opening.encoding)
    options["review"] = None if _is_new(kept.path) else kept
    found = scorer.using(**options).thesaurus(k)
    added = kept.propose((word, neighbor) for word in found for neighbor, _ in found[word])
    note(f"Added {added:,} pairs to {review}. Write accept or reject in the column 'decision'.")


def _review(model: str, file: str, opening: Encoding) -> "wk.Review":
    return wk.Review(file, opened(model, ScorerOptions(encoding=opening.encoding)), encoding=opening.encoding)


def _add_deciding_command(name: str, decision: str | None, summary: str) -> None:
    def decide(
        model: AnyModel,
        file: File,
        word: Word,
        neighbors: Annotated[list[str], Argument(metavar="NEIGHBOR...")],
        opening: Encoding,
        both: Annotated[bool, Option("--both", help="In both directions.")] = False,
        allow_unknown: Annotated[
            bool, Option("--allow-unknown", help="Take words that the model does not have.")
        ] = False,
    ) -> None:
        from wordkin.review.review import check_distinct

        kept = _review(model, file, opening)
        new = _is_new(kept.path)
        table = kept.table()
        in_file = set(map(kept.form, (*table["word"], *table["neighbor"])))
        for typed in () if allow_unknown else (word, *neighbors):
            try:
                if kept.scorer and kept.form(typed) not in in_file:
                    kept.scorer.require(typed)
            except UnknownWordError as error:
                raise WordkinError(f"{error}\nIf you mean it, add --allow-unknown.") from None
        for neighbor in neighbors if decision else ():
            check_distinct(kept.form(word), kept.form(neighbor))
        for neighbor in neighbors:
            for pair in [(word, neighbor), (neighbor, word)] if both else [(word, neighbor)]:
                _report(kept.decide(*pair, decision))
        if new:
            note(f"Started the review file {file}.")

    decide.__doc__ = summary
    command(f"review {name}")(decide)


def _report(change: "Change") -> None:
    was = f" (was {change.before})" if change.before else ""
    note(f"{change.word!r} → {change.neighbor!r}: {change.after or 'undecided'}{was}")


def _is_new(path: Path) -> bool:
    """A forgotten FILE must not make a file of the first word."""
    if not path.exists() and not path.suffix:
        raise WordkinError(f"There is no review file {path}. To start one, give a name such as review.tsv.")
    return not path.exists()


_add_deciding_command("accept", "accept", "Accept neighbours of a word as its synonyms.")
_add_deciding_command("reject", "reject", "Reject neighbours of a word.")
_add_deciding_command("clear", None, "Take decisions back.")


@command("review list")
def list_rows(model: AnyModel, file: File, opening: Encoding, format: FormatOption = None) -> None:
    """List the rows, and any unknown words in them."""
    kept = _review(model, file, opening).existing()
    print_table(kept.table(), format)
    kept.report_unmatched()
    for lost in kept.lost():
        note(f"Lost: {lost.word!r} → {lost.neighbor!r}: {lost.after or 'undecided'}")


@command("review restore")
def restore(model: AnyModel, file: File, opening: Encoding) -> None:
    """Bring back decisions that the file has lost, as when a spreadsheet saved an older copy."""
    kept = _review(model, file, opening)
    restored = kept.restore()
    kept.existing()
    for change in restored:
        _report(change)
    note(f"Decisions restored: {len(restored):,}.")


@command("review keep")
def keep(model: AnyModel, file: File, opening: Encoding) -> None:
    """Take the file as it is: the decisions that it lacks were removed or changed on purpose."""
    kept = _review(model, file, opening)
    given_up = kept.keep()
    if not given_up:
        kept.existing()
    note(f"Kept {file} as it is. Decisions given up: {len(given_up):,}.")


@command("serve")
def serve(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models, or wordnet:PATH_OR_ID.")],
    opening: ScorerOptions,
    port: Annotated[int | None, Option(help="8750, or any free port if that is taken.")] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that it answers to. May be repeated.")
    ] = None,
    review: Annotated[
        str | None, Option(metavar="FILE", help="The review file: NAME.review.tsv beside the model.")
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")] = None,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Explore models in the browser: neighbours, why they are close, corpus lines, and review.

    The scoring options say how the page opens the first model.
    """
    from wordkin.web.explorer import Explorer
    from wordkin.web.server import Server, opened_in_browser

    scorers: dict[str, wk.Scorer] = {}
    for name, scorer in _served(models, opening):
        scorers[f"{name} ({len(scorers) + 1})" if name in scorers else name] = scorer
    explorer = Explorer(
        scorers,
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
