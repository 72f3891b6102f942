"""`rules`: gather every kind of search rule for a query log, and order them by what they are likely to gain."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array

from wordkin import kwargs
from wordkin.concordance.indexing import index_of
from wordkin.corpus.forms import Dictionary
from wordkin.errors import WordkinError, counted
from wordkin.io.output import refuse_inputs
from wordkin.io.paths import PathLike, user_path
from wordkin.options import declared, with_options
from wordkin.results import Table
from wordkin.review.review import Review
from wordkin.review.rules import Rule, Rulebook, Words, inflections, query_words
from wordkin.runtime.progress import note, stage
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.search import kin, spacing
from wordkin.search.analysis import Analyzer
from wordkin.search.documents import ABSENT, NO_TERM, Documents
from wordkin.search.feedback import LEAST_WEIGHT, related
from wordkin.search.log import Log, uses_of
from wordkin.search.ordering import review_rows
from wordkin.search.queries import Queries, read_log
from wordkin.search.spelling import corrections
from wordkin.search.units import units
from wordkin.settings import EntryOptions, RuleOptions, Tokenizing

COMMONEST = 1000  # terms that stand in for a log
_CLAUSES = 1024  # the most terms that Lucene takes in a query, with those that rules add


@with_options
def rules(
    scorer: Scorer | PathLike,
    queries: Queries | None = None,
    output: PathLike | None = None,
    *,
    force: bool = False,
    **options: Unpack[kwargs.RuleOptions],
) -> Table:
    """Weighted search rules for `queries`, the most valuable first.

    `queries` is a log's file, a list of queries, or their counts. Without it, the corpus's commonest terms stand in.
    With `output`, the rules that this review file lacks are added to it. `force` first removes its earlier rules,
    but never one that has a decision or a note.
    """
    chosen, space = RuleOptions.pick(options), as_scorer(scorer).require_space("rules")
    file = None if output is None else _review_file(output, space, queries, chosen)
    reviews = [review for review in (file, space.using(review=chosen.review).review) if review]
    rejected = {_key(*pair) for review in reviews for pair in review.rejected()}
    asked = None if queries is None else read_log(queries, chosen.encoding)
    analyzer = Analyzer.chosen(chosen.language, space.model.settings.reading.language)
    index, _ = index_of(space.model, chosen.corpus or None, chosen.parser)
    with stage("Finding rules"):
        documents = Documents(index, analyzer)
        log = Log(asked or _commonest(documents), documents, is_real=asked is not None)
        table = _proposed(space, log, rejected, chosen)
    if file is not None:
        _add(table, file, force)
    return table


def _review_file(output: PathLike, space: Space, queries: Queries | None, options: RuleOptions) -> Review:
    review = Review(output, space, encoding=options.encoding).writable()
    refuse_inputs(
        review.path, [*space.files, user_path(queries) if isinstance(queries, str | os.PathLike) else None]
    )
    return review


def _key(word: str, neighbor: str) -> tuple[str, str]:
    return " ".join(query_words(word)), " ".join(query_words(neighbor))


def _add(table: Table, file: Review, force: bool) -> None:
    """A word's related words are weighed as one set, so a second run adds none to those that it has."""
    earlier = [row for row in file.table() if not force or row["decision"] or row.get("note")]
    filed = {_key(row["neighbor"], row["word"]) for row in earlier if row.get("reverse")}
    served = set() if force else {row["word"] for row in earlier if row.get("relation") == "related"}
    new = table.take(
        n
        for n, (word, neighbor, relation, *_) in enumerate(table.rows())
        if (word, neighbor) not in filed and (relation != "related" or word not in served)
    )
    added = file.propose(new, replace=force)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(table["relation"]).most_common())
    note(f"Found {counted(len(table), 'rule')}" + (f": {kinds}." if kinds else "."))
    if earlier and not force:
        note(
            f"Added {added:,} to {file.path}, which keeps its rows. --force renews those that are undecided."
        )
    else:
        note(
            f"Wrote {file.path}. Read its first rows, and write reject in the column 'decision' of a wrong one."
        )


def as_rules(table: Table) -> list[Rule]:
    """What the rows of `rules` say, as `Review.rules` would give it."""
    found = []
    for row in table:
        word, neighbor = row["word"], row["neighbor"]
        relation, confidence = row["relation"], row["confidence"]
        found.append(Rule(word, neighbor, relation, row["weight"], confidence))
        if row["reverse"]:
            found.append(Rule(neighbor, word, relation, row["reverse"], confidence))
    return found


def _commonest(documents: Documents) -> dict[str, float]:
    """Words, and pairs of words, each asked for as often as it is written."""
    labels = documents.labels
    topical = np.array(
        [label.isalpha() and label not in documents.analyzer.common for label in labels] + [False]
    )
    terms = documents.term_of[documents.tokens]
    places = np.flatnonzero(documents.runs(2) & topical[terms] & np.roll(topical[terms], -1))
    pairs, counts = np.unique(terms[places] * np.int64(len(labels)) + terms[places + 1], return_counts=True)
    asked: dict[str, float] = {}
    for term in np.argsort(-documents.frequencies * topical[:-1], kind="stable")[:COMMONEST].tolist():
        asked[labels[term]] = int(documents.frequencies[term])
    for n in np.argsort(-counts, kind="stable")[:COMMONEST].tolist():
        asked[" ".join(labels[term] for term in divmod(pairs[n], len(labels)))] = int(counts[n])
    if not topical.any():
        raise WordkinError("The corpus has only stop words and numbers. Give a log with --queries.")
    return asked


def _proposed(space: Space, log: Log, rejected: set[tuple[str, str]], options: RuleOptions) -> Table:
    documents, model = log.documents, space.model
    dictionary = Dictionary(Tokenizing(language=documents.analyzer.language))
    heads = _heads(space, log)
    asked = sorted(log.words, key=lambda word: -log.counts[log.uses[word,]].sum())
    relations = space.relations(**_evidence(options))
    sorted_out, opposites = kin.entries((heads.get(w, w) for w in asked), relations, documents, dictionary)
    rejected = rejected | opposites
    found = [
        *kin.forms(log, model, dictionary),
        *kin.abbreviations(log, model),
        *units(log, dictionary),
        *corrections(log, dictionary),
        *spacing.joined(log),
        *spacing.split(log),
        *sorted_out,
    ]
    found = _balanced(_distinct(_on_heads(found, heads), rejected, documents), documents)
    book = Rulebook(found, model, documents.analyzer.language, documents.analyzer.stems)
    uses = uses_of((_on_head(clause.words, heads) for clause in book.expand(words)) for words in log.queries)
    room = int(_CLAUSES // np.quantile([len(words) for words in log.queries], 0.99)) - 2
    found += related(log, uses, _meanings(list(uses), book, documents), min(options.related, room))
    found = [rule for rule in _distinct(found, rejected, documents) if tuple(rule.word.split()) in uses]
    return review_rows(found, uses, log, options.max_rules)


def _evidence(options: RuleOptions) -> dict[str, Any]:
    """The options that entries take too."""
    return {name: value for name, value in options.keywords().items() if name in declared(EntryOptions)}


def _heads(space: Space, log: Log) -> dict[str, str]:
    """For a word of the log that is inflected, its lemma, if the engine takes the two for one."""
    documents = log.documents
    lemmas = {*log.words, *filter(None, map(space.resolve, log.words))}
    forms = inflections(lemmas, space.model, documents.analyzer.language)
    pairs = ((form, lemma) for lemma, own in forms.items() for form in own)
    heads = {form: lemma for form, lemma in pairs if documents.term(form) == documents.term(lemma) != ABSENT}
    return {form: lemma for form, lemma in heads.items() if lemma not in heads}


def _on_head(key: Sequence[str], heads: Mapping[str, str]) -> Words:
    return (*key[:-1], heads.get(key[-1], key[-1]))


def _on_heads(found: Iterable[Rule], heads: Mapping[str, str]) -> Iterator[Rule]:
    return (replace(rule, word=" ".join(_on_head(rule.word.split(), heads))) for rule in found)


def _distinct(found: Iterable[Rule], rejected: set[tuple[str, str]], documents: Documents) -> list[Rule]:
    """The first rule of a key for each term, since a second would count twice. A rejection holds for all forms."""

    @cache
    def terms(text: str) -> frozenset[int]:
        return frozenset(map(documents.term, text.split())) - {NO_TERM}

    barred = {(terms(word) - {ABSENT} or word, terms(neighbor)) for word, neighbor in rejected}
    kept: dict[tuple[str, frozenset[int]], Rule] = {}
    for rule in found:
        own, added = terms(rule.word), terms(rule.neighbor)
        if (
            own
            and ABSENT not in added
            and not added <= own
            and (own - {ABSENT} or rule.word, added) not in barred
        ):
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
    factors = np.clip(lacked / idf[terms].sum(axis=1), 0, 1) * (spread > 0)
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
