"""Telling what a model holds and what it was made from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wordkin.corpus.formats import called
from wordkin.corpus.language import language_of
from wordkin.errors import WordkinError, counted, some_of
from wordkin.model.file_format import FORMAT_VERSION, MANIFEST
from wordkin.model.model import Model
from wordkin.results import Table
from wordkin.settings import APPLIES_TO, ContextSettings, ReadingSettings

_SOURCES_SHOWN = 50
_ITEMS_SHOWN = 8  # of a list, such as the stop words


def closing_lines(model: Model) -> Iterator[str]:
    """What a build says when it ends."""
    summary, counts = model.summary, model.primary.counts
    if "tokens" in summary:
        yield f"Read {counted(summary['tokens'], 'token')} in {counted(summary['documents'], 'document')}."
        yield from _ways_of_reading(model)
        yield from _language_lines(model.settings.reading)
        if summary["left_out"]:
            yield f"Left out: {_listed(summary['left_out'])}."
        listed = model.settings.wording.terms
        if missing := [term for term in listed if model.find(term) is None]:
            yield f"Of {counted(len(listed), 'listed term')}, the model lacks {len(missing):,}, such as {missing[0]!r}."
        by_words = model.settings.reading.has_word_rule
        if by_words and (cut := [term for term in listed if re.search(r"[+#&/@$%=*_]", term)]):
            yield f"The tokenizer drops the symbols in terms such as {cut[0]!r}. --token-pattern can keep them."
        if terms := _found_terms(model):
            yield f"Found {counted(len(terms), 'term')}, such as {', '.join(terms[:3])}."
        yield from _tuning(model)
    sizes = (
        counted(len(model.words), "word"),
        counted(counts.n_columns, "context"),
        counted(len(counts.data), "count"),
    )
    yield "The model has {}, {} and {}.".format(*sizes)
    if not model.words:
        yield "That is too little text for a model of its own, but `wordkin merge` can add it to another."
    elif not len(counts.data):
        yield "No word has a context. If each line holds one word, try --document file or paragraph."


def _ways_of_reading(model: Model) -> Iterator[str]:
    fields: dict[str, dict[str, None]] = defaultdict(dict)
    for source in model.sources:
        fields[source.get("document", source["format"])] |= dict.fromkeys(source.get("fields_read", ()))
    for way, count in model.summary["read_as"].items():
        how = called(way)
        if way == "paragraph" and model.settings.reading.document is None:
            how = "hard-wrapped prose, a document in each paragraph (words rejoined at line ends; see --document)"
        elif names := list(fields[way]):
            how += f", with the text in the {'field' if len(names) == 1 else 'fields'} {some_of(names)}"
        yield f"Read {counted(count, 'file')} as {how}."


def _language_lines(reading: ReadingSettings) -> Iterator[str]:
    if reading.language is None:
        yield "Language: none recognised (--language names it)."
    else:
        yield f"Language: {reading.language} (--language names another)."
    if reading.segmenter == "spaces":
        yield "The text has spaces between its words already, so they are kept (see --segmenter)."
    elif reading.segmenter is not None:
        yield f"Found the words with {reading.segmenter} (see --segmenter)."
    elif language_of(reading).segmenter and reading.has_word_rule and reading.parser is None:
        yield "Each character is a word. Whole words need --segmenter jieba, from wordkin's 'chinese' extra."


def _found_terms(model: Model) -> list[str]:
    """Without their inflections."""
    return [term for term in model.summary.get("found_terms", ()) if term not in model.folded]


def _tuning(model: Model) -> Iterator[str]:
    summary = model.summary
    if repeated := summary.get("repeated"):
        share = repeated / summary["tokens"]
        yield f"Repeated passages count once: {counted(repeated, 'token')} ({share:.1%}) had come before."
    if model.forms:
        yield (
            f"Folded {counted(len(model.forms), 'form')}, such as {model.forms[0]!r} into "
            f"{model.lemmas[0]!r}. --keep-forms keeps them apart."
        )
    if least := summary.get("least_count"):
        yield f"Forms seen under {least:,} times are left out, as there are so many. --max-words allows more."


def facts(model: Model) -> Table:
    """What `wordkin info` prints."""
    try:
        names, values = zip(*_facts(model), strict=True)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise WordkinError(f"The model {model.path} is damaged: its description cannot be read.") from None
    return Table({"property": names, "value": values})


def _facts(model: Model) -> Iterator[tuple[str, Any]]:
    yield "format_version", model.format_version or FORMAT_VERSION
    yield "words", len(model.words)
    yield "contexts", len(model.primary.contexts)
    yield "cells", len(model.primary.counts.data)
    yield from (
        (name, model.summary[name]) for name in ("tokens", "documents", "repeated") if name in model.summary
    )
    if model.forms:
        yield "folded_forms", len(model.forms)
    if model.path is not None:
        yield "bytes", sum(file.stat().st_size for file in model.path.iterdir())
    yield "default_scoring", _default_scoring(model)
    settings, hidden = model.settings, {"views", "rules", "language"}
    if settings.built:
        hidden |= _not_in_use(settings.primary)
    if settings.reduction.dimensions is None:
        hidden |= {"exponent", "seed"}
    mergeable = "yes" if model.summary.get("mergeable", True) else "no"
    yield from _shown({**settings.to_json(), "mergeable": mergeable}, hidden)
    if settings.built and settings.reading.rules > 1:
        yield "language", f"{settings.reading.language or 'none'} (a build's --language names another)"
    for name, view in model.views.items():
        own = settings.views[name]
        shown = ", ".join(f"{option} {value}" for option, value in _shown(vars(own), _not_in_use(own)))
        yield f"view {name}", f"{shown}; {len(view.contexts):,} contexts, {len(view.counts.data):,} cells"
    if terms := _found_terms(model):
        yield "found_terms", len(terms)
    if model.summary.get("left_out"):
        yield "left_out", _listed(model.summary["left_out"])
    for source in model.sources[:_SOURCES_SHOWN]:
        way = source.get("document", source["format"])
        path = "/".join([source["path"], *(member[0] for member in source.get("within", ()))])
        yield "source", f"{path} ({way}, {source['bytes']:,} bytes, sha256 {source['sha256'][:12]})"
    if len(model.sources) > _SOURCES_SHOWN:
        yield "more_sources", f"{len(model.sources) - _SOURCES_SHOWN:,}, listed in {MANIFEST}"


def _default_scoring(model: Model) -> str:
    if model.blend is None:
        return "cosine in the reduced space" if "reduced" in model.arrays else "cosine on ppmi"
    blend = model.blend.among(len(model.words))
    terms = [f"{share:g} × {name}" for name, share in blend.shares.items()]
    if "reduced" in model.arrays:
        terms.append(f"{blend.reduced_share:g} × reduced ({model.arrays['reduced'].shape[-1]} dimensions)")
    weighting = f"ppmi with cds {blend.cds:g} and shift {blend.shift:g}"
    if blend.cells:
        weighting += f", on each word's {blend.cells} best contexts; names set back by {blend.set_back:g}"
    return f"cosines scaled for crowding, {' + '.join(terms)}; {weighting}"


def _not_in_use(view: ContextSettings) -> set[str]:
    """The options that say nothing about this view."""
    names = {name for name, contexts in APPLIES_TO.items() if view.context not in contexts}
    return names | {"order"} if view.order == 1 else names


def _shown(options: dict[str, Any], hidden: set[str]) -> Iterator[tuple[str, Any]]:
    """The options that are set, with their values as a person reads them."""
    for name, value in options.items():
        if name in hidden or value is None or value is False or value == ():
            continue
        if value is True:
            yield name, "yes"
        elif isinstance(value, tuple):
            rest = f", ... ({len(value):,})" if len(value) > _ITEMS_SHOWN else ""
            yield name, ", ".join(value[:_ITEMS_SHOWN]) + rest
        else:
            yield name, value


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
