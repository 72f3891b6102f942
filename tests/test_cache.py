"""What the cache removes and what it leaves, and running where nothing can be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordkin as wk

TEXT = "the cat sat on the mat\nthe dog sat on the log\n" * 20
PACKAGE = Path(wk.__file__).parent


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "disk"))
    monkeypatch.chdir(tmp_path)


def write(path, text=TEXT):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")
    return path


def indexes():
    return [path for path in Path("disk/wordkin-cache/lines").iterdir() if path.is_dir()]


def indexed(corpus):
    space = wk.build(corpus)
    wk.lines(space, "cat")
    return space


def test_the_users_own_folders_are_not_counted_changed_or_removed(cli):
    own = [Path(write(f"disk/{part}/mine.txt", "x" * 200_000)) for part in ("data", "demo", "lines")]
    before = set(Path("disk").rglob("*"))
    assert {row["megabytes"] for row in cli("cache", "list").rows} == {"0.0"}
    assert set(Path("disk").rglob("*")) == before
    indexed(write("c.txt"))
    assert cli("cache", "clear", "all").code == 0
    assert indexes() == []
    assert [list(path.parent.iterdir()) for path in own] == [[path] for path in own]


def test_the_review_of_the_demo_stays(cli):
    for name in ("docstrings.txt", "demo.wk/model.json", "demo.review.tsv"):
        write(f"disk/wordkin-cache/demo/{name}")
    assert cli("cache", "clear", "demo").code == 0
    assert [path.name for path in Path("disk/wordkin-cache/demo").iterdir()] == ["demo.review.tsv"]


@pytest.mark.parametrize("command", ["list", "clear"])
def test_the_first_releases_copies_of_text_are_removed(cli, monkeypatch, tmp_path, command):
    monkeypatch.delenv("WORDKIN_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: str(tmp_path / name))
    copy = Path(write(f"wordkin/lines/{'a' * 24}-{'b' * 24}/text"))
    assert cli("cache", command).code == 0
    assert not copy.parent.exists()


def test_a_corpus_that_moves_or_grows_has_one_index():
    write("c/a.txt")
    space = indexed("c")
    Path("c").rename("d")
    assert wk.lines(space, "cat", corpus="d").total == 20
    assert len(indexes()) == 1
    for name, text, total in ("d/b.txt", TEXT, 40), ("d/a.txt", TEXT * 2, 60):
        write(name, text)
        assert wk.lines(wk.build("d"), "cat").total == total
        assert len(indexes()) == 1


@pytest.mark.parametrize("change", [Path.unlink, lambda path: write(path, TEXT.upper())])
def test_only_the_index_of_text_that_is_gone_is_dropped(cli, change):
    other = indexed(write("other.txt"))
    kept = indexes()
    for use in (
        lambda: wk.lines(other, "cat"),
        lambda: cli("cache", "list"),
        lambda: cli("cache", "clear", "data"),
    ):
        indexed(write("c.txt"))
        assert len(indexes()) == 2
        change(Path("c.txt"))
        use()
        assert indexes() == kept


def test_any_damage_to_an_index_is_mended():
    space = indexed(write("c.txt"))
    expected = wk.lines(space, "dog")
    for name in [path.name for path in indexes()[0].iterdir()]:
        for damage in (None, lambda data: data[:-1], lambda data: data[::-1], lambda data: b"[]"):
            [path] = Path("disk").rglob(name)
            path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
            assert wk.lines(space, "dog") == expected
            assert len(indexes()) == 1


def test_a_large_file_of_an_index_is_checked_once_it_is_touched(monkeypatch):
    monkeypatch.setattr("wordkin.concordance.index._ALWAYS_CHECKED", 0)
    space = indexed(write("c.txt"))
    text = indexes()[0] / "text"
    text.write_bytes(text.read_bytes().replace(b"mat", b"hat"))
    os.utime(text, (0, 0))  # a coarse clock may give both writings one time
    assert wk.lines(space, "cat")[0].text == "the cat sat on the mat"


def test_an_index_that_cannot_be_removed_yet_is_replaced_and_goes_later(cli, monkeypatch):
    space = indexed(write("c.txt"))
    (indexes()[0] / "ids").write_bytes(b"")
    with monkeypatch.context() as windows:
        windows.setattr(shutil, "rmtree", lambda *arguments, **options: None)
        assert wk.lines(space, "cat").total == 20
        assert len(indexes()) == 2
    cli("cache", "list")
    assert len(indexes()) == 1


def test_an_account_with_no_home_gets_its_lines(monkeypatch):
    def no_home(name):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.delenv("WORDKIN_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_dir", no_home)
    assert wk.lines(wk.build(write("c.txt")), "cat").total == 20


def test_every_cached_kernel_goes_through_one_decorator():
    assert [path.name for path in PACKAGE.rglob("*.py") if "cache=True" in path.read_text("utf-8")] == []


@pytest.fixture
def confined(tmp_path):
    """Runs Python with a read-only home and the read-only folder `install` on its path."""
    if os.name != "posix":
        pytest.skip("a folder's mode does not make it read-only here")
    # Root obeys modes like anyone else once it gives up this capability.
    as_user = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    )
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be kept from writing")
    shutil.copytree(PACKAGE, "install/wordkin")
    Path("home").mkdir()
    Path("temp").mkdir()

    def run(*arguments, **variables):
        subprocess.run(["chmod", "-R", "a-w", "install", "home"], check=True)
        places = {"HOME": "home", "PYTHONPATH": "install", "TMPDIR": "temp"} | variables
        environment = {"PATH": os.environ["PATH"]} | {k: str(tmp_path / v) for k, v in places.items()}
        done = subprocess.run(
            [*as_user, sys.executable, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert list(Path("home").iterdir()) == list(Path("temp").iterdir()) == []
        return done.stdout

    yield run
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def test_the_main_jobs_run_with_a_read_only_install_home_and_cache(confined):
    write("c.txt")
    write("terms.tsv", "a\ttop\nb\ttop\n")
    script = """import os, glob, wordkin as wk
space = wk.build("c.txt", output="m.wk", window=1)
print(round(space.most_similar("cat", 1, measure="lin")[0][1], 2), wk.lines(space, "cat").total)
print(round(wk.WordNet.load("terms.tsv").score("a", "b"), 2))
print([oct(os.stat(path).st_mode & 0o777) for path in glob.glob("temp/.wordkin-*/")])"""
    assert confined("-c", script).split() == ["1.0", "20", "0.33", "['0o700']"]


def test_compiled_code_is_kept_where_it_can_be_and_is_never_needed(confined):
    write(
        "install/small.py",
        "from wordkin.runtime.jit import kernel\n@kernel()\ndef twice(x):\n    return 2 * x\n",
    )
    use = "from small import twice; {}; print(twice(21), len(twice.stats.cache_hits))"
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert confined("-c", use.format("pass")) == "42 0\n"
    assert confined("-c", use.format(full_disk), WORDKIN_CACHE="disk") == "42 0\n"
    assert confined("-c", use.format("pass"), WORDKIN_CACHE="disk") == "42 0\n"
    assert confined("-c", use.format("pass"), WORDKIN_CACHE="disk") == "42 1\n"
    next(Path("disk").rglob("small*.nbi")).write_bytes(b"")
    assert confined("-c", use.format("pass"), WORDKIN_CACHE="disk") == "42 0\n"
