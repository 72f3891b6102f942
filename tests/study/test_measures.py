import csv
import shutil

import numpy as np
import pytest
from scipy import stats

import wordkin as wk
from wordkin.studies.material import Material
from wordkin.studies.mohammad_hirst.anti_collocations import cosines_without, near_synonyms
from wordkin.studies.mohammad_hirst.dissimilar import shares_on_top
from wordkin.studies.mohammad_hirst.scorings import OWN, narrowed, variants


def run(world, folder, **options):
    gold = [*world.ratings, world.relations]
    return wk.study_measures(world.parsed, folder, **{"wordnet": world.taxonomy, "gold": gold} | options)


@pytest.fixture(scope="module")
def study(world, tmp_path_factory):
    return run(world, tmp_path_factory.mktemp("measures"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("syntax cosine", {"measure": "cosine"}),
        (
            "syntax lin (by_relation=mean)",
            {"measure": "lin", "by_relation": "mean", "keep_prepositions": True},
        ),
        ("syntax dice (t-score)", {"measure": "dice", "weighting": "t-score"}),
        ("syntax kld (symmetrize=closest)", {"measure": "kld", "symmetrize": "closest"}),
    ],
)
def test_figures_are_those_of_the_whole_model(world, study, value, name, options):
    space = wk.build(world.parsed, context="syntax")
    _, *rows = csv.reader(world.ratings[1].read_text("utf-8").splitlines(), delimiter="\t")
    scores = space.score_pairs([row[:2] for row in rows], **options) * (-1 if "kld" in name else 1)
    ratings = [float(row[2]) for row in rows]
    assert value(study, name, "spearman", dataset="two") == pytest.approx(stats.spearmanr(scores, ratings)[0])
    assert value(study, name, "pearson", dataset="two") == pytest.approx(stats.pearsonr(scores, ratings)[0])


def test_every_preposition_is_a_relation_of_its_own():
    apart = [dict(each.options) for each in variants("syntax") if "by_relation" in each.name]
    assert [options["keep_prepositions"] for options in apart] == [True] * 6


def test_every_scoring_and_question_is_there(study):
    listed = set(study.results["model"])
    assert len(OWN) == 30
    assert {each.name for context in ("window", "syntax") for each in variants(context)} <= listed
    assert {"wordnet hso", "hybrid", "Katz back-off", "unigram back-off"} <= listed
    assert len(study.answers) == 21
    assert all(study.answers["answer"])
    assert "example sentences" in study.answers["answer"][-1]  # a taxonomy has none


def test_the_planted_answers_are_found(study, value):
    # The ratings go by class, and nouns of two classes differ in the verbs that they do not share.
    assert "using exclusive contexts too did better than using common ones alone" in str(study)
    assert value(study, "syntax cosine", "dissimilar_first") == 0
    assert value(study, "cosine", "error") < 0.2 < value(study, "unigram back-off", "error")


def test_a_resumed_run_builds_nothing_and_is_the_same(world, study, tmp_path, monkeypatch):
    shutil.copytree(study.report.parent / ".steps", tmp_path / ".steps")
    monkeypatch.setattr(Material, "build", None)
    assert run(world, tmp_path).report.read_bytes() == study.report.read_bytes()
    assert (tmp_path / "results.tsv").read_bytes() == study.report.with_name("results.tsv").read_bytes()


def test_raw_text_and_several_files_after_one_gold(world, tmp_path, cli):
    odd = shutil.copy(world.ratings[1], tmp_path / "=<b>$x_$.tsv")
    arguments = "--wordnet", world.taxonomy, "--gold", world.ratings[0], odd, "--no-indirect"
    done = cli("study", "measures", world.text, "-o", tmp_path / "out", *arguments)
    answers = {row["question"]: row["answer"] for row in done.rows}
    assert "--parser" in answers["Syntactic or plain co-occurrence?"]
    assert "Add bless" in answers["How often do related but dissimilar words come out on top?"]
    assert "<b>" not in (tmp_path / "out" / "report.html").read_text("utf-8")
    with pytest.raises(wk.WordkinError, match="own reports"):  # as a corpus, the folder has nothing to read
        wk.build(tmp_path / "out", input_format="text")
    assert "\t'=<b>$x_$\t" in (tmp_path / "out" / "results.tsv").read_text("utf-8")


def test_gold_that_does_not_fit_is_refused(world, tmp_path):
    for gold, message in (
        ([world.relations], "needs rated pairs"),
        ([world.ratings[0], world.norms], "neither rated pairs"),
        ([world.ratings[0]] * 2, "2 sets called one"),
    ):
        with pytest.raises(wk.WordkinError, match=message):
            run(world, tmp_path, gold=gold)


def test_narrowing_changes_no_score(world):
    space, pairs = (
        wk.build(world.parsed, context="syntax"),
        [("baka", "bake"), ("BAKA", "deka"), ("baka", "?")],
    )
    small = narrowed(space, (word for pair in pairs for word in pair))
    assert len(small.words) == 4
    for options in {"measure": "lin"}, {"measure": "kld"}, {"weighting": "log-likelihood"}:
        np.testing.assert_array_equal(
            small.score_pairs(pairs, **options), space.score_pairs(pairs, **options)
        )


def test_an_anti_collocation_is_all_that_parts_two_synonyms():
    counts = [[100, 100, 0], [100, 0, 0], [0, 0, 1000]]
    space = wk.Space.from_counts(counts, ["hidden", "concealed", "other"], ["door", "agenda", "rest"])
    door, agenda = np.log2(100 * 1300 / (200 * 200)), np.log2(100 * 1300 / (200 * 100))
    assert space.score("hidden", "concealed") == pytest.approx(door / np.hypot(door, agenda))
    found = cosines_without(space.model, [("hidden", "concealed"), ("concealed", "hidden"), ("hidden", "?")])
    assert found == pytest.approx([1, 1, np.nan], nan_ok=True)


def test_near_synonyms_share_their_commonest_sense(wordnet_data):
    nouns = ["car", "dog", "automobile", "machine", "auto"]
    found = near_synonyms(nouns, wk.WordNet.load(wordnet_data / "wordnet"))
    assert found == [("car", "automobile"), ("automobile", "car"), ("auto", "car")]


def test_tied_candidates_share_the_top():
    scores, kinds, groups = np.array([5, 5, 3, 1]), np.array([0, 1, 1, 2]), [np.arange(4)]
    assert shares_on_top(scores, kinds, groups, 1).tolist() == [[1 / 2, 1 / 2, 0]]
    assert shares_on_top(scores, kinds, groups, 3).tolist() == [[1 / 3, 2 / 3, 0]]
