"""Word vectors from another tool, scored by cosine, so that they can be evaluated beside a model."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.corpus.language import typed_forms
from wordkin.errors import WordkinError
from wordkin.io.paths import DAMAGE, PathLike, open_bytes, undecodable, unreadable
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import ThesaurusOptions

_TEXT_ROW = re.compile(rb"\s*\S+(?:[ \t]+[-+.eE\d]+){2,}[ \t\r]*\n")


class Vectors(Scorer):
    """A dense vector for each word. The only measure is `cosine`."""

    family = "vectors"
    takes = ("measure", "threads")

    def __init__(self, words: Iterable[str], vectors: Any) -> None:
        from wordkin.scorers.blend import Cosine

        try:
            words, vectors = list(words), np.asarray(vectors, np.float32)
        except (TypeError, ValueError) as error:
            raise WordkinError(
                "Expected a list of words, and a matrix of numbers with a row for each."
            ) from error
        if (
            vectors.ndim != 2
            or len(vectors) != len(words)
            or not vectors.size
            or not np.isfinite(vectors).all()
        ):
            raise WordkinError(f"Expected a row of finite numbers for each of {len(words):,} words.")
        first = {word: n for n, word in reversed(list(enumerate(words)))}
        if len(first) < len(words):  # as gensim does, keep the first vector of a word that is listed twice
            rows = sorted(first.values())
            words, vectors = [words[n] for n in rows], vectors[rows]
        self._words, self._index = words, {word: place for place, word in enumerate(words)}
        self._method = Cosine("cosine", words, vectors, vectors.any(axis=1))
        self._rows = vectors
        self._files: list[Path] = []

    @classmethod
    def load(cls, path: PathLike, *, encoding: str = "utf-8") -> "Vectors":
        """Read the word2vec format, text or binary, or GloVe's text. The file may be compressed."""
        try:
            with open_bytes(path) as file:
                words, vectors = _parse(file.read(), encoding)
        except DAMAGE as error:
            raise unreadable(str(path), error) from error
        except UnicodeError as error:
            raise undecodable(str(path), encoding, error) from error
        except (ValueError, LookupError) as error:
            raise WordkinError(
                f"{path} is neither a model, which is a folder, nor a whole word2vec file in {encoding}. "
                "To make a model of text: wordkin build CORPUS -o MODEL"
            ) from error
        loaded = cls(words, vectors)
        loaded._files.append(Path(path).expanduser())
        return loaded

    @property
    def words(self) -> Sequence[str]:
        return self._words

    @property
    def index(self) -> Mapping[str, int]:
        return self._index

    @property
    def files(self) -> list[Path]:
        return self._files

    @property
    def _vectors(self) -> np.ndarray:
        return self._rows

    def __repr__(self) -> str:
        return f"<Vectors of {len(self.words):,} words in {self._rows.shape[1]} dimensions>"

    @property
    def measures(self) -> Collection[str]:
        return ("cosine",)

    def resolve(self, word: str) -> str | None:
        forms = typed_forms(word)
        # The word2vec format has no spaces in its words, so `ice cream` is `ice_cream` there.
        return next(
            (form for form in (*forms, *(f.replace(" ", "_") for f in forms)) if form in self._index), None
        )

    def _query(self, options: ThesaurusOptions) -> Query:
        from wordkin.scorers.rows import RowQuery

        if options.measure not in (None, "cosine"):
            raise WordkinError(
                f"Vectors have no counts, so they take only the measure cosine, and not {options.measure!r}."
            )
        return RowQuery(self, options, self._method)


def _parse(content: bytes, encoding: str) -> tuple[list[str], np.ndarray]:
    if " ".encode(encoding)[-2:] != b" " and codecs.lookup(encoding).name != "utf-8-sig":  # such as UTF-16
        content, encoding = content.decode(encoding).encode(), "utf-8"
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnicodeError
    content = content.removeprefix(codecs.BOM_UTF8)
    start = content.index(b"\n") + 1
    header = content[:start].split()
    if len(header) != 2 or not all(map(bytes.isdigit, header)):
        return _text(content, len(header) - 1, encoding)
    n_words, size = map(int, header)
    try:
        words, vectors = _text(content[start:], size, encoding)
    except ValueError:
        if _TEXT_ROW.match(content, start):  # its numbers might pass for the bytes of binary ones
            raise
        words, rows = map(list, zip(*_binary(content, start, size, encoding), strict=True))
        vectors = np.array(rows)
    if len(words) != n_words:
        raise ValueError("the header announces another number of words")
    return words, vectors


def _text(content: bytes, size: int, encoding: str) -> tuple[list[str], np.ndarray]:
    lines = [
        line.rstrip() for line in content.decode(encoding).replace("\t", " ").split("\n") if line.strip()
    ]
    cuts = [len(line.rsplit(" ", size)[0]) for line in lines]
    if size < 1 or not lines:
        raise ValueError("there are no vectors")
    vectors = np.loadtxt(
        (line[cut:] or "?" for line, cut in zip(lines, cuts, strict=True)), np.float32, comments=None, ndmin=2
    )
    if vectors.shape[1] != size:
        raise ValueError("the header announces another length")
    return [line[:cut] for line, cut in zip(lines, cuts, strict=True)], vectors


def _binary(content: bytes, start: int, size: int, encoding: str) -> Iterator[tuple[str, np.ndarray]]:
    while content[start : start + 2].strip():
        end = content.index(b" ", start)
        yield content[start:end].lstrip(b"\n").decode(encoding), np.frombuffer(content, "<f4", size, end + 1)
        start = end + 1 + 4 * size
