"""Fit the ranker's second stage, which adds a sentence encoder. Run it after each run of fit/ranker.py.

    python fit/encoder.py WORDNET HELD_OUT ENCODER MODEL...

The arguments are those of fit/ranker.py, and the encoder's name or folder. docs/entries.md names the encoder behind
the weights that ship.
"""

import sys
from dataclasses import replace

from ranker import examples, fit, read_held_out, read_relations, write

import wordkin as wk
from wordkin.relations.ranker import ENCODER, judge
from wordkin.runtime.threads import one_blas_thread


def encoded_examples(model, name, relations, held_out):
    encoder, nearest = wk.Space(model).relations(encoder=name).advisers.encoder, []

    def extend(lists):
        lists, best = encoder.extended(lists)
        nearest.append(best)
        return lists

    def describe(pairs):
        return encoder.features(judge(pairs), nearest.pop())

    return examples(encoder.material, relations, held_out, describe, extend)


def main(wordnet, held_out, name, *paths):
    relations, held_out = read_relations(wordnet), read_held_out(held_out)
    models = [wk.load(path).model for path in paths]
    full, plain = (
        [model for model in models if model.evidence],
        [replace(model, evidence={}) for model in models],
    )
    for ranker, own in ("full", full), ("plain", plain):
        first, *rest = (encoded_examples(model, name, relations, held_out) for model in own)
        data = sum(rest, first)
        write({f"{ranker}+{ENCODER}": fit(data)})
        print(f"{ranker}+{ENCODER}: {len(data.labels):,} pairs, {len(data.names)} features", flush=True)


if __name__ == "__main__":
    with one_blas_thread():
        main(*sys.argv[1:])
