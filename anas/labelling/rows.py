"""The rows being labelled: those of one file, or of a left and a right one, numbered straight through."""

import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from anas.data.texts import TextTable
from anas.errors import AnasError

log = logging.getLogger(__name__)

LEFT, RIGHT = 0, -1
"""Positions among the tables. With one file, both name it."""

RowPair = tuple[int, int]


class Rows:
    def __init__(self, tables: Sequence[TextTable]) -> None:
        self.tables = tables
        self.texts = [text for table in tables for text in table.texts]
        ids = list(map(_distinct_ids, tables))
        self.ids = [id for each in ids for id in each]
        starts = (0, len(ids[LEFT]))[: len(tables)]
        self.spans = [range(start, start + len(each)) for start, each in zip(starts, ids, strict=True)]
        self._by_id = [dict(zip(*each, strict=True)) for each in zip(ids, self.spans, strict=True)]
        rows = np.arange(len(self.texts))
        self.is_left, self.is_right = rows < self.spans[LEFT].stop, rows >= self.spans[RIGHT].start

    @property
    def are_two_files(self) -> bool:
        return len(self.tables) == 2

    def with_ids(self, left: str, right: str) -> RowPair:
        for side, id in ((LEFT, left), (RIGHT, right)):
            if id not in self._by_id[side]:
                raise AnasError(f'{self.tables[side].table.name} has no row with the id "{id:.60}".')
        return self._by_id[LEFT][left], self._by_id[RIGHT][right]

    def recognise(self, texts: Sequence[str], ids: Sequence[str] = ("", "")) -> RowPair | None:
        """The rows that a label from a file is about. Ids may have shifted since, and texts been edited."""
        for step in (1, -1):
            left, right = map(self._recognise, (LEFT, RIGHT), texts[::step], ids[::step])
            if left is not None and right is not None and left != right:
                return left, right
        return None

    def cells(self, row: int) -> list[str]:
        side = self._side(row)
        return self.tables[side].cells[row - self.spans[side].start]

    def other_fields(self, row: int) -> list[tuple[str, str]]:
        """The names and values of the row's filled columns, other than its id and its text."""
        table = self.tables[self._side(row)]
        return [
            (name, str(cell))
            for column, (name, cell) in enumerate(zip(table.names, self.cells(row), strict=True))
            if cell.strip() and column != table.id_column and column not in table.text_columns
        ]

    def _side(self, row: int) -> int:
        return LEFT if self.is_left[row] else RIGHT

    def _recognise(self, side: int, text: str, id: str) -> int | None:
        named = self._by_id[side].get(id, self._by_id[side].get(id.removeprefix("'")))
        if named is not None and _key(self.texts[named]) == _key(text):
            return named
        if named is not None and self.ids[named] in self._lasting_ids[side]:
            return self._by_text[side].get(_key(text), named)
        return self._by_text[side].get(_key(text))

    @cached_property
    def _by_text(self) -> list[dict[str, int]]:
        return [
            {_key(self.texts[row]): row for row in reversed(span) if self.texts[row]} for span in self.spans
        ]

    @cached_property
    def _lasting_ids(self) -> list[set[str]]:
        return [set(table.ids) if _has_own_ids(table) else set() for table in self.tables]


def _key(text: str) -> str:
    """Without the apostrophe that guards a cell against a spreadsheet."""
    return " ".join(text.lstrip("'").split())


def _has_own_ids(table: TextTable) -> bool:
    return table.id_column is not None and len(set(table.ids) - {""}) == len(table.ids)


def _distinct_ids(table: TextTable) -> list[str]:
    if _has_own_ids(table):
        return table.ids
    if table.id_column is not None:
        log.warning(f"{table.table.name}: some ids are empty or repeated, so row numbers stand in for them.")
    return [str(number) for number in range(1, len(table.ids) + 1)]
