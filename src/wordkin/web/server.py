"""Listening on a port."""

import errno
import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable

import uvicorn

from wordkin.errors import WordkinError, check_integer
from wordkin.web.app import create_app
from wordkin.web.explorer import Explorer

USUAL_PORT = 8750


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
        self.explorer.warm_up()
        with self.socket:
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
