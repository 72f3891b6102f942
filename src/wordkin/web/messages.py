"""The JSON API's messages: what each request may say, and how results and errors are written back.

A request has limits, and a parameter that is not declared here is an error.
"""

import json
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, ClassVar, Literal, Optional

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, create_model

from wordkin.errors import UnknownWordError
from wordkin.options import Options, declared, given
from wordkin.results import Table, plain
from wordkin.settings import QueryOptions, ScoringOptions

MAX_WORD = 1000  # characters
MAX_NEIGHBORS = 1000
MAX_LISTED = 10_000
MAX_MAPPED = 200
MAX_CONTEXTS = 1000
MAX_LINES = 200
MAX_EXPORTED = 5000
MAX_ROWS = 1000

Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD)]
Decision = Literal["accept", "reject"] | None


class StrictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class OptionsRequest(StrictRequest):
    """A request that has a group of the Python API's options among its parameters."""

    offered: ClassVar[set[str]]

    @property
    def options(self) -> dict[str, Any]:
        return given(self.model_dump(include=self.offered))


def _with(group: type[Options]) -> Any:
    """A list of words is a repeated parameter. A request never names a file, nor says how the server works."""
    kinds: dict[type | None, Any] = {
        str: Word,
        Path: Annotated[tuple[Word, ...], Field(max_length=MAX_LISTED)],
    }
    parameters: dict[str, Any] = {
        name: (Optional[kinds.get(about.kind, about.kind)], Field(None, description=about.meaning))  # noqa: UP045
        for name, about in declared(group).items()
        if name not in ("threads", "encoding", "review")
    }
    request = create_model(group.__name__, __base__=OptionsRequest, **parameters)
    request.offered = set(parameters)
    return request


ScoringRequest: Any = _with(ScoringOptions)
ListRequest: Any = _with(QueryOptions)


class WordRequest(StrictRequest):
    word: Word
    model: Word | None = None


class ReadingRequest(WordRequest):
    pos: Word | None = None


class PairRequest(WordRequest):
    neighbor: Word


class CompletionRequest(StrictRequest):
    prefix: Word
    model: Word | None = None
    k: int = Field(10, ge=1, le=100)


class EntryRequest(WordRequest):
    k: int = Field(5, ge=1, le=100)


class NeighborsRequest(WordRequest, ListRequest):
    k: int = Field(20, ge=1, le=MAX_NEIGHBORS)


class SensesRequest(WordRequest, ListRequest):
    k: int = Field(20, ge=1, le=MAX_MAPPED)


class MapRequest(SensesRequest):
    senses: bool = False
    width: int = Field(720, ge=200, le=4000)


class CollocatesRequest(WordRequest):
    k: int = Field(20, ge=1, le=MAX_CONTEXTS)
    relations: int = Field(9, ge=1, le=100)
    weighting: Word = "log-dice"


class ExplanationRequest(WordRequest, ScoringRequest):
    neighbor: Word
    k: int = Field(10, ge=1, le=MAX_CONTEXTS)


class SketchRequest(WordRequest):
    neighbor: Word | None = None
    relation: Word | None = None
    k: int = Field(8, ge=1, le=MAX_LINES)


class ExamplesRequest(WordRequest):
    like: Word | None = None
    k: int = Field(5, ge=1, le=MAX_LINES)


class TrendRequest(StrictRequest):
    word: Word
    k: int = Field(5, ge=1, le=100)


class LinesRequest(ReadingRequest):
    context: Word | None = None
    view: Word | None = None
    k: int = Field(20, ge=1, le=MAX_LINES)
    start: int = Field(0, ge=0, le=10**12)


class DecisionsRequest(StrictRequest):
    word: list[Word] = Field(min_length=1, max_length=MAX_ROWS)
    reverse: bool = False
    counts: bool = False


class WorklistRequest(StrictRequest):
    show: Literal["undecided", "accept", "reject", "all"] = "undecided"
    relation: Word | None = None
    find: Word | None = None
    order: Literal["best", "word", "latest"] = "best"
    word: Word | None = None
    neighbor: Word | None = None
    keep: bool = False
    k: int = Field(100, ge=1, le=MAX_ROWS)


class ProgressRequest(StrictRequest):
    job: Word


class ProposalBody(StrictRequest):
    kind: Word = "synonyms"
    k: int = Field(100, ge=1, le=MAX_ROWS)
    words: list[Word] = Field([], max_length=MAX_ROWS)
    job: str = Field(default_factory=token_hex, min_length=1, max_length=100)


class PageRequest(StrictRequest):
    k: int = Field(200, ge=1, le=10_000)
    start: int = Field(0, ge=0, le=10**12)


class ExportRequest(ScoringRequest):
    model: Word | None = None
    to: Word
    k: int | None = Field(None, ge=1, le=100)
    top: int = Field(0, ge=0, le=MAX_EXPORTED)
    all: bool = False
    job: str = Field(default_factory=token_hex, min_length=1, max_length=100)


class DecisionBody(StrictRequest):
    word: Word
    neighbor: Word
    decision: Decision


class ChangeBody(StrictRequest):
    word: Word
    neighbor: Word
    before: Decision
    after: Decision


def answer(content: Any, status: int = 200) -> Response:
    """Infinity is the string `inf` and an undefined value is null, as on the command line."""
    return Response(json.dumps(_nested(content)), status, media_type="application/json")


def _nested(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _nested(each) for name, each in value.items()}
    if isinstance(value, list | tuple | Table):
        return [_nested(each) for each in value]
    return plain(value)


def refusal(message: str, status: int) -> Response:
    return answer({"error": message}, status)


def download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)


async def mistake(request: Request, error: Exception) -> Response:
    """The answer to an error that the user can mend."""
    if isinstance(error, UnknownWordError):
        return answer({"error": str(error), "suggestions": error.suggestions}, 404)
    if isinstance(error, RequestValidationError):
        return refusal(" ".join(map(_fault, error.errors()[:3])), 400)
    return refusal(getattr(error, "detail", str(error)), getattr(error, "status_code", 400))


def _fault(fault: dict[str, Any]) -> str:
    name = str(fault["loc"][-1])[:60]
    if fault["type"] == "extra_forbidden":
        return f"{name!r} is not a parameter of this request."
    if fault["type"] == "missing":
        return f"{name} is missing."
    return f"{name}: {fault['msg']}, not {fault['input']!r:.60}."
