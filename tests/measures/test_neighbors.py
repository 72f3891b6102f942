"""The top k must be what scoring every pair gives."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wordkin.measures.catalogue import MEASURES
from wordkin.measures.engine.ranking import closest

OPTIONS = [
    *({"measure": name} for name, measure in MEASURES.items() if measure.source),
    {"weighting": "pmi"},
    {"measure": "l1", "weighting": "pmi"},
    {"measure": "l2", "weighting": "ppmi", "shared_only": True},
    {"measure": "kld", "smoothing": 0},
    {"measure": "div-max", "smoothing": 0},
    {"measure": "kld", "symmetrize": "closest"},
    {"measure": "crm-mi-add", "beta": 1, "gamma": 0},
    {"measure": "lin", "by_relation": "mean"},
    {"weighting": "pmi", "by_relation": "closest"},
]


def by_scoring_every_pair(space, k, words, among, **options):
    sign = -1 if space.using(**options).kind == "similarity" else 1
    scores = space.score_pairs(product(words, among), **options).reshape(len(words), -1).tolist()
    lists = {}
    for word, row in zip(words, scores, strict=True):
        listed = [(w, s) for w, s in zip(among, row, strict=True) if w != word and s == s and (s or sign > 0)]
        lists[word] = sorted(listed, key=lambda entry: (sign * float(f"{entry[1]:.11e}"), int(entry[0][1:])))[
            :k
        ]
    return lists


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(map(str, options.values())))
@settings(max_examples=15)
@given(
    rows=arrays(np.int64, (8, 9), elements=st.sampled_from([0, 0, 0, 1, 1, 2, 3, 50, 10**8, 10**8 + 1])),
    copies=st.lists(st.integers(0, 8), min_size=12, max_size=12),
    k=st.integers(1, 22),
)
def test_random_matrices_with_empty_and_duplicate_rows(space_of, options, rows, copies, k):
    rows = np.vstack([rows, np.zeros(9, int)])
    space = space_of(np.vstack([rows, rows[copies]]), list("xxxyyyzzz"))
    expected = by_scoring_every_pair(space, k, space.words, space.words, **options)
    assert dict(space.thesaurus(k, **options)) == expected
    assert space.most_similar("w3", k, **options) == expected["w3"]


@pytest.fixture(scope="module")
def zipfian(space_of):
    """Several blocks of words, with dense leading columns and a sparse tail."""
    rates = 400 / np.outer(np.arange(1, 2301) ** 0.6, np.arange(1, 301))
    return space_of(np.random.default_rng(2).poisson(rates), ["x", "y", "z"] * 100)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"measure": "l1"},
        {"measure": "jsd"},
        {"measure": "kld"},
        {"measure": "lin", "by_relation": "mean"},
    ],
)
def test_many_blocks_and_any_number_of_threads(zipfian, options):
    sample = zipfian.words[::97]
    expected = by_scoring_every_pair(zipfian, 20, sample, zipfian.words, **options)
    whole = zipfian.thesaurus(20, threads=1, **options)
    assert {word: whole[word] for word in sample} == expected
    assert dict(zipfian.thesaurus(20, words=sample, **options)) == expected
    threaded = zipfian.thesaurus(20, threads=5, **options)
    np.testing.assert_array_equal(threaded.neighbors, whole.neighbors)
    np.testing.assert_array_equal(threaded.scores, whole.scores)


def test_limits_on_targets_and_candidates_change_no_score(zipfian):
    first = zipfian.words[:40]
    assert dict(zipfian.thesaurus(5, top=40)) == by_scoring_every_pair(zipfian, 5, first, first)
    among = ["w900", "w7", "w1500", "w3"]
    assert zipfian.most_similar("w3", among=among) == by_scoring_every_pair(zipfian, 10, ["w3"], among)["w3"]
    assert zipfian.most_similar("w3", among=[]) == []


def test_a_distance_lists_words_that_share_nothing(space_of):
    space = space_of([[1, 0, 0], [0, 1, 1], [0, 5, 0]])
    assert space.most_similar("w0", measure="l2") == [("w1", pytest.approx(1.5**0.5)), ("w2", 2**0.5)]
    assert space.most_similar("w0", measure="cosine") == []


def test_scores_that_agree_to_twelve_digits_tie():
    scores = np.array([[0.5, 0.5 + 1e-14, np.nan, 0, 0.5 + 1e-11, -0.2]])
    assert closest(scores, 6, "similarity")[0].tolist() == [[4, 0, 1, 5, -1, -1]]
    assert closest(scores, 3, "distance")[0].tolist() == [[5, 3, 0]]


def test_a_thesaurus_as_a_table(golden):
    thesaurus = golden.thesaurus(1, words=["car", "quark"])
    expected = {"word": ["car", "quark"], "neighbor": ["truck", "idea"], "rank": [1, 1]}
    for columns in (thesaurus.to_arrow().to_pydict(), thesaurus.to_pandas().to_dict("list")):
        assert columns.pop("score") == pytest.approx([0.8155602171244, 0.7486709126768])
        assert columns == expected


@pytest.mark.parametrize("k", [1, 2, 7, 100, 499, 500, 999, 1000])
def test_the_closest_whatever_order_they_come_in(k):
    rising, chance = np.arange(1.0, 1001), np.random.default_rng(k)
    tied = chance.choice([1, 2, np.inf], 1000)
    scores = np.array([rising, rising[::-1], np.ones(1000), abs(rising - 500.5), tied, chance.random(1000)])
    for kind, sign in ("similarity", -1), ("distance", 1):
        best = np.argsort(sign * scores, kind="stable")[:, :k]
        np.testing.assert_array_equal(closest(scores, k, kind), (best, np.take_along_axis(scores, best, 1)))
