"""Parts of speech: the universal tags, and the other ways in which people and wordnets spell them."""

import re
from collections.abc import Iterable

from wordkin.errors import check_choice

# A token without a part of speech has tag 0.
TAGS = (
    *("X", "NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP", "AUX", "CCONJ"),
    *("DET", "INTJ", "NUM", "PART", "PRON", "PUNCT", "SCONJ", "SYM"),
)
_SPELLINGS = {tag: tag for tag in TAGS} | {
    **dict.fromkeys(("N", "NOUNS"), "NOUN"),
    **dict.fromkeys(("V", "VERBS"), "VERB"),
    **dict.fromkeys(("A", "S", "J", "ADJECTIVE", "ADJECTIVES"), "ADJ"),
    **dict.fromkeys(("R", "ADVERB", "ADVERBS"), "ADV"),
}


def find_tag(spelling: str) -> str | None:
    """The universal tag for `n`, `noun` or `NOUN`."""
    return _SPELLINGS.get(spelling.strip().upper())


def read_tags(typed: object) -> tuple[str, ...]:
    """The tags that a user means by a list, or by a string with commas."""
    text = typed if isinstance(typed, str) or not isinstance(typed, Iterable) else ",".join(map(str, typed))
    tags = dict.fromkeys(find_tag(spelling) or spelling for spelling in re.findall(r"[^\s,]+", str(text)))
    for tag in tags:
        check_choice("part of speech", tag, [tag for tag in TAGS if tag != "PUNCT"])
    return tuple(tags)


def split_tag(word: str) -> tuple[str, str | None]:
    """`plant/NOUN` as `plant` and `NOUN`. A word without a tag, such as `and/or`, stays whole."""
    stem, _, tag = word.rpartition("/")
    return (stem, tag.upper()) if stem and tag.upper() in TAGS else (word, None)
