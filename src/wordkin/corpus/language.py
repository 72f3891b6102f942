"""The rule from a written word to a stored one: its normal form, its lemma, and whether it is a stop word.

Builds and queries both follow it, so this module loads a dictionary only when one is asked for.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from string import punctuation

from wordkin.errors import WordkinError, check_choice
from wordkin.settings import Settings

# What the `words` tokenizer takes for one and the same character.
RESPELLINGS = {"\u2019": "'", "\u2018": "'", "\u2010": "-", "\u2011": "-", "\u00ad": ""}


def normal_form(text: str, *, keep_case: bool = False, respell: bool = False) -> str:
    """NFC and lower case. With `respell`, also straight apostrophes, plain hyphens and no soft ones."""
    if respell and not text.isascii():
        for written, meant in RESPELLINGS.items():
            text = text.replace(written, meant)
    return unicodedata.normalize("NFC", text if keep_case else text.lower())


def typed_forms(word: str, *, keep_case: bool = False) -> list[str]:
    """What a typed word may be stored as, likeliest first."""
    spaced = " ".join(word.split())
    normal = (normal_form(spaced, keep_case=keep_case, respell=respell) for respell in (False, True))
    return [word, normal_form(spaced, keep_case=True), *normal]


def stored_forms(word: str, settings: Settings) -> list[str]:
    """The forms under which a model with these settings may hold a typed word, likeliest first."""
    keep_case = settings.reading.keep_case
    forms = typed_forms(word, keep_case=keep_case)
    if settings.wording.terms and " " in forms[-1]:  # `St. Louis` is stored as `st louis`
        forms.append(" ".join(filter(None, (part.strip(punctuation) for part in forms[-1].split()))))
    if language := settings.wording.lemmatize:
        check_language(language)
        forms.append(" ".join(stored_lemma(part, language, keep_case) for part in forms[-1].split()))
    return list(dict.fromkeys(forms))


# Lemmas without a parser, from simplemma's dictionaries


def check_language(language: str) -> None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    check_choice("language for lemmas", language, sorted(SUPPORTED_LANGUAGES))


def lemmatize(words: Iterable[str], language: str, *, keep_case: bool = False) -> list[str]:
    """Each word's lemma, whatever its context. An unknown word stays as it is."""
    import simplemma

    def lemma(word: str) -> str:
        if not word or any(map(str.isdigit, word)):  # simplemma would spell out `1990s`
            return word
        found = simplemma.lemmatize(word, language)
        # simplemma puts a word that it does not know in lower case.
        if keep_case and found == word.lower() and not simplemma.is_known(word, language):
            return word
        return found if keep_case else found.lower()

    return [lemma(word) for word in words]


@lru_cache(1 << 17)
def stored_lemma(word: str, language: str, keep_case: bool) -> str:
    return normal_form(lemmatize([word], language, keep_case=keep_case)[0], keep_case=keep_case)


# Stop words


def stop_list(language: str) -> set[str] | None:
    """A language's stop words, if it has a list."""
    import stopwordsiso

    return stopwordsiso.stopwords(language.lower()) if stopwordsiso.has_lang(language.lower()) else None


def unknown_stop_list(typed: str) -> WordkinError:
    import stopwordsiso

    languages = " ".join(sorted(stopwordsiso.langs()))
    return WordkinError(f"--stop-words {typed!r} is neither a file nor a language. Languages: {languages}.")


def stopped_forms(stop_words: Iterable[str], *, keep_case: bool) -> list[str]:
    """The stored words that a stop list in its normal form leaves out."""
    words = list(stop_words)
    if keep_case:  # `The` begins a sentence, but `US` and `IT` are other words
        words += [word[:1].upper() + word[1:] for word in words]
    return words + [word.replace("'", "\u2019") for word in words]
