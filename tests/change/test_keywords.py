"""Keywords, against counts made by hand and SciPy's G²."""

import math

import pytest
from scipy.stats import chi2_contingency

import wordkin as wk


def ends(folder):
    return folder / "decades" / "1900-1909.wk", folder / "decades" / "1930-1939.wk"


def by_word(table):
    return {row["word"]: row for row in table}


def g_squared(counts, sizes):
    table = [counts, [size - count for count, size in zip(counts, sizes, strict=True)]]
    return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def test_every_figure_agrees_with_the_text(history, speeches):
    sides = speeches[1900], speeches[1930]
    sizes = [sum(map(len, side)) for side in sides]
    found = by_word(wk.keywords(*ends(history), k=100))
    assert (found["scarce"]["frequency1"], found["radio"]["frequency1"]) == (2, 0)  # the model has neither
    for word, row in found.items():
        counts = [sum(speech.count(word) for speech in side) for side in sides]
        assert [row["frequency1"], row["frequency2"]] == counts
        assert [row["documents1"], row["documents2"]] == [sum(word in one for one in side) for side in sides]
        assert row["per_million2"] == pytest.approx(1e6 * counts[1] / sizes[1])
        assert row["log_likelihood"] == pytest.approx(g_squared(counts, sizes))
        rates = [(count or 0.5) / size for count, size in zip(counts, sizes, strict=True)]
        assert row["log_ratio"] == pytest.approx(math.log2(rates[0] / rates[1]))


def test_each_corpus_gets_its_own_list(history, cli):
    rows = cli("keywords", *ends(history), "-k", 2).rows
    assert list(rows[0])[:5] == ["word", "frequency1", "frequency2", "log_likelihood", "log_ratio"]
    assert [{row["word"] for row in own} for own in (rows[:2], rows[2:])] == [
        {"steam", "horse"},
        {"radio", "motor"},
    ]
    assert wk.keywords(*ends(history), k=2, sort="log_ratio")["word"] == ["steam", "horse", "radio", "burst"]
    assert "burst" not in wk.keywords(*ends(history), k=100, min_documents=2)["word"]
    assert len(wk.keywords(ends(history)[0], ends(history)[0])) == 0


def test_one_speech_is_chance_unless_its_lines_are_dealt(history):
    found = by_word(wk.keywords(*ends(history)))
    assert found["burst"]["log_likelihood"] > 60
    assert found["burst"]["p"] > 0.5
    assert found["radio"]["p"] <= 0.05
    assert by_word(wk.keywords(*ends(history), resample="document"))["burst"]["p"] <= 0.05


def test_without_the_text_a_count_is_unknown_and_not_zero(moved, speeches, cli):
    row = by_word(wk.keywords(*ends(moved)))["radio"]
    assert (row["frequency1"], row["per_million1"], row["documents2"]) == (None, None, None)
    sizes = [sum(map(len, speeches[decade])) for decade in (1900, 1930)]
    assert row["log_likelihood"] == pytest.approx(g_squared([4, row["frequency2"]], sizes))
    assert "may be up to 4" in cli("keywords", *ends(moved)).err
    assert "needs the text" in cli("keywords", *ends(moved), "--min-documents", 2).err


def test_a_corpus_that_has_moved(moved, history):
    there = moved / "elsewhere"
    assert list(wk.keywords(*ends(moved), corpus1=there, corpus2=there)) == list(wk.keywords(*ends(history)))
    with pytest.raises(wk.WordkinError, match="Give the text that it was built from"):
        wk.keywords(wk.build(texts=["a b"] * 9, window=1), ends(moved)[1], corpus1=there)


def test_a_form_that_one_model_folds_is_folded_in_both(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("".join(f"the doctor's bag {n} and the doctor came\n" for n in range(20)), "utf-8")
    folding, literal = wk.build(path, language="en"), wk.build(path, window=2)
    assert ("doctor's" in folding.words, "doctor's" in literal.words) == (False, True)
    assert len(wk.keywords(folding, literal)) == 0


def test_stop_words_of_either_are_left_out(history):
    stopped = wk.build(history / "speeches" / "1900.txt", window=2, stop_words=["steam"])
    assert "steam" not in wk.keywords(stopped, ends(history)[1])["word"]


def test_models_with_other_rules_for_words_are_refused(history):
    with pytest.raises(wk.WordkinError, match="differ in keep_case"):
        wk.keywords(wk.build(texts=["A b"] * 9, window=1, keep_case=True), ends(history)[0])


def test_a_small_corpus_against_a_large_one_with_bursty_words(tmp_path, cli):
    """Any deal may hand the small side a burst, which must not hide a word that all its documents have."""
    large = [f"a b c {f'burst{n} ' * (40 if n % 10 == 0 else 0)}" for n in range(20_000)]
    for name, lines in ("small", ["a b c key"] * 200), ("large", large):
        (tmp_path / f"{name}.txt").write_text("\n".join(lines), "utf-8")
        wk.build(tmp_path / f"{name}.txt", window=1, output=tmp_path / f"{name}.wk")
    done = cli("keywords", tmp_path / "small.wk", tmp_path / "large.wk")
    assert [done.rows[0][name] for name in ("word", "documents1", "p")] == ["key", "200", "0.01"]
    assert "20,200 lines in runs of 2 " in done.err
