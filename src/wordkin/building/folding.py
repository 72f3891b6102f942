"""Folding forms into their lemma: spelling proposes, and the corpus decides.

    a possessive          always folds
    a dictionary's form   folds, unless it has a life of its own
    a usual ending        folds if the two words' contexts are clearly alike, as for `bigger` and `big`
    a term's inflection   folds into the plainest one that is common, as `blood vessels` does

The usual endings are those of the dictionary's pairs or, with no dictionary, those that many alike pairs have.
A form has a life of its own if it is capitalised and its lemma is not (`United`), far outnumbers its lemma
(`frustrated`), has forms itself (`building`), or is no more like its lemma than any word is.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wordkin.corpus.forms import Dictionary, owner

SHORTEST_STEM, LONGEST_ENDING = 3, 4
LEAST_SEEN = 5  # a rarer form has too few contexts to judge it by
_WELL_SEEN = 50  # only then does it mean something that the contexts are not alike
_FUNCTION_WORDS = 200  # the commonest forms, whose contexts are like nothing in particular
_MOST_ENDINGS, _LEAST_PAIRS = 60, 20  # with no dictionary
_SAMPLED_FORMS = 30_000  # the commonest, which show the endings

Ending = tuple[str, str]  # a form's, and its lemma's
# For pairs of forms: the cosine of their contexts, once the forms that will be asked about have been named.
Cosines = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Forms:
    """The words of a corpus as they are written, most frequent first."""

    words: list[str]
    frequencies: np.ndarray  # outside repeated passages
    capitalised: np.ndarray  # the share of each one's tokens inside a sentence
    counted: np.ndarray  # how many of its tokens the contexts are counted for


def find_lemmas(
    forms: Forms, dictionary: Dictionary, count_contexts: Callable[[np.ndarray], Cosines]
) -> tuple[list[str], np.ndarray]:
    """Some words, which begin with the forms, and the place of each form's lemma among them."""
    places = {word: place for place, word in enumerate(forms.words)}

    def place_of(word: str) -> int:
        return places.setdefault(word, len(places))  # a lemma need not occur itself

    owned = _pairs((n, place_of(stem)) for n, word in enumerate(forms.words) if (stem := owner(word)))
    listed = _pairs((n, place_of(lemma)) for n, lemma in _listed(forms, dictionary))
    words = list(places)
    endings = _listed_endings(words, listed) if dictionary else _frequent_endings(forms)
    known = set(map(tuple, listed.T.tolist()))
    guessed = _pairs(p for p in _by_ending(forms, endings) if p not in known and _is_plain(words[p[0]]))
    guessed = guessed[:, [words[form] not in dictionary.own_words for form in guessed[0].tolist()]]
    pairs = _Pairs(forms, words, np.hstack([listed, guessed]), listed.shape[1], count_contexts)
    lemmas = pairs.with_dictionary(dictionary) if dictionary else pairs.without_dictionary()

    def found_key(term: str) -> str:
        return " ".join(words[lemmas[places[word]]] if word in places else word for word in term.split(" "))

    _fold_terms(forms, dictionary.term_key if dictionary else found_key, lemmas)
    lemmas[owned[0]] = lemmas[owned[1]]
    return words, lemmas[: len(forms.words)]


def _fold_terms(forms: Forms, key_of: Callable[[str], str], lemmas: np.ndarray) -> None:
    families = defaultdict(list)
    for place, word in enumerate(forms.words):
        if " " in word:
            families[key_of(word)].append(place)
    for key, family in families.items():
        common = [
            place for place in family if 4 * forms.frequencies[place] >= forms.frequencies[family].max()
        ]
        lemmas[family] = max(common, key=lambda place: len({*key.split()} & {*forms.words[place].split()}))


def _pairs(found: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.array(list(found), np.int64).reshape(-1, 2).T


# What spelling proposes


def _is_plain(word: str) -> bool:
    return word.isalpha() or not any(character.isdigit() or character == "'" for character in word)


def _listed(forms: Forms, dictionary: Dictionary) -> Iterator[tuple[int, str]]:
    capitalised = (forms.capitalised > 0.5).tolist()
    for place, word in enumerate(forms.words if dictionary else ()):
        lemma = dictionary.lemma(word, capitalised=capitalised[place])
        if lemma and lemma != word and _is_plain(word):
            yield place, lemma


def _endings(form: str, lemma: str) -> Ending:
    """`("ies", "y")` for `cities` and `city`."""
    stem = len(os.path.commonprefix([form, lemma]))  # noqa: RUF071
    return form[stem:], lemma[stem:]


def _listed_endings(words: list[str], listed: np.ndarray) -> list[Ending]:
    found = Counter(_endings(words[form], words[lemma]) for form, lemma in listed.T.tolist())
    return [ending for ending, n in found.items() if n >= max(listed.shape[1] // 1500, 3) and ending[0]]


def _frequent_endings(forms: Forms) -> list[Ending]:
    """The endings that most often alternate on one stem. The commoner of two stands for the lemma."""
    by_stem = defaultdict(list)
    for word in filter(_is_plain, forms.words[:_SAMPLED_FORMS]):
        for stem in range(max(len(word) - LONGEST_ENDING, SHORTEST_STEM), len(word) + 1):
            by_stem[word[:stem]].append(word[stem:])
    found = Counter(
        (later, earlier)
        for endings in by_stem.values()
        for n, later in enumerate(endings[:12])
        for earlier in endings[:n]
        if later[:1] != earlier[:1] and len(earlier) <= 2
    )
    return [ending for ending, n in found.most_common(_MOST_ENDINGS) if n >= _LEAST_PAIRS]


def _by_ending(forms: Forms, endings: list[Ending]) -> Iterator[tuple[int, int]]:
    replacements = defaultdict(list)
    for ending, replacement in endings:
        replacements[ending].append(replacement)
    seen = {forms.words[place]: place for place in np.flatnonzero(forms.counted >= LEAST_SEEN).tolist()}
    for word, place in seen.items():
        for cut in range(max(len(word) - LONGEST_ENDING, SHORTEST_STEM), len(word) + 1):
            for replacement in replacements.get(word[cut:], ()):
                stem = word[:cut]
                if (lemma := seen.get(stem + replacement)) is not None:
                    yield place, lemma
                if not replacement and stem[-1] == stem[-2] and (lemma := seen.get(stem[:-1])) is not None:
                    yield place, lemma  # `bigg` is `big`


# What the corpus decides


class _Pairs:
    """Each proposed `form` and `lemma`. Those of the dictionary come first."""

    def __init__(
        self,
        forms: Forms,
        words: list[str],
        pairs: np.ndarray,
        n_listed: int,
        count_contexts: Callable[[np.ndarray], Cosines],
    ) -> None:
        self.words, (self.form, self.lemma) = words, pairs
        self.listed = np.arange(pairs.shape[1]) < n_listed
        unseen = 0, len(words) - len(forms.words)
        self.frequencies = np.pad(forms.frequencies, unseen)
        self.capitalised = np.pad(forms.capitalised, unseen, constant_values=np.nan)
        self.seen = np.pad(forms.counted, unseen)[pairs].min(axis=0)
        self.cosines = np.zeros(len(self.form))
        # Cosines grow with frequency, so a pair is compared with others in its band.
        # Chance is what the forms score with each other's lemmas.
        self.chance, self.rare_by_chance, self.usual = np.full((3, len(self.form)), np.inf)
        judged = np.flatnonzero(self.seen >= LEAST_SEEN)
        if len(judged):
            cosines, bands = (
                count_contexts(np.unique(pairs[:, judged])),
                np.log2(self.seen[judged]).astype(int),
            )
            for band in np.unique(bands.clip(max=10)):
                own = judged[bands.clip(max=10) == band]
                self.cosines[own] = cosines(self.form[own], self.lemma[own])
                moved = cosines(self.form[own], np.roll(self.lemma[own], len(own) // 2))
                self.chance[own], self.rare_by_chance[own] = np.quantile(moved, [0.5, 0.97])
                self.usual[own] = np.median(
                    self.cosines[own[self.listed[own]]] if self.listed[own].any() else 0
                )

    def _alike(self) -> np.ndarray:
        return self.cosines > self.rare_by_chance

    def _sum_for_lemmas(self, chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each word, the sum of `values` over its chosen forms."""
        return np.bincount(self.lemma[chosen], values[self.form[chosen]], len(self.words))

    def with_dictionary(self, dictionary: Dictionary) -> np.ndarray:
        """Each word's lemma."""
        own, of_lemma = self.frequencies[self.form], self.frequencies[self.lemma]
        family = (self.frequencies + self._sum_for_lemmas(self.listed, self.frequencies))[self.lemma]
        # `Americans` is a form of `American`, but `Queens` is mostly no form of `Queen`.
        apart = ~(self.capitalised[self.lemma] >= 0.5) | (
            (self.cosines < self.usual / 2) & (self.seen >= LEAST_SEEN)
        )
        name = (self.capitalised[self.form] > 0.75) & apart
        outnumbers = ((own > 15 * (of_lemma + 1)) & (2 * own > family)) | (own == family)
        unlike = (self.cosines < self.chance) & (self.seen >= _WELL_SEEN) & (self.form >= _FUNCTION_WORDS)
        unlike &= not dictionary.agrees
        listed = self.listed & ~name & ~outnumbers & ~unlike
        guessed = ~self.listed & self._alike() & (self.capitalised[[self.form, self.lemma]] < 0.5).all(axis=0)
        # The dictionary has `buying` and `bigger` as words of their own. They may be forms too, but the bar is higher.
        forms = (self.words[form] for form in self.form.tolist())
        headword = np.array([dictionary.lemma(form) == form for form in forms], bool)
        guessed &= ~headword | ((self.cosines >= self.usual / 2) & (own <= family / 2))
        guessed &= ~headword | (self.form >= _FUNCTION_WORDS)  # `then` is not `the`
        has_forms = self._sum_for_lemmas(listed, self.frequencies)[self.form] > 0.03 * own
        lemmas = self._chosen((listed | guessed) & ~has_forms)
        return np.where(
            lemmas[lemmas] == lemmas, lemmas, np.arange(len(lemmas))
        )  # `saws` is no form of `see`

    def without_dictionary(self) -> np.ndarray:
        """Each word's lemma. Only alike pairs fold, and only by endings that make most well-seen pairs alike."""
        endings = [
            _endings(self.words[a], self.words[b])
            for a, b in zip(self.form.tolist(), self.lemma.tolist(), strict=True)
        ]
        alike, well_seen = self._alike(), self.seen >= _WELL_SEEN // 2
        tried = Counter(ending for ending, counts in zip(endings, well_seen, strict=True) if counts)
        passed = Counter(ending for ending, counts in zip(endings, well_seen & alike, strict=True) if counts)
        inflects = np.array([passed[ending] >= max(0.6 * tried[ending], 5) for ending in endings], bool)
        same_case = abs(self.capitalised[self.form] - self.capitalised[self.lemma]) < 0.5
        lemmas = self._chosen(alike & inflects & same_case & (self.lemma < self.form))
        while (lemmas[lemmas] != lemmas).any():  # each step leads to a commoner form, so this ends
            lemmas = lemmas[lemmas]
        return lemmas

    def _chosen(self, folds: np.ndarray) -> np.ndarray:
        """What each word folds into: of several the most alike, with a lead for the dictionary's."""
        chosen = np.flatnonzero(folds)
        chosen = chosen[np.argsort(self.cosines[chosen] + 0.1 * self.listed[chosen], kind="stable")]
        lemmas = np.arange(len(self.words))
        lemmas[self.form[chosen]] = self.lemma[chosen]
        return lemmas
