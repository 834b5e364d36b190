"""From a table's rows to the entries of an index."""

import logging
from collections.abc import Sequence
from itertools import accumulate

from anas.data.rows import EXTRA_FIELDS
from anas.data.tables.cells import NULL, is_blank, plain_name
from anas.data.texts import TextTable
from anas.errors import AnasError
from anas.index.entries import Entry
from anas.index.own_rows import origins
from anas.index.updating import Mirror

log = logging.getLogger(__name__)


def kept_columns(data: TextTable, named: Sequence[str], earlier: Sequence[str]) -> list[int]:
    """The positions of the columns that are named now, and of those that earlier updates kept."""
    again = {plain_name(name) for name in earlier if name}
    positions = [position for name in named for position in data.table.find_columns(name)]
    return list(
        dict.fromkeys(positions + [n for n, name in enumerate(data.names) if plain_name(name) in again])
    )


def entries_of(data: TextTable, source: object, group: list[int], stored: list[int]) -> list[Entry]:
    for line in data.unusable.describe():
        log.warning(f"{data.table.name}: skipped {line}.")
    rows = zip(data.ids, _identified(data), data.cells, origins(data, source), strict=True)
    return [
        Entry(
            id,
            text,
            cells[group[0]].strip() if group else None,
            {data.names[column]: cells[column].strip() for column in stored},
            data.id_column is None,
            origin,
            _breaks([cells[column].strip() for column in data.text_columns]),
        )
        for id, text, cells, origin in rows
    ]


def _breaks(cells: list[str]) -> list[int]:
    ends = accumulate(len(cell) + 1 for cell in cells if cell)
    return [end - 1 for end in ends][:-1]


def mirror_of(data: TextTable, entries: Sequence[Entry]) -> Mirror:
    """What a sync must know of the rows that gave no entry."""
    unusable = [row for row, entry in enumerate(entries) if not entry.text and not is_blank(data.cells[row])]
    if data.id_column is None:
        damage = "some rows could not be read" if EXTRA_FIELDS in data.unusable.counts else None
        return Mirror(damage=damage or _short_last_row(data))
    # A stray delimiter may have moved the id to another cell.
    ids = {cell.strip() for row in unusable for cell in data.cells[row]}
    damage = None if all(data.ids[row] for row in unusable) else "some rows have no id"
    return Mirror(ids, damage or _short_last_row(data))


def _short_last_row(data: TextTable) -> str | None:
    table = data.table
    rows_are_full = all(len(cells) >= table.width for cells in table.sample[:-1])
    if table.grid.delimiter and rows_are_full and data.cells[-1][table.width - 1] is NULL:
        return "the file ends in the middle of a row"
    return None


def _identified(data: TextTable) -> list[str]:
    """The texts, emptied where a row has no id."""
    name = data.table.name
    ids = [id for id, text in zip(data.ids, data.texts, strict=True) if text]
    if not any(ids):
        raise AnasError(f"{name}: the id column is empty. Name another with --id COLUMN.")
    if missing := ids.count(""):
        log.warning(f"{name}: rows skipped for want of an id: {missing:,}.")
    if repeats := len(ids) - missing - len(set(ids) - {""}):
        log.warning(f"{name}: rows that repeat an id: {repeats:,}. The last text of each id is kept.")
    return [text if id else "" for id, text in zip(data.ids, data.texts, strict=True)]
