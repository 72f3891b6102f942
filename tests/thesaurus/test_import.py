import pytest

import wordkin as wk
from wordkin.review.rules import Rule
from wordkin.review.synonym_file import read_synonyms

TITLES = ["red sofa", "blue sofa", "leather couch", "sofa couch cover", "television stand", "cordless drills"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "titles.txt").write_text("\n".join(TITLES))
    wk.build(folder / "titles.txt", output=folder / "shop.wk", window=1, min_count=2, document="line")
    return folder / "shop.wk"


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "synonyms.txt").write_text(text, "utf-8")
        return tmp_path / "synonyms.txt"

    return file


@pytest.mark.parametrize(
    ("line", "pairs"),
    [
        ("a, b ,", [("a", "b", 1), ("b", "a", 1)]),
        ("a,b=>c", [("a", "c", 1), ("b", "c", 1)]),
        ("TV => tv, flat|0.5  screen|0.5, set|2", [("TV", "flat screen", 0.5), ("TV", "set", 1)]),
        (r"1\,000 => a\=>b, c\\", [("1,000", "a=>b", 1), ("1,000", "c\\", 1)]),
        ("bath tub => bath, tub, bathtub|.9", [("bath tub", "bathtub", 0.9)]),
        ("bath tub => tub", [("bath tub", "tub", 1)]),
        ("bath tub => bath tub, tub\n# a, b\n\nalone\nbath tub => tub", [("bath tub", "tub", 1)]),
    ],
)
def test_the_syntax(file, line, pairs):
    assert [pair[1:] for pair in read_synonyms(file(line))] == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a, b\na => b => c", "line 2: 'a => b => c' needs one"),
        ("a =>", "line 1"),
        ("# nothing\nsofa\tcouch", "has no synonyms"),
        ('{"managedMap": {"a": ["b", "c"]}}', "JSON"),
        ("s(100000001,1,'woods',n,1,0).", "Prolog"),
        ("word,neighbor,decision\na,b,accept", "a review file"),
        (",".join(f"w{n}" for n in range(800)), "over 500,000 pairs"),
    ],
    ids=lambda value: value[:12],
)
def test_other_files_are_refused(file, text, message):
    with pytest.raises(wk.WordkinError, match=message):
        read_synonyms(file(text))


def test_rules_are_accepted_and_held_against_the_corpus(cli, shop, file, tmp_path):
    review = wk.Review(tmp_path / "review.tsv")
    review.reject("stand", "cover")
    review.propose([("telly", "television")])
    source = file(
        "sofa, couch\nsofa => settee\ntelly => television|0.5\ndrill => drills\nstand => cover\nsofa => red"
    )
    shown = cli("review", "import", shop, review.path, source)
    assert [(row["line"], row["neighbor"], row["finding"]) for row in shown.rows] == [
        ("2", "settee", "unused"),
        ("4", "drills", "needless"),
        ("5", "cover", "rejected"),
        ("6", "red", "needless"),
    ]
    assert "Accepted 6 new rules" in shown.err
    assert {Rule("couch", "sofa", "synonym"), Rule("telly", "television", "synonym", 0.5)} < set(
        review.rules()
    )
    assert review.decision("stand", "cover") == "reject"
    rows = {(row["word"], row["neighbor"]): row for row in review.table()}
    assert (rows["sofa", "couch"]["documents"], rows["couch", "sofa"]["documents"]) == (1, 2)
    assert rows["sofa", "settee"]["note"] == "unused: no document has 'settee'"
    before = review.path.read_bytes()
    assert "Accepted 0 new rules" in cli("review", "import", shop, review.path, source).err
    assert review.path.read_bytes() == before


@pytest.mark.parametrize("name", ["rules.tsv", "rules.csv"])
def test_an_imported_rule_outweighs_a_proposed_one(shop, file, tmp_path, name):
    review = wk.Review(tmp_path / name)
    columns = {
        "word": ["sofa", "sofa", "couch"],
        "neighbor": ["couch", "red", "sofa"],
        "relation": ["related"] * 3,
    }
    review.propose(wk.Table(columns | {"weight": [0.07, 0.02, 0.0], "note": ['a "good", one', None, None]}))
    wk.import_synonyms(shop, file("sofa, couch"), review.path)
    assert review.rules() == [Rule("sofa", "couch", "synonym", 1), Rule("sofa", "red", "related", 0.02)]
    assert review.table()["note"] == ['a "good", one', None, None]


def test_swapped_arguments_change_no_file(cli, shop, file, tmp_path):
    source = file("sofa, couch, settee\n")
    wk.Review(tmp_path / "old.tsv").accept("a", "b")
    for review in ("old.tsv", "new.tsv", source.name):
        assert cli("review", "import", shop, source, tmp_path / review).code == 2
    assert source.read_text() == "sofa, couch, settee\n"


def test_an_export_comes_back_the_same(shop, file, tmp_path):
    source = file("sofa => couch|0.25, day bed\nlove chair => sofa|0.5\n1\\,000 => 1k")
    exports = []
    for name in ("first", "second"):
        wk.import_synonyms(shop, source, tmp_path / f"{name}.tsv")
        wk.export(shop, source := tmp_path / f"{name}.txt", "solr", review=tmp_path / f"{name}.tsv")
        exports.append(source.read_text("utf-8"))
    assert exports[0] == exports[1]
    assert "\nlove chairs => love, chairs, sofa|0.5\n" in exports[0]


def test_words_that_are_not_used_alike_are_pointed_out(file, tmp_path):
    tools, seats = ["drill", "saw", "hammer"], ["sofa", "couch", "chair"]
    titles = [f"{kind} {word}" for word in tools for kind in ("cordless", "steel", "home")] * 20
    titles += [f"{kind} {word}" for word in seats for kind in ("leather", "soft", "red")] * 20
    titles += [f"{kind} item{n}" for n in range(20) for kind in ("steel", "soft")] * 20
    (tmp_path / "titles.txt").write_text("\n".join(titles + ["steel bench"] * 6))
    space = wk.build(tmp_path / "titles.txt", window=1, document="line")
    found = wk.import_synonyms(space, file("sofa => hammer, bench"))
    assert found["finding"] == ["unlike", None]  # a bench is too rare to tell


def test_opposites_are_pointed_out(shared_data, file):
    space = wk.build(shared_data / "retrieval" / "homedepot" / "corpus.jsonl.xz")
    found = wk.import_synonyms(space, file("indoor, outdoor\nrug => carpet"))
    assert found["finding"] == ["opposite", "opposite", None]
