"""A model's language, and the words that follow from it."""

import io
import json
import sys
from pathlib import Path

import pytest

import wordkin as wk
from wordkin.corpus import detection, tokenizer

FRENCH = "L'eau est froide.\nUn verre d’eau.\nCette eau est claire aujourd'hui.\n"
TURKISH = "İki kedi var.\nBurada iki köpek var.\nIşık söndü.\nBu ışık parlak.\n"
GERMAN = "Die Kriege dauerten viele Tage. Der Krieg dauerte einen Tag."
ENGLISH = "The otters that live along this river eat small crabs, and they sleep through the afternoon."
DUTCH = "De otters die langs deze rivier wonen eten kleine krabben, en ze slapen de hele middag."
CHINESE = "我们喜欢熊猫。他们喜欢老虎。"
HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKIN_CACHE", str(tmp_path / "cache"))


def build(text, **options):
    return wk.build(texts=text.splitlines(), window=2, min_count=1, **options)


def counts(space):
    return {word: space.frequency(word) for word in space.words}


def language(space):
    return space.model.settings.reading.language


def marked(space, word, **options):
    return [(line.line, line.parts[1]) for line in wk.lines(space, word, **options)]


# Which language


@pytest.mark.parametrize("code", ["fr", "FR", "fr-CA", "fr_CA", "fra", "fre", " fr "])
def test_a_language_has_many_codes(code):
    assert language(build("l'eau", language=code)) == "fr"


@pytest.mark.parametrize("code", ["french", "zz", "", "fr,en", "x-own"])
def test_what_is_no_code_is_refused(code):
    with pytest.raises(wk.WordkinError, match="such as en, fr"):
        build("a b", language=code)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FRENCH, "fr"),
        (TURKISH, "tr"),
        (ENGLISH, "en"),
        ("le chat", None),
        ("Ons gaan more met die trein na die see toe, want dit is nie koud nie.", None),
        (
            "Wij gaan morgen met de trein naar het strand, want het wordt mooi weer en niemand hoeft te werken.\n"
            * 4,
            "nl",
        ),
        ("cat dog fish " * 200, None),
        (" ".join(f"w{n}" for n in range(999)), None),
        (f"{ENGLISH}\n" * 30 + FRENCH * 300, "fr"),
        (f"{ENGLISH}\n" * 100 + FRENCH * 130, None),
    ],
    ids=range(10),
)
def test_the_language_is_detected_where_it_is_clear(text, expected):
    assert language(build(text)) == expected


@pytest.mark.parametrize("kind", ["one file", "many files", "records"])
def test_a_large_corpus_is_sampled_throughout(tmp_path, write, monkeypatch, kind):
    monkeypatch.setattr(tokenizer, "PASSAGE_BYTES", 1 << 16)
    monkeypatch.setattr(detection, "PASSAGE_BYTES", 1 << 16)
    lines = [ENGLISH] * 1000 + [" ".join(FRENCH.split())] * 6000
    if kind == "many files":
        for at in range(0, len(lines), 100):
            write(f"{at:05}.txt", "\n".join(lines[at : at + 100]))
    elif kind == "records":
        write("a.jsonl", "\n".join(json.dumps({"text": line}) for line in lines))
    else:
        write("a.txt", "\n".join(lines))
    space = wk.build(tmp_path, window=2)
    assert (language(space), space.frequency("eau"), space.frequency("otters")) == ("fr", 18_000, 1000)


def test_detection_needs_the_text_only_once(write, monkeypatch):
    lines = FRENCH.splitlines()
    parse = "".join(
        "".join(f"{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n" for n, word in enumerate(line.split(), 1)) + "\n"
        for line in lines
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(FRENCH.encode()))))
    corpora = [{"texts": iter(lines)}, {"texts": map(str.split, lines)}, {"corpus": "-"}]
    spaces = [wk.build(**c, window=2, min_count=1) for c in (*corpora, {"corpus": write("a.conllu", parse)})]
    assert [language(space) for space in spaces] == ["fr"] * 4
    assert [space.frequency("est") for space in spaces] == [2] * 4


def test_the_language_can_be_implied_or_switched_off():
    assert language(build("chats", lemmatize="fr")) == "fr"
    plain = build(FRENCH, language="und")
    assert (language(plain), plain.frequency("l'eau")) == (None, 1)


def test_the_summary_and_info_show_the_language(cli, write, tmp_path):
    model = tmp_path / "m.wk"
    built = cli("build", write("a.txt", FRENCH), "--window", 2, "--min-count", 1, "-o", model)
    assert "Language: fr (--language" in built.err
    assert "fr (a build's --language" in cli("info", model).out
    assert "eau" in cli("lines", model, "L’EAU").out


# Its words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FRENCH, {"eau": 3, "aujourd'hui": 1, "l'": 1, "d'": 1}),
        (TURKISH, {"iki": 2, "ışık": 2}),
        ("The ﬁeld ofﬁce\nThe field office", {"field": 2, "office": 2}),
        ('המחיר כולל מע"מ\nהמחיר כולל מע״מ\nאכלנו צ׳יפס', {'מע"מ': 2, "צ'יפס": 1}),
        ("هذا كتاب جديد\nهذا كتـــاب جديد", {"كتاب": 2}),
        ("我们 喜欢 熊猫\n他们 喜欢 老虎", {"我们": 1, "喜欢": 2, "熊猫": 1, "他们": 1, "老虎": 1}),
        ("私 は コーヒー を 飲む 。\n彼 は お茶 を 飲む 。", {"飲む": 2, "お茶": 1, "コーヒー": 1}),
        ("ฉัน กิน ข้าว\nแมว กิน ปลา", {"กิน": 2, "ข้าว": 1}),
        ("ฉันกินข้าวกับเพื่อนที่โรงเรียน แมวของฉันชอบกินปลาทุกวัน", {"กิ": 2}),
    ],
    ids=range(9),
)
def test_words_under_default_settings(text, expected):
    assert counts(build(text)).items() >= expected.items()


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("fr", "L’État qu'a-t-elle dit-il d'aujourd'hui", "l' état qu' a elle dit il d' aujourd'hui"),
        (
            "fr",
            "quelqu'un c'est-à-dire rendez-vous peut-être",
            "quelqu'un c'est-à-dire rendez-vous peut-être",
        ),
        ("fr", "va-t'en donne-le-moi l'arc-en-ciel COEUR", "va t' en donne le moi l' arc-en-ciel cœur"),
        ("it", "dell'acqua un'altra O'Brien c'è", "dell' acqua un' altra o'brien c' è"),
        ("ca", "l'aigua col·lecció dona'm porta-l'hi", "l' aigua col·lecció dona 'm porta l' hi"),
        ("en", "l'état İstanbul IRAQ ĳs ـــ", "l'état istanbul iraq ijs"),
        ("az", "IŞIQ I\u0307ki QIZ", "ışıq iki qız"),
        ("ro", "ŞI ţară", "și țară"),
        ("he", "ג׳ורג׳ וכו' אמר 'שלום' \"בית\" צה”ל", "ג'ורג' וכו' אמר שלום בית צה\"ל"),
    ],
)
def test_each_language_s_rule(code, text, expected):
    assert sorted(w for w, n in counts(build(text, language=code)).items() for _ in range(n)) == sorted(
        expected.split()
    )


def test_a_query_goes_through_the_same_rules():
    assert [build(FRENCH).resolve(word) for word in ("L’eau", "est-ce", "L'", "Aujourd’hui")] == [
        *("eau", "est", "l'", "aujourd'hui")
    ]
    turkish = build(TURKISH + "İstanbul")
    assert [turkish.resolve(word) for word in ("IŞIK", "İKİ", "Istanbul")] == ["ışık", "iki", "istanbul"]
    other = build('field מע"מ كتاب')
    assert [other.resolve(word) for word in ("ﬁeld", "מע״מ", "كتــاب")] == ["field", 'מע"מ', "كتاب"]


def test_terms_go_through_the_same_rules():
    text = "le chef d’État et l'ancien chef d'état"
    listed = build(text, language="fr", terms=["Chef d'État"])
    assert (listed.resolve("chef d’état"), listed.frequency("chef d'état")) == ("chef d'état", 2)
    assert build(text, lemmatize="fr", terms=["chef d'État"]).frequency("chefs d'état") == 2


def test_german_lemmas_use_the_capitals():
    space = build(f"{GERMAN} Kriege enden. Wollen wir Wolle? Wir kriegen TAGE.", lemmatize="de")
    expected = {"krieg": 3, "tag": 3, "wollen": 1, "wolle": 1, "kriegen": 1}
    assert counts(space).items() >= expected.items()
    assert [space.resolve(word) for word in ("kriege", "Tage", "dauerte")] == ["krieg", "tag", "dauern"]


def test_models_of_one_reading_may_differ_in_german_lemmas(content):
    models = {"forms": {}, "lemmas": {"lemmatize": "de"}}
    for name, space in wk.build_many(None, models, texts=[GERMAN], window=2, min_count=1):
        assert content(space) == content(build(GERMAN, **models[name]))


def test_chinese_is_segmented_if_it_can_be(cli, write, tmp_path, monkeypatch):
    pytest.importorskip("rjieba")
    path = write("a.txt", f"\n{CHINESE}")
    space = wk.build(path, window=2, min_count=1)
    assert counts(space) == {"喜欢": 2, "我们": 1, "熊猫": 1, "他们": 1, "老虎": 1}
    assert marked(space, "老虎") == [(2, "老虎")]
    with monkeypatch.context() as missing:
        missing.setattr(detection, "find_spec", lambda name: None)
        missing.setitem(sys.modules, "rjieba", None)
        built = cli("build", path, "--window", 2, "--min-count", 1, "-o", tmp_path / "m.wk")
        assert "'chinese' extra" in built.err
        with pytest.raises(wk.WordkinError, match="'chinese' extra"):
            build(CHINESE, segmenter="jieba")
    assert marked(tmp_path / "m.wk", "虎") == [(2, "虎")]


# Stop lists


def test_the_language_s_own_stop_list():
    assert set(build(FRENCH, stop_words="auto").words) == {"eau", "froide", "verre", "claire"}
    with pytest.raises(wk.WordkinError, match="Give --language"):
        build("a b", stop_words="auto")
    assert build("auto bus", stop_words=["auto"]).words == ["bus"]


def test_a_stop_word_stops_its_elided_form_and_follows_the_case_rule():
    assert {"l'", "d'"} & set(build(FRENCH, stop_words=["le"]).words) == {"d'"}
    assert "ışık" not in build(TURKISH, stop_words=["IŞIK"]).words


@pytest.mark.parametrize(
    "listed",
    [
        "| pronouns, several on each line\nich   mich   mir   | first person\ndu    dich   dir   | second\nund\n",
        "\ufeff | a title\r\n\r\nich  mich |  I, me\r\n  | sehe\r\ndu\tdich\r\nund |and\r\n",
        "word\nich\nmich\ndu\ndich\nund\n",
    ],
)
def test_snowball_s_stop_lists(listed, write):
    space = build("ich sehe dich und du siehst mich", stop_words=write("stop.txt", listed))
    assert space.words == ["sehe", "siehst"]


# Clean-up


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bag lost &amp; found https://example.org/aB3x", "bag lost found"),
        ("Nice crew<br /><br />Cold food", "nice crew cold food"),
        ("caf&eacute; don&amp;#39;t &amp;amp; x&nbsp;y&#10;z &amp", "café don't x y z"),
        ("&lt;a href=&quot;http://example.org/a&quot;&gt;link&lt;/a&gt; &lt;br&gt;", "link"),
        ("<b>W</b>ord <p class='a b' hidden>text</p><!-- note --><quote>q</quote>", "word text q"),
        ("see:https://example.org/x_(y). Next www.example.com, me@example.org example.com/abc", "see next"),
        ("\x1b[1;31mred\x1b[0m li\x1b[Kne", "red line"),
        ("a < b and c > d", "a b and c d"),
        ("if x<b and y>z", "if x b and y z"),
        ("AT&T <unk> List<String> either/or @user awww.so", "at t unk list string either or user awww so"),
    ],
)
def test_markup_and_addresses_are_no_words(text, expected, cells):
    space = build(text)
    assert cells(space) == cells(wk.build(texts=[expected.split()], window=2, min_count=1))
    assert space.model.summary["documents"] == 1


def test_other_tokenizers_see_the_text_as_it_is():
    assert set(build("&amp; <br> l'eau", tokenizer="whitespace", language="fr").words) == {
        *("&amp;", "<br>", "l'eau")
    }


def test_lines_mark_words_where_they_are_written(write):
    text = (
        "<p>Un caf&eacute;</p> http://example.org/café\n\n\x1b[1mL’été\x1b[0m &amp; <i>le café</i> dit-il\n"
    )
    space = wk.build(write("a.txt", text), language="fr", document="line", window=2, min_count=1)
    assert marked(space, "café") == [(1, "caf&eacute;"), (3, "café")]
    assert [marked(space, word) for word in ("l'", "été", "il")] == [[(3, "L’")], [(3, "été")], [(3, "il")]]


# Merging, and older models


def test_languages_merge_where_their_words_are_alike(cells):
    merged = wk.merge([build("crabs"), build(DUTCH), build(f"{ENGLISH}\n" * 2)])
    assert language(merged) == "en"
    assert cells(merged) == cells(build(f"crabs\n{DUTCH}\n{ENGLISH}\n{ENGLISH}"))
    with pytest.raises(wk.WordkinError, match=r"\(fr and en\).*the same --language"):
        wk.merge([build(FRENCH), build(ENGLISH)])


def test_a_model_of_the_first_release_keeps_its_rules():
    """wordkin 0.1.0 built it from the text beside it, with --window 2 --min-count 1."""
    old, corpus = wk.load(HERE / "first-edition.wk"), HERE / "first-edition.txt"
    typed = ["L’eau", "İki", "Işık", "ﬁeld", "كتـــاب", "מע״מ", "amp"]
    assert [old.resolve(word) for word in typed] == [
        "l'eau",
        "i\u0307ki",
        "işık",
        "ﬁeld",
        "كتـــاب",
        None,
        "amp",
    ]
    assert {word: wk.lines(old, word, corpus=corpus).total for word in old.words} == counts(old)
    with pytest.raises(wk.WordkinError, match="Build the older one again"):
        wk.merge([old, build("a b")])
