import pytest

from anas.api.label import labelling
from anas.data.options import TextOptions
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.errors import AnasError
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.result import result_table
from anas.labelling.review import THRESHOLDS
from tests.labelling.shop import OURS, THEIRS, read_rows, truth

ALERTS = {
    f"t{n}": f"The payment page shows a blank screen {ending}" for n, ending in enumerate("abcdefghijkl")
}


def answer(session, count):
    for _ in range(count):
        pair = session.next_pair()
        session.answer(pair, int(truth(*(session.rows.ids[row] for row in pair)) == "same"))


def groups(session, threshold):
    return sorted([session.rows.ids[row] for row in group.rows] for group in session.groups.at(threshold))


@pytest.mark.parametrize("tables", [[OURS | THEIRS], [OURS, THEIRS]], ids=["one file", "two files"])
def test_a_few_answers_give_the_right_groups_and_a_pair_file(opened, out, tables):
    right = sorted(map(list, zip(OURS, THEIRS, strict=True)))
    with opened(*tables) as session:
        answer(session, 40)
        assert groups(session, 0.5) == right
        names, rows = result_table(session.rows, session.groups.at(0.5))
    assert [row[0][1:] for row in rows] == [id[1:] for id in OURS] and names[0] in ("id", "left_id")
    pairs = read_pairs(out)
    assert len(pairs) == 40 and len(split_pairs(pairs, seed=0).train)
    if len(tables) == 2:
        assert {(row["id1"][0], row["id2"][0]) for row in read_rows(out)} == {("a", "b")}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl"])
def test_the_same_command_goes_on(opened, out, suffix):
    awkward = {"-x": '=SUM(A1) "quoted",\nand\ta break \\"', "y": "'=SUM(A2) für"}
    with opened(OURS | THEIRS | awkward, out=out.with_suffix(suffix)) as session:
        session.answer(session.rows.with_ids("-x", "y"), UNSURE)
        answer(session, 7)
        state = [each[:2] for each in session.labels], session.next_pair()
    with opened(OURS | THEIRS | awkward, out=out.with_suffix(suffix)) as session:
        assert ([each[:2] for each in session.labels], session.next_pair()) == state


def test_labels_follow_their_rows_when_the_file_changes(opened):
    with opened() as session:
        session.answer(session.rows.with_ids("a1", "b1"), SAME)
        session.answer(session.rows.with_ids("a2", "b3"), DIFFERENT)
    changed = {"new": OURS["a1"], "b1": THEIRS["b1"] + " (edited)", "a2": OURS["a2"]}
    with opened(changed) as session:
        assert [each.rows for each in session.labels] == [(0, 1), None]
        session.answer((0, 2), DIFFERENT)
        assert len(read_rows(session.file.path)) == 3


def test_labels_made_on_one_column_find_their_rows_when_more_columns_count(out, tmp_path):
    source = tmp_path / "firms.csv"
    source.write_text(
        "title,description\nKestrel Tyres,4 Mill Lane\nKestrel,Mill Lane\nFennick,9 Quay Road\n"
    )
    with labelling([(str(source), TextOptions("title"))], out, imports=(), encoder="none", seed=0) as session:
        session.answer((0, 2), SAME)
    with labelling([(str(source), TextOptions())], out, imports=(), encoder="none", seed=0) as session:
        assert session.rows.texts[2] == "Fennick 9 Quay Road"
        assert [each.rows for each in session.labels] == [(0, 2)]


def test_undo_takes_back_an_answer_and_a_correction_but_nothing_from_before_a_restart(opened, out):
    with opened() as session:
        answer(session, 2)
        before, pair = out.read_bytes(), session.next_pair()
        session.answer(pair, SAME)
        session.answer(pair[::-1], DIFFERENT)
        assert [row["label"] for row in read_rows(out)][2:] == ["0"]
        session.undo()
        assert read_rows(out)[2]["label"] == "1"
        session.undo()
        assert (out.read_bytes(), session.next_pair()) == (before, pair)
    with opened() as session:
        with pytest.raises(AnasError, match="nothing to undo"):
            session.undo()
        assert len(session.labels) == 2


def test_an_import_adds_new_pairs_once_and_overrules_no_answer(opened, out, tmp_path):
    earlier = tmp_path / "earlier.csv"
    rows = [
        f"{THEIRS['b1']},{OURS['a1']},no",
        f"{OURS['a2']},{THEIRS['b2']},yes",
        "Some other text,And one more,no",
    ]
    earlier.write_text("\n".join(["question1,question2,is_duplicate", *rows]))
    with opened(OURS, THEIRS) as session:
        session.answer(session.rows.with_ids("a1", "b1"), SAME)
    for _ in range(2):
        with opened(OURS, THEIRS, imports=[earlier]):
            assert [(row["id1"], row["label"]) for row in read_rows(out)] == [
                ("a2", "1"),
                ("", "0"),
                ("a1", "1"),
            ]


def test_what_a_person_edits_in_the_file_meanwhile_is_kept(opened, out):
    with opened() as session:
        session.answer((0, 1), SAME)
        out.write_text(
            out.read_text()
            .replace(",1,", ",0,")
            .replace("origin", "origin,note")
            .replace("asked", "asked,hm")
        )
        session.answer((2, 3), SAME)
    assert [(row["label"], row["note"]) for row in read_rows(out)] == [("0", "hm"), ("1", "")]


def test_no_threshold_overrules_a_person(opened):
    with opened(OURS | ALERTS | {"copy": ALERTS["t3"], "blank": ""}) as session:
        assert any({"t3", "copy"} <= set(group) for group in groups(session, 0.3))
        row = session.rows.ids.index
        session.take_out(row("t3"), 0.3)
        session.confirm([row("a0"), row("a59"), row("t5")])
        for threshold in (0.05, 0.3, 0.99):
            found = groups(session, threshold)
            assert any({"a0", "a59", "t5"} <= set(group) for group in found)
            assert not any("t3" in group and len({*ALERTS, "copy"} & set(group)) > 1 for group in found)


@pytest.mark.parametrize(
    "tables", [[OURS | THEIRS | ALERTS], [OURS | {"c": OURS["a0"]}, THEIRS | {"d": OURS["a1"]}]]
)
def test_the_sliders_counts_are_those_of_the_groups(opened, tables):
    with opened(*tables) as session:
        found = [session.groups.at(threshold) for threshold in THRESHOLDS]
        rows = [sum(len(group.rows) for group in each) for each in found]
        assert session.groups.counts() == (list(map(len, found)), rows) and rows[0] > rows[-1]
        assert [group.certainty for group in found[0]] == sorted(group.certainty for group in found[0])


@pytest.mark.parametrize("texts", [{"a": "one text"}, {"a": "same", "b": "Same"}, {"a": "cat", "b": "dog"}])
def test_a_collection_with_nothing_to_ask(opened, texts):
    with opened(texts) as session:
        assert session.next_pair() is None
        assert len(session.groups.at(0.5)) == ("same" in texts.values())


def test_files_that_would_be_damaged_are_refused(opened, out, tmp_path):
    def refusal(**options):
        with pytest.raises(AnasError) as raised, opened(**options):
            pass
        return str(raised.value)

    with opened():
        assert "another anas label" in refusal()
    assert "is the input" in refusal(out=tmp_path / "0.csv")
    out.write_text("q1,q2,label\nHow so?,Why not?,1\n")
    assert "--import" in refusal()
    out.write_text("text1,text2,label,id1,id2,origin\nHow so?,Why not?,maybe,,,\n")
    assert "row 2: a label is 1, 0 or empty" in refusal()
