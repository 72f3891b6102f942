"""§4.7: what anti-collocations cost near synonyms.

An anti-collocation is a context that one of the two words favours and the other avoids, as `agenda` is for
`hidden` and `concealed`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wordkin.model.model import Model
from wordkin.model.weightings import find_weighting
from wordkin.scorers.collocates import avoided
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.statistics import corrected
from wordkin.studies.findings import FEWEST, Section, of_means
from wordkin.studies.mohammad_hirst.judge import Contrast, Judge, Side
from wordkin.studies.mohammad_hirst.scorings import Pairs, variant
from wordkin.studies.steps import Saved

_NOUNS = 5_000
_NEAR, _SHOWN = 10, 10


def without_name(context: str) -> str:
    return f"{context} cosine, anti-collocations removed"


def anti_collocations(judge: Judge, synonyms: Mapping[str, Saved]) -> Section:
    """`synonyms` has the result of `synonym_ranks` for each kind of context."""
    section = Section("anti", "What do anti-collocations cost near synonyms?")
    section.parts.append(
        "§4.7. An anti-collocation is a context that one word of a pair favours and the other avoids. Near "
        "synonyms are frequent nouns with the same commonest sense. Their cosine on ppmi is taken with and without "
        "those contexts, while all other neighbours stay as they are. That needs foreknowledge of which words are "
        "synonyms, so it is a ceiling. The last tests remove them from every rated pair, which anyone could do."
    )
    usable = {context: found for context, found in synonyms.items() if len(found["pairs"]) >= FEWEST}
    near = (found["ranks"] <= _NEAR for found in usable.values())
    tests = dict(
        zip(usable, corrected(of_means("removing them", "keeping them", b, a) for a, b in near), strict=True)
    )
    said = [
        f"{_cost(section, context, usable[context])} {test.sentence(f'put more synonyms in the nearest {_NEAR} than')}"
        for context, test in tests.items()
    ]
    section.answer = (
        " ".join(said) or "For synonyms the data cannot tell: too few are among the corpus's nouns."
    )
    labelled = [replace(test, first=f"{context}: {test.first}") for context, test in tests.items()]
    section.add_tests(f"The share of synonyms among a noun's {_NEAR} nearest.", labelled, "synonyms_near")
    contrasts = [
        Contrast(
            Side("removing them", [without_name(context)]),
            Side("keeping them", [variant(context, "cosine").name]),
            f"For all rated pairs, with {context} contexts",
        )
        for context in synonyms
    ]
    judge.answer(section, contrasts)
    return section


def _cost(section: Section, context: str, found: Saved) -> str:
    (kept, removed), ranks, pairs = found["cosines"], found["ranks"], found["pairs"]
    cost = 1 - kept.mean() / (removed.mean() or np.nan)
    figures = {"cosine_lost": cost, "synonyms_affected": np.mean(removed > kept + 1e-12)}
    figures |= {"median_rank": np.median(ranks[0]), "median_rank_without": np.median(ranks[1])}
    for metric, value in figures.items():
        section.record(f"{context} cosine", metric, value, n=len(pairs))
    section.show(
        f"The synonyms that lose most with {context} contexts, ranked among {found['nouns']:,} nouns",
        (
            {"noun": pairs[n][0], "synonym": pairs[n][1], "cosine": kept[n], "cosine without": removed[n]}
            | {"rank": int(ranks[0, n]), "rank without": int(ranks[1, n])}
            for n in np.argsort(kept - removed, kind="stable")[:_SHOWN]
        ),
        folded=True,
    )
    return f"With {context} contexts they cost {len(pairs):,} synonyms {cost:.1%} of their cosine."


def synonym_ranks(space: Space, net: WordNet, threads: int) -> Saved:
    """Where each synonym stands among the noun's neighbours, as it is and with the pair's anti-collocations gone."""
    is_noun = net.has(space.words, "n", inflected=False) & (np.diff(space.counts.indptr) > 0)
    if space.model.tags is not None:
        is_noun &= np.array(space.model.tags) == "NOUN"
    nouns = [space.words[row] for row in np.flatnonzero(is_noun)[:_NOUNS]]
    if not (pairs := near_synonyms(nouns, net)):
        return {"pairs": [], "nouns": len(nouns)}
    place, each = {noun: n for n, noun in enumerate(nouns)}, np.arange(len(pairs))
    rivals = space.using(measure="cosine", threads=threads).matrix([noun for noun, _ in pairs], nouns)
    own, theirs = np.array([[place[word] for word in pair] for pair in pairs]).T
    cosines = np.array([rivals[each, theirs], cosines_without(space.model, pairs)])
    rivals[each, own] = rivals[each, theirs] = -np.inf
    ranks = np.array([1 + (rivals >= row[:, None] - 1e-12).sum(axis=1) for row in cosines])
    return {"pairs": pairs, "nouns": len(nouns), "cosines": cosines, "ranks": ranks}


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
