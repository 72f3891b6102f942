"""Finding a corpus's terms among its frequent runs of words.

it holds together   wherever it is cut in two, the parts are strongly associated
it has clean ends   no function word or number begins or ends it, and those inside only link nouns
it stands alone     it is not mostly a part of something longer, as `body mass` is
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.association import expected_count, npmi
from wordkin.corpus.abbreviations import abbreviates
from wordkin.corpus.chunk import Chunk
from wordkin.corpus.function_words import common_function_words
from wordkin.corpus.language import stop_list
from wordkin.corpus.ngrams import Ngrams
from wordkin.corpus.strings import StringTable, from_list, to_flags

_WELL_SEEN, _WELL_SEEN_MARGIN = 100, 0.05  # a run that is this common may be this much weaker
_FIXED_PHRASE = 0.8  # a run that is this strong may have any function words, as `bosnia and herzegovina` does
_ALONE_SHARE, _OTHERWISE_SHARE = 0.1, 0.25  # outside all longer terms; outside the commonest continuation
_TOKENS_PER_OCCURRENCE = 5_000_000  # so that the frequent runs do not grow with the corpus

# The function words that may stand inside a term.
_LINKS = {
    "de": "von, der, des, für",
    "en": "of, of the",
    "es": "de, del, de la, de los, de las",
    "fr": "de, d', du, des, de la, de l', à, au, aux, à la, à l', en",
    "it": "di, d', del, della, dell', dei, degli, delle, da",
    "nl": "van, van de, van het, der, voor, voor de, voor het, op de, op het",
    "pt": "de, do, da, dos, das",
}
# Function words that pass for content words, since they follow an article or the stop list lacks them.
_ALSO_CLOSED = {
    "en": "few many more most next only other own same",
    "fr": "autour autre même presque",
    "nl": "daarbij daarin daarop daartoe waarbij waarin waarmee waarop waarvan waarvoor",
}


def find_terms(
    chunks: Callable[[], Iterable[Chunk]],
    forms: pa.Array,
    *,
    lemma: Callable[[str], str] = str,
    stops: Collection[str] = (),
    language: str | None = None,
    threshold: float = 0.5,
    min_count: int = 5,
    memory: int = 2**30,
) -> list[str]:
    """The terms that are made of `forms`, the commonest first. `chunks()` walks the corpus, and is called often.

    With `lemma`, which takes words and phrases, a term's inflections are counted together, and each that occurs
    is listed. `stops` add to the language's stop list. `threshold` is a normalised PMI.
    """
    table = StringTable()
    numbers = table.add(from_list([lemma(form) for form in forms.to_pylist()]))
    listed = to_flags(pc.match_substring(forms, " "))  # the user's terms are whole already
    ngrams = Ngrams(chunks, StringTable(forms), np.where(listed, -1, numbers))
    ngrams.count_words()
    min_count = max(min_count, ngrams.total // _TOKENS_PER_OCCURRENCE)
    ngrams.count_runs(min_count, memory)
    if len(ngrams.levels) == 1:
        return []
    words = table.strings[: len(ngrams.levels[0].keys)]
    links = set(map(lemma, _LINKS.get(language or "", "").split(", ")))
    chosen = _Judge(ngrams, words, stops, language, links).terms(threshold, min_count)
    return _spellings(ngrams, chosen)


class _Judge:
    def __init__(
        self, ngrams: Ngrams, words: pa.Array, stops: Collection[str], language: str | None, links: set[str]
    ) -> None:
        self.ngrams, self.levels, self.words, self.links = ngrams, ngrams.levels, words.to_pylist(), links
        counts = self.levels[0].counts
        common = common_function_words(
            lambda rows: (self.words[row] for row in rows), counts / ngrams.total, language, strict=True
        )
        common.update(_ALSO_CLOSED.get(language or "", "").split())
        stopped = {*stops, *(stop_list(language) or () if language else ())}
        self.stopped = np.array([word.lower().rstrip("'") in stopped for word in self.words], bool)
        self.closed = np.array([word in common or word.endswith("'") for word in self.words], bool)
        if self.stopped[counts == counts.max()].any():  # or else the text has lost its function words
            self.closed |= self.stopped & ~self._follows_article()
        self.lettered = to_flags(pc.match_substring_regex(words, r"\pL"))
        self.may_end = self.lettered & ~self.closed

    def _follows_article(self) -> np.ndarray:
        """Which words follow the commonest word more often than chance.

        Stop lists have `new` and `world`, which follow `the`, beside `into` and `until`, which do not.
        """
        counts, follows = self.levels[0].counts, np.zeros(len(self.words), bool)
        pairs = self.levels[1]
        own = np.flatnonzero(counts[pairs.heads] == counts.max())
        chance = expected_count(counts.max(), counts[pairs.tails[own]], self.ngrams.total)
        follows[pairs.tails[own][pairs.counts[own] > chance]] = True
        return follows

    def terms(self, threshold: float, min_count: int) -> list[np.ndarray]:
        """For each level, which runs are terms. The longest are judged first, and take their words' occurrences."""
        free = [level.counts.copy() for level in self.levels]
        in_longer = self._most_in_one_longer()
        chosen = [np.zeros(len(level.keys), bool) for level in self.levels]
        for length in range(len(self.levels), 1, -1):
            counts = self.levels[length - 1].counts
            alone = free[length - 1] >= np.maximum(min_count, _ALONE_SHARE * counts)
            alone &= counts - in_longer[length - 1] >= np.maximum(min_count, _OTHERWISE_SHARE * counts)
            runs = np.flatnonzero(alone)
            runs = runs[self._are_terms(length, runs, threshold)]
            chosen[length - 1][runs] = True
            parts = [runs]
            for shorter in range(length - 1, 1, -1):
                level = self.levels[shorter]
                parts = [*(level.heads[part] for part in parts), level.tails[parts[-1]]]
                for part in parts:
                    np.subtract.at(free[shorter - 1], part, free[length - 1][runs])
        return chosen

    def _most_in_one_longer(self) -> list[np.ndarray]:
        """For each level's runs, how often each goes on in one and the same way, as far as a content word."""
        # A row for the right side, and one for the left.
        most = [np.zeros((2, len(level.keys)), np.int64) for level in self.levels]
        for length in range(len(self.levels), 2, -1):
            longer = self.levels[length - 1]
            words = self.ngrams.spelled(length, np.arange(len(longer.keys)))
            for side, (runs, added) in enumerate([(longer.heads, words[:, -1]), (longer.tails, words[:, 0])]):
                counts = np.where(self.may_end[added], longer.counts, most[length - 1][side])
                np.maximum.at(most[length - 2][side], runs, counts)
        return [both.max(axis=0) for both in most]

    def _are_terms(self, length: int, runs: np.ndarray, threshold: float) -> np.ndarray:
        words, cohesion = self.ngrams.spelled(length, runs), self._cohesion(length, runs)
        ends, fixed = words[:, [0, -1]], cohesion >= _FIXED_PHRASE
        good = np.where(fixed[:, None], self.lettered[ends], self.may_end[ends]).all(axis=1)
        good &= ends[:, 0] != ends[:, 1]
        good &= ~self.stopped[words].all(axis=1)
        good &= cohesion >= threshold - _WELL_SEEN_MARGIN * (
            self.levels[length - 1].counts[runs] >= _WELL_SEEN
        )
        for place in np.flatnonzero(good).tolist():
            row = words[place].tolist()
            linked = fixed[place] or self._is_linked(row)
            good[place] = linked and not _defines([self.words[word] for word in row])
        return good

    def _is_linked(self, row: list[int]) -> bool:
        """Whether its function words are only those that link nouns: `house of commons`, not `treaty was signed`."""
        between = (own for closed, own in groupby(row, self.closed.__getitem__) if closed)
        return all(" ".join(self.words[word] for word in own).lower() in self.links for own in between)

    def _cohesion(self, length: int, runs: np.ndarray) -> np.ndarray:
        """The normalised PMI of each run's two parts, at its weakest cut."""
        heads, tails, lefts, rights = runs, runs, [], []
        for shorter in range(length - 1, 0, -1):
            heads, tails = self.levels[shorter].heads[heads], self.levels[shorter].tails[tails]
            lefts.append(self.levels[shorter - 1].counts[heads])
            rights.append(self.levels[shorter - 1].counts[tails])
        counts = self.levels[length - 1].counts[runs]
        return npmi(counts, np.array(lefts), np.array(rights[::-1]), self.ngrams.total).min(axis=0)


def _defines(words: list[str]) -> bool:
    """`body mass index bmi` is a term and its abbreviation, in a text that has lost its brackets."""
    return any(abbreviates(words[at], words[:at]) for at in range(2, len(words)))


def _spellings(ngrams: Ngrams, chosen: list[np.ndarray]) -> list[str]:
    found: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    forms = ngrams.forms.strings.to_pylist()
    for runs, rows in ngrams.occurrences(chosen):
        for (run, *row), count in Counter(map(tuple, np.column_stack([runs, rows]).tolist())).items():
            found[len(row), run][" ".join(forms[form] for form in row)] += count
    ranked = ((-own.total(), -count, name) for own in found.values() for name, count in own.items())
    return [name for *_, name in sorted(ranked)]
