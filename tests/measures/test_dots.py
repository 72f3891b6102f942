"""The default scoring's engine, against NumPy's matrix products."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from wordkin.measures.engine.dots import ByteDots, DotSum, SparseDots
from wordkin.measures.engine.search import score_matrix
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
