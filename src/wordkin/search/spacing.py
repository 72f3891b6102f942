"""Words that the documents write apart and queries as one, or the other way round: `lawn mower`, `workbench`."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wordkin.review.rules import Rule
from wordkin.search.documents import ABSENT
from wordkin.search.log import Log
from wordkin.search.slips import LONGEST

# The odds that two spellings are one word. With a stop word or a short one, it is often chance: `for m`, `a way`.
_ODDS, _ODDS_IF_SHORT = 5.0, 0.3


def joined(log: Log) -> Iterator[Rule]:
    documents = log.documents
    pairs = list(dict.fromkeys(pair for words in log.queries for pair in pairwise(words)))
    pairs = [(a, b) for a, b in pairs if b != "x"]  # the x of `2 x 4` belongs to neither side
    pairs = [(a, b) for a, b in pairs if not b[0].isdigit() or not a[-1].isdigit()]  # `3 8` is not 38
    stems = documents.analyzer.stems(map("".join, pairs))
    pairs = [pair for pair, stem in zip(pairs, stems, strict=True) if documents.has_stem(stem)]
    # A stemmer takes `in varying` for `invariant`.
    pairs = [pair for pair in pairs if _same_but_ending("".join(pair), documents.spelled("".join(pair)))]
    # `door s` has the stem of `door`.
    pairs = [pair for pair in pairs if documents.term("".join(pair)) not in map(documents.term, pair)]
    log.add_phrases(pairs)
    fits = log.fit([(pair, ("".join(pair),)) for pair in pairs])
    for pair, fit in zip(pairs, fits.tolist(), strict=True):
        if (confidence := _confidence(pair, fit, log)) > 0.5:
            yield Rule(" ".join(pair), documents.spelled("".join(pair)), "variant", confidence, confidence)


def split(log: Log) -> Iterator[Rule]:
    """For words that the documents have too. `spelling` reads the others."""
    documents = log.documents
    words = [word for word in log.words if word.isalpha() and len(word) <= LONGEST]
    cuts = [(w[:at], w[at:]) for w in words if documents.term(w) > ABSENT for at in range(1, len(w) - 1)]
    cuts = [cut for cut in cuts if cut[0] in documents.numbers and min(map(documents.term, cut)) > ABSENT]
    cuts = [cut for cut in cuts if documents.term("".join(cut)) not in map(documents.term, cut)]
    terms = documents.terms(cuts)
    # The engine asks only that a document has both words, wherever they stand.
    precisions = (documents.side_by_side(terms) / (documents.having(terms) + 1)).clip(max=1)
    kept = np.flatnonzero(precisions > 0.2).tolist()
    fits = log.fit([(("".join(cuts[n]),), cuts[n]) for n in kept])
    for n, fit in zip(kept, fits.tolist(), strict=True):
        if (confidence := _confidence(cuts[n], fit, log)) > 0.5:
            yield Rule("".join(cuts[n]), " ".join(cuts[n]), "variant", confidence * precisions[n], confidence)


def _same_but_ending(one: str, other: str) -> bool:
    shared = max(len(one), len(other)) - 3
    return one[:shared] == other[:shared]


def _confidence(parts: tuple[str, str], fit: float, log: Log) -> float:
    is_short = any(part.isalpha() and len(part) < 3 for part in parts) and not parts[0].isdigit()
    odds = fit * (_ODDS_IF_SHORT if is_short or log.documents.analyzer.stop_words & set(parts) else _ODDS)
    return odds / (1 + odds)
