"""xlsx workbooks."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from anas.data.tables.cells import Grid, Row, is_blank, to_cells
from anas.data.tables.header import SEARCHED_ROWS
from anas.errors import AnasError

log = logging.getLogger(__name__)

MAX_SHEET_ROWS = 1_048_576


def workbook_grid(stream: IO[bytes], name: str, is_name: Callable[[str], bool]) -> Grid:
    """The first visible sheet with known column names, else the first with anything in it."""
    with _reporting_damage(name):
        book, results = (
            openpyxl.load_workbook(stream, read_only=True, data_only=data_only) for data_only in (False, True)
        )
    sheets = {
        sheet.title: partial(_rows, sheet, results[sheet.title], name)
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    tops = {title: top for title, rows in sheets.items() if (top := list(islice(rows(), SEARCHED_ROWS)))}
    if not tops:
        return Grid("xlsx", lambda: iter(()))
    title = max(tops, key=lambda title: any(sum(map(is_name, cells)) > 1 for _, cells in tops[title]))
    if others := [other for other in tops if other != title]:
        log.warning(f'{name}: only sheet "{title}" is read, not {", ".join(others)}.')
    return Grid(f'xlsx sheet "{title}"', sheets[title], hand_made=True)


def _rows(sheet: Any, results: Any, name: str) -> Iterator[Row]:
    """Rows up to the last one with content: formatting often reaches far below it."""
    last = width = 0
    with _reporting_damage(name):
        for number, values in _values(sheet, results):
            cells = to_cells(values, f"{name}, row {number}")
            if not is_blank(cells):
                # A sheet does not store the empty cells at the end of a row.
                width = max(width, len(cells))
                yield from ((blank, [""] * width) for blank in range(last + 1, number) if last)
                yield number, cells + [""] * (width - len(cells))
                last = number


def _values(sheet: Any, results: Any) -> Iterator[tuple[int, list[Any]]]:
    """Formulas give their stored results. One without is text that a program wrote, such as "=)"."""
    # Many writers record the sheet's size wrongly.
    sheet.reset_dimensions()
    results.reset_dimensions()
    result_rows = enumerate(results.iter_rows(), 1)
    for number, row in enumerate(islice(sheet.iter_rows(), MAX_SHEET_ROWS), 1):
        if any(cell.data_type == "f" for cell in row):
            stored = next(cells for other, cells in result_rows if other == number)
            row = [
                cell if result.value is None and result.data_type == "n" else result
                for cell, result in zip(row, stored, strict=True)
            ]
        yield number, [unescape(cell.value) if isinstance(cell.value, str) else cell.value for cell in row]


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        yield
    except AnasError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML layers raise.
        raise AnasError(f"{name} is an xlsx workbook that is damaged ({error}).") from None
