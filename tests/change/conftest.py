"""A corpus of speeches whose history is known."""

import random

import pytest

import wordkin as wk

TOPICS = {name: [f"{name}{letter}" for letter in "abcdefgh"] for name in ("farm", "bank", "ship", "coal")}
DECADES = 1900, 1910, 1920, 1930


def speech(rng, decade):
    """`radio` appears in 1920 and `steam` vanishes in 1910; `motor` rises and `horse` falls; `cell` shifts in 1920."""
    late = decade >= 1920
    rates = {
        "radio": 0.3 * late,
        "steam": 0.4 * (decade == 1900),
        "motor": 0.5 if late else 0.05,
        "horse": 0.05 if late else 0.5,
    }
    lines = []
    for _ in range(40):
        topic = rng.choice(list(TOPICS))
        words = rng.choices([*TOPICS[topic], "the", "of"], [*[1] * 8, 3, 2], k=8)
        if topic == ("coal" if late else "farm"):
            words[3] = "cell"
        if topic == "ship":
            words[3] = "steady"
        lines.append(" ".join([*words, *(word for word, rate in rates.items() if rng.random() < rate)]))
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def write_speeches():
    def write(folder):
        (folder / "speeches").mkdir()
        rng, years = random.Random(0), [decade + n for decade in DECADES for n in range(8)]
        for year in years:
            extra = {1903: "scarce shipb\n" * 2, 1931: "scarce shipa\n" * 9, 1935: "burst banka bankb\n" * 60}
            text = speech(rng, year - year % 10) + extra.get(year, "")
            (folder / "speeches" / f"{year}.txt").write_text(text, "utf-8")
        (folder / "years.csv").write_text("file,year\n" + "".join(f"{y}.txt,{y}\n" for y in years), "utf-8")
        options = {"metadata": folder / "years.csv", "by": "year:10", "window": 2, "language": "en"}
        wk.build(folder / "speeches", output=folder / "decades", **options)
        return folder

    return write


@pytest.fixture(scope="session")
def history(tmp_path_factory, write_speeches):
    return write_speeches(tmp_path_factory.mktemp("history"))


@pytest.fixture(scope="session")
def moved(tmp_path_factory, write_speeches):
    """The same, after the corpus has moved."""
    folder = write_speeches(tmp_path_factory.mktemp("moved"))
    (folder / "speeches").rename(folder / "elsewhere")
    return folder


@pytest.fixture(scope="session")
def speeches(history):
    """The tokens of each speech of each decade."""
    return {
        decade: [
            path.read_text("utf-8").split() for path in (history / "speeches").glob(f"{decade // 10}?.txt")
        ]
        for decade in DECADES
    }
