"""Reading Princeton's database files, through NLTK."""

import base64
import hashlib
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, import_extra
from wordkin.io.paths import DAMAGE, unreadable
from wordkin.wordnet.graph import POS, Draft, Link, Synset, normal_form

PARTS = ("noun", "verb", "adj", "adv")
DATABASE = sorted(f"{kind}.{part}" for kind in ("data", "index") for part in PARTS)
STAMP_3_0 = "eOS9lXC6GvMWznF1wkZofDdtbBU"  # heads the published information-content files

# The lexicographer files in the order of lexnames(5WN), for copies that leave the list out, as Debian's does.
_NOUN_FILES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group location "
    "motive object person phenomenon plant possession process quantity relation shape state substance time"
)
_VERB_FILES = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
_CATEGORIES = [
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUN_FILES.split()),
    *(f"verb.{name}" for name in _VERB_FILES.split()),
    "adj.ppl",
]

# NLTK's methods for each kind of link. Hyponyms and holonyms are the same links seen from the other end.
_SYNSET_LINKS = {
    "hypernyms": Link.HYPERNYM,
    "instance_hypernyms": Link.HYPERNYM,
    "member_meronyms": Link.MERONYM,
    "part_meronyms": Link.MERONYM,
    "substance_meronyms": Link.MERONYM,
    "causes": Link.CAUSE,
    "entailments": Link.ENTAILMENT,
    "similar_tos": Link.SIMILAR,
    "also_sees": Link.ALSO_SEE,
    "attributes": Link.ATTRIBUTE,
}
_LEMMA_LINKS = {
    "antonyms": Link.ANTONYM,
    "also_sees": Link.ALSO_SEE,
    "pertainyms": Link.PERTAINYM,
    "derivationally_related_forms": Link.DERIVATION,
}


def find_database(path: Path) -> Any:
    """The folder at or just under `path` that holds the database, or None. NLTK keeps it in a zip file."""
    top = zipfile.Path(path) if path.is_file() else path
    for folder in (top, top / "dict", top / "wordnet", top / "corpora" / "wordnet", top / path.stem):
        if (folder / "data.noun").is_file():
            return folder
    return None


def english_endings() -> Mapping[str, Sequence[Sequence[str]]]:
    """The regular inflections, as Princeton's Morphy undoes them."""
    rules = _nltk_wordnet().WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS
    return {pos: rules[pos] for pos in POS}


def read_princeton(path: Path) -> Draft:
    folder = find_database(path)
    missing = [name for name in DATABASE if not (folder / name).is_file()]
    if missing:
        raise WordkinError(f"The wordnet in {path} has no {missing[0]}. Unpack or install it again.")
    try:
        with _nltk_reader(folder) as reader:
            return _draft(reader, path, folder)
    except (_nltk_wordnet().WordNetError, ValueError, LookupError, RuntimeError, StopIteration) as error:
        raise WordkinError(
            f"The wordnet in {path} is damaged ({str(error)[:100]}). Unpack or install it again."
        ) from error
    except DAMAGE as error:
        raise unreadable(f"the wordnet in {path}", error) from error
    except UserWarning as error:
        raise WordkinError(
            f"The offsets of the wordnet in {path} do not fit its files ({error}) "
            "Unpack it again, without changing its line endings."
        ) from error


def _nltk_wordnet() -> Any:
    return import_extra("nltk.corpus.reader.wordnet", "wordnet")


@contextmanager
def _nltk_reader(folder: Any) -> Iterator[Any]:
    """NLTK parses the files, but does not open them: it takes only private folders on its own data path."""
    data = import_extra("nltk.data", "wordnet")

    class Nowhere(data.PathPointer):  # type: ignore[misc, name-defined]
        open = file_size = join = None

    class Reader(_nltk_wordnet().WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "") -> None:
            """Other languages are not wanted, nor the second copy of WordNet that they need."""

        def open(self, file: str) -> Any:
            if (folder / file).is_file():
                return data.SeekableUnicodeStreamReader(io.BytesIO((folder / file).read_bytes()), "utf8")
            lexnames = "".join(f"{i} {name} 0\n" for i, name in enumerate(_CATEGORIES))
            return io.StringIO(lexnames if file == "lexnames" else "")

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        warnings.filterwarnings("error", "No WordNet synset found")
        yield Reader(Nowhere(), None)


def _draft(reader: Any, path: Path, folder: Any) -> Draft:
    version = reader.get_version()
    draft = Draft(
        title=f"WordNet {version}" if version else path.name,
        files=[path] if path.is_file() else sorted(file for file in folder.iterdir() if file.is_file()),
        endings=english_endings(),
        language="en",
        ic_stamps=[STAMP_3_0, version, _stamp(folder)] if version == "3.0" else [],
    )
    synsets = [synset for pos in POS for synset in reader.all_synsets(pos)]
    numbers = {(synset.pos(), synset.offset()): number for number, synset in enumerate(synsets)}
    counts = _tag_counts(reader)
    tagged: dict[tuple[str, int], int] = {}
    for number, synset in enumerate(synsets):
        lemmas = [name.replace("_", " ") for name in synset.lemma_names()]
        draft.synsets.append(
            Synset(
                synset.pos(),
                lemmas,
                synset.definition(),
                synset.examples(),
                synset.lexname(),
                synset.offset(),
            )
        )
        draft.links += [(number, link, numbers[to.pos(), to.offset()]) for link, to in _links(synset)]
        tagged |= {(lemma.name().lower(), number): counts.get(lemma.key(), 0) for lemma in synset.lemmas()}
    for pos, part in zip(POS, PARTS, strict=True):
        for word in reader.all_lemma_names(pos):
            for lemma in reader.lemmas(word, pos):
                number = numbers[lemma.synset().pos(), lemma.synset().offset()]
                draft.senses.append((normal_form(word), number, tagged.pop((word, number), 0)))
        with reader.open(f"{part}.exc") as lines:
            for form, *bases in map(str.split, lines):
                draft.irregular += [(form, pos, base) for base in bases]
    return draft


def _links(synset: Any) -> Iterator[tuple[Link, Any]]:
    for method, link in _SYNSET_LINKS.items():
        yield from ((link, target) for target in getattr(synset, method)())
    for lemma in synset.lemmas():
        for method, link in _LEMMA_LINKS.items():
            yield from ((link, target.synset()) for target in getattr(lemma, method)())


def _tag_counts(reader: Any) -> dict[str, int]:
    """How often each sense key was tagged. Some keys carry an adjective's marker, such as `(a)`."""
    with reader.open("cntlist.rev") as lines:
        return {re.sub(r"\(\w+\)", "", key): int(count) for key, _, count in map(str.split, lines)}


def _stamp(folder: Any) -> str:
    """What WordNet::Similarity writes at the head of a file that it counts over this copy."""
    sizes = ".".join(str(len((folder / name).read_bytes())) for name in DATABASE)
    return base64.b64encode(hashlib.sha1(sizes.encode(), usedforsecurity=False).digest()).decode().rstrip("=")
