"""The time of one decision in a large review file: in a running process, and as a whole command.

python bench/review.py MODEL
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import WORDKIN, report, run

import wordkin as wk
from wordkin.results import Table


def proposals(words, count, as_rules):
    chance = random.Random(0)
    pairs = list({tuple(chance.sample(words, 2)): None for _ in range(count + 1000)})[:count]
    columns = {"word": [word for word, _ in pairs], "neighbor": [neighbor for _, neighbor in pairs]}
    if as_rules:
        same = {"relation": "related", "weight": 0.07, "confidence": 0.31, "queries": 12, "documents": 340}
        columns |= {name: [value] * count for name, value in same.items()}
        columns["example"] = [" ".join(chance.sample(words, 6)) for _ in pairs]
    return pairs, Table(columns)


def milliseconds(review, pairs):
    """The median of a decision, by the clock and in CPU time."""
    times = []
    for pair in pairs:
        start = time.perf_counter(), time.process_time()
        review.accept(*pair)
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    clock, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
    return {"ms": clock, "cpu_ms": cpu}


def main(model):
    space = wk.load(model)
    for count in (25_000, 100_000):
        for as_rules in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                pairs, table = proposals(list(space.words[:20_000]), count, as_rules)
                review = wk.Review(Path(folder, "review.tsv"), space)
                review.propose(table)
                figures = milliseconds(review, pairs[:: count // 15])
                whole = run([*WORDKIN, "review", "reject", model, review.path, *pairs[1]])
                size = review.path.stat().st_size / 1e6
                report(
                    "rules" if as_rules else "pairs", rows=count, mb=size, **figures, command_s=whole.seconds
                )


if __name__ == "__main__":
    main(sys.argv[1])
