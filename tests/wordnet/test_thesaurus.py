"""The searches skip most of the work, and must list exactly what scoring every pair gives."""

from itertools import product

import numpy as np
import pytest

import wordkin as wk
from wordkin.measures.engine import search
from wordkin.wordnet import chains
from wordkin.wordnet.measures import MEASURES

WORDS = [f"w{n}" for n in range(70)]  # w1 is spelled within w12, which makes a compound for hso
CORPUS = [*WORDS[:55], *(f"name{n}" for n in range(25))]
ASKED = [*CORPUS[::4], *WORDS[55:], "w3/NOUN", "w7s"]


@pytest.fixture
def net(lmf):
    """Words of several senses, in a tangled hierarchy with many ties."""
    chance = np.random.default_rng(0)
    ids = [f"s{n}-{pos}" for pos, count in (("n", 60), ("v", 20), ("a", 10)) for n in range(count)]
    synsets = {
        synset: " ".join(f"{word}:{chance.integers(3)}" for word in {WORDS[n % 70], *chance.choice(WORDS, 1)})
        for n, synset in enumerate(ids)
    }
    links = [
        f"s{n}-{pos} hypernym s{parent}-{pos}"
        for pos, count in (("n", 60), ("v", 20))
        for n in range(2, count)
        for parent in set(chance.integers(n, size=1 + (n % 7 == 0)))
    ]
    links += [f"{a} {kind} {b}" for kind in ("also", "mero_part") for a, b in chance.choice(ids, (12, 2))]
    glosses = {synset: " ".join(chance.choice(WORDS, 2)) for synset in ids}
    synsets = {synset: " ".join(sorted(words.split())) for synset, words in synsets.items()}
    return wk.WordNet.load(lmf(synsets, ",".join(links), glosses=glosses))


@pytest.fixture
def hybrid(net, monkeypatch):
    """Blocks are small, so that some tiles have only words of the wordnet, some none, and some both kinds."""
    monkeypatch.setattr(search, "BLOCK", 16)
    monkeypatch.setattr("wordkin.measures.engine.engines.Engine.tile_rows", 8)
    monkeypatch.setattr("wordkin.scorers.concept_engine.ClosestConcepts.tile_rows", 8)
    monkeypatch.setattr(chains, "_FEW_HEADS", 40)
    counts = np.random.default_rng(1).poisson(0.6, (len(CORPUS), 30))
    counts[[4, 60]] = 0
    counts[[9, 61, 62]] = counts[8]
    return wk.Hybrid(wk.Space.from_counts(counts, CORPUS, map(str, range(30))), net)


def check(scorer, k, words=None, among=None, **options):
    query = scorer.using(words=words, among=among, threads=2, **options)
    found, others = query.thesaurus(k), [word for word in scorer.words if word in (among or scorer.words)]
    others += sorted(set(among or ()) - set(others))
    if "pos" in options:
        others = [word for word in others if scorer.wordnet.has([word], options["pos"])[0]]
    scores = query.score_pairs(list(product(found.words, others))).reshape(-1, len(others))
    np.testing.assert_array_equal(query.matrix(found.words, others), scores)
    sign = 1 if query.kind == "similarity" else -1
    for word, row in zip(found.words, scores.tolist(), strict=True):
        own = [word, *scorer.base_forms(word)] if scorer.family == "wordnet" else [word]
        listed = [
            (o, s) for o, s in zip(others, row, strict=True) if o not in own and s == s and (s or sign < 0)
        ]
        listed.sort(key=lambda pair: -sign * float(f"{pair[1]:.11e}"))
        assert list(found[word]) == listed[:k]
    assert (found.neighbors >= 0).sum() > len(found.words)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_wordnets_thesaurus(net, measure):
    for k in (2, 7, 100):
        check(net, k, measure=measure)
    check(net, 3, words=ASKED[-12:], among=WORDS[::2], measure=measure)
    check(net, 3, measure=measure, pos="v")


@pytest.mark.parametrize("measure", MEASURES)
def test_a_hybrids_thesaurus_by_each_wordnet_measure(hybrid, measure):
    check(hybrid, 5, wordnet_measure=measure)
    check(hybrid, 5, words=ASKED, wordnet_measure=measure)


@pytest.mark.parametrize(
    "options",
    [
        *({"weights": weights} for weights in [(3, 1, 2), *product((0, 1), repeat=3)] if any(weights)),
        {"measure": "skew"},  # a distance, and not symmetric
        {"pos": "n"},
        {"among": [*CORPUS[::2], *WORDS[60:]]},
        {"words": ASKED[-3:]},
        {"measure": "hso", "hso_c": 3.5, "hso_k": 0.7, "min_links": 2},
    ],
    ids=str,
)
def test_a_hybrids_thesaurus_by_each_option(hybrid, options):
    check(hybrid, 5, **options)


def test_a_hybrid_whose_wordnet_has_none_of_the_words(net):
    space = wk.Space.from_counts(np.random.default_rng(2).poisson(1, (25, 9)), CORPUS[55:], "abcdefghi")
    check(wk.Hybrid(space, net), 3)


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize(
    "options", [{}, {"measure": "skew"}, {"pos": "n"}, {"words": ["w3/NOUN", "w60"]}], ids=str
)
def test_a_thesaurus_of_concepts(hybrid, size, options):
    check(wk.Concepts(hybrid.space, hybrid.wordnet, concept_size=size), 5, **options)


def test_the_command_lists_the_same(cli, hybrid, tmp_path):
    hybrid.space.save(model := tmp_path / "model.wk")
    cli("thesaurus", model, "--wordnet", tmp_path / "mini.xml", "-k", 4, "-o", out := tmp_path / "out.tsv")
    listed = [[word, other] for word, found in hybrid.thesaurus(4).items() for other, _ in found]
    assert [line.split("	")[:2] for line in out.read_text("utf-8").splitlines()[1:]] == listed
