"""A thesaurus as a graph of words: SKOS or GraphML."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.errors import WordkinError
from wordkin.exports.writer import Spelling, joined, register_format, score_texts, strings
from wordkin.io.markup import NOT_IN_XML, xml_text
from wordkin.scorers.listing import Listing

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]+")
_LANGUAGE = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*")

_GRAPHML_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="frequency" for="node" attr.name="frequency" attr.type="long"/>
<key id="rank" for="edge" attr.name="rank" attr.type="int"/>
<key id="score" for="edge" attr.name="{score}" attr.type="double"/>
<graph edgedefault="directed">
"""


@register_format("skos", extensions=(".ttl",))
def write_skos(
    listing: Listing, path: Path, *, base: str = "urn:wordkin:thesaurus:", language: str | None = None
) -> None:
    """SKOS in Turtle. Every word is a concept, and a neighbour is `related`, never a synonym."""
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


@register_format("graphml", extensions=(".graphml",))
def write_graphml(listing: Listing, path: Path) -> None:
    """An edge from each word to each of its neighbours.

    Graph programs draw a `weight` as a pull, so a distance goes under its own name.
    """
    names, used = Spelling(listing.names, xml_text), np.zeros(len(listing.names), bool)
    # Readers that stream want the nodes first, and only the edges tell which those are.
    with (
        path.open("wb") as file,
        tempfile.TemporaryFile(dir=path.parent if path.is_file() else None) as edges,
    ):
        for lists in listing:
            words, neighbors, ranks, scores = lists.pairs()
            used[lists.heads] = used[neighbors] = True
            values = pc.replace_substring(score_texts(scores), "inf", "Infinity").cast(pa.string())
            score = pc.binary_join_element_wise('<data key="score">', values, "</data>", "").fill_null("")
            ends = '<edge source="', names[words], '" target="', names[neighbors]
            data = '"><data key="rank">', ranks, "</data>", score
            edges.write(joined(*ends, *data, "</edge>\n"))
        file.write(
            _GRAPHML_OPENING.format(
                score="weight" if listing.query.kind == "similarity" else "distance"
            ).encode()
        )
        file.write(_nodes(listing, names, np.flatnonzero(used)))
        edges.seek(0)
        shutil.copyfileobj(edges, file)
        file.write(b"</graph>\n</graphml>\n")
    names.report(NOT_IN_XML)


def _nodes(listing: Listing, names: Spelling, numbers: np.ndarray) -> memoryview:
    cells = ['<node id="', names[numbers], '"><data key="label">', names[numbers], "</data>"]
    if (space := listing.query.scorer.space) is not None:
        model = space.model
        rows = np.array([model.index.get(listing.names[n], -1) for n in numbers.tolist()], np.int64)
        cells += ['<data key="frequency">', np.append(model.frequencies, 0)[rows], "</data>"]
    return joined(*cells, "</node>\n")
