"""Subtitles (SubRip and WebVTT): a document in each file, in which a sentence runs on from cue to cue."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import TYPE_CHECKING

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Document
from wordkin.corpus.paragraphs import Paragraph, document
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

PAUSE_SECONDS = 5  # a longer silence ends a paragraph, since automatic captions have no full stops

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.:]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME} *--?> *{_TIME}")
_START = re.compile(rf"\s*(?:WEBVTT\b|(?:\d+ *\n)?{_TIME} *--> *{_TIME})")
_TAG = re.compile(r"<rt>[^<]*|</?[a-zA-Z\d][^<>]*>|\{(?:\\|[a-zA-Z]:)[^{}]*\}")
_WORD_TIME = re.compile(r"<\d[\d:.]+>")
_NEW_SPEAKER = ("-", "\u2013", "\u2014", ">>")
_CLOSERS = "\"')]\u2019\u201d\u00bb "
_SENTENCE_ENDS = (".", "!", "?", "\u3002", "\uff01", "\uff1f", "\u061f", "\u0964", "\u266a")


def _documents(file: "OpenFile") -> Iterator[Document]:
    return document(_paragraphs(_cues(file)), {})


def _cues(file: "OpenFile") -> Iterator[tuple[int, int, list[tuple[int, str]]]]:
    """Each cue's start and end in seconds, and its numbered lines."""
    start = end = size = 0
    lines: list[tuple[int, str]] = []
    timed = in_cue = is_vtt = has_text = False
    for number, line in enumerate(file.lines(), 1):
        if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            raise WordkinError(f"{file.source.name} has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
        if "->" in line and (timing := _TIMING.match(line)):
            if lines and lines[-1][0] == number - 1 and lines[-1][1].strip().isdigit():
                lines.pop()  # this cue's number
            yield start, end, lines
            h, m, s, end_h, end_m, end_s = map(int, timing.groups("0"))
            start, end = 3600 * h + 60 * m + s, 3600 * end_h + 60 * end_m + end_s
            lines, timed, in_cue = [], True, True
        elif line == "\n":
            in_cue = in_cue and not is_vtt  # between its cues, WebVTT has names, notes and styles
        elif in_cue:
            lines.append((number, line))
        elif not timed and line.strip():
            is_vtt, has_text = is_vtt or line.startswith("WEBVTT"), True
    if has_text and not timed and not is_vtt:
        raise WordkinError(
            f"{file.source.name} has no subtitle timings. If it is text, add --input-format text."
        )
    yield start, end, lines


def _paragraphs(cues: Iterable[tuple[int, int, list[tuple[int, str]]]]) -> Iterator[Paragraph]:
    parts: list[str] = []
    first = last = last_end = 0
    shown, rolls = "", False
    for start, end, lines in cues:
        # Subtitlers write dots where a sentence goes on in the next cue.
        ended = shown.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS) and not shown.endswith("..")
        ended = ended or start - last_end > PAUSE_SECONDS
        last_end = end
        for number, text in lines:
            if "<" in text or "{" in text:
                rolls = rolls or bool(_WORD_TIME.search(text))
                text = _TAG.sub("", text)
            text = unescape(text).replace("\\N", " ").strip()
            # Captions that appear word by word show each line again above the next.
            if not text or (rolls and text == shown):
                continue
            if parts and (ended or text.startswith(_NEW_SPEAKER)):
                yield first, "".join(parts)
                parts = []
            if not parts:
                first = last = number
            elif shown.endswith(("...", "\u2026")) and (
                text[0].islower() or text.startswith(("...", "\u2026"))
            ):
                parts[-1], text = parts[-1].rstrip(".\u2026"), text.lstrip(".\u2026")
            parts.append("\n" * (number - last) + text)
            last, shown, ended = number, text, False
    yield first, "".join(parts)


FORMATS = [
    CorpusFormat(
        name="subtitles",
        extensions=(".srt", ".vtt"),
        called="subtitles",
        documents=_documents,
        recognises=lambda start: bool(_START.match(start)),
        slow=True,
    )
]
