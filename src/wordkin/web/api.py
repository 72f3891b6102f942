"""The JSON API's questions about words. Each calls the Python API and presents what it returns."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

import wordkin as wk
from wordkin.analysis.neighborhood import map_words
from wordkin.tags import read_tags
from wordkin.web import requests
from wordkin.web.answers import answer, download
from wordkin.web.explorer import Explorer
from wordkin.web.served import Served

_SKETCHED = 3000  # the strongest collocates, among which each relation finds its own
_LINE_WIDTH = 100  # characters to each side

router = APIRouter(prefix="/api")


async def _explorer(request: Request) -> Explorer:
    return request.app.state.explorer


Held = Annotated[Explorer, Depends(_explorer)]


@router.get("/models")
def models(explorer: Held) -> Response:
    """The models, with the measures and weightings that each takes."""
    described = [source.describe() for source in explorer.sources.values()]
    return answer({"version": wk.__version__, "models": described, "start": explorer.start})


@router.get("/complete")
def complete(explorer: Held, query: Annotated[requests.CompletionRequest, Query()]) -> Response:
    """Words that start with a prefix."""
    source = explorer.source(query.model)
    found = source.completions(query.prefix, query.k)
    return answer({"words": [{"word": word, "frequency": source.frequency(word)} for word in found]})


@router.get("/word")
def word(explorer: Held, query: Annotated[requests.ReadingRequest, Query()]) -> Response:
    """A word's form in the model, its frequency, and a wordnet's definitions of it."""
    source = explorer.source(query.model)
    found = source.scorer.require(source.scorer.tagged(query.word, read_tags(query.pos or ())))
    about: dict[str, Any] = {"word": found, "frequency": source.frequency(found), "rank": None, "pos": None}
    if source.space and (row := source.space.model.find(found)) is not None:
        tags = source.space.model.tags
        about |= {"rank": row + 1, "pos": tags and tags[row]}
    net = source.scorer.wordnet
    return answer(about | {"definitions": [vars(sense) for sense in net.senses(found)] if net else []})


def _listed(explorer: Explorer, source: Served, found: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    return [
        {"neighbor": w, "score": score, "frequency": source.frequency(w), "filed_as": explorer.review.form(w)}
        for w, score in found
    ]


def _heading(source: Served, word: str, options: dict[str, Any]) -> dict[str, Any]:
    query = source.scorer.using(**options)
    return {"word": query.require(word), "measure": query.name, "kind": query.kind}


@router.get("/similar")
def similar(explorer: Held, query: Annotated[requests.NeighborsRequest, Query()]) -> Response:
    """The nearest neighbours, closest first."""
    source, options = explorer.source(query.model), explorer.options(query)
    found = explorer.searches.run(source.scorer.most_similar, query.word, query.k, **options)
    ranked = [row | {"rank": rank} for rank, row in enumerate(_listed(explorer, source, found), 1)]
    return answer(_heading(source, query.word, options) | {"neighbors": ranked})


@router.get("/senses")
def senses(explorer: Held, query: Annotated[requests.SensesRequest, Query()]) -> Response:
    """The neighbours, grouped by sense."""
    source, options = explorer.source(query.model), explorer.options(query)
    found = explorer.searches.run(wk.senses, source.scorer, query.word, query.k, **options)
    groups = [
        {
            "sense": sense.number,
            "contexts": sense.contexts,
            "neighbors": _listed(explorer, source, sense.neighbors),
        }
        for sense in found
    ]
    return answer(_heading(source, query.word, options) | {"view": found.view, "senses": groups})


def _neighborhood(explorer: Explorer, query: requests.MapRequest) -> Any:
    scorer, options = explorer.source(query.model).scorer, explorer.options(query)
    search = explorer.searches.run
    listed: dict[str, int | None]
    if query.senses:
        found = search(wk.senses, scorer, query.word, query.k, **options)
        listed = {neighbor: sense.number for sense in found for neighbor, _ in sense.neighbors}
    else:
        listed = {
            neighbor: None for neighbor, _ in search(scorer.most_similar, query.word, query.k, **options)
        }
    with explorer.searches.turn:
        asked = scorer.using(**options)
        return map_words(asked, asked.require(query.word), listed)


@router.get("/map")
def map_of(explorer: Held, query: Annotated[requests.MapRequest, Query()]) -> Response:
    """The neighbourhood in two dimensions, as points and as a drawing."""
    found = _neighborhood(explorer, query)
    drawing = found.to_svg(query.width)
    return answer({"points": found.to_table(), "links": found.links, "fit": found.fit, "svg": drawing})


@router.get("/map.svg")
def map_file(explorer: Held, query: Annotated[requests.MapRequest, Query()]) -> Response:
    """The drawing alone."""
    return download(_neighborhood(explorer, query).to_svg(query.width).encode(), "map.svg", "image/svg+xml")


@router.get("/collocates")
def collocates(explorer: Held, query: Annotated[requests.CollocatesRequest, Query()]) -> Response:
    """The strongest contexts: `k` for each of the commonest relations, or one group with no relation."""
    space = explorer.source(query.model).require_space()
    related = space.model.primary.relations is not None
    groups: dict[str | None, list[dict[str, Any]]] = {}
    for row in space.collocates(query.word, _SKETCHED if related else query.k, weighting=query.weighting):
        groups.setdefault(row.get("relation"), []).append({n: row[n] for n in ("context", "count", "weight")})
    commonest = sorted(groups, key=lambda relation: -sum(row["count"] for row in groups[relation]))
    listed = [
        {"relation": name, "contexts": groups[name][: query.k]} for name in commonest[: query.relations]
    ]
    return answer({"word": space.require(query.word), "weighting": query.weighting, "groups": listed})


@router.get("/explain")
def explain(explorer: Held, query: Annotated[requests.ExplanationRequest, Query()]) -> Response:
    """Why two words score as they do: the `k` strongest rows of each group of the evidence."""
    source, options = explorer.source(query.model), explorer.options(query)
    with explorer.searches.turn:
        why = source.scorer.explain(query.word, query.neighbor, **options)
    explorer.expect_lines(source)
    return answer(
        _heading(source, query.word, options)
        | {"neighbor": why.word2, "score": why.score, "rule": why.rule, "totals": dict(why.totals)}
        | {"groups": Counter(why.evidence.columns.get("group", ())), "evidence": why.strongest(query.k)}
    )


@router.get("/lines")
def lines(explorer: Held, query: Annotated[requests.LinesRequest, Query()]) -> Response:
    """Corpus lines with a word, in one of its contexts if that is given."""
    source = explorer.source(query.model)
    space, wanted = source.require_space(), query.model_dump(include={"context", "view", "k", "start"})
    found = wk.lines(space, query.word, **wanted, **explorer.reading(source), width=_LINE_WIDTH)
    names = "file", "line", "text", "match", "partners"
    listed = [{name: getattr(line, name) for name in names} for line in found]
    return answer({"word": space.require(query.word), "total": found.total, "lines": listed})
