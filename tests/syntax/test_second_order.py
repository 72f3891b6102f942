import re
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array

from wordkin.counting import second_order as module
from wordkin.counting.second_order import second_order
from wordkin.errors import WordkinError


def counts(shape, density, seed=0):
    random = np.random.default_rng(seed)
    return random.integers(1, 9, shape) * (random.random(shape) < density)


def test_a_row_is_the_sum_of_its_contexts_rows():
    first, rows = csr_array([[2, 1], [0, 0], [0, 3]]), csr_array([[1, 0, 4], [5, 0, 0]])
    assert second_order(first, rows, memory=2**20).toarray().tolist() == [[7, 0, 8], [0, 0, 0], [15, 0, 0]]


def test_columns_may_stand_for_one_row():
    first, rows = csr_array([[2, 1, 1]]), csr_array([[1, 0], [0, 5]])
    product = second_order(first, rows, row_of_column=np.array([1, 0, 1]), memory=2**20)
    assert product.toarray().tolist() == [[1, 15]]


@pytest.mark.parametrize("density", [0, 0.02, 0.5])
@pytest.mark.parametrize("threads", [1, 3])
def test_it_equals_the_dense_product(monkeypatch, density, threads):
    monkeypatch.setattr(module, "_BATCH_CELLS", 500)
    first, rows = counts((90, 60), 0.05), counts((60, 70), density, seed=1)
    product = second_order(csr_array(first), csr_array(rows), memory=2**20, threads=threads)
    assert np.array_equal(product.toarray(), first @ rows)
    assert product.dtype == np.int64
    assert product.has_canonical_format
    assert product.data.all()


def test_fractions_do_not_depend_on_the_memory():
    first, rows = csr_array(counts((5, 300), 0.5) / 7), csr_array(counts((300, 40), 0.5) / 3)
    ample, tight = (second_order(first, rows, memory=memory) for memory in (2**30, 5000))
    assert ample.data.tobytes() == tight.data.tobytes()


def test_large_counts_stay_exact_and_never_wrap_around():
    assert (
        second_order(csr_array([[2**30 + 1]]), csr_array([[2**30 + 1]]), memory=99)[0, 0] == (2**30 + 1) ** 2
    )
    assert second_order(csr_array([[2**40]]), csr_array([[2**40]]), memory=99)[0, 0] == 2.0**80


def test_what_cannot_fit_is_refused_unallocated_and_the_advice_fits():
    size, memory = 20_000, 2**26
    first = csr_array((np.ones(size, int), np.zeros(size, int), np.arange(size + 1)), (size, size))
    tracemalloc.start()
    with pytest.raises(WordkinError, match="20,000 words by 20,000 contexts") as refusal:
        second_order(first, first.T.tocsr(), memory=memory)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < memory / 10
    contexts = int(re.search(r"--max-contexts (\d+)", str(refusal.value))[1])
    assert second_order(first, first.T.tocsr()[:, :contexts], memory=memory).nnz == size * contexts


def test_the_cells_are_counted_where_bounds_cannot_tell():
    first = csr_array(np.ones((50, 50), int))
    same_column = csr_array((np.ones(50, int), np.zeros(50, int), np.arange(51)), (50, 50))
    assert second_order(first, same_column, memory=2400).nnz == 50
    with pytest.raises(WordkinError, match="--max-words"):
        second_order(first, eye_array(50, dtype=int, format="csr"), memory=2400)
