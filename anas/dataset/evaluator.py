"""The pairs on which a run's models are judged, and their figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs
from anas.dataset.splits import Split, unseen_rows
from anas.evaluation.metrics import metrics

TRAINING_SAMPLE = 5000
"""The training figures are measured on so many pairs."""


@dataclass(frozen=True)
class Evaluator:
    pairs: Pairs
    split: Split

    def training_sample(self, most: int | None) -> Pairs:
        """It holds both classes, however rare one is. A smaller sample is the start of a larger one."""
        rows = np.random.default_rng(0).permutation(self.split.train)
        firsts = np.unique(np.asarray(self.pairs.labels)[rows], return_index=True)[1]
        return self.pairs.take(np.concatenate([rows[firsts], np.delete(rows, firsts)])[:most])

    def parts(self) -> dict[str, Pairs]:
        held_out = {"validation": self.split.validation, "test": self.split.test}
        parts = {name: self.pairs.take(rows) for name, rows in held_out.items()}
        return {"train": self.training_sample(TRAINING_SAMPLE), **parts}

    def figures(
        self, parts: Mapping[str, Pairs], probabilities: Mapping[str, NDArray[Any]], threshold: float
    ) -> dict[str, Any]:
        """For each part, and for the unseen test pairs."""
        scored = {name: (np.asarray(part.labels), probabilities[name]) for name, part in parts.items()}
        figures = {name: metrics(*each, threshold) for name, each in scored.items()}
        labels, answers = (each[self._unseen] for each in scored["test"])
        return figures | {"unseen": metrics(labels, answers, threshold) if len(labels) else None}

    def describe_training(self, *pairs_seen: int) -> str:
        """For one member, or several."""
        epochs = ", ".join(f"{round(seen / len(self.split.train), 1):g}" for seen in pairs_seen)
        members = f"{len(pairs_seen)} members: " * (len(pairs_seen) > 1)
        return f"{len(self.split.train):,} pairs, {members}{epochs} epochs"

    @cached_property
    def _unseen(self) -> NDArray[np.bool_]:
        """Which test pairs have neither question in training."""
        return unseen_rows(self.pairs, self.split.train, self.split.test)
