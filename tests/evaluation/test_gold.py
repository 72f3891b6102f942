import csv
import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import wordkin as wk
from wordkin.evaluation.datasets import DATASETS
from wordkin.evaluation.gold import read_norms, read_relations


@pytest.mark.parametrize(
    "text",
    [
        "ice cream\tcake\t6.5\ncat\tdog\t2\n",
        "\ufeffMy ratings;;\r\n;;\r\nWord 1;Word 2;Rating\r\nice cream;cake;6,5\r\n\r\ncat;dog;2\r\n",
        'id,word1,word2,score,sd\n1,"ice cream",cake,"6,5",0.1\n2,cat,dog,2,0.3',
        "1,ice cream,cake,6.5\n2,cat,dog,2\n",
        "score\tword1\tword2\n6.5\tice cream\tcake\n2\tcat\tdog\n",
        "ice cream-n\tcake-n\t6.5\ncat-n\tdog-n\t2\n",
        "#Word1:Word2:Mean:POS1:POS2\nice cream:cake:6.5:n:n\ncat:dog:2:n:n\n",
    ],
)
def test_rated_pairs_as_people_save_them(file_of, text):
    gold = wk.read_rated_pairs(file_of(text))
    assert (gold.pairs, gold.ratings.tolist()) == ([("ice cream", "cake"), ("cat", "dog")], [6.5, 2])


def test_a_word_that_only_looks_tagged_is_kept(file_of):
    assert wk.read_rated_pairs(file_of("vitamin-a,carrot,3\ncat,dog,2")).firsts == ["vitamin-a", "cat"]


def test_an_ambiguous_score_column_names_the_option(file_of):
    path = file_of("word1,word2,anna,ben\ncat,dog,1,2\ncar,bus,3,4\n")
    with pytest.raises(wk.WordkinError, match=r"column 3 \(anna\), column 4 \(ben\).*--score-column"):
        wk.read_rated_pairs(path)
    for column in ("Ben", 4, "4"):
        assert wk.read_rated_pairs(path, score_column=column).ratings.tolist() == [2, 4]
    with pytest.raises(wk.WordkinError, match="no column of ratings 'word1'"):
        wk.read_rated_pairs(path, score_column="word1")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no rated pairs"), ("a,b,1\nc,d,2\ne,f,high\n", "line 3"), ("cat\tdog\ncar\tbus\n", "line 1")],
)
def test_an_unreadable_file_is_an_error_with_its_line(file_of, text, message):
    with pytest.raises(wk.WordkinError, match=message):
        wk.read_rated_pairs(file_of(text))


def test_every_published_layout(shared_data, monkeypatch):
    folder = shared_data / "gold"
    monkeypatch.setenv("WORDKIN_DATA", str(folder / "as-published"))
    with (folder / "as-published" / "expected.tsv").open() as file:
        files = [
            (folder / "as-published" / row["file"], row["dataset"])
            for row in csv.DictReader(file, delimiter="\t")
        ]
    named = [
        (name, name.replace("men", "men-lemma")) for name, d in DATASETS.items() if d.protocol == "pairs"
    ]
    for gold, clean in files + named:
        with (folder / "pairs" / f"{clean}.tsv").open(encoding="utf-8") as file:
            expected = [
                (row["word1"], row["word2"], float(row["score"]))
                for row in csv.DictReader(file, delimiter="\t")
            ]
        found = wk.read_rated_pairs(gold)
        assert sorted(found.ratings) == pytest.approx(sorted(score for *_, score in expected), abs=0.03)
        assert sorted(map(sorted, found.pairs)) == sorted(sorted(pair) for *pair, _ in expected), gold
    assert read_norms("eat")["king"].count("queen") == 1
    assert sum(map(len, read_norms("eat").values())) == 325_589
    assert len(read_norms(folder / "norms" / "eat.tsv.gz")) == 8_210
    published, clean = read_relations("bless"), read_relations(folder / "relations" / "bless.tsv")
    assert len(set(published.rows()) - set(clean.rows())) == 1  # one row of BLESS is malformed


@pytest.fixture
def served(tmp_path, monkeypatch):
    """mc30 replaced by a small file on a loopback server."""
    (tmp_path / "www").mkdir()
    (content := tmp_path / "www" / "pairs.txt").write_text("a\tb\t1\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=content.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, checksum = f"http://127.0.0.1:{server.server_port}/pairs.txt", hashlib.sha256(content.read_bytes())
    monkeypatch.setitem(DATASETS, "mc30", replace(DATASETS["mc30"], url=url, sha256=checksum.hexdigest()))
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("WORDKIN_DATA", raising=False)
    yield content
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once(served, cli):
    assert "Miller and Charles" in cli("data", "get", "mc30").err
    served.unlink()
    assert wk.read_rated_pairs("mc30").pairs == [("a", "b")]
    listed = cli("data", "list").rows[0]
    assert (listed["name"], listed["path"].endswith("pairs.txt")) == ("mc30", True)


def test_a_changed_download_is_refused(served):
    served.write_text("a\tb\t2\n")
    with pytest.raises(wk.WordkinError, match="wrong checksum"):
        wk.get_data("mc30")
    assert not DATASETS["mc30"].path.exists()


def test_with_no_network_the_error_says_where_to_put_the_file(served, monkeypatch, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/pairs.txt"
        monkeypatch.setitem(DATASETS, "mc30", replace(DATASETS["mc30"], url=url))
        done = cli("data", "get", "mc30")
    assert done.code == 2
    assert f"as {DATASETS['mc30'].path}" in done.err
    monkeypatch.setenv("WORDKIN_DATA", str(served.parent))
    assert wk.get_data("mc30") == wk.get_data("MC-30") == str(served)


def test_an_unknown_set_lists_the_known(cli):
    assert "simlex999" in cli("data", "get", "simlex").err


def test_a_missing_column_is_not_filled_by_another(file_of):
    with pytest.raises(wk.WordkinError, match="holds numbers"):
        read_norms(file_of("cue,count\ncat,9\nking,4\n"))
    with pytest.raises(wk.WordkinError, match="two columns of words"):
        read_relations(file_of("concept,relation\ndog,hyper\n"))


@pytest.mark.parametrize(
    "row", ["{2} {0} -- {1}", "{0} - {1} {2}", "{0}\t<->\t{1}\t{2}", "{0} n {1} n {2}", "NOUN,{0},{1},{2}"]
)
def test_marks_and_tags_beside_the_words_are_not_words(tmp_path, row):
    rows = [("otter", "mink", 3.9), ("heron", "eel", 2.5), ("crab", "boat", 0.4)]
    (path := tmp_path / "gold.txt").write_text("".join(row.format(*one) + "\n" for one in rows))
    gold = wk.read_rated_pairs(path)
    assert list(zip(gold.firsts, gold.seconds, gold.ratings, strict=True)) == rows


@pytest.mark.parametrize(
    ("raters", "column", "expected"),
    [
        ("Annotator 1,Annotator 2,Annotator 3", None, [5, 2.5]),
        ("Ann,Bo,Cy", "mean", [5, 2.5]),
        ("Ann,Bo,Cy", "ann, bo", [5.5, 2]),
        ("Ann,Bo,Cy", "5,7", [4.5, 2.5]),
    ],
)
def test_the_mean_of_the_raters_who_gave_a_rating(tmp_path, raters, column, expected):
    path = tmp_path / "gold.csv"
    path.write_text(f"ID,Word 1,Word 2,PoS,{raters}\n1,otter,mink,nouns,5,6,4\n2,heron,eel,nouns,2,NA,3\n")
    assert wk.read_rated_pairs(path, score_column=column).ratings.tolist() == expected


def test_gold_of_which_nothing_is_covered_is_an_error_unless_the_run_has_other_results(tmp_path):
    vectors = wk.Vectors("abc", [[1, 0], [1, 1], [0, 1]])
    (known := tmp_path / "known.tsv").write_text("a\tb\t2\na\tc\t1\nb\tc\t3\n")
    (foreign := tmp_path / "foreign.tsv").write_text("loutre\tvison\t2\ncrabe\tbateau\t1\n")
    with pytest.raises(wk.WordkinError, match="None of the pairs of foreign, such as 'loutre' and 'vison'"):
        wk.evaluate(vectors, foreign)
    assert list(wk.evaluate(vectors, [known, foreign])["covered"]) == [3, 0]
    several = wk.evaluate({"one": vectors, "two": vectors, "none": wk.Vectors("x", [[1, 1]])}, known)
    assert list(several["common"]) == [3, 3, None]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("header", ["2 2\n", ""])
def test_vectors_in_another_encoding_get_advice_that_works(tmp_path, header, encoding):
    (path := tmp_path / "v.vec").write_text(f"{header}otter 1.0 0.1\ncafé 0.2 1.0\n", encoding)
    with pytest.raises(wk.WordkinError, match="--encoding"):
        wk.Vectors.load(path)
    assert wk.Vectors.load(path, encoding=encoding).words == ["otter", "café"]


def test_a_folder_is_pointed_to_the_search_protocol(tmp_path):
    with pytest.raises(wk.WordkinError, match=r"is a folder.*--protocol search"):
        wk.evaluate(wk.Space.from_counts([[1]], "a", "x"), tmp_path)
