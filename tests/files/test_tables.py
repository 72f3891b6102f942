"""The table reader gives the clean file's result for any way of saving it, or names the line at fault."""

import bz2
import csv
import gzip
import io
import logging
import lzma
import zipfile
from contextlib import suppress

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin import WordkinError
from wordkin.io import paths as reading
from wordkin.io.tables import parse_number, parse_table, read_table

HEADINGS = ("word1", "word2", "score", "w1", "w2")
ROWS = [("car", "auto", 3.5), ("ice cream", "cake", 6.0), ("café", "tea", 0.25)]
CLEAN = "car\tauto\t3.5\nice cream\tcake\t6\ncafé\ttea\t0.25\n"
HEADED = "word1\tword2\tscore\n" + CLEAN


def triples(sheet):
    return list(zip(sheet.terms(0), sheet.terms(1), sheet.numbers(2), strict=True))


def parse(text):
    return parse_table(text, "t", columns=3, headings=HEADINGS)


LAYOUTS = {
    "clean": CLEAN,
    "header": HEADED,
    "unknown header": "left\tright\tSimLex999\n" + CLEAN,
    "commented header": "# " + HEADED,
    "commas": HEADED.replace("\t", ", "),
    "colons": "#" + HEADED.replace("\t", ":"),
    "decimal commas": HEADED.replace("\t", ";").replace(".", ","),
    "quoted decimal commas": 'car,auto,"3,5"\n"ice cream",cake,6\ncafé,tea,"0,25"',
    "spaces and decimal commas": 'car auto 3,5\n"ice cream" cake 6\ncafé tea 0,25',
    "aligned": "Word 1     Word 2  Human (mean)\ncar        auto  3.5\nice cream  cake  6\ncafé  tea  .25 # low",
    "padding tabs": "car\t\tauto\t3.5\nice cream\tcake\t6\ncafé\t\ttea\t0.25",
    "title": "Ratings\n\n" + CLEAN,
    "titles with commas": "Ratings, by Ann, for us\nMarch, 2024\n" + HEADED.replace("\t", ","),
    "excel hint": "sep=;\n" + HEADED.replace("\t", ";"),
    "empty rows and columns": ";;;;\n;car;auto;;3.5\n;;;;\n;ice cream;cake;;6\n\n;café;tea;;0.25;;\n",
    "comments": "# a, b\tc\td\n#remark\n" + CLEAN + "## end\n",
    "joined": HEADED.replace("café", "word1\tword2\tscore\ncafé"),
    "markdown": "| word1 | word2 | score |\n|---|---|--:|\n|car|auto|3.5|\n|ice cream|cake|6|\n|café|tea|.25|",
    "fenced": f"```tsv\n{CLEAN}```\n",
    "no-break space": CLEAN.replace(" ", "\xa0"),
    "full-width digits": CLEAN.replace("3.5", "３．５"),
    "note of two lines": CLEAN.replace("3.5", '3.5\t"see\nabove"'),
    "numbered raters": "word1\tword2\tscore\t1\t2\n" + CLEAN.replace("\n", "\t4\t5\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert triples(parse(LAYOUTS[layout])) == ROWS


@pytest.mark.parametrize(
    "word", ["null", "NA", "007", "#tag", "##ing", '"', '"hi', "it's", "1,000", "a:b", "=x"]
)
@pytest.mark.parametrize("rest", ["", CLEAN])
def test_odd_words_stay_as_they_are(word, rest):
    rows = triples(parse(f"{word}\t{word}\t1\n{word}\tx\t2\n{rest}"))
    assert rows[:2] == [(word, word, 1), (word, "x", 2)]


def test_words_that_look_like_headings_are_data():
    assert triples(parse("word1\tscore\t1\nw1\tw2\t2\n")) == [("word1", "score", 1), ("w1", "w2", 2)]
    assert len(parse_table("cat,pet\nchild,parent\ndog,pet", "t", headings=("child", "parent"))) == 3


def test_words_keep_a_no_break_space():
    assert parse("a\xa0b\tc\t1\na b\tc\t2").words(0) == ["a\xa0b", "a b"]


def test_a_stray_separator_does_not_change_the_table():
    assert triples(parse("a,b,1\nc,d,2\ne;f;g,h|i|j,3"))[2] == ("e;f;g", "h|i|j", 3)


def test_a_tab_in_quotes_stays_in_its_cell():
    assert triples(parse(CLEAN + '"a\tb"\tc\t1'))[-1] == ("a\tb", "c", 1)


@pytest.mark.parametrize("cell", ["", "n/a", "inf", "#DIV/0!", "about 3.5", "3..5", "3-4"])
def test_a_spoiled_first_row_is_not_taken_for_a_header(cell):
    with pytest.raises(WordkinError, match="line 1"):
        triples(parse(CLEAN.replace("3.5", cell)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + HEADED + "a\tb\thigh", r"line 7: 'high' in column 3 \(score\)"),
        (CLEAN + "Total\t\t9.75", "line 4: column 2 needs a word"),
        ("a b 1\nice cream cake 6\nc d 2", "line 2.*tabs"),
        ("a,b,1\nc,d,3,5\ne,f,2", "line 2.*quotes"),
        ("one\ntwo", "line 1: expected 3 columns"),
        ('[["a", "b", 1], ["c", "d", 2]]', "JSON"),
        (CLEAN + "x\t" * 2000, "line 4.*too many"),
    ],
    ids=range(7),
)
def test_faults_name_their_line(text, message):
    with pytest.raises(WordkinError, match=message):
        triples(parse(text))


def test_what_is_passed_over_is_noted(caplog):
    with caplog.at_level(logging.INFO, "wordkin"):
        parse(HEADED)
        assert not caplog.messages
        parse("Ratings\nleft\tright\tvalue\n" + CLEAN)
    assert [message.rpartition(" for ")[2] for message in caplog.messages] == ["a title.", "the header."]


def test_headings_match_in_any_spelling():
    sheet = parse("#Word 1\tWORD_2\tScore\n" + CLEAN)
    assert [sheet.find("word1"), sheet.find("nothing", "word2"), sheet.find("pos")] == [0, 1, None]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("3,940", 3.94), ("\u22121.5", -1.5), ("1e-3", 0.001), ("50%", 0.5), ("1.234,5", 1234.5)],
        *[("1,234,567", 1234567), ("1 234", 1234), ("nan", None), ("1e999", None), ("1_0", None)],
    ],
)
def test_numbers(cell, value):
    assert parse_number(cell) == value


def test_a_count_that_may_be_thousands_is_not_guessed():
    assert parse("a;b;1,234\nc;d;0,5").numbers(2, counts=True) == [1.234, 0.5]
    for count in ("1,234", "1.234", "-1"):
        with pytest.raises(WordkinError, match="line 2"):
            parse(f"a;b;7\nc;d;{count}").numbers(2, counts=True)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("README", "hi")
        archive.writestr("pairs.tsv", content)
    return packed.getvalue()


def workbook(_):
    book = openpyxl.Workbook()
    for row in [("Ratings",), (), ("word1", "word2", "score"), *ROWS]:
        book.active.append((None, *row))
    book.save(packed := io.BytesIO())
    return packed.getvalue()


PACKERS = {
    "GZ": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": zipped,
    "xlsx": workbook,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_whole_and_cut_short(tmp_path, suffix):
    path, content = tmp_path / f"pairs.{suffix}", PACKERS[suffix](HEADED.encode())
    path.write_bytes(content)
    assert triples(read_table(path, columns=3)) == ROWS
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(WordkinError, match=path.name):
        read_table(path)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize(("saved", "named"), [("utf-8-sig", "utf-8"), ("utf-16",) * 2, ("cp1252",) * 2])
def test_encodings_and_line_endings(tmp_path, ending, saved, named):
    path = tmp_path / "pairs.txt"
    path.write_bytes(CLEAN.replace("\n", ending).encode(saved))
    assert triples(read_table(path, columns=3, encoding=named)) == ROWS
    if named != "utf-8":
        with pytest.raises(WordkinError, match=r"pairs\.txt.*--encoding"):
            read_table(path)


def test_unreadable_files(tmp_path, monkeypatch):
    (path := tmp_path / "pairs.tsv").write_text(CLEAN, encoding="utf-8")
    for bad in (tmp_path, tmp_path / "absent", 7):
        with pytest.raises(WordkinError):
            read_table(bad)
    with pytest.raises(WordkinError, match="Unknown encoding 'klingon'"):
        read_table(path, encoding="klingon")
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(WordkinError, match="limit"):
        read_table(path)


words = st.text("abé07 ,;:|\"'.", min_size=1, max_size=6).map(lambda word: f"x{word}".strip())


@settings(max_examples=300)
@given(
    st.lists(st.tuples(words, words, st.integers(0, 999).map(lambda n: n / 8)), min_size=1, max_size=6),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_whatever_the_csv_module_writes_comes_back(rows, separator, quoting, headed):
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([HEADINGS[:3]] * headed + rows)
    assert triples(parse(text.getvalue())) == rows


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'\t\n\n,;:|"# -1.', "a", "word1", "word2"]), max_size=30).map("".join))
def test_any_text_gives_a_rectangle_or_a_clear_error(text):
    with suppress(WordkinError):
        sheet = parse(text)
        assert len(sheet.columns) >= 3
        assert {len(column) for column in sheet.columns} == {len(sheet)}
        assert len(triples(sheet)) == len(sheet)
