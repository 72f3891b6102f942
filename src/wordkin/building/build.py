"""Building models from a corpus: check the settings, read, count, add the default scoring, and save."""

import errno
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from wordkin import keywords
from wordkin.building.assembly import count_model, with_default_scoring
from wordkin.building.model_settings import barriers_of_lists, make_settings
from wordkin.building.reading import Reading, check_formats, read_sources, read_texts
from wordkin.building.wording import reworded
from wordkin.corpus.chunk import DOCUMENT
from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Text
from wordkin.corpus.sources import BuildSummary, Corpus, SourceRecord
from wordkin.corpus.stream import needs_of, stream_of
from wordkin.counting.countable import Counted, Request
from wordkin.counting.pairs import count_pairs
from wordkin.counting.spills import StoredChunk, chained
from wordkin.counting.syntax_relations import chosen_tags
from wordkin.counting.vocabulary import StoredTally
from wordkin.counting.windows import boundary, count_windows
from wordkin.counting.workers import Workers, checked_limit, cluster_workers
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.model.model import PRIVATE, Barriers, Model
from wordkin.model.store import barriers_to, check_target, save_model
from wordkin.options import declared, with_options
from wordkin.runtime.scratch import scratch_folder
from wordkin.scorers.space import Space
from wordkin.settings import Resources, Settings

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@with_options
def build(
    corpus: Corpus | None = None,
    *,
    texts: Iterable[Text] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    **options: Unpack[keywords.BuildOptions],
) -> Space:
    """Count the contexts of every word.

    `corpus` is a file, a folder, a URL, or several. `texts` are documents instead, each a string or a list of
    tokens. With `output` the model is saved too, and `force` lets it replace an earlier one.

    With no context option, the tuned default is built.
    """
    session = Session(output=output, force=force, resources=Resources.pick(options))
    settings = make_settings(_without_resources(options))
    with session.workers() as workers:
        reading, barriers = _read(corpus, texts, [settings], workers)
        model = _count_and_score(reading, barriers | barriers_of_lists(options), settings, workers)
        return session.save(model)


@with_options
def build_many(
    corpus: Corpus | None,
    models: Mapping[str, Mapping[str, Any]],
    *,
    texts: Iterable[Text] | None = None,
    **shared: Unpack[keywords.BuildOptions],
) -> Iterator[tuple[str, Space]]:
    """Build several models from one reading of a corpus, each when it is asked for.

    `models` gives each one's name and its own options, which add to the `shared` ones. Each model equals the
    one that `build` makes from the same options.
    """
    session = Session(resources=Resources.pick(shared))
    chosen = {name: _without_resources(shared) | dict(own) for name, own in models.items()}
    by_name = {name: make_settings(options) for name, options in chosen.items()}
    if len({settings.reading for settings in by_name.values()}) > 1:
        raise WordkinError("Models that share a reading must have the same tokenizer, case rule and parser.")
    if not by_name:
        return
    with session.workers() as workers:
        reading, of_corpus = _read(corpus, texts, list(by_name.values()), workers)
        for name, settings in by_name.items():
            barriers = of_corpus | barriers_of_lists(chosen[name])
            with scratch_folder(workers.room.folder) as folder:
                yield name, Space(_count_and_score(reading, barriers, settings, workers.in_folder(folder)))


def _count_and_score(reading: Reading, barriers: Barriers, settings: Settings, workers: Workers) -> Model:
    corpus = CountableCorpus.of(reading, settings, workers)
    model, workers = count_model(corpus, settings, workers)
    model = with_default_scoring(model, workers)
    return replace(model, barriers=barriers)


def _without_resources(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in declared(Resources)}


def _read(
    corpus: Corpus | None, texts: Iterable[Text] | None, all_settings: list[Settings], workers: Workers
) -> tuple[Reading, Barriers]:
    if (corpus is None) == (texts is None):
        raise WordkinError("Give either a corpus of files or texts=[...], and not both.")
    for settings in all_settings:
        chosen_tags(settings)  # refuses impossible tags before any text is read
    needs = needs_of(all_settings)
    if corpus is None:
        check_formats([], needs)
        return read_texts(texts, needs, workers.room), PRIVATE  # type: ignore[arg-type]
    listing = list_sources(corpus, needs.settings)
    check_formats(listing.sources, needs)
    reading = read_sources(listing.sources, needs, workers)
    reading.notes.update(listing.left_out)
    return reading, barriers_to(source.location for source in listing.sources)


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
        return cls(chunks, reading.sources, summary)

    def tallies(self) -> list[StoredTally]:
        return [chunk.tally for chunk in self.chunks]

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
