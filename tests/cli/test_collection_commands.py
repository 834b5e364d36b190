"""`anas dedupe`, `link`, `index`, `query` and `evaluate`, as a user runs them."""

import csv
import io
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import anas
from anas.cli import main
from anas.matching.comparators import Wording
from anas.retrieval.retrievers.base import Retriever
from tests.encoders import encoded_texts, write_tiny_encoder
from tests.samples import STORED_MODEL, graded_model, sentences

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
    rows = table(out)
    assert 0.5 < float(rows[4].pop(6)) <= 1
    reasons = [row.pop() for row in rows]
    assert reasons[0] == "reason" and reasons[4].startswith("shared words") and not any(reasons[1:4])
    assert rows == [
        ["key", "subject", "body", "input_score", "group", "duplicate_of", "score", "similarity"],
        ["T-1", "Login fails", "on Safari", "007", "1", "", "", ""],
        ["T-2", "'=SUM(A1) is wrong", "in the export", "1", "2", "", "", ""],
        ["T-3", "", "", "2", "3", "", "", ""],
        ["T-4", "On Safari", "login failed", "3", "1", "T-1", "1.000000"],
        ["T-5", "Export is slow", "", "4", "4", "", "", ""],
    ]
    assert "no text (line 4)" in err
    assert err.splitlines()[-1].startswith("Joined 1 row. Expect about 0 of them")
    assert table(run("dedupe --data tickets.csv --exact").out)[2][1] == "=SUM(A1) is wrong"


def test_dedupe_to_a_workbook(run):
    summary = json.loads(run("dedupe --data tickets.csv --text subject --output groups.xlsx --json").out)
    assert (summary["rows"], summary["unscored"], summary["score_kind"]) == (5, 1, "probability")
    assert openpyxl.load_workbook("groups.xlsx").active["B3"].data_type == "s"


def test_dedupe_with_a_model(run):
    Path("lines.txt").write_text("How do I learn chess in 9 days?\nCan I master chess in 9 days?\n")
    out = run("dedupe --data lines.txt --threshold 0 --json", STORED_MODEL).out
    assert [row["duplicate_of"] for row in json.loads(out)["rows"]] == [None, 1]


def test_a_graded_models_threshold_and_scores_are_on_its_scale(run):
    texts = ["How do I learn chess in 9 days?", "Can I master chess in 9 days?"]
    Path("lines.txt").write_text("\n".join(texts))
    (score,), command = (
        anas.load(graded_model(Path("graded"))).score([texts]),
        "dedupe graded --data lines.txt",
    )
    assert column(run, "score", f"{command} --threshold 1") == [None, pytest.approx(score, abs=1e-4)]
    assert column(run, "group", f"{command} --threshold {(score + 5) / 2}") == [1, 2]
    summary = json.loads(run(f"{command} --threshold 4 --output groups.csv --json").out)
    assert summary["threshold"] == 4 and [each["threshold"] for each in summary["thresholds"]][:3] == [
        2.2,
        3,
        3.4,
    ]
    assert "from 1 to 5" in run(f"{command} --threshold 0.5", status=2).err
    assert anas.dedupe(texts, model="graded", threshold=1)[1].score == pytest.approx(score, abs=1e-4)


def write(name, header, *rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def column(run, name, command, *arguments):
    return [row[name] for row in json.loads(run(f"{command} --json", *arguments).out)["rows"]]


@pytest.fixture
def reports(run):
    write(
        "reports.csv",
        "id text created",
        (11, "Printing hangs on large files", "02/Oct/21 10:00"),
        (12, "The login page is blank on Safari", "03/Oct/21 10:00"),
        (13, "Printing hangs on very large files", "30/Sep/21 10:00"),
        (14, "the login page is blank on safari", "04/Oct/21 10:00"),
        (15, "On Safari the login page is blank", "01/Oct/21 10:00"),
        (16, "Reports cannot be saved as PDF", ""),
        (17, "The export times out", ""),
    )
    return "dedupe --data reports.csv"


def test_dedupe_says_why_it_kept_rows_apart_and_what_would_join_them(run):
    write(
        "alerts.csv",
        "text",
        *([f"The nightly backup job {n} failed on the main server again"] for n in range(12)),
    )
    out, err = run("dedupe --data alerts.csv")
    assert table(out)[0][-2:] == ["kept_apart_from", "differs_in"] and "--ignore-numbers" in err
    assert {row[-1] for row in table(out)[1:]} == {"number"}
    assert column(run, "group", "dedupe --data alerts.csv --ignore-numbers") == [1] * 12


def test_the_table_of_thresholds_is_what_each_would_do(run, reports):
    err = run(reports).err
    assert "0.50             3  (chosen)" in err and "Printing hangs on very large files" in err
    trials = json.loads(run(f"{reports} --output groups.csv --json").out)["thresholds"]
    assert len({trial["duplicates"] for trial in trials}) > 1
    for trial in trials:
        scores = column(run, "score", f"{reports} --threshold {trial['threshold']}")
        assert len(scores) - scores.count(None) == trial["duplicates"]


def test_another_threshold_encodes_and_scores_nothing_and_new_rows_only_themselves(run, monkeypatch):
    texts = sentences(30, seed=5)
    write("texts.csv", "text", *([text] for text in texts))
    command = f"dedupe --data texts.csv --encoder {write_tiny_encoder(Path('tiny'))} --threshold"
    expected = run(command, 0.6).out
    shutil.rmtree(Path(os.environ["ANAS_CACHE"], "collections"))
    run(command, 0.9)
    with monkeypatch.context() as patch:
        patch.delattr(Retriever, "nearest")
        patch.setattr(Wording, "_row", None)
        assert run(command, 0.6).out == expected
    encoded = encoded_texts(monkeypatch)
    write("texts.csv", "text", *([text] for text in [*texts, "a new one"]))
    run(command, 0.9)
    assert encoded == ["a new one"]


def test_no_text_is_encoded_twice_between_commands(run, monkeypatch):
    texts = sentences(30, seed=6)
    write("texts.csv", "text", *([text] for text in texts[:20]))
    write("more.csv", "text", *([text] for text in texts[10:]))
    encoder = write_tiny_encoder(Path("tiny"))
    encoded = encoded_texts(monkeypatch)
    run(f"index --data texts.csv --out texts.index --encoder {encoder}")
    run(f"dedupe --data more.csv --encoder {encoder}")
    run(f"link --left texts.csv --right more.csv --encoder {encoder}")
    run("index --data more.csv --out texts.index")
    assert sorted(encoded) == sorted(texts)


def test_a_review_has_only_groups_with_their_members_together(run, reports):
    assert column(run, "id", f"{reports} --review") == ["12", "14", "15", "11", "13"]
    assert column(run, "id", f"{reports} --review --order uncertain") == ["11", "13", "12", "14", "15"]


def test_a_column_picks_the_representative(run, reports):
    assert column(run, "duplicate_of", f"{reports} --keep created")[:5] == ["13", "15", None, "15", None]
    assert column(run, "duplicate_of", f"{reports} --keep max:created")[:5] == [None, "14", "11", None, "14"]


def test_known_pairs_are_joined_and_judge_the_thresholds_and_rejected_ones_are_parted(run, reports):
    write("known.csv", "Id post related", (1, 11, 13), (2, 16, "17, 99"))
    write("rejected.csv", "a_id b_id", (12, 14))
    command = f"{reports} --known known.csv --rejected rejected.csv"
    assert column(run, "group", command) == [1, 2, 1, 3, 2, 4, 4]
    out, err = run(f"{command} --output groups.csv --json")
    trials = {trial["threshold"]: trial for trial in json.loads(out)["thresholds"]}
    assert (trials[0.8]["precision"], trials[0.8]["recall"]) == (1, 0.5) and "not among the texts: 1" in err
    assert json.loads(out)["suggested_threshold"] == max(cut for cut in trials if trials[cut]["recall"] == 1)
    assert "both known and rejected" in run(f"{reports} --known known.csv --rejected known.csv", status=2).err


def test_groups_keep_their_numbers_when_rows_come_and_go(run, reports):
    run(f"{reports} --output groups.csv")
    header, _, *rows = Path("reports.csv").read_text().splitlines()
    new = ["8,Something else,", "9,the login page is blank on Safari!,"]
    Path("reports.csv").write_text("\n".join([header, *new, *rows[:-1]]))
    assert column(run, "group", f"{reports} --previous groups.csv") == [5, 2, 2, 1, 2, 2, 3]
    assert column(run, "duplicate_of", f"{reports} --previous groups.csv")[:4] == [None, "12", None, None]


def test_ids_that_name_no_single_row_are_reported(run):
    Path("ids.csv").write_text("id,text\n1,the same\n1,the same\n,no id\n")
    assert "repeated id" in run("dedupe --data ids.csv").err
    out, err = run("index --data ids.csv --json")
    assert "want of an id: 1" in err and "repeat an id: 1" in err
    assert json.loads(out)["texts"] == 1 and Path(json.loads(out)["index"]).parent == Path("runs")


def test_index_and_query(run):
    assert "4 added, 0 replaced, 1 skipped" in run("index --data tickets.csv --out index").out
    assert "0 added, 4 replaced" in run("index --data tickets.csv --out index").out
    out = run("query index wrong").out
    assert table(out)[0] == ["id", "rank", "match_id", "score", "match_text", "similarity", "reason"]
    assert table(out)[1][-1].startswith("shared word wrong")
    assert table(run("query index wrong --no-reasons").out)[1][-1] == ""
    assert table(out)[1][:-1:2] == ["", "T-2", "'=SUM(A1) is wrong in the export"]
    rows = json.loads(run("query index --data tickets.csv --top 1 --json").out)["rows"]
    assert {row["id"]: row["match_id"] for row in rows} == {
        "T-1": "T-4",
        "T-2": "T-5",
        "T-4": "T-1",
        "T-5": "T-2",
    }


def test_in_a_terminal_each_match_takes_one_plain_line_and_its_reason_another(run, monkeypatch):
    long = "[bold]Login\x1b[2J fails\n\non Safari" + " again" * 100
    Path("long.json").write_text(json.dumps([{"id": "T-1", "text": long}]))
    run("index --data long.json --out index")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    _, line, reason = run("query index login").out.splitlines()
    assert "shared word login" in reason and "\x1b[2J" not in reason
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


@pytest.mark.parametrize(
    "content", ["Why does login fail?\nWhy is it slow?\n", "id,text\n1,Why does login fail?\n"]
)
def test_another_file_finds_its_exact_duplicates(run, content):
    Path("old.txt").write_text("Why does login fail?\nWhy is it slow?\n")
    Path("new.txt").write_text(content)
    run("index --data old.txt --out index")
    assert table(run("query index --data new.txt").out)[1][:4] == ["1", "1", "1", "1.000000"]


def test_with_a_threshold_every_text_gets_a_verdict(run):
    job = "The nightly backup job {} failed on the main server again and again since the last restart of it"
    write("old.csv", "text", ["Export is slow"], [job.format(1)])
    write("new.csv", "text", ["export is slow!"], ["Unheard"], [job.format(2)])
    run("index --data old.csv --out index")
    assert "no match in the index: 1" in run("query index --data new.csv").err
    rows = table(run("query index --data new.csv --threshold 0.8").out)
    assert [[row[0], row[2], *row[-3:-1]] for row in rows] == [
        ["id", "match_id", "has_match", "differs_in"],
        ["1", "1", "1", ""],
        ["2", "", "0", ""],
        ["3", "", "0", "number"],
    ]


def test_an_index_mirrors_a_file_and_keeps_its_stored_columns(run):
    write(
        "a.csv",
        "key text status",
        ("A", "slow export", "open"),
        ("B", "slow login", "open"),
        ("C", "slow", "open"),
    )
    write(
        "b.csv",
        "key text status",
        ("A", "slow export", "closed"),
        ("B", "slow login", "open"),
        ("D", "slow", "new"),
    )
    run("index --data a.csv --out index --store status")
    assert "1 added, 2 replaced, 0 skipped, 1 removed" in run("index --data b.csv --out index --sync").out
    assert column(run, "match_id", "query index slow --where status=open --where status=new") == ["D", "B"]
    out, err = run("index --out index --remove B --remove Z")
    assert "holds 2 texts" in out and "does not hold 1 id" in err
    out, err = run("query index slow --where owner=me", status=2)
    assert not out and "it stores status" in err


def test_texts_without_ids_are_mirrored_by_their_text(run):
    write("a.csv", "text", ["slow export"], ["slow login"])
    run("index --data a.csv --out index")
    write("a.csv", "text", ["slow login"], ["slow printing"])
    run("index --data a.csv --out index --sync")
    assert column(run, "match_id", "query index --data a.csv") == ["4", "2"]


def test_an_index_of_format_1_is_upgraded_on_request(run):
    shutil.copytree(Path(__file__).parents[1] / "index" / "format-1", "index")
    assert "holds 4 texts" in run("index --out index --upgrade").out
    assert column(run, "match_id", "query index exprot") == ["A-2"]


def test_evaluating_an_index_tunes_its_models_influence(run):
    write("links.csv", "id duplicate_of", ("T-4", "T-1"))
    run("index --data tickets.csv --out index", STORED_MODEL)
    tuned = json.loads(run("evaluate index --data links.csv --json").out)["tuned"]
    printed = run("evaluate index --data links.csv --save").out
    assert f"With an influence of {tuned['model_say']:g} for the model" in printed


def test_groups_are_matched_and_evaluated(run):
    examples = [("I lost my card", "card"), ("My card is gone", "card"), ("Where is my refund", "refund")]
    write("faq.csv", "text intent", *examples)
    write(
        "asked.csv",
        "text intent",
        ("card lost, please help me", "card"),
        ("still no refund so far", "refund"),
        ("can one refund a card?", "other"),
    )
    run("index --data faq.csv --out index --group intent")
    assert column(run, "match_group", "query index", "my lost card") == ["card", "refund"]
    assert column(run, "text", "query index --threshold 0.99", "my lost card") == ["my lost card"]
    figures = json.loads(run("evaluate index --data asked.csv --json --save").out)
    assert figures["top_1"] == figures["words_alone"]["top_1"] == pytest.approx(2 / 3)
    assert figures["matched"] > figures["falsely_matched"]
    assert anas.Index("index").threshold == figures["threshold"]
    assert "Words alone" in run("evaluate index --data asked.csv").out


def test_known_links_set_how_far_the_model_overrules(run, monkeypatch):
    def knows_the_fruit(self, pairs, screen_at):
        return np.array([[0, 0.97 if ("pear" in one) == ("pear" in other) else 0.03] for one, other in pairs])

    texts = ["pear one two three", "pear one four five", "pea one two three", "pea one four five"]
    write("texts.csv", "id text", *zip("abcd", texts, strict=True))
    write("links.csv", "id duplicate_id", "ab")
    run("index --data texts.csv --out index", STORED_MODEL)
    monkeypatch.setattr(type(anas.load(STORED_MODEL)), "predict_proba", knows_the_fruit)
    figures = json.loads(run("evaluate index --data links.csv --json --save").out)
    assert (figures["queries"], figures["top_1"], figures["tuned"]["top_1"]) == (2, 0, 1)
    assert column(run, "match_id", "query index --data texts.csv --top 1")[:2] == ["b", "a"]


def test_query_with_a_model(run):
    run("index --data tickets.csv --out index", STORED_MODEL)
    best = json.loads(run("query index slow --json").out)["rows"][0]
    assert best["match_id"] == "T-5" and 0 <= best["probability"] <= 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dedupe --data tickets.csv --output tickets.csv", "is the input"),
        ("dedupe --data tickets.csv --threshold 80", "from 0 to 1"),
        ("dedupe nowhere --data tickets.csv", "nowhere"),
        ("index nowhere --data tickets.csv --out index", "nowhere"),
        ("index --data tickets.csv --out tickets.csv", "is not an index"),
        ("dedupe --data tickets.csv --encoder nowhere", "nowhere"),
        ("dedupe --data tickets.csv --keep age", 'no column "age"'),
        ("dedupe --data tickets.csv --known tickets.csv", "two columns"),
        ("index --data tickets.csv --out index --encoder nowhere", "nowhere"),
        ("index --out index --remove T-1", "no such folder"),
        ("index --out index --sync", "--data FILE"),
        ("query index text", "no such folder"),
        ("query index", "either one text"),
        ("query index text --id key", "--data"),
    ],
)
def test_refusals_leave_nothing_behind(run, command, message):
    assert message in run(command, status=2).err
    assert [path.name for path in Path().iterdir()] == ["tickets.csv"]
