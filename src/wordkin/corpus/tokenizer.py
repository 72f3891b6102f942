"""From text, or from ready-made tokens, to a chunk of words in their normal form."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import regex

from wordkin.corpus.chunk import DOCUMENT, SENTENCE, Chunk
from wordkin.corpus.normal import normal_form
from wordkin.corpus.scanner import scan
from wordkin.corpus.strings import StringTable, from_buffers, from_list, take, to_buffers
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings

MAX_TOKEN_BYTES = 1_000_000

_ASCII_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}\u2026][\p{Pe}\p{Pf}\"']*\Z")


def tokenize(text: bytes, settings: ReadingSettings) -> tuple[Chunk, np.ndarray, np.ndarray]:
    """The words of a passage as they are written, and the bytes at which each starts and ends."""
    if settings.token_pattern is None:
        starts, ends, breaks = scan(text, settings.tokenizer)
    else:
        starts, ends, breaks = _match(text, settings.pattern)
    table = StringTable(room=min(len(starts), 100_000))
    ids = table.add_spans(np.frombuffer(text, np.uint8), starts, ends)
    if not settings.has_word_rule:
        _end_sentences_at_tokens(table.strings, ids, breaks)
    return Chunk(table.strings, ids, breaks[:-1], int(breaks[-1])), starts, ends


def from_tokens(documents: Sequence[Sequence[str]]) -> Chunk:
    """A chunk of documents that were split into tokens elsewhere."""
    encoded = pa.array(chain.from_iterable(documents), pa.large_string()).dictionary_encode()
    ids = encoded.indices.to_numpy()
    breaks = np.zeros(len(ids) + 1, np.uint8)
    breaks[np.cumsum([0, *map(len, documents)])] = DOCUMENT
    _end_sentences_at_tokens(encoded.dictionary, ids, breaks)
    return Chunk(encoded.dictionary, ids, breaks[:-1], DOCUMENT)


def normalized(chunk: Chunk, *, keep_case: bool, respell: bool = False) -> Chunk:
    """The chunk with its types in their normal form."""
    data, offsets = to_buffers(chunk.types)
    if (lengths := np.diff(offsets)).max(initial=0) > MAX_TOKEN_BYTES:
        raise too_long(chunk.types[int(lengths.argmax())].as_py())
    # NumPy does the ASCII types, and lets other threads run meanwhile.
    plain = data if keep_case else _ASCII_LOWER[data]
    others = np.flatnonzero(np.diff(np.flatnonzero(data >= 0x80).searchsorted(offsets)))
    places = np.arange(len(lengths))
    places[others] = len(lengths) + np.arange(len(others))
    done = _normal_forms(take(chunk.types, others), keep_case=keep_case, respell=respell)
    return retyped(chunk, take(pa.concat_arrays([from_buffers(plain, offsets), done]), places))


def _normal_forms(words: pa.Array, **rule: bool) -> pa.Array:
    data, offsets = to_buffers(words)
    if (data == ord("\n")).any():
        return from_list([normal_form(word, **rule) for word in words.to_pylist()])
    # One call for all the words, a line each, is many times quicker than a call for each.
    lines = np.insert(data, offsets[1:], ord("\n")).tobytes().decode()
    data = np.frombuffer(normal_form(lines, **rule).encode(), np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    return from_buffers(data[data != ord("\n")], np.append(0, ends - np.arange(len(ends))))


def retyped(chunk: Chunk, types: pa.Array) -> Chunk:
    """The chunk with each of its types replaced. Those that have become equal are one type."""
    table = StringTable(room=len(types))
    ids = table.add(types).take(chunk.ids)
    return replace(chunk, types=table.strings, ids=ids)


def too_long(token: str) -> WordkinError:
    return WordkinError(
        f"The token that begins {token[:30]!r} is over the limit of {MAX_TOKEN_BYTES:,} bytes. "
        "Remove it from the text, or choose a tokenizer that splits it."
    )


def _match(text: bytes, pattern: regex.Pattern[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `scan` gives, for a user's pattern. It sees one paragraph at a time."""
    decoded = text.decode().replace("\f", " ")
    spans = [
        match.span()
        for paragraph in regex.finditer(r"[^\t\v\n]+", decoded)
        for match in pattern.finditer(decoded, *paragraph.span())
    ]
    data = np.frombuffer(text, np.uint8)
    first_bytes = np.flatnonzero(np.append(data & 0xC0 != 0x80, True))
    starts, ends = first_bytes[np.array(spans, np.int64).reshape(-1, 2)].T
    starts, ends = starts[starts < ends], ends[starts < ends]
    # With each token overwritten by a character that is a word by itself, the scanner finds the breaks.
    edges = np.zeros(len(data) + 1, np.int8)
    edges[starts] += 1
    edges[ends] -= 1
    masked = np.where(edges[:-1].cumsum(dtype=np.int8), np.uint8(ord(" ")), data)
    masked[starts] = ord("x")
    found, _, between = scan(np.insert(masked, np.append(starts, starts + 1), ord(" ")).tobytes(), "words")
    tokens = found.searchsorted(starts + 2 * np.arange(len(starts)) + 1)
    return starts, ends, np.maximum.reduceat(between, np.append(0, tokens + 1))


def _end_sentences_at_tokens(types: pa.Array, ids: np.ndarray, breaks: np.ndarray) -> None:
    """Where punctuation stays with the tokens, a sentence ends after `.` or `end."`."""
    data, offsets = to_buffers(types)
    last = data[offsets[1:] - 1]
    likely = np.flatnonzero((last < ord("a")) | (last > ord("z")))
    ending = np.zeros(len(types), np.uint8)
    ending[likely] = [SENTENCE if _SENTENCE_END.match(w) else 0 for w in take(types, likely).to_pylist()]
    np.maximum(breaks[1:], ending.take(ids), out=breaks[1:])
