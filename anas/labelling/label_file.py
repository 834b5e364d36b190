"""The answers on disk: a pair file, which is rewritten whole for each change."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from anas.data.tables.cells import NULL, Typed, as_number, is_blank
from anas.data.tables.output import rewrite_table
from anas.data.tables.table import open_table
from anas.errors import AnasError
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.rows import RowPair, Rows

NAMES = ["text1", "text2", "label", "id1", "id2", "origin"]
ASKED, REVIEWED, IMPORTED = "asked", "reviewed", "imported"
_CELLS = {SAME: Typed("1", 1), DIFFERENT: Typed("0", 0), UNSURE: NULL}


class Label(NamedTuple):
    rows: RowPair | None
    """None where the texts are not in the collection. The label is then only kept."""
    label: int
    cells: Sequence[str]
    """Its row in the file, which may have columns of the user's after `NAMES`."""

    @classmethod
    def of(cls, rows: Rows, pair: RowPair, label: int, origin: str, own: Sequence[str] = ()) -> "Label":
        texts, ids = ([column[row] for row in pair] for column in (rows.texts, rows.ids))
        return cls(pair, label, [*texts, _CELLS[label], *ids, origin, *own])

    @classmethod
    def imported(cls, rows: Rows, texts: Sequence[str], label: int) -> "Label":
        if pair := rows.recognise(texts):
            return cls.of(rows, pair, label, IMPORTED)
        return cls(None, label, [*texts, _CELLS[label], NULL, NULL, IMPORTED])

    @property
    def subject(self) -> frozenset[int | str]:
        """Equal for two labels of one pair."""
        return frozenset(self.rows or (text.lstrip("'") for text in self.cells[:2]))


class LabelFile:
    def __init__(self, path: Path, rows: Rows) -> None:
        self.path, self._rows, self._names = path, rows, NAMES
        self._seen: tuple[int, int] | None = None

    @property
    def was_edited(self) -> bool:
        """By another program, since it was last read or written here."""
        return self.path.exists() and self._seen != self._stamp()

    def read(self) -> list[Label]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        seen = self._stamp()
        with open_table(self.path, is_name=NAMES.__contains__) as table:
            names = table.all_names()
            if names and names[: len(NAMES)] != NAMES:
                raise AnasError(
                    f"{self.path} was not written by anas label: its columns do not begin with "
                    f"{', '.join(NAMES)}. Give it to --import, and choose another name for --out."
                )
            labels = [self._parsed(cells, number) for number, cells in table.rows() if not is_blank(cells)]
        self._names, self._seen = names or NAMES, seen
        return labels

    def write(self, labels: Sequence[Label]) -> None:
        width = len(self._names)
        rewrite_table(self.path, self._names, ([*each.cells, *[NULL] * width][:width] for each in labels))
        self._seen = self._stamp()

    def _parsed(self, cells: list[str], number: int) -> Label:
        cells = cells + [NULL] * (len(NAMES) - len(cells))
        label = as_number(cells[2]) if cells[2].strip() else UNSURE
        if label not in _CELLS:
            raise AnasError(f'{self.path}, row {number}: a label is 1, 0 or empty, got "{cells[2]:.40}".')
        return Label(self._rows.recognise(cells[:2], cells[3:5]), int(label), cells)

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size
