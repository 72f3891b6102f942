"""`rules`: gather every kind of search rule for a query log, and order them by what they are likely to gain."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np
from scipy.sparse import csr_array

from wordkin import kwargs
from wordkin.concordance.indexing import index_of
from wordkin.corpus.forms import Dictionary
from wordkin.errors import counted
from wordkin.io.output import refuse_inputs
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table
from wordkin.review.review import Review
from wordkin.review.rules import Rule, Rulebook, Words, inflections
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.search import kin, spacing
from wordkin.search.analysis import Analyzer
from wordkin.search.documents import ABSENT, NO_TERM, Documents
from wordkin.search.feedback import LEAST_WEIGHT, related
from wordkin.search.log import Log, uses_of
from wordkin.search.ordering import review_rows
from wordkin.search.queries import Log as Queries
from wordkin.search.queries import read_log
from wordkin.search.spelling import corrections
from wordkin.search.units import units
from wordkin.settings import RuleOptions, Tokenizing

COMMONEST = 1000  # terms that stand in for a log


@with_options
def rules(
    scorer: Scorer | PathLike,
    queries: Queries | None = None,
    output: PathLike | None = None,
    **options: Unpack[kwargs.RuleOptions],
) -> Table:
    """Weighted search rules for `queries`, the most valuable first.

    `queries` is a log's file, a list of queries, or their counts. Without it, the corpus's commonest terms stand in.
    With `output`, the rules are added to that review file, whose rows and decisions stay as they are.
    """
    chosen, space = RuleOptions.pick(options), as_scorer(scorer).require_space("rules")
    review = None
    if output is not None:
        refuse_inputs(output, [*space.files, queries if isinstance(queries, str | os.PathLike) else None])
        review = Review(output, space, encoding=chosen.encoding)
        review.rejected()  # a file that is no review file is refused before the work
    asked = None if queries is None else read_log(queries, chosen.encoding)
    analyzer = Analyzer.chosen(chosen.language, space.model.settings.reading.language)
    documents = Documents(index_of(space.model, chosen.corpus or None, chosen.parser)[0], analyzer)
    log = Log(asked or _commonest(documents), documents)
    table = propose(space, log, chosen)
    if review is not None:
        added = review.propose(table)
        note(f"Added {counted(added, 'rule')} to {output}.")
    return table


def as_rules(table: Table) -> list[Rule]:
    """What the rows of `rules` say, as `Review.rules` would give it."""
    found = []
    for row in table:
        word, neighbor, relation, confidence = (
            row["word"],
            row["neighbor"],
            row["relation"],
            row["confidence"],
        )
        found.append(Rule(word, neighbor, relation, row["weight"], confidence))
        if row["reverse"]:
            found.append(Rule(neighbor, word, relation, row["reverse"], confidence))
    return found


def _commonest(documents: Documents) -> dict[str, float]:
    terms = np.argsort(-documents.spread, kind="stable").tolist()
    terms = [term for term in terms if documents.labels[term].isalpha()][:COMMONEST]
    return {documents.labels[term]: int(documents.spread[term]) for term in terms}


def propose(space: Space, log: Log, options: RuleOptions) -> Table:
    documents, model = log.documents, space.model
    dictionary = Dictionary(Tokenizing(language=documents.analyzer.language))
    heads = _heads(space, log)
    found = [
        *kin.forms(log, model, dictionary),
        *kin.abbreviations(log, model),
        *units(log, dictionary),
        *corrections(log, dictionary),
        *spacing.joined(log),
        *spacing.split(log),
    ]
    found = _balanced(_distinct(_on_heads(found, heads), documents), documents)
    book = Rulebook(found, model, documents.analyzer.language)
    uses = uses_of((_on_head(clause.words, heads) for clause in book.expand(words)) for words in log.queries)
    found += related(log, uses, _meanings(list(uses), book, documents), options.related)
    found = [rule for rule in _distinct(found, documents) if tuple(rule.word.split()) in uses]
    return review_rows(found, uses, log, options.max_rules)


def _heads(space: Space, log: Log) -> dict[str, str]:
    """For a word of the log that is inflected, its lemma, if the engine takes the two for one."""
    term = log.documents.term
    lemmas = {word: lemma for word in log.words if (lemma := space.resolve(word)) and lemma != word}
    forms = inflections(set(lemmas.values()), space.model, log.documents.analyzer.language)
    return {
        word: lemma
        for word, lemma in lemmas.items()
        if word in forms.get(lemma, ()) and term(word) == term(lemma)
    }


def _on_head(key: Sequence[str], heads: Mapping[str, str]) -> Words:
    return (*key[:-1], heads.get(key[-1], key[-1]))


def _on_heads(found: Iterable[Rule], heads: Mapping[str, str]) -> Iterator[Rule]:
    return (replace(rule, word=" ".join(_on_head(rule.word.split(), heads))) for rule in found)


def _distinct(found: Iterable[Rule], documents: Documents) -> list[Rule]:
    """The first rule of a key for each term. To the engine, a second would count twice."""

    @cache
    def terms(text: str) -> frozenset[int]:
        return frozenset(map(documents.term, text.split())) - {NO_TERM}

    kept: dict[tuple[str, frozenset[int]], Rule] = {}
    for rule in found:
        own, added = terms(rule.word), terms(rule.neighbor)
        if own and ABSENT not in added and not added <= own:
            kept.setdefault((rule.word, added), rule)
    return list(kept.values())


def _balanced(found: Sequence[Rule], documents: Documents) -> list[Rule]:
    """Weights at which a document that has the neighbour scores no more than one that has the word.

    An engine adds a neighbour's score to the word's, and the rarer spelling would score the more.
    """
    own = documents.terms(rule.word.split() for rule in found)
    terms = documents.terms(rule.neighbor.split() for rule in found)
    idf, spread = np.append(documents.idf, 0), documents.having(terms)
    lacked = sum(
        idf[term] * (1 - documents.having(np.column_stack([terms, term])) / spread.clip(1)) for term in own.T
    )
    factors = np.minimum(lacked / idf[terms].sum(axis=1), 1) * (spread > 0)
    weights = (rule.weight * factor for rule, factor in zip(found, factors.tolist(), strict=True))
    return [
        replace(r, weight=weight) for r, weight in zip(found, weights, strict=True) if weight >= LEAST_WEIGHT
    ]


def _meanings(keys: Sequence[Words], book: Rulebook, documents: Documents) -> csr_array:
    """For each key, the weight of each term that it finds: its own, and those of its rules."""
    cells: dict[tuple[int, int], float] = {}
    for row, key in enumerate(keys):
        added = [(word, rule.weight) for words, rule in book.keys.get(key, {}).items() for word in words]
        for word, weight in [*added, *((word, 1.0) for word in key)]:
            if (term := documents.term(word)) > ABSENT:
                cells[row, term] = weight
    places = np.array(list(cells), np.int64).reshape(-1, 2).T
    return csr_array((list(cells.values()), tuple(places)), (len(keys), len(documents.idf)), np.float64)
