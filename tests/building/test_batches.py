"""Cutting a build's work into batches."""

import numpy as np
import pytest
from scipy.sparse import random_array

from wordkin.counting.workers import Room, Workers
from wordkin.model.model import take_rows
from wordkin.sparse import Rows

TASK_MEMORY = 1000


@pytest.fixture
def workers(tmp_path):
    return Workers(Room(tmp_path, TASK_MEMORY), TASK_MEMORY)


def test_no_items_give_no_task(workers):
    assert workers.share_out([]) == []


def test_items_that_cost_nothing_are_one_task(workers):
    assert workers.share_out([0, 0, 0]) == [slice(0, 3)]


@pytest.mark.parametrize("largest", [1, 100, 750, 5000])
def test_each_item_is_in_one_task_and_tasks_fit_their_memory(workers, largest):
    random = np.random.default_rng(largest)
    for _ in range(100):
        costs = random.integers(0, largest + 1, 60) * random.integers(0, 2, 60)
        tasks = workers.share_out(costs)
        assert [i for task in tasks for i in range(len(costs))[task]] == list(range(len(costs)))
        # An item that nearly fills a task, or overfills it, is joined by at most a quarter of a task.
        limit = max(TASK_MEMORY, costs.max() + TASK_MEMORY // 4)
        assert all(task.start < task.stop and costs[task].sum() <= limit for task in tasks)


@pytest.mark.parametrize("rows", [[], [0], [3, 4, 50, 99], range(100)])
def test_rows_taken_in_batches_are_those_of_scipy(monkeypatch, rows):
    monkeypatch.setattr("wordkin.model.model._BATCH_CELLS", 7)
    matrix, rows = random_array((100, 20), density=0.1, format="csr", rng=0), np.array(rows, int)
    taken = take_rows(Rows.from_scipy(matrix), rows)
    assert np.array_equal(taken.to_scipy().toarray(), matrix[rows].toarray())
