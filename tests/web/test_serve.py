"""The command, as a user runs it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from threading import Event
from urllib.request import url2pathname

import httpx
import pytest

import wordkin as wk
from wordkin.runtime.progress import stage
from wordkin.web.server import Server


@pytest.fixture
def served(cli, monkeypatch):
    """What the command would serve, without its loop."""

    def run(*arguments):
        servers = []
        monkeypatch.setattr(Server, "run", lambda server: servers.append(server) or server.socket.close())
        outcome = cli("serve", *arguments, "--port", 0, "--no-open")
        assert outcome.code == 0, outcome.err
        return servers[0].explorer

    return run


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl+C as a signal")
def test_it_prints_and_opens_its_address_and_stops_quietly(model, tmp_path):
    shutil.copytree(model, tmp_path / "mine.wk")
    command = [sys.executable, "-m", "wordkin", "serve", "mine.wk", "--port", "0", "--measure", "jsd"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"BROWSER": "echo opened %s"}, **pipes
    ) as run:
        try:
            address = run.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            origin, _, token = address.partition("?token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=origin, headers=headers, trust_env=False, timeout=120) as client:
                assert client.get("api/models").json()["start"] == {"measure": "jsd"}
                client.post("api/decide", json={"word": "cat", "neighbor": "dog", "decision": "accept"})
            opened = run.stdout.readline().strip()  # the browser's command line, which every account sees
            page = Path(url2pathname(opened.removeprefix("opened file://")))
            assert token not in opened
            assert (address in page.read_text("utf-8"), page.stat().st_mode & 0o777) == (True, 0o600)
        finally:
            run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=300)[1]
    assert (run.returncode, page.exists()) == (0, False)
    assert wk.Review(tmp_path / "mine.review.tsv").accepted() == [("cat", "dog")]


def test_stopping_ends_the_warm_up_and_waits_for_it(start, monkeypatch):
    begun, ended = Event(), Event()

    def endless(*arguments, **options):
        try:
            with stage("Indexing") as advance:
                begun.set()
                while not ended.wait(0.01):
                    advance(1)
        finally:
            ended.set()

    monkeypatch.setattr(wk, "examples", endless)
    client = start()
    assert begun.wait(300)
    client.stop()
    assert ended.is_set()


def test_models_get_distinct_names(served, model, taxonomy, net):
    explorer = served(f"wordnet:{taxonomy}", model, model, "--ic", model)
    assert list(explorer.sources) == [net.title, "model.wk", "model.wk (3)"]
    assert explorer.review.path == model.with_name("model.review.tsv")


def test_a_folder_of_periods_comes_after_the_other_models(served, model, tmp_path):
    for name in ("1000-1099", "900-999"):
        shutil.copytree(model, tmp_path / f"{name}.wk")
    explorer = served(tmp_path, model)
    assert list(explorer.sources) == ["model.wk", "900-999", "1000-1099"]
    assert list(explorer.periods) == ["900-999", "1000-1099"]


def test_a_hybrid_comes_with_its_parts(served, model, taxonomy):
    kinds = [source.scorer.family for source in served(model, "--wordnet", taxonomy).sources.values()]
    assert kinds == ["hybrid", "space", "wordnet"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.wk"], "missing.wk"),
        (["--measure", "cosin"], "Unknown measure"),
        (["--ic", "counts.dat"], "--ic applies to a wordnet"),
        (["--port", "70000"], "from 0 to 65,535"),
        (["--allow-host", "http://words.test"], "a bare name"),
        (["--review", "."], "Cannot read"),
        (["--review", "no/such/folder.tsv"], "folder does not exist"),
        (["--queries", "missing.log"], "missing.log"),
        (["--corpus", "missing.txt"], "missing.txt"),
    ],
)
def test_a_mistake_stops_it_before_it_listens(cli, model, monkeypatch, arguments, message):
    monkeypatch.setattr(Server, "run", lambda server: pytest.fail("it started"))
    outcome = cli("serve", model, "--no-open", *(() if "--port" in arguments else ("--port", 0)), *arguments)
    assert (outcome.code, outcome.out, message in outcome.err) == (2, "", True), outcome.err


def test_a_port_in_use(cli, model, monkeypatch):
    monkeypatch.setattr(Server, "run", lambda server: server.socket.close())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli("serve", model, "--no-open", "--port", port).err
        monkeypatch.setattr("wordkin.web.server.USUAL_PORT", port)
        outcome = cli("serve", model, "--no-open")
        assert (outcome.code, httpx.URL(outcome.out.strip()).port != port) == (0, True)
