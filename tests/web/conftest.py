"""A small corpus, real servers on loopback, and the browsers."""

import random
import re
import shutil
import time
from contextlib import ExitStack
from functools import cache, partial
from itertools import product
from threading import Thread

import httpx
import pytest

import wordkin as wk
from wordkin.web.explorer import Explorer
from wordkin.web.server import Server

MARKUP = "<script>alert(1)</script>"
IMAGE = "<img/src=x/onerror=alert(2)>"
PATIENCE = 120_000  # milliseconds: a measure may have to be compiled, on a busy machine

# A line is a thing and some of its topic's contexts, with one that the thing alone has.
TOPICS = [
    (
        ["cat", "dog", "fox", "wolf", "mouse", "rabbit"],
        ["furry", "hunts", "sleeps", "tail", "wild", "paws", "eats", "forest"],
    ),
    (
        ["car", "truck", "bus", "van", "café", "c++&co#1"],
        ["drives", "wheels", "road", "engine", "parked", "fast", "fuel", "red"],
    ),
    (["<b>", MARKUP, "\"'></text>"], [IMAGE, "tag", "page", "𝒳😀", "browser"]),
    (["חתול", "כלב", "סוס", "ארנב"], ["רץ", "אוכל", "ישן", "קטן", "בגינה", "שחור"]),
]
TAXONOMY = (
    "child\tparent\npet\tanimal\ncat\tpet\ndog\tpet\nwolf\tanimal\nferret\tpet\nanimal\tthing\ncar\tthing\n"
)


@pytest.fixture(scope="session")
def write_corpus():
    def write(path):
        chance, lines = random.Random(1), []
        for things, contexts in TOPICS:
            for number, thing in enumerate(things):
                for _ in range(40 - 3 * number):
                    before, *after = chance.sample(contexts, 3)
                    lines.append(
                        " ".join([before, thing, *after, *[f"{thing}ish"] * (chance.random() < 0.3)])
                    )
        path.write_text("\n".join([*lines, "alone"]), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def model(tmp_path_factory, write_corpus):
    folder = tmp_path_factory.mktemp("explorer")
    corpus = write_corpus(folder / "corpus.txt")
    wk.build(corpus, window=3, min_count=1, tokenizer="whitespace").save(folder / "model.wk")
    return folder / "model.wk"


@pytest.fixture(scope="session")
def space(model):
    return wk.load(model)


@pytest.fixture(scope="session")
def tuned(tmp_path_factory, write_corpus):
    """A default model, whose text also has `cat or dog` twice and `dog or cat` once.

    Patterns are counted only for a vocabulary that is large enough for a reduced space, so it has fillers too.
    """
    corpus = write_corpus(tmp_path_factory.mktemp("tuned") / "corpus.txt")
    more = ["", "furry cat or dog sleeps", "wild cat or dog hunts", "furry dog or cat eats"]
    chance, fillers = (
        random.Random(2),
        ["".join(letters) for letters in product("bdfgkmpt", "aeiou", repeat=2)],
    )
    more += [
        " ".join(chance.sample(fillers[start : start + 20], 6)) for start in range(0, len(fillers) - 20, 2)
    ]
    corpus.write_text(corpus.read_text("utf-8") + "\n".join(more), "utf-8")
    return wk.build(corpus, language="en", min_count=1)


@pytest.fixture(scope="session")
def taxonomy(model):
    model.with_name("animals.tsv").write_text(TAXONOMY, "utf-8")
    return model.with_name("animals.tsv")


@pytest.fixture(scope="session")
def net(taxonomy):
    return wk.WordNet.load(taxonomy)


@pytest.fixture
def review_file(tmp_path):
    return tmp_path / "review.tsv"


@pytest.fixture
def start(space, net, review_file):
    """Start a server, and return a client of it. `client.stop()` ends it, and `after=client` takes its place."""
    with ExitStack() as stack:

        def run(scorers=None, *, server=None, after=None, **options):
            scorers = scorers or {"model": space, "animals": net}
            place = {"port": after.base_url.port, "token": after.token} if after else {"port": 0}
            running = Server(Explorer(scorers, review=review_file, **options), **place, **server or {})
            thread = Thread(target=running.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(running.stop)
            client = stack.enter_context(httpx.Client(base_url=running.origin, trust_env=False, timeout=120))
            client.address, client.token = running.address, running.token
            client.stop = lambda: (running.stop(), thread.join())
            client.headers["Authorization"] = f"Bearer {running.token}"
            return client

        yield run


@pytest.fixture
def client(start):
    return start()


# Neither browser may reach anything but loopback. Playwright drives Debian's own Firefox over WebDriver BiDi.
BROWSERS = {
    "chromium": (
        ["chromium", "chromium-browser"],
        {
            "args": [
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ]
        },
    ),
    "firefox": (
        ["firefox-esr", "firefox"],
        {
            "channel": "moz-firefox",
            "firefox_user_prefs": {"network.dns.disabled": True, "network.proxy.type": 0},
        },
    ),
}


@pytest.fixture(scope="module")
def launch():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:

        @cache
        def launched(name):
            programs, settings = BROWSERS[name]
            program = next(filter(None, map(shutil.which, programs)), None)
            if program is None:
                pytest.skip(f"{programs[0]} is not on PATH")
            return getattr(playwright, name).launch(executable_path=program, **settings)

        yield launched


@pytest.fixture
def browser(request, launch):
    """Chromium, unless a test is parametrized with the names of others."""
    return launch(getattr(request, "param", "chromium"))


def wait_until_drawn(page):
    page.locator("body:has(main:not([hidden])):not(:has([aria-busy=true]))").wait_for()


@pytest.fixture
def visit(browser, monkeypatch):
    """Open an address in a new tab. A script error, a dialog or an outside request fails the test.

    Opening and every click wait until the page is drawn. Otherwise a click could land on what is about to be
    replaced, or be lost to a part that arrives between the press and the release.
    """
    from playwright.sync_api import Locator

    faults, click = [], Locator.click

    def click_when_drawn(locator):
        locator.wait_for()
        wait_until_drawn(locator.page)
        click(locator)

    monkeypatch.setattr(Locator, "click", click_when_drawn)
    with ExitStack() as stack:

        def open_tab(client, query="", **settings):
            context = browser.new_context(**{"viewport": {"width": 1360, "height": 900}, **settings})
            stack.callback(context.close)
            context.set_default_timeout(PATIENCE)
            page, origin = context.new_page(), str(client.base_url)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
            page.on("request", lambda sent: origin in sent.url or faults.append(sent.url))
            page.goto(client.address + query.replace("?", "&", 1))
            page.wait_until_drawn = partial(wait_until_drawn, page)
            page.wait_until_drawn()
            return page

        yield open_tab
    assert faults == []


class Held:
    """Keeps the next answer to a matching request from the page, so that a test can set the order of events."""

    def __init__(self, page, request):
        self.page, self.asked, self.answered = page, False, None
        page.route(re.compile(f"/api/{request}"), self._keep)

    def _keep(self, route):
        if self.asked:
            return route.fallback()
        self.asked = True
        self.answered = route, route.fetch(timeout=PATIENCE)

    def wait(self):
        """Until the server has answered."""
        deadline = time.monotonic() + PATIENCE / 1000
        while self.answered is None:
            assert time.monotonic() < deadline, "the page has not asked"
            self.page.wait_for_timeout(10)  # Playwright runs handlers only within its own calls

    def release(self):
        self.wait()
        route, response = self.answered
        with self.page.expect_event("requestfinished", lambda request: request == route.request):
            route.fulfill(response=response)


@pytest.fixture
def hold():
    return Held


# A busy machine may put half a second between two keys, which the page rightly takes for a pause.
KEYS_AT_ONCE = """(keys) => {
  for (const key of keys)
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}"""


@pytest.fixture
def at_once():
    return lambda page, keys: page.evaluate(KEYS_AT_ONCE, keys)
