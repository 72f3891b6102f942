"""The default scorings: the blend, and cosine in a reduced space."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import wordkin as wk
from wordkin.scorers import shards


@pytest.mark.parametrize("preset", ["default", "similar", "related"])
def test_words_of_one_kind_find_each_other(planted_texts, preset):
    space = wk.build(texts=planted_texts, preset=preset)
    for kind in range(0, 60, 7):
        found = [word for word, _ in space.most_similar(f"k{kind}w0", 4)]
        assert all(word.startswith((f"k{kind}w", f"m{kind}x")) for word in found)
        assert preset == "related" or sorted(found) == [f"k{kind}w{n}" for n in range(1, 5)]


def test_a_views_part_is_its_scaled_cosine_by_dense_arithmetic(planted_texts):
    space = wk.build(texts=list(dict.fromkeys(planted_texts)))  # no repeats, and no word twice in a document
    counts = space.counts.toarray()
    background = np.repeat(space.model.frequencies, 2) ** 0.75
    background /= background.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.nan_to_num(np.log2(counts / counts.sum(1, keepdims=True) / background / 2.5).clip(0))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(1e-30)
    cosines = weights @ weights.T
    np.fill_diagonal(cosines, 0)
    crowding = np.sort(cosines)[:, -4:].mean(1)  # one in 140 of these 571 words
    crowding /= (space.model.frequencies / 20).clip(max=1) ** 0.4
    i, j = (space.words.index(word) for word in ("k3w0", "k3w1"))
    part = sum(row["score"] for row in space.explain("k3w0", "k3w1").evidence if row["view"] == "primary")
    assert part == pytest.approx(0.2 * cosines[i, j] / np.sqrt(crowding[i] * crowding[j]), rel=3e-3)  # 8 bits


def test_the_parts_add_up_and_most_are_contexts(planted):
    why = planted.explain("k3w0", "k3w1")
    assert sum(why.evidence["score"]) == pytest.approx(planted.score("k3w1", "k3w0"), rel=1e-12)
    (reduced,) = (row["score"] for row in why.evidence if row["view"] == "reduced")
    assert 0 < reduced < why.score / 2


@pytest.mark.parametrize("options", [{}, {"window": 2, "dimensions": 20}])
def test_neighbours_are_what_scoring_every_pair_gives(planted_texts, options):
    space = wk.build(texts=planted_texts, **options)
    scores = space.score_pairs(product(space.words, repeat=2)).reshape(len(space.words), -1)
    np.fill_diagonal(scores, -np.inf)
    thesaurus = space.thesaurus(5)
    np.testing.assert_array_equal(thesaurus.scores, -np.sort(-scores)[:, :5])
    assert thesaurus["k1w1"] == space.most_similar("k1w1", 5)


def test_a_reduced_space_scores_by_the_cosine_of_its_vectors(planted_texts):
    space = wk.build(texts=planted_texts, window=2, dimensions=20)
    a, b = space.model.arrays["reduced"][[40, 300]].astype(float)
    why = space.explain(space.words[40], space.words[300])
    assert why.score == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-7)
    assert sum(why.evidence["score"]) == pytest.approx(why.score)
    assert space.score("the", "the") <= 1


def test_a_saved_model_and_any_threads_give_the_same_scores(planted, planted_texts, tmp_path):
    wk.build(texts=planted_texts, threads=3, output=tmp_path / "m.wk")
    np.testing.assert_array_equal(wk.load(tmp_path / "m.wk").thesaurus(3).scores, planted.thesaurus(3).scores)


def test_a_few_sentences_are_enough():
    space = wk.build(texts=["the cat drinks milk", "the dog drinks milk", "a bus needs fuel"], min_count=1)
    assert space.most_similar("cat", 1)[0][0] == "dog"
    assert wk.build(texts=["a a"], min_count=1).most_similar("a") == []


def test_a_damaged_blend_is_an_error_and_named_measures_still_work(planted):
    space = wk.Space(replace(planted.model, blend=replace(planted.model.blend, shares={"nowhere": 1})))
    with pytest.raises(wk.WordkinError, match="damaged"):
        space.score("k1w1", "k1w2")
    assert space.score("k1w1", "k1w2", measure="lin") > 0


@pytest.mark.parametrize("options", [{}, {"measure": "l1"}, {"measure": "kld"}, {"measure": "lin"}])
def test_a_thesaurus_in_shards_is_the_same(planted, options, monkeypatch):
    start = shards.Shards.__init__

    def cramped(self, *arguments):
        start(self, *arguments)
        self.room = int(self.costs.sum()) // 2

    monkeypatch.setattr(shards.Shards, "__init__", cramped)
    words = planted.words[::-2]
    parts = list(planted.thesaurus_parts(7, words, **options))
    assert len(parts) > 2
    expected = planted.thesaurus(7, words, **options)
    assert [item for part in parts for item in part.items()] == list(expected.items())


def test_too_little_memory_says_how_much_would_do(planted):
    with pytest.raises(wk.WordkinError, match=r"at least --memory \d+M"):
        next(planted.thesaurus_parts(memory="50M"))


def test_words_with_the_same_contexts_are_close_in_a_tiny_corpus():
    space = wk.build(texts=["the cat sleeps", "the dog sleeps"] * 5)
    assert space.most_similar("cat", 1) == [("dog", space.score("cat", "cat"))]
