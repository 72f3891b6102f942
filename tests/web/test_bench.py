"""The review bench, in headless Chromium. The whole flows run in Firefox too."""

import re
from pathlib import Path
from threading import Event

import pytest
import rdflib
from playwright.sync_api import expect

import wordkin as wk
from wordkin.runtime.progress import stage

in_both = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

PROPOSED = """word\tneighbor\tdecision\trelation\tconfidence
car\ttruck\t\tsibling\t0.5
cat\tdog\t\tsibling\t0.9
dog\tcat\t\tsibling\t0.9
fox\twolf\t\tsynonym\t0.7
bus\tvan\t\tsynonym\t0.2
mouse\tsupercalifragilistic\t\tsynonym\t0.1
"""
BEST_FIRST = ["cat ⇄ dog", "fox → wolf", "car → truck", "bus → van", "mouse → supercalifragilistic"]


def names(page):
    return page.locator("#worklist .name")


def selected(page):
    return page.locator("#worklist .pick[aria-current=true] .name")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@in_both
def test_a_review_from_the_keyboard(visit, client, review_file):
    review_file.write_text(PROPOSED)
    page = visit(client, "?page=review")
    expect(names(page)).to_have_text(BEST_FIRST)
    expect(page.locator("#row h2")).to_have_text("cat and dog")
    expect(page.locator("#row")).to_contain_text("90%")
    first = names(page).first.element_handle()
    press(page, "a", "r", "b")
    expect(page.locator("#tally")).to_contain_text("2 of 5 pairs left")
    expect(page.get_by_role("status")).to_contain_text("Accepted truck for car, in both directions")
    both = [("cat", "dog"), ("dog", "cat"), ("car", "truck"), ("truck", "car")]
    assert wk.Review(review_file).decisions() == dict.fromkeys(both, "accept") | {("fox", "wolf"): "reject"}
    press(page, "u")
    expect(selected(page)).to_have_text("car → truck")
    assert wk.Review(review_file).accepted() == both[:2]

    wk.Review(review_file).reject("bus", "van")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#worklist [data-decision=reject] .name")).to_have_text(["fox → wolf", "bus → van"])
    expect(page.locator("#tally small")).to_have_text(["2", "1", "2", "5"])
    assert first.evaluate("name => name.isConnected")  # nothing was drawn anew

    press(page, "j", "j")
    for leave in (page.reload, lambda: (press(page, "o"), page.wait_for_url("**word=mouse"), page.go_back())):
        leave()
        expect(names(page)).to_have_text(["car ⇄ truck", BEST_FIRST[-1]])
        expect(page.locator("#worklist .pick").last).to_be_focused()
    expect(page.locator("#why")).to_contain_text("supercalifragilistic is not in the model")
    page.locator(".brand").click()
    page.get_by_role("link", name="Review").click()
    expect(selected(page)).to_have_text(BEST_FIRST[-1])

    press(page, "4")
    expect(names(page)).to_have_count(5)
    page.get_by_label("Relation").select_option("synonym")
    expect(names(page)).to_have_count(3)
    page.get_by_label("Find in the review").fill("WOL")
    expect(names(page)).to_have_text(["fox → wolf"])
    press(page, "Enter", "c")
    expect(page.locator("#worklist .neighbor")).to_have_attribute("data-decision", "")


def test_an_answer_that_a_decision_overtakes_is_not_believed(visit, hold, client, review_file):
    review_file.write_text(PROPOSED)
    page = visit(client, "?page=review")
    wk.Review(review_file).reject("bus", "van")
    old = hold(page, "decisions")
    page.evaluate("dispatchEvent(new Event('focus'))")
    old.wait()
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("Accepted dog for cat")
    old.release()
    expect(page.locator("#worklist [data-decision=reject] .name")).to_have_text(["bus → van"])
    expect(page.locator("#tally small")).to_have_text(["3", "1", "1", "5"])
    expect(page.locator("#worklist [data-decision=accept] .name")).to_have_text(["cat ⇄ dog"])


def test_the_tally_follows_directions_that_join(visit, client, review_file):
    review_file.write_text("word\tneighbor\tdecision\ncat\tdog\taccept\ndog\tcat\t\n")
    page = visit(client, "?page=review")
    expect(page.locator("#tally small")).to_have_text(["1", "1", "0", "2"])
    press(page, "a")
    expect(page.locator("#tally small")).to_have_text(["0", "1", "0", "1"])
    press(page, "u")
    expect(page.locator("#tally small")).to_have_text(["1", "1", "0", "2"])


def test_a_list_on_its_way_neither_takes_keys_nor_moves_the_place(visit, hold, at_once, client, review_file):
    review_file.write_text(PROPOSED)
    page = visit(client, "?page=review&word=fox&neighbor=wolf")
    accepted = hold(page, "worklist")
    at_once(page, "2a")
    accepted.wait()
    page.go_back()
    accepted.release()
    page.wait_until_drawn()
    expect(selected(page)).to_have_text("fox → wolf")
    at_once(page, "rua")  # the last is meant for the row that the undo has yet to select
    expect(page.get_by_role("status")).to_contain_text("Undone: wolf for fox")
    press(page, "b")
    expect(page.get_by_role("status")).to_contain_text("Accepted wolf for fox, in both")
    assert wk.Review(review_file).accepted() == [("fox", "wolf"), ("wolf", "fox")]


def test_a_proposal_that_ends_late_leaves_the_page_alone(visit, hold, client):
    page = visit(client, "?page=review&tool=propose")
    page.get_by_label("What").select_option("neighbors")
    proposal = hold(page, "propose")
    page.get_by_text("Add to the review").click()
    page.get_by_role("combobox", name="Word", exact=True).fill("cat")
    press(page, "Enter")
    expect(page.locator("#heading h1")).to_have_text("cat")
    outcome = hold(page, "progress")
    proposal.release()
    outcome.release()
    page.get_by_text("40 occurrences").click()
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Propose").click()
    expect(page.locator(".outcome")).to_contain_text("Added 100 pairs")


def test_proposals_are_made_from_the_page(visit, start, tuned, review_file):
    page = visit(start({"default": tuned}), "?page=review")
    expect(page.locator("#worklist")).to_contain_text("Nothing yet")
    press(page, "p")
    page.get_by_label("For these words").fill("cat\n")
    page.get_by_text("Add to the review").click()
    expect(page.locator(".outcome")).to_contain_text("Added 5 pairs")
    expect(names(page)).to_have_text([f"cat → {word}" for word, _ in tuned.synonyms("cat", 5)])


def test_the_keys_run_on_from_page_to_page(visit, client, review_file):
    rules = "".join(f"typo{n}\tcat\t\t0.5\t{n}\n" for n in range(150))
    review_file.write_text(f"word\tneighbor\tdecision\tweight\tqueries\n{rules}")
    page = visit(client, "?page=review&word=typo99&neighbor=cat")
    expect(page.locator("#row")).to_contain_text("queries touched99")
    press(page, "r")
    expect(selected(page)).to_have_text("typo100 → cat")
    expect(page.locator("#tally")).to_contain_text("149 of 150 pairs left")
    expect(page.locator("#worklist .pick[aria-current=true]")).to_be_focused()
    press(page, "j")
    expect(page.locator(".pages")).to_contain_text("101 to 149 of 149")


@in_both
def test_a_bench_whose_server_stops(visit, start, review_file):
    review_file.write_text(PROPOSED)
    client = start()
    page = visit(client, "?page=review")
    expect(page.locator("#row h2")).to_have_text("cat and dog")
    client.stop()
    press(page, "r")
    expect(page.locator("#failures")).to_contain_text("Not saved: reject dog for cat")
    expect(page.locator("#why")).to_contain_text("does not answer")
    expect(page.locator("#tally")).to_contain_text("5 of 5")
    start(after=client)
    press(page, "a")
    expect(page.locator("#row h2")).to_have_text("car and truck")
    page.locator("#failures").get_by_text("Try again").click()
    expect(page.locator("#tally")).to_contain_text("3 of 5")
    expect(page.locator("#failures")).to_be_empty()


def test_an_export_is_of_the_chosen_model_and_says_what_it_left_out(visit, start, space, net, review_file):
    review_file.write_text("word\tneighbor\tdecision\ncat\tdog\taccept\nbus\tvan\taccept\n")
    page = visit(start({"hybrid": wk.Hybrid(space, net), "animals": net}), "?word=cat&model=animals")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Export").click()
    page.get_by_label("Format").select_option("skos")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    graph = rdflib.Graph().parse(Path(download.value.path()), format="turtle")
    related = graph.objects(
        graph.value(None, rdflib.SKOS.prefLabel, rdflib.Literal("cat")), rdflib.SKOS.related
    )
    assert "ferret" in {
        str(graph.value(each, rdflib.SKOS.prefLabel)) for each in related
    }  # the model lacks it
    expect(page.locator(".outcome")).to_contain_text("Neighbours from animals, scoring: path")
    expect(page.locator(".outcome")).to_contain_text(re.compile("Left out 1 unknown .* 'bus'"))


def test_an_export_shows_its_progress_and_its_failure(visit, client, monkeypatch):
    seen = Event()

    def slow_export(*arguments, **options):
        with stage("Finding neighbours", 10) as advance:
            advance(3)
            seen.wait(300)
        raise wk.WordkinError("The disk is full.")

    monkeypatch.setattr(wk, "export", slow_export)
    page = visit(client, "?page=review&tool=export")
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".outcome progress")).to_have_attribute("value", "3")
    seen.set()
    expect(page.locator(".outcome")).to_have_text("The disk is full.")


def test_a_phone_breaks_no_word_and_covers_no_row(visit, client, review_file):
    review_file.write_text(PROPOSED)
    page = visit(client, "?page=review", viewport={"width": 390, "height": 700})
    names(page).first.wait_for()
    assert set(
        page.locator("#worklist .term").evaluate_all("all => all.map(w => w.getClientRects().length)")
    ) == {1}
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    page_box, foot = page.locator("#word").bounding_box(), page.locator(".foot").bounding_box()
    assert page_box["y"] + page_box["height"] <= foot["y"] + 0.5
    press(page, "Enter")
    expect(page.locator("#row")).to_be_focused()
    expect(page.locator("#row h2")).to_be_in_viewport()
