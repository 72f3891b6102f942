"""WordNet 3.0 against NLTK, WordNet::Similarity's published scores, and people's ratings."""

import csv
import random
import warnings
from pathlib import Path

import numpy as np
import pytest

import wordkin as wk


def rows(path):
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


@pytest.fixture(scope="module")
def nltk(wordnet_data):
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetICCorpusReader

    nltk.data.path.insert(0, str(wordnet_data.parent))
    with warnings.catch_warnings(action="ignore"):
        reader = WordNetCorpusReader(str(wordnet_data / "wordnet"), None)
    yield reader, WordNetICCorpusReader(str(wordnet_data / "wordnet_ic"), r".*\.dat").ic("ic-brown-add1.dat")
    nltk.data.path.remove(str(wordnet_data.parent))


@pytest.fixture(scope="module")
def brown(wordnet_data):
    return wk.WordNet.load(wordnet_data / "wordnet", ic=wordnet_data / "wordnet_ic" / "ic-brown-add1.dat")


def random_senses(reader, pos, count):
    chance, words = random.Random(0), sorted(reader.all_lemma_names(pos))
    return [[chance.choice(reader.synsets(chance.choice(words), pos)) for _ in "ab"] for _ in range(count)]


def single_route(*senses):
    return all(len(sense.hypernym_paths()) == 1 for sense in senses)


@pytest.mark.parametrize("pos", "nv")
def test_senses_against_nltk(brown, nltk, pos):
    reader, ic = nltk
    # NLTK cannot walk up from the verbs under the loop, which the file has no counts for.
    senses = [pair for pair in random_senses(reader, pos, 2000) if all(ic[pos][s.offset()] for s in pair)]
    theirs = {
        "path": lambda a, b: a.path_similarity(b),
        "lch": lambda a, b: a.lch_similarity(b),
        "wup": lambda a, b: a.wup_similarity(b),
        "resnik": lambda a, b: a.res_similarity(b, ic),
        "jc": lambda a, b: 1 / a.jcn_similarity(b, ic),
        "lin-ic": lambda a, b: a.lin_similarity(b, ic),
    }
    for measure, score in theirs.items():
        # With two routes up, NLTK takes the longer to the verbs' added root, and another subsumer for wup.
        differs = measure == "wup" or (pos == "v" and measure in ("path", "lch"))
        pairs = [pair for pair in senses if not differs or single_route(*pair)]
        if measure == "wup" and pos == "v":  # NLTK does not count the added root in a verb's depth
            pairs = [(a, b) for a, b in pairs if not a.common_hypernyms(b)]
        assert len(pairs) > 1000
        ours = brown.score_pairs([(a.name(), b.name()) for a, b in pairs], measure=measure)
        np.testing.assert_allclose(ours, [score(a, b) for a, b in pairs], 1e-9, 1e-12, err_msg=measure)


def test_words_against_nltk(brown, nltk):
    reader, ic = nltk
    chance, words = random.Random(1), brown.words_of("n")[:5000]
    pairs = [[chance.choice(words) + chance.choice(["", "s"]) for _ in "ab"] for _ in range(300)]
    senses = [[reader.synsets(word.replace(" ", "_"), "n") for word in pair] for pair in pairs]
    theirs = [max((a.lin_similarity(b, ic) for a in x for b in y), default=np.nan) for x, y in senses]
    np.testing.assert_allclose(brown.score_pairs(pairs, measure="lin-ic", pos="n"), theirs, 1e-9, 1e-12)


@pytest.mark.parametrize("name", ["mc30", "rg65"])
def test_wordnet_similarity_scores(semcor, shared_data, name):
    published = rows(shared_data / "gold" / "reference" / f"wnsim205-wn30-{name}.tsv")
    pairs = [(row["word1"], row["word2"]) for row in published]
    hso = semcor.score_pairs(pairs, measure="hso", pos="n", min_links=2)
    distance = semcor.score_pairs(pairs, measure="jc", pos="n")
    ours = {
        "hso": hso,
        "path": semcor.score_pairs(pairs, pos="n"),
        "res": semcor.score_pairs(pairs, measure="resnik", pos="n"),
        "lin": semcor.score_pairs(pairs, measure="lin-ic", pos="n"),
        "jcn": 1 / np.where(distance == 0, 1 / 12876699.5000476, distance),
    }
    for column, scores in ours.items():  # it prints 0 for what is undefined
        np.testing.assert_allclose(np.nan_to_num(scores), [float(row[column]) for row in published], 1e-9)


@pytest.mark.parametrize(("min_links", "pearson"), [(1, 0.769), (2, 0.667)])
def test_hso_on_miller_and_charles(princeton, shared_data, min_links, pearson):
    rated = rows(shared_data / "gold" / "pairs" / "mc30.tsv")
    pairs = [(row["word1"], row["word2"]) for row in rated]
    scores = princeton.score_pairs(pairs, measure="hso", pos="n", min_links=min_links)
    assert np.corrcoef(scores, [float(row["score"]) for row in rated])[0, 1] == pytest.approx(
        pearson, abs=5e-4
    )


def test_forms_and_senses(princeton):
    assert princeton.base_forms("geese") == ["goose"]
    assert princeton.base_forms("looked up", "v") == ["look up"]
    assert princeton.score("Ice_Creams", "ice cream") == 1
    assert princeton.score("plant/VERB", "factory/NOUN", measure="hso") < princeton.score(
        "plant", "factory", measure="hso"
    )
    car = princeton.senses("cars", "noun")[0]
    assert (car.name, car.lemmas[:3], car.category) == (
        "car.n.01",
        ("car", "auto", "automobile"),
        "noun.artifact",
    )
    assert car.examples == ("he needs a car to get to work",)
    assert princeton.sense("auto.n.1") == car
    assert princeton.resolve("Auto.n.01") == "car.n.01"
    assert princeton.resolve("car.n.06") is None
    assert princeton.has(["cars", "car", "quickly", "zzz"], inflected=False).tolist() == [
        False,
        True,
        False,
        False,
    ]
    assert sum(1 for _ in princeton.all_senses("v")) == 13767


def test_satellites_by_nltks_names(princeton, nltk):
    for sense in nltk[0].synsets("good", "a"):
        assert princeton.sense(sense.name()).gloss == sense.definition()


def test_a_file_for_another_version_is_refused(wordnet_data, tmp_path):
    lines = (wordnet_data / "wordnet_ic" / "ic-semcor.dat").read_text("utf-8").splitlines()
    for changed in (["wnver::2.1", *lines[1:]], [*lines[:2], "1931n 5", *lines[3:]]):
        (tmp_path / "ic.dat").write_text("\n".join(changed), "utf-8")
        with pytest.raises(wk.WordkinError, match=r"another wordnet than WordNet 3\.0"):
            wk.WordNet.load(wordnet_data / "wordnet", ic=tmp_path / "ic.dat")


def test_debians_copy_takes_the_standard_counts(semcor, wordnet_data):
    if not Path("/usr/share/wordnet/data.noun").exists():
        pytest.skip("Debian's wordnet-base is not installed")
    debian = wk.WordNet.load("/usr/share/wordnet", ic=wordnet_data / "wordnet_ic" / "ic-semcor.dat")
    assert debian.graph.names == semcor.graph.names
    np.testing.assert_array_equal(debian.information, semcor.information)
    assert debian.sense("walk.v.01").category == "verb.motion"
    assert debian.graph.about["categories"] == semcor.graph.about["categories"]


def test_dutch_takes_its_relations_from_english(shared_data, installed):
    dutch = wk.WordNet.load(shared_data / "wordnet" / "omw-nl-2.0.xml.xz")
    assert dutch.relation("stoelen", "zitmeubel") == "hypernym"
    assert dutch.score("fiets", "auto") > dutch.score("fiets", "appel")
    assert "bicycle" not in dutch
