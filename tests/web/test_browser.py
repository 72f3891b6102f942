"""A word's page, in headless Chromium. The whole flows run in Firefox too."""

import re
from pathlib import Path
from queue import Queue
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import wordkin as wk
from wordkin.web.server import opened_in_browser

MARKUP = "<script>alert(1)</script>"
IMAGE = "<img/src=x/onerror=alert(2)>"

in_both = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def listed(page, n=0):
    return page.locator("#neighbors .list").nth(n).locator(".neighbor .name")


def nearest(scorer, word, k=20, **options):
    return [neighbor for neighbor, _ in scorer.most_similar(word, k, **options)]


def row(page, word):
    return page.locator("#neighbors .neighbor").filter(has=page.get_by_text(word, exact=True))


def context(page, word, within="#why"):
    return page.locator(f"{within} .context").filter(has=page.get_by_text(word, exact=True)).first


def downloaded(page, control):
    """In Chromium alone: Playwright never learns that a download in Firefox has ended."""
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text(encoding="utf-8")


@in_both
def test_from_a_search_to_the_corpus_and_back(visit, client, space):
    page = visit(client)
    page.get_by_role("combobox", name="Word", exact=True).fill("ca")
    page.get_by_role("option", name="cat 40").click()
    page.get_by_role("link", name="Neighbours").click()
    expect(listed(page)).to_have_text(nearest(space, "cat"))
    expect(page.locator("#heading")).to_contain_text("40 occurrences")
    expect(page.locator("#sketch .name")).to_have_text(wk.sketch(space, "cat", k=8)["collocate"])
    expect(page.locator("#examples q")).to_have_text(wk.examples(space, "cat", k=4)["sentence"])
    row(page, "dog").locator(".pick").click()
    expect(page.locator("#why .own .name")).to_have_text(["catish", "dogish"])
    context(page, "furry").click()
    for _ in range(2):  # as clicked, and from the address alone
        expect(page.locator("#lines strong")).to_have_text(["cat"] * 4 + ["dog"] * 4)
        expect(page.locator("#lines li mark")).to_have_text(["furry"] * 8)
        expect(row(page, "dog").locator(".pick")).to_have_attribute("aria-current", "true")
        page.reload()
    page.get_by_role("button", name="More lines").first.click()
    expect(page.locator(".concordance.first li")).to_have_count(wk.lines(space, "cat", "furry").total)
    for gone in ("#lines", "#why", "#neighbors"):
        expect(page.locator(gone)).to_be_visible()
        page.go_back()
        expect(page.locator(gone)).to_be_hidden()
    page.go_forward()
    expect(page.locator("#map text")).to_have_text(["cat", *nearest(space, "cat")])
    page.locator("#map svg a").first.click()
    expect(page.locator("#why h2")).to_have_text(f"cat and {nearest(space, 'cat')[0]}")


@in_both
def test_from_an_entry_to_its_reasons_and_their_lines(visit, start, tuned):
    page = visit(start({"default": tuned}), "?word=cat")
    entry = wk.entries(tuned, ["cat"], k=5)
    expect(page.locator("#entry .term")).to_have_text(entry["neighbor"])
    sure = [row["neighbor"] for row in entry if row["relation"] not in ("related", "name")]
    assert 0 < len(sure) < len(entry)
    expect(page.locator("#entry .pick:has(.score) .term")).to_have_text(sure)
    page.locator("#entry .pick").filter(has=page.get_by_text("dog", exact=True)).click()
    expect(page.locator(".reasons li")).to_contain_text(tuned.relations().why("cat", "dog").table["reason"])
    page.locator("#why").get_by_text("seen as “cat or dog” 3 times").click()
    expect(page.locator("#lines strong")).to_have_text(["cat or dog", "cat or dog", "dog or cat"])
    expect(page.locator("#contexts .chart")).to_be_visible()
    press(page, "2")
    page.get_by_label("Measure").select_option("jsd")
    expect(page.locator("#why .verdict")).to_contain_text("jsd")
    page.get_by_role("link", name="Entry").click()
    expect(page.locator("#contexts .verdict")).to_contain_text("default")


def test_measures_senses_and_side_by_side(visit, client, space, net):
    page = visit(client, "?word=cat&tab=neighbors")
    page.get_by_label("Measure").select_option("skew")
    page.get_by_text("Options").click()
    page.get_by_label("alpha").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator(".measure")).to_have_text("skew (alpha=0.5)")
    expect(listed(page)).to_have_text(nearest(space, "cat", measure="skew", alpha=0.5))
    page.get_by_label("Measure").select_option("")
    page.get_by_label("Weighting").select_option("count")
    expect(listed(page)).to_have_text(nearest(space, "cat", weighting="count"))
    mapped = ["cat", *nearest(space, "cat", weighting="count")]
    expect(page.locator("#map text")).to_have_text(mapped)
    assert downloaded(page, page.get_by_text("Save as SVG")).count("<text") == len(mapped)
    page.get_by_role("button", name="By sense").click()
    expect(listed(page)).to_have_text(wk.senses(space, "cat", 20, weighting="count").to_table()["neighbor"])
    expect(page.locator(".sense").first).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(listed(page, 1)).to_have_text(nearest(net, "cat"))
    expect(page.locator(".threads path")).to_have_count(2)  # dog and wolf
    row(page, "ferret").locator(".pick").click()
    expect(page.locator("#why .route strong")).to_have_text(["cat", "pet", "ferret"])
    row(page, "ferret").locator(".open").click()
    expect(page.locator(".list").first).to_contain_text("'ferret' is not in the model")
    expect(listed(page, 1)).to_have_text(nearest(net, "ferret"))


def test_a_late_answer_does_not_replace_a_newer_one(visit, hold, client):
    page = visit(client, "?word=cat&tab=neighbors")
    late = hold(page, "similar.*measure=jsd")
    page.get_by_label("Measure").select_option("jsd")
    late.wait()
    page.get_by_label("Measure").select_option("lin")
    expect(page.locator(".measure")).to_have_text("lin")
    late.release()
    row(page, "dog").locator(".pick").click()
    expect(page.locator(".verdict").first).to_contain_text("· lin")
    assert page.locator(".measure").text_content() == "lin"


def test_a_late_answer_leaves_the_focus_where_it_is_wanted(visit, hold, client):
    page = visit(client, "?word=cat&tab=neighbors")
    second, late = page.get_by_label("Second word"), hold(page, "pair")
    second.fill("dog")
    press(page, "Enter")
    second.fill("ca")
    late.release()
    expect(page.locator("#why h2")).to_have_text("cat and dog")
    expect(second).to_be_focused()

    page.wait_until_drawn()
    more, late = page.get_by_text("More examples"), hold(page, "examples")
    more.press("Enter")
    expect(page.locator("#examples .waiting")).to_be_visible()
    late.release()
    expect(more).to_be_focused()


def test_a_late_list_does_not_push_the_evidence_off_a_phone(visit, hold, client):
    page = visit(client, viewport={"width": 390, "height": 700})
    late = hold(page, "similar")
    page.goto(f"{client.address}&word=cat&neighbor=dog&tab=neighbors&k=30")
    expect(page.locator("#why h2")).to_have_text("cat and dog")
    # A browser makes up for what arrives above the view only if it has scrolled already.
    page.locator("#word").evaluate("main => main.style.overflowAnchor = 'none'")
    late.release()
    page.wait_until_drawn()
    expect(page.locator("#why h2")).to_be_in_viewport()


def test_a_resized_entry_gets_no_map(visit, client):
    page = visit(client, "?word=cat")
    page.evaluate("dispatchEvent(new Event('resize'))")
    page.wait_until_drawn()
    assert page.locator("#map").is_hidden()


def test_review_by_keyboard_in_two_tabs_beside_an_editor(visit, client, space, review_file):
    first, second, third, fourth = nearest(space, "cat", 4)
    page, other = visit(client, "?tab=neighbors"), visit(client, "?word=cat&tab=neighbors")
    expect(page.get_by_role("combobox", name="Word", exact=True)).to_be_focused()
    page.keyboard.type("cat\n")
    expect(listed(page).first).to_have_text(first)
    page.keyboard.press("ArrowDown")
    page.keyboard.type("ar")
    expect(row(page, second)).to_have_attribute("data-decision", "reject")
    review_file.write_text(review_file.read_text("utf-8") + f"cat\t{third}\taccept\n", "utf-8")
    row(other, fourth).get_by_label("Accept").click()
    expect(other.locator("#neighbors [data-decision=accept] .name")).to_have_text([first, third, fourth])
    page.keyboard.press("u")
    expect(row(page, second)).to_have_attribute("data-decision", "")
    assert wk.Review(review_file).decisions() == {("cat", word): "accept" for word in (first, third, fourth)}
    page.keyboard.press("Enter")
    expect(page.locator("#why h2")).to_have_text(f"cat and {third}")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#why h2")).to_have_text(f"cat and {fourth}")
    page.keyboard.press("Escape")
    expect(page.locator("#why")).to_be_hidden()


def test_the_token_stays_with_its_own_port_and_out_of_the_address(visit, client, space):
    page = visit(client, "?word=cat&tab=neighbors")
    expect(listed(page)).to_have_text(nearest(space, "cat"))
    assert ("token" in page.url, page.context.cookies()) == (False, [])
    tab, stranger = page.context.new_page(), page.context.browser.new_page()
    tab.goto(page.url)
    expect(listed(tab)).to_have_text(nearest(space, "cat"))
    stranger.goto(page.url)
    expect(stranger.locator("#failures")).to_contain_text("needs its token")
    stranger.close()


def test_the_private_page_leads_to_the_explorer(browser, client, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opened_in_browser(client.address), browser.new_page() as page:
        page.goto(opened.get(timeout=60))
        expect(page.locator(".chip").first).to_be_visible()


@pytest.mark.parametrize(("button", "accepted"), [("Restore", [("cat", "dog")]), ("Keep the file", [])])
def test_lost_decisions_are_shown_and_settled(visit, client, review_file, button, accepted):
    wk.Review(review_file).accept("cat", "dog")
    review_file.write_text("word\tneighbor\tdecision\n")
    assert "has lost 1" in client.get("/api/export?to=solr").json()["error"]
    page = visit(client, "?word=cat&tab=neighbors")
    expect(page.locator(".problem")).to_contain_text("Accepted dog for cat")
    page.get_by_role("button", name=button).click()
    expect(page.locator(".problem")).to_have_count(0)
    expect(row(page, "dog")).to_have_attribute("data-decision", "accept" if accepted else "")
    assert wk.Review(review_file).accepted() == accepted


def test_a_decision_that_is_not_saved_is_not_shown(visit, client, review_file):
    page = visit(client, "?word=cat&tab=neighbors")
    expect(row(page, "dog")).to_have_attribute("data-decision", "")
    review_file.mkdir()
    row(page, "dog").get_by_label("Accept").click()
    expect(page.locator("#failures")).to_contain_text("Not saved: accept dog for cat. Cannot read")
    expect(row(page, "dog").get_by_label("Accept")).to_have_attribute("aria-pressed", "false")


def test_an_unknown_word_offers_near_spellings(visit, client, space):
    page = visit(client, "?word=wolff&tab=neighbors")
    expect(page.locator(".problem")).to_contain_text("'wolff' is not in the model")
    expect(page.get_by_role("combobox", name="Word", exact=True)).to_have_value("wolff")
    page.locator(".problem").get_by_text("wolf", exact=True).click()
    expect(listed(page)).to_have_text(nearest(space, "wolf"))


def test_a_corpus_that_has_moved_costs_only_the_lines(visit, start, write_corpus, tmp_path):
    corpus = write_corpus(tmp_path / "was.txt")
    wk.build(corpus, window=3, tokenizer="whitespace").save(tmp_path / "model.wk")
    corpus.rename(tmp_path / "is.txt")
    page = visit(start({"model": wk.load(tmp_path / "model.wk")}), "?word=cat&neighbor=dog&tab=neighbors")
    context(page, "furry").click()
    expect(page.locator("#lines").get_by_role("alert")).to_contain_text("--corpus")
    expect(row(page, "dog")).to_be_visible()


def test_lines_cite_their_fields_as_text(visit, start, write_corpus, tmp_path):
    corpus, table = write_corpus(tmp_path / "pets.txt"), tmp_path / "about.tsv"
    table.write_text("file\tyear\tauthor\npets\t1990\t<b>Ames</b>\n")
    space = wk.build(corpus, metadata=table, window=3, tokenizer="whitespace")
    page = visit(start({"model": space}), "?word=cat&neighbor=dog&tab=neighbors")
    context(page, "furry").click()
    expect(page.locator("#lines .source").first).to_have_text("1990, <b>Ames</b>")


def test_markup_stays_text(visit, client, review_file):
    page = visit(client, f"?word={quote(IMAGE + '?')}&tab=neighbors")
    expect(page.locator(".problem")).to_contain_text(IMAGE)
    page.get_by_role("combobox", name="Word", exact=True).fill("<scr")
    page.locator("#search").get_by_role("option").first.click()
    expect(page.locator("#heading h1")).to_have_text(MARKUP)
    expect(page.locator("#map svg")).to_contain_text("\"'></text>")
    row(page, "<b>").get_by_label("Accept").click()
    expect(page.get_by_role("status")).to_contain_text(f"Accepted <b> for {MARKUP}")
    row(page, "<b>").locator(".pick").click()
    for word in (IMAGE, "𝒳😀"):  # the second has characters that JavaScript counts twice
        context(page, word).click()
        expect(page.locator("#lines li mark")).to_have_text([word] * 8)
        expect(page.locator("#lines strong")).to_have_text([MARKUP] * 4 + ["<b>"] * 4)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Accepted").click()
    expect(page.locator("#worklist .name")).to_have_text(f"{MARKUP} → <b>")
    assert page.locator("main :is(script, img, b)").count() == 0
    assert wk.Review(review_file).accepted() == [(MARKUP, "<b>")]
    page.goto(f"{client.address}&word=car&tab=neighbors")
    row(page, "c++&co#1").locator(".open").click()
    page.reload()
    expect(page.locator("#heading h1")).to_have_text("c++&co#1")


@pytest.mark.parametrize(("word", "mirrored"), [("cat", False), ("חתול", True)])
def test_a_line_runs_in_its_own_direction(visit, client, word, mirrored):
    line = visit(client, f"?word={word}&lines=word").locator("#lines li").first
    before, after = (line.locator(f"{side} > span").bounding_box()["x"] for side in (".before", ".after"))
    assert (before > after) is mirrored


def test_a_narrow_dark_screen(visit, client):
    query = "?word=cat&b.model=model&b.measure=jsd&neighbor=dog&lines=both&context=furry"
    page = visit(client, query, viewport={"width": 340, "height": 700}, color_scheme="dark")
    expect(page.locator("#lines li")).to_have_count(8)
    expect(page.locator("#why h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 246, 241)")


def test_the_printed_address_opens_a_guarded_server_with_its_options(visit, start):
    page = visit(start(start={"measure": "jsd"}, server={"allow_host": ["words.test"]}))
    page.locator(".chip").first.click()
    expect(page.locator(".measure")).to_have_text("jsd")
    assert "token" not in page.url


def test_every_kind_of_evidence(visit, start, model, space, net):
    corpus = model.with_name("corpus.txt")
    scorers = {
        "default": wk.build(corpus, tokenizer="whitespace"),
        "reduced": wk.build(corpus, window=3, dimensions=5),
        "hybrid": wk.Hybrid(space, net),
        "plain": space,
    }
    page = visit(start(scorers), "?word=cat&neighbor=dog&tab=neighbors")
    own = page.locator("#why .own.first .context").filter(has_text="wide")
    own.click()
    expect(page.locator("#lines h3")).to_contain_text(f"{wk.lines(space, 'cat', 'catish').total} lines")
    page.keyboard.press("Escape")
    expect(own).to_be_focused()
    page.get_by_label("Model").select_option("reduced")
    expect(page.locator("#why .legend")).to_contain_text("5 dimensions")
    expect(page.locator("#why span.context")).to_have_count(5)
    page.get_by_label("Model").select_option("hybrid")
    expect(page.locator("#why .reason")).to_have_text(scorers["hybrid"].explain("cat", "dog").evidence["why"])
    page.goto(page.url.replace("hybrid", "plain") + "&measure=kld&smoothing=0")
    expect(page.locator(".verdict").first).to_contain_text("distance ∞")
    expect(page.locator("#neighbors .score:not(.columns *)")).to_have_text(["∞"] * 20)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@in_both
def test_a_server_that_stops_and_comes_back(visit, start, space, review_file):
    client = start()
    page = visit(client, "?word=cat&tab=neighbors")
    row(page, "dog").get_by_label("Accept").click()
    row(page, "fox").get_by_label("Reject").click()
    expect(row(page, "fox")).to_have_attribute("data-decision", "reject")
    client.stop()
    press(page, "u")
    row(page, "dog").locator(".pick").focus()
    expect(page.locator("#failures")).to_contain_text("Not undone. The server does not answer")
    row(page, "wolf").get_by_label("Accept").click()
    expect(page.locator("#failures")).to_contain_text("Not saved: accept wolf for cat")
    row(page, "dog").locator(".open").click()
    expect(page.locator("#neighbors")).to_contain_text("does not answer")

    start(after=client)
    press(page, "/", "Enter")  # the same word again
    expect(listed(page)).to_have_text(nearest(space, "dog"))
    expect(page.locator("#map text").first).to_have_text("dog")
    press(page, "u")
    expect(page.get_by_role("status")).to_contain_text("Undone: fox for cat is undecided")
    assert wk.Review(review_file).decisions() == {("cat", "dog"): "accept"}
    expect(page.locator("#failures span").first).to_contain_text(
        "Not saved: accept wolf"
    )  # it has outlasted a success
    page.locator("#failures").get_by_text("Try again").click()
    expect(page.locator("#failures")).to_be_empty()
    assert wk.Review(review_file).accepted() == [("cat", "dog"), ("cat", "wolf")]


def test_undo_outlasts_a_reload_and_passes_over_what_was_decided_anew(visit, client, review_file):
    page = visit(client, "?word=cat&tab=neighbors")
    for word in ("dog", "fox"):
        row(page, word).get_by_label("Accept").click()
        expect(row(page, word)).to_have_attribute("data-decision", "accept")
    wk.Review(review_file).reject("cat", "fox")
    page.reload()
    expect(row(page, "fox")).to_have_attribute("data-decision", "reject")
    press(page, "Control+z")
    expect(page.get_by_role("status")).to_contain_text("decided anew")
    press(page, "Control+z")
    expect(row(page, "dog")).to_have_attribute("data-decision", "")
    assert wk.Review(review_file).decisions() == {("cat", "fox"): "reject"}


@in_both
def test_a_word_typed_after_a_click_is_looked_up_and_decides_nothing(visit, at_once, client, review_file):
    page = visit(client, "?word=cat&tab=neighbors")
    for word in ("rabbit", "car"):  # every letter of the second is a key
        page.locator("#neighbors .pick").first.click()
        at_once(page, word[:2])
        page.keyboard.type(f"{word[2:]}\n")
        expect(page.locator("#heading h1")).to_have_text(word)
    assert not review_file.exists()
    row(page, "bus").locator(".pick").click()
    press(page, "r")  # a letter by itself is a key
    expect(row(page, "bus")).to_have_attribute("data-decision", "reject")


def test_a_word_typed_after_the_keys_takes_back_what_its_letters_did(visit, at_once, client, review_file):
    page = visit(client, "?word=cat&tab=neighbors")
    search, status = page.get_by_role("combobox", name="Word", exact=True), page.get_by_role("status")
    at_once(page, ["ArrowDown", *"aarx"])  # no word starts so: the last key was a slip
    expect(search).to_have_value("aarx")
    expect(status).to_contain_text("Rejected")
    decided = dict(wk.Review(review_file).decisions())
    assert list(decided.values()) == ["accept", "accept", "reject"]
    search.blur()
    at_once(page, ["ArrowDown", *"rabbi"])
    expect(search).to_have_value("rabbi")
    expect(status).to_contain_text("what they decided is undone")
    assert wk.Review(review_file).decisions() == decided
    search.blur()
    press(page, "u")
    expect(status).to_contain_text(f"Undone: {list(decided)[-1][1]} for cat")


def test_no_choice_stays_on_unseen(visit, client, space):
    page = visit(client, "?word=cat&model=animals&measure=wup&pos=NOUN")
    expect(page.locator("summary")).to_contain_text("pos NOUN")
    press(page, "/")
    page.keyboard.type("dog\n")
    expect(page.locator("#heading h1")).to_have_text("dog")
    expect(page.get_by_label("Measure")).to_have_value("wup")
    assert "pos" not in page.url
    page.locator(".brand").click()
    chip = page.locator("#plain .chip").first
    word = chip.text_content()
    chip.click()
    expect(page).to_have_url(re.compile(rf"/\?word={word}$"))


def test_a_sketch_gives_more_and_opens_the_lines_of_one_part_of_speech(visit, start, tmp_path):
    def sentence(other, tag, relation, own):
        return f"1\t{other}\t{other}\t{tag}\t_\t_\t2\t{relation}\t_\t_\n2\tlove\tlove\t{own}\t_\t_\t0\troot\t_\t_\n\n"

    adjectives = [f"{letter}ish" for letter in "abcdefghijkl"]
    parsed = [sentence(word, "ADJ", "amod", "NOUN") for word in adjectives]
    parsed += [sentence("fans", "NOUN", "nsubj", own) for own in ("VERB", "VERB", "VERB", "NOUN")]
    (tmp_path / "love.conllu").write_text("".join(parsed * 3))
    space = wk.build(tmp_path / "love.conllu", context="syntax", min_count=1)
    page = visit(start({"syntax": space}), "?word=love")
    expect(page.locator("#sketch .pos")).to_have_text(["noun", "verb"])
    described = page.locator(".sketch > div").filter(has_text="adjectives").locator(".name")
    expect(described).to_have_count(8)
    page.get_by_text("More collocates").click()
    expect(described).to_have_count(12)
    page.locator("#sketch .context").last.click()
    expect(page.locator("#lines h3")).to_contain_text("9 lines")


def test_the_difference_of_two_words(visit, client, space):
    page, rows = visit(client, "?word=cat&neighbor=dog&tab=neighbors"), wk.sketch(space, "cat", "dog", k=8)
    for side, word in ((".first", "cat"), (".second", "dog")):
        own = [row["collocate"] for row in rows if row["goes_with"] == word]
        assert f"{word}ish" in own
        expect(page.locator(f".difference {side} .name")).to_have_text(own)
    expect(page.locator("#examples strong")).to_have_text(["cat", "cat", "dog", "dog"])


def test_a_trend_leads_to_each_period(visit, start):
    texts = {
        "1900": ["the mill grinds corn", "the wheel grinds corn"],
        "2000": ["the app runs fast", "the mill runs fast", "an app"],
    }
    periods = {name: wk.build(texts=own, window=2, min_count=1) for name, own in texts.items()}
    page = visit(start(periods, periods=list(periods)), "?word=app")
    expect(page.locator("#trend tbody td:nth-child(2)")).to_have_text(["0", "200,000"])  # 2 of 10 tokens
    page.locator("#trend").get_by_role("link", name="2000").click()
    expect(page.locator("#heading")).to_contain_text("2 occurrences")


def test_a_bookmark_to_a_model_that_is_gone(visit, client, space):
    page = visit(client, "?word=cat&tab=neighbors&model=old.wk&measure=wup&b.model=older.wk")
    expect(page.get_by_role("status")).to_contain_text("is no longer served")
    expect(listed(page)).to_have_text(nearest(space, "cat"))
    assert "model" not in page.url


def test_any_second_word_is_explained_and_decided(visit, client, review_file):
    wk.Review(review_file).accept("truck", "cat")
    page = visit(client, "?word=cat")
    page.get_by_label("Second word").fill("carr")
    press(page, "Enter")
    page.locator("#why .problem").get_by_text("car", exact=True).click()
    expect(page.locator("#contexts .route strong")).to_have_text(["cat", "pet", "animal", "thing", "car"])
    page.locator("#why").get_by_label("Reject").click()
    page.get_by_label("Second word").fill("Moggy")  # no model has it
    press(page, "Enter")
    expect(page.locator("#why")).to_be_focused()
    press(page, "a")
    expect(page.locator("#decided .name")).to_have_text(["truck", "car", "moggy"])
    expect(page.locator("#decided [data-decision=accept] .name")).to_have_text(["truck", "moggy"])
    assert wk.Review(review_file).accepted() == [("truck", "cat"), ("cat", "moggy")]


def test_a_decided_rule_is_listed_under_the_word_as_typed(visit, client, review_file):
    review_file.write_text("word\tneighbor\tdecision\tweight\nCat\tmoggy\taccept\t0.5\n")
    expect(visit(client, "?word=Cat").locator("#decided .pick")).to_have_text("moggy")


def test_a_comparison_says_when_its_lists_are_of_different_words(visit, start, tmp_path):
    def parsed(name, *words):
        rows = (
            f"1\t{w}\t{w}\t{tag}\t_\t_\t2\tnsubj\t_\t_\n2\truns\trun\tVERB\t_\t_\t0\troot\t_\t_\n\n"
            for w, tag in words
        )
        (tmp_path / name).write_text("".join(rows))
        return wk.build(tmp_path / name, context="syntax", min_count=1)

    first = parsed("a.conllu", ("cars", "NOUN"), ("vans", "NOUN"))
    second = parsed("b.conllu", ("cars", "PROPN"), ("shrek", "PROPN"))
    page = visit(start({"first": first, "second": second}), "?word=cars&b.model=second")
    expect(page.locator("#neighbors .problem")).to_contain_text(
        "second has cars only as a name (1 occurrence)"
    )


def test_the_focus_stays_in_view_on_a_phone(visit, client):
    page = visit(client, "?word=cat&tab=neighbors&lines=word", viewport={"width": 390, "height": 700})
    page.get_by_label("Close the lines").focus()
    expect(listed(page).first).to_be_visible()
    press(page, "Enter")
    expect(page.locator("#neighbors .pick").first).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#why")).to_be_focused()
    expect(page.locator("#why h2")).to_be_in_viewport()
    clipped = (
        "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).map(cell => cell.textContent)"
    )
    assert page.locator(".pick .score, .context .part").evaluate_all(clipped) == []
    press(page, "Escape")
    expect(page.locator("#neighbors .pick").first).to_be_focused()
    expect(page.locator("#neighbors .pick").first).to_be_in_viewport()
    page.goto(f"{client.address}&word=cat&neighbor=alone&tab=neighbors")
    expect(page.locator(".verdict").first).to_contain_text("no similarity")
    expect(page.locator("#why")).not_to_contain_text("= undefined")
