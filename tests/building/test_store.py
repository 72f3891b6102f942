"""Saving and loading, and models that cannot be trusted."""

import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin as wk
from wordkin.model.file_format import MANIFEST, encode_manifest
from wordkin.model.model import Model, View
from wordkin.model.store import load_model, save_model
from wordkin.sparse import Rows


@pytest.fixture
def saved(prose, tmp_path):
    wk.build(texts=prose(5), min_count=2, mergeable=True, output=tmp_path / "m")
    return tmp_path / "m"


def tiny(indptr=(0, 2, 3), indices=(0, 1, 1), data=(1, 2, 3), **parts):
    counts = Rows(np.array(indptr), np.array(indices, np.int32), np.array(data), 2)
    return replace(Model(["a", "b"], np.array([3, 3]), View(counts, ["x", "y"])), **parts)


def test_a_model_comes_back_as_it_was(content, prose, saved):
    built, loaded = wk.build(texts=prose(5), min_count=2, mergeable=True), wk.load(saved)
    assert content(loaded) == content(built)
    assert (loaded.model.settings, loaded.model.summary) == (built.model.settings, built.model.summary)
    assert np.array_equal(np.load(next(saved.glob("counts.data.*"))), built.counts.data)


@given(st.lists(st.text(), min_size=2, max_size=2, unique=True))
def test_any_words_come_back(tmp_path, words):
    save_model(tiny(words=words), tmp_path / "m", force=True)
    assert load_model(tmp_path / "m").words == words


def test_large_arrays_are_mapped_and_copies_are_their_own(tmp_path):
    tokens = np.random.default_rng(0).integers(1000, size=100_000).astype(str).tolist()
    space = wk.build(texts=[tokens], window=5, output=tmp_path / "m")
    space.save(tmp_path / "copy")
    assert all(file.stat().st_nlink == 1 for file in tmp_path.glob("*/*"))
    loaded = wk.load(tmp_path / "copy")
    assert not loaded.counts.data.flags.owndata
    assert loaded.counts.sum() == 10 * len(tokens) - 30


def test_a_model_of_format_1_still_loads(cells):
    space = wk.load(Path(__file__).parent / "format-1.wk")
    assert cells(space) == {("go", "go"): 4, ("go", "stop"): 3, ("stop", "go"): 3}
    assert cells(wk.merge([space])) == cells(space)


def test_a_later_format_is_refused_naming_both_versions(saved):
    (saved / MANIFEST).write_text(
        json.dumps(json.loads((saved / MANIFEST).read_text("utf-8")) | {"format_version": 999}), "utf-8"
    )
    with pytest.raises(wk.WordkinError, match=r"version 999.*version 2\b"):
        wk.load(saved)


def flip(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("damage", [flip, lambda data: data[:-3], lambda data: b"", None])
def test_damage_to_any_file_is_noticed(saved, damage):
    for file in list(saved.iterdir()):
        whole = file.read_bytes()
        file.write_bytes(damage(whole)) if damage else file.unlink()
        with pytest.raises(wk.WordkinError, match=r"damaged|not a model"):
            wk.load(saved)
        file.write_bytes(whole)


CRAFTED = {
    "column past the end": tiny(indices=(0, 1, 2)),
    "negative column": tiny(indices=(-1, 1, 1)),
    "falling columns": tiny(indices=(1, 0, 1)),
    "repeated column": tiny(indices=(1, 1, 1)),
    "row past the end": tiny(indptr=(0, 9, 3)),
    "overflowing rows": tiny(indptr=(0, -(2**63), 3)),
    "missing row": tiny(indptr=(0, 3)),
    "missing count": tiny(data=(1, 2)),
    "zero": tiny(data=(1, 0, 3)),
    "not a number": tiny(data=(1, np.nan, 3)),
    "infinite": tiny(data=(1, np.inf, 3)),
    "narrow rows": tiny(indptr=np.array([0, 2, 3], np.int32)),
    "short array": tiny(arrays={"reduced": np.ones((1, 4), np.float32)}),
    "short tags": tiny(tags=["NOUN"]),
    "repeated word": tiny(words=["a", "a"]),
    "bad second view": tiny(views={"near": tiny(indices=(0, 1, 7)).primary}),
}


@pytest.mark.parametrize("name", CRAFTED)
def test_right_checksums_do_not_make_wrong_arrays_load(tmp_path, name):
    save_model(CRAFTED[name], tmp_path / "m")
    with pytest.raises(wk.WordkinError, match="damaged"):
        load_model(tmp_path / "m")


def rewrite(folder, change):
    content = json.loads((folder / MANIFEST).read_text("utf-8"))
    del content["checksum"]
    change(content)
    (folder / MANIFEST).write_bytes(encode_manifest(content))


def test_a_manifest_cannot_name_other_files_or_python_objects(saved, tmp_path):
    shutil.copytree(saved, tmp_path / "other")
    rewrite(saved, lambda content: content["words"].update(file=f"../other/{content['words']['file']}"))
    rewrite(tmp_path / "other", lambda content: content["frequencies"].update(dtype="|O"))
    for folder, cause in (saved, "cannot be one of its files"), (tmp_path / "other", "wrong kind"):
        with pytest.raises(wk.WordkinError, match=cause):
            wk.load(folder)


@settings(max_examples=60)
@given(st.data())
def test_any_manifest_gives_an_answer_or_a_clear_error(cli, saved, data):
    def change(content):
        holder, key = content, data.draw(st.sampled_from(sorted(content)))
        while holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 3)):
            holder = holder[key]
            key = data.draw(
                st.sampled_from(sorted(holder) if isinstance(holder, dict) else range(len(holder)))
            )
        holder[key] = data.draw(st.sampled_from([None, -1, 2**70, 0.5, "x", [], [1], {}, {"x": 1}, True]))

    whole = (saved / MANIFEST).read_bytes()
    try:
        rewrite(saved, change)
        assert cli("info", saved).code in (0, 2)
        assert cli("similar", saved, "w0").code in (0, 2)
        assert cli("merge", saved, "-o", saved.with_name("merged"), "--force").code in (0, 2)
    finally:
        (saved / MANIFEST).write_bytes(whole)


def test_a_large_extra_is_checked_when_it_is_first_used(cli, tmp_path):
    weights = Rows(np.array([0, 1, 1]), np.array([4], np.int32), np.array([0.5], np.float32), 5)
    save_model(tiny(arrays={"wide": np.ones((2, 2**20))}, weighted={"primary": weights}), tmp_path / "m")
    unused = load_model(tmp_path / "m")
    assert unused.weighted["primary"].to_scipy().toarray()[0].tolist() == [0, 0, 0, 0, 0.5]
    shutil.copytree(tmp_path / "m", tmp_path / "copy")
    save_model(tiny(), tmp_path / "m", force=True)
    assert unused.arrays["wide"].sum() == 2**21
    [file] = (tmp_path / "copy").glob("array-1.*")
    file.write_bytes(flip(file.read_bytes()))
    altered = load_model(tmp_path / "copy")
    with pytest.raises(wk.WordkinError, match="altered"):
        altered.arrays["wide"]
    assert "altered" in cli("info", tmp_path / "copy").err
    short = shutil.copytree(tmp_path / "copy", tmp_path / "short")  # Windows cuts no file that is mapped
    (short / file.name).write_bytes(file.read_bytes()[:-8])
    with pytest.raises(wk.WordkinError, match="cut short"):
        load_model(short)


def test_only_a_model_is_replaced_and_only_by_force(files_of, saved, tmp_path, write):
    before = files_of(saved)
    with pytest.raises(wk.WordkinError, match="--force"):
        save_model(tiny(), saved)
    assert files_of(saved) == before
    for path in write("notes.txt", "mine"), write("folder/notes.txt", "mine").parent:
        with pytest.raises(wk.WordkinError, match="not a model"):
            save_model(tiny(), path, force=True)
    with pytest.raises(wk.WordkinError, match="no folder"):
        save_model(tiny(), tmp_path / "missing/m")
    write("m/notes.txt", "mine")
    save_model(tiny(), saved, force=True)
    save_model(tiny(), tmp_path / "fresh")
    assert files_of(saved) == files_of(tmp_path / "fresh") | {"notes.txt": b"mine"}


def test_readers_and_writers_of_one_target_always_meet_a_whole_model(tmp_path):
    def keep_saving(count):
        for _ in range(15):
            save_model(tiny(data=(count,) * 3, frequencies=np.array([count] * 2)), tmp_path / "m", force=True)
        finished.append(count)

    finished = []
    keep_saving(9)
    writers = [threading.Thread(target=keep_saving, args=(count,)) for count in (1, 2, 3)]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        model = load_model(tmp_path / "m")
        assert model.primary.counts.data[0] == model.frequencies[0]
    assert sorted(finished) == [1, 2, 3, 9]
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_info(cli, prose, tmp_path, write):
    corpus = write("a.txt", "\n".join(prose()))
    space = wk.build(corpus, window=2, stop_words="en", output=tmp_path / "m")
    facts = {row["property"]: row["value"] for row in cli("info", tmp_path / "m").rows}
    assert facts.items() >= {"format_version": "2", "words": str(len(space.words)), "window": "2"}.items()
    assert facts["source"].startswith(str(corpus))
    save_model(tiny(), tmp_path / "given")
    assert cli("info", tmp_path / "given").code == 0
    assert "does not exist" in cli("info", tmp_path / "missing").err
