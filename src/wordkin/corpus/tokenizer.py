"""From marked text, or ready-made tokens, to a chunk of words in their normal form."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, chain, pairwise
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from wordkin.corpus.brackets import marks_in_text, marks_in_tokens
from wordkin.corpus.chunk import ACRONYM, CLAUSE, DOCUMENT, INSIDE, PARAGRAPH, SENTENCE, Chunk
from wordkin.corpus.cleanup import cleaned
from wordkin.corpus.language import Language, language_of, normal_form
from wordkin.corpus.segmenting import Located, segmented
from wordkin.corpus.strings import (
    StringTable,
    eight_bytes,
    from_buffers,
    from_list,
    take,
    to_buffers,
    to_flags,
)
from wordkin.errors import WordkinError
from wordkin.io.arrays import read_only
from wordkin.runtime.jit import BARE, bare_kernel, kernel
from wordkin.settings import ReadingSettings, Tokenizing

PASSAGE_BYTES = 1 << 22
MAX_TOKEN_BYTES = 1_000_000

_classifying = Lock()
_MASKED = Tokenizing(rules=1)  # for text of which only the punctuation matters
_ASCII_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_ASCII_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])
_SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}\u2026][\p{Pe}\p{Pf}\"']*\Z")

# The classes of characters. Those up to DOCUMENT are the units that a character ends.
_LINK, _APOSTROPHE, _GERESH, _GERSHAYIM, _POINT, _COMMA, _JOINER, _SOFT_HYPHEN, _MARK = range(5, 14)
_ALONE, _RUN, _LETTER, _HEBREW, _DIGIT = range(14, 19)  # a _RUN is a word with others of its class alone
_ENDS = (INSIDE, CLAUSE, SENTENCE, PARAGRAPH, DOCUMENT, *[CLAUSE] * 4, SENTENCE, CLAUSE, *[INSIDE] * 3)

UNSPACED = r"\p{Han}\p{Hiragana}\p{Bopomofo}\p{Yi}\p{Tangut}\p{Javanese}\p{Balinese}\p{Line_Break=SA}"
_UNSPACED_LETTER = rf"[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]"
_KATAKANA = r"[[\p{Katakana}&&\p{L}]\u30fc\uff70]"
# Where two patterns match, the later one holds.
_SPACES = ((r"[\s\x1c-\x1f\ufeff]", INSIDE), (r"[\t\v\u2029]", PARAGRAPH), (r"\n", DOCUMENT))
_WORDS = (
    (r"[\p{Sentence_Terminal}\u2026]", SENTENCE),
    (r"[\p{L}\p{N}]", _LETTER),
    (_UNSPACED_LETTER, _ALONE),
    (_KATAKANA, _RUN),
    (r"\p{Nd}", _DIGIT),
    (r"[\p{M}\uff9e\uff9f]", _MARK),
    (r"['\u2018\u2019\u2010\u2011\-]", _LINK),
    (r"\.", _POINT),
    (r",", _COMMA),
    (r"[\u200c\u200d]", _JOINER),
    (r"\u00ad", _SOFT_HYPHEN),
)
_SINCE_FIRST_EDITION = (
    (r"[\p{Hebrew}&&\p{L}]", _HEBREW),
    (r"['\u2018\u2019]", _APOSTROPHE),
    (r"\u05f3", _GERESH),
    (r'["\u201d\u05f4]', _GERSHAYIM),
    (r"\u0640", _SOFT_HYPHEN),  # the tatweel only stretches a word
)
_SEGMENTERS = {
    "spaces": ((_UNSPACED_LETTER, _LETTER), (_KATAKANA, _LETTER)),
    "jieba": ((r"[\p{Han}&&[\p{L}\p{N}]]", _RUN),),  # `segmenting` divides the runs
}


# Cutting text into passages, never inside a token


@dataclass(frozen=True)
class Passage:
    """UTF-8 text, marked as in `formats.plain_text`. Up to its first opening, it continues the passage before."""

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
    tokenizer = "whitespace" if settings.token_pattern else settings.tokenizer
    # A build cuts its first passage before it knows the language, so the language has no say.
    starts, ends, _ = scan(bytes(text[:end]), Tokenizing(tokenizer=tokenizer, rules=settings.rules))
    if len(starts) == 0 or ends[-1] < end // 2:
        return end
    if starts[-1] == 0:
        raise _too_long(text[:200].decode(errors="ignore"))
    return int(starts[-1])


# From a passage to a chunk


def tokenize(text: bytes, settings: ReadingSettings, *, located: bool = True, marks: bool = False) -> Located:
    """The words of a passage as they are written, and the bytes at which each starts and ends.

    Unless they are to be `located`, those are bytes of the text after its clean-up, which saves time. The chunk has
    `marks` only if they are asked for.
    """
    clean = cleaned(text) if settings.has_word_rule and settings.rules > 1 else None
    chunk, starts, ends = (
        segmented(_tokens(clean.text, settings), settings) if clean else _tokens(text, settings)
    )
    if marks:
        chunk = replace(chunk, marks=marks_in_text(clean.text if clean else text, starts, ends))
    return (chunk, *clean.written(starts, ends)) if clean and located else (chunk, starts, ends)


def _tokens(text: bytes, settings: ReadingSettings) -> Located:
    if settings.token_pattern is None:
        starts, ends, breaks = scan(text, settings)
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
    return Chunk(
        encoded.dictionary, ids, breaks[:-1], DOCUMENT, marks=marks_in_tokens(encoded.dictionary, ids)
    )


def normalized(chunk: Chunk, *, keep_case: bool, respell: bool = False, language: Language) -> Chunk:
    """The chunk with its types in their normal form."""
    data, offsets = to_buffers(chunk.types)
    if (lengths := np.diff(offsets)).max(initial=0) > MAX_TOKEN_BYTES:
        raise _too_long(chunk.types[int(lengths.argmax())].as_py())
    chunk = replace(chunk, capitals=_by_token(_capitalised(chunk.types).view(np.uint8), chunk.ids).view(bool))
    if chunk.marks is not None:
        acronyms = to_flags(pc.match_substring_regex(chunk.types, r"^.+\p{Lu}")) * np.uint8(ACRONYM)
        chunk = replace(chunk, marks=chunk.marks | _by_token(acronyms, chunk.ids))
    # NumPy does the ASCII types, and lets other threads run meanwhile.
    plain = data if keep_case else _ASCII_LOWER[data]
    special = data >= 0x80
    if language.dotless_i:
        special |= data == ord("I")
    for written, _ in language.respellings:
        if written.isascii():
            special[:-1] |= (_ASCII_LOWER[data[:-1]] == ord(written[0])) & (
                _ASCII_LOWER[data[1:]] == ord(written[1])
            )
    others = np.flatnonzero(np.diff(np.flatnonzero(special).searchsorted(offsets)))
    places = np.arange(len(lengths))
    places[others] = len(lengths) + np.arange(len(others))
    done = _normal_forms(take(chunk.types, others), keep_case=keep_case, respell=respell, language=language)
    return retyped(chunk, take(pa.concat_arrays([from_buffers(plain, offsets), done]), places))


def _capitalised(words: pa.Array) -> np.ndarray:
    return to_flags(pc.utf8_is_upper(pc.utf8_slice_codeunits(words, 0, 1)))


def _normal_forms(words: pa.Array, **rule: Any) -> pa.Array:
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
    ids = _by_token(table.add(types), chunk.ids)
    return replace(chunk, types=table.strings, ids=ids)


def _by_token(of_types: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`of_types[ids]`, for which NumPy would first make a wide copy of `ids`."""
    of_tokens = np.empty(len(ids), of_types.dtype)
    _gather(of_types, read_only(ids), of_tokens)
    return of_tokens


@bare_kernel
def _gather(of_types: np.ndarray, ids: np.ndarray, of_tokens: np.ndarray) -> None:
    for i in range(len(ids)):
        of_tokens[i] = of_types[uint64(ids[i])]


def _too_long(token: str) -> WordkinError:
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
    found, _, between = scan(np.insert(masked, np.append(starts, starts + 1), ord(" ")).tobytes(), _MASKED)
    tokens = found.searchsorted(starts + 2 * np.arange(len(starts)) + 1)
    return starts, ends, np.maximum.reduceat(between, np.append(0, tokens + 1))


def _end_sentences_at_tokens(types: pa.Array, ids: np.ndarray, breaks: np.ndarray) -> None:
    """Where punctuation stays with the tokens, a sentence ends after `.` or `end."`."""
    data, offsets = to_buffers(types)
    likely = np.flatnonzero(~_ASCII_ALPHANUMERIC[data[offsets[1:] - 1]])
    ending = np.zeros(len(types), np.uint8)
    ending[likely] = [SENTENCE if _SENTENCE_END.match(w) else 0 for w in take(types, likely).to_pylist()]
    np.maximum(breaks[1:], _by_token(ending, ids), out=breaks[1:])


# The scanner: one pass over the bytes of UTF-8 text


def scan(text: bytes, settings: Tokenizing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's start and end, and the units that end before each token and after the last.

    The text must be valid UTF-8.
    """
    starts, ends = np.empty(len(text), np.int64), np.empty(len(text), np.int64)  # most stays untouched
    breaks = np.empty(len(text) + 1, np.uint8)
    with _classifying:  # or threads that start together would each work them out
        classes = _character_classes(settings.tokenizer, _class_patterns(settings))
    count = _scan(np.frombuffer(text, np.uint8), classes, starts, ends, breaks)
    return starts[:count], ends[:count], breaks[: count + 1].copy()


def _class_patterns(settings: Tokenizing) -> tuple[tuple[str, int], ...]:
    if settings.tokenizer != "words":
        return _SPACES
    if settings.rules == 1:
        return _SPACES + _WORDS
    links = tuple((regex.escape(link), _LINK) for link in language_of(settings).links)
    return _SPACES + _WORDS + _SINCE_FIRST_EDITION + links + _SEGMENTERS.get(settings.segmenter or "", ())


@cache
def _character_classes(tokenizer: str, patterns: tuple[tuple[str, int], ...]) -> np.ndarray:
    """The class of every code point, for `words` or `whitespace`."""
    in_use = np.r_[:0x40000, 0xE0000:0xE0200].astype("<u4")  # the other planes are empty or private
    characters = in_use.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(0x110000, CLAUSE if tokenizer == "words" else _LETTER, np.uint8)
    for pattern, kind in patterns:
        for run in regex.finditer(f"{pattern}+", characters, regex.V1):
            classes[in_use[run.start() : run.end()]] = kind
    return classes


@kernel(**BARE, forceinline=True)
def _character(text: np.ndarray, at: Any, classes: np.ndarray) -> tuple[Any, Any]:
    """The class of the character at a place, and the place after it."""
    if at >= len(text):
        return INSIDE, at
    code = np.int64(text[uint64(at)])
    size: Any = 1
    if code >= 0x80:
        size = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> size
        for i in range(at + 1, at + size):
            code = code << 6 | text[uint64(i)] & 0x3F
    return np.int64(classes[uint64(code)]), at + size


@kernel(**BARE, forceinline=True)
def _ascii_letters(word: int) -> Any:
    """How many of eight bytes are a to z or A to Z before one is not. Each byte's top bit takes its answer."""
    each = uint64(0x0101010101010101)
    lower = (word | each * uint64(0x20)) & each * uint64(0x7F)
    from_a, past_z = lower + each * uint64(0x80 - ord("a")), lower + each * uint64(0x7F - ord("z"))
    return np.int64(trailing_zeros((word | ~from_a | past_z) & each * uint64(0x80))) >> 3


@bare_kernel
def _scan(
    text: np.ndarray, classes: np.ndarray, starts: np.ndarray, ends: np.ndarray, breaks: np.ndarray
) -> int:
    count, at, ended = 0, 0, INSIDE
    quoted = False  # whether an apostrophe has opened a quotation
    while at < len(text):
        start = at
        last, at = _character(text, at, classes)
        if last < _ALONE:
            ended = max(ended, _ENDS[last])
            if last >= PARAGRAPH:
                if last == _APOSTROPHE:
                    quoted = _character(text, at, classes)[0] == _HEBREW
                elif last <= DOCUMENT:
                    quoted = False
            continue
        while True:
            if last >= _LETTER:  # a loop over single letters would mispredict the end of every word
                letters = _ascii_letters(eight_bytes(text, at))
                at, last = at + letters, _LETTER if letters else last
            kind, after = _character(text, at, classes)
            if min(kind, last) >= _LETTER or kind == last == _RUN:
                last = kind
            elif kind < _LINK or kind >= _ALONE:
                break
            elif kind < _SOFT_HYPHEN:  # it is part of the word only if the word goes on after it
                following, further = _SOFT_HYPHEN, after
                while following == _SOFT_HYPHEN:
                    following, further = _character(text, further, classes)
                if kind == _POINT or kind == _COMMA:  # noqa: SIM109
                    inside = last == following == _DIGIT
                elif kind == _GERSHAYIM:
                    inside = last == following == _HEBREW
                elif last == _HEBREW and (kind == _GERESH or (kind == _APOSTROPHE and not quoted)):
                    inside = True  # a geresh may also end a word
                    last = _HEBREW if following >= _LETTER else _LETTER
                else:
                    inside = min(last, following) >= _LETTER or (kind == _JOINER and following == _MARK)
                if not inside:
                    break
            at = after
        starts[count], ends[count], breaks[count] = start, at, ended
        count, ended = count + 1, INSIDE
    breaks[count] = ended
    return count
