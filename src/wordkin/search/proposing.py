"""`rules`: gather every kind of search rule for a query log, and order them by what they are likely to gain."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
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
from wordkin.review.rules import Rule, Rulebook, Words, inflections, query_words
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.search import spacing
from wordkin.search.analysis import Analyzer
from wordkin.search.documents import ABSENT, NO_TERM, Documents
from wordkin.search.feedback import related
from wordkin.search.log import Log, uses_of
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


def _commonest(documents: Documents) -> dict[str, float]:
    terms = np.argsort(-documents.spread, kind="stable").tolist()
    terms = [term for term in terms if documents.labels[term].isalpha()][:COMMONEST]
    return {documents.labels[term]: int(documents.spread[term]) for term in terms}


def propose(space: Space, log: Log, options: RuleOptions) -> Table:
    documents = log.documents
    dictionary = Dictionary(Tokenizing(language=documents.analyzer.language))
    found = [*corrections(log, dictionary), *spacing.joined(log), *spacing.split(log), *units(log)]
    heads = _heads(space, log)
    found = _distinct(_on_heads(found, heads), documents)
    book = Rulebook(found, space.model)
    uses = uses_of(
        [(*c.words[:-1], heads.get(c.words[-1], c.words[-1])) for c in book.expand(words)]
        for words in log.queries
    )
    found = _distinct(
        [*found, *related(log, uses, _meanings(uses, book, documents), options.related)], documents
    )
    return _table(
        [rule for rule in found if query_words(rule.word) in uses], uses, log, book, options.max_rules
    )


def _heads(space: Space, log: Log) -> dict[str, str]:
    """For each inflected word of the log, the word whose rules fire on it."""
    lemmas = {word: lemma for word in log.words if (lemma := space.resolve(word)) not in (None, word)}
    forms = inflections(set(lemmas.values()), space.model)
    return {word: lemma for word, lemma in lemmas.items() if word in forms.get(lemma, ())}


def _on_heads(found: Iterable[Rule], heads: Mapping[str, str]) -> Iterable[Rule]:
    for rule in found:
        *first, last = rule.word.split()
        yield replace(rule, word=" ".join([*first, heads.get(last, last)]))


def _distinct(found: Iterable[Rule], documents: Documents) -> list[Rule]:
    """The first rule of a key for each term. To the engine, a second would count twice."""
    kept: dict[tuple[str, tuple[int, ...]], Rule] = {}
    for rule in found:
        own, terms = (
            tuple(term for term in map(documents.term, text.split()) if term != NO_TERM)
            for text in (rule.word, rule.neighbor)
        )
        if terms and ABSENT not in terms and not set(terms) <= set(own):
            kept.setdefault((rule.word, terms), rule)
    return list(kept.values())


def _meanings(uses: Iterable[Words], book: Rulebook, documents: Documents) -> csr_array:
    """For each key, the weight of each term that it finds: its own, and those of its rules."""
    cells: dict[tuple[int, int], float] = {}
    for row, key in enumerate(uses := list(uses)):
        added = [(word, rule.weight) for words, rule in book.keys.get(key, {}).items() for word in words]
        for word, weight in [*added, *((word, 1.0) for word in key)]:
            if (term := documents.term(word)) > ABSENT:
                cells[row, term] = weight
    places = np.array(list(cells), np.int64).reshape(-1, 2).T
    return csr_array((list(cells.values()), tuple(places)), (len(uses), len(documents.idf)), np.float64)


def _table(
    found: Sequence[Rule], uses: Mapping[Words, Sequence[int]], log: Log, book: Rulebook, most: int
) -> Table:
    documents = log.documents
    keys = [tuple(rule.word.split()) for rule in found]
    own, terms = documents.terms(keys), documents.terms(rule.neighbor.split() for rule in found)
    idf = np.append(documents.idf, 0)  # NO_TERM is the last
    idf[ABSENT] = 0
    power = np.array([sum(idf[documents.term(word)] for word in words) for words in log.queries])
    examples = [log.queries[uses[key][0]] for key in keys]
    added, best = documents.added(terms, own, documents.terms(words[:8] for words in examples))
    asked = {key: log.counts[queries].sum() for key, queries in uses.items()}
    usual = {key: log.counts[queries] @ power[queries] / asked[key] for key, queries in uses.items()}
    weights = np.array([rule.weight for rule in found])
    brought = weights * idf[terms].sum(axis=1)
    share = brought / (brought + np.array([usual[key] for key in keys]))
    lacking = added / (added + documents.having(own) + 1e-9)
    sure = np.array([rule.confidence or 0.1 for rule in found])
    value = np.array([asked[key] for key in keys]) * share * lacking * sure
    order = [n for n in np.argsort(-value, kind="stable").tolist() if added[n]]
    pairs: dict[frozenset[str], int] = {}
    for n in order:
        pairs.setdefault(frozenset((found[n].word, found[n].neighbor)), n)
    order = list(pairs.values())[:most]
    excerpts = documents.excerpts(best[order], terms[order].max(axis=1, initial=0))
    return Table(
        {
            "word": [found[n].word for n in order],
            "neighbor": [found[n].neighbor for n in order],
            "relation": [found[n].relation for n in order],
            "weight": weights[order].round(3),
            "confidence": sure[order].round(2),
            "queries": [asked[keys[n]].item() for n in order],
            "documents": added[order],
            "example": [f"{' '.join(examples[n])} → {text}" for n, text in zip(order, excerpts, strict=True)],
        }
    )
