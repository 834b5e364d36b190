"""Give every row of a table its group of duplicates."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from anas.api.cells import score_cell
from anas.api.knowledge import from_labels, with_corrections
from anas.api.matching import (
    MatchOptions,
    Result,
    expectations,
    is_frame,
    on_scale,
    reason_cells,
    records_of,
    table_of,
    task_of,
)
from anas.api.merged import Groups, merged_table
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output, append_names
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.errors import AnasError
from anas.matching.cell_order import ranks_of
from anas.matching.collection import Collection
from anas.matching.differences import KeptApart, kept_apart
from anas.matching.grouping import Edges
from anas.matching.inputs import Model
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline
from anas.matching.thresholds import best_threshold, near_threshold, try_thresholds
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.encoders.choice import EncoderName
from anas.text.folding import without_numbers

log = logging.getLogger(__name__)

RESULT_NAMES = ["group", "duplicate_of", "score", "similarity", "reason"]
APART_NAMES = ["kept_apart_from", "differs_in"]
SAMPLES = 3
MANY_ALERTS = 10

Order = Literal["largest", "uncertain"]


class Membership(NamedTuple):
    group: int
    """Counted from 1, in order of first appearance."""
    duplicate_of: Any
    """The representative's position, or in a pandas Series its label; None for the representative itself."""
    score: float | None
    """The probability that it is the representative's duplicate, or a graded model's score."""


@dataclass(frozen=True, kw_only=True)
class DedupeOptions(MatchOptions):
    review: bool = False
    order: Order | None = None
    keep: str | None = None
    known: Any = None
    rejected: Any = None
    previous: Any = None


def dedupe(
    texts: Any,
    *,
    model: Model | None = None,
    threshold: float | None = None,
    encoder: EncoderName = "auto",
    ignore_numbers: bool = False,
    text: str | Sequence[str] | None = None,
    id: str | None = None,
    same: str | Sequence[str] = (),
    labels: Any = None,
    known: Any = None,
    rejected: Any = None,
    previous: Any = None,
    keep: str | None = None,
    review: bool = False,
    order: Order | None = None,
    merged: bool = False,
    reasons: bool | None = None,
    cluster: str | None = None,
) -> list[Any]:
    """Find the duplicates among texts, or among the rows of a DataFrame.

    The options are those of `anas dedupe`. Where it takes a file, a DataFrame will do too.

    Args:
        merged: Whether to return the clean table, with one row for each group.
        reasons: True to give every duplicate a reason, and False for none. By default, up to 10,000 get one.

    Returns:
        For texts, a `Membership` for each. For a DataFrame, or with `review`, `merged` or `reasons`, a dict
        for each row of the command's table.

    >>> anas.dedupe(["Login fails", "Export is slow", "login fails"])[2]
    Membership(group=1, duplicate_of=0, score=1.0)
    """
    as_table = is_frame(texts) or review or order or merged or reasons
    options = DedupeOptions(
        model=model,
        reasons=reasons if as_table else False,
        threshold=threshold,
        encoder=encoder,
        ignore_numbers=ignore_numbers,
        labels=labels,
        cluster=cluster,
        review=review,
        order=order,
        keep=keep,
        known=known,
        rejected=rejected,
        previous=previous,
    )
    with options.pipeline() as pipeline:
        found = table_of(texts, TextOptions(text, id, same=same))
        result, merge = _deduplicate(found, pipeline, options)
    records = (merge() if merged else result).records()
    if as_table:
        return records
    return [Membership(*(record[name] for name in Membership._fields)) for record in records]


def dedupe_table(
    data: str,
    reading: TextOptions,
    output: Output | None,
    options: DedupeOptions,
    merged: Output | None = None,
) -> dict[str, Any]:
    """Deduplicate a file. Returns the counts, and what other thresholds would do.

    Args:
        output: Where to write each row with its result.
        merged: Where to write one row for each group.
    """
    with options.pipeline() as pipeline:
        source = locate_data(data)
        inputs = source, options.known, options.rejected, options.labels
        if output:
            output.check(*inputs)
        if merged:
            merged.check(*inputs, options.previous, beside=output)
        found = read_texts(source, reading)
        for each in filter(None, (output, merged)):
            each.check_cells(found.names, found.cells)
        for line in found.unusable.describe():
            log.warning(f"{found.table.name}: a group of its own and no score for {line}.")
        result, merge = _deduplicate(found, pipeline, options)
    if output:
        output.write(result.names, result.rows())
    if not merged:
        return result.summary
    clean = merge()
    merged.write(clean.names, clean.rows())
    return result.summary | clean.summary


def _deduplicate(
    found: TextTable, pipeline: Pipeline, options: DedupeOptions
) -> tuple[Result, Callable[[], Result]]:
    """The table of all rows, and what makes the merged one."""
    if options.order not in (None, "largest", "uncertain"):
        raise AnasError(f'order is "largest" or "uncertain", got {options.order!r:.80}.')
    knowledge = from_labels(options.labels, [found])
    knowledge = with_corrections(knowledge, found, options.known, options.rejected, options.previous)
    kept_column, ranks = _ranks(found, options.keep) if options.keep else (None, None)
    decision = pipeline.decide(records_of(found), knowledge=knowledge)
    outcome = decision.groups(ranks)

    task = task_of(pipeline)
    rows = np.arange(len(found.ids))
    leaders = np.where(outcome.partners == NO_LINK, rows, outcome.partners)
    groups = knowledge.constraints.earlier.numbers_for(leaders)
    scores = task.to_scale(outcome.probabilities)
    alike = decision.collection.similarities(rows, outcome.partners)
    duplicates = Edges(rows, leaders, outcome.probabilities).take(leaders != rows)
    cells = reason_cells(decision, duplicates, options.reasons)
    reasons = dict(zip(duplicates.left.tolist(), cells, strict=True))
    apart = {} if pipeline.matcher else kept_apart(decision, leaders)
    if options.review or options.order:
        rows = _review_order(options.order or "largest", leaders, outcome.probabilities)

    def table() -> Iterator[list[str]]:
        for row in rows.tolist():
            group = int(groups[row])
            result: list[str] = [NULL] * 4
            if leaders[row] != row:
                figures = map(score_cell, (scores[row], alike[row]))
                result = [found.id_cell(int(leaders[row])), *figures, reasons[row]]
            nearest = [found.id_cell(apart[row].other), apart[row].reason] if row in apart else [NULL, NULL]
            yield [*found.cells[row], Typed(str(group), group), *result, *nearest * bool(apart)]

    _warn_of_unclear_ids(found, leaders)
    _tell_of_differences(apart, decision.collection, suggest=not (pipeline.matcher or options.ignore_numbers))
    trials = [trial._replace(threshold=on_scale(task, trial.threshold)) for trial in try_thresholds(decision)]
    figures = expectations(pipeline, outcome)
    summary = {
        "rows": len(leaders),
        "groups": len(leaders) - figures["joined"],
        "duplicates": figures["joined"],
        "unscored": found.unusable.counts.total(),
        **figures,
        "threshold": on_scale(task, decision.threshold),
        "written": len(rows),
        "kept_apart": len(apart),
        "thresholds": [trial._asdict() for trial in trials],
        "thresholds_exact": True,
        "suggested_threshold": best_threshold(trials),
        "samples": [
            {"score": round(on_scale(task, score), 6), "texts": texts}
            for score, *texts in near_threshold(decision, SAMPLES)
        ],
    }
    result = Result(append_names(found.names, RESULT_NAMES + APART_NAMES * bool(apart)), table, summary)
    return result, partial(merged_table, found, Groups(groups, leaders, scores, reasons), kept_column)


def _ranks(found: TextTable, keep: str) -> tuple[int, Scores]:
    """The column that `--keep` names, and each row's rank by it."""
    end, _, name = keep.partition(":") if keep.startswith(("min:", "max:")) else ("min", "", keep)
    column = found.table.find_columns(name)[0]
    return column, np.array(ranks_of([cells[column] for cells in found.cells], descending=end == "max"))


def _review_order(kind: Order, leaders: Positions, scores: Scores) -> Positions:
    """The rows of the groups of two or more, each group's leader first and its least sure member last."""
    sizes = np.bincount(leaders)[leaders]
    least = np.ones(len(leaders))
    np.minimum.at(least, leaders, scores)
    keys = (least[leaders], -sizes) if kind == "largest" else (-sizes, least[leaders])
    order = np.lexsort((-scores, leaders != np.arange(len(leaders)), leaders, *keys))
    return order[sizes[order] > 1]


def _tell_of_differences(apart: dict[int, KeptApart], collection: Collection, *, suggest: bool) -> None:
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


def _warn_of_unclear_ids(found: TextTable, leaders: Positions) -> None:
    uses = Counter(found.ids)
    named = (found.ids[leader] for row, leader in enumerate(leaders.tolist()) if leader != row)
    if unclear := sum(not id or uses[id] > 1 for id in named):
        log.warning(
            f"{found.table.name}: duplicate_of is an empty or repeated id in {unclear:,} of the rows. "
            "Go by group, or name another column with --id."
        )
