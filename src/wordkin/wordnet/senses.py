"""Senses as people read them."""

from dataclasses import dataclass
from functools import cached_property

from wordkin.wordnet.graph import SEPARATOR, Graph, unpack
from wordkin.wordnet.readers.draft import POS


@dataclass(frozen=True)
class Sense:
    """A synset. Its `name`, such as `car.n.01`, can stand wherever a word can."""

    name: str
    pos: str
    lemmas: tuple[str, ...]
    gloss: str
    examples: tuple[str, ...]
    category: str  # its lexicographer file, such as noun.artifact


class Inventory:
    """The senses of a graph, by number. Their texts are unpacked on first use."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def _texts(self) -> list[list[str]]:
        graph = self.graph
        return [
            unpack(packed) for packed in (graph.packed_lemmas, graph.packed_glosses, graph.packed_examples)
        ]

    def __getitem__(self, synset: int) -> Sense:
        graph = self.graph
        lemmas, gloss, examples = (texts[synset] for texts in self._texts)
        category = graph.about["categories"][graph.category[synset]]
        return Sense(
            graph.names[synset], POS[graph.pos[synset]], _split(lemmas), gloss, _split(examples), category
        )


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split(SEPARATOR)) if joined else ()
