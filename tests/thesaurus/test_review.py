import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import wordkin as wk
from wordkin.thesaurus.escaping import escape, unescape
from wordkin.thesaurus.review_file import ReviewFile


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.tsv"


def test_the_file_is_plain_and_safe_in_a_spreadsheet(path):
    review = wk.Review(path)
    review.accept("ice cream", "café")
    review.reject("=x", "007")
    review.accept("true", "mar-1")
    assert path.read_text() == (
        "word\tneighbor\tdecision\tnote\nice cream\tcafé\taccept\t\n"
        "[=x]\t[007]\treject\t\n[true]\t[mar-1]\taccept\t\n"
    )


@given(st.text(st.characters(codec="utf-8") | st.sampled_from('[]%"\t\n ,;#'), min_size=1))
@example("[007]")
@example("[%41]")
@example("word")
def test_any_word_comes_back(word):
    assert unescape(escape(word)) == word
    for name in ("r.tsv", "r.csv"):
        text = ReviewFile("", name).edited([], [(word, word, "accept")])
        assert [(row.word, row.neighbor) for row in ReviewFile(text, name).rows] == [(word, word)]


def test_a_change_touches_its_own_row_alone(path, plain):
    lines = [
        "\ufeffOur synonyms;;;",
        "",
        "Note;Word;Neighbour;Decision",
        '"two',
        'lines; really";Car;auto;YES',
        "# a remark",
        "hm;cat;gone;No",
        ";;;",
    ]
    path.write_bytes("\r\n".join(lines).encode())
    review = wk.Review(path, plain)
    assert review.decisions() == {("car", "auto"): "accept", ("cat", "gone"): "reject"}
    assert review.reject("car", "auto").before == "accept"
    review.accept("w1", "cat")
    lines[4] = lines[4].replace("YES", "reject")
    assert path.read_bytes().decode() == "\r\n".join([*lines, ";[w1];cat;accept", ""])
    assert review.table()["unknown"] == [None, "gone", None]


def test_a_rejection_covers_the_reverse_unless_that_is_decided(path):
    review = wk.Review(path)
    review.reject("hot", "cold")
    review.reject("dog", "poodle")
    review.accept("poodle", "dog")
    assert review.rejected() == [("hot", "cold"), ("dog", "poodle"), ("cold", "hot")]
    assert review.accepted() == [("poodle", "dog")]


def test_undo(path):
    review, other = wk.Review(path), wk.Review(path)
    review.accept("a", "b")
    review.reject("a", "b")
    assert (review.undo().after, other.decision("a", "b")) == ("accept", "accept")
    assert (review.undo().after, other.decision("a", "b")) == (None, None)
    with pytest.raises(wk.WordkinError, match="no decision to undo"):
        review.undo()
    change = review.accept("c", "d")
    other.reject("c", "d")
    with pytest.raises(wk.WordkinError, match="decided anew"):
        review.undo(change)
    assert review.decision("c", "d") == "reject"


def test_threads_and_processes_lose_nothing(path):
    script = "import sys, wordkin as wk\nfor n in range(25): wk.Review(sys.argv[1]).accept('other', f'x{n}')"
    with subprocess.Popen([sys.executable, "-c", script, path]) as process, ThreadPoolExecutor(4) as pool:
        review = wk.Review(path)
        while not path.exists() and process.poll() is None:
            pass
        list(pool.map(lambda n: review.accept("own", f"x{n}"), range(25)))
    assert set(review.accepted()) == {(word, f"x{n}") for word in ("own", "other") for n in range(25)}


def test_an_edit_during_a_write_is_kept(path, monkeypatch):
    review, edited = wk.Review(path), ReviewFile.edited
    review.accept("a", "b")

    def edit_meanwhile(*arguments):
        monkeypatch.undo()
        path.write_text(path.read_text() + "typed\tmeanwhile\tno\n")
        return edited(*arguments)

    monkeypatch.setattr(ReviewFile, "edited", edit_meanwhile)
    review.accept("c", "d")
    assert list(review.decisions()) == [("a", "b"), ("typed", "meanwhile"), ("c", "d")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"word\tneighbor\tdecision\na\tb\tperhaps\n", "line 2: 'perhaps' is not a decision"),
        (b"a\tb\tyes\na\tb\tno\n", "lines 1 and 2"),
        (b"a\tb\tyes\nc\t\tyes\n", "line 2: a row needs"),
        (b"caf\xe9\tb\tyes\n", "--encoding"),
        (b"Some running text, which is no review at all.\n", "not a review file"),
        (b"word\tneighbor\trank\tscore\na\tb\t1\t0.5\n", "'rank' is not a decision"),
    ],
)
def test_a_file_that_is_not_understood_is_not_touched(path, content, message):
    path.write_bytes(content)
    with pytest.raises(wk.WordkinError, match=message):
        wk.Review(path).accept("x", "y")
    assert path.read_bytes() == content


def test_from_proposal_to_synonyms(cli, plain, plain_path, path, tmp_path):
    (tmp_path / "words.txt").write_text("car\n")
    propose = "review", "propose", plain_path, path, "-k", 2, "--words", tmp_path / "words.txt"
    assert "Added 2 pairs" in cli(*propose).err
    (first, _), (second, _) = plain.most_similar("car", 2)
    assert cli("review", "accept", plain_path, path, "CAR", first, "lorry", "--allow-unknown").code == 0
    assert cli("review", "reject", plain_path, path, "car", second).code == 0
    assert "Added 0 pairs" in cli(*propose).err
    listed = cli("review", "list", plain_path, path)
    assert [row["decision"] for row in listed.rows] == ["accept", "reject", "accept"]
    assert "'lorry' on line 4" in listed.err
    assert cli("export", plain_path, "--to", "solr", "--review", path, "-o", tmp_path / "s.txt").code == 0
    assert (tmp_path / "s.txt").read_text() == f"# Synonyms written by wordkin\ncar => car, {first}, lorry\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["r.tsv", "car", "auto", "CAR"], "its own neighbour"),
        (["r.tsv", "car", "cat", "autto"], "Did you mean 'auto'"),
        (["car", "auto", "cat"], "no review file car"),
    ],
)
def test_a_slip_on_the_command_line_decides_nothing(
    cli, plain_path, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert message in cli("review", "accept", plain_path, *arguments).err
    assert not list(tmp_path.iterdir())


def test_an_unknown_word_takes_the_models_case(path):
    path.write_text("C++\tC#\tyes\n")
    assert wk.Review(path, wk.build(texts=["a b"], window=1, min_count=1)).accepted() == [("c++", "c#")]
