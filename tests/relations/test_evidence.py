"""What a default build counts for the ranker, against counts by hand and against `lines`."""

import random

import numpy as np
import pytest

import wordkin as wk
from wordkin.building import evidence
from wordkin.counting import workers
from wordkin.patterns import FRAMES, LEFT, LEFT_CLASS, PAIRS, PATTERNS, RIGHT

FILLERS = [f"w{n}" for n in range(400)]


def documents(*passages, seed=0):
    """Each passage in a document of its own, between words that do not repeat."""
    chance = random.Random(seed)
    words = (" ".join(chance.sample(FILLERS, k=60)) for _ in range(4 * len(passages)))
    return [f"{next(words)}. {next(words)} {passage} {next(words)}. {next(words)}" for passage in passages]


def built(texts, **options):
    return wk.build(texts=texts, **{"language": "en", "min_count": 1, **options})


def patterns(space, word, other):
    columns, counts = space.model.evidence[PAIRS].row(space.index[word])
    partners, places = np.divmod(columns, len(PATTERNS))
    own = partners == space.index[other]
    return {list(PATTERNS)[place]: count for place, count in zip(places[own], counts[own], strict=True)}


@pytest.fixture(autouse=True)
def every_pair(monkeypatch):
    """Among random words no two are alike, and a build would keep none of their patterns."""
    monkeypatch.setattr(evidence, "_LEAST_COSINE", -1)
    monkeypatch.setattr(evidence, "_LEAST_GLOSS_COSINE", -1)


PASSAGES = {
    ("hot", "cold"): (["hot or cold", "cold or hot", "hot to cold", "hot. Or cold"], {"or": 2, "to": 1}),
    ("cat", "dog"): (
        ["cats and dogs", "cat and dog", "dog and one cat", "cat, dog"],
        {"and": 2, "and-apart": 1, "listed": 1},
    ),
    ("sofa", "couch"): (
        ["sofa (couch)", "sofa (or couch)", "sofa (couch in many older texts)", "sofa (see below) couch"],
        {"brackets": 1, "bracket-end": 1, "in-brackets": 3, "or-gloss": 1, "listed": 2},
    ),
    ("high", "low"): (["high tide then low tide", "in high so in low"], {"parallel": 1, "series": 1}),
    ("big", "large"): ([f"big town. {' '.join(FILLERS[:20])} large town"], {"varied": 1}),
}
TEXTS = documents(*(text for texts, _ in PASSAGES.values() for text in texts), *["cat", "dog"] * 5)


def test_patterns_are_counted_for_both_words_and_all_forms():
    space = built(TEXTS)
    for (one, other), (_, expected) in PASSAGES.items():
        assert patterns(space, one, other) == patterns(space, other, one) == expected


def test_cue_words_are_those_of_the_language():
    texts = documents("warm of koud", "warm en koud", "warm or koud", *["niets"] * 10)
    assert patterns(built(texts, language="nl"), "warm", "koud") == {"or": 1, "and": 1}
    assert patterns(built(texts, language="und"), "warm", "koud") == {}


def test_a_repeated_passage_has_its_patterns_once():
    texts = [*TEXTS, *["we never know whether it is wet or dry out there today"] * 30]
    assert patterns(built(texts), "wet", "dry") == {"or": 1}


def test_each_count_among_the_reasons_is_what_lines_finds(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join([*TEXTS, TEXTS[0]]), encoding="utf-8")
    space = wk.build(tmp_path / "corpus.txt", language="en", min_count=1, document="line")
    counted = [row for pair in PASSAGES for row in space.relations().why(*pair).table if row["count"]]
    assert len(counted) == 9
    assert [wk.lines(space, row["pattern"]).total for row in counted] == [row["count"] for row in counted]


def cosine(space, name, one, other):
    rows = space.model.evidence[name].to_scipy()
    return (rows[[space.index[one]]] @ rows[[space.index[other]]].T).sum() / 255**2


def test_a_frame_is_both_neighbours_in_their_order():
    space = built(documents("aa one bb", "aa two bb", "bb three aa", "aa four cc", *["none"] * 10))
    alike = {
        name: [cosine(space, name, "one", word) for word in ("two", "three", "four")]
        for name in (FRAMES, LEFT, RIGHT)
    }
    assert alike == {FRAMES: [1, 0, 0], LEFT: [1, 0, 1], RIGHT: [1, 0, 0]}


def test_word_class_is_the_overlap_of_common_neighbours():
    space = built(
        documents(*["the one the one the one we one", "the two we two we two we two"], *["the we"] * 3)
    )
    assert cosine(space, LEFT_CLASS, "one", "two") == pytest.approx(2 * (3 / 4 * 1 / 4) ** 0.5, abs=0.01)


def same_evidence(one, other):
    assert list(one.model.evidence) == list(other.model.evidence) != []
    for name, rows in one.model.evidence.items():
        assert (rows.to_scipy() != other.model.evidence[name].to_scipy()).nnz == 0, name
    assert np.array_equal(one.model.arrays["traits"], other.model.arrays["traits"])


def test_a_merge_and_a_small_memory_give_the_same_evidence(tmp_path, monkeypatch):
    whole = built(TEXTS, mergeable=True)
    for n in range(2):
        built(TEXTS[n::2], mergeable=True, output=tmp_path / f"{n}.wk")
    same_evidence(whole, wk.merge([tmp_path / "0.wk", tmp_path / "1.wk"]))
    monkeypatch.setattr(
        workers.Workers, "share_out", lambda _, costs: [slice(n, n + 1) for n in range(len(costs))]
    )
    same_evidence(whole, built(TEXTS, threads=1))
    same_evidence(whole, wk.merge([tmp_path / "0.wk", tmp_path / "1.wk"]))
