"""From a DataFrame, a list of texts or a file's table to the records that are compared."""

from dataclasses import replace
from functools import cache
from typing import Any

from anas.data.options import TextOptions
from anas.data.tables.cells import Typed
from anas.data.texts import TextTable, read_texts
from anas.matching.inputs import as_texts
from anas.matching.records import Records, is_placeholder


def table_of(rows: Any, options: TextOptions) -> TextTable:
    """Make a table of a DataFrame or of texts. Rows without ids go by their index labels, or by position."""
    table = read_texts(rows, options) if is_frame(rows) else TextTable.of_texts(as_texts(rows))
    if table.id_column is not None:
        return table
    index: Any = getattr(rows, "index", None)
    labels = index.tolist() if getattr(index, "is_unique", False) else range(len(table.texts))
    return table.with_ids([Typed(str(label), label) for label in labels])


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "itertuples")


def records_of(table: TextTable) -> Records:
    """Make the records to compare: the text columns, blocked by the columns that must be equal."""

    @cache
    def filled_cells(row: int) -> int:
        return sum(not is_placeholder(cell.strip()) for cell in table.cells[row])

    return replace(_compared_columns(table), filled_cells=filled_cells)


def _compared_columns(table: TextTable) -> Records:
    if len(table.text_columns) == 1 and not table.same_columns:
        return Records.of({table.names[table.text_columns[0]]: table.texts})
    columns: dict[int, list[str]] = {position: [] for position in table.text_columns}
    blocks = []
    for cells, text in zip(table.cells, table.texts, strict=True):
        for position, values in columns.items():
            values.append(cells[position] if text else "")
        if table.same_columns:
            blocks.append([cells[position] for position in table.same_columns])
    names = [table.names[position] for position in columns]
    # Two columns may have one name.
    names = [name if names.index(name) == place else f"{name} {place}" for place, name in enumerate(names)]
    return Records.of(dict(zip(names, columns.values(), strict=True)), blocks)
