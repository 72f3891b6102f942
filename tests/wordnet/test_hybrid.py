import math
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

import wordkin as wk
from wordkin.scorers.surprise import Surprise

KINDS = {"pet": "cat dog hamster", "tool": "hammer saw drill", "fruit": "apple pear plum"}
CORPUS = ["cat", "dog", "hammer", "saw", "drill", "apple", "pear", "plum", "pet", "tool", "zorp", "blick"]


@pytest.fixture
def path(lmf):
    words = ["thing", *KINDS, *" ".join(KINDS.values()).split()]
    links = [f"{word}-n hypernym {kind}-n" for kind, members in KINDS.items() for word in members.split()]
    links += [f"{kind}-n hypernym thing-n" for kind in KINDS]
    synsets = {f"{word}-n": word for word in words} | {"bark-v": "bark", "rust-v": "rust"}
    return lmf(synsets, ",".join(links), glosses={"bark-v": "what dogs do"})


@pytest.fixture
def space():
    return wk.Space.from_counts(np.random.default_rng(0).poisson(2, (12, 30)), CORPUS, map(str, range(30)))


@pytest.fixture
def hybrid(space, path):
    return wk.Hybrid(space, wk.WordNet.load(path))


def test_surprise_is_the_rarity_of_a_score_in_bits():
    surprise = Surprise.among(np.arange(4096.0), "similarity")
    assert surprise(np.array([-5, 0, 2048, 3072, 3584.0])).tolist() == [0, 0, 1, 2, 3]
    assert Surprise.among(np.arange(4096.0), "distance")(np.array([math.inf, 1023])).tolist() == [0, 2]
    assert (np.diff(surprise(np.array([4000, 4095, 1e4, 1e9]))) > 0).all()


@pytest.mark.parametrize("sample", [np.random.default_rng(0).lognormal(0, 4, 9000), np.ones(5)])
def test_surprise_is_linear_between_its_knots(sample):
    surprise = Surprise.among(sample, "similarity")
    scores = np.array([-math.inf, 0, math.nan, *surprise.knots, *sample[sample < surprise.knots[-1]]])
    expected = np.where(np.isnan(scores), math.nan, np.interp(scores, surprise.knots, surprise.bits))
    np.testing.assert_allclose(surprise(scores), expected)


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e9, 0), (3, -100), (-2, 7)])
def test_surprise_does_not_depend_on_the_scale(scale, shift):
    sample, scores = np.random.default_rng(0).exponential(size=5000), np.linspace(0, 20, 50)
    rescaled = Surprise.among(sample * scale + shift, "similarity" if scale > 0 else "distance")
    np.testing.assert_allclose(rescaled(scores * scale + shift), Surprise.among(sample, "similarity")(scores))


@pytest.mark.parametrize("options", [{}, {"measure": "jsd"}, {"measure": "skew"}, {"measure": "wup"}])
def test_the_parts_add_up(hybrid, space, options):
    why, parts = hybrid.explain("cat", "dog", **options), np.eye(3)
    own = {"measure": "jc"} if options != {"measure": "wup"} else options
    assert why.evidence["own score"][0] == space.score("cat", "dog", **({} if own is options else options))
    assert why.evidence["own score"][1] == hybrid.wordnet.score("cat", "dog", **own)
    bits = [hybrid.score("cat", "dog", weights=alone, **options) for alone in parts]
    assert why.score == hybrid.score("cat", "dog", **options) == pytest.approx(sum(bits) / 3)
    assert sum(why.evidence["score"]) == pytest.approx(why.score)
    assert hybrid.score("cat", "dog", weights="2,1,1", **options) == pytest.approx(
        np.dot(bits, [0.5, 0.25, 0.25])
    )
    assert "pet.n.01" in why.evidence["why"][1]


@pytest.mark.parametrize(("measure", "sign"), [("cosine", 1), ("l1", -1)])
def test_a_word_that_the_wordnet_lacks_is_ranked_by_the_corpus(hybrid, space, measure, sign):
    pairs = [("zorp", word) for word in CORPUS[:10]]
    ours, theirs = hybrid.score_pairs(pairs, measure=measure), space.score_pairs(pairs, measure=measure)
    assert spearmanr(ours, sign * theirs)[0] == pytest.approx(1)
    # Its own third, and half of the other two.
    np.testing.assert_allclose(ours, hybrid.score_pairs(pairs, measure=measure, weights=(1, 0, 0)) * 2 / 3)
    assert "'zorp' is not in the wordnet" in hybrid.explain("zorp", "cat").evidence["why"]


def test_a_word_that_the_corpus_lacks_is_ranked_by_the_wordnet(hybrid):
    assert {word for word, _ in hybrid.most_similar("hamster", 3)} == {"pet", "cat", "dog"}
    assert hybrid.most_similar("bark", 1)[0][0] == "dog"  # by its gloss alone
    assert np.isnan(hybrid.score_pairs([("hamster", "zorp"), ("cat", "nothing")])).all()
    assert math.isnan(hybrid.explain("hamster", "zorp").score)
    with pytest.raises(wk.UnknownWordError, match="neither in the model nor in"):
        hybrid.score("cat", "nothing")


@pytest.mark.parametrize("among", [None, ["hamster", "saw", "cat", "zorp"]])
@pytest.mark.parametrize("measure", ["cosine", "skew"])
def test_neighbours_are_what_scoring_every_word_gives(hybrid, measure, among):
    for word, listed in hybrid.thesaurus(3, among=among, measure=measure).items():
        assert dict(hybrid.most_similar(word, 3, among, measure=measure)) == pytest.approx(dict(listed))
        others = [other for other in among or CORPUS if other != word]
        scores = hybrid.score_pairs([(word, other) for other in others], measure=measure)
        assert [score for _, score in listed] == pytest.approx(sorted(scores[scores > 0], reverse=True)[:3])
        assert all(score == pytest.approx(scores[others.index(other)]) for other, score in listed)


def test_definitions_by_hand(lmf):
    net = wk.WordNet.load(
        lmf({"a-n": "a", "b-n": "b", "c-n": "c"}, "a-n hypernym b-n", glosses={"c-n": "like a"})
    )
    # a and b are each defined by both, and c by itself and a. So three definitions use a, two b and one c.
    a, b, c = np.log1p(4 / np.array([3, 2, 1]))  # the fourth synset is the added root
    why = wk.Hybrid(wk.Space.from_counts([[1]], ["a"], ["x"]), net).explain("b", "c")
    assert why.evidence["own score"][2] == pytest.approx(a * a / (math.hypot(a, b) * math.hypot(a, c)))


def test_pos_limits_the_neighbours(hybrid):
    assert set(dict(hybrid.most_similar("cat", 20, pos="n"))) <= set(CORPUS[:10])


def test_fitting_finds_the_part_that_the_ratings_follow(hybrid, space):
    pairs = [(a, b) for a, b in product(CORPUS[:10], repeat=2) if a < b]
    fit = hybrid.fit(pairs, space.score_pairs(pairs))
    figures = dict(zip(fit.figures["scoring"], fit.figures["spearman"], strict=True))
    assert fit.weights == (0.9, 0.05, 0.05)
    assert figures["equal weights"] == pytest.approx(
        spearmanr(hybrid.score_pairs(pairs), space.score_pairs(pairs))[0]
    )
    assert figures["fitted, cross-validated"] > figures["equal weights"]


def test_cross_validation_does_not_flatter_noise(hybrid):
    pairs = [(a, b) for a, b in product(CORPUS[:10], repeat=2) if a < b]
    for seed in range(3):
        noise = np.random.default_rng(seed).random(len(pairs))
        fit = hybrid.fit(pairs, noise)
        assert (
            fit.figures["spearman"][-1]
            < spearmanr(hybrid.score_pairs(pairs, weights=fit.weights), noise)[0] + 0.02
        )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda h: h.score("cat", "dog", weights=(1, 1)), "three numbers"),
        (lambda h: h.score("cat", "dog", weights="1,-1,1"), "three numbers"),
        (lambda h: h.score("cat", "dog", weights="0,0,0"), "three numbers"),
        (lambda h: h.score("cat", "dog", wordnet_measure="cosine"), "Choose from: rada"),
        (lambda h: h.score("cat", "dog", min_links=2), "hso alone"),
        (lambda h: h.fit([("cat", "dog")], [1, 2]), "one finite number for each"),
        (lambda h: h.fit([("cat", "dog")], [1]), "needs 25 scored pairs"),
        (lambda h: wk.Hybrid(h.wordnet, h.space), "takes a Space and a WordNet"),
    ],
)
def test_mistakes(hybrid, mistake, message):
    with pytest.raises(wk.WordkinError, match=message):
        mistake(hybrid)


def test_command_line(cli, hybrid, space, path, tmp_path):
    space.save(model := tmp_path / "model.wk")
    (row,) = cli("score", model, "cat", "dog", "--wordnet", path).rows
    assert float(row["score"]) == pytest.approx(hybrid.score("cat", "dog"))
    assert "hierarchy" in cli("explain", model, "cat", "dog", "--wordnet", path, "--format", "table").out
    pairs = [(a, b) for a, b in product(CORPUS[:10], repeat=2) if a < b]
    (gold := tmp_path / "gold.tsv").write_text(
        "".join(f"{a}\t{b}\t{space.score(a, b)}\n" for a, b in pairs), "utf-8"
    )
    fitted = cli("fit", model, gold, "--wordnet", path)
    assert "--weights 0.9,0.05,0.05" in fitted.err
    assert fitted.rows[0]["scoring"] == "corpus"
    assert cli("fit", model, gold).code == 2
