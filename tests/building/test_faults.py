"""Whatever goes wrong, the earlier model stays whole and no scratch file stays behind."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import wordkin as wk
from wordkin.corpus import sources

# The signal comes when a function is called for the nth time.
INTERRUPTED = """
import itertools, os, pkgutil, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell turns it off for a job in the background
from wordkin.cli.main import main

place, nth, number, *arguments = sys.argv[1:]
owner, _, name = place.rpartition(".")
owner, calls = pkgutil.resolve_name(owner), itertools.count(1)
original = getattr(owner, name)

def interrupting(*arguments, **options):
    if next(calls) == int(nth):
        signal.raise_signal(signal.SIGINT) if int(number) == signal.SIGINT else os.kill(os.getpid(), int(number))
    return original(*arguments, **options)

setattr(owner, name, interrupting)
main(arguments)
"""
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # on Windows, neither can be caught
STAGES = {
    "reading": ("wordkin.corpus.stream.tokenize", 1),
    "tallying": ("wordkin.counting.vocabulary._sum", 1),
    "counting": ("wordkin.io.arrays.GrowingArray.finish", 2),
    "saving": ("wordkin.model.file_format._write", 4),
    "installing": ("pathlib.Path.replace", 4),
}


@pytest.fixture
def earlier(prose, tmp_path, write):
    """A folder with a corpus and a model."""
    write("a.txt", "\n".join(prose(300)))
    wk.build(texts=["earlier model"], window=1, min_count=1, output=tmp_path / "m")
    return tmp_path


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("number", [KILL, signal.SIGINT], ids=["kill", "ctrl-c"])
@pytest.mark.parametrize("stage", STAGES)
def test_an_interruption_at_any_stage(earlier, files_of, tmp_path_factory, stage, number):
    before = files_of(earlier / "m")
    arguments = [*STAGES[stage], int(number), "build", "a.txt", "-o", "m", "--window", 2, "--force"]
    ended = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, *map(str, arguments)], cwd=earlier, capture_output=True
    )
    assert ended.returncode in (-number, 128 + number, KILL)
    assert b"Traceback" not in ended.stderr
    assert wk.load(earlier / "m").words == ["earlier", "model"]
    if number == signal.SIGINT:
        assert (listing(earlier), files_of(earlier / "m")) == (["a.txt", "m"], before)
    else:
        assert len(listing(earlier)) > 2
    fresh = tmp_path_factory.mktemp("fresh") / "m"
    shutil.copy(earlier / "a.txt", fresh.parent)
    for target in earlier / "m", fresh:
        wk.build(target.with_name("a.txt"), window=1, output=target, force=True)
    assert (listing(earlier), files_of(earlier / "m")) == (["a.txt", "m"], files_of(fresh))


@pytest.mark.parametrize("largest_file", [1_000, 120_000])
def test_a_disk_that_fills_while_counting(earlier, files_of, largest_file):
    resource = pytest.importorskip("resource", reason="Windows sets no limit on a file's size")
    before, limits = files_of(earlier / "m"), resource.getrlimit(resource.RLIMIT_FSIZE)
    wk.build(earlier / "a.txt", window=9, min_count=1)  # compiling writes files too
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
    try:
        with pytest.raises(wk.WordkinError, match=r"File too large.*--scratch"):
            wk.build(earlier / "a.txt", window=9, min_count=1, output=earlier / "m", force=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (listing(earlier), files_of(earlier / "m")) == (["a.txt", "m"], before)


def test_a_disk_that_fills_while_saving(earlier, files_of, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = files_of(earlier / "m")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(wk.WordkinError, match="No space left"):
        wk.build(earlier / "a.txt", window=2, output=earlier / "m", force=True)
    assert (listing(earlier), files_of(earlier / "m")) == (["a.txt", "m"], before)


@pytest.mark.parametrize(
    "change", [lambda path: os.truncate(path, 9), lambda path: os.utime(path, (1, 1)), Path.unlink]
)
def test_an_input_that_changes_while_it_is_read(earlier, monkeypatch, change):
    finish = sources.Metered.finish
    monkeypatch.setattr(sources.Metered, "finish", lambda self: change(earlier / "a.txt") or finish(self))
    with pytest.raises(wk.WordkinError, match=r"a\.txt( changed while|: No such)"):
        wk.build(earlier / "a.txt", window=2, output=earlier / "m", force=True)
    assert wk.load(earlier / "m").words == ["earlier", "model"]


def together(jobs):
    """Run builds that are all under way at one moment. Returns each one's space or error."""
    meeting = Barrier(len(jobs), timeout=60)

    def run(job):
        def texts():
            meeting.wait()
            yield from job["texts"]

        try:
            return wk.build(**job | {"texts": texts()}, window=2, min_count=1)
        except wk.WordkinError as error:
            return error

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_builds_that_share_a_scratch_folder(content, prose, squeeze, tmp_path, write):
    scratch = write("scratch/.wordkin-mine.lock", "not ours").parent
    corpora = {"a": prose(20, 1), "b": prose(20, 2), "c": [*prose(20, 3), None]}
    expected = [content(wk.build(texts=corpora[name], window=2, min_count=1)) for name in "ab"]
    squeeze()
    *_, failed = together(
        [{"texts": t, "output": tmp_path / name, "scratch": scratch} for name, t in corpora.items()]
    )
    assert isinstance(failed, wk.WordkinError)
    assert [content(wk.load(tmp_path / name)) for name in "ab"] == expected
    assert (listing(tmp_path), listing(scratch)) == (["a", "b", "scratch"], [".wordkin-mine.lock"])


def test_scratch_that_could_not_be_removed_goes_with_the_next_build(tmp_path, write):
    write(".wordkin-0123456789abcdef/counts", "left behind")
    wk.build(texts=["a b"], window=1, min_count=1, output=tmp_path / "m")
    assert listing(tmp_path) == ["m"]


def test_of_two_builds_to_one_target_one_wins(tmp_path):
    outcomes = together([{"texts": [text], "output": tmp_path / "m"} for text in ("a b", "c d")])
    [winner] = [outcome for outcome in outcomes if isinstance(outcome, wk.Space)]
    assert "--force" in str(outcomes)
    assert (wk.load(tmp_path / "m").words, listing(tmp_path)) == (winner.words, ["m"])


def test_a_reader_outlives_a_rebuild(tmp_path):
    tokens = [str(i * i % 9973) for i in range(100_000)]
    wk.build(texts=[tokens], window=20, output=tmp_path / "m")
    reader = wk.load(tmp_path / "m")
    wk.build(texts=["a b"], window=1, min_count=1, output=tmp_path / "m", force=True)
    assert reader.counts.data.nbytes > 2**20, "smaller arrays are not mapped"
    assert reader.counts.sum() == 40 * len(tokens) - 20 * 21
