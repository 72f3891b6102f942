"""Pages, books, plays and subtitles give the paragraphs that a reader sees, each word with its place."""

import io
import re
import zipfile

import pytest

import wordkin as wk
from wordkin.corpus.listing import list_sources
from wordkin.corpus.sources import OpenFile, opened
from wordkin.settings import ReadingSettings


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def documents(path, **options):
    settings = ReadingSettings(**options)
    [source] = list_sources(path, settings).sources
    with opened(source) as stored:
        return list(source.format.documents(OpenFile(source, settings, stored, wants_fields=True)))


def paragraphs(path, **options):
    parts = (part for _, [text], _ in documents(path, **options) for part in re.split("[\t\v]", text))
    return [" ".join(part.split()) for part in parts if part.strip()]


def fields(path):
    return [dict(found) for _, _, found in documents(path)]


def place(path, word, **options):
    """As corpus lines cite it."""
    [line] = wk.lines(wk.build(path, min_count=1, **options), word)
    return line.line


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


# HTML and EPUB

PAGE = """<!DOCTYPE html>
<html lang="en"><head><title>Of
 otters</title><style>p { color: red }</style><meta name="author" content="Ann"></head>
<body><nav>Home</nav><script>var x = "<p>no</p>"</script>
<p class="lead"><b>O</b>tters don&rsquo;t eat<!-- never -->
small crabs<span class="pagenum">[7]</span> at the caf&eacute;.
<ul><li>one<li>two</ul><p hidden>secret</p>
<div>first<br>verse<br> <br>second</div>
<pre>It was aston-
ished here.

Herons wait.</pre></body></html><p>afterword"""


@pytest.mark.parametrize("name", ["page.html", "page.HTM", "page.txt", "page"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_page_gives_what_a_reader_sees(write, name, line_end):
    path = write(name, PAGE.replace("\n", line_end))
    assert paragraphs(path) == [
        *("Otters don’t eat small crabs at the café.", "one", "two", "first verse", "second"),
        *("It was astonished here.", "Herons wait.", "afterword"),
    ]
    assert fields(path) == [{"title": "Of otters", "author": "Ann", "language": "en"}]


def test_a_page_is_cited_by_the_lines_of_its_source(write):
    path = write("page.html", PAGE)
    assert [place(path, word) for word in ("otters", "crabs", "two", "here", "herons")] == [5, 6, 7, 10, 12]


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-8"),
        ("<title>é</title><meta charset=iso-8859-1>", "cp1252"),
        ("", "utf-16"),
        ("", "utf-8-sig"),
    ],
)
def test_a_page_is_decoded_as_it_declares(write, head, encoding):
    assert paragraphs(write("a.html", f"{head}<main>l’été</main>".encode(encoding))) == ["l’été"]


def test_a_gutenberg_page_loses_its_header_and_licence(write):
    page = """<pre>Title: Otters\n\n*** START OF THIS PROJECT GUTENBERG EBOOK OTTERS ***\n</pre>\n<p>Otters swim.</p>
    <div>*** END OF THE PROJECT GUTENBERG EBOOK OTTERS ***</div><p>Terms of use</p>"""
    assert paragraphs(write("a.html", page)) == ["Otters swim."]


def book(**more):
    package = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
    <metadata><dc:title>Otters</dc:title><dc:creator>Ann</dc:creator></metadata><manifest>
    <item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
    <item id="z" href="z%20z.xhtml" media-type="application/xhtml+xml"/>
    <item id="n" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
    </manifest><spine><itemref idref="n"/><itemref idref="z"/><itemref idref="a"/></spine></package>"""
    parts = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/p.opf"/></rootfiles></container>',
        "b/p.opf": package,
        "b/a.xhtml": "<html><head><title/></head><body><p>Herons\nwait.</p></body></html>",
        "b/z z.xhtml": "<p>Otters\nswim.</p><p>Crabs hide.</p>",
        "b/nav.xhtml": "<p>Contents</p>",
    }
    return zipped(parts | more)


def test_a_book_is_read_in_the_order_of_its_spine(write):
    path = write("a.epub", book())
    assert paragraphs(path) == ["Otters swim.", "Crabs hide.", "Herons wait."]
    assert fields(path) == [{"title": "Otters", "author": "Ann"}]
    assert place(path, "wait") == 2


# XML and TEI

NOVEL = """<?xml version="1.0"?>
<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY longs "s">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Otters</title><author>Ann <surname>Lee</surname></author></titleStmt>
<publicationStmt><date when="2021"/></publicationStmt><notesStmt><note>Keyed twice</note></notesStmt>
<sourceDesc><bibl type="firstEdition"><date>1860</date></bibl></sourceDesc></fileDesc></teiHeader>
<text><body><p><hi>O</hi>tters<note><p>Lutra
lutra</p></note> <choice>
<sic>eet</sic>
<corr>eat</corr>
</choice> at the caf&eacute;, aston-
  <lb break="no"/>i&longs;hed and<lb/>glad<del>sad</del>.</p><fw>Page 3</fw>
<sp><speaker>Heron</speaker><l>I wait</l><l>for <app><lem>eels</lem><rdg>eggs</rdg></app></l></sp>
</body></text></TEI>"""


@pytest.mark.parametrize("name", ["a.xml", "a.tei", "a.txt"])
def test_tei_gives_its_reading_text(write, name):
    path = write(name, NOVEL)
    assert paragraphs(path) == [
        "Otters eat at the café, astonished and glad.",
        "Lutra lutra",
        "I wait for eels",
    ]
    assert fields(path) == [{"title": "Otters", "author": "Ann Lee", "date": "1860"}]
    assert [place(path, word) for word in ("otters", "glad", "eels")] == [7, 12, 13]


def test_a_printed_hyphen_before_a_line_break_joins_a_word(write):
    path = write(
        "a.xml", "<TEI><p>die Ver-<lb/>\n<fw>3</fw><pb/>\nfassung, Haupt-<lb/>und Neben¬<lb/>satz</p></TEI>"
    )
    assert paragraphs(path) == ["die Verfassung, Haupt- und Nebensatz"]
    assert place(path, "nebensatz") == 3


def test_each_text_of_a_corpus_is_a_document(write, cli):
    header = "<teiHeader><titleStmt><title>{}</title></titleStmt></teiHeader>".format
    texts = "".join(f"<TEI>{header(name)}<text><l>{name} eat</l><l>crabs</l></text></TEI>" for name in "AB")
    path = write("a.xml", f"<teiCorpus>{header('All')}{texts}</teiCorpus>")
    assert paragraphs(path) == ["A eat", "crabs", "B eat", "crabs"]
    assert fields(path) == [{"title": "A"}, {"title": "B"}]
    assert "2 documents" in cli("build", path, "-o", path.with_suffix(".wk"), "--min-count", 1).err


def test_records_give_their_text_and_keep_the_rest_as_fields(write):
    path = write(
        "a.xml",
        """<posts><post id="1"><name>Ann</name><text>Otters <b>s</b>wim</text></post>
        <post id="2"><name>Bo</name><text>Eels hide</text></post><post id="3"><name>Cy</name></post></posts>""",
    )
    assert paragraphs(path) == ["Otters swim", "Eels hide"]
    assert fields(path) == [{"id": "1", "name": "Ann"}, {"id": "2", "name": "Bo"}]
    assert paragraphs(path, text_field="name") == ["Ann", "Bo", "Cy"]


def test_the_names_of_tei_hide_nothing_in_other_xml(write):
    path = write("a.xml", "<all><title>Shop</title><note><to>Ann</to><desc>Fresh eels</desc></note></all>")
    assert paragraphs(path) == ["Shop", "Ann", "Fresh eels"]
    with pytest.raises(wk.WordkinError, match=r"no column 'body'.*'to', 'desc'"):
        documents(path, text_field="body")


def test_unknown_elements_neither_glue_nor_split_words(write):
    path = write("a.xml", "<a><b1><x>one</x><y>two <z>th</z>ree</y></b1></a>")
    assert paragraphs(path) == ["one", "two three"]


def test_an_entity_may_lie_across_two_pieces(write):
    path = write("a.xml", "<TEI><p>" + "caf&eacute; " * 100_000 + "</p></TEI>")
    assert set(paragraphs(path)[0].split()) == {"café"}


TAGGED = {
    "ELTeC": """<TEI><text><p><w pos='NOUN' lemma='otter'>Otters</w> <w pos='VERB' lemma='eat'>ate</w>
        <w pos='PUNCT' lemma='.'>.</w><w pos='NOUN' lemma='caf&eacute;'>caf&eacute;s</w></p></text></TEI>""",
    "BNC": """<bncDoc><wtext><p><s><w c5="NN2" hw="otter" pos="SUBST">Otters </w><w c5="VVD" hw="eat">ate</w><c
        c5="PUN">.</c></s><s><mw><w c5="NN2-VVZ" hw="café" pos="SUBST">cafés</w></mw></s></p></wtext></bncDoc>""",
    "ParlaMint": """<TEI><u><s><w lemma="otter" msd="UPosTag=NOUN|Number=Plur">Otters</w><w lemma="eat"
        msd="UPosTag=VERB">ate</w><pc>.</pc></s><s><w>x<w norm="cafés" lemma="café" pos="NOUN"/></w></s></u></TEI>""",
}


@pytest.mark.parametrize("corpus", TAGGED)
def test_tagged_words_serve_lemmas_and_parts_of_speech(write, corpus):
    path = write("a.xml", TAGGED[corpus])
    assert set(wk.build(path, min_count=1).words) == {"otters", "ate", "cafés"}
    assert set(wk.build(path, min_count=1, lemmas=True, pos="NOUN").words) == {"otter", "café"}
    assert place(path, "café", lemmas=True) == 2


# Markdown

NOTES = """---
title: Otters
tags: [river, sea]
---
# On *ot*ters

See [the survey](https://example.org/a.html) and ![a holt](img/holt.png)
or <https://example.org>, [this][1].[^a]

```python
import otter
```

| crab | eel |
|---|---|

<div>Herons <b>wait</b></div>

[1]: https://example.org/b
[^a]: Lutra
"""


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_markdown_gives_its_prose(write, name):
    path = write(name, NOTES)
    assert paragraphs(path) == [
        "On otters",
        "See the survey and or , this.",
        "crab",
        "eel",
        "Herons wait",
        "Lutra",
    ]
    assert fields(path) == [{"title": "Otters", "tags": ["river", "sea"]}]
    assert [place(path, word) for word in ("otters", "this", "herons")] == [5, 8, 17]


# Subtitles

SRT = """1
00:00:01,000 --> 00:00:03,500
{\\an8}Otters eat
small...

2
00:00:04,000 --> 00:00:06,200
...crabs.
3
00:00:07,000 --> 00:00:08,200
- <i>Herons</i> wait
- 42
"""
VTT = """WEBVTT

STYLE
::cue { color: red }

intro
00:01.000 --> 00:03.500 align:start position:0%
<v Ann>Otters eat small

NOTE checked twice

00:04.000 --> 00:06.200
crabs.

00:07.000 --> 00:08.200
- <c.loud>Herons</c> wait
- 42
"""


@pytest.mark.parametrize(
    ("name", "text", "line"), [("a.srt", SRT, 8), ("a.txt", SRT, 8), ("a.vtt", VTT, 13), ("a", VTT, 13)]
)
def test_a_sentence_runs_on_across_cues(write, name, text, line):
    path = write(name, text)
    assert paragraphs(path) == ["Otters eat small crabs.", "- Herons wait", "- 42"]
    assert place(path, "crabs") == line


def test_rolling_captions_count_once(write):
    cues = [
        "otters<00:00:01.500><c> eat</c>",
        "otters eat\n ",
        "otters eat\nsmall<00:00:03.500><c> crabs</c>",
    ]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert paragraphs(write("a.vtt", text)) == ["otters eat small crabs"]


# Word


def test_a_word_file_reads_with_its_changes_accepted(write):
    part = '<w:x xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{}</w:x>'.format
    run = "<w:r><w:t>{}</w:t></w:r>".format
    box = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"
    body = (
        f"<w:p>{run('Ot')}{run('ters ')}<w:del><w:r><w:delText>shun</w:delText><w:br/></w:r></w:del>{box}"
        f"<Fallback>{box}</Fallback><w:ins>{run('eat')}</w:ins><w:r><w:tab/><w:instrText>PAGE</w:instrText></w:r>"
        f"<w:moveFrom>{run('eels')}</w:moveFrom>{run('crabs')}</w:p><w:p/>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('one')}</w:p></w:tc><w:tc><w:p>{run('two')}</w:p></w:tc></w:tr></w:tbl>"
    )
    parts = {
        "word/document.xml": part(body),
        "word/footnotes.xml": part(f"<w:p>{run('Lutra')}</w:p>"),
        "docProps/core.xml": "<core><title>Otters</title></core>",
    }
    path = write("a.docx", zipped(parts))
    assert paragraphs(path) == ["Otters eat crabs", "one", "two", "Boxed", "Lutra"]
    assert fields(path) == [{"title": "Otters"}]
    assert place(path, "two") == 3


# PDF


def pdf(*pages, trailer=""):
    """Each page is its lines, or None for a drawing. A line that starts with `~` is small.

    PDFium finds the objects without a table of them.
    """
    pytest.importorskip("pypdfium2")
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
    ]
    for lines in pages:
        shown = "".join(f"/F {8 if line[0] == '~' else 10} Tf({line.lstrip('~')})'" for line in lines or ())
        content = f"BT/F 10 Tf 12 TL 50 750 Td{shown} ET" if lines else "9 9 99 99 re f"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF"


def test_the_lines_of_a_pdf_become_paragraphs_again(write):
    pages = [
        [
            "River Life",
            "Astonished otters",
            "The otters of the upper river were aston-",
            "ished to find that the crabs had disap-",
            "1",
        ],
        [
            "River Life",
            "peared from the well-known pool below the",
            "old mill.",
            "Herons, who are patient birds, had a well-",
            "2",
        ],
        ["River Life", "known reason to stand and wait for all the", "eels.", "- 3 -"],
    ]
    path = write("a.pdf", pdf(*pages))
    assert paragraphs(path) == [
        "Astonished otters",
        "The otters of the upper river were astonished to find that the crabs had disappeared from the "
        "well-known pool below the old mill.",
        "Herons, who are patient birds, had a well-known reason to stand and wait for all the eels.",
    ]
    assert [place(path, word) for word in ("disappeared", "pool", "herons", "eels")] == [1, 2, 2, 3]


def test_a_short_offprint_loses_its_heads_and_its_notes_interrupt_no_word(write):
    pages = [
        [
            "Otters and their Food 161",
            "The otters of the upper river eat crabs.1 All",
            "were astonished that those crabs had disap-",
            "~1 See the yearly report, which was print-",
            "~ed in the spring.",
        ],
        [
            "162 Journal of River Life",
            "peared from the pool below the mill, where",
            "~3 eels in small type were found a week later",
            "by the miller.",
        ],
    ]
    assert paragraphs(write("a.pdf", pdf(*pages))) == [
        "The otters of the upper river eat crabs. All were astonished that those crabs had disappeared from the "
        "pool below the mill, where 3 eels in small type were found a week later by the miller.",
        "See the yearly report, which was printed in the spring.",
    ]


def test_a_compound_may_be_broken_inside_one_of_its_words(write):
    lines = ["A business may be small, and a small-busi-", "ness owner may like to be kept out-of-", "doors."]
    assert paragraphs(write("a.pdf", pdf(lines))) == [
        "A business may be small, and a small-business owner may like to be kept out-of-doors."
    ]


def test_the_ligatures_of_a_font_without_names_are_letters(write):
    assert paragraphs(write("download", pdf([r"Otters \034nd \035at \034sh"]))) == ["Otters find flat fish"]


def test_the_summary_counts_scanned_pages(cli, tmp_path, write):
    path = write("a.pdf", pdf(["Otters eat"], None, ["Herons wait"], None))
    said = cli("build", path, "-o", tmp_path / "m", "--window", 2, "--min-count", 1).err
    assert "Left out: PDF pages with pictures and no text (scans need OCR) (2)." in said


def test_a_scanned_or_locked_pdf_is_refused_or_left_out_of_a_folder(cli, tmp_path, write):
    with pytest.raises(wk.WordkinError, match=r"a\.pdf seems to be scanned.*OCR"):
        documents(write("a.pdf", pdf(["Cover"], None, None)))
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    with pytest.raises(wk.WordkinError, match=r"b\.pdf is a locked PDF"):
        documents(write("b.pdf", pdf(["Otters"], trailer=lock)))
    write("c.pdf", "%PDF-1.4 and no more")
    with pytest.raises(wk.WordkinError, match="left out: damaged PDFs, locked PDFs, scanned PDFs"):
        list_sources(tmp_path)
    write("d.pdf", pdf(["Otters eat"]))
    said = cli("build", tmp_path, "-o", tmp_path / "m", "--window", 2, "--min-count", 1).err
    assert "Left out: damaged PDFs (1), locked PDFs (1), scanned PDFs (1)." in said
    assert all(f"{name}.pdf" in said for name in "abc")
    assert sorted(wk.load(tmp_path / "m").words) == ["eat", "otters"]


# Refusals

LOCK = '<encryption><CipherReference URI="b/a.xhtml"/></encryption>'
REFUSED = [
    ("a.xml", '<!DOCTYPE a [<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><a>&y;</a>', "&y; .* is not expanded"),
    ("a.xml", f'<!DOCTYPE a [<!ENTITY x "{"ha" * 101}">]><a>&x;</a>', "&x; .* is not expanded"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY x SYSTEM "other.txt">]><a>&x;</a>', "another file, which is not opened"),
    ("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a>\nwo&yogh;rd</a>', "line 2: the entity &yogh; is not defined"),
    ("a.xml", f'<!DOCTYPE a [<!ENTITY x "{"ha" * 90}">]><a>{"&x;" * 9000}</a>', "more than double"),
    ("a.html", "<p>" * 3_000_001, "over 3,000,000 tags"),
    ("a.xml", "<a>" * 2000, "nested over 1,000 deep"),
    ("a.xml", "<a>\n<b></a>", "line 2: this is not well-formed XML"),
    ("a.xml", "<TEI><p>cut short", "not well-formed XML"),
    ("a.xml", "<mediawiki><page/></mediawiki>", "MediaWiki dump.*WikiExtractor"),
    ("a.xml", b'<?xml version="1.0" encoding="utf-8"?><a>caf\xe9 </a>', "says that it is in utf-8"),
    ("a.html", "<div>" * 3000, "cannot be read on"),
    ("a.html", b"<p>caf\xe9 </p>", "--encoding"),
    ("a.srt", "Only prose.", "no subtitle timings"),
    ("a.md", "---\na: &a [x]\nb: [*a, *a]\n---\nText", "front matter"),
    ("a.docx", zipped({"other": ""}), "no part 'word/document.xml'"),
    ("a.docx", zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>'}), "entities"),
    ("a.epub", book(**{"META-INF/encryption.xml": LOCK}), "DRM"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[cause for _, _, cause in REFUSED])
def test_what_cannot_be_read_is_refused_by_name(write, name, content, cause):
    with pytest.raises(wk.WordkinError, match=f"{name}.*{cause}"):
        documents(write(name, content))
