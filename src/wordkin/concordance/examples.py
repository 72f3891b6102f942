"""Good examples: whole sentences that are short, stand on their own and show a word in its usual company.

A sentence loses points for each fault and gains some for its collocates. No rule names a word, so they hold in
any language. The weights are a judgement, made by reading what they choose.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import regex

from wordkin.association import log_dice, smoothed_ppmi
from wordkin.concordance.index import Index
from wordkin.concordance.lines import cited_table
from wordkin.concordance.phrases import ids_of
from wordkin.concordance.search import Hits, Search
from wordkin.concordance.sentences import ENDS_WELL, Sentence, sentences_of
from wordkin.corpus.chunk import CLAUSE, PARAGRAPH, SENTENCE
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, check_integer, some_of, word_list
from wordkin.io.paths import PathLike
from wordkin.results import Table
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.sparse import expand_ranges

if TYPE_CHECKING:
    from wordkin.analysis.senses import Senses

MAX_EXAMPLES = 1000

_COLUMNS = "word", "sense", "sentence", "start", "end", "score", "file", "line", "place"
_CANDIDATES = 4000  # occurrences, spread over the corpus
_READ = 10  # times `k`: the best by their tokens, whose text is then judged too
_SHORTEST, _LONGEST, _TOO_LONG = 8, 18, 80  # tokens
_RARE = 2e-6  # of all tokens
_BESIDE, _AROUND = 2, 6  # tokens: for a collocate, and for the company of a neighbour
_NEIGHBORS, _NEIGHBOR_PLACES = 12, 300
_SAME = 0.6  # of two sentences' words, for one to repeat the other

_ODD = regex.compile(
    r"[^\p{L}\p{M}\p{N}\s\p{Terminal_Punctuation}\p{Pd}\p{Pi}\p{Pf}'\"()¿¡$€£%]|[,;:]\s*[,;:.]|\s[,.]|\(\s*\)"
)
_ASIDE = regex.compile(r"[(\"“«;:]|\d+")

Words = str | Iterable[str]


def examples(
    scorer: Scorer | PathLike,
    word: str,
    context: str | None = None,
    *,
    k: int = 10,
    pos: str | Iterable[str] | None = None,
    near: Words = (),
    like: Words = (),
    unlike: Words = (),
    senses: "Senses | None" = None,
    where: Any = None,
    cite: str | Iterable[str] | None = None,
    corpus: Corpus | None = None,
    parser: str | None = None,
) -> Table:
    """The `k` best sentences with a word or a phrase, from different documents as long as there are any.

    `context`, `pos`, `where` and `cite` are those of `lines`. For one sense of the word, give context words that
    should be `near` it, neighbours that it should be used `like`, and others that it should be used `unlike`.
    With `senses`, `k` for each. The columns are `word`, any `sense`, `sentence`, the `start` and `end` of the
    word in it, `score`, `file`, `line` and the document's fields.
    """
    check_integer("k", k, 1, MAX_EXAMPLES)
    search = Search.of(as_scorer(scorer).require_space("examples"), corpus, parser)
    cited = None if cite is None else search.known_columns(cite)
    wish = _Wish(
        *(_ids(search, words, name) for words, name in ((near, "near"), (like, "like"), (unlike, "unlike")))
    )
    if senses is not None and any(wish):
        raise WordkinError("senses chooses the words for near, like and unlike. Give those, or senses.")
    most = max(_CANDIDATES, 4 * k)
    hits = search.find(word, context, pos=pos, where=where, most=None if wish.near else most)
    candidates = _Candidates(search.index, _sample(search.index, hits, wish.near, most))
    chosen: dict[int | None, list[_Example]]
    if senses is None:
        chosen = {None: candidates.best(k, candidates.fit(wish) if any(wish) else None)}
    else:
        chosen = dict(_of_senses(search, hits, candidates, senses, k))
    if not any(chosen.values()):
        note(f"None of the {len(hits.places):,} lines of {hits.word!r} has a sentence that fits.")
    return _table(search, hits.word, chosen, cited)


class _Wish(NamedTuple):
    near: list[int]
    like: list[int]
    unlike: list[int]


def _ids(search: Search, words: Words, option: str = "") -> list[int]:
    """A context such as `left:river` stands for its word. With `option`, they are the user's, and are checked."""
    model, index = search.space.model, search.index
    found = {
        word: ids_of(model, index, word) or ids_of(model, index, word.partition(":")[2] or word)
        for word in word_list(words, option)
    }
    if option and (missing := [word for word, ids in found.items() if not ids]):
        if len(missing) == len(found):
            raise search.space.unknown(missing[0], f"{option}: {missing[0]!r} is not in the corpus.")
        note(f"{option}: left out {some_of(missing)}, which the corpus lacks.")
    return [number for ids in found.values() for number in ids]


def _sample(index: Index, hits: Hits, near: list[int], most: int) -> Hits:
    """Of a frequent word, some hits from all over the corpus, and some that are close to a word of `near`."""
    if len(hits.places) > most:
        chosen = [np.arange(most) * len(hits.places) // most]
        for number in near:
            others = index.places_of(number, 5 * most)
            close = expand_ranges(*hits.places.searchsorted([others - _AROUND, others + _AROUND + 1]))[0]
            chosen.append(close[:: len(close) * len(near) // most + 1])
        hits = hits.take(np.unique(np.concatenate(chosen)))
    original = index.counted(hits.places)
    return hits.take(original) if original.any() else hits


def _of_senses(
    search: Search, hits: Hits, candidates: "_Candidates", senses: "Senses", k: int
) -> Iterator[tuple[int | None, list["_Example"]]]:
    """A sentence is an example of the sense that it fits best, and the better the less it fits any other."""
    senses.check_word(hits.word)
    wishes = (
        _Wish(
            _ids(search, sense.contexts), _ids(search, [word for word, _ in sense.neighbors[:_NEIGHBORS]]), []
        )
        for sense in senses
    )
    fits = [candidates.fit(wish) for wish in wishes]
    for n, sense in enumerate(senses):
        rival = np.max([np.zeros(len(fits[n])), *fits[:n], *fits[n + 1 :]], axis=0)
        yield sense.number, candidates.best(k, fits[n] - rival)


class _Example(NamedTuple):
    place: int
    sentence: Sentence
    score: float


class _Candidates:
    """The sentences around some hits. `ids` has all their tokens, and `owners` says whose each is."""

    def __init__(self, index: Index, hits: Hits) -> None:
        self.index, self.sentences = index, sentences_of(index)
        starts, stops = self.sentences.around(hits.places, hits.lasts)
        fit = stops - starts <= _TOO_LONG
        self.hits, self.starts = hits.take(fit), starts[fit]
        self.tokens, self.owners = expand_ranges(starts[fit], stops[fit])
        self.ids = index["ids"][self.tokens]
        firsts, lasts = self.hits.places[self.owners], self.hits.lasts[self.owners]
        self.distances = np.maximum(firsts - self.tokens, self.tokens - lasts).clip(0)
        self.is_other = (self.distances > 0) & (self.ids != index["ids"][firsts])
        self.is_word = index.are_words(self.ids)
        typical, self.collocates = self._typical()
        self.scores = typical - self._faults()

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owners, values, len(self.starts))

    def _faults(self) -> np.ndarray:
        index, inside = self.index, self.tokens != self.starts[self.owners]
        breaks, capitals = index["breaks"][self.tokens] * inside, index["capitals"][self.tokens] & inside
        length, leaning = self._sum(self.is_word), self.sentences.leaning_back
        own = self.distances == 0
        as_a_name = self._sum(capitals & own) > 0
        # A window reaches into the next sentence, and an example should show the collocate that was asked for.
        alone = (self._sum((self.ids == self.hits.collocate) & ~own) == 0) & (self.hits.collocate >= 0)
        return (
            5.0 * alone
            + 0.25 * (_SHORTEST - length).clip(0)
            + 0.07 * (length - _LONGEST).clip(0)
            + 0.25 * self._sum((index["frequencies"][self.ids] < _RARE * len(index)) & ~own)
            + 0.15 * self._sum(capitals & ~own)
            + 0.6 * as_a_name * (as_a_name.sum() < 0.8 * len(as_a_name))
            + 0.1 * self._sum((breaks == CLAUSE) | ~self.is_word)
            + 0.6 * self._sum(breaks == SENTENCE)
            + 0.3 * self._sum((self.distances > 0) & ~self.is_other)  # the word again
            + 1.0 * leaning[index["ids"][self.starts]]
            + 0.15 * (index["breaks"][self.starts] < PARAGRAPH)
        )

    def _typical(self) -> tuple[np.ndarray, np.ndarray]:
        """From 0 to 1, the strength of the best collocate in each sentence, and its id or -1."""
        beside = np.flatnonzero((self.distances <= _BESIDE) & self.is_other & self.is_word)
        ids, which, counts = np.unique(self.ids[beside], return_inverse=True, return_counts=True)
        frequency = self.index["frequencies"][self.index["ids"][self.hits.places]].max(initial=1)
        seen = (counts - 1) * max(frequency / max(len(self.starts), 1), 1)  # one meeting may be chance
        with np.errstate(divide="ignore"):
            dice = log_dice(seen, frequency, self.index["frequencies"][ids]).clip(0)
        # logDice finds `electric charge`, and the count above chance `in charge of`.
        excess = (counts - 1) * smoothed_ppmi(
            counts, len(beside), self.index["frequencies"][ids], len(self.index)
        )
        strengths = np.maximum(1 - (dice.max(initial=0) - dice) / 4, excess / excess.max(initial=1))
        strengths = (strengths * (counts > 1))[which]
        order = np.argsort(strengths, kind="stable")[np.count_nonzero(strengths == 0) :]
        typical, collocates = np.zeros(len(self.starts)), np.full(len(self.starts), -1)
        np.maximum.at(typical, self.owners[beside], strengths)
        collocates[self.owners[beside[order]]] = self.ids[beside[order]]  # the strongest is written last
        return typical, collocates

    def fit(self, wish: _Wish) -> np.ndarray:
        """How well each sentence shows the wished use. Above 0 it does."""
        weights = _company(self.index, wish.like) - _company(self.index, wish.unlike)
        weights[wish.like] += 1
        weights[wish.near] = np.maximum(weights[wish.near], 0) + 2
        weights[wish.unlike] -= 1
        closeness = self.is_other * np.where(self.distances <= _AROUND, 1, 0.5)
        values = weights[self.ids] * closeness
        telling = np.flatnonzero(values)
        telling = telling[np.unique(self.owners[telling] << 32 | self.ids[telling], return_index=True)[1]]
        fit = np.bincount(self.owners[telling], values[telling], len(self.starts))  # each word once
        return fit if wish.near or wish.like else fit + 1

    def best(self, k: int, fit: np.ndarray | None) -> list[_Example]:
        scores = self.scores
        if fit is not None:
            usual = np.quantile(fit[fit > 0], 0.9) if (fit > 0).any() else 1
            scores = np.where(fit > 0, 0.7 * scores + 2 * (fit / usual).clip(max=1.25), -np.inf)
        documents = self.index["document"].searchsorted(self.starts, "right")
        # A document or a collocate with many good sentences must leave room for the others.
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
        order = order[np.sort(np.unique(self.starts[order], return_index=True)[1])]
        collocates = self.collocates[order]
        crowding = 0.5 * _earlier(documents[order]) + 0.05 * _earlier(collocates) * (collocates >= 0)
        order = order[np.argsort(crowding - scores[order], kind="stable")][: _READ * k + 50]
        written = self.sentences.written(self.hits.places[order], self.hits.lasts[order])
        texts = list(map("".join, written))
        scores = scores[order] - np.array(list(map(_written_faults, texts)))
        whole = np.array([bool(ENDS_WELL.search(text)) for text in texts], bool)
        words = [frozenset(text.lower().split()) for text in texts]
        kept = np.flatnonzero(whole if whole.any() else ~whole)  # a corpus may have no punctuation at all
        varied = _varied(
            scores[kept], documents[order[kept]], self.collocates[order[kept]], [words[n] for n in kept], k
        )
        return [_Example(int(self.hits.places[order[n]]), written[n], float(scores[n])) for n in kept[varied]]


def _company(index: Index, neighbors: Sequence[int]) -> np.ndarray:
    """For each id, how much it goes with these words: its mean PPMI with them."""
    weights = np.zeros(index.n_types)
    for number in neighbors[:_NEIGHBORS]:
        around = index.places_of(number, _NEIGHBOR_PLACES)[:, None] + np.arange(-_AROUND, _AROUND + 1)
        ids, counts = np.unique(index["ids"].take(around, mode="clip"), return_counts=True)
        ppmi = smoothed_ppmi(counts, around.size, index["frequencies"][ids], len(index), added=1)
        weights[ids] += (ppmi - 1).clip(0) * (ids != number) / len(neighbors[:_NEIGHBORS])
    return weights


def _earlier(values: np.ndarray) -> np.ndarray:
    """How many equal values come before each."""
    order, earlier = np.argsort(values, kind="stable"), np.empty(len(values), np.int64)
    earlier[order] = np.arange(len(values)) - values[order].searchsorted(values[order])
    return earlier


def _written_faults(text: str) -> float:
    unpaired = text.count('"') % 2 + sum(text.count(a) != text.count(b) for a, b in ("()", "[]", "«»"))
    unpaired += text.count("“") != text.count("”") + text.count("„")
    return 0.5 * len(_ODD.findall(text)) + 0.12 * len(_ASIDE.findall(text)) + unpaired + text[:1].islower()


def _varied(
    scores: np.ndarray, documents: np.ndarray, collocates: np.ndarray, words: list[frozenset[str]], k: int
) -> list[int]:
    """Pick the best, one by one. A document comes again only after all others, and a sentence never."""
    scores, picked = scores.copy(), list[int]()
    while len(picked) < k and (scores > -np.inf).any():
        best = int(scores.argmax())
        scores[best] = -np.inf
        if any(words[best] == words[other] for other in picked):
            continue
        picked.append(best)
        alike = np.array([len(words[best] & other) >= _SAME * len(words[best] | other) for other in words])
        scores -= 1000 * (documents == documents[best]) + 2 * alike
        scores -= 0.5 * (collocates == collocates[best]) * (collocates >= 0)
    return picked


def _table(
    search: Search, word: str, chosen: dict[int | None, list[_Example]], cite: list[str] | None
) -> Table:
    listed = [(sense, example) for sense, own in chosen.items() for example in own]
    origins = list(search.origins(np.array([example.place for _, example in listed], np.int64)))
    rows = []
    for (sense, (_, sentence, score)), origin in zip(listed, origins, strict=True):
        start, end = len(sentence.before), len(sentence.before + sentence.match)
        rows.append((word, sense, "".join(sentence), start, end, score, *origin[:3]))
    return cited_table(_COLUMNS, rows, [origin.fields for origin in origins], cite, None not in chosen)
