"""The change of use and its chance: against arithmetic by hand, and on corpora in which nothing changes."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

import wordkin as wk
from wordkin.change.chance import Bootstrap, by_chance, p_values, standing


def built(folder, name, documents):
    path = folder / f"{name}.txt"
    path.write_text("\n".join(documents), "utf-8")
    return wk.build(path, window=1, side="right", min_count=1)


def test_change_by_hand(tmp_path):
    sides = [["a a b", "a c", "b", "a"], ["c", "c d", "d d a", "c"]]  # what follows `w` in each document
    models = [
        built(tmp_path, n, [" ".join(f"w {context}" for context in one.split()) for one in side])
        for n, side in enumerate(sides)
    ]
    damped = [
        [{c: n / math.sqrt(len(one.split())) for c, n in Counter(one.split()).items()} for one in side]
        for side in sides
    ]
    pooled = sum(map(Counter, damped[0] + damped[1]), Counter())

    def mean_product(pairs):
        pairs = list(pairs)
        products = sum(x[c] * y.get(c, 0) / pooled[c] for x, y in pairs for c in x)
        return products / sum(sum(x.values()) * sum(y.values()) for x, y in pairs)

    sizes = [sum(sum(one.values()) for one in side) for side in damped]
    between = sum(sizes) * mean_product(itertools.product(*damped))
    within = sum(n * mean_product(itertools.permutations(s, 2)) for n, s in zip(sizes, damped, strict=True))
    whole = sum(n * mean_product(itertools.product(s, s)) for n, s in zip(sizes, damped, strict=True))
    prior = 0.25 * sum(sizes) ** 2 / (4 * sizes[0] * sizes[1])
    cosine, expected = (between + prior) / (whole + prior), (within + prior) / (whole + prior)
    [row] = wk.compare(*models, min_frequency=7)
    assert (row["word"], row["cosine"], row["expected"]) == (
        "w",
        pytest.approx(cosine),
        pytest.approx(expected),
    )
    assert row["change"] == pytest.approx((expected - cosine) / math.sqrt(expected))


def test_levels_hold_for_noise():
    rng = np.random.default_rng(0)
    tables = rng.exponential(rng.uniform(1, 50, (40, 1)), (600, 40, 100))
    assert np.mean([table[:, 0] > by_chance(table) for table in tables]) == pytest.approx(0.05, abs=0.006)
    assert np.mean([p_values(standing(table)).min() <= 0.05 for table in tables]) == pytest.approx(
        0.05, abs=0.025
    )


def test_the_interval_of_a_rate_is_that_of_the_documents_mean():
    counts = np.random.default_rng(0).negative_binomial(1, 0.1, 500)
    low, high = Bootstrap(np.full(500, 1000)).interval(counts)
    assert (high - low) * 1000 == pytest.approx(2 * 1.96 * counts.std() / math.sqrt(500), rel=0.15)
    assert low < counts.mean() / 1000 < high


def test_files_are_dealt_whole_because_their_lines_go_together(tmp_path):
    """Each file favours a context of its own for each word, and the two corpora are alike."""
    rng, models = random.Random(0), []
    for side in "ab":
        (tmp_path / side).mkdir()
        for file in range(12):
            own = [rng.randrange(12) for _ in range(150)]
            lines = [
                f"w{w} c{own[w] if rng.random() < 0.7 else rng.randrange(12)}" for w in [*range(150)] * 8
            ]
            (tmp_path / side / f"{file}.txt").write_text("\n".join(lines), "utf-8")
        models.append(wk.build(tmp_path / side, window=1, side="right"))

    def over(**options):
        return np.mean([row["change"] > row["chance"] for row in wk.compare(*models, k=150, **options)])

    assert 0.01 <= over() <= 0.1
    assert over(resample="document") > 0.6


def ends(folder):
    return folder / "decades" / "1900-1909.wk", folder / "decades" / "1930-1939.wk"


def test_a_true_change_stands_out(history, moved, cli):
    found = {row["word"]: row for row in wk.compare(*ends(history), k=100)}
    assert next(iter(found)) == "cell"
    assert found["cell"]["p"] <= 0.05 < found["steady"]["p"]
    assert found["banka"]["p"] > 0.05  # one speech gives it a new context 60 times
    assert "dealing out 16 files" in cli("compare", *ends(history)).err
    without = cli("compare", *ends(moved))
    assert (without.rows[0]["word"], without.rows[0]["chance"], without.rows[0]["p"]) == ("cell", "", "")
    assert "no longer at" in without.err
    assert "--corpus1" in without.err


@pytest.mark.parametrize(
    ("word", "first", "said"), [("radio", "0", "never occurs"), ("scarce", "2", "occurs 2 times")]
)
def test_a_word_that_one_model_lacks_is_a_finding(history, moved, cli, word, first, said):
    done = cli("compare", *ends(history), word)
    assert (done.code, done.rows[0]["kind"], done.rows[0]["value1"]) == (0, "frequency", first)
    assert said in done.err
    assert {row["side"] for row in done.rows if row["kind"] == "neighbor"} == {"second"}
    done = cli("compare", *ends(moved), word)
    assert (done.code, done.rows[0]["value1"]) == (0, "")
    assert "at most 4 times" in done.err


def test_only_a_function_word_has_function_words_for_neighbours(history):
    def neighbors(word):
        return {row["item"] for row in wk.compare(*ends(history), word, k=50) if row["kind"] == "neighbor"}

    assert "the" in dict(wk.load(ends(history)[0]).most_similar("cell", 50))
    assert neighbors("cell").isdisjoint({"the", "of"})
    assert "of" in neighbors("the")


@pytest.mark.parametrize(("files", "dealt"), [(2, "10 files"), (1, "360 lines")])
def test_both_corpora_are_dealt_by_one_unit(history, tmp_path, cli, files, dealt):
    speeches = sorted((history / "speeches").glob("191?.txt"))
    for name, own in ("a.wk", speeches), ("b.wk", sorted((history / "speeches").glob("192?.txt"))[:files]):
        wk.build(own, window=2, output=tmp_path / name)
    said = cli("keywords", tmp_path / "a.wk", tmp_path / "b.wk").err
    assert dealt in said
    assert ("more chance than this shows" in said) == (files == 1)
