"""Time synonyms and entries, beside the neighbours of gensim's vectors where there are any.

    python bench/entries.py MODEL [VECTORS]

`wordkin evaluate --protocol synonyms` says how good they are.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import THREADS, WORDKIN, report, run, timed

import wordkin as wk

ASK_GENSIM = "import sys, gensim; gensim.models.KeyedVectors.load(sys.argv[1], mmap='r').most_similar('big')"


def main(model, vectors=None):
    space = wk.load(model)
    wk.entries(space, [space.words[0]])
    words = np.random.default_rng(0).choice(space.words[:20_000], 200, replace=False).tolist()
    times = [1000 * timed(lambda word=word: wk.entries(space, [word], threads=THREADS))[1] for word in words]
    report("one entry", median_ms=float(np.median(times)), p95_ms=float(np.percentile(times, 95)))
    with tempfile.TemporaryDirectory() as folder:
        done = run(
            [*WORDKIN, "entry", model, "--top", 20_000, "--threads", THREADS, "-o", Path(folder, "all.tsv")]
        )
        report("20,000 entries", seconds=done.seconds, peak_mb=done.peak_mb)
        commands = {name: [*WORDKIN, name, model, "big"] for name in ("synonyms", "similar")}
        if vectors:
            wk.Vectors.load(vectors).to_gensim().save(f"{folder}/vectors.kv")
            commands["gensim"] = [sys.executable, "-c", ASK_GENSIM, f"{folder}/vectors.kv"]
        for name, command in commands.items():
            done = min((run(command) for _ in range(4)), key=lambda one: one.seconds)
            report(f"{name}, whole command", seconds=done.seconds, peak_mb=done.peak_mb)


if __name__ == "__main__":
    main(*sys.argv[1:])
