import numpy as np
import pytest
from scipy import stats

from wordkin import statistics


def test_correlations_with_ties_and_infinity():
    values = np.array([[1, 2], [1, 3], [2, 2], [5, 9], [-np.inf, 0.0]])
    assert statistics.estimate(statistics.rank_correlation, values) == pytest.approx(
        stats.spearmanr(values).statistic
    )
    assert np.isnan(statistics.pearson(*values.T))


def test_resampled_spearman_is_scipys_on_each_resample():
    random = np.random.default_rng(1)
    scores, ratings = random.integers(8, size=(3, 40)).astype(float), random.integers(6, size=40)
    scores[0, :5] = -np.inf
    drawn = random.integers(40, size=(10, 40))
    draws = np.array([np.bincount(row, minlength=40) for row in drawn])
    expected = [[stats.spearmanr(row[items], ratings[items])[0] for items in drawn] for row in scores]
    np.testing.assert_allclose(statistics.resampled_spearman(scores, ratings, draws), expected, atol=1e-12)
    assert np.isnan(statistics.resampled_spearman(np.ones((1, 40)), ratings, draws)).all()


def test_the_bootstrap_is_scipys():
    values = np.random.default_rng(2).integers(9, size=(30, 2)).astype(float)
    theirs = stats.bootstrap(
        values.T,
        lambda a, b: stats.spearmanr(a, b).statistic,
        paired=True,
        n_resamples=1000,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    ours = statistics.resampled(statistics.rank_correlation, values)
    np.testing.assert_allclose(ours, theirs.bootstrap_distribution, atol=1e-12)
    assert statistics.interval(ours) == pytest.approx(tuple(theirs.confidence_interval))


def test_the_interval_of_a_mean_is_about_two_standard_errors():
    values = np.random.default_rng(0).normal(size=(400, 1))
    low, high = statistics.interval(statistics.resampled(statistics.mean, values))
    assert (low, high) == pytest.approx(
        values.mean() + np.array([-1.96, 1.96]) * values.std() / 20, abs=0.012
    )


def test_the_bootstrap_is_paired():
    random = np.random.default_rng(0)
    first = random.normal(0, 10, (300, 1))
    second = first + random.normal(0.2, 1, first.shape)
    (row,) = statistics.paired_bootstrap(statistics.mean, {"a": first, "b": second})
    assert stats.norm.isf(row["p"] / 2) == pytest.approx(
        abs(stats.ttest_rel(first, second).statistic[0]), rel=0.08
    )
    (same,) = statistics.paired_bootstrap(statistics.mean, {"a": first, "b": first})
    assert (same["p"], same["significant"]) == (1, False)


def test_holm_by_hand():
    np.testing.assert_allclose(statistics.holm([0.04, 0.01, np.nan, 0.03]), [0.06, 0.03, np.nan, 0.06])


def test_friedman_by_hand():
    test, pairs = statistics.friedman({name: np.arange(10) + n for n, name in enumerate("abc")})
    assert (test["chi_squared"], test["df"]) == (pytest.approx(20), 2)  # n (k − 1) when all agree
    assert pairs["difference"] == [-1, -2, -1]
    assert pairs["p"][1] == pytest.approx(3 * 2 * stats.norm.sf(2 / 0.2**0.5))


def test_a_handful_of_items_proves_nothing():
    rising = np.column_stack([np.arange(4.0)] * 2)
    (row,) = statistics.paired_bootstrap(statistics.rank_correlation, {"a": rising, "b": rising * [1, -1]})
    assert (row["difference"], row["significant"]) == (pytest.approx(2), False)
