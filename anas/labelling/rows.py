"""The rows being labelled: those of one file, or of a left and a right one, numbered straight through."""

import logging
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from anas.data.texts import TextTable
from anas.errors import AnasError
from anas.text.identity import is_same_collection, same_texts

log = logging.getLogger(__name__)

LEFT = 0
RIGHT = -1
"""Positions among the tables. With one file, both name it."""

RowPair = tuple[int, int]
Mention = tuple[Sequence[str], Sequence[str]]
"""The two texts and the two ids that a label has."""


class Rows:
    def __init__(self, tables: Sequence[TextTable]) -> None:
        self.tables = tables
        self.texts = [text for table in tables for text in table.texts]
        self._have_own_ids = list(map(_has_own_ids, tables))
        ids = list(map(_distinct_ids, tables))
        self.ids = [id for each in ids for id in each]
        starts = (0, len(ids[LEFT]))[: len(tables)]
        self.spans = [range(start, start + len(each)) for start, each in zip(starts, ids, strict=True)]
        self._by_id = [dict(zip(*each, strict=True)) for each in zip(ids, self.spans, strict=True)]
        rows = np.arange(len(self.texts))
        self.is_left = rows < self.spans[LEFT].stop
        self.is_right = rows >= self.spans[RIGHT].start

    @property
    def are_two_files(self) -> bool:
        return len(self.tables) == 2

    def with_ids(self, left: str, right: str) -> RowPair:
        for side, id in ((LEFT, left), (RIGHT, right)):
            if id not in self._by_id[side]:
                raise AnasError(f'{self.tables[side].table.name} has no row with the id "{id:.60}".')
        return self._by_id[LEFT][left], self._by_id[RIGHT][right]

    def recognise(self, mentions: Sequence[Mention]) -> list[RowPair | None]:
        """The rows that each label of a file is about. Ids may have shifted since, and texts been edited."""
        edited = self._edited(mentions)

        def find(side: int, text: str, id: str) -> int | None:
            row = self._with_text(side, text, id)
            return edited.get((side, text, id)) if row is None else row

        def find_pair(texts: Sequence[str], ids: Sequence[str]) -> RowPair | None:
            for step in (1, -1):
                left, right = map(find, (LEFT, RIGHT), texts[::step], ids[::step])
                if left is not None and right is not None and left != right:
                    return left, right
            return None

        return [find_pair(*mention) for mention in mentions]

    def cells(self, row: int) -> list[str]:
        side = self._side(row)
        return self.tables[side].cells[row - self.spans[side].start]

    def lines(self, row: int) -> str:
        """The row's text with a line for each of its columns, so that a title stands apart."""
        cells = self.cells(row)
        parts = (cells[column].strip() for column in self.tables[self._side(row)].text_columns)
        return "\n".join(filter(None, parts))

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

    def _with_id(self, side: int, id: str) -> int | None:
        return self._by_id[side].get(id, self._by_id[side].get(id.removeprefix("'")))

    def _with_text(self, side: int, text: str, id: str) -> int | None:
        """The id only chooses among the rows that have the text."""
        row = self._with_id(side, id)
        if row is not None and comparable(self.texts[row]) == comparable(text):
            return row
        if comparable(text) in self._by_text[side]:
            return self._by_text[side][comparable(text)]
        # The label may have been made with fewer columns as the text.
        return row if row is not None and _is_made_of(text, self.cells(row)) else None

    def _edited(self, mentions: Sequence[Mention]) -> dict[tuple[int, str, str], int]:
        """The row for each side, text and id, where the id still stands for that text or an edit of it."""
        named = {}
        for texts, ids in mentions:
            for side, text, id in zip((LEFT, RIGHT), texts, ids, strict=True):
                row = self._with_id(side, id)
                if row is not None and self._have_own_ids[side]:
                    named[side, text, id] = row
        versions = list(dict.fromkeys((text, row) for (_, text, _), row in named.items()))
        verdicts = same_texts([(text, self.texts[row]) for text, row in versions], self.texts)
        if not is_same_collection(verdicts):
            return {}
        same = set(compress(versions, verdicts))
        return {(side, text, id): row for (side, text, id), row in named.items() if (text, row) in same}

    @cached_property
    def _by_text(self) -> list[dict[str, int]]:
        return [
            {comparable(self.texts[row]): row for row in reversed(span) if self.texts[row]}
            for span in self.spans
        ]


def comparable(text: str) -> str:
    """Without the apostrophe that guards a cell against a spreadsheet."""
    return " ".join(text.lstrip("'").split())


def _is_made_of(text: str, cells: Sequence[str]) -> bool:
    """Whether it is some of these cells, joined in their order."""
    rest = comparable(text) + " "
    for cell in filter(None, map(comparable, cells)):
        rest = rest.removeprefix(cell + " ")
    return not rest


def _has_own_ids(table: TextTable) -> bool:
    return table.id_column is not None and len(set(table.ids) - {""}) == len(table.ids)


def _distinct_ids(table: TextTable) -> list[str]:
    if _has_own_ids(table):
        return table.ids
    if table.id_column is not None:
        log.warning(f"{table.table.name}: some ids are empty or repeated, so row numbers stand in for them.")
    return [str(number) for number in range(1, len(table.ids) + 1)]
