"""The commands that show how a word is used: its collocates and its corpus lines."""

from typing import Annotated, Any, Unpack

from typer import Argument, Option

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    Model,
    Word,
    Words,
    command,
    opened,
)
from wordkin.cli.printing import Format, FormatOption, chosen, print_concordance, print_table
from wordkin.cli.query_commands import SenseGroups
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note
from wordkin.settings import CollocateOptions, ScorerOptions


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


@command("lines")
def lines(
    model: Model,
    word: Word,
    opening: ScorerOptions,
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
    cite: Annotated[
        str | None, Option(metavar="COLUMNS", help="The fields to show, such as author,year.")
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")] = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Show the corpus lines in which a word was counted, alone or with one of its contexts."""
    if not senses and (groups is not None or options.keys() - {"pos"} or opening.keywords()):
        raise WordkinError("--groups and the scoring options choose the senses. Add --senses.")
    scorer = opened(model, opening)
    page: dict[str, Any] = {"k": k or None, "start": start, "width": width, "pos": options.get("pos")}
    grouped = wk.senses(scorer, word, groups=groups, **options) if senses else None
    if grouped is not None:
        word, page["pos"] = grouped.word, None
    found = wk.lines(
        scorer,
        word,
        context,
        view=view,
        senses=grouped,
        cite=cite,
        corpus=corpus or None,
        parser=parser,
        **page,
    )
    if chosen(format) is Format.table:
        print_concordance(found, grouped)
    else:
        print_table(found.to_table(), format, for_spreadsheet=True)
    note(f"{len(found):,} of {found.total:,} lines.")
