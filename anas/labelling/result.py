"""The table that a reviewed collection comes to."""

from collections.abc import Sequence

from anas.labelling.groups import Group
from anas.labelling.rows import Rows


def result_table(rows: Rows, groups: Sequence[Group]) -> tuple[list[str], list[list[str]]]:
    """One file with only the first row of each group; or of two files, the matched rows side by side."""
    if not rows.are_two_files:
        removed = {row for group in groups for row in group.rows[1:]}
        return rows.tables[0].names, [rows.cells(row) for row in rows.spans[0] if row not in removed]
    names = ["left_id", "right_id"]
    for side, table in zip(("left", "right"), rows.tables, strict=True):
        names += [f"{side}_{'input_id' if name == 'id' else name}" for name in table.names]
    pairs = sorted(
        (left, right)
        for group in groups
        for left in group.rows
        if rows.is_left[left]
        for right in group.rows
        if rows.is_right[right]
    )
    return names, [[rows.ids[a], rows.ids[b], *rows.cells(a), *rows.cells(b)] for a, b in pairs]
