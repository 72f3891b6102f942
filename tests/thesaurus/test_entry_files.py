"""`entry -o`, on a corpus in which `bank` has two senses that share no word."""

import csv
import shutil
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

import wordkin as wk

TOPICS = {
    "river water stream boat fish mud reed flood current bridge willow ferry": "shore edge margin",
    "money loan credit cash debt coin vault cheque clerk interest teller deposit": "lender fund trust",
}
MARKUP = 'See <img src=x> & "lynx" <script>go()</script> end.'


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, random, lines = tmp_path_factory.mktemp("bank"), np.random.default_rng(0), [MARKUP] * 5
    for company, alike in TOPICS.items():
        for word in random.choice(["bank", *alike.split()], 1200):
            a, b, c, d, e, f = random.choice(company.split(), 6, replace=False)
            lines.append(f"The {a} {b} {c} {word} {d} {e} {f}.")
    (folder / "text.txt").write_text("\n".join(random.permutation(lines)))
    wk.build(folder / "text.txt", output=folder / "m.wk", language="en", min_count=1)
    return folder / "m.wk"


def workbook_rows(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=False)) for row in rows]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert not any(name == "src" or (name == "href" and value[0] != "#") for name, value in attributes)

    def handle_data(self, data):
        self.text += data


def test_each_sense_has_its_own_words_and_examples(model, tmp_path):
    wk.save_entries(model, tmp_path / "e.xlsx", ["bank"], examples=2, collocates=4)
    rows = workbook_rows(tmp_path / "e.xlsx")
    topics = [set(f"{company} {alike} the bank".split()) for company, alike in TOPICS.items()]
    found = []
    for number in 1, 2:
        own = [row for row in rows if row["sense"] == number]
        words = {word for row in own for word in row["item"].lower().rstrip(".").split()}
        found += [n for n, topic in enumerate(topics) if words <= topic]
        kinds = [row["kind"] for row in own]
        assert (kinds.count("collocate"), kinds.count("example")) == (4, 2)
        assert words & {"shore", "lender"}
    assert sorted(found) == [0, 1]
    lines = (model.parent / "text.txt").read_text().splitlines()
    for row in rows:
        if row["kind"] == "example":
            assert lines[int(row["source"].removeprefix("text.txt, line ")) - 1] == row["item"]

    wk.save_entries(model, tmp_path / "e.html", ["bank"], examples=2, collocates=4)
    page = Page(tmp_path / "e.html")
    assert all(row["item"] in page.text for row in rows)
    assert str(model.parent) not in page.text


def test_text_stays_text(model, awkward, tmp_path):
    wk.save_entries(model, tmp_path / "e.html", ["lynx"], title="</title><i>x")
    page = Page(tmp_path / "e.html")
    assert MARKUP in page.text
    assert "</title><i>x" in page.text
    assert not {"script", "img"} & set(page.tags)
    wk.save_entries(awkward, tmp_path / "e.xlsx", awkward.words)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "e.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=x"} == {"s"}


def test_a_model_whose_corpus_is_gone_gives_the_rest_and_says_so(model, tmp_path, cli):
    shutil.copy(model.parent / "text.txt", tmp_path / "gone.txt")
    wk.build(tmp_path / "gone.txt", output=tmp_path / "m.wk", language="en")
    (tmp_path / "gone.txt").rename(tmp_path / "moved.txt")
    done = cli("entry", tmp_path / "m.wk", "bank", "-o", tmp_path / "e.html")
    page = Page(tmp_path / "e.html")
    assert (done.code, "no examples" in done.err, "no examples" in page.text) == (0, True, True)
    assert ("shore" in page.text, "Collocates" in page.text, "cite" in page.tags) == (True, True, False)
    wk.save_entries(tmp_path / "m.wk", tmp_path / "e.xlsx", "bank", corpus=tmp_path / "moved.txt")
    assert "example" in {row["kind"] for row in workbook_rows(tmp_path / "e.xlsx")}


def test_a_word_of_imported_counts_has_one_sense(awkward, tmp_path):
    wk.save_entries(awkward, tmp_path / "e.html", awkward.words)
    page = Page(tmp_path / "e.html")
    assert page.tags.count("article") == len(awkward.words)
    assert "<b>&amp;" in page.text


def test_tables_are_what_the_command_pipes(model, tmp_path, cli):
    piped = cli("entry", model, "--top", 3)
    for ending in "tsv", "csv", "parquet", "ttl", "dat":
        assert cli("entry", model, "--top", 3, "-o", tmp_path / f"e.{ending}").code == 0
    assert (tmp_path / "e.tsv").read_text("utf-8") == piped.out
    assert list(csv.DictReader((tmp_path / "e.csv").read_text("utf-8").splitlines())) == piped.rows
    assert pq.read_table(tmp_path / "e.parquet") == wk.entries(model, top=3).to_arrow()
    wk.export(model, tmp_path / "same.ttl", words=wk.load(model).words[:3])
    assert (tmp_path / "e.ttl").read_bytes() == (tmp_path / "same.ttl").read_bytes()
    assert (tmp_path / "e.idx").read_text("utf-8").startswith("UTF-8\n3\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bank", "-o", "e.docx"], "End it in .html"),
        (["bank", "-o", "old.html"], "exists"),
        (["bank", "-o", "old.dat"], "old.idx exists"),
        (["bank", "-o", "e.tsv", "--examples", "2"], "--examples applies to .html and .xlsx"),
        (["bank", "--title", "x"], "applies to a file"),
        (["bank", "bnak", "-o", "e.html"], "Did you mean 'bank'"),
        (["bank", "-o", "e.html", "--corpus", "absent.txt"], "absent.txt"),
        (["--words", "words.csv", "-o", "words.csv", "--force"], "would change the input"),
    ],
)
def test_mistakes(model, tmp_path, cli, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in (names := ["old.html", "old.idx", "words.csv"]):
        (tmp_path / name).write_text("bank")
    done = cli("entry", model, *arguments)
    assert (done.code, message in done.err) == (2, True), done.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(names, "bank")
