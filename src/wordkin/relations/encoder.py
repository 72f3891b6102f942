"""A sentence encoder's view of a model's words: more candidates, and a second stage for the ranker.

The features are ranks and ratios within the vocabulary, so they do not depend on one encoder's scale.
`fit/encoder.py` writes the second stage's weights.
"""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordkin.errors import WordkinError
from wordkin.io.output import replacing
from wordkin.io.paths import PathLike
from wordkin.relations.encoder_files import EncoderFiles, embed, locate
from wordkin.relations.features import Pairs
from wordkin.relations.material import Material
from wordkin.relations.ranker import BASE, ENCODER, LEARNED, SYNONYM, Judged, judge, ranker_of, read_weights
from wordkin.relations.shortlists import Shortlists
from wordkin.runtime.cache import WAY_OUT, cached, file_stamp, lasting_folder
from wordkin.runtime.progress import note

LAYOUT = 1  # raised whenever the cached arrays change
_PUT_FORWARD, _CROWD = 40, 20
TOTAL = "total"  # the features that are the first stage's log-odds
_MOST_WORDS, _COMMON = 200_000, 10_000  # rarer names than these are not embedded
_RANKED = 200  # of a head word's nearest. Any further word has the next rank.
_REFERENCE = 8_000  # the words among which each word's usual closeness is measured
_MOST_CACHED = 12
# Mentioned like this, in any language, a word is embedded more by its meaning and less by its topic.
_MENTION = "“{}” ≈"
_PART = "encoders"


class Encoder:
    def __init__(self, name: PathLike, material: Material, threads: int | None) -> None:
        files, model = locate(name), material.model
        self.material, self.files = material, files.paths
        self.rows = material.without_rare_names(_COMMON)[:_MOST_WORDS].astype(np.int32)
        texts = [_MENTION.format(material.spellings[row].replace("_", " ")) for row in self.rows.tolist()]
        codes, self.usual = _kept(files, texts, threads)
        self.codes, self.scales = _with_scales(codes)
        self.places = np.full(len(model.words) + 1, -1)
        self.places[self.rows] = np.arange(len(self.rows))

    def judge(self, lists: Shortlists) -> Judged:
        """The first stage's parts weighed anew, and the encoder's own. A head word with no vector keeps the first."""
        lists, best = self.extended(lists)
        first = judge(Pairs(self.material, lists))
        weights, features = read_weights()[f"{ranker_of(first.pairs)}+{ENCODER}"], self.features(first, best)
        mixing = np.array([weights[f"{TOTAL}/{relation}"] for relation in LEARNED])
        parts = {reason: np.einsum("ab,ahw->bhw", mixing, part) for reason, part in first.parts.items()}
        parts[ENCODER] = np.zeros_like(parts[BASE])
        for name, own in weights.items():
            if (reason := name.partition("/")[0]) != TOTAL:
                parts[reason] += own[:, None, None] * (1 if name == BASE else features[name])
        if len(unknown := np.flatnonzero(self.places[lists.heads] < 0)):
            for reason, part in parts.items():
                part[:, unknown] = first.parts[reason][:, unknown] if reason in first.parts else 0
        return replace(first, features={**first.features, **features}, parts=parts)

    def extended(self, lists: Shortlists) -> tuple[Shortlists, Shortlists]:
        """With the encoder's nearest words, and then those alone, with their cosines."""
        heads, lines = self.places[lists.heads], np.arange(len(lists.heads))
        cosines = self.codes[heads] @ self.codes.T  # exact, since they are whole
        cosines *= self.scales
        cosines *= self.scales[heads, None]
        cosines[lines, heads] = -1
        most = min(_RANKED, len(self.rows))
        places = np.sort(np.argpartition(cosines, -most, axis=1)[:, -most:], axis=1)
        places = np.take_along_axis(places, np.argsort(-cosines[lines[:, None], places], kind="stable"), 1)
        cosines = cosines[lines[:, None], places]
        best = Shortlists(
            lists.heads, np.where((heads[:, None] >= 0) & (cosines > 0), self.rows[places], -1), cosines
        )
        return self.material.joined(lists, best.others[:, :_PUT_FORWARD]), best

    def features(self, first: Judged, best: Shortlists) -> dict[str, np.ndarray]:
        found = {f"{reason}/first": part[SYNONYM] for reason, part in first.parts.items() if reason != BASE}
        totals = np.sum(list(first.parts.values()), axis=0)
        found |= {f"{TOTAL}/{relation}": total for relation, total in zip(LEARNED, totals, strict=True)}
        for name, values in self._own_features(first, best):
            found[f"{ENCODER}/{name}"] = np.broadcast_to(values.astype(np.float32), first.pairs.shape)
        return found

    def _own_features(self, first: Judged, best: Shortlists) -> Iterator[tuple[str, np.ndarray]]:
        pairs = first.pairs
        heads, others = self.places[pairs.heads], self.places[pairs.others]
        compared = np.hstack([heads, self.places[best.others[:, :_CROWD]]])
        cosines = self.codes[others] @ self.codes[compared].transpose(0, 2, 1)
        cosines *= (self.scales[others] * (others >= 0))[:, :, None]
        cosines *= (self.scales[compared] * (compared >= 0))[:, None, :]
        cosines *= others[:, :, None] != compared[:, None, :]
        own = cosines[:, :, 0]
        (_, head_tenth, head_far), (other_best, other_tenth, other_far) = (
            np.moveaxis(self.usual[places], 2, 0) for places in (heads, others)
        )
        strength = (own / np.sqrt(head_tenth * other_tenth)).clip(0, 3)
        yield "rank", np.log1p((best.scores[:, None, :] > own[:, :, None]).sum(axis=2))
        yield "strength", strength
        yield "weak", (0.6 - strength).clip(min=0)
        yield "of-other-best", (own / other_best).clip(0, 1.2)
        yield "of-head-far", (own / head_far).clip(0, 5)
        yield "of-other-far", (own / other_far).clip(0, 5)
        yield "crowd", (cosines[:, :, 1:].mean(axis=2) / head_tenth).clip(0, 2)
        yield "agreement", pairs.mean(strength)
        # An encoder also sets close together words that are spelled alike, opposites and siblings.
        yield "spelled", strength * first.features["spelling/start"]
        for relation, probabilities in zip(LEARNED, first.probabilities, strict=True):
            yield relation, strength * np.sqrt(probabilities)


def _with_scales(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    vectors = codes.astype(np.float32)
    return vectors, 1 / np.sqrt(np.einsum("wd,wd->w", vectors, vectors).clip(min=1))


def _kept(files: EncoderFiles, texts: list[str], threads: int | None) -> tuple[np.ndarray, np.ndarray]:
    """From the user's cache, or else made and put there. The file holds no words, and only its owner can read it."""
    stamps = [(str(path), file_stamp(path)) for path in files.paths]
    name = hashlib.sha256(repr((LAYOUT, stamps, texts)).encode()).hexdigest()[:32] + ".npz"
    for path in cached(_PART, name):
        with suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile), np.load(path) as stored:
            return stored["codes"], stored["usual"]
    codes = _codes(embed(files, texts, threads))
    usual = _usual(codes)
    if folder := lasting_folder(_PART):
        try:
            with replacing(folder / name) as scratch:
                np.savez(scratch, codes=codes, usual=usual)
            for old in sorted(folder.glob("*.npz"), key=_age)[_MOST_CACHED:]:
                old.unlink()
        except (OSError, WordkinError) as error:
            note(f"The encoder's vectors are not kept ({error}). {WAY_OUT}")
    return codes, usual


def _age(path: Path) -> float:
    return -path.stat().st_mtime


def _codes(vectors: np.ndarray) -> np.ndarray:
    """Centred, since some encoders give every pair a high cosine, and rounded to whole numbers."""
    vectors = np.nan_to_num(vectors)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
    vectors -= vectors.mean(axis=0)
    vectors *= 127 / np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-30)
    return vectors.round().astype(np.int8)


def _usual(codes: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest among the commonest words, its tenth nearest and its hundredth."""
    vectors, scales = _with_scales(codes)
    reference = vectors[:_REFERENCE] * scales[:_REFERENCE, None]
    ranks = np.minimum([1, 10, 100], len(reference))
    found = []
    for start in range(0, len(codes), 1024):
        cosines = vectors[start : start + 1024] @ reference.T * scales[start : start + 1024, None]
        np.fill_diagonal(cosines[:, start:], -1)
        found.append(np.sort(np.partition(cosines, -ranks[-1])[:, -ranks[-1] :])[:, -ranks])
    return np.concatenate(found).clip(min=0.02)
