"""Rows of an anchor with its positives and negatives, as pairs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from anas.data.labels import known_label
from anas.data.names import CLASS_NAMES, SCORE_NAME, TRIPLET_NAMES
from anas.data.rows import MISSING_TEXT, Tally
from anas.data.tables.cells import is_blank, plain_name
from anas.data.tables.table import Table


@dataclass(frozen=True)
class Triplets:
    table: Table
    anchor: int
    positives: list[int]
    negatives: list[int]

    @classmethod
    def find(cls, table: Table) -> "Triplets | None":
        names = [plain_name(name) for name in table.header or ()]
        anchors, positives, negatives = (
            [position for position, name in enumerate(names) if pattern.fullmatch(name)]
            for pattern in TRIPLET_NAMES
        )
        if len(anchors) != 1 or not positives:
            return None
        # Beside a label, or as one, "positive" is a column of a pair file.
        has_label = any(pattern.fullmatch(name) for name in names for pattern in (*CLASS_NAMES, SCORE_NAME))
        is_label = all(known_label(cell) is not None for cell in table.column(positives[0]) if cell.strip())
        return (
            None
            if is_label or (has_label and not negatives)
            else cls(table, anchors[0], positives, negatives)
        )

    def names(self) -> list[str]:
        return [self.table.column_name(each) for each in (self.anchor, *self.positives, *self.negatives)]

    def describe(self) -> str:
        found = filter(None, (self.table.grid.format, self.table.grid.encoding))
        columns = ", ".join(f'"{name}"' for name in self.names())
        return f"{self.table.name}: {', '.join(found)}, triplets in {columns}"

    def pairs(self, skipped: Tally) -> Iterator[tuple[str, str, int]]:
        """One for each positive and each negative, with its label."""
        for number, cells in self.table.rows():
            anchor = "".join(cells[self.anchor : self.anchor + 1])
            found = [
                (anchor, text, label)
                for label, positions in ((1, self.positives), (0, self.negatives))
                for position in positions
                for text in (_texts(str(cells[position])) if position < len(cells) else ())
                if text.strip() and anchor.strip()
            ]
            if not found and not is_blank(cells):
                skipped.add(MISSING_TEXT, number)
            yield from found


def _texts(cell: str) -> list[str]:
    """A list in a JSON or Parquet file reaches a cell as JSON."""
    with suppress(ValueError):
        if cell.startswith("[") and all(isinstance(each, str) for each in json.loads(cell)):
            return list(json.loads(cell))
    return [cell]
