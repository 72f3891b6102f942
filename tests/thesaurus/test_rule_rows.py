import random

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
    clauses = [(words, list(added)) for words, added, _ in book.expand("Fridges, bath-tubs & a bath")]
    assert clauses == [
        (("fridges",), [("ice", "box")]),
        (("bath", "tubs"), [("bathtub",)]),
        (("a",), []),
        (("bath",), [("shower",)]),
    ]
    assert book.wordless == [rules[3]]
    assert query_words("COVID-19, 3.5 in. o'clock") == ("covid", "19", "3.5", "in", "o'clock")


def test_one_row_may_hold_both_directions(tmp_path):
    path = tmp_path / "r.tsv"
    path.write_text("word\tneighbor\tdecision\tweight\treverse\ngrey\tgray\t\t0,9\t0.4\noff\tout\t\t0\n")
    review = wk.Review(path)
    assert review.rules() == [Rule("grey", "gray", weight=0.9), Rule("gray", "grey", weight=0.4)]
    review.accept("gray", "grey")
    assert review.rules() == [Rule("grey", "gray", weight=0.9), Rule("gray", "grey")]
    review.decide("gray", "grey", None)
    review.reject("grey", "gray")
    assert review.rules() == []


def test_replacing_proposals_keeps_what_a_person_did(tmp_path):
    review = wk.Review(tmp_path / "r.tsv")
    review.propose([("frige", "fridge"), ("hot", "cold")])
    review.propose(PROPOSED)
    review.reject("door", "gate")
    review.path.write_text(review.path.read_text().replace("bathtub\t\t\t", "bathtub\t\tmine\t"))
    assert review.propose(Table(PROPOSED.take([1, 2, 3]).columns | {"weight": [0.2] * 3}), replace=True) == 1
    assert [(rule.word, rule.weight) for rule in review.rules()] == [("frige", 0.2), ("bath tub", 1)]
    assert (review.decision("door", "gate"), "hot" in review.words()) == ("reject", True)


@pytest.mark.parametrize(("name", "ending"), [("r.tsv", "\n"), ("r.csv", "\r\n")])
def test_reading_only_what_changed_agrees_with_reading_all(tmp_path, kitchen, name, ending):
    path, chance = tmp_path / name, random.Random(0)
    own, other = wk.Review(path, kitchen), wk.Review(path, kitchen)
    own.propose(PROPOSED)
    mark = "," if name.endswith("csv") else "\t"
    typed = ["Fridges;door;", "# remark", "", 'cold;open;;;;;;"two\nlines"', "door;cold;?;related;0.1"]
    words = ["fridges", "refrigerator", "door", "gate", "cold", "open", "1,000"]
    for _ in range(120):
        if chance.random() < 0.2:
            lines = path.read_text("utf-8").splitlines()
            free = [n + 1 for n, line in enumerate(lines) if not line.endswith('"two')]
            lines.insert(
                chance.choice([len(lines), chance.choice(free)]), chance.choice(typed).replace(";", mark)
            )
            path.write_text("\n".join([*lines, ""]), "utf-8", newline=ending)
        else:
            chance.choice([own, other]).decide(
                *chance.sample(words, 2), chance.choice(["accept", "reject", None])
            )
        fresh = wk.Review(path, kitchen)
        assert own.table().columns == fresh.table().columns
        assert (own.decisions(), own.lost()) == (fresh.decisions(), fresh.lost())


def test_a_decision_does_not_read_the_other_rows_again(tmp_path, monkeypatch):
    own, other = wk.Review(tmp_path / "r.tsv"), wk.Review(tmp_path / "r.tsv")
    own.propose(PROPOSED)
    assert own.decisions() == other.decisions() == {}
    monkeypatch.delattr("wordkin.review.review_file.review_rows")
    own.accept("door", "gate")
    other.reject("new", "pair")
    assert own.decisions() == {("door", "gate"): "accept", ("new", "pair"): "reject"}


def test_a_lost_rule_comes_back_with_its_words_and_weight(tmp_path, kitchen):
    review = wk.Review(tmp_path / "r.tsv", kitchen)
    review.accept("cold", "open")
    older = review.path.read_bytes()
    review.propose(PROPOSED)
    review.accept("fridges", "refrigerator")
    review.adopt(PROPOSED.take([3]))
    review.path.write_bytes(older)
    later = wk.Review(review.path, kitchen)
    with pytest.raises(wk.WordkinError, match="has lost 2"):
        later.propose(PROPOSED, replace=True)
    assert len(later.restore()) == 2
    assert later.rules() == [
        Rule("cold", "open"),
        Rule("fridges", "refrigerator", "synonym", 0.5),
        Rule("door", "gate", "related", 0.07),
    ]
