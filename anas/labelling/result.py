"""The table that a reviewed collection comes to."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from anas.data.tables.output import write_csv
from anas.labelling.review import Group
from anas.labelling.rows import Rows


class ResultFile(NamedTuple):
    name: str
    content: bytes
    encoding: str


def result_file(rows: Rows, groups: Sequence[Group], *, exact: bool) -> ResultFile:
    """`result_table` with the delimiter and the encoding of the file that was read. The default is CSV."""
    table = rows.tables[0].table
    delimiter = table.grid.delimiter or ","
    names, cells = result_table(rows, groups)
    stem = "matches"
    encoding = "utf-8"
    # Two files get a header of their own, and the one's encoding may lack the other's letters.
    if not rows.are_two_files:
        stem = "deduplicated"
        if table.grid.delimiter:
            encoding = table.grid.encoding or encoding
            if table.header is None:
                names = cells.pop(0)
    text = io.StringIO()
    write_csv(text, names, cells, delimiter, exact)
    suffix = ".tsv" if delimiter == "\t" else ".csv"
    return ResultFile(stem + suffix, text.getvalue().encode(encoding), encoding)


def result_table(rows: Rows, groups: Sequence[Group]) -> tuple[list[str], list[list[str]]]:
    """One file with only the representative of each group; or of two files, the matched rows side by side."""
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
