"""From the options that a user gave to a model's settings. They are checked here, before any text is read."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordkin.corpus.language import (
    AUTO_STOP_WORDS,
    check_language,
    language_code,
    own_stop_list,
    stop_list,
    stored_stop_words,
    unknown_stop_list,
)
from wordkin.corpus.subcorpus import conditions
from wordkin.counting.syntax_relations import RelationSet
from wordkin.errors import WordkinError, import_extra
from wordkin.io.lists import read_stop_list, read_word_list
from wordkin.model.model import Barriers
from wordkin.model.store import barriers_to
from wordkin.options import declared, flag, given, unknown_option
from wordkin.settings import (
    APPLIES_TO,
    PRESETS,
    PRIMARY,
    BuildOptions,
    ContextSettings,
    ModelKind,
    ReadingSettings,
    Reduction,
    Resources,
    Settings,
    VocabularySettings,
    Wording,
)

_CONTEXT_OPTIONS = ("context", *APPLIES_TO)  # with none of these, a preset is built
_CLASHES = (
    ("lemmas", "lemmatize", "the first takes a parse's lemmas, and the second a dictionary's"),
    ("mergeable", "find_terms", "which terms are found depends on all the text; list them with --terms"),
    ("preset", "dimensions", "a preset has its own scoring"),
    *(("preset", option, "a preset chooses the contexts") for option in _CONTEXT_OPTIONS),
)


def make_settings(options: Mapping[str, Any]) -> Settings:
    """What depends on the text's language is left for `in_language`."""
    chosen = given(options)
    known = [name for name in declared(BuildOptions) if name not in declared(Resources)]
    for name in chosen.keys() - known:
        raise unknown_option(name, known, "a model")
    _check_together(chosen)
    if "language" in chosen:
        chosen["language"] = language_code(chosen["language"])
    if "lemmatize" in chosen:
        check_language(chosen["lemmatize"])
        chosen.setdefault("language", chosen["lemmatize"])
    if chosen.get("segmenter") == "jieba":
        import_extra("rjieba", "chinese")
    if "parser" in chosen:
        chosen["parser"] = _parser(chosen["parser"])
        if _view(chosen).context == "syntax":
            from wordkin.counting.syntax import check_parser_labels

            check_parser_labels(chosen["parser"], "a window with --lemmas, which needs no relations")
    reading = ReadingSettings.pick(chosen)
    if "stop_words" in chosen:
        chosen["stop_words"] = tuple(_stop_words(chosen["stop_words"], reading))
    if "terms" in chosen:
        chosen["terms"] = tuple(sorted(set(_listed("terms", chosen["terms"], reading))))
    if chosen.keys().isdisjoint({*_CONTEXT_OPTIONS, "dimensions"}):
        chosen.setdefault("preset", "default")
    kind = ModelKind.pick(chosen)
    views = {PRIMARY: _view(chosen)} if kind.preset is None else PRESETS[kind.preset].views
    limits = {name: chosen[name] for name in ("max_contexts", "min_pair_count") if name in chosen}
    return Settings(
        preset=kind.preset,
        mergeable=kind.mergeable,
        where=conditions(chosen.get("where", ())),
        reading=reading,
        wording=Wording.pick(chosen),
        vocabulary=VocabularySettings.pick(chosen),
        views={name: replace(view, **limits) for name, view in views.items()},
        reduction=Reduction.pick(chosen),
    )


def in_language(settings: Settings, reading: ReadingSettings) -> Settings:
    """The settings of a corpus whose `reading` has its language decided."""
    listed = settings.vocabulary.stop_words
    stop_words = stored_stop_words(
        own_stop_list(reading.language) if listed == AUTO_STOP_WORDS else listed, reading
    )
    return replace(settings, reading=reading, vocabulary=replace(settings.vocabulary, stop_words=stop_words))


def sharing_language(models: Mapping[str, Settings]) -> dict[str, Settings]:
    """Models of one corpus. If some of them name or imply its language, that holds for the others."""
    language = next(filter(None, (settings.reading.language for settings in models.values())), None)
    return {
        name: replace(own, reading=replace(own.reading, language=own.reading.language or language))
        for name, own in models.items()
    }


def barriers_of_lists(options: Mapping[str, Any]) -> Barriers:
    """A model holds its stop list and terms, so it is no more readable than their files."""
    lists = (options.get(name) for name in ("stop_words", "terms"))
    paths = (Path(path).expanduser() for path in lists if isinstance(path, str | os.PathLike))
    return barriers_to(path for path in paths if not path.is_dir())  # `en` may be a language and a folder


def _check_together(chosen: dict[str, Any]) -> None:
    for one, other, reason in _CLASHES:
        if one in chosen and other in chosen:
            raise WordkinError(f"{flag(one)} and {flag(other)} do not go together: {reason}. Give one.")
    for name in "exponent", "seed":
        if name in chosen and "dimensions" not in chosen:
            raise WordkinError(f"{flag(name)} is for a reduced space. Add --dimensions 300.")


def _parser(named: object) -> str:
    from wordkin.corpus.spacy_parser import check_parser

    if not isinstance(named, str | os.PathLike):
        raise WordkinError(f"parser must be the name or folder of a spaCy model, not {named!r:.40}.")
    parser = os.path.expanduser(named)  # noqa: PTH111
    check_parser(parser)
    return str(Path(parser).absolute()) if Path(parser).exists() else parser


def _view(chosen: dict[str, Any]) -> ContextSettings:
    own = {name: chosen[name] for name in _CONTEXT_OPTIONS if name in chosen}
    if "relations" in own or "drop_relation" in own:
        own.setdefault("context", "syntax")
    elif "unit" in own:
        own.setdefault("context", "document")
    if "relations" in own:
        own["relations"] = str(RelationSet.named(own["relations"]))
    view = ContextSettings(**own)
    view.check_applies(own)
    for name in "lemmatize", "terms", "find_terms":
        if view.context == "syntax" and name in chosen:
            raise WordkinError(
                f"{flag(name)} does not apply to --context syntax, whose words the parse gives."
            )
    if view.context == "document" and "context_pos" in chosen:
        raise WordkinError(
            "--context-pos does not apply to --context document, whose contexts are not words."
        )
    return view


def _stop_words(typed: object, reading: ReadingSettings) -> list[str]:
    if isinstance(typed, str) and not Path(typed).expanduser().is_file():
        if typed.lower() == "auto":
            return list(AUTO_STOP_WORDS)
        if listed := stop_list(typed):
            typed = listed
        elif not Path(typed).exists():
            raise unknown_stop_list(typed)
    if isinstance(typed, str | os.PathLike):
        return read_stop_list(typed, encoding=reading.encoding)
    return sorted(_listed("stop_words", typed, reading))


def _listed(option: str, typed: object, reading: ReadingSettings) -> list[str]:
    """The words of a file, or of a list."""
    if isinstance(typed, str | os.PathLike):
        return read_word_list(typed, encoding=reading.encoding)
    words: list[Any] = list(typed) if isinstance(typed, Iterable) else [typed]
    if not all(isinstance(word, str) for word in words):
        raise WordkinError(f"{option} must be a file or a list of strings, not {typed!r:.40}.")
    return words
