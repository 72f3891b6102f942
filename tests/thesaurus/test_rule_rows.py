import pytest

import wordkin as wk
from wordkin.results import Table
from wordkin.review.rules import Rule, Rulebook, query_words

PROPOSED = Table(
    {
        "word": ["fridges", "frige", "bath tub", "door"],
        "neighbor": ["refrigerator", "fridge", "bathtub", "gate"],
        "relation": ["synonym", "spelling", "variant", "related"],
        "weight": [0.5, 1.0, 1.0, 0.07],
        "queries": [12000, 3, 2, 1],
        "example": ["=two\tlines\nof it", '"big" one', None, "a, b"],
    }
)


@pytest.fixture(scope="module")
def kitchen():
    return wk.build(
        texts=["the fridge is cold and the fridges are cold and the door is open"] * 30, language="en"
    )


@pytest.mark.parametrize("name", ["r.tsv", "r.csv"])
def test_rule_rows_keep_their_words_and_columns(tmp_path, kitchen, name, caplog):
    review = wk.Review(tmp_path / name, kitchen)
    assert (review.propose(PROPOSED), review.propose(PROPOSED)) == (4, 0)
    review.accept("fridges", "refrigerator")
    review.reject("door", "gate")
    assert review.rules() == [
        Rule("fridges", "refrigerator", "synonym", 0.5),
        Rule("frige", "fridge", "spelling", 1),
        Rule("bath tub", "bathtub", "variant", 1),
    ]
    table = wk.Review(review.path, kitchen).table()
    assert table["decision"] == ["accept", None, None, "reject"]
    assert table["example"] == ["=two lines of it", '"big" one', None, "a, b"]
    assert (table["queries"], table["unknown"]) == (PROPOSED["queries"], [None] * 4)
    assert "'=two" in review.path.read_text("utf-8")
    review.report_unmatched()
    assert not caplog.text


@pytest.mark.parametrize("top", ["word\tneighbor\tdecision\tnote\n", ""])
def test_an_older_file_gains_the_columns(tmp_path, top):
    path = tmp_path / "r.tsv"
    path.write_text(f"{top}car\tauto\taccept\tmine\tstray\nhot\tcold\t\n")
    review = wk.Review(path)
    review.propose(PROPOSED.take([1]))
    assert review.rules() == [Rule("car", "auto"), Rule("frige", "fridge", "spelling")]
    assert "car\tauto\taccept\tmine\tstray\n" in path.read_text()


def test_a_weight_column_of_ones_own_stops_only_the_rules(tmp_path):
    path = tmp_path / "r.tsv"
    path.write_text("word\tneighbor\tdecision\tweight\ncar\tauto\taccept\theavy\n")
    assert wk.Review(path).accepted() == [("car", "auto")]
    with pytest.raises(wk.WordkinError, match="line 2: 'heavy' is not a weight"):
        wk.Review(path).rules()


def test_what_rules_do_to_a_query(kitchen):
    rules = [Rule("fridge", "ice box"), Rule("bath tub", "bathtub"), Rule("bath", "shower"), Rule("&", "and")]
    book = Rulebook(rules, kitchen.model)
    clauses = [(words, list(added)) for words, added in book.expand("Fridges, bath-tubs & a bath")]
    assert clauses == [
        (("fridges",), [("ice", "box")]),
        (("bath", "tubs"), [("bathtub",)]),
        (("a",), []),
        (("bath",), [("shower",)]),
    ]
    assert book.wordless == [rules[3]]
    assert query_words("COVID-19, 3.5 in. o'clock") == ("covid", "19", "3.5", "in", "o'clock")
