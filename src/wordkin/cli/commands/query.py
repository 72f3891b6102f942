"""Asking a model about words: `similar`, `score`, `explain` and `collocates`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption, ModelArgument, ScoringOptions, with_scoring
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.errors import WordkinError, check_integer
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.scorers.scorer import Scorer

Words = Annotated[list[str], Argument(metavar="WORD...", help="Quote a term that has a space.")]


@app.command()
@with_scoring
def similar(
    model: ModelArgument,
    words: Words,
    scoring: ScoringOptions,
    k: Annotated[int, Option("-k", help="Neighbours for each word.")] = 10,
    among: Annotated[str | None, Option(metavar="FILE", help="A list of the candidates.")] = None,
    top: Annotated[int | None, Option(help="Only this many of the most frequent are candidates.")] = None,
    min_frequency: Annotated[int | None, Option(help="Only words seen this often are candidates.")] = None,
    encoding: EncodingOption = "utf-8",
    format: FormatOption = None,
) -> None:
    """List the nearest neighbours of words."""
    scorer = scoring.open(model, encoding)
    tagged = scorer.using(**scoring.options).tagged
    words = [scorer.require(tagged(word)) for word in words]
    candidates = None
    if among is not None:
        from wordkin.io.lists import read_word_list

        candidates = scorer.known(read_word_list(among, encoding=encoding), among)
    if top is not None or min_frequency is not None:
        candidates = _frequent(scorer, candidates, top, min_frequency)
    found = scorer.thesaurus(k, words, candidates, **scoring.options)
    if found.kind == "distance" and chosen(format) is Format.table:
        note("These scores are distances: lower is closer.")
    for word in found:
        if not found[word]:
            note(f"{word!r} has no neighbours: no candidate scores above 0 with it.")
    print_table(found.to_table(), format)


def _frequent(scorer: "Scorer", words: list[str] | None, top: int | None, least: int | None) -> list[str]:
    if top is not None:
        check_integer("top", top, 1)
    frequent = list(scorer.words[:top])
    if least is not None:
        space = getattr(scorer, "space", scorer)
        if not hasattr(space, "frequency"):
            raise WordkinError("--min-frequency needs a model's counts. Use --top.")
        frequent = [word for word in frequent if word in space and space.frequency(word) >= least]
    return frequent if words is None else list(set(frequent).intersection(words))


@app.command()
@with_scoring
def score(
    model: ModelArgument,
    scoring: ScoringOptions,
    words: Annotated[list[str] | None, Argument(metavar="[WORD1 WORD2]")] = None,
    pairs: Annotated[
        str | None, Option(metavar="FILE", help="A pair on each line; - for standard input.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    format: FormatOption = None,
) -> None:
    """Score two words, or a file of pairs."""
    import numpy as np

    from wordkin.io.lists import read_pairs
    from wordkin.results import Table

    if len(words or ()) != (2 if pairs is None else 0):
        raise WordkinError("Give either two words or --pairs FILE. Quote a term that has a space.")
    scorer = scoring.open(model, encoding)
    if pairs is None:
        first, second = words or []
        listed, scores = [(first, second)], np.array([scorer.score(first, second, **scoring.options)])
    else:
        listed = read_pairs(pairs, encoding=encoding)
        scores = scorer.score_pairs(listed, **scoring.options)
    print_table(
        Table({"word1": [a for a, _ in listed], "word2": [b for _, b in listed], "score": scores}), format
    )
    if left_out := [listed[n] for n in np.flatnonzero(np.isnan(scores))]:
        unknown = sum(a not in scorer or b not in scorer for a, b in left_out)
        note(
            f"No score for {len(left_out):,} of {len(listed):,} pairs: {unknown:,} with an unknown word, "
            f"{len(left_out) - unknown:,} undefined."
        )


@app.command()
@with_scoring
def explain(
    model: ModelArgument,
    word1: str,
    word2: str,
    scoring: ScoringOptions,
    k: Annotated[
        int | None, Option("-k", help="Contexts in each group: 10 in a table, and all in TSV or JSON.")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Show what makes two words close, and what parts them."""
    from wordkin.results import Table

    explanation = scoring.open(model).explain(word1, word2, **scoring.options)
    k = 10 if k is None and chosen(format) is Format.table else k
    note(explanation.summary())
    shown = explanation.evidence if k is None else explanation.strongest(k)
    if chosen(format) is not Format.table or "group" not in shown.columns:
        print_table(shown, format)
        return
    for group in dict.fromkeys(shown["group"]):  # on a terminal, a table for each group
        rows = shown.take(n for n, other in enumerate(shown["group"]) if other == group).columns
        heading = f"{group} ({len(rows['group'])} of {explanation.evidence['group'].count(group):,})"
        filled = {name: cells for name, cells in rows.items() if name != "group" and set(cells) != {None}}
        print()
        print_table(Table({heading: filled.pop("context"), **filled}), format)


@app.command()
@with_scoring
def collocates(
    model: Annotated[str, Argument(metavar="MODEL")],
    words: Words,
    scoring: ScoringOptions,
    k: Annotated[int, Option("-k", help="Contexts for each word.")] = 20,
    relation: Annotated[str | None, Option(metavar="NAME", help="Only contexts of this relation.")] = None,
    min_count: Annotated[float, Option(help="Only contexts seen this often with the word.")] = 0,
    anti: Annotated[
        bool, Option("--anti", help="Contexts that it avoids and a near neighbour favours.")
    ] = False,
    neighbors: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="With --anti: a word to set it against. May be repeated."),
    ] = None,
    format: FormatOption = None,
) -> None:
    """List a word's strongest contexts, by --weighting (log-dice), or its anti-collocations."""
    from wordkin.results import Table
    from wordkin.scorers.space import Space

    space = scoring.open(model)
    if not isinstance(space, Space):
        raise WordkinError("collocates reads the counts of a wordkin model. Give one, with no wordnet.")
    if (relation or min_count) if anti else neighbors:
        raise WordkinError("--neighbors goes with --anti, and --relation and --min-count without it.")
    tables = [
        space.anti_collocations(word, k, neighbors=neighbors or None, **scoring.options)
        if anti
        else space.collocates(word, k, relation=relation, min_count=min_count, **scoring.options)
        for word in words
    ]
    print_table(Table.from_rows((row for table in tables for row in table), list(tables[0].columns)), format)
