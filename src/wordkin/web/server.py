"""Serving the explorer: the port, the application behind its guard, and opening its address in a browser."""

import errno
import html
import ipaddress
import os
import re
import secrets
import socket
import tempfile
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread, Timer

import uvicorn
from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import wordkin
from wordkin.errors import WordkinError, check_integer
from wordkin.runtime.progress import note
from wordkin.web import api, exporting, proposing, review_api, usage_api
from wordkin.web.explorer import Explorer
from wordkin.web.guard import Guard
from wordkin.web.messages import mistake
from wordkin.web.warming import warming_up

USUAL_PORT = 8750

# Stated here, since the system's own table calls a script plain text on some machines.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {path.name: path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}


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
    for part in (api, usage_api, review_api, proposing, exporting):
        app.include_router(part.router)
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.add_api_route("/static/{name}", _asset, include_in_schema=False)
    return Guard(app, hosts=hosts, token=token)


async def _asset(name: str) -> Response:
    """A name is looked up among the assets, and never becomes part of a path."""
    if name not in _ASSETS:
        raise HTTPException(404)
    return Response(_ASSETS[name].read_bytes(), media_type=_TYPES[_ASSETS[name].suffix])


async def _page() -> Response:
    return await _asset("index.html")


_SECONDS_TO_START = 120
_PAGE = '<!doctype html><meta http-equiv="refresh" content="0;url={0}"><a href="{0}">Open wordkin</a>'


class Server:
    """An explorer with its port open. It takes the usual port, or any if that is taken and none is named.

    Other accounts can reach even loopback, so it always needs a token, and makes one if none is given.
    """

    def __init__(
        self,
        explorer: Explorer,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        allow_host: Iterable[str] = (),
        token: str | None = None,
    ) -> None:
        if token is not None and not re.fullmatch(r"[\w-]{16,200}", token, re.ASCII):
            raise WordkinError("A token must be 16 to 200 letters, digits, hyphens or underscores.")
        names = list(allow_host)
        for name in names:
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise WordkinError(f"allow_host takes a bare name such as words.example.org, not {name!r}.")
        self.socket = _listening(host, port)
        bound, port = self.socket.getsockname()[:2]
        self.token = token or secrets.token_urlsafe(24)
        shown = socket.gethostname() if ipaddress.ip_address(bound).is_unspecified else host
        self.origin = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}"
        self.explorer = explorer
        app = create_app(explorer, hosts=[shown, *names], token=self.token)
        # No access log: it would hold the token, and the words that were looked up.
        self._server = uvicorn.Server(
            uvicorn.Config(
                app, log_level="warning", access_log=False, ws="none", lifespan="off", timeout_keep_alive=60
            )
        )

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"{self.origin}/?token={self.token}"

    def run(self) -> None:
        """Answer until Ctrl+C or `stop`."""
        with warming_up(self.explorer), self.socket:
            self._server.run([self.socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(host: str, port: int | None) -> socket.socket:
    if port is not None:
        check_integer("port", port, 0, 65535)
    address = host, USUAL_PORT if port is None else port
    try:
        listener = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise WordkinError(f"Cannot listen on {host!r}, port {address[1]}: {error}.") from error
        if port is None:
            return _listening(host, 0)
        raise WordkinError(f"Port {port} is in use. Choose another with --port, or 0 for any.") from error
    # Connections inherit this. Without it, a short answer waits 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Open `address` without showing its token to other accounts, which can read a browser's command line.

    The browser is given a private file, which redirects to the address.
    """
    try:
        # A browser that is installed as a snap sees the home folder, and not the temporary one.
        folder = Path.home() if Path("~/snap").expanduser().is_dir() else None
        descriptor, name = tempfile.mkstemp(".html", "wordkin-open-", folder)
    except (OSError, RuntimeError):
        note("Open the address above in a browser.")
        yield
        return
    page = Path(name)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(_PAGE.format(html.escape(address)))

    def remove() -> None:
        with suppress(OSError):
            page.unlink()

    removal = Timer(_SECONDS_TO_START, remove)  # a server is often ended by a kill
    removal.start()
    try:
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
    finally:
        removal.cancel()
        remove()
