"""Parsing a corpus once: `parse`."""

import shlex
from typing import Annotated

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption
from wordkin.runtime.progress import note


@app.command()
def parse(
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="Files, folders, URLs, or - for a pipe.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Such as corpus.conllu.gz.")],
    parser: Annotated[str, Option(metavar="MODEL", help="A spaCy model's name or folder.")],
    threads: Annotated[int | None, Option(metavar="N", help="Processes to use (one for each core).")] = None,
    document: Annotated[
        str | None, Option(metavar="UNIT", help="In plain text: line, paragraph or file.")
    ] = None,
    text_field: Annotated[str | None, Option(metavar="NAME", help="The column that holds the text.")] = None,
    encoding: EncodingOption = "utf-8",
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Parse text with spaCy and save it as CoNLL-U, to build from as often as you like."""
    options = dict(locals())
    from wordkin.building.parse import parse

    sentences = parse(**options)
    note(f"Wrote {sentences:,} sentence{'s' * (sentences != 1)} to {output}.")
    note(f"Next: wordkin build {shlex.quote(output)} --context syntax -o syntax.wk")
