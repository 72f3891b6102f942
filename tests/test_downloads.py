"""Corpora, gold sets and wordnets from a loopback server that is slow, stalls or fails."""

import gzip
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import wordkin as wk
from wordkin.corpus import urls
from wordkin.evaluation.datasets import DATASETS
from wordkin.io.paths import unreadable

TEXT = b"the cat sat on the mat\nthe dog sat on the log\n" * 20


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The first folder of a path says how the server behaves."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.how = self.path.split("/")[1]
            self.body = gzip.compress(TEXT) if self.path.endswith(".gz") else TEXT
            if self.how == "silent":
                over.wait()
            working = 206 if "Range" in self.headers else 200
            self.send_response(int(self.how) if self.how.isdigit() else working)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            for start in range(0, len(self.body), 40):
                self.wfile.write(self.body[start : start + 40])
                over.wait({"slow": 0.1, "stalls": None}.get(self.how, 0))
                if self.how == "cut":
                    break

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *arguments: None  # clients hang up
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("WORDKIN_DATA", raising=False)
    yield f"http://127.0.0.1:{server.server_port}"
    over.set()
    server.shutdown()
    server.server_close()


def test_a_slow_corpus_is_read_to_its_end(site, monkeypatch):
    aiohttp = pytest.importorskip("aiohttp")
    monkeypatch.setattr(aiohttp.client, "DEFAULT_TIMEOUT", aiohttp.ClientTimeout(total=1))
    assert wk.build(f"{site}/slow/c.txt").frequency("cat") == 20


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("{}/stalls/c.txt", "stalled"),
        ("{}/stalls/c.txt.gz", "stalled"),
        ("{}/silent/c.txt", "stalled"),
        ("zip://c.txt::{}/stalls/c.zip", "stalled"),
        ("{}/503/c.txt", "503"),
        ("{}/404/c.txt", "No such file"),
        ("{}/cut/c.txt", "not completed"),
    ],
)
def test_a_corpus_that_fails_says_why(site, monkeypatch, url, cause):
    pytest.importorskip("aiohttp")
    if cause == "stalled":  # only there, or a busy machine would pass for a stalled server
        monkeypatch.setattr(urls, "STALL_SECONDS", 1)
    with pytest.raises(wk.WordkinError, match=cause):
        wk.build(url.format(site))


def test_an_error_with_no_text_still_has_a_cause():
    assert str(unreadable("c.txt", EOFError())) == "Cannot read c.txt: EOFError."


@pytest.mark.parametrize(("how", "cause"), [("503", "503"), ("404", "404"), ("cut", "IncompleteRead")])
def test_a_gold_set_that_fails_says_why(site, monkeypatch, cli, how, cause):
    monkeypatch.setitem(DATASETS, "mc30", replace(DATASETS["mc30"], url=f"{site}/{how}/pairs.txt"))
    done = cli("data", "get", "mc30")
    assert done.code == 2
    assert f"({cause}" in done.err or f"{cause}(" in done.err
    assert list(DATASETS["mc30"].path.parent.iterdir()) == []


@pytest.mark.parametrize("path", ["503/w.xml", "404/w.xml", "cut/w.xml", "200/w.xml", "200/w.xml.gz"])
def test_a_wordnet_that_fails_can_be_asked_for_again(site, monkeypatch, cli, tmp_path, path):
    wn = pytest.importorskip("wn")
    monkeypatch.setattr(wn.config, "_data_directory", tmp_path / "wn")
    monkeypatch.setattr(wn.config, "_projects", {})
    wn.config.add_project("small")
    wn.config.add_project_version("small", "1", url=f"{site}/{path}")
    done = cli("data", "get", "small:1")
    assert done.code == 2
    assert "small:1 cannot be downloaded (" in done.err
    assert list(wn.config.downloads_directory.iterdir()) == []
