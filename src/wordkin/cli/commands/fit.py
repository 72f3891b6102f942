"""Fitting a hybrid's weights to rated pairs: `fit`."""

from typing import Annotated

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption, ScoringOptions, with_scoring
from wordkin.cli.printing import FormatOption, print_table
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note


@app.command()
@with_scoring
def fit(
    model: Annotated[str, Argument(metavar="MODEL")],
    gold: Annotated[str, Argument(metavar="GOLD", help="Rated pairs: a file or a known set's name.")],
    scoring: ScoringOptions,
    folds: Annotated[int, Option(help="Folds for the cross-validation.")] = 5,
    score_column: Annotated[str | None, Option(metavar="NAME|N", help="The column of the ratings.")] = None,
    encoding: EncodingOption = "utf-8",
    format: FormatOption = None,
) -> None:
    """Fit the weights of a model and its --wordnet to rated pairs."""
    from wordkin.evaluation.gold import read_rated_pairs
    from wordkin.scorers.hybrid import Hybrid

    rated = read_rated_pairs(gold, score_column=score_column, encoding=encoding)
    hybrid = scoring.open(model)
    if not isinstance(hybrid, Hybrid):
        raise WordkinError(
            "fit weighs a model against a wordnet. Name one with --wordnet, without --concepts."
        )
    fitted = hybrid.fit(rated.pairs, rated.ratings, folds=folds, **scoring.options)
    print_table(fitted.figures, format)
    note(f"To score with these weights, add: --weights {','.join(map(str, fitted.weights))}")
