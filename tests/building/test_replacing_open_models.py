"""Saving under Windows' rules: an open file is neither replaced nor deleted, nor a folder renamed onto another."""

from pathlib import Path

import pytest

import wordkin as wk


@pytest.fixture
def held(monkeypatch):
    """How many more times each open file refuses."""
    refusals = {}
    replace, unlink, rename = Path.replace, Path.unlink, Path.rename

    def free(path):
        if refusals.get(path):
            refusals[path] -= 1
            raise PermissionError(13, "Sharing violation")
        return path

    def absent(path):
        if path.exists():
            raise FileExistsError(17, "File exists")
        return path

    monkeypatch.setattr(Path, "replace", lambda path, to: replace(path, free(to)))
    monkeypatch.setattr(Path, "unlink", lambda path, **how: unlink(free(path), **how))
    monkeypatch.setattr(Path, "rename", lambda path, to: rename(path, absent(to)))
    return refusals


def counted(n):
    return wk.Space.from_counts([[n]], ["word"], ["context"])


def test_a_model_in_use_is_replaced_and_the_next_save_sweeps(tmp_path, held):
    path = tmp_path / "m.wk"
    counted(1).save(path)
    first = set(path.iterdir())
    held.update(dict.fromkeys(first, 1000) | {path / "wordkin.json": 2})
    counted(2).save(path, force=True)
    assert wk.load(path).counts.sum() == 2
    assert first < set(path.iterdir())
    held.clear()
    counted(3).save(path, force=True)
    assert len(list(path.iterdir())) == len(first)


def test_an_empty_folder_takes_a_model(tmp_path, held):
    (tmp_path / "m.wk").mkdir()
    counted(4).save(tmp_path / "m.wk")
    assert wk.load(tmp_path / "m.wk").counts.sum() == 4
