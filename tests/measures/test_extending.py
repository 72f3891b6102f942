"""A researcher's own measure or weighting."""

import subprocess
import sys

import numpy as np
import pytest

import wordkin as wk
from wordkin.measures.catalogue import MEASURES
from wordkin.measures.engine.lanes import evaluator
from wordkin.model.weightings import WEIGHTINGS

HELLINGER = """
import numpy as np, wordkin as wk

@wk.register_measure("hellinger", kind="distance")
def hellinger(p, q, scale=0.5):
    return np.sqrt(scale * wk.sum_union((np.sqrt(p) - np.sqrt(q)) ** 2))
"""


@pytest.fixture(autouse=True)
def _forget():
    yield
    for name in ("hellinger", "own"):
        MEASURES.pop(name, None)
        WEIGHTINGS.pop(name, None)


def test_a_registered_measure_scores_ranks_and_explains(space_of):
    exec(HELLINGER, {"__name__": "notebook"})
    counts = np.random.default_rng(0).poisson(1, (30, 20))
    roots = np.sqrt(counts / counts.sum(1, keepdims=True))
    expected = np.sqrt(((roots[0] - roots) ** 2).sum(1) / 2)
    space = space_of(counts)
    nearest = [(f"w{i}", pytest.approx(expected[i])) for i in np.argsort(expected)[1:4]]
    assert space.thesaurus(3, measure="hellinger")["w0"] == nearest
    assert space.score("w0", "w1", measure="hellinger", scale=2) == pytest.approx(2 * expected[1])
    (total,) = space.explain("w0", "w1", measure="hellinger").totals.values()
    assert total == pytest.approx(2 * expected[1] ** 2)


def test_a_measure_compiles_once():
    script = f"""{HELLINGER}
space = wk.Space.from_counts([[1, 2], [2, 1]], "ab", "xy")
space.score("a", "b", measure="hellinger")
print(sum(space.using(measure="hellinger").method.engine(1)._kernels.score_pairs.stats.cache_misses.values()))"""
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1] == "0\n"


def test_a_registered_weighting(space_of):
    @wk.register_weighting("own")
    def damped(cells, power=0.5):
        return cells.f**power

    space = space_of([[9, 16], [1, 0]])
    assert space.score("w0", "w1", weighting="own") == pytest.approx(3 / 5)
    assert space.score("w0", "w1", weighting="own", power=1) == pytest.approx(9 / np.hypot(9, 16))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a, b: wk.sum_shared(min(a, b)), "np.minimum"),
        (lambda a, b: wk.sum_shared(np.sin(a * b)), "cannot use np.sin"),
        (lambda a, b: wk.sum_own(a * b), "one word"),
        (lambda a, b: wk.sum_shared(a / wk.sum_own(a)), "another sum"),
        (lambda a, b: a * wk.sum_own(b), "inside sum_shared"),
    ],
)
def test_a_formula_that_cannot_run_says_why(function, message):
    with pytest.raises(wk.WordkinError, match=message):
        wk.register_measure("own", kind="similarity")(function)


def test_the_catalogue_cannot_be_overwritten():
    with pytest.raises(wk.WordkinError, match="wordkin's own"):
        wk.register_measure("cosine", kind="similarity")(lambda a, b: wk.sum_shared(a))


def test_the_vectorising_logarithm_is_as_good_as_numpys():
    from numba import njit

    evaluate = evaluator([("log2", ("a",))], ("a",))
    x = np.concatenate(
        [np.geomspace(1e-300, 1e300, 5001), np.linspace(0.5, 1.5, 5001), [0, np.inf, -1, np.nan]]
    )
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(njit(lambda x: [evaluate((v,))[0] for v in x])(x), np.log2(x), rtol=1e-15)
