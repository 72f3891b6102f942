"""Each kind of context, from files to a model."""

import gzip

import numpy as np
import pytest

import wordkin as wk

UD = (
    "Dogs=dog/NOUN/2/nsubj ate=eat/VERB/0/root raw/ADJ/4/amod meat/NOUN/2/obj",
    "meat/NOUN/3/nsubj:pass be/AUX/3/aux:pass eaten=eat/VERB/0/root by/ADP/5/case cats=cat/NOUN/3/obl:agent",
    "Plants=plant/NOUN/2/nsubj plant/VERB/0/root",
)
CLEARNLP = (
    "Dogs=dog/NOUN/2/nsubj ate=eat/VERB/0/ROOT raw/ADJ/4/amod meat/NOUN/2/dobj",
    "meat/NOUN/3/nsubjpass be/AUX/3/auxpass eaten=eat/VERB/0/ROOT by/ADP/3/agent cats=cat/NOUN/4/pobj",
    "Plants=plant/NOUN/2/nsubj plant/VERB/0/ROOT",
)


def cells(space):
    counts = space.counts.tocoo()
    return {
        f"{space.words[i]} {space.contexts[j]}": n
        for i, j, n in zip(*counts.coords, counts.data, strict=True)
    }


@pytest.fixture(params=[UD, CLEARNLP], ids=["ud", "clearnlp"])
def parsed(request, conllu, tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(conllu(*request.param), "utf-8")
    return path


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"relations": "peirsman"},
            {
                "dog subj:eat": 1,
                "cat subj:eat": 1,
                "meat obj:eat": 2,
                "meat amod:raw": 1,
                "plant subj:plant": 1,
            },
        ),
        ({"relations": "obj", "drop_relation": True}, {"meat eat": 2}),
        ({"context": "syntax", "pos": "ADJ"}, {"raw amod-inv:meat": 1}),
        ({"context": "syntax", "context_pos": "ADJ"}, {"meat amod:raw": 1}),
        (
            {"relations": "subj-inv", "split_pos": True},
            {
                "eat/VERB subj-inv:dog/NOUN": 1,
                "eat/VERB subj-inv:cat/NOUN": 1,
                "plant/VERB subj-inv:plant/NOUN": 1,
            },
        ),
        # meat is the object of eat twice, and eat's own row has dog, cat and twice meat.
        (
            {"relations": "obj", "order": 2},
            {"meat subj-inv:dog": 2, "meat subj-inv:cat": 2, "meat obj-inv:meat": 4},
        ),
        ({"window": 1, "pos": "ADJ"}, {"raw ate": 1, "raw meat": 1}),
        ({"window": 1, "pos": "ADJ", "lemmas": True}, {"raw eat": 1, "raw meat": 1}),
    ],
)
def test_counts_from_a_parse(parsed, options, expected):
    assert cells(wk.build(parsed, min_count=1, **options)) == expected


def test_second_order_cuts_only_the_first_factor():
    texts = [" ".join(np.random.default_rng(0).choice(list("abcdefgh"), 200, p=np.arange(1, 9) / 36))]
    whole = wk.build(texts=texts, window=2, min_count=1).counts.toarray()
    first = np.where(whole >= 9, whole, 0)[:3, :6]
    space = wk.build(
        texts=texts, window=2, min_count=1, order=2, max_words=3, max_contexts=6, min_pair_count=9
    )
    assert np.array_equal(space.counts.toarray(), first @ whole[:6, :6])


def test_a_reduced_space_scores_by_its_vectors_and_keeps_its_counts():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("abcdefghij"), 6)) for _ in range(30)]
    plain, reduced = (
        wk.build(texts=texts, context="document", **o) for o in ({}, {"dimensions": 3, "exponent": 1})
    )
    counts = plain.counts.toarray()
    ratios = counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))
    left, values, _ = np.linalg.svd(np.log2(np.maximum(ratios, 1)))
    a, b = (left[:, :3] * values[:3])[[list(plain.words).index(word) for word in "ab"]]
    assert reduced.score("a", "b") == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-5)
    assert reduced.score("a", "b", measure="lin") == plain.score("a", "b", measure="lin")


def test_listed_terms_are_lemmatized_like_the_text():
    texts = ["Black holes eat. Not black, holes."]
    space = wk.build(texts=texts, window=1, side="right", min_count=1, terms=["black holes"], lemmatize="en")
    assert cells(space) == {"black hole eat": 1, "eat not": 1, "not black": 1, "black hole": 1}


@pytest.mark.parametrize("options", [{}, {"stop_words": "en"}])
def test_found_terms_are_queried_with_a_space(options):
    texts = [f"w{i} w{i % 7} {place} w{i % 5}" for i in range(40) for place in ("New York", "Boston")]
    space = wk.build(texts=texts, window=1, find_terms=True, **options)
    assert space.most_similar("New York", k=1, measure="cosine")[0][0] == "boston"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "dogs eat meat\n", "a.txt has no parse"),
        ("a.conllu", "1\tdogs\tdog\tNOUN\t_\t_\t_\t_\t_\t_\n", "a.conllu, line 1: 'dogs' has no head"),
        (
            "a.conllu",
            "# text\n1\tdogs\tdog\tNOUN\t_\t_\t7\tnsubj\t_\t_\n",
            "a.conllu, line 2: head '7' is outside",
        ),
        (
            "a.conllu",
            "1\tHunde\tHund\tNOUN\t_\t_\t0\tsb\t_\t_\n",
            "neither Universal Dependencies nor ClearNLP",
        ),
    ],
)
def test_bad_input_gives_an_error_and_no_model(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    outcome = cli("build", tmp_path / name, "--context", "syntax", "--min-count", 1, "-o", tmp_path / "m.wk")
    assert (outcome.code, message in outcome.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("treebank", "cell"),
    [
        ("UD_English-EWT", "question obj:answer"),
        ("UD_Dutch-Alpino", "jaar amod:vorig"),
        ("UD_Dutch-LassySmall", "rol obj:spelen"),
    ],
)
def test_a_treebank_gives_the_contexts_of_its_sentences(shared_data, contexts_of, treebank, cell):
    files = sorted((shared_data / "treebanks" / treebank).glob("*-[dt]e*.conllu.gz"))
    found = contexts_of("".join(gzip.decompress(file.read_bytes()).decode() for file in files), "all")
    counted = cells(wk.build(files, context="syntax", min_count=1))
    assert sum(counted.values()) == len(found)
    assert counted[cell] == found.count(cell) > 1


@pytest.mark.parametrize("name", ["p.conllu", "p.CONLLU.gz", "p.conllu.zst"])
def test_a_saved_parse_gives_the_model_that_parsing_in_the_build_does(cli, spacy_model, tmp_path, name):
    text = tmp_path / "a.txt"
    text.write_text("The dog ate the meat.\nThe cake was eaten by a child.\n")
    assert "2 sentences" in cli("parse", text, "--parser", spacy_model, "-o", tmp_path / name).err
    options = {"relations": "peirsman", "min_count": 1}
    expected = {"dog subj:eat": 1, "meat obj:eat": 1, "cake obj:eat": 1, "child subj:eat": 1}
    assert cells(wk.build(tmp_path / name, **options)) == expected
    assert cells(wk.build(text, parser=spacy_model, **options)) == expected


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("a.txt", "p.txt", "End its name in .conllu"),
        ("empty.txt", "p.conllu", "empty"),
        ("p.conllu", "q.conllu", "parsed already"),
    ],
)
def test_a_failed_parse_changes_no_file(cli, spacy_model, tmp_path, source, output, message):
    files = {"a.txt": "Dogs bark.", "empty.txt": " \n", "p.conllu": "# an earlier parse"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    outcome = cli("parse", tmp_path / source, "--parser", spacy_model, "-o", tmp_path / output, "--force")
    assert (outcome.code, message in outcome.err) == (2, True)
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == files
