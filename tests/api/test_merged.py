"""The clean table of `dedupe`, and the further tables of `link`."""

import csv
import json
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import anas
from anas.cli import main
from anas.data.options import TextOptions
from anas.data.texts import read_texts
from anas.matching.merging import ranked_values

FIRMS = """\
id,name,address,phone,status
1,KESTREL TYRES,14 North Larkspur Street,n/a,open
2,Kestrel Tyres,14 N Larkspur St,0113 496 0123,closed
a;b,kestrel tyres,14 North Larkspur Street,,
4,Umber Paints,9 Kiln Terrace,unknown,open
5,,,,open
"""
SHOP = pd.DataFrame({"title": ["Norvo turntable NT-350H", "Norvo NT350H turntable black", None]})
SUPPLIER = pd.DataFrame({"name": ["Door mat", "Norvo NT500 turntable", "Norvo NT350H turntable"]})


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("firms.csv").write_text(FIRMS)
    SHOP.assign(price=1).to_csv("shop.csv", index=False)
    SUPPLIER.to_csv("supplier.csv", index=False)

    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status else out

    return run


def read(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["", "n/a", "Leeds"], ["Leeds"]),
        (["Kestrel Tyres Ltd", "Kestrel", "kestrel"], ["Kestrel", "Kestrel Tyres Ltd"]),
        (["Kestrel", "Kestrel Tyres"], ["Kestrel Tyres", "Kestrel"]),
        (["9 Kiln St", "9 Kiln Street"], ["9 Kiln Street", "9 Kiln St"]),
        (["open", "closed"], ["open", "closed"]),
        (["LEEDS", "LEEDS", "Leeds"], ["Leeds"]),
        (["Zurich", "Zürich"], ["Zürich"]),
        (["5", "-5"], ["-5", "5"]),
        (["", "-"], []),
    ],
)
def test_the_best_value_comes_first_and_no_other_is_lost(cells, expected):
    assert ranked_values(cells) == expected


def test_a_group_becomes_one_row_of_its_best_values(run):
    assert run("dedupe --data firms.csv --merged clean.csv") == ""
    kestrel, umber, empty = read("clean.csv")
    assert 0.5 < float(kestrel.pop("score")) < 1
    assert "same name" in kestrel.pop("reason")
    assert kestrel == {
        "id": "2",
        "name": "Kestrel Tyres",
        "address": "14 North Larkspur Street",
        "phone": "0113 496 0123",
        "status": "closed",
        "group": "1",
        "merged_ids": '2; 1; "a;b"',
        "conflicts": "address: 14 N Larkspur St; status: open",
    }
    assert (umber["phone"], umber["conflicts"], empty["merged_ids"]) == ("unknown", "", "5")


def test_the_most_complete_row_represents_its_group_unless_a_column_chooses(run):
    firms = pd.read_csv("firms.csv")
    assert [row["duplicate_of"] for row in anas.dedupe(firms)[:3]] == ["2", None, "2"]
    kept = anas.dedupe(
        firms.assign(created=["2030-01-05", "2031-02-02", "2031-02-02", "", ""]), keep="created", merged=True
    )
    assert (kept[0]["id"], kept[0]["created"]) == ("1", "2030-01-05")
    assert "created: 2031-02-02" in kept[0]["conflicts"]


def test_python_gives_the_commands_clean_table(run):
    summary = json.loads(run("dedupe --data firms.csv --merged clean.json --output rows.csv --json"))
    assert (summary["merged"], summary["with_conflicts"], len(read("rows.csv"))) == ("clean.json", 1, 5)
    firms = pd.read_csv("firms.csv", dtype=str, keep_default_na=False)
    assert anas.dedupe(firms, merged=True) == json.loads(Path("clean.json").read_text())
    assert [row["merged_ids"] for row in anas.dedupe(["Slow", "Jam", "slow"], merged=True)] == [[0, 2], [1]]
    run("dedupe --data firms.csv --merged clean.parquet")
    assert list(pd.read_parquet("clean.parquet")["merged_ids"][0]) == ["2", "1", "a;b"]


def test_an_outputs_reasons_are_no_part_of_its_text_when_it_is_read_again(run):
    def text_columns(frame):
        found = read_texts(frame, TextOptions())
        return [found.names[column] for column in found.text_columns]

    run("dedupe --data firms.csv --merged clean.csv --output rows.csv")
    for name in ("clean.csv", "rows.csv"):
        assert text_columns(pd.read_csv(name).dropna(subset="reason")) == ["name", "address", "phone"]
    assert "reason" in text_columns(pd.DataFrame({"name": ["Ada Quill"], "reason": ["Moved away"]}))


def test_formulas_stay_text_in_every_new_column(run):
    rows = "id,name,=town,@note\n=1+1,Kestrel Tyres,Leeds,=A1\n2,Kestrel Tyres,York,=B2\n3,Umber,Hull,\n"
    Path("odd.csv").write_text(rows)
    run("dedupe --data odd.csv --text name --merged clean.csv")
    merged = read("clean.csv")[0]
    assert (merged["merged_ids"], merged["conflicts"]) == ("'=1+1; 2", "'=town: York; @note: =B2")
    run("dedupe --data odd.csv --text name --merged clean.xlsx")
    cells = [cell for row in openpyxl.load_workbook("clean.xlsx").active for cell in row]
    assert "=1+1; 2" in [cell.value for cell in cells]
    assert "f" not in [cell.data_type for cell in cells]


@pytest.mark.parametrize(
    ("command", "option"),
    [("dedupe --data firms.csv", "--merged"), ("link --left shop.csv --right firms.csv", "--unmatched")],
)
def test_a_second_output_overwrites_nothing_of_the_users(run, command, option):
    assert f"{option}: firms.csv is the input" in run(f"{command} {option} firms.csv", status=2)
    assert "one place" in run(f"{command} {option} a.csv --output ./a.csv", status=2)
    assert f"{option}: supplier.xls must end in" in run(f"{command} {option} supplier.xls", status=2)
    run(f"{command} {option} a.csv")
    edited = Path("a.csv").read_text() + "my note\n"
    Path("a.csv").write_text(edited)
    assert f"{option}: a.csv was edited" in run(f"{command} {option} a.csv", status=2)
    assert (Path("a.csv").read_text(), Path("firms.csv").read_text()) == (edited, FIRMS)


def test_the_clean_table_does_not_replace_the_earlier_output_that_is_read(run):
    run("dedupe --data firms.csv --output rows.csv")
    assert "is the input" in run("dedupe --data firms.csv --previous rows.csv --merged rows.csv", status=2)


@pytest.mark.parametrize("name", ["cora", "restaurants"])
def test_every_id_of_a_real_file_stands_exactly_once(run, name):
    if "ANAS_TEST_DATA" not in os.environ:
        pytest.skip("needs ANAS_TEST_DATA")
    Path("raw.csv").write_bytes(
        Path(os.environ["ANAS_TEST_DATA"], "collections", name, "rows.csv").read_bytes()
    )
    run("dedupe --data raw.csv --merged clean.csv")
    ids = [id for row in read("clean.csv") for id in row["merged_ids"].split("; ")]
    assert sorted(ids) == sorted(row["id"] for row in read("raw.csv"))
    assert len(read("clean.csv")) < 0.9 * len(ids)


def test_top_lists_each_rows_best_few_and_marks_its_link():
    def listed(**options):
        rows = anas.link(SHOP, SUPPLIER, top=2, **options)
        return [(row["left_id"], row["rank"], row["right_id"], row["linked"]) for row in rows]

    assert listed() == [(0, 1, 2, 1), (0, 2, 1, 0), (1, 1, 2, 1), (1, 2, 1, 0), (2, None, None, None)]
    assert sum(linked or 0 for *_, linked in listed(one_to_one=True)) == 1
    with pytest.raises(anas.AnasError, match="whole number from 1"):
        anas.link(SHOP, SUPPLIER, top=0)


def test_the_right_rows_that_found_no_match(run):
    run("link --left shop.csv --right supplier.csv --unmatched rest.csv --top 3")
    assert [(row["right_id"], row["name"]) for row in read("rest.csv")] == [
        ("1", "Door mat"),
        ("2", "Norvo NT500 turntable"),
    ]
    with_ids = SUPPLIER.assign(id=list("xyz"))
    assert anas.link(SHOP, with_ids, unmatched=True) == with_ids[:2].to_dict("records")
