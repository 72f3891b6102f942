"""Corpora and comparisons for the tests of building."""

import random
from pathlib import Path

import numpy as np
import pytest

from wordkin.corpus import sources, tokenizer
from wordkin.corpus.listing import list_sources
from wordkin.settings import ReadingSettings
from wordkin.sparse import widened


def _cells(space, view=None):
    view = view or space.model.primary
    matrix = view.counts.to_scipy().tocoo()
    found = zip(matrix.row, matrix.col, matrix.data.tolist(), strict=True)
    return {(space.words[row], view.contexts[column]): value for row, column, value in found}


def _content(model):
    """Everything that was counted, down to the bytes, but for the width of whole numbers."""
    views = {"primary": model.primary, **model.views}
    matrices = [*(view.counts for view in views.values()), *model.weighted.values()]
    arrays = [model.frequencies, *model.arrays.values()]
    arrays += [widened(array) for rows in matrices for array in (rows.indptr, rows.indices, rows.data)]
    return (
        list(model.words),
        model.tags,
        {name: (list(view.contexts), view.relations) for name, view in views.items()},
        [(array.dtype.str, array.tobytes()) for array in arrays],
        [_content(companion) for companion in model.companions.values()],
    )


@pytest.fixture
def cells():
    """A space's counts as {(word, context): count}."""
    return _cells


@pytest.fixture
def content():
    return lambda space: _content(space.model)


@pytest.fixture
def files_of():
    return lambda folder: {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.fixture(scope="session")
def prose():
    """Documents of paragraphs of sentences, over a vocabulary with a long tail."""

    def make(n_documents=60, seed=0):
        chance = random.Random(seed)
        words = [f"w{i}" for i in range(300)] + ["café", "Ünï", "слово", "don't", "extraordinarily"]
        weights = 1 / np.arange(1, len(words) + 1)

        def sentence():
            return " ".join(chance.choices(words, weights, k=chance.randint(1, 12))) + "."

        def several(part, between):
            return between.join(part() for _ in range(chance.randint(1, 4)))

        return [several(lambda: several(sentence, " "), "\t") for _ in range(n_documents)]

    return make


@pytest.fixture(scope="session")
def treebank():
    """CoNLL-U in which `plant` and `water` are both nouns and verbs."""

    def make(n_documents=40, seed=0):
        chance, lines = random.Random(seed), []
        nouns = ["plant", "water", *(f"noun{i}" for i in range(40))]
        verbs = ["plant", "water", *(f"verb{i}" for i in range(15))]
        for _ in range(n_documents):
            lines.append("# newdoc")
            for _ in range(chance.randint(1, 5)):
                subject, thing = chance.choices(nouns, 1 / np.arange(1, 43), k=2)
                [verb] = chance.choices(verbs, 1 / np.arange(1, 18))
                words = [
                    ("The", "the", "DET", 3, "det"),
                    (*[f"adj{chance.randrange(9)}"] * 2, "ADJ", 3, "amod"),
                    (subject, subject, "NOUN", 4, "nsubj"),
                    (verb + "s", verb, "VERB", 0, "root"),
                    (thing + "s", thing, "NOUN", 4, "obj"),
                ]
                for i, (form, lemma, tag, head, label) in enumerate(words, 1):
                    lines.append(f"{i}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_")
                lines.append("")
        return "\n".join(lines) + "\n"

    return make


@pytest.fixture
def write(tmp_path):
    def write(name, data):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    return write


@pytest.fixture
def squeeze(monkeypatch):
    """From the call on, passages and the memory for tasks are so small that a tiny corpus spills."""

    def squeeze(passage_bytes=200, task_bytes=1500):
        monkeypatch.setattr(tokenizer, "PASSAGE_BYTES", passage_bytes)
        monkeypatch.setattr(sources, "_PIECE_CHARACTERS", 37)
        monkeypatch.setattr("wordkin.corpus.formats.plain_text.START_CHARACTERS", 600)
        monkeypatch.setattr("wordkin.counting.workers.Workers.task_memory", task_bytes)
        monkeypatch.setattr("wordkin.counting.workers.Workers.holding", lambda self, *needs: self)
        monkeypatch.setattr("wordkin.counting.accumulation.BLOCK_CELLS", 2000)
        monkeypatch.setattr("wordkin.counting.accumulation._SLICE_TOKENS", 50)
        monkeypatch.setattr("wordkin.building.merge._BATCH_CELLS", 300)

    return squeeze


@pytest.fixture
def documents_of():
    """A file's documents with their fields, as its format gives them."""

    def read(path):
        [source] = list_sources(path).sources
        with sources.opened(source) as stored:
            file = sources.OpenFile(source, ReadingSettings(), stored, wants_fields=True)
            return list(source.format.documents(file))

    return read
