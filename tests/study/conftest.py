"""A made-up language in which the right findings are known.

A noun such as `baka` has a class (`ba`) and a topic (`ka`). Its class decides its verbs and adjectives, so
syntax finds its sisters in the taxonomy. Its topic decides its documents, so those find its associations.
"""

import csv
import random
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import pytest

CLASSES, TOPICS = ["ba", "de", "fi", "go", "hu", "ja"], ["ka", "ke", "ki", "lo", "lu", "mo", "mu", "ny"]
NOUNS = [kind + topic for kind, topic in product(CLASSES, TOPICS)]


@dataclass
class World:
    parsed: Path
    text: Path
    taxonomy: Path
    norms: Path
    ratings: list[Path]
    relations: Path


def _sentence(chance, topic):
    kind = chance.choice(CLASSES)
    # Cubing makes some verbs rare, so that there are unseen pairs.
    verb, adjective = f"{kind}verb{int(60 * chance.random() ** 3)}", f"{kind}adj{chance.randrange(4)}"
    return [
        (verb, "VERB", 0, "root"),
        ("the", "DET", 4, "det"),
        (adjective, "ADJ", 4, "amod"),
        (kind + topic, "NOUN", 1, "obj"),
        (".", "PUNCT", 1, "punct"),
    ]


def _table(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    return path


def _relation(a, b):
    return "coord" if a[:2] == b[:2] else "event" if a[2:] == b[2:] else "random-n"


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("world"), random.Random(0)
    documents = [[_sentence(chance, topic) for _ in range(12)] for topic in TOPICS * 60]
    with (folder / "corpus.conllu").open("w") as file:
        for document in documents:
            file.write("# newdoc\n")
            for sentence in document:
                for n, (word, tag, head, label) in enumerate(sentence, 1):
                    file.write(f"{n}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n")
                file.write("\n")
    lines = (" ".join(token[0] for sentence in document for token in sentence) for document in documents)
    (folder / "corpus.txt").write_text("\n".join(lines), "utf-8")
    is_a = [(noun, noun[:2] + "kind") for noun in NOUNS] + [(kind + "kind", "thing") for kind in CLASSES]
    pairs = [(a, b) for a, b in product(NOUNS, NOUNS) if a != b]
    rated = [
        (a, b, round({"coord": 8, "event": 4, "random-n": 1}[_relation(a, b)] + chance.random(), 3))
        for a, b in chance.sample(list(combinations(NOUNS, 2)), 200)
    ]
    heading = "word1", "word2", "score"
    return World(
        folder / "corpus.conllu",
        folder / "corpus.txt",
        _table(folder / "taxonomy.tsv", ("child", "parent"), *is_a),
        _table(folder / "norms.tsv", ("cue", "response"), *(p for p in pairs if _relation(*p) == "event")),
        [_table(folder / "one.tsv", heading, *rated[:120]), _table(folder / "two.tsv", heading, *rated[90:])],
        _table(
            folder / "labelled.tsv",
            ("concept", "relation", "relatum"),
            *((a, _relation(a, b), b) for a, b in pairs),
        ),
    )


@pytest.fixture(scope="session")
def value():
    """The one value in a study's results for a model and a metric."""

    def find(study, model, metric, **more):
        wanted = {"model": model, "metric": metric, **more}
        [row] = (row for row in study.results if wanted.items() <= row.items())
        return row["value"]

    return find
