import numpy as np
import pytest

from wordkin.errors import WordkinError
from wordkin.studies import steps as module
from wordkin.studies.steps import open_steps


def run(folder, key, result):
    with open_steps(folder, []) as steps:
        return steps.run(key, lambda: {"array": np.array([result]), "plain": result})["plain"]


def test_a_step_is_reused_for_its_own_key_and_code_alone(tmp_path, monkeypatch):
    assert [
        run(tmp_path, key, n) for n, key in enumerate(["a", "a", np.ones(2), np.ones(2), np.ones(3)])
    ] == [0, 0, 2, 2, 4]
    monkeypatch.setattr(module, "_code", lambda: "newer")
    assert run(tmp_path, np.ones(3), 5) == 5
    assert len(list((tmp_path / ".steps").glob("*.npz"))) == 1


@pytest.mark.parametrize("kept", [0, 10, 300])
def test_a_damaged_step_is_done_again(tmp_path, kept):
    run(tmp_path, "a", 1)
    [file] = (tmp_path / ".steps").glob("*.npz")
    file.write_bytes(file.read_bytes()[:kept])
    assert run(tmp_path, "a", 2) == 2


def test_two_studies_cannot_share_a_folder(tmp_path):
    with open_steps(tmp_path, []), pytest.raises(WordkinError, match="is running"):
        run(tmp_path, "a", 1)
