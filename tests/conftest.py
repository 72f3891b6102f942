"""Fixtures for every test. What needs outside data or programs skips without them."""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from wordkin.cli.main import main

ROOT = Path(__file__).parent.parent

# Compiled kernels and wordnets stay between runs, apart from the user's own cache.
os.environ.setdefault("WORDKIN_CACHE", str(ROOT / ".test_cache"))
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora, wordnets and gold sets are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def wordnet_data(shared_data):
    """The folder that holds `wordnet` and `wordnet_ic`, unpacked once."""
    import tarfile

    from filelock import FileLock

    from wordkin.runtime.cache import cache_folder

    folder = cache_folder("test-data") / "wordnet-3.0"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            scratch = Path(tempfile.mkdtemp(dir=folder.parent))
            with tarfile.open(shared_data / "wordnet" / "wordnet-3.0.tar.xz") as archive:
                archive.extractall(scratch, filter="data")
            scratch.rename(folder)
    return folder / "corpora"


@pytest.fixture(scope="session")
def spacy_model():
    path = os.environ.get("WORDKIN_TEST_PARSER")
    if not path:
        pytest.skip("WORDKIN_TEST_PARSER does not name spaCy's en_core_web_sm")
    return path


@pytest.fixture(scope="session")
def encoder():
    if not (path := os.environ.get("WORDKIN_TEST_ENCODER")):
        pytest.skip("WORDKIN_TEST_ENCODER does not name a folder with all-MiniLM-L6-v2 in ONNX")
    return Path(path)


@pytest.fixture(scope="session")
def symlinks(tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "link"
    with suppress(OSError):
        link.symlink_to(link.parent)
    if not link.is_symlink():
        pytest.skip("this account or system makes no symbolic links")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        header, *rows = (line.split("\t") for line in self.out.splitlines())
        return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, as in CI, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("WORDKIN_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report
