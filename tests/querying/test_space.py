"""What a caller can do to a space, and to what it returns."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import isnan

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import wordkin as wk
from wordkin.runtime.threads import one_blas_thread
from wordkin.settings import Settings, Wording


@pytest.fixture
def split():
    counts = [[9, 1, 0], [8, 1, 0], [0, 1, 4], [0, 1, 5]]
    words = ["run/NOUN", "road/NOUN", "run/VERB", "walk/VERB"]
    model = wk.Space.from_counts(counts, words, "xyz").model
    return wk.Space(
        replace(model, tags=[word[-4:] for word in words], settings=Settings(wording=Wording(split_pos=True)))
    )


def test_pos_chooses_the_reading_of_a_bare_word(split):
    assert [word for word, _ in split.most_similar("run", pos="v")] == ["walk/VERB"]
    assert split.score("run", "walk", pos="VERB") == split.score("run/VERB", "walk/VERB") > 0.9
    assert isnan(split.score("road", "walk", pos="VERB"))
    assert isnan(split.score("walk", "road", pos="VERB"))


def test_a_gold_files_parts_of_speech_choose_it_too(split, tmp_path):
    (tmp_path / "gold.txt").write_text("run-v walk-v 9\nroad-n walk-v 1\n")
    assert wk.evaluate(split, tmp_path / "gold.txt")["spearman"] == [pytest.approx(1)]


def test_the_counts_cannot_be_changed_behind_its_back(split):
    with pytest.raises(ValueError, match="read-only"):
        split.counts.data[0] = 50


def test_a_thesaurus_is_a_mapping_that_can_go_to_another_process(split):
    thesaurus = split.thesaurus()
    assert thesaurus.get("unknown") is None
    assert dict(pickle.loads(pickle.dumps(thesaurus))) == dict(thesaurus)


def test_searches_at_once_agree_and_leave_blas_as_it_was(planted):
    expected, before = planted.thesaurus(3).scores, threadpool_info()
    with ThreadPoolExecutor(6) as pool:
        for found in pool.map(planted.thesaurus, [3] * 12):
            np.testing.assert_array_equal(found.scores, expected)
    assert threadpool_info() == before


def test_any_thread_can_set_and_lift_the_limit_on_blas():
    def counts():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        with ThreadPoolExecutor(1) as passing:  # it ends, and so leaves the limit to any other
            original = passing.submit(threadpool_limits, 2, "blas").result()
        try:
            for starts, ends in (first, second), (second, first):
                earlier, later = one_blas_thread(), one_blas_thread()
                starts.submit(earlier.__enter__).result()
                ends.submit(later.__enter__).result()
                starts.submit(earlier.__exit__, None, None, None).result()
                assert counts() == {1}
                ends.submit(later.__exit__, None, None, None).result()
                assert counts() == {2}
        finally:
            first.submit(original.restore_original_limits).result()


def test_a_small_negative_divergence_is_not_rounding():
    space = wk.Space.from_counts([[1, 0, 10**10], [2, 10**10, 0]], "ab", "xyz")
    assert space.score("a", "b", measure="kld", smoothing=0, shared_only=True) == pytest.approx(
        -1e-10, abs=1e-15
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda space: space.score_pairs(None),
        lambda space: space.score_pairs([(["run"], "walk")]),
        lambda space: space.score_pairs(np.array(["ab", "bc"])),
        lambda space: space.most_similar("run", among=5),
        lambda space: space.score("run", "walk", bogus=False),
        lambda space: space.score("run", "walk", measure="skew", alpha=10**400),
        lambda space: wk.Space.from_counts([[1]], None, None),
        lambda space: wk.Space.from_counts([[1e-90]], "a", "x"),
        lambda space: wk.Vectors("ab", [[1, 2], [3]]),
    ],
)
def test_a_callers_mistake_is_a_wordkin_error(split, call):
    with pytest.raises(wk.WordkinError):
        call(split)
