"""`Space`: a model with everything that can be asked of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from wordkin import kwargs
from wordkin.errors import WordkinError
from wordkin.io.arrays import read_only
from wordkin.io.paths import PathLike
from wordkin.model.model import Model, model_from_counts
from wordkin.options import declared, given, with_options
from wordkin.results import Explanation, Neighbors, Table
from wordkin.scorers.absence import TAGGED_WAY_OUT, cause_of_absence
from wordkin.scorers.collocates import anti_collocations, collocates
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import Advice, CollocateOptions, EntryOptions, MeasureOptions, ThesaurusOptions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from wordkin.measures.choice import Choice
    from wordkin.relations.advice import Sources
    from wordkin.relations.relations import Relations
    from wordkin.scorers.rows import Method, RowQuery

_FILTERS = declared(EntryOptions).keys() & declared(ThesaurusOptions).keys() - {"top"}
_METHODS_KEPT = 3  # each holds a weighted copy of the counts


class Space(Scorer):
    """Words and the contexts they were seen in.

    Its methods take a measure, a weighting, their parameters and modifiers. With none of them, the model's default
    scoring applies.
    """

    family = "space"
    takes = (*declared(MeasureOptions), "parameters", "pos", "threads")

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise WordkinError(
                "A Space comes from wk.build(corpus), wk.load(path) or Space.from_counts(...)."
            )
        self.model = model
        self._method = lru_cache(_METHODS_KEPT)(partial(_method, model))
        self._choosing = Lock()

    @classmethod
    def from_counts(
        cls,
        matrix: Any,
        words: Iterable[str],
        contexts: Iterable[str],
        relations: Iterable[str] | None = None,
    ) -> "Space":
        """A space from a dense or sparse words-by-contexts matrix. `relations` labels each column."""
        return cls(model_from_counts(matrix, words, contexts, relations))

    @property
    def words(self) -> Sequence[str]:
        return self.model.words

    @property
    def index(self) -> Mapping[str, int]:
        return self.model.index

    @property
    def space(self) -> "Space":
        return self

    @cached_property
    def parts_of_speech(self) -> Sequence[str]:
        return sorted(set(self.model.tags or ()) - {"PUNCT"})

    @property
    def files(self) -> list[Path]:
        from wordkin.model.store import local_files

        return [*([self.model.path] if self.model.path else []), *map(Path, local_files(self.model))]

    @property
    def contexts(self) -> Sequence[str]:
        return self.model.primary.contexts

    @cached_property
    def counts(self) -> "csr_array":
        """The primary count matrix, with a row for each word and a column for each context. Read-only."""
        counts = self.model.primary.counts.to_scipy()
        counts.data, counts.indices, counts.indptr = map(
            read_only, (counts.data, counts.indices, counts.indptr)
        )
        return counts

    @cached_property
    def _vectors(self) -> np.ndarray:
        from wordkin.model.word_vectors import word_vectors

        return word_vectors(self.model)

    def __repr__(self) -> str:
        return f"<Space of {len(self.words):,} words and {len(self.contexts):,} contexts>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, (self.model,)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model as a folder. `force` lets it replace an earlier model, and nothing else."""
        from wordkin.model.store import save_model

        save_model(self.model, path, force=force)

    @property
    def measures(self) -> Collection[str]:
        from wordkin.measures.catalogue import MEASURES

        return MEASURES

    def resolve(self, word: str) -> str | None:
        return self.model.resolve(word)

    def why_unknown(self, word: str) -> str:
        return f"{word!r} is not in the model. {cause_of_absence(self.model, word)}".rstrip()

    def reading(self, word: str, pos: Sequence[str]) -> str:
        """A known word in one of these parts of speech, for a job that looks at that word alone."""
        if pos and not self.model.settings.wording.split_pos:
            raise WordkinError(
                "This model does not keep parts of speech apart, so pos does not apply. "
                + (TAGGED_WAY_OUT if self.model.tags else "See --split-pos.")
            )
        return self.require(self.tagged(word, pos))

    def frequency(self, word: str) -> int:
        """How often `word` occurs in the corpus."""
        return int(self.model.frequencies[self.model.index[self.require(word)]])

    @with_options
    def relations(self, **options: Unpack[kwargs.EntryOptions]) -> "Relations":
        """Fix the options, for any number of synonyms, entries and reasons."""
        from wordkin.relations.relations import Relations

        chosen = EntryOptions.pick(options)
        filters: dict[str, Any] = {
            name: value for name, value in chosen.keywords().items() if name in _FILTERS
        }
        return Relations(self._sources, self.using(**filters), chosen)

    @with_options
    def synonyms(self, word: str, k: int = 10, **options: Unpack[kwargs.SynonymOptions]) -> Neighbors:
        """The `k` likeliest synonyms of `word`, each with the probability that a wordnet would agree."""
        return next(iter(self.relations(**options).synonyms([word], k).values()))

    @cached_property
    def _sources(self) -> "Sources":
        from wordkin.relations.advice import Sources
        from wordkin.relations.material import Material

        return Sources(Material(cast("RowQuery", self.using()), self.model))

    @with_options
    def explain(self, word1: str, word2: str, **options: Unpack[kwargs.ExplainOptions]) -> Explanation:
        """The evidence for the score of two words, and their relation as `reasons`.

        `wordnet`, `encoder` and `review` bear on the relation alone. A named measure without them gives no relation.
        """
        advice = Advice.pick(options).keywords()
        scoring: dict[str, Any] = {
            name: value for name, value in options.items() if name not in declared(Advice)
        }
        query = self.using(**scoring)
        found = query.explain(word1, word2)
        if (query.options.keywords(MeasureOptions) and not advice) or found.word1 == found.word2:
            return found
        relations = self.relations(threads=query.threads, **advice)
        return replace(found, reasons=relations.why(found.word1, found.word2))

    @with_options
    def collocates(self, word: str, k: int = 20, **options: Unpack[kwargs.CollocateOptions]) -> Table:
        """A word's strongest contexts, by the `weighting` log-dice unless another is named."""
        chosen = CollocateOptions.pick(options)
        return collocates(self.model, self.index[self.reading(word, chosen.pos)], k, chosen)

    @with_options
    def anti_collocations(
        self,
        word: str,
        k: int = 20,
        *,
        neighbors: Iterable[str] | None = None,
        **options: Unpack[kwargs.QueryOptions],
    ) -> Table:
        """Contexts that one of `neighbors` favours and `word` avoids (Mohammad and Hirst §4.7).

        By default these are its 5 nearest, less those that begin with its first four letters.
        """
        query = self.using(**options)
        word = query.require(word)
        if neighbors is None:
            stem = word[:4]  # `stronger` differs from `strong` in grammar, not in collocation
            neighbors = [other for other, _ in query.most_similar(word, 20) if other[:4] != stem][:5]
        elif needless := given(options).keys() - {"pos", "encoding"}:
            raise WordkinError(
                f"{', '.join(sorted(needless))} only chooses the neighbours, and you named those."
            )
        rows = [self.index[neighbor] for neighbor in query.known(neighbors, "neighbors")]
        return anti_collocations(self.model, self.index[word], rows, k)

    def _query(self, options: ThesaurusOptions) -> Query:
        from wordkin.scorers.rows import RowQuery

        own = self.model.blend is not None or "reduced" in self.model.arrays
        choice = None if own and not options.keywords(MeasureOptions) else _named(options)
        with self._choosing:
            return RowQuery(self, options, self._method(choice))


def _named(options: ThesaurusOptions) -> "Choice":
    from wordkin.measures.choice import choose
    from wordkin.wordnet.measures import MEASURES as NETWORK_MEASURES

    if options.measure in NETWORK_MEASURES:
        raise WordkinError(
            f"{options.measure!r} is a wordnet's measure. Use wordnet:PATH_OR_ID as the model, or wk.WordNet."
        )
    return choose(options)


def _method(model: Model, choice: "Choice | None") -> "Method":
    if choice is None:
        from wordkin.scorers.blend import default_method

        return default_method(model)
    from wordkin.scorers.named import NamedMeasure

    return NamedMeasure(model, choice)


def load(path: PathLike) -> Space:
    """Open a saved model. Its arrays are memory-mapped."""
    from wordkin.model.store import load_model

    if str(path).startswith("wordnet:"):
        raise WordkinError(
            f"This needs a model, and {path} is a wordnet. In Python, wk.WordNet.load opens one."
        )
    if not Path(str(path)).exists() and Path(f"{path}.wk").is_dir():
        raise WordkinError(f"{path} does not exist. Did you mean {path}.wk?")
    return Space(load_model(path))
