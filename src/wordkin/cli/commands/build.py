"""Making and inspecting models: `build`, `merge` and `info`."""

import time
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.scorers.space import Space


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


def _count(help: str) -> Any:
    return _text("N", help)


Output = Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")]
Force = Annotated[bool, Option("--force", help="Replace an earlier model.")]
Threads = Annotated[int | None, _count("Threads to use (one for each core).")]
Memory = Annotated[str | None, _text("SIZE", "Stay within this, such as 2G (most of what is free).")]
Scratch = Annotated[str | None, _text("FOLDER", "Where scratch files go (beside the model).")]


@app.command()
def build(
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="Files, folders, URLs, or - for a pipe.")
    ],
    output: Output,
    force: Force = False,
    preset: Annotated[str | None, _text("NAME", "default, similar or related.")] = None,
    context: Annotated[str | None, _text("KIND", "window, sentence, paragraph, document or syntax.")] = None,
    window: Annotated[int | None, _count("Count the words up to this far away (5).")] = None,
    side: Annotated[str | None, _text("SIDE", "both, left or right (both).")] = None,
    taper: Annotated[str | None, _text("HOW", "flat, linear or harmonic (flat).")] = None,
    positional: Annotated[bool, Option("--positional", help="Keep left and right apart.")] = False,
    unit: Annotated[str | None, _text("UNIT", "A document context: document, paragraph or sentence.")] = None,
    relations: Annotated[str | None, _text("SET", "For syntax: all, peirsman, or such as subj,obj.")] = None,
    drop_relation: Annotated[bool, Option("--drop-relation", help="For syntax: eat, not obj:eat.")] = False,
    order: Annotated[int | None, _text("1|2", "2 counts the contexts of a word's contexts.")] = None,
    dimensions: Annotated[int | None, _count("Also reduce the space to this size, by SVD.")] = None,
    exponent: Annotated[float | None, _text("X", "The power of the singular values (0).")] = None,
    seed: Annotated[int | None, _count("For the SVD (0).")] = None,
    min_count: Annotated[int | None, _count("Leave out words seen fewer times (5).")] = None,
    max_words: Annotated[int | None, _count("Keep the most frequent words.")] = None,
    max_contexts: Annotated[int | None, _count("Keep the most frequent contexts.")] = None,
    min_pair_count: Annotated[float | None, _count("Drop smaller cells.")] = None,
    stop_words: Annotated[str | None, _text("LANG|FILE", "Leave these out, such as en or stop.txt.")] = None,
    pos: Annotated[str | None, _text("TAG", "The words' part of speech, such as NOUN or NOUN,PROPN.")] = None,
    context_pos: Annotated[str | None, _text("TAG", "The contexts' part of speech.")] = None,
    split_pos: Annotated[bool, Option("--split-pos", help="Keep plant/NOUN and plant/VERB apart.")] = False,
    lemmas: Annotated[bool, Option("--lemmas", help="Count a parse's lemmas, not its forms.")] = False,
    lemmatize: Annotated[str | None, _text("LANG", "Count lemmas from a dictionary, such as en.")] = None,
    terms: Annotated[str | None, _text("FILE", "Multiword terms to count as words, one a line.")] = None,
    find_terms: Annotated[bool, Option("--find-terms", help="Find terms such as `new york`.")] = False,
    parser: Annotated[str | None, _text("MODEL", "Parse text with this spaCy model.")] = None,
    tokenizer: Annotated[str | None, _text("NAME", "words or whitespace (words).")] = None,
    token_pattern: Annotated[str | None, _text("REGEX", "What a word is, for words like c++.")] = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Do not put words in lower case.")] = False,
    document: Annotated[str | None, _text("UNIT", "In plain text: line, paragraph or file.")] = None,
    text_field: Annotated[
        list[str] | None, _text("NAME", "The text's column; repeat it for several.")
    ] = None,
    encoding: Annotated[str | None, _text("NAME", "The files' encoding (utf-8).")] = None,
    mergeable: Annotated[bool, Option("--mergeable", help="Keep what `wordkin merge` needs.")] = False,
    threads: Threads = None,
    memory: Memory = None,
    scratch: Scratch = None,
    scheduler: Annotated[str | None, _text("ADDRESS", "Run on this Dask cluster.")] = None,
) -> None:
    """Build a model from text. With no context option, the tuned default."""
    options, start = dict(locals()), time.perf_counter()
    import wordkin

    _report(wordkin.build(**options), output, start)


@app.command()
def merge(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models built with the same settings.")],
    output: Output,
    force: Force = False,
    threads: Threads = None,
    memory: Memory = None,
    scratch: Scratch = None,
) -> None:
    """Combine models into the one that a build of all their text would give."""
    options, start = dict(locals()), time.perf_counter()
    import wordkin

    _report(wordkin.merge(**options), output, start)


@app.command()
def info(model: Annotated[str, Argument(metavar="MODEL")], format: FormatOption = None) -> None:
    """Check a model, and show its sizes, settings, sources and format version."""
    from wordkin.building.report import facts
    from wordkin.model.store import check_whole, load_model

    table = facts(check_whole(load_model(model)))
    if chosen(format) is Format.table:  # as text, so that the column is not set flush right
        table.columns["value"] = [f"{v:,}" if isinstance(v, int) else str(v) for v in table["value"]]
    print_table(table, format)


def _report(space: "Space", output: str, start: float) -> None:
    import shlex

    from wordkin.building.report import closing_lines

    for line in closing_lines(space.model):
        note(line)
    seconds = time.perf_counter() - start
    note(f"Wrote {output} in {seconds:.1f} s. Next: wordkin similar {shlex.quote(output)} WORD")
