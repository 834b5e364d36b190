import csv

import openpyxl
import pytest

from anas.data.tables.cells import to_cells
from anas.data.tables.output import Output
from anas.errors import AnasError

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
