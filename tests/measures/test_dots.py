"""The default scoring's engine, against NumPy's matrix products."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from wordkin.measures.engine.dots import ByteDots, DotSum, SparseDots
from wordkin.measures.engine.search import nearest, score_matrix
from wordkin.sparse import Rows


def scaled_products(vectors, scales):
    return (vectors.astype(float) @ vectors.T.astype(float)) * np.outer(scales, scales)


def all_ways(engine, n):
    """Every score from tiles, after checking that pairs give the same bits."""
    words = np.arange(n, dtype=np.int32)
    tiles = score_matrix(engine, words, words, 2)
    firsts, seconds = np.random.default_rng(0).integers(n, size=(2, 5000), dtype=np.int32)
    np.testing.assert_array_equal(engine.pairs(firsts, seconds, 2), tiles[firsts, seconds])
    return tiles


@pytest.mark.parametrize(("n", "dimensions"), [(13, 1), (131, 7), (2200, 20)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_sum_of_both_kinds(n, dimensions, dtype):
    random = np.random.default_rng(n)
    present = random.random((n, 300)) < 2 / np.arange(1, 301)
    present[n // 2] = False
    weights = (random.uniform(1, 256, present.shape) * present).astype(dtype)
    codes = random.integers(-128, 128, (n, dimensions), np.int8)
    scales, traits = random.random((2, n)), random.random(n, np.float32)
    parts = [SparseDots(Rows.from_scipy(csr_array(weights)), scales[0]), ByteDots(codes, scales[1])]
    expected = scaled_products(weights, scales[0]) + scaled_products(codes, scales[1])
    expected *= 1 - np.float32(0.25) * abs(traits[:, np.newaxis] - traits)
    np.testing.assert_allclose(all_ways(DotSum(parts, traits, 0.25), n), expected, rtol=1e-12, atol=1e-8)


def test_rows_whose_products_overflow_32_bits():
    rows = Rows.from_scipy(csr_array(np.full((13, 34_000), 255, np.uint8)))
    assert (all_ways(DotSum([SparseDots(rows, np.ones(13))]), 13) == 34_000 * 255**2).all()


@pytest.mark.parametrize("kind", ["similarity", "distance"])
def test_a_search_among_many_ties_misses_nothing(kind):
    n, k, sign = 4000, 15, 1 if kind == "similarity" else -1
    codes = np.random.default_rng(0).integers(-3, 4, (n, 5), np.int8)
    words = np.arange(n, dtype=np.int32)
    found, scores = nearest(DotSum([ByteDots(codes, np.ones(n))]), kind, words, words, k, 2)
    merits = sign * scaled_products(codes, np.ones(n))
    merits[np.eye(n, dtype=bool) | ((merits == 0) & (sign > 0))] = np.nan
    best = np.argsort(-merits, kind="stable")[:, :k]
    expected = sign * np.take_along_axis(merits, best, 1)
    np.testing.assert_array_equal(scores, expected)
    np.testing.assert_array_equal(found, np.where(np.isnan(expected), -1, best))
