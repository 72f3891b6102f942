"""The token stream against tokens written out by hand, and a format added as one file."""

import sys
from collections import Counter

import pytest

import wordkin as wk
from wordkin.corpus import formats, tokenizer
from wordkin.corpus.listing import list_sources
from wordkin.corpus.stream import RecordedFindings, Stream
from wordkin.settings import Settings, Wording

PARSED = """\
1\tDogs\tdog\tNOUN\t_\t_\t3\tnsubj\t_\t_
2\t,\t,\tPUNCT\t_\t_\t3\tpunct\t_\t_
3\tplant\tplant\tVERB\t_\t_\t0\troot\t_\t_
"""
SUBTITLES = """\
from wordkin.corpus.formats import CorpusFormat

def documents(file):
    return ((n, [line], {}) for n, line in enumerate(file.lines(), 1) if line[0].isalpha())

FORMATS = [CorpusFormat(name="srt", extensions=(".srt",), called="subtitles", documents=documents)]
"""


def placed(paths, **wording):
    """Each token, as it is stored and as it is written, with its file and line."""
    stream = Stream(list_sources(paths).sources, Settings(wording=Wording(**wording)), offsets=True)
    for chunk in stream:
        text, *places = chunk.offsets
        words = chunk.types.take(chunk.ids).to_pylist()
        for word, start, end, file, line in zip(words, *places, strict=True):
            yield word, text[start:end].decode(), file, line


def test_offsets_follow_lemmas_and_terms_across_formats(write):
    paths = (
        write("a.txt", "Café\nin New York"),
        write("b.csv", "id,text\n1,\n2,Mice\n"),
        write("c.conllu", PARSED),
    )
    assert list(placed(paths, lemmatize="en", terms=("new york",))) == [
        ("café", "Café", 0, 1),
        ("in", "in", 0, 2),
        ("new york", "New York", 0, 2),
        ("mouse", "Mice", 1, 3),
        ("dog", "Dogs", 2, 1),
        ("plant", "plant", 2, 3),
    ]


def test_a_parse_gives_lemmas_and_tags(write):
    assert list(placed(write("a.conllu", PARSED), lemmas=True, split_pos=True)) == [
        ("dog/NOUN", "Dogs", 0, 1),
        ("plant/VERB", "plant", 0, 3),
    ]


def test_text_cannot_give_what_only_a_parse_has(write):
    with pytest.raises(wk.WordkinError, match=r"a\.txt has no parse"):
        list(placed(write("a.txt", "dogs"), lemmas=True))


def test_the_stream_has_the_tokens_that_a_build_counted(write, monkeypatch):
    monkeypatch.setattr(tokenizer, "PASSAGE_BYTES", 200)
    path = write("a.txt", "".join(f"w{n} Hong Kong x{n}, carbon dioxide y{n}\n" for n in range(30)))
    model = wk.build(path, window=1, min_count=1, find_terms=True, terms=["carbon dioxide"]).model
    findings = RecordedFindings(model.summary["found_terms"])
    counts = Counter(Stream(list_sources(path).sources, model.settings, findings=findings).words())
    assert counts["hong kong"] == counts["carbon dioxide"] == 30
    assert counts == dict(zip(model.words, model.frequencies, strict=True))


@pytest.fixture
def subtitles(write, monkeypatch):
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(write("new/srt.py", SUBTITLES).parent)])
    formats.all_formats.cache_clear()
    formats.by_extension.cache_clear()
    yield
    sys.modules.pop(f"{formats.__name__}.srt", None)
    formats.all_formats.cache_clear()
    formats.by_extension.cache_clear()


@pytest.mark.usefixtures("subtitles")
def test_a_new_format_takes_one_file(write):
    folder = write("films/a.srt", "1\n00:01 --> 00:02\nGood morning\n").parent
    space = wk.build(folder, window=1, min_count=1)
    assert sorted(space.model.words) == ["good", "morning"]
    assert [formats.called(way) for way in space.model.summary["read_as"]] == ["subtitles"]
    assert [(line.line, line.text) for line in wk.lines(space, "morning")] == [(3, "Good morning")]
