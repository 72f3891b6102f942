"""A stored model's one JSON file: its format version, how it was built, and the files that hold it."""

import json
import re
from pathlib import Path
from typing import Any

import xxhash

from wordkin.errors import WordkinError

FORMAT_VERSION = 1
MANIFEST = "wordkin.json"
# A file's name holds its checksum, so the files of an old and a new model can stand side by side.
PART_NAME = re.compile(r"[\w.-]+\.[0-9a-f]{16}\.(npy|txt)")


def is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def encode_manifest(content: dict[str, Any]) -> bytes:
    plain = json.loads(json.dumps({"format_version": FORMAT_VERSION, **content}, default=lambda x: x.item()))
    return json.dumps({**plain, "checksum": _checksum(plain)}, indent=1).encode() + b"\n"


def decode_manifest(text: bytes, path: Path) -> dict[str, Any]:
    """The manifest's content. A damaged one raises ValueError."""
    try:
        content = json.loads(text)
        version = content["format_version"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{MANIFEST} cannot be read") from None
    if version != FORMAT_VERSION:
        raise WordkinError(
            f"{path} has format version {version!r:.20}, and this wordkin reads version {FORMAT_VERSION}. "
            "Upgrade wordkin, or build the model again."
        )
    if content.pop("checksum", None) != _checksum(content):
        raise ValueError(f"{MANIFEST} has been altered")
    return content


def _checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())
