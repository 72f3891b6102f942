"""Information content, IC = −ln p. It is NaN for a synset with no count."""

import re

import numpy as np

from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike, read_text
from wordkin.model.model import Model
from wordkin.wordnet.graph import POS, Graph
from wordkin.wordnet.lexicon import Lexicon

_COUNT_LINE = re.compile(r"(\d{1,9})([nv])\s+(\d+\.?\d*(?:e[-+]?\d\d?)?)(\s+root)?")
# Debian mends a loop by moving one pointer, which shifts the verbs between by this many bytes.
_DEBIAN_SHIFT = 18


def from_tags(graph: Graph, add_one: bool) -> np.ndarray:
    """From the wordnet's own sense counts. With none, each sense counts once, which leaves its structure."""
    counts = np.bincount(graph.sense, graph.sense_count * graph.sense_is_own, len(graph))
    return _from_own_counts(graph, counts, add_one or not counts.any())


def from_model(lexicon: Lexicon, model: Model, add_one: bool) -> np.ndarray:
    """From a corpus: each word's frequency is shared equally among its senses (Resnik 1995)."""
    synsets, words = lexicon.senses(model.words).flat()
    if not len(words):
        title = lexicon.graph.about["title"]
        raise WordkinError(f"The model given as ic has no word of {title}. Use one in the same language.")
    shares = model.frequencies[words] / np.bincount(words)[words]
    return _from_own_counts(lexicon.graph, np.bincount(synsets, shares, len(lexicon.graph)), add_one)


def _from_own_counts(graph: Graph, counts: np.ndarray, add_one: bool) -> np.ndarray:
    """A count reaches each subsumer once, however many routes lead to it."""
    counts = counts + add_one * (np.arange(len(graph)) < graph.about["synsets"])
    below = np.repeat(counts, np.diff(graph.subsumer_start))
    credited = np.bincount(graph.subsumer, below, len(graph))
    tops = [credited[graph.pos == pos].max(initial=0) for pos in range(len(POS))]
    totals = np.where(graph.deepest > 0, tops, np.bincount(graph.pos, counts, len(POS)))
    return _information(graph, credited, totals)


def _information(graph: Graph, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    counted = (counts > 0) & (totals[graph.pos] > 0)
    information = np.full(len(graph), np.nan)
    information[counted] = np.log(totals[graph.pos[counted]] / counts[counted])
    return np.maximum(information, 0)


def from_file(graph: Graph, path: PathLike) -> np.ndarray:
    """From one of WordNet::Similarity's files, whose counts include those of all that lies below."""
    stamp, rows = _read_counts(path)
    stamps, title = graph.about["ic_stamps"], graph.about["title"]
    refusal = f"{path} was made for another wordnet than {title}"
    way_out = "Use a file made for it, a model, or no ic at all."
    if stamps and stamp not in stamps:
        raise WordkinError(f"{refusal}: its version is {stamp[:40]!r}. {way_out}")
    numbers = {key: i for i, key in enumerate(zip(graph.offset.tolist(), graph.pos.tolist(), strict=True))}
    counts, totals = np.zeros(len(graph)), np.zeros(len(POS))
    for offset, pos, count, is_root in rows:
        synset = numbers.get((offset, pos))
        if synset is None and stamps and POS[pos] == "v":
            synset = numbers.get((offset + _DEBIAN_SHIFT, pos))
        if synset is None:
            raise WordkinError(f"{refusal}, which has no synset {offset}{POS[pos]}. {way_out}")
        counts[synset] = count
        totals[pos] += count * is_root
    for pos in {pos for _, pos, count, _ in rows if count and not totals[pos]}:
        raise WordkinError(f"{path} has no ROOT with a count for {POS[pos]!r}. Is the file complete?")
    added_roots = slice(graph.about["synsets"], None)
    counts[added_roots] = totals[graph.pos[added_roots]]
    return _information(graph, counts, totals)


def _read_counts(path: PathLike) -> tuple[str, list[tuple[int, int, float, bool]]]:
    lines = [(n, line.strip()) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    if len(lines) < 2 or not lines[0][1].lower().startswith("wnver::"):
        raise WordkinError(
            f"{path} is not an information-content file, which has a line `wnver::…` and then counts. "
            "Give one such as ic-brown.dat, or a model."
        )
    rows = []
    for number, line in lines[1:]:
        if not (row := _COUNT_LINE.fullmatch(line.lower())):
            raise WordkinError(
                f"{path}, line {number}: expected a line like `1930n 69661`, not {line[:40]!r}."
            )
        rows.append((int(row[1]), POS.index(row[2]), float(row[3]), bool(row[4])))
    return lines[0][1].partition("::")[2].strip(), rows
