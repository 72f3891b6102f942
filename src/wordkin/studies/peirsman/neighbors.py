"""The slow half of the study: choosing the nouns, and finding their neighbours in each model."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.evaluation.nouns import is_mostly_noun, neighbors_among
from wordkin.runtime.progress import stage
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.studies.arguments import Options
from wordkin.studies.material import Material
from wordkin.studies.steps import Saved, Steps


@dataclass(frozen=True)
class Census:
    nouns: list[str]  # most frequent first
    words: int  # how many words a model needs to have them all
    tokens: int
    documents: int
    options: dict[str, Any]  # those that decide what a word is


def take_census(material: Material, net: WordNet, most: int, options: Options) -> Saved:
    """The most frequent nouns: by their tags, or in raw text those that the wordnet has mostly as nouns."""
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


def find_neighbors(
    steps: Steps,
    identity: object,
    source: Callable[[], AbstractContextManager[Material]],
    models: Mapping[str, Options],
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
