import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin.corpus.chunk import CLAUSE, INSIDE, PARAGRAPH, Chunk
from wordkin.corpus.language import check_language, lemmatize
from wordkin.corpus.terms import Terms, find_terms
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


@pytest.mark.parametrize(("memory", "places"), [(2**30, []), (200_000, range(1, 30_000, 997))])
def test_found_terms_are_those_of_the_formula(memory, places):
    phrases = [f"w{i}" for i in range(600)] + ["new york", "each other", "yes , no", "in 1990"]
    phrases += ["there are"] * 4 + ["there", "are"] * 8
    tokens = " ".join(np.random.default_rng(0).choice(phrases, 30_000)).split()
    frequency = Counter(token for token in tokens if token != ",")
    total = frequency.total()
    strength = {
        (a, b): math.log(n * total / (frequency[a] * frequency[b])) / -math.log(n / total)
        for (a, b), n in Counter(pairwise(tokens)).items()
        if n >= 2 and a != b and not {a, b} & {",", "1990"} and (a, b) != ("each", "other")
    }
    words, counts = pa.array(list(frequency)), np.array(list(frequency.values()))
    stops = np.isin(list(frequency), ["new", "each", "other"])

    def found(**options):
        terms = find_terms(
            lambda: cut(tokens, places), words, counts, total, stops=stops, memory=memory, **options
        )
        return set(terms.names)

    def needed(pair):
        return 0.72 if max(map(frequency.get, pair)) >= total / 400 else 0.35

    assert found() == {"new york"}
    assert strength["there", "are"] > 0.35
    expected = {" ".join(pair) for pair, value in strength.items() if value >= needed(pair)}
    assert found(threshold=0.35, min_count=2) == expected
    assert len(expected) > 20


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
