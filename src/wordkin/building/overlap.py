"""Refusing a merge that would count some text twice."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from wordkin.corpus.sources import identity
from wordkin.errors import WordkinError
from wordkin.io.arrays import SLICE_BYTES, slices
from wordkin.model.model import UNCUT, Model

HELD = "merged_counts"  # in a summary: the fingerprints of the merged models that had no files to go by
_BOILERPLATE_BYTES = 100_000  # separate files may be alike up to this much in all, as licences are

Record = Mapping[str, Any]


class _Contents:
    """What a model has counted."""

    def __init__(self, model: Model, name: str) -> None:
        self.name, self.own = name, _fingerprint(model)
        self.held = list(model.summary.get(HELD, () if model.sources else [self.own]))
        self.by_path = {source["path"]: source for source in model.sources if source["bytes"]}
        self.by_checksum: dict[str, list[Record]] = {}
        for source in model.sources:
            if source["bytes"]:
                self.by_checksum.setdefault(source["sha256"], []).append(source)


def check_apart(models: Sequence[Model], names: Sequence[str]) -> dict[str, list[str]]:
    """Refuse models that overlap. Return what their merge's summary needs for the next such check."""
    contents = [_Contents(model, name) for model, name in zip(models, names, strict=True)]
    for one, other in combinations(contents, 2):
        if cause := _overlap(one, other):
            raise WordkinError(
                f"{one.name} and {other.name} {cause}, so a merge would count the same text twice. "
                "Give each text in one model only."
            )
    held = [fingerprint for content in contents for fingerprint in content.held]
    return {HELD: held} if held else {}


def _overlap(one: _Contents, other: _Contents) -> str | None:
    if one.own == other.own:
        return "are the same model, or have the same counts"
    if {one.own, *one.held} & {other.own, *other.held}:
        return "hold the same model, through an earlier merge"
    alike = [
        (one.by_checksum[checksum], other.by_checksum[checksum])
        for checksum in sorted(one.by_checksum.keys() & other.by_checksum.keys())
    ]
    for ours, theirs in alike:
        files = {identity(source["path"]) for source in theirs}
        if same := [source for source in ours if identity(source["path"]) in files]:
            return f"both read {_shown(same[0])}"
    whole = len(alike) in (len(one.by_checksum), len(other.by_checksum))
    if alike and (whole or sum(ours[0]["bytes"] for ours, _ in alike) > _BOILERPLATE_BYTES):
        ours, theirs = max(alike, key=lambda pair: pair[0][0]["bytes"])
        return f"read copies of one text, {_shown(ours[0])} and {_shown(theirs[0])}"
    for path in sorted(one.by_path.keys() & other.by_path.keys()):
        if all(_begins_its_file(content.by_path[path]) for content in (one, other)):
            return f"both read {path!r}, before and after it grew"
    return None


def _begins_its_file(source: Record) -> bool:
    """Whether the file still starts with the bytes that were read."""
    path, size, checksum = Path(source["path"]), source["bytes"], hashlib.sha256()
    with suppress(OSError):
        if path.is_absolute() and path.is_file() and path.stat().st_size >= size:
            with path.open("rb") as file:
                for start in range(0, size, SLICE_BYTES):
                    checksum.update(file.read(min(SLICE_BYTES, size - start)))
    return bool(checksum.hexdigest() == source["sha256"])


def _fingerprint(model: Model) -> str:
    whole, checksum = model.companions.get(UNCUT, model), xxhash.xxh3_128()
    view = whole.primary
    for labels in whole.words, view.contexts, view.relations or ():
        checksum.update("\n".join(labels).encode(errors="surrogatepass") + b"\0")
    for array in whole.frequencies, view.counts.indptr, view.counts.indices, view.counts.data:
        for piece in slices(array):
            checksum.update(np.ascontiguousarray(piece).data)
    return checksum.hexdigest()


def _shown(source: Record) -> str:
    return "standard input" if source["path"] == "-" else repr(source["path"])
