"""The table of `dedupe`: every row with its group, and the figures of the whole."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from anas.data.tables.cells import NULL, Typed, score_cell
from anas.data.tables.output import append_names
from anas.data.texts import TextTable
from anas.matching.cell_order import ranks_of
from anas.matching.collection import Collection
from anas.matching.decision import Decision, Outcome
from anas.matching.differences import KeptApart, kept_apart
from anas.matching.grouping import Edges
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Knowledge, Pipeline
from anas.matching.tables.merged import Groups, merged_table
from anas.matching.tables.records import records_of
from anas.matching.tables.results import ResultTable, expectations, on_scale, reason_cells, task_of
from anas.matching.thresholds import best_threshold, near_threshold, try_thresholds
from anas.options.matching import DedupeOptions
from anas.retrieval.arrays import Positions, Scores
from anas.text.folding import without_numbers

log = logging.getLogger(__name__)

RESULT_NAMES = ["group", "duplicate_of", "score", "similarity", "reason"]
APART_NAMES = ["kept_apart_from", "differs_in"]
SAMPLES = 3
MANY_ALERTS = 10


def group_tables(
    table: TextTable, pipeline: Pipeline, knowledge: Knowledge, options: DedupeOptions
) -> tuple[ResultTable, Callable[[], ResultTable]]:
    """Group a table's rows. Returns the table of all rows, and a function that makes the merged one."""
    kept_column, ranks = _ranks(table, options.keep) if options.keep else (None, None)
    decision = pipeline.decide(records_of(table), knowledge=knowledge)
    outcome = decision.groups(ranks)

    rows = np.arange(len(table.ids))
    leaders = np.where(outcome.partners == NO_LINK, rows, outcome.partners)
    duplicates = Edges(rows, leaders, outcome.probabilities).take(leaders != rows)
    reasons = reason_cells(decision, duplicates, options.reasons)
    groups = Groups(
        numbers=knowledge.constraints.earlier.numbers_for(leaders),
        leaders=leaders,
        scores=task_of(pipeline).to_scale(outcome.probabilities),
        reasons=dict(zip(duplicates.left.tolist(), reasons, strict=True)),
    )
    similarities = decision.collection.similarities(rows, outcome.partners)
    apart = {} if pipeline.matcher else kept_apart(decision, leaders)
    if options.review or options.order:
        rows = _review_order(options.order or "largest", leaders, outcome.probabilities)

    _warn_of_unclear_ids(table, leaders)
    _log_differences(apart, decision.collection, suggest=not (pipeline.matcher or options.ignore_numbers))
    summary = _summary(table, pipeline, decision, outcome) | {"written": len(rows), "kept_apart": len(apart)}
    names = append_names(table.names, RESULT_NAMES + APART_NAMES if apart else RESULT_NAMES)
    all_rows = ResultTable(names, partial(_output_rows, table, rows, groups, similarities, apart), summary)
    return all_rows, partial(merged_table, table, groups, kept_column)


def _output_rows(
    table: TextTable, rows: Positions, groups: Groups, similarities: Scores, apart: dict[int, KeptApart]
) -> Iterator[list[str]]:
    for row in rows.tolist():
        number = int(groups.numbers[row])
        leader = int(groups.leaders[row])
        cells = [*table.cells[row], Typed(str(number), number)]
        if leader == row:
            cells += [NULL, NULL, NULL, NULL]
        else:
            score = score_cell(groups.scores[row])
            cells += [table.id_cell(leader), score, score_cell(similarities[row]), groups.reasons[row]]
        if row in apart:
            cells += [table.id_cell(apart[row].other), apart[row].reason]
        elif apart:
            cells += [NULL, NULL]
        yield cells


def _summary(table: TextTable, pipeline: Pipeline, decision: Decision, outcome: Outcome) -> dict[str, Any]:
    """Count the rows and groups, and tell what other thresholds would do."""
    task = task_of(pipeline)
    trials = [trial._replace(threshold=on_scale(task, trial.threshold)) for trial in try_thresholds(decision)]
    figures = expectations(pipeline, outcome)
    return {
        "rows": len(table.ids),
        "groups": len(table.ids) - figures["joined"],
        "duplicates": figures["joined"],
        "unscored": table.unusable.counts.total(),
        **figures,
        "threshold": on_scale(task, decision.threshold),
        "thresholds": [trial._asdict() for trial in trials],
        "thresholds_exact": True,
        "suggested_threshold": best_threshold(trials),
        "samples": [
            {"score": round(on_scale(task, score), 6), "texts": texts}
            for score, *texts in near_threshold(decision, SAMPLES)
        ],
    }


def _ranks(table: TextTable, keep: str) -> tuple[int, Scores]:
    """The column that `--keep` names, and each row's rank by it."""
    descending = keep.startswith("max:")
    name = keep.removeprefix("max:" if descending else "min:")
    column = table.table.find_columns(name)[0]
    return column, np.array(ranks_of([cells[column] for cells in table.cells], descending=descending))


def _review_order(kind: str, leaders: Positions, scores: Scores) -> Positions:
    """The rows of the groups of two or more: a group's representative first, its least sure member last."""
    sizes = np.bincount(leaders)[leaders]
    lowest_scores = np.ones(len(leaders))
    np.minimum.at(lowest_scores, leaders, scores)
    group_scores = lowest_scores[leaders]
    group_keys = (group_scores, -sizes) if kind == "largest" else (-sizes, group_scores)
    is_duplicate = leaders != np.arange(len(leaders))
    # The last key sorts first.
    order = np.lexsort((-scores, is_duplicate, leaders, *group_keys))
    return order[sizes[order] > 1]


def _log_differences(apart: dict[int, KeptApart], collection: Collection, *, suggest: bool) -> None:
    if apart:
        counts = Counter(each.reason for each in apart.values())
        reasons = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
        log.info(
            f"Rows kept apart from a similar one by a small difference: {reasons}. See the column differs_in."
        )
    if suggest:
        forms = Counter(map(without_numbers, collection.folded))
        alerts = sum(count for count in forms.values() if count > 2)
        if alerts >= max(MANY_ALERTS, len(collection) / 100):
            log.info(
                f"{alerts:,} texts differ from others only in numbers. --ignore-numbers would join them."
            )


def _warn_of_unclear_ids(table: TextTable, leaders: Positions) -> None:
    uses = Counter(table.ids)
    named = (table.ids[leader] for row, leader in enumerate(leaders.tolist()) if leader != row)
    unclear = sum(not id or uses[id] > 1 for id in named)
    if unclear:
        log.warning(
            f"{table.table.name}: duplicate_of is an empty or repeated id in {unclear:,} of the rows. "
            "Go by group, or name another column with --id."
        )
