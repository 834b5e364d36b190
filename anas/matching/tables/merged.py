"""The clean table of `dedupe`: one row for each group."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from anas.data.tables.cells import NULL, Typed, score_cell
from anas.data.tables.output import append_names, value_of
from anas.data.texts import TextTable
from anas.matching.merging import ranked_values
from anas.matching.tables.results import ResultTable
from anas.retrieval.arrays import Positions, Scores, run_starts
from anas.text.folding import fold

MERGED_NAMES = ["group", "merged_ids", "conflicts", "score", "reason"]


class Groups(NamedTuple):
    """The grouping by row: the group's number, its representative, and the score and reason with that."""

    numbers: Positions
    leaders: Positions
    scores: Scores
    reasons: Mapping[int, str]


def merged_table(table: TextTable, groups: Groups, kept_column: int | None) -> ResultTable:
    """Merge each group's rows into one. The summary counts the groups with conflicts as they are written.

    Args:
        kept_column: The column that chose the representatives, and so keeps their values.
    """
    is_duplicate = groups.leaders != np.arange(len(groups.leaders))
    order = np.lexsort((is_duplicate, groups.numbers))
    starts = run_starts(groups.numbers[order]).tolist()
    summary = {"with_conflicts": 0}

    def output_rows() -> Iterator[list[str]]:
        for start, stop in pairwise([*starts, len(order)]):
            rows = order[start:stop].tolist()
            leader, *duplicates = rows
            number = int(groups.numbers[leader])
            members = [Typed(str(number), number), _ids_cell(list(map(table.id_cell, rows)))]
            if not duplicates:
                yield [*table.cells[leader], *members, NULL, NULL, NULL]
                continue
            cells, conflicts = _merged_cells(table, rows, kept_column)
            summary["with_conflicts"] += bool(conflicts)
            weakest = min(duplicates, key=groups.scores.__getitem__)
            yield [*cells, *members, conflicts, score_cell(groups.scores[weakest]), groups.reasons[weakest]]

    return ResultTable(append_names(table.names, MERGED_NAMES), output_rows, summary)


def _merged_cells(table: TextTable, rows: Sequence[int], kept_column: int | None) -> tuple[list[str], str]:
    """Merge a group's rows, of which the representative is the first.

    Returns the best value of each column, and the cell that lists the conflicting ones.
    """
    merged = []
    conflicts = []
    for column, cells in enumerate(zip(*(table.cells[row] for row in rows), strict=True)):
        if column == table.id_column:
            merged.append(cells[0])
            continue
        values = ranked_values(cells)
        best = cells[0] if column == kept_column or not values else values[0]
        merged.append(best)
        others = [value for value in values if fold(value) != fold(best)]
        if others:
            conflicts.append(f"{table.names[column]}: {' | '.join(map(_listed, others))}")
    return merged, "; ".join(conflicts) or NULL


def _ids_cell(ids: list[str]) -> str:
    """The cell `merged_ids`: a list in formats that have lists, and else a joined text."""
    return Typed("; ".join(map(_listed, ids)), list(map(value_of, ids)))


def _listed(value: str) -> str:
    """Quote a value that could be taken for several values, or for none."""
    is_unclear = not value or any(mark in value for mark in ';|"')
    return json.dumps(value, ensure_ascii=False) if is_unclear else value
