"""Search rules for Solr, Elasticsearch, OpenSearch and Querqy. `review/rules.py` says what they should do there."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from wordkin.errors import WordkinError, counted, some_of
from wordkin.exports.writer import register_format
from wordkin.review.review_file import is_interchangeable
from wordkin.review.rules import Rule, Rulebook, Words, query_words
from wordkin.runtime.progress import note
from wordkin.scorers.listing import Listing
from wordkin.search.analysis import Analyzer

SAFE_WEIGHT = 0.8  # weaker rules gained nothing at full strength, and some harmed: see docs/engines.md
NEIGHBOR_WEIGHT = 0.03  # of an unreviewed neighbour, which may be an opposite

_MAX_TERMS = 1024  # in one query, by Solr's default
_TITLE = "# Synonyms written by wordkin"
_FIELD_TYPE = """\
<fieldType name="text_rules" class="solr.TextField" positionIncrementGap="100"
           synonymQueryStyle="as_distinct_terms" autoGeneratePhraseQueries="false">
  <analyzer type="index">
    <tokenizer name="standard"/>
    <filter name="lowercase"/>
{last}  </analyzer>
  <analyzer type="query">
    <tokenizer name="standard"/>
    <filter name="lowercase"/>
    <filter name="synonymGraph" synonyms="synonyms.txt"/>
    <filter name="delimitedBoost"/>
{last}  </analyzer>
</fieldType>"""
# Lucene's names for the Snowball stemmers.
_STEMMERS = {
    **{"ar": "Arabic", "ca": "Catalan", "da": "Danish", "de": "German", "el": "Greek", "en": "English"},
    **{"es": "Spanish", "et": "Estonian", "eu": "Basque", "fi": "Finnish", "fr": "French", "ga": "Irish"},
    **{"hi": "Hindi", "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian"},
    **{"lt": "Lithuanian", "nb": "Norwegian", "ne": "Nepali", "nl": "Dutch", "nn": "Norwegian"},
    **{"no": "Norwegian", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sr": "Serbian"},
    **{"sv": "Swedish", "ta": "Tamil", "tr": "Turkish", "yi": "Yiddish"},
}
_QUERQY_WORD = re.compile(r"\w[\w'.,/+& -]*")  # has none of Querqy's syntax


@register_format("solr")
def write_solr(
    listing: Listing, path: Path, *, unreviewed: bool = False, language: str | None = None
) -> None:
    """`word => word, synonym|0.5, ...`. A file that has weights starts with the field type that reads them."""
    book, analyzer = _book(listing, _rules(listing, unreviewed), language)
    remarks = []
    if book.weighted:
        remarks = ["Its weights need this field type:", *field_type(analyzer).split("\n")]
        note("The file has weights. They need the field type that its first lines give.")
    widest = 1 + max((sum(map(len, added)) for added in book.keys.values()), default=0)
    if widest > 10:
        note(
            f"Solr may refuse a query of over {_MAX_TERMS // widest} words, unless you raise solr.max.booleanClauses."
        )
    _write(path, remarks, _lucene_lines(book, analyzer))


@register_format("elasticsearch", aliases=("opensearch",))
def write_elasticsearch(listing: Listing, path: Path, *, language: str | None = None) -> None:
    """The same syntax with no weights, and so only the rules that are safe without one."""
    rules, accepted = _rules(listing, unreviewed=False), set(listing.accepted)
    safe = [
        replace(rule, weight=1.0)
        for rule in rules
        if rule.weight >= SAFE_WEIGHT
        or ((rule.word, rule.neighbor) in accepted and is_interchangeable(rule.relation or ""))
    ]
    if not safe:
        raise WordkinError(
            "Elasticsearch and OpenSearch have no weights, and none of these rules is safe at full strength. "
            "Accept some synonyms with: wordkin review accept"
        )
    if weak := len(rules) - len(safe):
        note(
            f"Left out {counted(weak, 'rule')} that would harm search without a weight. Solr and Querqy take them."
        )
    _write(path, [], _lucene_lines(*_book(listing, safe, language)))


@register_format("querqy")
def write_querqy(
    listing: Listing, path: Path, *, unreviewed: bool = False, language: str | None = None
) -> None:
    """For the Common Rules rewriter, which keeps the query's own words by itself."""
    book, _ = _book(listing, _rules(listing, unreviewed), language)
    _write(path, [], _querqy_lines(book))


def field_type(analyzer: Analyzer) -> str:
    """Solr's field type for the text as `analyzer` sees it."""
    filters = ['name="stop"'] if analyzer.stop_words else []
    if stemmer := _STEMMERS.get(analyzer.language):
        filters.append(f'name="snowballPorter" language="{stemmer}"')
    return _FIELD_TYPE.format(last="".join(f"    <filter {each}/>\n" for each in filters))


def _rules(listing: Listing, unreviewed: bool) -> list[Rule]:
    review = listing.query.review
    if review is None and not unreviewed:
        raise WordkinError(
            "Neighbours include opposites, which would harm a search engine. "
            "Make rules with 'wordkin rules MODEL -o FILE', and give them with --review FILE."
        )
    rules = review.rules() if review else []
    wanted = set(listing.in_scope([(rule.word, rule.neighbor) for rule in rules], listing.query.named))
    rules = [rule for rule in rules if (rule.word, rule.neighbor) in wanted]
    if unreviewed:
        for lists in listing:
            words, neighbors = ([listing.labels[n] for n in side.tolist()] for side in lists.pairs()[:2])
            rules += (Rule(*pair, "related", NEIGHBOR_WEIGHT) for pair in zip(words, neighbors, strict=True))
    elif not rules:
        raise WordkinError(
            "No pair has been accepted for these words, and none has a weight. "
            "Start with 'wordkin rules' or 'wordkin review accept'."
        )
    return rules


def _book(listing: Listing, rules: list[Rule], language: str | None) -> tuple[Rulebook, Analyzer]:
    space = listing.query.scorer.space
    model = None if space is None else space.model
    analyzer = Analyzer.chosen(language, None if model is None else model.settings.reading.language)
    book = Rulebook(rules, model, analyzer.language, analyzer.stems)
    if book.wordless:
        shown = some_of([f"{rule.word} → {rule.neighbor}" for rule in book.wordless])
        note(
            f"Left out {counted(len(book.wordless), 'rule')} with a side that an analyser would erase: {shown}."
        )
    listing.listed = len({rule for added in book.keys.values() for rule in added.values()})
    return book, analyzer


def _write(path: Path, remarks: list[str], lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in (_TITLE, *(f"# {remark}" for remark in remarks)))
        file.writelines(f"{line}\n" for line in lines)


def _lucene_lines(book: Rulebook, analyzer: Analyzer) -> Iterator[str]:
    """The right side replaces the left, so it starts with the query's own words."""
    for key, added in sorted(book.keys.items()):
        # Lucene requires all the words of one alternative, so those that stay optional each make their own.
        sides = [
            *((words, 1.0) for words in book.own(key)),
            *((words, rule.weight) for words, rule in added.items()),
        ]
        if any(len(words) > 1 for words, _ in sides):
            # A stop filter that removes a word here breaks Lucene's graph, and the query loses other words too.
            sides = [
                (tuple(w for w in words if w not in analyzer.stop_words), weight) for words, weight in sides
            ]
        if terms := dict.fromkeys(_lucene_term(*side) for side in sides if side[0]):
            yield f"{_lucene_term(key, 1)} => {', '.join(terms)}"


def _lucene_term(words: Words, weight: float) -> str:
    """A weight belongs to one word. Of the file's syntax, only a comma can be inside a query's word: `1,000`."""
    boost = "" if weight == 1 else f"|{weight:g}"
    return " ".join(word.replace(",", r"\,") + boost for word in words)


def _querqy_lines(book: Rulebook) -> Iterator[str]:
    """Querqy cuts a query at spaces alone, so `wi-fi` is a key beside `wi fi`. It has no escape for a colon."""
    unfit = []
    for key, added in sorted(book.keys.items()):
        synonyms = {" ".join(words): rule.weight for words, rule in added.items()}
        typed = (
            " ".join(rule.word.lower().split()) for rule in added.values() if query_words(rule.word) == key
        )
        unfit += [text for text in (" ".join(key), *synonyms) if ":" in text]
        lines = [
            f"  SYNONYM{'' if weight == 1 else f'({weight:g})'}: {_querqy_term(text)}"
            for text, weight in synonyms.items()
            if ":" not in text
        ]
        for text in dict.fromkeys((" ".join(key), *filter(_QUERQY_WORD.fullmatch, typed))):
            if lines and ":" not in text:
                yield from ("", f"{_querqy_term(text)} =>", *lines)
    if unfit:
        note(f"Left out words with a colon, which Querqy takes for a field: {some_of(unfit)}.")


def _querqy_term(text: str) -> str:
    return text.replace('"', r"\"")  # as in Hebrew abbreviations
