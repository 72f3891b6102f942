"""The JSON API's questions about words and their neighbours. Each calls the Python API and presents the result."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

import wordkin as wk
from wordkin.analysis.neighborhood import map_words
from wordkin.tags import read_tags
from wordkin.web import exporting, messages, proposing
from wordkin.web.explorer import Explorer, Held, Served
from wordkin.web.messages import answer, download

router = APIRouter(prefix="/api")


@router.get("/models")
def models(explorer: Held) -> Response:
    """The models, with the measures and weightings that each takes, and what can be exported and proposed."""
    described = [source.describe() for source in explorer.sources.values()]
    offered: dict[str, Any] = {"formats": exporting.formats(), "proposals": proposing.kinds(explorer)}
    offered |= {"periods": list(explorer.periods), "reviewed": explorer.reviewed.name}
    return answer({"version": wk.__version__, "models": described, "start": explorer.start} | offered)


@router.get("/complete")
def complete(explorer: Held, request: Annotated[messages.CompletionRequest, Query()]) -> Response:
    """Words that start with a prefix."""
    source = explorer.source(request.model)
    found = source.completions(request.prefix, request.k)
    return answer({"words": [{"word": word, "frequency": source.frequency(word)} for word in found]})


@router.get("/word")
def word(explorer: Held, request: Annotated[messages.ReadingRequest, Query()]) -> Response:
    """A word's form in the model, its frequency, and a wordnet's definitions of it."""
    source = explorer.source(request.model)
    found = source.scorer.require(source.scorer.tagged(request.word, read_tags(request.pos or ())))
    net = source.scorer.wordnet
    definitions = [vars(sense) for sense in net.senses(found)] if net else []
    return answer(source.about(found) | {"definitions": definitions})


@router.get("/pair")
def pair(explorer: Held, request: Annotated[messages.PairRequest, Query()]) -> Response:
    """Two words as the model has them, or else as typed, and as the review files them."""
    scorer, typed = explorer.source(request.model).scorer, (request.word, request.neighbor)
    first, second = (scorer.resolve(word) or word for word in typed)
    filed = [explorer.review.form(word) for word in (first, second)]
    unknown = [word for word in typed if word not in scorer]
    return answer({"word": first, "neighbor": second, "filed_as": filed, "unknown": unknown})


def _listed(explorer: Explorer, source: Served, found: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    return [
        {"neighbor": w, "score": score, "frequency": source.frequency(w), "filed_as": explorer.review.form(w)}
        for w, score in found
    ]


def _heading(explorer: Explorer, source: Served, word: str, options: dict[str, Any]) -> dict[str, Any]:
    query = source.scorer.using(**options)
    word = query.require(word)
    return source.about(word) | {
        "filed_as": explorer.review.form(word),
        "measure": query.name,
        "kind": query.kind,
    }


@router.get("/entry")
def entry(explorer: Held, request: Annotated[messages.EntryRequest, Query()]) -> Response:
    """The neighbours sorted into relations, each with its confidence and its chief reason."""
    source, form = explorer.source(request.model), explorer.review.form
    found = explorer.searches.run(explorer.relations(source).explained_entry, request.word, request.k)
    head = found["word"][0] if len(found) else source.scorer.form(request.word)
    rows = [row | {"filed_as": form(row["neighbor"])} for row in found]
    return answer({"word": head, "filed_as": form(head), "neighbors": rows})


@router.get("/reasons")
def reasons(explorer: Held, request: Annotated[messages.PairRequest, Query()]) -> Response:
    """What the second word is to the first, and why."""
    with explorer.searches.turn:
        why = explorer.relations(explorer.source(request.model)).why(request.word, request.neighbor)
    return answer({"relation": why.relation, "confidence": why.confidence, "reasons": why.table})


@router.get("/similar")
def similar(explorer: Held, request: Annotated[messages.NeighborsRequest, Query()]) -> Response:
    """The nearest neighbours, closest first."""
    source, options = explorer.source(request.model), explorer.options(request)
    found = explorer.searches.run(source.scorer.most_similar, request.word, request.k, **options)
    ranked = [row | {"rank": rank} for rank, row in enumerate(_listed(explorer, source, found), 1)]
    return answer(_heading(explorer, source, request.word, options) | {"neighbors": ranked})


@router.get("/senses")
def senses(explorer: Held, request: Annotated[messages.SensesRequest, Query()]) -> Response:
    """The neighbours, grouped by sense."""
    source, options = explorer.source(request.model), explorer.options(request)
    found = explorer.searches.run(wk.senses, source.scorer, request.word, request.k, **options)
    groups = [
        {
            "sense": sense.number,
            "contexts": sense.contexts,
            "neighbors": _listed(explorer, source, sense.neighbors),
        }
        for sense in found
    ]
    return answer(_heading(explorer, source, request.word, options) | {"view": found.view, "senses": groups})


def _neighborhood(explorer: Explorer, request: messages.MapRequest) -> Any:
    scorer, options = explorer.source(request.model).scorer, explorer.options(request)
    search = explorer.searches.run
    listed: dict[str, int | None]
    if request.senses:
        found = search(wk.senses, scorer, request.word, request.k, **options)
        listed = {neighbor: sense.number for sense in found for neighbor, _ in sense.neighbors}
    else:
        listed = {
            neighbor: None for neighbor, _ in search(scorer.most_similar, request.word, request.k, **options)
        }
    with explorer.searches.turn:
        query = scorer.using(**options)
        return map_words(query, query.require(request.word), listed)


@router.get("/map")
def map_of(explorer: Held, request: Annotated[messages.MapRequest, Query()]) -> Response:
    """The neighbourhood in two dimensions, as points and as a drawing."""
    found = _neighborhood(explorer, request)
    drawing = found.to_svg(request.width)
    return answer({"points": found.to_table(), "links": found.links, "fit": found.fit, "svg": drawing})


@router.get("/map.svg")
def map_file(explorer: Held, request: Annotated[messages.MapRequest, Query()]) -> Response:
    """The drawing alone."""
    return download(
        _neighborhood(explorer, request).to_svg(request.width).encode(), "map.svg", "image/svg+xml"
    )


@router.get("/explain")
def explain(explorer: Held, request: Annotated[messages.ExplanationRequest, Query()]) -> Response:
    """Why two words score as they do: the `k` strongest rows of each group of the evidence."""
    source, options = explorer.source(request.model), explorer.options(request)
    with explorer.searches.turn:
        why = source.scorer.explain(request.word, request.neighbor, **options)
    return answer(
        _heading(explorer, source, request.word, options)
        | {"neighbor": why.word2, "score": why.score, "rule": why.rule, "totals": dict(why.totals)}
        | {"groups": Counter(why.evidence.columns.get("group", ())), "evidence": why.strongest(request.k)}
    )
