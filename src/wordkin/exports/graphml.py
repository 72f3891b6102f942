"""A directed graph in GraphML, with an edge from each word to each of its neighbours."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.exports.text import Spelling, joined, score_texts
from wordkin.io.markup import NOT_IN_XML, xml_text
from wordkin.scorers.listing import Listing

_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="frequency" for="node" attr.name="frequency" attr.type="long"/>
<key id="rank" for="edge" attr.name="rank" attr.type="int"/>
<key id="score" for="edge" attr.name="{score}" attr.type="double"/>
<graph edgedefault="directed">
"""


def write_graphml(listing: Listing, path: Path) -> None:
    """Graph programs draw a `weight` as a pull, so a distance goes under its own name."""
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
            _OPENING.format(score="weight" if listing.query.kind == "similarity" else "distance").encode()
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
