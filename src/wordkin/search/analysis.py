"""Text as a search engine sees it: Lucene's standard tokenizer, lower case, stop words and a Snowball stemmer.

A rule is worth having only for what the engine does not do already, so rules are made and measured in its terms.
"""

from collections.abc import Iterable

import Stemmer

from wordkin.corpus.language import UNDETERMINED, language_code, stop_list
from wordkin.review.rules import query_words
from wordkin.runtime.progress import note

K1, B = 1.2, 0.75  # Lucene's BM25

_ENGLISH_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these they "
    "this to was will with"
)


class Analyzer:
    """A language that Snowball lacks has no stemmer, and only English has stop words."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.stop_words = frozenset(_ENGLISH_STOP_WORDS.split() if language == "en" else ())
        self.common = frozenset(stop_list(language) or ())  # a long list, of words that name no topic
        try:
            self._stemmer = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(language, language), 0)
        except KeyError:
            self._stemmer = None

    @classmethod
    def chosen(cls, asked: str | None, of_model: str | None) -> "Analyzer":
        """For the language that the user asks for, or else the model's. Titles often show none."""
        if asked is None and of_model in (None, UNDETERMINED):
            note("The model does not know its language, so words are stemmed as English. See --language.")
            return cls("en")
        return cls(language_code(asked or of_model))

    def stems(self, words: Iterable[str]) -> list[str]:
        """The term that each word is indexed under. A stop word has an empty one."""
        kept = ["" if word in self.stop_words else word for word in words]
        return kept if self._stemmer is None else self._stemmer.stemWords(kept)

    def terms(self, text: str) -> tuple[str, ...]:
        return tuple(filter(None, self.stems(query_words(text))))
