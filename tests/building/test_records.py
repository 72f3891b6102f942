"""Records in JSON, Parquet and workbooks give the counts of their text, and keep their other fields."""

import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin as wk
from wordkin.corpus.formats import json_records

TEXTS = ["Good café.\nService was slow", 'A quiet "room" [2]', "otters eat crabs"]
RECORDS = [{"id": i, "lang": "en", "text": text} for i, text in enumerate(TEXTS)]
ROWS = [["id", "Text"], *enumerate(TEXTS)]


def build(corpus=None, **options):
    return wk.build(corpus, window=2, min_count=1, **options)


def lines(records, **style):
    return "".join(json.dumps(record, **style) + "\n" for record in records)


def parquet(records):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(records), sink)
    return sink.getvalue().to_pybytes()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


SAME_TEXT = {
    "array.json": json.dumps(RECORDS),
    "pretty.JSON": "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    "array.txt": json.dumps(RECORDS),
    "strings.json": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"version": "1.0", "licenses": [{"id": 1}], "data": RECORDS, "n": 3}),
    "deep.json": json.dumps({"hits": {"hits": [{"n": 1, "body": text} for text in TEXTS]}}),
    "splits.json": json.dumps({"train": RECORDS[:2], "test": RECORDS[2:]}),
    "by-id.json": json.dumps({f"d{record['id']}": record for record in RECORDS}),
    "pandas.json": json.dumps({"id": dict(enumerate("abc")), "text": dict(enumerate(TEXTS))}),
    "jq.json": lines(RECORDS, indent=2),
    "lines.json": lines(RECORDS),
    "c4.json.gz": gzip.compress(lines(RECORDS).encode()),
    "wiki_00": lines(RECORDS),
    "paragraphs.jsonl": lines({"n": 1, "paragraphs": text.split("\n")} for text in TEXTS),
    "tokens.jsonl": lines({"tokens": text.split(" ")} for text in TEXTS),
    "nested.jsonl": lines({"doc": {"n": 1, "body": text}} for text in TEXTS),
    "keywords.jsonl": lines({"body": text, "tags": ["a"]} for text in TEXTS),
    "lists.parquet": parquet([{"n": 1, "paragraphs": text.split("\n")} for text in TEXTS]),
    "plain.xlsx": workbook(a=ROWS),
    "title.xlsx": workbook(a=[["My tickets"], [], *ROWS[:2], [], *ROWS[2:]]),
    "sheets.xlsx": workbook(
        about=[["Read me"], ["No text here"]], a=ROWS[:2], empty=[], b=[ROWS[0], *ROWS[2:]]
    ),
    "unnamed.xlsx": workbook(a=[["n", "body"], *ROWS[1:3]], b=[["body"], TEXTS[2:]], c=[["x"], ["no"]]),
}


@pytest.mark.parametrize("name", SAME_TEXT)
def test_records_count_as_their_text(content, write, name):
    space = build(write(name, SAME_TEXT[name]))
    assert content(space) == content(build(texts=TEXTS))
    assert space.model.summary["documents"] == 3


@pytest.mark.parametrize("shape", [lambda r: r, lambda r: {"n": 1.5, "a": {"data": r}, "more": [{"id": 1}]}])
def test_an_array_streams_across_pieces(content, monkeypatch, write, shape):
    texts = [f"{text} w{i % 7}" for i in range(700) for text in TEXTS]
    expected = content(build(texts=texts))
    monkeypatch.setattr("wordkin.corpus.sources._PIECE_CHARACTERS", 37)
    monkeypatch.setattr(json_records, "_HELD_CHARACTERS", 500)
    records = [{"score": -1.25e-7, "ok": False, "text": text} for text in texts]
    assert content(build(write("a.json", json.dumps(shape(records))))) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_title_does_not_win_over_paragraphs(write, name):
    records = [{"title": "a title", "paragraphs": ["the real text"], "body": [{"Text": "x y", "n": 1}]}]
    path = write(name, lines(records) if name == "a.jsonl" else parquet(records))
    with pytest.raises(wk.WordkinError, match=r"Which column.*--text-field.*'paragraphs', 'body\.Text'"):
        build(path)
    assert set(build(path, text_field="paragraphs").words) == {"the", "real", "text"}
    space = build(path, text_field="body.text")
    assert set(space.words) == {"x", "y"}
    assert space.model.sources[0]["fields_read"] == ["body.Text"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", json.dumps(RECORDS, indent=1)[:-30], r"a\.json, line 15: .*cut short"),
        ("a.json", '[{"text": "a"}\n{"text": "b"}]', "line 2: this is not JSON"),
        ("a.json", '[{"text": "a"}, {"text": 5}]', "record 2: 'text' holds 5"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.jsonl", '{"text": "a"}x', "line 1: this is not JSON"),
        ("a.xlsx", b"PK\x03\x04 no more", "damaged"),
        ("a.xlsx", workbook(a=[["x", "y"], ["a b", "c d"]]), "Which column"),
    ],
    ids=range(7),
)
def test_bad_records_are_refused(write, name, data, message):
    with pytest.raises(wk.WordkinError, match=message):
        build(write(name, data))


@pytest.mark.parametrize(
    ("name", "data", "places", "fields"),
    [
        ("a.csv", 'Title\nyear, text\n1990,"a\nb"\n1991,c\n', [3, 5], {"year": "1991"}),
        ("a.tsv", "text\tyear\na\t1990\nc\n", [2, 3], {"year": ""}),
        ("a.json", json.dumps(RECORDS), [1, 2, 3], {"id": 2, "lang": "en"}),
        ("a.parquet", parquet(RECORDS), [1, 2, 3], {"id": 2, "lang": "en"}),
        ("a.xlsx", SAME_TEXT["sheets.xlsx"], [2, 4, 5], {"id": "2", "sheet": "b"}),
    ],
    ids=range(5),
)
def test_records_keep_their_places_and_fields(documents_of, write, name, data, places, fields):
    found = documents_of(write(name, data))
    assert [place for place, _, _ in found] == places
    assert fields.items() <= found[-1][2].items()
