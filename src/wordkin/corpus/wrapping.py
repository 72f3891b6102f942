"""Hard-wrapped prose: how it is told from text with a document on each line, and how its words are rejoined."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

_NARROWEST, _WIDEST = 30, 200
_FEW_LINES, _LINES_JUDGED = 8, 300
_FEW_ENDS = 12  # of fewer expected, chance alone may leave under an eighth
_LONG_WORD = 15
_FINAL, _CLOSING = ".!?…。！？।؟", "\"'”’»)]_* "
_SENTENCE_END = re.compile(f"[{_FINAL}](?![a-zA-Z0-9])")
# A word that a line ends in the middle of. In `pre- and post-war` the hyphen does end the word.
_BROKEN = re.compile(
    r"[-\u00ad](?<=[^\W\d].)(?:(?<=[-\u00ad]) *\f *(?!(?:and|or|en|und|oder)(?!\S))[^\W\d]\S*)+"
)
_WORD = re.compile(r"\w+(?:-\w+)*")
_LAST_WORD = re.compile(r"[\w-]*$")
# These begin so many compounds that a hyphen after them is the word's own.
_COMPOUNDING = frozenset(
    ["well", "self", "half", "non", "quasi", "semi", "twenty", "thirty", "forty", "fifty"]
)


@dataclass(frozen=True)
class Wrapping:
    """What the start of a text shows of its lines."""

    start: str = field(repr=False)
    rules: int
    wrapped: bool = False
    width: int = 0  # if no blank lines end its paragraphs, so that short lines must

    @classmethod
    def of(cls, start: str, rules: int) -> "Wrapping":
        lines = start.strip().split("\n")
        if rules == 1:
            return cls(start, rules, _has_usual_width([len(line.rstrip()) for line in lines]))
        if len(lines) < 3 or len(start) > _WIDEST * len(lines):
            return cls(start, rules)
        return cls(start, rules, *_judged([line.rstrip() for line in lines], start))

    def with_paragraph_ends(self, lines: str) -> str:
        """Whole lines, with `\\v` after each that ends a sentence well before the margin."""
        if not self.width:
            return lines
        short = f"(?m)^(.{{0,{self.width * 3 // 4}}}[{_FINAL}][{re.escape(_CLOSING)}]*)\n(?!\n)"
        return re.sub(short, "\\1\v", lines)

    def rejoined(self, text: str) -> str:
        """Text whose lines end in `\\f`, with each broken word whole on the line where it begins."""

        def whole(end: re.Match[str]) -> str:
            word = "".join(end[0].split())
            if self.rules > 1 and word[0] == "-" and not self._keeps_hyphen(*_halves(end)):
                word = word[1:]
            return word + "\f" * end[0].count("\f")

        return _BROKEN.sub(whole, text)

    def _keeps_hyphen(self, left: str, right: str) -> bool:
        """`well-known` against `aston-ished`. The best witness is how the text writes the word elsewhere."""
        inner_capital = right[0].isupper() and not (left + right).isupper()
        left, right, words = left.lower(), right.lower(), self._words
        if lead := words[f"{left}-{right}"] - words[left + right]:
            return lead > 0
        if inner_capital or left in _COMPOUNDING or self._breaks_only_at_hyphens:
            return True
        if "-" in left + right:  # `out-of-doors` against `small-busi-ness`
            left, right = left.rpartition("-")[2], right.partition("-")[0]
            return not words[left + right]
        return min(len(left), len(right)) > 2 and words[left] > 0 and words[right] > 0

    @cached_property
    def _words(self) -> Counter[str]:
        """Those that no line end breaks."""
        text = _BROKEN.sub("_", self.start.replace("\n", "\f"))  # the first half is then no word either
        return Counter(_WORD.findall(text.lower()))

    @cached_property
    def _breaks_only_at_hyphens(self) -> bool:
        """As an editor wraps lines, unlike a typesetter."""
        broken = [_halves(end) for end in _BROKEN.finditer(self.start.replace("\n", "\f").lower())]
        words = self._words
        return sum((words[f"{a}-{b}"] > 0) - (words[a + b] > 0) for a, b in broken) > 0


def _halves(end: re.Match[str]) -> tuple[str, str]:
    left = _LAST_WORD.search(end.string[max(end.start() - 40, 0) : end.start()])
    right = _WORD.search("".join(end[0].split()))
    assert left
    assert right
    return left[0], right[0]


def _has_usual_width(lengths: list[int]) -> bool:
    """Blank lines separate blocks, and nine in ten lines that end no block have 55 to 100 characters."""
    inner = [length for length, following in pairwise(lengths) if length and following]
    return 0 in lengths and 10 * sum(55 <= length <= 100 for length in inner) >= 9 * len(inner) > 0


def _judged(lines: list[str], start: str) -> tuple[bool, int]:
    """In wrapped prose most lines stop in mid-sentence, at one margin. Shares are of characters, not of lines,
    so that verse and headings count for little."""
    inner = [pair for pair in pairwise(lines) if pair[0] and pair[1]]
    inner = inner[:: len(inner) // _LINES_JUDGED + 1]
    unfinished = [pair for pair in inner if not ends_sentence(pair[0])]
    if 2 * _size(unfinished) <= _size(inner):
        return False, 0
    lengths = sorted(len(line) for line, _ in unfinished)
    width = lengths[(len(lengths) - 1) * 19 // 20]  # a stray long line does not set the margin
    has_blocks = 50 * lines.count("") >= len(lines)
    # Verse, titles and posts begin with capitals.
    openings = [after.lstrip()[0] for _, after in unfinished]
    if 5 * sum(map(str.isupper, openings)) > 3 * len(openings) and not start.isupper():
        return False, 0
    # So few lines show no margin.
    if len(inner) < _FEW_LINES and has_blocks and _has_usual_width(list(map(len, lines))):
        return True, 0
    if not _NARROWEST <= width <= _WIDEST or len(unfinished) < 2:
        return False, 0
    # How far each line would reach with the next word. Print has letters of many widths, hence the slack.
    reach = [len(line) + 1 + len(after.lstrip()[:_LONG_WORD].partition(" ")[0]) for line, after in unfinished]
    full = [
        pair
        for pair, far in zip(unfinished, reach, strict=True)
        if 0.87 * width <= far and len(pair[0]) <= 1.15 * width
    ]
    is_prose = (
        _size(full) >= (0.55 if has_blocks else 0.85) * _size(unfinished)
        and 3 * sum(map(str.isalpha, openings)) >= 2 * len(openings)  # unlike a list or a log
        and (
            ends_sentence(lines[-1])
            if len(inner) < _FEW_LINES
            else 8 * len(_SENTENCE_END.findall(start)) >= len(lines) - lines.count("")
        )
    )
    # Text without punctuation shows its wrapping only by never leaving room for the next word.
    is_folded = (
        len(reach) >= 10
        and sum(far > lengths[-1] for far in reach) >= 0.9 * len(reach)
        and len({len(line.split()) for line, _ in unfinished}) > 3
    )
    if (is_prose or is_folded) and _stop_anywhere([line for line, _ in unfinished]):
        return True, 0 if has_blocks else width
    return False, 0


def _stop_anywhere(lines: list[str]) -> bool:
    """A margin falls after `the` or `of` as often as after any word, while a title or a post hardly ends so."""
    words = " ".join(lines).split()
    commonest = dict(Counter(filter(str.isalpha, words)).most_common(10))
    expected = len(lines) * sum(commonest.values()) / len(words)
    return expected < _FEW_ENDS or 8 * sum(line.split()[-1] in commonest for line in lines) >= expected


def ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSING)[-1:] in _FINAL


def _size(pairs: list[tuple[str, str]]) -> int:
    return sum(len(line) for line, _ in pairs)
