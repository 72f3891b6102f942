"""The commands that make and inspect models, and the cache."""

import os
import shlex
import time
from typing import Annotated, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import Corpus, Force, Model, OutputModel, command
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_entries, print_table
from wordkin.errors import check_choice, counted, printable
from wordkin.runtime.progress import note
from wordkin.settings import Encoding

_DEMO_WORDS = ("compute", "start", "error", "small")


@command("demo")
def demo(
    output: Annotated[
        str | None, Option("--output", "-o", metavar="MODEL", help="Save the model here, not in the cache.")
    ] = None,
    force: Force = False,
) -> None:
    """Build a thesaurus of programmers' English from the docstrings of Python, NumPy and SciPy."""
    from wordkin.corpus.docstrings import docstrings
    from wordkin.model.store import check_target
    from wordkin.runtime.cache import cache_folder, lasting_folder

    if output is not None:
        check_target(output, force=force)
    note("Reading the docstrings of Python, NumPy and SciPy. The first run also compiles the kernels.")
    folder = cache_folder("demo")
    corpus, model = folder / "docstrings.txt", output or folder / "demo.wk"
    corpus.write_text("".join(f"{text}\n" for text in docstrings()), encoding="utf-8")
    space = wk.build(corpus, output=model, force=force or output is None, document="line")

    print(f"{space.model.summary['tokens']:,} words of text, {len(space.words):,} in the thesaurus.\n")
    entries = wk.entries(space, [word for word in _DEMO_WORDS if word in space], 4)
    print_entries(entries)
    word, neighbor = entries["word"][0], entries["neighbor"][0]
    reasons = space.relations().why(word, neighbor)
    ending = (
        f"\nWhy {word} and {neighbor}? {'; '.join(reasons.in_words()[:4]).capitalize()}.\n"
        f"\nTry next:\n  model={shlex.quote(str(model))}\n"
        f'  wordkin entry "$model" string socket\n'
        f'  wordkin explain "$model" {shlex.quote(word)} {shlex.quote(neighbor)}\n'
        f'  wordkin serve "$model"\n'
        "  wordkin build YOUR_FOLDER -o my.wk"
    )
    print(printable(ending))
    if output is None and lasting_folder("demo") is None:
        note("The cache cannot be written, so this model will not last. To keep it: wordkin demo -o demo.wk")


@command("build")
def build(
    corpus: Corpus,
    output: OutputModel,
    force: Force = False,
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="A model for each value, or each span such as year:10, in the folder -o."
        ),
    ] = None,
    **options: Unpack[kwargs.BuildOptions],
) -> None:
    """Build a model from text. With no context option, the tuned default."""
    start = time.perf_counter()
    if by is None:
        _report(wk.build(corpus, output=output, force=force, **options), output, start)
        return
    from wordkin.building.build import build_groups

    written = []
    for _, space in build_groups(corpus, by, output, force, options):
        model = space.model
        assert model.path
        written.append(os.path.join(output, model.path.name))  # noqa: PTH118 (as the user spelled it)
        tokens, documents = (counted(model.summary[f"{unit}s"], unit) for unit in ("token", "document"))
        note(f"{written[-1]}: {tokens} in {documents}, {counted(len(model.words), 'word')}.")
    note(
        f"Wrote {counted(len(written), 'model')} in {time.perf_counter() - start:.1f} s. "
        f"Next: wordkin similar {shlex.quote(written[-1])} WORD"
    )


@command("info")
def info(model: Model, format: FormatOption = None) -> None:
    """Check a model, and show its sizes, settings, sources and format version."""
    from wordkin.building.report import facts
    from wordkin.model.file_format import check_whole
    from wordkin.model.store import load_model

    table = facts(check_whole(load_model(model)))
    if chosen(format) is Format.table:  # as text, so that the column is not set flush right
        table.columns["value"] = [f"{v:,}" if isinstance(v, int) else str(v) for v in table["value"]]
    print_table(table, format)


@command("merge")
def merge(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models built with the same settings.")],
    output: OutputModel,
    force: Force = False,
    **options: Unpack[kwargs.MergeOptions],
) -> None:
    """Combine models into the one that a build of all their text would give."""
    start = time.perf_counter()
    _report(wk.merge(models, output=output, force=force, **options), output, start)


def _report(space: "wk.Space", output: str, start: float) -> None:
    from wordkin.building.report import closing_lines

    for line in closing_lines(space.model):
        note(line)
    seconds = time.perf_counter() - start
    note(f"Wrote {output} in {seconds:.1f} s. Next: wordkin entry {shlex.quote(output)} WORD")


@command("import")
def import_counts(
    counts: Annotated[str, Argument(metavar="FILE", help="Rows of word, context and count.")],
    output: OutputModel,
    reading: Encoding,
    force: Force = False,
) -> None:
    """Make a model from counts that you already have."""
    from wordkin.io.output import refuse_inputs

    refuse_inputs(output, [counts])
    refuse_inputs(counts, [output])
    space = wk.import_counts(counts, encoding=reading.encoding)
    space.save(output, force=force)
    note(f"Wrote {len(space.words):,} words and {len(space.contexts):,} contexts to {output}.")


@command("parse")
def parse(
    corpus: Corpus,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Such as corpus.conllu.gz.")],
    parser: Annotated[str, Option(metavar="MODEL", help="A spaCy model's name or folder.")],
    any_labels: Annotated[
        bool, Option("--any-labels", help="Take a parser whose relations --context syntax cannot use.")
    ] = False,
    force: Force = False,
    **options: Unpack[kwargs.ParseOptions],
) -> None:
    """Parse text with spaCy and save it as CoNLL-U, to build from as often as you like."""
    sentences = wk.parse(corpus, output, parser=parser, any_labels=any_labels, force=force, **options)
    note(f"Wrote {counted(sentences, 'sentence')} to {output}.")
    model = "--window 2 --lemmas -o lemmas.wk" if any_labels else "--context syntax -o syntax.wk"
    note(f"Next: wordkin build {shlex.quote(output)} {model}")


@command("cache list")
def list_parts(format: FormatOption = None) -> None:
    """List the parts of the cache, and their sizes."""
    from wordkin.results import Table
    from wordkin.runtime.cache import PARTS, cache_path, drop_outdated_indexes, part_bytes

    drop_outdated_indexes()
    rows = (
        {
            "part": part,
            "megabytes": _megabytes(part_bytes(part)),
            "holds": holds,
            "folder": str(cache_path(part)),
        }
        for part, holds in PARTS.items()
    )
    print_table(Table.from_rows(rows), format)


@command("cache clear")
def clear(
    parts: Annotated[
        list[str] | None, Argument(metavar="PART...", help="As `cache list` names them, or all.")
    ] = None,
) -> None:
    """Remove the indexes of corpora, or other parts. Each is made again when it is needed."""
    from wordkin.runtime.cache import INDEXES, PARTS, clear_part, drop_outdated_indexes

    for part in parts or ():
        check_choice("part of the cache", part, (*PARTS, "all"))
    for part in PARTS if "all" in (parts or ()) else parts or [INDEXES]:
        note(f"Removed {_megabytes(clear_part(part)):,} MB of {PARTS[part]}.")
    drop_outdated_indexes()


def _megabytes(size: int) -> float:
    return round(size / 1e6, 1)
