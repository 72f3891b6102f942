"""The JSON API's requests that read the review file and decide its pairs."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query, Response

from wordkin.errors import WordkinError
from wordkin.review.review import Change, with_implied
from wordkin.web import messages
from wordkin.web.explorer import Held
from wordkin.web.messages import answer, refusal
from wordkin.web.worklist import Worklist

router = APIRouter(prefix="/api")


@router.get("/review")
def review(explorer: Held, request: Annotated[messages.PageRequest, Query()]) -> Response:
    """The rows of the review file, from its last to its first."""
    table = explorer.review.table()
    counts = Counter(decision or "undecided" for decision in table["decision"])
    rows = table.take(range(len(table))[::-1][request.start : request.start + request.k])
    return answer({"file": str(explorer.review.path), "total": len(table), "counts": counts, "rows": rows})


@router.get("/worklist")
def worklist(explorer: Held, request: Annotated[messages.WorklistRequest, Query()]) -> Response:
    """A page of the pairs that match, each once: the page with `word` and `neighbor`, or else the first."""
    return answer(Worklist(explorer.review.snapshot()).page(request))


@router.get("/decisions")
def decisions(explorer: Held, request: Annotated[messages.DecisionsRequest, Query()]) -> Response:
    """What holds for the words' pairs. A rejection is `implied` if it was made for the reverse pair."""
    forms, state = list(map(explorer.review.form, request.word)), explorer.review.snapshot()
    asked = {*forms, *request.word}  # a search rule's words are filed as typed
    own = {pair: decision for pair, decision in state.decisions.items() if not asked.isdisjoint(pair)}
    rows = [
        {"word": pair[0], "neighbor": pair[1], "decision": decision, "implied": pair not in own}
        for pair, decision in with_implied(own).items()
        if request.reverse or pair[0] in asked
    ]
    counts = {"pairs": Worklist(state).counts()} if request.counts else {}
    return answer({"word": forms[0], "words": sorted(asked), "decisions": rows} | counts)


@router.post("/decide")
def decide(explorer: Held, body: messages.DecisionBody) -> Response:
    """Accept, reject or, with null, take a decision back. The change is on disk before this answers."""
    return answer(vars(explorer.review.decide(body.word, body.neighbor, body.decision)))


@router.post("/undo")
def undo(explorer: Held, body: messages.ChangeBody) -> Response:
    """Reverse a change that `decide` returned. Status 409 says that the pair has been decided anew since."""
    try:
        return answer(vars(explorer.review.undo(Change(**body.model_dump()))))
    except WordkinError as error:
        if explorer.review.decision(body.word, body.neighbor) == body.after:
            raise
        return refusal(str(error), 409)


@router.get("/lost")
def lost(explorer: Held) -> Response:
    """The changes that would bring back the decisions that the file has lost."""
    return _changes(explorer.review.lost())


@router.post("/restore")
def restore(explorer: Held) -> Response:
    """Write the lost decisions back."""
    return _changes(explorer.review.restore())


@router.post("/keep")
def keep(explorer: Held) -> Response:
    """Take the file as it is, and give up the lost decisions."""
    return _changes(explorer.review.keep())


def _changes(changes: list[Change]) -> Response:
    return answer({"changes": [vars(change) for change in changes]})


@router.get("/progress")
async def progress(explorer: Held, request: Annotated[messages.ProgressRequest, Query()]) -> Response:
    """How far the export or the proposal with this `job` has come, and its notes."""
    return answer(vars(explorer.report(request.job)))
