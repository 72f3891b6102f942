"""What the ranker sees of each pair on a shortlist, as numbers under the reason that they stand for.

No feature names a word, and most compare a pair with the head word's nearest, so that one set of weights serves
corpora of any size and language. After a change here, `fit/ranker.py` must be run again.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import methodcaller

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cpdist

from wordkin.model.model import take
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
from wordkin.relations.material import Material
from wordkin.relations.shortlists import NEAREST, Shortlists
from wordkin.settings import PRIMARY

Features = Iterator[tuple[str, np.ndarray]]  # each broadcasts to the shape of the shortlists

_TINY = np.float32(1e-6)
# The patterns that get more than one weight.
_TELLING = ("or", "and", "brackets", "in-brackets", "parallel", "varied")
_FEW = 4  # of the nearest, where comparing all of them with each other would be slow
_SHORT = 7  # letters. A longer word seldom has another one edit away, unless the two are akin.
_SPELLINGS = (  # of one sound
    ("ou", "o"),
    ("[ao]e", "e"),
    ("re$", "er"),
    ("ey$", "ay"),
    ("y", "i"),
    ("z|c(?=[ei])", "s"),
    ("c", "k"),
    (r"([^\W\d])\1", r"\1"),
    ("(?<=.)e(?=ing|able|ment)", ""),
)


class Pairs:
    """A batch of shortlists, with what several features share."""

    def __init__(self, material: Material, lists: Shortlists) -> None:
        self.material, self.model = material, material.model
        self.lists, self.shape = lists, lists.others.shape
        self.rows = lists.pairs
        self.heads, self.others = lists.heads[:, None], self.rows[1].reshape(self.shape)
        self._cosines: dict[str, np.ndarray] = {}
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
        if name not in self._cosines:
            self._cosines[name] = (
                (self.material.dots(name, self.rows) / 255**2).reshape(self.shape).clip(0, 1)
            )
        return self._cosines[name]

    @cached_property
    def likeness(self) -> np.ndarray:
        """Of the two spellings, from 0 to 1."""
        first, second, _, _, edits = self.spelling
        return 1 - edits / np.maximum(first, second)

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
        seen = self.lists.patterns or self.material.patterns(self.lists.heads)
        places = self.lists.places(seen.lines, seen.partners)
        found, counts = places >= 0, np.zeros((len(PATTERNS), *self.shape), np.float32)
        counts[seen.patterns[found], seen.lines[found], places[found]] = seen.counts[found]
        return counts

    @cached_property
    def _words(self) -> tuple[list[str], np.ndarray]:
        """The distinct words, and the places among them of each pair's two."""
        rows, places = np.unique(np.concatenate(self.rows), return_inverse=True)
        return [self.material.spellings[row] for row in rows.tolist()], places.reshape(2, *self.shape)

    def of_words(self, measure: Callable[[str], float]) -> np.ndarray:
        """Of each pair's head word, and of its other word."""
        words, places = self._words
        return np.fromiter(map(measure, words), np.float32, len(words))[places]

    @cached_property
    def spelling(self) -> tuple[np.ndarray, ...]:
        """The lengths of the two words, of their shared start and of their shared end, and the edits between them."""
        words, places = self._words
        both = np.array(words, object)[places].reshape(2, -1).tolist()
        scorers = Prefix.similarity, Postfix.similarity, OSA.distance
        found = (cpdist(*both, scorer=scorer, dtype=np.float32).reshape(self.shape) for scorer in scorers)
        return (*self.of_words(len).clip(min=1), *found)

    @cached_property
    def alike_by_chance(self) -> np.ndarray:
        """Short words one edit apart, where the edit changes the sound and is no added ending: `lose`, `love`."""
        first, second, start, _, edits = self.spelling
        found = (edits == 1) & (start < np.minimum(first, second)) & (np.maximum(first, second) <= _SHORT)
        words, places = self._words
        found[found] = [_sounds(words[a]) != _sounds(words[b]) for a, b in places[:, found].T.tolist()]
        return found


def _sounds(word: str) -> str:
    """What `colour` has in common with `color`, `grey` with `gray`, and `café` with `cafe`."""
    word = "".join(filter(str.isalnum, unicodedata.normalize("NFD", word.lower())))
    for spellings, sound in _SPELLINGS:
        word = re.sub(spellings, sound, word)
    return word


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
    crowd = rest.mean(axis=2)
    yield "crowd", crowd
    yield "crowd-ten", rest[:, :, :10].mean(axis=2)
    yield "clique", np.sqrt(np.square(np.square(rest)).sum(axis=2))
    yield "crowd-if-common", crowd * np.log(pairs.frequencies[0]).clip(max=9)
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
    """Whether the word is among the head word's kept contexts, which says more of a common head word."""
    for kind, name in ("near", PRIMARY), ("wide", list(pairs.model.weighted)[-1]):
        own = pairs.material.context_weights(name, pairs.lists) / 255
        yield kind, own
        yield f"{kind}-if-common", own * np.log(pairs.frequencies[0]).clip(max=9)


def _pattern(name: str) -> Callable[[Pairs], Features]:
    def features(pairs: Pairs) -> Features:
        counts, (head, other) = pairs.counts[list(PATTERNS).index(name)], pairs.frequencies
        rate = np.log1p(300 * counts / np.sqrt(head * other))
        yield "rate", rate
        if name in _TELLING:
            yield "seen", counts > 0
            yield "of-best", counts / (1 + np.maximum(pairs.best(counts), counts))
            yield "in-slots", rate * pairs.of_best(np.sqrt(pairs.cosines(FRAMES)))
            yield "spelled-alike", rate * pairs.likeness

    return features


def spelling(pairs: Pairs) -> Features:
    first, second, start, end, _ = pairs.spelling
    short, long = np.minimum(first, second), np.maximum(first, second)
    yield "likeness", pairs.likeness
    yield "start", start / short
    yield "end", end / short
    yield "stem", (start >= 4) & (start >= short - 2)
    yield "begins", (start == short) & (short >= 3)
    yield "modifies", _modifies(pairs, (start == short) & (short >= 3) & (long - short > 3))
    yield "negated", _negated(pairs)
    yield "prefixed", (end == short) & (short >= 3) & (long - short >= 2) & (long - short <= 3)
    yield "compound", (end == short) & (short >= 3) & (long - short > 3)
    yield "suffix", (end >= 2) & (end < short)
    yield "other-prefix", (end >= 4) & (end < short) & (2 * end >= long)
    yield "respelled", respelled(pairs)


def _modifies(pairs: Pairs, begins: np.ndarray) -> np.ndarray:
    """Whether the longer word is a compound that begins with the shorter: a `bloodstream` is no blood."""
    words, found = pairs.model.words, np.zeros(pairs.shape, bool)
    for line, place in np.argwhere(begins).tolist():
        short, long = sorted((words[pairs.heads[line, 0]], words[pairs.others[line, place]]), key=len)
        # A letter or a hyphen may link the parts.
        found[line, place] = any(long[len(short) + link :] in pairs.model.index for link in (0, 1))
    return found


def spelling_in_use(pairs: Pairs) -> Features:
    """Two words of one stem are synonyms if they are of one word class, and else derived."""
    yield from spelling(pairs)
    alike = pairs.of_best(pairs.cosines(LEFT_CLASS) + pairs.cosines(RIGHT_CLASS))
    yield "likeness-in-class", pairs.likeness * alike
    yield "likeness-in-slots", pairs.likeness * np.sqrt(pairs.cosines(FRAMES))
    yield "likeness-in-endings", pairs.likeness * pairs.cosines(ENDINGS)


def _negated(pairs: Pairs) -> np.ndarray:
    """As in `happy` and `unhappy`, or `careful` and `careless`."""
    found = (pairs.others[:, :, None] == pairs.material.negated(pairs.lists.heads)[:, None]).any(axis=2)
    first, second, start, _, _ = pairs.spelling
    for suffix in pairs.material.negations[1]:
        in_first, in_second = pairs.of_words(methodcaller("endswith", suffix)) > 0
        found |= (in_first != in_second) & (
            start >= np.where(in_first, first, second).clip(min=7) - len(suffix)
        )
    return found


def respelled(pairs: Pairs) -> np.ndarray:
    """One edit inside the word, as in `colour`, or two letters swapped, as in `centre`."""
    first, second, start, end, edits = pairs.spelling
    short = np.minimum(first, second)
    swapped = (first == second) & (start + end == short - 2)
    return (edits == 1) & (start >= 1) & (start < short) & (short >= 4) & ((end >= 1) | swapped)


def looks_inflected(pairs: Pairs) -> np.ndarray:
    """One is the other with a short ending, as `buying` is."""
    first, second, start, _, _ = pairs.spelling
    return (start == np.minimum(first, second)) & (start >= 3) & (abs(first - second) <= 3)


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
    names, (first, second, *_) = pairs.model.name_shares, pairs.spelling
    yield "other-name", names[pairs.others]
    yield "other-length", np.log(second)
    yield "head-length", np.log(first)
    yield "lengths-apart", abs(np.log(first / second))
    yield "other-hyphen", pairs.of_words(lambda word: "-" in word)[1]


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
    **{name: _pattern(name) for name in PATTERNS},
    "spelling": spelling_in_use,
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
