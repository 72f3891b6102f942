"""How many synonyms, opposites and chance pairs `review import` says that the corpus contradicts.

python bench/importing.py MODEL GOLD

GOLD is a table with the columns word, other and relation (synonym or opposite).
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

from harness import report

import wordkin as wk
from wordkin.search.importing import LEAST_FREQUENCY


def main(model, gold):
    space, chance = wk.load(model), random.Random(0)
    counts = zip(space.words, space.model.frequencies.tolist(), strict=True)
    common = {word for word, count in counts if count >= LEAST_FREQUENCY}
    with Path(gold).open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if {row["word"], row["other"]} <= common]
    pairs = {
        kind: chance.sample([(row["word"], row["other"]) for row in rows if row["relation"] == kind], 200)
        for kind in ("synonym", "opposite")
    }
    pairs["chance"] = [(word, chance.choice(pairs["synonym"])[1]) for word, _ in pairs["synonym"]]
    for kind, chosen in pairs.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "synonyms.txt")
            path.write_text("".join(f"{word} => {other}\n" for word, other in chosen), "utf-8")
            findings = wk.import_synonyms(space, path)["finding"]
        report(kind, **{name: findings.count(name) / len(findings) for name in ("opposite", "unlike")})


if __name__ == "__main__":
    main(*sys.argv[1:])
