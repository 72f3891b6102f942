"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordkin as wk
from wordkin.corpus.docstrings import docstrings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```$")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="session")
def workplace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "corpus").mkdir()
    texts = [f"{text}\n" for text in docstrings()]
    for n in range(2):
        (folder / "corpus" / f"part-{n + 1}.txt").write_text("".join(texts[n::4]), encoding="utf-8")
    wk.build(folder / "corpus", output=folder / "model.wk")
    return folder


@each([page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))])
@pytest.mark.skipif(os.name != "posix", reason="the examples are written for bash")
def test_examples_run(page, workplace, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(workplace, tmp_path / "work"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    script = ["import subprocess"]
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        script.append(
            code if language == "python" else f"subprocess.run(['bash', '-ec', {code!r}], check=True)"
        )
    done = subprocess.run([sys.executable, "-c", "\n".join(script)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_to_files_and_headings(page):
    def exists(link):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not exists(link)] == []


@each([page for page in PAGES if "<!-- end -->" in page.read_text(encoding="utf-8")])
def test_generated_parts_are_current(page):
    regenerated = runpy.run_path(ROOT / "docs" / "generate.py")["regenerated"]
    assert regenerated(page) == page.read_text(encoding="utf-8"), "run: make docs"


def test_the_types_for_editors_are_current():
    keywords = runpy.run_path(ROOT / "docs" / "generate.py")["keywords"]
    assert keywords() == (ROOT / "src" / "wordkin" / "kwargs.py").read_text(encoding="utf-8"), (
        "run: make docs"
    )
