"""The rule from a written word to a stored one: its parts, its normal form, its lemma, and whether it is a stop word.

Builds and queries both follow it, so this module loads a dictionary only when one is asked for.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from string import punctuation

from wordkin.errors import WordkinError, check_choice
from wordkin.settings import Settings, Tokenizing

UNDETERMINED = "und"  # the standard code for text in no one language
AUTO_STOP_WORDS = ("<auto>",)  # stands for the language's list until the language is known

_Respellings = tuple[tuple[str, str], ...]

# What the `words` tokenizer takes for one and the same character.
RESPELLINGS = (("\u2019", "'"), ("\u2018", "'"), ("\u2010", "-"), ("\u2011", "-"), ("\u00ad", ""))
# Hebrew's geresh and gershayim are stored as they are most often typed.
_HEBREW_MARKS = (("\u05f3", "'"), ("\u05f4", '"'), ("\u201d", '"'))
# Ligatures, and the shapes that Hebrew and Arabic letters take by their place in a word. PDFs are full of both.
_PRESENTATION_FORM = re.compile("[\u0132\u0133\ufb00-\ufdff\ufe70-\ufefc]")
_TATWEEL = re.compile("\u0640(?<=[^\\s\u0640].)\u0640*")  # stretches a word, so not where it stands alone


@dataclass(frozen=True, kw_only=True)
class Language:
    """How a language's words are found and stored, where that differs from other languages."""

    dotless_i: bool = False  # I is the capital of ı
    respellings: _Respellings = ()  # of words in lower case
    links: str = ""  # characters that keep a word whole between two letters, as a hyphen does
    elided: str = ""  # words that an apostrophe ties to the next word, without that apostrophe
    enclitics: str = ""  # words that are tied to the word before, each with its tie
    whole: str = ""  # words that only look as if they had enclitics
    capital_nouns: bool = False  # so a capital tells a noun from a verb, and lemmas need it
    auxiliaries: str = ""  # verbs that begin a sentence more often than the nouns that look like them
    own_words: str = ""  # forms that are mostly words of their own, though their contexts do not show it
    # Articles and adjectives agree with a noun, so `hommes` has other contexts than `homme` and is its form still.
    agrees: bool = False
    # Its words for `or`, `and` and `to` (as in `from X to Y`), which show how two words relate.
    cues: str = ""
    negations: str = ""  # prefixes that make a word its opposite, and suffixes, each after a hyphen
    segmenter: str | None = None  # for text with no spaces between its words
    first_edition: bool = False  # the rules of wordkin 0.1.0, which its models keep


LANGUAGES = {
    "az": Language(dotless_i=True),
    "ca": Language(
        agrees=True,
        cues="o i a",
        negations="in im des",
        respellings=(("ŀ", "l·"),),
        links="·",
        elided="d l m n s t",
        enclitics="-me -te -se -nos -vos -us -lo -la -los -les -li -hi -ho -ne -en "
        "-m'hi -t'hi -s'hi -l'hi -n'hi -m'ho -t'ho -s'ho 'm 't 's 'ns 'l 'ls 'n",
    ),
    "cs": Language(cues="nebo a až", negations="ne"),
    "da": Language(cues="eller og til", negations="u mis"),
    "de": Language(
        cues="oder und bis",
        negations="un in miss -los",
        capital_nouns=True,
        auxiliaries="sein haben werden dürfen können mögen müssen sollen wollen",
    ),
    "en": Language(
        cues="or and to",
        negations="un in im il ir dis non non- -less",
        own_words="belongings clothes customs earnings glasses goods means media odds outskirts premises remains "
        "savings shorts surroundings thanks us",
    ),
    "es": Language(agrees=True, cues="o y a", negations="in im des"),
    "fa": Language(respellings=(("ي", "ی"), ("ك", "ک"))),  # from Arabic keyboards
    "fr": Language(
        agrees=True,
        cues="ou et à",
        negations="in im il ir dé dés mal mé",
        respellings=(("oeu", "œu"), ("oeil", "œil")),
        elided="c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
        enclitics="-je -tu -il -elle -on -nous -vous -ils -elles -t-il -t-elle -t-on -t-ils -t-elles "
        "-moi -toi -le -la -les -lui -leur -y -en -m'en -t'en -ce -ci -là",
        whole="c'est-à-dire rendez-vous garde-à-vous chez-soi chez-moi qu'en-dira-t-on m'as-tu-vu par-ci par-là "
        "celui-ci celui-là celle-ci celle-là ceux-ci ceux-là celles-ci celles-là",
    ),
    "it": Language(
        agrees=True,
        cues="o e a",
        negations="in im dis s",
        elided="c ch d gl l m n s t v un all coll dall dell nell sull agl dagl degl negl sugl quell quest "
        "alcun anch bell buon ciascun com cos dov grand mezz neanch nessun nient ogn qual qualcos qualcun quand "
        "quant sant senz sott tutt vent trent quarant cinquant sessant settant ottant novant cent",
    ),
    "lb": Language(elided="d", capital_nouns=True, auxiliaries="sinn hunn ginn"),
    "nl": Language(cues="of en tot", negations="on in niet- -loos"),
    "pl": Language(cues="lub i do", negations="nie"),
    "pt": Language(agrees=True, cues="ou e a", negations="in im des"),
    "ro": Language(
        cues="sau și la",
        negations="ne in im",
        respellings=(("ş", "ș"), ("ţ", "ț")),  # older encodings had only the cedilla
    ),
    "ru": Language(cues="или и до", negations="не без"),
    "sv": Language(cues="eller och till", negations="o miss"),
    "tr": Language(cues="veya ve ile", dotless_i=True),
    "uk": Language(cues="або і до", negations="не без", respellings=(("\u02bc", "'"),)),
    "zh": Language(cues="或 和 到", segmenter="jieba"),
}
_ANY_LANGUAGE = Language()
_FIRST_EDITION = Language(first_edition=True)

# The codes that the stop lists and dictionaries use, for those that the standard or the detector prefers.
USUAL_CODES = {"cmn": "zh", "fil": "tl", "iw": "he"}
_STOP_LIST_CODES = {"nb": "no", "nn": "no", "hbs": "hr"}


def language_of(settings: Tokenizing) -> Language:
    if settings.rules == 1:
        return _FIRST_EDITION
    return LANGUAGES.get(settings.language or UNDETERMINED, _ANY_LANGUAGE)


def cue_words(settings: Tokenizing) -> tuple[str, ...]:
    return tuple(language_of(settings).cues.split())


def counted_alike(one: Tokenizing, other: Tokenizing) -> bool:
    """Whether two languages give the same words, under the same lemmatizer and segmenter."""
    own, others = (
        replace(
            language_of(settings),
            capital_nouns=False,
            auxiliaries="",
            own_words="",
            agrees=False,
            cues="",
            negations="",
            segmenter=None,
        )
        for settings in (one, other)
    )
    return own == others


def language_code(typed: object) -> str:
    """`fr` for `FR`, `fr-CA`, `fr_CA`, `fra` or `fre`."""
    import langcodes

    if isinstance(typed, str) and langcodes.tag_is_valid(tag := typed.strip()):
        code = langcodes.Language.get(tag).language or UNDETERMINED
        if re.fullmatch("[a-z]{2,3}", code):
            return USUAL_CODES.get(code, code)
    raise WordkinError(
        f"--language {typed!r:.40} is no language's code. Give one such as en, fr, fr-CA or fra, "
        f"or {UNDETERMINED} for no language's own rules."
    )


# A word's normal form


def normal_form(
    text: str, *, keep_case: bool = False, respell: bool = False, language: Language = _ANY_LANGUAGE
) -> str:
    """NFC and lower case, with no ligatures. With `respell`, also straight apostrophes, plain hyphens and no soft
    ones, and the language's usual spelling."""
    if respell and not text.isascii():
        text = _respelled(text, RESPELLINGS)
    if language.first_edition:
        return unicodedata.normalize("NFC", text if keep_case else text.lower())
    if not text.isascii():
        text = _TATWEEL.sub("", _PRESENTATION_FORM.sub(_letters_of, text))
    if not keep_case:
        if language.dotless_i:
            text = unicodedata.normalize("NFC", text).replace("I", "ı")
        text = text.lower().replace("i\u0307", "i")  # Python gives the i of İ a second dot
    text = unicodedata.normalize("NFC", text)
    return _respelled(text, _HEBREW_MARKS + language.respellings) if respell else text


def _respelled(text: str, respellings: _Respellings) -> str:
    for written, meant in respellings:
        text = text.replace(written, meant)
    return text


def _letters_of(form: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKC", form[0])
    return form[0] if " " in letters else letters  # a few stand for a whole phrase


# Words that are written as one: `l'état`, `dit-il`


def clitic_spans(word: str, language: Language) -> list[tuple[int, int]]:
    """Where each word lies in one that the tokenizer found: `qu'a-t-il` has `qu'`, `a` and `il`."""
    elided, enclitic, whole = _clitic_patterns(language)
    start, stop, before, after = 0, len(word), [], []
    while not whole.fullmatch(word, start) and (found := elided.match(word, start)):
        before.append(found.span())
        start = found.end()
    # Enclitics are short, so only the word's end is searched.
    while not whole.fullmatch(word, start, stop) and (
        found := enclitic.search(word, max(start + 1, stop - 12), stop)
    ):
        stop = found.start()
        own = found.end() - len(re.split("[-\u2010\u2011]", found[0])[-1])
        inner = elided.match(word, own, found.end())  # `-t'en`
        after += [(inner.end(), found.end()), inner.span()] if inner else [(own, found.end())]
    return [*before, (start, stop), *reversed(after)]


@cache
def _clitic_patterns(language: Language) -> tuple[re.Pattern[str], ...]:
    def any_of(words: str) -> str:
        return f"(?:{'|'.join(words.split()) or '(?!)'})"

    patterns = (
        f"{any_of(language.elided)}'(?=\\w)",
        f"{any_of(language.enclitics)}\\Z",
        any_of(language.whole),
    )
    as_written = str.maketrans({"'": "['\u2018\u2019]", "-": "[-\u2010\u2011]"})
    return tuple(re.compile(pattern.translate(as_written), re.IGNORECASE) for pattern in patterns)


def _words_in(text: str, language: Language) -> list[str]:
    return [word[start:stop] for word in text.split() for start, stop in clitic_spans(word, language)]


# Query words


def typed_forms(word: str) -> list[str]:
    """What a typed word may be stored as in counts or vectors from elsewhere, which may have kept ligatures."""
    return _normal_forms(word, False, _FIRST_EDITION) + _normal_forms(word, False, _ANY_LANGUAGE)


def _normal_forms(word: str, keep_case: bool, language: Language) -> list[str]:
    spaced = " ".join(word.split())
    steps = (True, False), (keep_case, False), (keep_case, True)
    return [word, *(normal_form(spaced, keep_case=k, respell=r, language=language) for k, r in steps)]


def stored_forms(word: str, settings: Settings) -> list[str]:
    """The forms under which a model with these settings may hold a typed word, likeliest first."""
    keep_case, language = settings.reading.keep_case, language_of(settings.reading)
    forms = _normal_forms(word, keep_case, language) if settings.built else typed_forms(word)
    if settings.wording.terms and " " in forms[-1]:  # `St. Louis` is stored as `st louis`
        forms.append(" ".join(filter(None, (part.strip(punctuation) for part in forms[-1].split()))))
    phrases = [forms[-1]]
    if settings.reading.has_word_rule:
        phrases = list(_without_clitics(forms[-1], language))
    forms += phrases
    if code := settings.wording.lemmatize:
        check_language(code)
        for phrase in phrases:
            for as_noun in (True, False) if language.capital_nouns else (False,):
                parts = (part[:1].upper() + part[1:] if as_noun else part for part in phrase.split())
                forms.append(" ".join(stored_lemma(p, code, keep_case, language, as_noun) for p in parts))
    if language.dotless_i:  # `Istanbul`, from a keyboard with no İ
        forms.append(normal_form(word.strip(), keep_case=keep_case, respell=True))
    return list(dict.fromkeys(forms))


def _without_clitics(typed: str, language: Language) -> Iterator[str]:
    """`l'état` may be the term `l' état`, or else it is `état`."""
    words = _words_in(typed, language)
    yield " ".join(words)
    if len(words) > 1 and " " not in typed:
        yield next(word for word in words if not word.endswith("'") or word is words[-1])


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
def stored_lemma(word: str, code: str, keep_case: bool, language: Language, begins: bool = False) -> str:
    """The lemma from the dictionary `code`. A word that `begins` a sentence has a capital whatever it is."""
    if language.capital_nouns and not keep_case and word.isupper():
        word, begins = word.capitalize(), True
    if begins and (verb := lemmatize([word.lower()], code)[0]) in language.auxiliaries.split():
        return verb
    lemma = lemmatize([word], code, keep_case=keep_case or language.dotless_i)[0]
    return normal_form(lemma, keep_case=keep_case, language=language)


# Stop words


def stop_list(language: str) -> set[str] | None:
    """A language's stop words, if it has a list."""
    import stopwordsiso

    code = _STOP_LIST_CODES.get(language.lower(), language.lower())
    return stopwordsiso.stopwords(code) if stopwordsiso.has_lang(code) else None


def unknown_stop_list(typed: str) -> WordkinError:
    import stopwordsiso

    languages = " ".join(sorted(stopwordsiso.langs()))
    return WordkinError(
        f"--stop-words {typed!r} is neither a file nor a language, nor `auto`. Languages: {languages}."
    )


def own_stop_list(language: str | None) -> set[str]:
    """The list that `--stop-words auto` means."""
    if language is None:
        raise WordkinError("--stop-words auto needs the text's language, which is unclear. Give --language.")
    if not (listed := stop_list(language)):
        raise WordkinError(f"There is no stop list for the language {language!r}. Give --stop-words a file.")
    return listed


def stored_stop_words(words: Iterable[str], settings: Tokenizing) -> tuple[str, ...]:
    """A stop list as a model holds it. With `le` or `l` it has `l'`, and with `n'hi` it has `n'` and `hi`."""
    language = language_of(settings)
    stops = {normal_form(w, keep_case=settings.keep_case, respell=True, language=language) for w in words}
    if settings.has_word_rule:
        stops.update(*[_words_in(word, language) for word in stops if " " not in word])
    for stem in language.elided.split():
        if any(stem + vowel in stops for vowel in ("", "a", "e", "i", "o")):
            stops.add(f"{stem}'")
    stops.update(tied for tied in language.enclitics.split() if tied[0] == "'" and f"e{tied[1:]}" in stops)
    return tuple(sorted(stops))


def stopped_forms(settings: Settings) -> list[str]:
    """The stored words that a model's stop list leaves out."""
    words = list(settings.vocabulary.stop_words)
    if settings.reading.keep_case:  # `The` begins a sentence, but `US` and `IT` are other words
        capitals = {"i": "İ"} if language_of(settings.reading).dotless_i else {}
        words += [capitals.get(word[:1], word[:1].upper()) + word[1:] for word in words]
    return words + [word.replace("'", "\u2019") for word in words]
