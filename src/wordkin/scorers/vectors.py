"""Word vectors from another tool, scored by cosine, so that they can be evaluated beside a model."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.io.paths import DAMAGE, open_bytes, unreadable
from wordkin.model.model import Model, Rows, View
from wordkin.runtime.threads import thread_count
from wordkin.scorers.scorer import Scorer, Scoring


@dataclass(frozen=True, eq=False)
class _Vocabulary(Model):
    def spellings(self, word: str) -> list[str]:
        """The word2vec format has no spaces in its words, so `ice cream` is `ice_cream` there."""
        forms = super().spellings(word)
        return [*forms, *(form.replace(" ", "_") for form in forms)]


class Vectors(Scorer):
    """A dense vector for each word. The only measure is `cosine`."""

    def __init__(self, words: Iterable[str], vectors: Any) -> None:
        from wordkin.scorers.blend import Reduced
        from wordkin.scorers.rows import Prepared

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
        nothing = View(Rows(np.zeros(len(words) + 1, np.int64), np.empty(0, np.int32), np.empty(0), 0), [])
        self._model = _Vocabulary(words, np.zeros(len(words), np.int64), nothing, arrays={"reduced": vectors})
        method = Reduced(self._model)
        method.name, method.defined = "cosine", vectors.any(axis=1)
        self._prepared = Prepared(method)

    @classmethod
    def load(cls, path: PathLike, *, encoding: str = "utf-8") -> "Vectors":
        """Read the word2vec format, text or binary, or GloVe's text. The file may be compressed."""
        try:
            with open_bytes(path) as file:
                words, vectors = _parse(file.read(), encoding)
        except DAMAGE as error:
            raise unreadable(str(path), error) from error
        except (ValueError, LookupError) as error:
            raise WordkinError(
                f"{path} is neither a model, which is a folder, nor a whole word2vec file in {encoding}. "
                "To make a model of text: wordkin build CORPUS -o MODEL"
            ) from error
        return cls(words, vectors)

    @property
    def words(self) -> Sequence[str]:
        return self._model.words

    def __repr__(self) -> str:
        return "<Vectors of {:,} words in {} dimensions>".format(*self._model.arrays["reduced"].shape)

    @property
    def measures(self) -> Collection[str]:
        return ("cosine",)

    def resolve(self, word: str) -> str | None:
        return self._model.resolve(word)

    def using(self, *, measure: str | None = None, threads: int | None = None, **options: Any) -> Scoring:
        from wordkin.scorers.rows import RowScoring

        if options or measure not in (None, "cosine"):
            given = ", ".join(options) or repr(measure)
            raise WordkinError(
                f"Vectors have no counts, so they take only the measure cosine, and not {given}."
            )
        return RowScoring(self._model, self._prepared, thread_count(threads))


def _parse(content: bytes, encoding: str) -> tuple[list[str], np.ndarray]:
    content = content.removeprefix(b"\xef\xbb\xbf")
    start = content.index(b"\n") + 1
    header = content[:start].split()
    if len(header) != 2 or not all(map(bytes.isdigit, header)):
        return _text(content, len(header) - 1, encoding)
    n_words, size = map(int, header)
    try:
        words, vectors = _text(content[start:], size, encoding)
    except ValueError:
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
