"""The default model: repeats, damping, supported contexts, lemmas and names."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import wordkin as wk
from wordkin.building import tuned
from wordkin.building.folding import Forms, find_lemmas
from wordkin.corpus.forms import Dictionary
from wordkin.counting import workers
from wordkin.settings import Tokenizing

FOOTER = "This page was printed by the river otter press. All rights reserved. Write to us."
ANIMALS = {"dog": "barks", "cat": "purrs", "horse": "gallops", "rabbit": "hops", "tiger": "roars"}


def filler(chance, n=2):
    return " ".join(f"w{chance.randrange(400)}" for _ in range(n))


def english(n=1500, seed=0):
    """Sentences that never repeat, in which a word and its forms have the same contexts."""
    chance = random.Random(seed)

    def sentence():
        animal = chance.choice(list(ANIMALS))
        return chance.choice(
            [
                f"the {animal}{chance.choice(['', '', 's', chr(39) + 's'])} {ANIMALS[animal]} loudly",
                f"the {chance.choice(['Rex', 'Fido'])} {ANIMALS['dog']} loudly",
                f"a tall {chance.choice(['building', 'buildings', 'tower'])} stands",
                f"we {chance.choice(['build', 'built', 'builds'])} good roads",
                f"in {chance.choice(['the United', 'the United', 'unite', 'unites'])} land",
                f"some {chance.choice(['glass', 'glasses'])} broke",
            ]
        )

    return [f"{filler(chance)} {sentence()} {filler(chance)}." for _ in range(n)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "corpus.txt"
    path.write_text("".join(f"{text} {FOOTER}\n" for text in english()), "utf-8")
    return path


@pytest.fixture(scope="module")
def space(corpus):
    return wk.build(corpus, language="en")


def repeated_by_the_definition(documents):
    seen, count = set(), 0
    for sentences in documents:
        tokens, repeated = [word for sentence in sentences for word in sentence], set()
        spans, at = [(start, start + 8) for start in range(len(tokens) - 7)], 0
        for sentence in sentences:
            spans += [(at, at + len(sentence))] if 4 <= len(sentence) < 8 else []
            at += len(sentence)
        for start, stop in sorted(spans, key=lambda span: span[1]):
            if tuple(tokens[start:stop]) in seen:
                repeated.update(range(start, stop))
            seen.add(tuple(tokens[start:stop]))
        count += len(repeated)
    return count


def test_repeats_are_those_of_the_definition():
    chance = random.Random(0)
    documents = [
        [chance.choices("abc", k=chance.randrange(1, 11)) for _ in range(chance.randrange(1, 4))]
        for _ in range(300)
    ]
    texts = [" ".join(" ".join(sentence) + "." for sentence in document) for document in documents]
    summary = wk.build(texts=texts).model.summary
    assert 0 < summary["repeated"] == repeated_by_the_definition(documents) < summary["tokens"]


def test_a_footer_counts_once_and_its_words_keep_their_frequency(space):
    assert space.frequency("otter") == 1500
    assert {row["context"]: row["count"] for row in space.collocates("otter", weighting="count")} == {
        "left:the": 1,
        "left:river": 1,
        "right:press": 1,
        "right:all": 1,
    }


def test_a_document_has_the_say_of_the_root_of_its_count():
    """`x` is beside `near` 9 times in one document, and beside `far` once in each of 3."""
    texts = [" ".join(f"a{n} b{n} x near c{n} d{n}" for n in range(9))]
    texts += [f"e{n} x far f{n}" for n in range(3)] + [f"g{n} far h{n}" for n in range(6)]
    weights = {row["context"]: row for row in wk.build(texts=texts, min_count=1).explain("x", "x").evidence}
    assert (weights["right:near"]["count1"], weights["right:far"]["count1"]) == (9, 3)
    assert weights["right:near"]["weight1"] == weights["right:far"]["weight1"]


@pytest.mark.parametrize(
    ("form", "word"),
    [("dogs", "dog"), ("Dog's", "dog"), ("built", "build"), ("buildings", "building"), ("towers", "tower")]
    + [(own, own) for own in ("building", "united", "glasses")],
)
def test_a_form_finds_its_lemma_unless_it_has_a_life_of_its_own(space, form, word):
    assert space.resolve(form) == word


def test_the_answer_says_which_word_it_is_for(space, caplog):
    with caplog.at_level("INFO"):
        assert space.most_similar("dogs") == space.most_similar("dog")
    assert [record.message for record in caplog.records] == ["'dogs' counts as 'dog'."]


def test_lines_show_every_form(space):
    found = wk.lines(space, "dogs", k=None)
    assert {line.parts[1] for line in found} == {"dog", "dogs", "dog's"}
    assert found.total == space.frequency("dog")


@pytest.mark.parametrize("options", [{"keep_forms": True}, {"window": 2}])
def test_forms_can_be_kept(corpus, options):
    assert {"dog", "dogs", "dog's"} <= set(wk.build(corpus, language="en", **options).words)


@pytest.mark.parametrize(("language", "folds"), [("fr", True), ("en", False)])
def test_unlike_contexts_keep_a_plural_apart_unless_its_neighbours_agree_with_it(language, folds):
    words = [*(f"w{n}" for n in range(300)), "table", "tables", "action", "actions"]
    seen = np.full(len(words), 100)
    _, lemmas = find_lemmas(
        Forms(words, seen, np.zeros(len(words)), seen),
        Dictionary(Tokenizing(language=language)),
        lambda _: lambda forms, lemmas: np.where(forms == lemmas + 1, 0.1, 0.2),
    )
    assert lemmas[300:].tolist() == ([300, 300, 302, 302] if folds else [300, 301, 302, 303])


def test_forms_fold_without_a_dictionary():
    chance = random.Random(0)
    stems = [
        "".join(chance.choices("bdgklmnprst", k=2)) + "o" + chance.choice("klmn") + "e" for _ in range(80)
    ]
    stems = list(dict.fromkeys(stems))

    def sentence():
        n = chance.randrange(len(stems))
        ending = chance.choice(["", "", "ya"])
        cue = n if (n, ending) != (0, "ya") else "other"  # one word only looks like a form
        return f"{filler(chance)} left{cue} {stems[n]}{ending} right{cue} {filler(chance)}"

    space = wk.build(texts=[sentence() for _ in range(12_000)], language="und")
    assert [space.resolve(stem + "ya") for stem in stems] == [stems[0] + "ya", *stems[1:]]


def test_a_name_is_set_back_beside_an_ordinary_word_and_not_beside_a_name(space):
    why = space.explain("dog", "rex")
    assert "'rex' is used as a name" in why.rule
    assert sum(row["score"] for row in why.evidence) == pytest.approx(why.score)
    assert why.score < 0.75 * space.score("fido", "rex")


def test_names_are_known_in_lower_case():
    chance = random.Random(0)
    ordinary = ["house", "table", "river", "stone", "garden", "window", "letter", "market", "winter"]
    texts = [" ".join(chance.choices([*ordinary, "zxorbin"], k=3)) for _ in range(300)]
    model = wk.build(texts=texts, language="en").model
    assert [word for word, name in zip(model.words, model.arrays["names"], strict=True) if name] == [
        "zxorbin"
    ]


@pytest.mark.parametrize("pair", [("dog", "cat"), ("the", "a"), ("otter", "river")])
def test_lines_confirm_the_counts_of_an_explanation(space, pair):
    rows = [row for row in space.explain(*pair).evidence if row["view"] != "reduced"]
    checked = Counter()
    for row in rows[:25] + rows[-25:]:
        for word, count in zip(pair, (row["count1"], row["count2"]), strict=True):
            if count is not None:
                assert wk.lines(space, word, k=1, context=row["context"], view=row["view"]).total == count
                checked[row["view"]] += 1
    assert checked.keys() == {"primary", "wide"}


def test_lines_find_the_forms_of_a_context_that_is_no_head_word(corpus):
    space = wk.build(corpus, language="en", max_words=18)
    assert "tiger" not in space.words
    written = sum(" the tiger" in text for text in english())
    assert (
        wk.lines(space, "the", "right:tigers").total == wk.lines(space, "the", "right:tiger").total >= written
    )


def test_decisions_on_forms_yield_to_one_on_their_lemmas(space, tmp_path):
    rows = [
        "dogs cats reject",
        "dog cat accept",
        "tigers cats accept",
        "tiger's cat reject",
        "horses dogs accept",
    ]
    path = tmp_path / "review.tsv"
    path.write_text("\n".join(["word neighbor decision", *rows]).replace(" ", "\t"), "utf-8")
    listed = {word: dict(space.most_similar(word, 30, review=path)) for word in ("dog", "tiger", "horse")}
    assert ("cat" in listed["dog"], "cat" in listed["tiger"], "dog" in listed["horse"]) == (True, False, True)
    assert "cat" in dict(space.most_similar("tiger", 30))


def test_folding_is_no_change_of_use(space, corpus):
    assert max(wk.compare(space, wk.build(corpus, language="en", keep_forms=True))["change"]) < 1e-9


def test_narrow_counts_are_exported_as_integers(space, tmp_path):
    space.save(tmp_path / "m.wk")
    wk.export(tmp_path / "m.wk", tmp_path / "m.mtx")
    assert "integer" in (tmp_path / "m.mtx").read_text("utf-8").partition("\n")[0]


def test_a_merge_scores_as_one_build():
    texts = english()
    parts = [wk.build(texts=some, language="en", mergeable=True) for some in (texts[:400], texts[400:])]
    merged, whole = wk.merge(parts), wk.build(texts=texts, language="en")
    assert (merged.words, merged.model.folded) == (whole.words, whole.model.folded)
    assert (merged.counts != whole.counts).nnz == 0
    np.testing.assert_array_equal(merged.thesaurus(5).scores, whole.thesaurus(5).scores)


def test_counting_in_many_parts_gives_the_same_files(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.corpus.tokenizer.PASSAGE_BYTES", 9000)
    texts = [f"{text} {FOOTER}" for text in english()]
    wk.build(texts=texts, language="en", output=tmp_path / "whole.wk")
    monkeypatch.setattr(workers.Workers, "slots", 5)
    wk.build(texts=texts, language="en", output=tmp_path / "parts.wk", threads=1)
    whole, parts = (sorted(f.name for f in (tmp_path / name).iterdir()) for name in ("whole.wk", "parts.wk"))
    assert whole == parts


def test_a_saved_model_gives_the_same_evidence(space, tmp_path):
    space.save(tmp_path / "m.wk")
    loaded = wk.load(tmp_path / "m.wk")
    assert list(loaded.explain("the", "dogs").evidence) == list(space.explain("the", "dogs").evidence)
    assert max(row["count1"] or 0 for row in loaded.explain("the", "dog").evidence) > 255  # so it was escaped
    assert loaded.counts.dtype == np.int64
    assert (loaded.counts != space.counts).nnz == 0


def test_with_too_many_forms_the_rarest_go(monkeypatch):
    monkeypatch.setattr(tuned, "MOST_FORMS", 100)
    space = wk.build(texts=english(), language="en")
    frequencies = Counter(word.strip(".").lower() for text in english() for word in text.split())
    assert space.model.summary["least_count"] == sorted(frequencies.values())[-101] + 1
    assert "dog" in space.words


def test_a_default_model_of_format_1_gives_the_answers_that_it_gave():
    """The model and the answers were written by wordkin 0.1.0."""
    path = Path(__file__).parent / "format-1-default.wk"
    space, gave = wk.load(path), json.loads(path.with_suffix(".json").read_text("utf-8"))
    for word, neighbors in gave["neighbors"].items():
        assert space.most_similar(word, 4) == [tuple(pair) for pair in neighbors]
    assert space.score("kind3w0", "kind3w1", measure="lin") == pytest.approx(gave["lin"], rel=1e-12)
    columns = "context", "group", "count1", "count2", "score"
    evidence = space.explain("kind3w0", "kind3w1").evidence
    assert [[row[column] for column in columns] for row in evidence] == gave["evidence"]
    assert space.resolve("kind3w0's") is None
    assert wk.merge([space]).most_similar("kind3w0", 1)[0][0].startswith("kind3w")
