"""Every command and its Python call on one corpus: the first run, a warm run, and the call in a running process.

    python bench/commands.py CORPUS WORD1 WORD2 [--cold] [--other MODEL] [--vectors FILE] [--only JOB]...

With `--cold` the kernels are compiled afresh, so each first run pays for those that no earlier command needed.
Otherwise a first run pays only for what it keeps about the corpus. `--other` is the second model of `keywords` and
`compare`. `--vectors`, from skipgram.py, adds the peer of `similar` and `synonyms`.
"""

import argparse
import itertools
import os
import random
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from harness import WORDKIN, report, run, timed

import wordkin as wk

LONG = 5  # seconds: a job that takes longer is run once


def jobs(corpus, a, b, other):
    """Each job's name, its command line, and its call on a loaded space. Files are in the current folder."""
    yield "build --window 5", f"build {corpus} -o window.wk --force --window 5", None
    yield "build", f"build {corpus} -o m.wk --force", None
    words = wk.load("m.wk").words
    pairs = itertools.islice(itertools.combinations(words[:1000], 2), 0, None, 500)
    Path("gold.tsv").write_text("".join(f"{x}\t{y}\t{n % 7}\n" for n, (x, y) in enumerate(pairs)), "utf-8")
    chance = random.Random(0)
    queries = (" ".join(chance.sample(words[100:2000], 2)) for _ in range(1000))
    Path("log.txt").write_text("\n".join(queries), "utf-8")

    yield "info", "info m.wk", lambda s: wk.load("m.wk")
    yield "similar", f"similar m.wk {a}", lambda s: s.most_similar(a)
    yield (
        "similar --measure jsd",
        f"similar m.wk {a} --measure jsd",
        lambda s: s.most_similar(a, measure="jsd"),
    )
    yield "synonyms", f"synonyms m.wk {a}", lambda s: s.synonyms(a)
    yield "entry", f"entry m.wk {a}", lambda s: wk.entries(s, [a])
    yield "score", f"score m.wk {a} {b}", lambda s: s.score(a, b)
    yield "explain", f"explain m.wk {a} {b}", lambda s: s.explain(a, b)
    yield "collocates", f"collocates m.wk {a}", lambda s: s.collocates(a)
    yield "senses", f"senses m.wk {a}", lambda s: wk.senses(s, a)
    yield "lines", f"lines m.wk {a}", lambda s: wk.lines(s, a)
    yield "sketch", f"sketch m.wk {a}", lambda s: wk.sketch(s, a)
    yield "examples", f"examples m.wk {a}", lambda s: wk.examples(s, a)
    yield "clusters", "clusters m.wk", wk.clusters
    yield "evaluate", "evaluate m.wk gold.tsv", lambda s: wk.evaluate(s, "gold.tsv")
    yield (
        "thesaurus --top 10000",
        "thesaurus m.wk --top 10000 -o t.tsv --force",
        lambda s: s.thesaurus(top=10_000),
    )
    yield "entry --top 1000", "entry m.wk --top 1000 -o e.tsv --force", lambda s: wk.entries(s, top=1000)
    yield "entry --top 100, as a page", "entry m.wk --top 100 -o e.html --force", None
    yield "review propose --top 1000", "review propose m.wk review.tsv --top 1000", None
    yield "review accept", f"review accept m.wk review.tsv {a} {b}", None
    yield "rules, 1,000 queries", "rules m.wk --queries log.txt -o rules.tsv --force", None
    yield "export word2vec", "export m.wk --to word2vec --binary -o v.bin --force", None
    if other:
        second = wk.load(other)
        yield "keywords", f"keywords m.wk {shlex.quote(other)}", lambda s: wk.keywords(s, second)
        yield "compare", f"compare m.wk {shlex.quote(other)}", lambda s: wk.compare(s, second)


def peers(word, vectors):
    """Each command takes turns with the peer, and both get their median."""
    from gensim.models import KeyedVectors

    KeyedVectors.load_word2vec_format(vectors, binary=True).save("v.kv")
    ask = f"from gensim.models import KeyedVectors; print(KeyedVectors.load('v.kv').most_similar({word!r}))"

    def beside_gensim(name, *command):
        turns = [(run(command).seconds, run([sys.executable, "-c", ask]).seconds) for _ in range(9)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        report(name, ours_s=ours, gensim_s=theirs, ratio=theirs / ours)

    similar = [*WORDKIN, "similar", "m.wk", word]
    beside_gensim("similar", *similar)
    beside_gensim("synonyms", *WORDKIN, "synonyms", "m.wk", word)
    measures = [row["measure"] for row in wk.list_measures() if row["takes"] != "wordnet"]
    slowest = max(
        measures, key=lambda name: min(run([*similar, "--measure", name]).seconds for _ in range(2))
    )
    beside_gensim(f"the slowest measure, {slowest}", *similar, "--measure", slowest)


def main(corpus, word1, word2, cold, other, vectors, only):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if cold:
            os.environ.update(WORDKIN_CACHE=f"{folder}/cache", NUMBA_CACHE_DIR=f"{folder}/numba")
        for job, line, call in jobs(shlex.quote(corpus), word1, word2, other):
            if only and job not in ("build", *only):
                continue
            first = run(command := [*WORDKIN, *shlex.split(line)])
            warm = run(command) if call or cold or first.seconds < LONG else first
            figures = {"first_s": first.seconds, "warm_s": warm.seconds, "peak_mb": warm.peak_mb}
            if call:
                space = wk.load("m.wk")
                figures["python_s"] = timed(lambda call=call, space=space: call(space), 2)[1]
            report(job, **figures)
        if vectors:
            peers(word1, vectors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    for name in ("word1", "word2"):
        parser.add_argument(name)
    parser.add_argument("--cold", action="store_true")
    for name in ("--other", "--vectors"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--only", action="append")
    main(**vars(parser.parse_args()))
