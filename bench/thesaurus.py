"""The speed and quality of lines, senses, clusters, compare and the exports.

python bench/thesaurus.py lines TEXT...          # 50M words or more, compressed or not
python bench/thesaurus.py queries MODEL_A MODEL_B
python bench/thesaurus.py exports MODEL
python bench/thesaurus.py purity BLESS MODEL...
"""

import csv
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

from harness import THREADS, WORDKIN, report, run, timed

import wordkin as wk


def lines(scratch, *texts):
    """Each query's total is checked against the model's own frequency or count."""
    os.environ["WORDKIN_CACHE"] = str(scratch / "cache")
    space = wk.build(texts, window=2, threads=THREADS, output=scratch / "model.wk")
    indexing = run([*WORDKIN, "lines", scratch / "model.wk", "bank"])
    size = sum(path.stat().st_size for path in (scratch / "cache/wordkin-cache/lines").rglob("*"))
    tokens = space.model.summary["tokens"]
    report("index", words=tokens, seconds=indexing.seconds, peak_mb=indexing.peak_mb, disk_mb=size / 1e6)
    for query in ("bank",), ("bank", "river"), ("the",), ("the", "of"), ("the", "glacier"):
        found, seconds = timed(partial(wk.lines, space, *query))
        row, *column = (space.model.index[word] for word in query)
        assert (
            0 < found.total <= space.counts[row, column[0]]
            if column
            else found.total == space.frequency(query[0])
        )
        report(f"lines {' '.join(query)}", total=found.total, seconds=seconds)
    whole = run([*WORDKIN, "lines", scratch / "model.wk", "bank", "river"])
    report("wordkin lines, whole process", seconds=whole.seconds, peak_mb=whole.peak_mb)


def queries(scratch, first, second):
    space = wk.load(first)
    space.most_similar("car")
    times = [
        timed(partial(wk.senses, space, word))[1] for word in ("bank", "mouse", "python", "apple", "the")
    ]
    report("senses", median_seconds=median(times), most_seconds=max(times))
    for job in ["senses", first, "bank"], ["clusters", first], ["compare", first, second]:
        whole = run([*WORDKIN, *job])
        report(f"wordkin {job[0]}, whole process", seconds=whole.seconds, peak_mb=whole.peak_mb)


def exports(scratch, model):
    """Four times the neighbours of the same words should take at most four times as long to write."""
    space, path = wk.load(model), scratch / "out"
    for k in (50, 200):
        found = space.thesaurus(k, top=5000)
        space.thesaurus_parts = lambda *request, parts=(found,), **options: parts  # time the writing alone
        for to in ("tsv", "parquet", "xlsx", "solr", "skos", "graphml"):
            _, seconds = timed(
                partial(
                    wk.export,
                    space,
                    path,
                    to,
                    force=True,
                    k=k,
                    top=5000,
                    unreviewed=to == "solr",
                    plain=to != "solr",
                ),
                2,
            )
            report(f"export {to}", pairs=5000 * k, seconds=seconds)
        _, seconds = timed(partial(found.to_pandas().to_csv, path, sep="\t", index=False))
        report("pandas to_csv", pairs=5000 * k, seconds=seconds)


def concept_classes(bless):
    with Path(bless).open(encoding="utf-8") as file:
        return {row["concept"]: row["concept_class"] for row in csv.DictReader(file, delimiter="\t")}


def purity(scratch, bless, *models):
    classes = concept_classes(bless)
    for model in models:
        space = wk.load(model)
        for measure in (None, "cosine", "lin", "hindle", "jsd", "skew"):
            figures = {}
            for linkage in ("ward", "complete", "average"):
                found = wk.clusters(
                    space, classes, groups=len({*classes.values()}), linkage=linkage, measure=measure
                )
                agreeing = sum(max(Counter(map(classes.get, words)).values()) for words in found.classes)
                figures[linkage] = agreeing / len(found.words)
            report(
                "purity",
                model=Path(model).name,
                measure=measure or "default",
                words=len(found.words),
                **figures,
            )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (lines, queries, exports, purity)}
    if len(sys.argv) < 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        jobs[sys.argv[1]](Path(folder), *sys.argv[2:])
