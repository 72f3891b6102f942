"""The commands that ask a model about words."""

import math
from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Any, Unpack

import wordkin as wk
from wordkin import kwargs
from wordkin.cli.commands import (
    AnyModel,
    Model,
    Words,
    command,
    opened,
)
from wordkin.cli.parameters import Argument, Option
from wordkin.cli.printing import Format, FormatOption, chosen, print_table, shown
from wordkin.errors import WordkinError, check_choice
from wordkin.options import flag
from wordkin.runtime.progress import note
from wordkin.settings import Advice, ScorerOptions

SenseGroups = Annotated[int | None, Option(metavar="N", help="This many senses, instead of as many as show.")]


@command("similar")
def similar(
    model: AnyModel,
    words: Words,
    opening: ScorerOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 10,
    sense: Annotated[
        str | None,
        Option(
            metavar="N|WORD", help="Only in this sense: its number in `senses`, or a word that goes with it."
        ),
    ] = None,
    contexts: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Only in the respect that these contexts give, such as lock,door."),
    ] = None,
    groups: SenseGroups = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.QueryOptions],
) -> None:
    """List the nearest neighbours of words, overall or in one respect."""
    query = opened(model, opening).using(**options)
    if sense is not None or contexts or groups is not None:
        named = [name.strip() for names in contexts or () for name in names.split(",") if name.strip()]
        meant = int(sense) if sense and sense.isdecimal() else sense
        rows = [
            {"word": word, "neighbor": neighbor, "rank": rank, "score": score}
            for word in dict.fromkeys(map(query.require, words))
            for rank, (neighbor, score) in enumerate(
                wk.facet(query.scorer, word, k, sense=meant, contexts=named, groups=groups, **options), 1
            )
        ]
        print_table(wk.Table.from_rows(rows, ("word", "neighbor", "rank", "score")), format)
        return
    found = query.similar(words, k)
    if found.kind == "distance" and chosen(format) is Format.table:
        note("These scores are distances: lower is closer.")
    for word in found:
        if not found[word]:
            note(f"{word!r} has no neighbours: no candidate scores above 0 with it and passes the filters.")
    if options.get("by_relation") and not options.get("min_shared"):
        note("In a parsed corpus, a score that rests on few shared contexts is not listed. See --min-shared.")
    print_table(found.to_table(), format)


@command("score")
def score(
    model: AnyModel,
    opening: ScorerOptions,
    words: Annotated[list[str] | None, Argument(metavar="WORD1 WORD2")] = None,
    pairs: Annotated[
        str | None, Option(metavar="FILE", help="A pair on each line; - for standard input.")
    ] = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Score two words, or a file of pairs."""
    if len(words or ()) != (2 if pairs is None else 0):
        raise WordkinError("Give either two words or --pairs FILE. Quote a term that has a space.")
    query = opened(model, opening).using(**options)
    if pairs is None:
        first, second = words or []
        listed, scores = [(first, second)], [query.score(first, second)]
    else:
        from wordkin.io.lists import read_pairs

        listed = read_pairs(pairs, encoding=opening.encoding)
        scores = query.score_pairs(listed).tolist()
    print_table(
        wk.Table({"word1": [a for a, _ in listed], "word2": [b for _, b in listed], "score": scores}), format
    )
    if left_out := [pair for pair, score in zip(listed, scores, strict=True) if math.isnan(score)]:
        unknown = sum(a not in query.scorer or b not in query.scorer for a, b in left_out)
        note(
            f"No score for {len(left_out):,} of {len(listed):,} pairs: {unknown:,} with an unknown word, "
            f"{len(left_out) - unknown:,} undefined."
        )


@command("explain")
def explain(
    model: AnyModel,
    word1: str,
    word2: str,
    opening: ScorerOptions,
    advice: Advice,
    k: Annotated[
        int | None, Option("-k", help="Contexts in each group: 10 in a table, and all in TSV or JSON.")
    ] = None,
    reasons: Annotated[bool, Option("--reasons", help="Only the pair's relation and its reasons.")] = False,
    format: FormatOption = None,
    **options: Unpack[kwargs.ScoringOptions],
) -> None:
    """Show what two words are to each other and why, then the contexts that join and part them."""
    scorer = opened(model, opening)
    given: dict[str, Any] = advice.keywords() | {"wordnet": scorer.wordnet}
    if reasons:
        if scoring := sorted(options.keys() - {"pos", "threads"}):
            raise WordkinError(
                f"{flag(scoring[0])} changes a score, not a relation. Leave it or --reasons out."
            )
        _print_reasons(
            scorer.require_space("--reasons").relations(**{**given, **options}).why(word1, word2), format
        )
        return
    if isinstance(scorer, wk.Space):
        explanation = scorer.explain(word1, word2, **options, **given)
    else:
        explanation = scorer.explain(word1, word2, **options)
        if advice.encoder is not None or advice.review is not None:
            scorer.require_space("--encoder or --review")
        # With a wordnet the score is a hybrid's, which also knows words that the corpus lacks.
        if (space := scorer.space) and len({*map(space.resolve, (word1, word2))} - {None}) == 2:
            explanation = replace(explanation, reasons=space.relations(**given).why(word1, word2))
    if explanation.reasons is not None and chosen(format) is Format.table:
        _print_reasons(explanation.reasons, format)
        print()
    elif explanation.reasons is not None:
        note(f"{explanation.reasons.summary()}: {'; '.join(explanation.reasons.in_words())}.")
    k = 10 if k is None and chosen(format) is Format.table else k
    note(explanation.summary())
    evidence = explanation.evidence if k is None else explanation.strongest(k)
    if chosen(format) is not Format.table or "group" not in evidence.columns:
        print_table(evidence, format)
        return
    for group in dict.fromkeys(evidence["group"]):  # on a terminal, a table for each group
        rows = evidence.take(n for n, other in enumerate(evidence["group"]) if other == group).columns
        heading = f"{group} ({len(rows['group'])} of {explanation.evidence['group'].count(group):,})"
        filled = {name: cells for name, cells in rows.items() if name != "group" and set(cells) != {None}}
        print()
        print_table(wk.Table({heading: filled.pop("context"), **filled}), format)


def _print_reasons(reasons: "wk.Reasons", format: Format | None) -> None:
    note(reasons.summary())
    if chosen(format) is not Format.table:
        verdict = {"relation": reasons.relation, "confidence": reasons.confidence}
        print_table(
            wk.Table.from_rows((verdict | row for row in reasons.table), [*verdict, *reasons.table.columns]),
            format,
        )
        return
    shares = [f"{share:.0%}" if share > 0 else f"{-share:.0%} against" for share in reasons.table["share"]]
    shown = reasons.table.columns | {"share": shares}
    shown["wordkin lines MODEL '…'"] = shown.pop("pattern")
    print_table(wk.Table({name: cells for name, cells in shown.items() if set(cells) != {None}}), format)


@command("senses")
def senses(
    model: Model,
    words: Words,
    opening: ScorerOptions,
    k: Annotated[int, Option("-k", help="Nearest neighbours to share out among the senses.")] = 40,
    groups: SenseGroups = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.QueryOptions],
) -> None:
    """Group a word's neighbours by sense, each group with the contexts that tell it apart."""
    scorer = opened(model, opening)
    found = [wk.senses(scorer, word, k, groups=groups, **options) for word in words]
    print_table(
        wk.Table.stack(
            [each.summary() if chosen(format) is Format.table else each.to_table() for each in found]
        ),
        format,
    )


class Tree(StrEnum):
    text = "text"
    newick = "newick"


@command("clusters")
def clusters(
    model: AnyModel,
    opening: ScorerOptions,
    named: Annotated[list[str] | None, Argument(metavar="WORD...", help="The words to sort.")] = None,
    words: Annotated[str | None, Option(metavar="FILE", help="A list of the words to sort.")] = None,
    groups: Annotated[int | None, Option(metavar="N", help="Classes: by default √ of the words.")] = None,
    linkage: Annotated[str, Option(metavar="HOW", help="ward, average or complete.")] = "ward",
    tree: Annotated[Tree | None, Option(help="Print the whole tree, instead of classes.")] = None,
    format: FormatOption = None,
    **options: Unpack[kwargs.WordOptions],
) -> None:
    """Sort words into classes, or into a tree. With no list and no --top, the 1,000 most frequent."""
    from wordkin.io.lists import read_word_list

    if tree is not None and (groups is not None or format is not None):
        raise WordkinError("--groups and --format apply to classes, and --tree prints the whole tree.")
    listed = [*(named or ()), *(() if words is None else read_word_list(words, encoding=opening.encoding))]
    found = wk.clusters(opened(model, opening), listed or None, groups=groups, linkage=linkage, **options)
    if tree is not None:
        print(found.tree() if tree is Tree.text else shown(found.newick()))
    else:
        print_table(found.summary() if chosen(format) is Format.table else found.to_table(), format)


@command("measures")
def measures(
    name: Annotated[str | None, Argument(help="One measure, to see all about it.")] = None,
    weightings: Annotated[bool, Option("--weightings", help="List the weightings instead.")] = False,
    format: FormatOption = None,
) -> None:
    """List the measures, and when to choose each."""
    from wordkin.results import Table
    from wordkin.scorers.measure_tables import list_measures, list_weightings

    table = list_weightings() if weightings else list_measures()
    if name is not None:
        if weightings:
            raise WordkinError("Give either a measure's name or --weightings.")
        check_choice("measure", name, table["measure"])
        table = table.take([table["measure"].index(name)])
    if chosen(format) is Format.table and name is not None:
        table = Table({"": table.columns, name: next(table.rows())}).take(range(1, len(table.columns)))
    elif chosen(format) is Format.table and not weightings:  # a terminal has no room for every column
        table = Table({column: table[column] for column in ("measure", "kind", "weighting", "when")})
        note("For a measure's equation, range and parameters: wordkin measures NAME")
    print_table(table, format)
