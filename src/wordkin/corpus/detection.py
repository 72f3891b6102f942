"""What a sample shows of a corpus: its language, and whether it has spaces between its words."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from itertools import accumulate, chain
from typing import Any, TypeVar

import regex

from wordkin.corpus.cleanup import cleaned
from wordkin.corpus.formats import Split
from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.language import UNDETERMINED, USUAL_CODES, language_of
from wordkin.corpus.reader import FileItems, Reader, TokenLists
from wordkin.corpus.sources import Source, opened, split_of
from wordkin.corpus.tokenizer import PASSAGE_BYTES, UNSPACED, Passage
from wordkin.corpus.urls import is_url
from wordkin.errors import WordkinError
from wordkin.settings import ReadingSettings

_SLICES, _SLICE_BYTES = 32, 1000
_LEAST_BYTES = 30  # of letters in a slice
_SURE = 0.99
_MAJORITY = 0.6  # of the slices
# In a sentence or two, the detector takes each of these for a close relative, and is sure of it.
_RELATED = "af nl, bg mk ru, bs hr sr, cs sk, da no, es gl pt, hi mr ne, id ms".replace(",", "").split()
_LEAST_BYTES_RELATED = 300
_PLACES = 16  # from which a large corpus is sampled
_SEARCH_BYTES = 1 << 16
# The mean length of a run of letters, up to which the runs are words. Clauses are several times as long.
_WORD_LETTERS_HAN, _WORD_LETTERS_OTHER = 3, 8

_FORM = regex.compile(rb"(?m)^\d+\t([^\t\n]*)")

Item = TypeVar("Item", bound=Passage | Block | TokenLists)


def detected(items: Iterable[Item], settings: ReadingSettings) -> tuple[ReadingSettings, Iterator[Item]]:
    """The settings with their language and segmenter decided, and the items again, for they come only once."""
    rest, first, texts, size = iter(items), [], [], 0
    for item in rest:
        first.append(item)
        texts.append(_text_of(item))
        size += len(texts[-1])
        if size >= PASSAGE_BYTES // 4:
            break
    slices = _slices(b"\n".join(texts))
    if size >= PASSAGE_BYTES // 4 and isinstance(items, FileItems):
        slices = _spread_slices(items.sources, settings) or slices
    language = settings.language or _language(slices)
    settings = replace(settings, language=None if language == UNDETERMINED else language)
    segmenter = settings.segmenter
    is_text = settings.parser is None and any(isinstance(item, Passage) for item in first)
    if segmenter is None and settings.has_word_rule and is_text:
        segmenter = _segmenter("\n".join(slices), settings)
    return replace(settings, segmenter=None if segmenter == "characters" else segmenter), chain(first, rest)


def detected_in(sources: Sequence[Source], settings: ReadingSettings) -> ReadingSettings:
    """As `detected`, for files that can be read again."""
    items = Reader(replace(settings, parser=None)).files(sources)
    with closing(items):
        return detected(items, settings)[0]


def _text_of(item: Passage | Block | TokenLists) -> bytes:
    if isinstance(item, Passage):
        return item.text
    if isinstance(item, Block):
        return b" ".join(_FORM.findall(item.data, endpos=PASSAGE_BYTES // 2))
    return "\n".join(map(" ".join, item)).encode()


def _spread_slices(sources: Sequence[Source], settings: ReadingSettings) -> list[str]:
    """Slices from even places in all the files' bytes, or none if most of those are slow to reach."""
    edges = [0, *accumulate(source.size or 0 for source in sources)]
    reader, texts = Reader(replace(settings, parser=None)), []
    splits = cache(partial(split_of, settings=settings))
    for number in range(_PLACES if edges[-1] else 0):
        at = edges[-1] * (2 * number + 1) // (2 * _PLACES)
        file = bisect_right(edges, at) - 1
        with suppress(WordkinError):  # it is raised in its turn, when the file is read
            if part := _part_at(sources[file], at - edges[file], edges[-1], splits):
                texts.append(_first_text(reader, part))
    if 2 * len(texts) <= _PLACES:
        return []
    return [stretch for text in texts for stretch in _slices(text, _SLICES // _PLACES)]


def _part_at(
    source: Source, at: int, corpus_bytes: int, split_of: Callable[[Source], Split | None]
) -> Source | None:
    """The documents that follow a byte of a file, or else all of a file that is a small share of the corpus."""
    size = source.size or 0
    if source.spooled:
        ends = list(accumulate(extent.size for extent in source.spooled))
        return replace(source, spooled=(source.spooled[bisect_right(ends, at)],))
    if source.within or is_url(source.location):
        return None
    if size > _SEARCH_BYTES and not source.compression and (split := split_of(source)):
        with opened(replace(source, start=at)) as stored:
            cuts = [at + found.end() for found in split.between.finditer(stored.read(_SEARCH_BYTES))]
        if len(cuts) > 1:
            return replace(source, start=cuts[0], stop=cuts[-1], from_start=split.from_start)
    # A slow format's file is extracted whole, so it must be a very small share.
    return source if size * _PLACES * (8 if source.format.slow else 1) <= corpus_bytes else None


def _first_text(reader: Reader, source: Source) -> bytes:
    pieces: Any = reader.marked(source)
    text = b""
    with closing(pieces):
        while len(text) < _SEARCH_BYTES and (piece := next(pieces, None)) is not None:
            text += piece[:_SEARCH_BYTES].encode(errors="ignore")
    return b" ".join(_FORM.findall(text)) if source.format.parsed else text


def _slices(text: bytes, count: int = _SLICES) -> list[str]:
    """Stretches from all over the text, so that a preface or a licence in another language is outvoted."""
    step = max(_SLICE_BYTES, -(-len(text) // count))
    stretches = (text[start : start + _SLICE_BYTES] for start in range(0, len(text), step))
    return [cleaned(stretch).text.decode(errors="ignore") for stretch in stretches]


def _language(slices: list[str]) -> str | None:
    import gcld3

    detector = gcld3.NNetLanguageIdentifier(min_num_bytes=_LEAST_BYTES, max_num_bytes=_SLICE_BYTES)
    # A word counts once, since repeating it makes the detector surer and no wiser.
    answers = [detector.FindLanguage(text=" ".join(dict.fromkeys(text.split()))) for text in slices]
    # `ru-Latn` and its like are the detector's usual answer to what is no language at all.
    votes = Counter(a.language for a in answers if a.probability >= _SURE and "-" not in a.language)
    voters = sum(answer.language != UNDETERMINED for answer in answers)
    code = next((code for code, n in votes.items() if n >= _MAJORITY * voters), None)
    if code is None or (code in _RELATED and len("".join(slices).encode()) < _LEAST_BYTES_RELATED):
        return None
    return USUAL_CODES.get(code, code)


def _segmenter(sample: str, settings: ReadingSettings) -> str | None:
    if _is_segmented(sample):
        return "spaces"
    return language_of(settings).segmenter if find_spec("rjieba") else None


def _is_segmented(sample: str) -> bool:
    """Whether much of it is in a script that needs no spaces, and yet comes in short runs with spaces between."""
    if sample.isascii():
        return False
    letter = rf"[[{UNSPACED}]&&\p{{L}}]"
    runs = regex.findall(rf"(?V1)((?:{letter}\p{{M}}*)+)([ |\u200b\u3000]?)", sample)
    letters, spaced = "".join(run for run, _ in runs), sum(bool(gap) for _, gap in runs)
    count = sum(map(str.isalpha, letters))
    if not runs or count < sum(map(str.isalpha, sample)) / 5:
        return False
    is_han = len(regex.findall(r"[\p{Han}\p{Hiragana}]", letters)) > count / 2
    longest = _WORD_LETTERS_HAN if is_han else _WORD_LETTERS_OTHER
    return spaced >= len(runs) / 2 and count <= longest * len(runs)
