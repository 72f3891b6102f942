"""From rules to the rows of a review file: what each adds, an example, and an order by likely value."""

from collections.abc import Mapping, Sequence

import numpy as np

from wordkin.results import Table
from wordkin.review.rules import Rule, Words
from wordkin.search.documents import ABSENT
from wordkin.search.log import Log
from wordkin.search.ranking import regrets

_EXAMPLE_WORDS = 12  # of a query, on which a rule is tried
_ROUGH = 0.1  # what a rough effect counts for, beside one that was seen


def review_rows(rules: Sequence[Rule], uses: Mapping[Words, Sequence[int]], log: Log, most: int) -> Table:
    """A pair has one row, in its more valuable direction. `reverse` is its weight in the other."""
    documents, keys = log.documents, [tuple(rule.word.split()) for rule in rules]
    own, terms = documents.terms(keys), documents.terms(rule.neighbor.split() for rule in rules)
    numbers = {key: number for number, key in enumerate(uses)}
    owners = np.array([numbers[key] for key in keys], np.int64)
    examples = [log.queries[queries[0]] for queries in uses.values()]
    matched = documents.having(documents.terms(uses))[owners]
    added = (documents.having(terms) - documents.having(np.column_stack([terms, own]))).clip(0)
    fellows = documents.terms(words[:_EXAMPLE_WORDS] for words in examples)[owners]
    asked = np.array([log.counts[queries].sum() for queries in uses.values()])[owners]
    weights, confidences = np.array([(r.weight, r.confidence) for r in rules], float).reshape(-1, 2).T

    # A rough effect: its part in the scores of its queries, times the part of the matches that it adds.
    idf = np.append(documents.idf, 0)  # the padding of a row of terms comes last
    idf[ABSENT] = 0
    powers = np.array([sum(idf[documents.term(word)] for word in words) for words in log.queries])
    usual = np.array([np.average(powers[q], weights=log.counts[q]) for q in uses.values()])[owners]
    brought = weights * idf[terms].sum(axis=1)
    effects = _ROUGH * brought / (brought + usual) * np.sqrt(added / (added + matched + 1))
    # The heavier kinds are few enough to be tried on their commonest query.
    tried = np.flatnonzero([rule.relation != "related" for rule in rules])
    effects[tried] += regrets(documents, fellows[tried], terms[tried], weights[tried])
    values = asked * confidences * effects

    rows: dict[frozenset[str], list[int]] = {}
    for n in np.argsort(-values, kind="stable").tolist():
        if added[n]:
            rows.setdefault(frozenset((rules[n].word, rules[n].neighbor)), []).append(n)
    pairs = list(rows.values())[:most]
    order = [first for first, *_ in pairs]
    added = documents.having(terms[order], exact=True)
    added -= documents.having(np.column_stack([terms[order], own[order]]), exact=True)
    shown = documents.fitting(terms[order], own[order], fellows[order])
    excerpts = documents.excerpts(shown.clip(0), terms[order].max(axis=1, initial=0))
    table = Table(
        {
            "word": [rules[n].word for n in order],
            "neighbor": [rules[n].neighbor for n in order],
            "relation": [rules[n].relation for n in order],
            "weight": weights[order].round(3),
            "confidence": confidences[order].round(2).clip(0.01, 0.99),
            "reverse": [round(float(weights[back[0]]), 3) if back else None for _, *back in pairs],
            "queries": asked[order],
            "documents": added,
            "example": [
                f"{' '.join(examples[owners[n]])} → {text}" for n, text in zip(order, excerpts, strict=True)
            ],
        }
    )
    # `added` was first estimated from a sample, and may now have turned out to be 0.
    return table.take(np.flatnonzero(added).tolist())
