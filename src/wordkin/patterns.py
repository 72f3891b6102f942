"""The names of what a default model keeps for telling relations apart, and the patterns that two words are seen in."""

from typing import NamedTuple

# Matrices with a row for each word. These are counted:
LEFT, RIGHT = "left", "right"  # the word just before it, and just after it
FRAMES = "frames"  # both at once
PAIRS = "pairs"  # how often it is in each of PATTERNS with each other word
# These follow from them:
LEFT_CLASS, RIGHT_CLASS = "left-class", "right-class"  # their commonest words, which show its word class
COMPANIONS, CONTRASTS = "companions", "contrasts"  # the words that it is listed with, and set against
ENDINGS = "endings"  # the last letters of its inflected forms

# The columns of a model's array of traits, each a share of the word's occurrences.
TRAITS = ("capitalised", "spread", "uninflected", "listed", "opening", "closing", "open-left", "open-right")


class Pattern(NamedTuple):
    """In both, `a` and `b` stand for the two words, and `OR`, `AND` and `TO` for the language's cue words."""

    said: str
    phrases: tuple[str, ...] = ()  # what finds its corpus lines, if a phrase can


PATTERNS = {
    "or": Pattern("seen as “{a} {OR} {b}”", ("{a} {OR} {b}",)),
    "and": Pattern("seen as “{a} {AND} {b}”", ("{a} {AND} {b}",)),
    "to": Pattern("seen as “{a} {TO} {b}”", ("{a} {TO} {b}",)),
    "or-gloss": Pattern("seen as “{a}, {OR} {b}”", ("{a} ~ {OR} {b}",)),
    "and-apart": Pattern("seen as “{a} {AND} … {b}”", ("{a} {AND}|{OR} * {b}",)),
    "listed": Pattern("seen as “{a}, {b}”", ("{a} ~ {b}",)),
    "brackets": Pattern("seen as “{a} ({b})”", ("{a} ({b})",)),
    "bracket-end": Pattern("seen as “{a} (… {b})”", ("{a} (* {b})", "{a} (* * {b})")),
    "in-brackets": Pattern("one is in a remark in brackets after the other"),
    "parallel": Pattern("set side by side in a sentence, each with the same word"),
    "series": Pattern("set in a series, each with the same short word"),
    "varied": Pattern("used in turn with the same word within a document"),
}
