"""What a sample shows of a corpus: its language, and whether it has spaces between its words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from typing import Any, TypeVar

import regex

from wordkin.corpus.cleanup import cleaned
from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.language import UNDETERMINED, USUAL_CODES, language_of
from wordkin.corpus.reader import Reader, TokenLists
from wordkin.corpus.sources import Source
from wordkin.corpus.tokenizer import PASSAGE_BYTES, UNSPACED, Passage
from wordkin.settings import ReadingSettings

_SLICES, _SLICE_BYTES = 32, 1000
_LEAST_BYTES = 30  # of letters in a slice
_SURE = 0.99
_MAJORITY = 0.6  # of the slices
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
    language = settings.language or _language(slices)
    settings = replace(settings, language=None if language == UNDETERMINED else language)
    segmenter = settings.segmenter
    is_text = settings.parser is None and any(isinstance(item, Passage) for item in first)
    if segmenter is None and settings.has_word_rule and is_text:
        segmenter = _segmenter("\n".join(slices), settings)
    return replace(settings, segmenter=None if segmenter == "characters" else segmenter), chain(first, rest)


def detected_in(sources: Sequence[Source], settings: ReadingSettings) -> ReadingSettings:
    """As `detected`, for files that can be read again."""
    items: Any = Reader(replace(settings, parser=None)).files(sources)
    with closing(items):
        return detected(items, settings)[0]


def _text_of(item: Passage | Block | TokenLists) -> bytes:
    if isinstance(item, Passage):
        return item.text
    if isinstance(item, Block):
        return b" ".join(_FORM.findall(item.data, endpos=PASSAGE_BYTES // 2))
    return "\n".join(map(" ".join, item)).encode()


def _slices(text: bytes) -> list[str]:
    """Stretches from all over the text, so that a preface or a licence in another language is outvoted."""
    step = max(_SLICE_BYTES, len(text) // _SLICES)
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
    return next((USUAL_CODES.get(code, code) for code, n in votes.items() if n >= _MAJORITY * voters), None)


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
