"""A word's senses: its contexts in groups, and the neighbours that go with each.

It is the contexts that are clustered, since the nearest neighbours often all belong to the commonest sense:
the hundred nearest to `mercury` are chemicals, while `venus` and `freddie` are among its best contexts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from wordkin import kwargs
from wordkin.analysis.sense_groups import links_of, sense_groups
from wordkin.analysis.use_profiles import SEARCHED, Profiles
from wordkin.analysis.word_contexts import WordContexts
from wordkin.errors import WordkinError, check_integer, word_list
from wordkin.io.paths import PathLike
from wordkin.model.model import Model
from wordkin.options import with_options
from wordkin.results import Neighbors, Table, Tabular
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import MAX_K
from wordkin.sparse import reciprocal

MAX_SENSES = 20

_LEAST_NEIGHBORS = 8
_TELLING = 8
_CLEAR = 1.25  # a word goes with a sense if it fits that this many times as well as the next
_FUNCTION_WORD = 20  # a word that is every 20th token has next to no vote; rarer words have more


@dataclass(frozen=True, eq=False)
class SenseGroup:
    number: int  # from 1, the strongest first
    neighbors: Neighbors  # the most typical first
    contexts: list[str]  # those that tell it apart best
    share: float  # of the strength of the word's best contexts, which is not its share of occurrences
    columns: np.ndarray = field(repr=False)  # all its contexts


class Senses(Tabular, list[SenseGroup]):
    """The senses of `word`, found in the model's `view`: None for the primary one."""

    def __init__(self, found: Iterable[SenseGroup], profiles: Profiles) -> None:
        super().__init__(found)
        self.word, self.view, self.profiles = profiles.own.word, profiles.own.view_name, profiles

    def to_table(self) -> Table:
        """A row for each neighbour: `word`, `sense`, `neighbor`, `score`, and the sense's `contexts`."""
        rows = (
            {"word": self.word, "sense": sense.number, "neighbor": neighbor, "score": score}
            | {"contexts": ", ".join(sense.contexts)}
            for sense in self
            for neighbor, score in sense.neighbors
        )
        return Table.from_rows(rows, ("word", "sense", "neighbor", "score", "contexts"))

    def summary(self, most: int = 12) -> Table:
        """A row for each sense."""
        return Table(
            {
                "word": [self.word] * len(self),
                "sense": [sense.number for sense in self],
                "neighbors": [", ".join(word for word, _ in sense.neighbors[:most]) for sense in self],
                "contexts": [", ".join(sense.contexts) for sense in self],
            }
        )

    def _shown(self) -> tuple[str, Table]:
        return "", self.summary()

    def check_word(self, word: str) -> None:
        if word != self.word:
            raise WordkinError(f"These are the senses of {self.word!r}, not of {word!r}.")

    def fits(self, words: Iterable[str]) -> np.ndarray:
        """How well each word goes with each sense: a row for each, that adds up to 1, or to 0 with no evidence.

        A word may be a neighbour, a collocate, or a context such as `left:river` or `obj:rob`.
        """
        own, words = self.profiles.own, word_list(words, "words")
        found = [own.resolve(word) for word in words]
        fits = self.profiles.fits(own.rows_of(found), found)
        if own.view.relations and (contexts := [n for n, name in enumerate(found) if name in own.known]):
            # The row of `rob` says what is like robbing, and not what gets robbed.
            names = [found[n] for n in contexts]
            votes = self.voting(own.model)(names)
            fits[contexts] = self.profiles.having(np.full(len(names), -1), names) + votes
        return fits * reciprocal(fits.sum(axis=1))[:, np.newaxis]

    def assign(self, words: Iterable[str]) -> list[int | None]:
        """The number of the sense that each word fits best, or None where there is no evidence."""
        return [int(row.argmax()) + 1 if row.any() else None for row in self.fits(words)]

    def voting(self, model: Model) -> Callable[[list[str]], np.ndarray]:
        """A function that says how well each of an occurrence's contexts goes with each sense."""
        own = self.profiles.own
        if own.view is not (model.primary if self.view is None else model.views.get(self.view)):
            raise WordkinError("These senses were found in another model. Find them again in this one.")
        near = [own.rows_of([word for word, _ in sense.neighbors]) for sense in self]
        profiles = self.profiles.with_neighbors(near)
        profiles = np.vstack([profiles, np.zeros(len(self))])

        def votes(names: list[str]) -> np.ndarray:
            rows = own.rows_of(names)
            if own.is_second_order:  # the words around an occurrence vote through their own contexts
                return own.own_rows(rows) @ profiles[:-1]
            rarity = np.log(model.frequencies.sum() / _FUNCTION_WORD / model.frequencies[rows].clip(min=1))
            weights = rarity.clip(min=0.1) if own.are_words else np.ones(len(names))
            return profiles[[own.known.get(name, -1) for name in names]] * weights[:, np.newaxis]

        return votes


@with_options
def senses(
    scorer: Scorer | PathLike,
    word: str,
    k: int = 40,
    *,
    groups: int | None = None,
    **options: Unpack[kwargs.QueryOptions],
) -> Senses:
    """The `k` nearest neighbours of `word` by sense, and further ones for a sense that has few of those.

    `groups` asks for that many senses.
    """
    check_integer("k", k, 1, MAX_K)
    if groups is not None:
        check_integer("groups", groups, 1, MAX_SENSES)
    query = as_scorer(scorer).using(**options)
    model, word = query.scorer.require_space("senses").model, query.require(word)
    own = WordContexts(model, word)
    neighbors = query.most_similar(word, max(k, SEARCHED))
    found = sense_groups(own.likeness, own.strengths, groups)
    listed = _share_out(Profiles.of(own, found), [neighbor for neighbor, _ in neighbors], k)
    links = links_of(own.likeness)

    def sense(number: int, members: np.ndarray, places: np.ndarray) -> SenseGroup:
        loyalty = links[np.ix_(members, members)].sum(1) / links[members].sum(1)
        # A name that holds a use together, as `mickey` does, is a better label than its strength says.
        merits = (own.strengths * own.familiar(own.rows) / np.sqrt(own.ordinary(own.rows)))[members] * loyalty
        best = members[np.argsort(-merits, kind="stable")]
        share = float(own.strengths[members].sum() / (own.strengths.sum() or 1))
        near = Neighbors(neighbors[place] for place in places.tolist())
        return SenseGroup(number, near, [own.names[n] for n in best[:_TELLING]], share, own.columns[best])

    filled = [(members, places) for members, places in zip(found, listed, strict=True) if len(places)]
    if len(filled) < (groups or 1):
        note(f"{word!r} has the contexts and neighbours for only {len(filled)} senses.")
    profiles = Profiles.of(own, [members for members, _ in filled])
    return Senses((sense(number, *each) for number, each in enumerate(filled, 1)), profiles)


def _share_out(profiles: Profiles, neighbors: list[str], k: int) -> list[np.ndarray]:
    """For each group, the places of its neighbours: those of the first `k`, and the best others that clearly fit."""
    least = min(_LEAST_NEIGHBORS, k)
    places, merits = profiles.merits(neighbors, k, 8 * least)
    words = [neighbors[place] for place in places.tolist()]
    fits = profiles.fits(profiles.own.rows_of(words), words)
    leading = np.sort(np.pad(fits, ((0, 0), (1, 0))), axis=1)[:, -2:]
    near, clear = places < k, leading[:, 1] > _CLEAR * leading[:, 0]
    listed = []
    for number, merit in enumerate(merits.T):
        order = np.argsort(-merit, kind="stable")
        order = order[((fits.argmax(axis=1) == number) & (near | clear))[order]]
        listed.append(places[order[near[order] | (np.arange(len(order)) < least)]])
    return listed
