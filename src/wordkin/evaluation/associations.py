"""Associations (Peirsman §4.2): how many of the responses that people give to a cue are its neighbours."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from wordkin.corpus.language import normal_form
from wordkin.errors import WordkinError
from wordkin.evaluation.datasets import locate
from wordkin.evaluation.gold import read_norms
from wordkin.evaluation.nouns import positions
from wordkin.evaluation.protocol import Protocol, Setup, Trial, register
from wordkin.io.paths import PathLike
from wordkin.results import Table
from wordkin.scorers.query import Query


@register("associations")
class Associations(Protocol):
    """A cue's values: 1 or 0 for each of its `k` neighbours, then its number of responses."""

    takes = ("nouns", "nouns_from")
    items, metric = "cues", "precision_at_1"

    def __init__(
        self, norms: Mapping[str, Sequence[str]], nouns: Sequence[str], dataset: str = "norms", k: int = 100
    ) -> None:
        self.nouns, self.dataset, self.k = list(nouns), dataset, k
        place = {noun: n for n, noun in enumerate(nouns)}

        def find(word: str) -> int:
            forms = word, normal_form(word), f"{normal_form(word)}/NOUN"
            return next((place[form] for form in forms if form in place), -1)

        responses: dict[int, set[int]] = {}
        for cue, given in norms.items():
            if find(cue) >= 0:
                responses.setdefault(find(cue), set()).update(set(map(find, given)) - {-1, find(cue)})
        # Cues and responses are positions in `nouns`.
        self.responses = {cue: found for cue, found in sorted(responses.items()) if found}
        if not self.responses:
            raise WordkinError(
                f"No cue of {dataset} has a response among the nouns. Is it in their language?"
            )

    @classmethod
    def make(cls, gold: PathLike, setup: Setup) -> Self:
        return cls(read_norms(gold, encoding=setup.encoding(gold)), setup.nouns(), locate(gold)[1])

    def trial(self, query: Query) -> Trial:
        found = query.nearest([self.nouns[cue] for cue in self.responses], self.nouns, self.k)
        return self._judge_cues(positions(found, self.nouns, self.k)[0])

    def judge(self, neighbors: np.ndarray) -> Trial:
        """`neighbors` has a row of `k` positions in `nouns` for each noun."""
        return self._judge_cues(neighbors[list(self.responses)])

    def _judge_cues(self, neighbors: np.ndarray) -> Trial:
        lists = zip(neighbors.tolist(), self.responses.values(), strict=True)
        values = np.array(
            [[*(n in responses for n in row), len(responses)] for row, responses in lists], float
        )
        values[neighbors[:, 0] < 0] = np.nan
        return Trial(values)

    def curve(self, values: np.ndarray) -> Table:
        """Precision, recall and F at each k, from the hits summed over the covered cues."""
        hits, k = values[:, :-1].sum(axis=0).cumsum(), np.arange(1, values.shape[1])
        listed, wanted = k * (len(values) or np.nan), values[:, -1].sum() or np.nan
        return Table(
            {"k": k, "precision": hits / listed, "recall": hits / wanted, "f": 2 * hits / (listed + wanted)}
        )

    def peak(self, values: np.ndarray) -> dict[str, Any]:
        """The row of the `curve` with the highest F."""
        return max(self.curve(values), key=lambda row: row["f"])

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        best = self.peak(values)
        return {"best_f": best["f"], "k": best["k"], "precision": best["precision"], "recall": best["recall"]}
