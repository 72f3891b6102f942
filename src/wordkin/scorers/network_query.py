"""A network measure over words: each pair takes the score of its closest senses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wordkin.results import Explanation, Table, Thesaurus
from wordkin.runtime.threads import in_threads
from wordkin.scorers.neighbors import in_tie_order, nearest_by_rows
from wordkin.scorers.scorer import Scoring
from wordkin.wordnet.lexicon import POS_NAMES, Lexicon, Senses
from wordkin.wordnet.measures import Measure
from wordkin.wordnet.senses import Inventory

PAIRS_AT_ONCE = 1 << 15


class Engine(Protocol):
    def scores(self, left: Senses, right: Senses) -> np.ndarray:
        """The score of each pair. Pairs that follow each other with one first item are the fastest."""

    def route(self, left: Senses, right: Senses) -> tuple[Table, str, dict[str, float]]: ...


@dataclass(eq=False)
class NetworkScoring(Scoring):
    lexicon: Lexicon
    inventory: Inventory
    measure: Measure
    engine: Engine
    pos: int | None
    threads: int

    def __post_init__(self) -> None:
        self.name, self.kind, self.symmetric = self.measure.name, self.measure.kind, True

    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        return self.scores(self.lexicon.senses(firsts, self.pos), self.lexicon.senses(seconds, self.pos))

    def scores(self, left: Senses, right: Senses) -> np.ndarray:
        return self._in_blocks(len(left), lambda block: self.engine.scores(left[block], right[block]))

    def matrix(self, words: Sequence[str], among: Sequence[str]) -> np.ndarray:
        return self.cross(self.lexicon.senses(words, self.pos), self.lexicon.senses(among, self.pos))

    def cross(self, left: Senses, right: Senses) -> np.ndarray:
        """The score of every item of one list with every item of the other."""

        def work(block: slice) -> np.ndarray:
            rows, columns = np.divmod(np.arange(block.start, block.stop), len(right))
            return self.engine.scores(left[rows], right[columns])

        return self._in_blocks(len(left) * len(right), work).reshape(len(left), len(right))

    def _in_blocks(self, count: int, work: Callable[[slice], np.ndarray]) -> np.ndarray:
        blocks = [slice(i, min(i + PAIRS_AT_ONCE, count)) for i in range(0, count, PAIRS_AT_ONCE)]
        return np.concatenate([np.empty(0), *in_threads(work, blocks, self.threads)])

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        lexicon = self.lexicon
        if among is None:
            candidates, place = lexicon.words, lexicon.place
            columns = np.flatnonzero(lexicon.is_entry(self.pos))
            right = lexicon.senses(None, self.pos)[columns]
        else:
            candidates = in_tie_order(among, lexicon.place)
            place = {term: i for i, term in enumerate(candidates)}
            columns, right = np.arange(len(candidates)), lexicon.senses(candidates, self.pos)

        def itself(word: str) -> list[int]:
            found = [place[form] for form in lexicon.own_forms(word) if form in place]
            at = np.searchsorted(columns, found).clip(max=len(columns) - 1)
            return at[columns[at] == found].tolist()

        def rows(block: Sequence[str]) -> np.ndarray:
            return self.cross(lexicon.senses(block, self.pos), right)

        found, scores = nearest_by_rows(words, len(columns), rows, itself, k, self.kind)
        return Thesaurus(words, candidates, np.append(columns, -1)[found], scores, self.kind, lexicon.resolve)

    def explain(self, word1: str, word2: str) -> Explanation:
        left, right = (self.lexicon.senses([word], self.pos).each() for word in (word1, word2))
        scores = self.cross(left, right)
        if np.isnan(scores).all():
            rule = self._why_undefined(left, right)
            return Explanation(
                word1, word2, self.name, math.nan, rule, self._steps(Table({"synset": [], "link": []}))
            )
        i, j = divmod(int((np.nanargmax if self.kind == "similarity" else np.nanargmin)(scores)), len(right))
        left, right, names = left[i : i + 1], right[j : j + 1], self.lexicon.graph.names
        steps, how, figures = self.engine.route(left, right)
        chosen = " and ".join(names[side.flat()[0][0]] for side in (left, right))
        rule = f"The closest senses are {chosen}, {how}. score = {self.measure.definition}"
        return Explanation(word1, word2, self.name, float(scores[i, j]), rule, self._steps(steps), figures)

    def _steps(self, steps: Table) -> Table:
        senses = [self.inventory[synset] for synset in steps.columns.pop("synset")]
        return Table(
            {"link": steps["link"], "sense": [sense.name for sense in senses]}
            | steps.columns
            | {"words": [", ".join(sense.lemmas) for sense in senses], "gloss": [s.gloss for s in senses]}
        )

    def _why_undefined(self, left: Senses, right: Senses) -> str:
        graph = self.lexicon.graph
        if self.pos is not None and not (len(left) and len(right)):
            return f"One of the words has no sense as {'a' if self.pos < 2 else 'an'} {POS_NAMES[self.pos]}"
        shared = np.intersect1d(*(graph.pos[side.flat()[0]] for side in (left, right)))
        if not len(shared):
            return "The words have no part of speech in common. Only hso crosses them"
        above = [
            {top for synset in side.flat()[0] for top in graph.links_up(synset)} for side in (left, right)
        ]
        if self.measure.uses_ic and above[0] & above[1]:
            return "Their senses have no count, and so no information content. Use an ic that adds one"
        return "No is-a hierarchy joins their senses; adjectives and adverbs have none. Try hso"
