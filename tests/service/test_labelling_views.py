"""What the labelling page shows, and what it downloads."""

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from anas.labelling.estimate import count_by_step, estimate
from harness.serving import serving
from tests.labelling.shop import OURS, THEIRS, write_texts
from tests.service.labelling_server import answer, labelling_server
from tests.service.pages import idle

FORMULA = "id;text;Größe\r\n1;=SUM(A1) is wrong;1,5\r\n2;=SUM(A1) is wrong;2,5\r\n3;Printing hangs;3\r\n"
DEDUPLICATED = "id;text;Größe\r\n1;=SUM(A1) is wrong;1,5\r\n3;Printing hangs;3\r\n"


@pytest.fixture
def serve(tmp_path):
    return lambda texts: labelling_server(tmp_path / "labels.csv", write_texts(tmp_path / "texts.csv", texts))


@pytest.fixture
def client(serve):
    with serve(OURS | THEIRS) as client:
        yield client


def test_a_corrected_answer_stays_where_it_is_and_answers_can_be_searched(page, client):
    for number in range(25):
        answer(client, f"a{number}", f"b{number}", "same")
    page.goto(f"{client.url}/#answers")
    idle(page).get_by_role("button", name="Next").click()
    cards = page.locator("#given > li")
    expect(cards).to_have_count(5)
    before = cards.all_inner_texts()
    cards.nth(2).get_by_role("button", name="Different").click()
    expect(cards.nth(2).locator("[aria-pressed=true]")).to_have_text("Different")
    assert cards.all_inner_texts() == before
    # The letters of the shortcuts are only letters here.
    page.get_by_label("Search").press_sequentially("z")
    expect(cards).to_have_text(["There are none."])
    page.get_by_label("Search").fill("TOASTER acme")
    expect(cards).to_have_count(3)
    expect(cards.last).to_contain_text(OURS["a3"])
    assert client.get("/label/next").json()["progress"]["different"] == 1


def test_contradicted_answers_can_be_listed_alone(page, client):
    for left, right, word in (("a1", "b1", "different"), ("a1", "a2", "same"), ("a2", "b1", "same")):
        answer(client, left, right, word)
    page.goto(f"{client.url}/#answers")
    page.get_by_label("Only the 1 answer that later ones contradict").check()
    expect(page.locator("#given [aria-pressed=true]")).to_have_text(["Different"])


def test_a_reload_keeps_the_threshold(page, client):
    page.goto(f"{client.url}/#review")
    idle(page).locator("#threshold").fill("0.25")
    outcome = idle(page).inner_text("#outcome")
    page.reload()
    assert (idle(page).inner_text("#chosen"), page.inner_text("#outcome")) == ("0.25", outcome)


def test_columns_are_whole_titles_stand_apart_and_emoji_are_marked(page, tmp_path):
    notes = "word " * 100 + "the end"
    source = tmp_path / "texts.csv"
    rows = [f"1,Login,It works for me 👍🏽,{notes}", "2,Login,It works for me too 👎,"]
    source.write_text("\n".join(["id,title,description,status", *rows]), encoding="utf-8")
    with labelling_server(tmp_path / "labels.csv", source) as client:
        page.goto(client.url)
        assert set(idle(page).locator("mark").all_inner_texts()) == {"👍🏽", "too 👎"}
    assert notes in page.inner_text("#pair")
    assert "Login\nIt works for me 👍🏽" in page.locator("#pair .text").all_inner_texts()


def test_confirming_part_of_a_large_group_shows_and_leads_to_the_rest(page, serve):
    with serve(dict.fromkeys(map(str, range(70)), "The disk is full")) as client:
        page.goto(f"{client.url}/#review")
        page.get_by_role("button", name="Confirm the 50 shown").click()
        expect(page.locator("#done")).to_have_text("Confirmed 50 rows as the same.")
        expect(page.locator("#groups .heading")).to_contain_text("70 rows, 50 of them confirmed")
        idle(page).get_by_role("button", name="Confirm the 50 shown").click()
        expect(page.locator("#groups .tag")).to_have_text("Confirmed")


@pytest.mark.parametrize(("answers", "interval"), [(30, "90% to 100%"), (1000, "99% to 100%")])
def test_an_estimate_never_claims_certainty(page, client, answers, interval):
    labels = np.arange(answers) % 2
    logits = np.where(labels, 4.0, -4.0)
    reply = client.get("/label/next").json()
    reply["progress"] |= estimate(count_by_step(4 * logits), 0, logits, labels)._asdict()
    page.route("**/next", lambda route: route.fulfill(json=reply))
    page.goto(client.url)
    assert idle(page).inner_text("#estimate").count(interval) == 2


@pytest.mark.parametrize(
    ("encoding", "delimiter", "name"),
    [("utf-8", ";", "deduplicated.csv"), ("utf-16", "\t", "deduplicated.tsv")],
)
def test_the_download_has_the_files_own_form(page, tmp_path, encoding, delimiter, name):
    source = tmp_path / "texts.txt"
    source.write_bytes(FORMULA.replace(";", delimiter).encode(encoding))
    with labelling_server(tmp_path / "labels.csv", source) as client, page.expect_download() as started:
        page.goto(f"{client.url}/#review")
        idle(page).get_by_role("button", name="Download").click()
    expected = DEDUPLICATED.replace(";", delimiter).replace("=", "'=").encode(encoding)
    assert (started.value.suggested_filename, started.value.path().read_bytes()) == (name, expected)


def test_an_exact_download_adds_no_apostrophe(tmp_path):
    (tmp_path / "texts.csv").write_bytes(FORMULA.encode())
    with serving("--data", "texts.csv", "--exact", "--no-browser", verb="label", cwd=tmp_path) as (_, url):
        assert httpx.get(f"{url}/label/download", trust_env=False).text == DEDUPLICATED


def test_a_question_and_a_group_show_their_reasons_with_the_deciding_words(page, serve):
    texts = {"1": "Kessa <i>kettle KX-200 steel", "2": "Kessa <i>kettle KX200 chrome"}
    with serve(texts) as client:
        page.goto(client.url)
        expect(idle(page).locator("#why")).to_contain_text("same code KX")
        expect(page.locator("#why")).to_contain_text("<i>kettle")
        assert sorted(page.locator("#pair .text").all_inner_texts()) == sorted(texts.values())
        assert sorted(page.locator("#pair mark u.against").all_inner_texts()) == ["chrome", "steel"]
        page.goto(f"{client.url}/#review")
        idle(page).locator("#threshold").fill("0.05")
        expect(page.locator("#groups .reason")).to_contain_text(["same code KX"])
        expect(page.locator("#groups u.for")).to_contain_text(["Kessa", "KX"])
        expect(page.locator("main i")).to_have_count(0)
