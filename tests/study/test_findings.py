import numpy as np
import pytest

from wordkin.statistics import corrected
from wordkin.studies.findings import Finding, in_words, of_means, of_resamples
from wordkin.studies.mohammad_hirst.judge import Contrast, Judge, RatedSet, Side


def contrast(seed, noise=(1, 1), copies=1):
    random = np.random.default_rng(seed)
    ratings = random.normal(size=100)
    scores = {name: ratings + size * random.normal(size=100) for name, size in zip("ab", noise, strict=True)}
    sets = [RatedSet(str(n), np.arange(100), ratings) for n in range(copies)]
    judge = Judge([(str(n), "x") for n in range(100)], sets, scores)
    return judge.test(Contrast(Side("a", ["a"]), Side("b", ["b"])))[0]


def test_equal_scorings_are_seldom_told_apart_and_unequal_ones_are():
    assert sum(contrast(seed).significant for seed in range(100)) <= 10
    assert contrast(0, noise=(2, 0.3)).winner == "b"


def test_a_pair_in_several_sets_is_evidence_once():
    assert contrast(0, copies=3).p == pytest.approx(contrast(0).p)


def test_no_difference_is_clear_while_its_interval_holds_zero():
    skewed = np.array([-0.1] * 40 + [1.0] * 960)
    finding = of_resamples("a", "b", (1, 0), skewed, 100)
    assert (finding.interval[0], finding.p, finding.significant) == (-0.1, 0.08, False)


def test_words_follow_from_the_corrected_test():
    tests = [Finding("one", "two", (0.4, 0.5), 50, p=p) for p in (0.01, 0.03, 0.04)]
    assert [test.sentence() for test in corrected(tests)[:2]] == [
        "Two did better than one (0.500 against 0.400, p = 0.030).",
        "The data cannot tell one from two (0.400 and 0.500, p = 0.060).",
    ]
    assert Finding("one", "two", (0.4, 0.5), 50, p=0.01, higher_is_better=False).winner == "one"
    assert "too few items" in of_means("one", "two", np.ones(5), np.zeros(5)).sentence()


def test_three_things_share_a_sentence():
    tests = [
        Finding("x", "y", (0.1, 0.3), 50, p=0.001),
        Finding("x", "z", (0.1, 0.2), 50, p=0.001),
        Finding("y", "z", (0.3, 0.2), 50, p=0.5),
    ]
    assert (
        in_words(tests, "Here")
        == "Here, x (0.100) did worst, and the data cannot tell y (0.300) from z (0.200)."
    )
