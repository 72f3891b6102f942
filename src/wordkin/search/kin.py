"""The rules that come from the model: irregular forms, abbreviations that the text defines, and synonyms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wordkin.corpus.forms import Dictionary
from wordkin.model.model import LONG_FORM, Model
from wordkin.relations.relations import Relations
from wordkin.review.rules import Rule, Words, query_words
from wordkin.search.documents import ABSENT, Documents
from wordkin.search.log import Log
from wordkin.tags import split_tag


class _Kind(NamedTuple):
    least: float  # confidence
    weight: float  # of a sure one


_KINDS = {"variant": _Kind(0.5, 0.8), "synonym": _Kind(0.25, 0.5), "derived": _Kind(0.5, 0.3)}
_LEAST_OPPOSITE, _LEAST_IN_TITLES = 0.25, 0.5
_HEADS, _NEIGHBORS = 5000, 3  # the commonest words of a log, and their neighbours of each relation
_FORM_WEIGHT, _FORM_CONFIDENCE = 0.6, 0.8  # `lower` is a form of `low`, but not quite the same


def entries(
    keys: Iterable[str], relations: Relations, documents: Documents, dictionary: Dictionary
) -> tuple[list[Rule], set[tuple[str, str]]]:
    """Rules from the entries of the first keys, and their opposites, which no rule may add."""
    heads: dict[str, str] = {}
    for key in keys:
        if key.isalpha() and key not in documents.analyzer.common and (head := relations.query.resolve(key)):
            heads.setdefault(head, key)
    rules, opposites = [], set()
    for row in relations.entries(list(heads)[:_HEADS], _NEIGHBORS):
        key, relation, confidence = heads[row["word"]], row["relation"], row["confidence"]
        other = " ".join(query_words(split_tag(row["neighbor"])[0]))
        if relation == "opposite" and confidence >= _LEAST_OPPOSITE:
            opposites.add((key, other))
        elif relation == "variant" and " " in other:
            continue  # `spacing` and `abbreviations` weigh these by the queries
        elif relation == "synonym" and _may_be_rivals(key, other, confidence, documents, dictionary):
            continue
        elif relation in _KINDS and confidence >= _KINDS[relation].least:
            rules.append(Rule(key, other, relation, _KINDS[relation].weight * confidence, confidence))
    return rules, opposites


def _may_be_rivals(
    word: str, other: str, confidence: float, documents: Documents, dictionary: Dictionary
) -> bool:
    """Two brands are used just as two synonyms are. In titles, so are `gas` and `electric`, or `oak` and `maple`."""
    if documents.are_titles and confidence < _LEAST_IN_TITLES and word[:4] not in other and other not in word:
        return True
    unlisted = not all(map(dictionary.has_common_word, (word, *other.split())))
    return bool(dictionary) and unlisted and word[:4] not in other


def forms(log: Log, model: Model, dictionary: Dictionary) -> Iterator[Rule]:
    """Those that a stemmer leaves apart: `shelves`, `children`. The model has checked that `saw` is no `see`."""
    documents, families = log.documents, defaultdict(list)
    for form, lemma in model.folded.items():
        families[lemma].append(form)
    for word in log.words:
        lemma = model.folded.get(word, word)
        if documents.term(word) == ABSENT and len(word) > 3:
            lemma = dictionary.lemma(word) or lemma
        if word in documents.analyzer.common or lemma in documents.analyzer.common:
            continue
        for other in (lemma, *families.get(lemma, ())):
            if other in documents.numbers and documents.term(other) != documents.term(word):
                yield Rule(word, other, "variant", _FORM_WEIGHT, _FORM_CONFIDENCE)


def abbreviations(log: Log, model: Model) -> Iterator[Rule]:
    """Both ways. An abbreviation may have several long forms, and the queries say which is meant."""
    defined = [
        (query_words(p.word), query_words(p.text), p.frequency) for p in model.phrases if p.kind == LONG_FORM
    ]
    log.add_phrases(phrase for short, long, _ in defined for phrase in (short, long) if len(phrase) > 1)
    pairs = [(a, b, times) for short, long, times in defined for a, b in ((short, long), (long, short))]
    pairs = [pair for pair in pairs if pair[0] in log.uses and pair[1]]
    pairs = [pair for pair in pairs if not log.documents.analyzer.common.issuperset(pair[0])]
    fits = log.fit([(key, other) for key, other, _ in pairs]).tolist()
    odds = [3 * times * fit for (_, _, times), fit in zip(pairs, fits, strict=True)]
    totals: dict[Words, float] = defaultdict(lambda: 1.0)
    for (key, _, _), own in zip(pairs, odds, strict=True):
        totals[key] += own
    for (key, other, _), own in zip(pairs, odds, strict=True):
        if (confidence := own / totals[key]) > 0.4:
            if min(len("".join(key)), len("".join(other))) < 3:  # two letters stand for many things
                confidence /= 2
            yield Rule(" ".join(key), " ".join(other), "abbreviation", confidence, confidence)
