"""`wordkin rules`, on a catalogue small enough to know what each rule should be."""

import json
import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import OSA

import wordkin as wk
from wordkin.concordance.indexing import index_of
from wordkin.relations.relations import Relations
from wordkin.results import ENTRY_COLUMNS
from wordkin.search.analysis import Analyzer
from wordkin.search.documents import Documents
from wordkin.search.proposing import as_rules
from wordkin.search.queries import read_log
from wordkin.search.slips import slips

BRANDS, COLOURS = ("Acme", "Borden", "Calder", "Dunlop"), ("White", "Black", "Green", "Bronze", "Ivory")
THINGS = (
    "{n} gal. Electric Water Heater",
    "{n} ft. Garden Hose",
    "{n}-Watt Dimmable Light Bulb",
    "2 x {n} Pine Lumber Board",
    "Cordless Lawn Mower",
    "Folding Steel Workbench",
    "Kitchen Faucet with Sprayer",
    "Sliding Patio Door",
    "Oak Dining Table",
    "Window Air Conditioner",
    "Brass Cable Clamp",
    "Boat Fender Rope",
    "Winter Coat Hanger",
)
TITLES = [
    f"{brand} {colour} {thing.format(n=n)}"
    for thing in THINGS
    for (brand, colour), n in zip(product(BRANDS, COLOURS), (4, 40, 50, 60) * 5, strict=True)
] + ["Acme Camping Hatchet", "Borden Crème Brûlée Torch", "Calder Work Glove", "Dunlop Park Bench"]
TITLES += ["Acme Lawn Rake", "Borden Cordless Drill"]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    (folder / "titles.txt").write_text("\n".join(TITLES), encoding="utf-8")
    return wk.build(folder / "titles.txt", output=folder / "titles.wk", document="line", language="en")


@pytest.fixture(autouse=True)
def entries(monkeypatch):
    """The rows that the model's entries have. On so few titles, its own would be noise."""
    rows = []
    table = lambda *_: wk.Table.from_rows(dict(zip(ENTRY_COLUMNS, row, strict=True)) for row in rows)  # noqa: E731
    monkeypatch.setattr(Relations, "entries", table)
    return rows


def found(space, queries, **options):
    return {(rule.word, rule.neighbor): rule for rule in as_rules(wk.rules(space, queries, **options))}


@pytest.mark.parametrize(
    ("query", "word", "neighbor", "relation"),
    [
        ("kitchen facuet", "facuet", "faucet", "spelling"),
        ("hatchett", "hatchett", "hatchet", "spelling"),  # seen once, so the model lacks it
        ("creme torch", "creme", "crème", "spelling"),
        ("lawnmower", "lawnmower", "lawn mower", "variant"),
        ("steel work bench", "work bench", "workbench", "variant"),
        ("2x4 board", "2x4", "2 x 4", "variant"),
        ("40 gallon water heater", "gallon", "gal", "abbreviation"),
        ("50 foot garden hose", "foot", "ft", "abbreviation"),
        ("60w bulb", "60w", "60 watt", "abbreviation"),
        ("window ac", "ac", "air conditioner", "abbreviation"),
    ],
)
def test_each_kind_of_rule(space, query, word, neighbor, relation):
    rules = found(space, [query], related=0)
    assert list(rules) == [(word, neighbor)]
    assert rules[word, neighbor].relation == relation
    assert rules[word, neighbor].weight > 0.5


def test_the_other_words_of_a_query_choose_the_correction(space):
    def best(query):
        return wk.rules(space, [query], related=0)["neighbor"][0]

    assert (best("oak gable"), best("brass gable clamp")) == ("table", "cable")


def test_right_words_and_what_a_stemmer_does_get_no_correction(space):
    assert found(space, ["mowers", "winter coats", "the doors", "zzqx 9981"], related=0) == {}
    # Each is one key away from `fender`, and only the first is in the dictionary.
    rules = found(space, ["gender", "dender"], related=0)
    assert rules["gender", "fender"].confidence < 0.9 < rules["dender", "fender"].confidence


def test_related_words_are_light_and_share_the_words_documents(space):
    rules = found(space, ["mower"])
    assert set(rules) == {("mower", "lawn"), ("mower", "cordless")}
    assert all(rule.relation == "related" and rule.weight <= 0.3 for rule in rules.values())


def test_entries_give_synonyms_and_keep_opposites_and_rival_brands_out(space, entries):
    entries += [
        ("mower", "rake", "synonym", 1, 0.6),
        ("mower", "hose", "synonym", 2, 0.1),
        ("mower", "cordless", "opposite", 1, 0.6),
        ("borden", "calder", "synonym", 1, 0.9),
        ("white", "ivory", "synonym", 1, 0.4),
    ]
    rules = found(space, ["mower", "borden", "white"])
    assert {pair: rule.relation for pair, rule in rules.items() if pair[0] == "mower"} == {
        ("mower", "rake"): "synonym",
        ("mower", "lawn"): "related",
    }
    assert ("borden", "calder") not in rules
    assert ("white", "ivory") not in rules


def test_abbreviations_that_the_text_defines_and_irregular_forms(tmp_path):
    lines = [f"{brand} sells the ground fault interrupter (GFI) in {c}." for brand in BRANDS for c in COLOURS]
    lines += ["A GFI for the garden.", "Ground fault interrupter for the kitchen.", "Steel knife", *TITLES]
    (tmp_path / "text.txt").write_text("\n".join(lines), encoding="utf-8")
    space = wk.build(tmp_path / "text.txt", document="line", language="en")
    rules = found(space, ["gfi", "ground fault interrupter", "knives"], related=0)
    assert rules["gfi", "ground fault interrupter"].relation == "abbreviation"
    assert rules["ground fault interrupter", "gfi"].relation == "abbreviation"
    assert rules["knives", "knife"].relation == "variant"


def test_a_row_counts_its_queries_and_the_documents_that_it_adds(space):
    log = {"kitchen facuet": 7, "facuet sprayer": 2, "hatchett": 400, "work bench": 1}
    table = wk.rules(space, log, related=0)
    assert [(row["word"], row["queries"], row["documents"]) for row in table] == [
        ("hatchett", 400, 1),
        ("work bench", 1, 20),
        ("facuet", 9, 20),  # `kitchen` finds the same titles without it
    ]
    assert table["example"][0] == "hatchett → Acme Camping Hatchet"


def test_a_pair_has_one_row_for_both_directions(tmp_path):
    lines = [*TITLES, *(f"{brand} Folding Steel Work Bench" for brand in BRANDS)]
    (tmp_path / "both.txt").write_text("\n".join(lines), encoding="utf-8")
    space = wk.build(tmp_path / "both.txt", document="line", language="en")
    [row] = wk.rules(space, ["work bench", "workbench"], tmp_path / "rules.tsv", related=0)
    written = {(rule.word, rule.neighbor): rule.weight for rule in wk.Review(tmp_path / "rules.tsv").rules()}
    assert written == {
        ("work bench", "workbench"): row["weight"],
        ("workbench", "work bench"): row["reverse"],
    }
    # Two rare words would outscore the common one.
    assert row["reverse"] < 0.5 < row["weight"]


def test_without_a_log_the_commonest_terms_stand_in(space, cli, tmp_path):
    titles = Path(space.model.sources[0]["path"]).read_text(encoding="utf-8").splitlines()
    (tmp_path / "long.txt").write_text("".join(f"{title}. " * 8 + "\n" for title in titles), encoding="utf-8")
    wk.build(tmp_path / "long.txt", output=tmp_path / "long.wk", language="en", document="line")
    rows = cli("rules", tmp_path / "long.wk").rows
    assert any({row["word"], row["neighbor"]} == {"lawn", "mower"} for row in rows)
    assert "related" not in wk.rules(space)["relation"]  # among titles they did harm


@pytest.mark.parametrize("force", [(), ("--force",)])
def test_a_second_run_loses_no_decision(space, cli, tmp_path, force):
    log, file = tmp_path / "log.txt", tmp_path / "rules.tsv"
    log.write_text("kitchen facuet\nhatchett\nlawnmower\n", encoding="utf-8")
    assert cli("rules", space.model.path, "--queries", log, "-o", file).code == 0
    review = wk.Review(file, space)
    review.reject("facuet", "faucet")
    review.accept("hatchett", "hatchet")
    log.write_text("kitchen facuet\nsteel work bench\n", encoding="utf-8")
    assert cli("rules", space.model.path, "--queries", log, "-o", file, *force).code == 0
    assert dict(review.decisions()) == {("facuet", "faucet"): "reject", ("hatchett", "hatchet"): "accept"}
    rules = [(rule.word, rule.neighbor) for rule in review.rules()]
    assert ("work bench", "workbench") in rules
    assert ("facuet", "faucet") not in rules
    assert (("lawnmower", "lawn mower") in rules) == (not force)
    before = file.read_bytes()
    cli("rules", space.model.path, "--queries", log, "-o", file, *force)
    assert file.read_bytes() == before


def test_another_reviews_rejections_count(space, tmp_path):
    wk.Review(tmp_path / "other.tsv", space).reject("mowers", "lawn")
    assert list(found(space, ["mower"], review=tmp_path / "other.tsv")) == [("mower", "cordless")]


def test_only_a_review_file_is_written_to(space, cli, tmp_path):
    log, notes = tmp_path / "log.txt", tmp_path / "notes.txt"
    for path in log, notes:
        path.write_text("kitchen facuet\nhatchett\n", encoding="utf-8")
    for output in log, notes, tmp_path / "missing" / "rules.tsv":
        assert cli("rules", space.model.path, "--queries", log, "-o", output, "--force").code == 2
    assert log.read_text("utf-8") == notes.read_text("utf-8") == "kitchen facuet\nhatchett\n"


LOGS = {
    "lines": 'oak, white\n12" pipe\noak, white\n\n2\n',
    "headed lines": 'Query\noak, white\n12" pipe\noak, white\n2\n',
    "counts last": 'oak, white\t2\n12" pipe\t1\n2\t1\n',
    "counts first": '2\toak, white\n1\t12" pipe\n1\t2\n',
    "trailing commas": '"oak, white",2,\n"12"" pipe",1,\n2,1,\n',
    "array": json.dumps(["oak, white", '12" pipe', "oak, white", "2"], indent=1),
    "uniq": '      2 oak, white\n      1 12" pipe\n      1 2\n',
    "csv": 'Day,Search term,Total searches\nMon,"oak, white",2\nTue,"12"" pipe",1\nTue,2,1\nWed,never,0\n',
    "ids": '1\toak, white\n2\t12" pipe\n3\toak, white\n4\t2\n',
    "json": "\n".join(
        json.dumps({"query": q, "count": n}) for q, n in [("oak, white", 2), ('12" pipe', 1), ("2", 1)]
    ),
}


@pytest.mark.parametrize("layout", LOGS)
def test_logs_as_people_keep_them(tmp_path, layout):
    (tmp_path / "log").write_text(LOGS[layout], encoding="utf-8")
    assert read_log(tmp_path / "log") == {"oak, white": 2, '12" pipe': 1, "2": 1}


def test_a_tally_of_a_million_has_no_space_before_it(tmp_path):
    (tmp_path / "log").write_text("1204000 oak\n     20 white oak\n", encoding="utf-8")
    assert read_log(tmp_path / "log") == {"oak": 1_204_000, "white oak": 20}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "no queries"),
        ("query\tcount\noak\tmany\n", "line 2"),
        ('{"a": 1}', "'query'"),
        ("?!", "a word"),
    ],
)
def test_a_bad_log_names_the_cause(space, tmp_path, text, cause):
    (tmp_path / "log").write_text(text, encoding="utf-8")
    with pytest.raises(wk.WordkinError, match=cause):
        wk.rules(space, tmp_path / "log")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("query,hits\noak,120\ncusion,0\n", {"oak": 1, "cusion": 1}),
        ("search_term,num_searches\noak,120\ncusion,3\n", {"oak": 120, "cusion": 3}),
        ("2024-01-01 10:00:00\toak\n2024-01-01 10:00:01\tcusion\n", {"oak": 1, "cusion": 1}),
        ("1234567 oak\n     12 cusion\n", {"oak": 1234567, "cusion": 12}),
        ("1234567 oak\n7654321 hinge\n", {"1234567 oak": 1, "7654321 hinge": 1}),
        ("Search term\noak\n", {"oak": 1}),
    ],
)
def test_results_times_and_headings_are_no_searches(tmp_path, text, expected):
    (tmp_path / "log").write_text(text, encoding="utf-8")
    assert read_log(tmp_path / "log") == expected


def test_numbers_under_an_unknown_heading_get_a_note(tmp_path, caplog):
    (tmp_path / "log").write_text("query,aantal\noak,120\nash,3\n", encoding="utf-8")
    with caplog.at_level("INFO", "wordkin"):
        assert read_log(tmp_path / "log") == {"oak": 1, "ash": 1}
    assert "column 2 (aantal)" in caplog.text


def test_a_log_in_pandas():
    frame = pytest.importorskip("pandas").DataFrame(
        {"query": ["oak", None, "ash", "oak"], "count": [3, 9, 2, 1]}
    )
    assert read_log(frame) == {"oak": 4, "ash": 2}
    queries = frame["query"].dropna()
    assert read_log(queries) == read_log(queries.value_counts()) == {"oak": 2, "ash": 1}


ASKED = {"oak door": 1200, "ash": 90, "elm bench": 90, "fir": 7, "yew": 5, "teak oil": 2, "box": 1, "pine": 1}
REMARKS = (
    "# ----------------------------------------\n# Shop\n#\n# ----------------------------------------\n\n"
)


def rows_of(row):
    return "".join(row.format(query=query, n=n, id=i) + "\n" for i, (query, n) in enumerate(ASKED.items()))


EXPORTS = {
    "grand total": f"{REMARKS}Search term,Event count\n,1396,Grand total\n" + rows_of("{query},{n}"),
    "several tables": f"{REMARKS}Day,Users\n1,5\n\nSearch Term,Total Unique Searches,Exits\n"
    + rows_of('{query},"{n:,}",5%')
    + ',"1,396",5%\n\nDay Index,Total Unique Searches\n1/1/24,1396\n',
    "another language": f"{REMARKS}Suchbegriff,Anzahl\n" + rows_of("{query},{n}"),
    "sorted by an unknown heading": "ID;Zoekterm;Results;Hits\n" + rows_of("{id};{query};{id}0;{n}"),
    "a wrapped array": json.dumps(
        {"searches": [{"search": q, "count": n} for q, n in ASKED.items()]}, indent=1
    ),
    "an aggregation": json.dumps(
        {
            "hits": {"hits": []},
            "aggregations": {"q": {"buckets": [{"key": q, "doc_count": n} for q, n in ASKED.items()]}},
        }
    ),
    "no heading and no number": "".join(
        f"s{i}f,United States,{q}\n" * n for i, (q, n) in enumerate(ASKED.items())
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_logs_as_analytics_tools_export_them(tmp_path, export):
    (tmp_path / "log").write_text(EXPORTS[export], encoding="utf-8")
    assert read_log(tmp_path / "log") == ASKED


def test_falling_ids_are_no_counts(tmp_path):
    rows = "".join(f"{100 - n},{query}\n" for n, query in enumerate(ASKED))
    (tmp_path / "log").write_text(f"row,query\n{rows}", encoding="utf-8")
    assert read_log(tmp_path / "log") == dict.fromkeys(ASKED, 1)


def test_counts_in_thousands_and_loose_accents(tmp_path):
    (tmp_path / "log").write_text("query\tcount\ncre\u0300me\t1,200\noak\t3\n", encoding="utf-8")
    assert read_log(tmp_path / "log") == {"cr\u00e8me": 1200, "oak": 3}


def test_slips_finds_every_near_word():
    chance = random.Random(0)
    words = sorted({"".join(chance.choices("abc", k=chance.randint(3, 8))) for _ in range(300)})
    firsts, seconds, chances = slips(words, words)
    pairs = {(words[a], words[b]): p for a, b, p in zip(firsts, seconds, chances, strict=True)}
    for a, b in product(words, words):
        if OSA.distance(a, b) <= (2 if min(len(a), len(b)) >= 6 else 1):
            assert (pairs[a, b] == 1) == (a == b)


def test_documents_are_counted_as_plain_python_counts_them(space):
    analyzer = Analyzer("en")
    documents = Documents(index_of(space.model, None, None)[0], analyzer)
    phrases = [
        ("60", "watt"),
        ("white", "doors"),
        ("faucet", "with", "sprayer"),
        ("hatchet",),
        ("oak", "goat"),
    ]
    held = [set(analyzer.terms(title)) for title in TITLES]
    expected = [sum(own.issuperset(analyzer.terms(" ".join(words))) for own in held) for words in phrases]
    assert documents.having(documents.terms(phrases)).tolist() == expected == [5, 4, 20, 1, 0]
    # The last word of one title does not stand beside the first of the next.
    pairs = documents.terms([("lawn", "mower"), ("mower", "acme")])
    assert np.array_equal(documents.side_by_side(pairs), [20, 0])


def test_a_report_s_own_rows_are_no_queries_and_a_stray_quote_takes_in_none(tmp_path):
    log = tmp_path / "log.tsv"
    log.write_text("query\tcount\n(not set)\t4\ntap\t5\nsum\t2\nTotal\t11\n", encoding="utf-8")
    assert read_log(log) == {"tap": 5, "sum": 2}
    log.write_text('query\tcount\n"big tap\t5\nsink\t2\npipe 1/2"\t1\n', encoding="utf-8")
    assert read_log(log) == {'"big tap': 5, "sink": 2, 'pipe 1/2"': 1}
