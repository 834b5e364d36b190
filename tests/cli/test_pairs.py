"""`anas pairs`, on exports as trackers write them."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

from anas.cli import main
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.mining.trackers.cells import duplicates_in, reference

TICKETS = Path(os.environ.get("ANAS_TEST_DATA", ""), "tickets").resolve()
PARTS = ("login page", "export button", "search box", "billing form", "user list")
FAULTS = ("is blank", "hangs on save", "shows an error", "loses my data")
TEXTS = dict(enumerate((f"The {part} {fault}" for part in PARTS for fault in FAULTS), 11))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return out, err

    return run


def export(name="tickets.csv", columns=(), cells=None, ids=TEXTS, id_name="Issue id"):
    with Path(name).open("w", newline="") as file:
        blank = [""] * len(columns)
        rows = ([id, TEXTS[id], *(cells or {}).get(id, blank)] for id in ids)
        csv.writer(file).writerows([[id_name, "Summary", *columns], *rows])
    return name


def ids_in(cell, known):
    return [found.id for found in duplicates_in(cell, known)]


def table(out):
    return list(csv.DictReader(io.StringIO(out)))


def linked(out):
    return sorted(sorted([int(row["id1"]), int(row["id2"])]) for row in table(out) if row["label"] == "1")


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "12, 34",
            "12,34",
            "12;34",
            "12 | 34",
            "12\n34",
            "['12', '34']",
            '["12","34"]',
            "[12.0, nan, 34.0]",
        ),
        *("#12 #34", "https://tracker.example/issues/12 https://tracker.example/show_bug.cgi?id=34"),
    ],
)
def test_lists_of_ids(cell):
    assert ids_in(cell, {"12"}) == ["12", "34"]


def test_placeholders_are_no_ids_and_known_ids_are_whole():
    assert not any(ids_in(cell, {"12"}) for cell in ("", " ", "N/A", "None", "-", "[]", "0", "-1", "nan"))
    assert ids_in("Case 7", {"case 7"}) == ["case 7"] and ids_in("0", {"0"}) == ["0"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_the_output_is_ready_for_a_search(run, suffix):
    data = export(columns=["Same as"], cells={11: ["12"], 15: ["16"], 19: ["20"]})
    out, err = run("pairs", "--data", data, "--link", "same as", "--output", f"pairs.{suffix}", "--json")
    counts, pairs = json.loads(out), read_pairs(f"pairs.{suffix}")
    assert "assumed" in err
    assert (counts["links"], counts["duplicates"], counts["pairs"]) == (3, pairs.labels.sum(), len(pairs))
    split = split_pairs(pairs, seed=0)
    assert {name: len(rows) for name, rows in vars(split).items()} == counts["splits"]
    assert json.loads(run("inspect", f"pairs.{suffix}", "--json")[0])["columns"] == [
        "text1",
        "text2",
        "label",
    ]


def test_pages_with_repeated_and_differing_columns(run):
    name = "Outward issue link (Duplicate)"
    export("1.csv", [name, name], {11: ["12", "21"], 13: ["", "14"]}, range(11, 17))
    export("2.csv", [name], {16: ["22"]}, range(16, 24))
    export("3.csv", ids=range(24, 31))
    out, err = run("pairs", "--data", "1.csv", "--data", "2.csv", "3.csv", "--link", name)
    assert linked(out) == [[11, 12], [11, 21], [12, 21], [13, 14], [16, 22]]
    assert "Tickets: 20." in err and "repeat an id: 1." in err
    assert run("pairs", "--data", "1.csv", "2.csv", "3.csv")[0] == out


def test_pages_joined_into_one_file(run):
    first = Path(export("1.csv", ["Dup"], {11: ["30"]}, range(11, 21))).read_text()
    Path("same.csv").write_text(first + Path(export("2.csv", ["Dup"], ids=range(21, 31))).read_text())
    assert linked(run("pairs", "--data", "same.csv", "--link", "Dup")[0]) == [[11, 30]]
    Path("moved.csv").write_text(first + Path(export("3.csv", ["Votes", "Dup"])).read_text())
    assert "pages whose columns differ" in run("pairs", "--data", "moved.csv", "--link", "Dup", status=2)[1]


def test_links_outside_the_export_are_counted_and_pass_on(run):
    cells = {11: ["12; 900"], 12: ["11"], 13: ["901"], 14: ["901"], 15: ["later"], 16: ["later"], 17: ["17"]}
    out, err = run("pairs", "--data", export(columns=["Dup"], cells=cells), "--link", "Dup")
    assert linked(out) == [[11, 12], [13, 14]]
    assert "among them: 1." in err and "outside the export: 5." in err


def test_links_that_all_miss_point_at_the_id_column(run):
    out, err = run("pairs", "--data", export(columns=["Dup"], cells={11: ["BUG-12"]}), "--link", "Dup")
    assert "--id" in err and {row["label"] for row in table(out)} == {""}


def test_a_ticket_with_no_text_passes_links_on(run):
    with Path(export(columns=["Dup"], cells={11: ["99"]})).open("a") as file:
        file.write("99,,12\n")
    assert linked(run("pairs", "--data", "tickets.csv", "--link", "Dup")[0]) == [[11, 12]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('Issue id,Duplicate id\n11,"12, 13"\n12,11\n15,16\n', []),
        ("from,to\n11,12,13\n15,16\n", []),
        ("11\t12\n11\t13\n15\t16\n", []),
        ("Added,Other,Issue id\n2020,12;13,11\n2021,16,15\n", ["--link", "Other"]),
        ("Added,From,To\n14,11,12;13\n14,15,16\n", ["--link", "2+3"]),
        ('{"id": 11, "duplicates": [12, 13]}\n{"id": 15, "duplicates": [16]}\n', []),
    ],
)
def test_links_in_a_file_of_their_own(run, content, options):
    Path("links").write_text(content)
    out, err = run("pairs", "--data", export(), "--links", "links", *options)
    assert linked(out) == [[11, 12], [11, 13], [12, 13], [15, 16]]
    assert "outside the export: 0." in err


def test_a_group_column_is_used_only_when_named(run):
    data = export(
        columns=["group"], cells={11: ["0"], 12: ["0"], 13: ["a b"], 14: ["a b"], 15: ["n/a"], 16: ["n/a"]}
    )
    out, err = run("pairs", "--data", data, "--group", "group")
    assert linked(out) == [[11, 12], [13, 14]] and "too few groups to make a validation split" in err
    out, err = run("pairs", "--data", data)
    assert {row["label"] for row in table(out)} == {""} and "--group" in err


def test_pairs_to_label_can_be_filled_in_and_searched(run):
    rows = table(run("pairs", "--data", export(), "--to-label", 40)[0])
    assert len(rows) == 40 and list(rows[0])[:4] == ["text1", "text2", "label", "split"]
    filled = [{**row, "label": str(i % 2) if i < 20 else ""} for i, row in enumerate(rows)]
    pairs = read_pairs(filled)
    assert len(pairs) == 20 and len(split_pairs(pairs, seed=0).test)


def test_text_stays_text_in_a_spreadsheet(run):
    Path("tickets.csv").write_text("id,text\n1,=SUM(A1) is wrong\n2,The sum is wrong\n")
    assert "'=SUM(A1)" in run("pairs", "--data", "tickets.csv")[0]
    assert "'=" not in run("pairs", "--data", "tickets.csv", "--exact")[0]


def test_the_seed_decides_the_file(run):
    command = "pairs", "--data", export(columns=["Duplicate of"], cells={11: ["12"], 13: ["14"], 15: ["16"]})
    assert run(*command)[0] == run(*command)[0] != run(*command, "--seed", 1)[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--link", "Dupe"], 'no column "Dupe". Its columns'),
        (["--group", "Team"], 'no column "Team"'),
        (["--group", "Project"], "All tickets are in one group"),
        (["--link", "Project"], "Name it with --id"),
        (["--id", "Ref", "--links", "wide.csv"], "--link from+to"),
        (["--id", "Ref", "--links", "wide.csv", "--output", "wide.csv"], "is the input"),
    ],
)
def test_refusals(run, options, cause):
    data = export(columns=["Project"], cells={id: ["web"] for id in TEXTS}, id_name="Ref")
    Path("wide.csv").write_text("a id,b id,type\n11,12,blocks\n13,14,duplicates\n")
    assert cause in run("pairs", "--data", data, *options, status=2)[1]


@pytest.mark.skipif(not TICKETS.is_dir(), reason="needs the Hadoop tickets")
def test_a_real_export(run):
    files = "--data", TICKETS / "hadoop_bugs.csv", "--links", TICKETS / "hadoop_links.csv"
    counts = json.loads(run("pairs", *files, "--output", "pairs.xlsx", "--json")[0])
    assert (counts["tickets"], counts["links"]) == (2503, 66)
    assert len(split_pairs(read_pairs("pairs.xlsx"), seed=0).test) == counts["splits"]["test"]


def test_case_tells_only_drawn_ids_apart():
    assert reference("5003000000D8cuI") != reference("5003000000D8cui")
    assert reference("Hadoop-12345678") == reference("HADOOP-12345678")


POST_LINKS = (
    "Id,CreationDate,PostId,RelatedPostId,LinkTypeId\n21,2020,11,12,3\n22,2020,13,14,1\n23,2020,15,16,3\n"
)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (POST_LINKS, []),
        (POST_LINKS, ["--link", "RelatedPostId"]),
        (POST_LINKS, ["--link", "PostId+RelatedPostId"]),
        ("Id,Left,Right\n21,11,12\n22,15,16\n", ["--link", "left+right"]),
        ("Id,Seen,Duplicate of\n11,2020,12\n15,2020,16\n", []),
        (
            "id,issue_from_id,issue_to_id,relation_type\n21,11,12,duplicates\n22,13,14,blocks\n"
            "23,15,16,duplicated\n",
            [],
        ),
        (
            "ID,LINKTYPE,SOURCE,DESTINATION\n21,100,11,12\n22,101,13,14\n23,100,15,16\n",
            ["--link-type", "100"],
        ),
    ],
)
def test_a_links_own_id_and_links_of_other_types_make_no_pairs(run, content, options):
    Path("links.csv").write_text(content)
    out, _ = run("pairs", "--data", export(id_name="Id"), "--links", "links.csv", *options)
    assert linked(out) == [[11, 12], [15, 16]]


def test_unknown_types_of_link_are_pointed_out(run):
    Path("links.csv").write_text("from,to,type\n11,12,100\n13,14,101\n")
    command = "pairs", "--data", export(), "--links", "links.csv"
    assert "--link-type" in run(*command)[1]
    assert 'types are "100", "101"' in run(*command, "--link-type", "7", status=2)[1]


@pytest.mark.parametrize("name", ["iid", "number"])
@pytest.mark.parametrize(("first", "second"), [("#2", "#6"), ("12", "16")])
def test_the_id_column_is_the_one_that_links_refer_to(run, name, first, second):
    cells = {id: [id - 10, {11: first, 15: second}.get(id, "")] for id in TEXTS if id < 20}
    data = export(columns=[name, "Duplicate of"], cells=cells, ids=cells, id_name="id")
    pairs = [
        {row["text1"], row["text2"]} for row in table(run("pairs", "--data", data)[0]) if row["label"] == "1"
    ]
    assert sorted(map(sorted, pairs)) == sorted(
        [sorted([TEXTS[11], TEXTS[12]]), sorted([TEXTS[15], TEXTS[16]])]
    )


@pytest.mark.parametrize("header", ["id,number,title,dupe_of", "html_url,number,title,dupe_of"])
def test_ids_of_two_projects_do_not_collide(run, header):
    links = {("web", 1): "#2", ("app", 3): "https://git.example/acme/web/issues/4", ("app", 5): "acme/app#6"}
    links["web", 7] = "https://git.example/other/lib/issues/8"
    tickets = [(project, number) for project in ("web", "app") for number in range(1, 10)]
    rows = [
        f"https://git.example/acme/{project}/issues/{number},{number},{project} fault {number},"
        + links.get((project, number), "")
        for project, number in tickets
    ]
    Path("tickets.csv").write_text("\n".join([header, *rows]))
    out, err = run("pairs", "--data", "tickets.csv", *["--id", "id"] * header.startswith("id"))
    assert "Tickets: 18." in err and "outside the export: 1." in err
    assert sorted(sorted([row["text1"], row["text2"]]) for row in table(out) if row["label"] == "1") == [
        ["app fault 3", "web fault 4"],
        ["app fault 5", "app fault 6"],
        ["web fault 1", "web fault 2"],
    ]


JIRA = [
    {"id": "17", "type": {"name": "Blocker", "outward": "blocks"}, "outwardIssue": {"id": "90", "key": "13"}},
    {
        "id": "18",
        "type": {"name": "Duplicate", "inward": "is duplicated by"},
        "inwardIssue": {"id": "91", "key": "12", "fields": {"summary": "Fails 19 times", "flagged": None}},
    },
]
REDMINE = [
    {"id": 17, "issue_id": 11, "issue_to_id": 13, "relation_type": "blocks"},
    {"id": 18, "issue_id": 12, "issue_to_id": 11, "relation_type": "duplicates"},
]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("issuelinks", json.dumps(JIRA)),
        ("fields.issuelinks", repr(JIRA)),
        ("relations", json.dumps(REDMINE)),
        ("Related issues", "Blocks #13, #14, Is duplicate of #12, Related to #15"),
        ("Related issues", "#13 (blocks); #12 (duplicate); not a duplicate of #14"),
        ("Related issues", "Blockiert #13 Duplikat von #12"),
    ],
)
def test_only_duplicate_links_count(run, column, cell, named):
    out, err = run(
        "pairs", "--data", export(columns=[column], cells={11: [cell]}), *["--link", column] * named
    )
    assert linked(out) == [[11, 12]] and "outside the export: 0." in err


def fill_in_labels(path):
    rows = list(csv.reader(path.read_text().splitlines()))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *([*row[:2], "1", *row[3:]] for row in rows[1:])])


@pytest.mark.parametrize("on_another_machine", [False, True])
def test_repeating_the_command_keeps_labels_that_were_filled_in(run, monkeypatch, on_another_machine):
    export()
    command = "pairs", "--data", "tickets.csv", "--output", "to-label.csv"
    run(*command)
    run(*command, "--to-label", 20)
    fill_in_labels(path := Path("to-label.csv"))
    labelled = path.read_bytes()
    if on_another_machine:
        monkeypatch.setenv("ANAS_CACHE", "another-cache")
    assert "Choose another name" in run(*command, status=2)[1]
    assert path.read_bytes() == labelled


def test_text_may_be_given_twice(run):
    export(columns=["Place"], cells={id: [f"Room {id}"] for id in TEXTS})
    out, _ = run("pairs", "--data", "tickets.csv", "--text", "Summary", "--text", "Place")
    row = next(csv.DictReader(io.StringIO(out)))
    assert row["text1"] == f"{TEXTS[int(row['id1'])]} Room {row['id1']}"


def test_a_second_file_where_one_is_taken_is_refused(run):
    export()
    assert (
        "--data takes one file" in run("dedupe", "--data", "other.csv", "--data", "tickets.csv", status=2)[1]
    )
