"""A wordnet, a review and an encoder as further evidence on relations."""

import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from threading import Thread

import numpy as np
import pytest

import wordkin as wk
from wordkin.relations import encoder as encoding
from wordkin.relations.encoder_files import embed, locate
from wordkin.runtime.cache import cache_path

GROUPS = {
    "days": "monday tuesday wednesday thursday friday saturday",
    "animals": "dog cat poodle animal wolf",
    "vehicles": "car automobile truck vehicle bus",
    "sizes": "big large small huge",
    "kin": "father mother parent uncle",
    "seats": "sofa chair bench stool",
    "fruit": "apple pear plum cherry",
    "apart": "couch pebble frank",  # used unlike their synonyms
}


@pytest.fixture(scope="module")
def texts():
    """The words of a group share contexts, and those of different groups share few."""
    random, found = np.random.default_rng(0), []
    letters = np.array(list("bdfgklmnprstvz"))

    def invented(count):
        return ["o".join(random.choice(letters, 4)) + "u" for _ in range(count)]

    common = invented(30)
    for words in [*map(str.split, GROUPS.values()), *(invented(6) for _ in range(12))]:
        contexts = invented(12)
        for word in words * 40:
            own, shared = random.choice(contexts, 4), random.choice(common, 2)
            found.append(" ".join([shared[0], *own[:2], word, *own[2:], shared[1]]) + ".")
    random.shuffle(found)
    return [*found, *["The body mass index (BMI) is high."] * 3, *(f"{word} BMI {word}." for word in common)]


@pytest.fixture(scope="module")
def model(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("advice") / "model.wk"
    wk.build(texts=texts, output=path, language="en")
    return path


@pytest.fixture
def space(model):
    return wk.load(model)


@pytest.fixture(scope="module", params=["default", "window"])
def any_space(request, model, texts):
    return wk.load(model) if request.param == "default" else wk.build(texts=texts, window=2)


@pytest.fixture(scope="module")
def wordnet(wordnet_data):
    return wk.WordNet.load(wordnet_data / "wordnet")


def entry(relations, word):
    return {row["neighbor"]: row["relation"] for row in relations.entries([word], 200)}


def confidences(space, word, **options):
    return dict(space.synonyms(word, 500, **options))


def write(path, *rows, header="word neighbor decision"):
    lines = [header.split(), *(row.split() if isinstance(row, str) else row for row in rows)]
    path.write_text("".join("\t".join(cells) + "\n" for cells in lines), encoding="utf-8")
    return path


# A wordnet


def test_a_wordnet_labels_the_pairs_that_it_knows(any_space, wordnet):
    relations = any_space.relations(wordnet=wordnet)
    expected = {
        ("car", "automobile"): "synonym",
        ("car", "vehicle"): "broader",
        ("car", "truck"): "sibling",
        ("dog", "poodle"): "narrower",
        ("poodle", "dog"): "broader",
        ("big", "small"): "opposite",
        ("huge", "small"): "opposite",
    }
    for (word, other), relation in expected.items():
        why = relations.why(word, other)
        assert entry(relations, word)[other] == why.relation == relation
        assert any("WordNet 3.0" in reason for reason in why.in_words())
        assert sum(share for share in why.table["share"] if share > 0) == pytest.approx(1, abs=0.15)
    assert any_space.synonyms("car", 1, wordnet=wordnet)[0][0] == "automobile"


def test_a_rare_sense_does_not_swamp_the_main_one(space, wordnet):
    assert wordnet.relation("father", "mother", "v") == wordnet.relation("dog", "frank") == "synonym"
    relations = space.relations(wordnet=wordnet)
    assert entry(relations, "father")["mother"] == "opposite"
    assert relations.why("dog", "frank").relation != "synonym"


def test_a_pair_that_the_wordnet_lacks_keeps_its_verdict(space, wordnet):
    alone, advised = (space.relations(wordnet=net).why("apple", "monday") for net in (None, wordnet))
    assert (alone.relation, alone.confidence) == (advised.relation, pytest.approx(advised.confidence))


def test_a_taxonomy_is_believed_and_followed_when_it_changes(space, tmp_path):
    path = tmp_path / "kinds.csv"
    path.write_text("child,parent\nPebble,Sofa\nSofa,Monday\nplum,sofa\n", encoding="utf-8")
    found = entry(space.relations(wordnet=path), "sofa")
    assert [found[word] for word in ("monday", "pebble", "plum")] == ["broader", "narrower", "narrower"]
    assert space.relations(wordnet=path).why("pebble", "monday").relation == "broader"
    assert space.relations(wordnet=path).advisers.wordnet is space.relations(wordnet=path).advisers.wordnet
    path.write_text("child,parent\nmonday,sofa\n", encoding="utf-8")
    assert entry(space.relations(wordnet=path), "sofa")["monday"] == "narrower"


def test_a_taxonomy_with_none_of_the_words_changes_nothing(model, cli, tmp_path):
    path = write(tmp_path / "kinds.tsv", "quark particle", header="child parent")
    advised = cli("entry", model, "dog", "--wordnet", path)
    assert advised.out == cli("entry", model, "dog").out
    assert "none of the model's words" in advised.err


def test_explain_with_a_wordnet_gives_the_hybrid_score_and_the_relation(model, cli, wordnet_data):
    done = cli("explain", model, "car", "vehicle", "--wordnet", wordnet_data / "wordnet")
    assert [row["source"] for row in done.rows] == ["corpus", "hierarchy", "definitions"]
    assert "car → vehicle: broader" in done.err
    assert cli("explain", model, "car", "zeppelin", "--wordnet", wordnet_data / "wordnet").code == 0


# A review


def test_decisions_hold(any_space, tmp_path):
    first = any_space.synonyms("car")[0][0]
    path = write(tmp_path / "review.tsv", "Sofa pebble accept", f"car {first} reject", "sofa unknown accept")
    relations = any_space.relations(review=path)
    assert relations.synonyms(["sofa"])["sofa"][0] == ("pebble", 1)
    assert entry(relations, "sofa")["pebble"] == "synonym"
    assert relations.why("sofa", "pebble").in_words() == ["accepted in your review (100%)"]
    for word, other in ("car", first), (first, "car"):
        assert other not in {*entry(relations, word), *confidences(any_space, word, review=path)}
        assert relations.why(word, other).relation is None
        assert relations.why(word, other).table["reason"] == ["rejected in your review"]


def test_an_accepted_row_has_the_relation_that_it_names(space, tmp_path):
    rows = "big small accept Opposite", "dog animal accept broader"
    path = write(tmp_path / "review.tsv", *rows, header="word neighbor decision relation")
    relations = space.relations(review=path)
    assert (entry(relations, "big")["small"], entry(relations, "dog")["animal"]) == ("opposite", "broader")
    assert "small" not in confidences(space, "big", review=path)


def test_an_accepted_row_of_an_unknown_relation_is_no_synonym(space, tmp_path):
    rows = "big small accept antonym", "dog animal accept hypernym", "sofa pebble accept spelling"
    path = write(tmp_path / "review.tsv", *rows, header="word neighbor decision relation")
    relations = space.relations(review=path)
    named = [entry(relations, word)[other] for word, other, *_ in map(str.split, rows)]
    assert named == ["opposite", "related", "variant"]
    assert "small" not in confidences(space, "big", review=path)


def test_a_decision_outweighs_a_wordnet(space, wordnet, tmp_path):
    path = write(tmp_path / "review.tsv", "car automobile reject", "car vehicle accept")
    found = entry(space.relations(review=path, wordnet=wordnet), "car")
    assert (found.get("automobile"), found["vehicle"]) == (None, "synonym")


def test_rejecting_some_days_sets_back_the_others_and_little_else(space, tmp_path):
    rows = (f"{one} {other} reject" for one, other in combinations(GROUPS["days"].split()[:4], 2))
    path = write(tmp_path / "review.tsv", *rows)

    def change(word, other):
        return confidences(space, word, review=path)[other] / confidences(space, word)[other]

    assert change("friday", "saturday") < min(1, change("apple", "pear"))


def test_accepted_pairs_lead_to_their_reverses_and_to_each_other(space, tmp_path):
    path = write(tmp_path / "review.tsv", "car automobile accept", "automobile pebble accept")
    assert "pebble" not in confidences(space, "car")
    assert "pebble" in confidences(space, "car", review=path)
    assert 0.8 < confidences(space, "automobile", review=path)["car"] < 1
    for word, other, reason in ("automobile", "car", "the reverse"), ("car", "pebble", "with “automobile”"):
        assert any(reason in said for said in space.explain(word, other, review=path).reasons.table["reason"])


def test_a_file_of_accepted_pairs_alone_does_not_make_all_words_synonyms(space, tmp_path):
    words = " ".join(list(GROUPS.values())[1:]).split()
    path = write(
        tmp_path / "review.tsv", *(f"{a} {b} accept" for a, b in zip(words, words[7:], strict=False))
    )
    before, after = (sum(confidences(space, "monday", review=review).values()) for review in (None, path))
    assert after < 2 * before


def test_each_question_sees_the_file_as_it_is(space, tmp_path):
    review = wk.Review(tmp_path / "review.tsv", space)
    relations = space.relations(review=review)
    before = relations.entries(["sofa"]).columns
    review.accept("sofa", "couch")
    assert entry(relations, "sofa")["couch"] == "synonym"
    review.undo()
    assert relations.entries(["sofa"]).columns == before


def test_a_search_rule_counts_only_with_both_words_in_the_model(space, tmp_path):
    header = "word neighbor decision weight"
    rules = write(
        tmp_path / "rules.tsv", "cars automobile reject 0.5", ("car", "bus", "", "0.5"), header=header
    )
    assert confidences(space, "car", review=rules) == confidences(space, "car")
    write(rules, "car automobile reject 0.5", header=header)
    assert "automobile" not in confidences(space, "car", review=rules)


def test_decisions_on_a_phrase_with_no_row(space, tmp_path):
    assert entry(space.relations(), "bmi")["body mass index"] == "variant"
    rows = ("bmi", "body mass index", "reject"), ("body mass index", "plum", "accept")
    relations = space.relations(review=write(tmp_path / "review.tsv", *rows))
    assert "body mass index" not in entry(relations, "bmi")
    found = entry(relations, "body mass index")
    assert (found.get("bmi"), found["plum"]) == (None, "synonym")


def test_a_variant_that_is_an_inflected_form_is_explained_and_can_be_rejected(texts, tmp_path):
    defined = [f"It gives {n} megawatts (MW) of power." for n in range(3)]
    used = [f"{text[:60]} {word} of power." for word in ("megawatt", "megawatts", "MW") for text in texts[:9]]
    space = wk.build(texts=[*texts[:1000], *defined, *used], language="en")
    assert (space.resolve("megawatts"), entry(space.relations(), "mw")["megawatts"]) == (
        "megawatt",
        "variant",
    )
    assert {space.relations().why("mw", word).relation for word in ("megawatt", "megawatts")} == {"variant"}
    relations = space.relations(review=write(tmp_path / "review.tsv", "mw megawatts reject"))
    assert entry(relations, "mw").keys().isdisjoint(["megawatt", "megawatts"])


# An encoder


def test_an_encoder_reaches_a_synonym_that_the_corpus_does_not(any_space, encoder):
    advised = confidences(any_space, "sofa", encoder=encoder)
    assert confidences(any_space, "sofa").get("couch", 0) < 0.01
    assert advised["couch"] > max(0.1, advised.get("pebble", 0))
    why = any_space.relations(encoder=encoder).why("sofa", "couch")
    assert "close in meaning for the encoder" in why.in_words()[0]


def test_a_word_gets_the_same_confidences_alone_and_among_others(space, wordnet, encoder, tmp_path):
    path = write(tmp_path / "review.tsv", "car bus accept", "dog cat reject")
    relations = space.relations(wordnet=wordnet, encoder=encoder, review=path)
    together = relations.synonyms(space.words, 5)
    for word in "sofa", "dog", "bus":
        assert dict(relations.synonyms([word], 5)[word]) == pytest.approx(dict(together[word]), rel=1e-3)


def test_the_vocabulary_is_embedded_once_and_kept_private(model, encoder, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(encoding, "embed", lambda *arguments: calls.append(1) or embed(*arguments))
    wk.load(model).synonyms("sofa")  # compiles, in the usual cache
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path))
    first, second = (wk.load(model).synonyms("sofa", encoder=encoder) for _ in range(2))
    assert (first, len(calls)) == (second, 1)
    assert os.name != "posix" or cache_path("encoders").stat().st_mode & 0o077 == 0
    next(cache_path("encoders").glob("*.npz")).write_bytes(b"damaged")
    assert (wk.load(model).synonyms("sofa", encoder=encoder), len(calls)) == (first, 2)


@pytest.fixture(scope="module")
def copied(encoder, tmp_path_factory):
    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("encoder") / "copy")
    (folder / "1_Pooling").mkdir(exist_ok=True)
    return folder


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, lambda states: states.mean(0)),
        ({"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True}, lambda states: states[0]),
        ({"pooling_mode": "max"}, lambda states: states.max(0)),
    ],
)
def test_pooling_follows_the_config(copied, config, pool):
    import onnxruntime

    (copied / "1_Pooling" / "config.json").write_text(json.dumps(config))
    vocabulary = json.loads((copied / "tokenizer.json").read_bytes())["model"]["vocab"]
    session, texts = onnxruntime.InferenceSession(copied / "onnx" / "model.onnx"), ["ice cream", "sofa"]
    for text, vector in zip(texts, embed(locate(copied), texts, 1), strict=True):
        ids = np.array([[vocabulary[token] for token in ("[CLS]", *text.split(), "[SEP]")]], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        assert vector == pytest.approx(pool(session.run(None, feed)[0][0]), abs=1e-4)


def test_mistakes_name_their_cause(model, cli, tmp_path):
    broken = tmp_path / "broken"
    broken.mkdir()
    for name in "model.onnx", "tokenizer.json":
        (broken / name).write_text("{}")
    for option, value, said in [
        ("--encoder", tmp_path / "nowhere", "There is no folder"),
        ("--encoder", tmp_path, "has no onnx/model.onnx"),
        ("--encoder", broken, "Cannot run"),
        ("--wordnet", tmp_path / "nowhere", "There is no wordnet"),
        ("--review", tmp_path / "nowhere.tsv", "does not exist"),
    ]:
        done = cli("synonyms", model, "car", option, value)
        assert (done.code, said in done.err) == (2, True)
    for option in "wordnet", "encoder":
        with pytest.raises(wk.WordkinError, match=f"{option} must be"):
            wk.load(model).synonyms("car", **{option: ["a list"]})


def test_a_hub_model_without_onnx_is_refused_before_any_download(model, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            files = [{"rfilename": name} for name in ("tokenizer.json", "pytorch_model.bin", "modeling.py")]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": "some/model", "siblings": files}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        command = [sys.executable, "-m", "wordkin", "synonyms", model, "car", "--encoder", "some/model"]
        done = subprocess.run(
            command, env=kept | own | {"no_proxy": "127.0.0.1"}, capture_output=True, text=True
        )
        server.shutdown()
    assert (done.returncode, "has no onnx/model.onnx" in done.stderr) == (2, True)
    assert [path for path in asked if "some/model" in path] == ["/api/models/some/model"]
