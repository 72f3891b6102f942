"""Words through periods."""

import math
import re
import shlex
import shutil
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import wordkin as wk


def test_a_word_in_every_period(history, speeches):
    table = wk.trends(history / "decades", ["Scarce", "radio"])
    assert table["period"][:4] == ["1900-1909", "1910-1919", "1920-1929", "1930-1939"]
    for row in table:
        own = speeches[int(row["period"][:4])]
        count = sum(speech.count(row["word"]) for speech in own)
        assert (row["frequency"], row["documents"]) == (count, sum(row["word"] in speech for speech in own))
        assert row["per_million"] == pytest.approx(1e6 * count / sum(map(len, own)))
        assert row["low"] < row["per_million"] < row["high"] if count else math.isnan(row["low"])


def test_a_shift_shows_in_its_period(history):
    rows = list(wk.trends(history / "decades", "cell"))
    assert [row["change"] > 2 * row["chance"] for row in rows] == [False, False, True, False]
    for row, topic in zip(rows, ("farm", "farm", "coal", "coal"), strict=True):
        assert {word[:-1] for word in row["neighbors"].split(", ") + row["contexts"].split(", ")} == {topic}


def firsts(table):
    return {row["trend"]: (row["word"], row["period"][:4]) for row in reversed(list(table))}


def test_what_changed_most(history):
    table = wk.trends(history / "decades")
    assert firsts(table) == {
        "rose": ("motor", "1920"),
        "fell": ("horse", "1920"),
        "appeared": ("radio", "1920"),
        "vanished": ("steam", "1910"),
        "shifted": ("cell", "1920"),
    }
    p = {row["word"]: row["p"] for row in table if row["trend"] == "appeared"}
    assert p["radio"] <= 0.05 < p["burst"]


def test_without_the_text_nothing_is_said_to_appear_or_vanish(moved, history, cli):
    found = firsts(wk.trends(moved / "decades"))
    assert (set(found), found["shifted"][0]) == ({"rose", "fell", "shifted"}, "cell")
    done = cli("trends", moved / "decades", "radio")
    assert [row["frequency"] == "" for row in done.rows] == [True, True, False, False]
    assert "--corpus" in done.err
    told = cli("trends", moved / "decades", "radio", "--corpus", moved / "elsewhere")
    assert told.out == cli("trends", history / "decades", "radio").out


def test_models_by_name_and_a_rebuilt_folder(history, tmp_path):
    models = {path.stem: wk.load(path) for path in sorted((history / "decades").glob("*.wk"))}
    assert wk.trends(models, "cell")["contexts"] == wk.trends(history / "decades", "cell")["contexts"]
    for times in 6, 7:
        for name in "900", "1000":
            texts = ["a b"] * (times if name == "900" else 5)
            wk.build(texts=texts, window=1, output=tmp_path / f"{name}.wk", force=True)
        assert wk.trends(tmp_path, "a")["frequency"] == [times, 5]


def test_the_plot(history, tmp_path, cli):
    folder, path = history / "decades", tmp_path / "plot.svg"
    assert cli("trends", folder, "cell", "radio", "--plot", path).code == 0
    assert {"cell", "radio", "1920-1929"} <= set(ElementTree.parse(path).getroot().itertext())
    assert "--force" in cli("trends", folder, "--plot", path).err
    assert cli("trends", folder, "--plot", path, "--force").code == 0
    assert "steam vanished" in path.read_text("utf-8")
    wk.trends(folder, "cell", plot=tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_mistakes(history, tmp_path, cli):
    folder = history / "decades"
    for name in "1900-1909", "1900-1919":
        shutil.copytree(folder / "1900-1909.wk", tmp_path / f"{name}.wk")
    for arguments, message in (
        ([folder / "1900-1909.wk"], "is one model"),
        ([history / "speeches"], "two models or more"),
        ([tmp_path / "none"], "does not exist"),
        ([tmp_path], "overlap"),
        ([folder, "raddio"], "Did you mean 'radio'"),
        ([folder, "--measure", "lin"], "Name a word"),
        ([folder, "--resample", "line"], "paragraph"),
        ([folder, "--plot", tmp_path / "plot.doc"], ".svg"),
        ([folder, "--plot", folder / "1900-1909.wk" / "plot.svg"], "would change the input"),
    ):
        done = cli("trends", *arguments)
        assert (done.code, message in done.err.splitlines()[-1]) == (2, True), done.err


def test_groups_built_side_by_side_equal_those_built_in_turn(history, tmp_path):
    options = {"metadata": history / "years.csv", "by": "year:10", "language": "en"}
    for threads in 1, 3:
        wk.build(history / "speeches", output=tmp_path / str(threads), threads=threads, **options)
    files = [
        {path.relative_to(tmp_path / n): path.read_bytes() for path in (tmp_path / n).glob("*/*")}
        for n in "13"
    ]
    assert len({path.parent for path in files[0]}) == 4
    assert files[0] == files[1]


def test_the_manual_tells_what_the_addresses_show(shared_data, tmp_path, monkeypatch, cli):
    with tarfile.open(shared_data / "corpora" / "sotu.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "howto-compare.md").read_text("utf-8")
    done = [cli(*shlex.split(line)) for line in re.findall(r"(?m)^\$ wordkin (.*)", page)]
    assert [one.code for one in done] == [0] * 7
    rows = {(row["word"], row["period"]): row for row in done[1].rows}
    quoted = re.findall(r"(?m)^\| (\w+) \| (\d+-\d+) \| (\d+) \| ([\d.]+) \| ([\d.]+) \|", page)
    assert len(quoted) == 9
    for word, period, rate, change, chance in quoted:
        row = rows[word, period]
        assert float(row["per_million"]) == pytest.approx(int(rate), rel=0.05)
        assert (float(row["change"]) > float(row["chance"])) == (change > chance)
    assert "atomic" in rows["energy", "1940-1959"]["neighbors"]
    assert rows["intercourse", "1940-1959"]["frequency"] == "0"
    for trend, words in re.findall(r"(?m)^\| (rose|fell|appeared|vanished|shifted) \| (.*) \|", page):
        assert words.split(", ")[0] in [row["word"] for row in done[-1].rows if row["trend"] == trend]
