"""Why a model lacks a word, and the way out. The causes are tried from the most certain to the least."""

from wordkin.corpus.formats import format_named
from wordkin.corpus.forms import guessed_lemmas
from wordkin.corpus.language import stop_list
from wordkin.errors import some_of
from wordkin.model.model import Model
from wordkin.options import flag
from wordkin.tags import TAGS, find_tag

TAGGED_WAY_OUT = "sketch, lines and examples take --pos; for the rest, build with --split-pos."


def cause_of_absence(model: Model, word: str) -> str:
    if not model.settings.built:
        return ""
    form = model.spellings(word)[-1]
    causes = _stopped, _tagged, _phrase, _inflected, _divided, _function_word
    return next(filter(None, (cause(model, form) for cause in causes)), None) or _left_out(model)


def _lemmas(model: Model, form: str) -> list[str]:
    """Those that the form would have been counted as."""
    settings = model.settings
    return (
        guessed_lemmas(form, settings.reading) if settings.folds_forms or settings.has_parsed_lemmas else []
    )


def _stopped(model: Model, form: str) -> str | None:
    stopped = not {form, *_lemmas(model, form)}.isdisjoint(model.settings.vocabulary.stop_words)
    return "It is on the stop list." if stopped else None


def _tagged(model: Model, form: str) -> str | None:
    stem, _, spelling = form.rpartition("/")
    if not stem or find_tag(spelling) is None:
        return None
    if model.settings.wording.split_pos:
        names = (f"{spelled}/{tag}" for spelled in model.spellings(stem) for tag in TAGS)
        readings = [name for name in names if name in model.index]
        return f"It has {some_of(readings)}." if readings else None
    if model.tags is None:
        return f"It has no parts of speech, which need a parse (--parser). Ask for {stem!r}."
    return f"It counts all parts of speech of {stem!r} as one word. {TAGGED_WAY_OUT}"


def _phrase(model: Model, form: str) -> str | None:
    if " " not in form:
        return None
    return "A phrase is one word only if the build had it in --terms, or found it with --find-terms. `lines` finds any."


def _inflected(model: Model, form: str) -> str | None:
    if not model.settings.has_parsed_lemmas:
        return None
    lemmas = [lemma for lemma in _lemmas(model, form) if lemma != form]
    if model.settings.primary.context == "syntax" and "be" in (form, *lemmas):
        return "It counts lemmas, and a model of syntax leaves out the verb 'be'. `lines` finds it."
    known = next((lemma for lemma in lemmas if model.find(lemma) is not None), None)
    return known and f"It counts lemmas, so ask for {known!r}."


def _divided(model: Model, form: str) -> str | None:
    """A parse comes with tokens of its own."""
    reading = model.settings.reading
    formats = {source.get("format", "text") for source in model.sources}
    if form.isalnum() and form.isascii() and reading.token_pattern is None:
        return None
    if reading.parser or model.tags or any(format_named(name).parsed for name in formats):
        return None
    from wordkin.corpus.tokenizer import tokenize

    chunk = tokenize(form.encode(errors="replace"), reading)[0]
    tokens = chunk.types.take(chunk.ids).to_pylist()
    if tokens == [form]:
        return None
    read = f"reads it as {some_of(tokens)}" if tokens else "finds no word in it"
    advice = "A * is no wildcard here." if "*" in form else "`lines` finds it as it is written."
    return f"The tokenizer {read} (see --token-pattern). {advice}"


def _function_word(model: Model, form: str) -> str | None:
    language = model.settings.reading.language
    if model.settings.primary.context != "syntax" or form not in ((language and stop_list(language)) or ()):
        return None
    return "A model of syntax has only nouns, verbs, adjectives and adverbs. `lines` finds any word."


def _left_out(model: Model) -> str:
    vocabulary = model.settings.vocabulary
    causes = [
        f"The build's {flag(name)} leaves words out."
        for name in ("pos", "max_words")
        if getattr(vocabulary, name)
    ]
    if vocabulary.min_count > 1:
        causes.insert(
            0, f"Rare words are left out: those seen under {vocabulary.min_count} times (--min-count)."
        )
    return " ".join([*causes, "`lines` finds any word of the corpus."]) if causes else ""
