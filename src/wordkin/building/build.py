"""Building models from a corpus: check the settings, read, count, add the default scoring, and save."""

import errno
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack, overload

import numpy as np

from wordkin import kwargs
from wordkin.building.assembly import assemble
from wordkin.building.model_folder import model_folder, note_earlier_models, refuse_models, targets
from wordkin.building.model_settings import barriers_of_lists, in_language, make_settings, sharing_language
from wordkin.building.reading import Reading, check_formats, read_texts
from wordkin.building.subcorpora import Subcorpora, Subcorpus
from wordkin.building.views import TooLittleText
from wordkin.building.wording import reworded
from wordkin.corpus.abbreviations import Definition
from wordkin.corpus.chunk import DOCUMENT
from wordkin.corpus.forms import keeping_dictionary
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Text, total_size
from wordkin.corpus.sources import BuildSummary, Corpus, SourceRecord
from wordkin.corpus.stream import Needs, needs_of, stream_of
from wordkin.corpus.subcorpus import Grouping
from wordkin.counting.countable import Counted, Request
from wordkin.counting.damping import damped, sum_usage
from wordkin.counting.evidence import PatternRequest, pattern_cells
from wordkin.counting.pairs import count_pairs
from wordkin.counting.phrases import adjacent_cells, count_definitions
from wordkin.counting.spills import CellSource, StoredChunk, chained
from wordkin.counting.syntax_relations import chosen_tags
from wordkin.counting.vocabulary import StoredTally, Tally
from wordkin.counting.windows import boundary, count_windows
from wordkin.counting.workers import Workers, checked_limit, cluster_workers
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.model.model import PRIVATE, Barriers, Model
from wordkin.model.store import barriers_to, check_target, restrict, save_model
from wordkin.options import declared, with_options
from wordkin.runtime.progress import note, stage
from wordkin.runtime.scratch import scratch_folder
from wordkin.runtime.threads import in_threads
from wordkin.scorers.space import Space
from wordkin.settings import Resources, Settings

_NEEDS_FILES = (
    "metadata, where and by are for a corpus of files. Choose among texts before you pass them, "
    'or save their table and build from that: table.to_parquet("corpus.parquet").'
)
_SMALL_BYTES, _SMALL_MEMORY = 8 << 20, 1 << 30  # of a small group's text, and ample room to build it in
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@overload
def build(
    corpus: Corpus | None = None,
    *,
    texts: Iterable[Text] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    by: None = None,
    **options: Unpack[kwargs.BuildOptions],
) -> Space: ...


@overload
def build(
    corpus: Corpus,
    *,
    output: PathLike | None = None,
    force: bool = False,
    by: str,
    **options: Unpack[kwargs.BuildOptions],
) -> dict[str, Space]: ...


@with_options
def build(
    corpus: Corpus | None = None,
    *,
    texts: Iterable[Text] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    by: str | None = None,
    **options: Unpack[kwargs.BuildOptions],
) -> Space | dict[str, Space]:
    """Count the contexts of every word.

    `corpus` is a file, a folder, a URL, or several. `texts` are documents instead, each a string or a list of
    tokens. With `output` the model is saved too, and `force` lets it replace an earlier one.

    With no context option, the tuned default is built. With `by`, such as "party" or "year:10", the result has
    a model for each value of that column, or each span of years, and `output` is a folder for them.
    """
    if by is not None:
        if corpus is None or texts is not None:
            raise WordkinError(_NEEDS_FILES)
        return dict(build_groups(corpus, by, output, force, options))
    session = Session(output=output, force=force, resources=Resources.pick(options))
    settings = make_settings(_without_resources(options))
    with session.workers() as workers:
        reading, barriers = _read(corpus, texts, options.get("metadata"), [settings], workers)
        model = _count_and_score(reading, barriers | barriers_of_lists(options), settings, workers)
        return session.save(model)


@with_options
def build_many(
    corpus: Corpus | None,
    models: Mapping[str, Mapping[str, Any]],
    *,
    texts: Iterable[Text] | None = None,
    **shared: Unpack[kwargs.BuildOptions],
) -> Iterator[tuple[str, Space]]:
    """Build several models from one reading of a corpus, each when it is asked for.

    `models` gives each one's name and its own options, which add to the `shared` ones. Each model equals the
    one that `build` makes from the same options.
    """
    session = Session(resources=Resources.pick(shared))
    chosen = {name: _without_resources(shared) | dict(own) for name, own in models.items()}
    by_name = sharing_language({name: make_settings(options) for name, options in chosen.items()})
    if len({settings.reading for settings in by_name.values()}) > 1:
        raise WordkinError(
            "Models that share a reading must have the same tokenizer, case rule, language and parser."
        )
    if any(name in own for own in models.values() for name in ("metadata", "where")):
        raise WordkinError("Models that share a reading share metadata and where too. Try build(by=...).")
    if not by_name:
        return
    with session.workers() as workers:
        reading, of_corpus = _read(corpus, texts, shared.get("metadata"), list(by_name.values()), workers)
        for name, settings in by_name.items():
            barriers = of_corpus | barriers_of_lists(chosen[name])
            with scratch_folder(workers.room.folder) as folder:
                yield name, Space(_count_and_score(reading, barriers, settings, workers.in_folder(folder)))


def build_groups(
    corpus: Corpus, by: str, output: PathLike | None, force: bool, options: Mapping[str, Any]
) -> Iterator[tuple[str, Space]]:
    """The name and the model of each group that has enough text, as soon as it is built and saved."""
    grouping, settings = Grouping.parse(by), make_settings(_without_resources(options))
    resources, needs = Resources.pick(options), _checked_needs([settings])
    selection = _select(corpus, options.get("metadata"), settings.where, grouping, needs)
    with ExitStack() as stack:
        if resources.memory is None:  # a stated limit has no room set aside for it
            stack.enter_context(keeping_dictionary())
        folder = None
        if output is not None:
            folder, is_new = stack.enter_context(model_folder(output))
            if is_new:  # the names in it are values from the corpus
                restrict([folder], barriers_to(selection.locations()), folder.resolve())
            if names := selection.names():
                targets(folder, names, force=force)
            elif not force:
                refuse_models(folder)
            resources = replace(resources, scratch=resources.scratch or folder)
        workers = stack.enter_context(Session(resources=resources).workers())
        subcorpora = selection.subcorpora(needs, workers)
        paths = targets(folder, [one.name for one in subcorpora], force=force) if folder else {}
        at_once, each = _side_by_side(subcorpora, settings, workers)

        def build_one(one: Subcorpus) -> Space | TooLittleText:
            with scratch_folder(workers.room.folder) as scratch:
                own, chosen = each.in_folder(scratch), replace(settings, where=one.where)
                barriers = barriers_to(one.locations()) | barriers_of_lists(options)
                try:
                    model = _count_and_score(one.read(needs, own), barriers, chosen, own)
                except TooLittleText as problem:
                    return problem
                return Session(output=paths.get(one.name), force=force, resources=resources).save(model)

        problems, languages = {}, set()
        built = in_threads(build_one, subcorpora, at_once)
        stack.callback(built.close)  # before the scratch folder goes, so that no thread still works in it
        for one in subcorpora:
            # A thread draws no bars of its own.
            with stage(f"Building {one.name}") if at_once > 1 else nullcontext():
                space = next(built)
            if isinstance(space, TooLittleText):
                problems[one.name] = str(space)
                note(f"No model for {one.name!r}: {space}")
            else:
                languages.add(space.model.settings.reading.language or "unknown")
                yield one.name, space
        if len(problems) == len(subcorpora):
            raise WordkinError(f"No group of --by {by} has enough text. {problems[subcorpora[0].name]}")
        if len(languages) > 1:
            note(
                f"The groups' languages are {', '.join(sorted(languages))}. --language reads them all alike."
            )
        if folder:
            note_earlier_models(folder, (path for name, path in paths.items() if name not in problems))


def _side_by_side(groups: list[Subcorpus], settings: Settings, workers: Workers) -> tuple[int, Workers]:
    """How many groups are built at once, and with what. One small build cannot keep several threads busy."""
    room = workers.room
    small = all((total_size(group.sources) or 0) <= _SMALL_BYTES for group in groups)
    at_once = min(room.threads, len(groups), room.memory // _SMALL_MEMORY)
    if at_once < 2 or not small or workers.remote or settings.reading.parser is not None:
        return 1, workers
    share = replace(room, threads=room.threads // at_once, memory=room.memory // at_once)
    return at_once, replace(workers, room=share)


def _count_and_score(reading: Reading, barriers: Barriers, settings: Settings, workers: Workers) -> Model:
    settings = in_language(settings, reading.settings)
    corpus = CountableCorpus.of(reading, settings, workers)
    return replace(assemble(corpus, settings, workers), barriers=barriers)


def _without_resources(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in declared(Resources)}


def _read(
    corpus: Corpus | None,
    texts: Iterable[Text] | None,
    metadata: PathLike | None,
    all_settings: list[Settings],
    workers: Workers,
) -> tuple[Reading, Barriers]:
    if (corpus is None) == (texts is None):
        raise WordkinError("Give either a corpus of files or texts=[...], and not both.")
    needs, where = _checked_needs(all_settings), all_settings[0].where
    if corpus is None:
        if where or metadata is not None:
            raise WordkinError(_NEEDS_FILES)
        check_formats([], needs)
        return read_texts(texts, needs, workers.room), PRIVATE  # type: ignore[arg-type]
    [subcorpus] = _select(corpus, metadata, where, None, needs).subcorpora(needs, workers)
    return subcorpus.read(needs, workers), barriers_to(subcorpus.locations())


def _checked_needs(all_settings: list[Settings]) -> Needs:
    for settings in all_settings:
        chosen_tags(settings)  # refuses impossible tags before any text is read
    return needs_of(all_settings)


def _select(
    corpus: Corpus, metadata: PathLike | None, where: tuple[str, ...], by: Grouping | None, needs: Needs
) -> Subcorpora:
    selection = Subcorpora(list_sources(corpus, needs.settings), metadata, where, by)
    check_formats(selection.sources, needs)
    return selection


@dataclass
class CountableCorpus:
    """A corpus that has been read, with its words as one model wants them."""

    chunks: list[StoredChunk]
    sources: list[SourceRecord]
    summary: BuildSummary

    @classmethod
    def of(cls, reading: Reading, settings: Settings, workers: Workers) -> "CountableCorpus":
        chunks = chained(reading.streams[stream_of(settings)])
        chunks, found = reworded(chunks, settings, workers) if chunks else (chunks, [])
        summary: BuildSummary = {
            "tokens": sum(map(len, chunks)),
            "documents": sum(chunk.units(DOCUMENT) for chunk in chunks),
            "read_as": dict(sorted(Counter(s.get("document", s["format"]) for s in reading.sources).items())),
            "left_out": dict(sorted(reading.notes.items())),
        }
        if found:
            summary["found_terms"] = found
        if settings.counts_repeats_once and chunks:
            chunks = damped(chunks, workers)
            summary["repeated"] = sum(chunk.repeated for chunk in chunks)
        return cls(chunks, reading.sources, summary)

    def tallies(self) -> list[StoredTally]:
        return [chunk.tally for chunk in self.chunks]

    def usage(self, tally: Tally, workers: Workers) -> np.ndarray:
        return sum_usage(self.chunks, tally, workers.room.threads)

    def definitions(self, workers: Workers) -> Counter[Definition]:
        return count_definitions(self.chunks, workers)

    def adjacent(self, tally: Tally) -> list[CellSource]:
        return adjacent_cells(self.chunks, tally)

    def patterns(self, request: PatternRequest) -> list[CellSource]:
        return pattern_cells(self.chunks, request)

    def count(self, request: Request, workers: Workers) -> Counted:
        counted: Counted = {}
        alike: dict[int, dict[str, Any]] = {}
        for name, (view, finish) in request.views.items():
            if view.is_window:
                alike.setdefault(boundary(view), {})[name] = view, finish
            else:
                counted[name] = count_pairs(self.chunks, request, view, finish, workers)
        for views in alike.values():
            counted |= count_windows(self.chunks, replace(request, views=views), workers)
        return {name: counted[name] for name in request.views}


@dataclass(frozen=True, kw_only=True)
class Session:
    """How a model is made and where it goes. None of this changes what it holds."""

    output: PathLike | None = None
    force: bool = False
    resources: Resources

    def __post_init__(self) -> None:
        checked_limit(self.resources.memory)
        if self.output is not None:
            check_target(self.output, force=self.force)

    @contextmanager
    def workers(self) -> Iterator[Workers]:
        """Workers with a scratch folder that lasts as long as the block."""
        # Beside the model, finished arrays need no copying, and they do not fill a /tmp that lives in memory.
        beside = None if self.output is None else check_target(self.output, force=self.force).parent
        parent = Path(self.resources.scratch or beside or tempfile.gettempdir()).expanduser()
        if not parent.is_dir():
            raise WordkinError(f"--scratch {self.resources.scratch} is not a folder. Make it first.")
        with ExitStack() as stack:
            try:
                folder = stack.enter_context(scratch_folder(parent))
                workers = Workers.local(folder, threads=self.resources.threads, memory=self.resources.memory)
                if self.resources.scheduler is not None:
                    workers = stack.enter_context(
                        cluster_workers(self.resources.scheduler, workers, self.resources.memory)
                    )
                yield workers
            except OSError as error:
                if error.errno not in _DISK_FAULTS and ".wordkin-" not in str(error):
                    raise  # it comes from the caller's own `texts`
                raise WordkinError(
                    f"Cannot keep scratch files in {parent}: {error.strerror or error}. "
                    "Make room there, or choose another folder with --scratch."
                ) from error

    def save(self, model: Model) -> Space:
        """The model as a space, saved if there is an `output`."""
        if self.output is None:
            return Space(model)
        save_model(model, self.output, force=self.force)
        return Space(replace(model, path=Path(self.output).expanduser().absolute()))
