import numpy as np
import pytest

import wordkin as wk

GOLD = """word,other,relation
buy,purchase,synonym
BUY,sell,opposite
hot,warm,synonym
hot,cold,Antonym
big,large,synonym
absent,away,synonym
"""


def test_neighbours_are_judged_as_by_hand(on_a_circle, file_of):
    vectors = on_a_circle(buy=0, purchase=1, sell=3, hot=60, cold=61, warm=63, big=50, large=200)
    (row,) = wk.evaluate(vectors, file_of(GOLD))
    assert (row["words"], row["covered"]) == (4, 3)
    assert (row["first"], row["first_five"], row["opposite_first"]) == (1 / 4, 2 / 4, 1 / 4)
    assert row["first_low"] <= row["first"] < row["first_high"]
    assert row["opposite_right"] is None


def test_a_word_that_one_scorer_lacks_counts_against_it_alone(on_a_circle, file_of):
    gold = file_of("buy\tpurchase\nfridge\tice box\n")
    scorers = {
        "few": on_a_circle(buy=0, purchase=1),
        "all": on_a_circle(buy=0, purchase=1, fridge=90, ice_box=91),
    }
    result = wk.evaluate(scorers, gold, protocol="synonyms")
    assert (result["first"], result["against_best"][1]) == ([0.5, 1], "best")
    assert result["opposite_first"] == [None, None]


@pytest.fixture(scope="module")
def space():
    frames = {
        "buy purchase sell": "they {} goods",
        "hot warm cold": "a {} day",
        "big large small": "one {} house",
    }
    lines = [
        f"{frame.format(word)} c{n % (3 + len(word))}"
        for words, frame in frames.items()
        for word in words.split()
        for n in range(40)
    ]
    return wk.build(texts=[*lines, *(f"either hot or cold c{n}" for n in range(30))], min_count=1)


def test_a_model_answers_with_its_synonyms_or_its_neighbours(space, file_of):
    heads = ["buy", "hot", "big"]
    pairs = [(word, space.synonyms(word)[0][0]) for word in heads]
    gold = file_of("".join(f"{word}\t{other}\n" for word, other in pairs))
    result = wk.evaluate(space, gold, protocol="synonyms", measure="synonyms,default,lin")
    assert result["measure"] == ["synonyms", "default", "lin"]
    nearest = [space.most_similar(word, measure="lin")[0][0] == other for word, other in pairs]
    assert result["first"][::2] == [1, np.mean(nearest)]
    assert wk.evaluate(space, gold, protocol="synonyms")["measure"] == ["synonyms"]
    assert wk.evaluate(space, gold, protocol="synonyms", weighting="ppmi")["measure"] == ["cosine"]

    confidences = [confidence for word in heads for _, confidence in space.synonyms(word)]
    pairs, right, stated = (np.array(result.bands[name]) for name in ("pairs", "right", "confidence"))
    assert (pairs.sum(), pairs @ right, pairs @ stated) == pytest.approx(
        (len(confidences), 3, sum(confidences))
    )


def test_the_first_opposite_is_that_of_the_entry(space, file_of):
    entry = wk.entries(space, ["hot"])
    first = entry["neighbor"][entry["relation"].index("opposite")]
    gold = file_of(
        f"word,other,relation\nhot,{first},opposite\nabsent,present,opposite\nbuy,purchase,synonym\n"
    )
    assert wk.evaluate(space, gold)["opposite_right"] == [0.5]


def test_a_review_reaches_the_synonyms(space, file_of):
    gold, review = file_of("buy\tlarge\n"), file_of("word\tneighbor\tdecision\nbuy\tlarge\taccept\n", "r.tsv")
    found = [wk.evaluate(space, gold, protocol="synonyms", review=given)["first"] for given in (None, review)]
    assert found == [[0], [1]]
    with pytest.raises(wk.WordkinError, match="--review adds to a model's synonyms"):
        wk.evaluate(space, gold, protocol="synonyms", review=review, measure="lin")


def test_mistakes(space, file_of, cli, tmp_path):
    with pytest.raises(wk.WordkinError, match="line 3: 'cousin' is not a relation"):
        wk.evaluate(space, file_of("word,other,relation\na,b,synonym\nc,d,cousin\n"), protocol="synonyms")
    with pytest.raises(wk.WordkinError, match="None of the words"):
        wk.evaluate(space, file_of("kopen,aanschaffen\n"), protocol="synonyms")
    space.save(tmp_path / "m.wk")
    assert (
        "--bands is for"
        in cli("evaluate", tmp_path / "m.wk", file_of(GOLD), "--bands", "--measure", "lin").err
    )
    assert cli("evaluate", tmp_path / "m.wk", file_of(GOLD), "--bands").rows[0]["relation"] == "synonym"
