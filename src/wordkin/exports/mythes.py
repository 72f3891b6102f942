"""A thesaurus for LibreOffice: the data file and the index that its library MyThes reads."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordkin.errors import WordkinError
from wordkin.exports.labelled import Labelled
from wordkin.exports.writer import Spelling, register_format
from wordkin.results import RELATIONS

# In the order of the lines. These remarks are those of LibreOffice's own English thesaurus, but for the narrower.
_REMARKS = {
    "synonym": "",
    "variant": "",
    "broader": " (generic term)",
    "narrower": " (specific term)",
    "sibling": " (similar term)",
    "derived": " (related term)",
    "related": " (related term)",
    "opposite": " (antonym)",
}
# MyThes reads a line of the index into 200 bytes, and one of the data into 16,384.
_WORD_BYTES, _WORDS_A_LINE = 180, 80


@register_format("mythes", extensions=(".dat",), aliases=("libreoffice",), beside=(".idx",), labelled=True)
def write_mythes(listing: Labelled, path: Path, index: Path, *, min_confidence: float = 0) -> None:
    """A line of meaning for each kind of neighbour. Any but a synonym says what it is. Names are left out."""
    links = listing.links()
    links = links[
        links.are(*_REMARKS) & ~(links.are("synonym", "variant") & (links.confidences < min_confidence))
    ]
    labels = listing.labels
    spelling = Spelling(labels, _spelled)
    links = links[spelling.holds(links.words) & spelling.holds(links.neighbors)]
    spelling.report("that are too long for MyThes, or have a bar or a control character")
    entries: dict[bytes, dict[str, str]] = {}
    rows = np.column_stack([links.words, links.neighbors, links.relations]).tolist()
    for word, neighbor, relation in rows:
        if labels[word].lower() != labels[neighbor].lower():
            own = entries.setdefault(labels[word].lower().encode(), {})
            own.setdefault(labels[neighbor], _REMARKS[RELATIONS[relation]])
    if not entries:
        raise WordkinError(
            "No word has a neighbour to list, and MyThes opens no empty thesaurus. Loosen the filters."
        )
    listing.listed = sum(map(len, entries.values()))
    with path.open("wb") as data, index.open("wb") as offsets:
        offset = data.write(b"UTF-8\n")
        offsets.write(b"UTF-8\n%d\n" % len(entries))
        for key in sorted(entries):  # by bytes, since it searches with strcmp
            lines = list(_meanings(entries[key]))
            offsets.write(b"%s|%d\n" % (key, offset))
            offset += data.write(b"%s|%d\n%s" % (key, len(lines), "".join(lines).encode()))


def _spelled(word: str) -> str | None:
    fits = word.replace("\u200c", "").isprintable() and "|" not in word  # Persian words have a non-joiner
    return word if fits and len(max(word.encode(), word.lower().encode(), key=len)) <= _WORD_BYTES else None


def _meanings(remarks: dict[str, str]) -> Iterator[str]:
    for wanted in dict.fromkeys(_REMARKS.values()):
        words = [word + remark for word, remark in remarks.items() if remark == wanted]
        for start in range(0, len(words), _WORDS_A_LINE):
            yield f"-|{'|'.join(words[start : start + _WORDS_A_LINE])}\n"
