"""`anas label` as a real server, with a real client and a real browser."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import httpx
import pytest
from playwright.sync_api import expect

from harness.manual import DOCS, read_page
from harness.serving import serving
from tests.labelling.shop import OURS, THEIRS, read_rows, write_texts
from tests.service.labelling_server import answer_next, labelling_server, saved

MARKUP = "<img src=x onerror=alert(1)> <b>Login</b> fails on the settings page"
ARABIC = {"r1": "لا يعمل زر الدخول في الصفحة الرئيسية", "r2": "يعمل زر الدخول في الصفحة الرئيسية ببطء"}


@contextmanager
def labelling(folder, texts, **options):
    arguments = (
        "--data",
        write_texts(folder / "texts.csv", texts),
        "--out",
        folder / "labels.csv",
        "--no-browser",
    )
    with (
        serving(*arguments, verb="label", **options) as (process, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        client.process, client.url, client.out = process, url, folder / "labels.csv"
        yield client


@pytest.fixture
def client(tmp_path):
    texts = OURS | THEIRS | ARABIC | {"m1": MARKUP, "m2": MARKUP + " " + "w" * 300, "copy": MARKUP}
    with labelling_server(tmp_path / "labels.csv", write_texts(tmp_path / "texts.csv", texts)) as client:
        yield client


def test_a_script_can_label(client):
    first = client.get("/label/next").json()
    assert client.get("/label/next").json() == first
    assert first["left"]["text"] and first["left"]["fields"] == [["shelf", "top"]]
    asked = [answer_next(client) for _ in range(40)]
    assert [row[:2] for row in saved(client)] == asked and len(set(asked)) == 40
    progress = client.get("/label/next").json()["progress"]
    assert progress["same"] + progress["different"] == 40 and progress["precision"][1] > 0.7


def test_kills_lose_no_acknowledged_answer(tmp_path):
    acknowledged = []
    for delay in (0.02, 0.05, 0.08):
        with labelling(tmp_path, OURS | THEIRS) as client, suppress(httpx.TransportError):
            acknowledged.append(answer_next(client))
            threading.Timer(delay, client.process.kill).start()
            while True:
                acknowledged.append(answer_next(client))
        assert set(acknowledged) <= {row[:2] for row in saved(client)}
    assert len(set(acknowledged)) == len(acknowledged)


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("answer", {"left": "a1", "right": "zz", "answer": "same"}, 'no row with the id "zz"'),
        ("answer", {"left": "a1", "right": "a1", "answer": "same"}, "two different rows"),
        ("answer", {"left": "a1", "right": "b1", "answer": "yes"}, "'same', 'different' or 'unsure'"),
        ("confirm", {"rows": [-1, 2]}, "two or more of the rows"),
        ("take-out", {"row": 9999, "threshold": 0.5}, "no longer in a group"),
    ],
)
def test_a_bad_answer_is_told_why(client, route, body, cause):
    reply = client.post(f"/label/{route}", json=body)
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_what_another_site_could_send_changes_nothing(client):
    answer_next(client)
    body = '{"left": "a1", "right": "b9", "answer": "same"}'
    for route, content in (("answer", body), ("undo", "{}"), ("undo", "")):
        assert (
            client.post(
                f"/label/{route}", content=content, headers={"Content-Type": "text/plain"}
            ).status_code
            == 415
        )
    assert "access-control-allow-origin" not in client.options("/label/answer").headers
    assert client.get("/label/next", headers={"Host": "other.example"}).status_code == 400
    assert len(saved(client)) == 1


def test_labelling_by_keyboard(page, client):
    page.goto(client.url)
    for count, key in enumerate("sdu", 1):
        shown = client.get("/label/next").json()
        expect(page.locator("#pair .text")).to_have_text([shown[side]["text"] for side in ("left", "right")])
        marks = [run for side in ("left", "right") for run, differs in shown[side]["marks"] if differs]
        assert page.locator("mark").all_text_contents() == marks and "top" in page.inner_text("#pair dl")
        page.keyboard.press(key)
        expect(page.locator("#counts")).to_contain_text(f"{count} answer")
    assert [row[2] for row in saved(client)] == ["1", "0", ""]
    page.keyboard.press("z")
    expect(page.locator("#pair .text").first).to_have_text(shown["left"]["text"])
    assert len(saved(client)) == 2


def test_an_answer_that_was_not_saved_stays_on_the_screen(page, client):
    page.goto(client.url)
    expect(page.locator("#counts")).to_contain_text("0 answers")
    before = page.inner_text("#pair")
    page.route("**/answer", lambda route: route.abort())
    page.get_by_role("button", name="Same").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    assert page.inner_text("#pair") == before


def test_answers_are_listed_as_text_and_can_be_corrected(page, client):
    for left, right in (("r1", "r2"), ("m1", "m2")):
        client.post("/label/answer", json={"left": left, "right": right, "answer": "same"})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{client.url}/#answers")
    expect(page.locator("#given .text").first).to_have_text(MARKUP)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 27)"
    arabic = page.locator("#given > li").last
    assert arabic.locator(".text").first.evaluate("text => getComputedStyle(text).direction") == "rtl"
    arabic.get_by_role("button", name="Different").press("Enter")
    expect(page.locator("#given [aria-pressed=true]")).to_have_text(["Same", "Different"])
    assert saved(client) == [("m1", "m2", "1"), ("r1", "r2", "0")]


def test_reviewing_groups(page, client, tmp_path):
    for _ in range(30):
        answer_next(client)
    page.goto(client.url)
    page.get_by_role("link", name="Review groups").click()
    expect(page.locator("#groups > li")).to_have_count(20)
    # The counts follow a dragged slider with no request.
    counts = {round(100 * each[0]): each[1:] for each in client.get("/label/groups").json()["counts"]}
    drag = "(slider, value) => { slider.value = value; slider.dispatchEvent(new Event('input')); }"
    for percent in (99, 50):
        page.locator("#threshold").evaluate(drag, percent / 100)
        assert page.inner_text("#outcome").startswith("{} groups with {} rows.".format(*counts[percent]))
    page.locator("#threshold").dispatch_event("change")
    for name, label in (("Confirm", "1"), ("Take out", "0")):
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        with page.expect_response("**/groups*"):
            page.get_by_role("button", name=name).first.click()
        assert (read_rows(client.out)[-1]["origin"], saved(client)[-1][2]) == ("reviewed", label)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the deduplicated file").click()
    kept = {row["id"] for row in read_rows(started.value.path())}
    assert "copy" not in kept and "m1" in kept
    assert f"removes {len(OURS) * 2 + 5 - len(kept)} rows" in page.inner_text("#outcome")


def test_a_token_guards_the_texts_and_the_page_asks_for_it(browser, tmp_path):
    with labelling(tmp_path, ARABIC, env=os.environ | {"ANAS_TOKEN": "made-up"}) as client:
        assert client.get("/label/next", headers={"Authorization": "Bearer wrong"}).status_code == 401
        (page := browser.new_page()).goto(client.url)
        page.get_by_label("The token").fill("made-up")
        page.keyboard.press("Enter")
        expect(page.locator("#pair")).to_contain_text(ARABIC["r1"])
        page.keyboard.press("d")
        expect(page.locator("#question")).to_have_text("There is nothing left to ask")


def test_right_to_left_texts_in_the_dark_with_no_other_host(page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.emulate_media(color_scheme="dark")
    with labelling(tmp_path, ARABIC) as client:
        page.goto(client.url)
        expect(page.locator("mark")).to_have_count(2)
        # The first word of the one, and the last of the other.
        first, last = (page.locator("mark", has_text=word) for word in ("لا", "ببطء"))
        text = page.locator("#pair .text", has=first).bounding_box()
        assert first.bounding_box()["x"] > text["x"] + 0.8 * text["width"]
        assert last.evaluate("mark => getComputedStyle(mark).backgroundColor") == "rgb(107, 83, 16)"
        # On an Arabic keyboard, this is the key that is D elsewhere.
        page.dispatch_event("body", "keydown", {"key": "ي", "code": "KeyD"})
        expect(page.locator("#counts")).to_contain_text("1 different")
    assert all(url.startswith(client.url) for url in requested)


@pytest.mark.slow
def test_the_manuals_commands_lead_from_no_labels_to_a_model(tmp_path):
    manual = read_page("labelling.md")
    shutil.copytree(DOCS.parent / "examples", tmp_path / "examples")
    label, search, doubts = map(shlex.split, re.findall(r"^    anas (.*)", manual, re.M)[:3])
    [script] = re.findall(r"```python\n(.*?)```", manual, re.S)

    def is_duplicate(*texts):
        return len({frozenset(re.findall(r"\b[A-Z]\w+|how|what", text[1:])) for text in texts}) == 1

    with serving(*label[1:], "--no-browser", verb="label", cwd=tmp_path) as (_, url):
        exec(script, {"url": url, "is_duplicate": is_duplicate})
        last = httpx.get(f"{url}/label/next", trust_env=False).json()
        unsure = {side: last[side]["id"] for side in ("left", "right")} | {"answer": "unsure"}
        httpx.post(f"{url}/label/answer", json=unsure, trust_env=False).raise_for_status()
    assert len(read_rows(tmp_path / "labels.csv")) == 201

    def run(*arguments):
        return json.loads(
            subprocess.check_output([sys.executable, "-m", "anas", *arguments, "--json"], cwd=tmp_path)
        )

    run(*search, "--time", "none", "--candidates", "1", "--families", "trees", "--no-baselines")
    rows = run(*doubts)["rows"]
    assert len(rows) == 50 and {row["basis"] for row in rows} == {"held out"}
