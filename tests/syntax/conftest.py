import pytest

from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.parse import read_block
from wordkin.counting.syntax import dependencies
from wordkin.counting.syntax_relations import RelationSet


@pytest.fixture(scope="session")
def conllu():
    """CoNLL-U from sentences written as `lemma/TAG/head/label ...`. A form goes first, as `ate=eat`."""

    def line(number, word):
        spelling, tag, head, label = word.split("/")
        form, _, lemma = spelling.partition("=")
        return f"{number}\t{form}\t{lemma or form}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"

    def write(*sentences):
        return "".join("".join(line(*word) for word in enumerate(s.split(), 1)) + "\n" for s in sentences)

    return write


@pytest.fixture(scope="session")
def contexts_of():
    """The sorted `word relation:lemma` of some CoNLL-U."""

    def contexts(text, relations):
        found = dependencies(read_block(Block(text.encode(), "a.conllu")), RelationSet.named(relations))
        lemmas = found.lemmas.to_pylist()
        entries = zip(found.targets, found.relations, found.others, strict=True)
        return sorted(
            f"{lemmas[word]} {found.names[relation]}:{lemmas[other]}" for word, relation, other in entries
        )

    return contexts
