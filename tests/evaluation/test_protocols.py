import numpy as np
import pytest

import wordkin as wk
from wordkin.evaluation import protocol
from wordkin.evaluation.bigrams import Setting, UnseenBigrams, good_turing
from wordkin.evaluation.disambiguation import choose_sense
from wordkin.evaluation.holding_out import split_pairs
from wordkin.evaluation.pseudowords import PseudoWords
from wordkin.evaluation.spelling import SpellingErrors, correction, spelling_variants


def test_unknown_words_are_left_out_and_counted(file_of):
    vectors = np.linalg.cholesky([[1, 0.8, 0.2], [0.8, 1, 0.4], [0.2, 0.4, 1]])
    (row,) = wk.evaluate(wk.Vectors("abc", vectors), file_of("a b 9\na c 7\nb c 3\na zz 5\n"))
    assert (row["pairs"], row["covered"], row["spearman"]) == (4, 3, pytest.approx(0.5))
    assert row["pearson"] == pytest.approx(np.corrcoef([9, 7, 3], [0.8, 0.2, 0.4])[0, 1])


def test_several_measures_and_models_on_the_command_line(cli, file_of, tmp_path):
    words = [f"w{n}" for n in range(30)]
    wk.Space.from_counts([[30 - n, n] for n in range(30)], words, "xy").save(tmp_path / "m.wk")
    gold = file_of("".join(f"w0,w{n},{-n}\n" for n in range(1, 30)))
    rows = cli("evaluate", tmp_path / "m.wk", gold, "--measure", "l1,pdt-avg", "--measure", "jsd").rows
    assert [(row["measure"], float(row["spearman"])) for row in rows] == [
        (name, pytest.approx(1)) for name in ("l1", "pdt-avg", "jsd")
    ]
    vectors = file_of("".join(f"w{n} 1 {n and 30 - n}\n" for n in range(20)), "backwards.vec")
    arguments = "evaluate", tmp_path / "m.wk", gold, "--against", vectors
    ours, theirs = cli(*arguments).rows
    assert (ours["covered"], theirs["covered"], ours["common"]) == ("29", "19", "19")
    assert (ours["against_best"], theirs["against_best"]) == ("best", "worse")
    assert cli(*arguments, "--differences").rows[0]["significant"] == "True"
    assert "against_best" in cli(*arguments, "--format", "table").out


def test_taxonomy_by_hand(file_of, on_a_circle):
    net = wk.WordNet.load(file_of("cat\tpet\ndog\tpet\npet\tthing\ncar\tthing\n", "tree.tsv"))
    (row,) = wk.evaluate(on_a_circle(cat=0, dog=10, pet=25, car=80), net)
    # cat and dog find each other, pet finds its hyponym dog, and car its co-hyponym pet.
    assert (row["co-hyponym"], row["hyponym"], row["environment"]) == (0.75, 0.25, 1)
    assert row["wup"] == pytest.approx((4 / 6 + 4 / 6 + 4 / 5 + 2 / 4) / 4)


def test_associations_by_hand(file_of, on_a_circle):
    norms = file_of("cue\tresponse\tcount\nCAT\tDOG\t9\ncat\tcar\t1\ncar\tdog\t2\ncar\tzebra\t5\n")
    (row,) = wk.evaluate(on_a_circle(cat=0, dog=10, pet=25, car=80), norms)
    # Hits by k: 1, 2, 3 of 3 responses, from 2, 4, 6 neighbours.
    assert (row["cues"], row["precision_at_1"], row["k"], row["recall"]) == (2, 0.5, 3, 1)
    assert row["best_f"] == pytest.approx(2 * 3 / (6 + 3))


def test_agreement_by_hand(on_a_circle):
    one, other = on_a_circle(a=0, b=0, c=60), on_a_circle(a=0, b=60, c=60)
    same, differing = wk.evaluate({"same": one, "other": other}, one)
    assert (same["cosine"], same["rms_difference"], same["overlap"]) == (pytest.approx(1), 0, 1)
    # Scaled entries: a (1, .5) and (1, 1); b (1, .5) and (.5, 1); c (1, 1) and (.5, 1).
    assert differing["cosine"] == pytest.approx((2 * 1.5 / 2.5**0.5 + 1 / 1.25) / 3)


def test_direction(file_of):
    space = wk.Space.from_counts([[1, 1, 1], [9, 9, 0], [0, 1, 0]], ["animal", "dog", "pup"], "xyz")
    gold = file_of("hyponym,hypernym\ndog,animal\npup,dog\n")
    measured, baseline = wk.evaluate(space, gold, measure="crm-type-add", beta=1, gamma=0)
    assert (measured["accuracy"], baseline["measure"], baseline["accuracy"]) == (1, "more frequent", 0.5)
    with pytest.raises(wk.WordkinError, match="symmetric"):
        wk.evaluate(space, gold)


@pytest.fixture(scope="module")
def classes():
    """Five classes of 60 words, each with 40 contexts of its own."""
    counts = np.random.default_rng(0).poisson(np.kron(np.eye(5), np.full((60, 40), 0.7)))
    return wk.Space.from_counts(counts, [f"w{n}" for n in range(300)], [f"c{n}" for n in range(200)])


def test_held_out_pairs_are_unseen_in_training(classes):
    training, unseen = split_pairs(classes)
    assert not (training.counts * unseen).count_nonzero()
    assert training.counts.sum() == pytest.approx(0.8 * classes.counts.sum(), rel=0.03)
    assert unseen.nnz > 500


def test_neighbours_beat_the_unigram_on_pseudo_words(classes):
    task = PseudoWords(classes)
    assert task.summary(task.trial(task.space.using(measure="l1")))["error"] < 0.15
    assert task.summary(task.baselines()["unigram back-off"])["error"] == pytest.approx(0.5, abs=0.06)


def test_bigram_estimates_are_a_distribution_and_beat_katz(classes):
    task = UnseenBigrams(classes)
    scoring, row = task.space.using(measure="l1"), task.space.counts[[0]].toarray()[0]
    unseen = [context for context, count in zip(classes.contexts, row, strict=True) if not count]
    kept = (good_turing(task.space.counts.data)[row.clip(max=6)] * row).sum() / row.sum()
    estimates = [task.estimate(scoring, "w0", context, Setting(30, 2, 0.3)) for context in unseen]
    assert kept + sum(estimates) == pytest.approx(1, abs=1e-5)
    ours, katz = (task.summary(t)["perplexity"] for t in (task.trial(scoring), *task.baselines().values()))
    assert ours < katz / 3


def test_spelling_variants():
    variants = spelling_variants(["diary", "dairy", "daisy", "airy", "yard", "dray"])
    assert variants == {
        "diary": ["dairy"],
        "dairy": ["airy", "daisy", "diary"],
        "daisy": ["dairy"],
        "airy": ["dairy"],
    }


def test_spelling_errors_are_found_by_their_company(on_a_circle):
    vectors = on_a_circle(dairy=0, milk=5, cow=12, diary=80, pen=84, ink=89)
    assert correction(vectors.using(), "diary", ["milk", "cow"], ["dairy"], 0.9) == "dairy"
    assert correction(vectors.using(), "diary", ["milk", "pen"], ["dairy"], 0.9) is None
    stretch = ["dairy", "milk", "cow", *["and"] * 197, "diary", "pen", "ink", *["and"] * 197]
    task = SpellingErrors(stretch * 20, vectors.words)
    row = task.summary(task.trial(vectors.using()))
    assert (row["errors"], row["detection_f"], row["correction_f"]) == (30, 1, 1)


def test_senses_on_wordnets_own_examples(wordnet_data):
    net = wk.WordNet.load(wordnet_data / "wordnet")
    senses = [sense.name for sense in net.senses("bass", "n")]
    assert "fish" in net.sense(choose_sense(net.using(measure="path"), senses, ["trout", "salmon"])).gloss
    rows = {row["measure"]: row for row in wk.evaluate(net, protocol="senses", measure="jc")}
    assert rows["jc"]["accuracy"] > rows["random sense"]["accuracy_high"]


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        ((), {}, "Give gold data"),
        ("nothing.tsv", {}, "neither a file nor a known set: mc30"),
        ("rg65", {"protocol": "cloze"}, "Choose from: pairs"),
        ("rg65", {"nouns": 10}, "--nouns is only for"),
        ((), {"protocol": "senses"}, "needs a scorer of senses"),
    ],
)
def test_mistakes(on_a_circle, gold, options, message):
    with pytest.raises(wk.WordkinError, match=message):
        wk.evaluate(on_a_circle(a=0, b=1), gold, **options)


def test_rounding_noise_is_no_correlation(file_of):
    counts = np.kron(np.eye(21), np.ones(7)) * np.random.default_rng(0).integers(1, 99, 147)
    space = wk.Space.from_counts(counts, map(str, range(21)), map(str, range(147)))
    gold = file_of("word1,word2,score\n" + "".join(f"{n},{n + 1},{n}\n" for n in range(20)))
    (row,) = wk.evaluate(space, gold, measure="l1")  # every distance is 2
    assert (row["covered"], np.isnan(row["spearman"])) == (20, True)


def test_each_measure_goes_to_the_scorer_that_has_it(file_of, on_a_circle):
    net = wk.WordNet.load(file_of("cat\tpet\ndog\tpet\npet\tthing\ncar\tthing\n", "tree.tsv"))
    space = wk.Space.from_counts([[5, 1], [4, 1], [1, 5]], ["cat", "dog", "car"], "xy")
    gold = [("cat", "dog", 9), ("cat", "car", 1), ("dog", "car", 2)]
    found = wk.evaluate([space, net, on_a_circle(cat=0, dog=5, car=80)], gold, measure="l1,jsd,path")
    assert found["measure"] == ["l1", "jsd", "path", "cosine"]
    assert found["spearman"] == pytest.approx([1, 1, 0.75**0.5, 1])
    assert len(wk.evaluate(wk.Hybrid(space, net), gold, measure=["l1", "jsd"])) == 2


def test_the_tasks_that_read_text_run_from_the_command_line(cli, tmp_path):
    random, words = (
        np.random.default_rng(0),
        [[a + b for b in ("at", "an", "ap", "ar", "ab")] for a in "bcfmprt"],
    )
    lines = (" ".join(random.choice(words[n % 7] * 30 + words[n % 5], 50)) for n in range(100))
    (text := tmp_path / "text.txt").write_text("\n".join(lines), "utf-8")
    wk.build(text, window=2, output=tmp_path / "m.wk")
    (row,) = cli("evaluate", tmp_path / "m.wk", text, "--protocol", "spelling").rows
    assert row["errors"] == "18"  # 25 stretches, less the quarter for development
    rows = cli("evaluate", text, "--protocol", "bigrams", "--measure", "jsd").rows
    assert [row["measure"] for row in rows] == ["jsd", "Katz back-off"]


def test_a_registered_protocol_reaches_evaluate_its_errors_and_the_help(cli, on_a_circle, monkeypatch):
    monkeypatch.setattr(protocol, "_REGISTRY", protocol.protocols())

    @protocol.register("to-first")
    class ToFirst(protocol.Protocol):
        needs, takes = "optional gold", ("nouns",)
        dataset, items, metric = "nouns", "nouns", "closeness"

        @classmethod
        def make(cls, gold, setup):
            made = cls()
            made.nouns = setup.nouns()
            return made

        def trial(self, query):
            return protocol.Trial(query.matrix(self.nouns, self.nouns[:1]))

    vectors = on_a_circle(a=0, b=60, c=90)
    (row,) = wk.evaluate(vectors, protocol="to-first", nouns=2)
    assert (row["nouns"], row["closeness"]) == (2, pytest.approx((1 + 0.5) / 2))
    with pytest.raises(wk.WordkinError, match=r"--nouns is only for: .*to-first"):
        wk.evaluate(vectors, "rg65", nouns=2)
    with pytest.raises(wk.WordkinError, match="--parser is only for: bigrams, pseudo-words"):
        wk.evaluate(vectors, protocol="to-first", parser="en")
    assert "to-first" in "".join(cli("evaluate", "--help").out.split())
