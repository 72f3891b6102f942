"""Each export is read back by the program that it is for."""

import csv
import logging
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import scipy.io

import wordkin as wk
from wordkin.exports import tabular
from wordkin.scorers import listing as entries


def rows_of(space, k, **options):
    return list(space.thesaurus(k, **options).to_table().rows())


def read_rows(path, separator="\t"):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, caplog):
    monkeypatch.setattr(entries, "_BATCH_PAIRS", 20)
    caplog.set_level(logging.INFO, "wordkin")


@pytest.mark.parametrize(("name", "separator"), [("t.tsv", "\t"), ("T.CSV", ",")])
def test_text_tables_keep_every_word_and_every_bit(awkward, tmp_path, name, separator):
    wk.export(awkward, tmp_path / name, k=4, plain=True)
    header, *rows = read_rows(tmp_path / name, separator)
    guarded = {"=x": "'=x", "+1": "'+1"} if separator == "," else {}
    assert header == ["word", "neighbor", "rank", "score"]
    assert [(w, n, int(rank), float(score)) for w, n, rank, score in rows] == [
        (guarded.get(w, w), guarded.get(n, n), *rest) for w, n, *rest in rows_of(awkward, 4)
    ]


def test_parquet(awkward, tmp_path):
    wk.export(awkward, tmp_path / "t.parquet", k=4, measure="jsd")
    assert pq.read_table(tmp_path / "t.parquet") == awkward.thesaurus(4, measure="jsd").to_arrow()


def test_workbook_holds_words_as_text_and_goes_on_in_a_new_sheet(awkward, tmp_path, monkeypatch):
    import openpyxl

    monkeypatch.setattr(tabular, "SHEET_ROWS", 25)
    wk.export(awkward, tmp_path / "t.xlsx", k=3, plain=True)
    sheets = openpyxl.load_workbook(tmp_path / "t.xlsx").worksheets
    assert [sheet.max_row for sheet in sheets] == [26, 26, 17]
    rows = [row for sheet in sheets for row in sheet.iter_rows(min_row=2)]
    assert [tuple(cell.value for cell in row) for row in rows] == rows_of(awkward, 3)
    assert {(cell.data_type, cell.number_format) for row in rows for cell in row[:2]} == {("s", "@")}


def test_graphml(awkward, tmp_path):
    networkx = pytest.importorskip("networkx")
    wk.export(awkward, tmp_path / "t.graphml", k=3)
    graph = networkx.read_graphml(tmp_path / "t.graphml")
    assert dict(graph.nodes(data="frequency")) == {word: awkward.frequency(word) for word in awkward.words}
    assert {(a, b, d["rank"], d["weight"]) for a, b, d in graph.edges(data=True)} == set(rows_of(awkward, 3))


def test_xml_takes_infinity_and_reports_a_word_that_it_cannot_hold(tmp_path, caplog):
    import openpyxl

    networkx = pytest.importorskip("networkx")
    space = wk.Space.from_counts([[1, 0], [0, 1], [1, 1]], ["a", "b", "bell\a"], ["x", "y"])
    for name in ("t.graphml", "t.xlsx"):
        wk.export(space, tmp_path / name, measure="kld", smoothing=0)
    assert caplog.text.count(r"'bell\x07'") == 2
    edges = networkx.read_graphml(tmp_path / "t.graphml").edges(data="distance")
    assert list(edges) == [("a", "b", np.inf), ("b", "a", np.inf)]
    assert [row[3] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active.values] == [
        "score",
        "inf",
        "inf",
    ]


def test_plain_skos_has_a_concept_for_each_word_and_no_synonyms(awkward, tmp_path):
    rdflib = pytest.importorskip("rdflib")
    skos, (word, rejected, _, _) = rdflib.SKOS, rows_of(awkward, 2)[0]
    review = wk.Review(tmp_path / "review.tsv")
    review.reject(word, rejected)
    review.accept("tea", "chai")
    wk.export(
        awkward,
        tmp_path / "t.ttl",
        k=2,
        review=review,
        base="https://example.org/t",
        language="en",
        plain=True,
    )
    graph = rdflib.Graph().parse(tmp_path / "t.ttl")
    labels = {c: graph.value(c, skos.prefLabel) for c in graph.subjects(rdflib.RDF.type, skos.Concept)}
    assert sorted(map(str, labels.values())) == sorted([*awkward.words, "chai"])
    assert {label.language for label in labels.values()} == {"en"}
    related = {(str(labels[a]), str(labels[b])) for a, b in graph.subject_objects(skos.related)}
    listed = {row[:2] for row in rows_of(awkward, 2)} - {(word, rejected), (rejected, word)}
    assert related == listed | {("tea", "chai")}
    assert set(graph.predicates()) == {rdflib.RDF.type, skos.prefLabel, skos.related, skos.inScheme}


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("contexts", [5, 400])
def test_word2vec_keeps_words_apart_and_small_spaces_exact(tmp_path, binary, contexts):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    counts = np.random.default_rng(1).poisson(2, (4, contexts))
    space = wk.Space.from_counts(counts, ["ice cream", "ice_cream", "tea", "=é#"], map(str, range(contexts)))
    wk.export(space, tmp_path / "v", "word2vec", binary=binary)
    vectors = keyed.load_word2vec_format(tmp_path / "v", binary=binary)
    assert vectors.index_to_key == ["ice__cream", "ice_cream", "tea", "=é#"]
    assert vectors.similarity("ice__cream", "tea") == pytest.approx(space.score("ice cream", "tea"), abs=1e-4)


@pytest.mark.parametrize("built", [False, True])
def test_word2vec_of_a_reduced_space(tmp_path, built):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    rng = np.random.default_rng(0)
    texts = [[f"{topic}{n}" for n in rng.integers(0, 10, 8)] for topic in "abc" * 100]
    space = wk.build(texts=texts, window=2, dimensions=4 if built else None)
    wk.export(space, tmp_path / "v.vec", dimensions=None if built else 3)
    vectors = keyed.load_word2vec_format(tmp_path / "v.vec")
    assert vectors.vectors.shape == (30, 4 if built else 3)
    assert {word[0] for word, _ in vectors.most_similar("b1", topn=4)} == {"b"}
    if built:
        assert vectors.similarity("a1", "a2") == pytest.approx(space.score("a1", "a2"), abs=1e-5)


def test_matrix_market_with_its_labels(awkward, tmp_path):
    wk.export(awkward, tmp_path / "m.mtx")
    assert (scipy.io.mmread(tmp_path / "m.mtx").toarray() == awkward.counts.toarray()).all()
    assert [row[0] for row in read_rows(tmp_path / "m.words.tsv")] == ["word", *awkward.words]
    assert [row[0] for row in read_rows(tmp_path / "m.contexts.tsv")] == ["context", *awkward.contexts]
    wk.export(awkward, tmp_path / "m.mtx", weighting="cp", top=3, force=True)
    counts = awkward.counts.toarray()[:3]
    assert scipy.io.mmread(tmp_path / "m.mtx").toarray() == pytest.approx(counts / counts.sum(1)[:, None])


@pytest.mark.parametrize(
    "content",
    [
        b"word\tneighbor\tdecision\n",
        b"My list\r\n\r\nWord;Neighbour;Score;Decision\r\ncaf\xe9;tea;1;\r\n",
        "word\tneighbor\tdecision\n".encode("utf-16"),
    ],
)
@pytest.mark.parametrize("name", ["m.tsv", "m.words.tsv"])
def test_no_export_replaces_a_review_file(plain, tmp_path, content, name):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(wk.WordkinError, match="is a review file"):
        wk.export(plain, tmp_path / "m.tsv", "mtx", force=True)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, content)]


def test_a_workbook_is_replaced_until_someone_decides_in_it(plain, tmp_path):
    import openpyxl

    path = tmp_path / "t.xlsx"
    for k in (2, 1):
        wk.export(plain, path, k=k, force=True, plain=True)
    book = openpyxl.load_workbook(path)
    book.active["E1"], book.active["E2"] = "decision", "accept"
    book.save(path)
    assert wk.Review(path).accepted() == [rows_of(plain, 1)[0][:2]]
    with pytest.raises(wk.WordkinError, match="is a review file"):
        wk.export(plain, path, force=True)


def test_a_failed_export_leaves_the_old_file(plain, tmp_path, monkeypatch):
    def fail(*columns):
        raise OSError(28, "No space left on device")

    (tmp_path / "t.tsv").write_text("old")
    monkeypatch.setattr(tabular, "joined", fail)
    with pytest.raises(wk.WordkinError, match="No space left"):
        wk.export(plain, tmp_path / "t.tsv", force=True)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "-", "--to", "tsv"], "goes to a file"),
        (["-o", "x.xls", "--to", "tsv"], "x.xlsx"),
        (["-o", "x.out"], "Choose with --to"),
        (["-o", "x.ttl", "--measure", "lin", "--min-confidence", "0.3"], "not for plain neighbours"),
        (["-o", "x.mtx", "--plain"], "plain does not apply"),
        (["-o", "x", "--to", "owl"], "Unknown format 'owl'"),
        (["-o", "x.tsv.gz", "--to", "tsv"], "does not compress"),
        (["-o", "x.ttl", "--binary"], "binary applies to word2vec"),
        (["-o", "x.ttl", "--base", "not an iri"], "must be an IRI"),
        (["-o", "x.mtx", "--measure", "lin"], "measure does not apply"),
        (["-o", "x", "--to", "solr", "--review", "typo.tsv"], "typo.tsv does not exist"),
        (["-o", "words.txt", "--to", "tsv", "--words", "words.txt"], "would change the input"),
    ],
)
def test_mistakes(cli, plain_path, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("cat\n")
    outcome = cli("export", plain_path, *arguments)
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["cat\n"]


def test_no_export_replaces_its_models_corpus(tmp_path):
    corpus = tmp_path / "tickets.csv"
    corpus.write_text("text\nthe hard disk failed\n")
    built = wk.build(corpus, window=2, min_count=1, output=tmp_path / "m.wk")
    for space in (built, wk.load(tmp_path / "m.wk")):
        with pytest.raises(wk.WordkinError, match="would change the input"):
            wk.export(space, corpus, force=True)
    assert corpus.read_text("utf-8") == "text\nthe hard disk failed\n"


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        (["thesaurus", "-o", "ratings.tsv"], "ratings.tsv"),
        (["export", "--to", "solr", "--unreviewed", "-o", "synonyms.txt"], "synonyms.txt"),
        (["export", "-o", "out.mtx"], "out.words.tsv"),
        (["export", "-o", "out.mtx"], "out.contexts.tsv"),
    ],
)
def test_a_file_is_replaced_only_with_force(cli, plain_path, tmp_path, monkeypatch, arguments, kept):
    monkeypatch.chdir(tmp_path)
    Path(kept).write_text("mine")
    assert f"{kept} exists. Replace it with --force" in cli(*arguments, plain_path).err
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["mine"]
    assert cli(*arguments, plain_path, "--force").code == 0
    assert "cat" in Path(kept).read_text("utf-8") or "c29" in Path(kept).read_text("utf-8")


def test_a_map_a_parse_and_the_demo_replace_nothing_unasked(cli, plain, plain_path, tmp_path):
    text, path, around = tmp_path / "a.txt", tmp_path / "x.conllu", wk.neighborhood(plain, "cat", 3)
    text.write_text("Dogs bark.")
    path.write_text("mine")
    assert "--force" in cli("parse", text, "--parser", "never_loaded", "-o", path).err
    assert cli("demo", "-o", plain_path).err.startswith("Error: The model")
    with pytest.raises(wk.WordkinError, match="--force"):
        around.save(path)
    assert path.read_text("utf-8") == "mine"
    around.save(path, force=True)
    assert path.read_text("utf-8") == around.to_svg()


def read_pairs(path):
    """Word, neighbour, rank and score, as a reader of the file's format gives them."""
    if path.suffix == ".parquet":
        return [tuple(row.values()) for row in pq.read_table(path).to_pylist()]
    if path.suffix == ".xlsx":
        return list(pytest.importorskip("openpyxl").load_workbook(path).active.values)[1:]
    if path.suffix == ".graphml":
        edges = pytest.importorskip("networkx").read_graphml(path).edges(data=True)
        return [(a, b, d["rank"], d.get("weight", d.get("distance"))) for a, b, d in edges]
    rows = read_rows(path, "," if path.suffix == ".csv" else "\t")[1:]
    return [(w, n, int(rank), float(score) if score else None) for w, n, rank, score in rows]


@pytest.mark.parametrize("measure", ["cosine", "skew"])
@pytest.mark.parametrize("to", ["tsv", "csv", "parquet", "xlsx", "graphml", "python"])
def test_accepted_pairs_are_in_every_format_with_their_scores(plain, tmp_path, to, measure):
    nearest, review = plain.most_similar("car", 30, measure=measure), wk.Review(tmp_path / "review.tsv")
    for neighbor in ("lorry", nearest[29][0], nearest[9][0], nearest[0][0]):
        review.accept("car", neighbor)
    review.accept("van", "car")
    options = {"k": 2, "review": review, "measure": measure}
    if to == "python":
        rows = wk.filtered_thesaurus(plain, **options).to_table().rows()
        rows = [(*row[:3], None if np.isnan(row[3]) else row[3]) for row in rows]
    else:
        wk.export(plain, tmp_path / f"t.{to}", **options)
        rows = read_pairs(tmp_path / f"t.{to}")
    expected = rows_of(plain, 2, measure=measure)
    expected += [("car", nearest[n][0], rank, nearest[n][1]) for rank, n in ((3, 9), (4, 29))]
    expected += [("car", "lorry", 5, None), ("van", "car", 1, None)]
    assert len(rows) == len(expected)
    assert {row[:3]: row[3] for row in rows} == pytest.approx({row[:3]: row[3] for row in expected})


def test_an_accepted_pair_outlasts_the_filters_that_thin(plain, tmp_path):
    review = wk.Review(tmp_path / "review.tsv")
    review.accept("car", "cat")
    review.accept("w1", "w2")
    found = wk.filtered_thesaurus(plain, 3, words=["car"], mutual=True, min_score=2, review=review)
    assert dict(found) == {"car": [("cat", pytest.approx(plain.score("car", "cat")))]}


def test_every_formats_own_option_is_offered_and_no_other():
    from wordkin.exports.export import FORMATS
    from wordkin.options import declared
    from wordkin.settings import FormatOptions

    assert {name for each in FORMATS.values() for name in each.options} == set(declared(FormatOptions))
