"""`anas dedupe`, `index` and `query`, as a user runs them."""

import csv
import io
import json
import sys
from pathlib import Path

import openpyxl
import pytest

from anas.cli import main

TICKETS = """\
key,subject,body,score
T-1,Login fails,on Safari,007
T-2,=SUM(A1) is wrong,in the export,1
T-3,,,2
T-4,On Safari,login failed,3
T-5,Export is slow,,4
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tickets.csv").write_text(TICKETS)

    def run(command, *arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), *map(str, arguments)])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def table(text):
    return list(csv.reader(io.StringIO(text)))


def test_dedupe_keeps_every_row_and_column(run):
    out, err = run("dedupe --data tickets.csv")
    assert table(out) == [
        ["key", "subject", "body", "input_score", "group", "duplicate_of", "score"],
        ["T-1", "Login fails", "on Safari", "007", "1", "", ""],
        ["T-2", "'=SUM(A1) is wrong", "in the export", "1", "2", "", ""],
        ["T-3", "", "", "2", "3", "", ""],
        ["T-4", "On Safari", "login failed", "3", "1", "T-1", "1.000000"],
        ["T-5", "Export is slow", "", "4", "4", "", ""],
    ]
    assert "similarities" in err and "no text (line 4)" in err
    assert table(run("dedupe --data tickets.csv --exact").out)[2][1] == "=SUM(A1) is wrong"


def test_dedupe_to_a_workbook(run):
    summary = json.loads(run("dedupe --data tickets.csv --text subject --output groups.xlsx --json").out)
    assert (summary["rows"], summary["unscored"], summary["score_kind"]) == (5, 1, "similarity")
    assert openpyxl.load_workbook("groups.xlsx").active["B3"].data_type == "s"


def test_dedupe_with_a_model(run, trained_run):
    Path("lines.txt").write_text("How do I learn chess in 9 days?\nCan I master chess in 9 days?\n")
    out, err = run("dedupe --data lines.txt --threshold 0 --json", trained_run)
    assert [row["duplicate_of"] for row in json.loads(out)["rows"]] == [None, 1]
    assert "similarities" not in err


def test_ids_that_name_no_single_row_are_reported(run):
    Path("ids.csv").write_text("id,text\n1,the same\n1,the same\n,no id\n")
    assert "repeated id" in run("dedupe --data ids.csv").err
    out, err = run("index --data ids.csv --json")
    assert "want of an id: 1" in err and "repeat an id: 1" in err
    assert json.loads(out)["texts"] == 1 and Path(json.loads(out)["index"]).parent == Path("runs")


def test_index_and_query(run):
    assert "4 added, 0 replaced, 1 skipped" in run("index --data tickets.csv --out index").out
    assert "0 added, 4 replaced" in run("index --data tickets.csv --out index").out
    out, err = run("query index wrong")
    assert table(out)[0] == ["id", "rank", "match_id", "score", "match_text"] and "similarities" in err
    assert table(out)[1][::2] == ["", "T-2", "'=SUM(A1) is wrong in the export"]
    rows = json.loads(run("query index --data tickets.csv --top 1 --json").out)["rows"]
    assert {row["id"]: row["match_id"] for row in rows} == {
        "T-1": "T-4",
        "T-2": "T-5",
        "T-4": "T-1",
        "T-5": "T-2",
    }


def test_in_a_terminal_each_match_takes_one_plain_line(run, monkeypatch):
    long = "[bold]Login\x1b[2J fails\n\non Safari" + " again" * 100
    Path("long.json").write_text(json.dumps([{"id": "T-1", "text": long}]))
    run("index --data long.json --out index")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    _, line = run("query index login").out.splitlines()
    assert "T-1  [bold]Login [2J fails on Safari" in line and len(line) <= 60
    assert table(run("query index login --output -").out)[1][4] == long


def test_row_numbers_exclude_only_the_row_itself(run):
    Path("old.txt").write_text("Why does login fail?\nWhy is the export slow?\n")
    Path("new.txt").write_text("Why does login fail so often?\n")
    run("index --data old.txt --out index")
    assert [row[2] for row in table(run("query index --data old.txt").out)[1:]] == ["2", "1"]
    assert [row[2] for row in table(run("query index --data new.txt").out)[1:]] == ["1", "2"]


def test_rows_that_were_renumbered_in_the_index_do_not_match_themselves(run):
    Path("old.txt").write_text("Why does login fail?\n")
    Path("new.txt").write_text("Why is the export slow?\nThe export is so slow\n")
    for name in ("old.txt", "new.txt"):
        run("index --out index --data", name)
    assert [row[2] for row in table(run("query index --data new.txt --top 1").out)[1:]] == ["3", "2"]


def test_query_with_a_model(run, trained_run):
    run("index --data tickets.csv --out index", trained_run)
    best = json.loads(run("query index slow --json").out)["rows"][0]
    assert best["match_id"] == "T-5" and best["score"] <= best["similarity"] and 0 <= best["probability"] <= 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dedupe --data tickets.csv --output tickets.csv", "is the input"),
        ("dedupe --data tickets.csv --threshold 80", "from 0 to 1"),
        ("dedupe nowhere --data tickets.csv", "nowhere"),
        ("index nowhere --data tickets.csv --out index", "nowhere"),
        ("index --data tickets.csv --out tickets.csv", "is not an index"),
        ("query index text", "no such folder"),
        ("query index", "either one text"),
        ("query index text --id key", "--data"),
    ],
)
def test_refusals_leave_nothing_behind(run, command, message):
    assert message in run(command, status=2).err
    assert [path.name for path in Path().iterdir()] == ["tickets.csv"]
