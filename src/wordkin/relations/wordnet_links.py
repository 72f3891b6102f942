"""What a wordnet or a taxonomy says of a model's words, and how far each of its links holds in this corpus.

A link joins a sense of the head word to a sense of another word. It is trusted as far as both are main senses of
their words, and the corpus uses the two words alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.model.model import Model
from wordkin.relations.material import Material
from wordkin.relations.shortlists import NEAREST, Shortlists, best_of_lines
from wordkin.results import RELATIONS
from wordkin.sparse import expand_ranges
from wordkin.wordnet.graph import POS, Graph, Inventory, Link, normal_form
from wordkin.wordnet.lexicon import POS_TAGS, Lexicon

_OWN = [RELATIONS.index(relation) for relation in ("synonym", "opposite", "broader", "narrower")]
_FULL = 0.95  # the trust in a link between main senses of two close words
_STEP = 0.85  # what is left of it after each further link up or down
_MOST_SIBLINGS = 120  # a larger family is a catch-all
_SCORED, _PUT_FORWARD = 150, 40  # of a head word's links that lead off its shortlist
_ALIKE = 0.5  # the least closeness of a word that is put forward
_PRIOR = 1.5  # the wordnet's order of senses counts as so many neighbours
_LEAST_TRUST = 0.2


@dataclass(frozen=True, eq=False)
class Links:
    """One item for each link from a head word, whose shortlist is on `lines`, to the word in the row `others`."""

    lines: np.ndarray
    others: np.ndarray
    relations: np.ndarray  # places in RELATIONS
    senses: np.ndarray  # of the head word
    weights: np.ndarray

    def __getitem__(self, items: np.ndarray) -> "Links":
        return Links(*(getattr(self, field.name)[items] for field in fields(self)))


class WordnetLinks:
    def __init__(self, lexicon: Lexicon, material: Material) -> None:
        self.graph, self.material, self.inventory = lexicon.graph, material, Inventory(lexicon.graph)
        self.title = self.graph.about["title"]
        self.language = self.graph.about["language"]  # a taxonomy has none
        self.files = list(map(Path, self.graph.about["files"]))
        self._entries = _entries(lexicon, material)
        self._rows, self._synsets, self._shares = _senses(self.graph, self._entries, material.model)
        self._merits = _of_best(self._shares, self._rows)
        self._by_synset = self._synsets.argsort(kind="stable")
        self._word_start = self._synsets[self._by_synset].searchsorted(np.arange(len(self.graph) + 1))
        # For each synset, the synsets under it that have a word in the model.
        used = np.unique(self._synsets)
        cells, owners = expand_ranges(self.graph.subsumer_start[used], self.graph.subsumer_start[used + 1])
        order = self.graph.subsumer[cells].argsort(kind="stable")
        self._below, self._below_links = used[owners[order]], self.graph.subsumer_links[cells[order]]
        self._below_start = self.graph.subsumer[cells[order]].searchsorted(np.arange(len(self.graph) + 1))

    @property
    def known_words(self) -> int:
        return len(np.unique(self._rows))

    def links(self, lists: Shortlists) -> Links:
        """For each pair its weightiest link. The senses of a head word weigh as its nearest words bear them out."""
        cells, lines = expand_ranges(
            *(self._rows.searchsorted(lists.heads, side) for side in ("left", "right"))
        )
        found = []
        for relation, weights, synsets, senses in self._reached(self._synsets[cells]):
            places, owners = expand_ranges(self._word_start[synsets], self._word_start[synsets + 1])
            words, senses = self._by_synset[places], senses[owners]
            weights = np.broadcast_to(weights, synsets.shape)[owners] * np.sqrt(self._merits[words])
            kind = np.full(len(words), RELATIONS.index(relation))
            found.append((lines[senses], self._rows[words], kind, senses, weights))
        links = Links(*map(np.concatenate, zip(*found, strict=True)))
        for same in self._entries, self.material.lemmas:  # `Bank` and `banks` are not synonyms of `bank`
            links = links[same[links.others] != same[lists.heads[links.lines]]]

        places = lists.places(links.lines, links.others)
        near = np.flatnonzero((places >= 0) & (places < NEAREST))
        pairs = links.lines[near] * NEAREST + places[near]
        # A neighbour has one vote, which its links share, and a nearer one counts for more.
        votes = links.weights[near] ** 4 / np.sqrt(1 + places[near] / 10)
        votes /= np.bincount(pairs, links.weights[near] ** 2)[pairs]
        support = _PRIOR * self._shares[cells] + np.bincount(links.senses[near], votes, len(cells))
        weights = links.weights * np.sqrt(_of_best(support, lines))[links.senses]

        keys = links.lines * len(self.material.model.words) + links.others
        best = best_of_lines(keys, weights, 1)[0]
        senses = self._synsets[cells][links.senses]
        return Links(links.lines, links.others, links.relations, senses, weights)[best]

    def _reached(self, synsets: np.ndarray) -> Iterator[tuple[str, Any, np.ndarray, np.ndarray]]:
        """Each relation with its weight, the synsets that it leads to, and which of `synsets` each is from."""
        graph, own = self.graph, (synsets, np.arange(len(synsets)))
        similar = self._along(Link.SIMILAR, *own)
        yield "opposite", 1, *self._along(Link.ANTONYM, *own)
        yield "synonym", 1, *own
        yield "synonym", 0.7, *similar
        # A satellite such as `huge` has the opposites of its head, `large`.
        across = self._along(Link.ANTONYM, *(side[graph.satellite[synsets[similar[1]]]] for side in similar))
        yield "opposite", 0.5, *across
        yield "opposite", 0.5, *self._along(Link.SIMILAR, *self._along(Link.ANTONYM, *own))
        yield "opposite", 0.35, *self._along(Link.SIMILAR, *across)
        for relation, start, targets, steps in (
            ("broader", graph.subsumer_start, graph.subsumer, graph.subsumer_links),
            ("narrower", self._below_start, self._below, self._below_links),
        ):
            cells, owners = expand_ranges(start[synsets], start[synsets + 1])
            cells, owners = cells[steps[cells] > 0], owners[steps[cells] > 0]
            yield relation, np.maximum(_STEP ** steps[cells], 0.4), targets[cells], owners
        parents, owners = self._along(Link.HYPERNYM, *own)
        small = graph.link_start[parents + 1] - graph.link_start[parents] < _MOST_SIBLINGS
        yield "sibling", 0.6, *self._along(Link.HYPONYM, parents[small], owners[small])

    def _along(self, kind: Link, synsets: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells, sources = expand_ranges(self.graph.link_start[synsets], self.graph.link_start[synsets + 1])
        wanted = self.graph.link_kind[cells] == kind
        return self.graph.link_target[cells[wanted]], owners[sources[wanted]]

    def candidates(self, lists: Shortlists, links: Links) -> np.ndarray:
        """The wordnet's own synonyms, opposites, broader and narrower words, where the corpus uses them alike."""
        new = np.isin(links.relations, _OWN) & (lists.places(links.lines, links.others) < 0)
        links = links[new & (_FULL * links.weights >= _LEAST_TRUST)]
        links = links[best_of_lines(links.lines, links.weights, _SCORED)[0]]
        scores = self.material.scores(lists.heads[links.lines], links.others.astype(np.int32))
        trust, closeness = self._trust(lists, links, scores)
        trust *= closeness >= _ALIKE
        links, trust = links[trust >= _LEAST_TRUST], trust[trust >= _LEAST_TRUST]
        return lists.best_of(links.lines, links.others, trust, _PUT_FORWARD)

    def labels(self, lists: Shortlists, links: Links) -> "Labels":
        places = lists.places(links.lines, links.others)
        links, at = links[places >= 0], (links.lines[places >= 0], places[places >= 0])
        relations, senses = np.full((2, *lists.others.shape), -1)
        trust = np.zeros(lists.others.shape)
        relations[at], senses[at] = links.relations, links.senses
        trust[at] = self._trust(lists, links, lists.scores[at])[0]
        return Labels(self, relations, trust * (trust >= _LEAST_TRUST), senses)

    def _trust(self, lists: Shortlists, links: Links, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each link's trust, and its closeness, which is 1 among the head word's nearest.

        The less a link weighs, the more it needs the corpus. A taxonomy has no rare senses, so it needs none.
        """
        nearest = np.where(lists.listed[:, :NEAREST], lists.scores[:, :NEAREST], np.inf)
        of_first, of_last = (
            (scores / own[links.lines]).clip(0, 1) for own in (nearest[:, 0], nearest.min(axis=1))
        )
        closeness = of_last if self.language else np.ones(len(scores))
        borne_out = closeness + (1 - closeness) * links.weights**2 / 2
        return _FULL * links.weights * borne_out * (0.7 + 0.3 * of_first), closeness


@dataclass(frozen=True, eq=False)
class Labels:
    """What the wordnet says of each place on the shortlists. `trust` is 0 where it says nothing."""

    source: WordnetLinks
    relations: np.ndarray
    trust: np.ndarray
    senses: np.ndarray

    def said(self, place: int) -> str:
        """For the word at `place` on the only shortlist."""
        relation = RELATIONS[self.relations[0, place]]
        what = {"synonym": "a synonym", "opposite": "an opposite", "sibling": "a sibling"}.get(
            relation, relation
        )
        gloss = self.source.inventory[self.senses[0, place]].gloss.partition(";")[0].strip()
        return f"{what} in {self.source.title}" + (f", in the sense “{gloss}”" if gloss else "")


def _entries(lexicon: Lexicon, material: Material) -> np.ndarray:
    """The wordnet's number for each of the model's words, or -1."""
    model, words = material.model, material.spellings
    entries = np.array([lexicon.index.get(normal_form(word), -1) for word in words], np.int64)
    for form, lemma in model.folded.items():  # as where a taxonomy has `drills`
        if form in lexicon.index and entries[model.index[lemma]] < 0:
            entries[model.index[lemma]] = lexicon.index[form]
    return entries


def _senses(graph: Graph, entries: np.ndarray, model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sense of each of the model's words: its row, rising, its synset, and its share of the word's uses."""
    rows, wording = np.flatnonzero(entries >= 0), model.settings.wording
    parts = (len(POS) * entries[rows, None] + np.arange(len(POS))).ravel()
    cells, owners = expand_ranges(graph.sense_start[parts], graph.sense_start[parts + 1])
    # Where senses were not counted, their order is all that shows the main one.
    weights = graph.sense_count[cells] + 1 / (1 + cells - graph.sense_start[parts[owners]])
    rows, kept = rows[owners // len(POS)], graph.sense_is_own[cells]
    if model.tags is not None and graph.about["language"]:
        tags = np.array(model.tags)[rows]
        fits = np.where(tags == "PROPN", "NOUN", tags) == np.array(POS_TAGS)[owners % len(POS)]
        weights, kept = np.where(fits, weights, weights / 10), kept & (fits | (not wording.split_pos))
    rows, weights = rows[kept], weights[kept]
    return rows, graph.sense[cells[kept]], weights / np.bincount(rows, weights)[rows]


def _of_best(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    best = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(best, groups, values)
    return values / best[groups]
