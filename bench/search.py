"""What unreviewed search rules gain on judged collections, and what they cost on a large log.

    python bench/search.py WORK_FOLDER COLLECTION...          # the gains
    python bench/search.py WORK_FOLDER COLLECTION --speed     # 100,000 distinct queries, made from its documents
    python bench/search.py WORK_FOLDER MODEL.wk --speed       # a large corpus's model, with no log

A COLLECTION is a folder in BEIR's layout. The settings were chosen on each one's first, third, fifth... query, so
the others are reported apart as `held out`. `unseen` makes rules from one half of the queries and asks the other.
"""

import argparse
import random
import resource
from pathlib import Path

import numpy as np
from harness import WORDKIN, report, run

import wordkin as wk
from wordkin import statistics
from wordkin.evaluation.collection import read_collection
from wordkin.evaluation.search import METRICS, Engine
from wordkin.review.rules import Rulebook
from wordkin.search.analysis import Analyzer
from wordkin.search.proposing import as_rules


def gains(collection, space):
    engine, texts = Engine(collection, Analyzer("en")), list(collection.queries.values())
    before = engine.values(Rulebook([]))
    report(f"{collection.name}, no rules", **dict(zip(METRICS, before.mean(axis=0).tolist(), strict=True)))
    odd = np.array([list(collection.queries).index(key) % 2 for key in collection.judgments], bool)

    def change(table):
        return engine.values(Rulebook(as_rules(table), space.model, "en", engine.analyzer.stems)) - before

    table = wk.rules(space, texts, language="en")
    whole = change(table)
    halves = [change(wk.rules(space, texts[start::2], language="en")) for start in (0, 1)]
    return {
        "all": whole,
        "held out": whole[odd],
        "first 50 rows": change(table.take(range(min(50, len(table))))),
        "no related words": change(wk.rules(space, texts, language="en", related=0)),
        "unseen": np.where(odd[:, None], *halves),
        "no log": change(wk.rules(space, language="en")),
    }


def with_interval(changes):
    low, high = statistics.interval(statistics.resampled(statistics.mean, changes[:, None]))
    return f"{changes.mean():+.3f} ({low:+.3f} {high:+.3f})"


def large_log(documents, size=100_000):
    """Two to four words of a document. One in ten is misspelt, and the counts follow Zipf's law."""
    chance, texts, queries = random.Random(0), [text.lower().split() for text in documents], {}
    while len(queries) < size:
        words = chance.choice(texts)
        start = chance.randrange(len(words) or 1)
        words = words[start : start + chance.randint(2, 4)]
        for n, word in enumerate(words):
            if chance.random() < 0.1:
                at = chance.randrange(len(word))
                words[n] = word[:at] + chance.choice(["", *"aeinorst"]) + word[at + chance.randint(0, 1) :]
        queries.setdefault(" ".join(words).replace('"', ""), 1 + size // (len(queries) + 1))
    return "query\tcount\n" + "".join(f"{query}\t{count}\n" for query, count in queries.items())


def speed(collection, model, work):
    log, rules = work / "log.tsv", work / "rules.tsv"
    if collection:
        log.write_text(large_log(collection.documents.values()), encoding="utf-8")
    rules.unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = run([*WORDKIN, "rules", model, *(["--queries", log] if collection else []), "-o", rules])
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    rows = rules.read_text(encoding="utf-8").count("\n") - 1
    report(model.stem, seconds=done.seconds, cpu_seconds=cpu, peak_mb=done.peak_mb, rows=rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--speed", action="store_true")
    arguments, means = parser.parse_args(), {}
    arguments.work.mkdir(exist_ok=True)
    for folder in arguments.collections:
        if folder.suffix == ".wk":
            speed(None, folder, arguments.work)
            continue
        collection = read_collection([folder], queries=None, corpus=(), encoding="utf-8")
        if not (model := arguments.work / f"{folder.name}.wk").exists():
            wk.build(next(folder.glob("corpus.*")), output=model)
        if arguments.speed:
            speed(collection, model, arguments.work)
            continue
        for name, changes in gains(collection, wk.load(model)).items():
            report(f"{folder.name}, {name}", **dict(zip(METRICS, map(with_interval, changes.T), strict=True)))
            means.setdefault(name, []).append(changes.mean(axis=0))
    for name, own in means.items():
        report(
            f"mean, {name}", **dict(zip(METRICS, (f"{v:+.3f}" for v in np.mean(own, axis=0)), strict=True))
        )


if __name__ == "__main__":
    main()
