"""How a word and a collocate are most often written together: `strong oxidizing agent` for `right:oxidize`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from wordkin.concordance.index import Index
from wordkin.concordance.search import Search
from wordkin.corpus.chunk import INSIDE
from wordkin.tags import TAGS

_OCCURRENCES = 8000  # of the word, that are looked at
_PAIRS = 16  # for each collocate
_PAIRED = frozenset('"“”«»()[]')  # a phrase would show half of the pair
_FURTHEST = 6  # tokens
# A further word is added to a phrase if this share of its cases have it, and at least so many.
_AGREEING, _FEWEST = 0.7, 4


def commonest_phrases(search: Search, word: str, wanted: Sequence[tuple[int, str, str]]) -> list[str | None]:
    """A phrase for each tag, relation and collocate, if the two are seen close together in one sentence."""
    index = search.index
    places = index.places_of(index.number(word), _OCCURRENCES)
    places = places[index.counted(places)]
    (owners, others, labels), relations = search.occurrences.beside(places)
    numbers = {name: number for number, name in enumerate(relations)}
    shape = len(TAGS), len(relations) + 1, index.n_types + 1
    keys = [
        int(np.ravel_multi_index((tag, numbers.get(relation, -1), index.number(collocate)), shape, "wrap"))
        for tag, relation, collocate in wanted
    ]
    cells = np.ravel_multi_index((index["tags"][places][owners], labels, index["ids"][others]), shape)
    kept = np.flatnonzero(np.isin(cells, keys, kind="sort") & (abs(others - places[owners]) <= _FURTHEST))
    # A multiplicative hash shuffles each collocate's cases, or the first few might all be from one document.
    kept = kept[np.lexsort((kept * 2654435761 % 2**32, cells[kept]))]
    kept = kept[np.arange(len(kept)) - cells[kept].searchsorted(cells[kept]) < _PAIRS]
    firsts, lasts = np.sort([places[owners[kept]], others[kept]], axis=0)
    whole = np.equal(*index["sentence"].searchsorted([firsts, lasts], "right"))
    cells, firsts, lasts = cells[kept][whole], firsts[whole], lasts[whole]
    cases = zip(
        cells.tolist(),
        index.texts(index.spans(firsts, lasts)),
        _further(index, firsts, -1),
        _further(index, lasts, 1),
        strict=True,
    )
    found = {
        cell: _commonest([case[1:] for case in own]) for cell, own in groupby(cases, lambda case: case[0])
    }
    return list(map(found.get, keys))


def _further(index: Index, places: np.ndarray, step: int) -> list[str]:
    """The word before or after each token, with its spacing. Empty where punctuation is in the way."""
    others = (places + step).clip(0, len(index) - 1)
    joined = (index["breaks"][np.maximum(places, others)] == INSIDE) & index.are_words(index["ids"][others])
    starts, ends = (
        index.edges(at)[step > 0] for at in (np.minimum(places, others), np.maximum(places, others))
    )
    return index.texts(zip(starts.tolist(), np.where(joined, ends, starts).tolist(), strict=True))


def _commonest(cases: list[tuple[str, str, str]]) -> str:
    """Of cases with their text, the word before and the word after."""
    alike = defaultdict(list)
    for case in cases:
        alike[case[0].lower()].append(case)
    cases = alike[max(alike, key=lambda text: (_PAIRED.isdisjoint(text), len(alike[text]), -len(text)))]
    parts = list(zip(*cases, strict=True))
    text, before, after = (max(part, key=part.count) for part in parts)
    least = max(_AGREEING * len(cases), _FEWEST)
    before = before if parts[1].count(before) >= least else ""
    after = after if parts[2].count(after) >= least else ""
    return " ".join(f"{before}{text}{after}".split())
