"""A head word's article: its entry, collocates and examples, each put under the sense that it goes with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from wordkin.analysis.senses import Senses, senses
from wordkin.concordance.examples import examples
from wordkin.concordance.lines import count_by_sense
from wordkin.concordance.search import Search
from wordkin.concordance.sketch import sketch
from wordkin.errors import WordkinError
from wordkin.relations.relations import Relations
from wordkin.results import RELATIONS, Table
from wordkin.runtime.progress import note, stage
from wordkin.scorers.space import Space
from wordkin.settings import MAX_K, ArticleOptions

POSSIBLE, COLLOCATE, EXAMPLE = "possible synonym", "collocate", "example"
KINDS = (RELATIONS[0], POSSIBLE, *RELATIONS[1:], COLLOCATE, EXAMPLE)
COLUMNS = ("word", "sense", "about", "kind", "item", "confidence", "count", "phrase", "source")

_OF_THE_WORD = ("variant", "derived")  # forms belong to the word, whatever it means
_CLEAR = 0.55  # of a word's fit to all senses, for it to go under one
_LEAST_POSSIBLE, _POSSIBLE_EACH = 0.02, 3
_MOST_LINES, _VOTERS = 0.75, 300  # of a collocate's lines, of which so many of each sense are counted
_LOOKED_AT = 3  # times as many as a sense lists, so that a rare sense gets some
_LABELS = 4


@dataclass(frozen=True)
class Item:
    kind: str  # one of KINDS
    text: str
    confidence: float | None = None
    count: int | None = None  # of a collocate, with the commonest `phrase` that it makes
    phrase: str | None = None
    source: str | None = None  # a collocate's heading, or where an example stands
    match: tuple[int, int] = (0, 0)  # the head word in an example


@dataclass
class Section:
    """A sense, or with no number what belongs to no single one."""

    number: int | None
    about: list[str] = field(default_factory=list)  # the words that tell it from the others
    items: list[Item] = field(default_factory=list)

    def of(self, kind: str) -> list[Item]:
        return [item for item in self.items if item.kind == kind]


@dataclass
class Article:
    word: str
    frequency: int | None  # None for a phrase that the model does not count
    senses: list[Section]  # one at least
    rest: Section

    def section(self, number: int | None) -> Section:
        return self.rest if number is None else self.senses[number - 1]

    def rows(self) -> Iterator[dict[str, Any]]:
        for section in (*self.senses, self.rest):
            for item in sorted(section.items, key=lambda item: KINDS.index(item.kind)):
                confidence = None if item.confidence is None else round(item.confidence, 3)
                own = item.kind, item.text, confidence, item.count, item.phrase, item.source
                cells = self.word, section.number, ", ".join(section.about) or None, *own
                yield dict(zip(COLUMNS, cells, strict=True))


class Compiler:
    """Puts articles together. `lacking` says what they are without, and why, if the corpus cannot be read."""

    def __init__(self, space: Space, relations: Relations, k: int, options: ArticleOptions) -> None:
        self.space, self.relations, self.k, self.options = space, relations, k, options
        self.reading: dict[str, Any] = {"corpus": options.corpus or None, "parser": options.parser}
        self.lacking: str | None = None
        try:
            Search.of(space, **self.reading)
        except WordkinError as error:
            if options.corpus or options.parser:
                raise
            self.lacking = "There are no examples or phrases, because the model's corpus could not be read."
            note(f"{self.lacking} {error}")

    def articles(self, words: Iterable[str] | None) -> list[Article]:
        likeliest = self.relations.synonyms(words, MAX_K)
        listed: dict[str, list[Item]] = {word: [] for word in likeliest}
        for word, other, relation, _, confidence in self.relations.entries(list(listed), MAX_K).rows():
            # Related words and names go by closeness, so a confidence would only distract.
            listed[word].append(
                Item(relation, other, None if relation in ("related", "name") else confidence)
            )
        found = []
        with stage("Writing entries", len(listed)) as advance:
            for word, items in listed.items():
                sorted_already = {item.text for item in items if item.kind != "related"}
                possible = [
                    Item(POSSIBLE, other, confidence)
                    for other, confidence in likeliest[word]
                    if confidence >= _LEAST_POSSIBLE and other not in sorted_already
                ]
                found.append(self._article(word, [*possible, *items]))
                advance(1)
        return found

    def _article(self, word: str, items: list[Item]) -> Article:
        counted = word in self.space.index
        uses = self._senses(word) if counted else None
        sections = [Section(use.number, self._labels(use.contexts)) for use in uses or ()] or [Section(1)]
        article = Article(word, self.space.frequency(word) if counted else None, sections, Section(None))
        self._share_out(article, uses, items)
        if uses and not self.relations.options.min_confidence:
            # The nearest words may all be of the commonest sense, so each sense brings its own.
            placed = {item.text for section in (*sections, article.rest) for item in section.items}
            for section, use in zip(sections, uses, strict=True):
                others = [other for other, _ in use.neighbors if other not in placed]
                room = self.k - len(section.of("related"))
                section.items += [Item("related", other) for other in others[:room]]
        if counted and self.options.collocates:
            self._add_collocates(article, uses)
        if self.options.examples and not self.lacking:
            for number, example in self._examples(word, uses):
                sections[number - 1].items.append(example)
        return article

    def _senses(self, word: str) -> Senses | None:
        filters = self.relations.query.options
        found = senses(
            self.space,
            word,
            among=filters.among,
            exclude=filters.exclude,
            min_frequency=filters.min_frequency,
            encoding=filters.encoding,
            threads=filters.threads,
            review=filters.review,
        )
        return found if len(found) > 1 else None

    def _labels(self, contexts: list[str]) -> list[str]:
        """`obj:rob` as `rob`."""
        words = (name if name in self.space else name.partition(":")[2] or name for name in contexts)
        return list(dict.fromkeys(words))[:_LABELS]

    def _share_out(self, article: Article, uses: Senses | None, items: list[Item]) -> None:
        """Each item, best first, goes under the sense that it clearly fits, while there is room."""
        numbers = _fitting(uses, [item.text for item in items])
        possible = set()
        for item, number in zip(items, numbers, strict=True):
            section = article.section(None if item.kind in _OF_THE_WORD else number)
            most = min(_POSSIBLE_EACH, self.k) if item.kind == POSSIBLE else self.k
            if item.text not in possible and len(section.of(item.kind)) < most:
                section.items.append(item)
                if item.kind == POSSIBLE:
                    possible.add(item.text)

    def _add_collocates(self, article: Article, uses: Senses | None) -> None:
        """The strongest first. Across senses the commonest, since set phrases such as `in charge of` belong there."""
        word, most = article.word, self.options.collocates
        rows: list[dict[str, Any]]
        if self.lacking:
            table = self.space.collocates(word, 2 * _LOOKED_AT * most, min_count=2)
            rows = [row | {"collocate": self._labels([row["context"]])[0]} for row in table]
            numbers = _fitting(uses, table["context"])
        else:
            table = sketch(self.space, word, k=_LOOKED_AT * most if uses else most, **self.reading)
            rows = sorted(table, key=lambda row: -row["score"])
            numbers = self._shown_by_lines(uses, rows) if uses else [1] * len(rows)
        seen: set[str | None] = {word}
        for row, number in zip(rows, numbers, strict=True):
            if seen.isdisjoint(names := {row["collocate"], row.get("phrase")} - {None}):
                seen |= names
                facts = round(row["count"]), row.get("phrase"), row.get("heading")
                article.section(number).items.append(Item(COLLOCATE, row["collocate"], None, *facts))
        for section in *article.senses, article.rest:
            own = section.of(COLLOCATE)
            if section is article.rest:
                own.sort(key=lambda item: -(item.count or 0))
            section.items = [item for item in section.items if item.kind != COLLOCATE] + own[:most]

    def _shown_by_lines(self, uses: Senses, rows: list[dict[str, Any]]) -> list[int | None]:
        """The sense of most of each collocate's lines. By itself, `face` would go with the electric `charge`."""
        search, numbers = Search.of(self.space, **self.reading), {}
        for pos in {row["pos"] for row in rows}:
            contexts = [row["context"] for row in rows if row["pos"] == pos]
            counts = count_by_sense(search, uses, contexts, pos or None).clip(max=_VOTERS)
            for context, votes in zip(contexts, counts, strict=True):
                numbers[pos, context] = int(votes.argmax()) * bool(votes.max() >= _MOST_LINES * votes.sum())
        return [numbers[row["pos"], row["context"]] or None for row in rows]

    def _examples(self, word: str, uses: Senses | None) -> Iterator[tuple[int, Item]]:
        cite = list(self.options.cite)
        found = examples(self.space, word, k=self.options.examples, senses=uses, cite=cite, **self.reading)
        fields = list(found.columns)[-len(cite) :] if cite else []
        for row in found:
            # A colleague has no use for the folders of this machine.
            where = f"{PurePath(row['file']).name}, {row.get('place', 'line')} {row['line']}"
            source = ", ".join([*(str(row[name]) for name in fields if row[name]), where])
            yield (
                row.get("sense", 1),
                Item(EXAMPLE, row["sentence"], source=source, match=(row["start"], row["end"])),
            )


def _fitting(uses: Senses | None, words: list[str]) -> list[int | None]:
    """For each word, the number of the sense that it clearly goes with."""
    if not (uses and words):
        return [1] * len(words)
    return [int(fits.argmax()) + 1 if fits.max() >= _CLEAR else None for fits in uses.fits(words)]


def as_table(articles: Iterable[Article]) -> Table:
    return Table.from_rows((row for article in articles for row in article.rows()), COLUMNS)
