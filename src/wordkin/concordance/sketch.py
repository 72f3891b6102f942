"""A word's sketch: its best collocates under headings in plain words. Or the difference between two words'."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordkin.association import expected_count, log_dice
from wordkin.concordance import headings
from wordkin.concordance.collocation_phrases import commonest_phrases
from wordkin.concordance.company import Company, FromCorpus, FromCounts, Source, facts_of
from wordkin.concordance.occurrences import sketched_view
from wordkin.concordance.search import Search, untagged, word_and_tags
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, check_integer, check_number
from wordkin.io.paths import PathLike
from wordkin.model.model import Model
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.scorers.collocates import check_relations
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import PRIMARY, CollocateOptions
from wordkin.tags import TAGS, split_tag

BOTH = "both"

_LEAST_SHARE = 0.05  # of a word's occurrences, for a part of speech to be shown unasked
_LEAST_IN_RELATION = 0.01  # of its counts, for a relation to be
_PREPOSITIONS = 6  # headings
_COMMON_WORDS = 5  # on each side
_ATTRACTED = 2  # times chance, for a common word
_LEANING = 3  # times the other word's rate, for a collocate to go with one word
_LOOKED_AT = 30  # times `k`: the best of a relation, among which its headings are filled


def sketch(
    scorer: Scorer | PathLike,
    word: str,
    word2: str | None = None,
    *,
    k: int = 10,
    pos: str | Iterable[str] | None = None,
    relation: str | Iterable[str] | None = None,
    min_count: float | None = None,
    corpus: Corpus | None = None,
    parser: str | None = None,
) -> Table:
    """The `k` best collocates under each heading, by logDice, for each part of speech that the word has.

    The columns are `word`, `pos`, `heading`, `collocate`, `count`, `score`, the commonest `phrase`, and the
    `context` that `lines` and `examples` take. With `word2`, each heading has `k` that go with the first word,
    with the second and with both, as `goes_with` says, and there is a count and a score for each word.
    """
    check_integer("k", k, 1)
    check_number("min_count", min_count or 0, 0)
    space = as_scorer(scorer).require_space("sketch")
    asked = [word_and_tags(space, typed, pos) for typed in ([word] if word2 is None else [word, word2])]
    words = [space.require(typed) for typed, _ in asked]
    if len(set(words)) < len(words):
        raise WordkinError(f"{word!r} and {word2!r} are one word in this model. Give two different words.")
    search, source = _sources(space, corpus, parser)
    relations = CollocateOptions.pick({"relation": relation}).relation
    check_relations(relations, source.relations)
    companies = [source.company(each) for each in words]
    tags = _chosen_tags(words, companies, [tag for _, own in asked for tag in own])
    rows = []
    for tag in tags:
        rows += _Section(space.model, source, words, tag, companies, k, min_count).rows(relations)
    if search is not None:
        _add_phrases(search, words, rows)
    if not rows:
        note(f"No collocate of {' or '.join(map(repr, words))} is seen often enough. Try --min-count 1.")
    return _table(words, rows)


def _sources(space: Space, corpus: Corpus | None, parser: str | None) -> tuple[Search | None, Source]:
    model, settings = space.model, space.model.settings.primary if space.model.settings.built else None
    if settings is None and corpus is None and parser is None:
        return None, FromCounts(model)
    try:
        search = Search.of(space, corpus, parser)
    except WordkinError as error:
        if corpus is not None or parser is not None or sketched_view(model) != PRIMARY:
            raise
        note(f"Sketching from the model's counts alone, with no phrases. {error}")
        return None, FromCounts(model)
    assert settings
    enough = settings.positional and settings.taper == "flat" and sketched_view(model) == PRIMARY
    return search, FromCounts(model) if enough and not search.index.has_tags else FromCorpus(search)


def _chosen_tags(words: list[str], companies: list[Company], asked: list[str]) -> list[int]:
    """The commonest first. Two words are compared in those that both have."""
    shares = np.min([company.sizes / (company.sizes.sum() or 1) for company in companies], axis=0)
    had = [tag for tag in np.argsort(-shares, kind="stable").tolist() if shares[tag]]
    if asked and had == [0]:
        raise untagged()
    chosen = [tag for tag in had if (TAGS[tag] in asked if asked else shares[tag] >= _LEAST_SHARE)]
    if not chosen and (asked or (len(words) > 1 and not had)):
        seen = (", ".join(TAGS[tag] for tag in np.flatnonzero(company.sizes)) for company in companies)
        facts = "; ".join(f"{word!r} is seen as {tags}" for word, tags in zip(words, seen, strict=True))
        raise WordkinError(
            f"There is no {' or '.join(dict.fromkeys(asked)) or 'shared part of speech'} to sketch: {facts}."
        )
    return chosen or had[:1]


@dataclass
class _Row:
    tag: int
    relation: str
    kind: str
    leaning: int  # the word that it goes with, or 2 for both
    collocate: str
    counts: list[float]  # for each word
    scores: list[float]
    phrase: str | None = None

    @property
    def shown_with(self) -> int:
        """The word whose phrase it has."""
        return self.leaning if self.leaning < 2 else self.counts.index(max(self.counts))


class _Section:
    """The collocates of one or two words in one part of speech. The arrays have a column for each."""

    def __init__(
        self,
        model: Model,
        source: Source,
        words: list[str],
        tag: int,
        companies: list[Company],
        k: int,
        min_count: float | None,
    ) -> None:
        self.model, self.source, self.words, self.tag, self.k = model, source, words, tag, k
        self.facts = facts_of(model)
        self.parsed = model.settings.built and model.settings.primary.context == "syntax"
        own = [company.tags == tag for company in companies]
        keys = [c.relations[kept] << 32 | c.collocates[kept] for c, kept in zip(companies, own, strict=True)]
        # Without counts NumPy hashes, which takes ten times as long here as sorting.
        cells, _ = np.unique(np.concatenate(keys), return_counts=True)
        counts = np.zeros((len(words), len(cells)), companies[0].counts.dtype)
        for row, company, kept, key in zip(counts, companies, own, keys, strict=True):
            row[cells.searchsorted(key)] = company.counts[kept]
        self.totals = np.array([np.bincount(cells >> 32, row, len(source.relations)) for row in counts])
        self.sizes = np.array([[company.sizes[tag]] for company in companies], float)
        # One case is all that a rare word can show, and says nothing of a frequent one.
        least = np.log10(self.sizes).round().clip(1, 5) if min_count is None else min_count
        kept = ((counts >= least) & (counts > 0)).any(axis=0)
        self.relations, self.collocates = np.divmod(cells[kept], 1 << 32)
        self.counts = counts[:, kept]
        self.frequencies = source.frequencies(self.collocates)
        with np.errstate(divide="ignore"):
            self.scores = log_dice(self.counts, self.sizes, self.frequencies)

    def rows(self, asked: Sequence[str]) -> list[_Row]:
        groups: dict[tuple[str, str], list[_Row]] = defaultdict(list)
        for relation in self._shown_relations(asked):
            for row in self._best(relation):
                groups[row.relation, row.kind].append(row)
        ordered = sorted(groups, key=lambda group: headings.position(*group))
        return [row for group in ordered for row in groups[group]]

    def _shown_relations(self, asked: Sequence[str]) -> list[int]:
        names, totals = self.source.relations, self.totals.sum(axis=0)
        had = sorted(np.unique(self.relations).tolist(), key=lambda relation: -totals[relation])
        if asked:
            return [relation for relation in had if names[relation] in asked]
        ranks = {relation: headings.position(names[relation], headings.KINDS[0])[0] for relation in had}
        telling = [relation for relation in had if totals[relation] >= _LEAST_IN_RELATION * totals.sum()]
        plain, prepositional = ([relation for relation in telling if ranks[relation] == n] for n in (0, 1))
        return (self.parsed and plain + prepositional[:_PREPOSITIONS]) or had

    def _best(self, relation: int) -> Iterator[_Row]:
        name, cells = self.source.relations[relation], np.flatnonzero(self.relations == relation)
        is_side = name in headings.SIDES and not self.parsed
        counts, scores = self.counts[:, cells], self.scores[:, cells]
        chance = expected_count(self.totals[:, [relation]], self.frequencies[cells], self.facts.tokens)
        lifts = counts / np.maximum(chance, 1e-300)
        rates = counts / self.sizes
        leanings = np.select([rates[0] >= _LEANING * rates[-1], rates[-1] >= _LEANING * rates[0]], [0, 1], 2)
        for leaning in np.unique(leanings).tolist():
            sides = slice(None) if leaning == 2 else slice(leaning, leaning + 1)
            own = np.flatnonzero(leanings == leaning)
            own = own[np.argsort(-scores[sides, own].min(axis=0), kind="stable")][: _LOOKED_AT * self.k]
            collocates = self.source.words(self.collocates[cells[own]])
            least, most = lifts[sides, own].min(axis=0).tolist(), counts[:, own].max(axis=0).tolist()
            taken: dict[str, int] = defaultdict(int)
            for n, word, lift, count in zip(own.tolist(), collocates, least, most, strict=True):
                if not self._is_listable(word):
                    continue
                kind = self._kind(word, lift, count) if is_side else headings.KINDS[0]
                if kind and taken[kind] < (min(self.k, _COMMON_WORDS) if kind == headings.COMMON else self.k):
                    taken[kind] += 1
                    figures = counts[:, n].tolist(), scores[:, n].tolist()
                    yield _Row(self.tag, name, kind, leaning, word, *figures)
                elif not is_side:  # its one heading is full
                    break

    def _is_listable(self, collocate: str) -> bool:
        if collocate in self.facts.stopped or [collocate] == self.words:
            return False
        return any(map(str.isalpha, split_tag(collocate)[0]))

    def _kind(self, collocate: str, lift: float, count: float) -> str | None:
        """Under which of a side's headings a collocate goes, if under any. `lift` is its count over chance."""
        model = self.model
        if model.tags is not None and collocate in model.index:
            kind = headings.KIND_OF_TAG.get(model.tags[model.index[collocate]], headings.COMMON)
        else:
            kind = headings.COMMON if collocate in self.facts.common else headings.KINDS[0]
        if kind == headings.COMMON:
            lift *= (1 - 2 / math.sqrt(count)) / _ATTRACTED  # less two standard errors
        return kind if lift >= 1 else None


def _add_phrases(search: Search, words: list[str], rows: list[_Row]) -> None:
    for number, word in enumerate(words):
        own = [row for row in rows if row.shown_with == number]
        phrases = commonest_phrases(search, word, [(row.tag, row.relation, row.collocate) for row in own])
        for row, phrase in zip(own, phrases, strict=True):
            row.phrase = phrase


def _table(words: list[str], rows: list[_Row]) -> Table:
    named = "/".join(split_tag(word)[0] for word in words)
    suffixes = [""] if len(words) == 1 else ["1", "2"]
    columns: dict[str, Any] = {
        f"word{suffix}": [word] * len(rows) for suffix, word in zip(suffixes, words, strict=True)
    }
    columns["pos"] = [TAGS[row.tag] if row.tag else None for row in rows]
    columns["heading"] = [headings.heading(row.relation, row.kind, named) for row in rows]
    if len(words) > 1:
        columns["goes_with"] = [(*words, BOTH)[row.leaning] for row in rows]
    columns["collocate"] = [row.collocate for row in rows]
    for n, suffix in enumerate(suffixes):
        columns[f"count{suffix}"] = [row.counts[n] for row in rows]
    for n, suffix in enumerate(suffixes):
        columns[f"score{suffix}"] = [row.scores[n] if row.counts[n] else math.nan for row in rows]
    columns["phrase"] = [row.phrase for row in rows]
    columns["context"] = [
        f"{row.relation}:{row.collocate}" if row.relation else row.collocate for row in rows
    ]
    return Table(columns)
