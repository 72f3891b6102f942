"""Corpus lines: the occurrences that a model counted, found again in its corpus."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.concordance.index import Index
from wordkin.concordance.occurrences import Occurrences, find_context
from wordkin.concordance.search import Hits, Search
from wordkin.corpus.sources import Corpus
from wordkin.corpus.subcorpus import find_column
from wordkin.errors import check_choice, check_integer
from wordkin.io.paths import PathLike
from wordkin.results import Table, Tabular
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import PRIMARY

if TYPE_CHECKING:
    from wordkin.analysis.senses import Senses

MAX_WIDTH = 10_000
SORTS = ("left", "right", "match", "random")

_COLUMNS = "file", "line", "left", "match", "right", "sense", "place"
_SORTED_WORDS = 3
_PARTNER_BYTES = 1000  # a line grows this far to show its context
_SORTED_AT_ONCE = 20_000
_CITED_FIELDS, _CITED_WIDTH = 3, 24
_IDENTIFIER = re.compile(r"(?i)(^|[\W_]|file|xml|doc|text)ids?$|^(file|path|sha\d|md5)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

Span = tuple[int, int]
Fields = Mapping[str, str]


@dataclass(frozen=True)
class Line:
    file: str
    line: int  # of a record: where it starts
    text: str
    match: Span  # where the word is in `text`
    partners: tuple[Span, ...] = ()  # where its context is
    sense: int | None = None
    place: str = "line"  # what `line` counts in the file's format: a line, row, page or chapter
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)  # its document's metadata

    def citation(self, columns: Iterable[str]) -> str:
        """These of its fields, each cut short."""
        return citation(self.fields, columns)

    @property
    def parts(self) -> tuple[str, str, str]:
        start, end = self.match
        return self.text[:start], self.text[start:end], self.text[end:]


class Lines(Tabular, list[Line]):
    """Some of the `total` occurrences. `cited` names the fields to show where there is room for only a few."""

    def __init__(
        self, lines: Iterable[Line], total: int, by_sense: bool = False, cite: Sequence[str] | None = None
    ) -> None:
        super().__init__(lines)
        self.total, self._by_sense, self._cite = total, by_sense, cite
        fields = [line.fields for line in self]
        shown = _shown_fields(fields, cite)
        self.cited = telling(shown, fields) if cite is None else shown

    def to_table(self) -> Table:
        """`file`, `line`, and the text as `left`, `match` and `right`; then any `sense`, `place` and fields."""
        rows = [(one.file, one.line, *one.parts, one.sense, one.place) for one in self]
        return cited_table(_COLUMNS, rows, [line.fields for line in self], self._cite, self._by_sense)


def cited_table(
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    fields: Sequence[Fields],
    cite: Sequence[str] | None,
    by_sense: bool,
) -> Table:
    """Rows with their documents' fields. The columns `sense` and `place` are left out where they say nothing."""
    columns = {name: [row[n] for row in rows] for n, name in enumerate(names)}
    if not by_sense:
        del columns["sense"]
    if set(columns["place"]) <= {"line"}:
        del columns["place"]
    for column in _shown_fields(fields, cite):
        columns[f"field.{column}" if column in names else column] = [own.get(column) for own in fields]
    return Table(columns)


def _shown_fields(fields: Iterable[Fields], cite: Sequence[str] | None) -> list[str]:
    columns = list(dict.fromkeys(column for own in fields for column in own))
    if cite is None:
        return columns
    return list(dict.fromkeys(find_column(name, columns) or name for name in cite))


def citation(fields: Fields, columns: Iterable[str]) -> str:
    values = (_CONTROL.sub(" ", fields[column]) for column in columns if column in fields)
    return ", ".join(v if len(v) <= _CITED_WIDTH else v[: _CITED_WIDTH - 1] + "…" for v in values)


def telling(columns: list[str], fields: list[Fields]) -> list[str]:
    """The first few fields that are no identifier or link, and do not repeat one before, as a date does a year."""
    chosen: dict[str, str] = {}
    for column in columns:
        value = next((own[column] for own in fields if column in own), "").casefold()
        repeats = any(len(earlier) > 3 and earlier in value for earlier in chosen.values())
        if not (_IDENTIFIER.search(column) or "://" in value or repeats):
            chosen[column] = value
    return (list(chosen) or columns[:1])[:_CITED_FIELDS]


def lines(
    scorer: Scorer | PathLike,
    word: str,
    context: str | None = None,
    *,
    pos: str | Iterable[str] | None = None,
    view: str | None = None,
    k: int | None = 20,
    start: int = 0,
    width: int = 80,
    sort: str | None = None,
    where: Any = None,
    senses: "Senses | None" = None,
    cite: str | Iterable[str] | None = None,
    corpus: Corpus | None = None,
    parser: str | None = None,
) -> Lines:
    """`k` occurrences of `word` (None for all) after the first `start`, with `width` characters a side.

    `word` may be too rare for the model, or a phrase in which `*` is any one word. With `context`, only the
    occurrences that counted towards it, in the model's `view` or the first that has it. `sort` is `left`, `right`,
    `match` or `random`, and `where` chooses documents as it does for `build`. With `senses`, `k` of each sense, the
    clearest first, and then those that show none. `pos` tells the noun from the verb in a tagged corpus. `cite`
    chooses the fields that are shown.
    """
    check_integer("k", 1 if k is None else k, 1)
    check_integer("start", start, 0)
    check_integer("width", width, 0, MAX_WIDTH)
    if sort is not None:
        check_choice("sort", sort, SORTS)
    search = Search.of(as_scorer(scorer).require_space("lines"), corpus, parser)
    hits, index = search.find(word, context, pos=pos, view=view, where=where), search.index
    if senses is not None:
        senses.check_word(hits.word)
    cited = None if cite is None else search.known_columns(cite)
    groups: dict[int | None, Hits] = {None: hits}
    if senses is not None:
        by_sense = _by_sense(search.occurrences, hits.places, senses)
        groups = {sense: replace(hits, places=own, lasts=own) for sense, own in by_sense.items()}
    stop, shown = None if k is None else start + k, []
    for sense, own in groups.items():
        page = own.take(slice(start, stop) if sort is None else _in_order(index, own, sort, stop)[start:stop])
        spans, origins = index.spans(page.places, page.lasts), search.origins(page.places)
        for place, span, origin in zip(page.places.tolist(), spans, origins, strict=True):
            excerpt = _excerpt(index, span, index.spans(hits.partners(place)) if hits.partners else [], width)
            shown.append(Line(origin.file, origin.line, *excerpt, sense, origin.place, origin.fields))
    return Lines(shown, len(hits.places), senses is not None, cited)


def _in_order(index: Index, hits: Hits, sort: str, needed: int | None) -> np.ndarray:
    """The numbers of the first `needed` hits or more, by the words as they are written, from the match outwards."""
    if sort == "random":
        return np.random.default_rng(0).permutation(len(hits.places))
    kept, ranks = np.arange(len(hits.places)), np.zeros(len(hits.places), np.int64)
    for step in range(0 if sort == "match" else 1, _SORTED_WORDS + 1):
        firsts, lasts = hits.places[kept], hits.lasts[kept]
        at = firsts - step if sort == "left" else lasts + step
        low, high = index["document"].searchsorted([firsts, at], "right")
        inside, at = (low == high) & (at < len(index)), at.clip(0, len(index) - 1)
        texts = index.texts(index.spans(at if step else firsts, at))
        keys = {text: _alphabetical(text) for text in set(texts)}
        numbers = {key: number for number, key in enumerate(sorted(set(keys.values())), 1)}
        words = np.array([numbers[keys[text]] for text in texts], np.int64) * inside
        ranks = np.unique(ranks * (len(numbers) + 1) + words, return_inverse=True)[1]
        if needed is not None and needed < len(kept):  # the next word need be read only for these
            leading = ranks <= np.partition(ranks, needed - 1)[needed - 1]
            kept, ranks = kept[leading], ranks[leading]
    return kept[np.argsort(ranks, kind="stable")]


def _alphabetical(word: str) -> tuple[str, str]:
    """`École` goes among the e's."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), letters


def count_by_sense(
    search: Search, senses: "Senses", contexts: Sequence[str], pos: str | None = None
) -> np.ndarray:
    """For each context, how many of its lines show no sense and then each. A frequent word's are estimated."""
    every = search.find(senses.word, pos=pos).places
    step, model = len(every) // _SAMPLED + 1, search.space.model
    groups = [
        search.occurrences.with_context(every[::step], find_context(model, search.index, context, None))[0]
        for context in contexts
    ]
    places = np.unique(np.concatenate(groups))
    shown = np.zeros(len(places), np.int64)
    for number, own in _by_sense(search.occurrences, places, senses).items():
        shown[places.searchsorted(own)] = number or 0
    return step * np.array(
        [np.bincount(shown[places.searchsorted(own)], minlength=len(senses) + 1) for own in groups]
    )


def _by_sense(occurrences: Occurrences, places: np.ndarray, senses: "Senses") -> dict[int | None, np.ndarray]:
    """Each context of an occurrence votes for the senses that it goes with."""
    votes, weigh = np.zeros((len(places), len(senses) + 1)), senses.voting(occurrences.model)
    for start in range(0, len(places), _SORTED_AT_ONCE):
        batch = places[start : start + _SORTED_AT_ONCE]
        owners, numbers, names = occurrences.contexts(senses.word, batch, senses.view or PRIMARY)
        np.add.at(votes[:, 1:], start + owners, weigh(names)[numbers])
    chosen = votes.argmax(axis=1)  # 0 if no context has a vote
    leading = np.sort(votes, axis=1)[:, -2:]
    order = np.argsort(leading[:, 0] - leading[:, -1], kind="stable")
    return {n or None: places[order[chosen[order] == n]] for n in (*range(1, len(senses) + 1), 0)}


def _excerpt(index: Index, span: Span, others: list[Span], width: int) -> tuple[str, Span, tuple[Span, ...]]:
    """The text around a token, within its document, and where the token and `others` are in it."""
    text, (start, end) = index["text"], span
    others = [other for other in others if abs(other[0] - start) <= _PARTNER_BYTES]
    first, last = min([span, *others])[0], max([span, *others])[1]

    def decoded(low: int, high: int) -> str:
        return text[max(low, 0) : high].tobytes().decode(errors="ignore")  # a character may be cut at an end

    before = decoded(first - 4 * width - 4, first).rpartition("\n")[2]
    after = decoded(last, last + 4 * width + 4).partition("\n")[0]
    before = _whole_words(before[::-1], width - len(decoded(first, start)))[::-1]
    after = _whole_words(after, width - len(decoded(end, last)))
    match, *partners = (
        (len(before) + len(decoded(first, low)), len(before) + len(decoded(first, high)))
        for low, high in (span, *others)
    )
    return _CONTROL.sub(" ", before + decoded(first, last) + after), match, tuple(partners)


def _whole_words(text: str, width: int) -> str:
    """At most `width` characters from the start, less a word that would be cut."""
    width = max(width, 0)
    if len(text) > width and (whole := re.match(r"(?s).*\s", text[: width + 1])) and 2 * whole.end() > width:
        text = whole[0]
    return text[:width].rstrip()


_SAMPLED = 20_000  # of a word's lines, to count its senses in
