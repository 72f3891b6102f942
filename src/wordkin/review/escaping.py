"""A reversible way to write words that a spreadsheet would alter: `=x` as `[=x]`, `007` as `[007]`."""

import re
from urllib.parse import quote, unquote

# A digit anywhere may make a date (`mar-1`, `sept2`), and a quote or a separator may move the columns.
_RISKY = re.compile(r'[\d",;|]|[^\S ]|\s\Z|[\x00-\x1f\x7f-\x9f\ufeff]')
_UNSEEN = re.compile(r'["%]|[^\S ]|[\x00-\x1f\x7f-\x9f\ufeff]')


def escape(word: str) -> str:
    if word[:1].isalpha() and not _RISKY.search(word) and word.lower() not in ("true", "false"):
        return word
    return _bracketed(word)


def unescape(cell: str) -> str:
    """The word in a cell's brackets, whether or not it needs them. Any other cell is the word as it stands."""
    if cell.startswith("[") and (word := unquote(cell[1:-1])) and _bracketed(word) == cell:
        return word
    return cell


def _bracketed(word: str) -> str:
    return "[" + _UNSEEN.sub(lambda match: quote(match[0]), word) + "]"
