"""What a user's own evidence adds to synonyms.

    python bench/advice.py review MODEL WORDNET [HEAD_WORDS [SEEDS]]
    python bench/advice.py commonest MODEL WORDNET
    python bench/advice.py encoder MODEL GOLD ENCODER
    python bench/advice.py speed MODEL WORDNET ENCODER

GOLD has the columns word, other and relation. In `review` the wordnet plays the reviewer.
"""

import csv
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import report
from scipy import stats

import wordkin as wk
from wordkin.sparse import expand_ranges
from wordkin.wordnet.graph import Link

DECISIONS, COMMON = 200, 9000
BANDS = 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.01


def read_gold(path):
    gold = {"synonym": {}, "opposite": {}}
    with Path(path).open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            gold[row["relation"]].setdefault(row["word"], set()).add(row["other"])
    return gold["synonym"], gold["opposite"]


def proposals(relations, heads, decided=()):
    """The surest pairs of these head words, each once, less those that are decided either way round."""
    found, seen, best = relations.synonyms(heads, 20), set(map(frozenset, decided)), []
    pairs = ((confidence, head, other) for head in found for other, confidence in found[head])
    for _, head, other in sorted(pairs, reverse=True):
        if frozenset((head, other)) not in seen:
            seen.add(frozenset((head, other)))
            best.append((head, other))
    return best[:DECISIONS]


def simulate(space, is_right, heads, fresh):
    """Decide 200 proposals for `heads`. Then the share of the next 200 that is right, without and with learning,
    for the same head words and for `fresh` ones."""
    decided = proposals(space.relations(), heads)
    with tempfile.TemporaryDirectory() as folder:
        rows = [(*pair, "accept" if is_right(*pair) else "reject") for pair in decided]
        file = Path(folder, "review.tsv")
        file.write_text("\n".join(map("\t".join, [("word", "neighbor", "decision"), *rows])), "utf-8")
        return [
            np.mean([is_right(*pair) for pair in proposals(space.relations(review=review), words, decided)])
            for words in (heads, fresh)
            for review in (None, file)
        ]


def reviewer(wordnet):
    net = wk.WordNet.load(wordnet)
    graph = net.graph

    def is_right(word, other):
        own, others = (graph.sense[net.lexicon.cells(one)] for one in (word, other))
        links = expand_ranges(graph.link_start[own], graph.link_start[own + 1])[0]
        similar = graph.link_target[links[graph.link_kind[links] == Link.SIMILAR]]
        return np.isin(others, [*own, *similar]).any()

    return is_right


def commonest(model, wordnet):
    """As a user would start: with the commonest words, whatever they are, and then as many more."""
    space, is_right = wk.load(model), reviewer(wordnet)
    for top in range(500, 3001, 500):
        shares = simulate(space, is_right, space.words[:top], space.words[top : 2 * top])
        report(
            f"top {top}", **dict(zip(("same", "learned", "further", "further_learned"), shares, strict=True))
        )


def review(model, wordnet, pool=1000, starts=12):
    space, is_right, pool = wk.load(model), reviewer(wordnet), int(pool)
    names = space.model.name_shares
    # The odd rows served to choose the priors of relations/learning.py.
    heads = [space.words[row] for row in range(100, min(COMMON, len(names)), 2) if names[row] < 0.5]
    samples = (np.random.default_rng(seed).permutation(heads).tolist() for seed in range(int(starts)))
    shares = np.array([simulate(space, is_right, one[:pool], one[pool : 2 * pool]) for one in samples]).T
    for job, (before, after) in ("same head words", shares[:2]), ("other head words", shares[2:]):
        low, high = stats.ttest_rel(after, before).confidence_interval()
        report(
            job, before=before.mean(), after=after.mean(), low=low, high=high, better=(after > before).sum()
        )


def encoder(model, gold, name):
    space, (synonyms, opposites) = wk.load(model), read_gold(gold)
    for used in None, name:
        found = space.relations(encoder=used).synonyms([word for word in synonyms if word in space.index])
        firsts = {head: found[head][0][0] for head in found if found[head]}
        report(
            used or "corpus alone",
            heads=len(found),
            first=sum(other in synonyms[head] for head, other in firsts.items()) / len(synonyms),
            five=sum(any(o in synonyms[head] for o, _ in found[head][:5]) for head in found) / len(synonyms),
            opposite=sum(other in opposites.get(head, ()) for head, other in firsts.items()) / len(synonyms),
        )
    pairs = np.array([(sure, other in synonyms[head]) for head in found for other, sure in found[head]])
    for low, high in pairwise(BANDS):
        if len(band := pairs[(pairs[:, 0] >= low) & (pairs[:, 0] < high)]):
            report(f"confidence from {low}", pairs=len(band), mean=band[:, 0].mean(), right=band[:, 1].mean())


def cpu_ms(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return 1000 * (time.process_time() - start)


def speed(model, wordnet, name):
    space = wk.load(model)
    words = space.words[1000:1040]
    with tempfile.TemporaryDirectory() as folder:
        file = wk.Review(Path(folder, "review.tsv"), space)
        pairs = proposals(space.relations(), space.words[2000:2300])
        for number, pair in enumerate(pairs[: -len(words)]):
            file.decide(*pair, "reject" if number % 2 else "accept")
        for options in {}, {"wordnet": wordnet}, {"encoder": name}, {"review": file}:
            first = cpu_ms(wk.entries, space, words[:1], **options)
            each = np.median([cpu_ms(wk.entries, space, [word], **options) for word in words])
            many = cpu_ms(wk.entries, space, space.words[:2000], **options)
            report(next(iter(options), "corpus alone"), first_ms=first, entry_ms=each, entries_2000_ms=many)
        times = []
        for word, pair in zip(words, pairs[-len(words) :], strict=True):
            file.reject(*pair)
            times.append(cpu_ms(wk.entries, space, [word], review=file))
        report("after a decision", entry_ms=np.median(times))


if __name__ == "__main__":
    {"review": review, "commonest": commonest, "encoder": encoder, "speed": speed}[sys.argv[1]](*sys.argv[2:])
