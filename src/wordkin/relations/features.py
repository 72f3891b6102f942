"""What the ranker sees of each pair on a shortlist, as numbers under the reason that they stand for.

No feature names a word, and most compare a pair with the head word's nearest, so that one set of weights serves
corpora of any size and language. After a change here, `fit/ranker.py` must be run again.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cpdist

from wordkin.model.model import take, take_rows
from wordkin.patterns import (
    COMPANIONS,
    CONTRASTS,
    ENDINGS,
    FRAMES,
    LEFT,
    LEFT_CLASS,
    PATTERNS,
    RIGHT,
    RIGHT_CLASS,
)
from wordkin.relations.shortlists import NEAREST, Material, Shortlists
from wordkin.settings import PRIMARY
from wordkin.tags import split_tag

Features = Iterator[tuple[str, np.ndarray]]  # each broadcasts to the shape of the shortlists

_TINY = np.float32(1e-6)
_FEW = 4  # of the nearest, where comparing all of them with each other would be slow


class Pairs:
    """A batch of shortlists, with what several features share."""

    def __init__(self, material: Material, lists: Shortlists) -> None:
        self.material, self.model, self.lists, self.shape = (
            material,
            material.model,
            lists,
            lists.others.shape,
        )
        self.rows = lists.pairs
        self.heads, self.others = lists.heads[:, None], self.rows[1].reshape(self.shape)
        self.reference = lists.listed[:, :NEAREST]

    def best(self, values: np.ndarray) -> np.ndarray:
        """The highest value among each head word's nearest."""
        return np.where(self.reference, values[:, :NEAREST], 0).max(axis=1, keepdims=True)

    def mean(self, values: np.ndarray) -> np.ndarray:
        sums = np.where(self.reference, values[:, :NEAREST], 0).sum(axis=1, keepdims=True)
        return sums / self.reference.sum(axis=1, keepdims=True).clip(min=1)

    def of_best(self, values: np.ndarray) -> np.ndarray:
        return (values / np.maximum(self.best(values), _TINY)).clip(0, 1.5)

    def cosines(self, name: str) -> np.ndarray:
        return (self.material.dots(name, self.rows) / 255**2).reshape(self.shape).clip(0, 1)

    @cached_property
    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        head, other = (
            self.model.frequencies[rows].clip(min=1).astype(np.float32) for rows in (self.heads, self.others)
        )
        return head, other

    @cached_property
    def reduced(self) -> tuple[np.ndarray, np.ndarray]:
        """In the reduced space: each word's cosine with the head word, and with each of its nearest."""
        codes = take(self.material.codes, np.hstack([self.heads, self.others])).astype(np.float32)
        scales = 1 / np.sqrt(np.einsum("hwd,hwd->hw", codes, codes).clip(min=1))
        cosines = codes[:, 1:] @ codes[:, : 1 + NEAREST].transpose(0, 2, 1)  # exact, since they are whole
        cosines *= scales[:, 1:, None]
        cosines *= (scales[:, : 1 + NEAREST] * np.insert(self.reference, 0, True, axis=1))[:, None, :]
        cosines[:, np.arange(NEAREST), 1 + np.arange(NEAREST)] = 0
        return cosines[:, :, 0].copy(), cosines[:, :, 1:]

    @cached_property
    def counts(self) -> np.ndarray:
        """For each of PATTERNS, how often each pair is seen in it."""
        cells, n_words = self.material.patterns(self.lists.heads).tocoo(), np.int64(len(self.model.words))
        partners, patterns = np.divmod(cells.col, len(PATTERNS))
        keys = (np.arange(self.shape[0])[:, None] * n_words + self.others).ravel()
        order, wanted = keys.argsort(), cells.row * n_words + partners
        places = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
        found, counts = keys[places] == wanted, np.zeros((len(PATTERNS), len(keys)), np.float32)
        counts[patterns[found], places[found]] = cells.data[found]
        return counts.reshape(-1, *self.shape)

    @cached_property
    def spelling(self) -> tuple[np.ndarray, ...]:
        """The lengths of the two words, of their shared start and of their shared end, and the edits between them."""
        rows, places = np.unique(np.concatenate(self.rows), return_inverse=True)
        words = [self.model.words[row] for row in rows.tolist()]
        if self.model.settings.wording.split_pos:
            words = [split_tag(word)[0] for word in words]
        lengths = np.fromiter(map(len, words), np.float32, len(words)).clip(min=1)[places].reshape(2, -1)
        both = np.array(words, object)[places].reshape(2, -1).tolist()
        scorers = Prefix.similarity, Postfix.similarity, Levenshtein.distance
        found = (*lengths, *(cpdist(*both, scorer=scorer, dtype=np.float32) for scorer in scorers))
        return tuple(values.reshape(self.shape) for values in found)


def closeness(pairs: Pairs) -> Features:
    scores = pairs.lists.scores.astype(np.float32)
    yield "of-best", pairs.of_best(scores)
    yield "of-mean", np.log(0.3 + scores / np.maximum(pairs.mean(scores), _TINY)).clip(max=2)
    yield "rank", np.log(np.arange(1, pairs.shape[1] + 1, dtype=np.float32).clip(max=NEAREST + 1))


def contexts(pairs: Pairs) -> Features:
    yield from closeness(pairs)
    views = list(pairs.model.weighted)
    for kind, name in ("near", PRIMARY), ("wide", views[-1]):
        scales = pairs.model.arrays[f"{name}-scale"]
        dots = pairs.material.dots(name, pairs.rows, view=True).reshape(pairs.shape)
        yield f"{kind}-of-best", np.sqrt(pairs.of_best(dots * scales[pairs.others]))
    yield "reduced", pairs.reduced[0]
    yield "reduced-of-best", pairs.of_best(pairs.reduced[0])


def mutuality(pairs: Pairs) -> Features:
    """A synonym is nearer to the head word than to the rest of the list. Siblings are all near each other."""
    own, rest = pairs.reduced
    yield "rank-back", np.log1p((rest > own[:, :, None]).sum(axis=2, dtype=np.float32))
    ahead = np.tri(pairs.shape[1], NEAREST, -1, np.float32)
    yield "lead", own - (rest * ahead).max(axis=2)
    yield "rival", rest.max(axis=2)
    yield "crowd", rest.mean(axis=2)
    yield "crowd-ten", rest[:, :, :10].mean(axis=2)
    yield "clique", np.sqrt(np.square(np.square(rest)).sum(axis=2))
    yield "head-tenth", np.sort(own[:, :NEAREST], axis=1)[:, -10:-9]
    yield "head-best", pairs.best(own)


def plain_mutuality(pairs: Pairs) -> Features:
    own = pairs.lists.scores
    firsts = np.repeat(pairs.others[:, :_FEW, None], pairs.shape[1], axis=2)
    seconds = np.repeat(pairs.others[:, None, :], _FEW, axis=1)
    scores = pairs.material.scores(firsts.ravel(), seconds.ravel()).reshape(firsts.shape)
    scores = np.where((firsts == seconds) | ~pairs.reference[:, :_FEW, None], 0, scores)
    yield "rank-back", (scores > own[:, None, :]).sum(axis=1)
    yield "rival", np.log((scores.max(axis=1).clip(min=0) + _TINY) / (own + _TINY)).clip(-1.5, 1.5)
    yield "crowd", pairs.of_best(scores.mean(axis=1))


def slots(pairs: Pairs) -> Features:
    for name in FRAMES, LEFT, RIGHT:
        cosines = pairs.cosines(name)
        yield name, np.sqrt(cosines)
        yield f"{name}-of-best", pairs.of_best(np.sqrt(cosines))


def word_class(pairs: Pairs) -> Features:
    left, right, endings = map(pairs.cosines, (LEFT_CLASS, RIGHT_CLASS, ENDINGS))
    yield "of-best", pairs.of_best(left + right)
    yield "left", left
    yield "right", right
    yield "both", np.log(1.02 - (left + right) / 2)
    yield "endings", endings
    yield "same-endings", endings > 0.98
    traits = pairs.material.traits
    for name in "opening", "closing", "open-left", "open-right", "uninflected":
        yield f"{name}-apart", abs(np.sqrt(traits[name][pairs.heads]) - np.sqrt(traits[name][pairs.others]))


def plain_word_class(pairs: Pairs) -> Features:
    """By the commonest contexts, which a built model has first, and by tags where there are any."""
    rows, places = np.unique(np.hstack([pairs.heads, pairs.others]), return_inverse=True)
    profiles = pairs.material.class_profiles[rows]
    places = places.reshape(len(pairs.heads), -1)
    overlap = np.einsum("hd,hwd->hw", profiles[places[:, 0]], profiles[places[:, 1:]])
    yield "of-best", pairs.of_best(overlap)
    yield "both", np.log(1.02 - overlap.clip(max=1)) - pairs.mean(np.log(1.02 - overlap.clip(max=1)))
    tags = pairs.material.tags
    yield "other-tag", tags[pairs.heads] != tags[pairs.others]


def company(pairs: Pairs) -> Features:
    for name in COMPANIONS, CONTRASTS:
        yield name, np.sqrt(pairs.cosines(name))


def collocation(pairs: Pairs) -> Features:
    """Whether one is among the other's kept contexts. A column's number follows from its word's row."""
    for kind, name in ("near", PRIMARY), ("wide", list(pairs.model.weighted)[-1]):
        columns = pairs.material.columns_of(name)
        rows, places = np.unique(np.concatenate(pairs.rows), return_inverse=True)
        kept = take_rows(pairs.model.weighted[name], rows)
        keys = np.append(np.arange(len(rows)).repeat(kept.lengths) << 16 | kept.indices, 1 << 62)
        weights = np.append(kept.data, 0)
        found = []
        for own, other in zip(places.reshape(2, -1), pairs.rows[::-1], strict=True):
            wanted = own[:, None] << 16 | columns[other]
            at = keys.searchsorted(wanted)
            found.append((weights[at] * (keys[at] == wanted)).max(axis=1).reshape(pairs.shape) / 255)
        yield kind, np.maximum(*found)
        yield f"{kind}-both", np.minimum(*found)


def _pattern(place: int) -> Callable[[Pairs], Features]:
    def features(pairs: Pairs) -> Features:
        counts, (head, other) = pairs.counts[place], pairs.frequencies
        yield "seen", counts > 0
        yield "rate", np.log1p(300 * counts / np.sqrt(head * other))
        yield "of-best", counts / (1 + np.maximum(pairs.best(counts), counts))

    return features


def spelling(pairs: Pairs) -> Features:
    first, second, start, end, edits = pairs.spelling
    short, long = np.minimum(first, second), np.maximum(first, second)
    yield "likeness", 1 - edits / long
    yield "start", start / short
    yield "end", end / short
    yield "stem", (start >= 4) & (start >= short - 2)
    yield "begins", (start == short) & (short >= 3)
    yield "prefixed", (end == short) & (short >= 3) & (long - short >= 2) & (long - short <= 3)
    yield "compound", (end == short) & (short >= 3) & (long - short > 3)
    yield "suffix", (end >= 2) & (end < short)
    yield "other-prefix", (end >= 4) & (end < short) & (2 * end >= long)
    yield "respelled", respelled(pairs)


def respelled(pairs: Pairs) -> np.ndarray:
    """An edit or two inside the word, as in `colour` and `centre`."""
    first, second, start, end, edits = pairs.spelling
    short = np.minimum(first, second)
    swapped_end = (edits == 2) & (first == second) & (start == short - 2) & (short >= 5)
    return ((edits == 1) & (start >= 1) & (end >= 1) & (start < short) & (short >= 4)) | swapped_end


def frequency(pairs: Pairs) -> Features:
    head, other = map(np.log, pairs.frequencies)
    yield "other-rank", np.log(pairs.others + np.float32(30))
    yield "head-rank", np.log(pairs.heads + np.float32(30))
    yield "commoner", (other - head).clip(0, 6)
    yield "rarer", (head - other).clip(0, 6)
    yield "other-rare", (4 - other).clip(min=0)
    yield "head-rare", (4 - head).clip(min=0)


def plainness(pairs: Pairs) -> Features:
    """Synonyms are most often ordinary words with many uses."""
    names, (first, second, *_) = pairs.material.names, pairs.spelling
    yield "other-name", names[pairs.others]
    yield "other-length", np.log(second)
    yield "head-length", np.log(first)
    yield "lengths-apart", abs(np.log(first / second))
    yield "other-hyphen", pairs.material.is_compound[pairs.others]


def generality(pairs: Pairs) -> Features:
    yield from plainness(pairs)
    traits, forms = pairs.material.traits, pairs.material.form_counts
    for side, rows in ("other", pairs.others), ("head", pairs.heads):
        for name in "spread", "listed", "open-left", "open-right", "closing":
            yield f"{side}-{name}", np.sqrt(traits[name][rows])
        yield f"{side}-forms", np.log(forms[rows].clip(1, 6), dtype=np.float32)
    yield "capitals-apart", abs(traits["capitalised"][pairs.heads] - traits["capitalised"][pairs.others])


Reasons = dict[str, Callable[[Pairs], Features]]

FULL: Reasons = {
    "contexts": contexts,
    "mutuality": mutuality,
    "slots": slots,
    "class": word_class,
    "company": company,
    "collocation": collocation,
    **{name: _pattern(place) for place, name in enumerate(PATTERNS)},
    "spelling": spelling,
    "frequency": frequency,
    "generality": generality,
}
PLAIN: Reasons = {  # for a model without the evidence that a default build counts
    "contexts": closeness,
    "mutuality": plain_mutuality,
    "class": plain_word_class,
    "spelling": spelling,
    "frequency": frequency,
    "generality": plainness,
}


def features_of(pairs: Pairs) -> dict[str, np.ndarray]:
    """Every feature that the model allows, under `reason/name`."""
    reasons = FULL if pairs.material.has_evidence else PLAIN
    return {
        f"{reason}/{name}": np.broadcast_to(values.astype(np.float32, copy=False), pairs.shape)
        for reason, features in reasons.items()
        for name, values in features(pairs)
    }
