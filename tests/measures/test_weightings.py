from math import log2, sqrt

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from wordkin.model.weightings import weigh


def weights(space, name, **parameters):
    return weigh(space.model.primary, name, **parameters).to_scipy().toarray()


def test_pmi_by_hand(space_of):
    space = space_of([[2, 0], [1, 1], [0, 0]])
    np.testing.assert_allclose(weights(space, "pmi"), [[log2(4 / 3), 0], [log2(2 / 3), 1], [0, 0]])
    np.testing.assert_allclose(weights(space, "ppmi", shift=1.5), [[0, 0], [0, log2(2 / 1.5)], [0, 0]])
    assert weights(space, "pmi", cds=0.5)[1, 1] == pytest.approx(log2(0.5 / (1 / (1 + sqrt(3)))))


def test_large_counts_do_not_overflow(space_of):
    assert weights(space_of(np.diag([60_000, 60_000]).astype(np.int32)), "pmi").tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("scale", [1, 0.1, 1 / 3, 10**7 + 19])
def test_independence_gives_a_pmi_of_exactly_zero(space_of, scale):
    space = space_of(np.outer([3, 7, 11, 13], [1, 5, 17, 49]) * scale)
    assert not weights(space, "pmi").any()
    assert space.score("w0", "w1", measure="lin") == 0


def test_the_corpus_linguists_weightings(space_of):
    space = space_of([[10, 2], [5, 83]])  # f(w0) = 12, f(c0) = 15, N = 100
    assert weights(space, "t-score")[0, 0] == pytest.approx((10 - 1.8) / sqrt(10))
    assert weights(space, "local-mi")[0, 0] == pytest.approx(10 * log2(10 / 1.8))
    assert weights(space, "log-dice")[0, 0] == pytest.approx(14 + log2(20 / 27))


@pytest.mark.parametrize("table", [[[10, 2], [5, 83]], [[10, 0], [0, 3]], [[3, 900], [40, 10**9]]])
def test_log_likelihood_is_scipys_with_a_sign(space_of, table):
    g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    expected = np.where(table, [[g, -g], [-g, g]], 0)
    np.testing.assert_allclose(weights(space_of(table), "log-likelihood"), expected, rtol=1e-7)


def test_weights_do_not_depend_on_how_the_rows_are_cut_up(space_of):
    counts = np.random.default_rng(0).poisson(0.7, (900, 400))
    counts[::7] = 0
    with np.errstate(all="ignore"):
        expected = np.log2(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)))
    np.testing.assert_allclose(weights(space_of(counts), "pmi"), np.where(counts, expected, 0), atol=1e-14)
