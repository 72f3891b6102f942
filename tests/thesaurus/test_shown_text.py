"""Words and file names stay text, in a terminal and in a spreadsheet."""

import csv
import io
import json
import re
import sys

import pytest

import wordkin as wk
from wordkin.runtime.progress import show_progress, stage

TITLE = "x\x1b]0;title\x07\x9b2J"
WORDS = ["tea", TITLE, "=1+1", "'=1+1", "-ing", "@you", "\tab", "\r=cr", "it's"]
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    counts = [[20 if j in (0, i) else 1 for j in range(len(WORDS))] for i in range(len(WORDS))]
    path = tmp_path_factory.mktemp("shown") / "m.wk"
    wk.Space.from_counts(counts, WORDS, WORDS).save(path)
    return wk.load(path)


def cells(text, separator="\t"):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))


def test_results_and_errors_spell_out_controls(space):
    classes = wk.clusters(space)
    results = (
        space.explain("tea", TITLE),
        space.thesaurus(weighting="count").to_table(),
        wk.Table({TITLE: []}),
        classes,
    )
    for text in (*map(repr, results), classes.tree(), str(wk.WordkinError(TITLE))):
        assert r"x\x1b]0;title\x07\x9b2J" in text
        assert not CONTROL.search(text)


def test_a_terminal_gets_no_controls_in_any_format(cli, space, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    similar = "similar", space.model.path, "tea", "--weighting", "count", "--format"
    for command in ((*similar, "tsv"), ("clusters", space.model.path, "--tree", "newick")):
        out = cli(*command).out
        assert (r"\x9b2J" in out, CONTROL.search(out)) == (True, None)
    out = cli(*similar, "json").out
    assert (TITLE in [row["neighbor"] for row in json.loads(out)], CONTROL.search(out)) == (True, None)


def test_notes_and_errors_get_no_controls(cli, space):
    model = space.model.path
    for command in (
        ("explain", model, "tea", TITLE),
        ("info", TITLE),
        ("info", model, TITLE),
        ("info", f"--{TITLE}"),
        (TITLE,),
    ):
        err = cli(*command).err
        assert (r"\x1b" in err, CONTROL.search(err)) == (True, None), command


def test_a_progress_bar_gets_no_controls(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with show_progress(), stage(TITLE, 1):
        pass
    assert r"x\x1b]0;title" in capsys.readouterr().err


def test_a_pipe_gets_words_exactly(cli, space):
    out = cli("similar", space.model.path, "tea", "--weighting", "count").out
    assert {row["neighbor"] for row in cells(out)} == set(WORDS[1:])
    assert TITLE in cli("clusters", space.model.path, "--tree", "newick").out


def test_csv_holds_no_formula_and_keeps_words_apart(space, tmp_path):
    wk.export(space, tmp_path / "t.csv", weighting="count")
    found = {row["word"] for row in cells((tmp_path / "t.csv").read_bytes().decode(), ",")}
    assert found == {"tea", TITLE, "'=1+1", "''=1+1", "'-ing", "'@you", "'\tab", "'\r=cr", "it's"}


def test_piped_lines_hold_no_formula(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "@a.txt").write_text("=SUM(1) tea+2 cups\n")
    wk.build("@a.txt", window=2, min_count=1, output="m.wk")
    [row] = cells(cli("lines", "m.wk", "tea").out)
    assert (row["file"], row["left"], row["right"]) == ("'@a.txt", "'=SUM(1) ", "'+2 cups")
    assert json.loads(cli("lines", "m.wk", "tea", "--format", "json").out)[0]["left"] == "=SUM(1) "
