"""Cosines of word pairs with their anti-collocations taken out (§4.7).

An anti-collocation is a context that one of the two words favours and the other avoids, as `agenda` is for
`hidden` and `concealed`.
"""

from collections.abc import Sequence

import numpy as np

from wordkin.model.model import Model
from wordkin.model.weightings import find_weighting
from wordkin.scorers.collocates import avoided
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.studies.mohammad_hirst.scores import Pairs
from wordkin.studies.steps import Saved

NOUNS = 5_000


def cosines_without(model: Model, pairs: Pairs) -> np.ndarray:
    """Cosine on PPMI, over the contexts that are not anti-collocations of the pair."""
    counts, ppmi = model.primary.counts, find_weighting("ppmi")
    cosines = np.full(len(pairs), np.nan)
    for n, pair in enumerate(pairs):
        i, j = map(model.find, pair)
        if i is None or j is None or not all(len(counts.row(row)[0]) for row in (i, j)):
            continue
        removed = np.concatenate([avoided(model, i, j), avoided(model, j, i)])
        (columns1, a), (columns2, b) = (
            (counts.row(row)[0], ppmi.of(model.primary, slice(row, row + 1))) for row in (i, j)
        )
        a, b = a * ~np.isin(columns1, removed), b * ~np.isin(columns2, removed)
        _, in1, in2 = np.intersect1d(columns1, columns2, assume_unique=True, return_indices=True)
        cosines[n] = (a[in1] * b[in2]).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) or 1)
    return cosines


def near_synonyms(nouns: Sequence[str], net: WordNet) -> list[tuple[str, str]]:
    """Each noun with the first other one that has the same commonest sense."""
    by_sense: dict[str, list[str]] = {}
    for noun in nouns:
        by_sense.setdefault(net.senses(noun, "n")[0].name, []).append(noun)
    groups = (group for group in by_sense.values() if len(group) > 1)
    return [(noun, group[1] if noun == group[0] else group[0]) for group in groups for noun in group]


def synonym_ranks(space: Space, net: WordNet, threads: int) -> Saved:
    """Where each synonym stands among the noun's neighbours, as it is and with the pair's anti-collocations gone."""
    is_noun = net.has(space.words, "n", inflected=False) & (np.diff(space.counts.indptr) > 0)
    if space.model.tags is not None:
        is_noun &= np.array(space.model.tags) == "NOUN"
    nouns = [space.words[row] for row in np.flatnonzero(is_noun)[:NOUNS]]
    if not (pairs := near_synonyms(nouns, net)):
        return {"pairs": [], "nouns": len(nouns)}
    place, each = {noun: n for n, noun in enumerate(nouns)}, np.arange(len(pairs))
    rivals = space.using(measure="cosine", threads=threads).matrix([noun for noun, _ in pairs], nouns)
    own, theirs = np.array([[place[word] for word in pair] for pair in pairs]).T
    cosines = np.array([rivals[each, theirs], cosines_without(space.model, pairs)])
    rivals[each, own] = rivals[each, theirs] = -np.inf
    ranks = np.array([1 + (rivals >= row[:, None] - 1e-12).sum(axis=1) for row in cosines])
    return {"pairs": pairs, "nouns": len(nouns), "cosines": cosines, "ranks": ranks}
