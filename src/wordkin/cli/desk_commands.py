"""The commands that show how a word is used: its collocates and its corpus lines."""

import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    Force,
    Model,
    Word,
    Words,
    command,
    opened,
)
from wordkin.cli.desk_printing import print_examples, print_sketch
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_concordance, print_table
from wordkin.cli.query_commands import SenseGroups
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note
from wordkin.settings import CollocateOptions, PartOfSpeech, ScorerOptions

if TYPE_CHECKING:
    from wordkin.analysis.senses import Senses
    from wordkin.io.table_files import TableFile
    from wordkin.scorers.scorer import Scorer

WordOrPhrase = Annotated[
    str, Argument(metavar="WORD", help="A word, or a phrase in quotes, where * is any word: 'buy * sell'.")
]
Context = Annotated[
    str | None, Argument(metavar="CONTEXT", help="One of its contexts, such as river or obj:eat.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Only these documents, as in year=1900..1950. May be repeated."),
]
Cite = Annotated[str | None, Option(metavar="COLUMNS", help="The fields to show, such as author,year.")]
CorpusNow = Annotated[
    list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
]
Parser = Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")]
TableOutput = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv or .xlsx file instead.")
]


@command("collocates")
def collocates(
    model: Model,
    words: Words,
    strongest: CollocateOptions,
    k: Annotated[int, Option("-k", help="Contexts for each word.")] = 20,
    anti: Annotated[
        bool, Option("--anti", help="Contexts that it avoids and a near neighbour favours.")
    ] = False,
    neighbors: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="With --anti: a word to set it against. May be repeated."),
    ] = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """List a word's strongest contexts, by --weighting (log-dice), or its anti-collocations."""
    if (strongest.relation or strongest.min_count) if anti else neighbors:
        raise WordkinError("--neighbors goes with --anti, and --relation and --min-count without it.")
    space = wk.load(model)
    if anti:
        tables = [space.anti_collocations(word, k, neighbors=neighbors or None, **options) for word in words]
    else:
        tables = [space.collocates(word, k, **{**options, **strongest.keywords()}) for word in words]
    print_table(wk.Table.stack(tables), format)


@command("sketch")
def sketch(
    model: Model,
    word: Word,
    part: PartOfSpeech,
    word2: Annotated[
        str | None, Argument(metavar="WORD2", help="Show what goes with each word, and with both.")
    ] = None,
    k: Annotated[int, Option("-k", help="Collocates under each heading.")] = 10,
    relation: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this relation, such as obj-inv. May be repeated.")
    ] = None,
    min_count: Annotated[
        int | None,
        Option(
            metavar="N", help="Only collocates seen this often: by default 1 to 5, by the word's frequency."
        ),
    ] = None,
    corpus: CorpusNow = None,
    parser: Parser = None,
    output: TableOutput = None,
    force: Force = False,
    format: FormatOption = None,
) -> None:
    """Show a word's collocates under headings such as "objects of drink", or how two words' differ."""
    space = wk.load(model)
    file = _table_file(output, force, format, space, corpus)
    chosen_by: dict[str, Any] = {"k": k, "pos": part.pos, "relation": relation, "min_count": min_count}
    table = wk.sketch(space, word, word2, **chosen_by, corpus=corpus or None, parser=parser)
    if file is not None:
        file.write(table)
        note(f"{len(table):,} collocates written to {output}.")
    elif chosen(format) is Format.table:
        print_sketch(table)
    else:
        print_table(table, format, for_spreadsheet=True)
    if len(table) and file is None and chosen(format) is Format.table:
        first = next(iter(table))
        asked = word2 if word2 and first["goes_with"] == first["word2"] else word
        pos = ["--pos", first["pos"]] if first["pos"] else []
        note(
            f"For a collocate's lines: {shlex.join(['wordkin', 'lines', model, asked, first['context'], *pos])}"
        )
    if space.model.settings.built and space.model.settings.primary.context != "syntax":
        note(
            "This model knows left from right. A parse would add subjects, objects and modifiers"
            + ("" if space.model.tags else ", and tell nouns from verbs")
            + ": build with --context syntax --parser MODEL."
        )


@command("examples")
def examples(
    model: Model,
    word: WordOrPhrase,
    opening: ScorerOptions,
    context: Context = None,
    k: Annotated[int, Option("-k", help="Sentences, of each sense with --senses.")] = 10,
    near: Annotated[
        list[str] | None, Option(metavar="WORD", help="A word that it should stand near. May be repeated.")
    ] = None,
    like: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="A neighbour that it should be used like. May be repeated."),
    ] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="WORD", help="One that it should not be used like. May be repeated.")
    ] = None,
    where: Where = None,
    senses: Annotated[bool, Option("--senses", help="Examples for each of the word's senses.")] = False,
    groups: SenseGroups = None,
    cite: Cite = None,
    corpus: CorpusNow = None,
    parser: Parser = None,
    output: TableOutput = None,
    force: Force = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Choose sentences that show a word well: short, self-contained, typical and from different documents."""
    scorer = opened(model, opening)
    file = _table_file(output, force, format, scorer, corpus)
    grouped = _senses(scorer, word, senses, groups, opening, options)
    table = wk.examples(
        scorer,
        word if grouped is None else grouped.word,
        context,
        k=k,
        pos=options.get("pos"),
        near=near or (),
        like=like or (),
        unlike=unlike or (),
        senses=grouped,
        where=where,
        cite=cite,
        corpus=corpus or None,
        parser=parser,
    )
    if file is not None:
        file.write(table)
        note(f"{len(table):,} examples written to {output}.")
    elif chosen(format) is Format.table:
        print_examples(table, grouped, cite is not None)
    else:
        print_table(table, format, for_spreadsheet=True)


@command("lines")
def lines(
    model: Model,
    word: WordOrPhrase,
    opening: ScorerOptions,
    context: Context = None,
    k: Annotated[
        int | None,
        Option("-k", help="Lines to show, of each sense with --senses: 20, or all with -o. 0 shows all."),
    ] = None,
    start: Annotated[int, Option(metavar="N", help="Skip this many lines.")] = 0,
    width: Annotated[int, Option(metavar="N", help="Characters to each side.")] = 80,
    sort: Annotated[
        str | None, Option(metavar="BY", help="By the words to the left or right, by the match, or random.")
    ] = None,
    where: Where = None,
    view: Annotated[
        str | None, Option(metavar="NAME", help="The context's view, as `explain` names it.")
    ] = None,
    senses: Annotated[bool, Option("--senses", help="Sort the lines by the word's senses.")] = False,
    groups: SenseGroups = None,
    cite: Cite = None,
    corpus: CorpusNow = None,
    parser: Parser = None,
    output: TableOutput = None,
    force: Force = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Show the corpus lines with a word or a phrase, or those in which a word has one of its contexts."""
    scorer = opened(model, opening)
    file = _table_file(output, force, format, scorer, corpus)
    grouped = _senses(scorer, word, senses, groups, opening, options)
    found = wk.lines(
        scorer,
        word if grouped is None else grouped.word,
        context,
        pos=options.get("pos"),
        view=view,
        k=20 if k is None and file is None else k or None,
        start=start,
        width=width,
        sort=sort,
        where=where,
        senses=grouped,
        cite=cite,
        corpus=corpus or None,
        parser=parser,
    )
    if file is not None:
        file.write(found.to_table())
    elif chosen(format) is Format.table:
        print_concordance(found, grouped)
    else:
        print_table(found.to_table(), format, for_spreadsheet=True)
    note(f"{len(found):,} of {found.total:,} lines" + (f" written to {output}." if file else "."))


def _senses(
    scorer: "Scorer",
    word: str,
    asked: bool,
    groups: int | None,
    opening: ScorerOptions,
    options: Mapping[str, Any],
) -> "Senses | None":
    if not asked and (groups is not None or options.keys() - {"pos"} or opening.keywords()):
        raise WordkinError("--groups and the scoring options choose the senses. Add --senses.")
    return wk.senses(scorer, word, groups=groups, **options) if asked else None


def _table_file(
    output: str | None, force: bool, format: Format | None, scorer: "Scorer", corpus: list[str] | None
) -> "TableFile | None":
    if output is None:
        return None
    from wordkin.io.table_files import TableFile

    if format is not None:
        raise WordkinError(f"--format is for standard output. The name {output} says its own format.")
    return TableFile(output, force=force, inputs=[*scorer.files, *(corpus or ())])
