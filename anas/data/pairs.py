"""Pairs of texts, and the one reader that every command uses."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class ReadOptions:
    columns: str | None = None
    positive: str | None = None
    positive_at: float | None = None
    encoding: str | None = None
    delimiter: str | None = None


@dataclass(frozen=True, eq=False)
class Pairs:
    left: list[str]
    right: list[str]
    labels: NDArray[np.int8] | None = None
    split: NDArray[np.str_] | None = None

    def __len__(self) -> int:
        return len(self.left)

    def take(self, indices: ArrayLike) -> "Pairs":
        rows = np.arange(len(self))[np.asarray(indices)]
        return Pairs(
            [self.left[row] for row in rows.tolist()],
            [self.right[row] for row in rows.tolist()],
            None if self.labels is None else self.labels[rows],
            None if self.split is None else self.split[rows],
        )


def read_pairs(source: Any, options: ReadOptions = ReadOptions()) -> Pairs:
    import pandas as pd

    if isinstance(source, list):
        left, right, labels = zip(*source, strict=True)
        return Pairs(list(left), list(right), np.array(labels, np.int8))
    frame = pd.read_csv(source, sep="\t", keep_default_na=False)
    return Pairs(frame.question1.tolist(), frame.question2.tolist(), frame.is_duplicate.to_numpy(np.int8))
