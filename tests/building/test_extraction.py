"""Files give the same text, lines and errors whether one process reads them or several."""

import gzip
import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import wordkin as wk
from wordkin.corpus import extraction
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader
from wordkin.settings import ReadingSettings

RECORDS = [json.dumps({"n": n, "body": f"otter {n} eats\ncrabs" if n % 50 else ""}) for n in range(900)]


@pytest.fixture
def small_tasks(monkeypatch):
    for name, value in {"_LEAST_WORK": 0, "_TASK_WORK": 2000, "_MOST_BYTES": 9000, "_FILE_WORK": 0}.items():
        monkeypatch.setattr(extraction, name, value)


def read(corpus, processes):
    reader, sources = Reader(ReadingSettings(), processes=processes), list_sources(corpus).sources
    before = set(psutil.Process().children())
    with reader.reading_ahead(sources):
        texts = ["".join(reader.marked(source)) for source in sources]
        workers = set(psutil.Process().children()) - before
    assert len(workers) == (processes if processes > 1 else 0)
    assert not any(worker.is_running() for worker in workers)
    return texts, reader.read, reader.notes


@pytest.mark.usefixtures("small_tasks")
def test_processes_change_nothing(tmp_path, write):
    write("a.jsonl", "\r\n\r\n".join(RECORDS))
    write("b.txt", "plain text between them")
    write("c.jsonl.gz", gzip.compress("\n".join(RECORDS).encode()))
    write("d.csv", "text\n" + "too large to send\n" * 900)
    write("e.jsonl", "\n".join([*RECORDS[:500], json.dumps({"body": "long " * 9000}), *RECORDS[500:]]))
    for n in range(20):
        write(f"f{n}.csv", f"text\nsmall {n}\n")
    texts, records, notes = read(tmp_path, 2)
    assert (texts, records, notes) == read(tmp_path, 1)
    assert texts[0].split("\n")[2 * 899] == "otter 899 eats\tcrabs"
    assert notes["records without text"] == 3 * 18


@pytest.mark.usefixtures("small_tasks")
def test_an_error_in_a_batch_names_the_line_of_the_file(write):
    with pytest.raises(wk.WordkinError, match=r"a\.jsonl, line 701"):
        read(write("a.jsonl", "\n".join([*RECORDS[:700], "{cut", *RECORDS])), 2)


def test_a_small_corpus_starts_no_process(monkeypatch, write):
    monkeypatch.delattr(subprocess, "Popen")
    space = wk.build(write("a.jsonl", "\n".join(RECORDS)), window=1, threads=2)
    assert space.model.summary["tokens"] == 4 * 882


def test_busy_workers_end_with_a_killed_script_that_has_no_guard(write):
    script = """
import time
from wordkin.runtime.processes import in_processes
for _ in in_processes(time.sleep, [0, 600, 600], 2, "test"):
    print("started", flush=True)
"""
    with subprocess.Popen([sys.executable, write("script.py", script)], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(workers) >= 2

    def is_working(worker):
        with suppress(psutil.NoSuchProcess):  # a container may have nothing that collects the dead
            return worker.status() != psutil.STATUS_ZOMBIE

    for _ in range(1200):  # far longer than a busy machine needs, and far shorter than their sleep
        workers = list(filter(is_working, psutil.wait_procs(workers, timeout=0.1)[1]))
    assert not workers
