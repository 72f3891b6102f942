"""No text is counted twice, and wordkin's results are not counted at all."""

import gzip
import io
import shutil
import sys
from pathlib import Path

import fsspec
import pytest

import wordkin as wk

PLAIN = {"window": 1, "min_count": 1}
TEXT = "the red fox ran\nthe red owl sat\nthe old fox sat\n"  # 12 tokens


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("c/a.txt", TEXT)


def put(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def read(corpus, **options):
    summary = wk.build(corpus, **PLAIN, **options).model.summary
    return summary["tokens"], summary["left_out"]


def built(corpus, name, **options):
    wk.build(corpus, output=name, **PLAIN, **options)
    return name


@pytest.mark.parametrize("again", ["c/a.txt", "c", "./c/../c/a.txt", "soft.txt", "hard.txt", "file://{}/c"])
def test_a_file_reached_twice_is_read_once(again, request, tmp_path):
    if again == "soft.txt":
        request.getfixturevalue("symlinks")
        Path("soft.txt").symlink_to("c/a.txt")
    Path("hard.txt").hardlink_to("c/a.txt")
    assert read(["c", again.format(tmp_path)]) == (12, {"files reached a second time": 1})


def test_a_url_is_read_once_and_a_copy_again():
    memory = fsspec.filesystem("memory")
    memory.pipe({"/once/a.txt": TEXT.encode(), "/once/t.txt": b"word\tneighbor\trank\tscore\n"})
    left_out = {"files reached a second time": 1, "wordkin's own tables": 1}
    assert read(["memory://once", "memory://once/a.txt"]) == (12, left_out)
    memory.rm("/once", recursive=True)
    assert read(["c", put("b.txt", TEXT)]) == (24, {})


@pytest.mark.parametrize(
    "command",
    [
        "similar m fox",
        "similar m fox --format table",
        "similar m fox --format json",
        "score m fox owl",
        "explain m fox owl",
        "collocates m fox --min-count 1",
        "collocates m fox --anti",
        "lines m fox",
        "senses m fox",
        "clusters m",
        "compare m m fox",
        "compare m m --min-frequency 1",
        "info m",
        "measures",
    ],
)
def test_printed_results_are_left_out(cli, command):
    built("c", "m")
    printed = cli(*command.split())
    assert printed.code == 0, printed.err
    put("c/out.txt", printed.out)
    put("c/windows.txt", "\ufeff" + printed.out.replace("\n", "\r\n"))
    Path("c/out.tsv.gz").write_bytes(gzip.compress(printed.out.encode()))
    assert read("c") == (12, {"wordkin's own tables": 3})
    is_structured = "json" in command or "clusters" in command
    assert read(["c", "c/out.txt"], **({"input_format": "text"} if is_structured else {}))[0] > 12


def test_exports_and_reviews_are_left_out(cli):
    built("c", "m")
    put("c/review.csv", 'Our pairs;;\n\n"Status"; Word ;"Neighbor";"Decision"\nok;fox;owl;accept\n')
    put("c/old.txt", "fox => fox, owl\n")
    put("c/new.txt", "# Synonyms written by wordkin\nfox, owl\n")
    put("c/results.tsv", "section\tmodel\tmetric\tdataset\tvalue\tlow\thigh\tn\n")
    put("c/long.txt", "2 900\nfox" + " -0.125" * 900 + "\n")
    assert cli("review", "accept", "m", "c/review.tsv", "fox", "owl").code == 0
    exports = ["t.tsv", "t.csv", "t.parquet", "m.mtx", "v.txt --to word2vec", "g --to graphml", "s --to skos"]
    for export in [*exports, "solr.txt --to solr --unreviewed"]:
        assert cli(*f"export m -o c/{export}".split()).code == 0
    tokens, left_out = read("c")
    kinds = {"tables": 6, "Solr files": 3, "word2vec files": 2, "matrix labels": 2, "graphs": 2}
    assert tokens == 12
    assert {kind: left_out[f"wordkin's own {kind}"] for kind in kinds} == kinds


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("b.txt", "2020 12\nchapter 1\n", 4),
        ("b.txt", "each word and its neighbor get a score\n", 8),
        ("b.txt", "a => b, c\n", 3),
        ("b.tsv", "context\nred hen\n", 2),
    ],
)
def test_text_that_only_resembles_a_result_is_read(name, text, tokens):
    put(f"c/{name}", text)
    assert read("c") == (12 + tokens, {})


def test_a_parse_is_left_out_only_beside_its_text():
    def parse(text):
        return "".join(
            f"# newdoc\n# newpar\n# text = {line}\n"
            + "".join(f"{n}\t{w}\t{w}\tNOUN\t_\t_\t0\troot\t_\t_\n" for n, w in enumerate(line.split(), 1))
            + "\n"
            for line in text.splitlines()
        )

    put("c/p.conllu", parse(TEXT))
    assert read("c") == (12, {"wordkin's own parses of this text": 1})
    assert read(["c/a.txt", "c/p.conllu"]) == (24, {})
    put("c/p.conllu", parse(TEXT + "more text\n"))
    assert read("c") == (26, {})
    Path("c/a.txt").unlink()
    assert read("c") == (14, {})


def refused(models, cause):
    with pytest.raises(wk.WordkinError, match=f"{cause}.* twice"):
        wk.merge(models)


def test_a_model_does_not_merge_with_itself():
    built("c", "a")
    wk.merge(["a", built(put("b.txt", "new text"), "b")], output="ab")
    refused(["a", "a"], "the same model")
    refused(["a", "b", shutil.copytree("a", "far/away/a")], "the same model")
    refused(["ab", "a"], "both read .*a.txt")
    refused(["ab", "far/away/a"], "copies of one text")


@pytest.mark.parametrize(
    "make",
    [lambda n: wk.build(texts=[f"a b{n}"], **PLAIN), lambda n: wk.Space.from_counts([[n]], ["a"], ["b"])],
)
def test_models_without_files_are_known_through_merges(make):
    wk.merge([wk.merge([make(1), make(10)]), make(100)], output="all")
    refused([make(1), make(1)], "the same model")
    refused(["all", make(10)], "an earlier merge")
    assert wk.merge(["all", make(1000)]).counts.sum() == sum(make(10**n).counts.sum() for n in range(4))


def test_standard_input_is_known_by_its_checksum(monkeypatch):
    for name, text in ("a", "one text"), ("b", "another text"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        built(["-", "-"], name)
    assert wk.merge(["a", "b"], output="ab").model.summary["tokens"] == 4
    refused(["ab", "b"], "both read standard input")


def test_a_source_in_common_is_refused_and_boilerplate_is_not():
    put("d/b.txt", "other text")
    for folder in "cd":
        put(f"{folder}/thanks", "all rights reserved")
        put(f"{folder}/empty.txt", "")
    assert wk.merge([built("c", "a"), built("d", "b")]).model.summary["tokens"] == 20 == read(["c", "d"])[0]
    refused(["a", built(["d", "c/a.txt"], "shared")], "both read .*a.txt")
    for folder in "cd":
        put(f"{folder}/book.txt", TEXT * 3000)
    refused([built("c", "a", force=True), built("d", "b", force=True)], "copies of one text, .*book.txt")


def test_a_file_that_grew_is_refused_and_one_that_was_rewritten_is_not():
    built("c", "a")
    refused(["a", built(put("c/a.txt", TEXT + "more text"), "grown")], "before and after it grew")
    assert wk.merge(["a", built(put("c/a.txt", "new text"), "new")]).model.summary["tokens"] == 14
