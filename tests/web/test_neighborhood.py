"""The map, against layouts that are known."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, rankdata, spearmanr

import wordkin as wk


def drawn(drawing):
    return list(ElementTree.fromstring(drawing).iter("{http://www.w3.org/2000/svg}text"))


def test_points_in_a_plane_are_found_again():
    plane = np.random.default_rng(1).integers(1, 1000, (41, 2))
    words = [f"w{n}" for n in range(len(plane))]
    found = wk.neighborhood(
        wk.Space.from_counts(plane, words, ["x", "y"]), "w0", 40, measure="l2", weighting="count"
    )
    true = plane[[words.index(word) for word in found.words]]
    assert spearmanr(pdist(found.points), pdist(true)).statistic > 0.98
    quantiles = (rankdata(pdist(true)) - 0.5) / len(pdist(true))
    assert found.fit == pytest.approx(pearsonr(pdist(found.points), np.sqrt(0.02 + quantiles)).statistic)
    assert found.points[0].tolist() == [0, 0]
    for i in range(len(true)):
        nearest = min(set(range(len(true))) - {i}, key=lambda j: np.linalg.norm(true[i] - true[j]))
        assert (min(i, nearest), max(i, nearest)) in found.links


@pytest.mark.parametrize("options", [{}, {"measure": "jsd"}, {"measure": "kld", "smoothing": 0}])
def test_topics_lie_apart_under_similarities_distances_and_infinite_scores(options):
    animals, vehicles = ["dog", "fox", "wolf"], ["car", "bus", "van"]
    counts = np.kron(np.eye(2, dtype=int), np.ones((4, 3), int)) * np.random.default_rng(2).integers(
        5, 9, (8, 6)
    )
    counts = np.vstack([np.ones(6, int), counts[1:4], counts[5:]])
    found = wk.neighborhood(
        wk.Space.from_counts(counts, ["it", *animals, *vehicles], list("abcdef")),
        "it",
        **options or {"weighting": "count"},
    )
    at = dict(zip(found.words, found.points, strict=True))
    within = [np.linalg.norm(at[a] - at[b]) for own in (animals, vehicles) for a, b in combinations(own, 2)]
    assert max(within) < min(np.linalg.norm(at[a] - at[b]) for a in animals for b in vehicles)


@pytest.mark.parametrize("size", [1, 2, 3, 60])
def test_words_with_equal_scores_are_all_readable(size):
    words = [f"word{n}" for n in range(size)]
    found = wk.neighborhood(
        wk.Space.from_counts(np.ones((size, 2), int), words, ["x", "y"]), "word0", 100, weighting="count"
    )
    assert np.isfinite(found.points).all()
    labels = drawn(found.to_svg(320))
    assert [label.text for label in labels] == words
    places = [(float(label.get("x")), float(label.get("y"))) for label in labels]
    assert all(abs(a[0] - b[0]) > 35 or abs(a[1] - b[1]) > 13 for a, b in combinations(places, 2))
    assert all(0 < x < 320 for x, _ in places)


def test_a_saved_map_keeps_words_as_text(tmp_path):
    words = ["</title>", "</text><script>", "a&b", "bell\a"]
    space = wk.Space.from_counts([[1, 9], [2, 9], [4, 9], [9, 9]], words, ["x", "y"])
    wk.neighborhood(space, words[0], weighting="count").save(tmp_path / "map.svg")
    assert [label.text for label in drawn((tmp_path / "map.svg").read_bytes())] == [*words[:3], "bell\ufffd"]


def test_senses_choose_and_colour_the_words(space):
    senses = wk.senses(space, "cat", 10, groups=2)
    found = wk.neighborhood(space, "cat", senses=senses)
    listed = {row["word"]: row["sense"] for row in found.to_table()}
    assert listed == {"cat": None} | {row["neighbor"]: row["sense"] for row in senses.to_table()}
    assert len({label.get("fill") for label in drawn(found.to_svg())}) == 1 + len(senses)
    with pytest.raises(wk.WordkinError, match="senses of 'cat', not of 'dog'"):
        wk.neighborhood(space, "dog", senses=senses)


def test_a_wordnet_has_a_map(net):
    assert wk.neighborhood(net, "cat", 3).words == ["cat", *dict(net.most_similar("cat", 3))]


def test_mistakes(space, model):
    with pytest.raises(wk.WordkinError, match="from 1 to 500, not 501"):
        wk.neighborhood(space, "cat", 501)
    with pytest.raises(wk.WordkinError, match="would change the input"):
        wk.neighborhood(space, "cat").save(model / "wordkin.json")
