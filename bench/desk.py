"""The times of sketches, examples and lines.

python bench/desk.py words MODEL     in a running process, for words of every frequency
python bench/desk.py files TEXT      the command `lines`, on a corpus of 100,000 files cut from TEXT
"""

import os
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from harness import WORDKIN, report, run, timed

import wordkin as wk

FILES = 100_000
RANKS = {"commonest": range(5), "common": range(30, 130, 10), "usual": range(200, 10_000, 500)}


def words(model):
    space = wk.load(model)
    jobs = {
        "sketch": lambda rank: wk.sketch(space, space.words[rank]),
        "sketch of two": lambda rank: wk.sketch(space, *space.words[rank : rank + 2]),
        "examples": lambda rank: wk.examples(space, space.words[rank]),
        "lines, sorted": lambda rank: wk.lines(space, space.words[rank], sort="right"),
        "lines, phrase": lambda rank: wk.lines(space, f"{space.words[rank]} * {space.words[0]}"),
    }
    for job, ask in jobs.items():
        ask(3)
        for band, ranks in RANKS.items():
            times, cpu = [], []
            for rank in ranks:
                start = time.process_time()
                try:
                    times.append(1000 * timed(partial(ask, rank))[1])
                except wk.WordkinError:  # the two share no part of speech
                    continue
                cpu.append(1000 * (time.process_time() - start))
            report(
                job,
                words=band,
                median_ms=median(times),
                most_ms=max(times),
                cpu_ms=median(cpu),
                most_cpu_ms=max(cpu),
            )


def files(text):
    with tempfile.TemporaryDirectory() as scratch, Path(text).open(encoding="utf-8") as lines:
        os.environ["WORDKIN_CACHE"], corpus, model = (
            scratch,
            Path(scratch, "corpus"),
            Path(scratch, "model.wk"),
        )
        for n, line in enumerate(islice(cycle(line[:200] for line in lines), FILES)):
            (corpus / str(n // 1000)).mkdir(parents=True, exist_ok=True)
            (corpus / str(n // 1000) / f"{n}.txt").write_text(line, "utf-8")
        space = wk.build(corpus, output=model)
        command = [*WORDKIN, "lines", model, space.words[500]]
        report("wordkin lines, the first time", seconds=run(command).seconds)
        report("wordkin lines", seconds=min(run(command).seconds for _ in range(5)))
        for job in "wk.lines, a model's first call", "wk.lines":
            report(job, seconds=timed(partial(wk.lines, space, space.words[500]))[1])


if __name__ == "__main__":
    {"words": words, "files": files}[sys.argv[1]](*sys.argv[2:])
