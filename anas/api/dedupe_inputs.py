"""What `anas dedupe` is told beside the texts, read before the work and turned from ids into rows."""

from dataclasses import dataclass
from typing import NamedTuple

from anas.data.tables.table import open_table
from anas.data.texts import TextTable
from anas.errors import AnasError
from anas.matching.duplicates.corrections import ranks_of
from anas.matching.duplicates.finder import RowPair
from anas.matching.known_pairs import plain_id, read_known_pairs


class Before(NamedTuple):
    groups: dict[int, int]
    leaders: set[int]
    highest: int


@dataclass(frozen=True)
class Knowledge:
    duplicates: list[RowPair]
    rejected: list[RowPair]
    before: Before | None
    ranks: list[float] | None
    """The row of a group's least rank is to be kept."""


def read_knowledge(
    found: TextTable, known: str | None, rejected: str | None, previous: str | None, keep: str | None
) -> Knowledge:
    rows = (
        {plain_id(id): row for row, id in enumerate(found.ids) if id} if known or rejected or previous else {}
    )
    duplicates, others = read_known_pairs(known, rows) if known else ([], [])
    if rejected:
        listed = read_known_pairs(rejected, rows)
        others += listed.others or listed.duplicates
    if both := set(duplicates) & set(others):
        raise AnasError('The pair of "{}" and "{}" is both known and rejected.'.format(*min(both)))
    return Knowledge(
        [(rows[a], rows[b]) for a, b in duplicates],
        [(rows[a], rows[b]) for a, b in others],
        _read_before(previous, found, rows) if previous else None,
        _ranks(found, keep) if keep else None,
    )


def _ranks(found: TextTable, keep: str) -> list[float]:
    end, _, name = keep.partition(":") if keep.startswith(("min:", "max:")) else ("min", "", keep)
    column = found.table.find_columns(name)[0]
    return ranks_of([cells[column] for cells in found.cells], descending=end == "max")


def _read_before(source: str, found: TextTable, rows: dict[str, int]) -> Before:
    """Without an id column, rows are known by their numbers, so new ones must come last."""
    groups, leaders, highest = {}, set(), 0
    with open_table(source, is_name=lambda cell: cell in ("group", "duplicate_of")) as table:
        (group,), (leader,) = map(table.find_columns, ("group", "duplicate_of"))
        ids = None if found.id_column is None else table.find_columns(found.names[found.id_column])[0]
        for count, (line, cells) in enumerate(table.rows(), 1):
            cells += [""] * (table.width - len(cells))
            if not cells[group].isdecimal() or not int(cells[group]):
                raise AnasError(
                    f"{table.name} is no output of anas dedupe: {table.grid.unit} {line} has no group number."
                )
            highest = max(highest, int(cells[group]))
            if (row := rows.get(str(count) if ids is None else plain_id(cells[ids]))) is not None:
                groups[row] = int(cells[group])
                leaders |= set() if cells[leader] else {row}
    return Before(groups, leaders, highest)
