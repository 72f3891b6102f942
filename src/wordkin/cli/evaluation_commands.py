"""The commands that test scorers: `evaluate`, `fit`, `data` and the studies."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, Unpack, cast

from typer import Argument, Option

from wordkin import keywords
from wordkin.cli.commands import (
    Corpus,
    Force,
    Model,
    command,
    opened,
)
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.errors import WordkinError, printable
from wordkin.runtime.progress import note
from wordkin.settings import ScorerOptions

if TYPE_CHECKING:
    from wordkin.results import Table
    from wordkin.studies.report import Study

Output = Annotated[
    str, Option("--output", "-o", metavar="FOLDER", help="For the report. Give it again to resume.")
]
Wordnet = Annotated[str, Option(metavar="PATH_OR_ID", help="A wordnet in the corpus's language.")]
MinCount = Annotated[int, Option(metavar="N", help="Leave out words seen fewer times.")]
Parser = Annotated[str | None, Option(metavar="MODEL", help="Parse text with this spaCy model.")]


@command("evaluate")
def evaluate(  # type: ignore[misc]
    model: Annotated[
        str,
        Argument(
            metavar="MODEL",
            help="A model, a word2vec file or wordnet:PATH_OR_ID. For pseudo-words and bigrams, a corpus.",
        ),
    ],
    opening: ScorerOptions,
    gold: Annotated[
        list[str] | None,
        Argument(metavar="GOLD...", help="Files, sets of `wordkin data list`, or wordnet:PATH_OR_ID."),
    ] = None,
    measure: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Several, with commas or repeated. `default` is the model's own."),
    ] = None,
    against: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Another model to compare. May be repeated.")
    ] = None,
    protocol: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="pairs, taxonomy, associations, agreement, direction, pseudo-words, bigrams, spelling or senses. "
            "By default, the one that the gold data implies.",
        ),
    ] = None,
    score_column: Annotated[
        str | None, Option(metavar="NAME|N", help="The column that holds the ratings.")
    ] = None,
    nouns: Annotated[
        int | None, Option(help="How many frequent nouns are targets and candidates (5000).")
    ] = None,
    nouns_from: Annotated[
        str | None, Option(metavar="WORDNET", help="What tells nouns from other words.")
    ] = None,
    parser: Annotated[
        str | None, Option(metavar="MODEL", help="A spaCy model, for pseudo-words from raw text.")
    ] = None,
    differences: Annotated[
        bool, Option("--differences", help="Print the test of every two scorers instead.")
    ] = False,
    format: FormatOption = None,
    **options: Unpack[keywords.ScoringOptions],
) -> None:
    """Compare scores with human ratings, a wordnet, association norms or a task."""
    from wordkin.evaluation.evaluate import FROM_CORPUS, evaluate

    if protocol in FROM_CORPUS and (against or opening.keywords().keys() - {"encoding"}):
        raise WordkinError(f"{protocol} builds its own model, so it takes no other model and no wordnet.")
    scorers = (
        model
        if protocol in FROM_CORPUS
        else {name: opened(name, opening) for name in (model, *(against or ()))}
    )
    result = evaluate(
        scorers,
        gold or (),
        protocol=protocol,
        measure=measure,
        score_column=score_column,
        nouns=nouns,
        nouns_from=nouns_from,
        parser=parser,
        encoding=opening.encoding,
        **options,
    )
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
                rows[-1]["95%"] = f"{display(value)} to {display(row[name.replace('_low', '_high')])}"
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
    folds: Annotated[int, Option(help="Folds for the cross-validation.")] = 5,
    score_column: Annotated[str | None, Option(metavar="NAME|N", help="The column of the ratings.")] = None,
    format: FormatOption = None,
    **options: Unpack[keywords.ScoringOptions],
) -> None:
    """Fit the weights of a model and its --wordnet to rated pairs."""
    from wordkin.evaluation.gold import read_rated_pairs
    from wordkin.scorers.hybrid import Hybrid

    rated = read_rated_pairs(gold, score_column=score_column, encoding=opening.encoding)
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
def contexts(
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    norms: Annotated[str | None, Option(metavar="FILE", help="Association norms, or eat.")] = None,
    nouns: Annotated[int, Option(metavar="N", help="The most frequent nouns to study.")] = 10_000,
    k: Annotated[int, Option("-k", metavar="N", help="Neighbours of each noun.")] = 100,
    max_contexts: Annotated[int, Option(metavar="N", help="The most frequent contexts to keep.")] = 2_000,
    min_count: MinCount = 5,
    cut_offs: Annotated[
        bool | None, Option(help="Drop rare cells as the paper does (unless the corpus is small).")
    ] = None,
    stop_words: Annotated[
        str | None, Option(metavar="LANG|FILE", help="The stop list (that of the wordnet's language).")
    ] = None,
    weighting: Annotated[str, Option(metavar="NAME", help="Such as pmi or ppmi.")] = "pmi",
    measure: Annotated[str, Option(metavar="NAME", help="See `wordkin measures`.")] = "cosine",
    unit: Annotated[
        str | None,
        Option("--unit", metavar="UNIT", help="The document model's: document, paragraph or sentence."),
    ] = None,
    parser: Parser = None,
    force: Force = False,
    format: FormatOption = None,
    **reading: Unpack[keywords.ParseOptions],
) -> None:
    """Which contexts find similar words, and which find related ones (Peirsman 2008)."""
    options: dict[str, Any] = {
        name: value for name, value in locals().items() if name not in ("format", "reading")
    } | dict(reading)
    from wordkin.studies.contexts import study_contexts

    _show(study_contexts(**options), format)


@command("study measures")
def measures(
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    gold: Annotated[list[str], Option(metavar="FILE...", help="Rated pairs and BLESS: files or known sets.")],
    score_column: Annotated[str | None, Option(metavar="NAME", help="The column of the ratings.")] = None,
    window: Annotated[int, Option(metavar="N", help="The window to set against syntax.")] = 5,
    min_count: MinCount = 5,
    ic: Annotated[
        str | None, Option(metavar="FILE|MODEL", help="Information content for the wordnet.")
    ] = None,
    indirect: Annotated[bool, Option(help="Run the four indirect protocols too.")] = True,
    parser: Parser = None,
    force: Force = False,
    format: FormatOption = None,
    **reading: Unpack[keywords.ParseOptions],
) -> None:
    """Every measure and weighting, and the open questions of Mohammad and Hirst (2005)."""
    options: dict[str, Any] = {
        name: value for name, value in locals().items() if name not in ("format", "reading")
    } | dict(reading)
    from wordkin.studies.measures import study_measures

    _show(study_measures(**options), format)


def _show(found: "Study", format: Format | None) -> None:
    if chosen(format) == Format.table:
        import shutil
        import textwrap

        width = min(shutil.get_terminal_size().columns, 110)
        for question, answer in found.answers.rows():
            wrapped = textwrap.indent(textwrap.fill(answer, width - 2), "  ")
            print(printable(f"{question}\n{wrapped}\n"))
    else:
        print_table(found.answers, format)
    for text in found.notes:
        note(text)
    note(f"Wrote {found.report} and {found.report.with_name('results.tsv')}.")
