"""Documents' fields: the metadata table, subcorpora, a model for each group, and lines that cite them."""

import csv
import datetime
import json
import logging
import os
import shutil
import tarfile
from collections import Counter

import pytest

import wordkin as wk
from wordkin.building import subcorpora

SMALL = {"window": 2, "min_count": 1}
TABLE = """\
fileid,year,date,president_id,president,party
ash,1899,1899-12-05,adams,Adams,Whig
birch,1900.0,1900-03-01,sand,"Sand, George",whig
cedar,1909,1909-12-07,taft,Taft,Federalist
dogwood,1950,1950-01-04,truman,Truman,Democratic
gone,1960,1960-01-07,nobody,Nobody,Green
"""
TREES = ("ash", "birch", "cedar", "dogwood")


def text_of(tree):
    return f"the {tree} grows by the river"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "corpus" / "texts").mkdir(parents=True)
    for tree in TREES:
        (folder / f"{tree}.txt").write_text(text_of(tree) + "\n")
    (folder.parent / "table.csv").write_text(TABLE)
    return folder.parent


@pytest.fixture(params=["table", "records"])
def corpus(request, folder):
    """The same documents and fields, as options of a build."""
    if request.param == "table":
        return {"corpus": folder, "metadata": folder / "table.csv", **SMALL}
    rows = list(csv.DictReader(TABLE.splitlines()))[:4]
    path = folder.parent / "records.jsonl"
    path.write_text("".join(json.dumps(row | {"text": text_of(row["fileid"])}) + "\n" for row in rows))
    return {"corpus": path, **SMALL}


def trees(space):
    return "".join(tree[0] for tree in TREES if tree in space.words)


def stored(model):
    return {file.name: file.read_bytes() for file in model.iterdir()}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("party=WHIG", "ab"),
        ("Party = Whig, Federalist", "abc"),
        ("party!=Whig", "cd"),
        ("year=1900", "b"),
        ("year=1900..1950", "bcd"),
        ("year=..1900", "ab"),
        ("year>=1909", "cd"),
        ("year=1899,1905..1910", "ac"),
        ("date=1900..1909", "bc"),
        ("date=1899-12-06..1909-11", "b"),
        ("date=1 March 1900", "b"),
        ("president=Sand, George", "b"),
        ('president="Sand, George",Taft', "bc"),
        (["party=Whig", "year=1900.."], "b"),
        ({"year": range(1900, 1950)}, "bc"),
        ({"president": ["Sand, George", "Adams"], "year": 1899.0}, "a"),
        ({"date": datetime.date(1950, 1, 4)}, "d"),
    ],
)
def test_where_counts_the_chosen_documents_and_lines_show_only_those(corpus, where, expected):
    space = wk.build(**corpus, where=where)
    assert trees(space) == expected
    assert space.model.summary["tokens"] == 6 * len(expected)
    assert "".join(line.fields["fileid"][0] for line in wk.lines(space, "river")) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "partei=Whig"}, "no column 'partei'.*'party'"),
        ({"where": "party=Whig,Tory"}, "matches 'Tory'.*'Federalist'"),
        ({"where": "party!=Wig"}, "Did you mean 'Whig'"),
        ({"where": ["party=Whig", "party=Federalist"]}, "list them in one"),
        ({"where": "party"}, "not a condition"),
        ({"where": "year=1900-06-01.."}, "unclear on which side"),
        ({"where": "date=1900-03-01T10:00.."}, "time of day"),
        ({"by": "partei"}, "no column 'partei'"),
        ({"by": "party:10"}, "no document has a year"),
        ({"by": "year:0"}, "such as year:10"),
        ({"by": "party", "min_count": 50}, "No group"),
    ],
)
def test_a_mistaken_selection_names_its_cause(corpus, options, message, tmp_path):
    with pytest.raises(wk.WordkinError, match=message):
        wk.build(**corpus | options, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("party", {"Democratic": "d", "Federalist": "c", "Whig": "ab"}),
        ("year:10", {"1890-1899": "a", "1900-1909": "bc", "1950-1959": "d"}),
        ("date:100", {"1800-1899": "a", "1900-1999": "bcd"}),
    ],
)
def test_each_group_is_the_model_that_where_gives(corpus, by, expected, tmp_path):
    spaces = wk.build(**corpus, by=by, output=tmp_path / "by")
    assert {name: trees(space) for name, space in spaces.items()} == expected
    (tmp_path / "where").mkdir()
    for name in expected:
        where = f"{by.partition(':')[0]}={name.replace('-', '..')}"
        wk.build(**corpus, where=where, output=tmp_path / "where" / name)
        assert stored(tmp_path / "where" / name) == stored(tmp_path / "by" / f"{name}.wk")
    with pytest.raises(wk.WordkinError, match="--force"):
        wk.build(**corpus, by=by, output=tmp_path / "by")
    assert wk.build(**corpus, by=by, output=tmp_path / "by", force=True).keys() == expected.keys()


def records(tmp_path, rows):
    (path := tmp_path / "posts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_values_become_safe_and_distinct_names_and_a_small_group_loses_no_other(tmp_path, caplog):
    values = ["a/b", "a_b", "A:B", "..", "../up", "CON", "x" * 300, "x" * 301, 'say "a, b"', "1..2"]
    rows = [{"text": "a b a b", "meta": {"tag": value}} for value in values]
    path = records(tmp_path, [*rows, {"text": "a", "meta": {"tag": "small"}}, {"text": "a b"}])
    with caplog.at_level(logging.INFO, "wordkin"):
        spaces = wk.build(path, by="meta.tag", output=tmp_path / "by", window=2, min_count=2)
    assert sorted(spaces) == sorted(values)
    assert {file.name for file in (tmp_path / "by").glob("*.wk")} == {
        f"{name}.wk"
        for name in (
            "a_b",
            "A_B_2",
            "a_b_3",
            "_.",
            "_._up",
            "_CON",
            "x" * 100,
            "x" * 100 + "_2",
            "say _a, b_",
            "1..2",
        )
    }
    assert "No model for 'small'" in caplog.text
    assert "Left out 1 document with no value" in caplog.text
    assert all(wk.lines(space, "a").total == 2 for space in spaces.values())


def test_interleaved_records_are_read_once_and_lists_give_several_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(subcorpora, "_HELD_CHARACTERS", 5000)
    rows = [{"text": f"w{n % 7} v{n % 5}", "tags": [n % 3, "all"]} for n in range(300)]
    for name, space in wk.build(records(tmp_path, rows), by="tags", **SMALL).items():
        own = [row["text"] for row in rows if name in map(str, row["tags"])]
        assert dict(zip(space.words, space.model.frequencies, strict=True)) == Counter(" ".join(own).split())
        assert space.counts.sum() == 2 * len(own)


def test_too_many_groups_and_a_value_that_may_be_a_list_are_refused(tmp_path):
    with pytest.raises(wk.WordkinError, match="more than 1,000 groups"):
        wk.build(records(tmp_path, [{"text": "a b", "id": n} for n in range(1001)]), by="id")
    path = records(tmp_path, [{"text": "a b", "city": city} for city in ("Paris", "Paris, Texas")])
    with pytest.raises(wk.WordkinError, match="one value or several"):
        wk.build(path, where="city=Paris, Texas", **SMALL)


@pytest.mark.parametrize(
    "date", ["1990-03-04T10:00:00Z", "4.3.1990", "March 4, 1990", "4 Mar 1990", 19900304]
)
def test_dates_as_people_write_them(tmp_path, date):
    path = records(tmp_path, [{"text": "the ash", "date": date}, {"text": "the birch", "date": "1990-04-03"}])
    assert trees(wk.build(path, where="date=1990-03-02..1990-03-05", **SMALL)) == "a"
    assert list(wk.build(path, by="date:1", **SMALL)) == ["1990"]


@pytest.mark.parametrize(
    "table",
    [
        "kind;Datei\nx;ASH.TXT\ny;birch.txt\n",
        "Trees of the river\n\nwhich\tkind\nash\tx\nbirch\ty\n",
        "path,kind\nC:\\Users\\ann\\texts\\ash.txt,x\n/home/ann/texts/birch.xml,y\n",
        "file,kind\nash,y\nash.txt,x\nbirch,y\nbirch,y\n",
    ],
)
def test_tables_as_people_write_them(folder, table, tmp_path, caplog):
    (path := folder / "table.csv").write_text(table)
    with caplog.at_level(logging.INFO, "wordkin"):
        space = wk.build(folder, metadata=path, where="kind=x,y", output=tmp_path / "m.wk", **SMALL)
    assert [line.fields["kind"] for line in wk.lines(space, "river")] == ["x", "y"]
    assert "No row for 2 files: 'texts/cedar.txt', 'texts/dogwood.txt'" in caplog.text
    manifest = (tmp_path / "m.wk" / "wordkin.json").read_text()
    assert "ann" not in manifest
    assert str(tmp_path) not in manifest


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,kind\noak,x\n", "No column of .* names a file.*'ash.txt'.*'oak'"),
        ("file,kind\nash,x\nash,y\n", "lines 2 and 3 both match"),
        ("one,other\nash,birch\nbirch,ash\n", "could each name the files"),
        ("ash,x\nbirch,y\n", "has no header"),
        ("file,kind\n", "has no rows"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(folder, table, message):
    (folder / "table.csv").write_text(table)
    with pytest.raises(wk.WordkinError, match=message):
        wk.build(folder, metadata=folder / "table.csv", **SMALL)


def test_a_row_with_a_folder_belongs_to_the_file_in_that_folder(folder):
    shutil.copytree(folder / "texts", folder / "copies")
    (folder / "table.csv").write_text("file,kind\ntexts/ash.txt,x\n")
    space = wk.build(folder, metadata=folder / "table.csv", where="kind=x", **SMALL)
    assert [source["path"] for source in space.model.sources] == [str(folder / "texts" / "ash.txt")]


@pytest.mark.parametrize("table", ["table.csv", "all.tar.xz/corpus/table.csv", "corpus/table.csv"])
def test_a_table_inside_the_archive_is_found_and_not_counted(folder, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open("all.tar.xz", "w:xz") as archive:
        archive.add("corpus")
    space = wk.build("all.tar.xz", metadata=table, where="party!=Whig", **SMALL)
    assert space.model.summary["tokens"] == 12
    assert [line.fields["president"] for line in wk.lines(space, "river")] == ["Taft", "Truman"]


def test_lines_of_a_subcorpus_that_has_moved(corpus, tmp_path):
    space = wk.build(**corpus, where="party=Whig")
    (tmp_path / "moved").mkdir()
    moved = shutil.move(corpus["corpus"], tmp_path / "moved")
    assert [line.fields["year"][:4] for line in wk.lines(space, "river", corpus=moved)] == ["1899", "1900"]


def test_subcorpora_merge_and_keep_their_fields(folder):
    spaces = wk.build(folder, metadata=folder / "table.csv", by="party", **SMALL)
    merged = wk.merge([spaces["Whig"], spaces["Federalist"]])
    assert merged.model.settings.where == ()
    assert [line.fields["party"] for line in wk.lines(merged, "river")] == ["Whig", "whig", "Federalist"]


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_models_and_their_names_are_no_more_readable_than_the_table(folder, tmp_path):
    (folder / "table.csv").chmod(0o600)
    wk.build(folder, metadata=folder / "table.csv", by="party", output=tmp_path / "by", **SMALL)
    for path in tmp_path / "by", *(tmp_path / "by" / "Whig.wk").iterdir():
        assert path.stat().st_mode & 0o077 == 0


def test_lines_cite_fields_as_text(corpus, tmp_path):
    found = wk.lines(wk.build(**corpus), "cedar")
    assert found[0].citation(found.cited) == "1909, Taft, Federalist"
    space = wk.build(records(tmp_path, [{"text": "a b", "line": "007", "who": "\x1b[2J"}]), **SMALL)
    found = wk.lines(space, "a")
    assert list(found.to_table().columns)[5:] == ["field.line", "who"]
    assert found[0].citation(found.cited) == "007,  [2J"
    assert list(wk.lines(space, "a", cite="WHO").to_table().columns)[5:] == ["who"]
    with pytest.raises(wk.WordkinError, match=r"no column 'when'.*'who'"):
        wk.lines(space, "a", cite="when")


def test_groups_of_parsed_files(treebank, write):
    write("parses/a.conllu", treebank(30))
    other = write("parses/b.conllu", treebank(50))
    table = write("about.csv", "file,kind\na,x\nb,y\n")
    grouped = wk.build(other.parent, metadata=table, by="kind", relations="all", min_count=1)["y"]
    alone = wk.build(other, relations="all", min_count=1)
    assert (list(grouped.words), list(grouped.contexts)) == (list(alone.words), list(alone.contexts))
    assert (grouped.counts != alone.counts).nnz == 0


def test_a_workbook_as_the_table(folder):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ["name", "when"], ["ash", datetime.date(1990, 1, 2)], ["birch", datetime.date(2001, 3, 4)]:
        book.active.append(row)
    (folder / "table.csv").unlink()
    book.save(folder / "table.xlsx")
    assert trees(wk.build(folder, metadata=folder / "table.xlsx", where="when=2001-03-04", **SMALL)) == "b"


def test_the_command_line(folder, cli, tmp_path):
    options = ["--metadata", folder / "table.csv", "--window", 2, "--min-count", 1, "-o", tmp_path / "by"]
    said = cli(
        "build", folder, "--by", "party", "--where", "year=1900..", "--where", "year!=1950", *options
    ).err
    assert "No file for 1 row: 'gone'" in said
    assert "Wrote 2 models" in said
    model = tmp_path / "by" / "Federalist.wk"
    assert "where\tyear=1900.., year!=1950, party=Federalist\n" in cli("info", model).out
    assert "cedar.txt:1 (1909, Taft, Federalist)" in cli("lines", model, "river", "--format", "table").out
    [line] = json.loads(cli("lines", model, "river", "--format", "json", "--cite", "president,year").out)
    assert list(line.items())[5:] == [("president", "Taft"), ("year", "1909")]


ROWS = [("ash", 1899), ("birch", 1900), ("cedar", 1899)]
CONLLU_WORD = "{}\t{}\t_\tNOUN\t_\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.csv", "year,text\n" + "".join(f"{year},{tree} river\n" for tree, year in ROWS), "line"),
        ("a.json", json.dumps([{"year": year, "text": f"{tree} river"} for tree, year in ROWS]), "record"),
        (
            "a.vert",
            "".join(
                f'<doc year="{year}">\n<s>\n{tree}\tNN\nriver\tNN\n</s>\n</doc>\n' for tree, year in ROWS
            ),
            "line",
        ),
        (
            "a.conllu",
            "".join(
                f"# newdoc\n# meta::year = {year}\n{CONLLU_WORD.format(1, tree)}{CONLLU_WORD.format(2, 'river')}\n"
                for tree, year in ROWS
            ),
            "line",
        ),
        (
            "wiki_00",
            "".join(
                f'<doc id="1" url="https://example.org/wiki?curid=1" title="T" year="{year}">\n{tree} river\n</doc>\n'
                for tree, year in ROWS
            ),
            "line",
        ),
    ],
    ids=lambda value: value[:8],
)
def test_the_fields_of_each_format(write, name, content, place):
    path = write(name, content)
    whole, groups = wk.build(path, **SMALL), wk.build(path, by="year", **SMALL)
    assert {year: trees(space) for year, space in groups.items()} == {"1899": "ac", "1900": "b"}
    found = wk.lines(whole, "river")
    assert [(line.fields["year"], line.place) for line in found] == [(str(year), place) for _, year in ROWS]
    assert [line.line for line in wk.lines(groups["1899"], "river")] == [found[0].line, found[2].line]
