"""`import_synonyms`: take a synonyms file into a review, and hold each of its rules against the corpus."""

from functools import cache
from typing import Unpack

import numpy as np

from wordkin import kwargs
from wordkin.concordance.indexing import index_of
from wordkin.errors import counted
from wordkin.io.output import refuse_inputs
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table
from wordkin.review.review import Review
from wordkin.review.rules import query_words
from wordkin.review.synonym_file import Mapped, read_synonyms
from wordkin.runtime.progress import note, stage
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.search.analysis import Analyzer
from wordkin.search.documents import Documents
from wordkin.settings import SearchedCorpus

LEAST_FREQUENCY = 30  # a rarer word's use is too little known to speak against a rule
_SAMPLE = 500  # words that a pair is compared with

Finding = tuple[str, str]  # its kind, and the reason in words


@with_options
def import_synonyms(
    scorer: Scorer | PathLike,
    synonyms: PathLike,
    output: PathLike | None = None,
    **options: Unpack[kwargs.SearchedCorpus],
) -> Table:
    """The rules of a Solr synonyms file, each with its `line`, the `documents` that it adds, and any `finding`.

    With `output`, they are accepted in that review file, except for pairs that have a decision there. The findings
    decide nothing: they go in the column `note`.
    """
    chosen, space = SearchedCorpus.pick(options), as_scorer(scorer).require_space("review import")
    pairs = read_synonyms(synonyms, chosen.encoding)
    review, rejected = None, set()
    if output is not None:
        refuse_inputs(output, [*space.files, synonyms])
        review = Review(output, space, encoding=chosen.encoding).writable()
        rejected = set(review.rejected())
    analyzer = Analyzer.chosen(chosen.language, space.model.settings.reading.language)
    documents = Documents(index_of(space.model, chosen.corpus or None, chosen.parser)[0], analyzer)
    own, terms = (documents.terms(map(query_words, side)) for side in list(zip(*pairs, strict=True))[1:3])
    having = documents.having(terms)
    added = having - np.where(documents.having(own) > 0, documents.having(np.column_stack([own, terms])), 0)
    added[having == 0] = 0
    contradicted = _contradicted(space, pairs)
    findings = [
        ("rejected", "the review rejects it")
        if pair[1:3] in rejected or (rejected and tuple(map(space.form, pair[1:3])) in rejected)
        else _unused(pair, analyzer, *counts) or contradicted.get(pair, ("", ""))
        for pair, *counts in zip(pairs, having.tolist(), added.tolist(), strict=True)
    ]
    table = Table.from_rows(
        pair._asdict() | {"documents": count, "finding": kind or None, "reason": reason or None}
        for pair, count, (kind, reason) in zip(pairs, added.tolist(), findings, strict=True)
    )
    if review is not None:
        note(f"Accepted {counted(review.adopt(_rows(table)), 'new rule')} in {output}, of {len(table):,}.")
    return table


def _unused(pair: Mapped, analyzer: Analyzer, having: int, added: int) -> Finding | None:
    """A word that the corpus lacks is a good key, since users may type it. It is a useless neighbour."""
    if not query_words(pair.word) or not analyzer.terms(pair.neighbor):
        return "unused", "an analyser leaves nothing of one side"
    if not having:
        return "unused", f"no document has {pair.neighbor!r}"
    if analyzer.terms(pair.word) == analyzer.terms(pair.neighbor):
        return "needless", "the analyser gives both the same terms"
    if not added:
        return "needless", f"every document with {pair.neighbor!r} has {pair.word!r}"
    return None


def _contradicted(space: Space, pairs: list[Mapped]) -> dict[Mapped, Finding]:
    """Opposites, and words that are not used alike. Both directions of a pair get one verdict."""
    common = [space.words[row] for row in np.flatnonzero(space.model.frequencies >= LEAST_FREQUENCY).tolist()]
    resolve, known = cache(space.resolve), set(common)
    judged = {pair: (resolve(pair.word) or "", resolve(pair.neighbor) or "") for pair in pairs}
    judged = {pair: words for pair, words in judged.items() if known.issuperset(words)}
    distinct = {tuple(sorted(words)): words for words in judged.values() if words[0] != words[1]}
    if not distinct:
        return {}
    relations, among = space.relations(), common[:: len(common) // _SAMPLE + 1]
    found: dict[tuple[str, ...], Finding] = {}
    with stage("Checking rules", len(distinct)) as advance:
        for key, words in distinct.items():
            reasons = relations.why(*words)
            if reasons.relation == "opposite":
                found[key] = (
                    "opposite",
                    f"the corpus uses them as opposites (confidence {reasons.confidence:.2f})",
                )
            # Most true synonyms are too far off for an entry. These are each closer to most other words.
            elif (
                reasons.relation != "variant"
                and space.score(*words) < np.median(space.matrix(words, among), 1).min()
            ):
                found[key] = "unlike", "the corpus does not use them alike"
            advance(1)
    return {pair: found[key] for pair, words in judged.items() if (key := tuple(sorted(words))) in found}


def _rows(table: Table) -> Table:
    wanted = table.take(n for n, finding in enumerate(table["finding"]) if finding != "rejected")
    notes = [row["finding"] and f"{row['finding']}: {row['reason']}" for row in wanted]
    # An accepted synonym is exported at full strength where there are no weights, so a weak rule is not called one.
    relations = ["synonym" if weight >= 0.5 else "related" for weight in wanted["weight"]]
    columns = {"word": wanted["word"], "neighbor": wanted["neighbor"], "relation": relations}
    return Table(columns | {"weight": wanted["weight"], "documents": wanted["documents"], "note": notes})
