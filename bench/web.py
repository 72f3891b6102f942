"""The explorer: time to its first page, a word's page, a decision among 25,000 rows, and 20 clients at once.

    python bench/web.py MODEL

Run it twice: the first run may compile kernels. With chromium on PATH, it also times them in the browser.
`--quick` leaves out the 20 clients.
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
ROWS, DECISIONS = 25_000, 80
WORDS = 160  # far more than the searches that the server keeps, so that none is answered from those
SCORINGS = [{}, {"measure": "jsd"}, {"measure": "lin"}]
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# From the search's submission until every part of the page is filled and the next frame starts.
SEARCH = """async (word) => {
  const start = performance.now();
  document.querySelector("#search input").value = word;
  document.querySelector("#search").requestSubmit();
  do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy=true]"));
  if (document.querySelector("#heading h1").textContent !== word || document.querySelector(".problem")) throw word;
  return (performance.now() - start) / 1000;
}"""

# From the key until its row has the mark, which says that the decision is on disk, and the next frame starts.
# Then the next row's evidence is left to arrive, as a reviewer would read it.
DECIDE = """async (key) => {
  const row = document.querySelector("#worklist .pick[aria-current=true]").parentElement;
  const start = performance.now();
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  do await new Promise(requestAnimationFrame); while (!row.dataset.decision);
  const marked = performance.now();
  do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy=true]"));
  return [(marked - start) / 1000, (performance.now() - start) / 1000];
}"""


def proposals(space):
    """A review file of pairs of frequent words."""
    pairs = ((space.words[100 + n // 5], space.words[101 + n // 5 + n % 5]) for n in range(ROWS))
    chance = np.random.default_rng(1)
    rows = (
        {"word": a, "neighbor": b, "relation": "synonym", "confidence": chance.random()} for a, b in pairs
    )
    return wk.Table.from_rows(rows)


@contextmanager
def serving(model, rows):
    with tempfile.TemporaryDirectory() as folder:
        wk.Review(f"{folder}/review.tsv").propose(rows)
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


def word_page(client, word, scoring=None):
    """Every request that a word's page makes, one after the other: its entry, or its neighbours under a scoring."""
    own = [("entry", {})] if scoring is None else [("map", scoring), ("similar", scoring)]
    for name, options in [("word", {}), ("decisions", {}), ("examples", {"k": 4}), ("sketch", {}), *own]:
        found = client.get(f"api/{name}", params={"word": word, **options}).raise_for_status()
    return found.json()["neighbors"]


def percentiles(seconds):
    return {f"p{p}_ms": float(np.percentile(seconds, p)) * 1000 for p in (50, 95)}


def each(job, server, calls):
    """Time each call, and the server's share of a processor for it, which other work on the machine changes less."""
    seconds, used = [], []
    for call in calls:
        before = sum(server.cpu_times()[:2])
        seconds.append(timed(call)[1])
        used.append(sum(server.cpu_times()[:2]) - before)
    cpu = {f"cpu_{name}": value for name, value in percentiles(used).items()}
    report(job, **percentiles(seconds), **cpu)


def one_user(client, server, words, rows):
    each("a word's page", server, [partial(word_page, client, word) for word in words])
    client.get("api/worklist").raise_for_status()
    each("a page of the bench", server, [partial(client.get, "api/worklist")] * 5)

    def decide(row):
        body = {"word": row["word"], "neighbor": row["neighbor"], "decision": "reject"}
        client.post("api/decide", json=body).raise_for_status()

    each("a decision", server, [partial(decide, row) for row in rows.take(range(DECISIONS))])


def in_browser(address, words):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        _, first = timed(lambda: (page.goto(address), page.wait_for_selector(".chip")))
        report("browser, first page", seconds=first)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used():
            """The processor time of the page's own thread so far."""
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        before, seconds = used(), [page.evaluate(SEARCH, word) for word in words]
        report(
            "browser, a word's page",
            **percentiles(seconds),
            mean_page_cpu_ms=1000 * (used() - before) / len(words),
        )
        page.goto(f"{address}&page=review")
        page.wait_for_selector("#examples q")
        before = used()
        marked, read = zip(*(page.evaluate(DECIDE, "ar"[n % 2]) for n in range(DECISIONS)), strict=True)
        report("browser, a decision", **percentiles(marked))
        report(
            "browser, the next row's evidence",
            **percentiles(read),
            mean_page_cpu_ms=1000 * (used() - before) / DECISIONS,
        )


def many_clients(address, space, words):
    jobs = [(word, SCORINGS[n % len(SCORINGS)]) for n, word in enumerate(words)]
    expected = [space.most_similar(word, 20, **scoring) for word, scoring in jobs]

    def one_client(number):
        with connect(address) as client:
            own = range(number, len(jobs), CLIENTS)
            found = (
                [(row["neighbor"], float(row["score"])) for row in word_page(client, *jobs[n])] for n in own
            )
            return [listed == expected[n] for listed, n in zip(found, own, strict=True)]

    with ThreadPoolExecutor(CLIENTS) as pool:
        results, seconds = timed(lambda: [ok for own in pool.map(one_client, range(CLIENTS)) for ok in own])
    report(
        f"{CLIENTS} clients", pages=len(jobs), wrong=results.count(False), pages_a_second=len(jobs) / seconds
    )
    assert all(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    space = wk.load(arguments.model)
    # As many from each decade of rank, so that the most frequent words, which are the slowest, are well in.
    ranks = np.unique(np.geomspace(1, len(space.words), WORDS).astype(int)) - 1
    words = [space.words[rank] for rank in np.random.default_rng(1).permutation(ranks)]

    rows = proposals(space)

    with serving(arguments.model, rows) as (address, server), connect(address) as client:
        start = time.perf_counter() - (time.time() - server.create_time())
        for path in ("", "api/models"):
            client.get(path).raise_for_status()
        first_page = time.perf_counter() - start
        word_page(client, words[-1])
        report("start", first_page_s=first_page, first_word_s=time.perf_counter() - start)
        one_user(client, server, words, rows)
        if shutil.which("chromium"):
            in_browser(address, words)
        if not arguments.quick:
            many_clients(address, space, words)
    report("server", peak_mb=resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)


if __name__ == "__main__":
    main()
