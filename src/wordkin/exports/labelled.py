"""A thesaurus whose pairs have relations: those of a model's entries, and over them a reviewer's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.results import RELATIONS, Table
from wordkin.runtime.progress import note
from wordkin.scorers.listing import Listing, Lists
from wordkin.scorers.query import Query
from wordkin.scorers.space import Space
from wordkin.settings import MAX_K, MeasureOptions

if TYPE_CHECKING:
    from wordkin.relations.relations import Relations

CODES = {relation: code for code, relation in enumerate(RELATIONS)}
_SHARED = ("pos", "threads", "review", "encoding")


def has_relations(query: Query) -> bool:
    """Only a model under its default scoring has. Any other query has plain neighbours."""
    return isinstance(query.scorer, Space) and not query.options.keywords(MeasureOptions)


def relations_of(query: Query, **options: Any) -> "Relations | None":
    """What sorts the query's neighbours, if anything does."""
    if not has_relations(query):
        return None
    shared = {name: value for name, value in query.options.keywords().items() if name in _SHARED}
    space = query.scorer.require_space("An entry")
    return space.relations(among=query.candidates, exclude=query.excluded or None, **shared, **options)


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs, as positions in a listing's `names`. A relation is a place in `RELATIONS`."""

    words: np.ndarray
    neighbors: np.ndarray
    relations: np.ndarray
    confidences: np.ndarray  # 1 for an accepted pair, NaN for one that was not judged

    @classmethod
    def stack(cls, parts: Iterable["Links"]) -> "Links":
        empty = (np.empty(0, kind) for kind in (np.int32, np.int32, np.int8, float))
        return cls(*map(np.concatenate, zip(empty, *(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, chosen: np.ndarray) -> "Links":
        return Links(*(column[chosen] for column in vars(self).values()))

    def are(self, *relations: str) -> np.ndarray:
        return np.isin(self.relations, [CODES[relation] for relation in relations])

    @property
    def keys(self) -> np.ndarray:
        return _keys(self.words, self.neighbors)

    @property
    def reverse_keys(self) -> np.ndarray:
        return _keys(self.neighbors, self.words)


def _keys(words: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    return words.astype(np.int64) << 32 | neighbors


class Labelled(Listing):
    """A listing that can also tell its pairs' relations. Without `relations`, its neighbours are plain."""

    def __init__(
        self, query: Query, k: int, relations: "Relations | None", asked: Sequence[str] | None = None
    ) -> None:
        super().__init__(query, k, asked)
        self.relations = relations

    def labels_of(self, lists: Lists) -> Links:
        """The pairs of a batch, in their order. One that is too far off to be in an entry is `related`."""
        words, neighbors, _, _ = lists.pairs()
        assert self.relations
        found = self._whole_entries(self.relations, lists.heads)
        unsorted = self._unsorted(words, neighbors)
        known = Links.stack([self.reviewed, found, unsorted])
        keys, firsts = np.unique(known.keys, return_index=True)
        return known[firsts[keys.searchsorted(unsorted.keys)]]

    def links(self) -> Links:
        """The accepted pairs, then every head word's entry, with up to `k` of each relation."""
        if self.relations is None:
            found = Links.stack(self._unsorted(*lists.pairs()[:2]) for lists in self)
        else:
            parts = map(self._with_phrases, self.relations.entries_in_parts(self.heads, self.k))
            found = self.passing(Links.stack(map(self.as_links, parts)))
        found = Links.stack([self.reviewed, found[~np.isin(found.keys, self.reviewed.keys)]])
        self.listed = len(found)
        return found

    def passing(self, links: Links) -> Links:
        """Those that pass the filters on pairs. The bounds on scores and `mutual` keep to the plain neighbours."""
        options = self.query.options
        wanted = ~np.isin(links.keys, _keys(*self._sides(self._rejected)))
        if self.lemmas is not None:
            wanted &= self.lemmas[links.words] != self.lemmas[links.neighbors]
        if options.mutual or options.min_score is not None or options.max_distance is not None:
            wanted &= np.isin(links.keys, Links.stack(self._unsorted(*one.pairs()[:2]) for one in self).keys)
        return links[wanted]

    def opposed(self, links: Links) -> np.ndarray:
        """Which pairs have one word among the other's opposites, whatever the filters leave of its entry."""
        space = self.query.scorer.space
        if self.relations is None or space is None:
            return np.zeros(len(links), bool)
        unfiltered = space.relations(threads=self.query.threads)
        found = self._whole_entries(unfiltered, np.union1d(links.words, links.neighbors))
        opposites = found[found.are("opposite")]
        return np.isin(links.keys, [opposites.keys, opposites.reverse_keys])

    @cached_property
    def reviewed(self) -> Links:
        """An accepted pair has the relation of its row, or else is a synonym."""
        if self.query.review is None or not self.accepted:
            return Links.stack([])
        rulings = self.query.review.rulings()
        written = [rulings.get(pair, (True, ""))[1] for pair in self.accepted]
        codes = np.array([CODES[name or "synonym"] for name in written], np.int8)
        links = Links(*self._sides(self.accepted), codes, np.ones(len(codes)))
        # Before rows had a relation, accepting one only said that it belongs in the thesaurus.
        bare = np.flatnonzero([not name for name in written])
        if len(doubted := bare[self.opposed(links[bare])]):
            codes[doubted], (word, other) = CODES["related"], self.accepted[doubted[0]]
            note(
                f"Accepted pairs that the corpus uses as opposites count as related ({len(doubted):,}), such as "
                f"{word!r} → {other!r}. If they are synonyms, write so in the review's column 'relation'."
            )
        return links

    def as_links(self, table: Table) -> Links:
        """The rows of a table of entries whose neighbours are in `names`."""
        neighbors = np.array([self._numbers.get(word, -1) for word in table["neighbor"]], np.int32)
        codes = np.array([CODES[relation] for relation in table["relation"]], np.int8)
        links = Links(self.numbers(table["word"]), neighbors, codes, np.array(table["confidence"], float))
        return links[neighbors >= 0]

    def _with_phrases(self, table: Table) -> Table:
        """A variant that has no row in the model joins `names`. No search may be under way."""
        if new := [word for word in dict.fromkeys(table["neighbor"]) if word not in self._numbers]:
            self._numbers |= {word: number for number, word in enumerate(new, len(self.names))}
            self.names += new
        return table

    def _whole_entries(self, relations: "Relations", heads: np.ndarray) -> Links:
        known = heads[heads < len(self.query.scorer.words)].tolist()  # a review's own words come after these
        return Links.stack(
            map(self.as_links, relations.entries_in_parts([self.names[n] for n in known], MAX_K))
        )

    def _sides(self, pairs: Sequence[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray]:
        return self.numbers([word for word, _ in pairs]), self.numbers([other for _, other in pairs])

    @staticmethod
    def _unsorted(words: np.ndarray, neighbors: np.ndarray) -> Links:
        return Links(
            words, neighbors, np.full(len(words), CODES["related"], np.int8), np.full(len(words), np.nan)
        )
