"""PMI, G² and the sparse rows that they are summed over, against SciPy and arithmetic by hand."""

import math

import numpy as np
import pytest
from scipy.stats import chi2_contingency, power_divergence

from wordkin import association
from wordkin.sparse import expand_ranges


def test_pmi_and_its_variants_by_hand():
    f = np.array([8.0, 2.0, 1.0])  # chance gives 10 · 20 / 100 = 2
    assert association.pmi(f, 10, 20, 100).tolist() == [2, 0, -1]
    assert association.pmi(f, 10, 20, 100, shift=2).tolist() == [1, -1, -2]
    assert association.smoothed_ppmi(f, 10, 20, 100).tolist() == [2, 0, 0]
    assert association.smoothed_ppmi(f, 10, 20, 100, added=1) == pytest.approx([math.log2(9 / 3), 0, 0])
    assert association.smoothed_ppmi(np.zeros(2), np.array([0, 10]), 20, 100).tolist() == [0, 0]
    assert association.npmi(np.array([10, 1]), 10, 10, 100) == pytest.approx([1, 0])


@pytest.mark.parametrize(("f1", "f2", "n1", "n2"), [(30, 5, 1000, 2000), (0, 9, 50, 70), (4, 8, 100, 200)])
def test_g_squared_is_scipys(f1, f2, n1, n2):
    first, second = np.array([f1], float), np.array([f2], float)
    four_cells = chi2_contingency([[f1, n1 - f1], [f2, n2 - f2]], correction=False, lambda_=0).statistic
    two_cells = power_divergence([f1, f2], (f1 + f2) * np.array([n1, n2]) / (n1 + n2), lambda_=0).statistic
    assert association.g_squared(first, n1, first + second, n1 + n2) == pytest.approx([four_cells], abs=1e-9)
    assert association.g_squared_of_rates(first, second, n1, n2) == pytest.approx([two_cells], abs=1e-9)


def test_ranges_may_be_empty_or_overlap():
    positions, owners = expand_ranges(np.array([5, 9, 4]), np.array([7, 9, 7]))
    assert (positions.tolist(), owners.tolist()) == ([5, 6, 4, 5, 6], [0, 0, 2, 2, 2])
