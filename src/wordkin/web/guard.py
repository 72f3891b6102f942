"""Who may ask: no foreign Host, no other site, and nobody without the token."""

import secrets
from collections.abc import Iterable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordkin.web.messages import refusal

MAX_BODY = 32_768  # bytes
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_UNKEPT = b"cache-control", b"no-store"
# A browser asks for the icon again at each change of address, and so at each word and each decision.
_ICON, _KEPT = "/static/icon.svg", (b"cache-control", b"max-age=86400")


class Guard:
    def __init__(self, app: ASGIApp, *, hosts: Iterable[str], token: str) -> None:
        self.app, self.token = app, token
        self.hosts = {host.lower() for host in (*LOOPBACK_NAMES, *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                keeping = _KEPT if scope["path"] == _ICON else _UNKEPT
                message["headers"] = [*message["headers"], *_HEADERS, keeping]
            await send(message)

        respond = self._stop(Request(scope)) if scope["type"] == "http" else None
        await (respond or self.app)(scope, receive, with_headers)

    def _stop(self, request: Request) -> Response | None:
        return (
            self._foreign_host(request) or _cross_site(request) or self._stranger(request) or _body(request)
        )

    def _foreign_host(self, request: Request) -> Response | None:
        """Another name for this address is how a web page would read a local server (DNS rebinding)."""
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        name = (name if port.isdigit() else host).removeprefix("[").removesuffix("]")
        if name in self.hosts or name == (request.scope.get("server") or [None])[0]:
            return None
        return refusal(f"This server does not answer to {host!r:.100}. Add a name with --allow-host.", 403)

    def _stranger(self, request: Request) -> Response | None:
        """The page and its assets are the same for everyone. The page's script sends the token for the rest.

        A cookie would not do: browsers send it to every port of a host, and so to other accounts' servers.
        """
        path = request.scope["path"]
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if (
            path == "/"
            or path.startswith("/static/")
            or secrets.compare_digest(given.encode(), self.token.encode())
        ):
            return None
        return refusal(
            "This server needs its token. Open the whole address that wordkin serve printed, "
            "or in a script, send the header 'Authorization: Bearer TOKEN'.",
            401,
        )


def _cross_site(request: Request) -> Response | None:
    """Another site may link to the page, and do nothing else."""
    headers = request.headers
    if request.method == "GET" and request.scope["path"] == "/":
        return None
    own = {f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")}
    if headers.get("sec-fetch-site", "none") in ("same-origin", "none") and headers.get("origin") in {
        None,
        *own,
    }:
        return None
    return refusal("A request from another site is refused.", 403)


def _body(request: Request) -> Response | None:
    if request.method in ("GET", "HEAD"):
        return None
    # A form on another site cannot send this type, whatever headers an old browser leaves out.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return refusal("Send the body as application/json.", 415)
    length = request.headers.get("content-length", "")
    if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > MAX_BODY:
        return refusal(f"A body needs a Content-Length of at most {MAX_BODY:,} bytes.", 413)
    return None
