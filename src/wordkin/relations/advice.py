"""The evidence that a user brings: a wordnet, a sentence encoder, and the decisions of a review."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from wordkin.errors import WordkinError
from wordkin.relations.features import Pairs
from wordkin.relations.material import Material
from wordkin.relations.ranker import Judged, judge
from wordkin.relations.shortlists import Shortlists, padded
from wordkin.relations.verdicts import NONE, Verdicts, decided, labelled, verdicts_of
from wordkin.results import RELATIONS
from wordkin.runtime.cache import file_stamp
from wordkin.runtime.progress import note
from wordkin.runtime.threads import one_blas_thread
from wordkin.settings import EntryOptions

if TYPE_CHECKING:
    from wordkin.relations.encoder import Encoder
    from wordkin.relations.learning import Lesson
    from wordkin.relations.wordnet_links import WordnetLinks
    from wordkin.review.review import Review

Kept = TypeVar("Kept")
Rulings = Mapping[tuple[str, str], tuple[bool, str]]  # whether a pair was accepted, and as what
# For the rows of a word's neighbours: a place in RELATIONS, or NONE if rejected.
Decisions = Mapping[int, int]

_MOST_KEPT = 12


class Sources:
    """What has been opened for one model. It is kept until its files change, and threads share it."""

    def __init__(self, material: Material) -> None:
        self.material, self._lock = material, RLock()
        self._kept: dict[Hashable, tuple[Any, Any]] = {}

    def kept(self, key: Hashable, make: Callable[[], Kept], state: Callable[[Kept], object]) -> Kept:
        """Made anew when `state` no longer gives what it gave."""
        with self._lock:
            value, seen = self._kept.pop(key, (None, None))
            if value is None or state(value) != seen:
                value = make()
                seen = state(value)
            self._kept[key] = value, seen
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            return value

    def wordnet(self, given: Any, encoding: str) -> "WordnetLinks":
        from wordkin.relations.wordnet_links import WordnetLinks
        from wordkin.wordnet.lexicon import Lexicon
        from wordkin.wordnet.readers.locating import open_graph

        def make() -> WordnetLinks:
            links = WordnetLinks(lexicon or Lexicon(open_graph(given, encoding)), self.material)
            language = self.material.model.settings.reading.language
            if not links.known_words:
                note(f"{links.title} has none of the model's words, so it adds nothing.")
            elif language and links.language not in ("", language):
                note(f"The language of {links.title} is {links.language!r}, and the model's is {language!r}.")
            return links

        lexicon = getattr(given, "lexicon", None)
        if not isinstance(lexicon, Lexicon) and not isinstance(given, str | os.PathLike):
            raise WordkinError(f"wordnet must be a path, an id or a wk.WordNet, not {given!r:.60}.")
        return self.kept(("wordnet", *_key(given), encoding), make, lambda links: _stamps(links.files))

    def encoder(self, name: Any, threads: int) -> "Encoder":
        from wordkin.relations.encoder import Encoder

        return self.kept(
            ("encoder", *_key(name)),
            lambda: Encoder(name, self.material, threads),
            lambda one: _stamps(one.files),
        )


def _key(given: object) -> tuple[Hashable, ...]:
    """A relative path means another file in another folder."""
    return (given if isinstance(given, Hashable) else None), Path.cwd()


def _stamps(files: list[Path]) -> list[object]:
    return [file.exists() and file_stamp(file) for file in files]


@dataclass(frozen=True, eq=False)
class Reviewed:
    """A review's decisions at one time."""

    rulings: Rulings = field(default_factory=dict)
    by_head: Mapping[str, Decisions] = field(default_factory=dict)
    lesson: "Lesson | None" = None

    def on(self, *words: str) -> Decisions:
        """The decisions on these head words. A later one's outweigh an earlier one's."""
        return {row: made for word in words for row, made in self.by_head.get(word, {}).items()}

    def accepts(self, word: str, neighbor: str) -> bool | None:
        """None if the pair is undecided. A rejection holds for the reverse pair too."""
        if (word, neighbor) in self.rulings:
            return self.rulings[word, neighbor][0]
        return None if self.rulings.get((neighbor, word), (True,))[0] else False


class Advisers:
    """Those that the options name."""

    def __init__(
        self, sources: Sources, options: EntryOptions, review: "Review | None", threads: int
    ) -> None:
        self.sources, self.material, self.review, self.threads = sources, sources.material, review, threads
        self.wordnet = None if options.wordnet is None else sources.wordnet(options.wordnet, options.encoding)
        self.encoder = None if options.encoder is None else sources.encoder(options.encoder, threads)

    @property
    def files(self) -> list[Path]:
        return [file for adviser in (self.wordnet, self.encoder) if adviser for file in adviser.files]

    def reviewed(self) -> Reviewed:
        """What the review file says at this moment."""
        if not self.review or not (rulings := self.review.rulings()):
            return Reviewed()
        key = "review", self.review.path.resolve(), self.encoder
        return self.sources.kept(key, lambda: self._learn(rulings), lambda one: one.rulings == rulings)

    def _learn(self, rulings: Rulings) -> Reviewed:
        from wordkin.relations.learning import Decision, Evidence, Lesson

        index, decisions, by_head = self.material.model.index, [], dict[str, dict[int, int]]()
        for (word, neighbor), (accepted, named) in rulings.items():
            relation = named or "synonym"
            if neighbor in index:
                by_head.setdefault(word, {})[index[neighbor]] = (
                    RELATIONS.index(relation) if accepted else NONE
                )
            if word in index and not accepted:
                by_head.setdefault(neighbor, {}).setdefault(index[word], NONE)
            if word in index and neighbor in index and word != neighbor:
                decisions.append(Decision(index[word], index[neighbor], accepted, relation))
        evidence = self.sources.kept(
            ("evidence", self.encoder), lambda: Evidence(self.material, self.judge), id
        )
        with one_blas_thread():
            return Reviewed(rulings, by_head, Lesson(decisions, evidence, self.threads))

    def judge(self, lists: Shortlists, more: np.ndarray) -> Judged:
        """By the corpus and the encoder."""
        lists = self.material.joined(lists, more)
        return self.encoder.judge(lists) if self.encoder else judge(Pairs(self.material, lists))

    def verdicts(
        self, lists: Shortlists, asked: np.ndarray, lesson: "Lesson | None", decisions: Sequence[Decisions]
    ) -> Verdicts:
        """For each head word's nearest, the words that any evidence puts forward, and those `asked` about."""
        material, wordnet = self.material, self.wordnet
        lists = material.with_partners(lists)
        if wordnet:
            links = wordnet.links(lists)
            lists = material.joined(lists, wordnet.candidates(lists, links))
        if lesson:
            lists = material.joined(lists, padded([[r for r in own if own[r] != NONE] for own in decisions]))
            lists = material.joined(lists, lesson.candidates(lists.heads))
        judged = self.judge(lists, asked)
        verdicts, lists = verdicts_of(lesson.corrected(judged) if lesson else judged), judged.pairs.lists
        if wordnet:
            verdicts = labelled(verdicts, wordnet.labels(lists, links))
        if made := [(line, *each) for line, own in enumerate(decisions) for each in own.items()]:
            lines, rows, relations = np.array(made).T
            places = lists.places(lines, rows)
            verdicts = decided(verdicts, (lines[places >= 0], places[places >= 0]), relations[places >= 0])
        return verdicts
