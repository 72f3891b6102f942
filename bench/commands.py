"""Every command and its Python call on one corpus: the first run, a warm run, and the call in a running process.

    python bench/commands.py CORPUS WORD1 WORD2 [--cold] [--vectors FILE]

With `--cold` the kernels are compiled afresh, so each first run pays for those that no earlier command needed.
Otherwise a first run pays only for what it keeps about the corpus. `--vectors`, from skipgram.py, adds the peers of
`similar` and `--help`.
"""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path

from harness import WORDKIN, report, run, timed

import wordkin as wk


def jobs(corpus, a, b, folder):
    """Each job's name, its arguments, and its call on a loaded space."""
    model, out = folder / "m.wk", folder / "out"
    gold = folder / "gold.tsv"
    yield "build --window 5", ["build", corpus, "-o", out, "--force", "--window", 5], None
    yield "build", ["build", corpus, "-o", model, "--force"], None
    words = wk.load(model).words[:1000]
    pairs = list(itertools.islice(itertools.combinations(words, 2), 0, None, 5))
    gold.write_text(
        "".join(f"{x}\t{y}\t{n % 7}\n" for n, (x, y) in enumerate(pairs[::100])), encoding="utf-8"
    )
    out = folder / "out.tsv"
    yield "info", ["info", model], lambda s: wk.load(model)
    yield "similar", ["similar", model, a], lambda s: s.most_similar(a)
    yield (
        "similar --measure jsd",
        ["similar", model, a, "--measure", "jsd"],
        lambda s: s.most_similar(a, measure="jsd"),
    )
    yield "score", ["score", model, a, b], lambda s: s.score(a, b)
    yield "explain", ["explain", model, a, b], lambda s: s.explain(a, b)
    yield "collocates", ["collocates", model, a], lambda s: s.collocates(a)
    yield "senses", ["senses", model, a], lambda s: wk.senses(s, a)
    yield "lines", ["lines", model, a], lambda s: wk.lines(s, a)
    yield "clusters", ["clusters", model], wk.clusters
    yield "evaluate", ["evaluate", model, gold], lambda s: wk.evaluate(s, gold)
    yield (
        "thesaurus --top 10000",
        ["thesaurus", model, "-o", out, "--force", "--top", 10_000],
        lambda s: s.thesaurus(top=10_000),
    )
    export = ["export", model, "--to", "word2vec", "--binary", "--force", "-o", folder / "v.bin"]
    yield (
        "export word2vec",
        export,
        lambda s: wk.export(s, folder / "v.bin", "word2vec", binary=True, force=True),
    )


def peers(model, word, vectors):
    from gensim.models import KeyedVectors

    saved = str(model.with_name("vectors.kv"))
    KeyedVectors.load_word2vec_format(vectors, binary=True).save(saved)
    ask = (
        f"from gensim.models import KeyedVectors; print(KeyedVectors.load({saved!r}).most_similar({word!r}))"
    )
    measures = [row["measure"] for row in wk.list_measures() if row["takes"] != "wordnet"]

    def best(*command):
        return min(run(command).seconds for _ in range(3))

    ours = {name: best(*WORDKIN, "similar", model, word, "--measure", name) for name in measures}
    slowest, default = max(ours, key=ours.get), best(*WORDKIN, "similar", model, word)
    report(
        "similar",
        default_s=default,
        slowest=slowest,
        slowest_s=ours[slowest],
        gensim_s=best(sys.executable, "-c", ask),
    )
    report(
        "--help",
        ours_s=best(*WORDKIN, "--help"),
        numpy_scipy_s=best(sys.executable, "-c", "import numpy, scipy"),
    )


def main(corpus, word1, word2, cold, vectors):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if cold:
            os.environ.update(WORDKIN_CACHE=str(folder / "cache"), NUMBA_CACHE_DIR=str(folder / "numba"))
        for job, arguments, call in jobs(corpus, word1, word2, folder):
            first = run([*WORDKIN, *arguments])
            warm = run([*WORDKIN, *arguments]) if call or cold else first
            figures = {"first_s": first.seconds, "warm_s": warm.seconds, "peak_mb": warm.peak_mb}
            if call:
                space = wk.load(folder / "m.wk")
                figures["python_s"] = timed(lambda call=call, space=space: call(space), 2)[1]
            report(job, **figures)
        if vectors:
            peers(folder / "m.wk", word1, vectors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "word1", "word2"):
        parser.add_argument(name)
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--vectors")
    main(**vars(parser.parse_args()))
