import json
import os
import re
import subprocess
import sys

import pytest

import wordkin as wk


def test_similar(cli, model):
    assert cli("similar", model, "Cat", "--measure", "l1").out == (
        'word\tneighbor\trank\tscore\ncat\tdog\t1\t1.0\ncat\t"say ""hi"""\t2\t2.0\n'
    )
    assert cli("similar", model, "dog", "--measure", "l2", "--top", 1).rows[0]["neighbor"] == "cat"
    assert "has no neighbours" in cli("similar", model, "void").err


def test_json_has_null_and_inf(cli, model, tmp_path):
    (tmp_path / "pairs.csv").write_text("cat,dog\r\ncat,void\r\ncat,unicorn\r\ncat,cat\r\n")
    done = cli(
        "score", model, "--pairs", tmp_path / "pairs.csv", "--measure=kld", "--smoothing=0", "--format=json"
    )
    assert [row["score"] for row in json.loads(done.out)] == ["inf", None, None, 0]
    assert "2 of 4 pairs: 1 with an unknown word, 1 undefined" in done.err


def test_explain(cli, model):
    done = cli("explain", model, "cat", "dog", "--measure", "l1")
    parts = [(row["context"], row["group"], row["score"]) for row in done.rows]
    assert parts == [
        ("pet", "shared", "0.25"),
        ("purr", "first only", "0.25"),
        ("bark", "second only", "0.5"),
    ]
    assert "l1(cat, dog) = 1" in done.err


def test_collocates(cli, model):
    assert [row["context"] for row in cli("collocates", model, "cat", "--weighting", "pmi").rows] == [
        "purr",
        "pet",
    ]


def test_the_catalogue(cli):
    rows = {row["measure"]: row for row in cli("measures").rows}
    assert len(rows) == 38
    assert (rows["kld"]["symmetric"], rows["kld"]["compositional"], rows["lin"]["weighting"]) == (
        "no",
        "yes",
        "lin-mi",
    )
    assert "[29]" in cli("measures", "saif", "--format", "table").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["similar", "catt"], "Did you mean 'cat'?"),
        (["similar", "cat", "-k", "0"], "k must be a whole number"),
        (["similar", "cat", "--alpha", "0.5"], "does not take alpha"),
        (["similar", "cat", "--ic", "x"], "--ic applies to a wordnet"),
        (["similar", "cat", "--concepts"], "needs a wordnet"),
        (["score", "cat"], "either two words or --pairs"),
        (["score", "--pairs", "absent.tsv"], "absent.tsv"),
        (["collocates", "cat", "--measure", "lin"], "Unknown option 'measure' for collocates"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(cli, model, arguments, message):
    done = cli(arguments[0], model, *arguments[1:])
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_a_word_may_start_with_a_dash(cli, tmp_path):
    wk.build(texts=[["a", "-ing", "b"], ["a", "-ed", "b"]], window=1, min_count=1, output=tmp_path / "m.wk")
    refused = cli("similar", tmp_path / "m.wk", "-ing")
    assert refused.code == 2
    assert "Put -- before a word" in refused.err
    assert cli("similar", tmp_path / "m.wk", "--", "-ing").rows[0]["neighbor"] == "-ed"


def test_a_word_cannot_control_the_terminal(cli, tmp_path):
    wk.Space.from_counts([[1], [1]], ["a", "\x1b[2J[bold]b"], ["x"]).save(tmp_path / "m.wk")
    assert r"\x1b[2J[bold]b" in cli("similar", tmp_path / "m.wk", "a", "--measure=l1", "--format=table").out


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wordkin", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "similar" in done.stdout
    assert not imported & {"numpy", "scipy", "numba", "pyarrow"}


def test_the_demo_finds_real_neighbours(cli, tmp_path):
    done = cli("demo", "-o", tmp_path / "demo.wk")
    assert re.search(r"compute\n +synonym +calculate", done.out)
    assert re.search(r"opposite +large", done.out)
    assert cli("similar", tmp_path / "demo.wk", "socket").code == 0


def test_a_pipe_gets_utf8_in_any_locale(tmp_path):
    wk.Space.from_counts([[1], [1]], ["a", "猫"], ["x"]).save(tmp_path / "m.wk")
    command = [sys.executable, "-m", "wordkin", "similar", tmp_path / "m.wk", "a", "--measure", "l1"]
    assert "猫".encode() in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


@pytest.mark.parametrize(
    ("word", "cause"),
    [("The", "stop list"), ("big cat", "--terms"), ("c++", "--token-pattern"), ("yak", "Rare words")],
)
def test_an_unknown_word_gets_its_real_cause(word, cause):
    with pytest.raises(wk.UnknownWordError, match=cause):
        wk.build(texts=["the big cat c++"] * 5, window=1, stop_words=["the"]).most_similar(word)


def test_a_narrow_terminal_cuts_no_word(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    wk.Space.from_counts([[1], [1]], "ab", ["left:mississippi"]).save(tmp_path / "m.wk")
    assert "left:mississippi" in cli("explain", tmp_path / "m.wk", "a", "b", "--format=table").out


def test_a_commands_help_shows_no_python_types(cli):
    text = cli("entry", "--help").out
    assert re.search(r"(?m)^  \[WORD\.\.\.\]  +Quote", text)
    assert re.search(r"(?m)^  -k N  +Neighbours", text)


def test_help_lists_every_command_once_under_its_job(cli):
    from wordkin.cli.main import COMMANDS

    text = cli("--help").out
    listed = re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", text)
    assert sorted(listed) == sorted({name.split()[0] for name in COMMANDS})
    assert re.search(r"Compare corpora and periods:\n  keywords ", text)


def test_usage_is_written_as_in_the_manual(cli):
    assert "wordkin sketch [OPTIONS] MODEL WORD [WORD2]\n" in cli("sketch", "--help").out
