"""The JSON API gives what the Python API gives."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from threading import Barrier
from zipfile import ZipFile

import httpx
import pytest
import rdflib

import wordkin as wk
from wordkin.exports.export import FORMATS
from wordkin.web import messages

SCORINGS = [
    {},
    {"measure": "jsd"},
    {"measure": "lin"},
    {"measure": "skew", "alpha": 0.9},
    {"weighting": "count"},
]


def ask(client, name, **query):
    response = client.get(f"/api/{name}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


def pairs(found):
    return [(row["neighbor"], row["score"]) for row in found["neighbors"]]


def decide(client, word, neighbor, decision):
    return client.post("/api/decide", json={"word": word, "neighbor": neighbor, "decision": decision})


@pytest.fixture(scope="module")
def syntactic():
    contexts = ["obj:eat", "obj:bake", "amod:hot", "amod:red"]
    counts = [[5, 9, 2, 0], [4, 0, 0, 7], [0, 0, 3, 3]]
    return wk.Space.from_counts(counts, ["pie", "apple", "sun"], contexts, ["obj", "obj", "amod", "amod"])


def test_neighbours_and_explanations(client, space):
    found = ask(client, "similar", word="Cat", k=5, measure="jsd")
    assert (found["word"], found["measure"], found["kind"]) == ("cat", "jsd", "distance")
    assert pairs(found) == space.most_similar("cat", 5, measure="jsd")
    assert ask(client, "word", word="cat")["frequency"] == 40
    why, expected = ask(client, "explain", word="cat", neighbor="dog", k=1000), space.explain("cat", "dog")
    assert [row["context"] for row in why["evidence"]] == expected.evidence["context"]
    assert sum(row["score"] for row in why["evidence"]) == pytest.approx(space.score("cat", "dog"))
    assert why["groups"] == {"shared": 8, "first only": 1, "second only": 1}


def test_an_entry_has_the_first_reason_of_each_pair(start, tuned):
    client, expected = start({"default": tuned}), wk.entries(tuned, ["cat"], k=5)
    rows = ask(client, "entry", word="Cat")["neighbors"]
    assert len(rows) > 3
    assert [{name: row[name] for name in expected.columns} for row in rows] == list(expected)
    for row in rows:
        why = ask(client, "reasons", word="cat", neighbor=row["neighbor"])
        assert (why["relation"], why["reasons"][0]["reason"]) == (row["relation"], row["reason"])


def test_the_map_is_of_the_listed_neighbours_under_each_scoring(client, space):
    for options in SCORINGS[:3]:
        expected = wk.neighborhood(space, "cat", 8, **options).to_table()
        assert ask(client, "map", word="cat", k=8, **options)["points"] == list(expected)
        assert list(dict(pairs(ask(client, "similar", word="cat", k=8, **options)))) == expected["word"][1:]


def test_infinity_and_undefined_are_valid_json(client):
    assert ask(client, "explain", word="cat", neighbor="car", measure="kld", smoothing=0)["score"] == "inf"
    assert ask(client, "explain", word="cat", neighbor="alone")["score"] is None
    assert ask(client, "similar", word="alone")["neighbors"] == []
    assert ask(client, "map", word="alone")["fit"] is None


def test_completion_puts_the_word_first_and_overlooks_case_and_accents(client):
    def complete(prefix, k=10):
        return [row["word"] for row in ask(client, "complete", prefix=prefix, k=k)["words"]]

    assert complete("CAFE") == ["café", "caféish"]
    assert complete("ca", 2) == ["car", "cat"]
    assert complete("catish") == ["catish"]
    assert complete("zz") == []


def test_collocates_come_by_relation(start, syntactic):
    groups = ask(start({"syntax": syntactic}), "collocates", word="pie")["groups"]
    listed = [(g["relation"], [(row["context"], row["count"]) for row in g["contexts"]]) for g in groups]
    assert listed == [("obj", [("obj:bake", 9), ("obj:eat", 5)]), ("amod", [("amod:hot", 2)])]


def test_wordnets_hybrids_and_concepts(start, space, net):
    scorers = {"net": net, "hybrid": wk.Hybrid(space, net), "concepts": wk.Concepts(space, net)}
    client = start(scorers)
    assert [model["kind"] for model in ask(client, "models")["models"]] == ["wordnet", "hybrid", "concepts"]
    for name, scorer in scorers.items():
        assert pairs(ask(client, "similar", word="cat", model=name)) == scorer.most_similar("cat", 20)
        why = ask(client, "explain", word="cat", neighbor="dog", model=name)
        assert why["score"] == scorer.score("cat", "dog")


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ("similar?word=wolff", 404, "Did you mean 'wolf'"),
        ("similar", 400, "word is missing"),
        ("similar?word=cat&k=1001", 400, "less than or equal to 1000"),
        ("similar?word=cat&k=many", 400, "'many'"),
        ("similar?word=cat&measure=cosin", 400, "Unknown measure 'cosin'"),
        ("similar?word=cat&measure=skew&alpha=nan", 400, "alpha must be a number"),
        ("similar?word=cat&alpha=0.5", 400, "does not take alpha"),
        ("similar?word=cat&threads=900", 400, "'threads' is not a parameter"),
        ("similar?word=cat&model=other", 400, "Choose from: model, animals"),
        (f"word?word={'a' * 1001}", 400, "at most 1000 characters"),
        ("map?word=cat&k=201", 400, "200"),
        ("lines?word=cat&k=201", 400, "200"),
        ("lines?word=cat&corpus=other.txt", 400, "'corpus' is not a parameter"),
        ("lines?word=cat&model=animals", 400, "no corpus behind it"),
        ("export?to=skos", 400, "No word has been reviewed"),
        ("nothing", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named(client, request_, status, message):
    response = client.get(f"/api/{request_}")
    assert (response.status_code, message in response.json()["error"]) == (status, True), response.text


def test_lines_follow_a_corpus_that_has_moved(start, write_corpus, tmp_path):
    corpus = write_corpus(tmp_path / "was.txt")
    wk.build(corpus, window=3, tokenizer="whitespace").save(tmp_path / "model.wk")
    moved = corpus.rename(tmp_path / "is.txt")
    lost = start({"model": wk.load(tmp_path / "model.wk")}).get("/api/lines?word=cat")
    assert (lost.status_code, "--corpus" in lost.json()["error"]) == (400, True)
    client = start({"model": wk.load(tmp_path / "model.wk")}, corpus=[moved])
    found = ask(client, "lines", word="cat", context="furry", k=200)
    texts = moved.read_text(encoding="utf-8").splitlines()
    expected = [(n, text) for n, text in enumerate(texts, 1) if {"cat", "furry"} <= set(text.split())]
    assert sorted((line["line"], line["text"]) for line in found["lines"]) == expected
    assert found["total"] == len(expected)


def test_a_decision_is_on_disk_and_an_edit_meanwhile_is_kept(client, review_file):
    change = decide(client, "Cat", "dog", "accept").json()
    assert wk.Review(review_file).decisions() == {("cat", "dog"): "accept"}
    review_file.write_text(review_file.read_text("utf-8") + "fox\tcat\treject\n", "utf-8")
    assert ask(client, "decisions", word="cat")["decisions"] == [
        {"word": "cat", "neighbor": "dog", "decision": "accept", "implied": False},
        {"word": "cat", "neighbor": "fox", "decision": "reject", "implied": True},
    ]
    assert client.post("/api/undo", json=change).status_code == 200
    assert wk.Review(review_file).decisions() == {("fox", "cat"): "reject"}
    assert "decided anew" in client.post("/api/undo", json=change).json()["error"]


def test_exports(client):
    decide(client, "cat", "dog", "accept")
    decide(client, "cat", "fox", "reject")
    decide(client, "ferret", "cat", "accept")  # a word of the wordnet alone
    rules = client.get("/api/export?to=solr").text.splitlines()[1:]
    assert {"cat => cat, dog", "ferret => ferret, cat"} <= set(rules)
    assert not any("fox" in rule for rule in rules)
    graph = rdflib.Graph().parse(data=client.get("/api/export?to=skos").text, format="turtle")
    related = {
        tuple(str(graph.value(end, rdflib.SKOS.prefLabel)) for end in pair)
        for pair in graph.subject_objects(rdflib.SKOS.related)
    }
    labels = {
        (str(graph.value(concept, rdflib.SKOS.prefLabel)), str(label))
        for concept, label in graph.subject_objects(rdflib.SKOS.altLabel)
    }
    assert ("ferret", "cat") in labels
    assert {("cat", "dog"), ("cat", "wolf")} <= related | labels  # the corpus may take dog for an opposite
    assert ("cat", "fox") not in related | labels


def test_the_encoder_reaches_the_entries_and_the_exports_that_have_relations(start, tuned, encoder, tmp_path):
    client = start({"default": tuned}, encoder=encoder)
    listed = [row["confidence"] for row in ask(client, "entry", word="car")["neighbors"]]
    advised, plain = (wk.entries(tuned, ["car"], k=5, **more) for more in ({"encoder": encoder}, {}))
    assert listed == advised["confidence"] != plain["confidence"]
    for name, more in [("advised", {"encoder": encoder}), ("plain", {})]:
        wk.export(tuned, tmp_path / f"{name}.ttl", words=tuned.words[:20], **more)
    exported = client.get("/api/export?to=skos&top=20").content
    assert exported == (tmp_path / "advised.ttl").read_bytes() != (tmp_path / "plain.ttl").read_bytes()
    for without in ("to=skos&measure=jsd", "to=tsv", "to=word2vec"):
        client.get(f"/api/export?{without}&top=20").raise_for_status()


def test_every_format_downloads(client):
    decide(client, "cat", "dog", "accept")
    offered = [each["name"] for each in ask(client, "models")["formats"]]
    assert sorted(offered) == sorted(FORMATS)
    for name in offered:
        response = client.get("/api/export", params={"to": name, "job": name})
        assert response.status_code == 200, response.text
        content = response.content
        if content.startswith(b"PK"):
            archive = ZipFile(BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"cat" in content
        assert re.fullmatch(r"Wrote .* to [\w., -]+", ask(client, "progress", job=name)["notes"][-1])


def test_the_worklist_has_each_pair_once_unless_its_directions_differ(client, review_file):
    rows = [
        "Cat\tdog\t",
        "dog\tcat\t",
        "cat\tdog\t",
        "fox\twolf\taccept",
        "wolf\tfox\t",
        "bus\tvan\t",
        "van\tbus\treject",
    ]
    review_file.write_text("\n".join(["word\tneighbor\tdecision", *rows]))

    def listed(**query):
        return [
            (row["word"], row["neighbor"], row["both"]) for row in ask(client, "worklist", **query)["rows"]
        ]

    assert listed() == [("cat", "dog", True), ("wolf", "fox", False)]
    assert listed(show="reject") == [("bus", "van", True)]
    assert listed(show="all", order="word", k=1, word="dog", neighbor="cat") == [("cat", "dog", True)]
    assert ask(client, "worklist")["pairs"] == {"undecided": 2, "accept": 1, "reject": 1}


@pytest.mark.parametrize(
    ("kind", "words"), [("neighbors", ["cat", "dog"]), ("rules", ["rabbitt", "furry wolff"])]
)
def test_proposals_are_new_pairs(client, review_file, kind, words):
    for _ in range(2):
        assert client.post("/api/propose", json={"kind": kind, "k": 1, "words": words}).json() == {"added": 1}
    table = wk.Review(review_file).table()
    assert len({frozenset((row["word"], row["neighbor"])) for row in table}) == 2
    assert set(table["word"]) <= set(" ".join(words).split())


def test_proposed_synonyms_follow_the_decisions(start, tuned, review_file):
    client = start({"default": tuned})
    for word, neighbor in [("cat", "dog"), ("cat", "fox"), ("dog", "wolf"), ("truck", "bus")]:
        decide(client, word, neighbor, "accept")
    client.post("/api/propose", json={"words": ["car"]}).raise_for_status()
    proposed = [
        (row["neighbor"], row["confidence"]) for row in wk.Review(review_file).table() if not row["decision"]
    ]
    taught, untaught = (
        [(word, round(confidence, 3)) for word, confidence in tuned.synonyms("car", 5, **options)]
        for options in ({"review": review_file}, {})
    )
    assert proposed == taught != untaught


def test_twenty_clients_get_what_one_would(start, model, space, review_file):
    """The server's space starts cold, and is asked for more scorings than it keeps prepared."""
    words = space.words[:20]
    expected = {(w, n): space.most_similar(w, 20, **o) for w in words for n, o in enumerate(SCORINGS)}
    lines = {word: wk.lines(space, word).total for word in words}
    server, together = start({"model": wk.load(model)}, threads=2), Barrier(20)

    def one_client(number):
        chance, word = random.Random(number), words[number]
        with httpx.Client(base_url=server.base_url, trust_env=False, timeout=120, verify=False) as client:
            client.headers["Authorization"] = server.headers["Authorization"]
            together.wait()
            for n in chance.sample(range(len(SCORINGS)), len(SCORINGS)):
                neighbor, score = expected[word, n][0]
                assert pairs(ask(client, "similar", word=word, **SCORINGS[n])) == expected[word, n]
                why = ask(client, "explain", word=word, neighbor=neighbor, **SCORINGS[n])
                assert why["score"] == pytest.approx(score, rel=1e-9)
                assert decide(client, word, f"word{n}", "accept").status_code == 200
            assert ask(client, "lines", word=word)["total"] == lines[word]

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(one_client, range(20)))
    assert len(wk.Review(review_file).accepted()) == 20 * len(SCORINGS)


def test_every_request_and_option_is_documented_and_offered(client):
    from wordkin.kwargs import ScoringOptions

    manual = (Path(__file__).parents[2] / "docs" / "explorer.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `\w+ (/api/[\w.]+)", manual, re.MULTILINE)) == set(
        ask(client, "openapi.json")["paths"]
    )
    in_python = ScoringOptions.__optional_keys__ - {"threads"}
    in_address = re.search(r"SCORING = \[(.*?)\];", client.get("/static/address.js").text, re.DOTALL)[1]
    assert in_python == set(messages.ScoringRequest.model_fields) == set(re.findall(r"\w+", in_address))
