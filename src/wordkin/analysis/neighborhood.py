"""A word's neighbourhood as a map in two dimensions.

Only the order of the scores is used, so similarities, distances and infinite scores all make a map.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from wordkin import kwargs
from wordkin.analysis.map_drawing import drawing
from wordkin.errors import WordkinError, check_integer
from wordkin.io.output import Outputs
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table, Tabular
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.settings import QueryOptions, ScoringOptions

if TYPE_CHECKING:
    from wordkin.analysis.senses import Senses

MAX_WORDS = 500

_ROUNDS = 80
_CLOSEST = 0.02  # added to each pair's quantile, so that the nearest pair is not pinned to one spot


@dataclass(frozen=True, eq=False, repr=False)
class Neighborhood(Tabular):
    """`words[0]` and its neighbours, closest first. Words that score as close lie close."""

    words: list[str]
    points: np.ndarray  # x and y of each word, with the first word at the origin
    links: list[tuple[int, int]]  # each word, and the one that is closest to it
    senses: list[int | None]
    fit: float  # the correlation of the map's distances with those that the scores ask for
    query: Query

    def __repr__(self) -> str:
        return f"<Neighborhood of {self.words[0]!r}, {len(self.words) - 1} neighbours>"

    def to_table(self) -> Table:
        """A row for each word: `word`, `x`, `y` and `sense`."""
        x, y = self.points.T
        return Table({"word": self.words, "x": x, "y": y, "sense": self.senses})

    def to_svg(self, width: int = 720, height: int | None = None) -> str:
        """The map as a drawing, in which words are moved as far as it takes to read them all."""
        check_integer("width", width, 200, 10_000)
        if height is not None:
            check_integer("height", height, 200, 10_000)
        return drawing(self.words, self.points, self.links, self.senses, width, height)

    def save(
        self, path: PathLike, width: int = 720, height: int | None = None, *, force: bool = False
    ) -> None:
        """Write `to_svg` to a file. One that exists is replaced only with `force`."""
        outputs = Outputs(path, force=force, inputs=self.query.files)
        with outputs.writing() as (scratch,):
            scratch.write_text(self.to_svg(width, height), encoding="utf-8")

    def _repr_html_(self) -> str:
        return self.to_svg()

    def _repr_svg_(self) -> str:
        return self.to_svg()


@with_options
def neighborhood(
    scorer: Scorer | PathLike,
    word: str,
    k: int | None = None,
    *,
    senses: "Senses | None" = None,
    **options: Unpack[kwargs.QueryOptions],
) -> Neighborhood:
    """Map `word` and its `k` nearest (30), or the neighbours in `senses`, coloured by sense."""
    query = as_scorer(scorer).using(**options)
    word = query.require(word)
    listed: dict[str, int | None]
    if senses is None:
        k = 30 if k is None else k
        check_integer("k", k, 1, MAX_WORDS)
        listed = {neighbor: None for neighbor, _ in query.most_similar(word, k)}
    elif k is not None or query.options.keywords(QueryOptions) != query.options.keywords(ScoringOptions):
        raise WordkinError("senses names the neighbours to map. Give k and the filters to wk.senses.")
    else:
        senses.check_word(word)
        listed = {neighbor: sense.number for sense in senses for neighbor, _ in sense.neighbors}
        check_integer("The number of neighbours", len(listed), 0, MAX_WORDS)
    return map_words(query, word, listed)


def map_words(query: Query, word: str, senses: Mapping[str, int | None]) -> Neighborhood:
    """The map of a resolved word and some neighbours, each given with its sense."""
    words = [word, *senses]
    wanted = _wanted_distances(query, words)
    points = _embed(wanted)
    return Neighborhood(
        words, points - points[0], _links(wanted), [None, *senses.values()], _fit(points, wanted), query
    )


def _wanted_distances(query: Query, words: list[str]) -> np.ndarray:
    """The root of each pair's quantile, as in a plane the pairs within r grow as r². Undefined is far."""
    scores = query.matrix(words, words)
    far = np.nan_to_num(-scores if query.kind == "similarity" else scores, nan=np.finfo(float).max)
    ordered = np.sort(far[~np.eye(len(words), dtype=bool)])
    quantiles = (ordered.searchsorted(far) + ordered.searchsorted(far, "right")) / (2 * len(ordered) or 1)
    wanted = np.sqrt(_CLOSEST + (quantiles + quantiles.T) / 2)
    np.fill_diagonal(wanted, 0)
    return wanted


def _distances(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)


def _embed(wanted: np.ndarray) -> np.ndarray:
    """Stress majorization from classical scaling, with weights 1/d² that put short distances first."""
    n = len(wanted)
    if n == 1:
        return np.zeros((1, 2))
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(centring @ (wanted**2 / -2) @ centring)
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    points += np.random.default_rng(0).normal(0, 1e-3, (n, 2))  # words with equal scores would never part
    inverse = np.divide(1, wanted, out=np.zeros_like(wanted), where=wanted > 0)
    solve = np.linalg.inv(np.diag((inverse**2).sum(1)) - inverse**2 + 1 / n)
    for _ in range(_ROUNDS):
        pull = inverse / _distances(points).clip(1e-9)
        points = solve @ (pull.sum(1)[:, None] * points - pull @ points)
    # The longest axis runs across, and the first neighbour lies up and to the left.
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    return points * np.where(points[1] > points[0], -1, 1)


def _links(wanted: np.ndarray) -> list[tuple[int, int]]:
    if len(wanted) < 2:
        return []
    others = wanted + np.diag(np.full(len(wanted), np.inf))
    return sorted({(min(i, j), max(i, j)) for i, j in enumerate(others.argmin(1).tolist())})


def _fit(points: np.ndarray, wanted: np.ndarray) -> float:
    pairs = np.triu_indices(len(points), 1)
    if len(points) < 3 or not np.ptp(wanted[pairs]):
        return float("nan")
    return float(np.corrcoef(_distances(points)[pairs], wanted[pairs])[0, 1])
