"""The commands that fill a review file and decide its rows."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    AnyModel,
    Model,
    Word,
    command,
    opened,
)
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import FormatOption, print_table
from wordkin.errors import UnknownWordError, WordkinError
from wordkin.runtime.progress import note
from wordkin.settings import Encoding, ScorerOptions

if TYPE_CHECKING:
    from wordkin.review.state import Change

File = Annotated[str, Argument(metavar="FILE", help="The review file: TSV, or CSV by its extension.")]


@command("review propose")
def propose(  # type: ignore[misc]
    model: AnyModel,
    review: File,
    opening: ScorerOptions,
    k: Annotated[int, Option("-k", help="Pairs for each word.")] = 5,
    **options: Unpack[kwargs.ProposalOptions],
) -> None:
    """Add undecided rows: a model's likeliest synonyms, or else each word's neighbours."""
    _is_new(Path(review))
    added = len(wk.propose(opened(model, opening), review, k, **options))  # type: ignore[misc]
    note(f"Added {added:,} pairs to {review}. Write accept or reject in the column 'decision'.")


@command("review import")
def import_synonyms(
    model: Model,
    file: File,
    synonyms: Annotated[
        str, Argument(metavar="SYNONYMS", help="A synonyms file of Solr, Elasticsearch or OpenSearch.")
    ],
    format: FormatOption = None,
    **options: Unpack[kwargs.SearchedCorpus],
) -> None:
    """Accept the rules of a synonyms file, and list those that the corpus never uses or contradicts."""
    _is_new(Path(file))
    if Path(file).exists() and not Path(synonyms).exists() and synonyms != "-":
        raise WordkinError(f"There is no synonyms file {synonyms}. It comes last, after the review file.")
    found = wk.import_synonyms(model, synonyms, file, **options)
    doubtful = found.take(n for n, finding in enumerate(found["finding"]) if finding)
    print_table(doubtful, format)
    if counts := Counter(doubtful["finding"]):
        summary = ", ".join(f"{count:,} {finding}" for finding, count in counts.items())
        note(f"Findings: {summary}. Turn a rule off with: wordkin review reject MODEL FILE WORD NEIGHBOR")


def _review(model: str, file: str, opening: Encoding) -> "wk.Review":
    return wk.Review(file, opened(model, ScorerOptions(encoding=opening.encoding)), encoding=opening.encoding)


def _add_deciding_command(name: str, decision: str | None, summary: str) -> None:
    def decide(
        model: AnyModel,
        file: File,
        word: Word,
        neighbors: Annotated[list[str], Argument(metavar="NEIGHBOR...")],
        opening: Encoding,
        both: Annotated[bool, Option("--both", help="In both directions.")] = False,
        allow_unknown: Annotated[
            bool, Option("--allow-unknown", help="Take words that the model does not have.")
        ] = False,
    ) -> None:
        from wordkin.review.review import check_distinct
        from wordkin.review.review_file import unescape

        kept = _review(model, file, opening)
        new = _is_new(kept.path)
        in_file = kept.words()
        # A word may be copied from the file with its brackets, as `[2x4]`.
        word, *neighbors = (typed if typed in in_file else unescape(typed) for typed in (word, *neighbors))
        term = " ".join(neighbors)
        if len(neighbors) > 1 and term in in_file and kept.has(word, term):
            raise WordkinError(
                f"{file} has the row {word!r} → {term!r}. Put quotes around {term!r} to decide it, "
                "or give its words in separate commands."
            )
        for typed in () if allow_unknown else (word, *neighbors):
            try:
                if kept.scorer and typed not in in_file and kept.form(typed) not in in_file:
                    kept.scorer.require(typed)
            except UnknownWordError as error:
                raise WordkinError(f"{error}\nIf you mean it, add --allow-unknown.") from None
        for neighbor in neighbors if decision else ():
            check_distinct(*kept.pair(word, neighbor))
        for neighbor in neighbors:
            for pair in [(word, neighbor), (neighbor, word)] if both else [(word, neighbor)]:
                _report(kept.decide(*pair, decision))
        if new:
            note(f"Started the review file {file}.")

    decide.__doc__ = summary
    command(f"review {name}")(decide)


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


@command("review list")
def list_rows(model: AnyModel, file: File, opening: Encoding, format: FormatOption = None) -> None:
    """List the rows, and any unknown words in them."""
    kept = _review(model, file, opening).existing()
    print_table(kept.table(), format)
    kept.report_unmatched()
    for lost in kept.lost():
        note(f"Lost: {lost.word!r} → {lost.neighbor!r}: {lost.after or 'undecided'}")


@command("review restore")
def restore(model: AnyModel, file: File, opening: Encoding) -> None:
    """Bring back decisions that the file has lost, as when a spreadsheet saved an older copy."""
    kept = _review(model, file, opening)
    restored = kept.restore()
    kept.existing()
    for change in restored:
        _report(change)
    note(f"Decisions restored: {len(restored):,}.")


@command("review keep")
def keep(model: AnyModel, file: File, opening: Encoding) -> None:
    """Take the file as it is: the decisions that it lacks were removed or changed on purpose."""
    kept = _review(model, file, opening)
    given_up = kept.keep()
    if not given_up:
        kept.existing()
    note(f"Kept {file} as it is. Decisions given up: {len(given_up):,}.")
