"""Equations 52 to 54 on a parsed corpus, against the same sums written out."""

import random
from collections import Counter, defaultdict
from math import isqrt

import numpy as np
import pytest

import wordkin as wk
from wordkin.counting.syntax_relations import fold_rare_prepositions

FRUITS, TOOLS = [f"fruit{n}" for n in range(8)], [f"tool{n}" for n in range(8)]
LIN = {"measure": "lin", "weighting": "count"}


@pytest.fixture(scope="module")
def space(conllu, tmp_path_factory):
    """Fruits and tools have verbs of their own. One of each is once seen with the same odd preposition."""
    rng, sentences = random.Random(0), []
    for nouns, kind in (FRUITS, "eat"), (TOOLS, "use"):
        for _ in range(600):
            noun, verb = rng.choice(nouns), f"{kind}{rng.randrange(30)}"
            phrase = f"in/ADP/3/case {noun}/NOUN/1/obl" if rng.random() < 0.3 else f"{noun}/NOUN/1/obj"
            sentences.append(f"{verb}/VERB/0/root {phrase}")
    for noun, preposition in ("fruit0", "amid"), ("tool0", "amid"), ("tool1", "atop"):
        sentences.append(f"lie/VERB/0/root {preposition}/ADP/3/case {noun}/NOUN/1/obl")
    path = tmp_path_factory.mktemp("parse") / "a.conllu"
    path.write_text(conllu(*sentences), "utf-8")
    return wk.build(path, relations="peirsman", min_count=1, output=path.with_name("model.wk"))


def by_hand(space, first, second, fold):
    """Each relation's score and number of shared contexts."""
    a, b = space.counts[[space.index[first], space.index[second]]].toarray()
    parts, whole, shared = Counter(), defaultdict(int), Counter()
    for context, x, y in zip(space.contexts, a.tolist(), b.tolist(), strict=True):
        relation = context.partition(":")[0]
        relation = "obl" if fold and relation in ("obl_amid", "obl_atop") else relation
        whole[relation] += x + y
        parts[relation] += (x + y) * (x * y > 0)
        shared[relation] += x * y > 0
    return [(parts[name] / (total or 1), shared[name]) for name, total in whole.items()]


def test_only_rare_prepositions_fold():
    names = ["obl_in", "obl_out_of", "obl_out_of-inv", "nmod_~$298", "iobj", "iobj-inv"]
    folded = ["obl_in", "obl", "obl-inv", "nmod", "iobj", "iobj-inv"]
    assert fold_rare_prepositions(names, [1000, 2, 2, 1, 1, 1]) == folded
    assert fold_rare_prepositions(names, [1] * 6) == names


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("other", ["fruit1", "tool0", "tool1"])
def test_scores_are_the_equations(space, other, keep):
    scores = [score for score, _ in by_hand(space, "fruit0", other, fold=not keep)]
    assert len(scores) == (4 if keep else 3)
    for how, expected in ("mean", np.mean(scores)), ("closest", max(scores)):
        why = space.explain("fruit0", other, by_relation=how, keep_prepositions=keep, **LIN)
        assert why.score == pytest.approx(expected) == sum(why.evidence["score"])


def test_one_shared_context_scores_1_but_makes_no_neighbour(space):
    options = {"by_relation": "closest", **LIN}
    assert space.score("fruit0", "tool0", **options) == 1
    assert space.most_similar("fruit0", 1, min_shared=1, **options) == [("tool0", 1)]
    assert set(dict(space.most_similar("fruit0", **options))) == set(FRUITS[1:])


@pytest.mark.parametrize("how", ["mean", "closest"])
@pytest.mark.parametrize("least", [None, 1, 24, 36])
def test_the_listed_pairs_are_those_with_enough_evidence(space, how, least):
    options = {"by_relation": how, "min_shared": least, **LIN}
    whole = space.thesaurus(20, **options)
    for word in space.words:
        needed, expected = least or isqrt(space.counts[[space.index[word]]].nnz), {}
        for other in set(space.words) - {word}:
            relations = by_hand(space, word, other, fold=True)
            score, shared = max(relations) if how == "closest" else np.sum(relations, axis=0) / (3, 1)
            if shared >= needed:
                expected[other] = pytest.approx(score)
        assert dict(whole[word]) == expected
        assert space.most_similar(word, 20, **options) == whole[word]


def test_the_options_need_by_relation(space):
    for option in {"min_shared": 3}, {"keep_prepositions": True}:
        with pytest.raises(wk.WordkinError, match="goes with by_relation"):
            space.most_similar("fruit0", measure="lin", **option)
