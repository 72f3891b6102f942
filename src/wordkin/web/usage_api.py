"""The JSON API's questions about how a word is used: its collocates, sketch, examples, lines and trend."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

import wordkin as wk
from wordkin.errors import WordkinError
from wordkin.web import messages
from wordkin.web.explorer import Held
from wordkin.web.messages import answer

_SKETCHED = 3000  # the strongest collocates, among which each relation finds its own
_LINE_WIDTH = 100  # characters to each side

router = APIRouter(prefix="/api")


@router.get("/collocates")
def collocates(explorer: Held, request: Annotated[messages.CollocatesRequest, Query()]) -> Response:
    """The strongest contexts: `k` for each of the commonest relations, or one group with no relation."""
    space = explorer.source(request.model).require_space()
    related = space.model.primary.relations is not None
    groups: dict[str | None, list[dict[str, Any]]] = {}
    for row in space.collocates(
        request.word, _SKETCHED if related else request.k, weighting=request.weighting
    ):
        groups.setdefault(row.get("relation"), []).append({n: row[n] for n in ("context", "count", "weight")})
    commonest = sorted(groups, key=lambda relation: -sum(row["count"] for row in groups[relation]))
    listed = [
        {"relation": name, "contexts": groups[name][: request.k]} for name in commonest[: request.relations]
    ]
    return answer({"word": space.require(request.word), "weighting": request.weighting, "groups": listed})


@router.get("/sketch")
def sketch(explorer: Held, request: Annotated[messages.SketchRequest, Query()]) -> Response:
    """Collocates under headings in plain words. With a `neighbor`, how the two words' differ."""
    source = explorer.source(request.model)
    space, wanted = source.require_space(), request.model_dump(include={"k", "relation"})
    rows = wk.sketch(space, request.word, request.neighbor, **wanted, **explorer.reading(source))
    return answer({"rows": rows})


@router.get("/examples")
def examples(explorer: Held, request: Annotated[messages.ExamplesRequest, Query()]) -> Response:
    """Sentences that show a word well, in the sense in which it is `like` another if that is given."""
    source = explorer.source(request.model)
    like = [request.like] if request.like and request.like in source.require_space() else []
    rows = wk.examples(
        source.require_space(), request.word, k=request.k, like=like, **explorer.reading(source)
    )
    return answer({"rows": rows})


@router.get("/lines")
def lines(explorer: Held, request: Annotated[messages.LinesRequest, Query()]) -> Response:
    """Corpus lines with a word or a phrase, in one of its contexts if that is given."""
    source = explorer.source(request.model)
    space, wanted = (
        source.require_space(),
        request.model_dump(include={"context", "view", "pos", "k", "start"}),
    )
    found = wk.lines(space, request.word, **wanted, **explorer.reading(source), width=_LINE_WIDTH)
    names = "file", "line", "place", "fields", "text", "match", "partners"
    listed = [
        {name: getattr(line, name) for name in names} | {"citation": line.citation(found.cited)}
        for line in found
    ]
    return answer(
        {"word": space.resolve(request.word) or request.word, "total": found.total, "lines": listed}
    )


@router.get("/trend")
def trend(explorer: Held, request: Annotated[messages.TrendRequest, Query()]) -> Response:
    """A word's frequency, change and neighbours in each of the served periods."""
    if not explorer.periods:
        raise WordkinError("No periods are served. Give wordkin serve a folder that build --by wrote.")
    reading = explorer.reading(explorer.source(next(iter(explorer.periods))))
    with explorer.searches.turn:
        rows = wk.trends(explorer.periods, request.word, k=request.k, threads=explorer.threads, **reading)
    return answer({"rows": rows})
