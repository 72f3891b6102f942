"""The network measures beside NLTK, the hybrid beside its parts, and whole thesauri.

    python bench/wordnet.py CORPORA PAIRS [MODEL]
    python bench/wordnet.py CORPORA PAIRS MODEL --thesaurus hybrid concepts wordnet [--measure hso] [--top N]

CORPORA holds `wordnet` and `wordnet_ic` in NLTK's layout, and PAIRS the rated sets as TSV.
"""

import argparse
import csv
import os
import random
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import nltk
import numpy as np
from harness import THREADS, WORDKIN, report, run, timed
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetICCorpusReader
from scipy.stats import pearsonr, spearmanr

import wordkin as wk
from wordkin.wordnet.measures import MEASURES

SETS = ("rg65", "ws353", "men", "simlex999", "mturk287", "yp130")
IC = "ic-brown-add1.dat"
K, CHECKED = 100, 40
OPEN = (
    "import sys, time; start = time.perf_counter(); import wordkin; wordkin.WordNet.load(sys.argv[1]);"
    "print(time.perf_counter() - start)"
)


def rated(folder, name):
    with (folder / f"{name}.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return [(row["word1"], row["word2"]) for row in rows], np.array([float(row["score"]) for row in rows])


def beside_nltk(net, corpora, lists):
    """Both on one thread. NLTK reads synsets as it meets them, so it is much faster on a list it has seen."""
    nltk.data.path.insert(0, str(corpora.parent))
    with warnings.catch_warnings(action="ignore"):
        reader = WordNetCorpusReader(str(corpora / "wordnet"), None)
    ic = WordNetICCorpusReader(str(corpora / "wordnet_ic"), r".*\.dat").ic(IC)
    peers = {
        "path": lambda a, b: a.path_similarity(b),
        "lch": lambda a, b: a.lch_similarity(b),
        "wup": lambda a, b: a.wup_similarity(b),
        "resnik": lambda a, b: a.res_similarity(b, ic),
        "jc": lambda a, b: a.jcn_similarity(b, ic),
        "lin-ic": lambda a, b: a.lin_similarity(b, ic),
    }
    for label, pairs in lists.items():
        joined = [[word.replace(" ", "_") for word in pair] for pair in pairs]
        for measure, peer in peers.items():

            def with_nltk(peer=peer, joined=joined):
                senses = ((reader.synsets(a, "n"), reader.synsets(b, "n")) for a, b in joined)
                return np.array(
                    [max(peer(a, b) for a in firsts for b in seconds) for firsts, seconds in senses]
                )

            reader._synset_offset_cache.clear()
            (theirs, their_time), (_, repeated_time) = timed(with_nltk), timed(with_nltk)
            ours, our_time = timed(partial(net.score_pairs, pairs, measure=measure, pos="n", threads=1), 5)
            agree = np.isclose(ours, 1 / theirs if measure == "jc" else theirs, 1e-9, 1e-12).mean()
            if agree < (0.8 if measure == "wup" else 1):  # wup differs where a sense has two routes up
                sys.exit(f"{measure} agrees with NLTK on only {agree:.1%} of the {label} pairs")
            report(
                f"{measure}, {label}",
                pairs_a_second=len(pairs) / our_time,
                x_nltk=their_time / our_time,
                x_nltk_repeating=repeated_time / our_time,
                agree=agree,
            )


def speed(corpora, folder):
    net = wk.WordNet.load(corpora / "wordnet", ic=corpora / "wordnet_ic" / IC)
    opened = min(
        (run([sys.executable, "-c", OPEN, corpora / "wordnet"]) for _ in range(3)), key=lambda r: r.seconds
    )
    report("open from the cache, with imports", seconds=float(opened.output), peak_mb=opened.peak_mb)
    simlex = [pair for pair in rated(folder, "simlex999")[0] if net.has(pair).all()]
    chance, nouns = random.Random(0), net.words_of("n")
    beside_nltk(
        net, corpora, {"SimLex nouns": simlex, "random nouns": [chance.sample(nouns, 2) for _ in range(3000)]}
    )
    men = rated(folder, "men")[0]
    report(
        "hso", pairs_a_second=len(men) / timed(partial(net.score_pairs, men, measure="hso", threads=1), 2)[1]
    )
    for measure in MEASURES:
        seconds = timed(partial(net.most_similar, "line", measure=measure, pos="n"), 3)[1]
        report(f"nearest of all nouns, {measure}", seconds=seconds)


def correlations(corpora, folder):
    nets = {"own counts": wk.WordNet.load(corpora / "wordnet")}
    nets["brown"] = wk.WordNet.load(corpora / "wordnet", ic=corpora / "wordnet_ic" / IC)
    for measure in MEASURES.values():
        figures = {}
        for name in ("mc30", "rg65"):
            pairs, ratings = rated(folder, name)
            for label, net in list(nets.items())[: 1 + measure.uses_ic]:
                scores = net.score_pairs(pairs, measure=measure.name, pos="n")
                figures[f"{name} {label}"] = abs(pearsonr(scores, ratings)[0])
        report(f"Pearson, {measure.name}", **figures)


def together(corpora, folder, model):
    """Each scorer's Spearman correlation on the pairs that it covers."""
    space, net = wk.load(model), wk.WordNet.load(corpora / "wordnet")
    hybrid, concepts = wk.Hybrid(space, net), wk.Concepts(space, net)
    scorers = {
        "corpus": space.score_pairs,
        "hierarchy": partial(hybrid.score_pairs, weights=(0, 1, 0)),
        "definitions": partial(hybrid.score_pairs, weights=(0, 0, 1)),
        "hierarchy and definitions": partial(hybrid.score_pairs, weights=(0, 1, 1)),
        "hybrid": hybrid.score_pairs,
        "words, cosine": partial(space.score_pairs, measure="cosine"),
        "concepts, cosine": concepts.score_pairs,
    }
    for label, score_pairs in scorers.items():
        figures = {}
        for name in SETS:
            pairs, ratings = rated(folder, name)
            figures[name] = spearmanr(score_pairs(pairs), ratings, nan_policy="omit")[0]
        report(f"Spearman, {label}", **figures, mean=np.mean(list(figures.values())))
    for label, scorer in (("hybrid", wk.Hybrid(space, net)), ("concepts", wk.Concepts(space, net))):
        first, later = (timed(partial(scorer.most_similar, word))[1] for word in ("car", "line"))
        report(f"most_similar, {label}", first_seconds=first, later_seconds=later)


def thesaurus(kind, corpora, model, measure, top):
    """`wordkin thesaurus` as a whole process. Some of its lists are checked by scoring every pair."""
    space, net = wk.load(model), wk.WordNet.load(source := corpora / "wordnet")
    scorer, opened = {
        "hybrid": (wk.Hybrid(space, net), [model, "--wordnet", source]),
        "concepts": (wk.Concepts(space, net), [model, "--wordnet", source, "--concepts"]),
        "wordnet": (net, [f"wordnet:{source}"]),
    }[kind]
    words = list(scorer.words[:top])
    listed = {word: {} for word in [*words[:: len(words) // CHECKED], *words[50:1000:200]]}
    with tempfile.TemporaryDirectory() as folder:
        command = [*WORDKIN, "thesaurus", *opened, "-k", K, "--threads", THREADS, "--force"]
        command += ["-o", out := Path(folder, "thesaurus.tsv"), *(["--measure", measure] if measure else [])]
        run([*command, "--top", 100])  # compiles what is not yet in the cache
        before = os.times()
        whole, after = run([*command, *(["--top", top] if top else [])]), os.times()
        with out.open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                if row["word"] in listed:
                    listed[row["word"]][row["neighbor"]] = float(row["score"])
    query = scorer.using(measure=measure)
    for word, found in listed.items():
        expected = by_every_pair(query, word, [other for other in words if other != word])
        if list(found) != list(expected) or not np.allclose([*found.values()], [*expected.values()], 1e-5):
            sys.exit(f"The {kind} thesaurus of {word!r} is not what scoring every pair gives")
    report(
        f"thesaurus, {query.name}",
        words=len(words),
        seconds=whole.seconds,
        cpu_seconds=after.children_user
        + after.children_system
        - before.children_user
        - before.children_system,
        peak_mb=whole.peak_mb,
        lists_that_agree=len(listed),
    )


def by_every_pair(query, word, others):
    """The K nearest. Scores that agree to 12 digits tie, and a similarity of 0 is not listed."""
    sign, scores = -1 if query.kind == "similarity" else 1, query.score_pairs([(word, o) for o in others])
    pairs = [(o, s) for o, s in zip(others, scores.tolist(), strict=True) if s == s and (s or sign > 0)]
    return dict(sorted(pairs, key=lambda pair: sign * float(f"{pair[1]:.11e}"))[:K])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=lambda name: Path(name).resolve())
    parser.add_argument("pairs", type=Path)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument(
        "--thesaurus", nargs="+", choices=("hybrid", "concepts", "wordnet"), help="time only these"
    )
    parser.add_argument("--measure", help="for the thesauri")
    parser.add_argument("--top", type=int, help="keep the thesauri to this many words")
    arguments = parser.parse_args()
    if arguments.thesaurus:
        if not arguments.model:
            parser.error("--thesaurus needs a MODEL")
        for kind in arguments.thesaurus:
            thesaurus(kind, arguments.corpora, arguments.model, arguments.measure, arguments.top)
    else:
        speed(arguments.corpora, arguments.pairs)
        correlations(arguments.corpora, arguments.pairs)
        if arguments.model:
            together(arguments.corpora, arguments.pairs, arguments.model)
