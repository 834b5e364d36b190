"""The service's page, in a real browser."""

import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from anas.index.index import Index
from anas.service.schemas import MAX_TEXT_CHARACTERS
from harness.serving import serving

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
