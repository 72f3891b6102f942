"""Keeping a review file: `review propose`, `accept`, `reject`, `clear`, `list`, `restore` and `keep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from wordkin.cli.app import app
from wordkin.cli.filters import FilterOptions, with_filters
from wordkin.cli.options import EncodingOption, ModelArgument, ScoringOptions, with_scoring
from wordkin.cli.printing import FormatOption, print_table
from wordkin.errors import UnknownWordError, WordkinError
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.review.review import Change

review = Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(review, name="review", help="Accept and reject neighbours, in a file that outlives the model.")

File = Annotated[str, Argument(metavar="FILE", help="The review file: TSV, or CSV by its extension.")]


@review.command()
@with_scoring
@with_filters
def propose(
    model: ModelArgument,
    file: File,
    scoring: ScoringOptions,
    filters: FilterOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 5,
) -> None:
    """Add undecided rows for new neighbours."""
    from wordkin.io.output import refuse_inputs
    from wordkin.review.review import Review
    from wordkin.scorers.listing import filtered_thesaurus

    refuse_inputs(file, [model, *filters.files])
    scorer = scoring.open(model)
    kept = Review(file, scorer, encoding=filters.encoding)
    known = None if _is_new(kept.path) else kept
    found = filtered_thesaurus(scorer, k, review=known, **filters.read(), **scoring.options)
    added = kept.propose((word, neighbor) for word in found for neighbor, _ in found[word])
    note(f"Added {added:,} pairs to {file}. Write accept or reject in the column 'decision'.")


def _add_deciding_command(name: str, decision: str | None, summary: str) -> None:
    def decide(
        model: ModelArgument,
        file: File,
        word: Annotated[str, Argument(metavar="WORD", help="Quote a term that has a space.")],
        neighbors: Annotated[list[str], Argument(metavar="NEIGHBOR...")],
        both: Annotated[bool, Option("--both", help="In both directions.")] = False,
        allow_unknown: Annotated[
            bool, Option("--allow-unknown", help="Take words that the model does not have.")
        ] = False,
        encoding: EncodingOption = "utf-8",
    ) -> None:
        from wordkin.review.review import Review, check_distinct

        scorer = ScoringOptions().open(model)
        kept = Review(file, scorer, encoding=encoding)
        new = _is_new(kept.path)
        table = kept.table()
        in_file = set(map(kept.form, (*table["word"], *table["neighbor"])))
        for typed in () if allow_unknown else (word, *neighbors):
            try:
                if kept.form(typed) not in in_file:
                    scorer.require(typed)
            except UnknownWordError as error:
                raise WordkinError(f"{error}\nIf you mean it, add --allow-unknown.") from None
        for neighbor in neighbors if decision else ():
            check_distinct(kept.form(word), kept.form(neighbor))
        for neighbor in neighbors:
            for pair in [(word, neighbor), (neighbor, word)][: 1 + both]:
                _report(kept.decide(*pair, decision))
        if new:
            note(f"Started the review file {file}.")

    decide.__doc__ = summary
    review.command(name)(decide)


def _report(change: "Change") -> None:
    was = f" (was {change.before})" if change.before else ""
    note(f"{change.word!r} → {change.neighbor!r}: {change.after or 'undecided'}{was}")


def _is_new(path: Path) -> bool:
    """A forgotten FILE must not make a file of the first word."""
    if not path.exists() and not path.suffix:
        raise WordkinError(f"There is no review file {path}. To start one, give a name such as review.tsv.")
    return not path.exists()


_add_deciding_command("accept", "accept", "Accept neighbours of a word as its synonyms.")
_add_deciding_command("reject", "reject", "Reject neighbours of a word.")
_add_deciding_command("clear", None, "Take decisions back.")


@review.command("list")
def list_rows(
    model: ModelArgument, file: File, encoding: EncodingOption = "utf-8", format: FormatOption = None
) -> None:
    """List the rows, and any unknown words in them."""
    from wordkin.review.review import Review

    kept = Review(file, ScoringOptions().open(model), encoding=encoding).existing()
    print_table(kept.table(), format)
    kept.report_unmatched()
    for lost in kept.lost():
        note(f"Lost: {lost.word!r} → {lost.neighbor!r}: {lost.after or 'undecided'}")


@review.command()
def restore(model: ModelArgument, file: File, encoding: EncodingOption = "utf-8") -> None:
    """Bring back decisions that the file has lost, as when a spreadsheet saved an older copy."""
    from wordkin.review.review import Review

    kept = Review(file, ScoringOptions().open(model), encoding=encoding)
    restored = kept.restore()
    kept.existing()
    for change in restored:
        _report(change)
    note(f"Decisions restored: {len(restored):,}.")


@review.command()
def keep(model: ModelArgument, file: File, encoding: EncodingOption = "utf-8") -> None:
    """Take the file as it is: the decisions that it lacks were removed or changed on purpose."""
    from wordkin.review.review import Review

    kept = Review(file, ScoringOptions().open(model), encoding=encoding)
    given_up = kept.keep()
    if not given_up:
        kept.existing()
    note(f"Kept {file} as it is. Decisions given up: {len(given_up):,}.")
