"""Word lists and pair lists as people type and save them."""

import io

import pytest

import wordkin as wk
from wordkin import WordkinError
from wordkin.io.lists import read_pairs, read_word_list


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "list.txt").write_text(text, encoding="utf-8")
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "cat\nice cream\ndog\ncat\n",
        "\n  cat \n\n# pets, mostly\nice\xa0cream\ndog\t\n",
        "cat, ice cream, dog",
        "cat\tice cream\tdog",
        "My report\nof March\n\nword\ncat\nice cream\ndog",
        "# Monthly report\nword\ncat\nice cream\ndog",
        "My list\n\nTerms\ncat\nice cream\ndog",
        'sep=,\n"word"\n"cat"\n"ice cream"\n"dog"',
        "cat;;\nice cream;;\n;;\ndog;;",
        "rank,word,count\n1,cat,9\n2,ice cream,8\n3,dog,7",
        "pos;lemma\nn;cat\nn;ice cream\nn;dog",
        "cat\t9\nice cream\t8\ndog\t7",
        "token,freq\ncat,9\nice cream,8\ndog,7",
        "cat\tnoun\nice cream\ndog",
        " | A stop list\ncat | a pet\nice cream\ndog    | another\n",
        "cat | a pet\nice cream | food\ndog | another\n",
        "```\ncat\nice cream\ndog\n```",
    ],
)
def test_word_lists(saved, text):
    assert read_word_list(saved(text)) == ["cat", "ice cream", "dog"]


@pytest.mark.parametrize(
    "words",
    [
        ["null", "NA", "007", "#tag", "##ing", '"', "#", ",", ";", "|", "1,000", "---", "c++"],
        ["word"],
        ["1,000", "2,000"],
        ["apollo 11", "apollo 12", "route 66"],
        ["united states of america"],
        ["cat", "New York", "term"],
        ["a|b", "cat"],
        ["a", "word, phrase", "b", "c"],
        ["100 metres", "200 metres", "400 metres"],
        ["xbox 360", "apollo 11", "windows 10"],
        ["1. cat", "2. ice cream", "3. dog"],
        ["cat 9", "ice cream 8", "dog 7"],
        ["the united states of america"],
    ],
)
def test_odd_words_stay_in_a_list(saved, words):
    assert read_word_list(saved("\n".join(words))) == words


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat, ice cream,\ndog, fox,\nowl", "line 1.*quotes"),
        ("New York\nterm\ncat", "line 1 a title or a term"),
        ("\n# none yet\n", "no words"),
        ("cat,noun\ndog,noun", "only the first"),
        ('["cat", "dog"]', "JSON"),
    ],
)
def test_unclear_word_lists(saved, text, message):
    with pytest.raises(WordkinError, match=message):
        read_word_list(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "car auto\ncup mug",
        "car auto 3,5\ncup mug 2,5",
        "car auto n\ncup mug n",
        "car:auto\ncup:mug",
        "car\tauto\t3\ncup\tmug",
        "Pairs to check\nWord 1;Word 2\ncar;auto\ncup;mug",
        "Pairs to check\nword1 word2\ncar auto\ncup mug",
        "score,word2,word1\n1,auto,car\n2,mug,cup",
        ",left,right\n0,car,auto\n1,cup,mug",
        "word\tneighbor\trank\tscore\ncar\tauto\t1\t0.5\ncup\tmug\t1\t0.4",
    ],
)
def test_pairs(saved, text):
    assert read_pairs(saved(text)) == [("car", "auto"), ("cup", "mug")]


@pytest.mark.parametrize(
    "pairs",
    [
        [("neighbor", "neighbour"), ("color", "colour")],
        [("car", "auto"), ("word", "synonym")],
        [("null", "NA"), ("007", "008")],
        [("cat", "dog"), ("1990", "1991"), ("1", "2")],
        [('"', "cat"), ("dog", '"'), ("#tag", "#")],
    ],
)
def test_odd_pairs(saved, pairs):
    assert read_pairs(saved("\n".join(map("\t".join, pairs)))) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no pairs"),
        ("word1,word2", "no pairs"),
        ("ice cream cake", "line 1.*tab"),
        ("a,b\nc\nd,e", "line 2"),
        ("cat\t3.5\ndog\t2", "line 1.*rating"),
    ],
)
def test_unclear_pairs(saved, text, message):
    with pytest.raises(WordkinError, match=message):
        read_pairs(saved(text))


@pytest.mark.parametrize(
    "terms", [["100 metres", "200 metres", "400 metres"], ["xbox 360", "apollo 11", "windows 10"]]
)
def test_terms_with_numbers_are_joined(cli, saved, tmp_path, terms):
    (tmp_path / "corpus.txt").write_text("".join(f"about {term} again\n" for term in terms))
    options = "--terms", saved("\n".join(terms)), "--window", 1, "--min-count", 1
    assert cli("build", tmp_path / "corpus.txt", "-o", tmp_path / "m.wk", *options).code == 0
    assert set(wk.load(tmp_path / "m.wk").words) == {"about", "again", *terms}


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("café\ttea\r\n".encode())))
    assert read_pairs("-") == [("café", "tea")]
