import psutil
import pytest

from wordkin.corpus import spacy_parser
from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats.conllu import Block
from wordkin.corpus.parse import read_block
from wordkin.corpus.spacy_parser import check_parser, to_conllu
from wordkin.errors import WordkinError

DOCUMENTS = [
    "The  dog ate the meat. It slept.\tThe cake was eaten by a\xa0child.",
    " \n",
    "Café owners sing.",
]


def test_documents_paragraphs_and_relations_survive(spacy_model, contexts_of):
    data = b"".join(to_conllu(DOCUMENTS, spacy_model))
    parse = read_block(Block(data, "a.conllu"))
    starts = [
        (form, start) for form, start in zip(parse.forms.to_pylist(), parse.starts, strict=True) if start
    ]
    assert starts == [("The", DOCUMENT), ("It", SENTENCE), ("The", PARAGRAPH), ("Café", DOCUMENT)]
    assert contexts_of(data.decode(), "obj") == ["cake obj:eat", "meat obj:eat"]


def test_a_long_paragraph_is_cut_between_sentences_and_loses_nothing(spacy_model, monkeypatch):
    monkeypatch.setattr(spacy_parser, "_PASSAGE_CHARACTERS", 40)
    data = b"".join(to_conllu(["The dog ate the meat. " * 5 + "x" * 90], spacy_model))
    assert data.count(b"# text = The dog ate the meat.\n") == 5
    assert data.count(b"# newpar") == 1
    assert (
        "".join(read_block(Block(data, "a.conllu")).forms.to_pylist()) == "Thedogatethemeat." * 5 + "x" * 90
    )


def test_processes_give_the_same_parse_and_a_killed_one_is_reported(spacy_model, monkeypatch):
    monkeypatch.setattr(spacy_parser, "_BATCH_CHARACTERS", 20)
    expected = list(to_conllu(DOCUMENTS * 3, spacy_model, processes=1))[:5]
    before = set(psutil.Process().children())
    pieces = to_conllu(DOCUMENTS * 50, spacy_model, processes=2)
    assert [next(pieces) for _ in expected] == expected
    killed, spared = set(psutil.Process().children()) - before
    killed.kill()
    with pytest.raises(WordkinError, match="parser process ended"):
        list(pieces)
    assert not spared.is_running()


def test_a_model_that_cannot_be_used_says_why(tmp_path):
    with pytest.raises(WordkinError, match="python -m spacy download nl_core_news_lg"):
        check_parser("nl_core_news_lg")
    with pytest.raises(WordkinError, match="nor a folder that holds one"):
        check_parser(tmp_path)
    pytest.importorskip("spacy").blank("en").to_disk(tmp_path)
    with pytest.raises(WordkinError, match="has no parser"):
        check_parser(tmp_path)
