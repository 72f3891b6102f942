"""Senses, classes and change, on text whose topics are known."""

import random

import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import jensenshannon, pdist

import wordkin as wk
from wordkin.analysis import clusters as clustering

NAMES = "money", "river", "food", "sport", "law", "art", "sky", "war", "farm", "road"
TOPICS = {name: [f"{name}{letter}" for letter in "abcdefghijkl"] for name in NAMES}


def documents(count, seed):
    """`bank` belongs to two topics, and twice as often to the first."""
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(list(TOPICS))
        words = rng.choices([*TOPICS[topic], "the", "of"], [*range(3, 15), 20, 10], k=9)
        if rng.random() < {"money": 0.6, "river": 0.3}.get(topic, 0):
            words[4] = "bank"
        yield " ".join(words)


def topics(words):
    return {word[:-1] for word in words if word[:-1] in TOPICS}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("topics") / "corpus.txt"
    path.write_text("\n".join(documents(4000, 0)), "utf-8")
    return path


@pytest.fixture(scope="module")
def space(corpus):
    return wk.build(corpus, window=3, output=corpus.with_name("model.wk"))


@pytest.fixture(scope="module")
def model(space, corpus):
    return corpus.with_name("model.wk")


@pytest.mark.parametrize(
    "options", [{}, {"window": 3}, {"context": "sentence"}, {"context": "document"}], ids=str
)
def test_senses_sort_neighbours_and_lines(corpus, options):
    space = wk.build(corpus, **options)
    senses = wk.senses(space, "bank", k=24)
    found = [topics(word for word, _ in sense.neighbors) for sense in senses]
    assert found == [{"money"}, {"river"}]
    for sense in senses:
        assert all(score == pytest.approx(space.score("bank", word)) for word, score in sense.neighbors)
    lines = wk.lines(space, "bank", senses=senses, k=None)
    assert len(lines) == space.frequency("bank")
    right = sum(
        line.sense is not None and topics(line.text.split()) == found[line.sense - 1] for line in lines
    )
    assert right > 0.95 * len(lines)


def test_a_minor_sense_gets_neighbours_from_beyond_the_nearest(space):
    assert topics(word for word, _ in space.most_similar("bank", 5)) == {"money"}
    first, second = wk.senses(space, "bank", k=5)
    assert (topics(first.contexts), topics(second.contexts)) == ({"money"}, {"river"})
    assert (len(second.neighbors), topics(word for word, _ in second.neighbors)) == (5, {"river"})


def test_a_corpus_of_nothing_but_the_two_senses():
    rng = random.Random(0)
    texts = [[*rng.sample(TOPICS[topic], 4), "bank"] for topic in ("money", "river") * 200]
    senses = wk.senses(wk.build(texts=texts, window=4), "bank", measure="jsd")
    assert sorted(sorted(topics(dict(sense.neighbors))) for sense in senses) == [["money"], ["river"]]


def test_the_number_of_senses(space):
    assert len(wk.senses(space, "foodl")) == len(wk.senses(space, "bank", groups=1)) == 1


@pytest.mark.parametrize("counts", [[[0, 0], [1, 2]], [[1, 1], [1, 1]], [[3, 0], [0, 2]], [[3, 1], [3, 2]]])
def test_a_word_with_next_to_no_evidence(counts):
    assert len(wk.senses(wk.Space.from_counts(counts, "ab", "xy"), "a", measure="l1")) <= 1


def test_the_commands_for_senses(cli, model):
    assert {row["sense"] for row in cli("senses", model, "Bank").rows} == {"1", "2"}
    assert [row["sense"] for row in cli("lines", model, "bank", "--senses", "-k", 2).rows][:4] == list("1122")
    assert "Sense 2: river" in cli("lines", model, "bank", "--senses", "--format", "table").out
    assert "Add --senses" in cli("lines", model, "bank", "--measure", "lin").err


@pytest.mark.parametrize("measure", ["cosine", "hindle", "skew", "jsd"])
def test_classes_are_the_topics(space, measure):
    found = wk.clusters(
        space, [word for words in TOPICS.values() for word in words], groups=10, measure=measure
    )
    assert sorted(map(sorted, found.classes)) == sorted(TOPICS.values())


def test_the_tree_is_scipys_on_the_same_distances(plain, monkeypatch):
    monkeypatch.setattr(clustering, "_BATCH_WORDS", 7)
    distances = pdist(plain.counts.toarray(), lambda p, q: 2 * jensenshannon(p, q, 2) ** 2)
    found = wk.clusters(plain, measure="jsd", linkage="average")
    assert found.linkage == pytest.approx(hierarchy.linkage(distances, "average"))
    assert len(found.classes) == 6


def test_a_tree_as_text_and_ties_and_infinite_distances():
    counts = [[1, 0, 0], [1, 0, 0], [0, 1, 1], [0, 1, 1], [0, 0, 0]]
    space = wk.Space.from_counts(counts, ["a", "it's", "c", "d", "empty"], "xyz")
    found = wk.clusters(space, groups=3, measure="l1", linkage="average")
    assert found.tree().split("\n") == ["┬─┬─ a", "│ └─ it's", "└─┬─ c", "  └─ d"]
    assert found.newick() == "((a:0,'it''s':0):2,(c:0,d:0):2);"
    assert (found.to_table()["path"], len(found.classes)) == (["00", "01", "10", "11"], 3)
    assert wk.clusters(space, measure="kld", smoothing=0).classes == [["a", "it's"], ["c", "d"]]


def test_the_command_for_classes(cli, model):
    rows = cli("clusters", model, "fooda", "foodb", "rivera", "unknown", "--groups", 2).rows
    assert [(row["cluster"], row["word"]) for row in rows] == [
        ("1", "rivera"),
        ("2", "fooda"),
        ("2", "foodb"),
    ]
    assert cli("clusters", model, "--top", 5, "--tree", "text").out.count("\n") == 5
    assert "from 2 to 20,000" in cli("clusters", model, "fooda").err


@pytest.mark.parametrize("options", [{}, {"window": 3}], ids=str)
@pytest.mark.parametrize("size", [4000, 800])
def test_halves_show_little_change_and_a_swap_comes_first(options, size):
    first, text = wk.build(texts=documents(4000, 1), **options), list(documents(size, 2))
    assert max(wk.compare(first, wk.build(texts=text, **options))["change"]) < 0.25
    swap = {"foodc": "sportk", "sportk": "foodc"}
    second = wk.build(texts=[[swap.get(word, word) for word in line.split()] for line in text], **options)
    changed = wk.compare(first, second)
    assert set(changed["word"][:2]) == set(swap)
    assert changed["change"][1] > 2 * changed["change"][2]
    rows = list(wk.compare(first, second, "foodc", k=4))
    for side, topic in ("first", "food"), ("second", "sport"):
        for kind in ("neighbor", "context"):
            items = {
                row["item"].rpartition(":")[2] for row in rows if (row["kind"], row["side"]) == (kind, side)
            }
            assert topics(items - set(swap)) == {topic}


def test_a_word_that_moves_to_contexts_of_its_own_comes_first(space):
    text = [line for line in documents(4000, 3) if "foodc" not in line] + ["foodc new words only"] * 60
    assert wk.compare(space, wk.build(texts=text, window=3))["word"][0] == "foodc"


def test_a_model_does_not_differ_from_itself(cli, model):
    assert max(float(row["change"]) for row in cli("compare", model, model).rows) < 1e-9
    assert {row["side"] for row in cli("compare", model, model, "bank").rows} == {"both"}


def test_what_cannot_be_compared(space, corpus):
    for options, message in ({"window": 2}, "differ in window"), ({"context": "document"}, "no documents"):
        with pytest.raises(wk.WordkinError, match=message):
            wk.compare(space, wk.build(corpus, **options))
    with pytest.raises(wk.UnknownWordError, match="Did you mean 'bank'"):
        wk.compare(space, wk.build(texts=["the of"] * 5, window=3), "bannk")
