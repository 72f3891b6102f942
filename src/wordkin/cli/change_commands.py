"""The commands that set corpora, or the periods of one, against each other."""

from typing import TYPE_CHECKING, Annotated, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import Force, command, opened
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.settings import ScorerOptions

if TYPE_CHECKING:
    from wordkin.results import Table

First = Annotated[str, Argument(metavar="MODEL1")]
Second = Annotated[str, Argument(metavar="MODEL2")]
Resample = Annotated[
    str | None,
    Option(metavar="UNIT", help="What is dealt out to find chance: file, document, paragraph or sentence."),
]
FirstCorpus = Annotated[
    list[str] | None, Option(metavar="PATH", help="Where the first corpus is now. May be repeated.")
]
SecondCorpus = Annotated[list[str] | None, Option(metavar="PATH", help="The same for the second.")]
Parser = Annotated[str | None, Option(metavar="MODEL", help="The parser that built the models.")]


@command("keywords")
def keywords(
    first: First,
    second: Second,
    k: Annotated[int, Option("-k", help="Words for each corpus.")] = 20,
    sort: Annotated[str, Option(metavar="COLUMN", help="log_likelihood or log_ratio.")] = "log_likelihood",
    min_frequency: Annotated[
        int, Option(metavar="N", help="Only words seen this often in the corpus that they are typical of.")
    ] = 5,
    min_documents: Annotated[
        int | None, Option(metavar="N", help="And in this many of its documents.")
    ] = None,
    resample: Resample = None,
    corpus1: FirstCorpus = None,
    corpus2: SecondCorpus = None,
    parser: Parser = None,
    format: FormatOption = None,
) -> None:
    """List the words that are typical of one corpus against another, and then those of the other."""
    table = wk.keywords(
        first,
        second,
        k=k,
        sort=sort,
        min_frequency=min_frequency,
        min_documents=min_documents,
        resample=resample,
        corpus1=corpus1 or None,
        corpus2=corpus2 or None,
        parser=parser,
    )
    print_table(table, format)


@command("compare")
def compare(
    first: First,
    second: Second,
    opening: ScorerOptions,
    word: Annotated[
        str | None, Argument(metavar="WORD", help="Show this word's neighbours and contexts on each side.")
    ] = None,
    k: Annotated[int, Option("-k", help="Words, or a word's neighbours and contexts on each side.")] = 20,
    min_frequency: Annotated[
        int | None,
        Option(metavar="N", help="Only words seen this often in both (50, less in small corpora)."),
    ] = None,
    resample: Resample = None,
    corpus1: FirstCorpus = None,
    corpus2: SecondCorpus = None,
    parser: Parser = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """List the words whose use differs most between two corpora, or how one word's does."""
    table = wk.compare(
        opened(first, opening),
        opened(second, opening),
        word,
        k=k,
        min_frequency=min_frequency,
        resample=resample,
        corpus1=corpus1 or None,
        corpus2=corpus2 or None,
        parser=parser,
        **options,
    )
    _print(table, format, "cosine", "expected")


@command("trends")
def trends(
    folder: Annotated[str, Argument(metavar="FOLDER", help="What `build --by` wrote.")],
    words: Annotated[
        list[str] | None, Argument(metavar="WORD...", help="Show these words in every period.")
    ] = None,
    k: Annotated[
        int | None, Option("-k", help="Words of each trend (10), or a word's neighbours and contexts (5).")
    ] = None,
    min_frequency: Annotated[
        int | None,
        Option(metavar="N", help="Only words seen this often (10); for a shift, on each side of it (50)."),
    ] = None,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Draw the words too, as .svg, .png or .pdf.")
    ] = None,
    force: Force = False,
    resample: Resample = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Parser = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Follow words through periods, or list those that rose, fell, appeared, vanished or shifted most."""
    table = wk.trends(
        folder,
        words,
        k=k,
        min_frequency=min_frequency,
        plot=plot,
        force=force,
        resample=resample,
        corpus=corpus or None,
        parser=parser,
        **options,
    )
    _print(table, format)


def _print(table: "Table", format: Format | None, *working: str) -> None:
    """A terminal has no room for the `working`."""
    if chosen(format) is Format.table:
        table = wk.Table({name: table[name] for name in table.columns if name not in working})
    print_table(table, format)
