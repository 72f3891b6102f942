"""The text of the exports for search engines. tests/engines shows what the engines make of it."""

import logging
import re
from pathlib import Path

import pytest

import wordkin as wk

RULES = """\
word\tneighbor\tdecision\trelation\tweight\treverse
fridge\trefrigerator\t\tsynonym\t0.8\t0.3
fridge\tfreezer\taccept\trelated\t0.07
fridge\toven\treject\trelated\t0.07
fridge\tice box\taccept\tsynonym\t0.2
wi-fi\twifi\t\tvariant\t1
walkin\twalk in\t\tvariant\t0.9
hot\tcold
"""


@pytest.fixture
def export(plain, tmp_path, caplog):
    caplog.set_level(logging.INFO, "wordkin")

    def export(to, rules=RULES, scorer=plain, **options):
        (tmp_path / "rules.tsv").write_text(rules, "utf-8")
        wk.export(scorer, tmp_path / "out.txt", to, review=tmp_path / "rules.tsv", force=True, **options)
        return (tmp_path / "out.txt").read_text("utf-8")

    return export


def lines(text, *keys):
    return [line for line in text.splitlines() if line.partition(" =>")[0] in keys]


def test_solr_has_a_weight_on_every_word(export):
    assert lines(export("solr"), "fridges", "refrigerator", "walkin", "wi fi", "hot") == [
        "fridges => fridges, refrigerator|0.8, freezer|0.07, ice|0.2 box|0.2",
        "refrigerator => refrigerator, fridge|0.3",
        "walkin => walkin, walk|0.9",
        "wi fi => wi, fi, wifi",
    ]


@pytest.mark.parametrize("relation", ["opposite", "Antonym", "broader", "related", "see also"])
def test_an_accepted_pair_of_another_relation_is_no_synonym(export, relation, caplog):
    rules = (
        "word\tneighbor\tdecision\trelation\tweight\nsofa\tcouch\taccept\n"
        f"hot\tcold\taccept\t{relation}\nwet\tdry\taccept\t{relation}\t0.1\n"
    )
    assert lines(export("solr", rules), "sofa", "hot", "wet") == [
        "sofa => sofa, couch",
        "wet => wet, dry|0.1",
    ]
    assert "'hot' → 'cold'" in caplog.text
    assert lines(export("opensearch", rules), "sofa", "hot", "wet") == ["sofa => sofa, couch"]


def test_weighted_rules_add_no_stem_twice(export):
    rules = "word\tneighbor\tdecision\tweight\ntv\ttelevisions\t\t0.2\ntv\ttelevision\t\t0.9\ndrill\tdrills\t\t1\n"
    assert lines(export("solr", rules), "tv", "drill") == ["drill => drill", "tv => tv, television|0.9"]


def test_the_field_type_in_the_file_is_the_manuals(export):
    manual = (Path(__file__).parents[2] / "docs" / "engines.md").read_text("utf-8")
    printed = re.search(r"(?s)<fieldType.*?</fieldType>", manual)[0]
    assert printed in re.sub(r"(?m)^# ", "", export("solr"))
    dutch = export("solr", language="nl")
    assert 'language="Dutch"' in dutch
    assert 'name="stop"' not in dutch


def test_pairs_with_no_weight_make_an_ordinary_file(export):
    assert export("solr", "NASA\tspace agency\taccept\nwi-fi\t1,000\taccept\n").splitlines() == [
        "# Synonyms written by wordkin",
        "nasa => nasa, space agency",
        r"wi fi => wi fi, 1\,000",
    ]


@pytest.mark.parametrize("to", ["elasticsearch", "opensearch"])
def test_engines_without_weights_get_only_safe_rules(export, to, caplog):
    assert lines(export(to), "fridge", "refrigerator", "wi fi") == [
        "fridge => fridge, refrigerator, ice box",
        "wi fi => wi fi, wifi",
    ]
    assert "Left out 2 rules" in caplog.text
    with pytest.raises(wk.WordkinError, match="none of these rules is safe"):
        export(to, "word\tneighbor\tdecision\tweight\ncar\tbus\t\t0.1\n")
    with pytest.raises(wk.WordkinError, match="unreviewed applies to solr and querqy"):
        export(to, unreviewed=True)


def test_querqy(export, caplog):
    text = export("querqy", RULES + 'a:b\tc\taccept\nצה"ל\tarmy #1*\taccept\n')
    assert (
        "\nfridges =>\n  SYNONYM(0.8): refrigerator\n  SYNONYM(0.07): freezer\n  SYNONYM(0.2): ice box\n"
        in text
    )
    assert "\nwi fi =>\n  SYNONYM: wifi\n\nwi-fi =>\n  SYNONYM: wifi\n" in text
    assert '\nצה\\"ל =>\n  SYNONYM: army 1\n' in text
    assert "a:b" not in text
    assert "'a:b'" in caplog.text


def test_neighbours_come_only_when_asked_and_then_weakly(plain, export, tmp_path):
    with pytest.raises(wk.WordkinError, match="wordkin rules"):
        wk.export(plain, tmp_path / "none.txt", "solr")
    (first, _), (second, _), (third, _) = plain.most_similar("car", 3)
    rejected = f"car\t{first}\treject\n"
    with pytest.raises(wk.WordkinError, match="No pair has been accepted"):
        export("solr", rejected)
    text = export(
        "solr", f"{rejected}car\t{third}\taccept\nw1\tw2\taccept\n", k=3, words=["car"], unreviewed=True
    )
    assert lines(text, "car", "w1") == [f"car => car, {third}, {second}|0.03"]


def test_many_rules_for_a_word_limit_the_length_of_a_query(plain, tmp_path, caplog):
    caplog.set_level(logging.INFO, "wordkin")
    wk.export(plain, tmp_path / "s.txt", "solr", k=20, words=["w1"], exclude=["cats"], unreviewed=True)
    assert "a query of over 48 words" in caplog.text


def test_a_tag_is_no_part_of_a_rule(export, tmp_path):
    token = "{}\t{}\t{}\tNOUN\t_\t_\t0\troot\t_\t_\n"
    (tmp_path / "c.conllu").write_text(
        (token.format(1, *["car"] * 2) + token.format(2, *["auto"] * 2) + "\n") * 9
    )
    tagged = wk.build(tmp_path / "c.conllu", window=1, split_pos=True, min_count=1)
    assert lines(export("solr", "car\tauto\taccept\n", tagged), "car") == ["car => car, auto"]
