"""Phrases, sketches and examples, on corpora small enough to count by eye."""

import csv
import logging
import math
import random
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import wordkin as wk
from wordkin.concordance import corpus_files, indexing
from wordkin.corpus import tokenizer

PARSED = [
    "Banks/bank/NOUN/2/nsubj charge/charge/VERB/0/root high/high/ADJ/4/amod fees/fee/NOUN/2/obj ././PUNCT/2/punct",
    "They/they/PRON/2/nsubj charged/charge/VERB/0/root him/he/PRON/2/obj with/with/ADP/5/case theft/theft/NOUN/2/obl",
    "Police/police/NOUN/2/nsubj drop/drop/VERB/0/root false/false/ADJ/4/amod charges/charge/NOUN/2/obj",
    "It/it/PRON/3/nsubj was/be/AUX/3/cop high/high/ADJ/0/root",
]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "wordkin")
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def built(*documents, **options):
    Path("c.txt").write_text("\n".join(documents), "utf-8")
    return wk.build("c.txt", **{"min_count": 1, "document": "line", "language": "en", **options})


def parsed(**options):
    rows = []
    for sentence in PARSED * 3 + PARSED[:1]:
        for n, word in enumerate(sentence.split(), 1):
            form, lemma, tag, head, label = word.split("/")
            rows.append("\t".join([str(n), form, lemma, tag, "_", "_", head, label, "_", "_"]))
        rows.append("")
    Path("c.conllu").write_text("\n".join(rows), "utf-8")
    return wk.build("c.conllu", **{"min_count": 1, "language": "en", **(options or {"context": "syntax"})})


def matches(space, phrase, **options):
    return [line.parts[1] for line in wk.lines(space, phrase, k=None, **options)]


# Lines


def test_phrases_agree_with_a_regular_expression(monkeypatch):
    monkeypatch.setattr(tokenizer, "PASSAGE_BYTES", 200)
    rng = random.Random(0)
    gaps = [" "] * 8 + [", ", ". ", " (", "\t"]
    documents = ["".join(rng.choice("abcd") + rng.choice(gaps) for _ in range(90)) for _ in range(12)]
    space = built(*documents, window=2)
    for phrase, pattern in {
        "a b": "a b",
        "A * c": r"a \w c",
        "* d *": r"\w d \w",
        "a b|c d": "a [bc] d",
        "a b | b a": "a b|b a",
        "a (b": r"a \(b",
        "a, * b": r"a, \w b",
    }.items():
        expected = re.findall(f"(?=({pattern}))", "\n".join(documents))
        assert matches(space, phrase) == expected != [], phrase


def test_a_phrase_matches_any_form_outside_repeated_passages():
    footer = "Our dogs and cats are for sale in the yard."
    space = built(footer, "A dog and cat met.", "Two dogs, and cats too.", footer, "The dog's bowl.")
    assert matches(space, "dog and cats") == ["dogs and cats", "dog and cat"]
    assert len(matches(space, "dog")) == 5


def test_rare_words_terms_and_abbreviations():
    space = built(
        "the U.S. army",
        "us u s",
        "ice cream cones",
        "ice cream",
        "the yak",
        window=1,
        min_count=2,
        terms=["ice cream"],
    )
    assert "yak" not in space
    assert matches(space, "Yak") == ["yak"]
    assert matches(space, "U.S.") == ["U.S"]
    assert matches(space, "ice cream cones") == ["ice cream cones"]
    assert matches(space, "yak the") == []
    for typed, message in (
        ("zebra", "not in the corpus"),
        ("ya*", "whole word"),
        ("* *", "no word to look for"),
    ):
        with pytest.raises(wk.UnknownWordError, match=message):
            wk.lines(space, typed)


def test_a_token_may_hold_the_punctuation_of_a_phrase(caplog):
    space = built("The fox ran. The hen sat.", window=1, tokenizer="whitespace")
    assert matches(space, "ran. the") == ["ran. The"]
    assert matches(space, "the zebra") == []
    assert "The corpus has no 'zebra'" in caplog.text


def test_a_parse_has_phrases_and_parts_of_speech():
    space = parsed()
    assert matches(space, "charged * fee") == ["charge high fees"] * 4
    assert matches(space, "fees *") == []  # a full stop is no word
    assert matches(space, "was") == ["was"] * 3
    assert matches(space, "charge", pos="n") == matches(space, "charge/NOUN") == ["charges"] * 3
    with pytest.raises(wk.WordkinError, match="no tags"):
        wk.lines(built("a b"), "a", pos="NOUN")


def test_sorting_goes_outwards_from_the_match():
    space = built("b a x zoo", "a B x École", "c a x ant b", "x ant a", "z c x", window=1)
    assert [line.line for line in wk.lines(space, "x", sort="right")] == [5, 4, 3, 2, 1]
    assert [line.line for line in wk.lines(space, "x", sort="left")] == [4, 1, 3, 2, 5]
    assert [line.line for line in wk.lines(space, "x", sort="left", start=1, k=2)] == [1, 3]


def test_where_chooses_documents():
    Path("c.csv").write_text("year,party,text\n1900,Whig,a river\n1950,Tory,the river\n2000,Green,a hill\n")
    space = wk.build("c.csv", window=1, min_count=1)
    assert [line.text for line in wk.lines(space, "river", where="year=1940..1999")] == ["the river"]
    assert wk.examples(space, "river", where={"party": "Whig"})["sentence"] == ["a river"]
    assert wk.lines(space, "river", where="party=Green").total == 0
    for where, message in ("party=Wig", "Did you mean 'Whig'"), ("colour=red", "no column 'colour'"):
        with pytest.raises(wk.WordkinError, match=message):
            wk.lines(space, "river", where=where)


def test_files_hold_every_line_as_text(cli):
    built(*['=1+1 fox, "said" é'] * 25, window=1, output="m.wk")
    for name in "l.csv", "l.xlsx":
        assert cli("lines", "m.wk", "fox", "-o", name).code == 0
        assert "--force" in cli("lines", "m.wk", "fox", "-o", name).err
    with Path("l.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[25] == ["c.txt", "25", "'=1+1 ", "fox", ', "said" é']
    last = openpyxl.load_workbook("l.xlsx").active[26]
    assert [cell.value for cell in last] == ["c.txt", 25, "=1+1 ", "fox", ', "said" é']
    assert last[2].data_type == "s"
    assert "End it in" in cli("lines", "m.wk", "fox", "-o", "l.doc").err
    assert "would change the input" in cli("lines", "m.wk", "fox", "-o", "c.txt", "--force").err


def test_of_many_files_only_those_shown_are_made_and_a_change_is_still_seen(monkeypatch):
    Path("c").mkdir()
    for n in range(30):
        Path(f"c/{n}.txt").write_text(f"a fox {n}")
    wk.lines(wk.build("c", window=1, output="m.wk"), "fox")
    made, make = [], corpus_files._recorded
    monkeypatch.setattr(corpus_files, "_recorded", lambda *arguments: made.append(1) or make(*arguments))
    monkeypatch.setattr(indexing, "MANY_FILES", 10)
    assert wk.lines("m.wk", "fox", k=2).total == 30
    assert len(made) == 2
    Path("c/29.txt").write_text("a dog 29")
    with pytest.raises(wk.WordkinError, match=r"29\.txt' has changed"):
        wk.lines("m.wk", "fox", k=2)


def test_an_indexed_corpus_is_asked_without_loading_numba():
    wk.lines(built("A fox ran.", output="m.wk"), "fox")
    asked = "wk.lines('m.wk', 'fox ran'), wk.sketch('m.wk', 'fox'), wk.examples('m.wk', 'fox')"
    subprocess.run(
        [sys.executable, "-c", f"import sys, wordkin as wk; {asked}; assert 'numba' not in sys.modules"],
        check=True,
    )


# Sketches


def under(table, *columns):
    return {tuple(row[name] for name in columns) for row in table}


def test_the_noun_is_told_from_the_verb_with_or_without_the_corpus(caplog):
    space = parsed()
    expected = {
        ("VERB", "objects of charge", "fee", 4),
        ("VERB", "subjects of charge", "bank", 4),
        ("VERB", "charge with …", "theft", 3),
        ("NOUN", "adjectives that describe charge", "false", 3),
        ("NOUN", "verbs with charge as object", "drop", 3),
    }
    table = wk.sketch(space, "charge")
    assert under(table, "pos", "heading", "collocate", "count") == expected
    assert table["score"][0] == pytest.approx(14 + math.log2(2 * 4 / (7 + 4)))
    assert table["phrase"][0] == "Banks charge high fees"
    assert set(wk.sketch(space, "charge/NOUN")["collocate"]) == {"false", "drop"}
    assert wk.sketch(space, "charge", relation="obj-inv")["collocate"] == ["fee"]
    with pytest.raises(wk.WordkinError, match=r"no ADJ.*seen as NOUN, VERB"):
        wk.sketch(space, "charge", pos="ADJ")
    Path("c.conllu").unlink()
    assert under(wk.sketch(space, "charge"), "pos", "heading", "collocate", "count") == expected
    assert "counts alone" in caplog.text


def drinks():
    rng, others = random.Random(0), [f"{a}{b}o" for a in "bcdfghjk" for b in "lmnprstv"]
    pairs = ["strong tea"] * 20 + ["powerful engine"] * 20 + ["strong man", "powerful man"] * 10
    return [" ".join([*rng.sample(others, 6), "the", pair, "of", *rng.sample(others, 6)]) for pair in pairs]


@pytest.mark.parametrize(
    "options",
    [{}, {"window": 5}, {"context": "sentence"}, {"context": "document"}, {"window": 2, "order": 2}],
    ids=str,
)
def test_every_collocate_opens_its_lines(options):
    space = built(*drinks(), **options)
    table = wk.sketch(space, "strong")
    assert {
        ("words to the right of strong", "tea", 20),
        ("common words to the left of strong", "the", 30),
    } <= under(table, "heading", "collocate", "count")
    assert not {"the", "of"} & {row["collocate"] for row in table if not row["heading"].startswith("common")}
    for row in table:
        found = wk.lines(space, "strong", row["context"], k=None)
        assert sum(len(line.partners) for line in found) == row["count"]


@pytest.mark.parametrize(
    "options",
    [
        {"context": "syntax"},
        {"context": "syntax", "split_pos": True},
        {"context": "syntax", "drop_relation": True},
        {"window": 2, "lemmas": True},
        {
            "context": "syntax",
            "max_words": 1,
            "max_contexts": 1,
        },  # the other collocates are too rare for these two
        {"window": 2, "lemmas": True, "max_words": 1, "max_contexts": 1},
    ],
    ids=str,
)
def test_every_collocate_of_a_parse_opens_its_lines(options):
    space = parsed(**options)
    table = wk.sketch(space, "charge")
    assert len(table) >= 3
    for row in table:
        assert wk.lines(space, row["word"], row["context"], pos=row["pos"]).total == row["count"]


def test_a_collocate_that_is_twice_in_a_window_counts_twice_on_one_line():
    space = built(*drinks(), "bad bad tea", "a bad tea")
    assert ("left:bad", 3) in under(wk.sketch(space, "tea", min_count=1), "context", "count")
    assert [len(line.partners) for line in wk.lines(space, "tea", "left:bad")] == [2, 1]


def test_the_difference_of_two_words(cli):
    space = built(*drinks(), output="m.wk")
    table = wk.sketch(space, "strong", "powerful", min_count=8)
    assert {("strong", "tea", 20, 0), ("powerful", "engine", 0, 20), ("both", "man", 10, 10)} <= under(
        table, "goes_with", "collocate", "count1", "count2"
    )
    outcome = cli("sketch", "m.wk", "strong", "powerful", "--format", "table")
    assert re.search(r"tea +20 +0 the strong tea of", outcome.out)
    assert "A parse would add" in outcome.err
    assert "one word" in cli("sketch", "m.wk", "strong", "Strong").err


def test_counts_from_elsewhere_have_a_sketch():
    space = wk.Space.from_counts([[9, 1], [1, 9]], ["eat", "drink"], ["bread", "tea"], ["obj-inv", "obj-inv"])
    table = wk.sketch(space, "drink", k=1)
    assert under(table, "heading", "collocate") == {("objects of drink", "tea")}


# Examples


def test_examples_are_whole_sentences_as_they_were_written():
    sentences = [
        "“Did Dr. J. Smith see the  fox (a red one)?”",
        "The fox crossed into the U.S. last night.",
        '"A fox costs $3.50 there!"',
        "«Un fox est là ! »",
    ]
    space = built(*(f"Rain fell all day. {sentence} Then the sun came out." for sentence in sentences))
    table = wk.examples(space, "fox")
    assert sorted(table["sentence"]) == sorted(sentences)
    assert {row["sentence"][row["start"] : row["end"]] for row in table} == {"fox"}


def test_good_examples_come_first_and_from_different_documents():
    good = [
        "The fox ran across the field in the morning. A fox will eat almost anything that it finds.",
        "Every hungry fox hunts for mice under the snow.",
    ]
    poor = [
        "A fox.",
        "See fox | 12 | 13 [3] at x=4 for the fox.",
        "The fox " + "and the hound " * 15 + "ran.",
        "Fox news",
    ]
    table = wk.examples(built(*poor, *good, good[1]), "fox", k=6)
    assert set(table["line"][:2]) == {5, 6}
    assert len(set(table["line"][:5])) == 5
    assert len(set(table["sentence"])) == 6
    assert "Fox news" not in table["sentence"]


def test_an_example_of_a_collocate_has_it_in_its_own_sentence():
    apart = "We all went for a long walk to the old bank. River boats came by."
    space = built(apart, "A bank (river).", window=2)
    assert wk.lines(space, "bank", "river").total == 2
    assert wk.examples(space, "bank", "river", k=1)["sentence"] == ["A bank (river)."]


def test_examples_of_one_sense(cli):
    river, money = (
        "The boat drifted to the bank of the river.",
        "The clerk paid a loan at the bank with cash.",
    )
    others = [f"{n} boats drifted down the river to a shore." for n in range(9)]
    others += [f"{n} clerks paid cash for a loan from a lender." for n in range(9)]
    space = built(
        river, money, *others, *(f"Item {n} is not so very new." for n in range(200)), window=5, output="m.wk"
    )
    assert wk.examples(space, "bank", near="left:loan")["sentence"] == [money]
    assert wk.examples(space, "bank", like="shore", unlike="lender")["sentence"] == [river]
    assert wk.examples(space, "bank", like="lender", unlike="shore")["sentence"] == [money]
    assert wk.examples(space, "bank", "cash")["sentence"] == [money]
    assert "[bank] of the river." in cli("examples", "m.wk", "bank", "--format", "table").out
    with pytest.raises(wk.WordkinError, match="near: 'rivre' is not in the corpus"):
        wk.examples(space, "bank", near="rivre")


def test_a_parse_keeps_its_spacing():
    rows = [
        ("1", "«", "SpaceAfter=No"), ("2", "Vin", "_"), ("3-4", "du", "_"), ("3", "de", "_"), ("4", "le", "_"),
        ("5", "pays", "_"), ("6", "!", "SpaceAfter=No"), ("7", "»", "_"),
    ]  # fmt: skip
    Path("c.conllu").write_text(
        "".join(f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for n, form, misc in rows), "utf-8"
    )
    space = wk.build("c.conllu", window=1, min_count=1)
    assert wk.examples(space, "vin")["sentence"] == ["«Vin du pays !»"]
    assert matches(space, "le") == ["du"]


# Messages


def test_an_unknown_word_is_given_its_true_cause():
    text, syntax = built("the U.S. army", window=1, min_count=1), parsed()
    lemmas, split = parsed(window=2, lemmas=True, min_count=2), parsed(context="syntax", split_pos=True)
    for space, word, cause in [
        (text, "U.S.", "reads it as 'u', 's'"),
        (text, "army/NOUN", "no parts of speech"),
        (lemmas, "was", "counts lemmas, so ask for 'be'"),
        (lemmas, "a.b", "Rare words"),
        (syntax, "was", "leaves out the verb 'be'"),
        (syntax, "with", "only nouns, verbs"),
        (syntax, "charge/VERB", "--pos.*--split-pos"),
        (split, "charge/ADJ", "has 'charge/NOUN', 'charge/VERB'"),
    ]:
        with pytest.raises(wk.UnknownWordError, match=cause):
            space.most_similar(word)


def test_an_unknown_relation_gets_a_short_message():
    relations = ["obj", "obj-inv", *(f"obl_p{n}" for n in range(3000))]
    space = wk.Space.from_counts(
        [[1] * len(relations)], ["a"], [f"{name}:b" for name in relations], relations
    )
    with pytest.raises(wk.WordkinError, match=r"from: obj, or one with a prep.*Did you mean obj\?") as caught:
        space.collocates("a", relation="object")
    assert len(str(caught.value)) < 200


def test_a_parser_with_other_labels_is_refused_before_it_parses(cli):
    pipeline = pytest.importorskip("spacy").blank("de")
    parser = pipeline.add_pipe("parser")
    for label in "sb", "oa":
        parser.add_label(label)
    pipeline.initialize()
    pipeline.to_disk("tiger")
    Path("c.txt").write_text("Hunde jagen Katzen.")
    for command in ("build", "--context", "syntax", "-o", "m.wk"), ("parse", "-o", "p.conllu"):
        outcome = cli(*command, "c.txt", "--parser", "tiger")
        assert outcome.code == 2
        assert "gives relations such as 'oa', 'sb'" in outcome.err
    assert (
        cli("parse", "c.txt", "--parser", "tiger", "--any-labels", "-o", "p.conllu", "--threads", 1).code == 0
    )
