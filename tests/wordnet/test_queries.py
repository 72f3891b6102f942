"""Neighbours, options and the command line."""

import math

import pytest

import wordkin as wk
from wordkin.wordnet.measures import MEASURES


@pytest.fixture
def path(lmf):
    synsets = {"top-n": "thing", "pet-n": "pet", "cat-n": "cat:2 puss", "dog-n": "dog:9", "ant-n": "ant"}
    links = "pet-n hypernym top-n, cat-n hypernym pet-n, dog-n hypernym pet-n, ant-n hypernym pet-n"
    return lmf(synsets | {"pet-v": "pet stroke"}, links)


@pytest.fixture
def net(path):
    return wk.WordNet.load(path)


def test_ties_go_to_the_more_often_tagged(net):
    assert [word for word, _ in net.most_similar("cat")] == ["puss", "pet", "dog", "ant", "thing"]
    assert [word for word, _ in net.most_similar("cat", among=["thing", "ants", "Dog", "cat"])] == [
        "dog",
        "thing",
        "ants",
    ]


def test_a_form_is_not_its_own_neighbour_but_a_sense_lists_its_words(net):
    assert net.most_similar("cats", 1) == [("puss", 1)]
    assert net.most_similar("cat.n.01", 2) == [("cat", 1), ("puss", 1)]


def test_pos_limits_senses(net):
    assert net.most_similar("pet", pos="v") == [("stroke", 1)]
    assert "stroke" not in dict(net.most_similar("pet", pos="NOUN"))
    assert net.most_similar("pet", pos="r") == []


@pytest.mark.parametrize("measure", MEASURES)
def test_neighbours_are_what_scoring_every_word_gives(net, measure):
    sign = -1 if MEASURES[measure].kind == "similarity" else 1
    for word, listed in net.thesaurus(3, measure=measure).items():
        scores = [(other, net.score(word, other, measure=measure)) for other in net.words if other != word]
        scores = [(other, score) for other, score in scores if not math.isnan(score) and (score or sign > 0)]
        assert listed == sorted(scores, key=lambda item: sign * item[1])[:3]


def test_relations_in_order_of_precedence(net):
    seconds = ["puss", "pet", "dog", "thing", "zzz"]
    assert net.relations(["cat"] * 5, seconds) == ["synonym", "hypernym", "co-hyponym", "none", "none"]
    assert net.relation("pet", "cats") == "hyponym"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "cosine"}, "Choose from: rada"),
        ({"weighting": "ppmi"}, "does not apply to this wordnet"),
        ({"min_links": 2}, "hso alone"),
        ({"measure": "hso", "min_links": 6}, "from 1 to 5"),
        ({"pos": "DET"}, "one pos, not DET"),
    ],
)
def test_bad_options(net, options, message):
    with pytest.raises(wk.WordkinError, match=message):
        net.score("cat", "dog", **options)


def test_unknown_words_get_suggestions(net):
    with pytest.raises(wk.UnknownWordError, match="Did you mean 'stroke'"):
        net.score("strooke", "pet")


def test_command_line(cli, path):
    assert cli("score", f"wordnet:{path}", "cat", "dog", "--measure", "rada").rows[0]["score"] == "2.0"
    assert cli("similar", f"wordnet:{path}", "pet", "--pos", "v").rows[0]["neighbor"] == "stroke"
    assert "pet.n.01" in cli("explain", f"wordnet:{path}", "cat", "dog").out
    assert cli("score", "wordnet:/no/such/folder", "cat", "dog").code == 2
