"""The exports in Solr and OpenSearch themselves, under the configuration that the manual prints."""

import os
import runpy
from pathlib import Path

import pytest

import wordkin as wk
from wordkin.results import Table
from wordkin.review.rules import query_words

DOCUMENTS = {
    "fridge": "steel fridge",
    "refrigerator": "steel refrigerators",
    "freezer": "steel freezer",
    "bathtub": "iron bathtub",
    "bath tub": "bath tub",
    "tub": "hot tub",
    "oven": "built oven",
    "builtin": "builtin shelf",
    "wifi": "wifi router",
    "thousand": "1,000 nails",
}
RULES = [
    ("fridge", "refrigerator", "synonym", 0.8),
    ("fridge", "freezer", "related", 0.1),
    ("bathtub", "bath tub", "variant", 0.85),
    ("bath tub", "bathtub", "variant", 0.9),
    ("built in", "builtin", "variant", 0.9),
    ("onto", "on to", "variant", 0.9),
    ("Wi-Fi", "wifi", "variant", 1.0),
    ("1k", "1,000", "abbreviation", 0.9),
]
AWKWARD = [
    *(
        "a=>b",
        "c\\d",
        'say "hi"',
        "#tag",
        "=>x=",
        "end\\",
        "a|b",
        "x|0.5",
        "*",
        "½",
        "the",
        "of the",
        "😀",
        "a:b",
    ),
    *(
        "x" * 254,
        "ภาษาไทย",
        "中文",
        'צה"ל',
        "ΟΔΟΣ",
        "İz",
        "tab\there",
        "__",
        "a\u200db",
        "l'été",
        "𠀀",
        "u.s.",
    ),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    space = wk.build(texts=list(DOCUMENTS.values()), window=1, min_count=1)
    awkward = [rule for word in AWKWARD for rule in [("odd", word, None, 0.9), (word, "odd one", None, 0.9)]]
    names = "word", "neighbor", "relation", "weight"
    review = wk.Review(folder / "rules.tsv", space)
    review.propose(Table(dict(zip(names, zip(*RULES, *awkward, strict=True), strict=True))))
    for to in ("solr", "opensearch"):
        wk.export(space, folder / to, to, review=review)
    return {to: (folder / to).read_text("utf-8") for to in ("solr", "opensearch")}


def running(name):
    prefix = Path(os.environ.get("WORDKIN_TEST_ENGINES", "none"), name.lower())
    if not prefix.is_dir():
        pytest.skip(f"WORDKIN_TEST_ENGINES names no folder with a conda environment {prefix.name}")
    return runpy.run_path(Path(__file__).with_name("servers.py"))[name].running(prefix.resolve())


def check_what_both_promise(search):
    assert {"fridge", "refrigerator"} <= search("Fridges").keys()
    assert search("bathtubs").keys() == {"bathtub", "bath tub"}
    assert "bathtub" in search("bath tubs")
    assert search("built in router").keys() == {"oven", "builtin", "wifi"}
    assert search("onto router").keys() == {"wifi"}
    assert search("WI-FI").keys() == {"wifi"}
    assert search("1k").keys() == {"thousand"}
    for word in ["odd", *AWKWARD]:
        assert "wifi" in search(f"{word} router"), word


# One test for each engine, since each starts its own.


def test_solr(files):
    with running("Solr") as solr:
        solr.index("shop", DOCUMENTS)
        alone = {
            word: solr.search("shop", word) for word in ("fridge", "refrigerator", "freezer", "bath tub")
        }
        assert solr.search("shop", "fridges").keys() == {"fridge"}
        solr.load("shop", files["solr"])
        check_what_both_promise(lambda query: solr.search("shop", query))
        weights = {"fridge": 1, "refrigerator": 0.8, "freezer": 0.1}
        expected = {word: weight * alone[word][word] for word, weight in weights.items()}
        assert solr.search("shop", "fridges") == pytest.approx(expected)
        assert solr.search("shop", "bathtub")["bath tub"] == pytest.approx(
            0.85 * alone["bath tub"]["bath tub"]
        )
        assert solr.search("shop", "bath tub")["tub"] == pytest.approx(alone["bath tub"]["tub"])


def test_opensearch(files):
    with running("OpenSearch") as opensearch:
        opensearch.index("shop", DOCUMENTS)
        assert opensearch.search("shop", "fridges").keys() == {"fridge"}
        opensearch.load("shop", files["opensearch"])
        check_what_both_promise(lambda query: opensearch.search("shop", query))
        assert "freezer" not in opensearch.search("shop", "fridge")
        text = "COVID-19 3.5 1/2 in. 4x8 12'' o'clock a_b ΟΔΟΣ İz ภาษาไทย ひらがな カタカナ 中文 한국어 co₂"
        analysis = {"tokenizer": "standard", "filter": ["lowercase"], "text": text}
        tokens = opensearch.client.post("/_analyze", json=analysis).json()["tokens"]
        assert query_words(text) == tuple(token["token"] for token in tokens)
