"""Filling a review file with the pairs that are most worth a reviewer's time."""

from typing import Any, Unpack

import numpy as np

from wordkin import kwargs
from wordkin.errors import WordkinError
from wordkin.exports.labelled import Labelled, relations_of
from wordkin.io.output import refuse_inputs
from wordkin.io.paths import PathLike
from wordkin.options import declared, flag, with_options
from wordkin.results import Table
from wordkin.review.review import Review
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import ProposalOptions, ThesaurusOptions

_FOR_SYNONYMS = ("min_confidence", "encoder")


@with_options
def propose(  # type: ignore[misc]
    scorer: Scorer | PathLike,
    review: Review | PathLike,
    k: int = 5,
    **options: Unpack[kwargs.ProposalOptions],
) -> Table:
    """Add undecided rows to a review file, up to `k` for each head word, and return them.

    A model under its default scoring proposes synonyms, the likeliest first, with `relation` and `confidence`. It
    learns from the file's decisions, and proposes no pair that has a row in either direction. Under a named measure
    or `plain`, and for other scorers, the rows are each word's nearest neighbours.
    """
    chosen, scorer = ProposalOptions.pick(options), as_scorer(scorer)
    kept = review if isinstance(review, Review) else Review(review, scorer, encoding=chosen.encoding)
    filters: dict[str, Any] = {
        name: value for name, value in options.items() if name not in declared(ProposalOptions)
    }
    filters |= chosen.keywords(ThesaurusOptions)
    refuse_inputs(kept.writable().path, scorer.using(**filters).files)
    filters["review"] = kept if kept.path.exists() else None
    query = scorer.using(**filters)
    evidence = {name: value for name, value in chosen.keywords().items() if name in _FOR_SYNONYMS}
    relations = None if chosen.plain else relations_of(query, **evidence)
    listing = Labelled(query, k, relations)  # which stops here if the file has lost decisions
    listed = {kept.pair(*row[:2]) for row in kept.table().rows()}
    if relations is None:
        if evidence:
            raise WordkinError(
                f"{flag(next(iter(evidence)))} is for a model's synonyms, not for plain neighbours."
            )
        nearest = query.thesaurus(k)
        pairs = ((word, other) for word in nearest for other, _ in nearest[word])
        rows = [{"word": word, "neighbor": other} for word, other in pairs if (word, other) not in listed]
        found = Table.from_rows(rows[: chosen.limit], ("word", "neighbor"))
    else:
        found = _synonyms(listing, listed, chosen.limit)
    kept.propose(found)
    return found


def _synonyms(listing: Labelled, listed: set[tuple[str, str]], limit: int | None) -> Table:
    assert listing.relations
    columns = listing.relations.synonyms(listing.heads, listing.k).to_table().columns
    columns |= {"relation": ["synonym"] * len(columns["word"]), "confidence": columns["score"]}
    links = listing.passing(listing.as_links(Table(columns)))
    rows: list[dict[str, object]] = []
    for place in np.argsort(-links.confidences, kind="stable").tolist():
        word, other = listing.names[links.words[place]], listing.names[links.neighbors[place]]
        if len(rows) != limit and listed.isdisjoint([(word, other), (other, word)]):
            listed.add((word, other))
            confidence = round(float(links.confidences[place]), 3)
            rows.append({"word": word, "neighbor": other, "relation": "synonym", "confidence": confidence})
    return Table.from_rows(rows, ("word", "neighbor", "relation", "confidence"))
