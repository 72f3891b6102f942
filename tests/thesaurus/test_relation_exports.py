"""Relations in the exports and in proposals. SKOS is checked by rdflib, and MyThes by its own library."""

import csv
import shutil
import subprocess

import numpy as np
import pyarrow.parquet as pq
import pytest
import rdflib
from rdflib import SKOS

import wordkin as wk


@pytest.fixture(scope="module")
def space():
    random = np.random.default_rng(0)
    groups = [["buy", "purchase", "acquire"], ["hot", "warm", "cold"], ["big", "large", "huge"]]
    lines = [
        f"the a{g}{random.integers(4)} {random.choice(groups[g])} b{g}{random.integers(4)} here"
        for g in random.integers(3, size=900)
    ]
    contrasts = [f"either hot or cold c{n}" for n in range(30)]
    defined = [f"Take the body mass index (BMI) of d{n}" for n in range(8)]
    return wk.build(texts=[*lines, *contrasts, *defined], min_count=5, language="en")


@pytest.fixture(scope="module")
def entries(space):
    return {row[:2]: row[2:] for row in wk.entries(space, k=1000).rows()}


def review_of(path, rows):
    path.write_text("word\tneighbor\tdecision\trelation\n" + "".join("\t".join(row) + "\n" for row in rows))
    return path


def skos_of(path):
    """The pairs under each property, once the file has passed the SKOS Reference's integrity conditions."""
    graph = rdflib.Graph().parse(path, format="turtle")
    concepts = set(graph.subjects(rdflib.RDF.type, SKOS.Concept))
    for concept in concepts:
        (preferred,) = graph.objects(concept, SKOS.prefLabel)  # S14
        assert preferred not in set(graph.objects(concept, SKOS.altLabel))  # S13
    above = set(graph.subject_objects((SKOS.broader | ~SKOS.narrower) * "+"))
    assert all(a != b for a, b in above)
    assert above.isdisjoint(graph.subject_objects(SKOS.related | ~SKOS.related))  # S27
    assert set(graph.objects(None, SKOS.related | SKOS.broader | SKOS.narrower)) <= concepts

    def text(node):
        return str(graph.value(node, SKOS.prefLabel, default=node))

    names = "altLabel", "broader", "related"
    return {name: {(text(a), text(b)) for a, b in graph.subject_objects(SKOS[name])} for name in names}


def test_tables_and_graphs_add_the_relation_to_the_same_rows(space, entries, tmp_path, cli):
    import networkx
    import openpyxl

    expected = []
    for row in space.thesaurus(4).to_table().rows():
        relation, _, confidence = entries.get(row[:2], ("related", 0, None))
        expected.append(pytest.approx((*row, relation, confidence)))
    for ending in "tsv", "parquet", "xlsx", "graphml":
        wk.export(space, tmp_path / f"t.{ending}", k=4)
    header, *rows = csv.reader((tmp_path / "t.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    assert header == ["word", "neighbor", "rank", "score", "relation", "confidence"]
    assert [
        (w, n, int(r), float(s), kind, float(c) if c else None) for w, n, r, s, kind, c in rows
    ] == expected
    assert [tuple(row.values()) for row in pq.read_table(tmp_path / "t.parquet").to_pylist()] == expected
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)[1:] == expected
    edges = networkx.read_graphml(tmp_path / "t.graphml").edges(data="relation")
    assert set(edges) == {(row[0], row[1], row[4]) for row in rows}
    assert {"synonym", "opposite"} <= {row[4] for row in rows}

    space.save(tmp_path / "m.wk")
    for n, arguments in enumerate([["thesaurus"], ["export", "--plain"], ["export", "--measure", "lin"]]):
        assert cli(*arguments, tmp_path / "m.wk", "-o", tmp_path / f"{n}.tsv").code == 0
        assert (tmp_path / f"{n}.tsv").read_text("utf-8").startswith("word\tneighbor\trank\tscore\n")


@pytest.mark.parametrize("least", [0, None])
def test_only_sure_synonyms_are_labels(space, entries, tmp_path, least):
    wk.export(space, tmp_path / "t.ttl", k=1000, min_confidence=least)
    found = skos_of(tmp_path / "t.ttl")
    opposites = {pair[::-1] for pair, (relation, _, _) in entries.items() if relation == "opposite"}
    assert (
        found["altLabel"]
        == {
            pair
            for pair, (relation, _, confidence) in entries.items()
            if relation in ("synonym", "variant") and confidence >= (0.5 if least is None else least)
        }
        - opposites
    )
    assert ("bmi", "body mass index") in found["altLabel"]
    assert ("hot", "cold") in found["related"] & opposites


def test_a_review_goes_before_the_model_but_a_bare_acceptance_makes_no_label_of_an_opposite(space, tmp_path):
    rows = [
        ("big", "vast", "accept", ""),
        ("hot", "cold", "accept", ""),
        ("big", "small", "accept", "opposite"),
        ("buy", "purchase", "reject", ""),
    ]
    wk.export(space, tmp_path / "t.ttl", review=review_of(tmp_path / "r.tsv", rows), min_confidence=1)
    found = skos_of(tmp_path / "t.ttl")
    assert found["altLabel"] == {("big", "vast")}
    assert found["related"] >= {("hot", "cold"), ("big", "small")}
    assert found["related"].isdisjoint([("buy", "purchase"), ("purchase", "buy")])


@pytest.mark.parametrize("seed", range(4))
def test_any_hierarchy_keeps_the_integrity_conditions(plain, tmp_path, seed):
    random = np.random.default_rng(seed)
    pairs = sorted({tuple(random.choice(plain.words[:20], 2, replace=False)) for _ in range(12 * (seed + 1))})
    rows = [(*pair, "accept", random.choice(["broader", "narrower"])) for pair in pairs]
    wk.export(plain, tmp_path / "t.ttl", review=review_of(tmp_path / "r.tsv", rows))
    found = skos_of(tmp_path / "t.ttl")
    steps = {(a, b) if relation == "broader" else (b, a) for a, b, _, relation in rows}
    assert found["broader"] <= steps
    assert len(found["broader"]) > len(steps) / 3
    assert found["related"]


def test_a_chain_stays_whole(plain, tmp_path):
    rows = [
        ("w1", "w2", "accept", "broader"),
        ("w3", "w2", "accept", "narrower"),
        ("w3", "w1", "accept", "related"),
    ]
    wk.export(plain, tmp_path / "t.ttl", review=review_of(tmp_path / "r.tsv", rows))
    assert skos_of(tmp_path / "t.ttl")["broader"] == {("w1", "w2"), ("w2", "w3")}


LOOK_UP = r"""
#include <cstdio>
#include <cstring>
#include <mythes.hxx>
int main(int count, char** given) {
    MyThes thesaurus(given[1], given[2]);
    for (int n = 3; n < count; n++) {
        mentry* meanings;
        int found = thesaurus.Lookup(given[n], strlen(given[n]), &meanings);
        for (int m = 0; m < found; m++)
            for (int s = 0; s < meanings[m].count; s++) printf("%s|%s\n", given[n], meanings[m].psyns[s]);
    }
}
"""


@pytest.fixture(scope="module")
def look_up(tmp_path_factory):
    program = tmp_path_factory.mktemp("mythes") / "look-up"
    command = ["g++", "-x", "c++", "-", "-lmythes-1.2", "-o", program]
    if not shutil.which("g++") or subprocess.run(command, input=LOOK_UP, text=True, check=False).returncode:
        pytest.skip("needs g++ and libmythes-dev")

    def run(path, words):
        printed = subprocess.check_output([program, path.with_suffix(".idx"), path, *words], encoding="utf-8")
        return {tuple(line.split("|")) for line in printed.splitlines()}

    return run


def test_mythes_marks_what_is_no_synonym(space, entries, tmp_path, look_up):
    wk.export(space, tmp_path / "th.dat", k=1000)
    remarks = {"synonym": "", "variant": "", "opposite": " (antonym)", "sibling": " (similar term)"}
    assert look_up(tmp_path / "th.dat", space.words) == {
        (word, other + remarks.get(relation, " (related term)"))
        for (word, other), (relation, _, _) in entries.items()
        if relation != "name"
    }


def test_mythes_finds_every_word_that_it_can_hold(tmp_path, look_up):
    words = ["Zoo", "zoo keeper", "zoo-x", "émigré", "שלום", *(f"{n:é>85}" for n in range(120))]
    counts = np.random.default_rng(0).poisson(3, (len(words) + 3, 9)) + 1
    space = wk.Space.from_counts(counts, [*words, "a|b", "tab\t", "x" * 200], list("abcdefghi"))
    wk.export(space, tmp_path / "th.dat", k=1000, measure="cosine")
    lists = space.thesaurus(1000, words, words, measure="cosine")
    assert max(len(lists[word]) for word in words) > 100  # more than one line holds
    expected = {(a.lower(), f"{b} (related term)") for a in words for b, _ in lists[a]}
    assert look_up(tmp_path / "th.dat", [word.lower() for word in words]) == expected


def test_proposals_are_the_likeliest_synonyms_each_once(space, tmp_path):
    path, heads = tmp_path / "r.tsv", ["buy", "purchase", "big", "large", "hot"]
    best = {}
    for word in heads:
        for other, confidence in space.synonyms(word, 3):
            pair = frozenset((word, other))
            best[pair] = max(best.get(pair, 0), confidence)
    first, rest = wk.propose(space, path, 3, words=heads, limit=2), wk.propose(space, path, 3, words=heads)
    rows = wk.Review(path).table()
    assert (len(first), len(rest), set(rows["relation"])) == (2, len(best) - 2, {"synonym"})
    assert {frozenset(row[:2]) for row in rows.rows()} == set(best)
    assert rows["confidence"] == pytest.approx(sorted(best.values(), reverse=True), abs=1e-3)
    assert len(wk.propose(space, path, 3, words=heads)) == 0


def test_proposals_learn_from_the_file(space, tmp_path):
    review = wk.Review(tmp_path / "r.tsv", space)
    for word, other in ("buy", "purchase"), ("buy", "acquire"), ("hot", "warm"):
        review.reject(word, other)
    review.accept("acquire", "purchase")
    learned = space.synonyms("big", 2, review=review)
    assert learned != space.synonyms("big", 2)
    found = wk.propose(space, review, 2, words=["big"])
    assert dict(zip(found["neighbor"], found["confidence"], strict=True)) == pytest.approx(
        dict(learned), abs=1e-3
    )


def test_proposals_under_a_measure_are_neighbours(space, tmp_path):
    found = wk.propose(space, tmp_path / "r.tsv", 2, words=["hot"], measure="lin")
    assert list(found.rows()) == [("hot", other) for other, _ in space.most_similar("hot", 2, measure="lin")]


def test_mutual_proposals_are_on_each_others_lists(space, tmp_path):
    found, lists = wk.propose(space, tmp_path / "r.tsv", 2, mutual=True), space.thesaurus(2)
    assert len(found)
    assert all(a in dict(lists[b]) and b in dict(lists[a]) for a, b, *_ in found.rows())
