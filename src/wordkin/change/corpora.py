"""Models side by side: one numbering of their words, and each word's true count in each corpus and document.

Each default model decides for itself which forms to fold, so one may count `arms` as `arm` while another keeps
both. Here a form that any of them folds is folded in all, since a fold cannot be undone.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from logging import LogRecord

import numpy as np
from scipy.sparse import csr_array, hstack

from wordkin.change.chance import Bootstrap, deals
from wordkin.change.texts import UNITS, Text, largest_unit
from wordkin.corpus.function_words import common_function_words
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, check_choice, counted, some_of, word_list
from wordkin.model.model import Model
from wordkin.options import declared
from wordkin.runtime.progress import log, note
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import APPLIES_TO, Tokenizing
from wordkin.tags import split_tag

# The language is left out: it is detected for each model, and may be unknown in a small one.
_WORD_RULES = (
    *(name for name in declared(Tokenizing) if name != "language"),
    *("lemmas", "lemmatize", "split_pos", "pos"),
)
_CONTEXT_RULES = ("context", *APPLIES_TO, "context_pos")
_ENOUGH_RUNS, _FEWEST_RUNS = 2000, 100  # of documents: in all the corpora, and in a middling one
_COMMONEST = 2000  # words, among which the function words are


class Corpora:
    """`corpora` says where each model's corpus is now, if it has moved. `periods` are the parts of one corpus."""

    def __init__(
        self,
        scorers: Sequence[Scorer],
        names: Sequence[str],
        job: str,
        *,
        corpora: Sequence[Corpus | None],
        parser: str | None,
        resample: str | None,
        contexts: bool = True,
        periods: bool = False,
    ) -> None:
        self.scorers, self.names = scorers, names
        self.models = [scorer.require_space(job).model for scorer in scorers]
        if resample is not None:
            check_choice("resample", resample, UNITS)
        for name, model in zip(names[1:], self.models[1:], strict=True):
            _check_comparable(self.models[0], model, f"{names[0]} and {name}", contexts=contexts)
        self.texts: list[Text | None] = []
        self.gone: dict[str, str] = {}  # for each model that has no text, why not
        with _each_note_once():
            for n, (name, model, corpus) in enumerate(zip(names, self.models, corpora, strict=True), 1):
                try:
                    self.texts.append(Text.of(model, corpus, parser))
                except WordkinError as error:
                    why = str(error) if periods else str(error).replace("--corpus", f"--corpus{n}")
                    if corpus is not None:
                        raise WordkinError(why) from error
                    self.texts.append(None)
                    self.gone[name] = why if model.settings.built else "It was made from counts."
        found = [text for text in self.texts if text]
        # A lone speech may make a period, but a whole side of a comparison must have some to deal out.
        self.unit = resample or (largest_unit(found, 1 if periods else 2) if found else UNITS[0])
        self._number_words()

    # Words

    def _number_words(self) -> None:
        self.lemmas = _common_lemmas(self.models)
        stopped = {word for model in self.models for word in model.settings.vocabulary.stop_words}
        numbers: dict[str, int] = {}

        def numbered(words: Iterable[str]) -> np.ndarray:
            lemmas = (self.lemmas.get(word, word) for word in words)
            return np.array(
                [-1 if w in stopped else numbers.setdefault(w, len(numbers)) for w in lemmas], int
            )

        # The number of each row of each model, and of each type of each text: -1 for a stop word.
        self.of_rows = [numbered(model.words) for model in self.models]
        self._of_types = [
            numbered(text.index.words(np.arange(text.index.n_types)) if text else ()) for text in self.texts
        ]
        self.numbers, self.words = numbers, list(numbers)

    def find(self, word: str, queries: Sequence[Query]) -> int:
        """The number of a word that some corpus has, if only once."""
        [word] = word_list([word], "word")
        known = (query.resolve(word) for query in queries)
        spellings = [queries[0].tagged(word), *self.models[0].spellings(word)]
        # Asking a model for a word that it lacks reads a dictionary, so that comes last.
        for form in filter(None, chain(spellings, known)):
            lemma = self.lemmas.get(form, form)
            if lemma in self.numbers:
                if lemma not in spellings:
                    note(f"{word!r} counts as {lemma!r}.")
                return self.numbers[lemma]
        largest = max(queries, key=lambda query: len(query.scorer.words))
        largest.require(word)  # says why, and suggests other spellings
        raise WordkinError(f"{word!r} is on the stop list of one of the models.")

    def own_word(self, corpus: int, word: int) -> str | None:
        """The commonest of a model's words that count as this one."""
        rows = np.flatnonzero(self.of_rows[corpus] == word)
        model = self.models[corpus]
        return model.words[rows[model.frequencies[rows].argmax()]] if len(rows) else None

    @cached_property
    def function_words(self) -> np.ndarray:
        """Which words are function words in any of the corpora."""
        found = np.zeros(len(self.words), bool)
        language = next(filter(None, (model.settings.reading.language for model in self.models)), None)
        for model, counts, tokens in zip(self.models, self.in_any_tag, self.tokens.tolist(), strict=True):
            if model.settings.built:
                words = np.argsort(-counts, kind="stable")[:_COMMONEST]
                stems = np.array([split_tag(self.words[word])[0] for word in words.tolist()], object)
                common = common_function_words(stems.take, counts[words] / tokens, language)
                found[words[np.array([stem in common for stem in stems], bool)]] = True
        return found

    def neighbors(self, query: Query, corpus: int, word: int, k: int) -> list[int]:
        """A word's nearest in one model. Only a function word has function words among them."""
        if (own := self.own_word(corpus, word)) is None:
            return []
        unwanted = self.function_words & ~self.function_words[word]
        names = [name for name, _ in query.most_similar(own, 2 * k + int(unwanted.sum()))]
        near = dict.fromkeys(self.numbers.get(self.lemmas.get(name, name), word) for name in names)
        return [other for other in near if other != word and not unwanted[other]][:k]

    # Counts

    def tokens_of(self, corpus: int) -> np.ndarray:
        """The number of each token's word, or -1 for one that the model would not count."""
        text, numbers = self.texts[corpus], self._of_types[corpus]
        assert text
        words = numbers.astype(np.int32)[text.index["ids"]]
        if tags := text.model.settings.vocabulary.pos:
            words[~text.index.tagged(np.arange(len(words)), tags)] = -1
        return words

    @cached_property
    def tokens(self) -> np.ndarray:
        """The size of each corpus."""
        recorded = [
            model.summary.get("tokens") or model.frequencies.sum(dtype=float) for model in self.models
        ]
        return np.array(
            [len(text.index) if text else n for text, n in zip(self.texts, recorded, strict=True)], float
        )

    @cached_property
    def _every_start(self) -> list[np.ndarray]:
        return [text.starts(self.unit) if text else np.empty(0, int) for text in self.texts]

    @cached_property
    def _run(self) -> int:
        """Where documents are many, this many in a row are taken for one. Dealing is far quicker so."""
        counts = sorted(map(len, self._every_start))
        return max(min(sum(counts) // _ENOUGH_RUNS, counts[(len(counts) - 1) // 2] // _FEWEST_RUNS), 1)

    @cached_property
    def starts(self) -> list[np.ndarray]:
        """The place at which each document of each corpus begins, or each run of them."""
        return [starts[:: self._run] for starts in self._every_start]

    @cached_property
    def owners(self) -> np.ndarray:
        """The corpus of each document."""
        return np.repeat(range(len(self.models)), list(map(len, self.starts)))

    @cached_property
    def lengths(self) -> np.ndarray:
        """The tokens in each document."""
        return np.concatenate(
            [
                np.diff(starts, append=int(tokens))
                for starts, tokens in zip(self.starts, self.tokens, strict=True)
            ]
        )

    @cached_property
    def by_document(self) -> csr_array:
        """Each word's count in each document."""
        return hstack([self._counts(n, starts) for n, starts in enumerate(self.starts)], format="csr")

    def _counts(self, corpus: int, starts: np.ndarray) -> csr_array:
        words = self.tokens_of(corpus) if self.texts[corpus] else np.empty(0, np.int32)
        words[words < 0] = len(self.words)
        ends = np.append(starts, len(words)).astype(np.min_scalar_type(-len(words) - 1))
        counts = csr_array((np.ones(len(words), np.int32), words, ends), (len(starts), len(self.words) + 1))
        counts = counts.T.tocsr()
        counts.sum_duplicates()
        return counts[:-1]

    @cached_property
    def frequencies(self) -> np.ndarray:
        """A row for each corpus. Without its text, a word that the model left out has 0: see `hidden`."""
        frequencies = self.in_any_tag.copy()
        for corpus, model in enumerate(self.models):
            if self.texts[corpus] and model.settings.vocabulary.pos:
                frequencies[corpus] = self._summed(self.tokens_of(corpus), None)
        return frequencies

    def _summed(self, words: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
        return np.bincount(words + 1, counts, len(self.words) + 1)[1:].astype(np.int64)

    @cached_property
    def in_any_tag(self) -> np.ndarray:
        """`frequencies`, with the tokens that `--pos` leaves out. Those are contexts all the same."""
        rows = []
        for model, text, of_rows, of_types in zip(
            self.models, self.texts, self.of_rows, self._of_types, strict=True
        ):
            if text:
                rows.append(self._summed(of_types, text.index["frequencies"]))
            else:
                rows.append(self._summed(of_rows, model.frequencies))
        return np.array(rows)

    @cached_property
    def hidden(self) -> np.ndarray:
        """How often a word may occur in each corpus, although `frequencies` has 0."""
        return np.array(
            [0 if text else _most_left_out(m) for m, text in zip(self.models, self.texts, strict=True)]
        )

    def frequency(self, corpus: int, word: int) -> int | None:
        """None if it cannot be known."""
        count = int(self.frequencies[corpus, word])
        return None if self.hidden[corpus] and not count else count

    def documents(self, corpus: int, word: int) -> int | None:
        """In how many a word occurs."""
        return int(self.spread[corpus, word]) if self.texts[corpus] else None

    @cached_property
    def spread(self) -> np.ndarray:
        return np.array([np.diff(self._counts(n, own).indptr) for n, own in enumerate(self._every_start)])

    # Chance

    @cached_property
    def deals(self) -> np.ndarray:
        return deals(self.owners)

    @cached_property
    def bootstraps(self) -> list[Bootstrap | None]:
        return [
            Bootstrap(self.lengths[self.owners == n]) if text else None for n, text in enumerate(self.texts)
        ]

    def note_evidence(self, missing: str) -> None:
        """Say what chance was drawn from, or else what is `missing` and why."""
        if len({frozenset(model.summary.get("found_terms", ())) for model in self.models}) > 1:
            note("The models found different terms, which looks like a change in their words. See --terms.")
        if self.gone:
            names = list(self.gone)
            which = " and ".join(names) if len(names) <= 2 else f"{len(names):,} models ({some_of(names)})"
            note(f"The text of {which} is not at hand, so {missing}. {self.gone[names[0]]}")
            return
        by_line = self.unit == "document" and any("line" in m.summary.get("read_as", ()) for m in self.models)
        dealt = counted(sum(map(len, self._every_start)), "line" if by_line else self.unit)
        if self._run > 1:
            dealt += f" in runs of {self._run:,}"
        said = f"Chance comes from dealing out {dealt} at random (--resample {self.unit})."
        if by_line or self.unit in ("paragraph", "sentence"):
            said += " If many of them make up one text, there is more chance than this shows."
        note(said)


def pair(
    scorers: Sequence[Scorer],
    job: str,
    corpora: Sequence[Corpus | None],
    parser: str | None,
    resample: str | None,
    *,
    contexts: bool,
) -> Corpora:
    paths = [scorer.require_space(job).model.path for scorer in scorers]
    names = [path.name if path else "" for path in paths]
    if not all(names) or names[0] == names[1]:
        names = ["the first model", "the second model"]
    return Corpora(scorers, names, job, corpora=corpora, parser=parser, resample=resample, contexts=contexts)


@contextmanager
def _each_note_once() -> Iterator[None]:
    """Every model that gets an index says so."""
    said: Counter[str] = Counter()

    def is_new(record: LogRecord) -> bool:
        said[record.getMessage()] += 1
        return said[record.getMessage()] == 1

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


def _check_comparable(first: Model, second: Model, names: str, *, contexts: bool) -> None:
    rules: Collection[str] = _WORD_RULES
    if contexts:
        if any(m.settings.built and m.settings.primary.context == "document" for m in (first, second)):
            raise WordkinError(
                "Two corpora share no documents. Build both with another --context to compare them."
            )
        rules = (*_CONTEXT_RULES, *rules)
    ours, theirs = first.settings.to_json(), second.settings.to_json()
    for name in rules if ours and theirs else ():
        if (one := ours[name]) != (other := theirs[name]):
            raise WordkinError(
                f"The models differ in {name}, {one!r} and {other!r} ({names}), which would look like a "
                "change in every word. Build them with the same options."
            )


def _common_lemmas(models: Sequence[Model]) -> Mapping[str, str]:
    """For the words that folds connect, the one that stands for them: the lemma with the most tokens."""
    groups: dict[str, list[str]] = {}
    folds = dict.fromkeys(fold for model in models for fold in zip(model.forms, model.lemmas, strict=True))
    for form, lemma in folds:
        own, other = groups.setdefault(lemma, [lemma]), groups.setdefault(form, [form])
        if own is not other:
            own += other
            groups.update(dict.fromkeys(other, own))
    tokens: Counter[str] = Counter()
    for model in models:
        frequencies = dict(zip(model.words, model.frequencies.tolist(), strict=True))
        tokens.update({lemma: frequencies.get(lemma, 1) for lemma in set(model.lemmas)})
    return {word: max(group, key=lambda one: (tokens[one], one)) for word, group in groups.items()}


def _most_left_out(model: Model) -> int:
    """The highest frequency that a word can have had, and yet not be in the model."""
    vocabulary = model.settings.vocabulary
    if vocabulary.max_words is not None and len(model.words) >= vocabulary.max_words:
        return int(model.frequencies.min())
    return int(max(vocabulary.min_count, model.summary.get("least_count", 1))) - 1
