"""The explorer in the browser: `serve`."""

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption, ScoringOptions, with_scoring
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.scorers.scorer import Scorer


@app.command()
@with_scoring
def serve(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models, or wordnet:PATH_OR_ID.")],
    scoring: ScoringOptions,
    port: Annotated[int | None, Option(help="8750, or any free port if that is taken.")] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that it answers to. May be repeated.")
    ] = None,
    review: Annotated[
        str | None, Option(metavar="FILE", help="The review file: NAME.review.tsv beside the model.")
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="Where the corpus is now. May be repeated.")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser that built the model.")] = None,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
    threads: Annotated[int | None, Option(help="For each request. One for each core, unless given.")] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Explore models in the browser: neighbours, why they are close, corpus lines, and review.

    The scoring options say how the page opens the first model.
    """
    from wordkin.web.browser import opened_in_browser
    from wordkin.web.explorer import Explorer
    from wordkin.web.server import Server

    scorers: dict[str, Scorer] = {}
    for name, scorer in _opened(models, scoring, encoding):
        scorers[f"{name} ({len(scorers) + 1})" if name in scorers else name] = scorer
    explorer = Explorer(
        scorers,
        start=scoring.options,
        review=review,
        corpus=corpus or None,
        parser=parser,
        encoding=encoding,
        threads=threads,
    )
    token = os.environ.get("WORDKIN_TOKEN") or None
    server = Server(explorer, host=host, port=port, allow_host=allow_host or (), token=token)
    print(server.address, flush=True)
    note(f"Decisions go to {explorer.review.path}. Press Ctrl+C to stop.")
    with suppress(KeyboardInterrupt), opened_in_browser(server.address) if browser else nullcontext():
        server.run()


def _opened(models: list[str], scoring: ScoringOptions, encoding: str) -> Iterator[tuple[str, "Scorer"]]:
    """Each model by name. With --wordnet, the first comes combined and then as its two parts."""
    from wordkin.scorers.opening import WORDNET_PREFIX

    wordnets = [model for model in models if model.startswith(WORDNET_PREFIX)]
    for number, model in enumerate(models):
        options = ScoringOptions() if number else scoring
        if wordnets and options.wordnet is None:
            options = replace(options, ic=scoring.ic if model in wordnets else None)
        scorer = options.open(model, encoding)
        name = getattr(scorer, "title", None) or Path(model).resolve().name
        if (wordnet := getattr(scorer, "wordnet", None)) is None:
            yield name, scorer
        else:
            yield f"{name} + {wordnet.title}", scorer
            yield name, scorer.space  # type: ignore[attr-defined]
            yield wordnet.title, wordnet
