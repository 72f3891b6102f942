"""A word's neighbours in one respect (Mohammad and Hirst §6.4).

A key is like a password as a means of access, and like a chord in music. The respect is a sense, or some contexts.
"""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from wordkin import kwargs
from wordkin.analysis.senses import Senses, senses
from wordkin.analysis.use_profiles import SEARCHED, Profiles
from wordkin.analysis.word_contexts import WordContexts
from wordkin.errors import WordkinError, check_integer, word_list
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Neighbors
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.settings import MAX_K

_KINDRED = 10  # of the word's own contexts, for each that is named


@with_options
def facet(
    scorer: Scorer | PathLike,
    word: str,
    k: int = 10,
    *,
    sense: int | str | None = None,
    contexts: str | Iterable[str] | None = None,
    groups: int | None = None,
    **options: Unpack[kwargs.QueryOptions],
) -> Neighbors:
    """The `k` nearest to `word` in one respect, each with a score from 0 to 1.

    The respect is a `sense`, by its number in `senses` (with the same `groups`) or by a word that goes with it, or
    else some `contexts`. The options choose the neighbours that are ranked anew.
    """
    check_integer("k", k, 1, MAX_K)
    named = [] if contexts is None else word_list(contexts, "contexts")
    if (sense is None) == (not named):
        raise WordkinError("Give the respect either as a sense or as contexts, such as lock and door.")
    if named and groups is not None:
        raise WordkinError(
            "groups says how many senses there are, so it goes with sense and not with contexts."
        )
    query = as_scorer(scorer).using(**options)
    model, word = query.scorer.require_space("a facet").model, query.require(word)
    if sense is None:
        profile = _around(WordContexts(model, word, named))
    else:
        profile = _of_sense(senses(query.scorer, word, groups=groups, **options), sense)
    neighbors = [neighbor for neighbor, _ in query.most_similar(word, max(k, SEARCHED))]
    places, merits = profile.merits(neighbors, k, max(4 * k, 200))
    order = np.argsort(-merits[:, 0], kind="stable")[:k]
    found = Neighbors((neighbors[places[n]], float(merits[n, 0])) for n in order if merits[n, 0] > 0)
    if not found:
        note(f"No neighbour of {word!r} that passes the filters is like it in that respect.")
    return found


def _around(own: WordContexts) -> Profiles:
    """The named contexts, with those of the word's own that are most like them, which weigh as much in all."""
    parts = np.zeros(len(own.columns))
    for place in own.named.tolist():
        kinship = own.likeness[place] * np.sqrt(own.strengths)
        kindred = np.argsort(-kinship, kind="stable")[:_KINDRED]
        parts[kindred] += kinship[kindred] / (np.linalg.norm(kinship[kindred]) or 1)
        parts[place] += 1
    return Profiles(own, parts[:, np.newaxis])


def _of_sense(found: Senses, sense: int | str) -> Profiles:
    if not found:
        raise WordkinError(f"{found.word!r} shows no sense: it has too few contexts, or no neighbours.")
    if isinstance(sense, str):
        [number] = found.assign([sense])
        if number is None:
            raise WordkinError(
                f"Nothing ties {sense!r} to a sense of {found.word!r}. `wordkin senses` lists them with their numbers."
            )
    else:
        check_integer(f"The sense of {found.word!r}", sense, 1, len(found))
        number = sense
    note(f"Sense {number} of {found.word!r}: {', '.join(found[number - 1].contexts[:5])}.")
    return Profiles(found.profiles.own, found.profiles.members[:, [number - 1]])
