"""`anas link`, as a user runs it."""

import json
from pathlib import Path

import pytest

from anas.cli import main
from tests.samples import STORED_MODEL

OURS = "id,title,price\n1,Sony turntable PS-LX350H,99\n2,Sony turntable,80\n3,,5\n4,Garden hose,12\n"
THEIRS = "sku,name,id\nA,sony pslx350h turntable,x\nB,Sony belt drive turntable in black,y\nC,Kettle,z\n"
BOTH = "--left ours.csv --right theirs.csv --right-text name --right-id sku"


@pytest.fixture
def link(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ours.csv").write_text(OURS)
    Path("theirs.csv").write_text(THEIRS)

    def link(options, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["link", "--json", *options.split()])
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status else json.loads(out)["rows"]

    return link


def matches(rows):
    return [row["right_id"] for row in rows]


def test_each_left_row_is_written_beside_its_probable_match(link):
    rows = link(BOTH)
    assert matches(rows) == ["A", None, None, None]
    assert 0.5 < rows[0]["score"] <= 1 and 0 < rows[0]["similarity"] < 1
    assert rows[0].items() >= {"left_title": "Sony turntable PS-LX350H", "left_price": "99"}.items()
    assert rows[0].items() >= {"right_name": "sony pslx350h turntable", "right_input_id": "x"}.items()


def test_a_threshold_of_zero_gives_each_row_its_best_match(link):
    assert matches(link(f"{BOTH} --threshold 0"))[:2] in (["A", "A"], ["A", "B"])


def test_one_to_one_uses_no_right_row_twice(link):
    assert matches(link(f"{BOTH} --threshold 0.01 --one-to-one"))[:2] == ["A", "B"]


def test_copies_are_paired_off(link):
    Path("a.csv").write_text("text\n" + "Kettle\n" * 40)
    Path("b.csv").write_text("text\n" + "kettle\n" * 30)
    assert set(matches(link("--left a.csv --right b.csv"))) == {1}
    paired = matches(link("--left a.csv --right b.csv --one-to-one"))
    assert sorted(filter(None, paired)) == list(range(1, 31))


def test_a_threshold_leaves_only_the_leaks(link):
    job = "The nightly backup job {} failed on the main server again and again since the last restart of it"
    Path("test.csv").write_text(f"text\nIs Go hard?\nIs Rust fast?\n{job.format(1)}\n")
    Path("train.csv").write_text(f"text\nIs Java fast?\nis go hard ?\n{job.format(2)}\n")
    files = "--left test.csv --right train.csv"
    assert matches(link(f"{files} --threshold 0.8")) == [2, None, None]
    assert matches(link(f"{files} --threshold 0.8 --ignore-numbers")) == [2, None, 3]
    assert matches(link(f"{BOTH} --threshold 1 --one-to-one")) == [None] * 4


def test_another_size_is_no_link(link):
    Path("a.csv").write_text("text\nMineral water 330 ml\nGarden hose\n")
    Path("b.csv").write_text("text\nMineral water 750 ml\nGarden hose\n")
    assert matches(link("--left a.csv --right b.csv")) == [None, 2]


def test_a_poor_match_says_what_speaks_against_it(link):
    Path("a.csv").write_text("text\nMineral water 330 ml\nGarden hose\n")
    Path("b.csv").write_text("text\nMineral water 750 ml\nGarden hose\n")
    water, hose = link("--left a.csv --right b.csv --top 1")
    assert (water["linked"], hose["linked"], hose["reason"]) == (0, 1, "same text")
    assert water["reason"].endswith("number differs: 330 ml vs 750 ml")


def test_a_model_moves_the_probability_and_not_the_similarity(link):
    alone = link(BOTH)[0]
    with_model = link(f"{STORED_MODEL} {BOTH}")[0]
    assert with_model["right_id"] == "A" and with_model["score"] != alone["score"]
    assert with_model["similarity"] == alone["similarity"]


def test_refusals(link):
    assert "is the input" in link(f"{BOTH} --output theirs.csv", status=2)
    assert "standard input" in link("--left - --right -", status=2)
    assert 'no column "title"' in link("--left ours.csv --right theirs.csv --text title", status=2)
