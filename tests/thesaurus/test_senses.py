"""What heads a sense, sorting other words by sense, and facets, on text whose topics are known."""

import random

import numpy as np
import pytest

import wordkin as wk
from wordkin.analysis.sense_groups import sense_groups

NAMES = "money", "river", "food", "sport", "law", "art", "sky", "war", "farm", "road"
TOPICS = {name: [f"{name}{letter}" for letter in "abcdefghijkl"] for name in NAMES}
FIRMS = [f"Firm{letter}" for letter in "abcdefghijkl"]


def topics(words):
    return {word[:-1] for word in words}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """`bank` stands among names more often than among the words of either of its topics."""
    rng, texts = random.Random(0), []
    for _ in range(4000):
        topic = rng.choice([*NAMES, "firm"])
        words = rng.choices([*TOPICS.get(topic, FIRMS), "the", "of"], [*range(3, 15), 20, 10], k=9)
        if rng.random() < {"firm": 0.6, "money": 0.5, "river": 0.4}.get(topic, 0):
            words[4] = "bank"
        texts.append(" ".join(["the", *words]))
    path = tmp_path_factory.mktemp("senses") / "model.wk"
    wk.build(texts=texts, output=path)
    return path


@pytest.fixture(scope="module")
def space(path):
    return wk.load(path)


def test_names_do_not_lead(space):
    senses = wk.senses(space, "bank", 20)
    assert [topics(sense.contexts) for sense in senses] == [{"money"}, {"river"}, {"firm"}]
    assert [topics(dict(sense.neighbors[:8])) for sense in senses] == [{"money"}, {"river"}, {"firm"}]


def test_any_word_is_assigned_to_its_sense(space):
    senses = wk.senses(space, "bank")
    words = ["moneya", "Riverb", "left:riverc", "firmd", "bank", "unheard", ""]
    assert senses.assign(words) == [1, 2, 2, 3, None, None, None]
    assert senses.fits(words).sum(axis=1) == pytest.approx([1, 1, 1, 1, 0, 0, 0])
    assert senses.assign([]) == []
    for sense in senses:
        assert set(senses.assign(dict(sense.neighbors[:8]))) == {sense.number}


def test_groups_about_one_thing_are_joined():
    """Three blocks, each closest to itself. The first two are also much like each other."""
    blocks = np.repeat(np.arange(3), 15)
    likeness = np.array([[0.5, 0.4, 0.05], [0.4, 0.5, 0.05], [0.05, 0.05, 0.5]])[np.ix_(blocks, blocks)]
    likeness *= 1 - np.eye(45)
    found = sense_groups(likeness, np.ones(45), None)
    assert [sorted(set(blocks[group])) for group in found] == [[0, 1], [2]]
    assert len(sense_groups(likeness, np.ones(45), 3)) == 3


@pytest.mark.parametrize(
    ("respect", "topic"),
    [
        ({"sense": 1}, "money"),
        ({"sense": 2}, "river"),
        ({"sense": "riverc"}, "river"),
        ({"contexts": ["Riverc", "riverd"]}, "river"),
        ({"contexts": "moneyk"}, "money"),
    ],
    ids=str,
)
def test_a_facet_keeps_to_its_respect(space, respect, topic):
    words, scores = zip(*wk.facet(space, "bank", 8, **respect), strict=True)
    assert (len(words), topics(words)) == (8, {topic})
    assert list(scores) == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1


def test_a_facet_obeys_the_filters(space):
    found = wk.facet(
        space, "bank", contexts="riverc", among=["moneya", "rivera", "riverb"], exclude=["riverb"]
    )
    assert found[0][0] == "rivera"
    assert set(dict(found)) <= {"moneya", "rivera"}


def test_closeness_in_one_respect_is_not_transitive():
    """The example of Mohammad and Hirst §6.4."""
    contexts = ["obl_with:open", "obl_with:enter", "conj:cipher", "obj:crack", "obj:eat"]
    counts = [[9, 9, 0, 0, 0], [9, 9, 9, 9, 0], [0, 0, 9, 9, 0], [0, 0, 0, 0, 200]]
    words, relations = ["key", "password", "encryption", "cake"], [c.partition(":")[0] for c in contexts]
    space = wk.Space.from_counts(counts, words, contexts, relations)
    assert list(dict(wk.facet(space, "password", contexts="open"))) == ["key"]
    assert list(dict(wk.facet(space, "password", contexts="obj:crack"))) == ["encryption"]
    with pytest.raises(wk.WordkinError, match="'crack' is not a context of 'key'"):
        wk.facet(space, "key", contexts="crack")


def test_the_command(cli, path, space):
    for flags, respect in (
        (["--sense", 2], {"sense": 2}),
        (["--contexts", "rivera, riverb"], {"contexts": TOPICS["river"][:2]}),
    ):
        rows = cli("similar", path, "Bank", "-k", 3, *flags).rows
        assert [(row["word"], row["rank"]) for row in rows] == [("bank", rank) for rank in "123"]
        assert [(row["neighbor"], float(row["score"])) for row in rows] == wk.facet(
            space, "bank", 3, **respect
        )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--sense", 9], "from 1 to 3"),
        (["--sense", "unheard"], "Nothing ties 'unheard'"),
        (["--contexts", "unheard"], "'unheard' is not a context"),
        (["--sense", 1, "--contexts", "rivera"], "either as a sense or as contexts"),
        (["--groups", 2], "either as a sense or as contexts"),
        (["--groups", 2, "--contexts", "rivera"], "goes with sense"),
    ],
)
def test_mistakes(cli, path, flags, message):
    outcome = cli("similar", path, "bank", *flags)
    assert (outcome.code, message in outcome.err) == (2, True)
