"""Threads and memory change nothing in a model."""

import subprocess
import sys

import pytest

import wordkin as wk
from wordkin.counting.spills import Partial
from wordkin.runtime.memory import free_in_container, memory_limit


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"unit": "sentence"},
        {"window": 2, "order": 2},
        {"window": 3, "terms": ["w0 w1", "w1 w0 w0"]},
        {"find_terms": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("one_line", [False, True])
def test_spilling_changes_no_byte(files_of, prose, squeeze, tmp_path, write, options, one_line, monkeypatch):
    text = "\n".join(prose(30))
    path = write("a.txt", " ".join(text.replace(".", "").split()) if one_line else text)
    if options.keys() <= {"find_terms"}:  # the default model takes a long document a passage at a time
        monkeypatch.setattr("wordkin.corpus.tokenizer.PASSAGE_BYTES", 200)
    wk.build(path, min_count=2, threads=1, output=tmp_path / "whole", **options)
    squeeze()
    wk.build(path, min_count=2, threads=3, output=tmp_path / "spilled", **options)
    assert files_of(tmp_path / "spilled") == files_of(tmp_path / "whole")


@pytest.mark.parametrize("options", [{"relations": "all"}, {"window": 7, "pos": "NOUN"}], ids=str)
def test_spilling_a_parse_changes_no_byte(content, squeeze, treebank, write, options):
    path = write("a.conllu", treebank())
    expected = content(wk.build(path, **options))
    squeeze()
    assert content(wk.build(path, threads=3, **options)) == expected


@pytest.mark.parametrize("text", ["猫吃鱼。狗吃肉" * 200, "ab;c-d;3.14;é" * 200, "a" + "!" * 900 + "b c"])
def test_a_line_without_spaces_is_cut_between_words(content, squeeze, text):
    expected = content(wk.build(texts=[text], window=3, min_count=1))
    squeeze(passage_bytes=101)
    assert content(wk.build(texts=[text], window=3, min_count=1)) == expected


def test_an_accent_is_composed_across_the_pieces_that_a_file_is_read_in(squeeze, write):
    squeeze()
    space = wk.build(write("a.txt", "ne\u0301e " * 500), token_pattern="[a-zé]+", window=1, min_count=1)
    assert space.words == ["née"]


def test_a_hundred_spills_with_few_open_files(content, monkeypatch, prose, squeeze):
    resource = pytest.importorskip("resource", reason="Windows sets no such limit on open files")
    texts, write, spills = prose(150), Partial.write, []
    expected = content(wk.build(texts=texts, window=2))
    squeeze(task_bytes=500)
    monkeypatch.setattr(Partial, "write", lambda *arguments: spills.append(1) or write(*arguments))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        found = content(wk.build(texts=texts, window=2))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(spills) > 100
    assert found == expected


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_the_process_stays_within_its_memory(tmp_path):
    """One line with five million one-off strings, which a dict could not hold in that memory."""
    with (tmp_path / "a.txt").open("w") as file:
        for start in range(0, 5_000_000, 100_000):
            file.write("".join(f"w{i % 997} once{i} " for i in range(start, start + 100_000)))
    script = (
        "import sys, wordkin; space = wordkin.build(sys.argv[1], window=2, memory='400M');"
        "print(space.counts.sum(), open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    total, peak_kb = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.txt"]).split()
    assert int(total) == 2 * (5_000_000 - 1)
    assert int(peak_kb) < 400 * 1024


def test_a_vocabulary_that_cannot_fit_is_refused():
    with pytest.raises(wk.WordkinError, match=r"600,000 distinct words.*--memory.*--min-count"):
        wk.build(texts=[" ".join(map(str, range(600_000)))], window=1, min_count=1, memory="400M")


def test_sizes():
    sizes = ["2G", "1.5 GiB", "500mb", "1024", 7]
    assert [memory_limit(size) for size in sizes] == [2**31, 3 * 2**29, 500 * 2**20, 1024, 7]


def test_a_containers_limit_is_seen_at_any_level(tmp_path, write):
    write("proc/self/cgroup", "0::/outer/inner\n")
    for group, limit in ("outer", "1000"), ("outer/inner", "max"):
        write(f"sys/fs/cgroup/{group}/memory.max", limit)
        write(f"sys/fs/cgroup/{group}/memory.current", "700")
        write(f"sys/fs/cgroup/{group}/memory.stat", "anon 500\ninactive_file 200\n")
    assert list(free_in_container(tmp_path)) == [500]
