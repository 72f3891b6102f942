"""What people who know pandas and gensim try first, and the way out that each message gives."""

import pytest

import wordkin as wk

TEXTS = ["otters eat crabs", "herons eat eels"]


def test_a_table_in_memory_is_no_list_of_files(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame({"year": [1, 2], "text": TEXTS})
    with pytest.raises(wk.WordkinError, match=r"table in memory.*to_parquet"):
        wk.build(frame)
    space = wk.build(texts=frame["text"], window=2, min_count=1)
    with pytest.raises(wk.WordkinError, match="to_parquet"):
        wk.lines(space, "crabs")
    frame.to_parquet(tmp_path / "corpus.parquet")
    assert wk.lines(space, "eat", corpus=tmp_path / "corpus.parquet").total == 2


def test_topn_is_k_and_not_top():
    with pytest.raises(wk.WordkinError, match="Did you mean k"):
        wk.build(texts=TEXTS, window=2, min_count=1).most_similar("otters", topn=3)


def test_ratings_in_a_frame_are_read_as_a_file_of_them_is(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(
        [(1, "otters", "herons", 9, 0.5), (2, "crabs", "otters", 2, 1.5), (3, "eat", "eels", 1, 1.0)],
        columns=["id", "word1", "word2", "rating", "sd"],
    )
    frame.to_csv(tmp_path / "ratings.csv", index=False)
    space = wk.build(texts=TEXTS, window=2, min_count=1)
    found = [
        [wk.evaluate(space, gold, score_column=column)["pearson"] for column in (None, "sd")]
        for gold in (frame, tmp_path / "ratings.csv")
    ]
    assert found[0] == found[1]
    assert found[0][0] != found[0][1]
    with pytest.raises(wk.WordkinError, match=r"line 2: column 4 \(rating\) needs a number"):
        wk.evaluate(space, frame.assign(rating=[9, None, 1]))


def test_a_wrong_column_gets_the_right_ones():
    with pytest.raises(KeyError, match="among word, neighbor"):
        wk.Table({"word": [], "neighbor": []})["neighbour"]
