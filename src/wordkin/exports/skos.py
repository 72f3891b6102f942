"""A thesaurus as SKOS in Turtle, within the integrity conditions of the SKOS Reference."""

import json
import re
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import quote

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wordkin.errors import WordkinError, counted
from wordkin.exports.labelled import Labelled, Links
from wordkin.exports.writer import joined, register_format, strings
from wordkin.runtime.progress import note

SURE = 0.5  # a label says that two words mean the same, so that must be likelier than not

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]+")
_LANGUAGE = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*")
_LINES_AT_ONCE = 1 << 17


@register_format("skos", extensions=(".ttl",), labelled=True)
def write_skos(
    listing: Labelled,
    path: Path,
    *,
    base: str = "urn:wordkin:thesaurus:",
    language: str | None = None,
    min_confidence: float = SURE,
) -> None:
    """Every word is a concept. Its sure synonyms are its other labels, and the rest are broader or `related`."""
    if not isinstance(base, str) or not _IRI.fullmatch(base):
        raise WordkinError(f"base must be an IRI such as https://example.org/thesaurus/, not {base!r}.")
    if language is not None and not _LANGUAGE.fullmatch(str(language)):
        raise WordkinError(f"language must be a tag such as en or nl-BE, not {language!r}.")
    links = listing.links()
    alternative = _alternative(listing, links, min_confidence)
    # Plain neighbours are all `related`, whatever a review calls them.
    ranked = links.are("broader", "narrower") & (listing.relations is not None)
    below, above = _hierarchy(links[ranked], len(listing.names))
    related = links[~ranked & ~np.isin(links.keys, [alternative.keys, alternative.reverse_keys])]
    related = related[~_in_one_line(related, below, above)]
    listing.listed = len(alternative) + len(below) + len(related)

    stem = base if base[-1] in "/#:" else f"{base}/"
    # A point is escaped too, or the word `..` would be read as a step up the path.
    concepts = strings(f"<{stem}{quote(name, safe='').replace('.', '%2E')}>" for name in listing.names)
    tag = f"@{language}" if language else ""
    # JSON's escapes in a string are a subset of Turtle's.
    labels = strings(json.dumps(label, ensure_ascii=False) + tag for label in listing.labels)
    ends = listing.numbers(listing.heads), links.words, related.neighbors, below, above
    used = np.unique(np.concatenate(ends))
    with path.open("wb") as file:
        file.write(b"@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n\n")
        file.write(f"<{base}> a skos:ConceptScheme .\n".encode())
        for subjects, verb, objects, texts, ending in (
            (used, "a skos:Concept ; skos:prefLabel", used, labels, f"; skos:inScheme <{base}> ."),
            (alternative.words, "skos:altLabel", alternative.neighbors, labels, "."),
            (below, "skos:broader", above, concepts, "."),
            (above, "skos:narrower", below, concepts, "."),
            (related.words, "skos:related", related.neighbors, concepts, "."),
        ):
            for start in range(0, len(subjects), _LINES_AT_ONCE):
                part = slice(start, start + _LINES_AT_ONCE)
                file.write(b"\n")
                file.write(
                    joined(
                        concepts.take(subjects[part]), f" {verb} ", texts.take(objects[part]), f" {ending}\n"
                    )
                )


def _alternative(listing: Labelled, links: Links, least: float) -> Links:
    """The pairs that give a label. None is the concept's preferred one (S13), as `plant/VERB` would be."""
    if listing.relations is None:
        return Links.stack([])
    sure = links[links.are("synonym", "variant") & (links.confidences >= least)]
    opposites = links[links.are("opposite")]
    opposed = listing.opposed(sure) | np.isin(sure.keys, opposites.reverse_keys)
    opposed &= ~np.isin(sure.keys, listing.reviewed.keys)  # a reviewer's word goes before the model's
    labels = np.array(listing.labels, object)
    return sure[~opposed & (labels[sure.words] != labels[sure.neighbors])]


def _hierarchy(links: Links, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each narrower word with its broader one, and no cycle.

    Words of several senses make cycles. Within one, only the steps up to a commoner word stay, which cannot return.
    """
    steps = np.where(links.are("broader"), [links.words, links.neighbors], [links.neighbors, links.words])
    below, above = np.unique(steps, axis=1)
    graph = coo_array((np.ones(len(below)), (below, above)), (size, size))
    _, cycles = connected_components(graph, connection="strong")
    kept = (cycles[below] != cycles[above]) | (above < below)
    if not kept.all():
        note(f"Left out {counted(int((~kept).sum()), 'broader link')} that would lead round in a circle.")
    return below[kept], above[kept]


def _in_one_line(links: Links, below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Which pairs have one word above the other, at any distance. They may not be `related` too (S27)."""
    parents: dict[int, list[int]] = {}
    for child, parent in zip(below.tolist(), above.tolist(), strict=True):
        parents.setdefault(child, []).append(parent)
    bits = {word: 1 << place for place, word in enumerate(np.unique(above).tolist())}
    ancestors: dict[int, int] = {}
    for word in TopologicalSorter(parents).static_order():
        ancestors[word] = 0
        for parent in parents.get(word, ()):
            ancestors[word] |= ancestors[parent] | bits[parent]
    found = np.isin(links.words, list(ancestors)) & np.isin(links.neighbors, list(ancestors))
    pairs = zip(links.words[found].tolist(), links.neighbors[found].tolist(), strict=True)
    found[found] = [bool(ancestors[a] & bits.get(b, 0) or ancestors[b] & bits.get(a, 0)) for a, b in pairs]
    return found
