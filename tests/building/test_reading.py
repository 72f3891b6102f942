"""Files of every kind give the counts of the text that is in them."""

import bz2
import csv
import gzip
import hashlib
import io
import json
import lzma
import re
import textwrap
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import wordkin as wk
from wordkin.corpus import sources
from wordkin.corpus.formats import format_named
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader, whole_documents
from wordkin.corpus.urls import without_credentials
from wordkin.settings import ReadingSettings

TEXTS = ['The café, "red" fox.', "A blue owl; and a fox", "owl"]
LINES = "".join(text + "\n" for text in TEXTS)
COMPRESSORS = {"gz": gzip.compress, "BZ2": bz2.compress, "xz": lzma.compress}
COMPRESSORS["zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)

build = partial(wk.build, window=3, min_count=1)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, row_group_size=2)
    return sink.getvalue().to_pybytes()


def jsonl(*objects):
    return "".join(json.dumps(record) + "\n" for record in objects)


NUMBERED = [["id", "Text"], *enumerate(TEXTS)]
SAME_TEXT = {
    "plain.txt": LINES,
    "windows.TXT": "\ufeff" + LINES.replace("\n", "\r\n"),
    "mac.text": LINES.replace("\n", "\r"),
    "gaps.unheard-of": "\n \n" + LINES.replace("\n", "\n\n\n").strip(),
    "pages": LINES.replace(" fox", "\ffox"),
    "a.jsonl": jsonl(*({"id": "x", "text": text} for text in TEXTS), {"id": "y"}, {"text": None}) + "\n",
    "only.JSONL": jsonl(*({"n": 1, "body": text.replace(" ", "\n")} for text in TEXTS)),
    "a.csv": table(NUMBERED),
    "semicolons.csv": "\ufeff" + table([["My corpus"], [], *NUMBERED, ["", ""]], delimiter=";"),
    "only.csv": table([["", "body"], *((i, text.replace(" ", "\n")) for i, text in enumerate(TEXTS))]),
    "unquoted.csv": "text\n" + LINES,
    "joined.csv": table([*NUMBERED[:2], NUMBERED[0], *NUMBERED[2:]]),
    "spreadsheet.tsv": table([[a, str(b).replace(" ", "\n")] for a, b in NUMBERED], delimiter="\t"),
    "raw.tsv": f'id\ttext\n1\t"{TEXTS[0]}\n2\t"{TEXTS[1]}\n3\t{TEXTS[2]}"\n',
    "a.parquet": parquet(n=[1, 2, 3, 4], body=[*TEXTS, None]),
    **{f"a.txt.{suffix}": pack(LINES.encode()) for suffix, pack in COMPRESSORS.items()},
    **{
        f"two.csv.{s}": pack(b"id,text\n") + pack(table(NUMBERED[1:]).encode())
        for s, pack in COMPRESSORS.items()
    },
}


@pytest.mark.parametrize("name", SAME_TEXT)
def test_every_format_gives_the_same_model(content, write, name):
    path = write(name, SAME_TEXT[name])
    space = build(path)
    assert content(space) == content(build(texts=TEXTS))
    [source] = space.model.sources
    assert (source["path"], source["sha256"]) == (str(path), hashlib.sha256(path.read_bytes()).hexdigest())


def test_standard_input(cli, content, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LINES.encode())))
    assert cli("build", "-", "-o", tmp_path / "m", "--window", 3, "--min-count", 1).code == 0
    assert content(wk.load(tmp_path / "m")) == content(build(texts=iter(TEXTS)))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_bad_bytes_are_never_dropped(write, encoding):
    path = write(
        "a.txt", "café cafè".encode(encoding) if encoding != "utf-16-le" else "ab ba".encode(encoding)
    )
    with pytest.raises(wk.WordkinError, match=r"a\.txt.*--encoding"):
        build(path)
    assert len(build(path, encoding=encoding).words) == 2


@pytest.mark.parametrize("spilled", [False, True])
@pytest.mark.parametrize("options", [{"window": 4}, {"context": "paragraph", "document": "file"}])
def test_hard_wrapped_prose_counts_as_its_paragraphs(content, prose, squeeze, write, options, spilled):
    paragraphs = [text.replace("\t", " ") for text in prose()]
    expected = content(wk.build(write("lines.txt", "\n".join(paragraphs)), **options))
    if spilled:
        squeeze()
    wrapped = "\n \n".join(textwrap.fill(text, 72) for text in paragraphs).replace("\n", "\r\n")
    assert content(wk.build(write("wrapped.txt", wrapped), **options)) == expected


@pytest.mark.parametrize("spilled", [False, True])
def test_a_word_broken_at_a_line_end_is_one_word(squeeze, write, spilled):
    if spilled:
        squeeze()
    text = "a well-\nknown bank\u00ad\nrupt up-\nto-\ndate pre-\nand post-\n\nwar -\nyes\n\n" * 50
    space = build(write("a.txt", text), document="paragraph")
    assert " ".join(space.words) == "a and bankrupt post pre up-to-date war well-known yes"
    assert space.model.summary["documents"] == 100


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_several_columns_are_the_paragraphs_of_one_document(cli, content, tmp_path, write, name):
    rows = [{"title": "red fox", "n": "x", "body": "blue owl"}, {"title": None, "n": "y", "body": "fox owl"}]
    written = {
        "a.csv": table([rows[0], *(row.values() for row in rows)]),
        "a.jsonl": jsonl(*rows),
        "a.parquet": parquet(**pa.Table.from_pylist(rows).to_pydict()),
    }
    options = "--text-field", "title", "--text-field", "body", "--unit", "paragraph", "--min-count", 1
    assert cli("build", write(name, written[name]), "-o", tmp_path / "m", *options).code == 0
    expected = wk.build(texts=["red fox\tblue owl", "fox owl"], unit="paragraph", min_count=1)
    assert content(wk.load(tmp_path / "m")) == content(expected)
    assert wk.load(tmp_path / "m").model.summary["documents"] == 2


def test_the_build_says_how_it_read_and_can_be_overruled(cli, prose, tmp_path, write):
    path = write("a.txt", "\n\n".join(textwrap.fill(text.replace("\t", " "), 72) for text in prose()))
    said = cli("build", path, "-o", tmp_path / "m", "--window", 2).err
    assert "60 documents" in said
    assert "hard-wrapped" in said
    n_lines = len(list(filter(None, path.read_text("utf-8").split("\n"))))
    assert build(path, document="line").model.summary["documents"] == n_lines
    assert build(path, document="file").model.summary["documents"] == 1


def test_lines_of_a_wrapped_length_without_blocks_are_documents(write):
    assert build(write("a.txt", ("word " * 14 + "\n") * 20 + "\n")).model.summary["documents"] == 20


@pytest.mark.usefixtures("symlinks")
def test_a_folder_is_walked_in_order_and_says_what_it_left_out(cli, tmp_path, write):
    for name in "b.md", "a/z.RST", "NOTES", "c.txt", ".hidden", ".git/config", "x.png", "y.png":
        write(f"corpus/{name}", "one two")
    (tmp_path / "corpus/a/loop").symlink_to(tmp_path / "corpus")
    build(texts=TEXTS, output=tmp_path / "corpus/old.wk")
    outcome = cli(
        "build", tmp_path / "corpus", "-o", tmp_path / "corpus/new.wk", "--window", 1, "--min-count", 1
    )
    assert ".png files (2), folders seen before (1), hidden files (2), models (1)" in outcome.err
    model = wk.load(tmp_path / "corpus/new.wk").model
    assert [s["path"].replace("\\", "/").partition("corpus/")[2] for s in model.sources] == [
        "NOTES",
        "a/z.RST",
        "b.md",
        "c.txt",
    ]
    assert model.summary["documents"] == 4


def test_a_folder_by_url(content, tmp_path, write):
    for name, text in zip(
        ("a/b.txt", "a.txt", "c.csv", ".d.txt"), (*TEXTS[:2], "text\nowl", "no"), strict=True
    ):
        write(f"corpus/{name}", text)
    assert content(build((tmp_path / "corpus").as_uri())) == content(build(texts=TEXTS))


def test_a_url_is_recorded_without_its_credentials(content, files_of, tmp_path, write):
    pytest.importorskip("aiohttp", reason="fsspec reads http through aiohttp")
    write("site/a.txt.gz", gzip.compress(LINES.encode()))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://user:secret@127.0.0.1:{server.server_port}/a.txt.gz?token=secret"
        try:
            space = build(url, output=tmp_path / "m")
            with pytest.raises(wk.WordkinError) as refusal:
                build(url.replace("a.txt", "missing.txt"))
        finally:
            server.shutdown()
    assert content(space) == content(build(texts=TEXTS))
    assert b"secret" not in b"".join(files_of(tmp_path / "m").values()) + str(refusal.value).encode()


def test_credentials_are_cut_from_any_url():
    assert without_credentials("s3://key:se/cr@et@bucket/a.txt?sig=1#x") == "s3://bucket/a.txt"
    assert without_credentials("zip://a.txt::ftp://me:pw@host/b.zip") == "zip://a.txt::ftp://host/b.zip"


BAD_FILES = {
    "empty.txt": ("", "empty"),
    "marks.txt": ("... !\n", "empty"),
    "empty.csv": ("", "empty"),
    "a.pdf": (b"%PDF-1.7\n", "PDF"),
    "a.docx": (b"PK\x03\x04", "not Word"),
    "a.bin": (b"\x01\x00\x02", "binary"),
    "packed.txt": (gzip.compress(b"a"), r"\.gz"),
    "nothing.gz": ("", "truncated"),
    "plain.gz": (LINES, "damaged"),
    **{f"cut.txt.{s}": (pack(LINES.encode() * 99)[:-9], "truncated") for s, pack in COMPRESSORS.items()},
    "cut.parquet": (parquet(text=TEXTS)[:-9], "truncated"),
    "two.parquet": (parquet(title=TEXTS, body=TEXTS), "--text-field.*'title', 'body'"),
    "lists.parquet": (parquet(text=[[1]]), "not text"),
    "two.csv": ("title,body\na,b\n", "--text-field.*'title', 'body'"),
    "two.jsonl": (jsonl({"title": "a", "body": "b"}), "--text-field.*'title', 'body'"),
    "ragged.csv": ("id,text\n1,a\n2,b,c\n", "line 3"),
    "open.csv": ('id,text\n1,"a\n2,b\n', "line 2"),
    "headless.csv": ("1,the first of the documents\n2,another one\n", "no header"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b', "line 2"),
    "array.jsonl": ('[{"text": "a"}]', "line 1"),
    "deep.jsonl": ("[" * 100_000, "line 1"),
    "number.jsonl": (jsonl({"text": "a"}, {"text": 3}), "line 2"),
    "half.jsonl": ('{"text": "a\\ud83d"}', "half a character"),
    "bad.conllu": ("1\tword\n", "line 1"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_a_short_error_and_leaves_nothing(cli, tmp_path, write, name):
    data, cause = BAD_FILES[name]
    path = write(name, data)
    with pytest.raises(wk.WordkinError, match=cause):
        build(path)
    outcome = cli("build", path, "-o", tmp_path / "m")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert name in outcome.err or cause == "empty"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.usefixtures("symlinks")
def test_paths_that_hold_no_corpus(tmp_path, write):
    write("pictures/a.png", "x")
    build(texts=TEXTS, output=tmp_path / "m")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/broken.txt").symlink_to("nowhere")
    causes = {
        "missing.txt": "missing.txt: No such",
        "pictures": r"\.png",
        "m": "is a model",
        "links": "broken.txt",
    }
    for name, cause in causes.items():
        with pytest.raises(wk.WordkinError, match=cause):
            build(tmp_path / name)


BAD_OPTIONS = [
    ({"min_count": 50}, "--min-count"),
    ({"window": 0}, "window must be"),
    ({"window": 1001}, "1,000"),
    ({"window": 2.5}, "whole number"),
    ({"windows": 2}, "Did you mean window"),
    ({"taper": "gauss"}, "harmonic"),
    ({"context": "sentence", "window": 5}, "--window does not apply"),
    ({"context": "document", "order": 2}, "--order does not apply"),
    ({"preset": "similar", "window": 2}, "do not go together"),
    ({"preset": "best"}, "related"),
    ({"context": "syntax"}, "no parse"),
    ({"pos": "NOUN"}, "no parse"),
    ({"pos": "thing"}, "ADJ"),
    ({"lemmas": True}, "--lemmatize"),
    ({"relations": "obj", "pos": "VERB"}, "NOUN"),
    ({"relations": "obj", "find_terms": True}, "does not apply"),
    ({"exponent": 1}, "--dimensions"),
    ({"stop_words": "klingon"}, "neither a file nor a language"),
    ({"stop_words": [1]}, "list of strings"),
    ({"keep_case": "no"}, "True or False"),
    ({"encoding": "rot13"}, "encoding"),
    ({"token_pattern": "("}, "--token-pattern"),
    ({"token_pattern": "a", "tokenizer": "whitespace"}, "Give one"),
    ({"memory": "lots"}, "2G"),
    ({"memory": "1M"}, "at least"),
    ({"threads": 0}, "threads"),
    ({"text_field": "body"}, "--text-field"),
    ({"texts": "one string"}, "list of documents"),
    ({"texts": pa.table({"text": TEXTS})}, "whole table"),
    ({"corpus": TEXTS[1:], "texts": None}, "texts="),
    ({"text_field": 3}, "column's name"),
    ({"texts": ["a", 3]}, "document 2"),
    ({"texts": [b"bytes"]}, "document 1"),
    ({"texts": []}, "empty"),
    ({"texts": None}, "Give either"),
    ({"texts": ["a " * 50_001], "context": "sentence"}, "50,000"),
]


@pytest.mark.parametrize(("options", "cause"), BAD_OPTIONS, ids=lambda value: str(value)[:40])
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(wk.WordkinError, match=cause):
        wk.build(**{"texts": TEXTS, "min_count": 1} | options)


def test_an_error_in_the_callers_own_texts_stays_theirs(tmp_path):
    with pytest.raises(FileNotFoundError):
        build(texts=(path.read_text("utf-8") for path in [tmp_path / "missing"]))


def documents(path, **options):
    [source] = list_sources(path).sources
    return whole_documents(Reader(ReadingSettings(**options)).marked(source))


def test_whole_documents(write):
    path = write("a.txt", "one\ntwo\n\nthree\tfour\n")
    assert [text.split(" ") for text in documents(path, document="paragraph")] == [
        ["one", "two", ""],
        ["three\tfour"],
    ]


@settings(max_examples=150)
@given(
    st.lists(st.text('ab ,;"\t\n', min_size=1, max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_a_table_as_python_writes_it_reads_back(texts, separator):
    texts = [f"a{text}" for text in texts]
    # With both a line end and a tab in it, a cell of a TSV can look exactly like two rows.
    assume(separator != "\t" or not any(re.search(r"\n.+\t", text) for text in texts))
    written = table([["id", "text"], *enumerate(texts)], delimiter=separator, lineterminator="\n")
    source = sources.Source("a", "a", format_named(".tsv" if separator == "\t" else ".csv"))
    stored = sources.Metered(io.BytesIO(written.encode()), None, lambda amount: None)
    found = source.format.documents(sources.OpenFile(source, ReadingSettings(), stored))
    assert [text for _, [text], _ in found] == texts


@settings(max_examples=150)
@given(
    st.sampled_from(["a.txt", "a.csv", "a.tsv", "a.jsonl", "a.conllu", "a.txt.gz", "a.parquet"]),
    st.lists(
        st.sampled_from([*(bytes([b]) for b in b'a1 \t\n\r",;{}:_#\0\xff'), b"text", b'{"text":"a"}\n']),
        max_size=25,
    ),
)
def test_any_bytes_give_a_model_or_a_clear_error(tmp_path, name, pieces):
    (tmp_path / name).write_bytes(b"".join(pieces))
    try:
        outcome = build(tmp_path / name).model.frequencies.sum()
    except wk.WordkinError as error:
        outcome = name in str(error) or "empty" in str(error)
    assert outcome
