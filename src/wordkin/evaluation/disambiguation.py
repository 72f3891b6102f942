"""Sense disambiguation (Patwardhan, Banerjee and Pedersen 2003): choose the sense most related to its context."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from wordkin.corpus.language import stop_list
from wordkin.errors import WordkinError
from wordkin.evaluation.holding_out import best_setting, held_out
from wordkin.evaluation.protocol import Protocol, Setup, Trial, as_similarity, as_wordnet, register
from wordkin.io.paths import PathLike
from wordkin.scorers.network import WordNet
from wordkin.scorers.query import Query
from wordkin.statistics import SEED

MOST_EXAMPLES, SCOPES = 4_000, (1, 2, 4, 100)  # the scope is how many of the nearest content words count


class Example(NamedTuple):
    senses: list[str]  # the word's, commonest first
    right: int
    context: list[str]  # nearest first


def choose_sense(query: Query, senses: Sequence[str], context: Sequence[str]) -> str | None:
    """Of senses such as `bank.n.01`, the most related to the context in sum; None if none is related."""
    support = as_similarity(query.matrix(senses, context), query.kind).sum(axis=1)
    return senses[int(support.argmax())] if support.any() else None


def examples(net: WordNet) -> Iterator[Example]:
    """The wordnet's own example sentences for senses of ambiguous nouns."""
    stops = stop_list(net.language) or set()
    for sense in net.all_senses("n"):
        for sentence in sense.examples:
            words = re.findall(r"\w+(?:['-]\w+)*", sentence.lower())
            target = next((n for n, word in enumerate(words) if word in sense.lemmas), None)
            if target is None or len(senses := [s.name for s in net.senses(words[target], "n")]) < 2:
                continue
            nearest = (words[n] for n in sorted(range(len(words)), key=lambda n: abs(n - target)))
            context = [
                word for word in nearest if word != words[target] and word not in stops and word in net
            ]
            if context and sense.name in senses:
                yield Example(senses, senses.index(sense.name), context)


@register("senses")
class Disambiguation(Protocol):
    """An example's value is 1 if its sense has the most support, and a share of 1 where senses tie."""

    needs = "optional gold"
    items, metric = "examples", "accuracy"

    def __init__(self, net: WordNet) -> None:
        found = list(examples(net))
        if len(found) < 8:
            raise WordkinError(
                f"{net.title} has {len(found)} example sentences for ambiguous nouns, too few to test on."
            )
        chosen = np.sort(np.random.default_rng(SEED).permutation(len(found))[:MOST_EXAMPLES])
        self.dataset, self.examples = f"{net.title} examples", [found[n] for n in chosen]

    @classmethod
    def make(cls, gold: WordNet | PathLike | None, setup: Setup) -> Self:
        net = setup.wordnet if gold is None else as_wordnet(gold)
        if net is None:
            raise WordkinError(
                "senses needs a scorer of senses: a wordnet, or a model with --wordnet and --concepts."
            )
        return cls(net)

    def trial(self, query: Query) -> Trial:
        pairs = [(sense, word) for e in self.examples for sense in e.senses for word in e.context]
        scores = as_similarity(query.pairs(*map(list, zip(*pairs, strict=True))), query.kind)
        if not scores.any():
            raise WordkinError(
                f"{query.name} scores no senses. Use a wordnet, or a model with --wordnet and --concepts."
            )
        ends = np.cumsum([len(e.senses) * len(e.context) for e in self.examples])
        tables = list(zip(self.examples, np.split(scores, ends[:-1]), strict=True))

        def credit(example: Example, table: np.ndarray, scope: int) -> float:
            support = table.reshape(len(example.senses), -1)[:, :scope].sum(axis=1)
            best = np.isclose(support, support.max(), rtol=1e-9, atol=0)
            return best[example.right] / best.sum() if table.any() else np.nan

        outcomes = ((scope, np.array([[credit(*table, scope)] for table in tables])) for scope in SCOPES)
        scope, values = best_setting(self, outcomes)
        return Trial(values, {"scope": scope})

    def baselines(self) -> dict[str, Trial]:
        first = np.array([[e.right == 0] for e in self.examples], float)
        chance = np.array([[1 / len(e.senses)] for e in self.examples])
        return {"first sense": Trial(held_out(first)), "random sense": Trial(held_out(chance))}
