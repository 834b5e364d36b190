"""Rows that wait in a temporary file until they are written, so that their columns take no memory."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Sequence
from threading import Lock
from typing import Any

from anas.data.tables.cells import NULL, filled_width

BYTES_IN_MEMORY = 32_000_000
"""A smaller table never touches the disk."""


class Spool(Sequence[list[str]]):
    """Append all rows, then read them. Each has `width` cells, which grows to hold the fullest."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._starts = array("q")
        self._lock = Lock()
        self._file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, cells: list[str]) -> list[str]:
        """Returns the row at the width so far."""
        self.width = filled_width(cells, self.width)
        self._starts.append(self._file.tell())
        self._file.write(pickle.dumps(cells))
        return self._fitted(cells)

    def __getitem__(self, row: Any) -> Any:
        with self._lock:
            self._file.seek(self._starts[row])
            return self._fitted(pickle.load(self._file))

    def __len__(self) -> int:
        return len(self._starts)

    def _fitted(self, cells: list[str]) -> list[str]:
        return cells[: self.width] + [NULL] * (self.width - len(cells))
