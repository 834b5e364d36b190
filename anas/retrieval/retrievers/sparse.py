"""Sparse rows. What an index needs is in NumPy alone, since the light install has no SciPy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.arrays import Positions, run_starts

CELLS_AT_ONCE = 100_000
ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row `r` has `values[starts[r] : starts[r + 1]]` in those `columns`, which rise."""

    starts: Positions
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    @classmethod
    def summed(cls, size: int, rows: Positions, columns: NDArray[Any], values: NDArray[Any]) -> Self:
        """From cells in any order. Those in one place add up."""
        keys = rows << 32 | columns
        order = np.argsort(keys)
        firsts = run_starts(keys[order])
        keys = keys[order[firsts]]
        sums = np.add.reduceat(values[order], firsts)
        return cls(
            np.searchsorted(keys >> 32, np.arange(size + 1)), keys.astype(np.int32), sums.astype(np.float32)
        )

    @classmethod
    def stacked(cls, blocks: Sequence[Self]) -> Self:
        starts = np.cumsum(np.concatenate([[0], *(block.lengths for block in blocks)]))
        columns, values = ([getattr(block, name) for block in blocks] for name in ("columns", "values"))
        return cls(starts, np.concatenate(columns), np.concatenate(values))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Positions:
        return np.diff(self.starts)

    def rows(self) -> Positions:
        """The row of each cell."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def unit(self, values: NDArray[Any]) -> Self:
        """With these values, scaled so that each row has a length of 1."""
        rows = self.rows()
        scaled = values / np.sqrt(np.bincount(rows, values**2))[rows]
        return type(self)(self.starts, self.columns, scaled.astype(np.float32))

    def blocks(self, rows: Positions) -> list[Positions]:
        """Positions in `rows`, in runs that are small enough to work on in the processor's cache."""
        cells = np.cumsum(self.starts[rows + 1] - self.starts[rows])
        return np.split(np.arange(len(rows)), run_starts(cells // CELLS_AT_ONCE)[1:])

    def parts(self) -> Iterator[Self]:
        """Its rows in runs, so that work on each needs little memory."""
        for start in range(0, len(self) or 1, ROWS_AT_ONCE):
            starts = self.starts[start : start + ROWS_AT_ONCE + 1]
            cells = slice(starts[0], starts[-1])
            yield type(self)(starts - starts[0], self.columns[cells], self.values[cells])

    @cached_property
    def matrix(self) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix(
            (self.values, self.columns, self.starts), (len(self), self.columns.max(initial=0) + 1)
        )
