"""URLs: the file system behind one, and how it is shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from zipfile import BadZipFile

from wordkin.errors import import_extra
from wordkin.io.paths import cause_of

STALL_SECONDS = 120  # a download may take any time, as long as it does not stall


def is_url(location: str) -> bool:
    return "://" in location and re.match(r"(\w+::)*[a-zA-Z][\w+.-]+://", location) is not None


def without_credentials(text: str) -> str:
    """Every URL in `text` without its user, password and query."""
    return re.sub(r"(://[^?#\s]*)[?#][^\s'\"]*", r"\1", re.sub(r"://(?:(?!://)[^?\s])*@", "://", text))


def remote_stamp(facts: dict[str, Any]) -> str:
    return " ".join(str(facts.get(key)) for key in ("size", "mtime", "ETag", "etag", "LastModified"))


def file_system(url: str) -> tuple[Any, str]:
    """As `fsspec.core.url_to_fs`: the file system, and the path in it."""
    import fsspec

    protocols = [link.partition("://")[0] for link in url.split("::")]
    web = {"http", "https"}.intersection(protocols)
    if not web:
        return fsspec.core.url_to_fs(url)
    # aiohttp's own limit is five minutes for the whole of a request.
    timeout = import_extra("aiohttp", "cluster").ClientTimeout(
        total=None, sock_connect=STALL_SECONDS, sock_read=STALL_SECONDS
    )
    if protocols[0] in web:
        return _web_system()(timeout=timeout), url
    with _true_cause():
        return fsspec.core.url_to_fs(url, **{protocol: {"timeout": timeout} for protocol in web})


@contextmanager
def _true_cause() -> Iterator[None]:
    """fsspec reports a stall or a busy server as a missing file, and zipfile as a bad archive."""
    try:
        yield
    except (FileNotFoundError, BadZipFile) as error:
        cause = error.__context__
        if cause is None or getattr(cause, "status", None) == 404:
            raise
        raise ConnectionError(cause_of(cause)) from cause


@cache
def _web_system() -> type:
    from fsspec.implementations.http import HTTPFileSystem

    class WebSystem(HTTPFileSystem):
        async def _info(self, url: str, **options: Any) -> dict[str, Any]:
            with _true_cause():
                return await super()._info(url, **options)

    return WebSystem
