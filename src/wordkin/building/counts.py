"""A space from a table of word, context and count."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from wordkin.corpus.language import normal_form
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike, read_text, shown_name, user_path
from wordkin.io.tables import Sheet, parse_table
from wordkin.model.model import MAX_COUNT, model_from_counts
from wordkin.model.store import barriers_to
from wordkin.runtime.progress import note
from wordkin.scorers.space import Space

_WORD = ("word", "target", "lemma", "term", "word1")
_CONTEXT = ("context", "feature", "collocate", "word2")
_COUNT = ("count", "frequency", "freq", "n", "f")
_RELATION = ("relation", "rel")
_HEADINGS = (*_WORD, *_CONTEXT, *_COUNT)
_TOP_LINES = 1000
_PLAIN_CELL = r'[\pL\pN]([^\t"]*[^\pZ\pC"])?'
_PLAIN_LINE = rf"^{_PLAIN_CELL}\t{_PLAIN_CELL}\t[0-9]{{1,15}}$"


def import_counts(path: PathLike, *, encoding: str = "utf-8") -> Space:
    """Read rows of word, context and count, and add up those that repeat a pair.

    A context's relation is in a column headed `relation`, or before its colon if every context has one.
    """
    sheet, plain = _read(read_text(path, encoding=encoding), shown_name(path))
    word, context, count = _columns(sheet)
    counts = np.append(_counts(sheet, count), plain[2].cast(pa.int64()).to_numpy())
    if counts.sum(dtype=float) > MAX_COUNT:
        raise WordkinError(f"The counts of {sheet.name} add up to more than 2^62. Scale them down.")
    contexts, relation = sheet.words(context), sheet.find(*_RELATION)
    if relation is not None:
        pairs = zip(sheet.words(relation), contexts, strict=True)
        contexts = [name if name.startswith(f"{label}:") else f"{label}:{name}" for label, name in pairs]
    words, rows = _by_frequency(sheet.words(word), plain[0], counts)
    contexts, columns = _by_frequency(contexts, plain[1], counts)
    spellings = Counter(map(normal_form, words))
    if len(spellings) < len(words):
        twice = spellings.most_common(1)[0][0]
        note(f"Words are kept as written, so {twice!r} in another case or Unicode form is another word.")
    labels = [name.partition(":")[0] for name in contexts]
    related = all(0 < len(label) < len(name) - 1 for label, name in zip(labels, contexts, strict=True))
    if related and relation is None:
        note(f"Took the part before each context's colon for its relation, such as {labels[0]!r}.")
    matrix = coo_array((counts, (rows, columns)))
    model = model_from_counts(matrix, words, contexts, labels if related else None)
    return Space(replace(model, barriers=barriers_to([user_path(path)])))


def _read(text: str, name: str) -> tuple[Sheet, list[pa.Array]]:
    """A sheet of the first lines and any odd ones, and the columns of the plain lines, which Arrow cuts."""
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").values
    plain = pc.match_substring_regex(lines, _PLAIN_LINE).to_numpy(zero_copy_only=False, writable=True)
    plain[:_TOP_LINES] = False
    odd = pc.if_else(plain, "", lines)  # blanked, so that the others keep their numbers
    sheet = parse_table("\n".join(odd.to_pylist()), name, columns=3, headings=_HEADINGS)
    if plain.any() and (sheet.separator != "\t" or len(sheet.columns) > 3 or _columns(sheet) != (0, 1, 2)):
        plain[:], sheet = False, parse_table(text, name, columns=3, headings=_HEADINGS)
    if not len(sheet):
        raise WordkinError(f"{name} has no counts. Give a word, a context and a count on each line.")
    cells = pc.split_pattern(lines.filter(plain), "\t")
    return sheet, [pc.list_element(cells, column) for column in range(3)]


def _columns(sheet: Sheet) -> tuple[int, ...]:
    named = [sheet.find(*headings) for headings in (_WORD, _CONTEXT, _COUNT)]
    unnamed = [j for j in range(len(sheet.columns)) if j not in (*named, sheet.find(*_RELATION))]
    if None in named and len(unnamed) != named.count(None):
        raise WordkinError(
            f"{sheet.name} has {len(sheet.columns)} columns. "
            "Name the ones to read in a header: word, context, count, and relation if there is one."
        )
    if named[2] is None:  # `uniq -c` puts the count first
        named[2] = count = next((j for j in reversed(unnamed) if sheet.is_numeric(j)), unnamed[-1])
        unnamed.remove(count)
    return tuple(unnamed.pop(0) if column is None else column for column in named)


def _counts(sheet: Sheet, column: int) -> np.ndarray:
    counts = np.array(sheet.numbers(column, counts=True))
    if (counts != np.rint(counts)).any() or counts.max() > MAX_COUNT:
        return counts
    whole = counts.astype(np.int64)
    for row in np.flatnonzero(counts >= 2**53).tolist():  # a float would round these
        cell = sheet.columns[column][row]
        whole[row] = int(cell) if cell.isdecimal() else whole[row]
    return whole


def _by_frequency(cells: list[str], more: pa.Array, counts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct cells, by falling frequency and then by code point, and each cell's place among them."""
    coded = pa.concat_arrays([pa.array(cells, pa.large_string()), more]).dictionary_encode()
    codes = coded.indices.to_numpy()
    names = pa.table({"total": np.bincount(codes, counts), "name": coded.dictionary})
    order = pc.sort_indices(names, [("total", "descending"), ("name", "ascending")]).to_numpy()
    return coded.dictionary.take(order).to_pylist(), np.argsort(order)[codes]
