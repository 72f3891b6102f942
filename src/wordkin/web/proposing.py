"""The JSON API's proposals: new undecided rows for the review file."""

from fastapi import APIRouter, Response

import wordkin as wk
from wordkin.errors import check_choice
from wordkin.runtime.progress import reporting_to
from wordkin.web.explorer import Explorer, Held
from wordkin.web.messages import ProposalBody, answer

_HEADS = 2000  # where no words are named

router = APIRouter(prefix="/api")


def kinds(explorer: Explorer) -> list[str]:
    return ["synonyms", "rules", "neighbors"] if explorer.reviewed.space else ["neighbors"]


@router.post("/propose")
def propose(explorer: Held, body: ProposalBody) -> Response:
    """Add the best `k` pairs that the file does not have yet."""
    check_choice("kind", body.kind, kinds(explorer))
    with reporting_to(explorer.report(body.job)), explorer.searches.turn:
        return answer({"added": _rules(explorer, body) if body.kind == "rules" else _pairs(explorer, body)})


def _pairs(explorer: Explorer, body: ProposalBody) -> int:
    source, plain = explorer.reviewed, body.kind == "neighbors"
    added = wk.propose(
        source.space or source.scorer,
        explorer.review,
        words=body.words or source.frequent_words()[:_HEADS],
        limit=body.k,
        plain=plain,
        encoder=None if plain else explorer.encoder,
        threads=explorer.threads,
    )
    return len(added)


def _rules(explorer: Explorer, body: ProposalBody) -> int:
    source, review = explorer.reviewed, explorer.review
    queries, reading = body.words or explorer.queries, explorer.reading(source)
    found = wk.rules(source.require_space(), queries, review=review, **reading)
    listed = review.snapshot().rows
    pairs = zip(found["word"], found["neighbor"], strict=True)
    new = [number for number, pair in enumerate(pairs) if pair not in listed and pair[::-1] not in listed]
    return review.propose(found.take(new[: body.k])) if new else 0
