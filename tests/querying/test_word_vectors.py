"""Vectors, matrices, distances, sums and phrases, against NumPy, SciPy, scikit-learn and gensim."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import braycurtis, jensenshannon, pdist, squareform

import wordkin as wk

METRICS = ["cosine", "l1", "l2", "jaccard", "jsd", "dif-avg", "div"]
COUNTS = np.random.default_rng(0).poisson(1.5, (30, 12))
WORDS = [f"w{n}" for n in range(30)]
KINDRED = [f"k{kind}w{n}" for kind in range(4) for n in range(5)]


@pytest.fixture(scope="module")
def counted():
    return wk.Space.from_counts(COUNTS, WORDS, map(str, range(12)))


@pytest.fixture(scope="module")
def dense():
    return wk.Vectors(WORDS, np.random.default_rng(1).normal(size=(30, 8)) * np.arange(1, 31)[:, None])


@pytest.fixture
def net(tmp_path):
    (tmp_path / "net.tsv").write_text("w0\tanimal\nw1\tanimal\nw2\tw1\n", encoding="utf-8")
    return wk.WordNet.load(tmp_path / "net.tsv")


def as_gensim(scorer):
    keyed = pytest.importorskip("gensim.models").KeyedVectors(scorer.vectors().shape[1])
    keyed.add_vectors(list(scorer.words), scorer.vectors())
    return keyed


def assert_same_neighbors(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


def assert_metric(d):
    assert (d == d.T).all()
    assert not d.diagonal().any()
    assert (d >= 0).all()
    assert (d[:, None, :] <= d[:, :, None] + d[None, :, :] + 1e-7).all()


# Vectors


def test_a_default_models_vectors_are_its_reduced_space_at_unit_length(planted):
    codes = planted.model.arrays["reduced"].astype(float)
    assert planted.vectors().dtype == np.float32
    np.testing.assert_allclose(planted.vectors(), codes / np.linalg.norm(codes, axis=1)[:, None], atol=1e-6)


def test_the_cosines_of_other_models_vectors_are_their_scores(planted_texts, counted, dense):
    for scorer in wk.build(texts=planted_texts, window=2, dimensions=20), counted, dense:
        words = scorer.words[:30]
        cosines = 1 - squareform(pdist(scorer.vectors(words), "cosine"))
        np.testing.assert_allclose(cosines, scorer.matrix(words), atol=1e-5)


def test_pooled_vectors_give_way_to_the_counts(planted):
    pooled = wk.Space(replace(planted.model, blend=replace(planted.model.blend, pooled=True)))
    plain = wk.Space.from_counts(planted.counts, planted.words, map(str, range(len(planted.contexts))))
    np.testing.assert_allclose(pooled.vectors(), plain.vectors(), atol=1e-5)
    assert (pooled.matrix(KINDRED) == planted.matrix(KINDRED)).all()


def test_vectors_come_in_the_order_asked_and_are_the_callers_own(counted):
    every = counted.vectors()
    assert (counted.vectors(["w3", "W1", "w3"]) == every[[3, 1, 3]]).all()
    assert counted.vectors([]).shape == (0, 12)
    every[:] = 0
    assert counted.vectors().any()
    with pytest.raises(wk.WordkinError, match="'zebra' is not in the model"):
        counted.vectors(["w1", "zebra"])


def test_the_export_and_gensim_get_the_same_vectors(planted, tmp_path):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    wk.export(planted, tmp_path / "v", "word2vec", binary=True)
    converted = planted.to_gensim()
    for theirs in keyed.load_word2vec_format(tmp_path / "v", binary=True), converted:
        assert theirs.index_to_key == list(planted.words)
        assert (theirs.vectors == planted.vectors()).all()
    assert converted.get_vecattr("the", "count") == 9000
    converted.vectors[:] = 0
    assert planted.vectors().any()


def test_a_missing_gensim_is_named(counted, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(wk.WordkinError, match="pip install gensim"):
        counted.to_gensim()


def test_a_wordnet_has_neither_vectors_nor_distances(counted, net):
    for scorer in net, wk.Hybrid(counted, net):
        with pytest.raises(wk.WordkinError, match="no word vectors"):
            scorer.most_similar(positive=["w0", "w1"])
        with pytest.raises(wk.WordkinError, match="no true distance"):
            scorer.distances(["w0", "w1"])


# Matrices and distances


def test_a_matrix_holds_the_score_of_each_pair(counted, dense, net):
    words, among = ["w2", "zebra", "W0", "w2"], ["w1", "w0", "yak"]
    scorers = counted, dense, net, wk.Hybrid(counted, net), wk.Concepts(counted, net)
    for scorer, options in (counted, {"measure": "skew", "alpha": 0.9}), *((s, {}) for s in scorers):
        found = scorer.matrix(iter(words), np.array(among), **options)
        pairs = scorer.score_pairs([(a, b) for a in words for b in among], **options)
        np.testing.assert_allclose(found, pairs.reshape(4, 3), atol=1e-12)
        assert np.isnan(found).sum() == 6
        np.testing.assert_array_equal(scorer.matrix(words), scorer.matrix(words, words))
        assert scorer.matrix([], among).shape == (0, 3)


@pytest.mark.parametrize("job", ["matrix", "distances"])
@pytest.mark.parametrize(
    ("words", "message"),
    [(["w0"] * 22_361, "limit of 500,000,000"), (["w0", 3], "string, not 3"), (None, "list of words")],
)
def test_bad_lists_are_refused(counted, job, words, message):
    with pytest.raises(wk.WordkinError, match=message):
        getattr(counted, job)(words)


@pytest.mark.parametrize("measure", METRICS)
def test_named_distances_are_metrics(counted, measure):
    found = counted.distances([*WORDS, "w0"], measure=measure)
    assert_metric(found)
    assert np.count_nonzero(found) == 31 * 30 - 2


@pytest.mark.parametrize(
    ("measure", "reference"),
    [
        ("cosine", lambda p, q: np.linalg.norm(p / np.linalg.norm(p) - q / np.linalg.norm(q))),
        ("l1", "cityblock"),
        ("l2", "euclidean"),
        ("jaccard", lambda p, q: 2 * braycurtis(p, q) / (1 + braycurtis(p, q))),
        ("jsd", lambda p, q: 2**0.5 * jensenshannon(p, q, base=2)),
        ("dif-avg", lambda p, q: abs(p**2 - q**2).sum() / 2),
    ],
)
def test_distances_agree_with_scipy(counted, measure, reference):
    expected = pdist(COUNTS / COUNTS.sum(axis=1, keepdims=True), reference)
    found = counted.distances(WORDS, measure=measure, weighting="cp")
    np.testing.assert_allclose(squareform(found), expected, atol=1e-7)


def test_the_default_distance_is_euclidean_even_with_names(planted):
    names = np.random.default_rng(0).random(len(planted.words), np.float32)
    space = wk.Space(replace(planted.model, arrays={**planted.model.arrays, "names": names}))
    words = [*KINDRED, *space.words[:60]]
    points = np.linalg.cholesky(space.matrix(words))  # which fails unless the scores are positive definite
    assert_metric(space.distances(words))
    expected = pdist(points / np.linalg.norm(points, axis=1)[:, None])
    np.testing.assert_allclose(squareform(space.distances(words)), expected, atol=1e-7)


def test_scipy_and_scikit_learn_find_the_planted_kinds(planted):
    found = planted.distances(KINDRED)
    labels = fcluster(linkage(squareform(found), "average"), 4, "maxclust").reshape(4, 5)
    assert sorted(labels.tolist()) == [[n] * 5 for n in range(1, 5)]
    clustering = pytest.importorskip("sklearn.cluster").AgglomerativeClustering
    labels = clustering(4, metric="precomputed", linkage="average").fit_predict(found).reshape(4, 5)
    assert sorted(labels.tolist()) == [[n] * 5 for n in range(4)]


def test_other_measures_are_refused_by_name(counted):
    for measure in set(counted.measures) - set(METRICS):
        with pytest.raises(wk.WordkinError, match=f"^{measure} is not a true distance"):
            counted.distances(WORDS, measure=measure)
    with pytest.raises(wk.WordkinError, match=r"l1 \(shared_only\) is not"):
        counted.distances(WORDS, measure="l1", shared_only=True)
    with pytest.raises(wk.WordkinError, match="not finite"):
        counted.distances(WORDS, measure="div", smoothing=0)


@pytest.mark.parametrize("measure", METRICS)
@pytest.mark.parametrize("word", ["void", "zebra"])
def test_a_word_with_no_distance_is_named(model, word, measure):
    with pytest.raises(wk.WordkinError, match=f"'{word}'"):
        wk.load(model).distances(["cat", word], measure=measure)


# Sums


@pytest.mark.parametrize(
    "asked",
    [
        {"positive": ["w1", "w2"], "negative": ["w3"]},
        {"positive": "w1", "negative": "w3"},
        {"positive": ["w4"]},
        {"negative": ["w4", "w5"]},
        {"positive": [("w1", 2.5), "w2"], "negative": [("w3", -0.5), ("w9", 0.25)]},
        {"positive": [np.arange(8.0) / 10, "w2"]},
        {"positive": np.arange(8.0)},
    ],
)
def test_sums_agree_with_gensim(dense, asked):
    assert_same_neighbors(dense.most_similar(**asked, k=99), as_gensim(dense).most_similar(**asked, topn=99))


def test_a_models_sums_agree_with_gensim(planted):
    positive, negative = ["k1w1", "k2w2"], ["k1w2"]
    expected = planted.to_gensim().most_similar(positive, negative, topn=4)
    assert_same_neighbors(planted.most_similar(positive=positive, negative=negative, k=4), expected)
    assert_same_neighbors(planted.most_similar(positive, 4, negative=negative), expected)


def test_filters_apply_to_sums(dense):
    def nearest(**options):
        return dense.most_similar(positive=["w1", "w2"], negative=["w3"], k=30, **options)

    every = nearest()
    assert nearest(among=["w1", "w7", "w8"]) == [pair for pair in every if pair[0] in ("w7", "w8")]
    assert nearest(top=6, exclude=["w4"]) == [pair for pair in every if pair[0] in ("w0", "w5")]
    assert nearest(min_score=every[4][1]) == every[:5]
    assert nearest(among=["w1"]) == []
    mice = wk.Vectors(["mouse", "mice", "rat", "void"], [[1, 0], [1, 0.1], [1, 1], [0, 0]])
    assert mice.most_similar(positive=["mouse"], fold_inflections="en") == [("rat", pytest.approx(0.5**0.5))]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "needs a word"),
        ({"positive": []}, "both empty"),
        ({"word": "w1", "positive": ["w2"]}, "not both"),
        ({"positive": ["w1"], "negative": ["W1"]}, "add up to nothing"),
        ({"positive": ["zebra"]}, "'zebra' is not in"),
        ({"positive": [3]}, "must be a string"),
        ({"positive": [("w1", "w2")]}, "weight must be a number"),
        ({"positive": [np.ones(3)]}, "12 finite numbers"),
        ({"positive": ["w1"], "measure": "lin"}, "measure does not apply"),
        ({"positive": ["w1"], "mutual": True}, "mutual"),
        ({"positive": ["w1"], "k": 0}, "k must be"),
    ],
)
def test_bad_sums_are_refused(counted, asked, message):
    with pytest.raises(wk.WordkinError, match=message):
        counted.most_similar(**asked)


def test_forms_that_cancel_are_an_error():
    texts = ["they walk to the town", "she walked to the river", "we talk to a king", "he talked to a queen"]
    asked = {"positive": ["walked", "talk"], "negative": ["walk"]}
    with pytest.raises(wk.WordkinError, match=r"'walked' and 'walk' both count as 'walk'.*--keep-forms"):
        wk.build(texts=texts, min_count=1, language="en").most_similar(**asked)
    assert "talked" in dict(wk.build(texts=texts, min_count=1, keep_forms=True).most_similar(**asked, k=30))


# Phrases


def test_phrases_agree_with_gensim(dense, planted):
    for scorer in dense, planted:
        a, b, c = scorer.words[5:8]
        expected = pytest.approx(as_gensim(scorer).n_similarity([a, b, a], [c]), abs=1e-6)
        assert scorer.score_phrases([a, b, "zebra", a], [c]) == expected
        assert scorer.score_phrases(f"{a.upper()},{b} (zebra)\n{a}!", c) == expected


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ({"terms": ["new york"]}, "New York, cats", ["new york", "cats"]),
        ({"tokenizer": "whitespace"}, "c++ cats", ["c++", "cats"]),
        ({}, "c++ cats", ["c", "cats"]),
        ({"lemmatize": "en"}, "Cats ran", ["cat", "run"]),
        ({"stop_words": ["in"]}, "in york", ["york"]),
    ],
)
def test_a_phrase_is_cut_as_the_corpus_was(options, text, words):
    texts = ["cats ran in new york", "c++ is new to old dogs", "york has c and cats"]
    space = wk.build(texts=texts, window=2, min_count=1, **options)
    assert space.score_phrases(text, words) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("phrase", "message"),
    [("zebra yak", "No word .* 'zebra', 'yak'"), ("", "no words"), ("?!", "no words"), (3, "list of words")],
)
def test_a_phrase_needs_a_known_word(counted, phrase, message):
    with pytest.raises(wk.WordkinError, match=message):
        counted.score_phrases("w1", phrase)
