"""A table that holds one text a row, such as a tracker's export or a list of questions."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from anas.data.options import TextOptions
from anas.data.rows import EXTRA_FIELDS, Tally
from anas.data.tables.cells import Grid, Typed, is_blank, plain_name
from anas.data.tables.spool import Spool
from anas.data.tables.table import Table, open_table
from anas.data.text_columns import (
    BODY_NAMES,
    ID_NAMES,
    RECORD_NAMES,
    TITLE_NAMES,
    describing_columns,
    named,
    prose_columns,
)
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError

log = logging.getLogger(__name__)

NO_TEXT = "no text"
PROJECT_NUMBER_NAMES = ("iid", "number")


@dataclass(frozen=True, eq=False)
class TextTable:
    """Every row of a table. The lists are of one length."""

    table: Table  # Closed by now; it still finds and names columns.
    names: list[str]
    cells: Sequence[list[str]]  # Each row has a cell for each of `names`.
    texts: list[str]  # Empty for a row that has no usable text.
    ids: list[str]  # Row numbers from 1 where there is no id column.
    id_column: int | None
    text_columns: tuple[int, ...]
    unusable: Tally  # The rows whose text is empty, by cause.
    same_columns: tuple[int, ...] = ()

    @classmethod
    def of_texts(cls, texts: list[str]) -> Self:
        """A table with the one column "text"."""
        cells = [[text] for text in texts]
        table = Table("the texts", Grid("list", lambda: enumerate(cells, 1)), ["text"], [])
        numbers = [str(number) for number in range(1, len(texts) + 1)]
        return cls(table, ["text"], cells, texts, numbers, None, (0,), Tally(table))

    def with_ids(self, ids: Sequence[str]) -> Self:
        """In place of the row numbers of a table that has no id column."""
        return replace(self, ids=list(ids))

    def id_cell(self, row: int) -> str:
        """A row's id for output, with the type that it had in the input."""
        if self.id_column is not None:
            return self.cells[row][self.id_column]
        return self.ids[row] if isinstance(self.ids[row], Typed) else Typed(self.ids[row], row + 1)


def read_texts(source: Any, options: TextOptions) -> TextTable:
    """Read a path, "-" for standard input, a DataFrame, an array or a list."""
    given = {
        plain_name(name)
        for name in "+".join([*options.text_specs, *options.same_specs, options.id or ""]).split("+")
    }
    usual = re.compile("|".join((*ID_NAMES, *TITLE_NAMES, *BODY_NAMES, RECORD_NAMES)))

    def is_name(cell: str) -> bool:
        name = plain_name(cell[:200])
        return bool(usual.fullmatch(name)) or (name in given and name != "" and not name.isdecimal())

    with open_table(source, encoding=options.encoding, delimiter=options.delimiter, is_name=is_name) as table:
        if not table.sample:
            raise AnasError(
                f"{table.name} holds no texts: it {'has only a header' if table.header else 'is empty'}."
            )
        if options.delimiter is not None or not _splits_lines_of_prose(table, options):
            return _collect(table, options)
    if source == STANDARD_INPUT:
        raise AnasError(
            f'{table.name} seems to hold one text a line, some with "{table.grid.delimiter}" in them. '
            "If so, add --delimiter tab."
        )
    return read_texts(source, replace(options, delimiter="\t"))


def _splits_lines_of_prose(table: Table, options: TextOptions) -> bool:
    """Whether the detected delimiter is only the punctuation of a file with one text a line."""
    if table.grid.delimiter not in (",", ";", "|"):
        return False
    if table.header is not None:
        return table.width == 1 and any(len(cells) > 1 for cells in table.sample)
    if options.id is not None or options.text_specs not in ([], ["1"]):
        return False
    return table.titles > 0 or min(map(len, table.sample)) == 1 < max(map(len, table.sample))


def _collect(table: Table, options: TextOptions) -> TextTable:
    id_column = _id_column(table, options.id)
    chosen = tuple(position for spec in options.text_specs for position in table.find_columns(spec))
    same = tuple(position for spec in options.same_specs for position in table.find_columns(spec))
    columns = chosen or _default_columns(table, options, {id_column, *same})
    log.info(f"{_describe(table, columns, id_column)}.")
    rows = Spool(table.width)
    unusable = Tally(table)
    # Prose seldom holds a tab, so only other delimiters are likely to have cut a text.
    extras_shift = table.grid.delimiter not in (None, "\t")
    texts = []
    ids = []
    for number, cells in table.rows():
        row = rows.append(cells)
        text = " ".join(filter(None, (row[position].strip() for position in columns)))
        if extras_shift and not is_blank(row[table.width :]):
            unusable.add(EXTRA_FIELDS, number)
            text = ""
        elif not text:
            unusable.add(NO_TEXT, number)
        texts.append(text)
        ids.append(str(len(texts)) if id_column is None else row[id_column].strip())
    if not any(texts):
        raise AnasError(
            f"{table.name} holds no usable text: {'; '.join(unusable.describe())}. "
            "Check --text and --delimiter."
        )
    return TextTable(table, table.names(rows.width), rows, texts, ids, id_column, columns, unusable, same)


def id_columns(table: Table) -> list[int]:
    """Every column with the usual name of an id, the likeliest first."""
    return [position for pattern in ID_NAMES if (position := named(table, (pattern,))) is not None]


def _id_column(table: Table, spec: str | None) -> int | None:
    if spec is None:
        return next(iter(id_columns(table)), None)
    position, *others = table.find_columns(spec)
    if others:
        raise AnasError(f'--id takes one column, got "{spec}".')
    return position


def _default_columns(table: Table, options: TextOptions, used: set[int | None]) -> tuple[int, ...]:
    other_names = set(map(plain_name, options.not_text)) - {""}
    taken = {
        position
        for position in range(table.width)
        if position in used or {plain_name(table.column_name(position)), str(position + 1)} & other_names
    }
    return prose_columns(table, taken) if options.prose_only else describing_columns(table, taken)


def _describe(table: Table, columns: tuple[int, ...], id_column: int | None) -> str:
    found = [
        table.grid.format,
        table.grid.encoding,
        "no header" if table.header is None else None,
        f'text in "{"+".join(map(table.column_name, columns))}"',
        "row numbers as ids" if id_column is None else f'id in "{table.column_name(id_column)}"',
    ]
    return f"{table.name}: {', '.join(filter(None, found))}"
