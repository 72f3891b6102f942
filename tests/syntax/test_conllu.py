import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats import conllu as reader
from wordkin.corpus.formats.conllu import Block, blocks
from wordkin.corpus.parse import read_block
from wordkin.errors import WordkinError
from wordkin.tags import TAGS

TEXT = """\
# sent_id = 1
# text = geht\tzum Markt
1\tgeht\tgehen\tVERB\t_\t_\t0\troot\t_\t_
2-3\tzum\t_\t_\t_\t_\t_\t_\t_\t_
2\tzu\tzu\tADP\t_\t_\t4\tcase\t_\t_
3\tdem\tder\tDET\t_\t_\t4\tdet\t_\t_
3.1\tist\tsein\tAUX\t_\t_\t_\t_\t_\t_
4\tMarkt\t_\tNOUN\t_\t_\t1\tobl\t_\t_

# newpar id = 2
1\t#\t#\tSYM\t_\t_\t0\troot\t_\t_

# newdoc id = b

# newpar
1\t10 000\t10 000\tNUM\t_\t_\t2\tnummod\t_\t_
2\tÄpfel\tApfel\tNOUN\t_\t_\t0\troot\t_\t_

# newdocument = no
1\tja\tja\tINTJ\t_\t_\t0\troot\t_\t_"""
WORDS = [
    ("geht", "gehen", "VERB", None, "root", DOCUMENT, 3),
    ("zu", "zu", "ADP", "Markt", "case", 0, 5),
    ("dem", "der", "DET", "Markt", "det", 0, 6),
    ("Markt", "Markt", "NOUN", "geht", "obl", 0, 8),
    ("#", "#", "SYM", None, "root", PARAGRAPH, 11),
    ("10 000", "10 000", "NUM", "Äpfel", "nummod", DOCUMENT, 16),
    ("Äpfel", "Apfel", "NOUN", None, "root", 0, 17),
    ("ja", "ja", "INTJ", None, "root", SENTENCE, 20),
]


def words(text, size=2**20):
    data, found = text.encode(), []
    for block in blocks((data[i : i + size] for i in range(0, len(data), size)), "a.conllu"):
        assert data[block.offset :].startswith(block.data)
        parse = read_block(block)
        forms = parse.forms.to_pylist()
        heads = [forms[head] if head >= 0 else None for head in parse.heads]
        tags = [TAGS[tag] for tag in parse.tags]
        columns = (parse.lemmas.to_pylist(), tags, heads, parse.labels.to_pylist(), parse.starts, parse.lines)
        found += zip(forms, *columns, strict=True)
    return found


@pytest.mark.parametrize("size", [1, 7, 60, 2**20])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n\n", "\n \n"),
        ("\n\n", "\n\t\t\t\n"),
        ("_\n", "_\t\t\n"),
        ("NOUN", "noun"),
    ],
)
def test_the_words_are_the_same_however_the_file_is_saved_and_cut(old, new, size):
    assert words(TEXT.replace(old, new), size) == WORDS


def test_a_token_of_white_space_is_punctuation():
    assert words("1\t \t_\tX\t_\t_\t0\tdep\t_\t_\n")[0][2] == "PUNCT"


@pytest.mark.parametrize("text", ["", "\n\n", "# only a comment"])
def test_a_block_may_have_no_words(text):
    assert len(read_block(Block(text.encode(), "a.conllu"))) == 0


@pytest.mark.parametrize("size", [9, 2**20])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Apfel\tNOUN", "Apfel NOUN", "line 17: .*10 columns.*has 9"),
        ("Apfel\tNOUN", "Apfel\tx\tNOUN", "line 17: .*has 11"),
        ("2\tnummod", "3\tnummod", "line 16: head '3' is outside its sentence"),
        ("2\tnummod", "99999999999\tnummod", "line 16: head '99999999999' is outside"),
        ("2\tnummod", "-1\tnummod", "line 16: the head is '-1'"),
        ("2\tnummod", "1*\tnummod", r"line 16: the head is '1\*'"),
        ("2\tnummod", "1\tnummod", "line 16: .*circle"),
        ("VERB\t_\t_\t0", "VERB\t_\t_\t4", "line 3: .*circle"),
        ("3\tdem", "three\tdem", "line 6: the word number is 'three'"),
        ("3\tdem", "5\tdem", "line 6: word number '5' is out of order"),
        ("\n\n# newdocument = no", "", "line 18: word number '1' is out of order"),
        ("3\tdem", "3\t", "line 6: .*empty"),
    ],
)
def test_a_fault_names_its_file_and_line(old, new, message, size):
    with pytest.raises(WordkinError, match=f"a.conllu, {message}"):
        words(TEXT.replace(old, new), size)


def test_a_file_without_blank_lines_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(reader, "MAX_SENTENCE_BYTES", 100)
    with pytest.raises(WordkinError, match="line 1: no blank line"):
        words(TEXT.replace("\n\n", "\n"), 50)


EDITS = st.tuples(
    st.integers(0, len(TEXT)),
    st.integers(0, 4),
    st.sampled_from(
        ["", "\t", "\n", "\n\n", "\r", "#", " ", "_", "0", "1", "2", "-", ".", "\0", "é", "{}", "\xa0"]
    ),
)


@settings(max_examples=150)
@given(st.lists(EDITS, min_size=1, max_size=3), st.integers(1, 80))
def test_damage_gives_an_error_or_words_that_do_not_depend_on_the_cuts(edits, size):
    text = TEXT
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]

    def outcome(size):
        try:
            return words(text, size)
        except WordkinError as error:
            return str(error).partition(" line ")[0]

    assert outcome(size) == outcome(2**20)
