"""A table's rows as pairs of texts, and an account of the rows that give none."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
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
BROKEN_RECORD = "the rest of the record above, which has a line break outside quotes"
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

    def describe(self) -> str:
        """What was detected, in one line."""
        table, (left, right, *label) = self.table, self.columns.names(self.table)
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

    def text_getters(self) -> list[Callable[[list[str]], str]]:
        return [_text_getter(positions) for positions in (self.columns.left, self.columns.right)]

    def rows(self) -> Iterator[tuple[int, list[str], str | None]]:
        """Each row's number, its cells, and what keeps it from being a pair, if anything does."""
        table, columns = self.table, self.columns
        width, needed, first = table.width, max(*columns.left, *columns.right) + 1, columns.left[0]
        delimited = table.grid.delimiter is not None
        # Prose seldom holds a tab, and a label that follows the texts shows that they have not shifted.
        extras_shift = table.grid.delimiter not in (None, "\t") and (columns.label or 0) < needed
        cut_short = 0
        overflowing = Tally(table)
        for number, cells in table.rows():
            size, trouble = len(cells), None
            if size == width and cells[first].strip() and delimited:
                cut_short = 0
                yield number, cells, None
                continue
            if table.grid.hand_made and is_blank(cells):
                trouble = BLANK_ROW
            elif delimited and cut_short > 0 and cut_short + size - 1 == width:
                trouble = BROKEN_RECORD
            elif size < needed or any(cells[position] is ABSENT for position in columns.left + columns.right):
                trouble = MISSING_TEXT
            elif delimited and not is_blank(cells[width:]):
                if extras_shift:
                    trouble = EXTRA_FIELDS
                elif width == needed:
                    overflowing.add("fields after the last text, which are no part of it", number)
            cut_short = size if size < width and trouble != BROKEN_RECORD else 0
            yield number, cells, trouble
        for line in overflowing.describe():
            log.warning(f"{table.name} has {line}.")


@contextmanager
def open_pair_table(source: Any, options: ReadOptions, *, labelled: bool = True) -> Iterator[PairTable]:
    """With `labelled` false, labels and splits are not looked for, and so cannot be in the way."""
    is_name = name_test(options)
    with open_table(source, encoding=options.encoding, delimiter=options.delimiter, is_name=is_name) as table:
        if not table.sample:
            raise AnasError(
                f"{table.name} holds no pairs: it {'has only a header' if table.header else 'is empty'}."
            )
        yield PairTable(table, choose_columns(table, options, labelled=labelled))


def _text_getter(positions: tuple[int, ...]) -> Callable[[list[str]], str]:
    if len(positions) == 1:
        return itemgetter(positions[0])
    return lambda cells: " ".join(cells[position] for position in positions if cells[position])
