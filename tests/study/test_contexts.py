import csv
import re
import shutil

import numpy as np
import pytest
from scipy import stats

import wordkin as wk
from wordkin.settings import ContextStudySettings, StudyReading
from wordkin.studies.material import Material
from wordkin.studies.peirsman import models
from wordkin.studies.peirsman.models import ELEVEN, MODELS, Census, fitted, model_options


def run(world, folder, corpus=None, **options):
    options = {"wordnet": world.taxonomy, "norms": world.norms, "k": 10} | options
    return wk.study_contexts(corpus or world.parsed, folder, **options)


def written(folder):
    return [(folder / name).read_bytes() for name in ("results.tsv", "report.html")]


@pytest.fixture(scope="module")
def study(world, tmp_path_factory):
    return run(world, tmp_path_factory.mktemp("contexts"))


def test_syntax_finds_sisters_and_documents_find_associations(study, value):
    assert value(study, "syntax", "co-hyponym") == value(study, "syntax", "environment") == 1
    assert value(study, "syntax", "wup") == pytest.approx(2 * 2 / (2 * 2 + 1 + 1))
    assert value(study, "document", "wup") == pytest.approx(2 * 1 / (2 * 1 + 2 + 2))
    assert value(study, "syntax", "precision_at_1") == value(study, "document", "environment") == 0
    assert (value(study, "document", "best_f"), value(study, "document", "best_k")) == (1, 5)
    assert value(study, "norms", "environment") == 0
    assert value(study, "syntax vs document", "shared_environment") == 0
    assert "Syntax did better than the mean window (0.667 against" in str(study)


def test_figures_are_those_of_models_built_one_by_one(world, study, value):
    net, scores = wk.WordNet.load(world.taxonomy), []
    for name, options in MODELS.items():
        contexts = {"context_pos": "NOUN,VERB,ADJ"} if "window" in options else {}
        space = wk.build(world.parsed, pos="NOUN", **options | contexts | {"min_pair_count": None})
        nearest = space.thesaurus(1, weighting="pmi")
        scores.append(net.score_pairs([(w, nearest[w][0][0]) for w in sorted(nearest)], measure="wup"))
        assert value(study, name, "wup") == pytest.approx(np.mean(scores[-1]))
    assert value(study, "all", "friedman_chi_squared") == pytest.approx(stats.friedmanchisquare(*scores)[0])
    assert value(study, "eleven", "friedman_df") == 10


def test_a_large_corpus_gets_the_papers_settings():
    census, notes = Census(["noun"] * 10_000, 10_000, 10**7, 10**4, {"stop_words": ["the"]}), []
    options = model_options(fitted(ContextStudySettings(), census, notes), census, parsed=True)
    assert (len(ELEVEN), len(options), notes) == (11, 13, [])
    assert [options[f"window-{n}"]["min_pair_count"] for n in (1, 3, 5, 10, 20)] == [None, 3, 5, 5, 5]
    assert {options[name]["max_contexts"] for name in ELEVEN} == {2000}


def test_a_small_corpus_says_what_changed(study):
    assert any("48 nouns, not 10,000" in note for note in study.notes)
    assert any("cut-offs" in note for note in study.notes)


def test_the_report_stands_alone(study):
    page = study.report.read_text("utf-8")
    assert all(f"Figure {n}." in page for n in (1, 2, 3, 4))
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    with study.report.with_name("results.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [float(row["value"] or "nan") for row in rows] == pytest.approx(
        study.results["value"], nan_ok=True
    )
    assert len({(row["section"], row["model"], row["metric"]) for row in rows}) == len(rows)


def test_a_resumed_run_equals_an_uninterrupted_one(world, study, tmp_path, monkeypatch):
    search, searched = models._search, []

    def failing_once(*arguments, **options):
        searched.append(None)
        if len(searched) == 6:
            raise KeyboardInterrupt
        return search(*arguments, **options)

    monkeypatch.setattr(models, "_search", failing_once)
    with pytest.raises(KeyboardInterrupt):
        run(world, tmp_path, threads=1)
    assert not (tmp_path / "results.tsv").exists()
    run(world, tmp_path)
    assert len(searched) == 13 + 12 + 1  # the whole corpus, the tenth, and the one that failed
    assert written(tmp_path) == written(study.report.parent)


@pytest.mark.parametrize("change", ["text", "setting"])
def test_a_change_reuses_nothing_stale(world, study, tmp_path, change):
    corpus, options = shutil.copy2(world.parsed, tmp_path), {"max_contexts": 3}
    if change == "text":  # of the same size and age, too
        options = {}
        (tmp_path / "corpus.conllu").write_text(
            world.parsed.read_text("utf-8").replace("baka", "deka"), "utf-8"
        )
        shutil.copystat(world.parsed, corpus)
    shutil.copytree(study.report.parent, tmp_path / "used")
    for folder in "used", "fresh":
        run(world, tmp_path / folder, corpus, norms=None, force=True, **options)
    assert written(tmp_path / "used") == written(tmp_path / "fresh")


def test_raw_text_without_a_parser_or_norms(world, tmp_path, cli):
    done = cli("study", "contexts", world.text, "-o", tmp_path, "--wordnet", world.taxonomy)
    assert done.code == 0
    assert "--parser" in done.err
    assert "--norms" in done.err
    assert [row["question"] for row in done.rows if "associat" in row["question"]] == []
    results = (tmp_path / "results.tsv").read_text("utf-8")
    assert "window-20-order-2\twup" in results
    assert "syntax" not in results


def test_raw_text_is_parsed_once(tmp_path, spacy_model, monkeypatch, value):
    lines = [f"The {animal} eats the {food}." for animal in ("dog", "cat") for food in ("apple", "bread")]
    (tmp_path / "text.txt").write_text("\n".join(lines * 5), "utf-8")
    (tmp_path / "net.tsv").write_text("dog\tanimal\ncat\tanimal\napple\tfood\nbread\tfood\n")
    options = {"wordnet": tmp_path / "net.tsv", "parser": spacy_model, "force": True}
    for _ in range(2):
        study = wk.study_contexts(tmp_path / "text.txt", tmp_path / "out", **options)
        assert value(study, "syntax", "covered") == 4
        assert "cannot tell" in study.answers["answer"][0]
        monkeypatch.setattr("wordkin.studies.material.parse", None)


@pytest.mark.parametrize("kind", ["parsed", "text"])
def test_samples_share_the_corpus_out(world, tmp_path, kind):
    material, words = Material.open(getattr(world, kind), StudyReading(), threads=1), []
    for keep in (lambda n: n % 10 == 0, lambda n: n % 10 != 0):
        with material.sample(keep, tmp_path) as sample:
            words.append(list(sample.words({})))
    assert sorted(words[0] + words[1]) == sorted(world.text.read_text("utf-8").replace(".", "").split())
    assert len(words[0]) / len(words[1]) == pytest.approx(1 / 9, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--nouns", "0"], "nouns must be"),
        (["--weighting", "pmj"], "Unknown weighting 'pmj'"),
        (["--norms", "missing.tsv"], "missing.tsv"),
        (["--min-count", "100000"], "--min-count"),
        (["-"], "more than once"),
    ],
)
def test_mistakes_get_a_message(world, tmp_path, cli, arguments, message):
    done = cli("study", "contexts", world.parsed, "-o", tmp_path, "--wordnet", world.taxonomy, *arguments)
    assert (done.code, message in done.err) == (2, True)


def test_inputs_are_left_alone(world, tmp_path):
    shutil.copy(world.parsed, tmp_path)
    with pytest.raises(wk.WordkinError, match="would change the input"):
        run(world, tmp_path / "out", tmp_path)
    with pytest.raises(wk.WordkinError, match="would change the input"):
        run(world, tmp_path, force=True, norms=shutil.copy(world.norms, tmp_path / "results.tsv"))
    with pytest.raises(wk.WordkinError, match="is parsed and"):
        run(world, tmp_path / "out", [world.parsed, world.text])


@pytest.mark.parametrize("name", ["results.tsv", "report.html"])
def test_a_report_is_not_replaced_unasked(world, tmp_path, cli, name):
    (tmp_path / name).write_text("mine")
    for study in (["contexts"], ["measures", "--gold", world.ratings[0]]):
        done = cli("study", *study, "-o", tmp_path, world.parsed, "--wordnet", world.taxonomy)
        assert (done.code, f"{name} exists. Replace it with --force" in done.err) == (2, True)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_options_are_shown_and_checked(world, tmp_path):
    assert "nouns: The most frequent nouns to study. Default: 10000." in wk.study_contexts.__doc__
    with pytest.raises(wk.WordkinError, match="Did you mean nouns"):
        run(world, tmp_path, nuons="all")
    with pytest.raises(wk.WordkinError, match="cut_offs must be True or False"):
        run(world, tmp_path, cut_offs="no")
