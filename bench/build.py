"""`wordkin build --window 5` against GloVe's `vocab_count` and `cooccur`, whole processes.

    python bench/build.py CORPUS.txt

The corpus has a document on each line. GloVe is taken from PATH, and left out if it is not there.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from harness import THREADS, WORDKIN, Run, report, run

import wordkin as wk
from wordkin.corpus.chunk import DOCUMENT
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader
from wordkin.corpus.stream import text_chunk
from wordkin.settings import ReadingSettings

GLOVE_CELL = np.dtype([("word", "<i4"), ("context", "<i4"), ("count", "<f8")])


def token_runs(corpus):
    """The corpus as wordkin tokenizes it: distinct words, each token's number, and where documents start."""
    settings = ReadingSettings(document="line")
    for passage in Reader(settings).files(list_sources(corpus).sources):
        chunk = text_chunk(passage.text, settings)[0]
        yield chunk.types.to_pylist(), chunk.ids, np.append(chunk.breaks[1:], chunk.closing) == DOCUMENT


def write_tokens(file, words, ids, ends_document):
    spelled = np.array([word + end for end in " \n" for word in words], object)
    file.write("".join(spelled[ids + len(words) * ends_document]))


def glove(text, folder, *, window=5, gigabytes=4.0):
    """GloVe has one thread, and no option for more."""
    with text.open() as source, (folder / "vocab.txt").open("w") as output:
        words = run(["vocab_count", "-min-count", 5, "-verbose", 0], source, output)
    options = ["-window-size", window, "-distance-weighting", 0, "-memory", gigabytes, "-verbose", 0]
    files = ["-vocab-file", folder / "vocab.txt", "-overflow-file", folder / "overflow"]
    with text.open() as source, (folder / "cells.bin").open("w") as output:
        cells = run(["cooccur", *options, *files], source, output)
    return Run(words.seconds + cells.seconds, max(words.peak_mb, cells.peak_mb), "")


def build(corpus, model, *options):
    shutil.rmtree(model, ignore_errors=True)
    return run([*WORDKIN, "build", corpus, "-o", model, "--threads", THREADS, *options])


def check_against_glove(text, folder):
    """GloVe closes the gap that a rare word leaves, so the two are compared on text that has none."""
    with text.open() as source:
        lines = [line.split() for line in source.readlines(3_000_000)]
    common = set(wk.build(texts=lines, window=1).words)
    sample = folder / "sample.txt"
    sample.write_text("".join(" ".join(w for w in line if w in common) + "\n" for line in lines))
    glove(sample, folder, gigabytes=0.5)
    space = wk.build(sample, window=5, tokenizer="whitespace")
    rows = np.array([space.model.index[line.split()[0]] for line in (folder / "vocab.txt").open()])
    cells = np.fromfile(folder / "cells.bin", GLOVE_CELL)
    ours = space.counts[rows[cells["word"] - 1], rows[cells["context"] - 1]]
    assert len(cells) == space.counts.nnz, "the two found different pairs"
    assert np.array_equal(ours, cells["count"]), "the counts differ"
    report("agreement with GloVe", equal_cells=len(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="wordkin's best run of so many counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        split, model = folder / "split.txt", folder / "model.wk"
        with split.open("w") as file:
            for tokens in token_runs(arguments.corpus):
                write_tokens(file, *tokens)
        peer = None
        if shutil.which("vocab_count") and shutil.which("cooccur"):
            check_against_glove(split, folder)
            peer = glove(split, folder)
            report("GloVe, split text", seconds=peer.seconds, peak_mb=peer.peak_mb)
        jobs = {
            "window 5, split text": (split, "--window", 5, "--tokenizer", "whitespace"),
            "window 5, raw text": (arguments.corpus, "--window", 5),
        }
        for job, (corpus, *options) in jobs.items():
            best = min(
                (build(corpus, model, *options) for _ in range(arguments.repeats)), key=lambda r: r.seconds
            )
            ratio = {"times_glove": peer.seconds / best.seconds} if peer else {}
            report(job, seconds=best.seconds, peak_mb=best.peak_mb, **ratio)


if __name__ == "__main__":
    main()
