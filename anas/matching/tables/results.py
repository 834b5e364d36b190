"""What the tables of `dedupe` and `link` share: their form, their reasons and their closing figures."""

import logging
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from anas.data.tables.cells import NULL
from anas.data.tables.output import as_records
from anas.matching.decision import Decision, Outcome
from anas.matching.grouping import Edges
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline
from anas.matching.reasons import reasons_for_rows
from anas.tasks import Task
from anas.tasks.binary import Binary
from anas.tools.garbage import collector_paused

log = logging.getLogger(__name__)

MOST_REASONS = 10_000
"""The most pairs that get a reason, unless all are asked for. One costs about as much as matching a row."""


class ResultTable(NamedTuple):
    """A command's table, and its figures."""

    names: list[str]
    rows: Callable[[], Iterator[list[str]]]
    summary: dict[str, Any]

    def records(self) -> list[dict[str, Any]]:
        return list(as_records(self.names, self.rows()))


def reason_cells(decision: Decision, pairs: Edges, wanted: bool | None) -> list[str]:
    """The cell `reason` of each pair of rows. `wanted` is the option `reasons`."""
    cells: list[str] = [NULL] * len(pairs.left)
    if wanted is False:
        return cells
    positions = decision.collection.positions
    is_copy = positions[pairs.left] == positions[pairs.right]
    others = np.flatnonzero(~is_copy)
    if wanted is None and len(others) > MOST_REASONS:
        log.info(
            f"Of {len(others):,} pairs, the {MOST_REASONS:,} nearest to the threshold get a reason. "
            "--reasons gives one to all."
        )
        distances = np.abs(pairs.probability[others] - decision.threshold)
        others = others[np.argsort(distances, kind="stable")[:MOST_REASONS]]
    chosen = np.append(np.flatnonzero(is_copy), others)
    rows = list(zip(pairs.left[chosen].tolist(), pairs.right[chosen].tolist(), strict=True))
    with collector_paused():
        reasons = list(map(str, reasons_for_rows(decision, rows)))
    for place, reason in zip(chosen.tolist(), reasons, strict=True):
        cells[place] = reason
    return cells


def task_of(pipeline: Pipeline) -> Task:
    """The task that puts probabilities on the scale of the model's labels."""
    return pipeline.matcher.task if pipeline.matcher else Binary()


def expectations(pipeline: Pipeline, outcome: Outcome) -> dict[str, Any]:
    """The figures that both commands end with. A graded model's scores are no probabilities to count by."""
    is_graded = task_of(pipeline).scale is not None
    return {
        "score_kind": "graded" if is_graded else "probability",
        "joined": int(np.count_nonzero(outcome.partners != NO_LINK)),
        "expected_wrong": None if is_graded else round(outcome.expected_wrong, 1),
        "expected_missed": None if is_graded else round(outcome.expected_missed, 1),
    }


def on_scale(task: Task, share: float) -> float:
    """Put a score from 0 to 1 on the scale of the task's labels."""
    return float(round(task.to_scale(share), 12) if task.scale else share)
