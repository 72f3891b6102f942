"""The lines are the counted occurrences: their marked contexts must add up to the model's own counts."""

import gzip
import json
import logging
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin as wk
from wordkin.corpus import sources, tokenizer

WORDS = ["Cat", "cats", "dog", "the", "ice", "cream", "café", "don’t", "猫", "of"]
PARSED = [
    "The/the/DET/2/det dogs/dog/NOUN/3/nsubj chase/chase/VERB/0/root big/big/ADJ/5/amod cats/cat/NOUN/3/obj",
    "Cats/cat/NOUN/2/nsubj dog/dog/VERB/0/root mice/mouse/NOUN/2/obj ././PUNCT/2/punct",
    "Big/big/ADJ/2/amod dogs/dog/NOUN/5/nsubj and/and/CCONJ/4/cc mice/mouse/NOUN/2/conj eat/eat/VERB/0/root",
    "A/a/DET/2/det chase/chase/NOUN/3/nsubj tires/tire/VERB/0/root cats/cat/NOUN/3/obj",
]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """A cache of its own, and passages so small that documents and terms cross them."""
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tokenizer, "PASSAGE_BYTES", 150)
    monkeypatch.setattr(sources, "_PIECE_CHARACTERS", 64)
    monkeypatch.chdir(tmp_path)


def write_text(folder="corpus"):
    rng = random.Random(0)
    Path(folder).mkdir()
    for name in ("a.txt", "b.txt"):
        gaps = [" "] * 9 + [". ", ", ", "\t"]
        sizes = [rng.choice([0, 3, 8, 60]) for _ in range(9)]
        documents = ["".join(rng.choice(WORDS) + rng.choice(gaps) for _ in range(size)) for size in sizes]
        Path(folder, name).write_text("\n".join([*documents, f"rare {name[0]} cat"]), "utf-8")
    Path(folder, "a0.txt").touch()
    return folder


def write_parse():
    Path("parse").mkdir()
    for name, sentences in ("a.conllu", PARSED), ("a0.conllu", []), ("b.conllu", PARSED[::-1] + PARSED[:1]):
        rows = []
        for sentence in sentences:
            rows += ["# newdoc"] * sentence.startswith("A") + ["# a comment"]
            for n, word in enumerate(sentence.split(), 1):
                form, lemma, tag, head, label = word.split("/")
                rows.append("\t".join([str(n), form, lemma, tag, "_", "_", head, label, "_", "_"]))
            rows.append("")
        Path("parse", name).write_text("\n".join(rows), "utf-8")
    return "parse"


def assert_counted(space, **reading):
    model = space.model
    for row, word in enumerate(model.words):
        found = wk.lines(space, word, k=None, **reading)
        assert found.total == len(found) == space.frequency(word)
        for name, view in {"primary": model.primary, **model.views}.items():
            settings = vars(model.settings.views[name or "primary"])
            counts = dict(zip(*(part.tolist() for part in view.counts.row(row)), strict=True))
            for column in range(0, len(view.contexts), len(view.contexts) // 6 + 1):
                found = wk.lines(space, word, view.contexts[column], view=name, k=None, **reading)
                if (
                    model.blend and name != "primary"
                ):  # it keeps some contexts, and counts the lines with each
                    assert found.total == counts.get(column, found.total)
                    continue
                assert bool(found) == (column in counts), (word, view.contexts[column])
                if settings["context"] == "document":
                    assert found.total == counts.get(column, 0)
                elif settings["taper"] == "flat" and settings["order"] == 1:
                    assert all(line.partners for line in found)
                    assert sum(len(line.partners) for line in found) == counts.get(column, 0)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": 2, "min_count": 3, "stop_words": ["the"]},
        {"window": 3, "side": "left", "tokenizer": "whitespace", "keep_case": True, "min_count": 9},
        {"window": 2, "document": "file", "token_pattern": r"[a-z]+"},
        {"context": "sentence", "side": "right"},
        {"context": "paragraph", "positional": True},
        {"context": "document"},
        {"context": "document", "unit": "sentence"},
        {"window": 1, "order": 2, "side": "right", "min_count": 2},
        {"window": 1, "lemmatize": "en", "terms": ["ice cream", "the cat"]},
    ],
    ids=str,
)
def test_text(options):
    assert_counted(wk.build(write_text(), **{"min_count": 1, **options}))


def test_found_terms():
    Path("c.txt").write_text(
        "".join(f"w{n % 50} Carbon dioxide v{n % 7} x{n % 11}\n" for n in range(60)), "utf-8"
    )
    space = wk.build("c.txt", window=1, find_terms=True)
    assert wk.lines(space, "carbon dioxide", k=1)[0].parts == ("w0 ", "Carbon dioxide", " v0 x0")
    assert_counted(space)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 2},
        {"window": 2, "lemmas": True, "pos": "NOUN"},
        {"context": "syntax"},
        {"context": "syntax", "relations": "peirsman", "split_pos": True},
        {"context": "syntax", "relations": "obj", "drop_relation": True},
        {"context": "syntax", "relations": "subj", "order": 2},
    ],
    ids=str,
)
def test_parsed_text(options):
    space = wk.build(write_parse(), min_count=1, **options)
    assert_counted(space)
    for word in space.words:
        for line in wk.lines(space, word, k=None):
            assert (
                Path(line.file).read_text("utf-8").split("\n")[line.line - 1].split("\t")[1] == line.parts[1]
            )


def test_a_bare_lemma_stands_for_every_relation():
    space = wk.build(write_parse(), context="syntax", min_count=1)
    assert [wk.lines(space, "cat", context).total for context in ("Chase", "obj:chase")] == [3, 3]
    with pytest.raises(wk.WordkinError, match="'obj:peel' is not a context"):
        wk.lines(space, "cat", "obj:peel")


def test_each_line_is_where_it_says():
    space = wk.build(write_text(), window=2, min_count=1)
    for word in ("cat", "café", "don't", "猫"):
        found = wk.lines(space, word, k=None, width=25)
        for line in found:
            assert space.resolve(line.parts[1]) == word
            assert line.text in Path(line.file).read_text("utf-8").split("\n")[line.line - 1].replace(
                "\t", " "
            )
        assert wk.lines(space, word, k=3, start=2, width=25) == found[2:5]


def test_every_format_and_a_merge_of_encodings():
    prose = "lorem ipsum dolor sit amet " * 3
    Path("wrapped.txt").write_text(f"{prose}\n{prose}\nend\n\n{prose}\nan owl\n", "utf-8")
    Path("lines.txt.gz").write_bytes(gzip.compress(b"one\r\n\r\nthe owl\r\n"))
    Path("d.jsonl").write_text(f'{{"text": "x"}}\n\n{json.dumps({"text": "an owl"})}\n', "utf-8")
    Path("d.csv").write_text('id,text\n1,"two\nlines"\n2,owl\n')
    pq.write_table(pa.table({"text": ["x", None, "owl"]}), "d.parquet")
    Path("old.txt").write_text("café owl", "latin-1")
    files = ["wrapped.txt", "lines.txt.gz", "d.jsonl", "d.csv", "d.parquet"]
    options = {"window": 1, "min_count": 1}
    space = wk.merge([wk.build(files, **options), wk.build("old.txt", encoding="latin-1", **options)])
    found = wk.lines(space, "owl")
    assert [(line.file, line.line) for line in found] == list(
        zip([*files, "old.txt"], [6, 3, 3, 4, 3, 1], strict=True)
    )
    assert found[-1].text == "café owl"


def test_a_parser_is_loaded_only_when_the_user_names_it(spacy_model):
    Path("a.txt").write_text("Dogs chase  cats.\n\nThe café's mice eat cheese.\tCats eat mice.\n", "utf-8")
    Path("b.txt").write_text("Big cats eat fish.\n")
    space = wk.build(["a.txt", "b.txt"], context="syntax", parser=spacy_model, min_count=1)
    with pytest.raises(wk.WordkinError, match="--parser"):
        wk.lines(space, "cat")
    assert_counted(space, parser=spacy_model)
    assert [(line.file, line.line) for line in wk.lines(space, "cat")] == [
        ("a.txt", 1),
        ("a.txt", 3),
        ("b.txt", 1),
    ]


def test_a_corpus_that_moved_or_changed(caplog):
    caplog.set_level(logging.INFO, "wordkin")
    space = wk.build(write_text(), window=2)
    total = wk.lines(space, "dog").total
    shutil.move("corpus", "moved")
    with pytest.raises(wk.WordkinError, match=r"no longer at.*--corpus"):
        wk.lines(space, "dog")
    assert wk.lines(space, "dog", corpus="moved").total == total
    assert "not quite the text" not in caplog.text
    shutil.move("moved", "corpus")
    path = Path("corpus/a.txt")
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"dog", b"fox"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):  # also once --corpus has indexed the new text
        with pytest.raises(wk.WordkinError, match="has changed"):
            wk.lines(space, "dog")
        assert wk.lines(space, "dog", corpus="corpus").total < total
    assert "not quite the text" in caplog.text


def test_a_model_does_not_choose_what_is_read(tmp_path):
    model = wk.build(write_text(), window=2).model
    Path("diary.txt").write_text("the dog is a secret")
    for path, message in [
        (tmp_path / "diary.txt", "has changed"),
        (tmp_path / "corpus", "no longer at"),
        (f"file://{tmp_path}/diary.txt", "not a local file"),
        ("diary.txt", "not a local file"),
        ("-", "standard input"),
    ]:
        forged = replace(model, sources=[{**model.sources[0], "path": str(path), "bytes": 19}])
        with pytest.raises(wk.WordkinError, match=message):
            wk.lines(wk.Space(forged), "dog")
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.glob("cache/wordkin-cache/lines/*/*"))


def test_one_private_index_serves_many_threads_and_can_be_cleared(cli, tmp_path):
    spaces = [wk.build(write_text(), window=2, output="m.wk"), wk.build("corpus", context="sentence")]
    with ThreadPoolExecutor(6) as pool:
        totals = set(pool.map(lambda space: wk.lines(space, "dog").total, spaces * 3))
    assert totals == {spaces[0].frequency("dog")}
    [index] = (path for path in (tmp_path / "cache/wordkin-cache/lines").iterdir() if path.is_dir())
    assert os.name != "posix" or index.stat().st_mode & 0o077 == 0
    assert cli("cache", "clear").code == 0
    assert not index.exists()
    assert [row["megabytes"] for row in cli("cache", "list").rows if row["part"] == "lines"] == ["0.0"]
    assert len(cli("lines", "m.wk", "DOG", "-k", 0).rows) == totals.pop()


def test_a_terminal_gets_the_match_marked_and_no_escape_sequence(cli):
    Path("c.txt").write_text("a \x1b[31m red fox ran\nthe fox\n")
    wk.build("c.txt", window=1, min_count=1, output="m.wk")
    outcome = cli("lines", "m.wk", "fox", "ran", "--format", "table")
    assert outcome.out.split() == ["c.txt:1", "a", "[31m", "red", "[fox]", "ran"]
    assert "1 of 1 lines" in outcome.err


def test_pos_chooses_the_reading_of_a_listed_word():
    space = wk.build(write_parse(), window=2, lemmas=True, split_pos=True, min_count=1)
    assert list(wk.filtered_thesaurus(space, words=["dog"], pos="VERB")) == ["dog/VERB"]
    assert wk.senses(space, "dog", pos="VERB").word == "dog/VERB"
