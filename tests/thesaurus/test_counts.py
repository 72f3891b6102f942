import pytest

import wordkin as wk
from wordkin.building.counts import import_counts


def cells(space):
    counts = space.counts.tocoo()
    return {
        (space.words[i], space.contexts[j]): n for i, j, n in zip(*counts.coords, counts.data, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        "null\tx\t2\nice cream\tx\t1\nice cream\t007\t4\nnull\tx\t1\n",
        "Counts\n\nFreq;Context;Word\r\n3;x;null\r\n1;x;ice cream\r\n4;007;ice cream\r\n",
        '3 null x\n1 "ice cream" x\n4 "ice cream" 007\n',
    ],
)
def test_layouts(tmp_path, text):
    (tmp_path / "counts.txt").write_text(text, "utf-8")
    space = import_counts(tmp_path / "counts.txt")
    assert (space.words, space.contexts) == (["ice cream", "null"], ["007", "x"])
    assert cells(space) == {("null", "x"): 3, ("ice cream", "x"): 1, ("ice cream", "007"): 4}


@pytest.mark.parametrize(
    "text", ["a\tobj:eat\t2\nb\tsubj:eat\t1\n", "word,relation,context,count\na,obj,eat,2\nb,subj,eat,1\n"]
)
def test_relations(tmp_path, text):
    (tmp_path / "counts.txt").write_text(text, "utf-8")
    view = import_counts(tmp_path / "counts.txt").model.primary
    assert (view.contexts, view.relations) == (["obj:eat", "subj:eat"], ["obj", "subj"])


def test_plain_and_odd_lines_of_a_long_file_add_up(tmp_path):
    text = "a\tx\t1\n" * 1500 + '"a"\t x\t2\n#tag\ty\t0.5\nice cream\ty\t007\n'
    (tmp_path / "c.tsv").write_text(text, "utf-8")
    expected = {("a", "x"): 1502, ("#tag", "y"): 0.5, ("ice cream", "y"): 7}
    assert cells(import_counts(tmp_path / "c.tsv")) == expected
    (tmp_path / "c.tsv").write_text(f"context\tword\tcount\n{text}", "utf-8")
    assert cells(import_counts(tmp_path / "c.tsv")) == {pair[::-1]: n for pair, n in expected.items()}
    (tmp_path / "c.tsv").write_text(f"{text}b\ty\tmany\n", "utf-8")
    with pytest.raises(wk.WordkinError, match="line 1504"):
        import_counts(tmp_path / "c.tsv")


def test_the_command_keeps_large_counts_exact_and_an_earlier_model(cli, tmp_path):
    (tmp_path / "c.tsv").write_text(f"a\tx\t{2**53 + 1}\nb\tx\t1\n", "utf-8")
    command = "import", tmp_path / "c.tsv", "-o", tmp_path / "m.wk"
    assert cli(*command).code == 0
    assert cells(wk.load(tmp_path / "m.wk"))["a", "x"] == 2**53 + 1
    assert "--force" in cli(*command).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no counts"),
        ("a\tx\t1\nb\tx\t-1\n", "line 2"),
        ("a\tobj\tx\t1\n", "4 columns"),
        ("a\tx\n", "3 columns"),
    ],
)
def test_mistakes(tmp_path, text, message):
    (tmp_path / "c.tsv").write_text(text, "utf-8")
    with pytest.raises(wk.WordkinError, match=message):
        import_counts(tmp_path / "c.tsv")
