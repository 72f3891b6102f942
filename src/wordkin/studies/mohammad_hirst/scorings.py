"""Every way of scoring a pair that the study tries, the models that it is tried on, and the steps that do it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from wordkin.evaluation.protocol import closeness
from wordkin.measures.catalogue import MEASURES
from wordkin.measures.choice import choose, weightings_for
from wordkin.model.cells import totals
from wordkin.model.model import Model, View
from wordkin.model.weightings import WEIGHTINGS
from wordkin.runtime.progress import stage
from wordkin.scorers.concepts import Concepts
from wordkin.scorers.hybrid import Hybrid
from wordkin.scorers.network import WordNet
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import MeasureOptions
from wordkin.sparse import Rows
from wordkin.studies.material import CONTENT_WORDS, Material
from wordkin.studies.steps import Saved, Steps, checksum
from wordkin.wordnet.measures import MEASURES as WORDNET_MEASURES

WINDOW, SYNTAX = "window", "syntax"
FEW_RELATIONS = "syntax-main"  # the syntactic model with its commonest relations alone
MAIN_RELATIONS = 12

# A function that a user registered could change between runs unseen, so the study keeps to wordkin's own.
OWN = [name for name, measure in MEASURES.items() if measure.function.__module__.startswith("wordkin.")]
_WEIGHTINGS = {name for name, w in WEIGHTINGS.items() if w.function.__module__.startswith("wordkin.")}

# kld-common has no score where nothing is shared. In a group, it would take those pairs from all the others.
COMPARED = [name for name in OWN if name != "kld-common"]
COMPOSITIONAL = [name for name in COMPARED if MEASURES[name].compositional]
NON_COMPOSITIONAL = [name for name in COMPARED if name not in COMPOSITIONAL]
DISTANCES = [name for name in COMPARED if MEASURES[name].kind == "distance"]
BY_RELATION = ("lin", "saif", "cosine")

# The default CRM weighs precision and recall alike, and so is symmetric. Precision alone is not.
ASYMMETRIC: dict[str, dict[str, Any]] = {"kld": {}, "kld-abs": {}, "skew": {}} | {
    name: {"beta": 1, "gamma": 0} for name in OWN if name.startswith("crm-") and name != "crm-token-dw"
}

HYBRID = "hybrid"
CONCEPT_MEASURES = ("cosine", "lin", "jsd")
CONCEPT_SIZES = {"synsets": None, "categories": 30}  # the words that a concept gathers

Pairs = Sequence[tuple[str, str]]
Scores = dict[str, np.ndarray]  # for each scoring, the closeness of each pair: higher is closer


@dataclass(frozen=True)
class Variant:
    """A measure with its options, on one kind of context."""

    context: str
    options: tuple[tuple[str, Any], ...]
    name: str


def variant(context: str, measure: str, weighting: str | None = None, **options: Any) -> Variant:
    options |= {"measure": measure, "weighting": weighting or MEASURES[measure].weighting}
    name = f"{context} {choose(MeasureOptions(**options)).name}"
    if options.get("by_relation"):  # equations 52 to 54 score every relation apart, however rare
        options["keep_prepositions"] = True
    return Variant(context, tuple(sorted(options.items())), name)


def weightings_of(measure: str) -> list[str]:
    return [name for name in weightings_for(MEASURES[measure]) if name in _WEIGHTINGS]


def variants(context: str) -> Iterator[Variant]:
    if context != FEW_RELATIONS:
        yield from (variant(context, name, weighting) for name in OWN for weighting in weightings_of(name))
        yield from (variant(context, name, shared_only=True) for name in DISTANCES)
        for name, options in ASYMMETRIC.items():
            yield from [variant(context, name, **options)] if options else []
            yield from (variant(context, name, **options, symmetrize=how) for how in ("closest", "mean"))
    else:
        yield from (variant(context, name) for name in BY_RELATION)
    if context != WINDOW:
        yield from (variant(context, n, by_relation=how) for n in BY_RELATION for how in ("mean", "closest"))


def wordnet_name(measure: str) -> str:
    return f"wordnet {measure}"


def concept_name(concepts: str, of: Variant) -> str:
    return f"{of.name} of {concepts}"


class PairScorer:
    def __init__(self, steps: Steps, spaces: "Spaces", pairs: Pairs) -> None:
        self.steps, self.spaces, self.pairs = steps, spaces, list(pairs)
        self._key = checksum(self.pairs)

    def in_corpus(self, variants: Iterable[Variant]) -> Scores:
        @cache
        def space(context: str) -> Space:
            if context == FEW_RELATIONS:
                return with_main_relations(space(SYNTAX))
            return narrowed(self.spaces[context], (word for pair in self.pairs for word in pair))

        variants, scores = list(variants), {}
        with stage(f"Scoring {len(self.pairs):,} pairs in {len(variants):,} ways", len(variants)) as advance:
            for each in variants:
                model = self.spaces.identity(SYNTAX if each.context == FEW_RELATIONS else each.context)
                scorer = partial(space, each.context)
                scores[each.name] = self._step((each.context, model), scorer, **dict(each.options))
                advance(1)
        return scores

    def in_wordnet(self, net: WordNet, identity: str) -> Scores:
        scores = {
            wordnet_name(name): self._step(identity, lambda: net, measure=name) for name in WORDNET_MEASURES
        }
        key = HYBRID, identity, self.spaces.identity(WINDOW)
        return scores | {HYBRID: self._step(key, lambda: Hybrid(self.spaces[WINDOW], net), measure="cosine")}

    def by_concepts(self, net: WordNet, identity: str) -> Scores:
        scores = {}
        for context in self.spaces.options:
            for label, size in CONCEPT_SIZES.items():
                concepts = cache(lambda c=context, n=size: Concepts(self.spaces[c], net, concept_size=n))
                for each in (variant(context, measure) for measure in CONCEPT_MEASURES):
                    key = label, identity, self.spaces.identity(context)
                    scores[concept_name(label, each)] = self._step(key, concepts, **dict(each.options))
        return scores

    def _step(self, identity: object, scorer: Callable[[], Scorer], **options: Any) -> np.ndarray:
        def score() -> Saved:
            query = scorer().using(threads=self.spaces.material.threads, **options)
            scores = query.pairs([first for first, _ in self.pairs], [second for _, second in self.pairs])
            return {"scores": closeness(scores, query.kind)}

        return self.steps.run(("pairs", self._key, identity, options), score)["scores"]


@dataclass(frozen=True)
class Spaces:
    """The models that the measures are tried on. None is built until a step needs it."""

    material: Material
    options: dict[str, dict[str, Any]]  # for each kind of context that the corpus allows

    @classmethod
    def of(cls, material: Material, language: str, *, window: int, min_count: int) -> "Spaces":
        """With a parse, both models have content words as their contexts, and differ only in which."""
        options = {WINDOW: material.wording(language) | {"window": window, "min_count": min_count}}
        if material.is_parsed:
            options[WINDOW] |= {"pos": CONTENT_WORDS, "context_pos": CONTENT_WORDS}
            options[SYNTAX] = {"context": "syntax", "relations": "all", "min_count": min_count}
        return cls(material, options)

    @cached_property
    def _built(self) -> dict[str, Space]:
        return dict(self.material.build(self.options))

    def __getitem__(self, context: str) -> Space:
        return self._built[context]

    def identity(self, context: str) -> object:
        return self.material.identity, self.options[context]


def narrowed(space: Space, words: Iterable[str]) -> Space:
    """A space that scores these words exactly as the whole one does, and is quicker to weigh.

    All other words are summed into one nameless row, which keeps every total as it was.
    """
    model, counts = space.model, space.counts
    rows = sorted({row for row in map(model.find, set(words)) if row is not None})
    kept = counts[rows]
    rest = sparse.csr_array((counts.sum(axis=0) - kept.sum(axis=0))[np.newaxis])
    view = replace(model.primary, counts=Rows.from_scipy(sparse.vstack([kept, rest], "csr")))
    names = [*(model.words[row] for row in rows), ""]
    return Space(Model(names, np.append(model.frequencies[rows], 0), view, settings=model.settings))


def with_main_relations(space: Space) -> Space:
    """The columns of the commonest relations alone."""
    view = space.model.primary
    names, relation = totals(view).relations
    main = np.argsort(-np.bincount(relation, totals(view).columns), kind="stable")[:MAIN_RELATIONS]
    columns = np.flatnonzero(np.isin(relation, main))
    contexts, relations = [view.contexts[c] for c in columns.tolist()], [names[r] for r in relation[columns]]
    kept = View(Rows.from_scipy(space.counts[:, columns]), contexts, relations)
    return Space(replace(space.model, primary=kept))
