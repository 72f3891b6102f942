"""The JSON API's proposals: new undecided rows for the review file."""

from fastapi import APIRouter, Response

from wordkin.errors import check_choice
from wordkin.runtime.progress import reporting_to
from wordkin.web import messages
from wordkin.web.explorer import Explorer, Held
from wordkin.web.messages import answer

router = APIRouter(prefix="/api")


def kinds(explorer: Explorer) -> list[str]:
    return ["neighbors"]


@router.post("/propose")
def propose(explorer: Held, body: messages.ProposalBody) -> Response:
    """Add up to `k` pairs that the file does not have yet."""
    check_choice("kind", body.kind, kinds(explorer))
    scorer, review = explorer.reviewed.scorer, explorer.review
    with reporting_to(explorer.report(body.job)):
        found = scorer.thesaurus(5, body.words or scorer.words[:1000], threads=explorer.threads)
        table = review.table()
        listed = set(zip(table["word"], table["neighbor"], strict=True))
        pairs = [(word, other) for word in found for other, _ in found[word] if (word, other) not in listed]
        return answer({"added": review.propose(pairs[: body.k])})
