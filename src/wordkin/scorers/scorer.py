"""`Scorer`: what spaces, wordnets, hybrids and vectors share.

A scorer knows words. With its options fixed it gives a `Query`, which answers every question about them.
Everything above this package is written against those two classes alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

import numpy as np

from wordkin import kwargs
from wordkin.errors import UnknownWordError, WordkinError, near_spellings, some_of, word_list
from wordkin.options import declared, with_options
from wordkin.results import Explanation, Neighbors, Thesaurus
from wordkin.runtime.progress import note
from wordkin.scorers.query import Query
from wordkin.settings import ScoringOptions, ThesaurusOptions

if TYPE_CHECKING:
    from wordkin.scorers.network import WordNet
    from wordkin.scorers.space import Space
    from wordkin.scorers.word_arrays import ArrayIndex

Addend = str | np.ndarray  # a word or a vector
Addends = Addend | Iterable[Addend | tuple[Addend, float]]  # each may have a weight


class Scorer(ABC):
    """Anything that scores pairs of words. Every method takes the scorer's options as keywords."""

    family: ClassVar[str] = "scorer"  # space, wordnet, hybrid, concepts or vectors
    takes: ClassVar[Collection[str]] = ()  # the scoring options that apply to it

    @property
    @abstractmethod
    def words(self) -> Sequence[str]:
        """Every word it knows, in the order that breaks ties: most frequent first, where that is known."""

    @property
    @abstractmethod
    def index(self) -> Mapping[str, int]:
        """The place of each word in `words`."""

    @abstractmethod
    def resolve(self, word: str) -> str | None:
        """The form in which it knows `word`: as typed, else in its normal form. None if it does not."""

    @abstractmethod
    def _query(self, options: ThesaurusOptions) -> Query:
        """Its own kind of query, for options that it `takes`."""

    @property
    def space(self) -> "Space | None":
        """The corpus counts behind it."""
        return None

    @property
    def wordnet(self) -> "WordNet | None":
        """The wordnet behind it."""
        return None

    @property
    def measures(self) -> Collection[str]:
        """The names that `measure` can take."""
        return ()

    @property
    def parts_of_speech(self) -> Sequence[str]:
        """The tags that `pos` can take."""
        return () if self.wordnet is None else self.wordnet.parts_of_speech

    @property
    def files(self) -> list[Path]:
        """What it was opened or built from, which no output may replace."""
        return [path for part in (self.space, self.wordnet) if part is not None for path in part.files]

    @cached_property
    def array_index(self) -> "ArrayIndex":
        """`index`, for words that come in a NumPy array."""
        from wordkin.scorers.word_arrays import ArrayIndex

        return ArrayIndex(self.words)

    def require_space(self, job: str) -> "Space":
        """Its `space`, for a job that needs corpus counts."""
        if self.space is None:
            raise WordkinError(f"{job} needs a wordkin model. Make one with: wordkin build CORPUS -o MODEL")
        return self.space

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.resolve(word) is not None

    def tagged(self, word: str, tags: Sequence[str]) -> str:
        """`plant/VERB` for `plant` and VERB, in a model that keeps parts of speech apart. Any other word stays."""
        if (
            tags
            and self.space is not None
            and self.space.model.settings.wording.split_pos
            and isinstance(word, str)
        ):
            return next((reading for tag in tags if (reading := f"{word}/{tag}") in self.space), word)
        return word

    def form(self, word: str) -> str:
        """A word as it knows it, or would know it if its corpus had it."""
        if (found := self.resolve(word)) is not None:
            return found
        return (
            self.space.model.spellings(word)[-1]
            if self.space is not None and self.space.model.settings.built
            else word
        )

    def why_unknown(self, word: str) -> str:
        """The first sentence of the error for an unknown word."""
        return f"{word!r} is not in the vocabulary."

    def unknown(self, word: str, why: str) -> UnknownWordError:
        """The error for an unknown word, with near spellings."""
        near = near_spellings(word.lower(), self.words)
        return UnknownWordError(
            why + (f" Did you mean {' or '.join(map(repr, near))}?" if near else ""), near
        )

    def require(self, word: str) -> str:
        """Like `resolve`, but an unknown word is an error that suggests near spellings."""
        if not isinstance(word, str):
            raise WordkinError(f"A word must be a string, not {word!r}.")
        found = self.resolve(word)
        if found is None:
            raise self.unknown(word, self.why_unknown(word))
        if self.space is not None and found in self.space.index and self.space.model.folds(word):
            note(f"{word!r} counts as {found!r}.")
        return found

    def known(self, words: Iterable[str], option: str = "words") -> list[str]:
        """The distinct words of a list that it knows. The others are left out and counted in a note."""
        if not isinstance(words, Iterable):
            raise WordkinError(f"{option} must be a list of words, not {words!r}.")
        words = [words] if isinstance(words, str) else list(words)
        found = [self.resolve(word) if isinstance(word, str) else None for word in words]
        missing = [word for word, form in zip(words, found, strict=True) if form is None]
        if missing and len(missing) == len(words):
            self.require(missing[0])
        if missing:
            note(f"Left out {len(missing):,} unknown of the {len(words):,} listed: {some_of(missing)}.")
        return list(dict.fromkeys(form for form in found if form is not None))

    @with_options
    def using(self, **options: Unpack[kwargs.ThesaurusOptions]) -> Query:
        """Check the options and fix them, for any number of questions. One that does not apply is an error."""
        return self.query(ThesaurusOptions.pick(options))

    def query(self, options: ThesaurusOptions) -> Query:
        """`using`, for options that have been gathered already."""
        for name in options.keywords(ScoringOptions):
            if (name if name in declared(ScoringOptions) else "parameters") not in self.takes:
                raise WordkinError(
                    f"{name} does not apply to this {self.family}. It takes: {', '.join(self.takes)}."
                )
        return self._query(options)

    @with_options
    def score(self, word1: str, word2: str, **options: Unpack[kwargs.ScoringOptions]) -> float:
        """The score of two words, NaN if it is undefined."""
        return self.using(**options).score(word1, word2)

    @with_options
    def score_pairs(
        self, pairs: Iterable[Sequence[str]], **options: Unpack[kwargs.ScoringOptions]
    ) -> np.ndarray:
        """The score of each pair, NaN where it is undefined or a word is unknown.

        Many pairs are quickest as a NumPy array of strings, with two columns.
        """
        return self.using(**options).score_pairs(pairs)

    @with_options
    def matrix(
        self,
        words: Iterable[str],
        among: Iterable[str] | None = None,
        **options: Unpack[kwargs.ScoringOptions],
    ) -> np.ndarray:
        """The score of each of `words` with each of `among`, or with each other. At most 500 million scores.

        NaN where a score is undefined or a word is unknown.
        """
        return self.using(**options).matrix(words, among)

    @with_options
    def distances(self, words: Iterable[str], **options: Unpack[kwargs.ScoringOptions]) -> np.ndarray:
        """A square matrix of true distances, for scikit-learn and SciPy. An unknown word is an error."""
        return self.using(**options).distances(words)

    @with_options
    def explain(self, word1: str, word2: str, **options: Unpack[kwargs.ScoringOptions]) -> Explanation:
        """The evidence for the score of two words."""
        return self.using(**options).explain(word1, word2)

    # mypy objects that `words`, `among` and `top` are both parameters and options. They are, so that they can be
    # given by position.

    @with_options
    def most_similar(  # type: ignore[misc]
        self,
        word: str | None = None,
        k: int = 10,
        among: Iterable[str] | None = None,
        *,
        positive: Addends | None = None,
        negative: Addends | None = None,
        **options: Unpack[kwargs.QueryOptions],
    ) -> Neighbors:
        """The `k` nearest neighbours of `word`, closest first. `among` and the other filters choose the candidates.

        With `positive` or `negative`, the words whose `vectors` are nearest to the sum of the first less the second.
        """
        query = self.using(among=among, **options)
        if word is not None and positive is None and negative is None:
            return query.most_similar(word, k)
        from wordkin.scorers.sums import nearest_to_sum

        if word is not None and positive is not None:
            raise WordkinError(f"Give a word or positive, not both. Put {word!r} into positive.")
        if word is None and positive is None and negative is None:
            raise WordkinError("most_similar needs a word, or some in positive or negative.")
        return nearest_to_sum(query, self._vectors, positive if word is None else word, negative, k)

    @with_options
    def thesaurus(  # type: ignore[misc]
        self,
        k: int = 100,
        words: Iterable[str] | None = None,
        among: Iterable[str] | None = None,
        top: int | None = None,
        **options: Unpack[kwargs.ThesaurusOptions],
    ) -> Thesaurus:
        """The `k` nearest of every word.

        `words` limits the head words, `among` the candidates, and `top` both, to that many of the most frequent.
        """
        return self.using(words=words, among=among, top=top, **options).thesaurus(k)

    @with_options
    def thesaurus_parts(  # type: ignore[misc]
        self,
        k: int = 100,
        words: Iterable[str] | None = None,
        among: Iterable[str] | None = None,
        top: int | None = None,
        **options: Unpack[kwargs.ThesaurusOptions],
    ) -> Iterator[Thesaurus]:
        """`thesaurus` for one batch of words after another, so that the process stays within `memory`."""
        return self.using(words=words, among=among, top=top, **options).thesaurus_parts(k)

    # Word vectors

    @property
    def _vectors(self) -> np.ndarray:
        """A float32 row for each of `words`, which must not be changed."""
        advice = "Use a model or wk.Vectors." if self.space is None else "Its model, .space, has them."
        raise WordkinError(f"This {self.family} scorer has no word vectors. {advice}")

    def vectors(self, words: Iterable[str] | None = None) -> np.ndarray:
        """A new float32 array with a row for each of `words`, or for every word. An unknown word is an error."""
        if words is None:
            return self._vectors.copy()
        known = [self.require(word) for word in word_list(words, "words")]
        return self._vectors[[self.index[word] for word in known]]

    def score_phrases(self, phrase1: str | Iterable[str], phrase2: str | Iterable[str]) -> float:
        """The cosine of two phrases' mean `vectors`. Each is text or a list of words. Unknown words are skipped."""
        from wordkin.scorers.sums import phrase_cosine

        return phrase_cosine(self, self._vectors, phrase1, phrase2)

    def to_gensim(self) -> Any:
        """Its `vectors` as gensim's `KeyedVectors`, with each word's frequency as `count` where that is known."""
        try:
            from gensim.models import KeyedVectors
        except ModuleNotFoundError as error:
            raise WordkinError("to_gensim needs the package gensim. Run: pip install gensim") from error
        keyed = KeyedVectors(self._vectors.shape[1])
        keyed.add_vectors(list(self.words), self._vectors)
        if self.space is not None:
            for row, count in enumerate(self.space.model.frequencies.tolist()):
                keyed.set_vecattr(row, "count", count)
        return keyed
