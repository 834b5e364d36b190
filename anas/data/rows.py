"""A table's rows as pairs of texts, and an account of the rows that give none."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from anas.data.columns import Columns, choose_columns, name_test
from anas.data.options import ReadOptions
from anas.data.tables.cells import ABSENT, is_blank
from anas.data.tables.table import Table, open_table
from anas.errors import AnasError

log = logging.getLogger(__name__)

LINES_NAMED = 10
BLANK_ROW = "nothing in it"
MISSING_TEXT = "a text missing"
BROKEN_RECORD = "the rest of a record that an unquoted line break cut in two"
EXTRA_FIELDS = "more fields than columns, so a text may hold an unquoted delimiter"


class Tally:
    """Rows counted by what is wrong with them. Only the first few are remembered by number."""

    def __init__(self, table: Table) -> None:
        self.counts: Counter[str] = Counter()
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._unit = table.grid.unit

    def add(self, trouble: str, number: int) -> None:
        self.counts[trouble] += 1
        if self.counts[trouble] <= LINES_NAMED:
            self._numbers[trouble].append(number)

    def describe(self) -> list[str]:
        """Such as "2 rows with no label (line 4, line 9)"."""
        return [
            f"{count:,} {'row' if count == 1 else 'rows'} with {trouble} "
            f"({', '.join(f'{self._unit} {number}' for number in self._numbers[trouble])}"
            f"{' and more' if count > LINES_NAMED else ''})"
            for trouble, count in self.counts.items()
        ]


@dataclass(frozen=True)
class PairTable:
    table: Table
    columns: Columns

    def names(self) -> list[str]:
        return self.columns.names(self.table)

    def describe(self) -> str:
        """What was detected, in one line."""
        table = self.table
        left, right, *label = self.names()
        found = [table.grid.format, table.grid.encoding]
        if table.titles:
            found.append(f"{table.titles} title {'row' if table.titles == 1 else 'rows'} skipped")
        if table.header is None:
            found.append("no header")
        found.append(f'texts in "{left}" and "{right}"')
        found += [f'label in "{name}"' for name in label]
        if self.columns.split is not None:
            found.append(f'split in "{table.column_name(self.columns.split)}"')
        return f"{table.name}: {', '.join(filter(None, found))}"

    def texts(self, cells: list[str]) -> tuple[str, str]:
        left = self.columns.left
        right = self.columns.right
        return _join(cells[position] for position in left), _join(cells[position] for position in right)

    def collect(self, skipped: Tally) -> list[list[str]]:
        """The usable rows' left texts, right texts, labels and splits; empty lists for what there is not."""
        columns = self.columns
        groups = [
            columns.left,
            columns.right,
            *([] if p is None else [p] for p in (columns.label, columns.split)),
        ]
        positions = [position for group in groups for position in group]
        found = self.table.whole_columns(positions)
        if found is None or _may_hold_blank_rows(*found[:2]):
            found = self._collect_row_by_row(positions, skipped)
        by_position = dict(zip(positions, found, strict=True))
        return [_join_columns([by_position[position] for position in group]) for group in groups]

    def _collect_row_by_row(self, positions: list[int], skipped: Tally) -> list[list[str]]:
        found: list[list[str]] = [[] for _ in positions]
        width = self.table.width
        overflowing = Tally(self.table)
        ends_in_text = self.table.grid.delimiter and self.columns.needed == width
        for number, cells, trouble in self.rows():
            if trouble is None:
                if ends_in_text and len(cells) > width and not is_blank(cells[width:]):
                    overflowing.add("further fields after the last text, which are left out", number)
                for position, column in zip(positions, found, strict=True):
                    column.append(str(cells[position]) if position < len(cells) else "")
            elif trouble != BLANK_ROW:
                skipped.add(trouble, number)
        for line in overflowing.describe():
            log.warning(f"{self.table.name} has {line}.")
        return found

    def rows(self) -> Iterator[tuple[int, list[str], str | None]]:
        """Each row's number, its cells, and what keeps it from being a pair, if anything does."""
        table = self.table
        columns = self.columns
        width = table.width
        needed = columns.needed
        texts = columns.left + columns.right
        delimited = table.grid.delimiter is not None
        # Prose seldom holds a tab, and a label that follows the texts shows that they have not shifted.
        extras_shift = table.grid.delimiter not in (None, "\t") and (columns.label or 0) < needed
        cut_short = 0
        for number, cells in table.rows():
            size = len(cells)
            trouble = None
            if table.grid.hand_made and is_blank(cells):
                trouble = BLANK_ROW
            elif delimited and cut_short and size < width and cut_short + size - 1 == width:
                trouble = BROKEN_RECORD
            elif size < needed or (not delimited and any(cells[position] is ABSENT for position in texts)):
                trouble = MISSING_TEXT
            elif size > width and extras_shift and not is_blank(cells[width:]):
                trouble = EXTRA_FIELDS
            cut_short = size if size < width and trouble not in (BLANK_ROW, BROKEN_RECORD) else 0
            yield number, cells, trouble


@contextmanager
def open_pair_table(source: Any, options: ReadOptions, *, labelled: bool = True) -> Iterator[PairTable]:
    """With `labelled` false, labels and splits are not looked for, and so cannot be in the way."""
    with open_rows(source, options) as table:
        yield PairTable(table, choose_columns(table, options, labelled=labelled))


@contextmanager
def open_rows(source: Any, options: ReadOptions) -> Iterator[Table]:
    is_name = name_test(options)
    with open_table(source, encoding=options.encoding, delimiter=options.delimiter, is_name=is_name) as table:
        if not table.sample:
            raise AnasError(
                f"{table.name} holds no pairs: it {'has only a header' if table.header else 'is empty'}."
            )
        yield table


def _join(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))


def _join_columns(columns: list[list[str]]) -> list[str]:
    return columns[0] if len(columns) == 1 else list(map(_join, zip(*columns, strict=True)))


def _may_hold_blank_rows(one: list[str], other: list[str]) -> bool:
    return not all(map(str.strip, one)) and any(map(is_blank, zip(one, other, strict=True)))
