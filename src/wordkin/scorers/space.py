"""`Space`: a model with everything that can be asked of it."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from wordkin.errors import WordkinError
from wordkin.io.arrays import read_only
from wordkin.io.output import PathLike
from wordkin.model.given import model_from_counts
from wordkin.model.model import Model
from wordkin.results import Table
from wordkin.runtime.threads import thread_count
from wordkin.scorers.collocates import anti_collocations, collocates
from wordkin.scorers.scorer import Scorer, Scoring

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from wordkin.measures.choice import Choice
    from wordkin.scorers.rows import Prepared

_METHODS_KEPT = 3  # each holds a weighted copy of the counts


class Space(Scorer):
    """Words and the contexts they were seen in.

    Scoring methods take `measure`, `weighting`, their parameters, the modifiers `symmetrize`, `by_relation`
    and `shared_only`. With none of them, the model's default scoring applies. `pos` keeps the neighbours to
    some parts of speech, and `threads` limits the cores.
    """

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise WordkinError(
                "A Space comes from wk.build(corpus), wk.load(path) or Space.from_counts(...)."
            )
        self.model = model
        self._prepared = lru_cache(_METHODS_KEPT)(partial(_prepared, model))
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
        settings, form = self.model.settings, self.model.spellings(word)[-1]
        splits = settings.get("tokenizer") == "words" and not settings.get("token_pattern")
        if form in settings.get("stop_words", ()):
            cause = " It is on the stop list."
        elif settings and " " in form:
            cause = (
                " A phrase is one word only if the build had it in --terms, or found it with --find-terms."
            )
        elif splits and (signs := re.findall(r"[*+#@$%&/?!]", form)) and not settings.get("split_pos"):
            cause = f" The tokenizer leaves {signs[0]!r} out of words (see --token-pattern), and it is no wildcard."
        elif (least := settings.get("min_count", 1)) > 1:
            cause = f" Rare words are left out: those seen under {least} times (--min-count)."
        else:
            cause = ""
        return f"{word!r} is not in the model.{cause}"

    def frequency(self, word: str) -> int:
        """How often `word` occurs in the corpus."""
        return int(self.model.frequencies[self.model.index[self.require(word)]])

    def collocates(self, word: str, k: int = 20, **options: Any) -> Table:
        """A word's strongest contexts. Takes `weighting` (log-dice), its parameters, `relation`, `min_count`."""
        return collocates(self.model, self.model.index[self.require(word)], k, **options)

    def anti_collocations(
        self, word: str, k: int = 20, *, neighbors: Iterable[str] | None = None, **options: Any
    ) -> Table:
        """Contexts that one of `neighbors` favours and `word` avoids (Mohammad and Hirst §4.7).

        By default the neighbours are its 5 nearest under the scoring options that begin differently.
        """
        if neighbors is None:
            stem = self.require(word)[:4]  # `stronger` differs from `strong` in grammar, not in collocation
            nearest = (other for other, _ in self.most_similar(word, 20, **options))
            neighbors = [other for other in nearest if other[:4] != stem][:5]
        elif options:
            raise WordkinError(f"{', '.join(options)} only chooses the neighbours, and you named those.")
        rows = [self.model.index[self.require(w)] for w in (word, *self.known(neighbors, "neighbors"))]
        return anti_collocations(self.model, rows[0], rows[1:], k)

    def using(self, *, threads: int | None = None, pos: str | None = None, **options: Any) -> Scoring:
        from wordkin.measures.choice import choose
        from wordkin.scorers.rows import RowScoring
        from wordkin.wordnet.measures import MEASURES as NETWORK_MEASURES

        options = {name: value for name, value in options.items() if value is not None}
        if options.get("shared_only") is False:
            del options["shared_only"]
        if str(options.get("measure")) in NETWORK_MEASURES:
            raise WordkinError(
                f"{options['measure']!r} is a wordnet's measure. Use wordnet:PATH_OR_ID as the model, or wk.WordNet."
            )
        choice = choose(**options) if options or not self.model.scoring else None
        with self._choosing:
            prepared = self._prepared(choice)
        return RowScoring(self.model, prepared, thread_count(threads), pos)


def _prepared(model: Model, choice: "Choice | None") -> "Prepared":
    from wordkin.scorers.blend import default_method
    from wordkin.scorers.named import NamedMeasure
    from wordkin.scorers.rows import Prepared

    return Prepared(default_method(model) if choice is None else NamedMeasure(model, choice))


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
