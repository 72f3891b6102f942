"""`demo`: the main job, on text that is already on the machine."""

import shlex
from typing import Annotated

from typer import Option

from wordkin.cli.app import app
from wordkin.errors import printable
from wordkin.runtime.progress import note

WORDS = ("matrix", "error", "file", "integer", "compute", "large", "thread", "gaussian")


@app.command()
def demo(
    output: Annotated[
        str | None, Option("--output", "-o", metavar="MODEL", help="Save the model here, not in the cache.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an earlier model.")] = False,
) -> None:
    """Build a thesaurus of programmers' English from the docstrings of Python, NumPy and SciPy."""
    import wordkin as wk
    from wordkin.corpus.docstrings import docstrings
    from wordkin.model.saving import check_target
    from wordkin.runtime.cache import cache_folder

    if output is not None:
        check_target(output, force=force)
    note("Reading the docstrings of Python, NumPy and SciPy. The first run also compiles the kernels.")
    folder = cache_folder("demo")
    corpus, model = folder / "docstrings.txt", output or folder / "demo.wk"
    corpus.write_text("".join(f"{text}\n" for text in docstrings()), encoding="utf-8")
    space = wk.build(corpus, output=model, force=force or output is None, document="line")

    print(f"{space.model.summary['tokens']:,} words of text, {len(space.words):,} in the thesaurus.\n")
    nearest = {word: [other for other, _ in space.most_similar(word, 7)] for word in WORDS if word in space}
    for word, neighbors in nearest.items():
        print(printable(f"{word:>10}  {', '.join(neighbors)}"))
    word, neighbor = next(
        (w, other) for w, others in nearest.items() for other in others if other[:3] != w[:3]
    )
    evidence = space.explain(word, neighbor).evidence
    shared = [row["context"] for row in evidence if min(row["count1"] or 0, row["count2"] or 0) >= 2][:6]
    ending = (
        f"\nWhy {word} and {neighbor}? Their strongest shared contexts: {', '.join(shared)}.\n"
        f"\nTry next:\n  model={shlex.quote(str(model))}\n"
        f'  wordkin similar "$model" string socket\n'
        f'  wordkin explain "$model" {shlex.quote(word)} {shlex.quote(neighbor)}\n'
        f'  wordkin serve "$model"\n'
        "  wordkin build YOUR_FOLDER -o my.wk"
    )
    print(printable(ending))
