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
