"""A model is no more readable than its sources, and does not say where on the machine they are."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import wordkin as wk
from wordkin.model.file_format import decode_manifest, encode_manifest
from wordkin.model.model import PRIVATE
from wordkin.model.store import barriers_to

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes and symbolic links")

PLAIN = {"window": 1, "min_count": 1}
OPEN, GROUP, OWN = (0o755, {0o644}), (0o750, {0o640}), (0o700, {0o600})


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    before = os.umask(0o022)
    (tmp_path / "project/c").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    Path("c/a.txt").write_text("the red fox\n")
    Path("b.txt").write_text("an old fox\n")
    Path("list.txt").write_text("the\n")
    yield
    os.umask(before)


def modes(model):
    return Path(model).stat().st_mode & 0o777, {file.stat().st_mode & 0o777 for file in Path(model).iterdir()}


def built(corpus="c", name="m", **options):
    wk.build(corpus, output=name, **PLAIN, **options)
    return name


def stored(model):
    return [
        source["path"] for source in json.loads(Path(model, "wordkin.json").read_text("utf-8"))["sources"]
    ]


def shown(model):
    return len(wk.lines(wk.load(model), "fox"))


def rewrite(model, **source):
    manifest = Path(model, "wordkin.json")
    content = decode_manifest(manifest.read_bytes(), manifest)
    content["sources"][0] |= source
    manifest.write_bytes(encode_manifest(content))


@pytest.mark.parametrize(
    ("path", "mode", "expected"),
    [
        ("c/a.txt", 0o644, OPEN),
        ("c/a.txt", 0o640, GROUP),
        ("c/a.txt", 0o600, OWN),
        ("c/a.txt", 0o604, OWN),
        ("c", 0o750, GROUP),
        ("c", 0o744, OWN),
        ("c", 0o711, OPEN),
        (".", 0o700, OPEN),  # it closes the model too
    ],
)
def test_a_model_takes_its_sources_modes(path, mode, expected):
    Path(path).chmod(mode)
    Path("link.txt").symlink_to("c/a.txt")
    assert modes(built()) == modes(built("link.txt", "linked")) == expected


def test_another_group_is_not_the_models():
    Path("c/a.txt").chmod(0o640)
    try:
        os.chown("c/a.txt", -1, max({*os.getgroups(), -1} - {os.getegid()}) if os.geteuid() else 4242)
    except PermissionError:
        pytest.skip("needs a second group")
    if Path("c/a.txt").stat().st_gid == Path().stat().st_gid:
        pytest.skip("needs a second group")
    assert modes(built()) == OWN


@pytest.mark.parametrize("option", ["stop_words", "terms"])
def test_word_lists_count(option):
    Path("list.txt").chmod(0o600)
    assert modes(built(**{option: "list.txt"})) == OWN


def test_privacy_outlasts_replacing_saving_and_merging(tmp_path):
    built(), built("b.txt", "b")
    Path().chmod(0o700)
    wk.load("b").save(tmp_path / "outside")
    Path("c/a.txt").chmod(0o600)
    wk.load("m").save("closed since")
    space = wk.build("c", output="m", force=True, **PLAIN)
    shutil.rmtree("c")
    space.save("later")
    wk.load("m").save("again")
    wk.merge(["b", "m"], output="merged")
    for name in tmp_path / "outside", "closed since", "m", "later", "again", "merged":
        assert modes(name) == OWN, name


def test_what_has_no_mode_is_private():
    wk.build(texts=["a b"], output="texts", **PLAIN)
    wk.Space.from_counts([[1]], ["a"], ["b"]).save("counts")
    assert modes("texts") == modes("counts") == OWN
    for closed in "-", "https://me:pw@example.org/a", "https://example.org/a?key=1", "s3://bucket/a":
        assert barriers_to([closed]) == PRIVATE
    assert not barriers_to(["https://example.org/a"])


@pytest.mark.parametrize(("mode", "expected"), [(0o644, OPEN), (0o600, OWN)])
def test_imported_counts(cli, mode, expected):
    Path("n.tsv").write_text("a\tb\t1\n")
    Path("n.tsv").chmod(mode)
    assert cli("import", "n.tsv", "-o", "m").code == 0
    assert modes("m") == expected


def test_model_and_corpus_move_together(tmp_path):
    Path("deep").mkdir()
    wk.load(built()).save("deep/m")
    wk.merge(["deep/m", built("b.txt", "b")], output="both")
    assert (stored("deep/m"), stored("both")) == (["../../c/a.txt"], ["../c/a.txt", "../b.txt"])
    moved = Path.cwd().rename(tmp_path / "moved")
    (tmp_path / "link").symlink_to(moved / "m")
    assert [shown(model) for model in (moved / "deep/m", moved / "both", tmp_path / "link")] == [1, 2, 1]
    assert wk.load("m").model.sources[0]["path"] == str(moved / "c/a.txt")


def test_no_more_folders_are_named_than_it_takes(tmp_path, monkeypatch):
    (tmp_path / "alias").symlink_to(Path.cwd())
    Path("data").symlink_to(shutil.copytree("c", tmp_path / "far/away"))
    assert stored(built(tmp_path / "alias/data")) == ["../data/a.txt"]
    assert stored(built("data/../../project/b.txt", "dots")) == ["../b.txt"]
    assert stored(built(Path("b.txt").absolute().as_uri(), "url")) == ["file://b.txt"]
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert stored(built("c", tmp_path / "out")) == ["~/c/a.txt"]
    assert shown("m") == shown(tmp_path / "out") == 1


def test_a_parsers_folder_is_relative_too(tmp_path):
    model, folder = wk.build("c", **PLAIN).model, str(Path("parser").absolute())
    wk.Space(
        replace(
            model, settings=replace(model.settings, reading=replace(model.settings.reading, parser=folder))
        )
    ).save("m")
    assert str(tmp_path) not in Path("m/wordkin.json").read_text("utf-8")
    assert wk.load("m").model.settings.reading.parser == folder


def test_absolute_paths_still_show_lines_and_a_stranger_needs_the_checksum():
    rewrite(built(), path=str(Path("c/a.txt").absolute()))
    assert shown("m") == 1
    rewrite("m", path="../b.txt", bytes=Path("b.txt").stat().st_size)
    with pytest.raises(wk.WordkinError, match="has changed"):
        shown("m")
