"""Cutting marked text into passages, never inside a token."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from wordkin.corpus.scanner import scan
from wordkin.corpus.tokenizer import too_long
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings

PASSAGE_BYTES = 1 << 22


@dataclass(frozen=True)
class Passage:
    """UTF-8 text, marked as in `layout`. Up to its first opening, it continues the passage before."""

    text: bytes
    openings: tuple[tuple[int, str], ...]  # the byte at which each new source begins, and its name


def cut_passages(
    sources: Iterable[tuple[str, Iterable[str]]], settings: ReadingSettings
) -> Iterator[Passage]:
    held, openings = bytearray(), []
    for name, pieces in sources:
        openings.append((len(held), name))
        for piece in pieces:
            for start in range(0, len(piece), PASSAGE_BYTES):
                held += _encoded(piece[start : start + PASSAGE_BYTES], name)
                while len(held) > PASSAGE_BYTES:
                    cut = _place_to_cut(held, settings)
                    yield _passage(
                        bytes(memoryview(held)[:cut]), [o for o in openings if o[0] < cut], settings
                    )
                    openings = [(at - cut, name) for at, name in openings if at >= cut]
                    del held[:cut]
    if held:
        yield _passage(bytes(held), openings, settings)


def _passage(text: bytes, openings: list[tuple[int, str]], settings: ReadingSettings) -> Passage:
    if settings.token_pattern is None:
        return Passage(text, tuple(openings))
    # A pattern that names `é` must match however the file writes it.
    cuts = pairwise([0, *(at for at, _ in openings), len(text)])
    parts = [unicodedata.normalize("NFC", text[start:stop].decode()).encode() for start, stop in cuts]
    moved = zip(accumulate(map(len, parts)), (name for _, name in openings), strict=False)
    return Passage(b"".join(parts), tuple(moved))


def _encoded(text: str, name: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 20, 0) : error.end]
        raise WordkinError(
            f"{name} has half a character, at the end of {near!r}. Mend or remove it."
        ) from None


def _place_to_cut(text: bytearray, settings: ReadingSettings) -> int:
    """After a document if possible. So the cuts in a long one do not depend on what came before it."""
    for mark in b"\n", b"\v", b"\t", b". ", b", ", b" ", b"\f":
        if (at := text.rfind(mark, 0, PASSAGE_BYTES)) >= 0:
            return at + len(mark)
    end = PASSAGE_BYTES
    while text[end] & 0xC0 == 0x80:  # inside a character
        end -= 1
    starts, ends, _ = scan(bytes(text[:end]), "whitespace" if settings.token_pattern else settings.tokenizer)
    if len(starts) == 0 or ends[-1] < end // 2:
        return end
    if starts[-1] == 0:
        raise too_long(text[:200].decode(errors="ignore"))
    return int(starts[-1])
