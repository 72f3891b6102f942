"""The kernels that take short cuts, against the plain way of doing the same."""

import math
import random
import re

import numpy as np
import pytest

from wordkin.corpus.brackets import marks_in_text
from wordkin.corpus.chunk import CLOSES, OPENS
from wordkin.corpus.strings import StringTable, from_list
from wordkin.corpus.tokenizer import scan
from wordkin.counting.accumulation import RowBlock
from wordkin.counting.support import Support
from wordkin.counting.vocabulary import code_point_order
from wordkin.settings import Tokenizing


def near_twins():
    """Strings of every length around that of a key, which differ in one byte or only in trailing NULs."""
    chance = random.Random(0)
    return [
        "a" * chance.randrange(16) + "".join(chance.choices("a\0é", k=chance.randrange(4)))
        for _ in range(3000)
    ]


def test_a_table_tells_near_twins_apart():
    strings, numbers = near_twins(), {}
    table = StringTable(room=1)
    assert table.add(from_list(strings)).tolist() == [numbers.setdefault(s, len(numbers)) for s in strings]
    asked = [s + "\0" for s in numbers]
    assert table.find(from_list(asked)).tolist() == [numbers.get(s, -1) for s in asked]


@pytest.mark.parametrize("strings", [[], [""], near_twins()], ids=len)
def test_code_point_order_is_pythons_stable_sort(strings):
    assert code_point_order(from_list(strings)).tolist() == sorted(
        range(len(strings)), key=strings.__getitem__
    )


def test_runs_of_letters_end_at_the_bytes_beside_the_alphabet():
    text = "".join(random.Random(0).choices("azAZé@[`{ \xa0«", [9] * 4 + [1] * 8, k=20_000)).encode()
    starts, ends, _ = scan(text, Tokenizing())
    words = [text[start:end].decode() for start, end in zip(starts, ends, strict=True)]
    assert words == re.findall("[azAZé]+", text.decode())


def test_brackets_mark_the_tokens_inside_them():
    text = ") a (b c) \uff08d\uff09 e\uff0cf [g] (".encode()
    marks = marks_in_text(text, *scan(text, Tokenizing())[:2])
    assert marks.tolist() == [0, OPENS, CLOSES, OPENS | CLOSES, 0, 0, OPENS | CLOSES]


@pytest.mark.parametrize(("cells", "spread"), [(1, 1), (40, 0), (40, 0.001), (40, 3), (300, 0.01), (5000, 3)])
def test_the_best_supported_cells_are_those_of_the_formula(cells, spread):
    """With little spread, supports tie or lie closer than their rough values can tell."""
    chance, width, unit = np.random.default_rng(cells), 2000, 255
    shares = np.exp(chance.normal(0, spread, width)) / (3 * width)
    counts = np.ceil(unit * np.exp(chance.normal(2, spread, (4, width))))
    block = RowBlock(
        np.arange(1, 5) * width, np.tile(np.arange(width, dtype=np.int32), 4), counts.ravel() + 1j
    )
    best, weights = Support(shares, unit, shift=1, cells=cells).best(block)
    found = zip(np.split(best.columns, best.ends[:-1]), np.split(weights, best.ends[:-1]), strict=True)
    for row, (columns, own) in zip(counts, found, strict=True):
        pmi = np.log2(row / (row.sum() * shares)).astype(np.float32).tolist()
        supports = {c: pmi[c] * math.log1p(2 * row[c] / unit) ** 1.5 for c in range(width) if pmi[c] > 0}
        ranked = sorted((c for c in supports if row[c] >= 0.15 * unit), key=lambda c: -supports[c])
        assert columns.tolist() == sorted(ranked[:cells])
        assert own.tolist() == pytest.approx([pmi[c] for c in columns])
