import numpy as np
import pytest
from scipy.sparse import csr_array

from wordkin.errors import WordkinError
from wordkin.model import reduction
from wordkin.model.reduction import reduce_rows, truncated_svd
from wordkin.sparse import Rows


def rows(dense):
    return Rows.from_scipy(csr_array(dense))


def zipfian(shape):
    """Counts whose largest singular value dwarfs the rest."""
    rates = 1e5 / np.outer(np.arange(1, shape[0] + 1), np.arange(1, shape[1] + 1))
    return np.random.default_rng(0).poisson(rates).astype(float)


@pytest.mark.parametrize("shape", [(30, 20), (20, 30), (900, 700), (700, 900)])
@pytest.mark.parametrize("weigh", [np.log1p, np.asarray])
def test_it_agrees_with_lapack(shape, weigh):
    dense = weigh(zipfian(shape))
    left, values, _ = np.linalg.svd(dense, full_matrices=False)
    found = truncated_svd(rows(dense), 10)
    assert found.singular_values == pytest.approx(values[:10], rel=1e-4)
    assert np.abs(found.vectors.T @ left[:, :10]) == pytest.approx(np.eye(10), abs=0.02)


@pytest.mark.parametrize("exponent", [0, 0.5, 1])
def test_the_exponent_scales_each_dimension(exponent):
    reduced = reduce_rows(rows([[0, 4.0, 0], [9, 0, 0], [0, 0, 1]]), 2, exponent=exponent)
    assert reduced == pytest.approx(np.array([[0, 4**exponent], [9**exponent, 0], [0, 0]]))


@pytest.mark.parametrize("size", [12, 600])
def test_dimensions_beyond_the_rank_are_zero(size):
    random = np.random.default_rng(0)
    dense = (random.integers(0, 4, (size, 3)) @ random.integers(0, 4, (3, size + 1))).astype(float)
    dense[5] = 0
    reduced = reduce_rows(rows(dense), 8)
    assert not reduced[:, 3:].any()
    assert not reduced[5].any()
    assert reduced @ (reduced.T @ dense) == pytest.approx(dense, abs=1e-3)


@pytest.mark.parametrize("scale", [0, 1e-6, 1e9])
def test_equal_singular_values_are_all_found(scale):
    found = truncated_svd(rows(scale * np.eye(600)), 50)
    assert found.singular_values == pytest.approx(np.full(50, scale), rel=1e-4)


def test_the_seed_decides_the_bytes_and_the_threads_do_not(monkeypatch):
    monkeypatch.setattr(reduction, "_SLICE", 100)
    matrix = rows(np.log1p(zipfian((900, 700))))
    one, three, other = (reduce_rows(matrix, 20, seed=s, threads=t) for s, t in [(1, 1), (1, 3), (2, 1)])
    assert one.tobytes() == three.tobytes() != other.tobytes()


def test_too_many_dimensions_are_refused():
    with pytest.raises(WordkinError, match="--dimensions to 2 or less"):
        reduce_rows(rows(np.ones((5, 2))), 3)
