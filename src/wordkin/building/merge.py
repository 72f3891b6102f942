"""Combining models, so that new text can be added without reading the old."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

import numpy as np

from wordkin import keywords
from wordkin.building.assembly import assemble
from wordkin.building.merged_evidence import MergedEvidence
from wordkin.building.overlap import check_apart
from wordkin.building.session import Session
from wordkin.errors import WordkinError
from wordkin.io.output import PathLike, refuse_inputs
from wordkin.model.given import MAX_COUNT, model_from_counts
from wordkin.model.model import Model
from wordkin.model.store import load_model
from wordkin.options import declared, flag, with_options
from wordkin.scorers.space import Space
from wordkin.settings import FileSettings, Resources

_MAY_DIFFER = ("mergeable", *declared(FileSettings))


@with_options
def merge(
    models: Iterable[Space | PathLike],
    *,
    output: PathLike | None = None,
    force: bool = False,
    **options: Unpack[keywords.MergeOptions],
) -> Space:
    """The model that one build of all the models' text would give, in that order.

    They must have the same settings, and have lost no counts to cut-offs or be built with `mergeable=True`.
    No text may be in two of them.
    """
    listed = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    if not listed:
        raise WordkinError("There are no models to merge. Give a list of them.")
    if output is not None:
        refuse_inputs(output, [path for path in listed if isinstance(path, str | os.PathLike)])
    session = Session(output=output, force=force, resources=Resources.pick(options))
    loaded = [item.model if isinstance(item, Space) else load_model(item) for item in listed]  # type: ignore[arg-type]
    names = _names(loaded)
    _check_alike(loaded, names)
    try:
        held = check_apart(loaded, names)
    except (LookupError, TypeError) as error:
        raise WordkinError("A model's list of sources is damaged. Build it again.") from error
    barriers = frozenset(barrier for model in loaded for barrier in model.barriers)
    if not loaded[0].settings.built:
        return session.deliver(replace(_sum_given(loaded), summary=held, barriers=barriers))
    recipe = replace(loaded[0].settings, mergeable=any(model.settings.mergeable for model in loaded))
    blend = next((model.blend for model in loaded if model.blend is not None), None)
    with session.workers() as workers:
        try:
            merged = assemble(MergedEvidence.of(loaded, workers), recipe, workers, blend)
            return session.deliver(replace(merged, summary={**merged.summary, **held}, barriers=barriers))
        except (LookupError, ValueError, TypeError) as error:
            raise WordkinError("A model's counts do not match its settings. Build it again.") from error


def _names(models: list[Model]) -> list[str]:
    return [f"model {i}" if model.path is None else model.path.name for i, model in enumerate(models, 1)]


def _check_alike(models: list[Model], names: list[str]) -> None:
    first = models[0].settings.to_json()
    for name, model in zip(names, models, strict=True):
        own = model.settings.to_json()
        if bool(own) != bool(first):
            raise WordkinError(
                f"Of {names[0]} and {name}, only one was built from text, so they do not merge."
            )
        for option in (option for option in first if option not in _MAY_DIFFER):
            one, other = first[option], own[option]
            if option == "parser" and one and other:  # a folder has several spellings
                one, other = os.path.realpath(one), os.path.realpath(other)
            if one != other:
                raise WordkinError(
                    f"{names[0]} and {name} differ in {flag(option)}: {one!r:.50} and {other!r:.50}. "
                    "Only models built with the same settings merge."
                )
    for name, model in zip(names, models, strict=True):
        if model.settings.wording.find_terms:
            raise WordkinError(
                f"{name} was built with --find-terms, which depends on all the text. Use --terms."
            )
        if model.settings.built and not model.summary.get("mergeable"):
            raise WordkinError(
                f"{name} lost counts to cut-offs such as --min-count {model.settings.vocabulary.min_count}, "
                "so a merge would be wrong. Build it again with --mergeable."
            )


def _sum_given(models: list[Model]) -> Model:
    """Models from counts keep their words and contexts as given, in the order in which they first appear."""
    from scipy.sparse import csr_array

    if len({model.primary.relations is None for model in models}) > 1:
        raise WordkinError("Only some of the models have relations for their contexts, so they do not merge.")
    words: dict[str, int] = {}
    contexts: dict[tuple[str, str], int] = {}
    parts = []
    for model in models:
        view, cells = model.primary, model.primary.counts.to_scipy().tocoo()
        labelled = zip(view.contexts, view.relations or view.contexts, strict=True)
        rows = np.array([words.setdefault(word, len(words)) for word in model.words])
        columns = np.array([contexts.setdefault(context, len(contexts)) for context in labelled])
        parts.append((cells.data, (rows[cells.row], columns[cells.col])))
    total = csr_array((len(words), len(contexts)), dtype=np.int64)
    for part in parts:
        total = total + csr_array(part, total.shape)
        if not ((total.data > 0) & (total.data <= MAX_COUNT)).all():
            raise WordkinError("A merged count would be over 2^62, the limit. Scale the counts down.")
    names, relations = zip(*contexts, strict=True)
    return model_from_counts(total, words, names, None if models[0].primary.relations is None else relations)
