"""From the options that a user gave to a recipe. They are checked here, before any text is read."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from wordkin.building.presets import PRESETS, Preset
from wordkin.building.recipe import Recipe, Reduction, Wording, pick
from wordkin.corpus.chunk import TAGS
from wordkin.corpus.normal import normal_form
from wordkin.corpus.settings import ReadingSettings
from wordkin.counting.relations import RelationSet
from wordkin.counting.settings import CONTEXT_OPTIONS, ContextSettings, VocabularySettings, check_applies
from wordkin.errors import WordkinError, check_choice
from wordkin.io.lists import read_word_list
from wordkin.model.privacy import barriers_to
from wordkin.scorers.recipe import PLAIN_REDUCED, PRIMARY

_GROUPS = (ContextSettings, VocabularySettings, ReadingSettings, Wording, Reduction)
DEFAULTS = {"preset": None, "mergeable": False} | {f.name: f.default for g in _GROUPS for f in fields(g)}

_CLASHES = (
    ("lemmas", "lemmatize", "the first takes a parse's lemmas, and the second a dictionary's"),
    ("mergeable", "find_terms", "which terms are found depends on all the text; list them with --terms"),
    ("preset", "dimensions", "a preset has its own scoring"),
    *(("preset", option, "a preset chooses the contexts") for option in CONTEXT_OPTIONS),
)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def make_recipe(options: Mapping[str, Any]) -> Recipe:
    """None and False mean that an option was not given."""
    for name, value in options.items():
        _check_known(name, value)
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    _check_together(given)
    reading = pick(ReadingSettings, _checked_readers(given))
    given |= {name: _tags(name, given[name]) for name in ("pos", "context_pos") if name in given}
    lists = (given.get(option) for option in ("stop_words", "terms"))
    paths = (Path(path).expanduser() for path in lists if isinstance(path, str | os.PathLike))
    barriers = barriers_to(path for path in paths if not os.path.isdir(path))  # noqa: PTH112 (`en` may be both)
    if "stop_words" in given:
        given["stop_words"] = _stop_words(given["stop_words"], reading)
    if "terms" in given:
        given["terms"] = sorted(set(_listed("terms", given["terms"], reading)))
    preset_name, preset = _preset(given)
    limits = {option: given[option] for option in ("max_contexts", "min_pair_count") if option in given}
    return Recipe(
        reading=reading,
        wording=pick(Wording, given),
        vocabulary=pick(VocabularySettings, given),
        views={n: replace(view, **limits) for n, view in {PRIMARY: preset.primary, **preset.views}.items()},
        reduction=pick(Reduction, given),
        preset=preset_name,
        mergeable="mergeable" in given,
        scoring=preset.scoring,
        barriers=barriers,
    )


def _check_known(name: str, value: object) -> None:
    if name not in DEFAULTS:
        near = difflib.get_close_matches(name, DEFAULTS, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(DEFAULTS)}."
        raise WordkinError(f"Unknown build option {name!r}. {advice}")
    if DEFAULTS[name] is False and not isinstance(value, bool | None):
        raise WordkinError(f"{name} must be True or False, not {value!r}.")


def _check_together(given: dict[str, Any]) -> None:
    for one, other, reason in _CLASHES:
        if one in given and other in given:
            raise WordkinError(f"{flag(one)} and {flag(other)} do not go together: {reason}. Give one.")
    for option in "exponent", "seed":
        if option in given and "dimensions" not in given:
            raise WordkinError(f"{flag(option)} is for a reduced space. Add --dimensions 300.")


def _checked_readers(given: dict[str, Any]) -> dict[str, Any]:
    if "lemmatize" in given:
        from wordkin.corpus.lemmas import check_language

        check_language(given["lemmatize"])
    if "parser" not in given:
        return given
    from wordkin.corpus.parsing import check_parser

    if not isinstance(given["parser"], str | os.PathLike):
        raise WordkinError(
            f"parser must be the name or folder of a spaCy model, not {given['parser']!r:.40}."
        )
    parser = os.path.expanduser(given["parser"])  # noqa: PTH111
    check_parser(parser)
    return given | {"parser": str(Path(parser).absolute()) if Path(parser).exists() else parser}


def _preset(given: dict[str, Any]) -> tuple[str | None, Preset]:
    chosen = {name: given[name] for name in CONTEXT_OPTIONS if name in given}
    if not chosen and "dimensions" not in given:
        name = given.get("preset", "default")
        check_choice("preset", name, PRESETS)
        return name, PRESETS[name]
    implied = (
        "syntax"
        if {"relations", "drop_relation"} & chosen.keys()
        else "document"
        if "unit" in chosen
        else None
    )
    context = chosen.setdefault("context", implied or "window")
    if "relations" in chosen:
        chosen["relations"] = str(RelationSet.named(chosen["relations"]))
    view = ContextSettings(**chosen)
    for option in chosen:
        check_applies(option, context)
    for option in "lemmatize", "terms", "find_terms":
        if context == "syntax" and option in given:
            raise WordkinError(
                f"{flag(option)} does not apply to --context syntax, whose words the parse gives."
            )
    if context == "document" and "context_pos" in given:
        raise WordkinError(
            "--context-pos does not apply to --context document, whose contexts are not words."
        )
    return None, Preset(view, scoring=PLAIN_REDUCED if "dimensions" in given else {})


def _tags(option: str, given: object) -> list[str]:
    text = given if isinstance(given, str) or not isinstance(given, Iterable) else ",".join(map(str, given))
    tags = sorted(set(re.split(r"[\s,]+", str(text).strip().upper())))
    for tag in tags:
        check_choice(f"part of speech for {flag(option)}", tag, [tag for tag in TAGS if tag != "PUNCT"])
    return tags


def _stop_words(given: object, reading: ReadingSettings) -> list[str]:
    import stopwordsiso

    if isinstance(given, str) and not Path(given).expanduser().is_file():
        if stopwordsiso.has_lang(given.lower()):
            given = stopwordsiso.stopwords(given.lower())
        elif not Path(given).exists():
            languages = " ".join(sorted(stopwordsiso.langs()))
            raise WordkinError(
                f"--stop-words {given!r} is neither a file nor a language. Languages: {languages}."
            )
    words = _listed("stop_words", given, reading)
    return sorted({normal_form(word, keep_case=reading.keep_case, respell=True) for word in words})


def _listed(option: str, given: object, reading: ReadingSettings) -> list[str]:
    """The words of a file, or of a list."""
    if isinstance(given, str | os.PathLike):
        try:
            return read_word_list(given)
        except WordkinError:  # a list beside a corpus in another encoding may be in either
            return read_word_list(given, encoding=reading.encoding)
    words: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(word, str) for word in words):
        raise WordkinError(f"{option} must be a file or a list of strings, not {given!r:.40}.")
    return words
