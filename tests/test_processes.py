"""The main commands, each as a process of its own. `.ci/run` repeats this file on Windows' Python."""

import csv
import io
import shutil
import subprocess
import sys
from collections import Counter

import httpx
import numpy as np
import pytest

import wordkin as wk

WORDKIN = [sys.executable, "-m", "wordkin"]
# The two stand in the same sentences, so each is the other's nearest. Windows' usual code page lacks the ł.
WORD, TWIN = "café", "żółw"
SENTENCE = f"{WORD} serves tea"  # too short to count as a repeated passage


def run(folder, *arguments, program=WORDKIN):
    done = subprocess.run([*program, *map(str, arguments)], cwd=folder, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    assert b"Traceback" not in done.stderr
    assert b"\r" not in done.stdout + done.stderr
    assert list(folder.rglob(".wordkin-*")) == []
    return done.stdout.decode()


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@pytest.fixture(scope="module")
def sentences():
    letters = "bdfgklmnprstvz"
    words = np.array([f"q{a}{b}{c}" for a in letters for b in letters for c in letters])
    filler = np.random.default_rng(0).choice(words, (36_000, 10))
    return [*map(" ".join, filler), *[SENTENCE, SENTENCE.replace(WORD, TWIN)] * 60]


@pytest.fixture(scope="module")
def built(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("my texts")
    (folder / "corpus" / "año").mkdir(parents=True)
    (folder / "corpus" / "año" / "a.txt").write_text("\n".join(sentences), "utf-8", newline="\r\n")
    run(folder, "build", "corpus", "-o", "default.wk")
    run(folder, "build", folder / "corpus", "-o", folder / "window.wk", "--window", 2)
    for model in "default.wk", "window.wk":
        assert max(file.stat().st_size for file in (folder / model).iterdir()) > 1 << 21, "nothing is mapped"
    return folder


def pairs_within(sentences, window):
    lengths = Counter(len(sentence.split()) for sentence in sentences)
    return sum(2 * n * max(length - d, 0) for length, n in lengths.items() for d in range(1, window + 1))


def test_info(built, sentences):
    assert str(sum(len(s.split()) for s in sentences)) in run(built, "info", "default.wk").replace(",", "")


def test_similar(built):
    assert rows(run(built, "similar", built / "default.wk", WORD))[0]["neighbor"] == TWIN


def test_entry(built):
    assert TWIN in [row["neighbor"] for row in rows(run(built, "entry", "default.wk", WORD))]


def test_explain(built):
    parts = rows(run(built, "explain", "window.wk", WORD, TWIN, "--measure", "cosine"))
    assert {part["context"] for part in parts} == {"serves", "tea"}
    assert sum(float(part["score"]) for part in parts) == pytest.approx(1, abs=1e-4)


def test_lines(built):
    found = rows(run(built, "lines", "window.wk", WORD, "-k", 1))
    assert [[line[side].strip() for side in ("left", "right")] for line in found] == [["", "serves tea"]]


def test_thesaurus(built):
    run(built, "thesaurus", "window.wk", "-o", "thesaurus.tsv", "-k", 1)
    nearest = {row["word"]: row["neighbor"] for row in rows((built / "thesaurus.tsv").read_text("utf-8-sig"))}
    assert (nearest[WORD], nearest[TWIN]) == (TWIN, WORD)


def test_review_and_export(built):
    run(built, "review", "accept", "window.wk", "review.tsv", WORD, "tea")
    run(built, "review", "reject", "window.wk", "review.tsv", WORD, TWIN)
    run(built, "export", "window.wk", "--to", "solr", "--review", "review.tsv", "-o", "synonyms.txt")
    rules = (built / "synonyms.txt").read_text("utf-8").splitlines()
    [rule] = [rule for rule in rules if rule.startswith(f"{WORD} =>")]
    assert ("tea" in rule, TWIN in rule) == (True, False)


def test_merge(built, sentences):
    (built / "more.txt").write_text("\n".join(sentences[10_000:] * 2), "utf-8")
    run(built, "build", "more.txt", "-o", "more.wk", "--window", 2)
    run(built, "merge", "window.wk", "more.wk", "-o", "both.wk")
    assert wk.load(built / "both.wk").counts.sum() == pairs_within(sentences + sentences[10_000:] * 2, 2)


def test_a_pattern_names_files_in_any_shell(tmp_path, sentences):
    for name, some in (
        ("a[1].txt", sentences[-100:]),
        ("a[2].txt", sentences[-20:]),
        ("b.txt", sentences[-2:]),
    ):
        (tmp_path / name).write_text("\n".join(some), "utf-8")
    pattern = "a[?].txt" if sys.platform == "win32" else r"a\[?\].txt"
    command = f'"{sys.executable}" -m wordkin build {pattern} -o m.wk --window 2'
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    assert wk.load(tmp_path / "m.wk").counts.sum() == pairs_within(sentences[-100:] + sentences[-20:], 2)


def test_an_interrupt_before_the_command_begins_is_quiet():
    script = """
import sys
from wordkin.__main__ import run

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "click":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
run()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_a_model_is_rebuilt_while_it_is_open(built, sentences):
    model = shutil.copytree(built / "window.wk", built / "open.wk")
    earlier = wk.load(model)
    for window in 2, 3:  # the same files again, and then others
        run(built, "build", "corpus", "-o", model, "--window", window, "--force")
        assert wk.load(model).counts.sum() == pairs_within(sentences, window)
    assert earlier.counts.sum() == pairs_within(sentences, 2)


def test_a_space_without_output_outlives_its_scratch(built, sentences, monkeypatch):
    (built / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(built / "temporary"))
    script = (
        "import pathlib, sys, wordkin;"
        "space = wordkin.build('corpus', window=2);"
        "assert not list(pathlib.Path('temporary').glob('.wordkin-*'));"
        "pathlib.Path('empty.wk').mkdir();"
        "space.save('empty.wk');"
        "sys.stdout.write(str(space.counts.sum()))"
    )
    assert float(run(built, script, program=[sys.executable, "-c"])) == pairs_within(sentences, 2)
    assert list((built / "temporary").iterdir()) == []
    assert wk.load(built / "empty.wk").counts.sum() == pairs_within(sentences, 2)


def test_a_reader_that_leaves_early_is_no_error(built):
    command = [*WORDKIN, "similar", "window.wk", "qbbb", "-k", "2000", "--format", "json"]
    with subprocess.Popen(command, cwd=built, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        writer.stdout.close()
        assert writer.stderr.read() == b""


def test_serve(built):
    command = [*WORDKIN, "serve", "window.wk", "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=built, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = httpx.URL(server.stdout.readline().strip())
            with httpx.Client(trust_env=False, timeout=300, follow_redirects=True) as client:
                assert "<html" in client.get(address).text
                script = client.get(address.join("static/main.js"))
                assert "javascript" in script.headers["content-type"]
                client.headers["Authorization"] = f"Bearer {address.params['token']}"
                found = client.get(address.join("api/similar"), params={"word": WORD, "k": 1})
                assert found.json()["neighbors"][0]["neighbor"] == TWIN
        finally:
            server.kill()
