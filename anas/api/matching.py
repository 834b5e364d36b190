"""What `dedupe` and `link` share: their options, their records, and the form of their results."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from anas.api.spreading import spreading
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import as_records
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.matching.decision import Decision, Outcome
from anas.matching.grouping import Edges
from anas.matching.inputs import Model, as_matcher, as_texts, duplicate_threshold
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline
from anas.matching.reasons import reasons_for_rows
from anas.matching.records import Records, is_placeholder
from anas.retrieval.encoders.choice import EncoderName
from anas.tasks import Task
from anas.tasks.binary import Binary
from anas.tools.garbage import collector_paused

log = logging.getLogger(__name__)

MOST_REASONS = 10_000
"""Unless all are asked for. Finding one costs about as much as matching a row."""


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """They are named as the options of the commands are."""

    model: Model | None = None
    threshold: float | None = None
    encoder: EncoderName = "auto"
    ignore_numbers: bool = False
    labels: Any = None
    cluster: str | None = None
    remember: bool = False
    reasons: bool | None = None
    """True for all pairs, False for none, and None for at most `MOST_REASONS`."""

    @contextmanager
    def pipeline(self) -> Iterator[Pipeline]:
        matcher = as_matcher(self.model)
        threshold = duplicate_threshold(self.threshold, matcher)
        with spreading(self.cluster) as spread:
            yield Pipeline(
                encoder=self.encoder,
                matcher=matcher,
                threshold=threshold,
                ignore_numbers=self.ignore_numbers,
                remember=self.remember,
                spread=spread,
            )


class Result(NamedTuple):
    """A command's table, and its figures."""

    names: list[str]
    rows: Callable[[], Iterator[list[str]]]
    summary: dict[str, Any]

    def records(self) -> list[dict[str, Any]]:
        return list(as_records(self.names, self.rows()))


def table_of(rows: Any, options: TextOptions) -> TextTable:
    """From a DataFrame or from texts. Rows without ids go by the labels of their index, or by position."""
    found = read_texts(rows, options) if is_frame(rows) else TextTable.of_texts(as_texts(rows))
    if found.id_column is not None:
        return found
    index: Any = getattr(rows, "index", None)
    labels = index.tolist() if getattr(index, "is_unique", False) else range(len(found.texts))
    return found.with_ids([Typed(str(label), label) for label in labels])


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "itertuples")


def records_of(found: TextTable) -> Records:
    """The columns of the text, and as blocks the values of those that must be equal."""

    @cache
    def filled_cells(row: int) -> int:
        return sum(not is_placeholder(cell.strip()) for cell in found.cells[row])

    return replace(_compared_columns(found), filled_cells=filled_cells)


def _compared_columns(found: TextTable) -> Records:
    if len(found.text_columns) == 1 and not found.same_columns:
        return Records.of({found.names[found.text_columns[0]]: found.texts})
    columns: dict[int, list[str]] = {position: [] for position in found.text_columns}
    blocks = []
    for cells, text in zip(found.cells, found.texts, strict=True):
        for position, values in columns.items():
            values.append(cells[position] if text else "")
        if found.same_columns:
            blocks.append([cells[position] for position in found.same_columns])
    names = [found.names[position] for position in columns]
    # Two columns may have one name.
    names = [name if names.index(name) == place else f"{name} {place}" for place, name in enumerate(names)]
    return Records.of(dict(zip(names, columns.values(), strict=True)), blocks)


def reason_cells(decision: Decision, pairs: Edges, wanted: bool | None) -> list[str]:
    """The cell `reason` of each pair of rows. `wanted` is as in `MatchOptions.reasons`."""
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
    """It puts probabilities on the scale that the user knows."""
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
    return float(round(task.to_scale(share), 12) if task.scale else share)
