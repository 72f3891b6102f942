"""The explorer: time to its first page, a word's page for one user, and 20 clients at once.

    python bench/web.py MODEL

Run it twice: the first run may compile kernels. With chromium on PATH, it also times pages in the browser.
"""

import argparse
import resource
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import httpx
import numpy as np
import psutil
from harness import THREADS, WORDKIN, report, timed

import wordkin as wk

CLIENTS = 20
WORDS = 160  # far more than the searches that the server keeps, so that none is answered from those
SCORINGS = [{}, {"measure": "jsd"}, {"measure": "lin"}]
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# From the search's submission until every part of the page is filled and the next frame starts.
SEARCH = """async (word) => {
  const start = performance.now();
  document.querySelector("#search input").value = word;
  document.querySelector("#search").requestSubmit();
  do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy=true]"));
  if (document.querySelector("h1").textContent !== word || document.querySelector(".problem")) throw word;
  return (performance.now() - start) / 1000;
}"""


@contextmanager
def serving(model):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--port", "0", "--no-open", "--threads", str(THREADS), "--review", f"{folder}/review.tsv"]
        with subprocess.Popen([*WORDKIN, "serve", model, *options], stdout=subprocess.PIPE, text=True) as run:
            try:
                yield run.stdout.readline().strip(), psutil.Process(run.pid)
            finally:
                run.terminate()


def connect(address):
    origin, _, token = address.partition("?token=")
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=origin, headers=headers, trust_env=False, verify=False, timeout=120)


def word_page(client, word, scoring):
    """Every request that a word's page makes, one after the other. Returns the neighbours."""
    for name, options in (("word", {}), ("collocates", {"k": 16}), ("decisions", {}), ("map", scoring)):
        client.get(f"api/{name}", params={"word": word, **options}).raise_for_status()
    found = client.get("api/similar", params={"word": word, **scoring}).raise_for_status().json()
    return [(row["neighbor"], float(row["score"])) for row in found["neighbors"]]


def percentiles(seconds):
    return {f"p{p}_ms": float(np.percentile(seconds, p)) * 1000 for p in (50, 95)}


def one_user(client, server, words):
    before = sum(server.cpu_times()[:2])
    seconds = [timed(partial(word_page, client, word, {}))[1] for word in words]
    cpu = (sum(server.cpu_times()[:2]) - before) / len(words)
    report("a word's page", **percentiles(seconds), mean_server_cpu_ms=cpu * 1000)


def in_browser(address, words):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        _, first = timed(lambda: (page.goto(address), page.wait_for_selector(".chip")))
        report("browser, first page", seconds=first)
        report("browser, a word's page", **percentiles([page.evaluate(SEARCH, word) for word in words]))


def many_clients(address, space, words):
    jobs = [(word, SCORINGS[n % len(SCORINGS)]) for n, word in enumerate(words)]
    expected = [space.most_similar(word, 20, **scoring) for word, scoring in jobs]

    def one_client(number):
        with connect(address) as client:
            own = range(number, len(jobs), CLIENTS)
            return [word_page(client, *jobs[n]) == expected[n] for n in own]

    with ThreadPoolExecutor(CLIENTS) as pool:
        results, seconds = timed(lambda: [ok for own in pool.map(one_client, range(CLIENTS)) for ok in own])
    report(
        f"{CLIENTS} clients", pages=len(jobs), wrong=results.count(False), pages_a_second=len(jobs) / seconds
    )
    assert all(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    arguments = parser.parse_args()
    space = wk.load(arguments.model)
    # As many from each decade of rank, so that the most frequent words, which are the slowest, are well in.
    ranks = np.unique(np.geomspace(1, len(space.words), WORDS).astype(int)) - 1
    words = [space.words[rank] for rank in np.random.default_rng(1).permutation(ranks)]

    start = time.perf_counter()
    with serving(arguments.model) as (address, server), connect(address) as client:
        for path in ("", "api/models"):
            client.get(path).raise_for_status()
        first_page = time.perf_counter() - start
        word_page(client, words[-1], {})
        report("start", first_page_s=first_page, first_word_s=time.perf_counter() - start)
        one_user(client, server, words)
        if shutil.which("chromium"):
            in_browser(address, words)
        many_clients(address, space, words)
    report("server", peak_mb=resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)


if __name__ == "__main__":
    main()
