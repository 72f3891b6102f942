"""Word classes, flat and as a tree, by agglomerative clustering under any scorer."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from scipy.cluster import hierarchy

from wordkin import kwargs
from wordkin.errors import WordkinError, check_choice, check_integer, printable
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table, Tabular
from wordkin.runtime.progress import note, stage
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer

LINKAGES = ("ward", "average", "complete")
MAX_WORDS = 20_000  # every pair's distance is held twice: 3.2 GB
USUAL_WORDS = 1000

_BATCH_WORDS = 512


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Tabular):
    """`linkage` is SciPy's matrix over `words`. `labels` has each word's class, counted from 1."""

    words: Sequence[str]
    linkage: np.ndarray
    labels: np.ndarray

    @property
    def classes(self) -> list[list[str]]:
        """The words of each class, those that joined first side by side."""
        classes: list[list[str]] = [[] for _ in range(self.labels.max())]
        for leaf in hierarchy.leaves_list(self.linkage).tolist():
            classes[self.labels[leaf] - 1].append(self.words[leaf])
        return classes

    def __repr__(self) -> str:
        return printable("\n".join(f"{n}: {', '.join(words)}" for n, words in enumerate(self.classes, 1)))

    def to_table(self) -> Table:
        """`cluster`, `word`, and its `path` from the root of the tree, as in Brown clusters."""
        return Table.from_rows(
            {"cluster": int(self.labels[node]), "word": self.words[node], "path": path}
            for node, path in self._leaves()
        )

    def summary(self) -> Table:
        """A row for each class."""
        return Table({"cluster": range(1, self.labels.max() + 1), "words": map(", ".join, self.classes)})

    def _shown(self) -> tuple[str, Table]:
        return "", self.summary()

    def tree(self) -> str:
        """The tree as text, with a word on each line."""
        lines = []
        for leaf, path in self._leaves():
            start = len(path.rstrip("0"))  # the line begins at the last branch that went down
            above = "".join("│ " if step == "0" else "  " for step in path[: max(start - 1, 0)])
            corner = "└─" if start > 0 else ""
            lines.append(f"{above}{corner}{'┬─' * (len(path) - start)} {self.words[leaf]}")
        return printable("\n".join(lines))

    def newick(self) -> str:
        """The tree in Newick's format, for programs that draw one."""
        texts = [w if re.fullmatch(r"[^\W_]+", w) else "'" + w.replace("'", "''") + "'" for w in self.words]
        heights = [0.0] * len(texts) + self.linkage[:, 2].tolist()
        for left, right, height, _ in self.linkage.tolist():
            branches = (f"{texts[node]}:{height - heights[node]:.6g}" for node in (int(left), int(right)))
            texts.append(f"({','.join(branches)})")
            texts[int(left)] = texts[int(right)] = ""
        return f"{texts[-1]};"

    def _leaves(self) -> Iterator[tuple[int, str]]:
        """Every word, from left to right, with the branches that lead to it."""
        waiting = [(2 * len(self.words) - 2, "")]
        while waiting:
            node, path = waiting.pop()
            if node < len(self.words):
                yield node, path
            else:
                left, right = self.linkage[node - len(self.words), :2]
                waiting += [(int(right), f"{path}1"), (int(left), f"{path}0")]


@with_options
def clusters(
    scorer: Scorer | PathLike,
    words: Iterable[str] | None = None,
    *,
    groups: int | None = None,
    linkage: str = "ward",
    **options: Unpack[kwargs.WordOptions],
) -> Clusters:
    """Sort `words`, or the `top` most frequent (1,000), into `groups` classes (√ of their number)."""
    check_choice("linkage", linkage, LINKAGES)
    query = as_scorer(scorer).using(words=words, **options)
    limited = words is not None or query.options.top is not None
    chosen = _with_scores(query, query.heads if limited else query.heads[:USUAL_WORDS])
    if not 2 <= len(chosen) <= MAX_WORDS:
        raise WordkinError(f"clusters takes from 2 to {MAX_WORDS:,} known words, not {len(chosen):,}.")
    groups = round(math.sqrt(len(chosen))) if groups is None else groups
    check_integer("groups", groups, 1, len(chosen))
    distances = pair_distances(query, chosen)
    # Ward's method takes Euclidean distances, and 1 − cosine is half the square of one.
    tree = hierarchy.linkage(np.sqrt(distances, out=distances) if linkage == "ward" else distances, linkage)
    return Clusters(chosen, tree, _cut(tree, groups))


def _cut(tree: np.ndarray, groups: int) -> np.ndarray:
    """Exactly `groups` classes, even where merges tie in height, numbered from left to right."""
    by_step = np.column_stack([tree[:, :2], np.arange(1, len(tree) + 1), tree[:, 3]])
    labels = hierarchy.fcluster(by_step, len(tree) + 1 - groups, "distance")
    leaves = hierarchy.leaves_list(tree)
    labels[leaves] = np.cumsum(np.diff(labels[leaves], prepend=0) != 0)
    return labels


def pair_distances(query: Query, words: Sequence[str]) -> np.ndarray:
    """SciPy's condensed matrix. A score counts as the mean of both directions, and a missing one as far."""
    distances, filled = np.empty(math.comb(len(words), 2)), 0
    with stage("Scoring pairs", len(distances)) as advance:
        for start in range(0, len(words), _BATCH_WORDS):
            batch, rest = words[start : start + _BATCH_WORDS], words[start:]
            scores = query.matrix(batch, rest)
            if not query.symmetric:
                scores = (scores + query.matrix(rest, batch).T) / 2
            above = scores[np.arange(len(rest)) > np.arange(len(batch))[:, None]]
            distances[filled : (filled := filled + len(above))] = above
            advance(len(above))
    if query.kind == "similarity":
        np.negative(distances, out=distances)
    finite = np.isfinite(distances)
    if not finite.any():
        raise WordkinError(f"{query.name} gives no pair of these words a finite score. Try another measure.")
    low, high = distances.min(where=finite, initial=np.inf), distances.max(where=finite, initial=-np.inf)
    far = high + (high - low or 1)
    np.nan_to_num(distances, copy=False, nan=far, posinf=far, neginf=low)
    distances -= min(low, -1 if query.kind == "similarity" else 0)
    return distances


def _with_scores(query: Query, words: Sequence[str]) -> list[str]:
    defined = ~np.isnan(query.pairs(words, words))
    if not defined.all():
        note(f"Left out {(~defined).sum():,} words that have no score, such as {words[defined.argmin()]!r}.")
    return [word for word, has in zip(words, defined, strict=True) if has]
