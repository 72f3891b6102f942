"""The commands that test scorers: `evaluate`, `fit`, `data` and the studies."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, Unpack, cast

from wordkin import kwargs
from wordkin.cli.commands import (
    Corpus,
    Force,
    Model,
    command,
    opened,
)
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.cli.search_commands import print_search_evaluation
from wordkin.errors import WordkinError, printable
from wordkin.options import Options, declared
from wordkin.runtime.progress import note
from wordkin.settings import ContextStudyOptions, MeasureStudyOptions, RatingColumn, ScorerOptions

if TYPE_CHECKING:
    from wordkin.results import Table
    from wordkin.studies.publishing import Study

Output = Annotated[
    str, Option("--output", "-o", metavar="FOLDER", help="For the report. Give it again to resume.")
]
Wordnet = Annotated[str, Option(metavar="PATH_OR_ID", help="A wordnet in the corpus's language.")]


def _about_protocols() -> str:
    from wordkin.evaluation.protocol import protocols

    return f"{', '.join(protocols())}. By default, the one that the gold data implies."


def _spelled(group: type[Options], name: str, flags: str) -> Option:
    """A declared option whose flag is not simply its name: one letter, or a pair for on and off."""
    about = declared(group)[name]
    return Option(flags, metavar=about.placeholder, help=about.meaning)


@command("evaluate")
def evaluate(
    model: Annotated[
        str,
        Argument(
            metavar="MODEL",
            help="A model, a word2vec file or wordnet:PATH_OR_ID. A corpus, if the protocol builds its own model.",
        ),
    ],
    opening: ScorerOptions,
    gold: Annotated[
        list[str] | None,
        Argument(
            metavar="GOLD...",
            help="Files, sets of `wordkin data list`, wordnet:PATH_OR_ID, or a judged collection.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Another model to compare. May be repeated.")
    ] = None,
    protocol: Annotated[str | None, Option(metavar="NAME", help=_about_protocols)] = None,
    differences: Annotated[
        bool,
        Option(
            "--differences",
            help="Print the test of every two scorers, or what each search rule does.",
        ),
    ] = False,
    bands: Annotated[
        bool,
        Option("--bands", help="For synonyms: print each band of confidence, with the share that is right."),
    ] = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.EvaluateOptions],
) -> None:
    """Compare scores with human ratings, a wordnet, a thesaurus, association norms or a task."""
    from wordkin.evaluation.evaluate import evaluate
    from wordkin.evaluation.protocol import find_protocol

    from_corpus = protocol is not None and find_protocol(protocol).needs == "corpus"
    if from_corpus and (against or opening.keywords().keys() - {"encoding"}):
        raise WordkinError(f"{protocol} builds its own model, so it takes no other model and no wordnet.")
    scorers = model if from_corpus else {name: opened(name, opening) for name in (model, *(against or ()))}
    result = evaluate(scorers, gold or (), protocol=protocol, **options)
    if bands:
        if differences or not len(result.bands):
            raise WordkinError(
                "--bands is for a model's synonyms. Use it with --protocol synonyms, and no --measure or --differences."
            )
        print_table(result.bands, format)
        return
    if protocol == "search":
        print_search_evaluation(result, format, by_rule=differences)
        return
    if differences and not len(result.differences):
        raise WordkinError("--differences needs two scorers. Name several with --measure or --against.")
    if differences or chosen(format) is not Format.table:
        print_table(result.differences if differences else result, format)
        return
    for table in _for_a_terminal(result, several_models=bool(against)):
        print_table(table, format)
        print()


def _for_a_terminal(result: "Table", *, several_models: bool) -> Iterator["Table"]:
    """A table for each protocol or, where that is too wide, one for each set with a column for each scorer."""
    from wordkin.results import Table, display

    rows: list[dict[str, Any]] = []
    for row in result:
        rows.append({})
        for name, value in row.items():
            if name.endswith("_low") and value is not None:
                heading = f"{name.removesuffix('_low')} 95%" if "95%" in rows[-1] else "95%"
                rows[-1][heading] = f"{display(value)} to {display(row[name.replace('_low', '_high')])}"
            elif not name.endswith(("_low", "_high")) and (name != "model" or several_models):
                rows[-1][name] = value

    def filled(rows: Iterable[dict[str, Any]]) -> Table:
        return Table.from_rows({name: v for name, v in row.items() if v is not None} for row in rows)

    sets = [filled(group) for _, group in groupby(rows, lambda row: row["dataset"])]
    for _, alike in groupby(sets, lambda table: list(table.columns)):
        tables = list(alike)
        whole = filled(row for table in tables for row in table)
        if max(map(len, repr(whole).splitlines())) + len(whole.columns) <= shutil.get_terminal_size().columns:
            yield whole
            continue
        for table in tables:
            dataset, *_ = table.columns.pop("dataset")
            headings = table.columns.pop("measure")
            headings = (
                headings
                if len(set(headings)) == len(headings)
                else [f"{n}: {h}" for n, h in enumerate(headings, 1)]
            )
            cells = (map(display, row) for row in table.rows())
            yield Table({dataset: table.columns, **dict(zip(headings, cells, strict=True))})


@command("fit")
def fit(
    model: Model,
    gold: Annotated[str, Argument(metavar="GOLD", help="Rated pairs: a file or a known set's name.")],
    opening: ScorerOptions,
    ratings: RatingColumn,
    folds: Annotated[int, Option(help="Folds for the cross-validation.")] = 5,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Fit the weights of a model and its --wordnet to rated pairs."""
    from wordkin.evaluation.datasets import encoding_of
    from wordkin.evaluation.gold import read_rated_pairs
    from wordkin.scorers.hybrid import Hybrid

    rated = read_rated_pairs(
        gold, score_column=ratings.score_column, encoding=encoding_of(gold, opening.encoding)
    )
    if opening.wordnet is None or opening.concepts:
        raise WordkinError(
            "fit weighs a model against a wordnet. Name one with --wordnet, without --concepts."
        )
    hybrid = cast(Hybrid, opened(model, opening))
    fitted = hybrid.fit(rated.pairs, rated.ratings, folds=folds, **options)
    print_table(fitted.figures, format)
    note(f"To score with these weights, add: --weights {','.join(map(str, fitted.weights))}")


@command("data list")
def list_sets(format: FormatOption = None) -> None:
    """List the gold sets and wordnets, with their authors and licences."""
    from wordkin.evaluation.datasets import list_data

    print_table(list_data(), format)


@command("data get")
def get(names: Annotated[list[str], Argument(metavar="NAME...")], format: FormatOption = None) -> None:
    """Download gold sets to the cache, or install wordnets."""
    from wordkin.evaluation.datasets import get_data
    from wordkin.results import Table

    print_table(Table({"name": names, "where": [get_data(name) for name in names]}), format)


@command("study contexts")
def contexts(  # type: ignore[misc]
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    k: Annotated[int | None, _spelled(ContextStudyOptions, "k", "-k")] = None,
    cut_offs: Annotated[
        bool | None, _spelled(ContextStudyOptions, "cut_offs", "--cut-offs/--no-cut-offs")
    ] = None,
    force: Force = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.ContextStudyOptions],
) -> None:
    """Which contexts find similar words, and which find related ones (Peirsman 2008)."""
    from wordkin.studies.peirsman.context_study import study_contexts

    options["k"], options["cut_offs"] = k, cut_offs
    _show(study_contexts(corpus, output, wordnet=wordnet, force=force, **options), format)


@command("study measures")
def measures(  # type: ignore[misc]
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    gold: Annotated[list[str], Option(metavar="FILE...", help="Rated pairs and BLESS: files or known sets.")],
    indirect: Annotated[
        bool | None, _spelled(MeasureStudyOptions, "indirect", "--indirect/--no-indirect")
    ] = None,
    force: Force = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.MeasureStudyOptions],
) -> None:
    """Every measure and weighting, and the open questions of Mohammad and Hirst (2005)."""
    from wordkin.studies.mohammad_hirst.measure_study import study_measures

    options["indirect"] = indirect
    _show(study_measures(corpus, output, wordnet=wordnet, gold=gold, force=force, **options), format)


def _show(found: "Study", format: Format | None) -> None:
    if chosen(format) == Format.table:
        width = min(shutil.get_terminal_size().columns, 110)
        for question, answer in found.answers.rows():
            wrapped = textwrap.indent(textwrap.fill(answer, width - 2), "  ")
            print(printable(f"{question}\n{wrapped}\n"))
    else:
        print_table(found.answers, format)
    for text in found.notes:
        note(text)
    note(f"Wrote {found.report} and {found.report.with_name('results.tsv')}.")
