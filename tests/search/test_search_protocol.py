"""`evaluate --protocol search`, on collections whose rankings can be worked out by hand."""

import json
from math import log2

import pytest

import wordkin as wk

DOCUMENTS = {
    "d1": "steel refrigerator",
    "d2": "steel freezer",
    "d3": "small white fridge",
    "d4": "oak doors",
    "d5": "door mat with a long pile",
    "d6": "sliding rail",
}
QUERIES = {"q1": "fridge", "q2": "door", "q3": "unjudged"}
JUDGMENTS = [("q1", "d1", 2), ("q1", "d3", 1), ("q1", "d2", 0), ("q2", "d5", 1)]
RULES = "word\tneighbor\tdecision\tweight\n"
RULES += "fridge\trefrigerator\t\t0.5\ndoor\tsliding\t\t0.55\nfridge\tfreezer\treject\t1\n"


def write(folder, files):
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return folder


BEIR = {
    "corpus.jsonl": [
        json.dumps({"_id": key, "title": text.split()[0], "text": text.partition(" ")[2]})
        for key, text in DOCUMENTS.items()
    ],
    "queries.jsonl": [json.dumps({"_id": key, "text": text}) for key, text in QUERIES.items()],
    "qrels/test.tsv": ["query-id\tcorpus-id\tscore", *("\t".join(map(str, row)) for row in JUDGMENTS)],
    "qrels/train.tsv": ["query-id\tcorpus-id\tscore", "q3\td1\t1"],
}
TREC = {
    "docs/part1": [
        f"<DOC>\n<DOCNO> {key} </DOCNO>\n<TEXT>{text}</TEXT>\n</DOC>" for key, text in DOCUMENTS.items()
    ],
    "topics.301-350": [
        f"<top>\n<num> Number: {key}\n<title> {text}\n<desc> Description:\nsteel\n</top>"
        for key, text in QUERIES.items()
    ],
    "qrels.txt": [f"{query} 0 {document} {grade}" for query, document, grade in JUDGMENTS],
}
TABS = {
    "collection.tsv": [f"{key}\t{text}" for key, text in DOCUMENTS.items()],
    "queries.tsv": [f"{key}\t{text}" for key, text in QUERIES.items()],
    "qrels": [f"{query}\tQ0\t{document}\t{grade}" for query, document, grade in JUDGMENTS],
}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("beir"), BEIR)
    (folder / "rules.tsv").write_text(RULES, encoding="utf-8")
    wk.build(folder / "corpus.jsonl", output=folder / "model.wk", window=2, min_count=1, language="en")
    return folder


def evaluate(place, gold, **options):
    return wk.evaluate(
        place / "model.wk", gold, protocol="search", **{"review": place / "rules.tsv"} | options
    )


@pytest.mark.parametrize("layout", [BEIR, TREC, TABS], ids=["beir", "trec", "tabs"])
def test_metrics_by_hand(place, tmp_path, layout):
    result = evaluate(place, write(tmp_path, layout))
    # q1 finds d3, and with the rules d1 after it. q2 finds d4 and d5, and with the rules d6 between them.
    best = 2 + 1 / log2(3)
    expected = {
        "ndcg@10": ((1 / best + 1 / log2(3)) / 2, ((1 + 2 / log2(3)) / best + 1 / log2(4)) / 2),
        "map": ((1 / 2 + 1 / 2) / 2, (1 + 1 / 3) / 2),
        "recall@100": ((1 / 2 + 1) / 2, 1),
    }
    assert {row["metric"]: (row["without"], row["with"]) for row in result} == {
        metric: pytest.approx(values) for metric, values in expected.items()
    }
    assert result["queries"] == result["rules"] == [2, 2, 2]
    assert [(row["neighbor"], row["map"]) for row in result.differences] == [
        ("refrigerator", pytest.approx((1 - 1 / 2) / 2)),
        ("sliding", pytest.approx((1 / 3 - 1 / 2) / 2)),
    ]


def test_named_files_and_the_models_own_documents(place):
    whole = evaluate(place, place)["with"]
    assert evaluate(place, [place / "queries.jsonl", place / "qrels/test.tsv"])["with"] == whole
    assert evaluate(place, place / "qrels/test.tsv", queries=place / "queries.jsonl")["with"] == whole


@pytest.mark.parametrize("catalogue", ["products.csv", "products.jsonl"])
def test_a_shops_own_catalogue_and_ratings(place, tmp_path, catalogue):
    records = [{"sku": key, "name": text, "aisle": "fridge door"} for key, text in DOCUMENTS.items()]
    files = {
        "products.csv": ["sku,name,aisle", *(",".join(record.values()) for record in records)],
        "products.jsonl": map(json.dumps, records),
        "ratings.csv": ["query,sku,rating", *(f"{QUERIES[q]},{sku},{grade}" for q, sku, grade in JUDGMENTS)],
    }
    write(tmp_path, files)
    space = wk.build(tmp_path / catalogue, text_field="name", window=2, min_count=1, language="en")
    result = wk.evaluate(space, tmp_path / "ratings.csv", protocol="search", review=place / "rules.tsv")
    assert result["with"] == evaluate(place, place)["with"]


def test_without_a_file_rules_are_proposed_and_the_gain_has_an_interval(place, tmp_path):
    queries = [f"q{n}\t{'refrigirator' if n % 2 else 'freezer'}" for n in range(20)]
    judgments = [f"q{n} 0 {'d1' if n % 2 else 'd2'} 1" for n in range(20)]
    result = evaluate(place, write(tmp_path, {"queries.tsv": queries, "qrels": judgments}), review=None)
    for row in result:
        assert (row["difference"], row["better"], row["worse"]) == (0.5, 10, 0)
        # The middle 95% of 20 tosses of a coin.
        assert (row["difference_low"], row["difference_high"]) == pytest.approx((0.3, 0.7), abs=0.051)


def test_the_command_names_the_rules_that_help_and_hurt(place, cli):
    arguments = "evaluate", place / "model.wk", place, "--protocol", "search", "--review", place / "rules.tsv"
    piped = cli(*arguments)
    assert [row["metric"] for row in piped.rows] == ["ndcg@10", "map", "recall@100"]
    assert "hurt most are 'door' → 'sliding'" in piped.err
    shown = cli(*arguments, "--format", "table").out
    assert (
        shown.index("help most")
        < shown.index("refrigerator")
        < shown.index("hurt most")
        < shown.index("sliding")
    )
    assert [row["word"] for row in cli(*arguments, "--differences").rows] == ["fridge", "door"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"qrels": None}, "no judgments"),
        ({"qrels": ["q1 0 x9 1"]}, "unknown document id: 'x9'"),
        ({"qrels": ["7 0 d1 1"]}, "unknown query id: '7'"),
        ({"qrels": ["q1 0 d1 0"]}, "no document relevant"),
        ({"qrels": ["q1 0 d1 1.5"]}, "no whole number"),
        ({"queries.tsv": ["q1\tfridge", "q1\tdoor"]}, "two queries with the id 'q1'"),
        ({"collection.tsv": None, "corpus.txt": ["steel freezer"]}, "have no ids"),
    ],
)
def test_a_broken_collection_names_the_cause(place, tmp_path, files, cause):
    with pytest.raises(wk.WordkinError, match=cause):
        evaluate(place, write(tmp_path, {name: lines for name, lines in (TABS | files).items() if lines}))
