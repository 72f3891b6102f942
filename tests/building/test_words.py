"""What a word is."""

import unicodedata

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

import wordkin as wk
from wordkin.corpus import strings
from wordkin.corpus.chunk import CLAUSE, DOCUMENT, INSIDE, PARAGRAPH, SENTENCE
from wordkin.corpus.stream import text_chunk
from wordkin.settings import ReadingSettings


def words(text, **options):
    chunk = text_chunk(text.encode(), ReadingSettings(**options))[0]
    types = chunk.types.to_pylist()
    return [types[i] for i in chunk.ids]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't e-mail COVID-19 news.", "don't e-mail covid-19 news"),
        ("don’t ‘quoted’ 'tis dogs' rock'n'roll", "don't quoted tis dogs rock'n'roll"),
        ("a--b a''b -a- a-'b snake_case", "a b a b a a b snake case"),
        ("3.14 1,000,000 end.3 3.a 3..4 5.", "3.14 1,000,000 end 3 3 a 3 4 5"),
        ("hy\u00adphen\u00ad e\u2011mail well\u00ad-\u00adknown", "hyphen e-mail well-known"),
        ("می\u200cخواهم a\u200c b", "می\u200cخواهم a b"),
        ("cafe\u0301 CAFÉ ΟΔΟΣ", "café café οδος"),
        ("किताब पानी।", "किताब पानी"),
        ("猫吃鱼。狗吃肉。", "猫 吃 鱼 狗 吃 肉"),
        ("コーヒーを飲むTシャツ", "コーヒー を 飲 む t シャツ"),
        ("กินข้าว ๒๕๖๐", "กิ น ข้ า ว ๒๕๖๐"),
        ("한국어 문장", "한국어 문장"),
        ("ok\u2764\ufe0f \U0001f600 \U00020000x H₂O", "ok \U00020000 x h₂o"),
    ],
)
def test_the_word_rule(text, expected):
    assert words(text) == expected.split()


@settings(max_examples=400)
@given(st.text("aZé9٣ .,'’-\u0301\u00ad\u200d\n\t!_", max_size=30))
def test_the_scanner_agrees_with_the_rule_as_a_pattern(text):
    unit = r"[\p{L}\p{N}]\p{M}*"
    link = r"['\-\u200d]|\u200d\p{M}+|(?<=\d\p{M}*)[.,](?=\d)"
    rule = rf"{unit}(?:(?:{link})?{unit}|\u200d\p{{M}}+)*"
    plain = text.replace("\u00ad", "").replace("’", "'")
    if "\u200d\u0301" not in plain:
        assert words(text) == [unicodedata.normalize("NFC", w.lower()) for w in regex.findall(rule, plain)]


@settings(max_examples=200)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
@example("a\u00a0b\x1cc\x00d ΟΔΟΣ Σ")
def test_whitespace_splits_as_python_does(text):
    expected = [unicodedata.normalize("NFC", word.lower()) for word in text.split()]
    assert words(text, tokenizer="whitespace") == expected


@given(st.text(st.characters(codec="utf-8")))
def test_words_do_not_depend_on_how_accents_are_written(text):
    assert words(unicodedata.normalize("NFD", text)) == words(unicodedata.normalize("NFC", text))


def test_a_pattern_replaces_the_rule():
    assert words("C++ and c#, née", token_pattern=r"[a-zé]+[+#]*") == ["c++", "and", "c#", "née"]
    assert words("C++ c", token_pattern=r"([A-Z])\+*|", keep_case=True) == ["C++"]
    space = wk.build(texts=["ne\u0301e x"], token_pattern="[a-zé]+", window=1, min_count=1)
    assert space.words == ["née", "x"]


@pytest.mark.parametrize("options", [{}, {"token_pattern": r"\w+"}])
def test_breaks(options):
    chunk = text_chunk("é b, c?! d\te\n\nf.\n".encode(), ReadingSettings(**options))[0]
    assert chunk.breaks.tolist() == [INSIDE, INSIDE, CLAUSE, SENTENCE, PARAGRAPH, DOCUMENT]
    assert chunk.closing == DOCUMENT


def test_token_lists_get_the_case_rule_and_nothing_else():
    tokens = ["New York", "Cafe\u0301", "a\nb", "don’t", "", "\\n"]
    space = wk.build(texts=[tokens], window=1, min_count=1)
    assert set(space.words) == {"new york", "café", "a\nb", "don’t", "\\n"}
    assert "New York" in wk.build(texts=[tokens], window=1, min_count=1, keep_case=True).words


def test_a_query_is_tried_as_typed_and_then_in_normal_form():
    space = wk.build(texts=["Café don't new york"], window=1, min_count=1, terms=["New York"])
    queries = ["CAFE\u0301", "Don’t", " New  York "]
    assert [space.resolve(query) for query in queries] == ["café", "don't", "new york"]
    cased = wk.build(texts=["Apple apple Café"], window=1, min_count=1, keep_case=True)
    assert [cased.resolve(query) for query in ("Apple", "APPLE", "Cafe\u0301")] == ["Apple", None, "Café"]


@given(st.lists(st.lists(st.text("ab\0é", max_size=12), max_size=60), max_size=4))
def test_the_string_table_numbers_as_a_dict_does(batches):
    table, numbers = strings.StringTable(room=1), {}
    for batch in batches:
        assert table.find(strings.from_list(batch)).tolist() == [numbers.get(s, -1) for s in batch]
        expected = [numbers.setdefault(s, len(numbers)) for s in batch]
        assert table.add(strings.from_list(batch)).tolist() == expected
    assert table.strings.to_pylist() == list(numbers)


@pytest.mark.parametrize("length", [1_000_001, 5_000_000])
def test_a_token_past_the_limit_is_refused(length):
    with pytest.raises(wk.WordkinError, match="limit of 1,000,000 bytes"):
        wk.build(texts=["a " + "x" * length], window=1, min_count=1)
