"""Which lemma a written form may belong to, going by its spelling alone. `building.folding` then asks the corpus."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock

from wordkin.corpus.language import language_of, normal_form
from wordkin.settings import Tokenizing

POSSESSIVE = "'s"

_keepers: list[None] = []  # one for each `keeping_dictionary` that is under way
_reading = Lock()


def owner(form: str) -> str | None:
    """`doctor` for `doctor's`."""
    return form.removesuffix(POSSESSIVE) or None if form.endswith(POSSESSIVE) else None


class Dictionary:
    """The forms of one language, from simplemma. For a language that it lacks, this one is empty."""

    def __init__(self, settings: Tokenizing) -> None:
        self._lemmas = (_kept_lemmas if _keepers else read_lemmas)(settings.language)
        self._keep_case, self._language = settings.keep_case, language_of(settings)
        self.own_words = frozenset(self._language.own_words.split())
        self.agrees = self._language.agrees

    def __bool__(self) -> bool:
        return bool(self._lemmas)

    def lemma(self, form: str, *, capitalised: bool = False) -> str | None:
        """None if the form is not listed. A German `kriege` is a verb, unless it is written `Kriege`."""
        if form in self.own_words:
            return form
        if self._keep_case:
            return self._lemmas.get(form)
        first, second = (form.capitalize(), form) if capitalised else (form, form.capitalize())
        found = self._lemmas.get(first) or self._lemmas.get(second)
        return found and normal_form(found, respell=True, language=self._language)

    def term_key(self, term: str) -> str:
        """What the inflections of a term, or of one of its words, have in common."""
        words = (owner(word) or word for word in term.split(" "))
        return " ".join(self.lemma(word) or word for word in words)

    def has_common_word(self, word: str) -> bool:
        """Whether it lists the word with a small first letter."""
        return self._lemmas.get(word.lower(), "X")[0].islower()

    def __contains__(self, word: str) -> bool:
        return self.lemma(word) is not None


def read_lemmas(language: str | None) -> Mapping[str, str]:
    """simplemma's lemma for each form. Empty for a language that it lacks."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language is None or language not in SUPPORTED_LANGUAGES:
        return {}
    return DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)


_last_lemmas = lru_cache(maxsize=2)(read_lemmas)  # a small group's language may be unknown


def _kept_lemmas(language: str | None) -> Mapping[str, str]:
    with _reading:  # or threads that start together would each read it
        return _last_lemmas(language)


@contextmanager
def keeping_dictionary() -> Iterator[None]:
    """Read a dictionary once for all the models of this block. A single build lets it go, to count in its room."""
    _keepers.append(None)
    try:
        yield
    finally:
        _keepers.pop()
        if not _keepers:
            _last_lemmas.cache_clear()


def guessed_lemmas(form: str, settings: Tokenizing) -> list[str]:
    """For a form that the corpus did not have, likeliest first."""
    form = owner(form) or form
    dictionary = _dictionary(settings)
    return [form, *filter(None, (dictionary.lemma(form, capitalised=flag) for flag in (False, True)))]


@lru_cache(maxsize=1)
def _dictionary(settings: Tokenizing) -> Dictionary:
    return Dictionary(settings)
