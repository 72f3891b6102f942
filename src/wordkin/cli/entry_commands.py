"""The commands that sort a word's neighbours into synonyms, opposites and the rest."""

from typing import Annotated, Any, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import Force, Model, Words, command
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_entries, print_table
from wordkin.errors import WordkinError
from wordkin.options import declared, flag
from wordkin.runtime.progress import note
from wordkin.settings import EntryOptions


@command("synonyms")
def synonyms(
    model: Model,
    words: Words,
    k: Annotated[int, Option("-k", help="Synonyms for each word.")] = 10,
    format: FormatOption = None,
    **options: Unpack[kwargs.SynonymOptions],
) -> None:
    """List the likeliest synonyms of words, each with a confidence."""
    found = wk.load(model).relations(**options).synonyms(words, k)
    for word in found:
        if not found[word]:
            note(f"{word!r} has no synonyms that pass the filters.")
    columns = found.to_table().columns
    columns["confidence"] = columns.pop("score")
    print_table(wk.Table(columns), format)


@command("entry")
def entry(
    model: Model,
    heads: Annotated[
        list[str] | None, Argument(metavar="WORD...", help="Quote a term that has a space.")
    ] = None,
    k: Annotated[int, Option("-k", help="Neighbours of each relation.")] = 10,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A page (.html) or workbook (.xlsx) with senses, collocates and examples; "
            "a table (.tsv, .csv, .parquet); SKOS (.ttl); or LibreOffice's thesaurus (.dat).",
        ),
    ] = None,
    force: Force = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.EntryFileOptions],
) -> None:
    """Sort the neighbours of words into synonyms, opposites, siblings, variants and the rest."""
    if bool(heads) == ("top" in options or "words" in options):
        raise WordkinError("Give either some words, or --top N or --words FILE for many.")
    given: dict[str, Any] = dict(options)
    if output is not None:
        if format is not None:
            raise WordkinError("--format is for what is printed. The name after -o says the file's format.")
        wk.save_entries(model, output, given.pop("words", heads), k, force=force, **given)
        return
    if for_files := sorted(given.keys() - declared(EntryOptions).keys()):
        raise WordkinError(f"{flag(for_files[0])} applies to a file. Add one, as in: -o entries.html")
    table = wk.load(model).relations(**given).entries(heads or None, k)
    if chosen(format) is Format.table:
        print_entries(table)
    else:
        print_table(table, format)
