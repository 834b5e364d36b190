"""Writing a table whole or not at all, a row at a time, in the format that its suffix names."""

import csv
import gzip
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, Any

from anas.data.destinations import check_destination
from anas.data.tables.cells import Typed, as_number
from anas.data.tables.overwriting import check_unedited, replacing_output
from anas.errors import AnasError
from anas.tools.files import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_UNWRITABLE = (".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".xlsx.gz", ".parquet.gz")
_SHEET_ROWS = 1_048_576
_SHEET_CELL_CHARACTERS = 32_767
# What XML cannot hold is written as _x0000_, so text that already looks like that needs it too.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_PARQUET_GROUP_ROWS = 50_000

Rows = Iterable[list[str]]


@dataclass(frozen=True)
class Output:
    path: Path | None = None  # None is standard output.
    exact: bool = False  # Leave text that looks like a formula as it is.
    as_json: bool = False  # Standard output gets {"rows": [...]} in place of CSV.
    option: str = "--output"  # What refusals call it.

    @property
    def is_sheet(self) -> bool:
        return self.path is not None and self.path.suffix.lower() == ".xlsx"

    def check(self, *sources: object, beside: "Output | None" = None) -> None:
        """Refuse, before any work, a place that cannot or must not be written.

        Args:
            sources: What the command reads.
            beside: The command's other output.
        """
        if beside and (self.path and self.path.resolve()) == (beside.path and beside.path.resolve()):
            raise AnasError(
                f"{self.option} and {beside.option} would write to one place. Choose another name."
            )
        path = self.path
        if path is None:
            return
        if path.name.lower().endswith(_UNWRITABLE):
            raise AnasError(
                f"{self.option}: {path.name} must end in .csv, .tsv, .json, .jsonl, .xlsx or .parquet."
            )
        if path.suffix.lower() == ".parquet":
            # The light install lacks it.
            import_module("pyarrow")
        check_destination(path, *sources, option=self.option)
        check_unedited(path, self.option)

    def check_cells(self, names: list[str], rows: Rows) -> None:
        """Refuse, before any work, input rows that the format could not hold."""
        for _ in _sheet_rows(names, rows) if self.is_sheet else ():
            pass

    def write(self, names: list[str], rows: Rows) -> None:
        if self.path is None:
            with _as_text(sys.stdout.buffer) as text:
                if self.as_json:
                    _write_json(text, names, rows, '{"rows": [\n', ",\n", "\n]}\n")
                else:
                    write_csv(text, names, rows, exact=self.exact)
            return
        with replacing_output(self.path, self.option) as scratch:
            _write_file(scratch, names, rows, self.exact)


def rewrite_table(path: Path, names: list[str], rows: Rows) -> None:
    """Replace a table whatever it holds. This is for a caller that has read it, and keeps its edits."""
    with replacing(path) as scratch:
        _write_file(scratch, names, rows, exact=False)


def _write_file(path: Path, names: list[str], rows: Rows, exact: bool) -> None:
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    create: Any = gzip.open if name.endswith(".gz") else open
    with create(path, "wb") as file:
        if suffix == ".xlsx":
            return _write_workbook(file, names, rows)
        if suffix == ".parquet":
            return _write_parquet(file, names, rows)
        with _as_text(file) as text:
            if suffix == ".json":
                return _write_json(text, names, rows, "[\n", ",\n", "\n]\n")
            if suffix in (".jsonl", ".ndjson"):
                return _write_json(text, names, rows, "", "\n", "\n")
            return write_csv(text, names, rows, "\t" if suffix == ".tsv" else ",", exact)


def append_names(names: list[str], added: list[str]) -> list[str]:
    """`added` keep their names, so a column of the user's that has one of them is renamed."""
    return [f"input_{name}" if name in added else name for name in names] + added


@contextmanager
def _as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        yield text
    finally:
        text.detach()


def write_csv(text: IO[str], names: list[str], rows: Rows, delimiter: str = ",", exact: bool = False) -> None:
    writer = csv.writer(text, delimiter=delimiter)
    for part in ([names], rows):
        writer.writerows(part if exact else ([_defuse(cell) for cell in row] for row in part))


def _defuse(cell: str) -> str:
    """A leading apostrophe makes a spreadsheet show the cell rather than run it."""
    is_formula = cell.lstrip(" \n").startswith(_FORMULA_STARTS) and as_number(cell) is None
    return f"'{cell}" if is_formula else cell


def _write_json(
    text: IO[str], names: list[str], rows: Rows, opening: str, between: str, closing: str
) -> None:
    keys = _distinct(names)
    text.write(opening)
    for index, row in enumerate(rows):
        record = dict(zip(keys, map(_json_value, row), strict=True))
        text.write(between * bool(index) + json.dumps(record, default=str))
    text.write(closing)


def as_records(names: list[str], rows: Rows) -> Iterator[dict[str, object]]:
    """Each row by its column names, with the values that its cells had in the input."""
    keys = _distinct(names)
    return (dict(zip(keys, map(value_of, row), strict=True)) for row in rows)


def _json_value(cell: str) -> object:
    value = value_of(cell)
    return cell if isinstance(value, float) and not math.isfinite(value) else value


def _sheet_rows(names: list[str], rows: Rows) -> Iterator[list[object]]:
    """The header and the rows as a sheet holds them: numbers, None, and escaped text."""

    def convert(cell: str, number: int, column: int) -> object:
        value = value_of(cell)
        if value is None or (isinstance(value, int | float) and abs(value) < 1e15):
            return value
        text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell)
        if len(text) > _SHEET_CELL_CHARACTERS:
            raise AnasError(
                f'"{names[column]:.40}" in data row {number:,} takes {len(text):,} characters, '
                f"and an xlsx cell holds at most {_SHEET_CELL_CHARACTERS:,}. Write CSV or Parquet."
            )
        return text

    for number, row in enumerate(chain([names], rows)):
        if number >= _SHEET_ROWS:
            raise AnasError(f"An xlsx sheet holds at most {_SHEET_ROWS:,} rows. Write CSV or Parquet.")
        yield [convert(cell, number, column) for column, cell in enumerate(row[: len(names)])]


def _write_workbook(file: IO[bytes], names: list[str], rows: Rows) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_text(text: str) -> object:
        cell = openpyxl.cell.WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Never a formula.
        return cell

    try:
        for row in _sheet_rows(names, rows):
            sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    finally:
        # Saving is also what releases the sheet's temporary file.
        book.save(file)


def _write_parquet(file: IO[bytes], names: list[str], rows: Rows) -> None:
    """A column keeps its type if the first group of rows agrees on one; otherwise it is text."""
    import pyarrow
    import pyarrow.parquet

    def infer(cells: list[str]) -> Any:
        with suppress(pyarrow.ArrowException, OverflowError):
            kind = pyarrow.array(map(value_of, cells)).type
            if not pyarrow.types.is_null(kind):
                return kind
        return pyarrow.string()

    def convert(cells: list[str], field: Any) -> Any:
        if field.type == pyarrow.string():
            return pyarrow.array(
                [None if value_of(cell) is None else str(cell) for cell in cells], field.type
            )
        try:
            return pyarrow.array(map(value_of, cells)).cast(field.type)
        except (pyarrow.ArrowException, OverflowError):
            raise AnasError(
                f'Column "{field.name}" mixes types, which Parquet cannot hold. Write CSV.'
            ) from None

    rows = iter(rows)
    group = list(islice(rows, _PARQUET_GROUP_ROWS))
    schema = pyarrow.schema((key, infer([row[i] for row in group])) for i, key in enumerate(_distinct(names)))
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while group:
            columns = [convert([row[i] for row in group], field) for i, field in enumerate(schema)]
            writer.write_table(pyarrow.table(columns, schema=schema))
            group = list(islice(rows, _PARQUET_GROUP_ROWS))


def value_of(cell: str) -> object:
    """A cell with the type that it had in the input."""
    return cell.value if isinstance(cell, Typed) else cell


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        spellings = (f"{name}.{number}" if number else name for number in count())
        taken[next(spelling for spelling in spellings if spelling not in taken)] = None
    return list(taken)
