"""Project Gutenberg's books: what lies between their markers, without the header and the licence."""

import re
from collections.abc import Iterable, Iterator

_OPENS = (
    # A long title runs on over the next lines.
    r"\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*\n]*(?:\n[^*\n]+){1,2}\*{3})?"
    r"|\*+ ?END\W{0,2}THE SMALL PRINT"
    r"|\*+These \w+ (?:Were|Are) Prepared By Thousands of Volunteers"
)
_CLOSES = (
    r"\**[ ]?End of (?:the |this )?(?:copyrighted )?Project Gutenberg(?:['’]s| E-?(?:book|text)|\W*$)"
    r"|\*+ ?START\W{0,2}THE SMALL PRINT"
)
_OPENING = re.compile(rf"(?im)^[ \t]*(?:{_OPENS}).*")
_MARKER = re.compile(rf"(?im)^[ \t]*(?:(?P<opens>{_OPENS})|{_CLOSES})")
_MENTION = re.compile(r"(?im)(^.*(?:gutenberg|small print).*)")
# A licence names the project every few paragraphs. A longer stretch that does not is a text joined to the book.
_LONGEST_STRETCH = 10_000
_LONGEST_MATTER = 1 << 17


def is_book(start: str) -> bool:
    return _may_have_marker(start) and _OPENING.search(start) is not None


def _may_have_marker(text: str) -> bool:
    return "UTENBERG" in text or "utenberg" in text or "SMALL PRINT" in text


def between_markers(pieces: Iterable[str]) -> Iterator[str]:
    """One or more books, in pieces that end with their lines. Whatever else there is becomes empty lines."""
    matter, inside = "", False
    for text in pieces:
        while text:
            if inside:
                marker = _MARKER.search(text) if _may_have_marker(text) else None
                cut = marker.start() if marker else len(text)
                if marker and marker["opens"] and cut < _LONGEST_STRETCH:
                    cut = 0  # the header went on
                yield text[:cut]
                text, inside = text[cut:], not marker
            else:
                marker = _OPENING.search(text)
                cut = marker.end() if marker else len(text)
                matter, text = matter + text[:cut], text[cut:]
                if marker or len(matter) > _LONGEST_MATTER:
                    yield _emptied(matter)
                    matter, inside = "", True
    yield _emptied(matter)


def _emptied(matter: str) -> str:
    parts = _MENTION.split(matter)
    return "".join(part if len(part) > _LONGEST_STRETCH else "\n" * part.count("\n") for part in parts)
