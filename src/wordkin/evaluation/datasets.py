"""The public gold sets that wordkin knows by name. They are downloaded when first asked for."""

import csv
import glob
import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wordkin.errors import WordkinError, import_extra
from wordkin.io.paths import PathLike, cause_of, without_compression
from wordkin.io.tables import heading_key
from wordkin.results import Table
from wordkin.runtime.cache import WAY_OUT, cache_folder, cache_path, cached, lasting_folder
from wordkin.runtime.progress import note

LOCAL_FOLDER = "WORDKIN_DATA"
WORDNETS = {
    "oewn:2024": ("Open English WordNet", "McCrae et al., after Princeton WordNet", "CC BY 4.0"),
    "omw-nl": ("Open Dutch WordNet; needs an English one", "Postma et al. 2016", "CC BY-SA 4.0"),
}


@dataclass(frozen=True)
class Dataset:
    name: str
    protocol: str
    what: str
    authors: str
    licence: str
    url: str
    sha256: str

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def path(self) -> Path:
        """Where it is, or would be."""
        if not (folder := os.environ.get(LOCAL_FOLDER)):
            return cache_path("data") / self.file_name
        return Path(folder).expanduser() / self.file_name

    def get(self, *, to_keep: bool = False) -> Path:
        """The file, checked against its checksum. Unless it is `to_keep`, it may last for this run only."""
        local = os.environ.get(LOCAL_FOLDER)
        for path in [self.path] if local or to_keep else cached("data", glob.escape(self.file_name)):
            with suppress(OSError):
                if hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256:
                    return path
        if local:
            problem = "is not the published file" if self.path.exists() else "is missing"
            raise WordkinError(f"{self.path} {problem}. Save {self.url} there, or unset {LOCAL_FOLDER}.")
        if to_keep and not lasting_folder("data"):
            raise WordkinError(f"Cannot keep {self.name} in {self.path.parent}. {WAY_OUT}")
        import pooch

        folder = cache_folder("data")
        note(f"Downloading {self.name}, by {self.authors}. Licence: {self.licence}.")
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(self.url, f"sha256:{self.sha256}", self.file_name, folder)
        except Exception as error:  # each layer of the HTTP client has errors of its own
            mismatch = type(error) is ValueError
            cause = (
                "arrived with the wrong checksum" if mismatch else f"cannot be downloaded ({cause_of(error)})"
            )
            raise WordkinError(
                f"{self.name} {cause}. Save {self.url}\nas {self.path}, or in a folder that {LOCAL_FOLDER} names."
            ) from error
        return folder / self.file_name


with Path(__file__).with_name("datasets.tsv").open(encoding="utf-8") as _file:
    DATASETS = {row["name"]: Dataset(**row) for row in csv.DictReader(_file, delimiter="\t")}


def _named(typed: str) -> Dataset | None:
    """`SimLex-999` will do for `simlex999`."""
    return next((DATASETS[name] for name in DATASETS if heading_key(name) == heading_key(typed)), None)


def known_set(gold: PathLike) -> Dataset | None:
    """The set that `gold` names, unless a file has that name."""
    return _named(gold) if isinstance(gold, str) and not Path(gold).is_file() else None


def encoding_of(gold: PathLike, given: str) -> str:
    """The user's encoding is that of the user's files. The known sets are in UTF-8."""
    return "utf-8" if known_set(gold) else given


def locate(gold: PathLike) -> tuple[PathLike, str]:
    """The file of a known set or of a path, and a short name for it."""
    if not isinstance(gold, str | os.PathLike):
        raise WordkinError(f"Gold data must be a file or the name of a known set, not {gold!r:.60}.")
    if dataset := known_set(gold):
        return dataset.get(), dataset.name
    if gold != "-" and not Path(gold).expanduser().exists():
        raise WordkinError(f"{gold} is neither a file nor a known set: {', '.join(DATASETS)}.")
    return gold, without_compression(gold).stem


def list_data() -> Table:
    """The gold sets and wordnets that `get_data` knows, with their authors and licences."""
    sets = [vars(d) | {"path": str(d.path) if d.path.is_file() else None} for d in DATASETS.values()]
    columns = "what", "authors", "licence"
    nets = [{"name": name, **dict(zip(columns, facts, strict=True))} for name, facts in WORDNETS.items()]
    return Table.from_rows([*sets, *nets], ("name", "protocol", *columns, "path"))


def get_data(name: str) -> str:
    """Download a gold set, or install a wordnet through `wn`. Returns what to pass on as gold or wordnet."""
    if dataset := _named(name):
        return str(dataset.get(to_keep=True))
    wn = import_extra("wn", "wordnet")
    try:
        wn.config.get_project_info(name)
    except OSError as error:
        raise WordkinError(
            f"The wn package cannot keep a wordnet in {error.filename}: {cause_of(error)}. "
            "Get its WN-LMF file, and give that path."
        ) from error
    except wn.Error as error:
        valid = ", ".join([*DATASETS, *WORDNETS])
        raise WordkinError(
            f"Unknown set {name!r}. Choose from: {valid}, or any wordnet that wn lists."
        ) from error
    try:
        wn.download(name)
    except Exception as error:  # wn passes on those of its HTTP client and of unpacking
        # What arrived may be an error page, and wn would use it again in place of a new download.
        if arrived := wn.config.get_project_info(name).get("cache"):
            with suppress(OSError):
                arrived.unlink()
        cause = cause_of(error.__cause__ or error).splitlines()[0]
        raise WordkinError(
            f"The wordnet {name} cannot be downloaded ({cause}). "
            "Try again, or get its WN-LMF file another way and give that path."
        ) from error
    return name
