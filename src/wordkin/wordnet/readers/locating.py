"""Finding a wordnet, and keeping it compiled in the user's cache."""

import gc
import hashlib
import os
import zipfile
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.runtime.cache import WAY_OUT, cache_path, lasting_folder
from wordkin.runtime.progress import note, stage
from wordkin.wordnet.graph import Draft, Graph
from wordkin.wordnet.readers.lmf import LMF_SUFFIXES, installed_ids, read_lmf
from wordkin.wordnet.readers.princeton import find_database, read_princeton

LAYOUT = 3  # raised whenever compiling gives other arrays, so that older files are not used

HOW_TO_GET = (
    "Get one with `wordkin data get oewn:2024`, or name a folder of Princeton's files, "
    "a WN-LMF file, or a table of child and parent."
)


def open_graph(path_or_id: PathLike, encoding: str) -> Graph:
    graph = _cached(_locate(path_or_id), encoding)
    for message in graph.about["notes"]:
        note(message)
    return graph


def _cached(sources: list[Path | str], encoding: str) -> Graph:
    key = hashlib.sha256(repr((LAYOUT, sources, encoding)).encode()).hexdigest()[:32]
    try:
        graph = Graph.load(cache_path("wordnets") / f"{key}.npz")
        if all(_fingerprint(Path(file)) == seen for file, seen in graph.about["files"].items()):
            return graph
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        pass  # not there, out of date or damaged
    graph = _compile(sources, encoding)
    if folder := lasting_folder("wordnets"):
        try:
            graph.save(folder / f"{key}.npz")
        except (OSError, WordkinError) as error:
            note(f"The compiled wordnet is not kept ({error}). {WAY_OUT}")
    return graph


def _locate(path_or_id: PathLike) -> list[Path | str]:
    """A path or an installed lexicon's id, and after a comma the one that lends it a hierarchy."""
    if not isinstance(path_or_id, str | os.PathLike) or not os.fspath(path_or_id):
        raise WordkinError(f"{path_or_id!r} is not the path or id of a wordnet. {HOW_TO_GET}")
    name = os.fspath(path_or_id)
    parts = name.split(",") if name.count(",") == 1 and not Path(name).expanduser().exists() else [name]
    return [_locate_one(part.strip()) for part in parts]


def _locate_one(name: str) -> Path | str:
    path = Path(name).expanduser()
    if name and path.exists():
        return path.resolve()
    if (
        not name
        or len(path.parts) > 1
        or path.suffix.lower() in (".xml", ".xz", ".gz", ".zip", ".csv", ".tsv")
    ):
        raise WordkinError(f"There is no wordnet at {name!r}. {HOW_TO_GET}")
    matches = installed_ids(name)
    if not matches:
        others = f" (these are: {', '.join(installed_ids())})" if installed_ids() else ""
        raise WordkinError(f"{name!r} is neither a path nor an installed wordnet{others}. {HOW_TO_GET}")
    return matches[-1]


def _fingerprint(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ino]


def _compile(sources: list[Path | str], encoding: str) -> Graph:
    # Imported here, since SciPy takes longer to import than a compiled graph takes to open.
    from wordkin.wordnet.readers.compiling import compile_graph

    # Readers make millions of small objects that all stay alive, and the collector would keep walking them.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with stage(f"Compiling {sources[0]}, once"):
            draft = _read(sources, encoding)
            if not draft.senses:
                raise WordkinError(f"The wordnet {sources[0]} has no words. {HOW_TO_GET}")
            return compile_graph(draft, {"files": {str(file): _fingerprint(file) for file in draft.files}})
    finally:
        if collecting:
            gc.enable()


def _read(sources: list[Path | str], encoding: str) -> Draft:
    source = sources[0]
    if len(sources) == 2 or isinstance(source, str) or source.name.lower().endswith(LMF_SUFFIXES):
        return read_lmf(*sources)
    if (source.is_dir() or zipfile.is_zipfile(source)) and find_database(source):
        return read_princeton(source)
    if source.is_dir():
        raise WordkinError(f"The folder {source} holds no wordnet: it has no data.noun. {HOW_TO_GET}")
    from wordkin.wordnet.readers.taxonomy import read_taxonomy

    return read_taxonomy(source, encoding)
