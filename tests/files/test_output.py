import os
import subprocess
import sys

import pytest

from wordkin.errors import WordkinError
from wordkin.io.output import Outputs, replacing


def test_a_file_that_appears_meanwhile_is_kept_and_none_of_the_set_is_written(tmp_path):
    def write():
        with Outputs(tmp_path / "a", tmp_path / "b", force=False).writing() as scratches:
            for scratch in scratches:
                scratch.write_text("new")
            (tmp_path / "a").write_text("mine")

    with pytest.raises(WordkinError, match="--force"):
        write()
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_a_missing_folder_is_named_and_not_made(tmp_path):
    with pytest.raises(WordkinError, match="there is no folder"), replacing(tmp_path / "typo" / "a"):
        pass
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize(("umask", "mode"), [(0o077, 0o664), (0o002, 0o600), (0o022, 0o444)])
def test_a_replaced_file_keeps_its_mode_and_a_new_one_follows_the_umask(tmp_path, umask, mode):
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(mode)
    before = os.umask(umask)
    try:
        for name in ("old", "new"):
            with replacing(tmp_path / name) as scratch:
                scratch.write_text("text")
    finally:
        os.umask(before)
    assert {p.name: p.stat().st_mode & 0o777 for p in tmp_path.iterdir()} == {
        "old": mode,
        "new": 0o666 & ~umask,
    }


def test_the_next_writer_clears_up_after_a_killed_one_but_not_a_live_one(tmp_path):
    script = (
        "import os, sys\nfrom wordkin.io.output import replacing\nwith replacing(sys.argv[1]): os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "killed"])
    assert list(tmp_path.glob(".wordkin-*"))
    with replacing(tmp_path / "slow") as slow, replacing(tmp_path / "quick"):
        slow.write_text("whole")
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == {
        "slow": "whole",
        "quick": "",
    }
