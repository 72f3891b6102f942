"""Every kind of source, the cache, and what is said about bad ones."""

import gzip
import math
import shutil

import pytest

import wordkin as wk

ENGLISH = {"animal-n": "animal", "pet-n": "pet", "cat-n": "cat", "dog-n": "dog", "goose-n": "goose"}
LINKS = "pet-n hypernym animal-n, cat-n hypernym pet-n, dog-n hypernym pet-n, goose-n hypernym animal-n"
DUTCH = {"cat-n": "kat", "dog-n": "hond", "goose-n": "gans", "polder-n": "polder", "dike-n": "dijk"}


@pytest.fixture
def database(tmp_path):
    """Princeton's files for animal, cat and goose, with no lexnames. Every line of data is 100 bytes."""
    folder = tmp_path / "wordnet"
    folder.mkdir()
    for name in ("data", "index"):
        for part in ("noun", "verb", "adj", "adv"):
            (folder / f"{name}.{part}").touch()
    lines = [
        "00000000 05 n 01 animal 0 000 | a living thing",
        '00000100 05 n 01 cat 0 001 @ 00000000 n 0000 | it purrs; "the cat sat"',
        "00000200 05 n 01 goose 0 001 @ 00000000 n 0000 | it honks",
    ]
    (folder / "data.noun").write_bytes("".join(f"{line:99}\n" for line in lines).encode())
    (folder / "index.noun").write_text(
        "".join(f"{line.split()[4]} n 1 0 1 0 {line[:8]}\n" for line in lines), "utf-8"
    )
    (folder / "noun.exc").write_text("geese goose\n")
    (folder / "cntlist.rev").write_text("goose%1:05:00:: 1 5\n")
    return folder


def test_princeton_folder_and_nltks_zip(database, tmp_path):
    archive = shutil.make_archive(tmp_path / "wordnet", "zip", tmp_path, "wordnet")
    for source in (database, archive):
        net = wk.WordNet.load(source)
        assert net.words == ["goose", "animal", "cat"]
        assert net.score("cats", "geese") == 1 / 3
        assert net.score("goose", "goose", measure="resnik") == pytest.approx(-math.log(6 / 8))
        assert (net.sense("cat.n.01").examples, net.sense("cat.n.01").category) == (
            ("the cat sat",),
            "noun.animal",
        )


def test_files_that_a_group_may_write(database):
    for path in (database, *database.iterdir()):
        path.chmod(0o775)
    assert wk.WordNet.load(database).score("cats", "geese") == 1 / 3


def test_damaged_databases(database):
    data = database / "data.noun"
    whole = data.read_bytes()
    for damaged in (whole.replace(b"\n", b"\r\n"), whole[:230], whole[:200]):
        data.write_bytes(damaged)
        with pytest.raises(wk.WordkinError, match="again"):
            wk.WordNet.load(database)
    (database / "index.verb").unlink()
    with pytest.raises(wk.WordkinError, match=r"no index\.verb"):
        wk.WordNet.load(database)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not an information-content file"),
        ("0n 8 ROOT\n100n 2\n", "not an information-content file"),
        ("wnver::x\n0n 8 ROOT\n100n many\n", "line 3"),
        ("wnver::x\n100n 2\n", "no ROOT"),
        ("wnver::x\n0n 8 ROOT\n101n 2\n", "no synset 101n"),
    ],
)
def test_bad_information_files(database, tmp_path, text, message):
    (tmp_path / "ic.dat").write_text(text, "utf-8")
    with pytest.raises(wk.WordkinError, match=message):
        wk.WordNet.load(database, ic=tmp_path / "ic.dat")


def test_a_files_counts_are_taken_as_they_are(database, tmp_path):
    (tmp_path / "ic.dat").write_bytes(b"\xef\xbb\xbfwnver::x\r\n0n 8 ROOT\r\n100n\t2\r\n\r\n200n 0.5\r\n")
    net = wk.WordNet.load(database, ic=tmp_path / "ic.dat")
    assert net.score("cat", "goose", measure="jc") == pytest.approx(math.log(8 / 2) + math.log(8 / 0.5))


def test_lmf_plain_compressed_and_installed(lmf, installed, tmp_path):
    path = lmf(ENGLISH, LINKS, forms={"goose": ["geese"]})
    (tmp_path / "packed.XML.GZ").write_bytes(gzip.compress(path.read_bytes()))
    installed.add(path, progress_handler=None)
    for source in (path, tmp_path / "packed.XML.GZ", "mini", "mini:1"):
        assert wk.WordNet.load(source).score("cats", "geese") == 1 / 4
    with pytest.raises(wk.WordkinError, match=r"mini:1.*wordkin data get"):
        wk.WordNet.load("oewn:2024")


@pytest.mark.parametrize("how", ["named", "beside", "installed"])
def test_expansion(lmf, installed, how):
    dutch = lmf(DUTCH, name="nl", language="nl")
    with pytest.raises(wk.WordkinError, match="no relations of its own"):
        wk.WordNet.load(dutch)
    english = lmf(ENGLISH, LINKS, name="oewn" if how == "beside" else "other")
    if how == "installed":
        installed.add(english, progress_handler=None)
    net = wk.WordNet.load(f"{dutch},{english}" if how == "named" else dutch)
    assert net.score("honden", "kat") == 1 / 3
    assert net.relation("hond", "kat") == "co-hyponym"
    assert net.most_similar("kat") == [("hond", 1 / 3), ("gans", 1 / 4)]
    assert "(pet)" in net.explain("hond", "kat").rule
    assert math.isnan(net.score("polder", "dijk"))  # neither has a known place
    assert net.score("kat", "gans", measure="resnik") == 0


@pytest.mark.parametrize(
    "text",
    [
        "ice cream\tfood\ncake\tfood\n",
        "child,parent\r\nice cream,food\r\n\r\ncake,food\r\n",
        "\ufeffMy terms\n\nParent;Child\nfood;ice cream\nFood ;cake\n;food\n",
        "Parent,Dish\nfood,ice cream\nfood,cake\n",
        "id,child,parent\n1,ice_cream,food\n2,cake,food\n3,cake,food\n",
    ],
)
def test_taxonomies_as_people_save_them(tmp_path, text):
    (tmp_path / "terms.csv").write_bytes(text.encode())
    net = wk.WordNet.load(tmp_path / "terms.csv")
    assert len(net.words) == 3
    assert net.relations(["Ice Cream", "cake", "food"], ["cake", "food", "cake"]) == [
        "co-hyponym",
        "hypernym",
        "hyponym",
    ]


def test_a_first_link_above_numbers_is_no_header(taxonomy):
    assert taxonomy("antiquity>era 1990>era 1980>era 1970>era").score("antiquity", "1990") == 1 / 3


@pytest.mark.parametrize(
    ("links", "said"),
    [
        ("cat>pet dog>Pet", "'pet' and 'Pet'"),
        ("cat>pet dog>pet ant>pest", "2 terms that have no parent: 'pest', 'pet'.\n"),
        ("pet>cat pet>dog", "Is the child in the first column?"),
        ("cat>pet dog>pet pet> rock>", "in no link (1), such as 'rock'"),
    ],
)
def test_slips_in_a_taxonomy_are_pointed_out_every_time(taxonomy, tmp_path, caplog, links, said):
    taxonomy(links)
    with caplog.at_level("INFO", "wordkin"):
        caplog.clear()
        wk.WordNet.load(tmp_path / "taxonomy.tsv")
    assert said in caplog.text


def test_a_taxonomy_keeps_its_spellings(taxonomy):
    assert taxonomy("Oslo>city Lima>city").most_similar("oslo") == [("city", 1 / 2), ("Lima", 1 / 3)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("empty.tsv", "", "has no links"),
        ("one.txt", "cat\ndog\n", "expected 2 columns"),
        ("three.tsv", "cat\tisa\tpet\ndog\tisa\tpet\n", "3 columns"),
        ("page.xml", "<html></html>", "WN-LMF"),
    ],
)
def test_files_that_are_no_wordnet(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(wk.WordkinError, match=message):
        wk.WordNet.load(tmp_path / name)


def test_no_wordnet_says_how_to_get_one(tmp_path, installed):
    for source in (tmp_path, tmp_path / "missing", "oewn:2024", "", None):
        with pytest.raises(wk.WordkinError, match="wordkin data get"):
            wk.WordNet.load(source)


def test_the_cache_is_used_renewed_and_mended(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "terms.tsv"
    path.write_text("a\ttop\nb\ttop\n")
    assert wk.WordNet.load(path).score("a", "b") == 1 / 3
    (cached,) = (tmp_path / "cache" / "wordkin-cache" / "wordnets").iterdir()
    first = cached.stat().st_ino
    assert wk.WordNet.load(path).score("a", "b") == 1 / 3
    assert cached.stat().st_ino == first
    path.write_text("a\tb\nb\ttop\n")
    assert wk.WordNet.load(path).score("a", "b") == 1 / 2
    cached.write_bytes(cached.read_bytes()[:500])
    assert wk.WordNet.load(path).score("a", "b") == 1 / 2
    monkeypatch.setenv("WORDKIN_CACHE", str(path))  # not a folder
    assert wk.WordNet.load(path).score("a", "b") == 1 / 2
