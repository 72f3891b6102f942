"""Synonym rules as Lucene reads them, for Solr, Elasticsearch and OpenSearch."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from wordkin.errors import WordkinError
from wordkin.exports.writer import Spelling, joined, register_format
from wordkin.scorers.listing import Listing

# Lucene refuses a whole file if its analyser leaves nothing of one term. The standard one keeps what
# Unicode's rules for word breaks call a word, by tables that lag years behind.
_SURVIVES = regex.compile(
    r"[[\p{L}\p{Nd}]&&[\x00-\uffff]&&[\p{WB=ALetter}\p{WB=Hebrew_Letter}\p{WB=Numeric}\p{WB=Katakana}"
    r"\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]]",
    regex.V1,
)
_CONTROL = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
_SYNTAX = re.compile(r"[\\,]|=(?=>)|^#")


@register_format("solr", aliases=("elasticsearch", "opensearch"))
def write_solr(listing: Listing, path: Path, *, unreviewed: bool = False) -> None:
    """One rule for each word, `word => word, synonym, ...`: without itself on the right, it would be lost."""
    if listing.query.review is None and not unreviewed:
        raise WordkinError(
            "Neighbours include antonyms and co-hyponyms, which would harm a search engine. "
            "Give accepted pairs with --review FILE, or export them all with --unreviewed."
        )
    if not unreviewed and not listing.accepted:
        raise WordkinError("No pair has been accepted for these words. Start with: wordkin review accept")
    terms, written = Spelling(listing.labels, _term), 0
    accepted = np.divmod(listing.keys_of(listing.accepted), len(listing.names))
    with path.open("wb") as file:
        file.write(b"# Synonyms written by wordkin\n")
        for words, synonyms in (lists.pairs()[:2] for lists in listing) if unreviewed else [accepted]:
            fit = terms.holds(words) & terms.holds(synonyms)
            words, synonyms = words[fit], synonyms[fit]
            file.write(_rules(terms, words, synonyms))
            written += len(words)
    listing.listed = written
    terms.report("that a search engine's analyser would erase")


def _rules(terms: Spelling, words: np.ndarray, synonyms: np.ndarray) -> memoryview:
    starts = np.flatnonzero(np.diff(words, prepend=-1))
    lists = pa.LargeListArray.from_arrays(np.append(starts, len(words)), terms[synonyms])
    heads = terms[words[starts]]
    return joined(heads, " => ", heads, ", ", pc.binary_join(lists, pa.scalar(", ", pa.large_string())), "\n")


def _term(word: str) -> str | None:
    if _CONTROL.search(word) or not _SURVIVES.search(word):
        return None
    return _SYNTAX.sub(r"\\\g<0>", word.strip())
