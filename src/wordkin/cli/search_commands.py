"""The command that proposes search rules, and how their evaluation is shown."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import Model, command
from wordkin.cli.parameters import Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.errors import printable
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.evaluation.evaluate import Evaluation

_SHOWN = 5  # of the rules that help most, and of those that hurt most
_METRICS = ("ndcg@10", "map", "recall@100")


@command("rules")
def rules(
    model: Model,
    queries: Annotated[
        str | None,
        Option(metavar="FILE", help="A query log: one query a line, or a table with counts."),
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="The review file to start or add to.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Renew the file's rules that have no decision or note.")
    ] = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.RuleOptions],
) -> None:
    """Propose weighted search rules: spellings, split and joined words, units, synonyms and related words.

    Without --queries, the corpus's commonest terms stand in for a log.
    """
    found = wk.rules(model, queries, output, force=force, **options)
    if output is None:
        print_table(found, format, for_spreadsheet=True)


def print_search_evaluation(result: "Evaluation", format: Format | None, *, by_rule: bool) -> None:
    """A pipe takes one table, so there the rules that help and hurt most are notes."""
    from wordkin.results import Table

    if by_rule or chosen(format) is not Format.table:
        print_table(result.differences if by_rule else result, format)
    for run, rows in groupby(() if by_rule else result, _run):
        rules = [row for row in result.differences if _run(row) == run]
        extremes = {
            "help": [row for row in rules[:_SHOWN] if sum(map(row.__getitem__, _METRICS)) > 0],
            "hurt": [row for row in rules[::-1][:_SHOWN] if sum(map(row.__getitem__, _METRICS)) < 0],
        }
        if chosen(format) is Format.table:
            metrics = list(rows)
            counts = f"{metrics[0]['queries']:,} queries, {metrics[0]['rules']:,} rules"
            print(printable(f"{run[0]} with {run[1]} ({run[2]}): {counts}"))
            print_table(Table.from_rows(map(_metric_shown, metrics)), format)
        for verb, listed in extremes.items():
            if listed and chosen(format) is Format.table:
                print(f"\nThe rules that {verb} most")
                print_table(Table.from_rows(map(_rule_shown, listed)), format)
            elif listed:
                pairs = ", ".join(f"{row['word']!r} → {row['neighbor']!r}" for row in listed)
                note(f"{run[0]}: the rules that {verb} most are {pairs}.")
        note("--differences lists every rule that fired." if rules else f"{run[0]}: no query fired a rule.")


def _run(row: dict[str, Any]) -> tuple[str, str, str]:
    return row["dataset"], row["model"], row["measure"]


def _metric_shown(row: dict[str, Any]) -> dict[str, Any]:
    low, high = row["difference_low"], row["difference_high"]
    return {
        "metric": row["metric"],
        "without": f"{row['without']:.4f}",
        "with": f"{row['with']:.4f}",
        "difference": f"{row['difference']:+.4f}",
        "95%": f"{low:+.4f} to {high:+.4f}" if low <= high else "",  # too few queries give NaN
    } | {name: row[name] for name in ("p", "better", "worse")}


def _rule_shown(row: dict[str, Any]) -> dict[str, Any]:
    about = {name: row[name] for name in ("word", "neighbor", "relation", "weight", "queries")}
    return about | {metric: f"{row[metric]:+.4f}" for metric in _METRICS}
