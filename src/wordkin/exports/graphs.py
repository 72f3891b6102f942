"""A thesaurus as a graph of words, in GraphML."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.exports.labelled import Labelled
from wordkin.exports.writer import Spelling, joined, register_format, score_texts, strings
from wordkin.io.markup import NOT_IN_XML, xml_text
from wordkin.results import RELATIONS

_GRAPHML_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="frequency" for="node" attr.name="frequency" attr.type="long"/>
<key id="rank" for="edge" attr.name="rank" attr.type="int"/>
<key id="score" for="edge" attr.name="{score}" attr.type="double"/>
{more}<graph edgedefault="directed">
"""
_RELATION_KEYS = """\
<key id="relation" for="edge" attr.name="relation" attr.type="string"/>
<key id="confidence" for="edge" attr.name="confidence" attr.type="double"/>
"""


@register_format("graphml", extensions=(".graphml",), labelled=True)
def write_graphml(listing: Labelled, path: Path) -> None:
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
            ends = '<edge source="', names[words], '" target="', names[neighbors]
            data = ['"><data key="rank">', ranks, "</data>", _number("score", scores)]
            if listing.relations is not None:
                links = listing.labels_of(lists)
                relations = strings(RELATIONS).take(links.relations)
                data += (
                    '<data key="relation">',
                    relations,
                    "</data>",
                    _number("confidence", links.confidences),
                )
            edges.write(joined(*ends, *data, "</edge>\n"))
        file.write(
            _GRAPHML_OPENING.format(
                score="weight" if listing.query.kind == "similarity" else "distance",
                more="" if listing.relations is None else _RELATION_KEYS,
            ).encode()
        )
        file.write(_nodes(listing, names, np.flatnonzero(used)))
        edges.seek(0)
        shutil.copyfileobj(edges, file)
        file.write(b"</graph>\n</graphml>\n")
    names.report(NOT_IN_XML)


def _number(key: str, numbers: np.ndarray) -> pa.Array:
    """An edge has no element for a number that it lacks."""
    values = pc.replace_substring(score_texts(numbers), "inf", "Infinity").cast(pa.string())
    return pc.binary_join_element_wise(f'<data key="{key}">', values, "</data>", "").fill_null("")


def _nodes(listing: Labelled, names: Spelling, numbers: np.ndarray) -> memoryview:
    cells = ['<node id="', names[numbers], '"><data key="label">', names[numbers], "</data>"]
    if (space := listing.query.scorer.space) is not None:
        model = space.model
        rows = np.array([model.index.get(listing.names[n], -1) for n in numbers.tolist()], np.int64)
        cells += ['<data key="frequency">', np.append(model.frequencies, 0)[rows], "</data>"]
    return joined(*cells, "</node>\n")
