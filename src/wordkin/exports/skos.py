"""SKOS in Turtle. Every word is a concept, and a neighbour is `related`, never a synonym."""

import json
import re
from pathlib import Path
from urllib.parse import quote

import numpy as np

from wordkin.errors import WordkinError
from wordkin.exports.text import joined, strings
from wordkin.scorers.listing import Listing

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]+")
_LANGUAGE = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*")


def write_skos(
    listing: Listing, path: Path, *, base: str = "urn:wordkin:thesaurus:", language: str | None = None
) -> None:
    if not isinstance(base, str) or not _IRI.fullmatch(base):
        raise WordkinError(f"base must be an IRI such as https://example.org/thesaurus/, not {base!r}.")
    if language is not None and not _LANGUAGE.fullmatch(str(language)):
        raise WordkinError(f"language must be a tag such as en or nl-BE, not {language!r}.")
    stem = base if base[-1] in "/#:" else f"{base}/"
    # A point is escaped too, or the word `..` would be read as a step up the path.
    concepts = strings(f"<{stem}{quote(name, safe='').replace('.', '%2E')}>" for name in listing.names)
    used = np.zeros(len(listing.names), bool)

    with path.open("wb") as file:
        file.write(b"@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n\n")
        file.write(f"<{base}> a skos:ConceptScheme .\n\n".encode())
        for lists in listing:
            words, neighbors, _, _ = lists.pairs()
            used[lists.heads] = used[neighbors] = True
            file.write(joined(concepts.take(words), " skos:related ", concepts.take(neighbors), " .\n"))
        numbers = np.flatnonzero(used)
        # JSON's escapes in a string are a subset of Turtle's.
        labels = strings(json.dumps(listing.labels[n], ensure_ascii=False) for n in numbers.tolist())
        ending = f"{f'@{language}' if language else ''} ; skos:inScheme <{base}> .\n"
        file.write(b"\n")
        file.write(joined(concepts.take(numbers), " a skos:Concept ; skos:prefLabel ", labels, ending))
