"""How well senses sort the lines of two words that were fused into one, and how long they take.

python bench/senses.py equal BLESS CONLLU... [KIND...]      # the two are about as frequent
python bench/senses.py unequal BLESS CONLLU... [KIND...]    # only every fourth of the second is fused
python bench/senses.py speed MODEL...
"""

import difflib
import os
import re
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean, median

import numpy as np
from harness import THREADS, report
from scipy.cluster import hierarchy
from thesaurus import concept_classes

import wordkin as wk

KINDS = {
    "default": {},
    "window 2": {"window": 2},
    "window 5": {"window": 5},
    "window 10": {"window": 10},
    "sentence": {"context": "sentence"},
    "paragraph": {"context": "paragraph", "max_words": 20_000, "max_contexts": 20_000},
    "document": {"context": "document"},
    "syntax": {"context": "syntax"},
    "second order": {"window": 3, "order": 2, "max_words": 10_000, "max_contexts": 2000},
}
PAIRS = 40
REACH = 25  # words to each side of an occurrence, in Schütze's method
TOKEN = re.compile(r"^(?:# newdoc.*|\d+\t([^\t]*)\t([^\t]*)\t(?!PUNCT).*)$", re.MULTILINE)


def equal(scratch, bless, *arguments):
    measure(scratch, bless, arguments, every=1)


def unequal(scratch, bless, *arguments):
    measure(scratch, bless, arguments, every=4)


def measure(scratch, bless, arguments, every):
    kinds, parses = [a for a in arguments if a in KINDS], [a for a in arguments if a not in KINDS]
    pairs = fuse(parses, concept_classes(bless), every, scratch / "corpus")
    os.environ["WORDKIN_CACHE"] = str(scratch / "cache")
    for kind in kinds or KINDS:
        space = wk.build(scratch / "corpus", threads=THREADS, lemmas=kind != "syntax", **KINDS[kind])
        summarise(kind, "senses", [by_senses(space, pair) for pair in pairs])
        if kind == "default":
            tokens = Tokens(scratch / "corpus")
            for name, source in (
                ("Schütze", word_space(scratch / "corpus")),
                ("Schütze, default vectors", space),
            ):
                vectors = tokens.weighted_vectors(source)
                for start in from_a_sample, from_the_main_axis:
                    outcomes = [by_occurrences(tokens, vectors, pair, start) for pair in pairs]
                    summarise(kind, f"{name}, {start.__name__.replace('_', ' ')}", outcomes)


def fuse(parses, classes, every, folder):
    """Two nouns get one lemma. Each token keeps its form, which tells which of the two it was."""
    texts = [Path(parse).read_text("utf-8") for parse in parses]
    noun = re.compile(r"\t([a-z]+)(?=\tNOUN\t)")
    counts = Counter(word for text in texts for word in noun.findall(text))
    nouns = [word for word, _ in counts.most_common() if word in classes]
    pairs = []
    while len(pairs) < PAIRS:  # each with the next most frequent of another class
        first = nouns.pop(0)
        pairs.append((first, nouns.pop([classes[word] != classes[first] for word in nouns].index(True))))
    pair_of, seen = {word: pair for pair in pairs for word in pair}, Counter()

    def lemma(match):
        word, pair = match[1], pair_of.get(match[1])
        seen[word] += 1
        return "\t" + ("_".join(pair) if pair and (word == pair[0] or seen[word] % every == 0) else word)

    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.conllu").write_text(noun.sub(lemma, text), "utf-8")
    return pairs


@cache
def is_first(form, pair):
    return difflib.get_close_matches(form.lower(), pair, 1, 0) == [pair[0]]


def by_senses(space, pair):
    """Which lines are the first word's, and which were put under the first sense or under none."""
    word = "_".join(pair)
    found = wk.lines(space, word, senses=wk.senses(space, word, groups=2), k=None, width=0)
    return np.array([(is_first(line.text, pair), line.sense != 2) for line in found]).T


def summarise(kind, method, outcomes):
    """The two groups are matched with the two words in the better way. `balanced` gives each word half the say."""
    right = [mean((truth == group).tolist()) for truth, group in outcomes]
    balanced = [(group[truth].mean() + (~group[~truth]).mean()) / 2 for truth, group in outcomes]
    accuracy = np.maximum(right, 1 - np.array(right))
    report(
        "fused",
        context=kind,
        method=method,
        accuracy=float(accuracy.mean()),
        error=float(accuracy.std(ddof=1) / len(accuracy) ** 0.5),
        balanced=float(mean(max(each, 1 - each) for each in balanced)),
        majority=float(mean(max(truth.mean(), 1 - truth.mean()) for truth, _ in outcomes)),
    )


# Schütze's context-group discrimination: an occurrence is the sum of the vectors of the words around it


def word_space(corpus):
    """20,000 words by the 2,000 commonest in a wide window, reduced to 100 dimensions."""
    limits = {"max_words": 20_000, "max_contexts": 2000, "dimensions": 100}
    return wk.build(corpus, window=REACH, stop_words="en", lemmas=True, threads=THREADS, **limits)


class Tokens:
    def __init__(self, corpus):
        self.numbers, self.forms, ids, documents, document = {}, {}, [], [], 0
        for path in sorted(corpus.iterdir()):
            for token in TOKEN.finditer(path.read_text("utf-8")):
                if token[2] is None:
                    document += 1
                    continue
                if "_" in token[2]:
                    self.forms[len(ids)] = token[1]
                ids.append(self.numbers.setdefault(token[2].lower(), len(self.numbers)))
                documents.append(document)
        self.ids, self.documents = np.array(ids), np.array(documents)

    def weighted_vectors(self, space):
        """Each lemma's vector at length 1, times its inverse document frequency."""
        holding = np.bincount(np.unique(self.documents * len(self.numbers) + self.ids) % len(self.numbers))
        rows = np.array([space.index.get(lemma, -1) for lemma in self.numbers])
        idf = np.log((self.documents[-1] + 1) / holding) * (rows >= 0)
        return unit(space.vectors())[rows] * idf[:, np.newaxis].astype(np.float32)


def from_a_sample(sums):
    """The centres of a group-average clustering of 50 occurrences."""
    sample = sums[np.random.default_rng(0).permutation(np.flatnonzero(sums.any(axis=1)))[:50]]
    labels = hierarchy.cut_tree(hierarchy.linkage(sample, "average", "cosine"), 2).ravel()
    return np.array([sample[labels == n].sum(axis=0) for n in (0, 1)])


def from_the_main_axis(sums):
    """The centres of the two halves along the first principal component."""
    side = np.linalg.svd(sums - sums.mean(axis=0), full_matrices=False)[0][:, 0] > 0
    return np.array([sums[side].sum(axis=0), sums[~side].sum(axis=0)])


def by_occurrences(tokens, vectors, pair, start):
    """Two centres, refined by k-means over all the occurrences."""
    number = tokens.numbers["_".join(pair)]
    places = np.flatnonzero(tokens.ids == number)
    sums = np.zeros((len(places), vectors.shape[1]))
    for offset in range(-REACH, REACH + 1):
        others = (places + offset).clip(0, len(tokens.ids) - 1)
        inside = (tokens.documents[others] == tokens.documents[places]) & (tokens.ids[others] != number)
        sums[inside] += vectors[tokens.ids[others[inside]]]
    sums = unit(sums)
    centres = start(sums)
    for _ in range(30):
        labels = (sums @ unit(centres).T).argmax(axis=1)
        centres = np.array([sums[labels == n].sum(axis=0) for n in (0, 1)])
    return np.array([is_first(tokens.forms[place], pair) for place in places.tolist()]), labels == 0


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)


def speed(scratch, *models):
    """CPU time in a running process, for every 100th of the 5,000 commonest words."""
    for model in models:
        space = wk.load(model)
        wk.senses(space, space.words[1000])
        times = []
        for word in space.words[:5000:100]:
            start = time.process_time()
            wk.senses(space, word)
            times.append(time.process_time() - start)
        report("senses", model=Path(model).name, median_seconds=median(times), most_seconds=max(times))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (equal, unequal, speed)}
    if len(sys.argv) < 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        jobs[sys.argv[1]](Path(folder), *sys.argv[2:])
