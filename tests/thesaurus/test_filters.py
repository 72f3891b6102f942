import csv

import pyarrow.parquet as pq
import pytest

import wordkin as wk
from wordkin import filtered_thesaurus


def names(neighbors):
    return [word for word, _ in neighbors]


def test_the_command_writes_tsv_or_parquet(cli, plain, plain_path, tmp_path):
    expected = plain.thesaurus(3, top=20, measure="l1").to_arrow()
    for name in ("t.txt", "t.parquet"):
        assert (
            cli("thesaurus", plain_path, "-o", tmp_path / name, "-k3", "--top=20", "--measure=l1").code == 0
        )
    assert pq.read_table(tmp_path / "t.parquet") == expected
    rows = csv.DictReader((tmp_path / "t.txt").read_text("utf-8").splitlines(), delimiter="\t")
    assert [
        row | {"rank": int(row["rank"]), "score": float(row["score"])} for row in rows
    ] == expected.to_pylist()


def test_no_thesaurus_is_written_into_its_model(cli, plain_path):
    assert "would change the input" in cli("thesaurus", plain_path, "-o", plain_path / "t.tsv").err


@pytest.mark.parametrize("words", [None, ["cat", "w3", "w7"]])
@pytest.mark.parametrize("measure", ["cosine", "skew"])
def test_mutual(plain, words, measure):
    full = plain.thesaurus(4, measure=measure)
    found = filtered_thesaurus(plain, 4, words=words, mutual=True, measure=measure)
    expected = {w: [n for n in names(full[w]) if w in names(full[n])] for w in words or plain.words}
    assert {word: names(found[word]) for word in found} == expected
    assert 0 < sum(map(len, expected.values())) < 4 * len(expected)


def test_mutual_between_two_lists(plain):
    heads, candidates = plain.words[:10], plain.words[10:]
    found = filtered_thesaurus(plain, 3, words=heads, among=candidates, mutual=True)
    for word in heads:
        nearest = names(plain.most_similar(word, 3, candidates))
        assert names(found[word]) == [n for n in nearest if word in names(plain.most_similar(n, 3))]


def test_bounds_on_the_score(plain):
    nearest = plain.most_similar("cat", 9)
    assert names(filtered_thesaurus(plain, 9, min_score=nearest[3][1] - 1e-9)["cat"]) == names(nearest[:4])
    nearest = plain.most_similar("cat", 9, measure="jsd")
    found = filtered_thesaurus(plain, 9, max_distance=nearest[1][1] + 1e-9, measure="jsd")
    assert names(found["cat"]) == names(nearest[:2])
    with pytest.raises(wk.WordkinError, match=r"jsd is a distance.*max_distance"):
        filtered_thesaurus(plain, min_score=0.1, measure="jsd")


def test_words_are_barred_before_the_search(plain):
    least = plain.frequency("w15")
    allowed = [word for word in plain.words if plain.frequency(word) >= least and word != "w2"]
    found = filtered_thesaurus(plain, 5, min_frequency=least, exclude=["W2", "unknown"])
    assert list(found) == allowed
    assert names(found["w0"]) == names(plain.most_similar("w0", 5, allowed))
    with pytest.raises(wk.WordkinError, match="No head word passes"):
        filtered_thesaurus(plain, min_frequency=10**6)


def test_part_of_speech_limits_heads_and_neighbours(plain):
    from dataclasses import replace

    tagged = wk.Space(replace(plain.model, tags=["VERB"] * 36 + ["NOUN"] * 4))
    found = filtered_thesaurus(tagged, 9, pos="noun")
    assert set(found) == set(found.to_table()["neighbor"]) == {"cat", "cats", "car", "auto"}


def test_folding_inflections_still_gives_k():
    counts = [[9, 1, 0], [8, 1, 0], [5, 3, 0], [1, 1, 1]]
    space = wk.Space.from_counts(counts, ["mouse", "mice", "rat", "house"], "xyz")
    assert names(space.most_similar("mouse", 2, weighting="count")) == ["mice", "rat"]
    found = filtered_thesaurus(space, 2, fold_inflections="en", weighting="count")
    assert names(found["mouse"]) == ["rat", "house"]
    assert names(found["rat"]) == ["mice", "mouse"]


def test_a_cluster_writes_the_same_file(cli, plain_path, tmp_path):
    distributed = pytest.importorskip("distributed")
    command = "thesaurus", plain_path, "-k", 3, "--mutual", "--top", 30, "--memory", "8G", "-o"
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        assert cli(*command, tmp_path / "far.tsv", "--scheduler", cluster.scheduler_address).code == 0
    assert cli(*command, tmp_path / "near.tsv").code == 0
    assert (tmp_path / "far.tsv").read_text("utf-8") == (tmp_path / "near.tsv").read_text("utf-8")
