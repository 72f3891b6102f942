"""The models of §3 and the two that §5 leaves to future work: their nouns, their options and their neighbours."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.evaluation.nouns import is_mostly_noun, neighbors_among
from wordkin.runtime.progress import stage
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.settings import ContextStudySettings
from wordkin.studies.material import CONTENT_WORDS, Keywords, Material
from wordkin.studies.steps import Saved, Steps

CUT_OFFS = {1: None, 3: 3, 5: 5, 10: 5, 20: 5}  # for each window, the least count that a cell keeps
SECOND = "-order-2"

_FEW_TOKENS, _FEW_DOCUMENTS = 1_000_000, 100

_WINDOWS = {f"window-{size}": {"window": size, "min_pair_count": least} for size, least in CUT_OFFS.items()}
_SYNTAX = {"context": "syntax", "relations": "peirsman"}

ELEVEN: dict[str, dict[str, Any]] = {
    "syntax": _SYNTAX,
    **_WINDOWS,
    **{name + SECOND: options | {"order": 2} for name, options in _WINDOWS.items()},
}
_FUTURE: dict[str, dict[str, Any]] = {
    "syntax" + SECOND: _SYNTAX | {"order": 2},
    "document": {"context": "document"},
}
MODELS = ELEVEN | _FUTURE


def family(model: str) -> str:
    return "second order" if model.endswith(SECOND) else model.partition("-")[0]


@dataclass(frozen=True)
class Census:
    nouns: list[str]  # most frequent first
    words: int  # how many words a model needs to have them all
    tokens: int
    documents: int
    options: dict[str, Any]  # those that decide what a word is


def take_census(
    steps: Steps,
    material: Material,
    net: WordNet,
    net_identity: str,
    settings: ContextStudySettings,
    stops: list[str],
) -> Census:
    """The most frequent nouns: by their tags, or in raw text those that the wordnet has mostly as nouns."""
    options = material.wording(net.language) | {"min_count": settings.min_count, "stop_words": stops}
    if material.is_parsed:
        options["pos"] = "NOUN"
    key = "census", material.identity, net_identity, settings.nouns, options
    return Census(
        **steps.run(key, lambda: _count_nouns(material, net, settings.nouns, options)), options=options
    )


def _count_nouns(material: Material, net: WordNet, most: int, options: Keywords) -> Saved:
    [(_, space)] = material.build({"nouns": {**options, "window": 1, "max_contexts": 1}})
    wanted = (row for row, word in enumerate(space.words) if material.is_parsed or is_mostly_noun(net, word))
    rows = list(islice(wanted, most))
    nouns = [space.words[row] for row in rows]
    if (known := int(net.has(nouns, "n").sum())) < 2:
        raise WordkinError(
            f"{net.title} has too few of the corpus's frequent nouns ({known}). "
            "Use a wordnet in its language, lower --min-count, or add text."
        )
    sizes = {name: space.model.summary[name] for name in ("tokens", "documents")}
    return {"nouns": nouns, "words": rows[-1] + 1, **sizes}


def fitted(settings: ContextStudySettings, census: Census, notes: list[str]) -> ContextStudySettings:
    """The settings for this corpus. Each departure from the paper adds a note."""
    cut_offs, unit = settings.cut_offs, settings.unit
    if len(census.nouns) < settings.nouns:
        notes.append(
            f"The study has {len(census.nouns):,} nouns, not {settings.nouns:,}: "
            f"no more occur at least {settings.min_count:,} times."
        )
    if cut_offs is None:
        cut_offs = census.tokens >= _FEW_TOKENS
    if settings.cut_offs is None and not cut_offs:
        notes.append(
            f"With under {_FEW_TOKENS:,} tokens, the paper's cut-offs would leave most nouns with no "
            "context, so there are none. --cut-offs applies them."
        )
    if unit is None:
        unit = "document" if census.documents >= _FEW_DOCUMENTS else "sentence"
    if settings.unit is None and unit == "sentence":
        notes.append(
            f"With under {_FEW_DOCUMENTS} documents, the document model counts sentences. --unit overrides this."
        )
    return replace(settings, nouns=len(census.nouns), cut_offs=cut_offs, unit=unit)


def model_options(
    settings: ContextStudySettings, census: Census, *, parsed: bool
) -> dict[str, dict[str, Any]]:
    """The build options of each model that the corpus allows."""
    shared = census.options | {"max_words": census.words, "max_contexts": settings.max_contexts}
    own: dict[str, dict[str, Any]] = {
        "window": {"context_pos": CONTENT_WORDS} if parsed else {},
        # The stop list is for bags of words. Without it, there are more nouns to make room for.
        "syntax": {"stop_words": None, "max_words": census.words + len(census.options["stop_words"])},
        # The longest documents are not the most telling, as the most frequent words are.
        "document": {"max_contexts": None, "unit": settings.unit},
    }
    uncut = {} if settings.cut_offs else {"min_pair_count": None}
    return {
        name: shared | options | own[options.get("context", "window")] | uncut
        for name, options in MODELS.items()
        if parsed or options.get("context") != "syntax"
    }


def find_neighbors(
    steps: Steps,
    identity: object,
    source: Callable[[], AbstractContextManager[Material]],
    models: Mapping[str, Keywords],
    nouns: list[str],
    **search: Any,
) -> dict[str, np.ndarray]:
    """For each model and noun, its neighbours' places among the nouns, padded with -1.

    The corpus, which `identity` stands for, is read only if some model is not done yet, and then once.
    """
    keys = {name: ("neighbors", identity, options, nouns, search) for name, options in models.items()}
    done = {name: saved for name, key in keys.items() if (saved := steps.find(key)) is not None}
    if missing := {name: options for name, options in models.items() if name not in done}:
        with source() as material, stage("Building and searching the models", len(missing)) as advance:
            for name, space in material.build(missing):
                done[name] = steps.run(keys[name], partial(_search, space, nouns, material.threads, **search))
                del space  # or two models would be held at once
                advance(1)
    return {name: done[name]["neighbors"] for name in models}


def _search(space: Space, nouns: list[str], threads: int, *, k: int, **scoring: Any) -> Saved:
    return {
        "neighbors": neighbors_among(space.using(threads=threads, **scoring), nouns, k)[0].astype(np.int32)
    }
