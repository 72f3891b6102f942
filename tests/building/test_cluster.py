"""Builds and thesauri on real worker processes, on loopback."""

import gzip
import json
import socket
import textwrap

import numpy as np
import psutil
import pytest

import wordkin as wk
from wordkin.building import reading
from wordkin.counting import windows
from wordkin.counting.workers import ClusterWorkers
from wordkin.runtime import cluster

distributed = pytest.importorskip("distributed")
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def local_cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit="2G", **LOOPBACK
    ) as running:
        yield running


@pytest.fixture
def scheduler(local_cluster, monkeypatch):
    monkeypatch.setattr(reading, "_LEAST_BYTES", 500)
    return local_cluster.scheduler_address


@pytest.fixture
def corpus(prose, write):
    write("corpus/lines.txt", "\r\n".join(prose(200)))
    write("corpus/wrapped.txt", "\n\n".join(textwrap.fill(t.replace("\t", " "), 70) for t in prose(200, 1)))
    write("corpus/records.jsonl", "".join(json.dumps({"body": text}) + "\n" for text in prose(200, 2)))
    write("corpus/one-line.txt", " ".join(prose(200, 3)))
    return write("corpus/packed.txt.gz", gzip.compress("\n".join(prose(20, 4)).encode())).parent


@pytest.mark.parametrize(
    "options", [{}, {"unit": "paragraph"}, {"window": 2, "terms": ["w0 w1"], "mergeable": True}], ids=str
)
def test_a_cluster_writes_the_same_files(corpus, files_of, scheduler, tmp_path, options):
    wk.build(corpus, output=tmp_path / "here", **options)
    wk.build(corpus, output=tmp_path / "there", scheduler=scheduler, **options)
    assert files_of(tmp_path / "there") == files_of(tmp_path / "here")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "here", "there"]


def test_many_workers_add_up_parts_of_the_corpus(corpus, files_of, monkeypatch, scheduler, tmp_path):
    monkeypatch.setattr(windows, "_MOST_ROW_SHARES", 1)
    wk.build(corpus, output=tmp_path / "here", window=3)
    wk.build(corpus, output=tmp_path / "there", window=3, scheduler=scheduler)
    assert files_of(tmp_path / "there") == files_of(tmp_path / "here")


def test_a_cluster_writes_the_same_groups(files_of, prose, scheduler, tmp_path, write):
    rows = ({"text": text, "year": 1990 + n % 20, "kind": n % 3} for n, text in enumerate(prose(300)))
    write("corpus/plain.txt", "\n".join(prose(100, 1)))
    corpus = write("corpus/records.jsonl", "".join(json.dumps(row) + "\n" for row in rows)).parent
    options = {"by": "year:10", "where": "kind!=0", "window": 2}
    wk.build(corpus, output=tmp_path / "here", **options)
    assert list(wk.build(corpus, output=tmp_path / "there", scheduler=scheduler, **options)) == [
        "1990-1999",
        "2000-2009",
    ]
    for name in "1990-1999.wk", "2000-2009.wk":
        assert files_of(tmp_path / "there" / name) == files_of(tmp_path / "here" / name)


def test_syntax_by_url(content, scheduler, treebank, write):
    path = write("a.conllu", treebank(200))
    assert content(wk.build(path.as_uri(), relations="all", scheduler=scheduler)) == content(
        wk.build(path, relations="all")
    )


def test_parsing(content, scheduler, spacy_model, write):
    path = write("a.txt", "The cat ate a fish.\nA dog chased the red ball.\n" * 20)
    options = {"context": "syntax", "parser": spacy_model}
    space = wk.build(path, scheduler=scheduler, **options)
    assert content(space) == content(wk.build(path, **options))
    assert "obj:eat" in space.contexts


def test_an_error_names_its_line_in_the_whole_file(scheduler, write):
    path = write("a.jsonl", '{"text": "a b"}\n' * 900 + "oops\n")
    with pytest.raises(wk.WordkinError, match="line 901:"):
        wk.build(path, scheduler=scheduler)


def test_a_thesaurus(prose, scheduler, tmp_path):
    space = wk.build(texts=prose(), window=2, output=tmp_path / "m")
    parts = list(space.thesaurus_parts(scheduler=scheduler, k=5, top=40, measure="lin"))
    expected = space.thesaurus(k=5, top=40, measure="lin")
    assert len(parts) > 1
    assert {word: part[word] for part in parts for word in part} == dict(expected)
    assert np.array_equal(np.vstack([part.scores for part in parts]), expected.scores)


def test_a_worker_killed_midway_changes_nothing(content, corpus, local_cluster, monkeypatch, scheduler):
    result, killed = cluster.DaskCluster._result, []

    def kill_at_first_count(self, future):
        if not killed and counting:
            killed.append(next(iter(local_cluster.workers.values())).pid)
            psutil.Process(killed[0]).kill()
        return result(self, future)

    counting, run = [], ClusterWorkers.map
    monkeypatch.setattr(cluster.DaskCluster, "_result", kill_at_first_count)
    monkeypatch.setattr(
        ClusterWorkers,
        "map",
        lambda self, stage, *rest: counting.extend([1] * (stage == "Counting")) or run(self, stage, *rest),
    )
    assert content(wk.build(corpus, scheduler=scheduler)) == content(wk.build(corpus))
    assert killed


def test_what_workers_cannot_do_is_refused(scheduler, tmp_path):
    with pytest.raises(wk.WordkinError, match="standard input"):
        wk.build("-", scheduler=scheduler)
    with pytest.raises(wk.WordkinError, match="cannot reach"), cluster.connected(scheduler) as connection:
        connection.check_reach(tmp_path / "not-shared", "")


def test_no_scheduler_and_no_workers(corpus, local_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0)
    with pytest.raises(wk.WordkinError, match="with a port"):
        wk.build(corpus, scheduler="127.0.0.1")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for _ in "closed", "open but mute":
            with pytest.raises(wk.WordkinError, match="dask scheduler"):
                wk.build(corpus, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
            silent.listen()
    with pytest.raises(wk.WordkinError, match="dask scheduler"):
        wk.build(corpus, scheduler=f"tcp://127.0.0.1:{local_cluster.scheduler.http_server.port}")
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(wk.WordkinError, match="dask worker"),
    ):
        wk.build(corpus, scheduler=empty.scheduler_address)


def test_all_workers_use_the_language_of_the_whole_corpus(content, scheduler, write):
    path = write("a.txt", "L'eau est froide. Cette eau est claire aujourd'hui.\n" * 200 + "l'a l'b\n" * 200)
    space = wk.build(path, window=2, scheduler=scheduler)
    assert space.frequency("l'") == 600
    assert content(space) == content(wk.build(path, window=2))
