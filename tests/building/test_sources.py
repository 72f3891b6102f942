"""What a folder, an archive or a plain file holds is found, and what is not text is refused by name."""

import gzip
import io
import json
import re
import tarfile
import textwrap
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pyarrow as pa
import pytest

import wordkin as wk
from wordkin.corpus import archives
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader, whole_documents
from wordkin.settings import ReadingSettings

build = partial(wk.build, window=2, min_count=1)

FILES = {
    "texts/b.txt": b"otters eat crabs\nherons wait\n",
    "texts/a.jsonl.gz": gzip.compress(b'{"body": "crabs hide"}\n'),
    "texts/README.md": b"about these texts",
    "texts/photo.png": b"\x89PNG",
    "texts/old.wk/wordkin.json": b"{}",
    "texts/old.wk/words.txt": b"no text",
    "__MACOSX/texts/._b.txt": b"\0\0",
}
TEXTS = ["otters eat crabs", "herons wait", "crabs hide"]
KINDS = ["zip", "ZIP", "tar", "tar.gz", "tgz", "tar.xz", "tar.bz2", "tar.zst"]


def packed(kind, files):
    data = io.BytesIO()
    if kind.lower() == "zip":
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return data.getvalue()
    mode = {"tgz": "gz", "tar.zst": ""}.get(kind, kind[4:])
    with tarfile.open(fileobj=data, mode=f"w:{mode}") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(f"./{name}")
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return pa.compress(data.getvalue(), "zstd", asbytes=True) if kind == "tar.zst" else data.getvalue()


def documents(path, **options):
    settings = ReadingSettings(**options)
    pieces = (p for source in list_sources(path, settings).sources for p in Reader(settings).marked(source))
    return [" ".join(text.split()) for text in whole_documents(pieces)]


# Archives


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_is_a_folder(content, tmp_path, write, kind):
    path = write(f"corpus/a.{kind}", packed(kind, FILES))
    build(path.parent, output=tmp_path / "m")
    space = wk.load(tmp_path / "m")
    assert content(space) == content(build(path)) == content(build(texts=TEXTS))
    left_out = {".png files": 1, "READMEs and licences": 1, "hidden files": 1, "models": 1}
    assert space.model.summary["left_out"] == left_out
    [line] = wk.lines(space, "herons")
    assert (line.file, line.line) == (f"{path}/texts/b.txt", 2)


def test_archives_in_archives(write):
    inner = packed("tgz", {"a.txt": b"otters eat", "b.zip": packed("zip", {"c.txt": b"crabs hide"})})
    path = write("a.zip", packed("zip", {"in.tgz": inner, "z.txt": b"herons wait"}))
    assert documents(path) == ["otters eat", "crabs hide", "herons wait"]
    assert wk.lines(build(path), "crabs")[0].file.endswith("a.zip/in.tgz/b.zip/c.txt")
    with pytest.raises(wk.WordkinError, match="3 other archives"):
        build(write("b.zip", packed("zip", {"a.zip": path.read_bytes()})))


@pytest.mark.parametrize(
    ("part", "expected"), [("", [2, 0, 1]), ("texts/", [2, 0, 1]), ("*.txt", [0, 1]), ("texts/b.txt", [0, 1])]
)
def test_a_zip_url(write, part, expected):
    files = {name: data for name, data in FILES.items() if not (part == "*.txt" and "old.wk" in name)}
    assert documents(f"zip://{part}::{write('a.zip', packed('zip', files))}") == [TEXTS[n] for n in expected]


def test_a_compressed_tar_is_not_unpacked_for_each_member(monkeypatch, write):
    path = write("a.tgz", packed("tgz", {f"{n}.txt": b"otters eat" for n in range(300, 0, -1)}))
    opened, unpack = [], archives.compressed
    monkeypatch.setattr(archives, "compressed", lambda *given: opened.append(1) or unpack(*given))
    assert build(path).model.summary["tokens"] == 600
    assert len(opened) == 2


@pytest.mark.parametrize("kind", ["zip", "tgz"])
@pytest.mark.parametrize(("limit", "cause"), [("MAX_MEMBERS", "over 2 members"), ("FREE_BYTES", "200 times")])
def test_an_archive_past_a_limit_is_refused(monkeypatch, write, kind, limit, cause):
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(wk.WordkinError, match=cause):
        build(write(f"a.{kind}", packed(kind, {f"{n}.txt": b"a" * 500_000 for n in range(3)})))


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_archive_is_refused(write, kind):
    data = packed(kind, {f"{n}.txt": str(3**n).encode() for n in range(300)})
    with pytest.raises(wk.WordkinError, match=f"a.{kind} is truncated"):
        build(write(f"a.{kind}", data[: len(data) // 2 // 1024 * 1024 + 1024]))


def test_a_web_folder_is_refused_and_an_archive_in_it_is_read(tmp_path, write):
    pytest.importorskip("aiohttp", reason="fsspec reads http through aiohttp")
    for kind in "zip", "tgz":
        write(f"site/texts/a.{kind}", packed(kind, FILES))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/texts"
        try:
            for named in f"{url}/a.zip", f"{url}/a.tgz", f"zip://::{url}/a.zip?key=1":
                assert build(named).model.summary["tokens"] == 7
            for folder in url, f"{url}/":
                with pytest.raises(wk.WordkinError, match="list of a folder"):
                    build(folder)
        finally:
            server.shutdown()


def test_a_chained_url_is_read_rightly_or_refused():
    memory = fsspec.filesystem("memory")
    memory.pipe({"/chain/a.txt": b"otters eat", "/chain/b.jsonl": b'{"text": "crabs hide"}'})
    assert documents("simplecache::memory://chain") == ["otters eat", "crabs hide"]
    with pytest.raises(wk.WordkinError, match="before `::`"):
        build("dir://a.txt::memory://chain")
    memory.rm("/chain", recursive=True)


# Formats


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.txt", r"{\rtf1\ansi otters}", "RTF"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.doc"),
        ("a.odt", packed("zip", {"mimetype": b"x"}), "OpenDocument"),
        ("a.txt", "% draft\n\\documentclass[a4]{article}\n", "LaTeX"),
        ("a.tex", "Otters \\emph{eat}", "LaTeX"),
        ("a", "WARC/1.0\nWARC-Type: conversion\n", "WARC"),
        ("a.txt", "( (S (NP (NNS Otters)) (VP (VBP eat))))", "treebank"),
    ],
)
def test_what_is_not_read_is_refused_by_name(write, name, text, kind):
    with pytest.raises(wk.WordkinError, match=f"{name} is .*{kind}"):
        build(write(name, text))


@pytest.mark.parametrize(
    "start", ["[Applause] So", "<s> so", "<unk> <unk> so", "<i>So</i> it", "{so}", "(So it"]
)
def test_prose_may_begin_with_a_bracket(write, start):
    assert build(write("a.txt", f"{start} otters eat\n")).model.sources[0]["format"] == "text"


def test_input_format_overrides_the_name_and_the_start(cli, monkeypatch, tmp_path, write):
    table = "id,body\n1,otters eat\n"
    space = build(write("corpus/a.dat", table).parent, input_format="CSV")
    assert [line.text for line in wk.lines(space, "eat")] == ["otters eat"]
    assert "documentclass" in build(write("a.txt", r"\documentclass{a}"), input_format="text").words
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table.encode())))
    said = cli(
        "build", "-", "--input-format", "csv", "-o", tmp_path / "m", "--min-count", 1, "--window", 1
    ).err
    assert "Read 1 file as CSV, with the text in the field 'body'." in said
    with pytest.raises(wk.WordkinError, match="Did you mean parquet"):
        build("-", input_format="parket")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_some_advice_on_an_encoding_works(write, encoding):
    path = write("a.txt", "otters eat".encode(encoding))
    with pytest.raises(wk.WordkinError, match="--encoding") as refusal:
        build(path)
    advised = "utf-16-le" if encoding == "utf-16" else encoding
    assert advised in str(refusal.value)
    assert documents(path, encoding=advised) == ["otters eat"]


# Folders


def test_what_describes_a_corpus_is_left_out(tmp_path, write):
    for name in "ann", "bob", "eve":
        write(f"speeches/{name}.txt", "otters eat")
    write("README.md", "about it")
    write("LICENSE", "its terms")
    write("Corpus_metadata.tsv", "id\ttitle\n1\ta title\n")
    write("index.csv", "file,title\nann.txt,a title\nbob.txt,another\neve.txt,a third\n")
    write("posts.csv", "author,text\n" + "ann,crabs hide\nbob,so\neve,so\n" * 4)
    summary = build(tmp_path).model.summary
    assert (summary["tokens"], summary["left_out"]) == (
        22,
        {"READMEs and licences": 2, "files of metadata": 2},
    )


@pytest.mark.parametrize(
    "names",
    [["README"], ["a/README.txt", "b/README.txt"], ["metadata.jsonl"], ["a.jsonl", "b_metadata.jsonl"]],
)
def test_with_nothing_to_describe_they_are_the_corpus(tmp_path, write, names):
    for name in names:
        write(name, json.dumps({"text": "otters"}) if name.endswith("l") else "otters")
    assert documents(tmp_path) == ["otters"] * len(names)


def test_a_readme_beside_files_of_other_types_is_not_the_corpus(tmp_path, write):
    write("README", "about it")
    write("wsj_0001.pos", "otters/NNS eat/VBP")
    with pytest.raises(wk.WordkinError, match=r"no text files.*\.pos files.*--input-format"):
        build(tmp_path)


def test_metadata_is_left_out_under_any_input_format(tmp_path, write):
    write("a.dat", "otters eat")
    write("metadata.csv", "file,title\na,a title\n")
    assert documents(tmp_path, input_format="text") == ["otters eat"]


# Plain text

PARAGRAPHS = [
    "The otter slid down the muddy bank and into the river, where the crabs were hiding under flat stones. It did "
    "not come up again until the heron had flown, and by then the light was going from the water and the keeper was "
    "walking home along the path with his dog and his empty basket. " * n + "So it went."
    for n in (1, 3, 2, 4)
]
LICENCE = "Project Gutenberg asks you to read this.\nRefunds and donations.\n"


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("*** START OF THE PROJECT GUTENBERG EBOOK OTTERS ***", "*** END OF THE PROJECT GUTENBERG EBOOK ***"),
        ("***START OF THIS PROJECT GUTENBERG EBOOK A LONG\nTITLE***", "End of Project Gutenberg's Otters"),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of the Project Gutenberg Etext",
        ),
    ],
)
def test_gutenberg_books_are_what_lies_between_their_markers(write, opens, closes):
    text = f"{LICENCE}\n{opens}\n\n" + "Otters eat.\n" * 30_000 + f"Herons wait.\n\n{closes}\n{LICENCE}"
    space = build(write("a.txt", text * 2))
    assert dict(zip(space.words, space.model.frequencies, strict=True)) == {
        "otters": 60_000,
        "eat": 60_000,
        "herons": 2,
        "wait": 2,
    }
    expected = [n for n, line in enumerate((text * 2).split("\n"), 1) if line == "Herons wait."]
    assert [line.line for line in wk.lines(space, "herons")] == expected
    assert "Refunds and donations." in documents(write("a.txt", text), rules=1)


def test_a_long_text_after_a_book_is_kept(write):
    book = (
        "*** START OF THE PROJECT GUTENBERG EBOOK ***\nOtters.\n*** END OF THE PROJECT GUTENBERG EBOOK ***\n"
    )
    assert (
        documents(write("a.txt", book + "Herons wait.\n" * 20_000)) == ["Otters."] + ["Herons wait."] * 20_000
    )


@pytest.mark.parametrize("width", [36, 50, 72, 120])
def test_wrapping_is_found_at_any_width_and_beside_verse(write, width):
    verse = "Down the bank,\nInto the stream,\nUnder the stones\nTo dream."
    text = "\n\n".join([*(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS), verse])
    assert documents(write("a.txt", text)) == [*PARAGRAPHS, " ".join(verse.split())]


def test_without_blank_lines_a_short_line_ends_a_paragraph(write):
    paragraphs = [textwrap.fill(text.removesuffix(" So it went."), 66) for text in PARAGRAPHS]
    paragraphs = [text for text in paragraphs if len(text.rpartition("\n")[2]) < 45]
    path = write("a.txt", "\n".join(paragraphs * 2))
    assert len(paragraphs) > 1
    assert documents(path) == [" ".join(text.split()) for text in paragraphs * 2]
    assert documents(path, rules=1) == path.read_text("utf-8").split("\n")


@pytest.mark.parametrize(
    ("elsewhere", "broken", "whole"),
    [
        ("", "aston-\nished", "astonished"),
        ("", "well-\nknown", "well-known"),
        ("", "Anglo-\nSaxon", "Anglo-Saxon"),
        ("", "river-\nbank", "river-bank"),
        ("A riverbank.", "river-\nbank", "riverbank"),
        ("To co-operate.", "co-\noperate", "co-operate"),
    ],
)
def test_a_line_end_hyphen_goes_unless_it_is_the_words_own(write, elsewhere, broken, whole):
    path = write("a.txt", textwrap.fill(PARAGRAPHS[1], 70) + f"\n\n{elsewhere} It was {broken} then.")
    assert documents(path)[-1].endswith(f" {whole} then.")
    assert documents(path, rules=1, document="paragraph")[-1].endswith(broken.replace("\n", "") + " then.")


@pytest.mark.parametrize(
    "written", [str, str.lower, lambda text: text[:-1], lambda text: "@otter " + text[:-1]]
)
@pytest.mark.parametrize("blank", ["", "\n"])
def test_sentences_and_posts_are_not_wrapped_prose(write, written, blank):
    words = re.findall(r"\w+", PARAGRAPHS[1])
    lines = [written(" ".join(words[n : n + 5 + n * 7 % 16]).capitalize() + ".") for n in range(90)]
    text = "".join(line + "\n" + blank * (n % 9 == 0) for n, line in enumerate(lines))
    assert documents(write("a.txt", text)) == lines


def test_lower_case_lines_of_a_usual_width_are_documents(write):
    words = re.findall(r"\w+", PARAGRAPHS[1].lower()) * 3
    lines = [" ".join(words[n:])[: 62 + n * 17 % 38].rpartition(" ")[0] for n in range(40)]
    text = "".join(line + "\n" + "\n" * (n % 6 == 5) for n, line in enumerate(lines))
    assert documents(write("a.txt", text)) == lines


def test_titles_of_one_length_never_stop_after_a_common_word(write):
    lines = [
        f"crash. the list of tabs in the window is lost on a restart, {n % 7 * 'very '}bug{n}"
        for n in range(99)
    ]
    lines = [line[-66:].strip(" .,") for line in lines]
    lines = [f"it fails. {line}" for line in lines]
    assert documents(write("a.txt", "\n".join(lines))) == lines
