"""How words are used: `lines`, `senses`, `clusters` and `compare`."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption, ModelArgument, ScoringOptions, with_scoring
from wordkin.cli.printing import Format, FormatOption, chosen, print_table, shown
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note

Model = Annotated[str, Argument(metavar="MODEL")]
Word = Annotated[str, Argument(metavar="WORD", help="Quote a term that has a space.")]
SenseGroups = Annotated[int | None, Option(metavar="N", help="This many senses, instead of as many as show.")]


class Tree(StrEnum):
    text = "text"
    newick = "newick"


@app.command()
@with_scoring
def lines(
    model: Model,
    word: Word,
    scoring: ScoringOptions,
    context: Annotated[
        str | None, Argument(metavar="[CONTEXT]", help="One of its contexts, such as river or obj:eat.")
    ] = None,
    k: Annotated[int, Option("-k", help="Lines to show, of each sense with --senses. 0 shows all.")] = 20,
    start: Annotated[int, Option(metavar="N", help="Skip this many lines.")] = 0,
    width: Annotated[int, Option(metavar="N", help="Characters to each side.")] = 80,
    view: Annotated[
        str | None, Option(metavar="NAME", help="The context's view, as `explain` names it.")
    ] = None,
    senses: Annotated[bool, Option("--senses", help="Sort the lines by the word's senses.")] = False,
    groups: SenseGroups = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")] = None,
    format: FormatOption = None,
) -> None:
    """Show the corpus lines in which a word was counted, alone or with one of its contexts."""
    import wordkin as wk
    from wordkin.cli.concordance import print_concordance

    if not senses and (groups is not None or scoring != ScoringOptions()):
        raise WordkinError("--groups and the scoring options choose the senses. Add --senses.")
    scorer = scoring.open(model)
    grouped = wk.senses(scorer, word, groups=groups, **scoring.options) if senses else None
    word = word if grouped is None else grouped.word  # --pos may have chosen its tag
    page: dict[str, Any] = {"k": k or None, "start": start, "width": width, "senses": grouped}
    found = wk.lines(scorer, word, context, view=view, corpus=corpus or None, parser=parser, **page)
    if chosen(format) is Format.table:
        print_concordance(found, grouped)
    else:
        print_table(found.to_table(), format, for_spreadsheet=True)
    note(f"{len(found):,} of {found.total:,} lines.")


@app.command()
@with_scoring
def senses(
    model: Model,
    words: Annotated[list[str], Argument(metavar="WORD...")],
    scoring: ScoringOptions,
    k: Annotated[int, Option("-k", help="Nearest neighbours to share out among the senses.")] = 40,
    groups: SenseGroups = None,
    format: FormatOption = None,
) -> None:
    """Group a word's neighbours by sense, each group with the contexts that tell it apart."""
    import wordkin as wk

    scorer = scoring.open(model)
    found = [wk.senses(scorer, word, k, groups=groups, **scoring.options) for word in words]
    tables = [each.summary() if chosen(format) is Format.table else each.to_table() for each in found]
    print_table(
        wk.Table.from_rows((row for table in tables for row in table), list(tables[0].columns)), format
    )


@app.command()
@with_scoring
def clusters(
    model: ModelArgument,
    scoring: ScoringOptions,
    named: Annotated[list[str] | None, Argument(metavar="[WORD...]", help="The words to sort.")] = None,
    words: Annotated[str | None, Option(metavar="FILE", help="A list of the words to sort.")] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="The most frequent words (1000, with no list).")
    ] = None,
    groups: Annotated[int | None, Option(metavar="N", help="Classes: by default √ of the words.")] = None,
    linkage: Annotated[str, Option(metavar="HOW", help="ward, average or complete.")] = "ward",
    tree: Annotated[Tree | None, Option(help="Print the whole tree, instead of classes.")] = None,
    encoding: EncodingOption = "utf-8",
    format: FormatOption = None,
) -> None:
    """Sort words into classes, or into a tree."""
    import wordkin as wk
    from wordkin.io.lists import read_word_list

    if tree is not None and (groups is not None or format is not None):
        raise WordkinError("--groups and --format apply to classes, and --tree prints the whole tree.")
    listed = [*(named or ()), *(() if words is None else read_word_list(words, encoding=encoding))]
    options = {"top": top, "groups": groups, "linkage": linkage, **scoring.options}
    found = wk.clusters(scoring.open(model), listed or None, **options)
    if tree is not None:
        print(found.tree() if tree is Tree.text else shown(found.newick()))
    elif chosen(format) is Format.table:
        print_table(found.summary(), format)
    else:
        print_table(found.to_table(), format)


@app.command()
@with_scoring
def compare(
    first: Annotated[str, Argument(metavar="MODEL_A")],
    second: Annotated[str, Argument(metavar="MODEL_B")],
    scoring: ScoringOptions,
    word: Annotated[
        str | None, Argument(metavar="[WORD]", help="Show this word's neighbours and contexts on each side.")
    ] = None,
    k: Annotated[int, Option("-k", help="Words, or a word's neighbours and contexts on each side.")] = 20,
    min_frequency: Annotated[
        int | None,
        Option(metavar="N", help="Only words seen this often in both (50, less in small corpora)."),
    ] = None,
    format: FormatOption = None,
) -> None:
    """List the words whose use differs most between two corpora, or how one word's does."""
    import wordkin as wk

    scorers = scoring.open(first), scoring.open(second)
    table = wk.compare(*scorers, word, k=k, min_frequency=min_frequency, **scoring.options)
    if word is None and chosen(format) is Format.table:  # a terminal has no room for the working
        table = wk.Table({name: table[name] for name in table.columns if name not in ("cosine", "expected")})
    print_table(table, format)
