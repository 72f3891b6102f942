"""Python, the command line and the web API give the same answers, for every kind of scorer and every filter."""

import csv
import json
import random
import re
from dataclasses import dataclass

import numpy as np
import pytest
from fastapi.testclient import TestClient

import wordkin as wk
from wordkin.web.explorer import Explorer
from wordkin.web.server import create_app

TOKEN = "a-token-of-enough-letters"
NOUNS = ["plant", "tree", "herb", "café", "shop", "factory", "bush", "inn"]
VERBS = ["plant", "sow", "grow", "build", "open"]
KINDS = {"entity": "flora place", "flora": "plant tree herb bush", "place": "café shop factory inn Einstein"}


@dataclass
class Case:
    scorer: wk.Scorer
    arguments: list  # what opens it on the command line


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("answers")


@pytest.fixture(scope="module")
def cases(folder):
    chance, sentences = random.Random(0), []
    for _ in range(600):
        noun, other = chance.choices(NOUNS, range(len(NOUNS), 0, -1), k=2)
        words = [
            (noun, "NOUN", 2, "nsubj"),
            (chance.choice(VERBS), "VERB", 0, "root"),
            (other, "NOUN", 2, "obj"),
        ]
        words.append((f"adverb{(len(noun) + chance.randrange(3)) % 7}", "ADV", 2, "advmod"))
        lines = (
            f"{n}\t{w}\t{w}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
            for n, (w, tag, head, label) in enumerate(words, 1)
        )
        sentences.append("# newdoc\n" + "".join(lines) + "\n")
    corpus, taxonomy, vectors = folder / "corpus.conllu", folder / "taxonomy.tsv", folder / "vectors.vec"
    corpus.write_text("".join(sentences), encoding="utf-8")
    rows = (f"{child}\t{parent}\n" for parent, children in KINDS.items() for child in children.split())
    taxonomy.write_text("child\tparent\n" + "".join(rows), encoding="cp1252")
    models = {"default": {}, "tagged": {"window": 2}, "split": {"window": 2, "split_pos": True}}
    found = {
        name: Case(wk.build(corpus, output=folder / f"{name}.wk", **options), [folder / f"{name}.wk"])
        for name, options in models.items()
    }
    numbers = np.random.default_rng(0).random((len(NOUNS), 3)).round(3)
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(NOUNS, numbers, strict=True))
    vectors.write_text("".join(lines), encoding="cp1252")
    net = wk.WordNet.load(taxonomy, encoding="cp1252")
    both = ["--wordnet", taxonomy]
    return found | {
        "vectors": Case(wk.Vectors.load(vectors, encoding="cp1252"), [vectors]),
        "wordnet": Case(net, [f"wordnet:{taxonomy}"]),
        "hybrid": Case(wk.Hybrid(found["tagged"].scorer, net), [folder / "tagged.wk", *both]),
        "split hybrid": Case(wk.Hybrid(found["split"].scorer, net), [folder / "split.wk", *both]),
        "concepts": Case(
            wk.Concepts(found["tagged"].scorer, net), [folder / "tagged.wk", *both, "--concepts"]
        ),
    }


def flags(options, folder):
    """The options on a command line. Every file is in cp1252."""
    found = ["--encoding", "cp1252"]
    for name, value in options.items():
        if isinstance(value, list):
            (folder / f"{name}.txt").write_text("\n".join(value), encoding="cp1252")
            value = folder / f"{name}.txt"
        found += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    return found


def client_of(scorer, folder):
    app = create_app(Explorer({"model": scorer}, review=folder / "review.tsv"), token=TOKEN)
    return TestClient(app, base_url="http://localhost", headers={"Authorization": f"Bearer {TOKEN}"})


SPACES = ["default", "tagged", "split"]
COUNTED = [*SPACES, "hybrid", "split hybrid", "concepts"]
ALL = [*COUNTED, "vectors", "wordnet"]
QUESTIONS = [
    *((name, options) for name in ALL for options in ({}, {"exclude": ["café", "tree"]}, {"mutual": True})),
    *((name, {"among": ["café", "herb", "shop"]}) for name in ALL),
    *((name, {"top": 7}) for name in ALL if name != "wordnet"),
    *((name, {"min_frequency": 130}) for name in COUNTED),
    *((name, {"pos": pos}) for name in [*COUNTED, "wordnet"] for pos in ("n", "NOUN")),
    *((name, {"pos": pos}) for name in ("tagged", "split") for pos in ("v", "VERB", "verb")),
    *((name, {"measure": "jsd", "max_distance": 0.08}) for name in SPACES),
    ("split", {"pos": "v", "exclude": ["sow"], "measure": "lin", "min_score": 0.001}),
    ("hybrid", {"wordnet_measure": "wup", "weights": "2,1,1", "exclude": ["herb"]}),
]


@pytest.mark.parametrize(("name", "options"), QUESTIONS, ids=str)
def test_neighbours_are_the_same_everywhere(name, options, cases, cli, tmp_path):
    scorer, k = cases[name].scorer, 9 if "mutual" in options else 4
    expected = scorer.most_similar("plant", k, **options)
    words = [word for word, _ in expected]
    assert words
    bare = {word.partition("/")[0] for word in words}
    assert bare.isdisjoint(options.get("exclude", ()))
    assert bare <= set(options.get("among", bare))
    if "top" in options:
        assert set(words) <= set(scorer.words[: options["top"]])
    if "min_frequency" in options:
        assert min(map(scorer.space.frequency, words)) >= options["min_frequency"]
    if options.get("pos", "n")[0] in "vV":
        assert bare <= set(VERBS)

    assert scorer.thesaurus(k, ["plant"], **options)["plant"] == expected
    assert wk.filtered_thesaurus(scorer, k, words=["plant"], **options)["plant"] == expected
    assert next(scorer.thesaurus_parts(k, ["plant"], **options))["plant"] == expected
    assert wk.neighborhood(scorer, "plant", k, **options).words[1:] == words

    model, *opening = cases[name].arguments
    shown = cli("similar", model, "plant", "-k", k, *opening, *flags(options, tmp_path))
    assert [(row["neighbor"], float(row["score"])) for row in shown.rows] == expected
    for command, file in ("thesaurus", tmp_path / "a.tsv"), ("export", tmp_path / "b.tsv"):
        done = cli(
            command, model, "-o", file, "-k", k, *opening, *flags(options | {"words": ["plant"]}, tmp_path)
        )
        assert done.code == 0, done.err
        rows = csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t")
        assert [(row["neighbor"], float(row["score"])) for row in rows] == expected

    client, asked = client_of(scorer, tmp_path), {"word": "plant", "k": k, **options}
    answer = client.get("/api/similar", params=asked).json()
    assert [(row["neighbor"], row["score"]) for row in answer["neighbors"]] == expected
    assert answer["word"] == shown.rows[0]["word"]
    assert [point["word"] for point in client.get("/api/map", params=asked).json()["points"]] == [
        answer["word"],
        *words,
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in ALL), ("split", {"pos": "n"}), ("split hybrid", {"pos": "NOUN"})],
    ids=str,
)
def test_a_pair_scores_the_same_everywhere(name, options, cases, cli, tmp_path):
    scorer, (model, *opening) = cases[name].scorer, cases[name].arguments
    expected = scorer.score("plant", "Café", **options)
    assert scorer.score_pairs([("plant", "Café")], **options)[0] == expected
    assert scorer.score_pairs(np.array([("plant", "Café")]), **options)[0] == expected
    assert scorer.explain("plant", "Café", **options).score == expected
    assert scorer.most_similar("plant", among=["Café"], **options)[0][1] == pytest.approx(expected, rel=1e-12)
    (tmp_path / "pairs.tsv").write_text("plant\tCafé\n", encoding="cp1252")
    for pair in ["plant", "Café"], ["--pairs", tmp_path / "pairs.tsv"]:
        assert (
            float(cli("score", model, *pair, *opening, *flags(options, tmp_path)).rows[0]["score"])
            == expected
        )
    assert cli("explain", model, "plant", "Café", *opening, *flags(options, tmp_path)).code == 0
    asked = {"word": "plant", "neighbor": "Café", **options}
    assert client_of(scorer, tmp_path).get("/api/explain", params=asked).json()["score"] == expected


@pytest.mark.parametrize("name", ALL)
def test_classes_are_the_same_in_python_and_on_the_command_line(name, cases, cli, tmp_path):
    (model, *opening), words = cases[name].arguments, ["café", "shop", "tree", "herb"]
    shown = cli(
        "clusters", model, *opening, *flags({"words": words, "groups": 2}, tmp_path), "--format", "json"
    )
    assert json.loads(shown.out) == list(wk.clusters(cases[name].scorer, words, groups=2).to_table())


def test_pos_chooses_the_reading_and_the_head_words(cases):
    split = cases["split"].scorer
    verb = split.most_similar("plant/VERB", pos="VERB")
    assert verb != split.most_similar("plant/NOUN", pos="VERB")
    assert split.thesaurus(10, words=["plant"], pos="VERB")["plant/VERB"] == verb
    assert wk.neighborhood(split, "plant", pos="VERB").words[0] == "plant/VERB"
    assert set(split.collocates("plant", pos="v")["word"]) == {"plant/VERB"}
    assert wk.lines(split, "plant", pos="v").total == split.frequency("plant/VERB")
    for pos in "v", "VERB":
        assert set(wk.filtered_thesaurus(split, pos=pos)) == {f"{word}/VERB" for word in VERBS}


def test_a_word_that_is_asked_about_need_not_pass_the_filters(cases):
    space = cases["tagged"].scorer
    assert "inn" not in space.words[:5]
    assert {word for word, _ in space.most_similar("inn", top=5)} <= set(space.words[:5])
    assert list(space.thesaurus(words=["inn", "plant"], top=5)) == ["plant"]


@pytest.mark.parametrize("word", ["Einstein", "einstein"])
def test_a_decision_on_a_word_of_the_wordnet_alone_is_shown(word, cases, tmp_path):
    client = client_of(cases["hybrid"].scorer, tmp_path)
    [listed] = client.get("/api/similar", params={"word": "shop", "among": [word]}).json()["neighbors"]
    for pair in (word, "shop"), ("shop", listed["neighbor"]):
        client.post("/api/decide", json={"word": pair[0], "neighbor": pair[1], "decision": "accept"})
    shown = [
        client.get("/api/decisions", params={"word": w}).json()["decisions"]
        for w in (listed["neighbor"], "shop")
    ]
    assert [[row["neighbor"] for row in rows] for rows in shown] == [["shop"], [listed["filed_as"]]]


def test_none_means_not_given(cases):
    assert cases["vectors"].scorer.most_similar("plant", pos=None) == cases["vectors"].scorer.most_similar(
        "plant"
    )
    space = cases["tagged"].scorer
    assert list(wk.compare(space, space, measure=None)) == list(wk.compare(space, space))


def test_a_path_stands_for_its_model(cases, tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    space, [path] = cases["tagged"].scorer, cases["tagged"].arguments
    for ask in (
        lambda model: wk.senses(model, "plant").to_table(),
        lambda model: wk.clusters(model).to_table(),
        lambda model: wk.compare(model, model, "plant"),
        lambda model: wk.filtered_thesaurus(model, 2).to_table(),
        lambda model: wk.neighborhood(model, "plant").to_table(),
        lambda model: wk.lines(model, "plant").to_table(),
    ):
        assert list(ask(path)) == list(ask(space))
    wk.export(path, "~/x.tsv")
    wk.neighborhood(path, "plant").save("~/x.svg")
    assert {"x.tsv", "x.svg"} <= {file.name for file in tmp_path.iterdir()}
    for wrong in (
        lambda: wk.senses(7, "plant"),
        lambda: wk.Review(tmp_path / "r.tsv", path),
        lambda: wk.Hybrid(path, path),
    ):
        with pytest.raises(wk.WordkinError):
            wrong()


def test_a_repeated_option_is_never_dropped(cases, cli, folder, tmp_path):
    twice = cli("similar", *cases["tagged"].arguments, "plant", "--measure", "lin", "--measure=jsd")
    assert (twice.code, twice.out) == (2, "")
    assert "--measure takes one value" in twice.err
    wk.build(folder / "corpus.conllu", context="syntax", output=tmp_path / "syntax.wk")
    shown = cli("collocates", tmp_path / "syntax.wk", "tree", "--relation", "subj", "--relation", "obj")
    assert {row["relation"] for row in shown.rows} == {"subj", "obj"}


def test_help_shows_the_options_that_the_command_line_has(cli):
    import inspect

    flags = set(re.findall(r"(?m)^  (?:-\w, )?--([\w-]+)", cli("build", "--help").out)) - {"help"}
    assert {name.replace("-", "_") for name in flags} == set(inspect.signature(wk.build).parameters) - {
        "corpus",
        "texts",
    }
    assert "min_count: Leave out words seen fewer times. Default: 5." in wk.build.__doc__
    with pytest.raises(wk.WordkinError, match="Did you mean min_count"):
        wk.build(texts=["a b"], min_cuont=1)
