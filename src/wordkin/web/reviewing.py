"""The JSON API's part that keeps the review file and exports it."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

import wordkin as wk
from wordkin.errors import WordkinError
from wordkin.review.review import Change, with_implied
from wordkin.web import requests
from wordkin.web.answers import answer, download
from wordkin.web.api import Held

_EXPORTS = {"solr": ("synonyms.txt", "text/plain"), "skos": ("thesaurus.ttl", "text/turtle")}

router = APIRouter(prefix="/api")


@router.get("/review")
def review(explorer: Held, query: Annotated[requests.PageRequest, Query()]) -> Response:
    """The rows of the review file, from its last to its first."""
    table = explorer.review.table()
    counts = Counter(decision or "undecided" for decision in table["decision"])
    rows = table.take(range(len(table))[::-1][query.start : query.start + query.k])
    return answer({"file": str(explorer.review.path), "total": len(table), "counts": counts, "rows": rows})


@router.get("/decisions")
def decisions(explorer: Held, query: Annotated[requests.DecisionsRequest, Query()]) -> Response:
    """What holds for a word's neighbours. A rejection is `implied` if it was made for the reverse pair."""
    word, made = explorer.review.form(query.word), explorer.review.decisions()
    rows = [
        {"neighbor": pair[1], "decision": decision, "implied": pair not in made}
        for pair, decision in with_implied(made).items()
        if pair[0] == word
    ]
    return answer({"word": word, "decisions": rows})


@router.post("/decide")
def decide(explorer: Held, body: requests.DecisionBody) -> Response:
    """Accept, reject or, with null, take a decision back. The change is on disk before this answers."""
    return answer(vars(explorer.review.decide(body.word, body.neighbor, body.decision)))


@router.post("/undo")
def undo(explorer: Held, body: requests.ChangeBody) -> Response:
    """Reverse a change that `decide` returned, unless the pair has been decided anew since."""
    return answer(vars(explorer.review.undo(Change(**body.model_dump()))))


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


@router.get("/export")
def export(explorer: Held, query: Annotated[requests.ExportRequest, Query()]) -> Response:
    """Solr rules of the accepted pairs, or SKOS of the reviewed words and the `top` most frequent."""
    scorer = (explorer.source(query.model) if query.model else explorer.reviewed).scorer
    options: dict[str, Any] = explorer.options(query) | {"review": explorer.review}
    if query.to == "skos":
        reviewed = (word for word, _ in explorer.review.decisions())
        options |= {"k": query.k, "words": [*reviewed, *scorer.words[: query.top]]}
        if not options["words"]:
            raise WordkinError("No word has been reviewed yet. Review one, or add the most frequent words.")
    elif query.top:
        raise WordkinError("top applies to skos. The Solr file holds the accepted pairs alone.")
    name, media_type = _EXPORTS[query.to]
    with TemporaryDirectory() as folder:
        wk.export(scorer, Path(folder, name), query.to, **options)
        return download(Path(folder, name).read_bytes(), name, media_type)
