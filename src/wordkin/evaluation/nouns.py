"""The frequent nouns that protocols test on, and their neighbours among each other."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from wordkin.errors import WordkinError
from wordkin.results import Thesaurus
from wordkin.runtime.progress import note
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer

if TYPE_CHECKING:
    from wordkin.scorers.network import WordNet


def frequent_nouns(scorers: Sequence[Scorer], net: "WordNet | None", most: int) -> list[str]:
    """The first scorer's commonest nouns that all know: by a model's tags, else by the wordnet."""
    first = scorers[0]
    tags = None if first.space is None else first.space.model.tags
    words: Iterable[str] = first.words
    if tags is not None:
        words = (word for word, tag in zip(first.words, tags, strict=False) if tag == "NOUN")
        words = words if net is None else (word for word in words if net.has([word], "n")[0])
    elif net is not None:
        words = (word for word in words if is_mostly_noun(net, word))
    else:
        note("With no tags and no --nouns-from, the most frequent words of any kind stand in for nouns.")
    nouns = list(islice((w for w in words if all(other.resolve(w) == w for other in scorers[1:])), most))
    if len(nouns) < 2:
        raise WordkinError(
            f"The scorers have {len(nouns)} nouns in common. Is the wordnet in their language?"
        )
    return nouns


def is_mostly_noun(net: "WordNet", word: str) -> bool:
    """Whether a word is an uninflected common noun, more often than anything else in the wordnet's counts."""
    if len(word) < 3 or not any(word in sense.lemmas for sense in net.senses(word, "n")[:1]):
        return False
    counts = net.graph.sense_count
    return 2 * counts[net.lexicon.cells(word, 0)].sum() >= counts[net.lexicon.cells(word)].sum()


def neighbors_among(query: Query, nouns: Sequence[str], k: int) -> tuple[np.ndarray, np.ndarray]:
    return positions(query.nearest(nouns, nouns, k), nouns, k)


def positions(thesaurus: Thesaurus, nouns: Sequence[str], k: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `k` neighbours of each head word as positions in `nouns`, padded with -1, and their scores."""
    place = {noun: n for n, noun in enumerate(nouns)}
    places = np.array([*(place.get(word, -1) for word in thesaurus.candidates), -1])
    padding = (0, 0), (0, max(k - thesaurus.neighbors.shape[1], 0))
    neighbors = np.pad(places[thesaurus.neighbors[:, :k]], padding, constant_values=-1)
    return neighbors, np.pad(thesaurus.scores[:, :k], padding, constant_values=np.nan)
