"""The JSON API's proposals: new undecided rows for the review file."""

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


def _neighbors(explorer: Explorer, words: list[str]) -> Table:
    """Every word's nearest first, then every word's second."""
    scorer = explorer.reviewed.scorer
    found = scorer.thesaurus(_EACH, words or scorer.words[:_HEADS], threads=explorer.threads).to_table()
    return Table.from_rows(sorted(found, key=lambda row: row["rank"]), ("word", "neighbor"))


def _rules(explorer: Explorer, queries: list[str]) -> Table:
    source = explorer.reviewed
    return wk.rules(source.require_space(), queries or explorer.queries, **explorer.reading(source))


_KINDS = {"rules": _rules, "neighbors": _neighbors}


def kinds(explorer: Explorer) -> list[str]:
    return list(_KINDS) if explorer.reviewed.space else ["neighbors"]


@router.post("/propose")
def propose(explorer: Held, body: messages.ProposalBody) -> Response:
    """Add the best `k` pairs that the file does not have yet, in either direction."""
    check_choice("kind", body.kind, kinds(explorer))
    with reporting_to(explorer.report(body.job)), explorer.searches.turn:
        found = _KINDS[body.kind](explorer, body.words)
        listed = set(first_rows(explorer.review, explorer.review.table()))
        new: list[int] = []
        for number, (word, neighbor) in enumerate(zip(found["word"], found["neighbor"], strict=True)):
            if len(new) < body.k and listed.isdisjoint([(word, neighbor), (neighbor, word)]):
                listed.add((word, neighbor))
                new.append(number)
        return answer({"added": explorer.review.propose(found.take(new)) if new else 0})
