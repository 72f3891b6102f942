"""Explanations and collocates. The golden test checks that every measure's parts add up."""

from math import log2

import pytest

import wordkin as wk


def test_an_explanation_by_hand(space_of):
    explanation = space_of([[3, 1, 0], [2, 0, 2]]).explain("w0", "w1", measure="l1")
    assert list(explanation.evidence.rows()) == [
        ("c0", "shared", 3, 2, 0.75, 0.5, 0.25),
        ("c1", "first only", 1, 0, 0.25, 0, 0.25),
        ("c2", "second only", 0, 2, 0, 0.5, 0.5),
    ]
    assert explanation.score == explanation.totals["score"] == 1


def test_a_notebook_shows_words_as_text():
    space = wk.Space.from_counts([[1, 1], [1, 2]], ["<i>", "<b>"], ["<script>", "y"])
    for shown in (space.explain("<i>", "<b>", measure="l1"), space.most_similar("<i>", measure="l1")):
        page = shown._repr_html_()
        assert "&lt;b&gt;" in page
        assert "<b>" not in page
        assert "<script>" not in page


def test_collocates(golden):
    best = next(iter(golden.collocates("car")))
    assert (best["context"], best["count"]) == ("obj:drive", 37)
    assert best["weight"] == pytest.approx(14 + log2(2 * 37 / (115 + 50)))
    assert golden.collocates("car", 2, weighting="count", relation="adj")["context"] == [
        "adj:fast",
        "adj:good",
    ]
    with pytest.raises(wk.WordkinError, match="adj, obj, subj"):
        golden.collocates("car", relation="verb")


def test_strong_tea_but_not_powerful_tea():
    counts = [[40, 0, 60, 5], [0, 30, 60, 5], [10, 10, 10, 900]]
    space = wk.Space.from_counts(counts, ["strong", "powerful", "the"], ["tea", "engine", "man", "of"])
    (avoided,) = space.anti_collocations("powerful")
    assert (avoided["context"], avoided["neighbor"], avoided["count"]) == ("tea", "strong", 0)
    assert avoided["expected"] == pytest.approx(40 * 95 / 105)


def test_an_undefined_score_has_a_reason_and_no_parts(space_of):
    explanation = space_of([[1, 2], [0, 0]]).explain("w0", "w1", measure="jsd")
    assert (explanation.rule, explanation.totals) == ("'w1' has no contexts", {})
