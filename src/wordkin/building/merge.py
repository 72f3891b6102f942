"""Combining models, so that new text can be added without reading the old.

The models must have the same settings and no text in common. Their uncut counts then stand in for a corpus,
and the rest is a build.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np
import pyarrow as pa
import xxhash

from wordkin import kwargs
from wordkin.building.assembly import assemble
from wordkin.building.build import Session
from wordkin.building.variants import as_definitions
from wordkin.corpus.abbreviations import Definition
from wordkin.corpus.language import counted_alike
from wordkin.corpus.sources import BuildSummary, SourceRecord, identity
from wordkin.corpus.strings import StringTable, from_list
from wordkin.counting import windows
from wordkin.counting.countable import Columns, Counted, Request
from wordkin.counting.damping import DAMPED, ONCE, UNDAMPED, USAGE
from wordkin.counting.evidence import PatternRequest
from wordkin.counting.pairs import column_numbers, document_columns, syntax_columns, with_columns
from wordkin.counting.phrases import ADJACENT, places_in
from wordkin.counting.spills import CellSource, Finish, count_cells
from wordkin.counting.vocabulary import Selection, StoredTally, Tally
from wordkin.counting.windows import window_columns
from wordkin.counting.workers import Workers
from wordkin.errors import WordkinError
from wordkin.io.arrays import SLICE_BYTES, new_file, release, slices
from wordkin.io.output import refuse_inputs
from wordkin.io.paths import PathLike
from wordkin.model.model import MAX_COUNT, UNCUT, Model, View, model_from_counts
from wordkin.model.store import load_model
from wordkin.options import declared, flag, with_options
from wordkin.patterns import PAIRS, PATTERNS
from wordkin.scorers.space import Space
from wordkin.settings import ContextSettings, FileSettings, Resources
from wordkin.sparse import Rows, batches, widened

_MAY_DIFFER = ("mergeable", "where", "language", *declared(FileSettings))
_BATCH_CELLS = 1 << 19
_HELD = "merged_counts"  # in a summary: the fingerprints of the merged models that had no files to go by
_BOILERPLATE_BYTES = 100_000  # separate files may be alike up to this much in all, as licences are

_Record = Mapping[str, Any]


@with_options
def merge(
    models: Iterable[Space | PathLike],
    *,
    output: PathLike | None = None,
    force: bool = False,
    **options: Unpack[kwargs.MergeOptions],
) -> Space:
    """The model that one build of all the models' text would give, in that order.

    They must have the same settings, and have lost no counts to cut-offs or be built with `mergeable=True`.
    No text may be in two of them. A passage that several of them have counts once in each.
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
        held = _check_apart(loaded, names)
    except (LookupError, TypeError) as error:
        raise WordkinError("A model's list of sources is damaged. Build it again.") from error
    barriers = frozenset(barrier for model in loaded for barrier in model.barriers)
    if not loaded[0].settings.built:
        return session.save(replace(_sum_given(loaded), summary=held, barriers=barriers))
    settings = replace(loaded[0].settings, mergeable=any(model.settings.mergeable for model in loaded))
    shared = (text for text in settings.where if all(text in model.settings.where for model in loaded))
    settings = replace(settings, where=tuple(shared))
    settings = replace(settings, reading=replace(settings.reading, language=_main_language(loaded)))
    with session.workers() as workers:
        try:
            merged = assemble(CountableModels.of(loaded, workers), settings, workers)
            return session.save(replace(merged, summary={**merged.summary, **held}, barriers=barriers))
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
        _check_same_rules(models[0], model, f"{names[0]} and {name}")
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


def _check_same_rules(one: Model, other: Model, names: str) -> None:
    readings = one.settings.reading, other.settings.reading
    if readings[0].rules != readings[1].rules:
        raise WordkinError(
            f"{names} were built by releases that find words differently. Build the older one again."
        )
    if not counted_alike(*readings):
        languages = " and ".join(reading.language or "none" for reading in readings)
        raise WordkinError(
            f"{names} differ in language ({languages}), and so in what a word is. "
            "Build them with the same --language."
        )


def _main_language(models: list[Model]) -> str | None:
    tokens: Counter[str] = Counter()
    for model in models:
        if language := model.settings.reading.language:
            tokens[language] += model.summary["tokens"]
    return max(tokens, key=tokens.__getitem__, default=None)


def _check_apart(models: Sequence[Model], names: Sequence[str]) -> dict[str, list[str]]:
    """Refuse models that overlap. Return what their merge's summary needs for the next such check."""
    contents = [_Contents(model, name) for model, name in zip(models, names, strict=True)]
    for one, other in combinations(contents, 2):
        if cause := _overlap(one, other):
            raise WordkinError(
                f"{one.name} and {other.name} {cause}, so a merge would count the same text twice. "
                "Give each text in one model only."
            )
    held = [fingerprint for content in contents for fingerprint in content.held]
    return {_HELD: held} if held else {}


class _Contents:
    """What a model has counted."""

    def __init__(self, model: Model, name: str) -> None:
        self.name, self.own = name, _fingerprint(model)
        self.held = list(model.summary.get(_HELD, () if model.sources else [self.own]))
        self.by_path = {source["path"]: source for source in model.sources if source["bytes"]}
        self.by_checksum: dict[str, list[_Record]] = {}
        for source in model.sources:
            if source["bytes"]:
                self.by_checksum.setdefault(source["sha256"], []).append(source)


def _overlap(one: _Contents, other: _Contents) -> str | None:
    if one.own == other.own:
        return "are the same model, or have the same counts"
    if {one.own, *one.held} & {other.own, *other.held}:
        return "hold the same model, through an earlier merge"
    alike = [
        (one.by_checksum[checksum], other.by_checksum[checksum])
        for checksum in sorted(one.by_checksum.keys() & other.by_checksum.keys())
    ]
    for ours, theirs in alike:
        files = {identity(source["path"]) for source in theirs}
        if same := [source for source in ours if identity(source["path"]) in files]:
            return f"both read {_shown(same[0])}"
    whole = len(alike) in (len(one.by_checksum), len(other.by_checksum))
    if alike and (whole or sum(ours[0]["bytes"] for ours, _ in alike) > _BOILERPLATE_BYTES):
        ours, theirs = max(alike, key=lambda pair: pair[0][0]["bytes"])
        return f"read copies of one text, {_shown(ours[0])} and {_shown(theirs[0])}"
    for path in sorted(one.by_path.keys() & other.by_path.keys()):
        if all(_begins_its_file(content.by_path[path]) for content in (one, other)):
            return f"both read {path!r}, before and after it grew"
    return None


def _begins_its_file(source: _Record) -> bool:
    """Whether the file still starts with the bytes that were read."""
    path, size, checksum = Path(source["path"]), source["bytes"], hashlib.sha256()
    with suppress(OSError):
        if path.is_absolute() and path.is_file() and path.stat().st_size >= size:
            with path.open("rb") as file:
                for start in range(0, size, SLICE_BYTES):
                    checksum.update(file.read(min(SLICE_BYTES, size - start)))
    return bool(checksum.hexdigest() == source["sha256"])


def _fingerprint(model: Model) -> str:
    whole, checksum = model.companions.get(UNCUT, model), xxhash.xxh3_128()
    view = whole.primary
    for labels in whole.words, view.contexts, view.relations or ():
        checksum.update("\n".join(labels).encode(errors="surrogatepass") + b"\0")
    checksum.update(whole.frequencies.tobytes() + view.counts.indptr.tobytes())
    for piece in slices(view.counts.indices):
        checksum.update(piece.astype(np.int32).data)
    for piece in slices(view.counts.data):
        checksum.update(np.ascontiguousarray(widened(piece)).data)
    return checksum.hexdigest()


def _shown(source: _Record) -> str:
    return "standard input" if source["path"] == "-" else repr(source["path"])


@dataclass
class CountableModels:
    """The counts of several models, standing in for the text that they were made from."""

    models: list[Model]  # each with nothing cut from its counts
    stored: list[StoredTally]
    sources: list[SourceRecord]
    summary: BuildSummary

    @classmethod
    def of(cls, models: list[Model], workers: Workers) -> "CountableModels":
        whole, path = [model.companions.get(UNCUT, model) for model in models], new_file(workers.room.folder)
        tallies = (Tally(from_list(m.words), m.arrays.get("by_tag", m.frequencies[:, None])) for m in whole)

        def added(name: str) -> dict[str, int]:
            return dict(sorted(sum((Counter(m.summary[name]) for m in models), Counter()).items()))

        summary: BuildSummary = {
            "tokens": sum(model.summary["tokens"] for model in models),
            "documents": sum(model.summary["documents"] for model in models),
            "read_as": added("read_as"),
            "left_out": added("left_out"),
        }
        if models[0].settings.counts_repeats_once:
            summary["repeated"] = sum(model.summary.get("repeated", 0) for model in models)
        sources = [cast(SourceRecord, dict(source)) for model in models for source in model.sources]
        return cls(whole, [StoredTally.write(tally, path) for tally in tallies], sources, summary)

    def tallies(self) -> list[StoredTally]:
        return self.stored

    def usage(self, tally: Tally, workers: Workers) -> np.ndarray:
        total = np.zeros((len(tally) + 1, len(USAGE)), np.int64)
        for model, own in zip(self.models, self.stored, strict=True):
            unknown = np.outer(model.frequencies, np.equal(USAGE, ONCE))  # format 1 kept only frequencies
            total[tally.table.find(own.words())] += model.arrays.get("usage", unknown)
        return total[:-1]

    def definitions(self, workers: Workers) -> Counter[Definition]:
        return sum((as_definitions(model.phrases) for model in self.models), Counter())

    def adjacent(self, tally: Tally) -> list[CellSource]:
        sources = []
        for model, own in zip(self.models, self.stored, strict=True):
            if view := model.views.get(ADJACENT):  # format 1 has none
                places = places_in(tally, tally.table.find(own.words()))
                sources += _sources(view.counts, partial(_moved, places=places))
        return sources

    def patterns(self, request: PatternRequest) -> list[CellSource]:
        sources = []
        for model, own in zip(self.models, self.stored, strict=True):
            if request.name in model.evidence:  # format 1 has none
                rows = _numbers(own.words(), request.tally, request.rows)
                sources += _sources(
                    model.evidence[request.name], partial(_patterns, rows=rows, request=request)
                )
        return sources

    def count(self, request: Request, workers: Workers) -> Counted:
        rows = [_numbers(tally.words(), request.tally, request.rows) for tally in self.stored]
        counted: Counted = {}
        for name, (view, finish) in request.views.items():
            parts = [
                model.view(name if name in model.views else name.removesuffix(DAMPED))
                for model in self.models
            ]
            left = workers
            if not view.is_window:
                left = with_columns(workers, sum(len(part.contexts) for part in parts), view)
            columns, numbers = self._columns(view, parts, rows, request)
            cells = [
                source
                for part, own_rows, own_columns in zip(parts, rows, numbers, strict=True)
                for source in _sources(
                    part.counts, partial(_cells, rows=own_rows, numbers=own_columns, view=view, finish=finish)
                )
            ]
            counted[name] = columns, count_cells(cells, (len(request.rows), len(columns)), finish, left)
        return counted

    def _columns(
        self, view: ContextSettings, parts: list[View], rows: list[np.ndarray], request: Request
    ) -> tuple[Columns, list[np.ndarray]]:
        """The merged columns, and the one that each model's own columns go to."""
        if view.is_window:
            columns, sides = window_columns(view, request.contexts), np.arange(len(windows.sides(view)) or 1)
            ranks = (_numbers(tally.words(), request.tally, request.contexts) for tally in self.stored)
            return columns, [np.minimum(w[:, None] * len(sides) + sides, len(columns)).ravel() for w in ranks]
        own_totals = [
            _totals(part.counts, r < len(request.rows)) for part, r in zip(parts, rows, strict=True)
        ]
        if view.context == "document":
            totals = np.concatenate(own_totals)
            places = np.split(
                np.arange(len(totals)), np.cumsum([len(own) for own in own_totals[:-1]], dtype=int)
            )
            columns, chosen = document_columns(view, totals)
        else:
            table = StringTable()
            places = [table.add(from_list(part.contexts)) for part in parts]
            totals = np.bincount(np.concatenate(places), np.concatenate(own_totals), len(table))
            names = table.strings.to_pylist()
            lemmas = from_list(names if view.drop_relation else [name.partition(":")[2] for name in names])
            words = _numbers(lemmas, request.tally, request.contexts)
            columns, chosen = syntax_columns(
                view, table.strings, words, totals * (words < len(request.contexts))
            )
        numbers = column_numbers(chosen, len(totals))
        return columns, [numbers[own] for own in places]


def _numbers(words: pa.Array, tally: Tally, selection: Selection) -> np.ndarray:
    """Each word's number in the selection. One that is not in the tally is found at -1, which has none."""
    return selection.of_words[tally.table.find(words)]


def _totals(counts: Rows, kept_rows: np.ndarray) -> np.ndarray:
    totals = np.zeros(counts.n_columns, np.int64)
    for batch in batches(counts.lengths, _BATCH_CELLS):
        kept, columns, values = _read(counts, batch, kept_rows)
        np.add.at(totals, columns, values * kept)
    return totals


def _sources(counts: Rows, read: Callable[[Rows, slice], Any]) -> list[CellSource]:
    return [
        CellSource(int(counts.indptr[batch.stop] - counts.indptr[batch.start]), partial(read, counts, batch))
        for batch in batches(counts.lengths, _BATCH_CELLS)
    ]


def _moved(counts: Rows, batch: slice, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns, values = _read(counts, batch, places)
    return rows, places.take(columns), values


def _cells(
    counts: Rows, batch: slice, rows: np.ndarray, numbers: np.ndarray, view: ContextSettings, finish: Finish
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cell_rows, columns, values = _read(counts, batch, rows)
    if values.dtype.kind == "f":
        values = np.rint(values * windows.scale(view)).astype(np.int64)
    if finish.damped and values.dtype.kind != "c":  # format 1 had no damping
        values = values * UNDAMPED + 1j * np.ceil(values / windows.scale(view))
    return cell_rows, numbers.take(columns), values


def _patterns(
    counts: Rows, batch: slice, rows: np.ndarray, request: PatternRequest
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cell_rows, columns, values = _read(counts, batch, rows)
    if request.name == PAIRS:
        partners, patterns = np.divmod(columns, len(PATTERNS))
        columns = request.columns(rows.take(partners), patterns)
    elif counts.n_columns != request.shape[1]:
        raise ValueError("its slots have another number of columns")
    return cell_rows, columns, values


def _read(counts: Rows, batch: slice, by_row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Some rows' cells: what `by_row` has for each, its column and its value."""
    start, stop = batch.start, batch.stop
    cells = slice(counts.indptr[start], counts.indptr[stop])
    columns, values = counts.indices[cells].astype(np.int32), widened(counts.data[cells]).copy()
    release(counts.indices)
    release(counts.data)
    return by_row[start:stop].repeat(np.diff(counts.indptr[start : stop + 1])), columns, values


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
