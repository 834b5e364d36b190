"""Opening a table, whatever its form. The content tells the format; the suffix is never consulted."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from statistics import median_high
from typing import IO, Any

from anas.data.tables.cells import Grid, Row, filled_width, is_blank, is_ornament, plain_name
from anas.data.tables.delimited import delimited_grid
from anas.data.tables.header import count_titles, find_header, repeats_header
from anas.data.tables.json_files import is_json, json_grid
from anas.data.tables.records import memory_grid
from anas.data.tables.text import Text
from anas.data.unpack import display_name, peek, unpacked
from anas.errors import AnasError

SAMPLE_ROWS = 300


@dataclass(frozen=True)
class Table:
    name: str
    grid: Grid
    header: list[str] | None
    sample: list[list[str]]  # The first data rows.
    titles: int = 0  # Rows of text above the table.
    start: int = 0  # No row up to this number is data.

    @property
    def width(self) -> int:
        if self.header is not None:
            return len(self.header)
        return median_high(map(len, self.sample)) if self.sample else 0

    def rows(self) -> Iterator[Row]:
        """The data from the top, without empty lines, ornaments and repeats of the header."""
        if not self.grid.hand_made:
            yield from self.grid.rows()
            return
        start = self.start
        header = self.header
        # One name clears nearly every row: the last, since a byte-order mark may precede the first.
        probe, word = [(0, None), *((i, name) for i, name in enumerate(header or ()) if name.strip())][-1]
        for row in self.grid.rows():
            number, cells = row
            if number <= start or (len(cells) < 2 and is_blank(cells)) or _is_ornament(cells):
                continue
            if not (len(cells) > probe and cells[probe] == word and header and repeats_header(cells, header)):
                yield row

    def whole_columns(self, positions: list[int]) -> list[list[str]] | None:
        """What `rows` holds at `positions`, found faster; None where the table has to go row by row."""
        columns = None if self.titles else self.grid.columns(self.width, positions)
        if columns is None or any(map(is_ornament, columns[0])):
            return None
        if self.header is None:
            return columns
        names = [column.pop(0) for column in columns]
        if names != [self.header[position] for position in positions] or names[-1] in columns[-1]:
            return None
        return columns

    def all_names(self) -> list[str]:
        """A name for each column that any row fills. Reading to the end also brings out any damage early."""
        width = self.width
        for _, cells in self.rows():
            width = filled_width(cells, width)
        return self.names(width)

    def names(self, width: int) -> list[str]:
        header = self.header or []
        return header + [self.column_name(position) for position in range(len(header), width)]

    def column(self, position: int) -> list[str]:
        """The sample's filled cells in a column."""
        return [row[position] for row in self.sample if position < len(row) and row[position].strip()]

    def column_name(self, position: int) -> str:
        name = self.header[position].strip() if self.header and position < len(self.header) else ""
        return name or f"column {position + 1}"

    def find_columns(self, spec: str) -> tuple[int, ...]:
        """The positions that a name, a position from 1, or several joined by + stand for."""
        position = self._find_column(spec)
        if position is not None:
            return (position,)
        if "+" in spec:
            return tuple(position for part in spec.split("+") for position in self.find_columns(part))
        raise AnasError(f'{self.name} has no column "{spec}". {self.list_columns()}')

    def list_columns(self) -> str:
        if self.header is None:
            return f"It has no header, and its columns are numbered 1 to {self.width}."
        names = ", ".join(f'"{self.column_name(position)[:40]}"' for position in range(min(self.width, 40)))
        return f"Its columns, numbered from 1, are {names}{' and more' if self.width > 40 else ''}."

    def _find_column(self, spec: str) -> int | None:
        for spell in (str.strip, plain_name):
            matches = [i for i, name in enumerate(self.header or ()) if spell(name) == spell(spec) != ""]
            if len(matches) > 1:
                raise AnasError(f'{self.name} has several columns named "{spec}". Give a position instead.')
            if matches:
                return matches[0]
            if spec.strip().isdecimal():
                return int(spec) - 1 if 1 <= int(spec) <= self.width else None
            if "+" in spec:
                break
        return None


@contextmanager
def open_table(
    source: Any,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    is_name: Callable[[str], bool] = lambda cell: False,
) -> Iterator[Table]:
    """Open a path, "-" or a Python object. `is_name` recognises column names, which helps find the header."""
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        name = display_name(path)
        with unpacked(path) as stream:
            yield _lay_out(_file_grid(stream, name, encoding, delimiter, is_name), name, is_name)
    else:
        yield _lay_out(memory_grid(source, "the data"), "the data", is_name)


def _file_grid(
    stream: IO[bytes], name: str, encoding: str | None, delimiter: str | None, is_name: Callable[[str], bool]
) -> Grid:
    # openpyxl and pyarrow are slow to import, and text files need neither.
    head = peek(stream)
    if head.startswith(b"PK\x03\x04"):
        from anas.data.tables.workbook import workbook_grid

        return workbook_grid(stream, name, is_name)
    if head.startswith(b"PAR1\x15"):
        from anas.data.tables.parquet import parquet_grid

        return parquet_grid(stream, name)
    text = Text(stream, name, encoding)
    return json_grid(text) if delimiter is None and is_json(text) else delimited_grid(text, delimiter)


def _lay_out(grid: Grid, name: str, is_name: Callable[[str], bool]) -> Table:
    if not grid.hand_made:
        return Table(name, grid, grid.names, [cells for _, cells in islice(grid.rows(), SAMPLE_ROWS)])
    filled = (row for row in grid.rows() if not (is_blank(row[1]) or _is_ornament(row[1])))
    top = list(islice(filled, SAMPLE_ROWS))
    rows = [cells for _, cells in top]
    if not rows:
        return Table(name, grid, None, [])
    index = find_header(rows, is_name)
    if index is None:
        titles = count_titles(rows)
        return Table(name, grid, None, rows[titles:], titles, top[titles - 1][0] if titles else 0)
    start, header = top[index]
    sample = [cells for cells in rows[index + 1 :] if cells != header]
    if sample and all(len(cells) == len(header) + 1 for cells in sample) and _counts_up(sample):
        header = ["", *header]  # R leaves its column of row numbers without a name.
    return Table(name, grid, header, sample, index, start)


def _is_ornament(cells: list[str]) -> bool:
    # The first cell clears nearly every row.
    return not (cells and cells[0][:1].isalnum()) and is_ornament(" ".join(cells))


def _counts_up(rows: list[list[str]]) -> bool:
    return all(row[0] == str(number) for number, row in enumerate(rows, 1))
