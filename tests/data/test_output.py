import csv
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from anas.data.tables.cells import to_cells
from anas.data.tables.output import Output, rewrite_table
from anas.errors import AnasError
from tests.users import as_ordinary_user

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
HARMLESS = ["-5", "+1.5e3", "a=b", ""]


def written_row(path, **options):
    cells = FORMULAS + HARMLESS
    Output(path, **options).write(cells, [cells])
    with path.open(newline="") as file:
        header, row = csv.reader(file)
    assert header == row
    return row


def test_formulas_stay_text_unless_exact(tmp_path):
    assert written_row(tmp_path / "out.csv") == [f"'{cell}" for cell in FORMULAS] + HARMLESS
    assert written_row(tmp_path / "out.csv", exact=True) == FORMULAS + HARMLESS


def test_a_workbook_holds_no_formula_and_keeps_numbers(tmp_path):
    Output(tmp_path / "out.xlsx").write(["a", "b", "c"], [to_cells(["=1+1", "007", 7], "row")])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("007", "s"), (7, "n")]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx", "out.parquet"])
def test_an_interrupted_write_leaves_the_old_file(saved, tmp_path, name):
    def rows():
        yield ["one"]
        raise KeyboardInterrupt

    path = saved("old", name)
    with pytest.raises(KeyboardInterrupt):
        Output(path).write(["a"], rows())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_workbook_never_cuts_a_text(tmp_path):
    with pytest.raises(AnasError, match="32,767"):
        Output(tmp_path / "out.xlsx").write(["a"], [["x" * 40_000]])


def test_a_cell_too_long_for_a_workbook_is_named_before_the_work(tmp_path):
    table = ["id", "body"], [["1", "short"], ["2", "x" * 40_000]]
    Output(tmp_path / "out.csv").check_cells(*table)
    with pytest.raises(AnasError, match='"body" in data row 2 takes 40,000'):
        Output(tmp_path / "out.xlsx").check_cells(*table)


def test_nothing_of_a_stored_model_or_run_is_written_over(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "runs/format-1/run", tmp_path / "run")
    for path in filter(Path.is_file, list(run.rglob("*"))):
        with pytest.raises(AnasError, match="part of a model"):
            Output(path).check()
    for own in (run / "scores.csv", run / "model/scores.json", tmp_path / "summary.json"):
        own.touch()
        Output(own).check()


def test_a_read_only_file_is_refused_before_the_work(saved):
    (path := saved("old")).chmod(0o444)
    with pytest.raises(AnasError, match="read-only"):
        Output(path).check()


def test_a_folder_that_takes_no_files_is_refused_before_the_work(tmp_path):
    with as_ordinary_user() as folder:
        folder.chmod(0o555)
        with pytest.raises(
            AnasError, match=re.escape(f"can't write {folder / 'out.csv'}: Permission denied")
        ):
            Output(folder / "out.csv").check()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("link.csv", "is the input"),
        ("no/out.csv", "no folder"),
        (".", "not a regular"),
        ("a.xls", "must end"),
    ],
)
def test_places_that_are_refused(saved, tmp_path, name, message):
    (tmp_path / "link.csv").symlink_to(source := saved("a,b"))
    with pytest.raises(AnasError, match=message):
        Output(tmp_path / name).check(str(source))


NAMES = ["text1", "text2", "label"]
UNLABELLED = [["Is it far?", "How far is it?", ""], ["Is it late?", "What time is it?", ""]]
SUFFIXES = ["csv", "tsv.gz", "jsonl", "xlsx", "parquet"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_output_is_replaced_until_it_is_edited(tmp_path, suffix):
    output = Output(tmp_path / f"out.{suffix}")
    output.write(NAMES, [["a", "b", "1"]])
    output.write(NAMES, UNLABELLED)
    rewrite_table(output.path, NAMES, UNLABELLED[:1])
    with pytest.raises(AnasError, match="was edited"):
        output.check()


def test_an_edit_made_during_the_work_is_kept(tmp_path):
    def rows():
        output.path.write_text("my notes")
        yield from UNLABELLED

    output = Output(tmp_path / "out.csv")
    output.write(NAMES, UNLABELLED)
    with pytest.raises(AnasError, match="was edited"):
        output.write(NAMES, rows())
    assert output.path.read_text() == "my notes"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("names", "cells", "loss"), [(NAMES, ["yes"], "2 labels"), ([*NAMES, "note"], ["", "Ask Ann"], '"note"')]
)
def test_a_file_from_elsewhere_keeps_its_labels_and_columns(tmp_path, suffix, names, cells, loss):
    output = Output(tmp_path / f"out.{suffix}")
    theirs = [[*row[:2], *cells] for row in UNLABELLED]
    rewrite_table(output.path, names, theirs)
    with pytest.raises(AnasError, match=loss):
        output.write(NAMES, UNLABELLED)
    output.write(names, [*theirs, ["One more", "Another one", *cells]])
