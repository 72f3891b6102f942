"""Does search get better? BM25 on a judged collection, with and without a set of rules.

A query is scored as Solr scores it under the exported configuration. Each rule adds a term of its own, at the rule's
weight, and a neighbour of several words counts only in a document that has them all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wordkin import statistics
from wordkin.errors import WordkinError, import_extra
from wordkin.evaluation.collection import Collection, read_collection
from wordkin.evaluation.protocol import Protocol, Setup, Trial, register
from wordkin.io.paths import user_path
from wordkin.model.store import local_files
from wordkin.review.review import Review
from wordkin.review.rules import Clause, Rule, Rulebook, Words
from wordkin.runtime.progress import stage
from wordkin.scorers.query import Query
from wordkin.search import proposing
from wordkin.search.analysis import K1, Analyzer, B

METRICS = {"ndcg@10": "nDCG@10", "map": "AP", "recall@100": "R@100"}  # each with its name in ir-measures
DEPTH = 1000  # documents that a query returns, as at TREC
WITHOUT = "no rules"

Postings = tuple[np.ndarray, np.ndarray]  # documents, and what each scores


class Engine:
    """An index of a collection, which scores rankings by its judgments."""

    def __init__(self, collection: Collection, analyzer: Analyzer) -> None:
        bm25s, ir_measures = (import_extra(name, "search") for name in ("bm25s", "ir_measures"))
        self.collection, self.analyzer, self._ids = collection, analyzer, list(collection.documents)
        terms = [list(analyzer.terms(text)) for text in collection.documents.values()]
        if not any(terms):
            raise WordkinError(f"The documents of {collection.name} have no words. Check their field 'text'.")
        self._index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
        self._index.index(terms, show_progress=False)
        self._postings = lru_cache(20_000)(self._find)
        self._measures = [ir_measures.parse_measure(name) for name in METRICS.values()]
        self._evaluator = ir_measures.pytrec_eval.evaluator
        self._places = {key: place for place, key in enumerate(self._ids)}

    def _find(self, words: Words) -> Postings:
        """The documents that have all these words."""
        terms = list(filter(None, self.analyzer.stems(words)))
        each = np.array([self._index.get_scores([term]) for term in terms] or np.zeros((1, 0)))
        documents = np.flatnonzero(each.all(axis=0))
        return documents, each[:, documents].sum(axis=0)

    def scores(self, clauses: Sequence[Clause], without: Rule | None = None) -> np.ndarray:
        scores = np.zeros(len(self._ids))
        for clause in clauses:
            added = [(words, rule.weight) for words, rule in clause.added.items() if rule != without]
            for words, weight in [*((words, 1.0) for words in clause.own), *added]:
                documents, values = self._postings(words)
                scores[documents] += weight * values
        return scores

    def measured(self, query: str, scorings: Iterable[np.ndarray]) -> np.ndarray:
        """A row of `METRICS` for each way to score the documents for one query."""
        grades = self.collection.judgments[query]
        relevant = np.zeros(len(self._ids), bool)
        relevant[[self._places[key] for key in grades if grades[key] > 0 and key in self._places]] = True
        runs = {str(n): self._run(scores, relevant) for n, scores in enumerate(scorings)}
        values = np.zeros((len(runs), len(METRICS)))
        for found in self._evaluator(self._measures, dict.fromkeys(runs, grades)).iter_calc(runs):
            values[int(found.query_id), self._measures.index(found.measure)] = found.value
        return values

    def _run(self, scores: np.ndarray, relevant: np.ndarray) -> dict[str, float]:
        """As in Lucene, the earlier of two equal documents goes first. No metric looks past the last relevant one."""
        found = np.flatnonzero(scores > 0)
        values = scores[found].astype(np.float32)
        if len(found) > DEPTH:
            kept = values >= np.partition(values, -DEPTH)[-DEPTH]
            found, values = found[kept], values[kept]
        ranked = found[np.argsort(-values, kind="stable")[:DEPTH]]
        ranked = ranked[: np.flatnonzero(relevant[ranked]).max(initial=-1) + 1]
        return {self._ids[place]: -float(rank) for rank, place in enumerate(ranked.tolist())}

    def values(self, book: Rulebook) -> np.ndarray:
        """A row of `METRICS` for each judged query."""
        asked = self.collection.queries
        return np.vstack(
            [self.measured(key, [self.scores(book.expand(asked[key]))]) for key in self.collection.judgments]
        )


@register("search")
class Search(Protocol):
    takes = ("review", "queries", "language")
    items, metric = "queries", "ndcg@10"

    def __init__(self, collection: Collection, analyzer: Analyzer, setup: Setup) -> None:
        self.dataset, self.options, self.engine = collection.name, setup.options, Engine(collection, analyzer)

    @classmethod
    def grouped(cls, sets: list[Any]) -> list[Any]:
        """A folder is a collection, and so are files that are named together."""
        paths = list(map(user_path, sets))
        return [[path] for path in paths] if all(map(Path.is_dir, paths)) else [paths]

    @classmethod
    def make(cls, data: Any, setup: Setup, /) -> "Search":
        model, options = setup.scorers[0].require_space("the search protocol").model, setup.options
        fields = list({field: None for source in model.sources for field in source.get("fields_read", ())})
        collection = read_collection(
            data, queries=options.queries, corpus=local_files(model), encoding=options.encoding, fields=fields
        )
        return cls(collection, Analyzer.chosen(options.language, model.settings.reading.language), setup)

    def baselines(self) -> dict[str, Trial]:
        return {WITHOUT: Trial(self.engine.values(Rulebook([])))}

    def trial(self, query: Query) -> Trial:
        """With the rules, and for each rule what the queries that fire it would lose without it."""
        space, engine = query.scorer.require_space("the search protocol"), self.engine
        rules = self._rules(query)
        book, values = Rulebook(rules, space.model, engine.analyzer.language, engine.analyzer.stems), []
        gains: dict[Rule, list[np.ndarray]] = defaultdict(list)
        with stage("Searching", len(engine.collection.judgments)) as advance:
            for key in engine.collection.judgments:
                clauses = book.expand(engine.collection.queries[key])
                fired = list(dict.fromkeys(rule for clause in clauses for rule in clause.added.values()))
                whole, *less = engine.measured(key, (engine.scores(clauses, r) for r in [None, *fired]))
                values.append(whole)
                for rule, without in zip(fired, less, strict=True):
                    gains[rule].append(whole - without)
                advance(1)
        return Trial(np.array(values), {"rules": len(rules), "gains": gains})

    def _rules(self, query: Query) -> list[Rule]:
        given: Any = self.options.review
        if given is None:
            asked = list(self.engine.collection.queries.values())
            table = proposing.rules(query.scorer, asked, language=self.engine.analyzer.language)
            return proposing.as_rules(table)
        if not isinstance(given, Review):
            given = Review(given, query.scorer, encoding=self.options.encoding).existing()
        return list(given.rules())

    def report(self, trials: Mapping[tuple[str, str], Trial]) -> tuple[list[dict], list[dict]]:
        """A row for each model and metric, and one for each rule that fired, the most helpful first."""
        before = trials["", WITHOUT].values
        rows, by_rule = [], []
        for (model, measure), trial in trials.items():
            if trial.values is not before:
                about = {"dataset": self.dataset, "model": model, "measure": measure}
                rows += [about | row for row in _changes(before, trial)]
                by_rule += [about | row for row in _by_rule(trial.figures["gains"], len(before))]
        return rows, by_rule


def _changes(before: np.ndarray, trial: Trial) -> Iterator[dict[str, Any]]:
    for column, metric in enumerate(METRICS):
        old, new = before[:, [column]], trial.values[:, [column]]
        [test] = statistics.paired_bootstrap(statistics.mean, {"with": new, "without": old})
        yield {
            "rules": trial.figures["rules"],
            "queries": len(before),
            "metric": metric,
            "without": float(old.mean()),
            "with": float(new.mean()),
            "difference": test["difference"],
            "difference_low": test["low"],
            "difference_high": test["high"],
            "p": test["p"],
            "better": int((new > old).sum()),
            "worse": int((new < old).sum()),
        }


def _by_rule(gains: Mapping[Rule, list[np.ndarray]], queries: int) -> Iterator[dict[str, Any]]:
    means = {rule: np.sum(own, axis=0) / queries for rule, own in gains.items()}
    for rule in sorted(means, key=lambda rule: -means[rule].sum()):
        about = {
            "word": rule.word,
            "neighbor": rule.neighbor,
            "relation": rule.relation,
            "weight": rule.weight,
        }
        yield about | {"queries": len(gains[rule])} | dict(zip(METRICS, means[rule].tolist(), strict=True))
