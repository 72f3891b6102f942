"""Counts, against arithmetic by hand and a naive count."""

import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import wordkin as wk
from wordkin.building.build import build_many


def naive(documents, window=5, side="both", taper="flat", positional=False, context="window", keep=None):
    between = {"window": "\n", "paragraph": "\t", "sentence": r"[.\t]"}[context]
    counts = Counter()
    for stretch in (part for document in documents for part in re.split(between, document)):
        tokens = re.findall(r"[\w']+", stretch.lower())
        for i, word in enumerate(tokens):
            for j, other in enumerate(tokens):
                d, where = abs(i - j), "left" if j < i else "right"
                near = d and (context != "window" or d <= window) and side in ("both", where)
                if near and (keep is None or {word, other} <= keep):
                    weight = {
                        "flat": 1,
                        "linear": Fraction(window - d + 1, window),
                        "harmonic": Fraction(1, d),
                    }
                    counts[word, f"{where}:{other}" if positional else other] += weight[taper]
    return {pair: float(count) for pair, count in counts.items()}


def frequencies(documents):
    return Counter(re.findall(r"[\w']+", " ".join(documents).lower()))


def test_windows_do_not_cross_documents(cells):
    space = wk.build(texts=["red fox", "blue owl"], window=2, min_count=1)
    assert cells(space) == {("red", "fox"): 1, ("fox", "red"): 1, ("blue", "owl"): 1, ("owl", "blue"): 1}


@pytest.mark.parametrize(("taper", "same", "other"), [("flat", 4, 3), ("harmonic", 3, 2.5)])
def test_a_word_with_itself_is_fully_counted(cells, taper, same, other):
    space = wk.build(texts=["go go stop go"], window=2, taper=taper, min_count=1)
    assert cells(space) == {("go", "go"): same, ("go", "stop"): other, ("stop", "go"): other}
    assert space.counts.dtype == (np.int64 if taper == "flat" else np.float64)


@pytest.mark.parametrize("stop_words", [["OF"], "file", "en"])
def test_stop_words_keep_their_positions(cells, write, stop_words):
    options = {"texts": ["cup of tea"], "min_count": 1}
    options["stop_words"] = write("stop.txt", "\ufeffOf\r\n") if stop_words == "file" else stop_words
    assert cells(wk.build(window=1, **options)) == {}
    assert cells(wk.build(window=2, **options)) == {("cup", "tea"): 1, ("tea", "cup"): 1}


WINDOWS = [
    {"window": 1},
    {"window": 5, "side": "left"},
    {"window": 3, "side": "right", "taper": "linear"},
    {"window": 10, "taper": "harmonic"},
    {"window": 2, "positional": True},
    {"window": 2, "positional": True, "side": "right"},
    {"window": 1000},
    {"context": "sentence"},
    {"context": "paragraph", "side": "left"},
]


@pytest.mark.parametrize("spilled", [False, True])
@pytest.mark.parametrize("options", WINDOWS, ids=str)
def test_windows_match_a_naive_count_exactly(cells, prose, squeeze, options, spilled):
    documents = prose(25)
    if spilled:
        squeeze()
    space = wk.build(texts=documents, min_count=2, **options)
    frequent = {word: count for word, count in frequencies(documents).items() if count >= 2}
    assert space.words == sorted(frequent, key=lambda word: (-frequent[word], word))
    assert space.model.frequencies.tolist() == [frequent[word] for word in space.words]
    assert cells(space) == naive(documents, keep=set(frequent), **options)
    assert space.counts.has_canonical_format


def test_a_wide_harmonic_window_is_right_to_eight_digits(cells, prose):
    space = wk.build(texts=prose(10), window=60, taper="harmonic", min_count=1)
    assert cells(space) == pytest.approx(naive(prose(10), 60, taper="harmonic"), rel=1e-8)


def test_limits_keep_the_most_frequent_and_then_drop_small_cells(cells, prose):
    documents = prose()
    space = wk.build(texts=documents, window=2, min_count=1, max_words=70, max_contexts=90, min_pair_count=2)
    counts = frequencies(documents)
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    assert counts[ranked[69]] == counts[ranked[70]], "the limit should fall among ties"
    assert (space.words, space.contexts) == (ranked[:70], ranked[:90])
    whole = naive(documents, 2).items()
    assert cells(space) == {
        (w, c): n for (w, c), n in whole if w in ranked[:70] and c in ranked[:90] and n >= 2
    }


def test_ties_are_in_code_point_order():
    words = ["Z", "a", "é", "\uff41", "\U00010428"]
    assert wk.build(texts=[words[::-1]], window=1, min_count=1, keep_case=True).words == words


def test_positional_contexts_have_relations(cells):
    space = wk.build(texts=["a b a"], window=1, positional=True, min_count=1, max_contexts=3)
    assert space.contexts == ["left:a", "right:a", "left:b"]
    assert space.model.primary.relations == ["left", "right", "left"]
    assert cells(space) == {("b", "left:a"): 1, ("b", "right:a"): 1, ("a", "left:b"): 1}


@pytest.mark.parametrize("texts", [['a b." c d'], [["a", "b", "!", "c", "d"]]])
def test_sentences_end_at_tokens_that_hold_the_punctuation(cells, texts):
    found = cells(wk.build(texts=texts, tokenizer="whitespace", context="sentence", min_count=1))
    assert {other for word, other in found if word == "c"} == {"d"}


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("document", [[3, 1], [1, 1]]),
        ("paragraph", [[2, 1, 1], [1, 0, 1]]),
        ("sentence", [[1, 1, 1, 1], [1, 0, 0, 1]]),
    ],
)
def test_documents_as_columns(unit, expected):
    space = wk.build(texts=["a b. a.\ta", "", "b a"], context="document", unit=unit, min_count=1)
    assert space.counts.toarray().tolist() == expected
    assert space.contexts == [f"{unit}-{i + 1}" for i in range(len(expected[0]))]


def test_max_contexts_keeps_the_longest_documents():
    space = wk.build(texts=["a a", "a", "a a a"], context="document", min_count=1, max_contexts=2)
    assert (space.contexts, space.counts.toarray().tolist()) == (["document-1", "document-3"], [[2, 3]])


def test_second_order_is_f_times_g(prose):
    options = {"texts": prose(), "window": 2, "min_count": 2, "max_contexts": 30}
    first = wk.build(max_words=10, min_pair_count=3, **options).counts.toarray()
    inner = wk.build(**options).counts.toarray()[:30]
    second = wk.build(order=2, max_words=10, min_pair_count=3, **options)
    assert np.array_equal(second.counts.toarray(), first @ inner)


def test_parts_of_speech(cells, write):
    rows = ["they they PRON", "plant plant VERB", "Plants plant NOUN", "plant plant NOUN"]
    lines = (f"{i}\t" + row.replace(" ", "\t") + "\t_" * 6 + "\n" for i, row in enumerate(rows, 1))
    options = {"corpus": write("a.conllu", "".join(lines)), "window": 1, "min_count": 1}
    assert wk.build(**options).words == ["plant", "plants", "they"]
    lemmas = wk.build(lemmas=True, **options)
    assert (lemmas.words, lemmas.model.tags) == (["plant", "they"], ["NOUN", "PRON"])
    assert cells(wk.build(lemmas=True, pos="noun", **options)) == {("plant", "plant"): 3}
    assert cells(wk.build(lemmas=True, pos="NOUN", context_pos="VERB,PRON", **options)) == {
        ("plant", "plant"): 1
    }
    split = wk.build(lemmas=True, split_pos=True, stop_words=["they"], **options)
    assert split.words == ["plant/NOUN", "plant/VERB"]
    assert [split.resolve(word) for word in ("Plant/verb", "plant", "plant/ADJ")] == [
        *split.words[::-1],
        None,
    ]


def test_punctuation_in_a_parse_takes_no_position(write):
    rows = ['" PUNCT', "red ADJ", ", PUNCT", "fox NOUN", "! PUNCT"]
    sentence = "".join(
        "{}\t{}\t_\t{}".format(i, *row.split()) + "\t_" * 6 + "\n" for i, row in enumerate(rows, 1)
    )
    parsed = wk.build(write("a.conllu", f"# newdoc\n{sentence}\n" * 2), window=1, min_count=1)
    assert (parsed.words, parsed.counts.toarray().tolist()) == (["fox", "red"], [[0, 2], [2, 0]])


def test_ranges_and_empty_nodes_are_not_words(cells, write):
    rows = ["1 geht geht VERB _ _ 0 root", "2-3 zum _ _ _ _ _ _", "2 zu zu ADP _ _ 4 case"]
    rows += ["3 dem der DET _ _ 4 det", "3.1 ist sein AUX _ _ _ _", "4 Markt Markt NOUN _ _ 1 obl"]
    path = write("a.conllu", "\n".join(f"{row} _ _".replace(" ", "\t") for row in rows))
    assert wk.build(path, window=1, min_count=1).words == ["dem", "geht", "markt", "zu"]
    assert cells(wk.build(path, relations="peirsman", min_count=1)) == {("markt", "obl_zu:geht"): 1}


def test_syntax_matches_a_naive_count(cells, treebank, write):
    text, expected = treebank(), Counter()
    for sentence in re.findall(r"(?:\d\t.*\n)+", text):
        _, adjective, subject, verb, thing = (line.split("\t")[2] for line in sentence.splitlines())
        expected.update([(subject, f"amod:{adjective}"), (subject, f"subj:{verb}"), (thing, f"obj:{verb}")])
    path = write("a.conllu", text)
    space = wk.build(path, relations="peirsman", min_count=1)
    assert cells(space) == expected
    assert set(space.words) == {word for word, _ in expected}
    totals = dict(zip(space.contexts, space.counts.sum(axis=0), strict=True))
    assert space.contexts == sorted(totals, key=lambda context: (-totals[context], context))
    assert space.model.primary.relations == [context.split(":")[0] for context in space.contexts]
    assert wk.build(path, relations="peirsman", min_count=1, max_contexts=7).contexts == space.contexts[:7]
    bare = Counter((word, context.split(":")[1]) for word, context in expected.elements())
    assert cells(wk.build(path, relations="peirsman", min_count=1, drop_relation=True)) == bare


def test_second_order_syntax_sums_the_rows_of_the_contexts_lemmas(cells, treebank, write):
    options = {"corpus": write("a.conllu", treebank()), "min_count": 1}
    inner, expected = cells(wk.build(relations="all", **options)), Counter()
    for (word, context), count in cells(wk.build(relations="obj", **options)).items():
        expected.update({(word, c): count * n for (w, c), n in inner.items() if w == context.split(":")[1]})
    assert cells(wk.build(relations="obj", order=2, **options)) == expected


def test_lemmas_and_terms(cells):
    space = wk.build(
        texts=["Black holes, black. Holes"], window=1, min_count=1, lemmatize="en", terms=["black hole"]
    )
    assert space.words == ["black", "black hole", "hole"]
    assert [space.resolve(word) for word in ("Holes", "black holes")] == ["hole", "black hole"]


def test_the_build_names_listed_terms_that_it_lacks(cli, tmp_path, write):
    corpus, terms = write("a.txt", "to St. Louis"), write("terms.txt", "St. Louis\nnew yrok\n")
    said = cli("build", corpus, "-o", tmp_path / "m", "--window", 1, "--min-count", 1, "--terms", terms).err
    assert "Of 2 listed terms, the model lacks 1, such as 'new yrok'." in said


def test_terms_are_found_by_association(prose):
    texts = [f"{text} carbon dioxide" for text in prose(20)]
    space = wk.build(texts=texts, window=1, find_terms=True)
    assert "carbon dioxide" in space.model.summary["found_terms"]
    assert space.frequency("Carbon Dioxide") == 20


def test_a_reduced_space_keeps_its_counts(cells, prose):
    space = wk.build(texts=prose(), window=2, dimensions=5)
    a, b = space.model.arrays["reduced"][:2].astype(float)
    assert space.score(*space.words[:2]) == pytest.approx(
        a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-6
    )
    assert cells(space) == cells(wk.build(texts=prose(), window=2))


def test_the_default_has_the_counts_of_its_window_where_nothing_repeats(cells):
    texts = [" ".join(f"w{n}" for n in row) for row in np.random.default_rng(0).integers(60, size=(40, 30))]
    assert cells(wk.build(texts=texts)) == cells(wk.build(texts=texts, window=2, positional=True))


def test_many_models_from_one_reading_equal_their_own_builds(content, treebank, write):
    path = write("a.conllu", treebank())
    models = {
        "forms": {"window": 2},
        "lemmas": {"window": 1, "lemmas": True},
        "deep": {"relations": "obj", "order": 2},
    }
    expected = {name: content(wk.build(path, min_count=2, **options)) for name, options in models.items()}
    found = {}
    for name, space in build_many(path, models, min_count=2):
        path.unlink(missing_ok=True)
        found[name] = space
    assert {name: content(space) for name, space in found.items()} == expected
