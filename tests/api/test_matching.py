"""`anas.link` and `anas.dedupe` on tables, and what people's corrections do to them."""

import json
from pathlib import Path

import pandas as pd
import pytest

import anas
from anas.cli import main
from tests.samples import sentences

FIRMS = pd.DataFrame(
    [
        (1, "Kestrel Tyres Ltd", "14 North Larkspur Street", "Leeds", "2031-03-02"),
        (2, "Kestrel Tyres", "14 N Larkspur St", "Leeds", "n/a"),
        (3, "Fennick Bakery", "14 North Larkspur Street", "Leeds", "2031-01-09"),
        (4, "Kestrel Tyres Limited", "n/a", "York", "2030-12-24"),
        (5, "n/a", "unknown", "Leeds", "2031-05-01"),
        (6, "N/A", "-", "Leeds", "2031-05-02"),
        (7, "Umber Paints", "9 Kiln Terrace", "Hull", "2031-06-11"),
    ],
    columns=["id", "name", "address", "city", "created"],
)
SUPPLIERS = pd.DataFrame({"sku": ["a", "b", "c"], "name": ["Umber Paints Co", "Door mat", "Fennick Bakery"]})
REPORTS = pd.DataFrame(
    {
        "id": ["A", "B", "C", "D"],
        "text": [
            "Printing hangs on large files",
            "printing hangs on large files!",
            "Spooler stuck",
            "Slow export",
        ],
    }
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line):
    with pytest.raises(SystemExit) as stop:
        main([*line.split(), "--output", "result.json"])
    assert stop.value.code == 0
    return pd.DataFrame(json.loads(Path("result.json").read_text()))


def groups(rows, **options):
    return [row["group"] for row in anas.dedupe(rows, **options)]


def pairs(*listed, columns="id1 id2"):
    return pd.DataFrame(list(map(tuple, listed)), columns=columns.split())


def test_a_dataframe_gives_the_commands_table():
    FIRMS.to_json("firms.json", orient="records")
    SUPPLIERS.to_json("suppliers.json", orient="records")
    found = pd.DataFrame(anas.dedupe(FIRMS, keep="created"))
    pd.testing.assert_frame_equal(found, command("dedupe --data firms.json --keep created"))
    found = pd.DataFrame(anas.link(FIRMS, SUPPLIERS, right_id="sku", one_to_one=True))
    expected = command("link --left firms.json --right suppliers.json --right-id sku --one-to-one")
    pd.testing.assert_frame_equal(found, expected)


def test_columns_count_and_placeholders_do_not():
    found = groups(FIRMS)
    assert found[0] == found[1] != found[2] and found[4] != found[5]
    assert groups(FIRMS[["name", "city"]][3:]) == [1, 2, 3, 4]


def test_same_requires_equal_values():
    assert groups(FIRMS, text="name")[:4] == [1, 1, 2, 1]
    assert groups(FIRMS, text="name", same="city")[:4] == [1, 1, 2, 3]
    links = anas.link(FIRMS[3:4], FIRMS[:3], text="name", same="city", threshold=0)
    assert [link["right_id"] for link in links] == [None]


def test_large_blocks_are_searched_apart():
    texts = sentences(120)
    rows = pd.DataFrame(
        {"text": texts + [f"{text} please" for text in texts], "shop": ["a", "b"] * 60 + ["a"] * 120}
    )
    found = groups(rows, same="shop")
    assert [found[row] == found[120 + row] for row in range(120)] == [True, False] * 60


def test_a_row_with_no_probable_match_gets_none_unless_the_threshold_is_0():
    left = ["Umber Paints", "Door handle polish and wax"]
    right = list(SUPPLIERS.name)
    assert [link["right_id"] for link in anas.link(left, right)] == [0, None]
    assert [link["right_id"] for link in anas.link(left, right, threshold=0)] == [0, 1]
    assert anas.link([], right) == [] and anas.link(left, [])[0]["score"] is None


def test_one_to_one_uses_each_right_row_once():
    left = ["Umber Paints Ltd", "Umber Paints Co"]
    assert [link["right_id"] for link in anas.link(left, SUPPLIERS.name)] == [0, 0]
    assert [link["right_id"] for link in anas.link(left, SUPPLIERS.name, one_to_one=True)] == [None, 0]


def test_a_number_that_only_one_side_has_is_no_veto():
    left = ["Norvo NT-350H turntable", "Kessa WM-450 washing machine"]
    right = ["Kessa WM450 washing machine 7 kg 1400 rpm", "Norvo NT350H turntable 33 rpm", "Door mat"]
    links = anas.link(left, right, threshold=0.5, one_to_one=True)
    assert [(link["right_id"], link["differs_in"]) for link in links] == [(1, "number"), (0, "number")]


def test_rows_without_ids_go_by_their_index():
    rows = REPORTS[["text"]].set_axis([30, 10, 20, 40])
    assert [row["duplicate_of"] for row in anas.dedupe(rows)] == [None, 30, None, None]


@pytest.mark.parametrize("name, no, yes", [("duplicate", 0, 1), ("label", "no", "yes"), ("ok", "nein", "ja")])
def test_known_pairs_with_a_no_are_rejected(name, no, yes):
    known = pairs(("A", "B", no), ("C", "D", yes), columns=f"id1 id2 {name}")
    assert groups(REPORTS, known=known) == [1, 2, 3, 3]


def test_every_correction_holds():
    assert groups(REPORTS, known=pairs("BC"), rejected=pairs("AC")) == [1, 2, 2, 3]
    earlier = pd.DataFrame(anas.dedupe(REPORTS))
    assert list(earlier.group) == [1, 1, 2, 3]
    assert groups(REPORTS, previous=earlier, rejected=pairs("AB")) == [1, 4, 2, 3]
    assert groups(REPORTS, previous=earlier, known=pairs("CD")) == [1, 1, 2, 2]


def test_a_contradiction_is_named():
    with pytest.raises(anas.AnasError, match='"A" and "D" is both known and rejected'):
        anas.dedupe(REPORTS, known=pairs("AC", "CD"), rejected=pairs("AD"))


def test_stored_work_on_another_collection_with_the_same_ids_is_refused():
    other = REPORTS.assign(text=["Water the plants", "Book a room", "Lift is broken", "Order more pens"])
    with pytest.raises(anas.AnasError, match="another collection"):
        anas.dedupe(other, previous=pd.DataFrame(anas.dedupe(REPORTS)))
    known = pairs((*REPORTS.text[:2], 1, "A", "B"), columns="text1 text2 label id1 id2")
    with pytest.raises(anas.AnasError, match="another collection"):
        anas.dedupe(other, known=known)


def test_without_ids_earlier_rows_are_known_by_their_texts():
    earlier = pd.DataFrame(anas.dedupe(REPORTS[["text"]]))
    rows = pd.DataFrame({"text": ["Water the plants", *REPORTS.text[::-1]]})
    assert groups(rows, previous=earlier) == [4, 3, 2, 1, 1]


def test_an_edited_row_keeps_its_earlier_group():
    earlier = pd.DataFrame(anas.dedupe(REPORTS, known=pairs("CD")))
    assert groups(REPORTS.replace("Slow export", "Slow export to PDF"), previous=earlier) == [1, 1, 2, 2]


def test_the_oldest_row_is_kept_though_one_has_no_date():
    rows = FIRMS.assign(created=["02/Oct/31", "n/a", "09/Jan/31", "24/Sep/31", "", "", ""])
    assert [row["duplicate_of"] for row in anas.dedupe(rows, text="name", keep="created")][:4] == [
        4,
        4,
        None,
        None,
    ]


def test_labels_of_last_months_texts_teach_dedupe_link_and_an_index(capsys):
    def numbered(texts, numbers):
        return [f"{text} {number}" for text, number in zip(texts, numbers, strict=False)]

    old = sentences(40, seed=1)
    same = zip(numbered(old, range(100, 130)), numbered(old, range(300, 330)), [1] * 30, strict=True)
    different = zip(numbered(old, range(100, 130)), numbered(old[1:], range(100, 130)), [0] * 30, strict=True)
    pairs(*same, *different, columns="text1 text2 label").to_csv("labels.csv", index=False)
    left = numbered(sentences(20, seed=2), range(500, 520))
    right = numbered(sentences(20, seed=2), range(700, 720))

    assert anas.dedupe(left + right)[-1].group == 40
    assert anas.dedupe(left + right, labels="labels.csv")[-1].group == 20
    assert [link["right_id"] for link in anas.link(left, right, labels="labels.csv")] == list(range(20))
    index = anas.Index.build("index", right)
    assert not index.is_duplicate(index.query(left[0])[0])
    with pytest.raises(SystemExit):
        main(["index", "--out", "index", "--labels", "labels.csv"])
    assert index.is_duplicate(index.query(left[0])[0])
    assert "learned from 60 labels" in capsys.readouterr().err


def test_known_pairs_teach_their_kind_of_difference_and_join_no_unrelated_rows():
    texts = sentences(60)
    rows = pd.DataFrame({"id": range(120), "text": [f"{text} {100 + n}" for n, text in enumerate(texts * 2)]})
    assert max(groups(rows)) == 120
    found = groups(rows, known=pairs(*((row, row + 60) for row in range(30))), threshold=0.3)
    assert found[:60] == [*range(1, 61)]
    joined = [row for row, group in enumerate(found[60:]) if group <= 60]
    assert len(joined) >= 55 and all(found[row + 60] == found[row] for row in joined)


def test_known_and_rejected_pairs_teach_the_pairs_that_are_like_them():
    texts = [f"{text} {100 + number}" for number, text in enumerate(sentences(60) * 2)]
    rows = pd.DataFrame({"id": range(120), "text": texts})
    listed = pairs(*((row, row + 60) for row in range(30)))

    def last_score(**options):
        return anas.dedupe(rows, threshold=0.01, **options)[-1]["score"] or 0

    assert last_score(rejected=listed) < last_score() < last_score(known=listed)
