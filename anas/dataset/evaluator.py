"""The pairs on which a run's models are judged, and their figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs
from anas.dataset.splits import Split, unseen_rows
from anas.tasks import Task

TRAINING_SAMPLE = 5000
"""The training figures are measured on so many pairs."""


@dataclass(frozen=True)
class Evaluator:
    pairs: Pairs
    split: Split
    task: Task

    def training_sample(self, most: int | None) -> Pairs:
        """It holds both classes, however rare one is. A smaller sample is the start of a larger one."""
        rows = np.random.default_rng(0).permutation(self.split.train)
        firsts = np.unique(np.asarray(self.pairs.labels)[rows], return_index=True)[1]
        return self.pairs.take(np.concatenate([rows[firsts], np.delete(rows, firsts)])[:most])

    def parts(self, most: int | None = None) -> dict[str, Pairs]:
        """For a slow model, `most` makes samples of all but the test pairs."""
        validation = self.pairs.take(self.split.validation)
        return {
            "train": self.training_sample(most or TRAINING_SAMPLE),
            "validation": validation.take(whole_queries(validation, most)) if most else validation,
            "test": self.pairs.take(self.split.test),
        }

    def figures(
        self, parts: Mapping[str, Pairs], shares: Mapping[str, NDArray[Any]], threshold: float
    ) -> dict[str, Any]:
        """For each part, and for the unseen test pairs."""
        figures = {name: self.task.figures(part, shares[name], threshold) for name, part in parts.items()}
        rows = np.flatnonzero(self._unseen)
        unseen = (
            self.task.figures(parts["test"].take(rows), shares["test"][rows], threshold)
            if len(rows)
            else None
        )
        return figures | {"unseen": unseen}

    def describe_training(self, *pairs_seen: int) -> str:
        """For one member, or several."""
        epochs = ", ".join(f"{round(seen / len(self.split.train), 1):g}" for seen in pairs_seen)
        members = f"{len(pairs_seen)} members: " if len(pairs_seen) > 1 else ""
        return f"{len(self.split.train):,} pairs, {members}{epochs} epochs"

    @cached_property
    def _unseen(self) -> NDArray[np.bool_]:
        """Which test pairs have neither question among the training and validation pairs."""
        seen = np.concatenate([self.split.train, self.split.validation])
        return unseen_rows(self.pairs, seen, self.split.test)


def whole_queries(pairs: Pairs, most: int) -> NDArray[np.intp]:
    """About so many rows at random, among which a first text has all of its own."""
    firsts = np.unique(np.array(pairs.left, object), return_inverse=True)[1]
    turns = np.random.default_rng(0).permutation(firsts.max() + 1)[firsts]
    return np.flatnonzero(turns <= np.sort(turns)[:most][-1])
