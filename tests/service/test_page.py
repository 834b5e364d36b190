"""The service's page, in a real browser."""

import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

import anas
from anas.cli import main
from anas.index.index import Index
from anas.service.schemas import MAX_TEXT_CHARACTERS
from harness.serving import serving
from tests.samples import graded_model

MODEL = Path(__file__).parents[1] / "model/format-1"
LONG = "The login page is blank <img src=x onerror=alert(1)>\nSteps:\n" + "w" * 400 + "\nThe last line"
TICKETS = {"A-1": LONG, "A-2": "The export of invoices fails", "A-3": "The export of photos is very slow"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    Index.build(index := tmp_path_factory.mktemp("index"), list(TICKETS.values()), ids=list(TICKETS))
    with serving(MODEL, "--index", index) as started:
        yield started


@pytest.fixture
def url(service):
    return service[1]


def submit(page, form, **texts):
    for name, text in texts.items():
        page.locator(f"[name={name}]").evaluate("(field, text) => { field.value = text; }", text)
    page.click(f"#{form} > button")
    return page.locator(f"#{form} .answer")


def test_a_match_keeps_its_line_breaks_and_opens_whole(page, url):
    page.goto(url)
    first = submit(page, "query", text="login page is blank").locator("li").first
    assert first.locator(".text").inner_text().startswith(LONG[:100])
    assert "The last line" not in first.inner_text()
    first.get_by_role("button", name=f"Show all {len(LONG)} characters").click()
    assert first.locator(".text").inner_text() == LONG


def test_a_title_stands_apart_from_its_description(page, tmp_path):
    source = tmp_path / "tickets.csv"
    source.write_text("id,title,description\n1,Login,It is blank since Monday\n2,Export,It takes an hour\n")
    with pytest.raises(SystemExit):
        main(["index", "--data", str(source), "--out", str(tmp_path / "index"), "--encoder", "none"])
    with serving(tmp_path / "index") as (_, url):
        page.goto(url)
        first = submit(page, "query", text="login is blank").locator("li").first
        assert first.locator(".text").inner_text() == "Login\nIt is blank since Monday"


def test_texts_that_the_service_cannot_judge_are_explained(page, url):
    page.goto(url)
    too_long = "The first text has 200,000 characters, and the service takes at most 100,000."
    expect(submit(page, "compare", left="word " * 40_000)).to_have_text(too_long)
    expect(submit(page, "compare", left="a", right=" \u200b")).to_have_text("The second text is empty.")
    expect(submit(page, "query", text=" ")).to_have_text("The text is empty.")
    longest = ("word " * MAX_TEXT_CHARACTERS)[:MAX_TEXT_CHARACTERS]
    expect(submit(page, "compare", right=longest)).to_contain_text("Probability")


def test_a_paused_service_shows_as_busy_and_its_answer_still_comes(page, service):
    process, url = service
    page.clock.install()
    page.goto(url)
    process.send_signal(signal.SIGSTOP)
    try:
        expect(answer := submit(page, "compare")).to_have_text("Working…")
        expect(page.locator("#compare > button")).to_be_disabled()
        page.clock.fast_forward(6000)
        expect(answer).to_contain_text("slow to answer")
    finally:
        process.send_signal(signal.SIGCONT)
    expect(answer).to_contain_text("Probability")
    expect(page.locator("#compare > button")).to_be_enabled()


@pytest.mark.parametrize("failure", [{"status": 500, "body": "Oops"}, None])
def test_the_lookup_survives_a_failed_health_check(page, url, failure):
    page.route("**/health", lambda route: route.fulfill(**failure) if failure else route.abort())
    page.goto(url)
    expect(page.get_by_role("alert")).to_contain_text("did not report its state")
    expect(submit(page, "query", text="export of invoices")).to_contain_text("A-2")


def test_a_long_match_closes_from_anywhere_and_stays_in_sight(page, tmp_path):
    Index.build(tmp_path, [f"Export fails {word}\n" + "A line of the log\n" * 200 for word in ("a", "b")])
    with serving(tmp_path) as (_, url):
        page.goto(url)
        items = submit(page, "query", text="export fails").locator("li")
        for item in (items.last, items.first):
            button = item.get_by_role("button", name="Show all")
            button.scroll_into_view_if_needed()
            place = page.evaluate("scrollY")
            button.click()
            page.evaluate("new Promise(requestAnimationFrame)")
            assert page.evaluate("scrollY") == place
    page.evaluate("scrollTo(0, 2500)")
    button = items.first.get_by_role("button")
    expect(button).to_be_in_viewport()
    button.click()
    expect(items.first.locator(".text")).to_be_in_viewport(ratio=0.9)


def test_an_index_with_groups_names_the_group_or_that_none_matches(page, tmp_path):
    examples = {"I forgot my password": "<b>account</b>", "Where is my parcel?": "delivery"}
    Index.build(tmp_path, list(examples), groups=list(examples.values()))
    with serving(tmp_path) as (_, url):
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_have_text("Was it asked before?")
        answer = submit(page, "query", text="I forgot my password!")
        expect(answer.locator(".verdict")).to_have_text("Group: <b>account</b>")
        submit(page, "query", text="Where is the nearest museum of modern art?")
        expect(answer.locator(".verdict")).to_have_text("No group matches")
        expect(answer.locator("li").first).to_contain_text("group delivery")


def test_a_probability_and_its_bar_are_named(page, url):
    page.goto(url)
    expect(
        submit(page, "compare").get_by_role("progressbar", name="Probability of a duplicate")
    ).to_be_visible()


def test_a_graded_model_answers_on_its_scale(page, tmp_path):
    model = graded_model(tmp_path / "model")
    index = Index.build(tmp_path / "index", [TICKETS["A-2"]], model=model)
    texts = TICKETS["A-2"], TICKETS["A-3"]
    [score] = index.model.score([texts])
    with serving(tmp_path / "index") as (_, url):
        page.goto(url)
        compared = submit(page, "compare", left=texts[0], right=texts[1])
        for answer in (compared, submit(page, "query", text=texts[1])):
            expect(answer).to_contain_text(f"Score: {score:.3f} on a scale from 1 to 5")
            assert "robability" not in answer.inner_text()


def test_the_page_follows_an_index_that_goes_missing_comes_back_and_grows(page, tmp_path):
    folder = tmp_path / "index"
    index = Index.build(folder, list(TICKETS.values()))
    with serving(folder) as (_, url):
        folder.rename(tmp_path / "away")
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text(str(folder))
        expect(submit(page, "query", text="export")).to_contain_text(str(folder))
        (tmp_path / "away").rename(folder)
        expect(submit(page, "query", text="export")).to_contain_text("invoices")
        expect(page.locator("#health")).to_be_empty()
        index.add(["Printing hangs"])
        submit(page, "query", text="printing")
        expect(page.locator("#indexed")).to_have_text("among the 4 in the index")


def test_a_token_of_any_letters_is_asked_for_and_a_wrong_one_is_named(page):
    token = "воздух"
    with serving(MODEL, env=os.environ | {"ANAS_TOKEN": token}) as (_, url):
        page.goto(url)
        expect(page.locator("pre")).to_contain_text("Authorization: Bearer $ANAS_TOKEN", use_inner_text=True)
        answer = submit(page, "compare")
        for typed, outcome in ((f"“{token}”", "That token is wrong"), (token, "Probability")):
            expect(page.get_by_label("token")).to_be_focused()
            page.keyboard.insert_text(typed)
            page.keyboard.press("Enter")
            expect(answer).to_contain_text(outcome)
        with page.expect_response("**/openapi.json") as followed:
            page.get_by_role("link", name="openapi.json").click()
        assert followed.value.ok
        page.go_back()


def test_a_match_shows_its_reason_and_its_deciding_words_as_text(page, tmp_path):
    Index.build(tmp_path, ["😀 Refund order 48213 <i>xy " + "and so on " * 40, TICKETS["A-2"]])
    with serving(tmp_path) as (_, url):
        page.goto(url)
        first = submit(page, "query", text="😀 Refund order 77950 <i>xy").locator("li").first
        expect(first.locator(".reason")).to_contain_text("<i>xy")
        expect(first.locator(".reason")).to_contain_text("number differs: 77950 vs 48213")
        expect(first.locator("u.against").first).to_have_text("48213")
        expect(first.locator("u.for")).to_contain_text(["Refund", "order"])
        expect(first.locator("i")).to_have_count(0)


def test_a_comparison_shows_the_deciding_words_and_the_votes(page, url):
    texts = "How do I learn <b chess?", "Can I master chess " + "w" * 90
    found = anas.load(MODEL).explain(*texts)
    page.goto(url)
    answer = submit(page, "compare", left=texts[0], right=texts[1])
    words, votes = answer.locator("table").first, answer.locator("table").last
    expect(words.locator("td:first-child")).to_have_text([each.word for each in found.words])
    expect(votes.locator("td:first-child")).to_have_text(["member-1", "member-2", "intercept"])
    expect(answer.locator(".text")).to_have_text(list(texts))
    assert sorted(answer.locator("u.for").all_inner_texts()) == sorted(
        each.word for each in found.words if each.effect > 0
    )
    expect(answer.locator(".text b, table b")).to_have_count(0)
