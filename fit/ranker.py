"""Fit the weights of the ranker of relations, with labels from Princeton WordNet.

    python fit/ranker.py full|plain WORDNET HELD_OUT MODEL...

WORDNET is a folder in NLTK's layout. HELD_OUT has in its first column the words that the ranker will be measured on:
no pair with one of them, on either side, is fitted. The models must be English, and one that is named twice counts
double. The full ranker takes default models, and the plain one any. docs/entries.md has the commands that were run.
"""

import sys
import warnings
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from scipy.optimize import minimize

import wordkin as wk
from wordkin.relations.features import Pairs, features_of
from wordkin.relations.ranker import BASE, LEARNED, OPPOSITE, SYNONYM, WEIGHTS, probabilities_of, read_weights
from wordkin.relations.shortlists import JUDGED_AT_ONCE
from wordkin.runtime.threads import one_blas_thread

CREDIT = "Fitted by fit/ranker.py, with labels from WordNet 3.0, Copyright 2006 by Princeton University."
SKIPPED, MOST_HEADS = 100, 4000  # the commonest words are function words
MOST_SIBLINGS = 120  # a larger family is a catch-all
SHOWN = 0.1  # a lower confidence is seldom read
LIST_WEIGHT, RIDGE = 1.0, 10.0


class Reader(WordNetCorpusReader):
    def map_wn(self, version="wordnet"):
        return None


def read_relations(folder):
    """For each single word in lower case, the words that it has each of LEARNED with."""
    nltk.data.path.append(str(Path(folder).resolve()))  # NLTK reads only from its data folders
    with warnings.catch_warnings(action="ignore"):
        wordnet = Reader(str(folder), None)
    relations = defaultdict(lambda: {name: set() for name in LEARNED})

    def words(*synsets):
        return {name for one in synsets for name in one.lemma_names() if name.islower() and "_" not in name}

    for synset in wordnet.all_synsets():
        families = (parent.hyponyms() for parent in synset.hypernyms())
        siblings = words(*(one for family in families if len(family) < MOST_SIBLINGS for one in family))
        for lemma in (lemma for lemma in synset.lemmas() if lemma.name() in words(synset)):
            own = relations[lemma.name()]
            own["synonym"] |= words(synset, *synset.similar_tos()) - {lemma.name()}
            own["opposite"] |= {other.name() for other in lemma.antonyms()}
            own["sibling"] |= siblings
            for other in lemma.derivationally_related_forms() + lemma.pertainyms():
                own["derived"].add(other.name())
                relations[other.name()]["derived"].add(lemma.name())
    return dict(relations)


@dataclass
class Examples:
    """The pairs of one shortlist after another."""

    names: list
    features: np.ndarray
    labels: np.ndarray  # places in LEARNED, or -1
    lines: np.ndarray  # the number of each pair's shortlist
    weights: np.ndarray

    def __add__(self, other):
        other = replace(other, lines=other.lines + self.lines[-1] + 1)
        arrays = (np.concatenate([vars(self)[name], vars(other)[name]]) for name in list(vars(self))[1:])
        return Examples(self.names, *arrays)


def label(relations, word):
    order = "opposite", "synonym", "derived", "sibling"
    return next((LEARNED.index(name) for name in order if word in relations[name]), -1)


def examples(material, relations, held_out, describe=features_of, extend=lambda lists: lists):
    """`describe` gives the features of a batch of pairs, and `extend` adds words to its shortlists."""
    words, index = material.model.words, material.model.index
    has_synonym = np.array(
        [word in relations and not index.keys().isdisjoint(relations[word]["synonym"]) for word in words]
    )
    held = np.array([word in held_out for word in words])
    heads = np.flatnonzero(has_synonym & ~held & (material.model.name_shares == 0))
    heads = heads[heads >= SKIPPED][:MOST_HEADS].astype(np.int32)
    # The held-out words are common ones that have synonyms, so others of that kind count for them.
    kinds = 2 * np.log2(1 + np.arange(len(words)) // SKIPPED).astype(int) + has_synonym
    weights = (np.bincount(kinds) / np.bincount(kinds, ~held).clip(min=1))[kinds].astype(np.float32)
    nearest, parts = material.nearest(heads, None), []
    for start in range(0, len(heads), JUDGED_AT_ONCE):
        lists = extend(material.with_partners(nearest[start : start + JUDGED_AT_ONCE]))
        features, kept = describe(Pairs(material, lists)), lists.listed & ~held[lists.others]
        lines, others = np.nonzero(kept)[0], lists.others[kept]
        labels = [
            label(relations[words[a]], words[b]) for a, b in zip(lists.heads[lines], others, strict=True)
        ]
        table = np.stack([values[kept] for values in features.values()], axis=1)
        parts.append((table, np.array(labels), start + lines, weights[others]))
    return Examples(list(features), *map(np.concatenate, zip(*parts, strict=True)))


def fit(data):
    """Multinomial logistic regression, plus a loss on each list for how little of it the synonyms or opposites lead."""
    mean, spread = data.features.mean(axis=0, dtype=float), data.features.std(axis=0, dtype=float) + 1e-3
    x = np.vstack(
        [((data.features - mean.astype("f")) / spread.astype("f")).T, np.ones(len(data.labels), "f")]
    )
    truth = (data.labels == np.arange(len(LEARNED))[:, None]).astype("f")
    prior = np.log(truth.mean(axis=1, keepdims=True) / (data.labels < 0).mean())
    lists_with = [np.bincount(data.lines, truth[relation]) > 0 for relation in (SYNONYM, OPPOSITE)]
    # Features that go together make the search slow, so it runs along their principal axes.
    variances, axes = np.linalg.eigh((x @ x.T).astype(float) / x.shape[1])
    axes /= np.sqrt(variances + 0.02)

    def loss(flat):
        weights = flat.reshape(len(LEARNED), -1) @ axes.T
        log_odds = (weights.astype("f") @ x + prior.astype("f")).clip(-30, 30)
        odds = np.exp(log_odds)
        total = 1 + odds.sum(axis=0)
        value = (data.weights * (np.log(total) - (log_odds * truth).sum(axis=0))).sum(dtype=float)
        slope = data.weights * (odds / total - truth)

        for relation, listed in zip((SYNONYM, OPPOSITE), lists_with, strict=True):
            rest = 1 + np.delete(odds, relation, axis=0).sum(axis=0)
            merit = data.weights * odds[relation] / rest
            every, right = (np.bincount(data.lines, merit * which) + 1e-30 for which in (1, truth[relation]))
            value += LIST_WEIGHT * np.log(every / right)[listed].sum()
            pull = LIST_WEIGHT * merit * ((listed / every)[data.lines] - truth[relation] / right[data.lines])
            pulls = -(pull / rest).astype("f") * odds
            pulls[relation] = pull
            slope += pulls
        return value + RIDGE * (weights**2).sum() / 2, ((slope @ x.T + RIDGE * weights) @ axes).ravel()

    start = np.zeros(len(LEARNED) * len(x))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80, "maxcor": 40})
    weights = found.x.reshape(len(LEARNED), -1) @ axes.T
    weights[:, -1] += prior[:, 0]
    scales, shifts = calibrate(weights.astype("f") @ x, truth, data)
    raw = scales[:, None] * weights[:, :-1] / spread
    return {BASE: scales * weights[:, -1] + shifts - raw @ mean, **dict(zip(data.names, raw.T, strict=True))}


def calibrate(log_odds, truth, data):
    """A scale and a shift for each relation's log-odds, so that the confidences that users see come true."""
    shown = probabilities_of(log_odds)[[SYNONYM, OPPOSITE]].max(axis=0) >= SHOWN
    log_odds, truth, weights = log_odds[:, shown].astype(float), truth[:, shown], data.weights[shown]
    own = np.isin(range(len(LEARNED)), (SYNONYM, OPPOSITE))  # the others had no loss on lists to bend them

    def changed(flat):
        return 1 + own * flat[: len(LEARNED)], own * flat[len(LEARNED) :]

    def loss(flat):
        scales, shifts = changed(flat)
        new = scales[:, None] * log_odds + shifts[:, None]
        return np.average(np.log1p(np.exp(new).sum(axis=0)) - (new * truth).sum(axis=0), weights=weights)

    return changed(minimize(loss, np.zeros(2 * len(LEARNED))).x)


def write(rankers):
    """Rankers that are not given keep their weights."""
    read_weights.cache_clear()
    kept = read_weights() if WEIGHTS.exists() else {}
    lines = [f"# {CREDIT}", "\t".join(["ranker", "feature", *LEARNED])]
    for ranker, weights in (kept | rankers).items():
        lines += ["\t".join([ranker, name, *(f"{w:.4g}" for w in own)]) for name, own in weights.items()]
    WEIGHTS.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def read_held_out(path):
    return {line.partition("\t")[0] for line in Path(path).read_text(encoding="utf-8").splitlines()[1:]}


def main(ranker, wordnet, held_out, *paths):
    relations, held_out = read_relations(wordnet), read_held_out(held_out)

    @cache
    def of(path):
        model = wk.load(path).model
        space = wk.Space(model if ranker == "full" else replace(model, evidence={}))
        return examples(space.relations().material, relations, held_out)

    first, *rest = map(of, paths)
    data = sum(rest, first)
    write({ranker: fit(data)})
    print(f"{ranker}: {len(data.labels):,} pairs, {len(data.names)} features")


if __name__ == "__main__":
    with one_blas_thread():
        main(*sys.argv[1:])
