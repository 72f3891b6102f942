"""Relatedness by definitions, after Banerjee and Pedersen's extended gloss overlap.

A synset's definition is the synset, those it links to and those its gloss mentions, the rarer weighing more.
Its profile adds the definitions of the synsets that it links to. Two senses score the cosine of their
profiles. Unlike the is-a measures, this reaches across parts of speech and from `doctor` to `hospital`.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordkin.sparse import Rows, expand_ranges, row_norms, scaled_rows, unit_rows
from wordkin.wordnet.graph import Graph
from wordkin.wordnet.lexicon import Lexicon, SenseLists

# A synset with more links, such as `city`, is not defined by them. This also keeps profiles linear in size.
MAX_DEFINING_LINKS = 100
_SYNSETS_AT_ONCE = 20_000


def factors(graph: Graph) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Two synset-by-synset matrices whose product holds the profiles, which is too large to keep."""

    def matrix(start: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
        return Rows(start, columns, np.ones(len(columns), bool), len(graph)).to_scipy()

    links, itself = matrix(graph.link_start, graph.link_target), sparse.eye_array(len(graph), dtype=bool)
    links = links + links.T
    degree = np.maximum(np.diff(links.indptr), 1)
    defined_by = (
        scaled_rows(links, degree <= MAX_DEFINING_LINKS, bool)
        + matrix(graph.mention_start, graph.mention)
        + itself
    )
    rarity = np.log1p(len(graph) / np.bincount(defined_by.indices))
    definitions = defined_by.astype(np.float64)
    definitions.data = rarity[definitions.indices]
    spread = scaled_rows(links, degree**-0.5)
    spread.data *= degree[spread.indices] ** -0.5
    return sparse.csr_array(spread + itself), unit_rows(definitions)


def profile_lengths(graph: Graph) -> np.ndarray:
    spread, definitions = factors(graph)
    batches = range(0, len(graph), _SYNSETS_AT_ONCE)
    return np.concatenate([row_norms(spread[i : i + _SYNSETS_AT_ONCE] @ definitions) for i in batches])


class Definitions:
    """A word's profile is the sum of its senses' profiles, the more often tagged weighing more."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.graph = lexicon, lexicon.graph
        self._spread, self._definitions = factors(self.graph)

    def _shares(self, senses: SenseLists) -> sparse.csr_array:
        cells, items = expand_ranges(senses.start, senses.end)
        synsets, weights = senses.synsets[cells], senses.counts[cells] + 1.0
        weights /= np.sqrt(np.bincount(items, weights**2))[items] * self.graph.profile_length[synsets]
        start = np.concatenate([[0], np.cumsum(senses.end - senses.start)])
        return Rows(start, synsets, weights, len(self.graph)).to_scipy()

    def _profiles(self, senses: SenseLists) -> sparse.csr_array:
        return self._shares(senses) @ self._spread @ self._definitions

    def profiles(self, senses: SenseLists) -> Rows:
        """A row for each term. Two terms score the dot product of theirs."""
        profiles = self._profiles(senses)
        profiles.sort_indices()
        return Rows.from_scipy(profiles)

    def shared(self, left: SenseLists, right: SenseLists, most: int) -> Sequence[str]:
        """The senses that add most to the score of two terms."""
        parts = self._profiles(left).multiply(self._profiles(right)).tocsr()
        return [self.graph.names[synset] for synset in parts.indices[np.argsort(-parts.data)[:most]]]
