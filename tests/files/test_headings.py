"""In every table, an exact heading wins over an alias, and two aliases that compete are an error."""

import pytest

import wordkin as wk
from wordkin.evaluation.gold import read_norms, read_rated_pairs, read_relations
from wordkin.io.lists import read_pairs, read_word_list


def ratings(path):
    return read_rated_pairs(path).ratings.tolist()


def counted_words(path):
    return list(wk.import_counts(path).words)


def relations(path):
    return list(read_relations(path)["relatum"])


@pytest.mark.parametrize(
    ("read", "text", "expected", "exact", "alias"),
    [
        (read_word_list, "lemma,word\nbe,was\ngo,went\n", ["was", "went"], "word", "term"),
        (read_pairs, "item1,item2,word,neighbor\na,b,hot,cold\n", [("hot", "cold")], "neighbor", "synonym"),
        (read_pairs, "word,synonym,neighbour\nhot,no,cold\n", [("hot", "cold")], "neighbour", "w1,w2"),
        (ratings, "word1,word2,mean,score\na,b,1,2\nc,d,3,4\n", [2, 4], "score", "rating"),
        (read_norms, "cue,target,response\nhot,x,cold\n", {"hot": ["cold"]}, "response", "association"),
        (relations, "concept,parent,relatum,relation\ncat,x,pet,hyper\n", ["pet"], "relatum", "hypernym"),
        (counted_words, "lemma,word,context,count\nbe,was,it,3\n", ["was"], "word", "target"),
    ],
)
def test_an_exact_heading_wins_and_rival_aliases_are_named(tmp_path, read, text, expected, exact, alias):
    path = tmp_path / "table.csv"
    path.write_text(text, "utf-8")
    assert read(path) == expected
    path.write_text(text.replace(exact, alias), "utf-8")
    with pytest.raises(wk.WordkinError, match=f"(could|may be).*{alias[:2]}|{alias}.*could"):
        read(path)
