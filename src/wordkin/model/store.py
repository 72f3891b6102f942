"""Loading a model."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.model.manifest import MANIFEST, decode_manifest, is_model
from wordkin.model.model import Model, View
from wordkin.model.parts import Entry, Parts, files_in, require
from wordkin.model.places import with_absolute_paths
from wordkin.model.privacy import barriers_to
from wordkin.model.saving import save_model
from wordkin.settings import Blend, Settings
from wordkin.sparse import Rows

__all__ = ["check_whole", "load_model", "save_model"]

_COUNT_TYPES = ("<i8", "<f8")
_ARRAY_TYPES = ("<f4", "<f8", "<i4", "<i8", "|i1", "|u1", "|b1")
_CHECKED_AT_ONCE = 1 << 23  # bytes

Extra = TypeVar("Extra")


def load_model(path: PathLike) -> Model:
    """Map a model into memory. It stays whole if its folder is replaced later.

    Its words and primary counts are checked now, and each large extra when it is first used.
    """
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"Expected the path of a model, not {path!r:.60}.")
    folder = Path(path).expanduser()
    with _explained(path):
        if not is_model(folder):
            problem = f"is not a model: it holds no {MANIFEST}" if folder.exists() else "does not exist"
            raise WordkinError(f"{path} {problem}. Make a model with: wordkin build CORPUS -o MODEL")
        model = with_absolute_paths(_read_model(*_open_current(folder), path), folder)
        return replace(model, path=folder.absolute(), barriers=barriers_to([folder.absolute() / MANIFEST]))


def check_whole(model: Model) -> Model:
    """Check the extras that have not been used yet."""
    for extras in model.views, model.arrays, model.weighted:
        list(extras.values())
    for companion in model.companions.values():
        check_whole(companion)
    return model


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise _damaged(path, f"{Path(error.filename).name} is missing") from error
    except OSError as error:
        raise WordkinError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except ValueError as error:
        raise _damaged(path, str(error)) from error
    except (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, SyntaxError) as error:
        raise _damaged(path, f"{MANIFEST} does not describe a model") from error


def _damaged(path: PathLike, cause: str) -> WordkinError:
    return WordkinError(f"The model {path} is damaged: {cause}. Build or copy it again.")


def _open_current(folder: Path) -> tuple[Entry, Parts]:
    """A rebuild removes the old files only after it has replaced the manifest: then start again."""
    with suppress(OSError):  # first without holding the manifest open, which on Windows holds up a rebuild
        content = decode_manifest((folder / MANIFEST).read_bytes(), folder)
        return content, Parts(folder, list(files_in(content)))
    while True:
        with (folder / MANIFEST).open("rb") as manifest:
            try:
                content = decode_manifest(manifest.read(), folder)
                return content, Parts(folder, list(files_in(content)))
            except FileNotFoundError:
                if os.path.samestat(os.fstat(manifest.fileno()), (folder / MANIFEST).stat()):
                    raise


class _Extras(Mapping[str, Extra]):
    """Named parts of a model, each checked once."""

    def __init__(self, entries: Entry, read: Callable[[Entry], Extra], parts: Parts, path: PathLike) -> None:
        self._entries, self._read, self._path = entries, read, path
        self._ready = {name: read(e) for name, e in entries.items() if parts.size(e) <= _CHECKED_AT_ONCE}

    def __getitem__(self, name: str) -> Extra:
        if name not in self._ready:
            entry = self._entries[name]
            with _explained(self._path):
                self._ready.setdefault(name, self._read(entry))
        return self._ready[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _read_model(content: Entry, parts: Parts, path: PathLike) -> Model:
    words = parts.strings(content["words"])
    require(len(set(words)) == len(words), "a word is listed twice")
    frequencies = parts.array(content["frequencies"], ("<i8",), len(words))
    require(frequencies.ndim == 1 and (frequencies >= 0).all(), "a frequency is not a count")

    def labels(entry: Entry | None, labelled: list[str]) -> list[str] | None:
        found = None if entry is None else parts.strings(entry)
        require(
            found is None or len(found) == len(labelled), "a word lacks its tag, or a context its relation"
        )
        return found

    def view(entry: Entry) -> View:
        contexts = parts.strings(entry["contexts"])
        counts = parts.rows(entry, _COUNT_TYPES, (len(words), len(contexts)))
        return View(counts, contexts, labels(entry["relations"], contexts))

    def weights(entry: Entry) -> Rows:
        return parts.rows(entry, ("<f4",), (len(words), entry["columns"]))

    def extras(kind: str, read: Callable[[Entry], Extra]) -> Mapping[str, Extra]:
        return _Extras(content.get(kind, {}), read, parts, path)

    return Model(
        words=words,
        frequencies=frequencies,
        primary=view(content["primary"]),
        views=extras("views", view),
        arrays=extras("arrays", lambda entry: parts.array(entry, _ARRAY_TYPES, len(words))),
        weighted=extras("weighted", weights),
        companions=extras("companions", lambda entry: _read_model(entry, parts, path)),
        tags=labels(content["tags"], words),
        settings=Settings.from_json(content["settings"]),
        sources=[{**source} for source in content["sources"]],
        summary={**content["summary"]},
        blend=Blend(**content["scoring"]) if "shares" in content["scoring"] else None,
    )
