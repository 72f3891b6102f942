"""Defined abbreviations and split spellings, from the text to `Variants`."""

import random

import pytest

import wordkin as wk
from wordkin.counting import workers
from wordkin.model.model import Phrase
from wordkin.model.variants import Variants

FILLERS = [f"w{n}" for n in range(400)] + ["the", "of", "a"] * 30


def documents(*passages, seed=0, stop="."):
    """Each passage in a document of its own, between words that do not repeat."""
    chance = random.Random(seed)
    return [
        f"{' '.join(chance.choices(FILLERS, k=60))}{stop} {passage} {' '.join(chance.choices(FILLERS, k=60))}{stop}"
        for passage in passages
    ]


def built(texts, **options):
    return wk.build(texts=texts, **{"language": "en", "min_count": 1, **options})


def long_forms(space):
    return {(p.word, p.text) for p in space.model.phrases if p.kind != "split"}


def variants(space, typed):
    return [variant[:3] for variant in Variants(space.model).of(typed)]


def test_definitions_are_found_and_lookalikes_are_not():
    found = {
        "We took the mean body mass index (BMI)": ("bmi", "body mass index"),
        "CHD (coronary heart disease)": ("chd", "coronary heart disease"),
        "Against cardiovascular disease [CVD; n = 4]": ("cvd", "cardiovascular disease"),
        "With type 2 diabetes mellitus ( T2DM )": ("t2dm", "type 2 diabetes mellitus"),
        "An American Academy of Arts (AAA)": ("aaa", "american academy of arts"),
        "Some low-density lipoprotein \uff08LDL\uff09": ("ldl", "low-density lipoprotein"),
        "De Algemene wet bestuursrecht (Awb)": ("awb", "algemene wet bestuursrecht"),
        "Les États-Unis d'Amérique (EUDA)": ("euda", "états-unis d'amérique"),
    }
    refused = [
        "Kennedy International Airport (IATA: JFK)",
        "Prince Albert (Paris)",
        "In item (ii)",
        "Big town. Of note (BTON)",
        "Some other thing (so)",
        "An ABC channel (ABC)",
        "NASA (not a single answer was given)",
        "Far from home FFH",
    ]
    assert long_forms(built(documents(*found, *refused))) == set(found.values())


def test_text_without_punctuation_defines_at_a_first_use_that_is_not_the_last():
    texts = documents("body mass index bmi w1 bmi", "red old car roc", "fat w1 fruit and tea fat", stop="")
    assert long_forms(built(texts)) == {("bmi", "body mass index")}


def test_tokens_and_parses_have_brackets_too(tmp_path):
    tokens = ["We", "took", "body", "mass", "index", "(", "BMI", ")", "today", "."]
    rows = [
        f"{n}\t{t}\t{t}\t{'NOUN' if t.isalpha() else 'PUNCT'}\t_\t_\t0\troot\t_\t_"
        for n, t in enumerate(tokens, 1)
    ]
    (tmp_path / "a.conllu").write_text("\n".join(rows) + "\n\n", "utf-8")
    for space in built([tokens]), wk.build(tmp_path / "a.conllu", min_count=1, language="en"):
        assert long_forms(space) == {("bmi", "body mass index")}


def test_a_repeated_passage_defines_once():
    footer = "All rights lie with the National Press Office (NPO) and with no one else"
    assert variants(built(documents(*[footer] * 4)), "npo") == [("national press office", "long form", 1)]


TEXTS = documents(
    *["Body mass index (BMI)", "A body-mass index (BMI)", "BMI (body mass index)", "An odds ratio (OR)"],
    *["bath tub", "bath tub", "bath tub", "bath, tubs", "bath, tub", "a part", "a part"],
    *["bathtub apart bath-tub or or or or or or or"] * 6,
)


def test_variants_go_both_ways_and_take_any_form():
    space = built(TEXTS)
    assert variants(space, "BMI") == [("body mass index", "long form", 3)]
    assert variants(space, "Body-mass  index") == [("bmi", "abbreviation", 3)]
    assert variants(space, "bathtub") == [("bath-tub", "split", 6), ("bath tub", "split", 3)]
    assert variants(space, "bath tubs") == [("bath-tub", "joined", 6), ("bathtub", "joined", 6)]
    assert variants(space, "odds ratio") == [("or", "homograph", 1)]
    assert variants(space, "or") == variants(space, "apart") == variants(space, "mass index") == []


def test_a_listed_term_is_a_variant_with_a_row():
    space = built(TEXTS, terms=["body mass index", "bath tub"])
    [variant] = Variants(space.model).of("bmi")
    assert (space.words[variant.row], variant.frequency) == ("body mass index", 3)
    assert ("bath tub", "split", 3) in variants(space, "bathtub")


def test_phrases_are_the_same_from_a_merge_from_many_parts_and_from_the_disk(tmp_path, monkeypatch):
    whole = built(TEXTS, min_count=3).model.phrases
    assert Phrase("bathtub", "bath tub", "split", 3) in whole
    # No part has both `bathtub` and `bath tub`, or `bmi` three times.
    a, b, c = (built(some, min_count=3, mergeable=True) for some in (TEXTS[:2], TEXTS[2:11], TEXTS[11:]))
    wk.merge([a, b], output=tmp_path / "ab.wk")
    assert wk.merge([tmp_path / "ab.wk", c]).model.phrases == whole
    monkeypatch.setattr("wordkin.corpus.tokenizer.PASSAGE_BYTES", 2000)
    monkeypatch.setattr(workers.Workers, "slots", 5)
    built(TEXTS, min_count=3, output=tmp_path / "parts.wk")
    assert wk.load(tmp_path / "parts.wk").model.phrases == whole


@pytest.mark.parametrize("options", [{"window": 2}, {"stop_words": ["bmi"]}])
def test_no_variants_without_a_default_model_or_the_word(options):
    assert variants(built(TEXTS, **options), "body mass index") == []


def test_a_common_word_that_falls_into_two_by_chance_has_no_split():
    texts = documents(*["production"] * 150, *["product ion"] * 2, *["bathtub"] * 20, *["bath tub"] * 2)
    assert [p.text for p in built(texts).model.phrases] == ["bath tub"]
