"""From a question to the places in the corpus that answer it. Lines, examples and sketches all ask here."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkin.concordance.corpus_files import CorpusFiles
from wordkin.concordance.index import Index
from wordkin.concordance.indexing import index_of
from wordkin.concordance.occurrences import Occurrences, Partners, find_context
from wordkin.concordance.phrases import find_phrase
from wordkin.corpus.sources import Corpus
from wordkin.corpus.subcorpus import Chooser, conditions, find_column, unknown_column
from wordkin.errors import WordkinError, word_list
from wordkin.runtime.progress import note
from wordkin.scorers.space import Space
from wordkin.tags import read_tags, split_tag


@dataclass(frozen=True, eq=False)
class Hits:
    word: str  # as the model writes it, or else as it was typed
    places: np.ndarray  # of the first token of each, rising
    lasts: np.ndarray
    partners: Partners | None = None
    collocate: int = -1  # the id of the context's word

    def take(self, chosen: np.ndarray | slice) -> "Hits":
        return replace(self, places=self.places[chosen], lasts=self.lasts[chosen])


class Origin(NamedTuple):
    file: str
    line: int
    place: str  # what `line` counts
    fields: dict[str, str]


def word_and_tags(space: Space, word: str, pos: str | Iterable[str] | None) -> tuple[str, tuple[str, ...]]:
    """A word, and the tags that its tokens must have. `charge/VERB` is another way to give one."""
    [word] = word_list([word], "word")
    tags = read_tags(pos or ())
    if space.model.settings.wording.split_pos:
        return space.tagged(word, tags), ()
    stem, tag = split_tag(word)
    return (word, tags) if tag is None or word in space else (stem, (tag,))


def untagged() -> WordkinError:
    return WordkinError(
        "This corpus has no tags, so pos does not apply. Build from a parse: see `wordkin parse`."
    )


@dataclass(frozen=True, eq=False)
class Search:
    space: Space
    index: Index
    files: CorpusFiles

    @classmethod
    def of(cls, space: Space, corpus: Corpus | None, parser: str | None) -> "Search":
        return cls(space, *index_of(space.model, corpus, parser))

    @property
    def occurrences(self) -> Occurrences:
        return Occurrences(self.space.model, self.index)

    def find(
        self,
        word: str,
        context: str | None = None,
        *,
        pos: str | Iterable[str] | None = None,
        view: str | None = None,
        where: Any = None,
        most: int | None = None,
    ) -> Hits:
        """With `most`, an even sample of so many will do."""
        if context is not None and not isinstance(context, str):
            raise WordkinError(
                f"context must be a word, not {context!r:.40}. For a number of lines, give k=."
            )
        if context is None and view is not None:
            raise WordkinError("view says which kind of context is meant. Give a context too.")
        word, tags = word_and_tags(self.space, word, pos)
        hits = self._hits(word, None if tags or context is not None or where else most)
        if (tags or context is not None) and (hits.places != hits.lasts).any():
            raise WordkinError(f"A context or a part of speech goes with one word, and {word!r} is a phrase.")
        if tags:
            if not self.index.has_tags:
                raise untagged()
            hits = hits.take(self.index.tagged(hits.places, tags))
        if context is not None:
            wanted = find_context(self.space.model, self.index, context, view)
            places, partners = self.occurrences.with_context(hits.places, wanted)
            hits = Hits(hits.word, places, places, partners, self.index.number(wanted.word))
        return hits.take(self._meeting(conditions(where), hits.places)) if where else hits

    def _hits(self, typed: str, most: int | None) -> Hits:
        model, index = self.space.model, self.index
        # A form that is too rare to have been folded has lines of its own, which are not its lemma's.
        own = model.folds(typed) and any(index.number(form) >= 0 for form in model.spellings(typed))
        if typed in self.space and not own:
            word = self.space.require(typed)
            places, total = self.occurrences.of(word, most)
            if (len(index), total) != (model.summary.get("tokens"), self.space.frequency(word)):
                note(
                    "This is not quite the text that the model counted, so the lines and the counts may differ."
                )
            return Hits(word, places, places)
        places, lasts = find_phrase(model, index, typed)
        if not len(places) and len(typed.split()) == 1:
            raise self.space.unknown(typed, f"{typed!r} is not in the corpus." + _no_wildcard(typed))
        return Hits(" ".join(typed.split()), places, lasts)

    # Documents and their fields

    def origins(self, places: np.ndarray) -> Iterator[Origin]:
        here = str(Path.cwd()).rstrip(os.sep) + os.sep
        numbers, lines = self.index.lines(places)
        entries = self.index.field_entries(numbers, lines)
        for number, line, entry in zip(numbers.tolist(), lines.tolist(), entries.tolist(), strict=True):
            source = self.files[number].source
            yield Origin(
                source.name.removeprefix(here), line, source.format.place, self._fields(number, entry)
            )

    def _fields(self, file: int, entry: int) -> dict[str, str]:
        fields = self.files.fields(file)
        return fields | self.index.fields(entry) | fields  # the table's come first, and hold

    def known_columns(self, cite: str | Iterable[str]) -> list[str]:
        of_files = (name for number in range(len(self.files)) for name in self.files.fields(number))
        columns = list(dict.fromkeys([*of_files, *self.index.columns]))
        if isinstance(cite, str):
            cite = [cite] if find_column(cite, columns) else [name.strip() for name in cite.split(",")]
        names = list(map(str, cite))
        for name in names:
            if find_column(name, columns) is None:
                raise unknown_column(name, columns)
        return names

    def _meeting(self, where: Sequence[str], places: np.ndarray) -> np.ndarray:
        """Which places are in documents that meet the conditions, as those of `build --where` do."""
        chooser = Chooser(where)

        def meeting(places: np.ndarray) -> np.ndarray:
            files, lines = self.index.lines(places)
            entries = self.index.field_entries(files, lines)
            _, firsts, documents = np.unique(
                files << 32 | entries + 1, return_index=True, return_inverse=True
            )
            distinct = zip(files[firsts].tolist(), entries[firsts].tolist(), strict=True)
            return np.array([bool(chooser.groups(self._fields(*each))) for each in distinct], bool)[documents]

        met = meeting(places)
        try:
            chooser.check()
        except WordkinError:  # it is a mistake only if the documents without the word lack that value too
            meeting(self.index["document"])
            chooser.check()
        return met


def _no_wildcard(typed: str) -> str:
    return " A * stands for a whole word, as in 'buy * sell'." if "*" in typed else ""
