"""The rules that come from the model: irregular forms, abbreviations that the text defines, and synonyms."""

from collections import defaultdict
from collections.abc import Iterator

from wordkin.corpus.forms import Dictionary
from wordkin.model.model import LONG_FORM, Model
from wordkin.review.rules import Rule, Words, query_words
from wordkin.search.documents import ABSENT
from wordkin.search.log import Log

_FORM_WEIGHT, _FORM_CONFIDENCE = 0.6, 0.8  # `lower` is a form of `low`, but not quite the same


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
