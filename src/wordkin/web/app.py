"""The explorer as an ASGI application: the page, its assets and the JSON API, behind the guard."""

from collections.abc import Iterable
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import wordkin
from wordkin.errors import WordkinError
from wordkin.web import api, reviewing
from wordkin.web.answers import mistake
from wordkin.web.explorer import Explorer
from wordkin.web.guard import Guard

# Stated here, since the system's own table calls a script plain text on some machines.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {path.name: path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}


async def _asset(name: str) -> Response:
    """A name is looked up among the assets, and never becomes part of a path."""
    if name not in _ASSETS:
        raise HTTPException(404)
    return Response(_ASSETS[name].read_bytes(), media_type=_TYPES[_ASSETS[name].suffix])


async def _page() -> Response:
    return await _asset("index.html")


def create_app(explorer: Explorer, *, hosts: Iterable[str] = (), token: str) -> ASGIApp:
    # FastAPI's own documentation pages would fetch scripts from another site.
    app = FastAPI(
        title="wordkin",
        version=wordkin.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        exception_handlers=dict.fromkeys((WordkinError, RequestValidationError, HTTPException), mistake),
    )
    app.state.explorer = explorer
    app.include_router(api.router)
    app.include_router(reviewing.router)
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.add_api_route("/static/{name}", _asset, include_in_schema=False)
    return Guard(app, hosts=hosts, token=token)
