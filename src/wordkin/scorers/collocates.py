"""The contexts that a word seeks, and those that it avoids."""

from collections.abc import Sequence

import numpy as np

from wordkin.association import expected_count, g_squared
from wordkin.errors import WordkinError, check_integer, near_spellings
from wordkin.model.cells import totals
from wordkin.model.model import Model
from wordkin.model.weightings import find_weighting
from wordkin.results import Table
from wordkin.settings import CollocateOptions, WeightingOptions

_LISTED = 30  # relations in a message
_SIGNIFICANT = 10.83  # G² at p = .001


def collocates(model: Model, row: int, k: int, options: CollocateOptions) -> Table:
    check_integer("k", k, 1)
    view, record = model.primary, find_weighting(options.weighting or "log-dice")
    parameters = {
        name: value for name, value in options.keywords(WeightingOptions).items() if name != "weighting"
    }
    record.check(parameters)
    (columns, counts), weights = view.counts.row(row), record.of(view, slice(row, row + 1), **parameters)
    order = np.argsort(-weights, kind="stable")
    order = order[counts[order] >= options.min_count]
    if options.relation:
        names, numbers = totals(view).relations
        check_relations(options.relation, names)
        order = order[np.isin(numbers[columns[order]], list(map(names.index, options.relation)))]
    best = columns[order[:k]].tolist()
    relations = {} if view.relations is None else {"relation": [view.relations[c] for c in best]}
    return Table(
        {
            "word": [model.words[row]] * len(best),
            "context": [view.contexts[c] for c in best],
            **relations,
            "count": counts[order[:k]],
            "weight": weights[order[:k]],
        }
    )


def check_relations(asked: Sequence[str], names: Sequence[str]) -> None:
    """Refuse a relation that is not among a model's `names`. With their prepositions, those may be thousands."""
    for relation in (relation for relation in asked if relation not in names):
        if not any(names):
            raise WordkinError("This model's contexts have no relations. Build one with --context syntax.")
        plain = [name for name in names if "_" not in name]
        plain = [name for name in plain if not (name.endswith("-inv") and name.removesuffix("-inv") in plain)]
        others = [name for name in names if "_" in name and not name.endswith("-inv")]
        near = near_spellings(relation, names) or [
            name for name in plain if relation.lower().startswith(name)
        ]
        raise WordkinError(
            f"Unknown relation {relation[:40]!r}. Choose from: {', '.join(sorted(plain[:_LISTED]))}"
            + (f", or one with a preposition, such as {others[0]}" if others else "")
            + ("; -inv after a name reverses it." if any(name.endswith("-inv") for name in names) else ".")
            + (f" Did you mean {near[0]}?" if near else "")
        )


def avoided(model: Model, row: int, neighbor: int) -> np.ndarray:
    """The columns that `neighbor` favours and `row` avoids.

    The neighbour favours a context if their G² is significant. The word avoids it if it is no more frequent
    there than chance, and under a fifth as frequent as the neighbour's rate would make it: twice at least.
    """
    view = model.primary
    (columns, theirs), (ours, size) = view.counts.row(neighbor), _counts_in(model, row, neighbor)
    favoured = find_weighting("log-likelihood").of(view, slice(neighbor, neighbor + 1)) >= _SIGNIFICANT
    chance = expected_count(size, totals(view).columns[columns], totals(view).grand or 1)
    expected = theirs * (size / (theirs.sum() or 1))
    return columns[favoured & (ours <= chance) & (ours < expected / 5) & (expected >= 2)]


def _counts_in(model: Model, row: int, neighbor: int) -> tuple[np.ndarray, float]:
    """A word's count in each of its neighbour's contexts, and its total."""
    counts = model.primary.counts
    spread = np.zeros(counts.n_columns, counts.data.dtype)
    spread[counts.row(row)[0]] = counts.row(row)[1]
    return spread[counts.row(neighbor)[0]], float(counts.row(row)[1].sum())


def anti_collocations(model: Model, row: int, neighbors: Sequence[int], k: int) -> Table:
    """`expected` is the count at the neighbour's rate, and `score` the G² of the difference in rates."""
    check_integer("k", k, 1)
    found = []
    for neighbor in neighbors:
        (columns, theirs), (ours, size) = model.primary.counts.row(neighbor), _counts_in(model, row, neighbor)
        their_size = float(theirs.sum())
        counts = ours.astype(np.float64)
        scores = g_squared(counts, size, counts + theirs, (size + their_size) or 1)
        for n in np.searchsorted(columns, avoided(model, row, neighbor)):
            found.append(
                {
                    "word": model.words[row],
                    "context": model.primary.contexts[columns[n]],
                    "neighbor": model.words[neighbor],
                    "count": ours[n].item(),
                    "neighbor_count": theirs[n].item(),
                    "expected": theirs[n].item() * size / their_size,
                    "score": scores[n].item(),
                }
            )
    found.sort(key=lambda entry: -entry["score"])
    names = "word", "context", "neighbor", "count", "neighbor_count", "expected", "score"
    return Table.from_rows(found[:k], names)
