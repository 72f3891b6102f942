"""`WordNet`: a wordnet or a taxonomy with everything that can be asked of it."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from wordkin.errors import UnknownWordError, WordkinError, check_choice, check_integer, check_number
from wordkin.io.output import PathLike
from wordkin.model.model import Model
from wordkin.runtime.threads import thread_count
from wordkin.scorers.scorer import Scorer
from wordkin.wordnet import information
from wordkin.wordnet.graph import Graph
from wordkin.wordnet.lexicon import Lexicon, pos_number
from wordkin.wordnet.measures import DEFAULT_MEASURE, MEASURES, Measure
from wordkin.wordnet.readers.sources import open_graph
from wordkin.wordnet.relations import relations
from wordkin.wordnet.senses import Inventory, Sense

if TYPE_CHECKING:
    from wordkin.scorers.network_query import Engine, NetworkScoring

HSO_OPTIONS = ("min_links", "hso_c", "hso_k")


class HasModel(Protocol):
    @property
    def model(self) -> Model: ...


class WordNet(Scorer):
    """Words and their senses, joined in a network.

    A word may be inflected or have spaces, and a sense's name, such as `car.n.01`, can stand for a word.
    Scoring methods take `measure`, `pos` and `threads`, and for `hso` also `min_links`, `hso_c` and `hso_k`.
    """

    def __init__(self, graph: Graph, ic: PathLike | HasModel | None = None, *, add_one: bool = True) -> None:
        if not isinstance(graph, Graph):
            raise WordkinError("A WordNet is opened with wk.WordNet.load(path_or_id).")
        self.graph, self.lexicon, self._inventory = graph, Lexicon(graph), Inventory(graph)
        self._add_one = add_one
        self._engines: dict[str, Engine] = {}
        if ic is not None:
            self.information = self._given_information(ic)

    @classmethod
    def load(
        cls,
        path_or_id: PathLike,
        ic: PathLike | HasModel | None = None,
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

    def _given_information(self, ic: PathLike | HasModel) -> np.ndarray:
        if isinstance(model := getattr(ic, "model", None), Model):
            return information.from_model(self.lexicon, model, self._add_one)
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

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.words):,} words and {self.graph.about['synsets']:,} senses>"

    @property
    def measures(self) -> Collection[str]:
        return MEASURES

    def resolve(self, word: str) -> str | None:
        return self.lexicon.resolve(word)

    def why_unknown(self, word: str) -> str:
        return f"{word!r} is not a word or a sense of {self.title}."

    def using(
        self,
        *,
        measure: str | None = None,
        pos: str | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> "NetworkScoring":
        from wordkin.scorers.network_query import NetworkScoring

        measure = DEFAULT_MEASURE if measure is None else measure
        check_choice("measure for a wordnet", measure, MEASURES)
        options = {name: value for name, value in options.items() if value is not None and value is not False}
        for name in options:
            if name not in HSO_OPTIONS:
                raise WordkinError(f"{name} does not apply to a wordnet. Its options are measure and pos.")
            if measure != "hso":
                raise WordkinError(f"{name} applies to the measure hso alone, not to {measure}.")
        part, threads = pos_number(pos), thread_count(threads)
        engine = self._chains(**options) if measure == "hso" else self._through_subsumers(MEASURES[measure])
        return NetworkScoring(self.lexicon, self._inventory, MEASURES[measure], engine, part, threads)

    def _chains(self, min_links: int = 1, hso_c: float = 8, hso_k: float = 1) -> "Engine":
        from wordkin.wordnet.chains import MAX_LINKS, Chains

        check_integer("min_links", min_links, 1, MAX_LINKS)
        check_number("hso_c", hso_c, 1, 1000)
        check_number("hso_k", hso_k, 0, 1000)
        return Chains(self.lexicon, hso_c, hso_k, min_links)

    def _through_subsumers(self, measure: Measure) -> "Engine":
        from wordkin.wordnet.subsumers import ThroughSubsumers

        if measure.name not in self._engines:
            content = self.information if measure.uses_ic else None
            self._engines[measure.name] = ThroughSubsumers(self.graph, measure, content)
        return self._engines[measure.name]

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """A word's senses in the wordnet's order, the commonest first. An unknown word has none."""
        cells = self.lexicon.cells(word, pos_number(pos))
        return [self._inventory[synset] for synset in self.graph.sense[cells].tolist()]

    def sense(self, name: str) -> Sense:
        """The sense with a name such as `car.n.01`."""
        cell = self.lexicon.named_cell(name)
        if cell is None:
            raise UnknownWordError(f"{name!r} names no sense of {self.title}. A name is like car.n.01.")
        return self._inventory[self.graph.sense[cell]]

    def all_senses(self, pos: str | None = None) -> Iterator[Sense]:
        """Every sense that has a word."""
        synsets = np.unique(self.lexicon.senses(None, pos_number(pos)).flat()[0])
        return map(self._inventory.__getitem__, synsets.tolist())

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
