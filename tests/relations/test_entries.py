"""Synonyms, entries and reasons: on real text, on every kind of model, and through both interfaces."""

import bz2
import math
import pickle
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import pytest

import wordkin as wk
from wordkin.corpus.docstrings import docstrings
from wordkin.model import file_format
from wordkin.relations import features, ranker
from wordkin.results import RELATIONS
from wordkin.sparse import LateRows

DEFINED = [f"A fast Fourier transform (FFT) is used here for the {n}th time." for n in range(3)]


@pytest.fixture(scope="module")
def texts():
    return [*list(docstrings())[::2], *DEFINED]


@pytest.fixture(scope="module")
def space(texts, tmp_path_factory):
    return wk.build(texts=texts, output=tmp_path_factory.mktemp("entries") / "my.wk")


def relations_of(space, word, **options):
    return {row["neighbor"]: row["relation"] for row in wk.entries(space, [word], 100, **options)}


def test_real_text_is_sorted_as_a_reader_would(space):
    assert relations_of(space, "left")["right"] == "opposite"
    assert relations_of(space, "valid")["invalid"] == "opposite"
    assert relations_of(space, "compute")["computation"] == "derived"
    assert space.synonyms("compute")[0][0] == "calculate"
    assert "invalid" not in dict(space.synonyms("valid", 100))


def test_synonyms_beat_neighbours_on_held_out_words(shared_data):
    with bz2.open(shared_data / "corpora" / "simplewiki-2018.txt.bz2", "rt", encoding="utf-8") as file:
        space = wk.build(texts=islice(file, 5000))
    lines = (shared_data / "gold" / "synonyms" / "en.tsv").read_text(encoding="utf-8").splitlines()
    gold = {tuple(line.split("\t")) for line in lines[1:]}
    heads = sorted({word for word, _, _ in gold} & set(space.words[:3000]))
    ours, plain = space.relations().synonyms(heads, 1), space.thesaurus(1, heads)

    def share(found, relation):
        return np.mean([(word, found[word][0][0], relation) in gold for word in heads])

    assert share(ours, "synonym") > 1.5 * share(plain, "synonym")
    assert share(ours, "opposite") < 0.4 * share(plain, "opposite")
    assert abs(np.mean([ours[word][0][1] for word in heads]) - share(ours, "synonym")) < 0.1


def test_words_that_are_spelled_alike_by_chance_are_no_variants():
    variants = ["colour color", "grey gray", "centre center", "defence defense"]
    pairs = [*variants, "lose love", "remain retain", "arena area", "hole hose", "1970 1950"]
    words, chance = " ".join(pairs).split(), np.random.default_rng(0)
    words += [f"{a}{b}ux" for a in "bdfgk" for b in "aeiou"]
    texts = [f"w{n // 2 * 5 + chance.integers(8)} {words[n]}" for n in chance.integers(len(words), size=3000)]
    rows = wk.entries(wk.build(texts=texts, window=1), words[: 2 * len(pairs) : 2])
    assert [f"{row['word']} {row['neighbor']}" for row in rows if row["relation"] == "variant"] == variants


def test_an_entry_has_each_word_once_and_ranks_each_relation(space):
    table = wk.entries(space, top=300, k=3)
    assert list(table.columns) == ["word", "neighbor", "relation", "rank", "confidence"]
    assert list(dict.fromkeys(table["word"])) == list(space.words[:300])
    assert len(set(zip(table["word"], table["neighbor"], strict=True))) == len(table)
    assert all(row["word"] != row["neighbor"] and 0 <= row["confidence"] <= 1 for row in table)
    for _, rows in groupby(table, lambda row: row["word"]):
        places = [(RELATIONS.index(row["relation"]), row["rank"]) for row in rows]
        assert places == sorted(places)
        assert all(rank == 1 or (relation, rank - 1) in places for relation, rank in places)
    assert max(table["rank"]) == 3


def test_a_confidence_is_the_same_however_it_is_asked_for(space, cli):
    word, (best, confidence) = "compute", space.synonyms("compute")[0]
    among_many = next(
        r for r in wk.entries(space, top=1000, threads=2) if (r["word"], r["neighbor"]) == (word, best)
    )
    filtered = space.synonyms("Computes", among=[best, "socket"], min_frequency=5)[0][1]
    piped = cli("synonyms", space.model.path, word, "-k", 1).rows
    assert [list(row) for row in piped] == [["word", "neighbor", "rank", "confidence"]]
    others = (
        among_many["confidence"],
        filtered,
        float(piped[0]["confidence"]),
        space.explain(word, best).reasons.confidence,
    )
    assert others == pytest.approx([confidence] * 4, abs=1e-4)


def test_the_filters_choose_what_is_listed(space):
    best = space.synonyms("compute")[0][0]
    assert best not in dict(space.synonyms("compute", exclude=[best]))
    assert best not in relations_of(space, "compute", exclude=[best])
    sure = wk.entries(space, top=200, min_confidence=0.3)
    assert 0.3 <= min(sure["confidence"]) < 0.31
    assert min(space.frequency(word) for word, _ in space.synonyms("compute", min_frequency=500)) >= 500


def test_a_confidence_is_the_weighted_features_by_hand(space):
    material = space.relations().material
    pairs = features.Pairs(material, material.nearest(np.array([space.index["compute"]], np.int32), 1))
    place = pairs.lists.others[0].tolist().index(space.index["calculate"])
    values = {name: own[0, place] for name, own in features.features_of(pairs).items()} | {"base": 1}
    weights = ranker.read_weights()["full"]
    assert weights.keys() == values.keys()
    odds = [math.exp(sum(weights[name][n] * values[name] for name in values)) for n in range(4)]
    assert dict(space.synonyms("compute"))["calculate"] == pytest.approx(odds[0] / (1 + sum(odds)), abs=1e-4)


def test_reasons_are_in_words_with_shares(space, cli):
    reasons = space.explain("left", "right").reasons
    assert reasons.relation == "opposite"
    assert any(said.startswith("seen as “left and right” ") for said in reasons.in_words())
    assert (
        0.85 < sum(share for share in reasons.table["share"] if share > 0) < 1.001
    )  # the smallest are left out
    assert space.explain("left", "right", measure="lin").reasons is None
    assert space.relations().why("left", "socket").relation is None
    outcome = cli("explain", space.model.path, "left", "right")
    assert "left → right: opposite" in outcome.err
    assert "context" in outcome.rows[0]
    assert [
        row["reason"] for row in cli("explain", space.model.path, "left", "right", "--reasons").rows
    ] == reasons.table["reason"]


def test_a_defined_term_is_a_head_word_and_a_variant(space):
    assert relations_of(space, "fft")["fast fourier transform"] == "variant"
    assert relations_of(space, "Fast Fourier transforms")["fft"] == "variant"
    assert space.synonyms("fast fourier transform")[0][0] == "fft"
    assert "defines" in space.relations().why("fft", "fast fourier transform").table["reason"][0]


def test_a_model_without_evidence_uses_what_there_is(texts):
    literal = wk.build(texts=texts, window=2)
    assert literal.synonyms("compute")[0][0] in ("calculate", "evaluate")
    assert "the" in dict(literal.most_similar("compute", 80))
    assert "the" not in relations_of(literal, "compute")
    assert "computes" in dict(literal.most_similar("compute", 20))
    assert "computes" not in relations_of(literal, "compute")
    unknown = wk.build(texts=texts, window=2, language="und")
    assert relations_of(unknown, "compute")["computes"] == "derived"


def test_a_function_word_is_known_under_its_tag(tmp_path):
    words = ("the", "DET"), ("red", "ADJ"), ("blue", "ADJ")
    row = "{}\t{}\t_\t{}\t_\t_\t{}\tdep\t_\t_\n".format
    text = "".join(row(1, *word, 2) + row(2, "car", "NOUN", 0) + "\n" for word in words)
    (tmp_path / "c.conllu").write_text(text * 30, encoding="utf-8")
    tagged = wk.build(tmp_path / "c.conllu", window=1, split_pos=True, language="en")
    assert "the/DET" in dict(tagged.most_similar("red"))
    assert list(relations_of(tagged, "red")) == ["blue/ADJ"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: wk.load(Path(__file__).parent.parent / "building" / "format-1-default.wk"),
        lambda: wk.Space.from_counts([[3, 1, 0], [2, 1, 1], [0, 0, 0], [1, 0, 9]], "abcd", "xyz"),
        lambda: wk.build(texts=["a cat sat here", "a dog sat here", "one more"], min_count=1),
        lambda: wk.build(texts=["alone"], min_count=1),
    ],
)
def test_old_and_tiny_models_give_entries(make):
    space = make()
    table = wk.entries(space)
    assert set(table["neighbor"]) <= set(space.words)
    assert (len(table) > 0) == (len(space.words) > 1)
    assert all(0 < confidence <= 1 for _, confidence in space.synonyms(space.words[0]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["entry"], "--top"),
        (["entry", "compute", "--top", 5], "--top"),
        (["synonyms", "compuet"], "Did you mean 'compute'"),
        (["synonyms", "compute", "-k", 0], "k must"),
        (["explain", "compute", "computes", "--reasons"], "count as one word"),
    ],
)
def test_mistakes_are_named(space, cli, arguments, cause):
    outcome = cli(arguments[0], space.model.path, *arguments[1:])
    assert outcome.code == 2
    assert cause in outcome.err


def test_large_packed_counts_are_read_late_and_whole(space, monkeypatch):
    monkeypatch.setattr(file_format, "_CHECKED_AT_ONCE", 0)
    loaded = wk.load(space.model.path)
    assert loaded.synonyms("compute") == space.synonyms("compute")
    assert isinstance(loaded.model.primary.counts, LateRows)
    assert "data" not in vars(loaded.model.primary.counts)
    assert space.counts.max() > 255
    assert (pickle.loads(pickle.dumps(loaded)).counts != space.counts).nnz == 0
