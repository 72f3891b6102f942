"""Scores against the golden values, SciPy, the paper's theorems and arithmetic by hand."""

import json
from itertools import product
from math import inf, isnan, log2
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import distance
from scipy.stats import entropy

import wordkin as wk
from wordkin.measures.catalogue import MEASURES

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "golden" / "scores.jsonl").read_text("utf-8").splitlines()
]


def all_scores(space, **options):
    return space.score_pairs(product(space.words, repeat=2), **options).reshape(len(space.words), -1)


@pytest.fixture
def counts():
    return np.random.default_rng(1).poisson(0.8, (12, 40)) * np.arange(1, 41)


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(map(str, case["options"].values())))
def test_golden_scores_and_their_explanations(golden, case):
    options, expected = case["options"], np.array(case["scores"], float)
    np.testing.assert_allclose(all_scores(golden, **options), expected, rtol=1e-9, atol=1e-12)
    for (i, j), score in np.ndenumerate(expected):
        if i in (1, 4, 7) and not isnan(score):
            explanation = golden.explain(golden.words[i], golden.words[j], **options)
            sums = {name: sum(explanation.evidence[name]) for name in explanation.totals}
            assert sums == pytest.approx(explanation.totals)
            assert score_from(sums, **options) == pytest.approx(score, rel=1e-9, abs=1e-12)


def score_from(totals, beta=0.5, gamma=0.5, symmetrize=None, **_):
    match totals:
        case {"score": score}:
            return score
        case {"squared distance": square}:
            return square**0.5
        case {"numerator": numerator, "denominator": denominator}:
            return numerator and numerator / denominator
        case {"precision": p, "recall": r}:
            mixes = [beta * p + (1 - beta) * r, beta * r + (1 - beta) * p]
            return gamma * (p and 2 * p * r / (p + r)) + (1 - gamma) * (
                max(mixes) if symmetrize else mixes[0]
            )


def test_the_golden_cases_cover_all_thirty_measures():
    built_in = {name for name, measure in MEASURES.items() if measure.source}
    assert {case["options"]["measure"] for case in CASES} == built_in
    assert len(built_in) == 30


def test_declared_symmetry_is_what_the_golden_values_show():
    for case in CASES:
        options, scores = case["options"], np.array(case["scores"], float)
        if set(options) <= {"measure", "weighting"} and not options["measure"].startswith("crm"):
            assert MEASURES[options["measure"]].symmetric == np.allclose(scores, scores.T, equal_nan=True)


@pytest.mark.parametrize(
    ("options", "reference"),
    [
        ({"measure": "cosine", "weighting": "cp"}, lambda p, q: 1 - distance.cosine(p, q)),
        ({"measure": "l1"}, distance.cityblock),
        ({"measure": "l2"}, distance.euclidean),
        ({"measure": "jaccard", "weighting": "binary"}, lambda p, q: 1 - distance.jaccard(p > 0, q > 0)),
        ({"measure": "dice", "weighting": "binary"}, lambda p, q: 1 - distance.dice(p > 0, q > 0)),
        ({"measure": "dice", "weighting": "cp"}, lambda p, q: np.minimum(p, q).sum()),
        ({"measure": "jsd"}, lambda p, q: 2 * distance.jensenshannon(p, q, base=2) ** 2),
        ({"measure": "kld", "smoothing": 0}, lambda p, q: entropy(p, q, base=2)),
        ({"measure": "skew"}, lambda p, q: entropy(p, 0.99 * q + 0.01 * p, base=2)),
        ({"measure": "skew", "alpha": 1}, lambda p, q: entropy(p, q, base=2)),
    ],
)
def test_scipy_agrees(space_of, counts, options, reference):
    counts[3] += counts[2]  # so that some kld is finite
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    expected = [[reference(p, q) for q in probabilities] for p in probabilities]
    np.testing.assert_allclose(all_scores(space_of(counts), **options), expected, rtol=1e-10, atol=1e-13)


def test_identities(space_of, counts):
    space = space_of(counts)
    jaccard, dice = all_scores(space, measure="jaccard"), all_scores(space, measure="dice")
    np.testing.assert_allclose(dice, 2 * jaccard / (1 + jaccard))  # Theorem 1
    np.testing.assert_allclose(all_scores(space, measure="crm-mi-dw", gamma=1), dice)  # Theorem 2
    l1 = all_scores(space, measure="l1")
    np.testing.assert_allclose(all_scores(space, measure="crm-token-dw"), 1 - l1 / 2)  # §4.6


def test_a_word_with_no_counts_has_no_score(space_of):
    space = space_of([[2, 0], [1, 1], [0, 0]])
    for name in ("cosine", "l1", "jsd", "lin"):
        assert isnan(space.score("w0", "w2", measure=name))
        assert space.most_similar("w2", measure=name) == []
        assert "w2" not in dict(space.most_similar("w0", measure=name))


def test_near_duplicates_keep_their_precision(space_of):
    space = space_of([[100_000_000, 200_000_000], [100_000_001, 200_000_000]])
    assert 0 <= space.score("w0", "w1", measure="jsd") <= 1e-14
    gap = 2 / 3 / 300_000_001  # in each of the two probabilities
    assert space.score("w0", "w1", measure="l2") == pytest.approx(gap * 2**0.5, rel=1e-6)


def test_divergences_by_hand(space_of):
    assert space_of([[1, 1, 0], [0, 1, 1]]).score("w0", "w1", measure="jsd") == 1
    space = space_of([[1, 1, 2], [1, 1, 0]])
    assert space.score("w1", "w0", measure="kld", smoothing=0) == 1
    assert space.score("w0", "w1", measure="kld", smoothing=0) == inf
    assert space.score("w0", "w1", measure="skew") == pytest.approx(
        0.5 * log2(0.25 / 0.4975) + 0.5 * log2(100)
    )
    assert space.score("w0", "w1", measure="kld-common") == -0.5


def test_rounding_stays_in_range(space_of, counts):
    assert space_of([[1, 1, 1]]).score("w0", "w0", weighting="count") <= 1
    apart = space_of(np.block([[counts, 0 * counts], [0 * counts, counts]]))
    assert all_scores(apart, measure="l1").max() == all_scores(apart, measure="jsd").max() == 2
    assert all_scores(apart, measure="lin").max() == 1


def test_unknown_words(golden):
    assert np.isnan(golden.score_pairs([("car", "lorry"), ("Car", "truck")])).tolist() == [True, False]
    with pytest.raises(wk.UnknownWordError, match=r"'banan' is not in the model.*'banana'"):
        golden.score("banan", "car")
    with pytest.raises(wk.WordkinError, match="two words each"):
        golden.score_pairs(["ab", "cd"])


@pytest.mark.parametrize("dtype", ["<U12", ">U30"])
def test_pairs_in_an_array_score_as_in_a_list(dtype):
    words = ["a", "a\0b", "café", "\u07ff\u0800", "слово", "词", "\uffff\U00010000", "\ud800", "twelve bytes"]
    counts = np.random.default_rng(0).integers(1, 9, (len(words), 6))
    space = wk.Space.from_counts(counts, words, "uvwxyz")
    pairs = list(product([*words, "a\0c", "Café", ""], repeat=2)) * 120  # several batches
    array = np.array(pairs, dtype)
    assert space.array_index.find(np.array(words, dtype), 1).tolist() == list(range(len(words)))
    np.testing.assert_array_equal(space.score_pairs(array), space.score_pairs(pairs))
    np.testing.assert_array_equal(space.score_pairs(array[::-2, ::-1]), space.score_pairs(pairs)[::-2])
    assert space.score_pairs(array[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "cos"}, "Unknown measure 'cos'. Choose from: cosine, l1"),
        ({"weighting": "tf"}, "Unknown weighting 'tf'. Choose from: binary"),
        ({"measure": "jsd", "weighting": "pmi"}, "does not take the weighting 'pmi'. It takes: cp"),
        ({"measure": "crm-mi-dw", "weighting": "cp"}, "It takes: pmi, ppmi"),
        ({"measure": "cosine", "alpha": 0.5}, "does not take alpha. It takes cds, shift"),
        ({"measure": "l1", "cds": 0.75}, "does not take cds"),
        ({"measure": "skew", "alpha": 1.5}, "alpha must be a number from 0 to 1"),
        ({"measure": "kld", "smoothing": float("nan")}, "smoothing must be a number"),
        ({"measure": "skew", "alpha": [1]}, "alpha must be a number"),
        ({"symmetrize": "max"}, "closest, farthest, mean"),
        ({"measure": "l1", "by_relation": "mean"}, "applies to: cosine, jaccard"),
        ({"measure": "lin", "shared_only": True}, "applies to: l1, l2"),
        ({"pos": "noun"}, "parts of speech"),
    ],
)
def test_bad_options_list_what_is_valid(golden, options, message):
    with pytest.raises(wk.WordkinError, match=message):
        golden.score("car", "truck", **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, -1]], ["a"], ["x", "y"]), "holds -1"),
        (([[1, np.nan]], ["a"], ["x", "y"]), "holds nan"),
        (([[1], [1]], ["a", "a"], ["x"]), "'a' more than once"),
        (([[1, 1]], ["a"], ["x"]), "needs 2 contexts"),
        (([1, 1], ["a"], ["x", "y"]), "two-dimensional"),
        (([[1]], [1], ["x"]), "must be strings"),
    ],
)
def test_bad_counts_are_refused(arguments, message):
    with pytest.raises(wk.WordkinError, match=message):
        wk.Space.from_counts(*arguments)


def test_duplicate_entries_add_up_without_overflow():
    from scipy.sparse import coo_array

    matrix = coo_array((np.array([2**31 - 1, 1], np.int32), ([0, 0], [0, 0])), shape=(1, 1))
    assert wk.Space.from_counts(matrix, ["a"], ["x"]).counts[0, 0] == 2**31
    assert matrix.data.tolist() == [2**31 - 1, 1]
