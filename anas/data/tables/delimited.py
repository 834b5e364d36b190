"""CSV, TSV and their kin."""

import csv
import logging
from collections.abc import Iterator
from functools import partial

from anas.data.tables.cells import (
    MAX_COLUMNS,
    MAX_FIELD_CHARACTERS,
    MAX_ROW_CHARACTERS,
    Grid,
    Row,
    check_limits,
)
from anas.data.tables.dialect import Dialect, detect_dialect
from anas.data.tables.regular import read_regular
from anas.data.tables.text import Text
from anas.errors import AnasError

log = logging.getLogger(__name__)

# A quote that closes within this distance opened a field, however long. One that does not is a stray.
MAX_QUOTED_CHARACTERS = 2 * MAX_ROW_CHARACTERS
MAX_REREAD_CHARACTERS = 3 * MAX_ROW_CHARACTERS
_FORMATS = {",": "CSV", "\t": "TSV"}


def delimited_grid(text: Text, delimiter: str | None) -> Grid:
    # The csv module's own limit is global and low. `check_limits` applies ours.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_REREAD_CHARACTERS + 1))
    dialect = detect_dialect(text, delimiter)
    format = _FORMATS.get(dialect.delimiter, f"text delimited by {dialect.delimiter!r}")
    return Grid(
        format if dialect.quoted else f"{format} without quoting",
        _Records(text, dialect).rows,
        hand_made=True,
        unit="line",
        encoding=text.encoding,
        delimiter=dialect.delimiter,
        columns=partial(read_regular, text, dialect),
    )


class _Lines:
    """Numbered lines, with a way back to just after the one last given."""

    def __init__(self, text: Text) -> None:
        self._unread = enumerate(text.lines(), 1)
        self._returned: list[tuple[int, str]] = []
        self._taken: list[tuple[int, str]] = []
        self.record_size = 0
        self.reread_size = 0

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for item in self._unread:
            yield item
            while self._returned:
                yield self._returned.pop()

    def record(self, first: str) -> Iterator[str]:
        """`first` and the lines after it, for as long as a parser asks."""
        self._taken = []
        self.record_size = len(first)
        yield first
        while self.record_size <= MAX_QUOTED_CHARACTERS and (
            item := self._returned.pop() if self._returned else next(self._unread, None)
        ):
            self._taken.append(item)
            self.record_size += len(item[1])
            yield item[1]

    def go_back(self) -> None:
        self._returned += reversed(self._taken)
        self.reread_size += sum(len(line) for _, line in self._taken)


class _Records:
    def __init__(self, text: Text, dialect: Dialect) -> None:
        self._text = text
        self._dialect = dialect
        self._warned = False

    def rows(self) -> Iterator[Row]:
        lines = _Lines(self._text)
        split = self._dialect.split
        quoted = self._dialect.quoted
        for number, line in lines:
            if quoted and '"' in line:
                cells, size = self._parse_quoted(number, line, lines)
            else:
                cells = split(line)
                size = len(line)
            # A shorter row can break no limit.
            if size >= MAX_COLUMNS:
                self._check_size(number, cells, size)
            yield number, cells

    def _parse_quoted(self, number: int, line: str, lines: _Lines) -> tuple[list[str], int]:
        """A stray quote affects its own line only: the lines that it swallowed are read again."""
        try:
            return next(self._dialect.reader(lines.record(line))), lines.record_size
        except csv.Error:
            lines.go_back()
        place = f"{self._text.name}, line {number}"
        if lines.reread_size > MAX_REREAD_CHARACTERS:
            raise AnasError(f"{place}: quotes keep opening fields that never close. Save it again as CSV.")
        if not self._warned:
            log.warning(f"{place}: the quotes do not pair up. In such lines they are read as plain text.")
            self._warned = True
        return self._dialect.split(line), len(line)

    def _check_size(self, number: int, cells: list[str], size: int) -> None:
        place = f"{self._text.name}, line {number}"
        # Such a row was not read to its end, so its fields cannot be counted.
        if size > MAX_ROW_CHARACTERS:
            raise AnasError(
                f"{place}: the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters. "
                f"The limit on one field is {MAX_FIELD_CHARACTERS:,}."
            )
        check_limits(cells, place)
