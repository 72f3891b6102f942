import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin as wk
from wordkin.corpus.chunk import CLAUSE, INSIDE, PARAGRAPH, Chunk
from wordkin.corpus.language import check_language, lemmatize
from wordkin.corpus.ngrams import Ngrams
from wordkin.corpus.strings import StringTable
from wordkin.corpus.term_finding import find_terms
from wordkin.corpus.terms import Terms
from wordkin.errors import WordkinError
from wordkin.tags import TAGS

MARKS = {",": CLAUSE, "|": PARAGRAPH}


def chunk(tokens, tags=None):
    """From words, in which `,` is punctuation and `|` a new paragraph."""
    words, breaks, pending = [], [], INSIDE
    for token in tokens.split() if isinstance(tokens, str) else tokens:
        if token in MARKS:
            pending = max(pending, MARKS[token])
        else:
            words.append(token)
            breaks.append(pending)
            pending = INSIDE
    encoded = pa.array(words, pa.string()).dictionary_encode()
    return Chunk(encoded.dictionary, encoded.indices.to_numpy(), np.array(breaks, np.uint8), pending, tags)


def cut(tokens, places):
    return [chunk(tokens[a:b]) for a, b in pairwise([0, *sorted(places), len(tokens)])]


def spelled(joined):
    return joined.types.take(joined.ids).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected", "places"),
    [
        ("in new york city now", ["in", "new york city", "now"], [0, 1, 4]),
        ("new york times", ["new york", "times"], [0, 2]),
        ("new , york times", ["new", "york times"], [0, 1]),
        ("st , louis st louis st | louis", ["st louis", "st louis", "st", "louis"], [0, 2, 4, 5]),
        ("", [], []),
    ],
)
def test_the_leftmost_longest_term_is_joined(text, expected, places):
    terms = Terms.from_chunk(chunk("new york | new york city | york times | st , louis | now"))
    joined, kept = terms.join(chunk(text))
    assert (spelled(joined), kept.tolist()) == (expected, places)


def test_a_term_that_ends_in_a_noun_is_a_noun():
    tags = np.array([TAGS.index(tag) for tag in ("ADJ", "NOUN", "VERB", "ADP")], np.uint8)
    joined, _ = Terms([["black", "hole"], ["give", "up"]]).join(chunk("black hole give up", tags))
    assert [TAGS[tag] for tag in joined.tags] == ["NOUN", "VERB"]


def test_a_term_that_is_a_whole_text_is_refused():
    with pytest.raises(WordkinError, match="more than 32 words"):
        Terms([["a"] * 33])


@settings(max_examples=150)
@given(
    st.lists(st.text("ab", min_size=1, max_size=4), max_size=5),
    st.text("aaabbbc,", min_size=20, max_size=120),
    st.lists(st.integers(0, 60), max_size=12),
)
def test_joining_is_greedy_wherever_the_chunks_are_cut(terms, text, places):
    expected, at = [], 0
    while at < len(text):
        longest = max([text[at], *(term for term in terms if text.startswith(term, at))], key=len)
        expected += [] if longest == "," else [" ".join(longest)]
        at += len(longest)
    joined = Terms(map(list, terms)).join_all(cut(list(text), places))
    assert [word for piece, _ in joined for word in spelled(piece)] == expected


def drawn(phrases, size=20_000):
    fillers = [f"w{i}" for i in range(600)] + ["the"] * 60 + ["of"] * 20 + ["was"] * 10
    return " ".join(np.random.default_rng(0).choice(fillers + phrases, size)).split()


@pytest.mark.parametrize(("memory", "places"), [(2**30, []), (200_000, range(1, 20_000, 997))])
def test_runs_are_counted_as_by_hand_wherever_the_chunks_are_cut(memory, places):
    tokens = drawn(["a b c d e", "b c x", "yes , no"])
    forms = sorted(set(tokens) - {","})
    ngrams = Ngrams(lambda: cut(tokens, places), StringTable(pa.array(forms)), np.arange(len(forms)))
    ngrams.count_words()
    ngrams.count_runs(3, memory)
    assert len(ngrams.levels) >= 5
    for length in range(2, len(ngrams.levels) + 2):
        runs = Counter(tuple(tokens[at : at + length]) for at in range(len(tokens) - length + 1))
        counted = {}
        for level in ngrams.levels[length - 1 : length]:
            rows = ngrams.spelled(length, np.arange(len(level.keys)))
            counted = {
                tuple(forms[n] for n in row): count for row, count in zip(rows, level.counts, strict=True)
            }
            assert (ngrams.spelled(length - 1, level.tails) == rows[:, 1:]).all()
        assert counted == {run: n for run, n in runs.items() if n >= 3 and "," not in run}


def found(tokens, **options):
    return set(find_terms(lambda: cut(tokens, []), pa.array(sorted(set(tokens))), language="en", **options))


def test_found_terms_are_whole_and_their_parts_only_if_they_stand_alone():
    terms = ["body mass index", "coronary heart disease", "heart disease", "house of commons"]
    junk = ["each other", "yes , no", "in 1990", "divided into", "body mass index bmi"]
    loose = ["treaty was signed", *["treaty", "signed", "into"] * 4]
    assert found(drawn([*terms, *junk, *loose, "the new york city", "the new york"])) == {
        *terms,
        "new york city",
        "new york",
    }


def test_a_pair_is_a_term_from_its_threshold_on():
    tokens = drawn(["red wine", *["red", "wine"] * 3])
    words = [token for token in tokens if token != ","]
    n, total = Counter(pairwise(tokens))["red", "wine"], len(words)
    strength = math.log(n * total / (words.count("red") * words.count("wine"))) / -math.log(n / total)
    assert found(tokens, threshold=strength - 0.001) == {"red wine"}
    assert found(tokens, threshold=strength + 0.001) == set()


def test_a_default_model_counts_a_terms_inflections_as_the_term(tmp_path):
    tokens = drawn(["blood vessel"] * 2 + ["blood vessels"], 6000)
    (tmp_path / "a.txt").write_text(text := " ".join([*tokens, "blood vessel's"]), "utf-8")
    space = wk.build(tmp_path / "a.txt", find_terms=True, language="en")
    assert [word for word in space.words if " " in word] == ["blood vessel"]
    row = space.model.find("Blood vessels")
    assert space.model.frequencies[row] == text.count("blood vessel") > text.count("blood vessel ")
    assert wk.lines(space, "blood vessel").total == text.count("blood vessel")


def test_lemmas():
    assert lemmatize(["mice", "was", "paris", "1990s", "xyzzy"], "en") == [
        "mouse",
        "be",
        "paris",
        "1990s",
        "xyzzy",
    ]
    assert lemmatize(["huizen", "liep"], "nl") == ["huis", "lopen"]
    assert lemmatize(["Paris", "Xyzzy"], "en", keep_case=True) == ["Paris", "Xyzzy"]
    with pytest.raises(WordkinError, match=r"'english'.* en, "):
        check_language("english")
