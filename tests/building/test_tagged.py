"""Vertical, tagged and numbered files give their words, lemmas and tags, and nothing of their markup."""

import pytest

import wordkin as wk
from wordkin.building import reading
from wordkin.corpus.formats import conllu
from wordkin.corpus.listing import list_sources
from wordkin.corpus.parse import read_block
from wordkin.corpus.stream import Stream
from wordkin.settings import Settings
from wordkin.tags import find_tagset, universal

SENTENCES = [
    [("Otters", "otter", "NNS", "NOUN"), ("ate", "eat", "VBD", "VERB"), ("crabs", "crab", "NNS", "NOUN")],
    [("Herons", "heron", "NNS", "NOUN"), ("like", "like", "VBP", "VERB"), ("eels", "eel", "NNS", "NOUN")],
]
SENTENCES = [[*tokens, (".", ".", ".", "PUNCT")] for tokens in SENTENCES]


def build(corpus=None, **options):
    return wk.build(corpus, **{"window": 2, "min_count": 1} | options)


def written(token, sentence="{}", between="\n"):
    """Both sentences, with each token's number, word, lemma, tag and universal tag put into `token`."""
    return "".join(
        sentence.format(
            between.join(
                token.format(
                    n=n, w=w, l=lemma, t=t, u=u, lc=w.lower(), h=2 * (n != 2), r="dep" if n != 2 else "root"
                )
                for n, (w, lemma, t, u) in enumerate(tokens, 1)
            )
        )
        for tokens in SENTENCES
    )


DOC = '<doc id="a b">\n<p>\n<s>\n{}\n</s>\n</p>\n</doc>\n'
CONLLU = written("{n}\t{w}\t{l}\t{u}\t{t}\t_\t{h}\t{r}\t_\t_", "# newdoc\n{}\n\n")
WITH_LEMMAS = {
    "a.vert": written("{w}\t{l}\t{t}", DOC).replace("\n.", "\n<g/>\n."),
    "tag-first.txt": written("{w}\t{t}\t{l}", DOC),
    "windows": "\ufeff" + written("{w}\t{t}\t{l}", DOC).replace("\n", "\r\n"),
    "lempos.vrt": written("{w}\t{lc}\t{t}\t{l}-x", DOC.replace("doc", "text")),
    "declared.vrt": "<!-- #vrt positional-attributes: pos word lemma -->\n" + written("{t}\t{w}\t{l}", DOC),
    "parse.conll": CONLLU,
    "parse.txt": CONLLU,
    "penn.conllx": written("{n}\t{w}\t{l}\t{t}\t{t}\t_\t{h}\t{r}\t_\t_", "# newdoc\n{}\n\n"),
    "factors.txt": written("{w}|{l}|{t}", "{}\n", " "),
}
WITHOUT_LEMMAS = {
    "brown": written("{w}/{t}", "\n\t{} \n\n", " ").lower(),
    "claws.txt": written("{w}_{t}", "<s> {} </s>\n", " ")
    .replace("NNS", "NN2")
    .replace("VB", "VV")
    .replace("VVP", "VV0"),
    "penn.pos": written("[ {w}/{t} ]", "=====\n\n{}\n\n"),
    "ner.conll": written("{w} {t} B-NP O", "-DOCSTART- -X- -X- O\n\n{}\n\n"),
    "train.txt": written("{w} {t} B-NP O", "-DOCSTART- -X- -X- O\n\n{}\n\n"),
    "two.vert": written("{w}\t{t}", DOC),
}
TAGGED = WITH_LEMMAS | WITHOUT_LEMMAS


@pytest.mark.parametrize("name", TAGGED)
def test_tagged_files_count_as_their_words(cells, write, name):
    path = write(name, TAGGED[name])
    space = build(path)
    assert cells(space) == cells(build(texts=["otters ate crabs", "herons like eels"]))
    assert space.model.summary["documents"] == 2
    assert set(build(path, pos="NOUN").words) == {"otters", "crabs", "herons", "eels"}
    if name in WITH_LEMMAS:
        assert set(build(path, lemmas=True).words) == {"otter", "eat", "crab", "heron", "like", "eel"}
    else:
        with pytest.raises(wk.WordkinError, match="--lemmas needs lemmas"):
            build(path, lemmas=True)


@pytest.mark.parametrize("name", TAGGED)
def test_lines_are_those_of_the_file(monkeypatch, write, name):
    text = TAGGED[name] + TAGGED[name].lstrip("\ufeff") * 1000
    monkeypatch.setattr("wordkin.corpus.sources._PIECE_CHARACTERS", 3001)
    found = wk.lines(build(write(name, text)), "eels", k=None, width=10)
    assert sorted(line.line for line in found) == [
        n for n, line in enumerate(text.split("\n"), 1) if "eels" in line
    ]


def test_syntax_needs_heads(write):
    with pytest.raises(wk.WordkinError, match=r"a\.vert, line 4: 'Otters' has no head"):
        wk.build(write("a.vert", TAGGED["a.vert"]), context="syntax", min_count=1)
    text = "1\tOtters\totter\tNNS\tNNS\t_\t2\tnsubj\t_\t_\n2\tate\teat\tVBD\tVBD\t_\t0\troot\t_\t_\n"
    assert "otter" in wk.build(write("a.conllx", text), context="syntax", min_count=1).words


def test_columns_in_doubt_can_be_named(write):
    path = write("a.vert", written("{w}\t{w}x\t{l}\t{t}", DOC))
    with pytest.raises(wk.WordkinError, match="--columns"):
        build(path, lemmas=True)
    space = build(path, lemmas=True, columns="word,-,lemma,tag")
    assert [line.line for line in wk.lines(space, "eat")] == [5]
    with pytest.raises(wk.WordkinError, match="has 4 columns"):
        build(path, columns="lemma,tag")


def test_treetagger_output_has_sentences_and_odd_tokens(cells, write):
    text = "AT&amp;T\tNP\t<unknown>\n<\tSYM\t<unknown>\n12\tCD\t@card@\n.\tSENT\t.\n#\t#\t#\nseen\tVVN\tsee|seen\n"
    space = wk.build(write("a.txt", text), lemmas=True, context="sentence", min_count=1)
    assert {pair for pair in cells(space) if pair[0] in ("12", "see")} == {
        ("12", "at&t"),
        ("12", "<"),
        ("see", "#"),
    }


def test_an_unknown_tagset_is_no_part_of_speech(write):
    path = write("a.vert", written("{w}\t{l}\tk1gMnPc{n}", DOC))
    assert len(build(path, lemmas=True).words) == 6
    with pytest.raises(wk.WordkinError, match="known tagset"):
        build(path, pos="NOUN")


WIKI = "".join(
    f'<doc id="{n}" url="https://example.org/wiki?curid={n}" title="{title}">\n{title}\n\n{text}\n\n</doc>\n'
    for n, title, text in [(1, "Otter", "Otters eat crabs.__NOTOC__"), (2, "Heron", "Herons eat eels.")]
)


def test_wikiextractor(cells, documents_of, write):
    space = build(path := write("AA/wiki_00", WIKI))
    assert cells(space) == cells(build(texts=["otter\notters eat crabs", "heron\nherons eat eels"]))
    assert space.model.summary["documents"] == 2
    assert [line.line for line in wk.lines(space, "eels")] == [10]
    assert [fields["title"] for _, _, fields in documents_of(path)] == ["Otter", "Heron"]


def test_numbered_sentences(cells, write):
    space = build(write("a.txt", "1\tOtters eat crabs.\n2\tWe counted 2 otters.\n"))
    assert cells(space) == cells(build(texts=["otters eat crabs", "we counted 2 otters"]))
    with pytest.raises(wk.WordkinError, match="table of numbered rows"):
        build(write("words.txt", "101\tthe\t70\n102\tof\t50\n"))


@pytest.mark.parametrize(
    "text",
    [
        "I am in\nyou are at\nwe go to\nit is in\n",
        "otter\ncrab\nheron\neel\n",
        "and/or he/she km/h\n",
        "snake_case other_name third_one\n",
        "1. Otters eat crabs.\n2. Herons eat eels.\n",
        "otters\totter\ncrabs\tcrab\neels\teel\n",
        "[1] Otters eat crabs.\n",
        '["Otters," he said.]\n',
        "<s> otters eat crabs </s>\n<s> herons eat eels </s>\n",
        "水獭吃螃蟹。\n苍鹭吃鳗鱼。\n",
        "Otters O\n",
        "1990\tA good year.\nOtters ate crabs.\nHerons ate eels.\n",
    ],
)
def test_prose_is_none_of_these(write, text):
    assert build(write("a.txt", text)).model.sources[0]["format"] == "text"


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        (
            "a.vert",
            '<doc year="1990" by="A &amp; B">\n<text n=1>\na\tDT\n</text>\n'
            "<text>\nb\tNN\n</text>\n</doc>\n<doc>\nc\tNN\n",
            [{"year": "1990", "by": "A & B", "n": "1"}, {"year": "1990", "by": "A & B"}, {}],
        ),
        (
            "a.conllu",
            CONLLU.replace("# newdoc", "# newdoc id = d1\n# meta::genre = news", 1),
            [{"id": "d1", "genre": "news"}, {}],
        ),
    ],
    ids=["vertical", "conllu"],
)
def test_documents_have_fields(documents_of, write, name, text, fields):
    assert [found for _, _, found in documents_of(write(name, text))] == fields


@pytest.mark.parametrize("name", ["a.vert", "parse.conll", "ner.conll"])
def test_documents_keep_their_lines_even_in_parts(documents_of, monkeypatch, write, name):
    monkeypatch.setattr("wordkin.corpus.sources._PIECE_CHARACTERS", 211)
    monkeypatch.setattr(conllu, "_PART_CHARACTERS", 100)
    text = TAGGED[name] * 500
    for opener in "# newdoc", '<doc id="a b">', "-DOCSTART- -X- -X- O":
        text = text.replace(opener, "", 990)
    pieces = (piece.encode() for piece in conllu.joined(documents_of(write(name, text))))
    parses = [read_block(block) for block in conllu.blocks(pieces, name)]
    found = [
        n
        for parse in parses
        for n, form in zip(parse.lines, parse.forms.to_pylist(), strict=True)
        if form == "eels"
    ]
    assert found == [n for n, line in enumerate(text.split("\n"), 1) if "eels" in line]
    assert sum((parse.starts == 4).sum() for parse in parses) == 11


@pytest.mark.parametrize(
    ("tagset", "tags", "meanings"),
    [
        ("Penn", "PRP VBD NNP JJR -LRB- PRP$", "PRON VERB PROPN ADJ PUNCT PRON"),
        ("universal", "NOUN SCON CCON CONJ", "NOUN SCONJ CCONJ CCONJ"),
        ("Penn", "PRP BES HVS NNP", "PRON VERB VERB PROPN"),
        ("CLAWS5", "PRP AT0 NN1-VVB PUN", "ADP DET NOUN PUNCT"),
        ("CLAWS7", "NP1s NNL1cb VVDv II21 YF", "PROPN NOUN VERB ADP PUNCT"),
        ("Brown", "at nn-tl pps+bez md* ,-hl", "DET NOUN PRON AUX PUNCT"),
        ("STTS", "ART NN VVFIN NE $.", "DET NOUN VERB PROPN PUNCT"),
        ("TreeTagger French", "DET:ART NOM VER:pres PRP", "DET NOUN VERB ADP"),
    ],
)
def test_tagsets(tagset, tags, meanings):
    assert find_tagset(tags.split()) == tagset
    assert [universal(tag, tagset) for tag in tags.split()] == meanings.split()


@pytest.mark.parametrize("first", ["doc1", "{n}000"])
def test_a_first_column_that_is_no_word_is_refused(write, first):
    path = write("a.conll", written(first + "\t{w}\t{t}", "{}\n\n") * 3)
    with pytest.raises(wk.WordkinError, match="column 1 does not seem to hold the words"):
        build(path)
    assert len(build(path, columns="-,word,tag").words) == 6


@pytest.mark.parametrize(
    "text", [TAGGED["a.vert"], TAGGED["claws.txt"], WIKI, "1\ta b\n2\tc d\n"], ids=range(4)
)
def test_batches_give_the_words_of_the_whole(write, text):
    [source] = list_sources(write("a.txt", text * 50)).sources
    settings = Settings()
    batches = reading._split(source, source.size // 4, settings.reading, None)
    assert len(batches) > 2
    assert list(Stream(batches, settings).words()) == list(Stream([source], settings).words())


def test_a_word_and_an_unknown_tag_on_each_line(write):
    text = "Lontras_N\ncomem_V\nem_PREP|+\no_ART\nrio_N\n._.\n" * 10
    assert sorted(build(write("a.txt", text)).words) == ["comem", "em", "lontras", "o", "rio"]


def test_a_list_of_the_tagged_files_is_no_text(tmp_path, write):
    for name in "ca01", "ca02", "cb01":
        write(name, written("{w}/{t}", "{}\n", " "))
    write("cats.txt", "ca01 news\nca02 news\ncb01 editorial\n")
    write("CONTENTS", "What each file holds.")
    summary = build(tmp_path, pos="noun").model.summary
    assert summary["left_out"] == {"READMEs and licences": 1, "files of metadata": 1}


@pytest.mark.parametrize("size", [150, 400, 1000])
@pytest.mark.parametrize("gap", ["\n", ""])
def test_a_block_holds_whole_documents(size, gap):
    word = "1\totters" + "\t_" * 8 + "\n"
    data = (f"# newdoc\n{word}\n{word}\n{word}{gap}" * 40).encode()
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    found = [block.data for block in conllu.blocks(pieces, "a", converted=not gap)]
    assert b"".join(found) == data
    assert len(found) > 1
    assert all(block.startswith(b"# newdoc") for block in found)


@pytest.mark.parametrize("kind", ["txt", "xml"])
def test_a_mark_that_is_tagged_as_a_noun_is_no_word(write, kind):
    forms = "Otters", "—", "[", "%", "”", "crabs"
    text = " ".join(f"{form}/NN" for form in forms)
    if kind == "xml":
        words = "".join(f'<w pos="NOUN">{form}</w>' for form in forms)
        text = f"<TEI><text><body><p><s>{words}</s></p></body></text></TEI>"
    assert sorted(build(write(f"a.{kind}", text), pos="noun").words) == ["%", "crabs", "otters"]
