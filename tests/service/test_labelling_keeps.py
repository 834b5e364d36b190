"""No answer is lost or given to other texts, whatever the tabs and a spreadsheet do."""

import pytest
from playwright.sync_api import expect

from tests.labelling.shop import OURS, THEIRS, read_rows, write_rows, write_texts
from tests.service.labelling_server import answer, answer_next, download, groups, labelling_server, saved
from tests.service.pages import idle

TICKETS = {
    "1": "The login page is blank",
    "2": "The login page stays blank for me",
    "3": "Export to PDF is slow",
    "4": "Export to PDF is very slow today",
}
RECIPES = {
    "1": "Bake the bread for an hour",
    "2": "Soak your lentils overnight",
    "3": "Whisk three eggs with sugar",
    "4": "Whisk three eggs with brown sugar first",
}


@pytest.fixture
def serve(tmp_path):
    def serve(*tables, **options):
        paths = [write_texts(tmp_path / f"{n}.csv", texts) for n, texts in enumerate(tables)]
        return labelling_server(tmp_path / "labels.csv", *paths, **options)

    return serve


@pytest.fixture
def client(serve):
    with serve(OURS | THEIRS) as client:
        yield client


def members(client, threshold):
    return [{row["id"]: row["row"] for row in group["rows"]} for group in groups(client, threshold)]


def take_out(client, row, threshold):
    client.post("/label/take-out", json={"row": row, "threshold": threshold}).raise_for_status()


def test_answers_do_not_pass_to_another_file_with_the_same_ids(serve):
    with serve(TICKETS) as client:
        answer(client, "1", "2", "same")
    with serve(RECIPES) as client:
        assert download(client, 0.99) == list(RECIPES)
        answer(client, "1", "2", "different")
        assert [row["text1"] for row in read_rows(client.out)] == [TICKETS["1"], RECIPES["1"]]
    with serve(TICKETS) as client:
        assert download(client, 0.99) == ["1", "3", "4"]


def test_a_stale_tab_saves_nothing_for_other_texts(page, serve):
    with serve(TICKETS) as client:
        page.goto(client.url)
        expect(page.locator("#counts")).to_contain_text("0 answers")
    with serve(RECIPES, port=client.base_url.port) as client:
        page.get_by_role("button", name="Same").click()
        expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
        expect(page.locator("#pair")).to_contain_text("Whisk")
        assert not client.out.exists()


@pytest.mark.parametrize("while_stopped", [False, True])
def test_an_old_copy_that_is_written_back_brings_its_edits_and_loses_nothing(serve, while_stopped):
    with serve(OURS | THEIRS) as client:
        for _ in range(10):
            answer_next(client)
        copy = read_rows(client.out)
        for _ in range(30):
            answer_next(client)
        expected = saved(client)
        copy = [{"note": "checked"} | row for row in copy]
        copy[2]["label"] = ""
        expected[2] = (*expected[2][:2], "")
        del copy[4], expected[4]
        if not while_stopped:
            write_rows(client.out, copy[::-1], delimiter=";")
    if while_stopped:
        write_rows(client.out, copy[::-1], delimiter=";")
    with serve(OURS | THEIRS) as client:
        assert client.get("/label/answers").json()["total"] == 39
        assert saved(client) == expected
        assert [row["note"] for row in read_rows(client.out)] == ["checked"] * 9 + [""] * 30


def test_undo_leaves_earlier_and_imported_labels_alone(page, serve, tmp_path):
    earlier = tmp_path / "earlier.csv"
    earlier.write_text(f"text1,text2,label\n{TICKETS['3']},{TICKETS['4']},1\nA cat,A dog,0\n")
    with serve(TICKETS) as client:
        answer(client, "1", "2", "same")
    with serve(TICKETS, imports=[earlier]) as client:
        page.goto(client.url)
        idle(page).get_by_role("button", name="Undo").click()
        expect(page.get_by_role("alert")).to_contain_text("nothing to undo")
        assert len(saved(client)) == 3


def test_a_tab_undoes_its_own_answer_and_names_it(page, browser, client):
    page.goto(client.url)
    idle(page).keyboard.press("s")
    idle(page).reload()
    with browser.new_page() as other:
        other.goto(client.url)
        idle(other).keyboard.press("d")
        idle(other)
    ours, theirs = saved(client)
    idle(page).keyboard.press("z")
    expect(page.locator("#done")).to_contain_text(f"Undone: Same for “{(OURS | THEIRS)[ours[0]]}”")
    assert saved(client) == [theirs]


def test_two_tabs_do_not_overwrite_each_other(page, browser, client):
    page.goto(client.url)
    idle(page)
    with browser.new_page() as other:
        other.goto(client.url)
        idle(other).keyboard.press("s")
        idle(other)
    page.keyboard.press("d")
    expect(page.get_by_role("alert")).to_contain_text("in another tab")
    expect(page.locator("#counts")).to_contain_text("1 same, 0 different")


def test_undo_does_not_take_back_what_another_tab_has_corrected(client):
    answer(client, "a1", "b1", "same", tab="ours")
    answer(client, "a1", "b1", "different", tab="theirs")
    assert client.post("/label/undo", json={"tab": "ours"}).status_code == 409
    assert saved(client) == [("a1", "b1", "0")]


@pytest.mark.parametrize(
    ("view", "name"),
    [
        ("label", "Same"),
        ("review", "Confirm"),
        ("review", "Take out"),
        ("answers", "Unsure"),
        ("label", "Undo"),
    ],
)
def test_a_double_click_is_one_change(page, client, view, name):
    for _ in range(12):
        answer_next(client)
    page.goto(f"{client.url}/#{view}")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    # A quick server has drawn the next item before the second click.
    for count in (1, 2):
        idle(page).get_by_role("button", name=name).first.hover()
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
    idle(page)
    assert len(posts) == 1


@pytest.mark.parametrize("tables", [[OURS | THEIRS], [OURS, THEIRS]], ids=["one file", "two files"])
def test_a_row_that_is_taken_out_stands_alone_until_a_person_joins_it(serve, tables):
    taken = set()
    with serve(*tables) as client:
        for number in range(10):
            answer(client, f"a{number}", f"b{number}", "same")
        for turn in range(8):
            id, row = list(members(client, 0.05)[0].items())[-(turn % 2)]
            take_out(client, row, 0.05)
            taken.add(id)
            assert not taken.intersection(id for group in members(client, 0.05) for id in group)
    with serve(*tables) as client:
        assert not taken.intersection(id for group in members(client, 0.05) for id in group)
        if len(tables) == 1:
            assert taken <= set(download(client, 0.05))
        pair = f"a{id[1:]}", f"b{id[1:]}"
        answer(client, *pair, "same")
        assert any(group.keys() >= set(pair) for group in members(client, 0.99))


@pytest.mark.parametrize("tables", [[OURS | THEIRS], [OURS, THEIRS]], ids=["one file", "two files"])
def test_a_confirmed_group_outlasts_its_first_row(serve, tables):
    with serve(*tables) as client:
        client.post("/label/confirm", json={"rows": [0, 20, 30, 100]}).raise_for_status()
        take_out(client, 0, 0.99)
        assert {"a20", "a30", "b40"} in [set(group) for group in members(client, 0.99)]


def test_a_download_of_groups_that_have_changed_since_they_were_shown_is_refused(page, client):
    page.goto(f"{client.url}/#review")
    idle(page)
    answer(client, "a0", "b59", "same")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("The groups have changed")
    with page.expect_download():
        idle(page).get_by_role("button", name="Download").click()
