"""A corpus as numbered tokens beside its text, in a folder of arrays. A token is known by its place."""

import hashlib
import json
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash

from wordkin.corpus.chunk import passed
from wordkin.io.arrays import map_bytes
from wordkin.runtime.cache import file_stamp
from wordkin.tags import TAGS, split_tag

CONTENTS = "contents.json"
SEPARATOR = b"\xff"  # no UTF-8 text has it
ARRAYS = {
    "text": "u1",
    "types": "u1",  # the distinct words, with a SEPARATOR around each
    "type_starts": "<i8",
    "frequencies": "<i8",
    # For each token:
    "ids": "<i4",
    "tags": "u1",
    "breaks": "u1",  # the largest unit that begins at it
    "capitals": "?",
    "by_id": "<u4",  # each chunk's tokens in the order of their ids, counted from its first
    "starts": "<u4",  # in its chunk's text
    "lengths": "<u2",
    "repeated": "?",  # if the model counts a repeated passage once
    # The place at which each of these begins:
    "document": "<i8",
    "paragraph": "<i8",
    "sentence": "<i8",
    "chunks": "<i8",  # each followed by the byte at which its text begins
    "runs": "<i8",  # of tokens on one line, or in CoNLL-U on one line after another
    "run_lines": "<i8",  # each run's file, first line, and lines to a token
    # For each document whose fields differ from those of the one before:
    "fields": "u1",  # as JSON
    "field_ends": "<i8",
    "field_places": "<i8",  # its file and its line there, as one number
    # With the number of a set of relations after the name:
    "arc_ends": "<i8",  # for each token, the dependencies that it and the earlier ones have
    "others": "<i4",  # for each dependency, counted from the token that has it
    "labels": "<i4",
}

LINE_BITS = 40
_ALWAYS_CHECKED = 1 << 23  # bytes, which take a few milliseconds to hash


class Index:
    """Opening one that is missing or damaged raises OSError or ValueError.

    Its folder's name ends in the checksum of its contents, which give those of the other files. Hashing a
    large file would slow every query, so that is done only if something has touched it.
    """

    def __init__(self, folder: Path) -> None:
        if not folder.name.endswith(checksum(folder / CONTENTS)):
            raise ValueError("the contents have been altered")
        contents = json.loads((folder / CONTENTS).read_text("utf-8"))
        for name, (stamp, expected) in contents["files"].items():
            path = folder / name
            trusted = path.stat().st_size > _ALWAYS_CHECKED and file_stamp(path) == stamp
            if not trusted and checksum(path) != expected:
                raise ValueError(f"{name} has been altered")
        self.folder = folder
        self.checksums: list[str] = contents["sha256"]
        self.relations: list[str] = contents["relations"]
        self.columns: list[str] = contents["columns"]  # of the documents' own fields
        self.has_tags: bool = contents["has_tags"]
        self._relation_sets: list[str] = contents["relation_sets"]
        self._bytes = {name: map_bytes(folder / name) for name in contents["files"]}
        self._numbers: dict[str, int] = {}  # filled as they are asked for

    def __getitem__(self, name: str) -> np.ndarray:
        return self._bytes.get(name, np.empty(0, np.uint8)).view(ARRAYS[name.rstrip("0123456789")])

    def __len__(self) -> int:
        return len(self["ids"])

    @cached_property
    def _types(self) -> bytes:
        return self["types"].tobytes()

    @property
    def n_types(self) -> int:
        return len(self["type_starts"]) - 1

    def number(self, word: str) -> int:
        """The id of a word's tokens, or -1."""
        if word not in self._numbers:
            if (at := self._types.find(SEPARATOR + word.encode(errors="replace") + SEPARATOR)) < 0:
                return -1
            self._numbers[word] = int(self["type_starts"].searchsorted(at))
        return self._numbers[word]

    def words(self, ids: np.ndarray) -> list[str]:
        spans = zip(self["type_starts"][ids].tolist(), self["type_starts"][ids + 1].tolist(), strict=True)
        return [self._types[start + 1 : end].decode() for start, end in spans]

    @cached_property
    def _are_words(self) -> np.ndarray:
        """1 or 0 for each id, or -1 until it is asked for. Most begin with a plain letter."""
        initials = self["types"][self["type_starts"][:-1] + 1] | 32
        return np.where((initials >= ord("a")) & (initials <= ord("z")), 1, -1).astype(np.int8)

    def are_words(self, ids: np.ndarray) -> np.ndarray:
        """Which ids are no punctuation, which has tokens of its own in a model of syntax."""
        new = np.unique(ids[self._are_words[ids] < 0])
        self._are_words[new] = [any(map(str.isalnum, split_tag(word)[0])) for word in self.words(new)]
        return self._are_words[ids] > 0

    def tagged(self, places: np.ndarray, tags: Collection[str]) -> np.ndarray:
        """Which tokens have one of `tags`. With none, all do."""
        return np.isin(TAGS, list(tags))[self["tags"][places]] if tags else np.ones(len(places), bool)

    def counted(self, places: np.ndarray) -> np.ndarray:
        """Which tokens are not in a passage that had come before."""
        return ~self["repeated"][places] if len(self["repeated"]) else np.ones(len(places), bool)

    def places(self, word: str, tags: Collection[str] = ()) -> np.ndarray:
        """Where a word occurs, rising."""
        found = self.places_of(self.number(word))
        return found[self.tagged(found, tags)] if tags else found

    def places_of(self, number: int, most: int | None = None) -> np.ndarray:
        """The places of the tokens with this id, or at most `most` that are spread evenly over them."""
        firsts, ids, by_id = self["chunks"][::2], self["ids"], self["by_id"]
        # A binary search in all chunks at once, for where this id begins and where the next does.
        wanted = np.array([[number], [number + 1]])
        low, high = np.tile(firsts, (2, 1)), np.tile(np.append(firsts[1:], len(self)), (2, 1))
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            below = ids.take(firsts + by_id.take(middle, mode="clip"), mode="clip") < wanted
            low, high = np.where(unsettled & below, middle + 1, low), np.where(below, high, middle)
        starts, ends = low
        reached, total = np.cumsum(ends - starts), (ends - starts).sum()
        if most is not None and total > most:
            chosen = np.arange(most) * total // most
            chunks = reached.searchsorted(chosen, "right")
            return firsts[chunks] + by_id[chosen + (ends - reached)[chunks]]
        found = np.empty(total, np.int64)  # filled in place, since `the` has millions
        for first, start, end, stop in np.transpose([firsts, starts, ends, reached])[starts < ends].tolist():
            np.add(by_id[start:end], np.int64(first), out=found[stop - (end - start) : stop])
        return found

    def arcs(self, relations: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        number = self._relation_sets.index(relations)
        return self[f"arc_ends{number}"], self[f"others{number}"], self[f"labels{number}"]

    def unit_around(self, unit: str, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The start and end of the document, paragraph or sentence around each of the rising `places`."""
        starts = self[unit]
        following = passed(starts, places)
        ends = starts.take(following, mode="clip")
        ends[following.searchsorted(len(starts)) :] = len(self)
        return starts.take(following - 1), ends

    def edges(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The bytes of the text at which the tokens start, and those at which they end."""
        firsts, offsets = self["chunks"].reshape(-1, 2).T
        starts = offsets[firsts.searchsorted(places, "right") - 1] + self["starts"][places]
        return starts, starts + self["lengths"][places]

    def spans(self, places: np.ndarray, lasts: np.ndarray | None = None) -> list[tuple[int, int]]:
        """The bytes at which each token starts and ends, or each stretch of tokens up to one of `lasts`."""
        starts, ends = self.edges(places)
        return list(
            zip(starts.tolist(), (ends if lasts is None else self.edges(lasts)[1]).tolist(), strict=True)
        )

    def texts(self, spans: Iterable[tuple[int, int]]) -> list[str]:
        text = self["text"].data
        return [str(text[start:end], "utf-8", "ignore") for start, end in spans]

    def gaps(self, places: np.ndarray) -> list[str]:
        """What is written between each token and the one before. The place after the last token has a gap too."""
        starts = np.where(places > 0, self.edges((places - 1).clip(0))[1], 0)
        ends = np.where(places < len(self), self.edges(places.clip(max=len(self) - 1))[0], len(self["text"]))
        return self.texts(zip(starts.tolist(), ends.tolist(), strict=True))

    def lines(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The number of each token's file, and its line there."""
        runs = self["runs"].searchsorted(places, "right") - 1
        files, lines, steps = self["run_lines"].reshape(-1, 3)[runs].T
        return files, lines + steps * (places - self["runs"][runs])

    def field_entries(self, files: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """For each line, the entry that holds its document's own fields, or -1."""
        places = self["field_places"]
        entries = places.searchsorted(files << LINE_BITS | lines, "right") - 1
        return np.where(places[entries] >> LINE_BITS == files, entries, -1) if len(places) else entries

    def fields(self, entry: int) -> dict[str, str]:
        if entry < 0:
            return {}
        ends = self["field_ends"]
        return dict(json.loads(self["fields"][ends[entry - 1] if entry else 0 : ends[entry]].tobytes()))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]
