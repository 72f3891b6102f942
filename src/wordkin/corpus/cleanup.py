"""What the web and terminals leave in any text, and is no word: entities, tags, addresses and colour codes."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html.entities import html5
from typing import Any

import numpy as np
import regex
from numba import uint64

from wordkin.runtime.jit import bare_kernel

# These may stand inside a word, as in <b>W</b>ord.
_INLINE = "b i u s em strong span font mark small big tt ins del wbr"
_BLOCKS = (
    "br p div li ul ol dl dt dd tr td th table tbody thead h1 h2 h3 h4 h5 h6 hr pre blockquote html body"
)
_OTHER_TAGS = "a img sub sup code ref nowiki"

# The parts of the patterns. Every repeat that can fail is bounded, so that time stays linear. A space is never
# \n or \v, which end a document or a block.
_PARTS = {
    "amp": r"&(?:amp;){0,8}",
    "lt": r"(?:<|&(?:amp;){0,8}lt;)",
    "gt": r"(?:>|&(?:amp;){0,8}gt;)",
    "name": r"[a-z][\w:-]{0,40}+",
    "space": r"[ \t\f]{1,80}+",
    "value": r"""(?:"[^"\n\v]{0,2000}+"|'[^'\n\v]{0,2000}+'|&quot;[^\n\v]{0,500}?&quot;"""
    r"|(?:(?!&gt;)[^\s<>]){1,2000}+)",
    "known": "|".join(f"{_INLINE} {_BLOCKS} {_OTHER_TAGS}".split()),
    # The rest of a link: its ASCII, letters of two bytes, and Chinese where a part of its path begins. Brackets
    # count only in pairs, and punctuation at its end belongs to the sentence.
    "path": r"(?:(?!&(?:lt|gt|quot|nbsp);)[!#-'*-;=?-Z\\^-z|~]|[\xc3-\xdf][\x80-\xbf]"
    r"|(?<=[/=])(?:[\xe4-\xed][\x80-\xbf]{2})+|\([!-'*-~]{0,200}+\))*(?<![.,;:!?'*])",
}
# Each is tried where `_clues` points. What lies before the clue is in the group `before`.
_ENTITY = r"%(amp)s(?P<entity>(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});|(?:amp|nbsp|quot|lt|gt)\b)"
# `<unk>` and `a<b and c>d` are prose. A tag closes, or is HTML's, or gives a value, or is closed soon after.
_TAG = (
    r"%(lt)s(?:(?P<hidden>script|style)\b[^\n\v]{0,5000}?</(?P=hidden)"
    r"|!--(?:[^\n\v<&-]++|-(?!-%(gt)s)|[<&](?!(?:lt;)?!--)){0,200}+--"
    r"|!doctype [^<>\n\v]{0,200}+|\?xml [^<>\n\v]{0,200}+"
    r"|/(?P<tag>%(name)s) ?|(?P<tag>%(name)s) ?/|(?P<tag>%(known)s) ?"
    r"|(?P<tag>%(name)s)(?:%(space)s%(name)s){0,4}?%(space)s%(name)s=%(value)s"
    r"(?:%(space)s%(name)s(?:=%(value)s)?){0,40}+ ?/?"
    r"|(?P<tag>%(name)s)(?=>[^\n\v<]{0,1000}+</(?P=tag)>))%(gt)s"
)
_LINK = (
    r"(?<=(?P<before>https?:|\b[a-z][a-z\d]{1,15}:))//(?=[\w/\x80-\xff])%(path)s"
    r"|(?<=(?P<before>\bwww))\.[\w-]{1,63}+\.[a-z]%(path)s"
    r"|(?<=(?P<before>\b(?:[a-z\d-]{1,63}\.){1,5}(?-i:com|org|net|edu|gov|io|co|ly|be|me|uk|de|fr|nl)))/%(path)s"
    r"|(?<=(?P<before>(?:mailto:)?\w(?:[\w.+%%-]|[\xc3-\xc5][\x80-\xbf]){0,63})(?<![.+%%-]))@(?:[a-z\d-]{1,63}+\.){1,8}[a-z]{2,24}\b"
)
_COLOUR = r"\x1b(?:\[[0-?]{0,64}+[ -/]?[@-~]|\([0AB]|\][^\x07\x1b\n\v]{0,2000}+(?:\x07|\x1b\\))"

_STRIDE = 256  # bytes that are searched for clues at once


@dataclass(frozen=True)
class Cleaned:
    """A text after its edits, and the way back to where its words were written."""

    text: bytes
    edits: np.ndarray  # a row for each: its start and end in `text`, and by how much it shortened the text

    def written(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not len(self.edits):
            return starts, ends
        shifts = np.append(0, self.edits[:, 2].cumsum())
        return (
            starts + shifts[self.edits[:, 1].searchsorted(starts, "right")],
            ends + shifts[self.edits[:, 0].searchsorted(ends, "left")],
        )


def cleaned(text: bytes) -> Cleaned:
    """UTF-8 text with its entities decoded, and without tags, links, e-mail addresses and colour codes."""
    places = np.empty(len(text), np.int64)  # most stays untouched
    count = _clues(np.frombuffer(text, np.uint8), places)
    pieces: list[bytes | memoryview] = []
    edits, done, size, view = [], 0, 0, memoryview(text)
    for at in places[:count].tolist():
        if at < done:
            continue
        for pattern, replace in _rules()[text[at]]:
            if (found := pattern.match(text, at)) and (new := replace(found)) is not None:
                start = max(done, found.start("before")) if replace is _for_link else at
                pieces += view[done:start], new
                size += start - done + len(new)
                done = found.end()
                edits.append((size - len(new), size, done - start - len(new)))
                break
    return Cleaned(b"".join([*pieces, view[done:]]) if edits else text, np.array(edits, np.int64))


@cache
def _rules() -> dict[int, list[tuple[Any, Callable[[Any], bytes | None]]]]:
    """For each clue's byte: the patterns to try, and what takes the place of a match."""
    entity, tag, link, colour = (
        (regex.compile((pattern % _PARTS).encode(), regex.IGNORECASE), replace)
        for pattern, replace in (
            (_ENTITY, _for_entity),
            (_TAG, _for_tag),
            (_LINK, _for_link),
            (_COLOUR, lambda found: b""),
        )
    )
    return {ord("&"): [tag, entity], ord("<"): [tag], 0x1B: [colour], **{clue: [link] for clue in b"@/."}}


def _for_entity(found: Any) -> bytes | None:
    name = found["entity"].decode()
    if name[0] != "#" and name not in html5:
        return None
    character = html.unescape(f"&{name}")
    return b" " if character.isspace() else character.encode()  # `&#10;` ends no document


def _for_tag(found: Any) -> bytes:
    return _tag_gaps().get((found["tag"] or b"").lower(), b" ")


@cache
def _tag_gaps() -> dict[bytes, bytes]:
    return dict.fromkeys(_INLINE.encode().split(), b"") | dict.fromkeys(_BLOCKS.encode().split(), b"\t")


def _for_link(found: Any) -> bytes:
    return b";"  # as after punctuation, no term runs on


@bare_kernel
def _clues(text: np.ndarray, places: np.ndarray) -> int:
    """Note the few places where a pattern could match, and count them."""
    count = 0
    for first in range(0, len(text) - 1, _STRIDE):
        stop = min(first + _STRIDE, len(text) - 1)
        any_clue = first == 0
        for at in range(max(first, 1), stop):  # with no branch, this compiles to vector instructions
            any_clue |= _may_be_clue(text[uint64(at - 1)], text[uint64(at)])
        for at in range(first, stop if any_clue else first):
            byte = text[at]
            if byte == ord("."):  # `www.`
                likely = at >= 3 and text[at - 1] | 32 == text[at - 2] | 32 == ord("w")
            elif byte == ord("/"):  # `://`, `.co/` or `.com/`
                likely = at >= 4 and (text[at - 1] == ord(":") or ord(".") in (text[at - 3], text[at - 4]))
            else:
                likely = _may_be_clue(byte, byte) and text[at + 1] > ord(" ")
            if likely:
                places[count] = at
                count += 1
    return count


@bare_kernel
def _may_be_clue(before: Any, byte: Any) -> bool:
    after_w = (before == ord("w")) | (before == ord("W"))
    signs = (byte == ord("&")) | (byte == ord("<")) | (byte == ord("@")) | (byte == ord("/")) | (byte == 0x1B)
    return bool(signs | (after_w & (byte == ord("."))))
