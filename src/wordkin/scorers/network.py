"""`WordNet`: a wordnet or a taxonomy with everything that can be asked of it."""

import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Protocol

import numpy as np

from wordkin.errors import UnknownWordError, WordkinError, check_choice, check_integer, printable
from wordkin.io.paths import PathLike
from wordkin.options import declared
from wordkin.results import Explanation, Table, Thesaurus
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads
from wordkin.scorers.query import Against, Query
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import HsoOptions, ThesaurusOptions
from wordkin.wordnet import information
from wordkin.wordnet.graph import Graph, Inventory, Sense
from wordkin.wordnet.lexicon import POS_NAMES, POS_TAGS, Lexicon, SenseLists, pos_number, relations
from wordkin.wordnet.measures import DEFAULT_MEASURE, MEASURES, NetworkMeasure
from wordkin.wordnet.readers.locating import open_graph

PAIRS_AT_ONCE = 1 << 15
_ROW_SCORES_AT_ONCE = 1 << 19
_FEW = 3  # for this many words, listing the candidates by synset costs more than it saves


class WordNet(Scorer):
    """Words and their senses, joined in a network.

    A word may be inflected or have spaces, and a sense's name, such as `car.n.01`, can stand for a word.
    Its methods take `measure` and `pos`, and for `hso` also `min_links`, `hso_c` and `hso_k`.
    """

    family = "wordnet"
    takes = ("measure", "pos", "threads", *declared(HsoOptions))

    def __init__(self, graph: Graph, ic: PathLike | Space | None = None, *, add_one: bool = True) -> None:
        if not isinstance(graph, Graph):
            raise WordkinError("A WordNet is opened with wk.WordNet.load(path_or_id).")
        self.graph, self.lexicon, self.inventory = graph, Lexicon(graph), Inventory(graph)
        self._add_one, self._ic = add_one, ic
        self._engines: dict[str, Route] = {}
        if ic is not None:
            self.information = self._given_information(ic)

    @classmethod
    def load(
        cls,
        path_or_id: PathLike,
        ic: PathLike | Space | None = None,
        *,
        add_one: bool = True,
        encoding: str = "utf-8",
    ) -> "WordNet":
        """Open a folder of Princeton's files, a WN-LMF file, a lexicon that `wn` has installed, or a table
        of child and parent in `encoding`. It is compiled on first use and then kept in the cache.

        Information content comes from `ic`, which is a file, a Space or a model's folder, or else from the
        wordnet's own sense counts. Where it is counted, `add_one` gives every sense one count more.
        """
        return cls(open_graph(path_or_id, encoding), ic, add_one=add_one)

    def _given_information(self, ic: PathLike | Space) -> np.ndarray:
        if isinstance(ic, Space):
            return information.from_model(self.lexicon, ic.model, self._add_one)
        if not isinstance(ic, str | os.PathLike):
            raise WordkinError(f"ic must be an information-content file, a model or a Space, not {ic!r}.")
        if not Path(ic).is_dir():
            return information.from_file(self.graph, ic)
        from wordkin.model.store import load_model

        return information.from_model(self.lexicon, load_model(ic), self._add_one)

    @cached_property
    def information(self) -> np.ndarray:
        """The information content of each synset of `graph`."""
        return information.from_tags(self.graph, self._add_one)

    @property
    def title(self) -> str:
        return self.graph.about["title"]

    @property
    def language(self) -> str:
        """A code such as `en`. It is empty for a taxonomy."""
        return self.graph.about["language"]

    @property
    def words(self) -> Sequence[str]:
        return self.lexicon.words

    @property
    def index(self) -> Mapping[str, int]:
        return self.lexicon.place

    @property
    def wordnet(self) -> "WordNet":
        return self

    @property
    def parts_of_speech(self) -> Sequence[str]:
        return POS_TAGS

    @property
    def files(self) -> list[Path]:
        counted = self._ic.files if isinstance(self._ic, Space) else [Path(self._ic)] if self._ic else []
        return [*map(Path, self.graph.about["files"]), *counted]

    def __repr__(self) -> str:
        return printable(
            f"<{self.title}: {len(self.words):,} words and {self.graph.about['synsets']:,} senses>"
        )

    @property
    def measures(self) -> Collection[str]:
        return MEASURES

    def resolve(self, word: str) -> str | None:
        return self.lexicon.resolve(word)

    def why_unknown(self, word: str) -> str:
        return f"{word!r} is not a word or a sense of {self.title}."

    def _query(self, options: ThesaurusOptions) -> "NetworkQuery":
        measure, hso = options.measure or DEFAULT_MEASURE, options.keywords(HsoOptions)
        check_choice("measure for a wordnet", measure, MEASURES)
        if hso and measure != "hso":
            raise WordkinError(f"{min(hso)} applies to the measure hso alone, not to {measure}.")
        engine = self._chains(**hso) if measure == "hso" else self._through_subsumers(MEASURES[measure])
        return NetworkQuery(self, options, MEASURES[measure], engine)

    def _chains(self, min_links: int = 1, hso_c: float = 8, hso_k: float = 1) -> "Route":
        from wordkin.wordnet.chains import MAX_LINKS, Chains

        check_integer("min_links", min_links, 1, MAX_LINKS)
        return Chains(self.lexicon, hso_c, hso_k, min_links)

    def _through_subsumers(self, measure: NetworkMeasure) -> "Route":
        from wordkin.wordnet.subsumers import ThroughSubsumers

        if measure.name not in self._engines:
            content = self.information if measure.uses_ic else None
            self._engines[measure.name] = ThroughSubsumers(self.graph, measure, content)
        return self._engines[measure.name]

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """A word's senses in the wordnet's order, the commonest first. An unknown word has none."""
        cells = self.lexicon.cells(word, pos_number(pos))
        return [self.inventory[synset] for synset in self.graph.sense[cells].tolist()]

    def sense(self, name: str) -> Sense:
        """The sense with a name such as `car.n.01`."""
        cell = self.lexicon.named_cell(name)
        if cell is None:
            raise UnknownWordError(f"{name!r} names no sense of {self.title}. A name is like car.n.01.")
        return self.inventory[self.graph.sense[cell]]

    def all_senses(self, pos: str | None = None) -> Iterator[Sense]:
        """Every sense that has a word."""
        synsets = np.unique(self.lexicon.senses(None, pos_number(pos)).flat()[0])
        return map(self.inventory.__getitem__, synsets.tolist())

    def base_forms(self, word: str, pos: str | None = None) -> list[str]:
        """The entries that a form stands for: `axes` gives `ax` and `axis`."""
        return self.lexicon.base_forms(word, pos_number(pos))

    def words_of(self, pos: str) -> list[str]:
        """The entries of one part of speech, in the order of `words`."""
        return [self.words[i] for i in np.flatnonzero(self.lexicon.is_entry(pos_number(pos))).tolist()]

    def has(self, words: Sequence[str], pos: str | None = "n", *, inflected: bool = True) -> np.ndarray:
        """Whether each word has a sense in this part of speech. Without `inflected`, `cars` has none."""
        found = self.lexicon.senses(words, pos_number(pos)).known
        if not inflected:
            for i in np.flatnonzero(found).tolist():
                found[i] = self.lexicon.is_uninflected(words[i], pos_number(pos))
        return found

    def relations(self, firsts: Sequence[str], seconds: Sequence[str], pos: str | None = "n") -> list[str]:
        """What each second word is to its first: synonym, hypernym, hyponym, co-hyponym or none."""
        if len(firsts) != len(seconds):
            raise WordkinError(f"The lists must be of one length, not {len(firsts):,} and {len(seconds):,}.")
        return relations(
            self.graph, *(self.lexicon.senses(side, pos_number(pos)) for side in (firsts, seconds))
        )

    def relation(self, word1: str, word2: str, pos: str | None = "n") -> str:
        """What `word2` is to `word1`."""
        return self.relations([word1], [word2], pos)[0]


class Route(Protocol):
    """How one measure gets from senses to senses."""

    def scores(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        """The score of each pair. Pairs that follow each other with one first item are the fastest."""

    def against(self, right: SenseLists) -> Callable[[SenseLists], np.ndarray]:
        """A function that gives each item a row of scores with `right`."""

    def tiles(
        self, senses: SenseLists, heads: np.ndarray
    ) -> Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]:
        """`against`, for a search: items of `senses` that have a sense, by number. Rows are among `heads`."""

    def near(self, left: SenseLists, right: SenseLists, k: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each of `left`, some items of `right` with their scores, in arrays that the next may reuse.

        They include the `k` nearest, and all that tie with those.
        """

    def route(self, left: SenseLists, right: SenseLists) -> tuple[Table, str, dict[str, float]]: ...


class NetworkQuery(Query):
    """A pair of words takes the score of its closest senses."""

    def __init__(
        self, net: WordNet, options: ThesaurusOptions, measure: NetworkMeasure, engine: Route
    ) -> None:
        super().__init__(net, options, measure.name, measure.kind, symmetric=True)
        self.lexicon, self.inventory, self.measure, self.engine = net.lexicon, net.inventory, measure, engine
        self.pos = pos_number(options.pos)

    def senses(self, words: Sequence[str] | None) -> SenseLists:
        return self.lexicon.senses(words, self.pos)

    @cached_property
    def of_pos(self) -> np.ndarray:
        return np.flatnonzero(self.lexicon.is_entry(self.pos))

    def _pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        return self.scores(self.senses(firsts), self.senses(seconds))

    def scores(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        return self._in_batches(len(left), lambda batch: self.engine.scores(left[batch], right[batch]))

    def _against(self, candidates: Sequence[str]) -> Against:
        return self._rows_against(self.senses(candidates))

    def _against_all(self) -> Against:
        return self._rows_against(self.senses(None)[self.of_pos])

    def _rows_against(self, right: SenseLists) -> Against:
        indexed = cache(partial(self.engine.against, right))
        step = max(_ROW_SCORES_AT_ONCE // max(len(right), 1), 1)

        def rows(words: Sequence[str]) -> np.ndarray:
            left = self.senses(words)
            if len(left) <= _FEW:
                return self.cross(left, right)
            score, scores = indexed(), np.empty((len(left), len(right)))

            def fill(start: int) -> None:
                scores[start : start + step] = score(left[start : start + step])

            list(in_threads(fill, range(0, len(left), step), self.threads))
            return scores

        return rows

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        from wordkin.measures.engine.ranking import Shortlists

        if len(words) <= _FEW:
            return super().nearest(words, among, k)
        names, index, columns = self._in_order_of_ties(among)
        right = self.senses(None if among is None else names)[columns]
        own = [[index[form] for form in self._own_forms(word) if form in index] for word in words]
        lists, nobody = Shortlists(len(words), min(k, len(columns)), self.kind), np.full(1, -1, np.int32)
        with stage("Finding neighbours", len(words)) as advance:
            near = self.engine.near(self.senses(words), right, k + max(map(len, own)))
            for i, (items, scores) in enumerate(near):
                places = columns[items]
                for place in own[i]:
                    scores[places == place] = np.nan
                lists.offer(i, nobody, places, scores[np.newaxis])
                advance(1)
        lists.finish()
        return Thesaurus(words, names, lists.ids, lists.merits, self.kind, self.resolve)

    def _own_forms(self, word: str) -> Sequence[str]:
        return self.lexicon.own_forms(word)

    def cross(self, left: SenseLists, right: SenseLists) -> np.ndarray:
        """The score of every item of one list with every item of the other, pair by pair."""

        def work(batch: slice) -> np.ndarray:
            rows, columns = np.divmod(np.arange(batch.start, batch.stop), len(right))
            return self.engine.scores(left[rows], right[columns])

        return self._in_batches(len(left) * len(right), work).reshape(len(left), len(right))

    def _in_batches(self, count: int, work: Callable[[slice], np.ndarray]) -> np.ndarray:
        batches = [slice(i, min(i + PAIRS_AT_ONCE, count)) for i in range(0, count, PAIRS_AT_ONCE)]
        return np.concatenate([np.empty(0), *in_threads(work, batches, self.threads)])

    def _explain(self, word1: str, word2: str) -> Explanation:
        left, right = (self.senses([word]).each() for word in (word1, word2))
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
        rule = f"The closest senses are {chosen}, {how}. score = {self.measure.equation}"
        return Explanation(word1, word2, self.name, float(scores[i, j]), rule, self._steps(steps), figures)

    def _steps(self, steps: Table) -> Table:
        senses = [self.inventory[synset] for synset in steps.columns.pop("synset")]
        return Table(
            {"link": steps["link"], "sense": [sense.name for sense in senses]}
            | steps.columns
            | {"words": [", ".join(sense.lemmas) for sense in senses], "gloss": [s.gloss for s in senses]}
        )

    def _why_undefined(self, left: SenseLists, right: SenseLists) -> str:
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
