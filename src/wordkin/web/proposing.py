"""The JSON API's proposals: new undecided rows for the review file."""

from operator import itemgetter

from fastapi import APIRouter, Response

import wordkin as wk
from wordkin.errors import check_choice
from wordkin.results import Table
from wordkin.runtime.progress import reporting_to
from wordkin.web import messages
from wordkin.web.explorer import Explorer, Held
from wordkin.web.messages import answer
from wordkin.web.worklist import first_rows

_HEADS = 2000  # the commonest words, where none are named
_EACH = 5

router = APIRouter(prefix="/api")


def _synonyms(explorer: Explorer, words: list[str]) -> Table:
    """The likeliest first, by what the decisions so far have taught."""
    source = explorer.reviewed
    relations = source.require_space().relations(review=explorer.review, **explorer.advice(source))
    found = relations.synonyms(words or source.scorer.words[:_HEADS], _EACH).to_table()
    rows = (row | {"relation": "synonym", "confidence": round(row["score"], 3)} for row in found)
    names = "word", "neighbor", "relation", "confidence"
    return Table.from_rows(sorted(rows, key=itemgetter("confidence"), reverse=True), names)


def _neighbors(explorer: Explorer, words: list[str]) -> Table:
    """Every word's nearest first, then every word's second."""
    scorer = explorer.reviewed.scorer
    found = scorer.thesaurus(_EACH, words or scorer.words[:_HEADS], threads=explorer.threads).to_table()
    return Table.from_rows(sorted(found, key=lambda row: row["rank"]), ("word", "neighbor"))


def _rules(explorer: Explorer, queries: list[str]) -> Table:
    source = explorer.reviewed
    asked, reading = queries or explorer.queries, explorer.reading(source)
    return wk.rules(source.require_space(), asked, review=explorer.review, **reading)


_KINDS = {"synonyms": _synonyms, "rules": _rules, "neighbors": _neighbors}


def kinds(explorer: Explorer) -> list[str]:
    return list(_KINDS) if explorer.reviewed.space else ["neighbors"]


@router.post("/propose")
def propose(explorer: Held, body: messages.ProposalBody) -> Response:
    """Add the best `k` pairs that the file has in neither direction. One that is proposed in both counts once."""
    check_choice("kind", body.kind, kinds(explorer))
    with reporting_to(explorer.report(body.job)), explorer.searches.turn:
        found = _KINDS[body.kind](explorer, body.words)
        listed = set(map(frozenset, first_rows(explorer.review, explorer.review.table())))
        pairs = list(map(frozenset, zip(found["word"], found["neighbor"], strict=True)))
        new = set([pair for pair in dict.fromkeys(pairs) if pair not in listed][: body.k])
        if new:
            explorer.review.propose(found.take(n for n, pair in enumerate(pairs) if pair in new))
        return answer({"added": len(new)})
