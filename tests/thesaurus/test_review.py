import os
import signal
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import wordkin as wk
from wordkin.io.reviews import is_review_file
from wordkin.review.review_file import ReviewFile, escape, unescape


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.tsv"


def test_the_file_is_plain_and_safe_in_a_spreadsheet(path):
    review = wk.Review(path)
    review.accept("ice cream", "café")
    review.reject("=x", "007")
    review.accept("true", "mar-1")
    assert path.read_text("utf-8") == (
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
        text = "\n".join(ReviewFile("", name).edited([], [(word, word, "accept")]))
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
        path.write_text(path.read_text("utf-8") + "typed\tmeanwhile\tno\n", "utf-8")
        return edited(*arguments)

    monkeypatch.setattr(ReviewFile, "edited", edit_meanwhile)
    review.accept("c", "d")
    assert list(review.decisions()) == [("a", "b"), ("typed", "meanwhile"), ("c", "d")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"word\tneighbor\tdecision\na\tb\tperhaps\n", "line 2: 'perhaps' is not a decision"),
        (b"word,neighbor,status,verdict\na,b,ok,no\n", r"3 \(status\) and 4 \(verdict\) could each"),
        (b'word,neighbor,decision,note\na,b,yes,"big\nc,d,no,5"\n', "line 2: a quote .* line 3"),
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
    propose = "review", "propose", plain_path, path, "--plain", "-k", 2, "--words", tmp_path / "words.txt"
    assert "Added 2 pairs" in cli(*propose).err
    (first, _), (second, _) = plain.most_similar("car", 2)
    assert cli("review", "accept", plain_path, path, "CAR", first, "lorry", "--allow-unknown").code == 0
    assert cli("review", "reject", plain_path, path, "car", second).code == 0
    assert "Added 0 pairs" in cli(*propose).err
    listed = cli("review", "list", plain_path, path)
    assert [row["decision"] for row in listed.rows] == ["accept", "reject", "accept"]
    assert "'lorry' on line 4" in listed.err
    assert cli("export", plain_path, "--to", "solr", "--review", path, "-o", tmp_path / "s.txt").code == 0
    assert (tmp_path / "s.txt").read_text(
        "utf-8"
    ) == f"# Synonyms written by wordkin\ncar => car, {first}, lorry\ncars => cars, {first}, lorry\n"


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


def test_brackets_come_off_only_where_wordkin_writes_them(path):
    path.write_text("[waar]\t[[waar]]\taccept\n[ЛОЖЬ]\t[]\taccept\n[unk]\t[007]\tyes\n", encoding="utf-8")
    assert wk.Review(path).accepted() == [("waar", "[waar]"), ("ЛОЖЬ", "[]"), ("[unk]", "007")]


def test_an_exact_heading_wins_over_an_alias(path):
    header = "status,term,synonym,word,Neighbour,decision\n"
    path.write_text(header + "ok,x,y,hot,cold,reject\n", "utf-8")
    review = wk.Review(path)
    assert review.decisions() == {("hot", "cold"): "reject"}
    review.accept("hot", "cold")
    assert path.read_text("utf-8") == header + "ok,x,y,hot,cold,accept\n"


@pytest.mark.parametrize("separator", "\t,; ")
@pytest.mark.parametrize("note", ['"unclosed', '5"', '"a"b"', '"closed"'])
@pytest.mark.parametrize("remark", ["# a remark", '# a 5" nail', '# "so" it is', ""])
def test_a_quote_never_makes_an_edit_touch_another_line(path, separator, note, remark):
    text = f"word|neighbor|decision|note\na|b|yes|{note}\n{remark}\n\nc|d|no\n".replace("|", separator)
    path.write_text(text, "utf-8")
    review = wk.Review(path)
    review.decide("a", "b", None)
    assert review.decisions() == {("c", "d"): "reject"}
    review.reject("a", "b")
    assert path.read_text("utf-8") == text.replace("yes", "reject")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("חתול\tכלב\tyes\n", True),
        ("a,b,no\n" * 20_000, True),
        ("a => a, b, no\nc => c, d, e\n", False),
        ("", False),
    ],
    ids=["Hebrew", "long", "Solr", "empty"],
)
def test_a_file_without_a_header_is_a_review_if_it_reads_as_one(path, text, expected):
    path.write_text(text, encoding="utf-8")
    assert is_review_file(path) is expected


@pytest.fixture
def overwritten(path):
    """A spreadsheet adds one decision to its older copy, and saves that over three made meanwhile."""
    path.write_text("word\tneighbor\tdecision\nCar\tauto\tno\ncar\tcat\tyes\n")
    older, review = path.read_text("utf-8"), wk.Review(path)
    review.accept("Car", "auto")
    review.decide("car", "cat", None)
    review.reject("hot", "cold")
    path.write_text(older + "typed\tthere\tyes\n", "utf-8")
    return path


def test_decisions_under_a_stale_save_are_noticed_and_restored(overwritten, plain):
    review = wk.Review(overwritten, plain)
    review.accept("later", "on")
    with pytest.raises(wk.WordkinError, match="has lost 3"):
        review.accepted()
    lost = [
        ("car", "auto", "reject", "accept"),
        ("car", "cat", "accept", None),
        ("hot", "cold", None, "reject"),
    ]
    assert [tuple(vars(change).values()) for change in review.restore()] == lost
    assert review.accepted() == [("car", "auto"), ("typed", "there"), ("later", "on")]
    assert review.rejected() == [("hot", "cold"), ("cold", "hot")]
    assert (review.restore(), wk.Review(overwritten).lost()) == ([], [])


def test_a_decision_typed_over_wordkins_own_is_meant(path):
    review = wk.Review(path)
    review.accept("a", "b")
    older = path.read_text("utf-8")
    review.accept("c", "d")
    path.write_text(older.replace("accept", "no"), "utf-8")
    assert [change.word for change in review.restore()] == ["c"]
    assert (review.accepted(), review.rejected()) == ([("c", "d")], [("a", "b"), ("b", "a")])


def test_every_decision_that_wordkin_overwrote_may_be_from_a_stale_copy(path):
    review = wk.Review(path)
    review.reject("a", "b")
    older = path.read_text("utf-8")
    review.decide("a", "b", None)
    review.accept("a", "b")
    path.write_text(older, "utf-8")
    assert [(change.before, change.after) for change in wk.Review(path).lost()] == [("reject", "accept")]


def test_an_edit_that_was_meant_is_settled_once(overwritten):
    review, content = wk.Review(overwritten), overwritten.read_bytes()
    review.decide("hot", "cold", None)
    assert [change.neighbor for change in review.keep()] == ["auto", "cat"]
    assert (wk.Review(overwritten).lost(), overwritten.read_bytes()) == ([], content)


@pytest.mark.parametrize(("way_out", "synonym"), [("restore", "auto"), ("keep", "cat")])
def test_every_command_notices_a_stale_save(cli, plain_path, overwritten, tmp_path, way_out, synonym):
    files, target = (plain_path, overwritten), tmp_path / "s.txt"
    export = "export", plain_path, "--to", "solr", "--review", overwritten, "-o", target
    for command, code in [
        (("review", "list", *files), 0),
        (("review", "reject", *files, "cat", "auto"), 0),
        (("review", "propose", *files), 2),
        (export, 2),
    ]:
        outcome = cli(*command)
        assert (outcome.code, outcome.err.count("has lost 3")) == (code, 1)
    assert not target.exists()
    assert (cli("review", way_out, *files).code, cli(*export).code) == (0, 0)
    assert f"car => car, {synonym}\n" in target.read_text("utf-8")


def test_a_parse_replaces_no_review_file(tmp_path):
    wk.Review(review := tmp_path / "r.conllu").accept("a", "b")
    (tmp_path / "a.txt").write_text("A cat.")
    with pytest.raises(wk.WordkinError, match="is a review file"):
        wk.parse(tmp_path / "a.txt", review, parser="absent", force=True)


def test_a_decision_that_was_refused_is_not_lost(path):
    review = wk.Review(path, encoding="ascii")
    review.accept("a", "b")
    with pytest.raises(wk.WordkinError, match="as ascii"):
        review.accept("café", "tea")
    assert review.lost() == []


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_journal_is_no_more_readable_than_the_file(path):
    wk.Review(path).accept("a", "b")
    path.chmod(0o600)
    wk.Review(path).decisions()
    modes = {".review.tsv.journal": 0o600, "review.tsv": 0o600}
    assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == modes
    path.unlink()
    wk.Review(path).restore()
    assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == modes


GROUP = 54_320
needs_accounts = pytest.mark.skipif(
    os.name != "posix" or os.getuid() != 0, reason="needs root, to act as two accounts"
)


@pytest.fixture
def group_folder():
    with tempfile.TemporaryDirectory() as folder:  # other accounts cannot enter pytest's own
        os.chown(folder, -1, GROUP)
        Path(folder).chmod(0o770)
        yield Path(folder)


def accept_as(user, path, word, killed_at=None):
    """The exit code of a decision by another member of GROUP, who may be killed before the nth rename."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os.setgroups([GROUP])
        os.setgid(user)
        os.setuid(user)
        os.umask(0o077)
        renames, rename = iter(range(9)), Path.replace
        Path.replace = lambda *paths: (
            os.kill(os.getpid(), signal.SIGKILL) if next(renames) == killed_at else rename(*paths)
        )
        wk.Review(path).accept(word, "x")
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


@needs_accounts
@pytest.mark.parametrize("killed_at", [0, 1])
def test_two_accounts_share_a_review_even_after_a_kill(group_folder, killed_at):
    path = group_folder / "review.tsv"
    wk.Review(path).accept("first", "x")
    os.chown(path, -1, GROUP)
    path.chmod(0o660)
    wk.Review(path).decisions()
    assert accept_as(54_321, path, "one") == 0
    assert accept_as(54_321, path, "killed", killed_at) == -signal.SIGKILL
    assert accept_as(54_322, path, "two") == 0
    assert [word for word, _ in wk.Review(path).decisions()] == ["first", "one", "two"]
    assert [change.word for change in wk.Review(path).lost()] == ["killed"] * killed_at
    files = {file.name: file.stat() for file in path.parent.iterdir() if "review" in file.name}
    assert {name: (file.st_mode & 0o777, file.st_gid) for name, file in files.items()} == {
        "review.tsv": (0o660, GROUP),
        ".review.tsv.journal": (0o660, GROUP),
    }


@needs_accounts
def test_a_journal_that_is_still_private_shuts_nobody_out(group_folder):
    path = group_folder / "review.tsv"
    assert accept_as(54_321, path, "one") == 0
    os.chown(path, -1, GROUP)
    path.chmod(0o660)
    assert accept_as(54_322, path, "two") == 0
    assert wk.Review(path).accepted() == [("one", "x"), ("two", "x")]
    path.write_text("")
    assert [change.word for change in wk.Review(path).lost()] == ["one"]


def test_a_rule_is_decided_as_it_is_copied_from_the_file(cli, plain_path, tmp_path):
    path = tmp_path / "rules.tsv"
    path.write_text("word\tneighbor\tdecision\tweight\n[2x4]\t[2 x 4]\t\t1\nbedbug\tbed bug\t\t1\n")
    unquoted = cli("review", "reject", plain_path, path, "bedbug", "bed", "bug", "--allow-unknown")
    assert unquoted.code == 2
    assert "quotes around 'bed bug'" in unquoted.err
    assert cli("review", "reject", plain_path, path, "[2x4]", "[2 x 4]").code == 0
    assert wk.Review(path).decisions() == {("2x4", "2 x 4"): "reject"}
