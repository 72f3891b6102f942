"""Putting a verdict's reasons into plain words, each with its share."""

from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.corpus.language import cue_words
from wordkin.model.model import HOMOGRAPH, LONG_FORM
from wordkin.model.variants import ABBREVIATION, Variant
from wordkin.patterns import PATTERNS
from wordkin.relations.ranker import BASE, ENCODER, LEARNED, REVIEW, SYNONYM, Judged
from wordkin.relations.verdicts import Verdicts
from wordkin.results import Table

if TYPE_CHECKING:
    from wordkin.relations.learning import Lesson

COLUMNS = ("reason", "share", "count", "pattern")
_LEAST_SHARE = 0.03

# For each reason, the feature that chooses its words, and those for above and for below the nearest words' mean.
# Without a feature, its part in synonymy chooses.
_SAID = {
    "contexts": ("of-mean", "used in the same contexts", "less close than its nearest"),
    "mutuality": ("rank-back", "nearer to other words on the list", "each other's nearest"),
    "slots": ("frames", "used in the same slots", "used in other slots"),
    "class": ("of-best", "of the same word class", "of another word class"),
    "company": ("companions", "listed with the same words", "listed with other words"),
    "collocation": ("wide", "often seen together", "seldom seen together"),
    "spelling": ("likeness", "spelled alike", "spelled differently"),
    "frequency": ("other-rank", "a rare word", "a common word"),
    "generality": (None, "a word of general use", "a word of narrow use"),
    ENCODER: ("rank", "less close for the encoder", "close in meaning for the encoder"),
}
_BARS = {"spelling": 0.45}  # in place of the mean, since most of the nearest share no spelling at all


def reasons_for(verdicts: Verdicts, place: int, relation: str, lesson: "Lesson | None") -> Table:
    """For the word at `place` on the only shortlist.

    A reason's part is how far it sets the word apart from the head word's nearest, in log-odds. Those in favour add
    up to 1. For a relation that is not learned, they say why the word is no synonym, or for a variant why it is one.
    A wordnet's share is what it adds to the confidence.
    """
    judged, labels = verdicts.judged, verdicts.labels
    pairs, rows, first, rest = judged.pairs, list[dict[str, Any]](), [], 1.0
    if labels and (trust := labels.trust[0, place]):
        confidence = verdicts.confidences[0, place]
        rest = max(float((confidence - trust) / (1 - trust) / confidence), 0)
        first = [{"reason": labels.said(place), "share": 1 - rest}]
        if relation not in (*LEARNED, "variant"):  # of which the corpus knows nothing
            return Table.from_rows(first, COLUMNS)
    learned = LEARNED.index(relation) if relation in LEARNED else SYNONYM
    sign = 1 if relation in (*LEARNED, "variant") else -1
    for reason, part in judged.parts.items():
        own = sign * float(part[learned, 0, place])
        if reason in PATTERNS:
            if count := int(pairs.counts[list(PATTERNS).index(reason), 0, place]):
                rows.append({"share": own, **_pattern(judged, place, reason, count)})
        elif lesson and reason == REVIEW:
            said = lesson.said(pairs.heads[0, 0], pairs.others[0, place], learned, sign * own > 0)
            rows.append({"reason": said, "share": own})
        elif reason != BASE:
            lead, above, below = _SAID[reason]
            values = part[SYNONYM] if lead is None else judged.features[f"{reason}/{lead}"]
            said = above if values[0, place] > _BARS.get(reason, pairs.mean(values).item()) else below
            rows.append({"reason": said, "share": own - sign * pairs.mean(part[learned]).item()})
    total = sum(max(row["share"], 0) for row in rows) or np.nan
    rows = [row | {"share": rest * row["share"] / total} for row in rows]
    rows = [*first, *(row for row in rows if row.get("count") or abs(row["share"]) >= _LEAST_SHARE)]
    rows.sort(key=lambda row: -row["share"])
    return Table.from_rows(rows, COLUMNS)


def decision_reason(accepted: bool) -> Table:
    return _sole_reason("accepted in your review" if accepted else "rejected in your review")


def variant_reason(word: str, variant: Variant) -> Table:
    if variant.kind not in (ABBREVIATION, LONG_FORM, HOMOGRAPH):
        return _sole_reason(f"also written “{variant.text}”")
    short, long = sorted((word, variant.text), key=len)
    return _sole_reason(f"the text defines “{short}” as “{long}”")


def _sole_reason(said: str) -> Table:
    return Table.from_rows([{"reason": said, "share": 1.0}], COLUMNS)


def _pattern(judged: Judged, place: int, name: str, count: int) -> dict[str, Any]:
    """Either word may come first in a pattern."""
    model, pattern = judged.pairs.model, PATTERNS[name]
    one, other = model.words[judged.pairs.heads[0, 0]], model.words[judged.pairs.others[0, place]]
    cues = dict(
        zip(("OR", "AND", "TO"), cue_words(model.settings.reading) or ("or", "and", "to"), strict=True)
    )
    said = pattern.said.format(a=one, b=other, **cues)
    if not pattern.phrases:
        return {"reason": said}
    phrases = (
        phrase.format(a=a, b=b, **cues) for a, b in ((one, other), (other, one)) for phrase in pattern.phrases
    )
    return {"reason": said, "count": count, "pattern": " | ".join(phrases)}
