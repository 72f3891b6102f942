"""Keywords, comparisons and trends: their speed, whether their chance is right, and whether they find a change.

python bench/change.py speed SOTU          SOTU has speeches/ and metadata.csv
python bench/change.py chance SOTU [SPLITS]
python bench/change.py planted SOTU
"""

import os
import random
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from harness import WORDKIN, report, run, timed

import wordkin as wk
from wordkin.corpus.forms import keeping_dictionary

WORDS = ["energy", "care", "intercourse"]
SPEECHES = 60  # in a random split
PLANTED = 60


def speed(scratch, sotu):
    sotu = shutil.copytree(sotu, scratch / "sotu")  # which the cache has no index of
    folder, metadata = scratch / "periods", sotu / "metadata.csv"
    jobs = {
        "build": ["build", sotu / "speeches", "--metadata", metadata, "--by", "year:20", "-o", folder],
        "three words, with indexing": ["trends", folder, *WORDS],
        "three words": ["trends", folder, *WORDS],
        "all words": ["trends", folder],
        "keywords": ["keywords", folder / "1900-1919.wk", folder / "2000-2019.wk"],
        "compare": ["compare", folder / "1900-1919.wk", folder / "2000-2019.wk"],
    }
    for name, job in jobs.items():
        before = os.times()
        whole, after = run([*WORDKIN, *job]), os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        report(name, seconds=whole.seconds, cpu_seconds=cpu, peak_mb=whole.peak_mb)
    wk.trends(folder, "war")
    times = [timed(lambda word=word: wk.trends(folder, word))[1] for word in WORDS]
    report("one word in a running process", median_seconds=median(times))


def chance(scratch, sotu, splits=40):
    """Nothing differs between random groups of speeches, so 5% of words and of lists should pass."""
    speeches, found = sorted((sotu / "speeches").iterdir()), defaultdict(list)
    for split in range(int(splits)):
        chosen = random.Random(split).sample(speeches, SPEECHES)
        halves = {str(n): wk.build(chosen[n::2], language="en") for n in (0, 1)}
        for unit in "file", "document":
            changed = wk.compare(*halves.values(), k=10**6, resample=unit)
            words = mean(row["change"] > row["chance"] for row in changed)
            found[unit, "compare: words over their chance"].append(words)
            found[unit, "compare: lists with p <= 0.05"].append(min(changed["p"]) <= 0.05)
            keywords = wk.keywords(*halves.values(), k=10**6, resample=unit)
            found[unit, "keywords: lists with p <= 0.05"].append(min(keywords["p"]) <= 0.05)
            trends = wk.trends(halves, resample=unit)
            found[unit, "trends: lists with p <= 0.05"].append(min(trends["p"]) <= 0.05)
        found["token", "keywords with G2 over 15.13"].append(
            sum(g > 15.13 for g in keywords["log_likelihood"])
        )
    for (unit, name), values in found.items():
        report(name, unit=unit, mean=float(mean(values)))


def planted_halves(scratch, sotu):
    """In one half of the speeches, some words also take the place of another word that is as frequent."""
    speeches = sorted((sotu / "speeches").iterdir())
    random.Random(1).shuffle(speeches)
    first = wk.build(speeches[::2], keep_forms=True)
    frequent = [word for word in first.words[300:1500] if word.isalpha()]
    pairs = random.Random(1).sample(list(zip(frequent[::2], frequent[1::2], strict=False)), PLANTED)
    replaced = dict(pairs)
    pattern = re.compile(rf"\b({'|'.join(replaced)})\b", re.IGNORECASE)
    for speech in speeches[1::2]:
        text = pattern.sub(lambda word: replaced[word[0].lower()], speech.read_text("utf-8"))
        (scratch / speech.name).write_text(text, "utf-8")
    return first, wk.build(sorted(scratch.glob("*.txt")), keep_forms=True), set(replaced.values())


def planted(scratch, sotu):
    first, second, words = planted_halves(scratch, sotu)
    changed = wk.compare(first, second, k=10**6)
    beyond = {row["word"] for row in changed if row["p"] <= 0.05}
    report(
        f"{PLANTED} words with a second sense",
        compared=len(changed),
        in_first_places=len(words.intersection(changed["word"][:PLANTED])),
        beyond_chance=len(beyond & words),
        others_beyond_chance=len(beyond - words),
    )


if __name__ == "__main__":
    job, sotu, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch, keeping_dictionary():
        {"speed": speed, "chance": chance, "planted": planted}[job](Path(scratch), Path(sotu), *rest)
